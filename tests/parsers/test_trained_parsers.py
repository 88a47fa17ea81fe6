import gzip
import json
import shutil
from collections import Counter
from dataclasses import replace

import _jsonnet
import pytest
from allennlp.common.params import Params, with_overrides

import srl_syntax
from srl_syntax.dataset_readers.treebank_reader import TreebankReader
from srl_syntax.errors import FileError
from srl_syntax.formats import read_corpus
from srl_syntax.labelling.trained_parser import Jackknife, TrainedParser
from srl_syntax.parsers.recording import record
from tests import support
from tests.support import FIXTURES, ROOT

DEPENDENCY_CORPUS = FIXTURES / "train.conllu"
SPAN_CORPUS = FIXTURES / "train.gold_conll"
CONFIGS = {
    "tags": "tagger",
    "dependencies": "dependency_parser",
    "constituents": "constituency_parser",
}


@pytest.fixture(scope="module")
def train(tiny_encoders, tmp_path_factory):
    def train(layer, epochs, held_out=None):
        config = _jsonnet.evaluate_file(f"{ROOT}/training_config/ewt_{CONFIGS[layer]}.jsonnet")
        path = str(SPAN_CORPUS if layer == "constituents" else DEPENDENCY_CORPUS)
        encoder = "model.pretrained.model_name"
        overrides = {"train_data_path": path, "validation_data_path": path}
        overrides |= {encoder: str(tiny_encoders["bert"]), "dataset_reader.held_out": held_out}
        overrides |= {"trainer.num_epochs": epochs, "trainer.cuda_device": -1}
        overrides |= {"data_loader.batch_sampler.max_tokens": 50, "trainer.checkpointer": None}
        params = Params(with_overrides(json.loads(config), overrides))
        return support.train(params, tmp_path_factory.mktemp(layer))

    return train


@pytest.fixture(scope="module")
def archives(train):
    return {layer: train(layer, 20) for layer in CONFIGS}


def test_treebank_reader_finds_a_compressed_file(tmp_path):
    reader, path = TreebankReader("tags"), tmp_path / "ewt" / "train.conllu"
    with pytest.raises(FileError, match="srl-syntax data ewt"):
        list(reader.read(path))
    path.parent.mkdir()
    path.with_suffix(".conllu.gz").write_bytes(gzip.compress(DEPENDENCY_CORPUS.read_bytes()))
    tags = [support.sentence_of(instance).tags for instance in reader.read(path)]
    assert tags == [sentence.tags for sentence in read_corpus(DEPENDENCY_CORPUS)]


def test_parse_gives_the_scores_that_training_reported(archives, cli, tmp_path):
    flags = [part for archive in archives.values() for part in ("--parser", archive)]
    status, _, errors = cli(
        "parse", SPAN_CORPUS, tmp_path / "out", *flags, "--parser", "lemmatizer"
    )
    assert (status, "keep their own" in errors) == (0, False)
    system = list(read_corpus(tmp_path / "out"))
    gold = list(read_corpus(SPAN_CORPUS, needs=["dependencies"]))
    assert [s.frames for s in system] == [s.frames for s in gold]
    assert {(s.dependencies.syntax, s.constituents.syntax) for s in system} == {("predicted",) * 2}

    def compute_f1(get_items):
        predicted, expected = (
            Counter(
                (index, item)
                for index, sentence in enumerate(corpus)
                for item in get_items(sentence)
            )
            for corpus in (system, gold)
        )
        return 2 * (predicted & expected).total() / (predicted.total() + expected.total())

    scores = {
        ("tags", "accuracy"): compute_f1(lambda s: enumerate(s.tags)),
        ("dependencies", "LAS"): compute_f1(
            lambda s: enumerate(zip(s.dependencies.heads, s.dependencies.relations, strict=True))
        ),
        ("constituents", "bracket-f1"): compute_f1(lambda s: s.constituents.brackets),
    }
    for (layer, name), score in scores.items():
        metrics = json.loads(archives[layer].with_name("metrics.json").read_text())
        assert 0.5 < score == pytest.approx(metrics[f"best_validation_{name}"]), layer


