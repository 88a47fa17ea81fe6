"""A CSV or TSV table as a collection of documents: its separator, its header and its rows."""

import logging
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, takewhile, zip_longest
from typing import NamedTuple

from more_itertools import peekable

from srl_syntax.common.files.sources import TextSource
from srl_syntax.errors import FileError, InputError
from srl_syntax.formats.documents.collections import Collection, InputRow, build_collection
from srl_syntax.formats.documents.columns import count_words, is_prose, is_text_name, normalize_name
from srl_syntax.formats.documents.records import (
    DelimitedRecord,
    get_cell_shape,
    parse_records,
    split_lines_with_ends,
)

logger = logging.getLogger(__name__)

_SEPARATORS = "\t,;|"
_SAMPLE_RECORDS = 60
_MAX_TITLE_RECORDS = 12
_MAX_NAME_WORDS = 5
_NUMBER_OR_DATE = re.compile(r"\s*[-+]?\d[\d\s.,:/-]*")
# Without a suffix to say so, a text is a table if this fraction of its rows fit the header.
_MIN_FIT_TO_DETECT = 0.75


class _Layout(NamedTuple):
    """One interpretation of the start of a table.

    Attributes:
        is_spaced: Whether the header has a space after each separator, which is then padding.
        title_count: The number of records above the header.
        rows: A sample of the records below the header.
        has_text_name: Whether the header has a name for which `is_text_name` holds.
    """

    separator: str
    is_spaced: bool
    title_count: int
    header: DelimitedRecord
    rows: list[DelimitedRecord]
    has_text_name: bool

    @property
    def fit(self) -> float:
        """The fraction of the header and `rows` that have the header's number of cells."""
        width = len(self.header.cells)
        fitting_rows = [row for row in self.rows if _get_width(row) <= width <= len(row.cells)]
        return (1 + len(fitting_rows)) / (1 + len(self.rows))

    @property
    def score(self) -> tuple[bool, bool, float]:
        """The sort key of a layout; the most plausible one has the largest."""
        return self.has_text_name, len(self.header.cells) > 1 and self.fit >= 0.5, self.fit


def is_table(source: TextSource, text_column: str | None) -> bool:
    """Return whether the content of `source` has a header, and a column of text below it."""
    layout = _detect_layout(source, text_column)
    if layout is None or not layout.rows or _count_filled_cells(layout.header) < 2:
        return False
    # A space after each comma is typical of prose.
    if layout.is_spaced and layout.separator in ",;":
        return "text" in map(normalize_name, layout.header.cells) and layout.fit > 0.5
    if layout.has_text_name:
        return layout.fit > 0.5 or not layout.title_count
    return (
        layout.fit >= _MIN_FIT_TO_DETECT
        and _is_header_like(layout.header)
        and any(map(is_prose, _get_columns(layout.rows)))
    )


def read_table(source: TextSource, text_column: str | None) -> Collection:
    """Return the documents of a table, with the text in `text_column` or in the obvious column."""
    layout = _detect_layout(source, text_column)
    if layout is None:
        raise FileError(source.name, None, "an empty table; it needs a header and a row")
    header = layout.header
    if not (text_column and layout.has_text_name) and _is_data_row(header, layout.rows):
        message = "this row is text, where the names of the columns should be; add a header"
        advice = "give --text-column, or use --lines"
        raise FileError(source.name, header.line_number, f"{message}, {advice}")
    if layout.title_count:
        message = "%s:%d: taken for the header; rows above it: %d"
        logger.warning(message, source.name, header.line_number, layout.title_count)
    names = _get_unique_names(header.cells)
    unnamed_columns = {
        name for name, cell in zip(names, header.cells, strict=True) if not cell.strip()
    }
    header_width = _get_width(header)

    # `read_rows` does not keep `source` or `layout`, whose samples are large.
    name = source.name
    read_parts = source.read
    separator = layout.separator
    is_spaced = layout.is_spaced

    def build_row(record: DelimitedRecord, next_record: DelimitedRecord | None) -> InputRow:
        cell_count = len(record.cells)
        error = record.error
        is_short = cell_count < header_width
        if error is None and any(map(str.strip, record.cells[len(names) :])):
            error = f"{cell_count} cells, but {len(names)} columns; put quotes around the text"
        elif error is None and is_short and not record.has_line_end:
            error = f"the file ends after {cell_count} of {header_width} cells; it may be truncated"
        elif error is None and is_short and _is_continued(record, next_record, header_width):
            error = "the text seems to continue on the next line; put quotes around it"
        if error:
            return InputRow(record.line_number, InputError(error))
        pairs = zip(names, record.cells, strict=False)
        cells = {name: cell for name, cell in pairs if cell or name not in unnamed_columns}
        return InputRow(record.line_number, cells, is_short)

    def read_rows() -> Iterator[InputRow]:
        lines = split_lines_with_ends(read_parts(), name)
        records = peekable(parse_records(lines, separator, is_spaced))
        for record in records:
            # Concatenated exports repeat the header.
            if record.line_number > header.line_number and record.cells != header.cells:
                yield build_row(record, records.peek(None))

    named_columns = [name for name in names if name not in unnamed_columns]
    return build_collection(source.name, read_rows, text_column, named_columns)


