"""The bundled configs, and validation of invalid configs."""

import json
import re
from pathlib import Path

import pytest
from allennlp.commands.evaluate import evaluate_from_archive
from allennlp.common import Params
from allennlp.common.checks import ConfigurationError
from allennlp.data import DatasetReader

from srl_syntax.data.escapes import unescape_word
from srl_syntax.dataset_readers.corpus_config import parse_corpus_configs
from srl_syntax.errors import InputError
from srl_syntax.formats import read_corpus, write_corpus
from srl_syntax.models.metrics.srl_metrics import describe_syntax_source
from srl_syntax.parsers.parser import Parser
from tests import corpora
from tests.support import ROOT, build, experiment, sentence_of, train

# tests/parsers trains the taggers and parsers.
CONFIGS = [
    path
    for path in sorted(ROOT.glob("training_config/*.jsonnet"))
    if not path.stem.endswith(("_tagger", "_parser"))
]


@Parser.register("fixtures", exist_ok=True)
class FixtureParser(Parser):
    """A stub parser that returns the fixtures' gold `layers`, marked as predicted."""

    def __init__(self, layers: list[str]):
        self.layers = layers
        sentences = read_corpus(corpora.SPANS, needs=["dependencies"])
        self._sentences_by_words = {
            tuple(map(unescape_word, s.words)): corpora.parsed(
                corpora.parsed(s, "dependencies"), "constituents"
            )
            for s in sentences
        }

    def parse(self, sentences):
        parsed_sentences = [self._sentences_by_words[tuple(words)] for words in sentences]
        return [{layer: getattr(s, layer) for layer in self.layers} for s in parsed_sentences]


def _build_parser_stub(match):
    layer = "dependencies" if match[1] == "dependenc" else "constituents"
    return f'{{"type": "fixtures", "layers": ["{layer}"]'


@pytest.fixture
def load_config(vector_files, tiny_encoders, tuned_archive):
    """Load a config, with a stub for each download and each parser."""
    substitutions = {
        r'\(https:[^"]*glove[^"]*': vector_files["glove"],
        r'https:[^"]*\.vec\.gz': vector_files["fasttext"],
        r'https:[^"]*options\.json': vector_files["elmo_options"],
        r'https:[^"]*\.hdf5': vector_files["elmo_weights"],
        '"nltk"': '"fixtures", "layers": ["tags", "lemmas"]',
        r'{"archive": "runs/(dependenc|constituen)[^}]*': _build_parser_stub,
        r', "frozen_layers": \d+|, "num_layers": [12]0': "",
        "FacebookAI/roberta-(base|large)": str(tiny_encoders["roberta"]),
        r"sentence-transformers/all-MiniLM-L\d+-v2": str(tiny_encoders["bert"]),
        "en-large|runs/student.tar.gz": str(tuned_archive),
    }

    def load_config(config):
        text = json.dumps(Params.from_file(config, {"trainer.cuda_device": -1}).as_dict(quiet=True))
        for pattern, path in substitutions.items():
            text = re.sub(pattern, path, text)
        assert "://" not in text
        return Params(json.loads(text))

    return load_config


def get_data_paths(params):
    test_paths = params["trainer"].get("callbacks", [{}])[0].get("paths", {})
    train, dev = (
        parse_corpus_configs(params[f"{key}_data_path"]) for key in ("train", "validation")
    )
    return [corpus.path for corpus in (*train, *dev)] + list(test_paths.values())


