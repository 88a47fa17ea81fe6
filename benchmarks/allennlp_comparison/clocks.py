"""Timing training and labelling, in the same way for both systems."""

import json
import statistics
import time
from collections.abc import Callable, Sequence
from typing import Any

import torch
from allennlp.commands.train import train_model
from allennlp.common import Params
from allennlp.common.plugins import import_plugins
from allennlp.training.callbacks import TrainerCallback
from more_itertools import chunked

from benchmarks.allennlp_comparison.job import BATCH_SIZE, TARGET_F1, Job

Requests = list[dict[str, Any]]


@TrainerCallback.register("epoch_clock")
class EpochTimer(TrainerCallback):
    """Writes each epoch's dev F1, and its time up to the last training batch."""

    def __init__(self, serialization_dir: str, max_epochs: int | None = None) -> None:
        super().__init__(serialization_dir)
        self._max_epochs = max_epochs
        self._epochs: list[dict[str, float]] = []
        self._start = self._end = 0.0

    def on_start(self, *_: Any, **__: Any) -> None:
        self._start = time.perf_counter()

    def on_batch(self, *_: Any, is_training: bool, **__: Any) -> None:  # type: ignore[override]
        if is_training:
            self._end = time.perf_counter()

    def on_epoch(self, trainer: Any, metrics: dict[str, Any], *_: Any, **__: Any) -> None:
        f1 = metrics["validation_f1-measure-overall"]
        self._epochs.append({"seconds": self._end - self._start, "f1": f1})
        with open(f"{self.serialization_dir}/epochs.json", "w") as file:
            json.dump(self._epochs, file)
        if f1 >= TARGET_F1 or len(self._epochs) == self._max_epochs:
            # Fewer `num_epochs` would change the schedule of the learning rate.
            trainer._metric_tracker._patience = 0
        self._start = time.perf_counter()


def time_training(job: Job, config: dict[str, Any]) -> dict[str, Any]:
    """Train `config`. Return each epoch's duration and dev F1, and any GPU's peak memory."""
    import_plugins()
    config["trainer"]["cuda_device"] = job.cuda_device
    config["trainer"]["callbacks"] = [{"type": "epoch_clock", "max_epochs": job.max_epochs}]
    train_model(Params(config), job.serialization_dir, force=True, file_friendly_logging=True)
    result = {"epochs": json.loads((job.serialization_dir / "epochs.json").read_text())}
    if job.cuda_device >= 0:
        metrics = json.loads((job.serialization_dir / "metrics.json").read_text())
        result["gpu_peak"] = metrics[f"peak_gpu_{job.cuda_device}_memory_MB"]
    return result


def time_calls(function: Callable[[Any], object], batches: Sequence[Any]) -> list[float]:
    """Return the seconds that `function` takes on each of `batches`, after one warm-up call."""
    durations = []
    for batch in [batches[0], *batches]:
        start = time.perf_counter()
        function(batch)
        if torch.cuda.is_initialized():
            torch.cuda.synchronize()
        durations.append(time.perf_counter() - start)
    return durations[1:]


def split_into_batches(items: Sequence[Any]) -> list[Any]:
    return list(chunked(items, BATCH_SIZE))


def time_labelling(label: Callable[[Requests], object], requests: Requests) -> dict[str, float]:
    """Return the total time of `label` on batches of `requests`, and its median latency.

    Batches keep the input order. Latency is measured on every 20th request that has a predicate.
    """
    single_requests = [[request] for request in requests if request["predicates"]][::20]
    return {
        "labelling": sum(time_calls(label, split_into_batches(requests))),
        "latency": statistics.median(time_calls(label, single_requests)),
    }
