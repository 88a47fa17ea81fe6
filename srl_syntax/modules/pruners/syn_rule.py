"""The soft pruning of Li et al. (2021), section 4.1."""

from allennlp.common.checks import ConfigurationError
from allennlp.data import Vocabulary

from srl_syntax.common.archival.assets import get_distance_counts
from srl_syntax.data import DependencyTree
from srl_syntax.modules.pruners.pruner import Pruner, WordPruner
from srl_syntax.syntax.pruning import compute_tree_distances, select_frequent_distances

_DEFAULT_TOP = 20


@Pruner.register("syn_rule")
class SyntacticRulePruner(WordPruner):
    """Keeps the words whose tree distance from the predicate is frequent among training arguments.

    Args:
        vocab: A vocabulary of type `srl`, which stores the distance counts.
        top: The number of most frequent distances to keep. Defaults to 20 unless `coverage` is set.
        coverage: Keep the most frequent distances that together cover this fraction of the
            training arguments.
        floor: If positive, the factor that scales the hidden states of pruned words. If 0, pruned
            words are forced to the null label.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        top: int | None = None,
        coverage: float | None = None,
        floor: float = 0.0,
    ) -> None:
        if top is not None and top < 1:
            raise ConfigurationError(f"top must be at least 1, got {top}")
        if top is not None and coverage is not None:
            raise ConfigurationError(f"set only one of top and coverage, got {top} and {coverage}")
        if not 0 <= floor < 1:
            raise ConfigurationError(f"floor must be in the range [0, 1), got {floor}")
        if coverage is not None and not 0 < coverage <= 1:
            raise ConfigurationError(f"coverage must be in the range (0, 1], got {coverage}")
        counts = get_distance_counts(vocab)
        if not counts:
            raise ConfigurationError(
                "syn_rule needs head words and dependency trees in the training data, "
                "and the vocabulary type `srl`, which counts them"
            )
        self.floor = floor
        if coverage is None:
            self._allowed_distances = select_frequent_distances(counts, top or _DEFAULT_TOP, 1.0)
        else:
            self._allowed_distances = select_frequent_distances(counts, None, coverage)

    def candidates(self, tree: DependencyTree, predicate: int) -> list[bool]:
        """Return whether each word is at an allowed distance from the word index `predicate`."""
        return [
            distance in self._allowed_distances
            for distance in compute_tree_distances(tree, predicate)
        ]
