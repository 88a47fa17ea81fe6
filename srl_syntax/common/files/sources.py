"""A text that may be sampled and then read, from a file or from a stream."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from srl_syntax.common.files.reading import read_text

_PREFIX_CHARACTERS = 2**20


class TextSource(NamedTuple):
    """A text with the `name` that errors use for it.

    Attributes:
        prefix: About its first million characters, for detecting its format.
        read: Yields the entire text in chunks. For a stream, this works only once.
    """

    name: str | Path
    prefix: str
    read: Callable[[], Iterator[str]]


def read_prefix(chunks: Iterator[str]) -> str:
    """Consume and join the first `chunks`, up to about a million characters."""
    prefix_chunks, length = [], 0
    for chunk in chunks:
        prefix_chunks.append(chunk)
        length += len(chunk)
        if length >= _PREFIX_CHARACTERS:
            break
    return "".join(prefix_chunks)


def open_file_source(path: Path) -> TextSource:
    """Return a source that reopens the file at `path` on each `read`."""
    with closing(read_text(path)) as chunks:
        return TextSource(path, read_prefix(chunks), partial(read_text, path))


def open_stream_source(chunks: Iterable[str], name: str | Path) -> TextSource:
    """Return a source that can `read` the text `chunks` once."""
    remaining = iter(chunks)
    prefix = read_prefix(remaining)
    return TextSource(name, prefix, lambda: chain([prefix], remaining))


@contextmanager
def spool_source(source: TextSource) -> Iterator[TextSource]:
    """Copy a stream to a temporary file, so that it can be read several times."""
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "input")
        with path.open("w", encoding="utf-8-sig", newline="") as file:
            file.writelines(source.read())
        yield source._replace(read=partial(read_text, path))
