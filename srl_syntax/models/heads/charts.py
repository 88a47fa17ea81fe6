"""Converting between a constituent tree and a chart, which has one label per span."""

from collections.abc import Iterable

import torch
from torch import Tensor

from srl_syntax.data import Constituent, ConstituentTree

NO_LABEL = "NO-LABEL"
# Joins the categories of a unary chain into one label, outermost first.
UNARY_CHAIN_SEPARATOR = "+"
# The number of spans is quadratic in the sentence length, so wider spans are not scored, except for
# the whole sentence.
MAX_SPAN_WIDTH = 100


def enumerate_spans(length: int) -> Tensor:
    """Return the first and last word index of each scored span, with shape (num_spans, 2)."""
    spans = torch.triu_indices(length, length, device="cpu").T
    widths = spans[:, 1] - spans[:, 0] + 1
    return spans[(widths <= MAX_SPAN_WIDTH) | (widths == length)]


def build_tree(candidates: Iterable[Constituent], length: int) -> ConstituentTree:
    """Build a tree over `length` words greedily, skipping a candidate that crosses an earlier one.

    A candidate's label may be a unary chain.
    """
    selected: list[Constituent] = []
    for new in candidates:
        is_crossing = any(
            old.start < new.start < old.end < new.end or new.start < old.start < new.end < old.end
            for old in selected
        )
        if not is_crossing:
            selected.append(new)
    selected.sort(key=lambda chain: (chain.start, -chain.end))
    constituents = (
        chain._replace(label=category)
        for chain in selected
        for category in chain.label.split(UNARY_CHAIN_SEPARATOR)
    )
    return ConstituentTree((Constituent("TOP", 0, length), *constituents), "predicted")


def get_span_labels(tree: ConstituentTree) -> dict[tuple[int, int], str]:
    """Return the chart label of each constituent's span, by its first and last word index."""
    chains: dict[tuple[int, int], list[str]] = {}
    for label, start, end in tree.brackets:
        chains.setdefault((start, end - 1), []).append(label)
    return {span: UNARY_CHAIN_SEPARATOR.join(chain) for span, chain in chains.items()}


def get_categories(chart_labels: Iterable[str]) -> list[str]:
    """Return the distinct categories in `chart_labels`, in order of first occurrence."""
    categories = (
        category
        for label in chart_labels
        if label != NO_LABEL
        for category in label.split(UNARY_CHAIN_SEPARATOR)
    )
    return list(dict.fromkeys(categories))
