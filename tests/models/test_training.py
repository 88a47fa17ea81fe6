"""Batches, senses, metrics and archives."""

import json
import random
import shutil
import subprocess
import sys
import tarfile
from dataclasses import replace

import pytest
import torch
from allennlp.commands.evaluate import evaluate_from_archive
from allennlp.data import DatasetReader
from allennlp.models import load_archive

import srl_syntax
from srl_syntax.data import Frame, Sentence
from srl_syntax.dataset_readers import by_format
from srl_syntax.dataset_readers.samplers import CostBatchSampler
from srl_syntax.dataset_readers.srl_reader import SrlReader
from srl_syntax.errors import InputError
from srl_syntax.formats import FORMATS, read_corpus, write_corpus
from srl_syntax.modules.nn.precision import get_fast_precisions
from srl_syntax.modules.transformer.packed_bert import PackedBert
from tests.formats.test_dependency_formats import CONLL2009
from tests.support import FIXTURES, experiment, train

SPAN_CORPUS, DEPENDENCY_CORPUS = FIXTURES / "dev.gold_conll", FIXTURES / "dev.conllu"


def build_config(path, overrides=None, **arguments):
    paths = {"train_data_path": str(path), "validation_data_path": str(path)}
    return experiment({**paths, **(overrides or {})}, **arguments)


@pytest.mark.parametrize("format", sorted(set(FORMATS) - {"finnish_propbank", "conllu"}))
def test_the_quickstart_trains_on_any_format(tmp_path, format):
    original = DEPENDENCY_CORPUS if format in ("conll2008", "conll2009") else SPAN_CORPUS
    write_corpus(read_corpus(original), tmp_path / "data", format)
    overrides = {"trainer.num_epochs": 1, "dataset_reader.type": format}
    archive = train(build_config(tmp_path / "data", overrides, tags=False), tmp_path / "run")
    result = srl_syntax.load(archive).predict_json({"words": ["She", "gave"], "predicates": [1]})
    assert result["verbs"][0]["sense"] == "give.01"


def test_each_format_has_its_reader():
    readers = {name: DatasetReader.by_name(name) for name in FORMATS}
    assert {name: reader.format for name, reader in readers.items()} == {n: n for n in FORMATS}
    with pytest.raises(InputError, match="looks like propbank, but conll2012 is needed"):
        list(by_format.Conll2012Reader().read(SPAN_CORPUS))


class TestSyntaxSourceIsReported:
    def test_missing_trees_raise_or_are_counted(self, write, caplog):
        path = write("alone.gold_conll", SPAN_CORPUS.read_bytes())
        with pytest.raises(InputError, match=r"alone.gold_conll:1: .* lacks: dependencies"):
            list(SrlReader(trees="dependency").read(path))
        assert len(list(SrlReader(trees="dependency", missing_trees="flat").read(path))) == 10
        assert "given a flat tree, as they have none: 10" in caplog.text

    def test_gold_trees_are_rejected_if_predicted_syntax_is_required(self):
        with pytest.raises(InputError, match="asks for predicted syntax, but this tree is gold"):
            list(SrlReader(trees="dependency", syntax="predicted").read(DEPENDENCY_CORPUS))

    def test_metrics_report_the_syntax_source(self, gcn_archive, span_archive, write):
        def get_syntax_metrics(archive, path, **overrides):
            metrics = evaluate_from_archive(archive, str(path), cmd_overrides=overrides)
            return {key: value for key, value in metrics.items() if key.startswith("syntax")}

        gold_and_predicted = write("both", CONLL2009.replace("ACT|PAT|ACT", "A0"))
        assert get_syntax_metrics(gcn_archive, gold_and_predicted) == {"syntax-predicted": 1}
        assert get_syntax_metrics(
            gcn_archive, gold_and_predicted, **{"dataset_reader.syntax": "gold"}
        ) == {"syntax-gold": 1}
        rows = [line.split("\t") for line in DEPENDENCY_CORPUS.read_text().split("\n")]
        unparsed = "\n".join("\t".join([*r[:6], "_", "_", *r[8:]] if r[1:] else r) for r in rows)
        flat_overrides = {"dataset_reader.missing_trees": "flat"}
        assert get_syntax_metrics(gcn_archive, write("bare", unparsed), **flat_overrides) == {
            "syntax-flat": 1
        }
        assert get_syntax_metrics(span_archive, SPAN_CORPUS) == {"syntax-none": 1}

    @pytest.mark.parametrize(
        ("format", "columns"), [("propbank", (6, 7)), ("conll2012", (6, 7)), ("conll2005", (4, 5))]
    )
    def test_gold_lemma_and_sense_columns_do_not_affect_predictions(
        self, span_archive, tmp_path, format, columns
    ):
        write_corpus(read_corpus(SPAN_CORPUS), tmp_path / "whole", format)
        rows = [line.split() for line in (tmp_path / "whole").read_text().splitlines()]
        for row in rows:
            if len(row) > 5 and row[columns[1]] != "-":
                for column in columns:
                    row[column] = "blank"
        (tmp_path / "blank").write_text("\n".join(map(" ".join, rows)))
        original, masked = (list(read_corpus(tmp_path / name)) for name in ("whole", "blank"))
        predictor = srl_syntax.load(span_archive)
        assert original != masked
        assert predictor.label(original) == predictor.label(masked)


