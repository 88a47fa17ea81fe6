"""Linear layers with dynamic int8 quantization, for CPUs."""

from functools import cache, cached_property
from typing import Any

import torch
from torch import Tensor, nn

from srl_syntax.modules.nn.calibration import OffsetLinear
from srl_syntax.modules.nn.hardware import get_cpu_features, get_onednn_operator

_MAX_INT8 = 127
# Kernels without VNNI accumulate pairs of products in 16 bits, which allows only 7-bit weights.
_MAX_INT7 = 63


class Int8Linear(nn.Module):
    """An inference-only int8 linear layer that uses `torch._int_mm`.

    Each row of the weight and of the input has its own scale, so outputs are batch-invariant.

    Args:
        weight: The fp32 weight, of shape (output_dim, input_dim).
        bias: Shape (output_dim,).
    """

    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        super().__init__()
        max_value = _MAX_INT8 if _has_exact_accumulation() else _MAX_INT7
        quantized, scales = _quantize_rows(weight, max_value)
        self.weight = quantized.T
        self.scales = scales.T
        self.bias = bias

    def forward(self, inputs: Tensor) -> Tensor:
        """Map (..., input_dim) to (..., output_dim), both in fp32."""
        quantized, input_scales = _quantize_rows(inputs.flatten(0, -2), _MAX_INT8)
        int32_outputs = torch._int_mm(quantized, self.weight)
        # Convert in place: allocating a new tensor costs as much as the matmul.
        outputs = int32_outputs.view(torch.float32).copy_(int32_outputs).mul_(input_scales)
        torch.addcmul(self.bias, outputs, self.scales, out=outputs)
        return outputs.view(*inputs.shape[:-1], -1)


class Avx2Int8Linear(nn.Module):
    """`Int8Linear` on oneDNN's kernel. Without VNNI, `_int_mm` is 25 times slower than fp32."""

    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        super().__init__()
        quantized, scales = _quantize_rows(weight, _MAX_INT7)
        self.bias = bias
        self._scales = scales.flatten()
        self._zero_points = torch.zeros_like(self._scales, dtype=torch.long)
        self._packed_weight = get_onednn_operator("onednn", "qlinear_prepack")(quantized, None)

    def forward(self, inputs: Tensor) -> Tensor:
        """Map (..., input_dim) to (..., output_dim), both in fp32."""
        rows = inputs.flatten(0, -2)
        input_scales = _compute_row_scales(rows, _MAX_INT8)
        # The kernel is fastest on unsigned inputs, with a zero point of 128. The cast rounds down.
        quantized = (rows / input_scales).add_(128.5).to(torch.uint8)
        weight_arguments = self._packed_weight, self._scales, self._zero_points
        outputs = get_onednn_operator("onednn", "qlinear_pointwise")(
            quantized, 1.0, 128, *weight_arguments, None, 1.0, 0, torch.float32, "none", [], ""
        )
        torch.addcmul(self.bias, outputs, input_scales, out=outputs)
        return outputs.view(*inputs.shape[:-1], -1)


def build_int8_linear(weight: Tensor, bias: Tensor, offset: Tensor | None = None) -> nn.Module:
    """Build the int8 linear layer that suits this CPU. Requires `has_fast_int8`.

    Args:
        weight: The fp32 weight, of shape (output_dim, input_dim).
        bias: Shape (output_dim,).
        offset: The typical input, of shape (input_dim,), which is subtracted before quantization.
    """
    if offset is not None:
        return OffsetLinear(build_int8_linear(weight, bias.addmv(weight, offset)), offset)
    layer_class = Int8Linear if get_cpu_features().get("avx512_vnni") else Avx2Int8Linear
    return layer_class(weight, bias)


class FrozenInt8Linear:
    """A frozen linear layer for training, whose output and input gradient are computed in int8.

    The arguments are those of `build_int8_linear`.
    """

    def __init__(self, weight: Tensor, bias: Tensor, offset: Tensor | None) -> None:
        self.forward_layer = build_int8_linear(weight, bias, offset)
        self._weight = weight

    @cached_property
    def backward_layer(self) -> nn.Module:
        """The transposed layer, which maps the output gradient to the input gradient."""
        zero_bias = self._weight.new_zeros(self._weight.size(1))
        return build_int8_linear(self._weight.T.contiguous(), zero_bias)

    def __call__(self, inputs: Tensor) -> Tensor:
        return _FrozenInt8Function.apply(inputs, self)


class _FrozenInt8Function(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, inputs: Tensor, layer: FrozenInt8Linear) -> Tensor:
        context.layer = layer
        return layer.forward_layer(inputs)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return context.layer.backward_layer(gradient), None


@cache
def _has_exact_accumulation() -> bool:
    """Whether `torch._int_mm` multiplies the largest int8 values without overflow."""
    matrix = torch.full((32, 32), _MAX_INT8, dtype=torch.int8, device="cpu")
    return bool((torch._int_mm(matrix, matrix.T) == 32 * _MAX_INT8**2).all())


def _compute_row_scales(rows: Tensor, max_value: int) -> Tensor:
    """Return the scales, of shape (num_rows, 1), that fit each row in [-max_value, max_value]."""
    max_magnitudes = torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True))
    return max_magnitudes.clamp_(min=1e-12) / max_value


def _quantize_rows(rows: Tensor, max_value: int) -> tuple[Tensor, Tensor]:
    """Return int8 values and scales such that `values * scales` approximates `rows`."""
    scales = _compute_row_scales(rows, max_value)
    return (rows / scales).round_().to(torch.int8), scales
