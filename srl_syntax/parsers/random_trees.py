"""Random dependency trees, as a control for a syntax encoder's extra parameters."""

from collections.abc import Sequence
from random import Random

from srl_syntax.data import DependencyTree
from srl_syntax.parsers.parser import Layers, Parser

# EWT has about as many relations.
_RELATIONS = [f"random{index}" for index in range(50)]


@Parser.register("random")
class RandomTrees(Parser):
    """Generates a random dependency tree for each sentence, seeded by its words."""

    layers = ("dependencies",)

    def parse(self, sentences: Sequence[Sequence[str]]) -> list[Layers]:
        return [
            {"dependencies": _sample_tree(len(words), Random(" ".join(words)))}
            for words in sentences
        ]


def _sample_tree(length: int, rng: Random) -> DependencyTree:
    """Visit `length` words in random order, and attach each to a random visited word."""
    order = rng.sample(range(1, length + 1), length)
    heads = {word: order[rng.randrange(rank)] if rank else 0 for rank, word in enumerate(order)}
    relations = tuple(rng.choices(_RELATIONS, k=length))
    return DependencyTree(tuple(heads[word] for word in sorted(heads)), relations, "random")
