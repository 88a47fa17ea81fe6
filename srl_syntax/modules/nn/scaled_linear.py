"""A linear layer with a constant output scale, which lowers its effective learning rate."""

from torch import Tensor, nn


class ScaledLinear(nn.Linear):
    """`scale * (W x + b)`.

    Adam changes each weight by about the learning rate. In a stack of linear layers without
    nonlinearities, unscaled updates soon saturate the LSTM that follows, and training stalls.

    Args:
        input_dim: The size of `x`.
        output_dim: The size of the output.
        scale: The constant factor.
        bias: Whether to add `b`.
    """

    def __init__(self, input_dim: int, output_dim: int, scale: float, bias: bool = True) -> None:
        super().__init__(input_dim, output_dim, bias)
        self.scale = scale

    def forward(self, inputs: Tensor) -> Tensor:
        """Map (..., input_dim) to (..., output_dim)."""
        return self.scale * super().forward(inputs)
