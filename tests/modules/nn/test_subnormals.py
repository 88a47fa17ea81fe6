import torch

from srl_syntax.modules.nn.subnormals import flush_gradient_subnormals


def test_only_negligible_gradients_are_flushed():
    scores = torch.tensor([0.0, -20.0, -95.0], requires_grad=True)
    flush_gradient_subnormals(scores * 1).logsumexp(0).backward()
    exact = scores.softmax(0)
    assert 0 < exact[2] < torch.finfo().tiny
    torch.testing.assert_close(scores.grad, exact * torch.tensor([1, 1, 0]), rtol=1e-5, atol=0)