@pytest.mark.parametrize("layer", CONFIGS)
def test_unusual_sentences_are_parsed_and_existing_layers_are_kept(archives, layer):
    parser = TrainedParser(str(archives[layer]))
    unusual = [["Go"], ["", "\u200b", ":)"], ["owls", "hunt"] * 70]
    assert [len(layers[layer]) for layers in parser.parse(unusual)] == [1, 3, 140]
    assert len(parser.parse(unusual[:1])[0][layer]) == 1
    gold = list(read_corpus(SPAN_CORPUS, needs=["dependencies"]))
    assert parser.add_to(gold) == gold


@pytest.mark.parametrize("layer", CONFIGS)
def test_recording_reproduces_the_parser_output(archives, layer, cli, tmp_path):
    path = tmp_path / "parses.xz"
    record(
        TrainedParser(str(archives[layer])),
        [*read_corpus(SPAN_CORPUS), *read_corpus(SPAN_CORPUS)],
        path,
    )
    parser_result = cli("parse", SPAN_CORPUS, "-", "--parser", archives[layer])
    assert (
        parser_result[0] == 0
        and cli("parse", SPAN_CORPUS, "-", "--parser", f"recording:{path}")[1] == parser_result[1]
    )
    status, _, errors = cli("parse", FIXTURES / "dev.conllu", "-", "--parser", f"recording:{path}")
    assert status == 1 and "parses.xz: has no parse of '" in errors


def test_archive_contains_its_parsers(archives, tmp_path, cli):
    copies = [shutil.copy(archives[name], tmp_path / name) for name in ("tags", "dependencies")]
    parsers = [{"type": "allennlp", "archive": str(copy)} for copy in copies]
    overrides = {"dataset_reader.parsers": parsers, "trainer.num_epochs": 12}
    params = support.experiment(overrides, encoder="gcn", trees="dependency")
    archive = support.train(params, tmp_path / "run")
    for copy in copies:
        copy.unlink()
    predictor = srl_syntax.load(archive)
    text = "The farmer sold the horse."
    request_with_tree = {"sentence": text, "heads": [0] * 6, "deprels": ["root"] * 6}
    parsed, with_tree, invalid = predictor.predict_each([{"sentence": text}, request_with_tree, {}])
    (expected,) = TrainedParser(str(archives["dependencies"])).parse([parsed["words"]])
    assert (tuple(parsed["heads"]), parsed["syntax"]) == (
        expected["dependencies"].heads,
        "predicted",
    )
    assert parsed["verbs"][0]["sense"] == "sell.01" and "expected" in str(invalid)
    assert (with_tree["heads"], with_tree["pos"]) == ([0] * 6, parsed["pos"])
    assert predictor.predict_document(text)[0]["heads"] == parsed["heads"]


def test_jackknife_routes_each_sentence_to_its_held_out_parser(train, archives, cli, monkeypatch):
    folds = [str(train("tags", 1, [fold, 2])) for fold in (1, 0)]
    jackknife = Jackknife(folds)
    parsed = []
    for parser in jackknife._parsers:
        training_words = {
            support.sentence_of(instance).words
            for instance in parser._reader.read(DEPENDENCY_CORPUS)
        }

        def parse(sentences, training_words=training_words):
            assert sentences and training_words and not training_words & set(map(tuple, sentences))
            parsed.extend(sentences)
            return [{"tags": words} for words in sentences]

        monkeypatch.setattr(parser, "parse", parse)
    untagged = [replace(sentence, tags=None) for sentence in read_corpus(DEPENDENCY_CORPUS)]
    assert [list(s.tags) for s in jackknife.add_to(untagged) if "-LRB-" not in s.words] == [
        list(s.words) for s in untagged if "-LRB-" not in s.words
    ]
    assert len(parsed) == len(untagged)
    status, _, errors = cli("parse", DEPENDENCY_CORPUS, "-", "--parser", folds[0], archives["tags"])
    assert status == 1 and "a parser for each fold" in errors


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("none/model.tar.gz", "train training_config/ewt_dependency_parser.jsonnet -s none\n"),
        ("none/tagger", "train training_config/ewt_tagger.jsonnet -s none/tagger\n"),
        (DEPENDENCY_CORPUS, "not a whole model.tar.gz"),
        (f"recording:{DEPENDENCY_CORPUS}", "not a recording of a parser"),
        ("recording:none", "none: no such file"),
    ],
)
def test_invalid_parser_argument_gives_a_specific_error(cli, name, advice):
    status, _, errors = cli("parse", DEPENDENCY_CORPUS, "-", "--parser", name)
    assert status == 1 and advice in errors
