import json
import subprocess
import sys

import pytest

from srl_syntax.data import Argument, Frame
from srl_syntax.formats.frame_files import read_entries
from srl_syntax.lexicon import Lexicon
from srl_syntax.lexicon.building import (
    add_entries,
    add_predicate,
    create_lexicon,
    infer_naming,
    update_naming,
)
from srl_syntax.lexicon.inflection import generate_english_lemmas
from tests.frame_files import ROLESETS, write_frames


@pytest.fixture
def lexicon(tmp_path):
    lexicon = Lexicon("span", language="en")
    add_entries(lexicon, read_entries(write_frames(tmp_path / "frames")))
    return lexicon


def find_senses(lexicon, text, index, lemma):
    """Return each candidate of the word at `index` as `(sense, *particle_indices)`."""
    candidates = lexicon.find_candidates(text.split(), index, lemma)
    return {(candidate.sense, *candidate.particles) for candidate in candidates}


@pytest.mark.parametrize(
    ("text", "lemma", "expected"),
    [
        ("She wound it", "wound", {("wind.01",), ("wound.01",)}),
        ("She wounded it", "wound", {("wound.01",)}),
        ("She lay down", "lie", {("lie.07",), ("lay.01",)}),
        ("They laid bricks", "lay", {("lay.01",)}),
        ("They laid us off", "lay", {("lay.01",), ("lay_off.02", 3)}),
        ("THEY LAID OFF US", "LAID", {("lay.01",), ("lay_off.02", 2)}),
        ("The layoffs began", "layoff", {("lay_off.02",)}),
        ("We put up with it", "put", {("put_up_with.04", 2, 3)}),
        ("We put up a tent", "put", set()),
    ],
)
def test_candidates_include_the_senses_of_every_possible_lemma(lexicon, text, lemma, expected):
    assert find_senses(lexicon, text, 1, lemma) == expected


def test_every_roleset_is_a_candidate_of_the_words_in_its_name(lexicon):
    for name, *_ in ROLESETS:
        words = name.partition(".")[0].split("_")
        assert name in {c.sense for c in lexicon.find_candidates(words, 0, words[0])}


@pytest.mark.parametrize(
    ("form", "lemma", "wrong_lemma"),
    [
        ("hoping", "hope", "hop"),
        ("hopping", "hop", "hope"),
        ("tried", "try", "tree"),
        ("dying", "die", "do"),
        ("overtook", "overtake", "take"),
        ("boxes", "box", "boxy"),
        ("seed", "seed", "se"),
    ],
)
def test_generate_english_lemmas(form, lemma, wrong_lemma):
    assert lemma in generate_english_lemmas(form) and wrong_lemma not in generate_english_lemmas(
        form
    )


def test_first_definition_of_a_sense_takes_precedence(lexicon, tmp_path):
    later = [
        ("sell.01", "betray", "sell:v", "traitor"),
        ("sell.02", "persuade", "sell:v", "talker"),
    ]
    add_entries(lexicon, read_entries(write_frames(tmp_path / "later", later)))
    assert lexicon.senses["sell.01"]["meaning"] == "commerce"
    assert len(lexicon.senses["sell.01"]["roles"]) == 4
    assert find_senses(lexicon, "sold", 0, "sell") == {("sell.01",), ("sell.02",)}


def test_add_predicate_adds_senses_and_roles(lexicon):
    assert not lexicon.is_role_allowed("wind.01", "ARG2")
    assert lexicon.is_role_allowed("wind.01", "ARGM-TMP")
    assert add_predicate(
        lexicon, ["wind", "x"], Frame(0, "wind.01", [Argument("A2", 1, 2)]), "wind"
    )
    assert lexicon.is_role_allowed("wind.01", "C-ARG2")
    assert add_predicate(lexicon, ["wind", "up"], Frame(0, "wind_up.02"), "wind")
    assert not add_predicate(lexicon, ["wind"], Frame(0, "wind_down.04"), "wind")
    assert find_senses(lexicon, "wind it", 0, "wind") == {("wind.01",)}


@pytest.mark.parametrize(
    ("pairs", "style", "naming"),
    [
        ([("go", "go.01"), ("meal", "eat.01"), ("eat", "eat.01")], "span", "numbered"),
        ([("sein", "be.01"), ("essen", "eat.01")], "dependency", "free"),
        ([("dum", "dum"), ("mit", "v-w1855f3")], "dependency", "lemma"),
        ([("motion", "Motion")], "framenet", "free"),
    ],
)
def test_infer_naming(pairs, style, naming):
    assert infer_naming(pairs, style) == naming


def get_pairs(senses):
    return [(sense.partition(".")[0], sense) for sense in senses.split()]


@pytest.mark.parametrize(
    ("senses", "expected"),
    [
        ("run.02 walk.01", "new.01"),
        ("olla.2 olla.2 olla.2 olla.3 syödä.1 juoda.1", "new.1"),
        ("abrir.b1 cantar.a2 decir.a2 ser.c2", "new.a2"),
        ("", "new.01"),
    ],
)
def test_the_default_sense_follows_the_training_data(senses, expected):
    assert create_lexicon(get_pairs(senses), "dependency").create_sense_name("New") == expected


@pytest.mark.parametrize(
    ("pairs", "expected"),
    [
        (get_pairs("run.02"), "new.01"),
        (get_pairs("syödä.1 juoda.1"), "new.1"),
        (get_pairs("obrir.a1"), "new.a1"),
        ([("dum", "dum"), ("mit", "v-w1855f3")], "new"),
        ([("salt", "SEASON")], "new.01"),
    ],
)
def test_fine_tuning_changes_the_default_sense_for_another_inventory_only(pairs, expected):
    update_naming(lexicon := Lexicon("dependency"), pairs)
    assert lexicon.create_sense_name("new") == expected


def test_a_stored_lexicon_without_default_suffix_keeps_its_outputs():
    stored = {"style": "dependency", "naming": "numbered", "lemmas": {"olla": [["olla.1", "", ""]]}}
    assert Lexicon(**stored).create_sense_name("juosta") == "juosta.01"


def test_lexicon_loads_from_json_without_torch(lexicon):
    code = (
        "import json, sys; from srl_syntax.lexicon import Lexicon; "
        "lexicon = Lexicon(**json.load(sys.stdin)); "
        "candidates = lexicon.find_candidates(['sale'], 0, 'sale'); "
        "print(*(candidate.sense for candidate in candidates), 'torch' in sys.modules)"
    )
    data = json.dumps(vars(lexicon))
    output = subprocess.check_output([sys.executable, "-c", code], input=data, text=True)
    assert output.split() == ["sell.01", "False"]
