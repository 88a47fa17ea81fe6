"""Activation offsets, which center a linear layer's input before int8 quantization.

A few dimensions of a BERT's hidden states are always large. They would determine each row's scale
and leave few quantization levels for the others: in roberta-large, a matmul has a relative error of
10% without the offsets, and of 2% with them.
"""

from collections.abc import Callable

import torch
from torch import Tensor, nn

# An offset is worth its run time only if it reduces a row's largest magnitude below this fraction.
_MAX_MAGNITUDE_RATIO = 0.7
# Maps the weight of a linear layer to the offset of its input, of shape (input_dim,).
ActivationOffsets = dict[Tensor, Tensor]


@torch.no_grad()
def compute_activation_offsets(
    module: nn.Module, run_forward: Callable[[], object]
) -> ActivationOffsets:
    """Return the median input of each linear layer in `module` that benefits from centering.

    Args:
        module: The module whose layers are observed.
        run_forward: Runs `module` on calibration data.
    """
    offsets: ActivationOffsets = {}

    def record_offset(layer: nn.Linear, inputs: tuple[Tensor]) -> None:
        rows = inputs[0].flatten(0, -2).float()
        offset = rows.median(dim=0).values
        magnitude = rows.abs().amax(dim=1).median()
        centered_magnitude = (rows - offset).abs().amax(dim=1).median()
        if centered_magnitude < _MAX_MAGNITUDE_RATIO * magnitude:
            offsets[layer.weight] = offset

    layers = (layer for layer in module.modules() if isinstance(layer, nn.Linear))
    hooks = [layer.register_forward_pre_hook(record_offset) for layer in layers]
    try:
        run_forward()
    finally:
        for hook in hooks:
            hook.remove()
    return offsets


class OffsetLinear(nn.Module):
    """`W (x - c) + (b + W c)`, which equals `W x + b`.

    Args:
        layer: A linear layer whose bias is already `b + W c`.
        offset: `c`, of shape (input_dim,).
    """

    def __init__(self, layer: nn.Module, offset: Tensor) -> None:
        super().__init__()
        self.layer = layer
        self.offset = offset

    def forward(self, inputs: Tensor) -> Tensor:
        """Map (..., input_dim) to (..., output_dim)."""
        return self.layer(inputs - self.offset)
