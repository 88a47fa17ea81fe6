"""Descriptive statistics of a study's runs: scores by seed, their means, and times."""

import math
from collections.abc import Iterable, Sequence
from statistics import fmean

from srl_syntax.scoring.analysis.intervals import VarianceEstimate, pool_seed_variance
from srl_syntax.training.study.metric_lookup import compute_score
from srl_syntax.training.study.plan import Json, Plan
from srl_syntax.training.study.results import Results


def _compute_mean(values: Iterable[float | None]) -> float:
    """Return the mean of the `values` that are not `None`, or NaN if there are none."""
    present_values = [value for value in values if value is not None]
    return fmean(present_values) if present_values else math.nan


class RunStatistics:
    """Aggregates the `results` of the runs in `plan`.

    Runs are identified by name, and `split` defaults to the plan's. A mean without data is NaN.
    """

    def __init__(self, plan: Plan, results: Results) -> None:
        self.default_split = plan.split
        self._results = results
        self._runs = {run.name: run for run in plan.runs}

    def get_rows(self, run_name: str, split: str | None = None) -> list[Json]:
        """Return the row on `split` of each completed seed."""
        return self._results.get_rows(self._runs[run_name], split or self.default_split)

    def get_all_rows(self, run_name: str) -> list[Json]:
        """Return the rows of all splits and completed seeds."""
        splits = self._runs[run_name].splits
        return [row for split in splits for row in self.get_rows(run_name, split)]

    def count_trials(self) -> tuple[int, int]:
        """Return the numbers of completed and of planned trials. A trial is one seed of a run."""
        trials = [(run, seed) for run in self._runs.values() for seed in run.seeds]
        completed = [trial for trial in trials if self._results.is_complete(*trial)]
        return len(completed), len(trials)

    def compute_seed_scores(
        self, run_name: str, score: str = "given", split: str | None = None
    ) -> list[float]:
        """Return the `score` of each seed. `split` may be a sum of splits, as in `wsj+brown`."""
        splits = (split or self.default_split).split("+")
        rows_by_seed = zip(*(self.get_rows(run_name, name) for name in splits), strict=False)
        scores = (compute_score(rows, score) for rows in rows_by_seed)
        return [value for value in scores if value is not None]

    def compute_mean_score(
        self, run_name: str, score: str = "given", split: str | None = None
    ) -> float:
        """Return the mean of `score` over the seeds."""
        return _compute_mean(self.compute_seed_scores(run_name, score, split))

    def estimate_seed_variance(
        self, score: str = "given", split: str | None = None
    ) -> VarianceEstimate:
        """Return the variance of `score` between seeds, pooled over all runs."""
        scores = [self.compute_seed_scores(name, score, split) for name in self._runs]
        return pool_seed_variance(scores)

    def compute_breakdown(
        self, run_names: Sequence[str], breakdown: str
    ) -> tuple[list[str], dict[str, list[float]]]:
        """Return the groups of `breakdown`, and for each run its mean F1 in each group."""
        rows = (row for name in run_names for row in self.get_rows(name))
        groups = list(
            dict.fromkeys(group for row in rows for group in row["breakdowns"].get(breakdown, ()))
        )
        scores_by_run = {
            name: [self.compute_mean_score(name, f"{breakdown}/{group}") for group in groups]
            for name in run_names
        }
        return groups, scores_by_run

    def compute_mean_time(self, run_name: str, key: str) -> float:
        """Return the mean over all rows of `key`: `seconds`, `passes` or `parser_passes`."""
        return _compute_mean(row.get(key) for row in self.get_all_rows(run_name))

    def compute_time_ratios(self, run_name: str, baseline_name: str) -> tuple[float, float] | None:
        """Return a run's labelling time over the baseline's, without and with its parser.

        The second ratio is NaN if no parser was timed. The result is `None` unless both runs were
        timed on one type of CPU, because relative times differ by 10% or more between types.
        """
        labelling_time = self.compute_mean_time(run_name, "passes")
        parsing_time = self.compute_mean_time(run_name, "parser_passes")
        baseline_time = self.compute_mean_time(baseline_name, "passes")
        ratio = labelling_time / baseline_time
        if math.isnan(ratio) or len(self.list_timing_cpus([run_name, baseline_name])) > 1:
            return None
        return ratio, (labelling_time + parsing_time) / baseline_time

    def list_timing_cpus(self, run_names: Iterable[str]) -> list[str]:
        """Return the sorted, distinct names of the CPUs on which the runs were timed."""
        rows = (row for name in run_names for row in self.get_all_rows(name) if "passes" in row)
        return sorted({row.get("timed_on") or row["hardware"] for row in rows})

    def list_training_hardware(self) -> list[str]:
        """Return the sorted, distinct descriptions of the hardware that trained any run."""
        return sorted({row["hardware"] for name in self._runs for row in self.get_all_rows(name)})
