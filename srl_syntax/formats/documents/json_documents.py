"""JSON as a collection of documents: objects, an array of strings, or a table in one object."""

import logging
import re
from collections.abc import Iterator
from typing import Any

from more_itertools import spy

from srl_syntax.common.files.reading import MAX_LINE_LENGTH, split_lines
from srl_syntax.common.files.sources import TextSource
from srl_syntax.errors import FileError, InputError
from srl_syntax.formats.documents.collections import Cells, Collection, InputRow, build_collection
from srl_syntax.formats.documents.columns import is_text_name
from srl_syntax.formats.json.values import (
    is_json_lines,
    looks_like_json,
    parse_json,
    read_json_lines,
    read_objects,
)

logger = logging.getLogger(__name__)

_STRING_ARRAY = re.compile(r'\s*\[\s*"(?:[^"\\\n]|\\.)*+"\s*[,\]]')
_SAMPLE_LINES = 20
_INDEX_COLUMN = "index"


def is_json(source: TextSource) -> bool:
    """Return whether the content of `source` starts like JSON that can hold documents."""
    return bool(_STRING_ARRAY.match(source.prefix)) or looks_like_json(source.prefix.splitlines())


def read_json_documents(source: TextSource, text_column: str | None) -> Collection:
    """Return the documents of JSON, with the text under `text_column` or under the obvious key."""
    # `read_rows` does not keep `source`, whose prefix is large.
    name = source.name
    read_parts = source.read
    is_string_array = bool(_STRING_ARRAY.match(source.prefix))

    def read_rows() -> Iterator[InputRow]:
        lines = split_lines(read_parts(), name)
        if is_string_array:
            yield from (InputRow(1, {"text": text}) for text in _parse_array(lines, name))
            return
        sample, lines = spy(lines, _SAMPLE_LINES)
        if is_json_lines(line for _, line in sample):
            objects = read_json_lines(lines)
        else:
            objects = read_objects(lines, name)
        first_two, objects = spy(objects, 2)
        for line_number, item in objects:
            is_only_object = len(first_two) == 1 and isinstance(item, dict)
            for cells in _expand_table(item, name, text_column) if is_only_object else [item]:
                yield InputRow(line_number, cells)

    return build_collection(source.name, read_rows, text_column)


def _parse_array(lines: Iterator[tuple[int, str]], name: object) -> list[Any]:
    """Parse all `lines` as one JSON array of at most `MAX_LINE` characters."""
    text = []
    length = 0
    for _, line in lines:
        text.append(line)
        if (length := length + len(line)) > MAX_LINE_LENGTH:
            raise FileError(
                name, None, f"a JSON array over the limit of {MAX_LINE_LENGTH:,} characters"
            )
    try:
        return list(parse_json("\n".join(text)))
    except InputError as error:
        raise FileError(name, None, error) from None


def _expand_table(item: Cells, source_name: object, text_column: str | None) -> list[Cells]:
    """Return the rows of a table that is stored as one object, or `[item]` if it is a document.

    The layouts are those of pandas' `to_json` and `to_dict`, and an API's wrapper around a list.
    """
    text_keys = [key for key in item if is_text_name(key, text_column)]
    if not item or any(isinstance(item[key], str) for key in text_keys):
        return [item]
    if isinstance(item.get("columns"), list) and _is_list_of(item.get("data"), list):
        names = list(map(str, item["columns"]))
        if len(set(names)) < len(names) or any(len(row) != len(names) for row in item["data"]):
            message = '"columns" must have a distinct name for each cell of a row of "data"'
            raise FileError(source_name, None, message)
        rows = [dict(zip(names, row, strict=True)) for row in item["data"]]
        index = item.get("index")
        has_index = isinstance(index, list) and len(index) == len(rows)
        return list(map(_add_index, rows, item["index"])) if has_index else rows
    record_keys = [key for key, value in item.items() if _is_list_of(value, dict)]
    if len(record_keys) == 1 and not text_keys:
        if unused := ", ".join(repr(key) for key in item if key not in record_keys):
            message = "%s: the documents are those under %r; these keys are not read: %s"
            logger.warning(message, source_name, record_keys[0], unused)
        return list(item[record_keys[0]])
    if _is_list_of(list(item.values()), list) and len(set(map(len, item.values()))) == 1:
        return [dict(zip(item, row, strict=True)) for row in zip(*item.values(), strict=True)]
    if _is_list_of(list(item.values()), dict):
        inner_keys = dict.fromkeys(key for value in item.values() for key in value)
        if not text_keys and not all(map(str.isdecimal, inner_keys)):
            return list(map(_add_index, item.values(), item))
        rows = [{name: column.get(key) for name, column in item.items()} for key in inner_keys]
        return list(map(_add_index, rows, inner_keys))
    return [item]


def _is_list_of(value: object, item_type: type) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(v, item_type) for v in value)


def _add_index(cells: Cells, index: object) -> Cells:
    """Return `cells` with `index` as a first column, under a name that `cells` does not use."""
    name = _INDEX_COLUMN
    while name in cells:
        name = f"row_{name}"
    return {name: index, **cells}
