"""Collections of documents with metadata, built from the rows of a table or of JSON."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from srl_syntax.errors import FileError, InputError
from srl_syntax.formats.documents.columns import ColumnStatistics, count_words

Cells = dict[str, Any]


class InputRow(NamedTuple):
    """The cells of a row by column name, or why the row cannot be read.

    Attributes:
        is_short: Whether the row has fewer cells than its table's header, so that they may be
            under the wrong names.
    """

    line_number: int
    cells: Cells | InputError
    is_short: bool = False


class Document(NamedTuple):
    """One text to label, with its location in the input.

    Attributes:
        source_name: The file or stream, for error messages.
        line_number: The line on which the document starts, or `None` for a whole file.
        text: The text, or the error that made it unreadable.
        metadata: The other cells of the document's row, by column name.
    """

    source_name: object
    line_number: int | None
    text: str | InputError
    metadata: Cells

    def add_error_location(self, error: InputError) -> FileError:
        """Return `error` with this document's source and line, unless it has a location."""
        if isinstance(error, FileError):
            return error
        return FileError(self.source_name, self.line_number, error)


@dataclass(frozen=True)
class Collection:
    """A sequence of documents that can be read repeatedly.

    Attributes:
        name: The file, directory or stream, for error messages.
        columns: The keys of `Document.metadata`.
        document_count: The number of documents, including unreadable ones.
        read: Returns a new iterator over the documents, from the first.
    """

    name: object
    columns: list[str]
    document_count: int
    read: Callable[[], Iterator[Document]]


def build_collection(
    name: object,
    read_rows: Callable[[], Iterator[InputRow]],
    text_column: str | None,
    header: Iterable[str] = (),
) -> Collection:
    """Return the collection of `read_rows`. A first pass counts the rows and finds all columns.

    Args:
        name: The file or stream, for error messages.
        read_rows: Returns a new iterator over the rows.
        text_column: The column that holds the text, or `None` to detect it.
        header: The column names that are known before any row is read.
    """
    statistics = ColumnStatistics(header)
    row_count = 0
    first_error: FileError | None = None
    for row in read_rows():
        row_count += 1
        if isinstance(row.cells, InputError):
            first_error = first_error or FileError(name, row.line_number, row.cells)
        elif not row.is_short or len(row.cells) > 1:
            statistics.add_row(row.cells)
    if first_error and not statistics.names:
        raise first_error
    if not row_count:
        raise FileError(name, None, "has no rows")
    column = statistics.select_text_column(name, text_column)

    def read_documents() -> Iterator[Document]:
        for row in read_rows():
            if isinstance(row.cells, InputError):
                yield Document(name, row.line_number, row.cells, {})
            else:
                text = _pop_text(row.cells, column, row.is_short)
                yield Document(name, row.line_number, text, row.cells)

    columns = [other for other in statistics.names if other != column]
    return Collection(name, columns, row_count, read_documents)


def _pop_text(cells: Cells, column: str, is_short: bool) -> str | InputError:
    """Remove the text from `cells`. In a short row, it must be the cell with the most words."""
    if is_short and max(cells, key=lambda name: count_words(cells[name])) != column:
        return InputError(f'has fewer cells than the header, so its "{column}" is uncertain')
    if column not in cells:
        return InputError(f'has no "{column}"')
    text = cells.pop(column)
    if not isinstance(text, str | None):
        return InputError(f'"{column}" must be a string, not {text!r:.60}')
    return text or ""
