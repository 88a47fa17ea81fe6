import torch

from srl_syntax.modules.nn.lora import add_adapters, compute_merged_parameters
from tests.support import randomized


def test_adapter_is_initially_zero_and_matches_its_equation():
    base = torch.nn.Linear(5, 3)
    module = torch.nn.Sequential(base)
    inputs = torch.randn(2, 4, 5)
    add_adapters(module, ["0"], rank=2)
    torch.testing.assert_close(module(inputs), base(inputs))
    state = randomized(module).state_dict()
    a, b = (state[f"0.lora_{part}.default.weight"] for part in "AB")
    expected = base(inputs) + 2 * inputs @ a.T @ b.T
    weight, bias = compute_merged_parameters(module[0])
    torch.testing.assert_close(module(inputs), expected)
    torch.testing.assert_close(inputs @ weight.T + bias, expected)