def test_batches_are_bounded_by_cost():
    rng, reader = random.Random(0), SrlReader()
    sizes = [(rng.randint(3, 12), rng.randint(0, 3)) for _ in range(63)] + [(400, 30)]
    sentences = [Sentence(("a",) * n, [Frame(i) for i in range(p)]) for n, p in sizes] * 5
    instances = [reader.text_to_instance(sentence) for sentence in sentences]
    batches = list(CostBatchSampler(batch_size=64, max_cost=1000).get_batch_indices(instances))
    assert sorted(index for batch in batches for index in batch) == list(range(320))
    for batch in batches:
        members = [sentences[index] for index in batch]
        cost = max(map(len, members)) * sum(len(sentence.frames) for sentence in members)
        assert len(batch) <= 64 and (cost <= 1000 or len(batch) == 1)
    assert len(batches) < 15


@pytest.mark.skipif(sys.platform != "linux", reason="the limits assume Linux's ru_maxrss")
@pytest.mark.slow
def test_prediction_memory_is_bounded_and_does_not_grow(span_archive):
    code = """if True:
        import resource, sys, srl_syntax
        predictor = srl_syntax.load(sys.argv[1])
        short = {"words": ["Owls", "hunt", "voles"], "predicates": [1]}
        predictor.predict_json(short)
        for step in range(30):
            if step in (0, 10, 29):
                print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024)
            long = {"words": ["hunt"] * (400 - step), "predicates": list(range(0, 360, 3))}
            results = predictor.predict_batch_json([short] * 63 + [long])
            assert [len(result["verbs"]) for result in results] == [1] * 63 + [120]
            assert {len(verb["tags"]) for verb in results[-1]["verbs"]} == {400 - step}
    """
    # The shell's fork keeps the child from starting with this process's peak RSS.
    command = ["sh", "-c", '"$@"; exit $?', "sh", sys.executable, "-c", code, span_archive]
    initial_mb, warm_mb, final_mb = map(int, subprocess.check_output(command).split())
    assert 0 < initial_mb <= warm_mb <= final_mb
    assert warm_mb - initial_mb < 300
    assert final_mb - warm_mb < 50


def test_unseen_labels_count_as_false_negatives(gcn_archive, span_archive, write):
    dependency_text = (
        DEPENDENCY_CORPUS.read_text().replace("ARG0", "ARG9").replace("\tdet\t", "\tnovel\t")
    )
    span_text = SPAN_CORPUS.read_text().replace("ARG0", "ARG9").replace("(NP", "(NOVEL")
    for archive, text in ((gcn_archive, dependency_text), (span_archive, span_text)):
        metrics = evaluate_from_archive(archive, str(write("unseen", text)), batch_size=3)
        assert 0.3 < metrics["recall-arguments"] <= 17 / 27


def test_span_model_rejects_dependency_corpus(span_archive):
    with pytest.raises(InputError, match="labels in span style, but this is dependency style"):
        evaluate_from_archive(span_archive, str(DEPENDENCY_CORPUS))


