"""Feature hashing: embedding string features in a table of fixed size.

The table does not depend on the vocabulary, so fine-tuning on new features need not resize it.
"""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from zlib import crc32

import torch
from torch import Tensor, nn


def hash_features(features: Iterable[str], num_buckets: int) -> list[int]:
    """Return each feature's bucket. Archives depend on this hash function, so it cannot change."""
    return [crc32(feature.encode()) % num_buckets for feature in features]


def embed_bags(embedding: nn.EmbeddingBag, bags: Sequence[Sequence[int]]) -> Tensor:
    """Return the pooled embedding of each bag of bucket ids, with shape (num_bags, dim)."""
    bucket_ids = [bucket_id for bag in bags for bucket_id in bag]
    offsets = list(accumulate(map(len, bags), initial=0))[:-1]
    device = embedding.weight.device
    return embedding(
        torch.tensor(bucket_ids, dtype=torch.long, device=device),
        torch.tensor(offsets, dtype=torch.long, device=device),
    )
