"""Low-rank adapters (LoRA; Hu et al., 2022)."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

# `lora_alpha / rank`
_SCALE = 2


def add_adapters(module: nn.Module, layer_names: Sequence[str], rank: int) -> None:
    """Add a trainable update of `rank`, initially zero, to the named linear layers of `module`."""
    for name in layer_names:
        module.set_submodule(name, _LoraLinear(module.get_submodule(name), rank))


class _LoraLinear(nn.Module):
    """`W x + b + scale * B A x`. The parameter names are those of the peft library."""

    def __init__(self, layer: Any, rank: int) -> None:
        super().__init__()
        self.base_layer = layer
        down_projection = nn.Linear(layer.in_features, rank, bias=False)
        self.lora_A: Any = nn.ModuleDict({"default": down_projection})
        up_projection = nn.Linear(rank, layer.out_features, bias=False)
        nn.init.zeros_(up_projection.weight)
        self.lora_B: Any = nn.ModuleDict({"default": up_projection})

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.flatten(0, -2)
        # Shape: (num_rows, rank)
        low_rank = _SCALE * self.lora_A.default(rows)
        outputs = torch.addmm(self.base_layer(rows), low_rank, self.lora_B.default.weight.T)
        return outputs.unflatten(0, inputs.shape[:-1])


def is_adapter_key(key: str) -> bool:
    """Whether the state dict entry `key` belongs to an adapter."""
    return ".lora_" in key


def get_base_layer(layer: nn.Module) -> Any:
    """Return the layer that an adapter wraps, or `layer` itself if it has no adapter."""
    return getattr(layer, "base_layer", layer)


def compute_merged_parameters(layer: Any) -> tuple[Tensor, Tensor]:
    """Return the detached weight and bias of a linear `layer`, with any adapter merged in."""
    base_layer = get_base_layer(layer)
    weight = base_layer.weight.detach()
    if base_layer is not layer:
        weight = weight.addmm(
            layer.lora_B.default.weight, layer.lora_A.default.weight, alpha=_SCALE
        )
    if base_layer.bias is None:
        return weight, weight.new_zeros(len(weight))
    return weight, base_layer.bias.detach()