def test_archive_supports_given_and_predicted_predicates(span_archive, tmp_path):
    gold = list(read_corpus(FIXTURES / "train.gold_conll"))
    write_corpus([replace(s, frames=s.frames[:1]) for s in gold], tmp_path / "part", "propbank")
    options = {"input_file": str(tmp_path / "part"), "predictions_output_file": str(tmp_path / "p")}
    given_metrics = evaluate_from_archive(span_archive, **options)
    predicted_metrics = evaluate_from_archive(
        span_archive, **options, cmd_overrides={"model.predicates": "found"}
    )
    assert (
        given_metrics["f1-measure-predicates"]
        == 1
        > predicted_metrics["f1-measure-predicates"]
        > 0.7
    )
    assert predicted_metrics["precision-overall"] < given_metrics["precision-overall"] - 0.1
    assert "verbs" in json.loads((tmp_path / "p").read_text().splitlines()[0])["labelled"][0]


@pytest.mark.slow
def test_model_overfits_twenty_sentences_and_archive_is_self_contained(tiny_encoders, tmp_path):
    work_directory = tmp_path / "work"
    shutil.copytree(tiny_encoders["roberta"], work_directory / "encoder")
    sentences = list(read_corpus(FIXTURES / "train.gold_conll"))[:20]
    write_corpus(sentences, work_directory / "data", "propbank")
    params = build_config(
        work_directory / "data",
        {"trainer.num_epochs": 90},
        words=str(work_directory / "encoder"),
        tags=False,
    )
    archive = train(params, work_directory / "run")
    assert (
        evaluate_from_archive(archive, str(work_directory / "data"))["f1-measure-overall"] >= 0.97
    )
    expected = srl_syntax.load(archive).predict("The baker sold two loaves.")
    moved_archive = shutil.move(archive, tmp_path / "moved.tar.gz")
    shutil.rmtree(work_directory)
    code = (
        "import json, sys; from allennlp.models import load_archive; "
        "from allennlp.predictors import Predictor; "
        "predictor = Predictor.from_archive(load_archive(sys.argv[1])); "
        "print(json.dumps(predictor.predict('The baker sold two loaves.')))"
    )
    output = subprocess.check_output([sys.executable, "-c", code, moved_archive], cwd=tmp_path)
    assert expected["verbs"] and json.loads(output) == expected


@pytest.mark.parametrize("family", ["xlm-roberta", "albert", "modernbert", "xlnet", "electra"])
def test_each_encoder_family_trains_with_the_same_config(tiny_encoders, tmp_path, family):
    params = build_config(
        SPAN_CORPUS, {"trainer.num_epochs": 1}, words=str(tiny_encoders[family]), fine_tune=True
    )
    model = load_archive(train(params, tmp_path)).model
    encoder = model.backbone.pretrained.encoder
    if family == "xlm-roberta":
        assert isinstance(encoder, PackedBert)
    else:
        assert encoder.model.config.model_type == family
    best_state = torch.load(tmp_path / "best.th")
    assert all(torch.equal(best_state[name], value) for name, value in model.named_parameters())


@pytest.mark.slow
def test_fine_tuned_bert_predicts_without_importing_transformers(tiny_encoders, tmp_path):
    config = experiment(function="transformer", words=str(tiny_encoders["bert"]))
    config["trainer"].pop("learning_rate_scheduler", None)
    config["validation_data_path"] = config["train_data_path"]
    config["trainer"]["num_epochs"] = 30
    archive = train(config, tmp_path)
    code = (
        "import sys, srl_syntax\n"
        "item = {'words': 'Owls hunt voles at night .'.split(), 'predicates': [1]}\n"
        "for precision in ('fp32', 'bf16', 'int8'):\n"
        "    predictor = srl_syntax.load(sys.argv[1], precision=precision)\n"
        "    print(predictor.predict_json(item)['verbs'][0]['arguments'][0]['score'])\n"
        "assert 'transformers' not in sys.modules"
    )
    scores = list(
        map(float, subprocess.check_output([sys.executable, "-c", code, archive]).split())
    )
    # A precision without a fast kernel runs as fp32.
    assert len(set(scores)) == 1 + len(get_fast_precisions(torch.device("cpu")))
    assert scores == pytest.approx([scores[0]] * 3, abs=0.05)


def test_archive_with_newer_format_version_is_rejected(span_archive, tmp_path):
    with tarfile.open(span_archive) as archive:
        archive.extractall(tmp_path, filter="data")
    weights = torch.load(tmp_path / "weights.th")
    torch.save({**weights, "archive_version": torch.tensor(3)}, tmp_path / "weights.th")
    with pytest.raises(InputError, match=r"format version 3.*upgrade srl-syntax"):
        load_archive(tmp_path)
