"""Dependency trees."""

from dataclasses import dataclass, field
from typing import Literal

from srl_syntax.errors import InputError, WordError

Syntax = Literal["gold", "predicted", "corrupted", "random"]


@dataclass(frozen=True, slots=True)
class DependencyTree:
    """A head and a relation for each word.

    Attributes:
        heads: The 1-based index of each word's head, or 0 for the artificial root, as in the CoNLL
            formats. Several words may attach to the root.
        relations: The dependency label of each word.
        syntax: The origin of the tree, or `None` if the data does not declare it.
    """

    heads: tuple[int, ...]
    relations: tuple[str, ...]
    syntax: Syntax | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "heads", tuple(self.heads))
        object.__setattr__(self, "relations", tuple(self.relations))
        heads = self.heads
        if len(heads) != len(self.relations):
            raise InputError(f"{len(heads)} heads, but {len(self.relations)} relations")
        for index, head in enumerate(heads):
            if not 0 <= head <= len(heads):
                raise WordError(index, f"head {head} is outside a sentence of {len(heads)} words")
        self._validate_acyclic()

    def _validate_acyclic(self) -> None:
        """Follow the heads from each word, up to the first word that is already visited."""
        # For each 1-based word id, the word whose traversal first reached it, or 0 if none has.
        visited_from = [-1] + [0] * len(self.heads)
        for start_id in range(1, len(self.heads) + 1):
            word_id = start_id
            while not visited_from[word_id]:
                visited_from[word_id] = start_id
                word_id = self.heads[word_id - 1]
            if visited_from[word_id] == start_id:
                raise WordError(word_id - 1, f"the heads form a cycle through word {word_id}")

    def __len__(self) -> int:
        return len(self.heads)

    @classmethod
    def build_flat(cls, length: int) -> "DependencyTree":
        """Build an uninformative tree, in which all `length` words attach to the root."""
        return cls((0,) * length, ("dep",) * length)
