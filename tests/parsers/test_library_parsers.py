"""The spaCy and NLTK parsers, on small models that the tests create."""

import json
import os
import subprocess
import sys

import pytest
import spacy
from allennlp.common.checks import ConfigurationError

import srl_syntax
from srl_syntax.formats import read_corpus, write_corpus
from srl_syntax.parsers.spacy_parser import SpacyParser
from tests import support
from tests.support import FIXTURES

DEV = FIXTURES / "dev.gold_conll"


@pytest.fixture(scope="module")
def pipeline(tmp_path_factory):
    """The path of a spaCy pipeline trained on one sentence, with non-UD relations."""
    from spacy.training import Example

    spacy.util.fix_random_seed(0)
    nlp = spacy.blank("en")
    nlp.add_pipe("tagger")
    nlp.add_pipe("parser", config={"min_action_freq": 1})
    gold = {"tags": ["NNS", "VBP", "NNS"], "heads": [1, 1, 1], "deps": ["sb", "ROOT", "oa"]}
    examples = [Example.from_dict(nlp.make_doc("Owls hunt voles"), gold)]
    optimizer = nlp.initialize(lambda: examples)
    for _ in range(30):
        nlp.update(examples, sgd=optimizer)
    nlp.to_disk(directory := tmp_path_factory.mktemp("spacy"))
    return str(directory)


def test_spacy_preserves_tokens_and_sentence_boundaries(pipeline):
    parser = SpacyParser(pipeline)
    trained, unusual = parser.parse(
        [["Owls", "hunt", "voles"], ["Do n't", "", ".", "Owls", "hunt"]]
    )
    assert parser.layers == ("tags", "dependencies")
    assert (trained["tags"], trained["dependencies"].heads) == (["NNS", "VBP", "NNS"], (2, 0, 2))
    assert (len(unusual["tags"]), unusual["dependencies"].heads.count(0)) == (5, 1)


@pytest.mark.skipif(not spacy.util.is_package("en_core_web_sm"), reason="no en_core_web_sm")
def test_published_pipeline_also_predicts_lemmas(tmp_path):
    (layers,) = SpacyParser(serialization_dir=str(tmp_path)).parse([["She", "sold", "horses"]])
    assert (layers["tags"], layers["lemmas"]) == (["PRP", "VBD", "NNS"], ["she", "sell", "horse"])
    assert layers["dependencies"].relations == ("nsubj", "ROOT", "dobj")


def test_parser_with_another_label_scheme_is_rejected(pipeline, gcn_archive, tmp_path):
    overrides = {"dataset_reader.parsers": [{"type": "spacy", "pipeline": pipeline}]}
    with pytest.raises(ConfigurationError, match=r"dependencies in another scheme.* has ROOT"):
        srl_syntax.load(gcn_archive, overrides=overrides)
    params = support.experiment(overrides, corpus="toy_dependency", encoder="gcn")
    with pytest.raises(ConfigurationError, match="another scheme"):
        support.train(params, tmp_path)


def test_corpus_without_trees_trains_on_predicted_trees(pipeline, cli, tmp_path):
    write_corpus(read_corpus(DEV), data := tmp_path / "data", "propbank")
    overrides = {"dataset_reader.parsers": [{"type": "spacy", "pipeline": pipeline}]}
    overrides |= {"train_data_path": str(data), "validation_data_path": str(data)}
    overrides["trainer.num_epochs"] = 1
    params = support.experiment(overrides, encoder="gcn", trees="dependency", tags=False)
    archive = support.train(params, tmp_path / "run")
    metrics = json.loads(archive.with_name("metrics.json").read_text())
    assert metrics["validation_syntax-predicted"] == 1
    assert srl_syntax.load(archive).predict("Owls hunt voles")["deprels"] == ["sb", "ROOT", "oa"]


def test_missing_pipeline_error_gives_the_install_command(cli):
    status, _, errors = cli("parse", DEV, "-", "--parser", "spacy:xx_none_sm")
    assert status == 1 and "python -m spacy download xx_none_sm" in errors


def test_nltk_lemmatizes_by_tag(write):
    corpus = write("in.jsonl", '{"words": ["Saws", "saw", "Owls"]}')
    code = (
        "import nltk, os, sys; nltk.data.path[:] = [os.environ['NLTK_DATA']]\n"
        "from srl_syntax.commands.main import run; run()"
    )

    def run_parser():
        command = [sys.executable, "-c", code, "parse", corpus, "-", "--parser", "nltk"]
        environment = {**os.environ, "NLTK_DATA": str(corpus.parent)}
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    assert "python -m nltk.downloader" in run_parser().stderr
    tags = {"Saws": "NNS", "saw": "VBD", "Owls": "NNP"}
    name = "averaged_perceptron_tagger_eng"
    for part, content in {"weights": {}, "tagdict": tags, "classes": [*tags.values()]}.items():
        write(f"taggers/{name}/{name}.{part}.json", json.dumps(content))
    files = {"lexnames": "00 noun.all 1\n", "index.sense": "", "verb.exc": "saw see\n"}
    files |= {"index.noun": "saw n 1 0 1 0 0\n", "index.verb": "see v 1 0 1 0 0\n"}
    for word_class in ("noun", "verb", "adj", "adv"):
        files = (
            dict.fromkeys((f"index.{word_class}", f"data.{word_class}", f"{word_class}.exc"), "")
            | files
        )
    for file, content in files.items():
        write(f"corpora/wordnet/{file}", content)
    result = run_parser()
    assert result.returncode == 0, result.stderr
    item = json.loads(result.stdout)
    assert (item["pos"], item["lemmas"]) == ([*tags.values()], ["saw", "see", "Owls"])
