"""The backbone, which embeds each sentence once for all heads."""

import copy
from collections.abc import Sequence
from typing import Self

import torch
from allennlp.common import FromParams
from allennlp.common.checks import ConfigurationError
from allennlp.data import TextFieldTensors
from allennlp.modules import TextFieldEmbedder
from torch import Tensor, nn

from srl_syntax.data.normalization import normalize_token
from srl_syntax.modules.nn.dropout import Dropout
from srl_syntax.modules.nn.hardware import limit_kernel_caches
from srl_syntax.modules.nn.scaled_linear import ScaledLinear
from srl_syntax.modules.token_embedders.letter_case import LetterCase
from srl_syntax.modules.transformer.pretrained import PretrainedEmbedder

_LEFT_MARKER = "\u00ab"
_RIGHT_MARKER = "\u00bb"


class Backbone(nn.Module, FromParams):
    """Concatenates the embedders' outputs, and projects them to the input size of the heads.

    Args:
        text_field_embedder: Embeds words, characters, lemmas or tags with any AllenNLP embedder.
        pretrained: A pretrained Hugging Face encoder.
        letter_case: If set, adds an embedding of each word's letter case. A sentence in all
            capitals is then lowercased for the pretrained encoder.
        normalize_words: Whether to apply LayerNorm to the concatenated embeddings.
        projection_dim: If set, a linear layer then projects them to this size.
        input_dropout: The dropout probability before the projection.
    """

    def __init__(
        self,
        text_field_embedder: TextFieldEmbedder | None = None,
        pretrained: PretrainedEmbedder | None = None,
        letter_case: LetterCase | None = None,
        normalize_words: bool = False,
        projection_dim: int | None = None,
        input_dropout: float = 0.0,
    ) -> None:
        super().__init__()
        if text_field_embedder is None and pretrained is None:
            raise ConfigurationError("a model needs text_field_embedder, pretrained or both")
        limit_kernel_caches()
        self.text_field_embedder = text_field_embedder
        self.pretrained = pretrained
        self.letter_case = letter_case
        embedders = text_field_embedder, letter_case, pretrained
        dim = sum(embedder.get_output_dim() for embedder in embedders if embedder)
        self.word_norm = nn.LayerNorm(dim) if normalize_words else nn.Identity()
        self.dropout = Dropout(input_dropout)
        self.projection = ScaledLinear(dim, projection_dim, scale=0.3) if projection_dim else None
        self.dim = projection_dim or dim

    def forward(
        self, tokens: TextFieldTensors | None, sentences: Sequence[Sequence[str]], num_words: int
    ) -> Tensor:
        """Return the word embeddings, of shape (batch_size, num_words, dim).

        Args:
            tokens: The input of `text_field_embedder`.
            sentences: The words of each sentence. The pretrained encoder skips an empty sentence.
            num_words: The padded sentence length.
        """
        embeddings = []
        if self.text_field_embedder is not None:
            embeddings.append(self.text_field_embedder(tokens))
        if self.letter_case or self.pretrained:
            sentences = [list(map(normalize_token, words)) for words in sentences]
        if self.letter_case is not None:
            sentences, case_embeddings = self.letter_case(sentences, num_words)
            embeddings.append(case_embeddings)
        if self.pretrained is not None:
            embeddings.append(self.pretrained(sentences, num_words))
        vectors = self.dropout(self.word_norm(torch.cat(embeddings, dim=-1)))
        return vectors if self.projection is None else self.projection(vectors)

    def embed_marked(
        self, sentences: Sequence[Sequence[str]], predicate_indices: Sequence[int], num_words: int
    ) -> Tensor:
        """Embed each sentence with marker tokens around the word at its `predicate_indices` entry.

        The result has shape (batch_size, num_words, dim), and omits the markers' embeddings.
        """
        if self.text_field_embedder is not None:
            raise ConfigurationError(
                "mark_predicate needs a backbone with `pretrained` and no text_field_embedder"
            )
        marked_sentences = [
            [*words[:index], _LEFT_MARKER, words[index], _RIGHT_MARKER, *words[index + 1 :]]
            for words, index in zip(sentences, predicate_indices, strict=True)
        ]
        vectors = self(None, marked_sentences, num_words + 2)
        word_indices = torch.arange(num_words, device=vectors.device)
        predicates = torch.tensor(predicate_indices, device=vectors.device).unsqueeze(1)
        # Shape: (batch_size, num_words). Each word moves right by the number of markers before it.
        marked_indices = word_indices + (word_indices >= predicates) + (word_indices > predicates)
        return vectors.take_along_dim(marked_indices.unsqueeze(2), dim=1)

    def with_precision(self, precision: str) -> Self:
        """Return a shallow copy whose pretrained encoder runs at `precision`."""
        if self.pretrained is None:
            return self
        backbone = copy.copy(self)
        pretrained = self.pretrained.with_precision(precision)
        backbone._modules = {**self._modules, "pretrained": pretrained}
        return backbone