@pytest.mark.parametrize("config", CONFIGS, ids=lambda path: path.stem)
def test_bundled_config_builds_or_reports_where_to_get_its_corpus(
    config, load_config, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(
        InputError, match=r"no such file or folder; .*(srl-syntax|LDC|\.(edu|cz|com))"
    ):
        build(load_config(config), tmp_path)
    for path in get_data_paths(load_config(config)):
        corpora.write_split(config.stem, Path(path))
    model, reader, _ = build(load_config(config), tmp_path)
    for path in get_data_paths(load_config(config))[1:]:
        instances = list(reader.read(path))
        assert len(instances) == 10
    assert model.eval().label(instances[:1], list(model.heads))[0].frames
    head = model.heads["frames"]
    tree_type = getattr(head.syntax_encoder, "reads", None)
    syntax_agnostic_prefixes = (
        "quickstart",
        "framenet17_roberta",
        "ewt_transformer",
        "ewt_joint",
        "en",
    )
    assert (tree_type is None) == config.stem.startswith(syntax_agnostic_prefixes)
    if config.stem.startswith(("conll", "framenet")) and tree_type:
        expected = "undeclared" if config.stem.startswith("conll2005") else "predicted"
        assert describe_syntax_source(head, sentence_of(instances[0])) == expected


@pytest.mark.parametrize("syntax", ["predicted", "gold", None])
def test_parsers_replace_gold_layers_only_if_syntax_is_predicted(syntax):
    parser = {"type": "fixtures", "layers": ["constituents", "lemmas"]}
    settings = {"type": "srl_auto", "trees": "constituent", "syntax": syntax, "parsers": [parser]}
    instances = DatasetReader.from_params(Params(settings)).read(corpora.SPANS)
    assert {sentence_of(instance).constituents.syntax for instance in instances} == {
        syntax or "gold"
    }


def test_paper_size_matches_published_dimensions(vector_files, tmp_path):
    head = build(experiment(size="paper"), tmp_path)[0].heads["frames"]
    assert (len(head.encoder.forwards), head.state_dim) == (3, 800)
    params = experiment(function="span_gcn", size="paper", files=vector_files)
    head = build(params, tmp_path)[0].heads["frames"]
    assert (head.encoder.get_input_dim(), head.state_dim, head.join) == (200, 300, None)
    assert [len(lstm.layers) for lstm in (head.encoder, *head.top_encoders)] == [4, 2]


def test_each_test_set_is_scored_with_the_best_weights(tmp_path):
    # The highest loss is an early epoch's.
    overrides = {"trainer.num_epochs": 6, "trainer.validation_metric": "+loss"}
    params = experiment(overrides, corpus="conll2005", path=str(tmp_path), test=True)
    test_paths = params["trainer"]["callbacks"][0]["paths"]
    for path in get_data_paths(params.duplicate()):
        corpora.write_split("conll2005", Path(path))
    write_corpus(list(read_corpus(corpora.SPANS))[:4], test_paths["brown"], "conll2005")
    paths = {"wsj": f"{test_paths['wsj']}.gz", "brown": test_paths["brown"]}
    test_paths["absent"] = str(tmp_path / "absent")
    archive = train(params, tmp_path / "run")
    metrics = json.loads((tmp_path / "run/metrics.json").read_text())
    assert metrics["best_epoch"] < metrics["epoch"]
    losses = {key: value for key, value in metrics.items() if re.match("test.*loss", key)}
    assert losses == {
        f"test_{name}_loss": pytest.approx(
            evaluate_from_archive(archive, path, batch_size=64)["loss"]
        )
        for name, path in paths.items()
    }
    assert (tmp_path / "run/out.log").read_text().count("absent cannot be scored") == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"corpus": "wsj"}, "corpus=wsj is not one of: conll2005"),
        ({"size": "huge"}, "size=huge is not one of: paper, small, tiny"),
        ({"fine_tune": True}, "needs a Hugging Face name"),
        ({"words": ["a/b", "c/d"]}, "one Hugging Face encoder at most"),
        (dict.fromkeys(["tokens", "characters", "tags", "lemmas"], False), "turned off"),
        ({"model": "graph", "crf": True}, "has no tags, so no crf"),
        ({"indicator": False}, "by the indicator alone"),
        ({"frames": "gold"}, "frames is for FrameNet"),
        ({"companion": "trees"}, "nothing here reads them"),
        ({"files": {"elmo": "x"}}, "files takes the keys"),
        ({"function": "span_gcn", "encoder": "sa_lstm"}, "not one of: bilstm, gcn, span_gcn"),
        ({"function": "transformer"}, "needs words, the name of an encoder, or start_from"),
        ({"function": "transformer", "words": "a/b", "also": ["pos"]}, "also=pos is not one of"),
        ({"function": "transformer", "words": "a/b", "also": "tags"}, "also is a list"),
        ({"function": "transformer", "model": "tree", "start_from": "en"}, "leave out model"),
        ({"function": "transformer", "adapter_rank": 4, "start_from": "en"}, "leave out adapter"),
        ({"function": "transformer", "words": "a/b", "teacher": "en"}, "leave out words"),
        ({"corpus": {"train": "a"}}, "needs a `dev` set"),
        ({"corpus": {"train": "a", "devel": "b"}}, "a corpus has the keys .* not devel"),
    ],
)
def test_invalid_experiment_arguments_are_rejected(arguments, message):
    with pytest.raises(RuntimeError, match=message):
        experiment(**arguments)


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"model.syntax_encoder": {"type": "syntactic_gcn"}}, "reader's `trees`"),
        ({"model.syntax_encoder": {"type": "pass_through"}}, "must read a tree"),
        ({"model.encoder": {"type": "syntactic_gcn"}}, "belongs under syntax_encoder"),
        (
            {"model.syntax_encoder": {"type": "span_gcn"}, "dataset_reader.trees": "dependency"},
            '`trees` to "constituent"',
        ),
        (
            {"model.syntax_encoder": {"type": "constituent", "encoder": "span_gcn"}},
            "must wrap an encoder of dependency trees",
        ),
        ({"model.pruner": {"type": "k_order"}}, "prune head words, so not spans"),
        ({"model.pruner": {"type": "syn_rule"}}, "needs head words and dependency trees"),
        ({"model.pruner": {"type": "constituent"}}, "only srl_graph has spans to prune"),
        ({"model.indicator_dim": 0}, "only the indicator tells"),
        ({"model.dropot": 0.1}, "dropot"),
        ({"model.senses": "gold"}, "given or predicted"),
        ({"model.encoder.input_dim": 3}, "leave its input size out"),
        ({"model.predicates": "gold"}, "given or found"),
        ({"train_data_path": "nowhere/ewt/train.gold_conll"}, "srl-syntax data ewt nowhere/ewt"),
    ],
)
def test_invalid_configs_are_rejected(tmp_path, overrides, message):
    with pytest.raises((ConfigurationError, InputError), match=message):
        build(experiment(overrides), tmp_path)


def test_allennlp_encoders_are_supported(tmp_path):
    overrides = {"model.encoder": {"type": "gru", "hidden_size": 5, "bidirectional": True}}
    model, _, instances = build(experiment(overrides), tmp_path)
    assert model.heads["frames"].state_dim == 10
    assert len(model.eval().label(instances[:1], ["frames"])[0].frames) == 1
