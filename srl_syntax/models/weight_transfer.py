"""Initializing a fine-tuned model with the weights of its source model."""

from collections.abc import Mapping, Sequence

import torch
from allennlp.common.checks import ConfigurationError
from torch import Tensor, nn

from srl_syntax.models.backbone import Backbone
from srl_syntax.models.heads.frames import FrameHead
from srl_syntax.models.heads.head import Head
from srl_syntax.models.source_model import find_source_head


def transfer_backbone_weights(source_backbone: Backbone, backbone: Backbone) -> None:
    """Copy the weights of `source_backbone` into `backbone`."""
    _transfer_weights(source_backbone.state_dict(), backbone, None)


def transfer_layer_head_weights(
    source_heads: Mapping[str, Head], heads: Mapping[str, Head]
) -> None:
    """Copy into each of `heads` the weights of the source head with the same name, if any.

    Args:
        source_heads: The source model's heads, by name.
        heads: The fine-tuned model's heads other than SRL heads, by layer.
    """
    for head in heads.values():
        if head.name in source_heads:
            _transfer_weights(source_heads[head.name].state_dict(), head, head)


def transfer_frame_head_weights(
    source_heads: Mapping[str, FrameHead], heads: Mapping[str, FrameHead]
) -> None:
    """Copy into each SRL head the weights of the source head that `find_source_head` selects.

    If the two styles differ, the weights for roles and senses keep their random initialization.

    Args:
        source_heads: The source model's SRL heads, by name.
        heads: The fine-tuned model's SRL heads, by name.
    """
    lexicons = {name: source_head.lexicon for name, source_head in source_heads.items()}
    for head in heads.values():
        source_name = find_source_head(head.name, head.style, lexicons)
        if source_name is None:
            continue
        source_state = source_heads[source_name].state_dict()
        if lexicons[source_name].style != head.style:
            shapes = {key: tensor.shape for key, tensor in head.state_dict().items()}
            source_state = {
                key: tensor
                for key, tensor in source_state.items()
                if shapes.get(key) == tensor.shape and not key.startswith(("senses.", "decoder."))
            }
        _transfer_weights(source_state, head, head)


@torch.no_grad()
def _transfer_weights(
    source_state: Mapping[str, Tensor], module: nn.Module, head: Head | None
) -> None:
    """Load the keys that `source_state` shares with `module`, and expand any smaller tensor."""
    state = module.state_dict()
    for key in state.keys() & source_state.keys():
        if source_state[key].shape == state[key].shape:
            state[key] = source_state[key]
        else:
            state[key] = _expand_tensor(key, source_state[key], state[key].shape, head)
    module.load_state_dict(state)


def _expand_tensor(key: str, tensor: Tensor, shape: Sequence[int], head: Head | None) -> Tensor:
    """Expand `tensor` to `shape`, with zeros for the new tokens and labels.

    `head` chooses the indices of the existing entries. Without it, they come first on each axis.
    """
    sizes = list(zip(tensor.shape, shape, strict=False))
    if tensor.dim() != len(shape) or any(old_size > new_size for old_size, new_size in sizes):
        raise ConfigurationError(
            f"a fine-tuned model keeps the sizes of `start_from`, but {key} would shrink from "
            f"{tuple(tensor.shape)} to {tuple(shape)}"
        )
    for axis, (old_size, new_size) in enumerate(sizes):
        if old_size < new_size:
            indices: Sequence[int] = range(old_size)
            if head is not None:
                indices = head.get_transfer_indices(key, old_size, new_size)
            expanded = tensor.new_zeros(*tensor.shape[:axis], new_size, *tensor.shape[axis + 1 :])
            tensor = expanded.index_copy(axis, torch.tensor(indices, device=tensor.device), tensor)
    return tensor