def _detect_layout(source: TextSource, text_column: str | None) -> _Layout | None:
    """Return the best layout over all separators, or `None` if `source` has no records."""
    lines = list(split_lines_with_ends([source.prefix], source.name))
    layouts = []
    for separator in _SEPARATORS:
        records = list(islice(parse_records(lines, separator), _SAMPLE_RECORDS))
        if not records:
            return None
        header = _find_header(records, text_column)
        header_index = records.index(header)
        layouts.append(
            _Layout(
                separator,
                is_spaced=f"{separator} " in lines[header.line_number - 1],
                title_count=header_index,
                header=header,
                rows=records[header_index + 1 :],
                has_text_name=any(is_text_name(cell, text_column) for cell in header.cells),
            )
        )
    return max(layouts, key=lambda layout: layout.score)


def _find_header(records: Sequence[DelimitedRecord], text_column: str | None) -> DelimitedRecord:
    """Return the header among `records`. Titles and notes may be above it, but no data.

    A value such as `Article` in a data row is no column name, as there is no text below it.
    """
    usual_filled_count = Counter(map(_count_filled_cells, records)).most_common(1)[0][0]
    min_filled_count = min(2, usual_filled_count)
    filled_records = []
    for record in records:
        filled_count = _count_filled_cells(record)
        if not record.cells[0]:
            # pandas writes no name for its index, which is the first column.
            filled_count += 1
        if filled_count >= min_filled_count:
            filled_records.append(record)
    candidates = filled_records[:_MAX_TITLE_RECORDS]
    for index, record in enumerate(candidates):
        named_indices = [i for i, c in enumerate(record.cells) if is_text_name(c, text_column)]
        if named_indices and (text_column or not index):
            return record
        has_number = any(map(_NUMBER_OR_DATE.fullmatch, record.cells))
        if not has_number and _has_text(named_indices, filled_records[index + 1 :]):
            return record

    def is_above_data(record: DelimitedRecord) -> bool:
        return _is_header_like(record) or _count_filled_cells(record) < usual_filled_count

    leading_records = filter(_is_header_like, takewhile(is_above_data, candidates))
    return max(leading_records, key=_count_filled_cells, default=candidates[0])


def _is_data_row(record: DelimitedRecord, rows: Sequence[DelimitedRecord]) -> bool:
    """Return whether `record`, which was taken for the header, is more likely one of `rows`."""
    named_indices = [index for index, cell in enumerate(record.cells) if is_text_name(cell)]
    if named_indices and (not rows or _has_text(named_indices, rows)):
        return False
    if any(map(_is_sentence, record.cells)):
        return True
    shape = get_cell_shape(record.cells[0])
    has_id = (
        "9" in shape and bool(rows) and all(get_cell_shape(row.cells[0]) == shape for row in rows)
    )
    return has_id and not named_indices


def _is_continued(
    record: DelimitedRecord, next_record: DelimitedRecord | None, header_width: int
) -> bool:
    """Return whether the two records look like one row with an unquoted line break in its text."""
    if next_record is None or len(record.cells) + len(next_record.cells) - 1 != header_width:
        return False
    starts_with_text = max(next_record.cells, key=count_words) == next_record.cells[0]
    return starts_with_text and not record.cells[-1].rstrip().endswith((".", "!", "?"))


def _has_text(column_indices: Sequence[int], rows: Sequence[DelimitedRecord]) -> bool:
    """Return whether one of these columns of `rows` is prose, or has the most words."""
    columns = _get_columns(rows) if column_indices else []
    word_counts = [sum(map(count_words, column)) for column in columns]
    return any(
        is_prose(columns[index]) or word_counts[index] == max(word_counts)
        for index in column_indices
        if index < len(columns)
    )


def _get_columns(rows: Sequence[DelimitedRecord]) -> list[tuple[str, ...]]:
    return list(zip_longest(*(row.cells for row in rows), fillvalue=""))


def _get_unique_names(header_cells: Sequence[str]) -> list[str]:
    """Return the column names. An empty or repeated name gets the column's number."""
    given_names = {cell.strip() for cell in header_cells}
    names: dict[str, None] = {}
    for column_number, cell in enumerate(header_cells, start=1):
        name = cell.strip()
        while not name or name in names or (name != cell.strip() and name in given_names):
            name = f"{name or 'column'}_{column_number}"
        names[name] = None
    return list(names)


def _count_filled_cells(record: DelimitedRecord) -> int:
    return sum(bool(cell.strip()) for cell in record.cells)


def _get_width(record: DelimitedRecord) -> int:
    """Return the number of cells up to the last filled one."""
    return max(index for index, cell in enumerate(record.cells, 1) if cell.strip())


def _is_sentence(cell: str) -> bool:
    """Return whether `cell` looks like a sentence, and so is not a column name."""
    word_count = len(cell.split())
    is_abbreviation = bool(re.search(r"\b(?:[A-Z]\w{0,3}|no)\.\s*$", cell)) and word_count == 2
    ends_sentence = cell.rstrip().endswith((".", "!")) and not is_abbreviation
    return word_count > _MAX_NAME_WORDS or (word_count > 1 and ends_sentence)


def _is_header_like(record: DelimitedRecord) -> bool:
    """Return whether no cell of `record` is a sentence, a number or a date."""
    return not any(_is_sentence(cell) or _NUMBER_OR_DATE.fullmatch(cell) for cell in record.cells)
