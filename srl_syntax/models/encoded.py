"""The output of the backbone, which is the input of every head."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import torch
from torch import Tensor

from srl_syntax.dataset_readers.fields import SentenceBatch
from srl_syntax.models.metrics.accumulators import Ratios
from srl_syntax.modules.seq2seq_encoders.syntax_encoder import Trees


@dataclass(frozen=True)
class EncodedBatch:
    """A batch of sentences with their word embeddings.

    Attributes:
        vectors: Shape (batch_size, num_words, dim). The word embeddings.
        mask: Shape (batch_size, num_words). False for padding.
        batch: The sentences.
        embed_marked: `Backbone.embed_marked`, for a head that embeds a sentence once per predicate.
        layers: For each layer in `Head.reads`, each sentence's value.
        trees: The input trees of the syntax encoder, as tensors.
        given_predicates: For an SRL head, the word indices of each sentence's predicates, or `None`
            for a sentence whose predicates the head must identify.
        ratios: The accumulator for the metrics of a head's pruner and beams.
    """

    vectors: Tensor
    mask: Tensor
    batch: SentenceBatch
    embed_marked: Callable[..., Tensor] | None = None
    layers: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    trees: Trees | None = None
    given_predicates: Sequence[Sequence[int] | None] = ()
    ratios: Ratios = field(default_factory=Ratios)

    def select(self, sentence_indices: Sequence[int]) -> Self:
        """Return the sentences at the ascending `sentence_indices`. `num_words` is unchanged."""
        if len(sentence_indices) == len(self.batch):
            return self

        def select_values(values: Sequence[Any]) -> list[Any]:
            return [values[index] for index in sentence_indices]

        rows = torch.tensor(sentence_indices, device=self.mask.device)
        return replace(
            self,
            vectors=self.vectors.index_select(0, rows),
            mask=self.mask[rows],
            batch=self.batch.select(sentence_indices),
            layers={layer: select_values(values) for layer, values in self.layers.items()},
            trees=self.trees and {name: tensor[rows] for name, tensor in self.trees.items()},
            given_predicates=self.given_predicates and select_values(self.given_predicates),
        )

    def add_layer(self, layer: str, values: Mapping[int, Any]) -> Self:
        """Return a copy with `layer`. A sentence whose index is not in `values` gets `None`."""
        layer_values = [values.get(index) for index in range(len(self.batch))]
        return replace(self, layers={**self.layers, layer: layer_values})
