"""What a release stored still opens, and gives what it gave then. `write.py` made the files."""

import json
import tarfile
from pathlib import Path

import pytest
import spacy
from allennlp.common import Params
from spacy.tokens import DocBin

import srl_syntax
from srl_syntax.formats import read_corpus, write_corpus
from srl_syntax.formats.json_objects import to_json
from srl_syntax.labelling.trained_parser import TrainedParser
from tests.released.spacy_frames import serialize_frames
from tests.support import ROOT, train

FORMAT_1, FORMAT_2 = (Path(__file__).parent / commit for commit in ("a078b8d", "c6991eb"))
RELEASES = [FORMAT_1, FORMAT_2]
TRAINABLE_MODELS = ["sequence", "tree", "graph", "span_gcn"]
MODELS = [*TRAINABLE_MODELS, "framenet", "adapters", "with_parser"]
PARSERS = ["tagger", "dependency_parser", "constituency_parser"]


def parametrize_archives(names, format_2_names=()):
    archives = [release / f"{name}.tar.gz" for release in RELEASES for name in names]
    archives += [FORMAT_2 / f"{name}.tar.gz" for name in format_2_names]
    return pytest.mark.parametrize("archive", archives, ids=lambda a: f"{a.parent.name}/{a.name}")


def read_stored_outputs(archive):
    path = archive.with_name(archive.name.replace(".tar.gz", ".jsonl"))
    return list(map(json.loads, path.read_bytes().splitlines()))


def assert_contains(actual, expected):
    """A result may have gained keys, and a score may differ by rounding."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_contains(actual[key], value)
    elif isinstance(expected, list):
        for pair in zip(actual, expected, strict=True):
            assert_contains(*pair)
    elif isinstance(expected, float):
        assert actual == pytest.approx(expected, abs=1e-4)
    else:
        assert actual == expected


@parametrize_archives(MODELS, ["multi_head", "fine_tuned"])
def test_model_gives_released_output(archive):
    predictor, items = srl_syntax.load(archive, precision="fp32"), read_stored_outputs(archive)
    assert any(verb["arguments"] for item in items for verb in item["result"]["verbs"])
    results = predictor.predict_batch_json([item["request"] for item in items])
    assert_contains(results, [item["result"] for item in items])


@parametrize_archives(PARSERS)
def test_parser_gives_released_output(archive):
    sentences = list(read_corpus(archive.with_name("sentences.jsonl")))
    parsed = TrainedParser(str(archive)).add_to(sentences, overwrite=True)
    assert_contains(list(map(to_json, parsed)), read_stored_outputs(archive))


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
def test_json_lines_round_trip_is_lossless(release, tmp_path):
    write_corpus(read_corpus(release / "sentences.jsonl"), tmp_path / "a", "srl_jsonl")
    assert (tmp_path / "a").read_bytes() == (release / "sentences.jsonl").read_bytes()


@parametrize_archives(TRAINABLE_MODELS)
def test_released_config_trains(archive, tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    with tarfile.open(archive) as contents:
        config = json.load(contents.extractfile("config.json"))
    config["trainer"]["num_epochs"] = 1
    request = read_stored_outputs(archive)[-1]["request"]
    result = srl_syntax.load(train(Params(config), tmp_path)).predict_json(request)
    assert [verb["index"] for verb in result["verbs"]] == request["predicates"]


def test_spacy_documents_keep_released_frames():
    expected = json.loads((FORMAT_2 / "spacy_frames.json").read_text())["documents"]
    docs = DocBin().from_disk(FORMAT_2 / "documents.spacy").get_docs(spacy.blank("en").vocab)
    assert any(expected)
    assert [serialize_frames(doc) for doc in docs] == expected


def test_spacy_pipeline_gives_released_frames(tmp_path):
    expected = json.loads((FORMAT_2 / "spacy_frames.json").read_text())["pipeline"]
    with tarfile.open(FORMAT_2 / "spacy_pipeline.tar.gz") as contents:
        contents.extractall(tmp_path, filter="data")
    nlp = spacy.load(tmp_path)
    assert any(expected.values())
    assert {text: serialize_frames(nlp(text)) for text in expected} == expected
