import pytest
import torch

from srl_syntax.modules.nn.dropout import Dropout


@pytest.mark.parametrize("p", [0.0, 0.1, 0.5, 0.9])
def test_elements_are_dropped_independently_and_the_rest_are_rescaled(p):
    torch.manual_seed(0)
    inputs = torch.ones(8, 40_001, requires_grad=True)
    outputs = Dropout(p)(inputs.T)
    outputs.sum().backward()
    dropped = (outputs == 0).float()
    assert dropped.mean(0).tolist() == pytest.approx([p] * 8, abs=0.01)
    assert (dropped[:, 1:] * dropped[:, :-1]).mean() == pytest.approx(p * p, abs=0.01)
    assert outputs[outputs != 0].unique().tolist() == pytest.approx([1 / (1 - p)], rel=1e-3)
    assert torch.equal(inputs.grad.T, outputs)


def test_evaluation_mode_and_empty_input_are_unchanged():
    inputs = torch.randn(3, 5)
    assert torch.equal(Dropout(0.5).eval()(inputs), inputs)
    assert Dropout(0.5)(inputs[:0]).shape == (0, 5)
