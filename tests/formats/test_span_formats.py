"""CoNLL-2005, CoNLL-2012 and the PropBank release."""

import pytest

from srl_syntax.data import Constituent, bio
from srl_syntax.errors import FileError
from srl_syntax.formats import ReadOptions, read_corpus, write_corpus
from tests.support import roles, spaced

ONTONOTES = (
    "#begin document (nw/a); part 000\n"
    + spaced("""
        nw/a 0 0 Owls  NNS (TOP(S(NP*) owl  -  1 Ann (ANIMAL) (ARG0*) (7)
        nw/a 0 2 hunt  VBP (VP*)       hunt 01 2 Ann *        (V*)    -
        nw/a 0 3 XX    .   *))         -    -  - Ann *        *       -

        nw/a 0 0 Uh    XX  (TOP*       -    -  - Bob *        -
        nw/a 0 1 /.    XX  *)          -    -  - Bob *        -
    """)
    + "#end document\n"
)


def test_ontonotes_frames_and_trees_are_read(write):
    first, second = read_corpus(write("a.v4_gold_conll", ONTONOTES), "conll2012")
    (frame,) = first.frames
    assert (frame.index, frame.sense, roles(frame)) == (1, "hunt.01", [("ARG0", 0, 1)])
    assert [phrase.label for phrase in first.constituents.constituents] == ["TOP", "S", "NP", "VP"]
    assert (first.constituents.syntax, first.lemmas) == ("gold", None)
    assert (second.frames, second.constituents) == ((), None)


def test_ontonotes_round_trip_preserves_the_text(write, tmp_path):
    write_corpus(read_corpus(write("a", ONTONOTES)), tmp_path / "b", "conll2012")
    assert (tmp_path / "b").read_text() == ONTONOTES


@pytest.mark.parametrize(
    "text",
    [
        ONTONOTES.replace("\n\n#end", "\n#end"),
        ONTONOTES.replace("Bob * -", "Bob * * -"),
        ONTONOTES.replace(" ", "\u00a0"),
    ],
    ids=["no blank line before the end", "one empty argument column", "no-break spaces"],
)
def test_ontonotes_formatting_variants_are_equivalent(write, text):
    assert list(read_corpus(write("a", text))) == list(read_corpus(write("b", ONTONOTES)))


def test_ontonotes_directory_combines_gold_roles_with_auto_trees(write, tmp_path):
    write("d/a.v4_gold_conll", ONTONOTES)
    write("d/a.v4_gold_skel", ONTONOTES.replace("Owls", "[WORD]"))
    write(
        "d/a.v4_auto_conll",
        ONTONOTES.replace("(NP*)", "(X*)").replace("ARG0", "ARG2").replace("NNS", "NN"),
    )

    def read_first_sentence(**options):
        sentences = list(
            read_corpus(tmp_path / "d", None, ReadOptions(**options), ["constituents"])
        )
        assert len(sentences) == 2
        return (
            sentences[0].constituents.syntax,
            sentences[0].constituents.constituents[2].label,
            roles(sentences[0].frames[0]),
        )

    assert read_first_sentence() == ("predicted", "X", [("ARG0", 0, 1)])
    for tags, expected in ((None, "NN"), ("gold", "NNS")):
        assert (
            next(read_corpus(tmp_path / "d", None, ReadOptions(tags=tags), ["tags"])).tags[0]
            == expected
        )
    assert read_first_sentence(syntax="gold") == ("gold", "NP", [("ARG0", 0, 1)])


@pytest.mark.parametrize("row", ["d 0 {0} {1} SYM {2} - -", "{1} SYM {2} * - -"])
def test_words_that_resemble_markup_are_preserved(write, row):
    words = ("#", ":)", "(", "\\\\", "*", "_")
    parse_bits = ("(TOP(NP*", "*)", "(X*)", "*", "*", "*)")
    text = "\n".join(
        row.format(i, *pair) for i, pair in enumerate(zip(words, parse_bits, strict=True))
    )
    (sentence,) = read_corpus(write("a", text))
    assert sentence.words == words
    assert sentence.constituents.constituents == (
        Constituent("TOP", 0, 6),
        Constituent("NP", 0, 2),
        Constituent("X", 2, 3),
    )


