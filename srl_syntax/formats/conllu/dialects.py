"""Detection of CoNLL-U, and of its dialect: the columns in which a file stores its roles."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from srl_syntax.formats.base import score_table_layout
from srl_syntax.formats.blocks import Block, RowCells, is_number, read_blocks, split_on_tabs
from srl_syntax.formats.conllu.records import (
    COLUMNS,
    RANGE_OR_EMPTY_NODE,
    normalize_column_names,
    parse_header,
)

SENSE_COLUMN_SUFFIXES = (":PRED", ":PREDS")
CRFSRL_PREDICATE = "0:[prd]"
# A cell such as `A0:1|A1:4`.
_ARGUMENT_HEAD_LIST = re.compile(r"[^:|]+:\d+(\|[^:|]+:\d+)*")

Dialect = Literal[
    "plain", "plus", "english", "multilingual", "merged", "standoff", "finnish", "crfsrl"
]


def score_match(sample: Sequence[Block]) -> float:
    """Return how well `sample` matches CoNLL-U of any dialect: 0 to about 1, or 2 with a header."""
    if any(parse_header(line) for block in sample[:3] for _, line in block):
        return 2.0
    tables = [[split_on_tabs(line) for _, line in block if line[0] != "#"] for block in sample]
    word_tables = [
        [row for row in rows if not RANGE_OR_EMPTY_NODE.fullmatch(row[0])] for rows in tables
    ]
    return score_table_layout(word_tables, _is_valid_row, _get_expected_width)


def _is_valid_row(row: RowCells) -> bool:
    if not is_number(row[0]):
        return False
    if len(row) == 4:
        # A stand-off row: ID, sense, argument heads and argument spans.
        return row[2] == "_" or bool(_ARGUMENT_HEAD_LIST.fullmatch(row[2]))
    if len(row) < 10:
        return False
    head, relation, enhanced_dependencies, misc = row[6:10]
    is_head_valid = is_number(head) or head == relation == "_"
    return is_head_valid and not is_number(enhanced_dependencies) and not is_number(misc)


def _get_expected_width(rows: Sequence[Sequence[str]]) -> int:
    # The `multilingual` dialect has FILLPRED at index 8, and `english` has PRED at index 10.
    fillpred_count = sum(row[8:9] == ["Y"] for row in rows)
    if fillpred_count:
        return 10 + fillpred_count
    if len(rows[0]) <= 10:
        return len(rows[0])
    return 11 + sum(len(row) > 10 and row[10] != "_" for row in rows)


def detect_dialect(path: Path) -> Dialect:
    """Return the dialect of the CoNLL-U file `path`.

    Sentences without predicates are the same in most dialects, so this reads until one has some.
    """
    fallback: Dialect = "plain"
    for block in read_blocks(path, id_column=0):
        for header in filter(None, (parse_header(line) for _, line in block)):
            names = normalize_column_names(header)
            if any(name == "PRED" or name.endswith(SENSE_COLUMN_SUFFIXES) for name in names):
                return "plus"
            if names != COLUMNS:
                return "plain"
        rows = [split_on_tabs(line) for _, line in block]
        rows = [row for row in rows if is_number(row[0])]
        if rows and all(len(row) == 4 for row in rows):
            return "standoff"
        rows = [row for row in rows if len(row) >= 10]
        if any(row[8] == "Y" for row in rows):
            return "multilingual"
        if any("PBSENSE=" in row[9] for row in rows):
            return "finnish"
        if any(CRFSRL_PREDICATE in row[8] for row in rows):
            return "crfsrl"
        if any(len(row) == 13 and _ARGUMENT_HEAD_LIST.fullmatch(row[11]) for row in rows):
            return "merged"
        if any(len(row) > 11 and row[11] != "_" for row in rows):
            return "english"
        if any(len(row) > 10 for row in rows):
            fallback = "english"
    return fallback
