"""CoNLL-2008, CoNLL-2009 and the CoNLL-U dialects."""

from dataclasses import replace

import pytest

from srl_syntax.data import Frame
from srl_syntax.errors import FileError
from srl_syntax.formats import ReadOptions, read_corpus, write_corpus
from tests.support import roles, tabbed

CONLL2009 = tabbed("""
    1 Owls owl  owls NNS NN  _ _ 2 0 SBJ  ROOT _ _       ACT|PAT|ACT
    2 hunt hunt hunt VBP VB  _ _ 0 1 ROOT OBJ  Y hunt.01 V
    3 .    .    .    .   .   _ _ 2 1 P    P    _ -       -
""")
CONLL2008 = tabbed("""
    1 owl-eyed owl-eyed JJ NN owl  owl NN  3 HMOD _      A1 _
    2 _        _        _  _  -    -   HYPH 1 HYPH _     _  _
    3 _        _        _  _  eyed eye VBN 0 ROOT eye.01 _  _
    4 took     take     VBD VBD took take VBD 3 DEP take.SU _ _
""")
ENGLISH = (
    tabbed("""
        # sent_id = 1
        1   New~York New~York PROPN NNP _ 3 nsubj _ _ _       ARG0
        2-3 #_       _        _     _   _ _ _     _ _ _       _
        2   #        #        SYM   NFP _ 3 punct _ _ _       C-V
        3   _        _        VERB  VBD _ 0 root  _ _ blank.01 V
        3.1 went     go       VERB  VBD _ _ _     3:conj _ _  _
    """)
    + "1\tHi\thi\tINTJ\tUH\t_\t0\troot\t_\t_\t_\t\n\n"
    + "# propbank = no-up\n1\tGo\tgo\tVERB\tVB\t_\t0\troot\t_\t_=\t_\t\n\n"
)
MULTILINGUAL = tabbed("""
    1 Ja ja INTJ ITJ _ 0 root _ _

    1 Es  es   PRON PPER  _ 2 nsubj _ _     A1
    2 ist sein VERB VAFIN _ 0 root  Y be.01 _
""")
STANDOFF = tabbed("""
    # global.columns = ID UP:PRED UP:ARGHEADS UP:ARGSPANS
    # sent_id = s2
    1 _ _ _
    2 _ _ _
    3 sleep.01 A0:2 A0:1-2
""")
UD = tabbed("""
    # sent_id = s1
    1 Ja ja INTJ ITJ _ 0 root _ _

    # sent_id = s2
    1 Die     der      DET  ART   _ 2 det   _ _
    2 Eule    Eule     NOUN NN    _ 3 nsubj _ _
    3 schläft schlafen VERB VVFIN _ 0 root  _ _
""")
FINNISH = tabbed("""
    1 Hei hei INTJ Interj _ 0 root _ _

    1 Pöllö  pöllö  NOUN N _ 2 nsubj 2:PBArg_0|2:nsubj _
    2 nukkuu nukkua VERB V _ 0 root  _                 PBSENSE=nukkua.1|SpaceAfter=No
""")


def test_conll2009_reads_predicted_columns_by_default(write):
    path = write("a", CONLL2009)
    (default,) = read_corpus(path)
    (gold,) = read_corpus(path, options=ReadOptions(syntax="gold"))
    (mixed,) = read_corpus(path, options=ReadOptions(syntax="gold", tags="predicted"))

    def get_layers(sentence):
        return (
            sentence.dependencies.syntax,
            sentence.dependencies.heads,
            sentence.tags[0],
            sentence.lemmas[0],
        )

    assert get_layers(default) == ("predicted", (0, 1, 1), "NN", "owls")
    assert get_layers(gold) == ("gold", (2, 0, 2), "NNS", "owl")
    assert get_layers(mixed) == ("gold", (2, 0, 2), "NN", "owl")
    assert roles(default.frames[0]) == [("ACT", 0, 1), ("PAT", 0, 1), ("V", 1, 2)]


