"""The base classes of pruners."""

from typing import ClassVar

from allennlp.common import Registrable

from srl_syntax.data import ConstituentTree, DependencyTree


class Pruner(Registrable):
    """Prunes argument candidates using a syntax tree. Subclass `WordPruner` or `SpanPruner`.

    Attributes:
        reads: The type of tree that the pruner needs: `dependency` or `constituent`.
    """

    reads: ClassVar[str]


class WordPruner(Pruner):
    """Selects the words that can be the head word of an argument of a predicate.

    Attributes:
        removes_words: Whether pruned words are removed from the predicate's input sequence before
            it is encoded. Otherwise, or if the model has no sequence for each predicate, they are
            forced to the null label.
        floor: If positive, pruned words are not forced to the null label; their hidden states are
            multiplied by this value instead.
    """

    reads = "dependency"
    removes_words: ClassVar[bool] = False
    floor = 0.0

    def candidates(self, tree: DependencyTree, predicate: int) -> list[bool]:
        """Return whether each word of `tree` is a candidate for the word at index `predicate`."""
        raise NotImplementedError


class SpanPruner(Pruner):
    """Selects the spans that can be an argument of any predicate, in the graph model."""

    reads = "constituent"

    def spans(self, tree: ConstituentTree) -> set[tuple[int, int]]:
        """Return the candidate spans of `tree`, as half-open word ranges."""
        raise NotImplementedError
