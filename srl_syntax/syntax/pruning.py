"""Syntax-based pruning of candidate arguments (Li et al., 2021, section 4.1)."""

from collections import Counter
from collections.abc import Mapping

from srl_syntax.data import ConstituentTree, DependencyTree, Sentence

# The number of arcs from the predicate, and from the word, to their lowest common ancestor.
Distance = tuple[int, int]


def compute_tree_distances(tree: DependencyTree, predicate: int) -> list[Distance]:
    """Return each word's `Distance` from the word at index `predicate`. Siblings have (1, 1)."""
    distances = {word: (steps, 0) for steps, word in enumerate(_get_path_to_root(tree, predicate))}
    for word in range(len(tree)):
        path = []
        while word not in distances:
            path.append(word)
            word = tree.heads[word] - 1
        up, down = distances[word]
        distances |= {node: (up, down + steps) for steps, node in enumerate(path[::-1], start=1)}
    return [distances[word] for word in range(len(tree))]


def _get_path_to_root(tree: DependencyTree, word: int) -> list[int]:
    """Return the indices of `word` and its ancestors, ending with -1 for the artificial root."""
    path = [word]
    while path[-1] >= 0:
        path.append(tree.heads[path[-1]] - 1)
    return path


def compute_k_order_mask(tree: DependencyTree, predicate: int, k: int) -> list[bool]:
    """Return whether k-order pruning (Algorithm 1) keeps each word.

    It keeps `predicate`, its ancestors, and their descendants down to depth `k`.
    """
    root_distance = len(_get_path_to_root(tree, predicate)) - 1
    return [
        up < root_distance and down <= k for up, down in compute_tree_distances(tree, predicate)
    ]


def count_argument_distances(sentence: Sentence) -> Counter[Distance]:
    """Count the arguments at each `Distance`, if `sentence` is dependency-based and has a tree."""
    counts: Counter[Distance] = Counter()
    if sentence.style == "dependency" and sentence.dependencies:
        for frame in sentence.frames:
            if frame.arguments:
                distances = compute_tree_distances(sentence.dependencies, frame.index)
                counts.update(distances[argument.start] for argument in frame.arguments)
    return counts


def select_frequent_distances(
    counts: Mapping[Distance, int], top: int | None = None, coverage: float = 1.0
) -> set[Distance]:
    """Return the most frequent distances, which form the paper's syntactic rule.

    Args:
        counts: The number of arguments at each distance.
        top: The maximum number of distances, or `None` for no limit.
        coverage: Selection stops once the distances cover this fraction of the arguments.
    """
    rule: set[Distance] = set()
    covered = 0
    total = sum(counts.values())
    for distance in sorted(counts, key=lambda distance: (-counts[distance], distance))[:top]:
        if covered / total < coverage:
            rule.add(distance)
            covered += counts[distance]
    return rule


def get_constituent_spans(tree: ConstituentTree) -> set[tuple[int, int]]:
    """Return the `(start, end)` spans, end exclusive, of all constituents and single words."""
    word_spans = {(word, word + 1) for word in range(len(tree))}
    return word_spans | {(phrase.start, phrase.end) for phrase in tree.constituents}
