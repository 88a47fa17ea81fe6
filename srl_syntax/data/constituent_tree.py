"""Constituent trees."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from srl_syntax.data.dependency_tree import Syntax
from srl_syntax.errors import InputError, WordError


class Constituent(NamedTuple):
    """A phrase over the half-open word range `start` to `end`, with the file's unmodified label."""

    label: str
    start: int
    end: int

    @property
    def category(self) -> str:
        """The label without function tags and indices: `NP` for `NP-SBJ-1`."""
        return re.sub(r"(?<=[^-])[-=].+", "", self.label)


@dataclass(frozen=True, slots=True)
class ConstituentTree:
    """A phrase-structure tree.

    Attributes:
        constituents: The phrases in pre-order. The first one covers the sentence. Part-of-speech
            tags are not included.
        syntax: The origin of the tree, or `None` if the data does not declare it.
    """

    constituents: tuple[Constituent, ...]
    syntax: Syntax | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "constituents", tuple(self.constituents))
        if not self.constituents or self.constituents[0].start != 0:
            raise InputError("a constituent tree needs a top phrase that starts at the first word")
        top, *descendants = self.constituents
        ancestor_ends = [top.end]
        previous_start = 0
        for label, start, end in descendants:
            while ancestor_ends and ancestor_ends[-1] <= start:
                ancestor_ends.pop()
            if not ancestor_ends or not previous_start <= start < end <= ancestor_ends[-1]:
                raise WordError(start, f"the phrase {label} is not inside its parent")
            ancestor_ends.append(end)
            previous_start = start

    def __len__(self) -> int:
        """Return the number of words."""
        return self.constituents[0].end

    @property
    def phrases(self) -> tuple[Constituent, ...]:
        """The constituents, without a wrapper node (`TOP`, `ROOT` or `S1`) at the top."""
        if self.constituents[0].label in ("TOP", "ROOT", "S1"):
            return self.constituents[1:]
        return self.constituents

    @property
    def brackets(self) -> list[Constituent]:
        """The phrases without function tags, as parsers predict them and are scored on them."""
        return [phrase._replace(label=phrase.category) for phrase in self.phrases]

    @classmethod
    def build_flat(cls, length: int) -> "ConstituentTree":
        """Build an uninformative tree: a single `TOP` node over `length` words."""
        return cls((Constituent("TOP", 0, length),))
