"""Faster implementations of the linear layer."""

from collections.abc import Callable
from functools import cache

import torch
from torch import Tensor, nn

from srl_syntax.modules.nn.hardware import get_cpu_features, get_onednn_operator


@cache
def _prefers_onednn() -> bool:
    """Whether this is an AMD CPU with AVX2, where torch's MKL matmul is up to twice as slow."""
    features = get_cpu_features()
    return "AMD" in features.get("cpu_name", "") and bool(features.get("avx2"))


def linear(inputs: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    """Compute `torch.nn.functional.linear`, with oneDNN for fp32 inference where that is faster."""
    uses_onednn = (
        not torch.is_grad_enabled()
        and not torch.is_autocast_enabled("cpu")
        and inputs.is_cpu
        and inputs.dtype == torch.float32
        and _prefers_onednn()
    )
    if uses_onednn and (onednn_linear := get_onednn_operator("mkldnn", "_linear_pointwise")):
        return onednn_linear(inputs, weight, bias, "none", [], "")
    return nn.functional.linear(inputs, weight, bias)


def cast_to_autocast_dtype(inputs: Tensor) -> Tensor:
    """Cast `inputs` if autocast is enabled, so that several layers can share one conversion."""
    device_type = inputs.device.type
    if not torch.is_autocast_enabled(device_type):
        return inputs
    return inputs.to(torch.get_autocast_dtype(device_type))


class WeightCachingLinear(nn.Linear):
    """A linear layer that caches the cast of a frozen weight, which autocast repeats at every step.

    Attributes:
        forward_override: If set, `forward` calls it instead.
    """

    forward_override: Callable[[Tensor], Tensor] | None = None
    # The cache key and the cast weight.
    _weight_cache: tuple[object, Tensor] | None = None

    def forward(self, inputs: Tensor) -> Tensor:
        """Map (..., in_features) to (..., out_features)."""
        if self.forward_override is not None:
            return self.forward_override(inputs)
        weight = self.weight
        device_type = inputs.device.type
        if weight.requires_grad or not torch.is_autocast_enabled(device_type):
            return linear(inputs, weight, self.bias)
        cache_key = weight.data_ptr(), weight._version, torch.get_autocast_dtype(device_type)
        if self._weight_cache is None or self._weight_cache[0] != cache_key:
            self._weight_cache = cache_key, cast_to_autocast_dtype(weight)
        return linear(inputs, self._weight_cache[1], self.bias)
