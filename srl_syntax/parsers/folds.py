"""Assigning sentences to the folds of a jackknife."""

import zlib
from collections.abc import Sequence


def assign_fold(words: Sequence[str], num_folds: int) -> int:
    """Return a fold index by hashing `words`, so duplicate sentences share a fold."""
    return zlib.crc32(" ".join(words).encode()) % num_folds
