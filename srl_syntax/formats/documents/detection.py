"""Deciding whether a text is a table, JSON or prose, and reading a directory of any of them."""

import logging
from collections.abc import Callable, Iterator
from pathlib import Path

from srl_syntax.common.files.file_types import get_suffix, validate_input_format
from srl_syntax.common.files.reading import read_text
from srl_syntax.common.files.search import walk_files
from srl_syntax.common.files.sources import TextSource, open_file_source
from srl_syntax.errors import FileError, InputError
from srl_syntax.formats.directories import is_backup
from srl_syntax.formats.documents.collections import Collection, Document
from srl_syntax.formats.documents.delimited import is_table, read_table
from srl_syntax.formats.documents.json_documents import is_json, read_json_documents
from srl_syntax.formats.documents.writing import build_unique_names, get_separator
from srl_syntax.formats.sniffing import has_corpus_structure, sample_text

logger = logging.getLogger(__name__)

RAW_ADVICE = "to label it as plain text, add --raw"
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_PATH_COLUMN = "document"

CollectionReader = Callable[[TextSource, str | None], Collection]


def detect_reader(
    source: TextSource, text_column: str | None, by_line: bool = False
) -> CollectionReader | None:
    """Return the function that reads the documents of `source`, or `None` if it is one text.

    Args:
        by_line: Whether each line is a sentence. `source` is then a text, unless `text_column`
            is given.

    Raises:
        FileError: It is a corpus, or has a format that no reader supports.
    """
    validate_input_format(source.name, source.prefix)
    if by_line and not text_column:
        return None
    if is_json(source) or get_suffix(source.name) in _JSON_SUFFIXES:
        reader: CollectionReader | None = read_json_documents
    elif get_separator(source.name):
        return read_table
    else:
        reader = read_table if is_table(source, text_column) else None
    if not text_column and has_corpus_structure(sample_text([source.prefix], source.name)):
        message = f"looks like a corpus, so give its file as --input; {RAW_ADVICE}"
        raise FileError(source.name, None, message)
    return reader


def read_directory(
    directory: Path, text_column: str | None = None, by_line: bool = False, is_raw: bool = False
) -> Collection:
    """Return the documents of all files under `directory`. An unreadable file is one bad document.

    Args:
        text_column: The column that holds the text, in the files that are tables or JSON.
        by_line: As for `detect_reader`.
        is_raw: Whether to read each file as one text, whatever it looks like.
    """
    # Each file's collection, the error that makes it unreadable, or `None` if it is one text.
    contents: dict[Path, Collection | InputError | None] = {}
    for path in walk_files(directory, include_unreadable=True):
        if is_backup(path):
            logger.warning("%s: passed over, as a backup", path)
            continue
        try:
            _validate_file(path, directory)
            source = None if is_raw else open_file_source(path)
            reader = detect_reader(source, text_column, by_line) if source else None
            contents[path] = reader(source, text_column) if source and reader else None
        except FileError as error:
            contents[path] = error.with_traceback(None)
    if not contents:
        raise FileError(directory, None, "an empty folder")
    tables = [content for content in contents.values() if isinstance(content, Collection)]
    if text_column and not tables:
        errors = (content for content in contents.values() if isinstance(content, InputError))
        raise next(errors, FileError(directory, None, "has no table or JSON for --text-column"))
    columns = list(dict.fromkeys(column for table in tables for column in table.columns))
    names = build_unique_names(columns, [_PATH_COLUMN])

    def read_documents() -> Iterator[Document]:
        for path, content in contents.items():
            path_cell = {_PATH_COLUMN: path.relative_to(directory).as_posix()}
            if not isinstance(content, Collection):
                yield Document(path, None, content or _read_whole_text(path), path_cell)
                continue
            for document in content.read():
                cells = {
                    names[key]: value for key, value in document.metadata.items() if key in names
                }
                yield document._replace(metadata=path_cell | cells)

    document_count = len(contents) - len(tables) + sum(table.document_count for table in tables)
    return Collection(directory, [_PATH_COLUMN, *names.values()], document_count, read_documents)


def _validate_file(path: Path, directory: Path) -> None:
    """Raise a `FileError` unless `path` is a regular file with a UTF-8 name under `directory`."""
    try:
        str(path.relative_to(directory)).encode()
    except UnicodeEncodeError:
        raise FileError(path, None, "the name is not valid UTF-8; rename the file") from None
    if path.is_dir():
        raise FileError(path, None, "a directory that cannot be listed")
    if path.exists() and not path.is_file():
        raise FileError(path, None, "not a regular file")


def _read_whole_text(path: Path) -> str | InputError:
    """Return the text of the file at `path`, or the error that makes it unreadable."""
    try:
        text = "".join(read_text(path))
    except FileError as error:
        return error
    if "\0" in text.rstrip("\0"):
        return InputError("not a text file; save it as plain text")
    return text
