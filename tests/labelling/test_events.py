"""The rules of event extraction, on sentences with fixed frames and trees."""

import pytest

from srl_syntax.data import Argument, DependencyTree, Frame, Sentence
from srl_syntax.labelling.events.rows import EventRowBuilder
from srl_syntax.labelling.results import build_result


def make_result(tokens, *frames, with_syntax=True, style="span"):
    """Build a result from `word/TAG/head/relation` and `INDEX SENSE ROLE:START:END` strings."""
    words, tags, heads, relations = zip(*(t.split("/") for t in tokens.split()), strict=True)
    parsed_frames = []
    for index, sense, *spans in map(str.split, frames):
        parts = (span.split(":") for span in spans)
        arguments = [Argument(role, int(i), int(j), score=1.0) for role, i, j in parts]
        parsed_frames.append(Frame.from_spans(int(index), sense, arguments, score=0.98765))
    tree = DependencyTree(map(int, heads), relations)
    lemmas = [w.lower().rstrip("s") for w in words]
    sentence = Sentence(words, parsed_frames, lemmas, tags, tree, style=style)
    location = {"sentence": " ".join(words), "char_start": 100, "char_end": 0}
    return location | build_result(sentence, None, with_syntax, 100)


def build_rows(*arguments, **options):
    """Return the event rows of `make_result(...)`, without their empty cells."""
    row_builder = EventRowBuilder(options.get("style", "span"), ["ARGA", "V", "C-ARG1"])
    actual = list(row_builder.build_sentence_rows(make_result(*arguments, **options), 3))
    assert all(list(row) == list(row_builder.columns) for row in actual)
    return [{key: value for key, value in row.items() if value != ""} for row in actual]


def test_row_has_all_event_columns():
    tokens = "Firms/NNS/4/nsubj may/MD/4/aux have/VB/4/aux laid/VBN/0/root ten/CD/6/nummod"
    tokens += " cooks/NNS/4/obj off/RP/4/prt today/NN/4/obl again/RB/4/advmod"
    frame = "3 lay_off.02 A0:0:1 AM-MOD:1:2 A1:4:6 C-V:6:7 AM-TMP:7:8 AM-TMP:8:9"
    (row,) = build_rows(tokens, "2 have.01", frame)
    assert row == {
        "sentence_number": 3,
        "sentence": "Firms may have laid ten cooks off today again",
        "char_start": 115,
        **{"predicate": "laid off", "sense": "lay_off.02", "kind": "verb", "score": 0.988},
        **{"negated": False, "modal": "may", "ARGM-MOD": "may", "ARGM-TMP": "today; again"},
        **{"ARG0": "Firms", "ARG1": "ten cooks", "ARG0_head": "firm", "ARG1_head": "cook"},
    }


def test_only_verbs_are_events_without_arguments():
    tokens = "Do/VB/2/aux stop/VB/0/root old/JJ/4/amod plans/NNS/2/obj"
    frames = "0 do.01", "1 stop.01", "2 old.02", "3 plan.01"
    kinds = [verb["kind"] for verb in make_result(tokens, *frames)["verbs"]]
    assert kinds == ["auxiliary", "verb", "adjective", "noun"]
    assert [row["sense"] for row in build_rows(tokens, *frames)] == ["stop.01"]
    assert build_rows(tokens, *frames, with_syntax=False) == []


@pytest.mark.parametrize("with_syntax", [True, False])
def test_light_verb_is_merged_with_its_noun(with_syntax):
    tokens = "We/PRP/3/nsubj never/RB/3/advmod took/VBD/0/root walks/NNS/3/obj"
    frames = "2 take.LV ARGM-NEG:1:2 ARGM-PRR:3:4", "3 walk.01 ARG0:0:1 ARGM-LVB:2:3"
    (row,) = build_rows(tokens, *frames, with_syntax=with_syntax)
    actual = row["sense"], row["kind"], row["ARG0"], row["ARGM-LVB"], row["negated"]
    assert actual == ("walk.01", "light_verb", "We", "took", True)


