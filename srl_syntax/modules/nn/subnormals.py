"""Flushing subnormal floats, which slow a matmul severalfold on Intel CPUs.

A peaked softmax produces them. `torch.set_flush_denormal` does not affect running threads.
"""

from torch import Tensor, nn

_FLUSH_THRESHOLD = 1e-15


def flush_subnormals(values: Tensor) -> Tensor:
    """Return `values` with every element of negligible magnitude set to zero."""
    return nn.functional.hardshrink(values, _FLUSH_THRESHOLD)


def flush_gradient_subnormals(scores: Tensor) -> Tensor:
    """Register a hook that applies `flush_subnormals` to the gradient, and return `scores`."""
    if scores.requires_grad:
        scores.register_hook(flush_subnormals)
    return scores
