"""Compressed files, detected by magic bytes when reading and by suffix when writing."""

import bz2
import gzip
import lzma
import re
from collections.abc import Callable
from io import BufferedReader
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple


class _Compression(NamedTuple):
    magic: re.Pattern[bytes]
    open: Callable[[BinaryIO, str], Any]


def _open_gzip(file: BinaryIO, mode: str) -> gzip.GzipFile:
    """Open a gzip stream with no name or timestamp in its header, for reproducible output."""
    return gzip.GzipFile("", mode, fileobj=file, mtime=0)


_COMPRESSIONS = {
    ".gz": _Compression(re.compile(rb"\x1f\x8b"), _open_gzip),
    ".xz": _Compression(re.compile(rb"\xfd7zXZ"), lzma.open),
    ".bz2": _Compression(re.compile(rb"BZh\d(1AY|\x17rE)"), bz2.open),
}
COMPRESSION_SUFFIXES = tuple(_COMPRESSIONS)


def strip_compression_suffix(path: Path) -> str:
    """Return the file name of `path` without its compression suffix, if it has one."""
    return path.stem if path.suffix.lower() in _COMPRESSIONS else path.name


def open_decompressor(file: BufferedReader) -> Any:
    """Return a stream that decompresses `file`, or `file` itself if it is not compressed."""
    header = file.peek(8)
    for compression in _COMPRESSIONS.values():
        if compression.magic.match(header):
            return compression.open(file, "rb")
    return file


def open_compressor(file: BinaryIO, path: Path) -> Any:
    """Return a stream that compresses into `file` by the suffix of `path`, or `file` itself."""
    compression = _COMPRESSIONS.get(path.suffix.lower())
    return compression.open(file, "wb") if compression else file
