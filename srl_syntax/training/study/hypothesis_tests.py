"""Test a plan's claims, allowing for the sampling variance of seeds and documents."""

from collections import Counter
from statistics import fmean

from srl_syntax.scoring.analysis.intervals import (
    Estimate,
    compute_margin_of_error,
    estimate_contrast,
)
from srl_syntax.training.study.metric_lookup import get_score_record
from srl_syntax.training.study.plan import Claim, Contrast, Json
from srl_syntax.training.study.run_statistics import RunStatistics

_ABOVE, _INCONCLUSIVE, _BELOW = "above", "inconclusive", "below"


class HypothesisTester:
    """Estimates contrasts with confidence intervals from `statistics`, and tests claims."""

    def __init__(self, statistics: RunStatistics) -> None:
        self._statistics = statistics

    def needs_two_splits(self, contrast: Contrast) -> bool:
        """Return whether every run of `contrast` has scores, but a seed lacks document counts."""
        return _lacks_document_counts(self._get_document_counts(contrast))

    def estimate_by_split(
        self, contrast: Contrast, comparison_count: int = 1
    ) -> dict[str, Estimate | None]:
        """Estimate `contrast` on each split that must agree.

        Without counts by document, only the variance between seeds is known. Agreement on a second
        split then substitutes for the variance between documents.

        Args:
            contrast: The difference between runs to estimate.
            comparison_count: The number of simultaneous intervals, for the Bonferroni correction.

        Returns:
            The estimate for each split, or `None` where one of the runs has no score.
        """
        weights = _compute_run_weights(contrast)
        split = contrast.split or self._statistics.default_split
        counts_by_run = self._get_document_counts(contrast)
        if not all(counts_by_run):
            return {split: None}
        if _lacks_document_counts(counts_by_run):
            dev_split = split.replace("test", "dev") if "test" in split else "dev"
            splits = (dev_split, split) if dev_split != split else ("dev", "test")
            return {
                name: self._estimate_from_seeds(weights, contrast.score, name, comparison_count)
                for name in splits
            }
        documents = sorted(
            {name for run_counts in counts_by_run for counts in run_counts for name in counts}
        )
        terms = []
        for weight, run_counts in zip(weights.values(), counts_by_run, strict=True):
            # Shape: (num_seeds, num_documents, 3), with the correct, predicted and gold counts.
            table = [[counts.get(name, (0, 0, 0)) for name in documents] for counts in run_counts]
            terms.append((weight, table))
        seed_variance = self._statistics.estimate_seed_variance(contrast.score, split)
        return {split: estimate_contrast(terms, comparison_count, seed_variance)}

    def evaluate_claim(self, claim: Claim) -> str:
        """Return "holds", "does not hold" or "cannot tell".

        The claim holds if every interval is above its bound. It does not hold if any contrast is
        below its bound on all of its splits.
        """
        outcomes = set()
        for contrast in claim.contrasts:
            estimates = self.estimate_by_split(contrast, len(claim.contrasts)).values()
            split_outcomes = {_compare_to_bound(estimate, contrast.above) for estimate in estimates}
            outcomes.add(split_outcomes.pop() if len(split_outcomes) == 1 else _INCONCLUSIVE)
        if _BELOW in outcomes:
            return "does not hold"
        return "holds" if outcomes == {_ABOVE} else "cannot tell"

    def _get_document_counts(self, contrast: Contrast) -> list[list[Json]]:
        """Return the counts by document, or `{}`, for each seed of each run of `contrast`."""
        return [
            [
                get_score_record(row, contrast.score).get("documents") or {}
                for row in self._statistics.get_rows(run_name, contrast.split)
            ]
            for run_name in _compute_run_weights(contrast)
        ]

    def _estimate_from_seeds(
        self, weights: Counter[str], score: str, split: str, comparison_count: int
    ) -> Estimate | None:
        """Estimate a weighted sum of mean scores, with an interval that covers only the seeds."""
        terms = [
            (weight, self._statistics.compute_seed_scores(run_name, score, split))
            for run_name, weight in weights.items()
        ]
        if not all(scores for _, scores in terms):
            return None
        variance, degrees_of_freedom = self._statistics.estimate_seed_variance(score, split)
        variance *= sum(weight**2 / len(scores) for weight, scores in terms)
        value = sum(weight * fmean(scores) for weight, scores in terms)
        margin = compute_margin_of_error(variance, degrees_of_freedom, comparison_count)
        return Estimate(value, margin)


def _lacks_document_counts(counts_by_run: list[list[Json]]) -> bool:
    """Return whether every run has a completed seed, but some seed has no counts by document."""
    return all(counts_by_run) and not all(all(run_counts) for run_counts in counts_by_run)


def _compute_run_weights(contrast: Contrast) -> Counter[str]:
    """Return each run's coefficient in `contrast`."""
    weights = Counter(contrast.plus)
    weights.subtract(contrast.minus)
    return weights


def _compare_to_bound(estimate: Estimate | None, bound: float) -> str:
    """Return whether the interval of `estimate` is above `bound`, below it, or inconclusive."""
    if estimate is None or abs(estimate.value - bound) <= estimate.margin:
        return _INCONCLUSIVE
    return _ABOVE if estimate.value > bound else _BELOW
