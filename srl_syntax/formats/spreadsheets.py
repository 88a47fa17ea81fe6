"""Normalization of tables that a spreadsheet saved, with other separators and quoted cells."""

import csv
import logging
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from srl_syntax.errors import FileError

logger = logging.getLogger(__name__)

_MAX_SAMPLE_LINES = 100
_CODE_FENCE = re.compile(r"```[\w-]*")
_QUOTED_CELL = re.compile(r'"((?:[^"]|"")*+)"')
# A spreadsheet quotes only a cell that contains one of these, so `"word"` keeps its quotes.
_NEEDS_QUOTES = re.compile('[",;]')


def normalize_lines(
    lines: Iterator[tuple[int, str]], source_name: object, quiet: bool = False
) -> Iterator[tuple[int, str]]:
    """Yield `lines` with tabs for `;` or `,` separators, cells unquoted, and code fences blanked.

    Args:
        lines: The (line number, line) pairs of a table.
        source_name: The file name for warnings and errors.
        quiet: Whether to suppress the warning that quotes were removed.
    """
    sample = []
    sample_length = 0
    for line_number, line in islice(lines, _MAX_SAMPLE_LINES):
        sample.append((line_number, line))
        sample_length += len(line)
        if sample_length > csv.field_size_limit():
            break
    separator = _detect_separator([line for _, line in sample])
    should_warn = not quiet
    for line_number, line in chain(sample, lines):
        if "```" in line and _CODE_FENCE.fullmatch(line):
            line = ""
        elif separator and line:
            try:
                cells = next(csv.reader([line], delimiter=separator))
            except csv.Error as error:
                raise FileError(
                    source_name, line_number, f"not a row of a table: {error}"
                ) from None
            is_comment = line.lstrip('"').startswith("# ")
            line = separator.join(cells).rstrip(separator) if is_comment else "\t".join(cells)
        elif '"' in line and (unquoted_line := unquote_cells(line)) != line:
            if should_warn:
                logger.warning(
                    "%s:%d: a spreadsheet's quotes were removed from here on",
                    source_name,
                    line_number,
                )
                should_warn = False
            line = unquoted_line
        yield line_number, line


def _detect_separator(lines: Sequence[str]) -> str | None:
    """Return `;` or `,` if it is more frequent than spaces in at least 90% of the rows."""
    rows = [line for line in lines if line.strip() and not line.lstrip('"').startswith("#")]
    if not rows or any("\t" in row or '":' in row.replace('":"', "") for row in rows):
        return None
    if rows[0].startswith(("{", "[{")):
        return None
    for separator in sorted(";,", key=lambda character: -sum(row.count(character) for row in rows)):
        separated_count = sum(1 for row in rows if row.count(" ") < row.count(separator))
        if separated_count >= 0.9 * len(rows):
            return separator
    return None


def unquote_cells(line: str) -> str:
    """Remove the quotes that a spreadsheet or R puts around the tab-separated cells of `line`."""
    cells = line.split("\t")
    if len(cells) == 1:
        match = _QUOTED_CELL.fullmatch(line) if line.startswith('"# ') else None
        return match[1].replace('""', '"') if match else line
    matches = [_QUOTED_CELL.fullmatch(cell) for cell in cells]
    is_fully_quoted = sum(map(bool, matches)) > 1 and all(
        match or not cell or cell.isdecimal() for match, cell in zip(matches, cells, strict=True)
    )
    return "\t".join(
        match[1].replace('""', '"')
        if match
        and (is_fully_quoted or _NEEDS_QUOTES.search(match[1]) or match[1].startswith("# "))
        else cell
        for match, cell in zip(matches, cells, strict=True)
    )
