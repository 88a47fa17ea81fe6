"""Schedule the incomplete jobs of a plan: steps, trials and timings.

A trial is the training and scoring of one seed of a run.
"""

import json
import shutil
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from srl_syntax.common.files.writing import write_atomically
from srl_syntax.errors import FileError, InputError
from srl_syntax.training.study.plan import Json, Plan, Run, Step
from srl_syntax.training.study.results import Results
from srl_syntax.training.study.supervisor import WorkerSupervisor

_SEED_KEYS = ("random_seed", "numpy_seed", "pytorch_seed")
# The Jsonnet library's defaults for the arguments that a row records but a config does not show.
_DEFAULT_ARGUMENTS = {"encoder": "none", "words": "scratch"}
_SPAN_GCN_DEFAULT_ARGUMENTS = {"encoder": "span_gcn", "words": "glove"}


def _get_trial_name(run: Run, seed: int) -> str:
    return f"{run.name}.{seed}"


def _format_row_summary(row: Json) -> str:
    summary = f"{row['split']} F1 {100 * row['f1']:.1f}"
    if "passes" in row:
        summary += f" in {row['passes']:.1f} passes"
    return summary


class Scheduler:
    """Determines which jobs of a plan are incomplete, and runs them in dependency order.

    Args:
        plan: The study's plan.
        output_directory: Has a subdirectory for each job. It replaces `{dir}` in the plan's paths.
        results: The completed trials. New rows are added to it.
        log_progress: Called with each progress message, from several threads.
        packages: The packages that each worker process imports.
        max_workers: The maximum number of concurrent jobs.
    """

    def __init__(
        self,
        plan: Plan,
        output_directory: Path,
        results: Results,
        log_progress: Callable[[str], None],
        packages: Sequence[str] = (),
        max_workers: int = 1,
    ) -> None:
        self._plan = plan
        self._output_directory = output_directory
        self._results = results
        self._log_progress = log_progress
        self._max_workers = max_workers
        self._supervisor = WorkerSupervisor(max_workers, packages, log_progress)
        self._steps = {step.name: step for step in plan.steps}
        self._step_locks = {step.name: threading.Lock() for step in plan.steps}
        self._failed_steps: set[str] = set()

    def run(self, runs: Sequence[Run], force: bool, on_result: Callable[[], None]) -> list[str]:
        """Run the incomplete trials of `runs`, then time the runs one at a time.

        Args:
            runs: The runs of the plan to complete.
            force: Whether to discard completed trials and train them again.
            on_result: Called each time rows are added to the results.

        Returns:
            The names of the trials that failed.
        """
        trials = [(run, seed) for run in runs for seed in run.seeds]
        pending = [trial for trial in trials if force or not self._results.is_complete(*trial)]
        self._validate_configs({run.name: run for run, _ in pending}.values())
        if trials:
            completed_count = len(trials) - len(pending)
            self._log_progress(f"{completed_count} of {len(trials)} trainings are done already")
        failed_trials: list[str] = []

        def start_trial(trial_number: int, run: Run, seed: int) -> list[Json]:
            name = _get_trial_name(run, seed)
            self._log_progress(f"[{trial_number}/{len(pending)}] {name}")
            self._complete_steps(run.needs)
            if force:
                shutil.rmtree(self._output_directory / name, ignore_errors=True)
            return self._run_trial(run, seed)

        def record_outcome(run: Run, seed: int, get_rows: Callable[[], list[Json]]) -> None:
            name = _get_trial_name(run, seed)
            try:
                rows = get_rows()
            except InputError as error:
                self._log_progress(f"  {name} failed: {error}")
                failed_trials.append(name)
            else:
                self._results.add_rows(rows)
                self._log_progress(f"  {name}: " + ", ".join(map(_format_row_summary, rows)))
                on_result()

        pool = ThreadPoolExecutor(self._max_workers)
        try:
            trials_by_future = {
                pool.submit(start_trial, trial_number, *trial): trial
                for trial_number, trial in enumerate(pending, 1)
            }
            for future in as_completed(trials_by_future):
                record_outcome(*trials_by_future[future], future.result)
            for run in runs:
                seed = self._select_seed_to_time(run)
                if seed is not None:
                    record_outcome(run, seed, partial(self._time_trial, run, seed))
        finally:
            self._supervisor.stop_workers()
            pool.shutdown(cancel_futures=True)
        return failed_trials

    def _validate_configs(self, jobs: Iterable[Run | Step]) -> None:
        """Raise a `FileError` for an invalid config or override in `jobs` or in their steps."""
        pending = list(jobs)
        visited_steps: set[str] = set()
        while pending:
            job = pending.pop(0)
            pending += [self._steps[name] for name in job.needs if name not in visited_steps]
            visited_steps.update(job.needs)
            try:
                config = self._plan.evaluate_jsonnet(job.config) if job.config else {}
                if job.overrides:
                    from allennlp.common.params import with_overrides

                    with_overrides(config, job.overrides)
            except ValueError as error:
                raise FileError(self._plan.path, None, f"{job.name}: {error}") from None

    def _get_timing_row(self, run: Run, seed: int) -> Json | None:
        """Return the row that stores a trial's time: on the plan's split, or else the first."""
        split = self._plan.split if self._plan.split in run.splits else next(iter(run.splits))
        return self._results.get_row(run, seed, split)

    def _find_parser_archive(self, run: Run) -> str | None:
        """Return the archive of `run.parser`. There is none if a recording replaced the parser."""
        step = self._steps[run.parser] if run.parser else None
        if step and self._is_step_complete(step):
            return str(self._get_step_output_path(step))
        return None

    def _select_seed_to_time(self, run: Run) -> int | None:
        """Return a seed of `run` to time. One is enough, as all have the same architecture.

        Return `None` if the run is timed already, or has no archive or no pretrained encoder.
        """
        rows = {seed: row for seed in run.seeds if (row := self._get_timing_row(run, seed))}
        time_key = "parser_passes" if self._find_parser_archive(run) else "passes"
        archived_seeds = [
            seed for seed in rows if self._get_archive_path(_get_trial_name(run, seed)).exists()
        ]
        if not archived_seeds or any(time_key in row for row in rows.values()):
            return None
        model_config = self._plan.evaluate_jsonnet(run.config)["model"]
        return archived_seeds[0] if model_config.get("pretrained") else None

    def _time_trial(self, run: Run, seed: int) -> list[Json]:
        """Time a completed trial, and return its updated row. No other job may run meanwhile."""
        name = _get_trial_name(run, seed)
        row = self._get_timing_row(run, seed)
        assert row is not None
        timing = {
            "archive": str(self._get_archive_path(name)),
            "corpus": row["data"],
            "parser": self._find_parser_archive(run),
        }
        self._run_job(f"{name}/timing", {"timing": timing})
        times = json.loads((self._output_directory / name / "timing" / "time.json").read_bytes())
        return [row | times]

    def _substitute_directory(self, value: Any) -> Any:
        """Replace `{dir}` with the output directory in every string of the JSON `value`."""
        escaped_directory = json.dumps(str(self._output_directory))[1:-1]
        return json.loads(json.dumps(value).replace("{dir}", escaped_directory))

    def _get_step_output_path(self, step: Step) -> Path:
        """Return the path of the recording, parsed corpus or archive that `step` writes."""
        if path := (step.record and step.record.to) or (step.parse and step.parse[1]):
            return Path(self._substitute_directory(path))
        return self._get_archive_path(step.name)

    def _get_archive_path(self, job_name: str) -> Path:
        return self._output_directory / job_name / "model" / "model.tar.gz"

    def _is_step_complete(self, step: Step) -> bool:
        # An interrupted training leaves an archive of its best weights so far.
        if step.config and not (self._output_directory / step.name / "trained").exists():
            return False
        return self._get_step_output_path(step).exists()

    def _complete_steps(self, step_names: Sequence[str]) -> None:
        """Complete the named steps concurrently, and raise the error of the first that fails."""
        with ThreadPoolExecutor(self._max_workers) as pool:
            list(pool.map(self._complete_step, [self._steps[name] for name in step_names]))

    def _complete_step(self, step: Step) -> None:
        """Run `step` after its prerequisites, unless it is complete. It runs at most once."""
        with self._step_locks[step.name]:
            if step.name in self._failed_steps:
                raise InputError(f"it needs {step.name}, which has failed")
            if self._is_step_complete(step):
                return
            self._complete_steps(step.needs)
            self._log_progress(f"  first: {step.name}")
            # The step stays marked as failed if the next two statements raise.
            self._failed_steps.add(step.name)
            config = step.config and self._plan.evaluate_jsonnet(step.config)
            self._run_job(step.name, asdict(step) | {"config": config})
            self._failed_steps.remove(step.name)

    def _run_trial(self, run: Run, seed: int) -> list[Json]:
        """Train and score one seed of `run`, and return a row for each split."""
        name = _get_trial_name(run, seed)
        config: Json = self._plan.evaluate_jsonnet(run.config) | dict.fromkeys(_SEED_KEYS, seed)
        scoring = {
            "splits": run.splits,
            "treebanks": run.treebanks,
            "groups": self._plan.groups,
            "gold_trees": run.gold_trees,
            "curves": run.curves,
        }
        self._run_job(name, {"config": config, "overrides": run.overrides, "scoring": scoring})
        scores = json.loads((self._output_directory / name / "scores.json").read_bytes())
        defaults = _SPAN_GCN_DEFAULT_ARGUMENTS if run.function == "span_gcn" else _DEFAULT_ARGUMENTS
        arguments = defaults | run.arguments
        settings = {
            "name": run.name,
            "config": run.config,
            "overrides": run.overrides,
            "corpus": arguments.get("corpus"),
            "model": config["model"].get("type", "").removeprefix("srl_"),
            "encoder": arguments["encoder"],
            "trees": config["dataset_reader"]["trees"],
            "pruning": arguments.get("pruning", "none"),
            "words": arguments["words"],
            "seed": seed,
        }
        return [
            settings | {"split": split, "data": path} | scores[split]
            for split, path in run.splits.items()
        ]

    def _run_job(self, job_name: str, job: Json) -> None:
        """Write `job` to the directory `job_name`, and run it in a worker process.

        Raises:
            InputError: If the directory has weights from another config, or the worker fails.
        """
        job_directory = self._output_directory / job_name
        job_path = job_directory / "job.json"
        job = self._substitute_directory(job)
        if job_path.exists() and any((job_directory / "model").glob("*.th")):
            previous_job = json.loads(job_path.read_bytes())
            if any(previous_job[key] != job[key] for key in ("config", "overrides")):
                raise InputError(
                    f"{job_directory} was trained with other settings; remove or rename it"
                )
        with write_atomically(job_path) as file:
            json.dump(job, file, indent=1)
        self._supervisor.run_worker(job_name, job_directory)
