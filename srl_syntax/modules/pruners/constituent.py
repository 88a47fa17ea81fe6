"""The constituent pruning of Li et al. (2021), section 4.1."""

from srl_syntax.data import ConstituentTree
from srl_syntax.modules.pruners.pruner import Pruner, SpanPruner
from srl_syntax.syntax.pruning import get_constituent_spans


@Pruner.register("constituent")
class ConstituentPruner(SpanPruner):
    """Keeps the spans that are constituents of the tree or single words."""

    def spans(self, tree: ConstituentTree) -> set[tuple[int, int]]:
        """Return the half-open spans of all constituents and words of `tree`."""
        return get_constituent_spans(tree)