def test_gold_trees_converted_to_conll2009_stay_gold(write, tmp_path):
    write_corpus(read_corpus(write("a", MULTILINGUAL)), tmp_path / "b", "conll2009")
    assert {sentence.dependencies.syntax for sentence in read_corpus(tmp_path / "b")} == {"gold"}


def test_predicted_trees_converted_to_conllu_stay_predicted(write, tmp_path):
    write_corpus(read_corpus(write("a", CONLL2009)), tmp_path / "b", "universal_propositions")
    assert {sentence.dependencies.syntax for sentence in read_corpus(tmp_path / "b")} == {
        "predicted"
    }


@pytest.mark.parametrize("row_suffix", ["", " _"])
def test_blind_conll2009_has_predicates_without_senses(write, row_suffix):
    text = f"1 Go _ go _ VB _ _ _ 0 _ ROOT Y{row_suffix}\n2 ! _ ! _ . _ _ _ 1 _ P _{row_suffix}\n"
    (sentence,) = read_corpus(write("a", text))
    assert sentence.frames == (Frame(0),)


def test_conll2008_reads_split_forms(write):
    (sentence,) = read_corpus(write("a", CONLL2008))
    assert sentence.words == ("owl", "-", "eyed", "took")
    assert (sentence.tags[1], sentence.dependencies.syntax) == ("HYPH", "gold")
    assert [frame.sense for frame in sentence.frames] == ["eye.01", "take.SU"]


@pytest.mark.parametrize("width", [8, 10])
def test_conll2008_test_files_are_unannotated(write, width):
    text = "\n".join("\t".join(line.split("\t")[:width]) for line in CONLL2008.split("\n"))
    (sentence,) = read_corpus(write("a", text), "conll2008")
    assert (sentence.words[1], sentence.annotated) == ("-", False)
    assert bool(sentence.dependencies) == (width == 10)


@pytest.mark.parametrize("format", ["conll2009", "srl_jsonl", "universal_propositions"])
def test_predicted_companion_trees_are_read_back_as_predicted(write, tmp_path, format):
    write_corpus(read_corpus(write("a", MULTILINGUAL)), tmp_path / "gold", format)
    parsed = "# syntax = predicted\n" + MULTILINGUAL.replace("\n\n1", "\n\n# syntax = predicted\n1")
    options = ReadOptions(dependencies=str(write("parsed", parsed.replace("nsubj", "obj"))))
    write_corpus(read_corpus(tmp_path / "gold", options=options), tmp_path / "merged", format)
    tree = list(read_corpus(tmp_path / "merged"))[1].dependencies
    assert (tree.syntax, tree.relations[0]) == ("predicted", "obj")
    if format == "conll2009":
        gold = list(read_corpus(tmp_path / "merged", options=ReadOptions(syntax="gold")))
        assert gold[1].dependencies.relations[0] == "nsubj"


def test_finnish_roles_convert_to_universal_propositions(write, tmp_path):
    finnish = list(read_corpus(write("a", FINNISH)))
    write_corpus(finnish, tmp_path / "b", "universal_propositions")
    assert "PBSENSE" not in (tmp_path / "b").read_text()
    assert list(read_corpus(tmp_path / "b")) == finnish


def test_ranges_and_empty_nodes_are_not_words(write):
    first, second, third = read_corpus(write("a", ENGLISH))
    assert first.words == ("New York", "#", "_")
    assert roles(first.frames[0]) == [("ARG0", 0, 1)]
    assert (second.annotated, third.annotated) == (True, False)


def test_dialect_detection_skips_sentences_without_predicates(write):
    _, german = read_corpus(write("a", MULTILINGUAL))
    _, finnish = read_corpus(write("b", FINNISH), "universal_propositions")
    assert (german.frames[0].sense, roles(german.frames[0])) == ("be.01", [("A1", 0, 1)])
    assert (finnish.frames[0].sense, roles(finnish.frames[0])) == ("nukkua.1", [("PBArg_0", 0, 1)])


