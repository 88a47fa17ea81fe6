"""An optimizer that updates each parameter with one fused kernel, on a CPU or a GPU."""

from typing import Any

import torch
from allennlp.training.optimizers import Optimizer, make_parameter_groups


@Optimizer.register("fused_adamw")
class FusedAdamW(Optimizer, torch.optim.AdamW):
    """PyTorch's fused AdamW. With `weight_decay` 0 it is Adam.

    Args:
        model_parameters: The model's named parameters. The trainer supplies them.
        parameter_groups: Pairs of regular expressions for parameter names, and the options that
            apply to the matching parameters, such as `lr`.
        lr: The learning rate.
        betas: The decay rates of the running averages of the gradient and of its square.
        eps: Added to the denominator of the update, for numerical stability.
        weight_decay: The coefficient of decoupled weight decay.
    """

    def __init__(
        self,
        model_parameters: list[tuple[str, torch.nn.Parameter]],
        parameter_groups: list[tuple[list[str], dict[str, Any]]] | None = None,
        lr: float = 0.001,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0.0,
    ) -> None:
        groups = make_parameter_groups(model_parameters, parameter_groups)
        super().__init__(groups, lr, betas, eps, weight_decay, fused=True)
