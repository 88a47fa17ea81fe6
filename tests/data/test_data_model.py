import itertools
import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from srl_syntax.data import (
    Argument,
    Constituent,
    ConstituentTree,
    DependencyTree,
    Frame,
    Sentence,
    bio,
)
from srl_syntax.data.escapes import unescape_word
from srl_syntax.errors import FileError, InputError, WordError


def is_connected_to_root(heads, word_id):
    for _ in heads:
        word_id = heads[word_id - 1] if word_id else 0
    return word_id == 0


def test_dependency_tree_accepts_exactly_the_acyclic_heads():
    for heads in itertools.product(range(5), repeat=4):
        if all(is_connected_to_root(heads, word_id) for word_id in range(1, 5)):
            assert DependencyTree(heads, ("dep",) * 4).heads == heads
        else:
            with pytest.raises(InputError, match="cycle"):
                DependencyTree(heads, ("dep",) * 4)


def test_deep_trees_do_not_exceed_recursion_limit():
    chain = DependencyTree(tuple(range(2000)), ("dep",) * 2000)
    nested = ConstituentTree(tuple(Constituent("S", start, 2000) for start in range(2000)))
    assert len(Sentence(("a",) * 2000, dependencies=chain, constituents=nested)) == 2000


@pytest.mark.parametrize(
    ("build_object", "message"),
    [
        (lambda: Sentence(("a",) * 2001), "limit of 2,000"),
        (lambda: Sentence(("a" * 10_001,)), "limit of 10,000"),
        (lambda: Sentence(("a",), (Frame(1),)), "outside"),
        (lambda: Sentence(("a",), (Frame(0, None, (Argument("A0", 0, 2),)),)), "outside"),
        (lambda: Sentence(("a",), tags=("X", "Y")), "1 words, but tags for 2"),
        (lambda: Argument("A0", 2, 2), "empty"),
        (lambda: DependencyTree((3, 0), ("a", "b")), "head 3 is outside"),
        (
            lambda: ConstituentTree(
                (Constituent("S", 0, 4), Constituent("A", 0, 2), Constituent("B", 1, 3))
            ),
            "not inside",
        ),
    ],
)
def test_invalid_data_raises_input_error(build_object, message):
    with pytest.raises(InputError, match=message):
        build_object()


def test_remove_overlaps_keeps_outermost_span():
    nested = [Argument("ARG1", 0, 2), Argument("ARG0", 0, 1), Argument("ARG2", 1, 3)]
    selected = bio.remove_overlaps(nested, [Argument("V", 1, 2), Argument("C-V", 3, 4)])
    assert bio.encode_spans(selected, 4) == ["B-ARG1", "I-ARG1", "O", "B-C-V"]


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.sampled_from(["O", "B-A", "I-A", "B-C-A", "I-C-A"]), max_size=8))
def test_bio_tags_round_trip_through_spans(tags):
    spans = bio.decode_tags(tags)
    repaired = bio.encode_spans(spans, len(tags))
    assert [tag[2:] for tag in repaired] == [tag[2:] for tag in tags]
    assert bio.decode_tags(repaired) == spans


def test_unescape_word_decodes_treebank_escapes():
    words = ["-LRB-", "-RCB-", "1\\/2", "``", "''", "/.", "owl"]
    assert list(map(unescape_word, words)) == ["(", "}", "1/2", '"', '"', ".", "owl"]
    assert list(map(unescape_word, ["n\u2019t", "\u201c", "Zoë"])) == ["n't", '"', "Zoë"]


@pytest.mark.parametrize("error", [FileError("a.conll", 3, "bad"), WordError(2, "bad")])
def test_errors_are_picklable(error):
    assert str(pickle.loads(pickle.dumps(error))) == str(error)
