"""The records of CSV or TSV text, also where quotes were typed by hand or the text is truncated."""

import csv
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from more_itertools import peekable

from srl_syntax.common.files.reading import ANSI_ESCAPE_PATTERN, MAX_LINE_LENGTH
from srl_syntax.errors import FileError

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
# Excel's separator hint, Markdown's fences, and the rule below a Markdown table's header.
_NOT_DATA = re.compile(r"\s*(?:sep=.|```\w*|\|[-:| ]*--[-:| ]*)\s*$", re.IGNORECASE)
_MIN_FIXED_WIDTH_ID = 4


class DelimitedRecord(NamedTuple):
    """The cells of one row, which starts at `line_number`.

    Attributes:
        error: Why the cells are unreliable, if they are.
        has_line_end: False for the last record of a text that ends within a line.
    """

    line_number: int
    cells: list[str]
    error: str | None = None
    has_line_end: bool = True


def split_lines_with_ends(parts: Iterable[str], name: object) -> Iterator[str]:
    """Yield the lines of the text in `parts` with their ends, which a quoted cell keeps."""
    pending: list[str] = []
    for part in parts:
        pending.append(part)
        if "\n" in part or "\r" in part:
            *complete_lines, last_line = _LINE.findall("".join(pending))
            pending = [last_line]
            yield from complete_lines
        elif len(pending) * len(part) > MAX_LINE_LENGTH:
            raise FileError(name, None, f"a line over the limit of {MAX_LINE_LENGTH:,} characters")
    yield from _LINE.findall("".join(pending).rstrip("\0"))


def parse_records(
    lines: Iterable[str], separator: str, is_spaced: bool = True
) -> Iterator[DelimitedRecord]:
    """Yield the records that are not empty. Quotes that do not delimit a cell are kept as text.

    Args:
        is_spaced: Whether the spaces after a separator are padding, and not part of the cell.
    """
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_LENGTH))
    remaining_lines = peekable(
        ANSI_ESCAPE_PATTERN.sub("", line).removeprefix("\ufeff") for line in lines
    )
    consumed_lines: list[str] = []

    def consume_lines() -> Iterator[str]:
        for line in remaining_lines:
            consumed_lines.append(line)
            yield line

    line_number = 1
    while remaining_lines:
        consumed_lines.clear()
        cells = _parse_record(consume_lines(), separator, is_spaced)
        error = None
        first_line, *later_lines = consumed_lines
        line_count = len(consumed_lines)
        if cells is None:
            line_count = 1
            if _has_unclosed_quote(first_line, separator):
                line_count += _count_lines_before_row(first_line, later_lines, separator)
                is_followed_by_row = line_count <= len(later_lines)
                if not is_followed_by_row or any(map(str.strip, consumed_lines[1:line_count])):
                    error = "a quoted cell is not closed, so the row may be truncated"
        elif _are_rows(later_lines, first_line, separator):
            if separator == "\t":
                # Cells hardly contain tabs, and many programs write TSV without quoting.
                line_count = 1
                cells = None
            else:
                error = "a quoted cell contains lines that look like rows; check its quotes"
        if cells is None:
            cells = _split_loosely(first_line, separator)
        remaining_lines.prepend(*consumed_lines[line_count:])
        if error and line_count > 1:
            error += f" (lines {line_number} to {line_number + line_count - 1})"
        if any(map(str.strip, cells)) and not _NOT_DATA.match(first_line):
            yield DelimitedRecord(
                line_number, cells, error, consumed_lines[line_count - 1].endswith(("\n", "\r"))
            )
        line_number += line_count


def _parse_record(lines: Iterable[str], separator: str, is_spaced: bool) -> list[str] | None:
    """Return the cells of the first record of `lines`, or `None` if its quoting is invalid."""
    try:
        return next(csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=is_spaced))
    except csv.Error:
        return None


def _split_loosely(line: str, separator: str) -> list[str]:
    """Split `line` at `separator`, keeping quotes that do not enclose a whole cell as text."""
    escaped = re.escape(separator)
    pattern = rf' *(?:"((?:[^"]|"")*+)" *|([^{escaped}]*)){escaped}'
    cells = re.findall(pattern, line.rstrip("\r\n") + separator)
    return [quoted.replace('""', '"') or unquoted for quoted, unquoted in cells]


def _has_unclosed_quote(line: str, separator: str) -> bool:
    return _parse_record([line, '"'], separator, is_spaced=True) is not None


def get_cell_shape(cell: str) -> str:
    """Return `cell` with `9` for each run of digits, and `a` for each run of other characters."""
    return re.sub(r"\d+", "9", re.sub(r"\D+", "a", cell))


def _get_key_index(line: str) -> int:
    """Return the index of a cell outside the quote that opens in `line`: its first or its last."""
    return -1 if line.lstrip(" ").startswith('"') else 0


def _resembles_row(line: str, row_line: str, separator: str) -> bool:
    """Return whether `line` looks like a sibling of `row_line`, which has an unclosed quote."""
    cells = line.rstrip().split(separator)
    row_cells = row_line.rstrip().split(separator)
    if min(len(cells), len(row_cells)) < 2 or (separator == "\t" and len(cells) != len(row_cells)):
        return False
    key_index = _get_key_index(row_line)
    key = cells[key_index]
    row_key = row_cells[key_index]
    is_fixed_width_id = len(key) == len(row_key) >= _MIN_FIXED_WIDTH_ID and " " not in key
    # In prose, a space follows each comma.
    has_space, row_has_space = (c[key_index or 1].startswith(" ") for c in (cells, row_cells))
    return (
        '"' not in key
        and (is_fixed_width_id or get_cell_shape(key) == get_cell_shape(row_key))
        and (row_has_space or not has_space)
    )


def _are_rows(lines: list[str], row_line: str, separator: str) -> bool:
    """Return whether the later `lines` of a valid record are rows that two stray quotes joined."""
    filled_lines = [line for line in lines if line.strip()]
    if not filled_lines or not all(
        _resembles_row(line, row_line, separator) for line in filled_lines
    ):
        return False
    if separator == "\t":
        return True
    # Prose has commas, so more evidence is needed: a first column of ids, or of one value.
    keys = [line.split(separator)[0] for line in (row_line, *filled_lines)]
    are_ids = all(re.fullmatch(r"\S*\d\S*", key) for key in keys)
    return _get_key_index(row_line) == 0 and (are_ids or len(set(keys)) == 1)


def _count_lines_before_row(row_line: str, later_lines: list[str], separator: str) -> int:
    """Return the index of the first of `later_lines` that starts a row, or else their number."""
    for index, line in enumerate(later_lines):
        is_single_column = separator not in row_line and bool(line.strip())
        if is_single_column or _resembles_row(line, row_line, separator):
            return index
    return len(later_lines)