@pytest.mark.parametrize("with_syntax", [True, False])
def test_copula_is_merged_with_its_adjective(with_syntax):
    tokens = "Ann/NNP/4/nsubj will/MD/4/aux be/VB/4/cop glad/JJ/0/root"
    copula = "2 be.01 ARG1:0:1 ARGM-MOD:1:2 ARG2:3:4"
    (row,) = build_rows(tokens, copula, "3 glad.02 ARG0:0:1", with_syntax=with_syntax)
    assert (row["sense"], row["ARG0"], row["modal"], "ARG1" in row) == (
        "glad.02",
        "Ann",
        "will",
        False,
    )
    assert [row["ARG2"] for row in build_rows(tokens, copula, with_syntax=with_syntax)] == ["glad"]


def test_copula_is_not_merged_with_attributive_adjective():
    tokens = "Ann/NNP/4/nsubj is/VBZ/4/cop good/JJ/4/amod company/NN/0/root"
    actual = build_rows(tokens, "1 be.01 ARG1:0:1 ARG2:2:4", "2 good.02 ARG1:3:4")
    assert [row["sense"] for row in actual] == ["be.01", "good.02"]


def test_continuation_spans_are_joined_and_reference_spans_dropped():
    tokens = "dogs/NNS/0/root that/WDT/3/nsubj seem/VBP/1/acl tame/JJ/3/xcomp"
    (row,) = build_rows(tokens, "2 seem.01 ARG1:0:1 R-ARG1:1:2 C-ARG1:3:4")
    assert (row["ARG1"], row["ARG1_head"]) == ("dogs tame", "dog")
    assert build_rows(tokens, "2 seem.01 R-ARG1:1:2")[0]["ARG1"] == "that"


@pytest.mark.parametrize(
    ("subject", "head"),
    [
        ("Mr./NNP/4/nsubj Tom/NNP/1/flat Hale/NNP/1/flat:name", "hale"),
        ("Acme/NNP/3/compound Steel/NNP/3/compound Corp./NNP/4/nsubj", "acme"),
        ("Acme/NNP/4/nsubj Steel/NNP/1/flat PLC/NNP/1/flat", "acme"),
        ("Acme/NNP/3/compound steel/NN/3/compound worker/NN/4/nsubj", "worker"),
        ("Most/JJS/4/nsubj of/IN/3/case cooks/NNS/1/nmod", "cook"),
        ("12/CD/4/nsubj of/IN/3/case cooks/NNS/1/nmod", "cook"),
        ("Sorts/NNS/4/nsubj of/IN/3/case cooks/NNS/1/nmod", "cook"),
        ("Many/JJ/4/nsubj in/IN/3/case Leeds/NNP/1/nmod", "many"),
        ("Friends/NNS/4/nsubj of/IN/3/case cooks/NNS/1/nmod", "friend"),
    ],
)
def test_head_column_has_semantic_head(subject, head):
    assert build_rows(f"{subject} left/VBD/0/root", "3 leave.11 ARG0:0:3")[0]["ARG0_head"] == head


def test_noun_is_event_with_temporal_but_not_adjectival_argument():
    tokens = "recent/JJ/2/amod crash/NN/0/root"
    assert build_rows(tokens, "1 crash.01 ARGM-ADJ:0:1") == []
    assert len(build_rows(tokens, "1 crash.01 ARGM-TMP:0:1")) == 1


def test_particle_is_not_a_separate_event():
    tokens = "We/PRP/2/nsubj worse/JJR/0/root off/RB/2/advmod"
    actual = build_rows(tokens, "1 bad_off.06 ARG1:0:1 V:1:3", "2 off.02 ARG1:0:1")
    assert [row["predicate"] for row in actual] == ["worse off"]


SHE_SAID = "She/PRP/2/nsubj said/VBD/0/root "


