"""Storing a parser's files in the archive of the model that uses it."""

import hashlib
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path


def store_in_archive(
    name: str, serialization_dir: str | None, write: Callable[[Path], object]
) -> Path | None:
    """Return the path of the archive's copy of a parser, and create the copy if it is missing.

    Args:
        name: The parser's name or path, which identifies the copy.
        serialization_dir: The directory of the run or unpacked archive. If it is `None`, there is
            no copy and the result is `None`.
        write: Writes the parser to the path that it is passed.
    """
    if serialization_dir is None:
        return None
    # AllenNLP archives all of the vocabulary directory, and skips hidden entries when reading it.
    directory = Path(serialization_dir, "vocabulary", ".parsers")
    archived_path = directory / hashlib.sha256(name.encode()).hexdigest()[:16]
    if not archived_path.exists():
        directory.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=serialization_dir) as temporary_directory:
            temporary_path = Path(temporary_directory, "partial")
            write(temporary_path)
            # Another process of a distributed run may already have created the copy.
            with suppress(OSError):
                temporary_path.rename(archived_path)
    return archived_path
