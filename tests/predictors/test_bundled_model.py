import json
import os
import re
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
from allennlp.common import Params
from allennlp.models import load_archive
from huggingface_hub import try_to_load_from_cache

import srl_syntax
from srl_syntax.common.archival.assets import get_precision_cost
from srl_syntax.common.archival.bundled_models import BUNDLED_MODELS
from srl_syntax.dataset_readers.corpus_config import parse_corpus_configs
from srl_syntax.modules.transformer import encoder_files
from tests.support import ROOT

STUDENTS = [pytest.param("en", marks=pytest.mark.hub), "en-small"]


@pytest.fixture(scope="module")
def predictor(bundled_encoder):
    return srl_syntax.load(precision="fp32")


def frames(result):
    return {
        verb["verb"]: (verb["sense"], {a["role"]: a["text"] for a in verb["arguments"]})
        for verb in result["verbs"]
    }


def label_offline(**environment):
    command = [Path(sys.executable).with_name("srl-syntax"), "label", "The owl caught a vole."]
    environment = {**os.environ, "HF_HUB_OFFLINE": "1", **environment}
    return subprocess.run(command, env=environment, capture_output=True, text=True)


def leaves(value, path=()):
    if not isinstance(value, dict):
        return {path: value}
    return {k: v for key, inner in value.items() for k, v in leaves(inner, (*path, key)).items()}


@pytest.mark.parametrize(
    ("name", "config", "megabytes"),
    [
        ("en", "en", 25),
        ("en-small", "en_small", 45),
        ("en-large", "en_large", 25),
        ("en-framenet", "en_framenet", 25),
    ],
)
def test_the_archive_is_small_and_has_the_shipped_config(name, config, megabytes):
    assert BUNDLED_MODELS[name].archive.stat().st_size < megabytes * 1_000_000
    with tarfile.open(BUNDLED_MODELS[name].archive) as archive:
        stored = leaves(json.load(archive.extractfile("config.json")))
    written = leaves(Params.from_file(ROOT / f"training_config/{config}.jsonnet").as_dict(True))
    for one in (stored, written):
        one["train_data_path",] = parse_corpus_configs(one["train_data_path",])
    assert {path: stored[path] for path in written} == written
    # Training adds keys of its own, and to a child those of its parent.
    added = {"vocabulary", "dataset_reader", *["model"] * (("model", "start_from") in written)}
    assert {path[0] for path in stored.keys() - written.keys()} <= added


@pytest.mark.parametrize("name", STUDENTS)
def test_a_student_gives_every_layer(name):
    labeller = srl_syntax.load(name, tree=True)
    result, loud = (labeller.predict(f("The hens put off the trip.")) for f in (str, str.upper))
    sense, roles = frames(result)["put"]
    assert sense.startswith("put_off.") and roles == {"ARG0": "The hens", "ARG1": "the trip"}
    assert loud["verbs"][0]["tags"] == result["verbs"][0]["tags"]
    assert (result["lemmas"][1], result["pos"][3], result["heads"][1]) == ("hen", "RP", 3)
    assert result["tree"].startswith("(TOP (S (NP (DT The) (NNS hens)) (VP")
    assert not labeller.predict_tokenized(["Nous", "avons", "vendu", "la", "maison", "."])["verbs"]
    assert get_precision_cost(labeller.model.vocab, "int8") < 0.3


@pytest.mark.parametrize("name", ["en-large", "en-framenet"])
def test_a_large_models_weights_fit_the_code(monkeypatch, name):
    monkeypatch.setattr(
        encoder_files, "_load_published_encoder", encoder_files._build_empty_encoder
    )
    model = load_archive(BUNDLED_MODELS[name].archive).model
    assert set(model.heads) == {"frames", "tags", "lemmas", "dependencies"}
    assert get_precision_cost(model.vocab, "int8") < 0.3


@pytest.fixture
def large_encoder():
    with tarfile.open(BUNDLED_MODELS["en-large"].archive) as archive:
        origin = json.load(archive.extractfile("vocabulary/.pretrained/origin.json"))
    if not try_to_load_from_cache(origin["name"], "model.safetensors", revision=origin["revision"]):
        pytest.skip("roberta-large, of 1.4 GB, has not been downloaded")


