"""The `allennlp` command, run in subprocesses."""

import json
import time

import pytest
from allennlp.commands.evaluate import evaluate_from_archive

from srl_syntax.data import Sentence
from srl_syntax.formats import read_corpus, write_corpus
from tests.support import FIXTURES, experiment

CONFIG = "training_config/quickstart.jsonnet"
DEV = FIXTURES / "dev.gold_conll"


@pytest.mark.slow
def test_killed_training_recovers_and_predicts(allennlp, cli, write, tmp_path):
    serialization_dir = tmp_path / "run"
    overrides = {
        "trainer.num_epochs": 6,
        "trainer.checkpointer.save_every_num_batches": 3,
        "data_loader.batch_size": 1,
    }
    train = (
        "train",
        CONFIG,
        "-s",
        serialization_dir,
        "-o",
        json.dumps(overrides),
        "--include-package",
        "srl_syntax",
    )
    process = allennlp(*train, wait=False)
    while not list(serialization_dir.glob("model_state_e1_b[1-9]*.th")):
        assert process.poll() is None
        time.sleep(0.01)
    process.kill()
    process.wait()
    first_epoch_mtime = (serialization_dir / "metrics_epoch_0.json").stat().st_mtime_ns
    assert not (serialization_dir / "model.tar.gz").exists()

    allennlp(*train, "--recover")
    assert json.loads((serialization_dir / "metrics.json").read_text())["epoch"] == 5
    assert (serialization_dir / "metrics_epoch_0.json").stat().st_mtime_ns == first_epoch_mtime

    archive = serialization_dir / "model.tar.gz"
    system = tmp_path / "system"
    allennlp("evaluate", archive, DEV, "--output-file", tmp_path / "metrics.json")
    flags = ("--use-dataset-reader", "--predictor", "srl_conll", "--output-file", system)
    allennlp("predict", archive, DEV, *flags)
    evaluated_f1 = json.loads((tmp_path / "metrics.json").read_text())["f1-measure-overall"]
    assert (
        json.loads(cli("score", DEV, system, "--json")[1])["official"]["f1"] == evaluated_f1 > 0.3
    )

    requests = write("in.jsonl", '\ufeff{"sentence": "Zoë cut it."}\r\n\r\n{"words": []}')
    allennlp("predict", archive, requests, "--output-file", system, "--silent")
    words = [json.loads(line)["words"] for line in system.read_text().splitlines()]
    assert words == [["Zoë", "cut", "it", "."], []]


@pytest.mark.parametrize(
    "model", [pytest.param("sequence", marks=pytest.mark.whole_grid), "tree", "graph"]
)
@pytest.mark.slow
def test_distributed_metrics_equal_single_process_metrics(allennlp, tiny_encoders, tmp_path, model):
    train = tmp_path / "train"
    dev = tmp_path / "dev"
    serialization_dir = tmp_path / "run"
    # The shortest sentences of both shards make a batch that has no predicate.
    without_predicates = [Sentence(("Page",))] * 9
    write_corpus(
        [*without_predicates, *read_corpus(FIXTURES / "train.gold_conll")], train, "srl_jsonl"
    )
    # One process gets five sentences in two batches, and the other four in one.
    write_corpus(list(read_corpus(DEV))[:9], dev, "propbank")
    overrides = {"train_data_path": str(train), "validation_data_path": str(dev)}
    overrides |= {"distributed": {"cuda_devices": [-1, -1]}, "trainer.num_epochs": 12}
    # The tree model also has a tuned encoder, mixed precision and averaged weights.
    options = {"tags": False}
    if model == "tree":
        options = {"function": "transformer", "words": str(tiny_encoders["bert"])}
        overrides |= {"model.training_precision": "bf16", "trainer.optimizer.lr": 0.02}
    config = experiment(overrides, model=model, **options)
    del config["trainer"]["cuda_device"]
    config.to_file(tmp_path / "config.json")
    allennlp("train", tmp_path / "config.json", "-s", serialization_dir)
    distributed_metrics = json.loads((serialization_dir / "metrics.json").read_text())
    single_process_metrics = evaluate_from_archive(serialization_dir / "model.tar.gz", str(dev))
    assert 0 < single_process_metrics["f1-measure-overall"] < 1
    for key in set(single_process_metrics) - {"loss"}:
        assert distributed_metrics[f"best_validation_{key}"] == pytest.approx(
            single_process_metrics[key]
        ), key
