"""The predicates of formats that have a column for each: their senses and their `V` spans."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from srl_syntax.data import Frame

SENSE_NUMBER = re.compile(r"\d+|[A-Z]{2}")
ROLESET = re.compile(rf".+\.({SENSE_NUMBER.pattern})")
_PROPBANK_LABEL = re.compile(r"([CR]-)*(V|A(RG)?[0-9AM](-.+)?)")
# How annotation tools and data frames export a missing value.
_NULL_SENSES = frozenset(["null", "NULL", "None", "nan", "NaN", "<NA>", "N/A"])


def is_propbank_label(label: str) -> bool:
    """Return whether `label` is `V` or a PropBank role, such as `A0`, `ARGM-TMP` or `C-ARG1`."""
    return bool(_PROPBANK_LABEL.fullmatch(label))


def has_null_sense(frame: Frame) -> bool:
    """Return whether the sense of `frame`, or its number, is a missing value such as `null`."""
    return frame.sense is not None and frame.sense.rpartition(".")[2] in _NULL_SENSES


def remove_null_sense(frame: Frame) -> Frame:
    """Return `frame` without a sense such as `null`. The stem of `jump.null` becomes its label."""
    if not has_null_sense(frame):
        return frame
    label = frame.label or frame.stem
    return replace(frame, sense=None, label=None if label in _NULL_SENSES else label)


def _get_marked_indices(frame: Frame) -> set[int]:
    return {i for mark in frame.marks if mark.role == "V" for i in range(mark.start, mark.end)}


def remove_duplicated_marks(frames: Sequence[Frame]) -> tuple[Frame, ...]:
    """Where two frames each have `V` on both predicates, keep only each frame's own `V`.

    Some annotation tools export the `V` of every predicate in every column. Any other `V` span
    stays, because published corpora have them and `srl-eval.pl` reads them.
    """
    marked_indices = {f.index: _get_marked_indices(f) for f in frames if len(f.marks) > 1}
    return tuple(
        _remove_other_marks(frame, marked_indices)
        if frame.index in marked_indices.get(frame.index, ())
        else frame
        for frame in frames
    )


def _remove_other_marks(frame: Frame, marked_indices: Mapping[int, set[int]]) -> Frame:
    other_indices = {i for i, marked in marked_indices.items() if {i, frame.index} <= marked}
    marks = tuple(
        mark
        for mark in frame.marks
        if mark.role != "V"
        or mark.start <= frame.index < mark.end
        or other_indices.isdisjoint(range(mark.start, mark.end))
    )
    return replace(frame, marks=marks)
