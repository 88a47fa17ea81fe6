"""The validation metrics, and the epoch that they select."""

import json
from dataclasses import replace

import pytest
import torch
from allennlp.data import Batch
from allennlp.training.metric_tracker import MetricTracker

from srl_syntax.data import Argument, Frame, Sentence
from srl_syntax.dataset_readers.fields import SentenceField, get_example
from srl_syntax.models.metrics.accumulators import Metrics
from srl_syntax.scoring import Counts
from tests.support import build, experiment, sentence_of, train

GOLD = Sentence(("Bees", "swarm"), [Frame(1, "SWARM", [Argument("ARG0", 0, 1)])])


def compute_metrics(sense, found_count):
    metrics = Metrics()
    metrics.add_frames("", GOLD, replace(GOLD, frames=[replace(GOLD.frames[0], sense=sense)]))
    metrics.found_predicates[""] += Counts(found_count, found_count, 1)
    return metrics.get_values(reset=True)


@pytest.mark.parametrize(("sense", "found_count"), [("FLY", 1), ("SWARM", 0)])
def test_senses_and_found_predicates_count_in_selecting_the_epoch(sense, found_count):
    epochs = [compute_metrics(sense, found_count), compute_metrics("SWARM", 1)]
    tracker = MetricTracker(experiment()["trainer"]["validation_metric"])
    for metrics in epochs:
        assert metrics["f1-measure-overall"] == 1
        tracker.add_metrics(metrics)
    assert tracker.best_epoch == 1


@pytest.mark.parametrize("factorization", ["sequence", "tree", "graph"])
def test_validation_reports_the_predicates_found_while_they_are_given(tmp_path, factorization):
    model, _, instances = build(experiment({}, model=factorization), tmp_path)
    head = model.eval().heads["frames"]
    sentences = list(map(sentence_of, instances))
    predicate_count = sum(len(sentence.frames) for sentence in sentences)
    logit = None

    def set_logits(_, inputs, scores):
        return replace(scores, logits=torch.full_like(scores.logits, logit))

    def run_validation():
        model(**Batch(instances).as_tensor_dict())
        return model.get_metrics(reset=True)

    head.register_forward_hook(set_logits)
    head._predicate_beam = 1
    logit = -9.0
    metrics = run_validation()
    assert (metrics["f1-measure-predicates"], metrics["f1-measure-predicates-found"]) == (1, 0)
    logit = 9.0
    metrics = run_validation()
    assert metrics["recall-predicates-found"] == 1
    assert metrics["precision-predicates-found"] == predicate_count / sum(map(len, sentences))

    for instance in instances:
        example = get_example(instance)
        partial_example = example._replace(gold=replace(example.gold, all_predicates=False))
        instance.fields["sentences"] = SentenceField(partial_example)
    assert run_validation()["precision-predicates-found"] == 1


def test_no_line_of_the_training_log_holds_a_batch(span_archive):
    log = (span_archive.parent / "out.log").read_text()
    assert "SentenceBatch(sentences=" in log and "SentenceExample(" not in log


@pytest.mark.parametrize(("factorization", "num_epochs"), [("graph", 6), ("tree", 3)])
def test_a_short_training_finds_its_predicates(tmp_path, factorization, num_epochs):
    train(experiment({"trainer.num_epochs": num_epochs}, model=factorization, tags=False), tmp_path)
    metrics = json.loads((tmp_path / "metrics.json").read_text())
    assert metrics["best_validation_f1-measure-predicates-found"] > 0.7
