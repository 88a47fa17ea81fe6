"""Score a trained model on each split, in fp32."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch

from srl_syntax.data import Sentence
from srl_syntax.dataset_readers.corpus_paths import locate_corpus
from srl_syntax.errors import InputError
from srl_syntax.formats import ReadOptions, write_corpus
from srl_syntax.labelling.labeller import Labeller
from srl_syntax.models.metrics.srl_metrics import describe_syntax_source
from srl_syntax.predictors.loading import load
from srl_syntax.scoring import Counts
from srl_syntax.scoring.analysis import breakdowns
from srl_syntax.scoring.analysis.comparison import score_in_each_style
from srl_syntax.scoring.analysis.systems import ScoredSystem, is_scored, score_system
from srl_syntax.scoring.analysis.trees import (
    compute_word_pruning_curves,
    read_treebank,
    score_trees,
)
from srl_syntax.training.study.plan import Json

_METRIC_KEYS = ("correct", "predicted", "gold", "f1")


def _serialize_counts(counts: Counts) -> Json:
    metrics = counts.to_json()
    return {key: metrics[key] for key in _METRIC_KEYS}


def _serialize_count_triple(counts: Counts) -> list[float]:
    metrics = counts.to_json()
    return [metrics["correct"], metrics["predicted"], metrics["gold"]]


def _summarize_scores(system: ScoredSystem, gold: Sequence[Sentence]) -> Json:
    """Return the argument counts of `system`, in total and by document, and its official F1."""
    return {
        **_serialize_counts(system.total_counts.arguments),
        "official": system.total_counts.official.f1,
        "documents": system.count_by_document(gold),
    }


def _read_gold(path: str, gold_trees: dict[str, Any]) -> Iterator[Sentence]:
    return read_treebank(str(locate_corpus(path)), ReadOptions(**gold_trees))


def validate_splits(
    splits: dict[str, str], treebanks: dict[str, str], gold_trees: dict[str, Any]
) -> None:
    """Raise an `InputError` if a file that `score_splits` will need is missing or malformed."""
    for name, path in splits.items():
        locate_corpus(path)
        if not sum(map(is_scored, _read_gold(treebanks.get(name, path), gold_trees))):
            raise InputError(f"the split {name} has no annotated sentence to score: {path}")


def score_splits(
    job_directory: Path,
    splits: dict[str, str],
    treebanks: dict[str, str],
    groups: str | None,
    gold_trees: dict[str, Any],
    curves: list[str],
) -> dict[str, Json]:
    """Evaluate the model in `job_directory`, and return the metrics of each split.

    Each split's predictions are written to `SPLIT.jsonl` there, for `srl-syntax analyze`. The
    other parameters are the fields of `Run` and `Plan` with the same names.
    """
    device = 0 if torch.cuda.is_available() else -1
    labeller = load(job_directory / "model" / "model.tar.gz", device, precision="fp32")
    scores = {}
    for name, path in splits.items():
        sentences = list(labeller.read(path))
        treebank = list(_read_gold(treebanks.get(name, path), gold_trees))
        predictions = labeller.label(sentences)
        write_corpus(predictions, job_directory / f"{name}.jsonl", "srl_jsonl")
        system = score_system("model", treebank, predictions)
        scores[name] = _compute_split_metrics(labeller, sentences, system, treebank, groups)
        if name in curves:
            scores[name]["pruning_curves"] = compute_word_pruning_curves(sentences)
    return scores


def _compute_split_metrics(
    labeller: Labeller,
    sentences: list[Sentence],
    system: ScoredSystem,
    treebank: list[Sentence],
    groups: str | None,
) -> Json:
    """Return the metrics of one split, given the `system` that labelled its `sentences`.

    Except on FrameNet, the sentences are labelled again with predicted predicates, for `found`.
    """
    gold = list(filter(is_scored, treebank))
    head = next(iter(labeller.model.frame_heads.values()))
    metrics = {
        "syntax": describe_syntax_source(head, system.sentences[0]),
        **_summarize_scores(system, gold),
    }
    if gold[0].style != "framenet":
        unannotated = [replace(sentence, frames=(), annotated=False) for sentence in sentences]
        predictions = labeller.label(unannotated)
        metrics["found"] = _summarize_scores(score_system("model", treebank, predictions), gold)
    if head.reads:
        metrics["tree_quality"] = score_trees(gold, system.sentences, head.reads[0])
    if styles := score_in_each_style(gold, system):
        converted = styles["span" if gold[0].style == "dependency" else "dependency"]
        metrics["converted"] = {key: converted[key] for key in _METRIC_KEYS}
    groupings: dict[str, breakdowns.Grouping] = {
        "predicate": breakdowns.group_by_predicate,
        "predicate_and_role": breakdowns.group_by_predicate_and_role,
        "distance": breakdowns.group_by_distance,
        "mirroring": breakdowns.group_by_mirroring,
    }
    if groups:
        groupings["document"] = breakdowns.group_by_document(re.compile(groups))
    metrics["breakdowns"] = {
        name: {
            group: _serialize_count_triple(row["model"])
            for group, row in breakdowns.count_by_group(gold, [system], grouping).items()
        }
        for name, grouping in groupings.items()
    }
    return metrics
