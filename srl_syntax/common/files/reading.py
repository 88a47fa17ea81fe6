"""Reading text with automatic decompression and encoding detection."""

import io
import logging
import lzma
import re
import sys
import zlib
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from srl_syntax.common.files.compression import open_decompressor
from srl_syntax.common.files.decoding import decode_text
from srl_syntax.common.files.overwrite_check import register_input
from srl_syntax.common.files.search import describe_missing_file
from srl_syntax.errors import FileError

logger = logging.getLogger(__name__)

# In characters. A sentence of maximum length, with every word a predicate, nears this as JSON.
MAX_LINE_LENGTH = 50_000_000
ANSI_ESCAPE_PATTERN = re.compile(r"\x1b\[[0-9;]*[mK]")


@contextmanager
def open_binary(path: Path) -> Iterator[io.BufferedIOBase]:
    """Open a file or a pipe, open_decompressor it if its magic bytes show a compression."""
    if not path.exists():
        raise FileError(path, None, describe_missing_file(path))
    register_input(path)
    try:
        with path.open("rb") as file, open_decompressor(file) as content:
            yield content
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise FileError(path, None, f"cannot be read: {reason}") from error


def read_text(path: Path) -> Generator[str, None, None]:
    """Yield the text of the file at `path` in chunks, with its line endings unchanged."""
    with open_binary(path) as file:
        yield from decode_text(file, path)


def read_standard_input() -> Iterator[str]:
    """Yield standard input in chunks. It is registered as an input, as it may be a file."""
    with suppress(OSError):
        register_input(sys.stdin.fileno(), "on standard input")
    stream: Any = sys.stdin.buffer
    return decode_text(stream, "standard input")


def read_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Yield each line's number and text, without a BOM, line ending or trailing spaces."""
    return split_lines(read_text(path), path)


def split_lines(chunks: Iterable[str], name: object) -> Iterator[tuple[int, str]]:
    """Split text `chunks` into numbered lines, as `read_lines` does. Errors start with `name`."""
    line_count = 0
    for text in _iterate_line_blocks(chunks, name):
        if "\x1b" in text or "\0" in text:
            text = _strip_escapes_and_padding(text, name, line_count)
        lines = [line.rstrip(" ") for line in text.split("\n")]
        if "\ufeff" in text:
            lines = [line.removeprefix("\ufeff") for line in lines]
        yield from enumerate(lines, start=line_count + 1)
        line_count += len(lines)


def _iterate_line_blocks(chunks: Iterable[str], name: object) -> Iterator[str]:
    """Yield blocks of complete lines, with every line ending between them normalized to `\\n`."""
    newline_decoder = io.IncrementalNewlineDecoder(None, translate=True)
    pending: list[str] = []
    pending_length = 0
    line_number = 1
    for chunk in map(newline_decoder.decode, chunks):
        lines, newline, remainder = chunk.rpartition("\n")
        if newline:
            yield "".join([*pending, lines])
            pending = []
            pending_length = 0
            line_number += chunk.count("\n")
        pending.append(remainder)
        pending_length += len(remainder)
        if pending_length > MAX_LINE_LENGTH:
            message = f"a line over the limit of {MAX_LINE_LENGTH:,} characters"
            raise FileError(name, line_number, message)
    if last_line := "".join(pending):
        yield last_line


def _strip_escapes_and_padding(text: str, name: object, line_offset: int) -> str:
    """Remove ANSI colour codes, and the NUL padding that some copies add after the last line.

    Raises:
        FileError: If `text`, which follows `line_offset` lines, has a NUL byte elsewhere.
    """
    stripped = ANSI_ESCAPE_PATTERN.sub("", text).rstrip("\0")
    if "\0" in stripped:
        line_number = line_offset + 1 + stripped.count("\n", 0, stripped.index("\0"))
        raise FileError(name, line_number, "not text: it contains a NUL byte")
    if stripped != text:
        logger.warning("%s: ignored ANSI colour codes or trailing NUL bytes", name)
    return stripped
