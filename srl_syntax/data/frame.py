"""Predicates and their arguments."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from srl_syntax.errors import InputError

MARK_ROLES = ("V", "C-V")


@dataclass(frozen=True, slots=True)
class Argument:
    """A `role` on the half-open word range `start` to `end`. A dependency argument has one word.

    Attributes:
        head: The index of the head word, if the corpus annotates both the head and the span.
        score: The probability that a model assigned to the argument.
    """

    role: str
    start: int
    end: int
    head: int | None = None
    score: float | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        if not self.role:
            raise InputError("an argument has an empty role")
        if not 0 <= self.start < self.end:
            raise InputError(f"{self.role} has the empty or negative range {self.start}-{self.end}")


# A cached constructor. A corpus repeats few spans, and a lookup is much faster than construction.
intern_argument = lru_cache(maxsize=2**13)(Argument)


def sort_spans(spans: Iterable[Argument]) -> tuple[Argument, ...]:
    """Sort `spans` by start, and outer before inner. Spans with equal ranges keep their order."""
    spans = tuple(spans)
    if len(spans) < 2:
        return spans
    return tuple(sorted(spans, key=lambda span: (span.start, -span.end)))


@dataclass(frozen=True, slots=True)
class Frame:
    """One predicate, at word `index`, with its arguments, which may overlap.

    Attributes:
        sense: A complete roleset id (`agree.01`) or a FrameNet frame; `None` if unknown.
        marks: The `V` and `C-V` spans over the predicate's own words. They are not arguments.
            `V` on the predicate is implied unless an argument covers that word.
        label: The value that a span format stores next to the sense (the frame file, or the target
            of srl-eval.pl), if it differs from the sense's stem. It is never a model input.
        annotated: False for a FrameNet frame whose roles are not annotated.
        score: The probability that a model assigned to the frame.
    """

    index: int
    sense: str | None = None
    arguments: tuple[Argument, ...] = ()
    marks: tuple[Argument, ...] = ()
    label: str | None = None
    annotated: bool = True
    score: float | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        if self.index < 0:
            raise InputError(f"predicate index {self.index} is negative")
        marks = list(self.marks)
        if "V" not in [mark.role for mark in marks] and not any(
            span.start <= self.index < span.end for span in (*self.arguments, *marks)
        ):
            marks.append(intern_argument("V", self.index, self.index + 1))
        object.__setattr__(self, "arguments", sort_spans(self.arguments))
        object.__setattr__(self, "marks", sort_spans(marks))
        if self.label is not None and self.label == self.stem:
            object.__setattr__(self, "label", None)

    @classmethod
    def from_spans(
        cls, index: int, sense: str | None, spans: Iterable[Argument], **kwargs: Any
    ) -> "Frame":
        """Build a frame from `spans`, of which `V` and `C-V` become marks, the rest arguments."""
        arguments: list[Argument] = []
        marks: list[Argument] = []
        for span in spans:
            if span.role in MARK_ROLES:
                marks.append(span)
            else:
                arguments.append(span)
        return cls(index, sense, tuple(arguments), tuple(marks), **kwargs)

    @property
    def spans(self) -> tuple[Argument, ...]:
        """The arguments and marks, sorted by `sort_spans`."""
        return sort_spans((*self.arguments, *self.marks))

    @property
    def stem(self) -> str | None:
        """The sense without its number: `agree` for `agree.01`."""
        return self.sense and get_sense_stem(self.sense)

    @property
    def is_phrasal(self) -> bool:
        """Whether the sense is a multiword PropBank roleset, such as `lay_off.02`."""
        return "_" in (self.stem or "")


def get_sense_stem(sense: str) -> str:
    """Return `sense` without its roleset number, if it has one: `agree` for `agree.01`."""
    return sense.rpartition(".")[0] or sense
