import itertools

import numpy as np

from srl_syntax.data import Constituent, DependencyTree
from srl_syntax.errors import InputError
from srl_syntax.models.heads.charts import build_tree, get_span_labels
from srl_syntax.syntax.chu_liu_edmonds import decode_mst
from tests.support import random_sentence, seeded


def enumerate_single_root_trees(length):
    for heads in itertools.product(range(length + 1), repeat=length):
        try:
            if DependencyTree(heads, ("",) * length).heads.count(0) == 1:
                yield heads
        except InputError:
            continue


def test_decode_mst_matches_brute_force():
    rng = np.random.default_rng(0)
    for length in range(1, 6):
        trees = list(enumerate_single_root_trees(length))
        for _ in range(100):
            scores = rng.normal(size=(length, length + 1))
            totals = [scores[range(length), heads].sum() for heads in trees]
            assert decode_mst(scores) == trees[np.argmax(totals)]


def test_tree_round_trips_through_span_labels():
    for rng in seeded(100):
        sentence = random_sentence(rng, "span", ["constituents"])
        expected = sentence.constituents.brackets
        chains = get_span_labels(sentence.constituents).items()
        constituents = [
            Constituent(chain, start_index, end_index + 1)
            for (start_index, end_index), chain in chains
        ]
        rng.shuffle(constituents)
        assert build_tree(constituents, len(sentence)).brackets == expected


def test_earlier_ranked_of_two_crossing_constituents_is_kept():
    first, second = Constituent("NP", 0, 2), Constituent("VP", 1, 3)
    assert build_tree([first, second], 3).brackets == [first]
    assert build_tree([second, first], 3).brackets == [second]
