"""The accuracy of syntax trees, and the coverage of pruning by them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from srl_syntax.data import Sentence
from srl_syntax.formats import ReadOptions, read_corpus
from srl_syntax.scoring import Counts
from srl_syntax.syntax.conversion import to_style
from srl_syntax.syntax.pruning import (
    Distance,
    compute_k_order_mask,
    compute_tree_distances,
    get_constituent_spans,
    select_frequent_distances,
)

# The `size`, `coverage` and `reduction` of one setting of a pruner.
PruningPoint = dict[str, float]


def read_treebank(path: str, options: ReadOptions | None = None) -> Iterator[Sentence]:
    """Read the corpus at `path` with all its tags and trees, and its companion files', as gold."""
    gold_options = replace(options or ReadOptions(), syntax="gold")
    return read_corpus(path, None, gold_options, ("words", "tags", "dependencies", "constituents"))


def _count_tree_items(sentence: Sentence, layer: str) -> Counter[Any]:
    """Return the multiset of labelled arcs or labelled brackets of the tree in `layer`."""
    tree = getattr(sentence, layer)
    if layer == "dependencies":
        return Counter(enumerate(zip(tree.heads, tree.relations, strict=True)))
    return Counter(tree.brackets)


def score_trees(gold: Sequence[Sentence], system: Sequence[Sentence], layer: str) -> float | None:
    """Return the LAS or the labelled bracket F1 of `system`, with punctuation included.

    Only sentences with a tree on both sides count. If there are none, the result is `None`.

    Args:
        layer: `dependencies` or `constituents`.
    """
    counts = Counts()
    for pair in zip(gold, system, strict=True):
        if all(getattr(sentence, layer) for sentence in pair):
            expected, predicted = (_count_tree_items(sentence, layer) for sentence in pair)
            counts += Counts((expected & predicted).total(), predicted.total(), expected.total())
    return counts.f1 if counts.gold else None


def _build_pruning_point(
    size: int,
    argument_counts: Counter[Any],
    candidate_counts: Counter[Any],
    retained_keys: Iterable[Any],
) -> PruningPoint:
    """Return the fractions of arguments retained and of candidates removed, by `retained_keys`."""
    keys = list(retained_keys)
    coverage = sum(argument_counts[key] for key in keys) / argument_counts.total()
    reduction = 1 - sum(candidate_counts[key] for key in keys) / candidate_counts.total()
    return {"size": size, "coverage": coverage, "reduction": reduction}


def compute_word_pruning_curves(gold: Sequence[Sentence]) -> dict[str, list[PruningPoint]]:
    """Return the curves of the `k_order` and `syn_rule` pruners, for `k` and `top` from 1 to 20.

    The rule is estimated on `gold` itself, so its coverage is slightly above a trained rule's.
    """
    # A key is a word's tree distance from the predicate, and whether any order `k` retains it.
    argument_counts = Counter[tuple[Distance, bool]]()
    word_counts = Counter[tuple[Distance, bool]]()
    for sentence in gold:
        if (tree := sentence.dependencies) and sentence.style != "framenet":
            for frame in to_style(sentence, "dependency").frames:
                reachable_mask = compute_k_order_mask(tree, frame.index, len(tree))
                distances = compute_tree_distances(tree, frame.index)
                keys = list(zip(distances, reachable_mask, strict=True))
                word_counts.update(keys)
                argument_counts.update(keys[argument.start] for argument in frame.arguments)
    if not argument_counts:
        return {}
    distance_counts = Counter(distance for distance, _ in argument_counts.elements())
    curves: dict[str, list[PruningPoint]] = {"k_order": [], "syn_rule": []}
    for size in range(1, 21):
        rule = select_frequent_distances(distance_counts, size)
        retained_keys: dict[str, list[tuple[Distance, bool]]] = {
            "k_order": [
                (distance, is_reachable)
                for distance, is_reachable in word_counts
                if is_reachable and distance[1] <= size
            ],
            "syn_rule": [key for key in word_counts if key[0] in rule],
        }
        for name, points in curves.items():
            points.append(
                _build_pruning_point(size, argument_counts, word_counts, retained_keys[name])
            )
    return curves


def compute_span_pruning_point(gold: Sequence[Sentence]) -> PruningPoint | None:
    """Return the effect of pruning all spans but constituents; `None` without trees and spans.

    The candidates are the spans of every width.
    """
    # A key is whether the span is retained.
    argument_counts = Counter[bool]()
    span_counts = Counter[bool]()
    for sentence in gold:
        if sentence.constituents and sentence.style != "dependency":
            retained_spans = get_constituent_spans(sentence.constituents)
            span_count = len(sentence) * (len(sentence) + 1) // 2
            span_counts[True] += len(retained_spans)
            span_counts[False] += span_count - len(retained_spans)
            for frame in sentence.frames:
                argument_counts.update((a.start, a.end) in retained_spans for a in frame.arguments)
    if not argument_counts:
        return None
    return _build_pruning_point(1, argument_counts, span_counts, [True])
