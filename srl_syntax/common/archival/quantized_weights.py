"""The weight format of the bundled archives: int8 for large matrices, float16 for the rest."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from torch import Tensor

StateDict = dict[str, "Tensor"]
_SCALES_SUFFIX = ":scales"
# A matrix of a head or a LoRA adapter is quantized only if it has more elements than this.
_MAX_FLOAT16_ELEMENTS = 2**16


def quantize_state_dict(state: StateDict) -> StateDict:
    """Return `state` with its large matrices in int8, and other floating tensors in float16.

    Quantization is symmetric, with one scale per row. The scales are stored under `KEY:scales`.
    """
    result: StateDict = {}
    for key, tensor in state.items():
        is_encoder_weight = ".pretrained.encoder." in key and ".lora_" not in key
        is_large = is_encoder_weight or tensor.numel() > _MAX_FLOAT16_ELEMENTS
        if not tensor.is_floating_point():
            result[key] = tensor
        elif is_large and tensor.dim() > 1:
            scales = tensor.abs().amax(dim=-1, keepdim=True).clamp(min=1e-12) / 127
            result[key] = (tensor / scales).round().char()
            result[key + _SCALES_SUFFIX] = scales
        else:
            result[key] = tensor.half()
    return result


def dequantize_state_dict(state: StateDict, model_state: StateDict) -> None:
    """Replace the int8 matrices of `state` by their floating-point values, and remove the scales.

    The values are written into the tensors of `model_state`, which avoids a copy. The float16
    tensors are left for `load_state_dict` to cast.
    """
    for scales_key in [key for key in state if key.endswith(_SCALES_SUFFIX)]:
        key = scales_key.removesuffix(_SCALES_SUFFIX)
        quantized = state[key]
        scales = state.pop(scales_key)
        if key in model_state and model_state[key].shape == quantized.shape:
            target = model_state[key]
            state[key] = target.copy_(quantized).mul_(scales.to(target.device))
