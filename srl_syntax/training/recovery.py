"""Exact recovery: a run that resumes from a checkpoint ends like an uninterrupted run.

`upstream/patches` makes AllenNLP's trainer call this module.
"""

import glob
import json
import os
import random
from pathlib import Path
from typing import Any

import numpy
import torch
from allennlp.common import Params
from allennlp.common.checks import ConfigurationError

State = dict[str, Any]


def _get_random_state(device: torch.device) -> State:
    """Return the states of all random generators, in types that a checkpoint can load safely."""
    numpy_state: Any = numpy.random.get_state()
    state = {
        "python": random.getstate(),
        "numpy": (numpy_state[0], numpy_state[1].tolist(), *numpy_state[2:]),
        "torch": torch.get_rng_state(),
    }
    if device.type == "cuda":
        state["cuda"] = torch.cuda.get_rng_state(device)
    return state


def _set_random_state(state: State, device: torch.device) -> None:
    random.setstate(state["python"])
    numpy.random.set_state(state["numpy"])
    torch.set_rng_state(state["torch"])
    if device.type == "cuda" and "cuda" in state:
        torch.cuda.set_rng_state(state["cuda"], device)


class TrainingProgress:
    """Saves and restores the random states, the batch count and the epoch's loss of a trainer.

    The trainer recovers by skipping the completed batches. So that it samples the same batches,
    the random state from the start of the epoch is restored first. The checkpoint's random state
    is restored once the trainer has caught up.

    Args:
        trainer: The `GradientDescentTrainer` that owns this object.

    Attributes:
        loss: The summed loss of the current epoch. The trainer updates it after each batch.
    """

    def __init__(self, trainer: Any) -> None:
        self.loss = 0.0
        self._trainer = trainer
        self._epoch_start_random_state: State | None = None
        self._saved_progress: State | None = None

    def state_dict(self) -> State:
        """Return the entries to add to the checkpoint's training state."""
        trainer = self._trainer
        progress = {
            "at_epoch_start": self._epoch_start_random_state,
            "now": _get_random_state(trainer.cuda_device),
            "batches": trainer._total_batches_completed,
            "loss": self.loss,
        }
        return {"progress": progress, "validated": trainer._should_validate_this_epoch}

    def load_state_dict(self, state: State) -> None:
        """Keep the progress from a checkpoint's training `state` until its epoch starts."""
        # Only the primary worker saves a checkpoint. The others must keep distinct random states.
        self._saved_progress = state.get("progress") if self._trainer._primary else None

    def _is_in_checkpoint_epoch(self) -> bool:
        return self._trainer._epochs_completed == self._trainer._start_after_epochs_completed

    def start_epoch(self) -> float:
        """Record or restore the epoch's initial random state, and return its loss so far."""
        trainer = self._trainer
        self.loss = 0.0
        if self._saved_progress and self._is_in_checkpoint_epoch():
            if trainer._start_after_batches_in_epoch_completed:
                _set_random_state(self._saved_progress["at_epoch_start"], trainer.cuda_device)
                self.loss = self._saved_progress["loss"]
            self.restore_if_caught_up()
        self._epoch_start_random_state = _get_random_state(trainer.cuda_device)
        return self.loss

    def restore_if_caught_up(self) -> None:
        """Restore the checkpoint's random state if all completed batches have been skipped."""
        trainer = self._trainer
        saved_batch_count = trainer._start_after_batches_in_epoch_completed
        if (
            self._saved_progress
            and self._is_in_checkpoint_epoch()
            and trainer._batches_in_epoch_completed == saved_batch_count
        ):
            _set_random_state(self._saved_progress["now"], trainer.cuda_device)
            if not trainer._distributed:
                trainer._total_batches_completed = self._saved_progress["batches"]
            self._saved_progress = None

    def read_epoch_metrics(self, epoch: int) -> State:
        """Return the saved metrics of `epoch` if it is the last skipped epoch, otherwise `{}`."""
        path = Path(self._trainer._serialization_dir, f"metrics_epoch_{epoch}.json")
        return (
            json.loads(path.read_bytes())
            if self._is_in_checkpoint_epoch() and path.exists()
            else {}
        )

    def has_stopped_early(self) -> bool:
        """Return whether the run had met its early stopping criterion at the checkpoint."""
        return self._is_in_checkpoint_epoch() and self._trainer._metric_tracker.should_stop_early()


def restore_best_weights(trainer: Any, state: State) -> None:
    """Set the path of the best weights from the serialization directory, which may have moved.

    The best weights are written after the checkpoint of their epoch. If `state` is that
    checkpoint's training state, the file may be missing or outdated, so it is written again.
    """
    is_sharded = trainer._ddp_wrapped_model is not None and trainer._ddp_wrapped_model.is_sharded
    name = f"best_w{trainer._rank}.th" if is_sharded else "best.th"
    path = os.path.join(trainer._serialization_dir, name)
    is_epoch_end = state["epochs_completed"] and not state["batches_in_epoch_completed"]
    is_best = (
        is_epoch_end and state.get("validated", True) and trainer._metric_tracker.is_best_so_far()
    )
    trainer._best_model_filename = path if is_best or state["best_model_filename"] else None
    if is_best and (is_sharded or trainer._primary):
        if moving_average := trainer._moving_average:
            moving_average.assign_average_value()
        trainer._save_model_state(path)
        if moving_average:
            moving_average.restore()


def prepare_serialization_dir(
    params: Params, serialization_dir: str | os.PathLike[str], recover: bool, force: bool
) -> bool:
    """Check the directory before training, and return whether there is a run to recover.

    With `recover`, partially written files are deleted, and an empty directory starts a new run.

    Raises:
        ConfigurationError: If `force` would delete a file that the config `params` reads.
    """
    directory = Path(serialization_dir)
    if force and directory.exists():
        _validate_inputs_outside(directory, params.as_dict(quiet=True))
    if not (recover and directory.is_dir()):
        return recover
    for partial_file in directory.rglob(".*.partial"):
        partial_file.unlink()
    return any(directory.iterdir())


def _validate_inputs_outside(directory: Path, value: object, key: str = "") -> None:
    """Raise if the config `value`, stored under `key`, names an existing path in `directory`."""
    if isinstance(value, dict):
        for name, item in value.items():
            _validate_inputs_outside(directory, item, name)
    elif isinstance(value, list):
        for item in value:
            _validate_inputs_outside(directory, item, key)
    elif isinstance(value, str) and (key.endswith(("path", "start_from")) or os.sep in value):
        # The file may have a further suffix, such as that of a compressed corpus.
        path = Path(os.path.realpath(value))
        exists = path.parent.is_dir() and any(path.parent.glob(f"{glob.escape(path.name)}*"))
        if exists and path.is_relative_to(directory.resolve()):
            raise ConfigurationError(
                f"--force would remove {value}, which the config reads; choose a serialization "
                f"directory other than {directory}"
            )
