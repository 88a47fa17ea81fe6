"""Dropout with fast mask sampling on CPUs."""

import torch
from torch import Tensor, nn

_NUM_INT16_VALUES = 2**16


class Dropout(nn.Dropout):
    """`nn.Dropout`, with `p` rounded to 16 bits on a CPU.

    On a CPU, torch draws 64 random bits for each element on one thread, which takes a tenth of a
    training step. This class uses each 64-bit draw for four elements.
    """

    def forward(self, inputs: Tensor) -> Tensor:
        """In training, zero each element with probability `p` and rescale the others."""
        num_dropped_values = round(self.p * _NUM_INT16_VALUES)
        if not (self.training and inputs.is_cpu and 0 < num_dropped_values < _NUM_INT16_VALUES):
            return super().forward(inputs)
        random_bits = inputs.new_empty((inputs.numel() + 3) // 4, dtype=torch.int64)
        samples = random_bits.random_(-(2**63), None).view(torch.int16)[: inputs.numel()]
        max_dropped_value = num_dropped_values - _NUM_INT16_VALUES // 2 - 1
        # 1 for a retained element, otherwise 0. A comparison would give booleans, which are slower.
        keep_mask = samples.float().sub_(max_dropped_value).clamp_(0, 1)
        scale = _NUM_INT16_VALUES / (_NUM_INT16_VALUES - num_dropped_values)
        return inputs * keep_mask.mul_(scale).view(inputs.shape).to(inputs.dtype)
