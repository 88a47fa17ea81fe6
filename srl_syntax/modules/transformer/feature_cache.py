"""An on-disk tensor cache, so that training computes a frozen model's features only once."""

import hashlib
import logging
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from pathlib import Path

import torch
from torch import Tensor

logger = logging.getLogger(__name__)


def compute_fingerprint(weights: Iterable[Tensor], settings: object) -> str:
    """Hash `weights` and `repr(settings)`. This also identifies a model that has no revision."""
    digest = hashlib.sha256(repr(settings).encode())
    for tensor in weights:
        digest.update(tensor.cpu().contiguous().flatten().view(torch.uint8).numpy().data)
    return digest.hexdigest()[:32]


class FeatureCache:
    """Stores fp16 tensors in the SQLite file `path`, which is crash-safe and can be shared.

    If the file cannot be read or written, as on a full disk, training continues without it.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._is_writable = True

    def _connect(self) -> sqlite3.Connection:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        database = sqlite3.connect(self._path, timeout=60)
        try:
            database.execute("PRAGMA page_size = 65536")
            database.execute("CREATE TABLE IF NOT EXISTS features (key PRIMARY KEY, value)")
        except sqlite3.Error:
            database.close()
            raise
        return database

    def get_or_compute(
        self, keys: Sequence[object], compute: Callable[[list[int]], Sequence[Tensor]]
    ) -> list[Tensor]:
        """Return a flattened fp32 CPU tensor for each key, computing and storing the missing ones.

        Computed tensors are rounded to fp16 like stored ones, so results do not depend on what is
        cached.

        Args:
            keys: Cache keys, which are compared by their `repr`.
            compute: Maps the indices of the missing keys to their tensors.
        """
        digests = [hashlib.sha256(repr(key).encode()).digest() for key in keys]
        tensors = self._read_tensors(digests)
        missing = [index for index in range(len(keys)) if index not in tensors]
        if missing:
            computed = [tensor.flatten().half().cpu() for tensor in compute(missing)]
            tensors.update(zip(missing, computed, strict=True))
            self._write_rows([(digests[index], tensors[index].numpy().data) for index in missing])
        return [tensors[index].float() for index in range(len(keys))]

    def _read_tensors(self, digests: Sequence[bytes]) -> dict[int, Tensor]:
        """Return the stored tensors, keyed by their index in `digests`."""
        try:
            with closing(self._connect()) as database:
                query = "SELECT value FROM features WHERE key = ?"
                rows = [database.execute(query, [digest]).fetchone() for digest in digests]
        except (OSError, sqlite3.Error) as error:
            self._disable_writes(error)
            return {}
        stored = {index: bytearray(row[0]) for index, row in enumerate(rows) if row}
        return {index: torch.frombuffer(data, dtype=torch.half) for index, data in stored.items()}

    def _write_rows(self, rows: Sequence[tuple[bytes, memoryview]]) -> None:
        if not self._is_writable:
            return
        try:
            with closing(self._connect()) as database, database:
                database.executemany("INSERT OR IGNORE INTO features VALUES (?, ?)", rows)
        except (OSError, sqlite3.Error) as error:
            self._disable_writes(error)

    def _disable_writes(self, error: Exception) -> None:
        if self._is_writable:
            logger.warning(
                "%s: %s; uncached features are computed in each epoch", self._path, error
            )
        self._is_writable = False
