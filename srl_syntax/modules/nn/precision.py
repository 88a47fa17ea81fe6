"""Mixed precision for training, and bf16 or int8 copies of a module for inference."""

import copy
import logging
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import chain
from typing import Any, TypeVar

import torch
from allennlp.common.checks import ConfigurationError
from torch import Tensor, nn

from srl_syntax.modules.nn.calibration import ActivationOffsets
from srl_syntax.modules.nn.hardware import get_cpu_features, has_fast_int8, has_onednn
from srl_syntax.modules.nn.linear import WeightCachingLinear, linear
from srl_syntax.modules.nn.lora import compute_merged_parameters, get_base_layer
from srl_syntax.modules.nn.quantization import FrozenInt8Linear, build_int8_linear

logger = logging.getLogger(__name__)
Module = TypeVar("Module", bound=nn.Module)


def has_fast_bf16(device: torch.device) -> bool:
    """Whether `device` has native bf16. Emulated bf16 is far slower than fp32."""
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device)[0] >= 8
    features = get_cpu_features()
    has_instructions = features.get("avx512_bf16") or features.get("amx_bf16")
    return device.type == "cpu" and bool(has_instructions) and has_onednn()


def get_fast_precisions(device: torch.device) -> list[str]:
    """Return the precisions that are faster than fp32 on `device`."""
    checks = {"bf16": has_fast_bf16, "int8": has_fast_int8}
    return [precision for precision, is_fast in checks.items() if is_fast(device)]


def check_precision(precision: str) -> None:
    """Raise `ConfigurationError` unless `precision` is a valid inference precision."""
    if precision not in ("auto", "fp32", "bf16", "int8"):
        raise ConfigurationError(f"precision must be auto, fp32, bf16 or int8, not {precision!r}")


def resolve_precision(precision: str, device: torch.device) -> str:
    """Return the inference precision for `device`: fp32 if `precision` would be slower there."""
    check_precision(precision)
    if precision == "int8" and device.type != "cpu":
        raise ConfigurationError("precision int8 is for CPUs; on a GPU use bf16")
    if precision == "auto":
        return "bf16" if has_fast_bf16(device) else "fp32"
    if precision != "fp32" and precision not in get_fast_precisions(device):
        logger.warning("precision %s has no fast kernel on this device; using fp32", precision)
        return "fp32"
    return precision


class TrainingPrecision:
    """The precision of forward passes in training.

    Args:
        name: `fp32`, `bf16` for mixed precision, or `auto` for mixed precision where it is fast.
    """

    def __init__(self, name: str) -> None:
        if name not in ("fp32", "bf16", "auto"):
            raise ConfigurationError(f"training_precision must be fp32, bf16 or auto, not {name!r}")
        self._name = name

    def autocast(self, module: nn.Module) -> AbstractContextManager[Any]:
        """Return the context for a forward pass of `module`. It is a no-op in evaluation mode."""
        device = next(module.parameters()).device
        uses_bf16 = self._name == "bf16" or (self._name == "auto" and has_fast_bf16(device))
        if module.training and uses_bf16:
            return torch.autocast(device.type, torch.bfloat16)
        return nullcontext()


class ParallelLinear(nn.Module):
    """A module whose children are linear layers of equal size that take the same input.

    `copy_at_precision` fuses them into one layer, so that the input is converted only once.
    """

    def forward(self, inputs: Tensor) -> Sequence[Tensor]:
        """Map (..., input_dim) to one tensor of shape (..., output_dim) for each layer."""
        if hasattr(self, "fused"):
            return self.fused(inputs).chunk(self.num_fused_layers, dim=-1)
        return [layer(inputs) for layer in self.children()]

    def fuse_layers(self, precision: str, activation_offsets: ActivationOffsets) -> None:
        """Replace the children with one inference-only layer at `precision`."""
        layers = list(self.children())
        self.num_fused_layers = len(layers)
        self._modules.clear()
        self.fused = _build_fused_linear(layers, precision, activation_offsets)


class FloatLinear(nn.Module):
    """An inference-only linear layer that computes in the dtype of `weight` and returns fp32."""

    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        super().__init__()
        self.weight = weight
        self.bias = bias.to(weight.dtype)

    def forward(self, inputs: Tensor) -> Tensor:
        """Map (..., input_dim) to (..., output_dim)."""
        return linear(inputs.to(self.weight.dtype), self.weight, self.bias).float()


def _build_fused_linear(
    layers: Sequence[Any], precision: str, activation_offsets: ActivationOffsets
) -> nn.Module:
    """Build one layer at `precision` whose output concatenates the outputs of `layers`."""
    weights, biases = zip(*map(compute_merged_parameters, layers), strict=True)
    if len(layers) == 1:
        weight, bias = weights[0], biases[0]
    else:
        weight, bias = torch.cat(weights), torch.cat(biases)
    if precision == "int8":
        offset = activation_offsets.get(get_base_layer(layers[0]).weight)
        return build_int8_linear(weight, bias, offset)
    return FloatLinear(weight.bfloat16() if precision == "bf16" else weight, bias)


@torch.no_grad()
def copy_at_precision(
    module: Module, precision: str, activation_offsets: ActivationOffsets
) -> Module:
    """Return an inference-only copy of `module`, with any LoRA adapters merged into their layers.

    Args:
        module: The original. The copy shares all tensors with it that do not change.
        precision: The precision of the copy's linear layers: `fp32`, `bf16` or `int8`.
        activation_offsets: The result of `compute_activation_offsets`. Only `int8` uses it.
    """
    shared_tensors = {id(tensor): tensor for tensor in chain(module.parameters(), module.buffers())}
    module_copy = copy.deepcopy(module, shared_tensors)
    _replace_linear_layers(module_copy, precision, activation_offsets)
    return module_copy.eval()


def _replace_linear_layers(
    module: nn.Module, precision: str, activation_offsets: ActivationOffsets
) -> None:
    for name, child in list(module.named_children()):
        if isinstance(child, ParallelLinear):
            child.fuse_layers(precision, activation_offsets)
        elif isinstance(get_base_layer(child), nn.Linear):
            setattr(module, name, _build_fused_linear([child], precision, activation_offsets))
        else:
            _replace_linear_layers(child, precision, activation_offsets)


class Int8TrainingContext:
    """A context in which the frozen linear layers of `module` run forward and backward in int8."""

    def __init__(self, module: nn.Module, activation_offsets: ActivationOffsets) -> None:
        self._int8_layers = {
            layer: FrozenInt8Linear(layer.weight, layer.bias, activation_offsets.get(layer.weight))
            for layer in module.modules()
            if isinstance(layer, WeightCachingLinear) and not layer.weight.requires_grad
        }

    def __enter__(self) -> None:
        for layer, int8_layer in self._int8_layers.items():
            layer.forward_override = int8_layer

    def __exit__(self, *_: object) -> None:
        for layer in self._int8_layers:
            layer.forward_override = None
