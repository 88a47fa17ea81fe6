"""Start-end columns such as `(ARG0*`, `*`, `*)`, which encode role spans and parse bits."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import starmap
from typing import Any

from srl_syntax.data import Constituent, ConstituentTree, Frame, Sentence, Syntax
from srl_syntax.data.frame import intern_argument
from srl_syntax.errors import InputError, WordError

_CELL = re.compile(r"((?:\([^()*]+)*)\*((?:[^()*]*\))*)")
# Some tools omit the `*` from a cell that has a labelled bracket: `(A0)`, `(A1` and `A1)`.
_LABEL = r"[A-Za-z][^()*\s]*"
_STARLESS_CELL = re.compile(rf"(?=.*[A-Za-z])((?:\({_LABEL})*+)((?:(?:{_LABEL})?\))*)")
SKELETON_MESSAGE = (
    "a skeleton, whose words are all [WORD]; the file with its words filled in is needed "
    "(for EWT, run `srl-syntax data ewt data/ewt`)"
)
_intern_constituent = lru_cache(maxsize=2**13)(Constituent)


def is_bracket_cell(cell: str) -> bool:
    """Return whether `cell` is a bracket cell that has its `*`, such as `(A0*`, `*` or `*)`."""
    return "*" in cell and is_span_cell(cell)


def is_span_cell(cell: str) -> bool:
    """Return whether `cell` is a bracket cell, with or without its `*`.

    This also matches words of prose such as `(a)`, which `is_bracket_cell` does not.
    """
    return _split_cell(cell) is not None


@lru_cache(maxsize=4096)
def _split_cell(cell: str) -> tuple[list[str], list[str]] | None:
    """Return the labels that `cell` opens and those that it closes, or `None` if it is malformed.

    Most closing brackets have an empty label.
    """
    match = _CELL.fullmatch(cell) or _STARLESS_CELL.fullmatch(cell)
    return (match[1].split("(")[1:], match[2].split(")")[:-1]) if match else None


def parse_brackets(cells: Sequence[str]) -> list[Constituent]:
    """Return the labelled spans of the column `cells`, in the order of their opening brackets."""
    # An opening bracket reserves a slot in `spans`, which the closing bracket fills.
    spans: list[Any] = []
    open_brackets: list[tuple[int, str, int]] = []
    for index, cell in enumerate(cells):
        if cell == "*":
            continue
        labels = _split_cell(cell)
        if labels is None:
            raise WordError(index, f"{cell!r} is not a bracket cell such as (A0*, * or *)")
        opening_labels, closing_labels = labels
        for label in opening_labels:
            open_brackets.append((len(spans), label, index))
            spans.append(None)
        for closing_label in closing_labels:
            if not open_brackets:
                raise WordError(index, f"{cell!r} closes a bracket that was never opened")
            span_index, label, start = open_brackets.pop()
            if closing_label and closing_label != label:
                raise WordError(index, f"{cell!r} closes {closing_label}, but {label} is open")
            spans[span_index] = _intern_constituent(label, start, index + 1)
    if open_brackets:
        _, label, start = open_brackets[-1]
        raise WordError(start, f"the bracket ({label} is never closed")
    return spans


@lru_cache(maxsize=4096)
def _render_opening_bracket(label: str) -> str:
    if "(" in label or ")" in label or "*" in label:
        raise InputError(f"the label {label!r}")
    return f"({label}*"


def render_brackets(spans: Iterable[tuple[str, int, int]], length: int) -> list[str]:
    """Return a column of `length` cells that encodes `spans`.

    Args:
        spans: (label, start, end) triples in pre-order: outer before inner, left to right.
        length: The number of words in the sentence.
    """
    cells = ["*"] * length
    open_span_ends: list[int] = []
    for label, start, end in spans:
        while open_span_ends and open_span_ends[-1] <= start:
            open_span_ends.pop()
        if open_span_ends and end > open_span_ends[-1]:
            raise InputError(f"{label}, which crosses another span")
        open_span_ends.append(end)
        cells[start] = cells[start].replace("*", _render_opening_bracket(label))
        cells[end - 1] += ")"
    return cells


def parse_frame(index: int, sense: str | None, label: str | None, cells: Sequence[str]) -> Frame:
    """Build the frame of the predicate at word `index` from its role column `cells`."""
    spans = starmap(intern_argument, parse_brackets(cells))
    return Frame.from_spans(index, sense, spans, label=label)


def render_role_columns(sentence: Sentence) -> list[list[str]]:
    """Return one bracket column for each frame of `sentence`."""
    return [
        render_brackets([(span.role, span.start, span.end) for span in frame.spans], len(sentence))
        for frame in sentence.frames
    ]


def parse_tree(
    parse_bits: Sequence[str], tags: Sequence[str] | None, syntax: Syntax | None
) -> ConstituentTree | None:
    """Build a tree of origin `syntax` from `parse_bits`. Return `None` for a placeholder column."""
    if set(parse_bits) <= {"-", "_", "*"}:
        return None
    phrases = parse_brackets(parse_bits)
    # OntoNotes writes a missing parse as XX tags directly under TOP.
    if tags and len(phrases) == 1 and set(tags) == {"XX"}:
        return None
    if phrases[0].start > 0 or phrases[0].end < len(parse_bits):
        phrases.insert(0, Constituent("TOP", 0, len(parse_bits)))
    return ConstituentTree(tuple(phrases), syntax)


def render_tree_column(sentence: Sentence, original_bits: Sequence[str] | None) -> Sequence[str]:
    """Return the parse bits of `sentence`. Without a tree, return `original_bits` or all `*`."""
    if sentence.constituents is None:
        return original_bits or ["*"] * len(sentence)
    return render_brackets(sentence.constituents.constituents, len(sentence))


def reject_skeleton(words: Sequence[str]) -> None:
    """Raise an `InputError` if all `words` are the `[WORD]` placeholder of a skeleton file."""
    if all(word == "[WORD]" for word in words):
        raise InputError(SKELETON_MESSAGE)
