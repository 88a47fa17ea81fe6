"""Accumulators for the training and validation metrics."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import torch.distributed as dist
from allennlp.common.util import is_distributed

from srl_syntax.data import Sentence
from srl_syntax.errors import InputError
from srl_syntax.scoring import Counts, Scorer, ScorerCounts, create_scorer

# The fraction of gold arguments whose role is in the head's vocabulary. It is validated, and not
# reported.
KNOWN_ROLES = "known-roles"


class Ratios:
    """Named ratios, whose numerators and denominators are summed over batches and processes.

    Args:
        others: Accumulators whose counts initialize this one.
    """

    def __init__(self, others: Iterable["Ratios"] = ()) -> None:
        self._counts: dict[str, tuple[float, float]] = {}
        self._category_counts: Counter[tuple[str, str]] = Counter()
        for other in others:
            self.update(other)

    def add(self, name: str, numerator: float, denominator: float) -> None:
        """Add to the numerator and the denominator of the ratio `name`."""
        total_numerator, total_denominator = self._counts.get(name, (0, 0))
        self._counts[name] = total_numerator + numerator, total_denominator + denominator

    def count_category(self, name: str, category: str) -> None:
        """Count one occurrence of `category`. The metric `NAME-CATEGORY` is its frequency."""
        self._category_counts[name, category] += 1

    def update(self, other: "Ratios", prefix: str = "") -> None:
        """Add the counts of `other`, with `prefix` before each name."""
        for name, counts in other._counts.items():
            self.add(prefix + name, *counts)
        for (name, category), count in other._category_counts.items():
            self._category_counts[prefix + name, category] += count

    def get_values(self) -> dict[str, float]:
        """Return the ratios sorted by name, without those whose denominator is 0."""
        values = {
            name: numerator / denominator
            for name, (numerator, denominator) in self._counts.items()
            if denominator
        }
        totals: Counter[str] = Counter()
        for (name, _), count in self._category_counts.items():
            totals[name] += count
        for (name, category), count in self._category_counts.items():
            values[f"{name}-{category}"] = count / totals[name]
        return dict(sorted(values.items()))


def get_metric_prefix(corpus_name: str) -> str:
    """Return the prefix of a corpus's metric names. The first corpus has no name and no prefix."""
    return f"{corpus_name}-" if corpus_name else ""


class _ProcessCounts(NamedTuple):
    """The counts of one process. The mappings are by corpus name."""

    ratios: Ratios
    scorer_counts: dict[str, ScorerCounts]
    found_predicates: defaultdict[str, Counts]


class Metrics:
    """The counts since the last reset. Frames are scored as by `srl-syntax score`.

    Attributes:
        ratios: The metrics that are a ratio of two counts.
        found_predicates: By corpus name, the counts of predicate identification.
    """

    def __init__(self) -> None:
        self._reset()

    def _reset(self) -> None:
        self.ratios = Ratios()
        self.found_predicates: defaultdict[str, Counts] = defaultdict(Counts)
        self._scorers: dict[str, Scorer] = {}

    def add_frames(self, corpus_name: str, gold: Sentence, predicted: Sentence) -> None:
        """Score the frames of `predicted` against `gold` with the corpus's official scorer."""
        if corpus_name not in self._scorers:
            self._scorers[corpus_name] = create_scorer(gold)
        self._scorers[corpus_name].add(gold, predicted)

    def get_values(self, reset: bool) -> dict[str, float]:
        """Return the metrics by name.

        Args:
            reset: Whether to add the detailed scores, sum over all processes, and clear the counts.
                Processes may run different numbers of batches, so they synchronize only here.
        """
        process_counts = self._gather_counts(all_processes=reset and is_distributed())
        corpus_names = (name for counts in process_counts for name in counts.scorer_counts)
        metrics: dict[str, float] = {}
        for corpus_name in dict.fromkeys(corpus_names):
            scorer_counts = ScorerCounts.merge(
                counts.scorer_counts.get(corpus_name, ScorerCounts()) for counts in process_counts
            )
            scores = _get_f1_scores("overall", scorer_counts.official)
            if reset:
                found_predicates = sum(
                    (counts.found_predicates[corpus_name] for counts in process_counts), Counts()
                )
                scores |= _get_detailed_scores(scorer_counts, found_predicates)
            prefix = get_metric_prefix(corpus_name)
            metrics |= {prefix + name: value for name, value in scores.items()}
        if reset:
            self._reset()
        for name, value in Ratios(counts.ratios for counts in process_counts).get_values().items():
            if not name.endswith(KNOWN_ROLES):
                metrics[name] = value
            elif reset and not value:
                raise InputError(
                    "the model has none of the roles in the data that it is evaluated on; "
                    "to add them, fine-tune it with `start_from`"
                )
        return metrics

    def _gather_counts(self, all_processes: bool) -> list[_ProcessCounts]:
        """Return the counts of this process, or with `all_processes` those of each process."""
        scorer_counts = {name: scorer.total_counts for name, scorer in self._scorers.items()}
        local_counts = _ProcessCounts(self.ratios, scorer_counts, self.found_predicates)
        if not all_processes:
            return [local_counts]
        process_counts = [local_counts] * dist.get_world_size()
        dist.all_gather_object(process_counts, local_counts)
        return process_counts


def _get_detailed_scores(counts: ScorerCounts, found_predicates: Counts) -> dict[str, float]:
    return {
        **_get_f1_scores("arguments", counts.arguments),
        **_get_f1_scores("predicates-found", found_predicates),
        "f1-measure-predicates": counts.predicates.f1,
        "f1-measure-combined": (counts.arguments + counts.senses + found_predicates).f1,
        "sense-accuracy": counts.rolesets.recall,
    }


def _get_f1_scores(name: str, counts: Counts) -> dict[str, float]:
    return {
        f"precision-{name}": counts.precision,
        f"recall-{name}": counts.recall,
        f"f1-measure-{name}": counts.f1,
    }
