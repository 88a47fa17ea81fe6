from collections import Counter

import pytest
from allennlp.common.checks import ConfigurationError

from srl_syntax.data import DependencyTree
from srl_syntax.dataset_readers.srl_reader import SrlReader
from srl_syntax.syntax.corruption import corrupt_tree
from tests.support import FIXTURES, random_heads, seeded, sentence_of


@pytest.mark.parametrize("probability", [0, 0.3, 1])
def test_heads_change_with_the_given_probability_and_the_root_is_kept(probability):
    changed_count = 0
    for rng in seeded(100):
        tree = DependencyTree(random_heads(rng, 40), tuple(map(str, range(40))))
        corrupted = corrupt_tree(tree, probability, rng)
        assert corrupted.relations == tree.relations
        assert [head == 0 for head in corrupted.heads] == [head == 0 for head in tree.heads]
        changed_count += sum(
            new != old for new, old in zip(corrupted.heads, tree.heads, strict=True)
        )
    assert changed_count / 3900 == pytest.approx(probability, abs=0.03)


def test_new_head_is_uniform_over_valid_heads():
    # Word 1 has the head 2 and the child 5, so its valid new heads are 3 and 4.
    tree = DependencyTree((2, 0, 2, 3, 1), ("dep",) * 5)
    counts = Counter(corrupt_tree(tree, 1, rng).heads[0] for rng in seeded(600))
    assert counts == pytest.approx({3: 300, 4: 300}, abs=40)


def test_reader_corruption_is_determined_by_the_seed():
    def read_trees(**options):
        instances = list(SrlReader(trees="dependency", **options).read(FIXTURES / "dev.conllu"))
        trees = [sentence_of(instance).dependencies for instance in instances]
        assert [i["trees"].heads for i in instances] == [[h - 1 for h in t.heads] for t in trees]
        return trees

    corrupted = read_trees(corrupt=0.5)
    assert (
        read_trees()
        != corrupted
        == read_trees(corrupt=0.5)
        != read_trees(corrupt=0.5, corruption_seed=1)
    )
    assert {tree.syntax for tree in corrupted} == {"corrupted"}
    with pytest.raises(ConfigurationError, match="needs dependency trees"):
        SrlReader(trees="constituent", corrupt=0.5)
