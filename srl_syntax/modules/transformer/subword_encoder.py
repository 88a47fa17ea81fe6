"""Subword encoders over packed sequences, which are concatenated without padding."""

from collections.abc import Sequence
from typing import Any

import torch
from allennlp.common.checks import ConfigurationError
from torch import Tensor, nn


class PackedLayout:
    """Converts between packed sequences and a padded batch.

    Args:
        lengths: The length of each sequence.
        device: The device of the tensors.

    Attributes:
        mask: Shape (num_sequences, max_length).
        positions: Each subword's index in its sequence, of shape (total_subwords,).
    """

    def __init__(self, lengths: Sequence[int], device: torch.device) -> None:
        columns = torch.arange(max(lengths), device=device)
        self.mask = columns < torch.tensor(lengths, device=device).unsqueeze(1)
        self._padded_indices = self.mask.flatten().nonzero().squeeze(1)
        self._packed_indices = self.mask.flatten().cumsum(0) - 1
        self.positions = self._padded_indices % len(columns)

    def pad(self, packed: Tensor) -> Tensor:
        """Map (total_subwords, ...) to (num_sequences, max_length, ...).

        The padding repeats the last subword of each sequence.
        """
        return packed.index_select(0, self._packed_indices).unflatten(0, self.mask.shape)

    def unpad(self, padded: Tensor) -> Tensor:
        """Map (num_sequences, max_length, ...) to (total_subwords, ...)."""
        return padded.flatten(0, 1).index_select(0, self._padded_indices)


def pack_sequences(
    sequences: Sequence[list[int]], device: torch.device
) -> tuple[Tensor, PackedLayout]:
    """Concatenate subword id `sequences` into shape (total_subwords,), and return their layout."""
    subword_ids = [subword_id for sequence in sequences for subword_id in sequence]
    return torch.tensor(subword_ids, device=device), PackedLayout(list(map(len, sequences)), device)


class SubwordEncoder(nn.Module):
    """The base class of pretrained encoders.

    Attributes:
        num_frozen_layers: The number of lowest layers that are frozen. If it can be positive, the
            subclass implements `run_frozen_layers` and `run_unfrozen_layers`.
    """

    num_frozen_layers = 0

    def forward(self, subword_ids: Tensor, layout: PackedLayout, all_layers: bool) -> list[Tensor]:
        """Return hidden states, each of shape (total_subwords, dim).

        Args:
            subword_ids: Packed ids of shape (total_subwords,).
            layout: The layout of the packed sequences.
            all_layers: Whether to return the embeddings and every layer, or only the last layer.
                With frozen layers, the highest of them replaces the embeddings and those below it.
        """
        raise NotImplementedError

    def run_frozen_layers(self, subword_ids: Tensor, layout: PackedLayout) -> Tensor:
        """Run the embeddings and the frozen layers. The result has shape (total_subwords, dim)."""
        raise NotImplementedError

    def run_unfrozen_layers(
        self, frozen_states: Tensor, layout: PackedLayout, all_layers: bool
    ) -> list[Tensor]:
        """Return the result of `forward`, given the result of `run_frozen_layers`."""
        raise NotImplementedError

    def get_subword_embedding(self) -> nn.Module:
        """Return the embedding layer of the subword vocabulary."""
        raise NotImplementedError

    def truncate_and_freeze(self, num_layers: int | None, frozen_layers: int) -> tuple[str, ...]:
        """Keep the lowest `num_layers` layers (all if `None`); freeze the lowest `frozen_layers`.

        Returns:
            The module name prefixes of the frozen layers.
        """
        if num_layers or frozen_layers:
            raise ConfigurationError(
                "num_layers and frozen_layers are for BERT and RoBERTa only, "
                f"got num_layers={num_layers} and frozen_layers={frozen_layers}"
            )
        return ()

    def get_linear_layer_names(self) -> list[str]:
        """Return the names of the linear layers that affect the output."""
        return [
            name
            for name, module in self.named_modules()
            if isinstance(module, nn.Linear) and self.is_used(name)
        ]

    def get_frozen_weights(self) -> list[Tensor]:
        """Return the frozen tensors that affect the output.

        Unused tensors are excluded because they are random if the checkpoint lacks them.
        """
        return [
            tensor
            for name, tensor in self.state_dict(keep_vars=True).items()
            if self.is_used(name) and not tensor.requires_grad
        ]

    def is_used(self, name: str) -> bool:
        """Whether the output depends on the submodule or tensor called `name`."""
        return True


class TransformersEncoder(SubwordEncoder):
    """Wraps any encoder of the transformers library.

    Args:
        model: The result of `AutoModel.from_pretrained` or `from_config`.
        padding_id: The id of the padding token.
    """

    def __init__(self, model: Any, padding_id: int) -> None:
        super().__init__()
        self.model = model
        self._padding_id = padding_id
        for name, parameter in self.named_parameters():
            if not self.is_used(name):
                parameter.requires_grad_(False)

    def is_used(self, name: str) -> bool:
        return not name.startswith("model.pooler")

    def get_subword_embedding(self) -> nn.Module:
        return self.model.get_input_embeddings()

    def forward(self, subword_ids: Tensor, layout: PackedLayout, all_layers: bool) -> list[Tensor]:
        # transformers creates some tensors on the default device.
        with torch.device(subword_ids.device):
            output = self.model(
                input_ids=layout.pad(subword_ids).masked_fill(~layout.mask, self._padding_id),
                attention_mask=layout.mask.long(),
                output_hidden_states=all_layers,
            )
        layers = output.hidden_states if all_layers else [output.last_hidden_state]
        return list(map(layout.unpad, layers))
