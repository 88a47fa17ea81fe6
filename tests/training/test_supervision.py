"""The annotations that a model receives from its corpus, and how the metrics report them."""

import json
from dataclasses import replace

import pytest
from allennlp.common import Params
from allennlp.data import DatasetReader

import srl_syntax
from srl_syntax.data import Argument, DependencyTree, Frame, Sentence
from srl_syntax.errors import InputError
from srl_syntax.formats import read_corpus, write_corpus
from srl_syntax.parsers.parser import Parser
from tests.support import FIXTURES, build, experiment, roles, train

SPAN_CORPUS = FIXTURES / "dev.gold_conll"
DEPENDENCY_CORPUS = FIXTURES / "dev.conllu"


@Parser.register("chain")
class ChainParser(Parser):
    layers = ("dependencies",)

    def parse(self, sentences):
        trees = (DependencyTree(range(len(s)), ["dep"] * len(s), "predicted") for s in sentences)
        return [{"dependencies": tree} for tree in trees]


def create_config_with_parser(overrides=None, **options):
    parsers = [{"type": "chain"}]
    return experiment(overrides, corpus="toy_dependency", encoder="gcn", parsers=parsers, **options)


def test_gold_tags_with_predicted_trees_raise(tmp_path):
    with pytest.raises(InputError, match="these tags are gold, and no parser gives tags"):
        build(create_config_with_parser(), tmp_path)


def test_predicted_lemmas_replace_gold_lemmas(tmp_path):
    gold = [
        replace(s, lemmas=("SECRET",) * len(s), source=None) for s in read_corpus(DEPENDENCY_CORPUS)
    ]
    write_corpus(gold, tmp_path / "a", "srl_jsonl")
    params = create_config_with_parser({"train_data_path": str(tmp_path / "a")}, tags=False)
    _, _, instances = build(params, tmp_path)
    assert [token.lemma_ for token in instances[0]["tokens"]][1:3] == ["farmer", "sell"]
    assert instances[0]["sentences"].example.lemmas[2] == "sell"


@pytest.mark.parametrize(
    ("tags", "expected_syntax"), [(False, "predicted"), (True, "gold-and-predicted")]
)
def test_metrics_report_explicitly_requested_gold_tags(tmp_path, tags, expected_syntax):
    params = create_config_with_parser(
        {"dataset_reader.tags": "gold", "trainer.num_epochs": 1}, tags=tags
    )
    archive = train(params, tmp_path)
    assert (
        json.loads((tmp_path / "metrics.json").read_text())[f"validation_syntax-{expected_syntax}"]
        == 1
    )
    assert tags or srl_syntax.load(archive).predict("Owls hunt.")["syntax"] == "predicted"


@pytest.mark.parametrize("parsers", [[], [{"type": "lemmatizer"}]])
def test_conll2005_trees_have_undeclared_provenance(tmp_path, parsers):
    write_corpus(read_corpus(SPAN_CORPUS), tmp_path / "a", "conll2005")
    settings = experiment(corpus="conll2005", encoder="gcn", parsers=parsers)["dataset_reader"]
    instances = DatasetReader.from_params(Params(settings.as_dict())).read(tmp_path / "a")
    assert {
        instance["sentences"].example.sentence.constituents.syntax for instance in instances
    } == {None}


@pytest.mark.parametrize("model", ["sequence", "graph"])
def test_two_spellings_of_a_role_are_one_class(tmp_path, model):
    def create_sentence(*names):
        arguments = (Argument(names[0], 0, 1), Argument(names[1], 2, 3))
        return Sentence(
            ("Owls", "hunt", "today"), [Frame(1, "hunt.01", arguments)], tags=("X",) * 3
        )

    write_corpus([create_sentence("ARG0", "ARGM-TMP")], tmp_path / "d/a", "srl_jsonl")
    write_corpus([create_sentence("A0", "AM-TMP")], tmp_path / "d/b", "srl_jsonl")
    params = experiment({"train_data_path": str(tmp_path / "d")}, model=model)
    srl_model, _, instances = build(params, tmp_path)
    assert sorted(srl_model.heads["frames"].labels) == ["ARG0", "ARGM-TMP", "V"]
    first, second = (
        srl_model.eval().forward_on_instances([instance])[0]["loss"] for instance in instances
    )
    assert first == pytest.approx(second)


@pytest.mark.parametrize("model", ["sequence", "graph"])
def test_czech_senses_and_double_roles(tmp_path, model):
    def create_sentence(word, sense):
        arguments = (Argument("ACT", 0, 1), Argument("PAT", 0, 1), Argument("TWHEN", 2, 3))
        words = ("oni", word, "dnes")
        return Sentence(words, [Frame(1, sense, arguments)], words, style="dependency")

    corpus = [
        create_sentence("myje", "v-w12f1"),
        create_sentence("potká", "v-w9f2"),
        create_sentence("mytí", "mytí"),
    ]
    write_corpus(corpus * 8, path := tmp_path / "a", "conll2009")
    paths = dict.fromkeys(("train_data_path", "validation_data_path"), str(path))
    params = experiment(paths, corpus="toy_dependency", model=model, tags=False)
    (predicted,) = srl_syntax.load(train(params, tmp_path / "run")).label(
        [create_sentence("Čtení", None)]
    )
    assert predicted.frames[0].sense == "Čtení"
    assert roles(predicted.frames[0]) == roles(corpus[0].frames[0])


def test_malformed_frame_file_is_logged_and_skipped(write, tmp_path, caplog):
    write("frames/bad.xml", "<frameset><roleset id='bad.01'></frameset>")
    roleset = "<roleset id='hunt.07'><alias>hunt</alias></roleset>"
    write("frames/hunt.xml", f"<frameset>{roleset}</frameset>")
    model, _, _ = build(experiment({"vocabulary.frame_files": str(tmp_path / "frames")}), tmp_path)
    assert "hunt.07" in model.vocab.get_token_to_index_vocabulary("frames_senses")
    assert "bad.xml:1: not well-formed XML" in caplog.text
