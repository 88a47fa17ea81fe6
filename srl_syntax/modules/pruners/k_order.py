"""The hard pruning of Li et al. (2021), Algorithm 1."""

from allennlp.common.checks import ConfigurationError

from srl_syntax.data import DependencyTree
from srl_syntax.modules.pruners.pruner import Pruner, WordPruner
from srl_syntax.syntax.pruning import compute_k_order_mask


@Pruner.register("k_order")
class KOrderPruner(WordPruner):
    """Keeps the predicate, its ancestors, and their descendants to depth `k`, which form a tree.

    Args:
        k: The maximum depth of a retained word below the predicate or one of its ancestors.
    """

    removes_words = True

    def __init__(self, k: int = 10) -> None:
        if k < 1:
            raise ConfigurationError(f"k must be at least 1, got {k}")
        self._k = k

    def candidates(self, tree: DependencyTree, predicate: int) -> list[bool]:
        """Return whether each word is within order `k` of the word at index `predicate`."""
        return compute_k_order_mask(tree, predicate, self._k)
