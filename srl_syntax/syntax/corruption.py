"""The faulty tree generator of Li et al. (2021), Algorithm 2."""

from collections import defaultdict
from random import Random

from srl_syntax.data import DependencyTree


def corrupt_tree(tree: DependencyTree, probability: float, rng: Random) -> DependencyTree:
    """Reattach each word, with `probability`, to a random other head outside its subtree.

    This is equivalent to the paper's rejection sampling of heads. Relations are unchanged.
    """
    heads = list(tree.heads)
    for word in range(1, len(heads) + 1):
        if rng.random() < probability:
            excluded = {heads[word - 1], *_collect_subtree(heads, word)}
            candidates = [head for head in range(1, len(heads) + 1) if head not in excluded]
            if candidates:
                heads[word - 1] = rng.choice(candidates)
    return DependencyTree(tuple(heads), tree.relations, "corrupted")


def _collect_subtree(heads: list[int], root: int) -> list[int]:
    """Return the 1-based indices of `root` and its descendants."""
    children = defaultdict(list)
    for word, head in enumerate(heads, start=1):
        children[head].append(word)
    words = [root]
    for word in words:
        words.extend(children[word])
    return words