def test_the_framenet_model_finds_frames_and_their_elements(large_encoder):
    result = srl_syntax.load("en-framenet").predict("She bought a bicycle from her cousin.")
    elements = {"Buyer": "She", "Goods": "a bicycle", "Seller": "from her cousin"}
    assert frames(result)["bought"] == ("Commerce_buy", elements)
    assert (result["pos"][1], result["lemmas"][1]) == ("VBD", "buy")


def test_the_large_model_gives_every_layer(large_encoder):
    result = srl_syntax.load("en-large").predict("The geese gave up the search.")
    sense, roles = frames(result)["gave"]
    assert sense.startswith("give_up.") and roles == {"ARG0": "The geese", "ARG1": "the search"}
    verb = result["verbs"][0]
    assert (verb["kind"], verb["tags"][2:4], verb["arguments"][0]["head"]) == (
        "verb",
        ["B-V", "I-V"],
        1,
    )
    assert (result["lemmas"][2], result["pos"][1], result["deprels"][1]) == ("give", "NNS", "nsubj")


@pytest.mark.parametrize(
    ("text", "predicates"),
    [
        ("The soup is cold.", {"is"}),
        ("We went out to get bread.", {"went", "get"}),
        ("The council's approval of the plan surprised us.", {"approval", "surprised"}),
    ],
)
def test_every_kind_of_predicate_is_found(predictor, text, predicates):
    assert predicates <= frames(predictor.predict(text)).keys()


def test_a_noun_has_roles_with_meanings(predictor):
    result = predictor.predict("The council's approval of the plan surprised us.")
    roles = {"ARG0": "The council's", "ARG1": "of the plan"}
    assert frames(result)["approval"] == ("approve.01", roles)
    assert result["verbs"][0]["roles"]["ARG0"] == "approver"


def test_auxiliaries_can_be_left_out(predictor):
    text = "The parcel could have arrived."
    assert [*frames(predictor.predict(text))] == ["have", "arrived"]
    assert [*frames(srl_syntax.load(skip_empty=True).predict(text))] == ["arrived"]


def test_an_unseen_verb_has_a_sense_of_its_own(predictor):
    roles = {"ARG0": "The smith", "ARG1": "the blade"}
    assert frames(predictor.predict("The smith annealed the blade.")) == {
        "annealed": ("anneal.01", roles)
    }


@pytest.mark.parametrize("name", STUDENTS)
def test_a_verb_that_the_frame_files_lack_has_its_arguments(name):
    result = srl_syntax.load(name).predict("The plan was criticised by the bishop.")
    assert frames(result)["criticised"][1] == {"ARG1": "The plan", "ARG0": "by the bishop"}


def test_offsets_tell_two_equal_words_apart(predictor):
    (verb,) = predictor.predict("  The  dog\tchased the dog.")["verbs"]
    offsets = [(a["role"], a["char_start"], a["char_end"]) for a in verb["arguments"]]
    assert offsets == [("ARG0", 2, 10), ("ARG1", 18, 25)]


def test_it_works_offline_once_the_encoder_is_there(predictor):
    result = label_offline()
    assert (result.returncode, result.stderr) == (0, "") and "ARG0  The owl" in result.stdout


def test_labelling_imports_no_training_library(predictor):
    code = "import srl_syntax, sys; srl_syntax.load().predict('Go.'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "torch" in modules and not {"transformers", "spacy"}.intersection(modules)


def test_a_hub_out_of_reach_is_one_line(tmp_path):
    result = label_offline(HF_HUB_CACHE=str(tmp_path))
    assert result.returncode == 1 and result.stderr.count("\n") == 1
    assert "roberta-base cannot be downloaded" in result.stderr


def test_the_listed_scores_are_the_model_cards(cli):
    status, output, _ = cli("models")
    card = (ROOT / "docs/model_card.md").read_text()
    assert status == 0 and re.findall(r"^\S+", output, re.M) == list(BUNDLED_MODELS)
    assert all(f"| {score} |" in card for score in re.findall(r"\d+\.\d", output))
