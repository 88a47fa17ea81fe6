import pytest

from srl_syntax.data import Argument, DependencyTree, Frame, Sentence
from srl_syntax.errors import InputError
from srl_syntax.formats import read_corpus
from srl_syntax.scoring import score_corpora
from srl_syntax.syntax.conversion import to_style
from tests.support import FIXTURES, SHARED, needs_shared, random_sentence, roles, seeded


def convert_arguments(words, heads, index, arguments, style):
    """Convert one frame to `style`, and return its arguments as `(role, start, end)`."""
    tree = DependencyTree(heads, ("dep",) * len(heads))
    frame = Frame(index, "x.01", [Argument(*argument) for argument in arguments])
    source_style = "dependency" if style == "span" else "span"
    sentence = Sentence(words.split(), [frame], dependencies=tree, style=source_style)
    return roles(to_style(sentence, style).frames[0])


def test_a_span_may_have_several_heads():
    actual = convert_arguments("gave the dog it", (0, 3, 1, 1), 0, [("A1", 1, 4)], "dependency")
    assert actual == [("A1", 2, 3), ("A1", 3, 4)]


def test_span_excludes_the_branch_to_the_predicate():
    arguments = [("A0", 1, 2), ("R-A0", 2, 3), ("A1", 5, 6)]
    actual = convert_arguments(
        "the owl that ate a vole .", (2, 0, 4, 2, 6, 4, 2), 3, arguments, "span"
    )
    assert actual == [("A0", 0, 2), ("R-A0", 2, 3), ("A1", 4, 6)]


def test_span_excludes_other_arguments_and_final_punctuation():
    actual = convert_arguments(
        "it is very cold .", (4, 4, 4, 0, 4), 1, [("A1", 0, 1), ("A2", 3, 4)], "span"
    )
    assert actual == [("A1", 0, 1), ("A2", 2, 4)]


def test_spans_are_disjoint_and_round_trip_to_their_heads():
    for rng in seeded(300):
        heads = random_sentence(rng, "dependency", ["dependencies"])
        spans = to_style(heads, "span")
        assert to_style(spans, "dependency") == heads
        for frame in spans.frames:
            words = [word for span in frame.spans for word in range(span.start, span.end)]
            assert len(words) == len(set(words))


def test_conversion_requires_a_dependency_tree():
    with pytest.raises(InputError, match="needs a dependency tree"):
        to_style(next(read_corpus(FIXTURES / "dev.gold_conll")), "dependency")


def test_convert_command_reads_trees_from_the_companion_file(cli, tmp_path):
    output = tmp_path / "heads"
    flags = ("--to", "conll2009", "--to-style", "dependency")
    assert cli("convert", FIXTURES / "dev.gold_conll", output, *flags)[0] == 0
    assert score_corpora(read_corpus(FIXTURES / "dev.conllu"), read_corpus(output)).official.f1 == 1


@needs_shared
def test_converted_ewt_spans_match_universal_propositions():
    spans = read_corpus(SHARED / "data/ewt_span/dev.gold_conll.xz", needs=["dependencies"])
    heads = read_corpus(SHARED / "data/ewt_dep/en_ewt-up-dev.conllu.xz")
    assert score_corpora(heads, (to_style(s, "dependency") for s in spans)).arguments.f1 == 1