@pytest.mark.parametrize("with_syntax", [True, False])
@pytest.mark.parametrize(
    ("tokens", "frames", "expected"),
    [
        ("No/DT/2/det one/NN/3/nsubj came/VBD/0/root", ["2 come.01 A1:0:2"], [True]),
        ("Neither/DT/2/det side/NN/3/nsubj won/VBD/0/root", ["2 win.01 A0:0:2"], [True]),
        (SHE_SAID + "nothing/NN/2/obj", ["1 say.01 A0:0:1 A1:2:3"], [True]),
        (
            SHE_SAID + "nobody/NN/4/nsubj came/VBD/2/ccomp",
            ["1 say.01 A1:2:4", "3 come.01 A1:2:3"],
            [False, True],
        ),
        (
            SHE_SAID + "no/DT/5/advmod more/JJR/5/advmod than/IN/6/case this/DT/2/obj",
            ["1 say.01 A1:2:6"],
            [False],
        ),
        (SHE_SAID + "not/RB/4/advmod only/RB/2/advmod", ["1 say.01 AM-NEG:2:3"], [False]),
        ("without/IN/2/mark paying/VBG/0/root it/PRP/2/obj", ["1 pay.01 A1:2:3"], [True]),
        (
            "No/UH/4/discourse ,/,/4/punct we/PRP/4/nsubj won/VBD/0/root",
            ["3 win.01 AM-DIS:0:1"],
            [False],
        ),
        (
            "Nobody/NN/4/nsubj who/WP/3/nsubj came/VBD/1/acl:relcl paid/VBD/0/root",
            ["2 come.01 A1:0:1 R-A1:1:2", "3 pay.01 A0:0:3"],
            [False, True],
        ),
        ("Nora/NNP/2/nsubj won/VBD/0/root", ["1 win.01 A0:0:1"], [False]),
    ],
)
def test_negation(tokens, frames, expected, with_syntax):
    assert [
        row["negated"] for row in build_rows(tokens, *frames, with_syntax=with_syntax)
    ] == expected


def test_participle_modifying_negative_pronoun_is_not_negated():
    tokens = "Nobody/NN/4/nsubj riding/VBG/1/acl it/PRP/2/obj paid/VBD/0/root"
    actual = build_rows(tokens, "1 ride.01 A0:0:1 A1:2:3", "3 pay.01 A0:0:3")
    assert [row["negated"] for row in actual] == [False, True]


@pytest.mark.parametrize(
    ("modal", "expected"),
    [("wo", "will"), ("\u2019ll", "will"), ("CA", "can"), ("sha", "shall"), ("'d", "would")],
)
def test_modal_has_its_citation_form(modal, expected):
    (row,) = build_rows(
        f"We/PRP/3/nsubj {modal}/MD/3/aux go/VB/0/root", "2 go.02 A0:0:1 AM-MOD:1:2"
    )
    assert (row["modal"], row["ARGM-MOD"]) == (expected, modal)


@pytest.mark.parametrize("with_syntax", [True, False])
def test_repeated_modal_is_given_once(with_syntax):
    tokens = "can/MD/3/aux can/MD/3/aux go/VB/0/root"
    (row,) = build_rows(tokens, "2 go.02 AM-MOD:0:1 AM-MOD:1:2", with_syntax=with_syntax)
    assert (row["modal"], row["ARGM-MOD"]) == ("can", "can")


def test_conjunct_with_its_own_modal_has_no_other_modal_or_negation():
    tokens = "may/MD/3/aux not/RB/3/advmod win/VB/0/root and/CC/6/cc will/MD/6/aux pay/VB/3/conj"
    frames = "2 win.01 AM-MOD:0:1 AM-NEG:1:2", "5 pay.01 AM-MOD:0:1 AM-NEG:1:2 AM-MOD:4:5"
    assert [(row["modal"], row["negated"]) for row in build_rows(tokens, *frames)] == [
        ("may", True),
        ("will", False),
    ]


def test_semi_modal_and_inversion_need_no_syntax():
    tokens = "We/PRP/3/nsubj never/RB/3/advmod had/VBD/0/root to/TO/5/mark wait/VB/3/xcomp"
    (row,) = build_rows(tokens, "2 have.02", "4 wait.01 A1:0:1", with_syntax=False)
    assert (row["modal"], row["negated"]) == ("have to", True)
    tokens = "nor/CC/4/cc did/VBD/4/aux we/PRP/4/nsubj wait/VB/0/root"
    assert build_rows(tokens, "3 wait.01 A1:2:3", with_syntax=False)[0]["negated"]


def test_framenet_has_a_row_for_each_argument():
    actual = build_rows(
        "Owls/NNS/2/nsubj hunt/VBP/0/root voles/NNS/2/obj",
        "1 Hunting Hunter:0:1 Food:2:3",
        style="framenet",
    )
    assert [(row["role"], row["argument"], row["argument_head"]) for row in actual] == [
        ("Hunter", "Owls", "owl"),
        ("Food", "voles", "vole"),
    ]


def test_rare_role_gets_a_column():
    assert build_rows("Al/NNP/2/nsubj walks/VBZ/0/root", "1 walk.01 ARGA:0:1")[0]["ARGA"] == "Al"