def test_nested_roles_are_read(write):
    text = "d 0 0 a X * - - (ARG1(ARG0*)\nd 0 1 b X * - - *)\nd 0 2 c X * go go.01 (V*)\n"
    ((frame,),) = (sentence.frames for sentence in read_corpus(write("a", text)))
    assert roles(frame) == [("ARG1", 0, 2), ("ARG0", 0, 1)]
    assert bio.encode_spans(bio.remove_overlaps(frame.arguments, frame.marks), 3) == [
        "B-ARG1",
        "I-ARG1",
        "B-V",
    ]


def test_roleset_column_determines_the_predicate_index(write):
    text = "d 0 0 a X * - - (V*\nd 0 1 b X * madden mad.04 *)\n"
    ((frame,),) = (sentence.frames for sentence in read_corpus(write("a", text)))
    assert (frame.index, frame.sense, frame.label) == (1, "mad.04", "madden")


@pytest.mark.parametrize(
    ("text", "columns", "words", "sense"),
    [
        ("- (A0*A0)\nhunt (V*)", None, ("_", "_"), None),
        ("Owls - (A0*)\nhunt hunt (V*)", None, ("Owls", "hunt"), None),
        ("Owls N (S* * - (A0*)\nhunt V *) * hunt (V*)", None, ("Owls", "hunt"), None),
        (
            "Owls  N  (S*  *  -  -  (A0*) \nhunt V *) * 01 hunt (V*)",
            None,
            ("Owls", "hunt"),
            "hunt.01",
        ),
        ("7 - Owls (A0*)\n8 hunt hunt (V*)", ["other", "target", "word"], ("Owls", "hunt"), None),
    ],
)
def test_conll2005_columns_are_inferred_or_named(write, text, columns, words, sense):
    (sentence,) = read_corpus(write("a", text), options=ReadOptions(columns=columns))
    (frame,) = sentence.frames
    assert (sentence.words, frame.sense, roles(frame)) == (words, sense, [("A0", 0, 1)])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "d 0 0 a X * go go.01 (V*)\nd 0 1 b X * be be.01 *",
            ":1: 2 predicates, but 1 argument column",
        ),
        ("a X * * 01 go (V*)\nb X * * 01 be *", ":1: 2 predicates, but 1 argument column"),
        ("d 0 0 a X * go go.01 (V*)\nd 0 1 b X * - - (A1*", ":2: the bracket (A1 is never closed"),
        ("\nd 0 0 a X (S(NP* - -\nd 0 1 b X *) - -", ":2: the bracket (S is never closed"),
        (
            "d 0 0 a X * go go.01 (V*)\nd 0 1 b X * - - *)",
            ":2: '*)' closes a bracket that was never",
        ),
        ("go (V*)\n- (A0*A1)", ":2: '(A0*A1)' closes A1, but A0 is open"),
        ("d 0 0 a X * - -\nd 0 0 b X * - -", ":2: word ID 0 inside a sentence"),
        ("a X (S*) O go (V*)\nb X (S*) O - *", ":2: expected a sense, got 'O'"),
        ("a X (S*) go go.01 (V*)", ":1: expected a sense, got 'go'"),
        ("[WORD] X * * - -", ":1: a skeleton"),
        ("d 0 0 [WORD] X * - -", ":1: a skeleton"),
        ("a b c d e f g h i - *", ":1: cannot identify the 10 columns"),
    ],
)
def test_errors_report_the_line_number(write, text, message):
    path = write("bad", text)
    with pytest.raises(FileError) as error:
        list(read_corpus(path))
    assert str(error.value).startswith(f"{path}{message}")
