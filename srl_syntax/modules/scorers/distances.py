"""Embeddings of a candidate's position relative to the predicate."""

import torch
from torch import Tensor, nn

_BUCKET_STARTS = (1, 2, 3, 4, 5, 6, 8, 11, 16, 24)


class DistanceEmbedding(nn.Module):
    """Embeds the signed, bucketed distance from the predicate to a span's nearest word.

    A span that contains the predicate has distance 0.

    Args:
        dim: The embedding size.
    """

    def __init__(self, dim: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(2 * len(_BUCKET_STARTS) + 1, dim)

    def forward(
        self, start_indices: Tensor, end_indices: Tensor, predicate_indices: Tensor
    ) -> Tensor:
        """Return embeddings of shape (num_predicates, num_spans, dim).

        Args:
            start_indices: Each span's first word, of shape (num_predicates, num_spans).
            end_indices: Each span's last word (inclusive), of the same shape.
            predicate_indices: Shape (num_predicates,).
        """
        predicate_indices = predicate_indices.unsqueeze(1)
        offsets = predicate_indices.clamp(start_indices, end_indices) - predicate_indices
        buckets = torch.bucketize(offsets.abs(), offsets.new_tensor(_BUCKET_STARTS), right=True)
        return self.embedding(len(_BUCKET_STARTS) + offsets.sign() * buckets)
