"""Predicate features that are added to each word embedding before the encoder."""

import torch
from torch import Tensor, nn

from srl_syntax.modules.nn.scaled_linear import ScaledLinear
from srl_syntax.modules.scorers.distances import DistanceEmbedding


class PredicateContext(nn.Module):
    """`x_i + W x_p + E[i - p]` for word `i` and predicate `p`, with bucketed distances.

    Args:
        dim: The size of the word embeddings `x`.
    """

    def __init__(self, dim: int) -> None:
        super().__init__()
        self.predicate = ScaledLinear(dim, dim, scale=0.1, bias=False)
        self.distances = DistanceEmbedding(dim)
        nn.init.normal_(self.distances.embedding.weight, std=0.7)

    def forward(self, embeddings: Tensor, predicate_indices: Tensor) -> Tensor:
        """Return `embeddings` with the predicate features added.

        Args:
            embeddings: Shape (num_predicates, num_words, dim).
            predicate_indices: Shape (num_predicates,).
        """
        num_predicates, num_words, _ = embeddings.shape
        word_indices = torch.arange(num_words, device=embeddings.device).expand(num_predicates, -1)
        row_indices = torch.arange(num_predicates, device=embeddings.device)
        # Shape: (num_predicates, 1, dim)
        predicate_term = self.predicate(embeddings[row_indices, predicate_indices]).unsqueeze(1)
        outputs = embeddings + predicate_term
        return outputs + self.distances(word_indices, word_indices, predicate_indices)
