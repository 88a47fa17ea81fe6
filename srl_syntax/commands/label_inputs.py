"""Deciding whether the input of `label` is a corpus, a collection of documents or text."""

import argparse
import io
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from srl_syntax.commands.read_options import get_read_options
from srl_syntax.common.files.compression import strip_compression_suffix
from srl_syntax.common.files.decoding import decode_text
from srl_syntax.common.files.file_types import validate_input_format
from srl_syntax.common.files.reading import read_standard_input, read_text
from srl_syntax.common.files.search import describe_missing_file, walk_files
from srl_syntax.common.files.sources import open_file_source, open_stream_source, spool_source
from srl_syntax.errors import FileError, InputError
from srl_syntax.formats.detection import UnknownFormatError, detect_format
from srl_syntax.formats.documents.collections import Collection
from srl_syntax.formats.documents.delimited import read_table
from srl_syntax.formats.documents.detection import RAW_ADVICE, detect_reader, read_directory
from srl_syntax.formats.documents.writing import get_separator
from srl_syntax.formats.framenet.splits import is_framenet_split
from srl_syntax.formats.json.values import looks_like_json
from srl_syntax.formats.sniffing import has_corpus_structure, read_sample

_SAMPLE_FILES = 50
# Files that a directory of documents typically has, and a corpus does not.
_DOCUMENT_NAME = re.compile(r"(?!readme|licen[cs]e|notice).*\.(txt|md|csv|tsv|jsonl?)", re.I)


class TextInput(NamedTuple):
    """Raw text to label.

    Attributes:
        name: The file or stream, for error messages.
        texts: Each text as a stream of parts: one text, or one for each line of a terminal.
        is_interactive: Whether the input is a terminal.
    """

    name: str | Path
    texts: Iterable[Iterable[str]]
    is_interactive: bool = False


def has_corpus_options(options: argparse.Namespace) -> bool:
    """Return whether `options` has a flag that applies only to a corpus."""
    return bool(options.given_predicates or options.format or get_read_options(options))


@contextmanager
def add_raw_advice(path: Path) -> Iterator[None]:
    """Suggest `--raw` in a `FileError` about `path`, which may be misdetected as a corpus."""
    try:
        yield
    except FileError as error:
        name, line, message = error.args
        advice = f"; {RAW_ADVICE}" if name == str(path) else ""
        raise FileError(name, line, message + advice) from None


def _is_corpus_file(path: Path) -> bool:
    """Return whether `path` is a corpus. A damaged corpus is an error."""
    validate_input_format(path, binary_only=True)
    try:
        sample = read_sample(path)
    except FileError:
        # The table reader handles content that is invalid in a corpus, such as a NUL.
        if get_separator(path):
            return False
        raise
    if not sample:
        return False
    if looks_like_json(line for block in sample for _, line in block):
        return has_corpus_structure(sample)
    with add_raw_advice(path):
        try:
            return bool(detect_format(path))
        except UnknownFormatError:
            if has_corpus_structure(sample) and not get_separator(path):
                raise
    return False


def _is_corpus_directory(directory: Path) -> bool:
    """Return whether the first files include a corpus file, and no more documents than those."""
    corpus_count = document_count = 0
    for path in islice(walk_files(directory, include_unreadable=True), _SAMPLE_FILES):
        has_document_name = bool(_DOCUMENT_NAME.fullmatch(strip_compression_suffix(path)))
        try:
            is_corpus_file = _is_corpus_file(path)
        except FileError:
            # The file's reader will report the error. Classify the file by its suffix.
            is_corpus_file = "conll" in strip_compression_suffix(path).lower().rpartition(".")[2]
        if is_corpus_file:
            corpus_count += 1
        elif has_document_name:
            document_count += 1
    return corpus_count >= max(document_count, 1)


def is_corpus(path: Path, options: argparse.Namespace) -> bool:
    """Return whether to read `path` as a corpus, from the flags or else from its content."""
    if is_framenet_split(path):
        return True
    if not path.exists():
        message = describe_missing_file(path) if path.is_symlink() else "no such file or folder"
        raise FileError(path, None, message)
    if options.raw or options.lines or options.text_column:
        return False
    if has_corpus_options(options):
        return True
    if path.is_dir():
        return _is_corpus_directory(path)
    return path.is_file() and _is_corpus_file(path)


@contextmanager
def open_documents(
    path: Path | None, options: argparse.Namespace
) -> Iterator[Collection | TextInput]:
    """Open an input that is not a corpus. `path` is `None` for `TEXT` and standard input."""
    if options.text_column and (options.raw or options.text is not None):
        raise InputError("--text-column needs a table or JSON as input, and no --raw")
    name = path or "standard input"
    if options.text is not None:
        yield TextInput("TEXT", [decode_text(io.BytesIO(os.fsencode(options.text)), "TEXT")])
    elif path is None and sys.stdin.isatty():
        texts = (decode_text(io.BytesIO(line), name) for line in sys.stdin.buffer)
        yield TextInput(name, texts, is_interactive=True)
    elif path is not None and path.is_dir():
        yield read_directory(path, options.text_column, options.lines, options.raw)
    else:
        is_stream = path is None or not path.is_file()
        if path is None or is_stream:
            source = open_stream_source(read_text(path) if path else read_standard_input(), name)
        else:
            source = open_file_source(path)
        reader = None if options.raw else detect_reader(source, options.text_column, options.lines)
        if options.text_column:
            reader = reader or read_table
        if reader is None:
            yield TextInput(name, [source.read()])
        elif is_stream:
            with spool_source(source) as spooled_source:
                yield reader(spooled_source, options.text_column)
        else:
            yield reader(source, options.text_column)