@pytest.mark.parametrize("text", [CONLL2008, ENGLISH, MULTILINGUAL, STANDOFF, FINNISH])
def test_round_trip_preserves_the_text(write, tmp_path, text):
    sentences = list(read_corpus(write("a", text)))
    write_corpus(sentences, tmp_path / "b", sentences[0].source.format)
    assert (tmp_path / "b").read_text() == text


def test_replacing_frames_preserves_other_cells(write, tmp_path):
    sentences = [replace(sentence, frames=()) for sentence in read_corpus(write("a", FINNISH))]
    write_corpus(sentences, tmp_path / "b", "finnish_propbank")
    expected = FINNISH.replace("2:PBArg_0|", "").replace("PBSENSE=nukkua.1|", "")
    assert (tmp_path / "b").read_text() == expected


@pytest.mark.parametrize("header", ["UP:PRED", "UP:PREDS", None])
def test_stand_off_files_are_joined_by_id(write, header):
    text = STANDOFF.replace("UP:PRED", header) if header else STANDOFF.split("\n", 1)[1]
    path = write("de_x-up-dev.conllup", text)
    write("de_x-ud-dev.conllu", UD)
    (spans,) = read_corpus(path, needs=["words"])
    (heads,) = read_corpus(path, options=ReadOptions(style="dependency"), needs=["words"])
    assert (spans.words, spans.dependencies.heads) == (("Die", "Eule", "schläft"), (2, 3, 0))
    assert (spans.style, roles(spans.frames[0])) == ("span", [("A0", 0, 2)])
    assert (heads.style, roles(heads.frames[0])) == ("dependency", [("A0", 1, 2)])


def test_merged_layout_is_detected_without_a_header(write, tmp_path):
    options = ReadOptions(dependencies=str(write("ud.conllu", UD)))
    joined = list(read_corpus(write("up", STANDOFF), options=options))
    write_corpus(joined, tmp_path / "merged", "universal_propositions", "merged")
    text_without_header = (tmp_path / "merged").read_text().split("\n", 1)[1]
    assert list(read_corpus(write("no_header", text_without_header))) == joined


def test_errors_in_the_gold_layout_are_warnings(write, caplog):
    text = tabbed("""
        # global.columns = ID FORM HEAD DEPREL GOLD:PRED GOLD:ARGHEADS
        1 a 1 dep _     _
        2 b 0 dep go.01 A0:1|A1:
    """)
    (sentence,) = read_corpus(write("a", text))
    assert (sentence.dependencies, roles(sentence.frames[0])) == (None, [("A0", 0, 1)])
    assert "which is invalid: 1" in caplog.text
    assert "name no word or have no predicate: 1" in caplog.text
    merged = write("b", "")
    write_corpus([sentence], merged, "universal_propositions", "merged")
    assert list(read_corpus(merged)) == [sentence]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CONLL2009.replace("\t2\t0\t", "\t2\t2\t"), ":1: the heads form a cycle"),
        (CONLL2009.replace("\t2\t1\t", "\t2\t9\t"), ":3: head 9 is outside a sentence of 3"),
        (CONLL2009.replace("_\t-\t-", "Y\tgo.01\t-"), ":1: 2 predicates, but 1 argument column"),
        (CONLL2009.replace("3\t.", "4\t."), ":3: expected word ID 3, got '4'"),
        (ENGLISH.replace("\t3\tpunct", "\t2\tpunct"), ":4: the heads form a cycle"),
        (ENGLISH.replace("_\tC-V", "go.01\tC-V"), ":2: 2 predicates, but 1 argument column"),
        (STANDOFF.replace("A0:1-2", "A0:1-9"), ":5: A0 is outside a sentence of 3"),
        (STANDOFF.replace("A0:2", "A0"), ":5: 'A0' is not an argument"),
        (FINNISH.replace("2:PBArg", "1:PBArg"), ":3: '1:PBArg_0' points to a word that has no"),
    ],
)
def test_errors_report_the_line_number(write, text, message):
    path = write("bad", text)
    with pytest.raises(FileError) as error:
        list(read_corpus(path))
    assert str(error.value).startswith(f"{path}{message}")
