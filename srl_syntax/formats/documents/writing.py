"""Writing CSV and TSV, with cells escaped so that no spreadsheet runs one as a formula."""

import json
import logging
import re
from collections.abc import Collection, Iterable, Sequence
from os import PathLike

from srl_syntax.common.files.file_types import get_suffix

logger = logging.getLogger(__name__)

MAX_REPEATED_CELL_CHARACTERS = 5_000
_SEPARATORS = {".csv": ",", ".tsv": "\t"}
_FORMULA_START = r"[-+=@\uff0b\uff0d\uff1d\uff20]"
_NUMBER = r"[-+]\d[\d.,]*+(?:[eE][-+]?\d+)?%?"
_FORMULA = re.compile(rf"[\t\r]|(?!{_NUMBER}\Z)\s*{_FORMULA_START}")
# A spreadsheet that splits on another separator ignores our quotes, so for it a cell starts after
# each such separator and each line break inside our cell.
_INNER_FORMULA = {
    separator: re.compile(
        rf"[{boundaries}][ \"]*+(?={_FORMULA_START})(?!{_NUMBER}(?:[{boundaries}]|\Z))"
    )
    for separator, boundaries in {",": ";\t\r\n", "\t": ",;\t\r\n"}.items()
}
_NEEDS_QUOTES = {",": re.compile('[,;\t\r\n"]'), "\t": re.compile('[;\t\r\n"]')}


def get_separator(path: str | PathLike[str]) -> str | None:
    """Return the cell separator for the suffix of `path`, or `None` unless it is CSV or TSV."""
    return _SEPARATORS.get(get_suffix(path))


def _render_cell(value: object, separator: str) -> str:
    if value is None or value == "":
        return ""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    text = _INNER_FORMULA[separator].sub(r"\g<0>'", text)
    if _FORMULA.match(text):
        text = f"'{text}"
    if _NEEDS_QUOTES[separator].search(text):
        text = '"' + text.replace('"', '""') + '"'
    return text


def render_rows(rows: Iterable[Iterable[object]], separator: str) -> str:
    """Return `rows` as CSV or TSV. A `'` precedes whatever a spreadsheet could run as a formula."""
    lines = (separator.join([_render_cell(value, separator) for value in row]) for row in rows)
    return "".join(f"{line}\r\n" for line in lines)


def render_header(names: Iterable[str], separator: str) -> str:
    """Return the header row after a byte order mark, which Excel needs to detect UTF-8."""
    return "\ufeff" + render_rows([names], separator)


def is_large_cell(value: object) -> bool:
    """Return whether an input cell is too large to be repeated in each row of its document."""
    if isinstance(value, list | dict):
        value = str(value)
    return isinstance(value, str | bytes) and len(value) > MAX_REPEATED_CELL_CHARACTERS


def build_unique_names(columns: Sequence[str], reserved_names: Collection[str]) -> dict[str, str]:
    """Map each of the input's `columns` to its name in the output.

    A name that is in `reserved_names` gets the prefix `input_`, and a warning is logged.
    """
    names: dict[str, str] = {}
    for column in columns:
        name = column
        while (
            name in reserved_names or name in names.values() or (name != column and name in columns)
        ):
            name = f"input_{name}"
        if name != column:
            logger.warning("the input's %r is called %r, as the output has its own", column, name)
        names[column] = name
    return names
