"""Run one job: `python -m srl_syntax.training.study.worker DIRECTORY LOCK [PACKAGE ...]`.

The job is defined in `DIRECTORY/job.json`. The process exits when the supervisor releases LOCK.
"""

import json
import os
import sys
import threading
import time
from importlib.metadata import entry_points
from pathlib import Path

from filelock import FileLock

from srl_syntax.common.files.writing import write_atomically
from srl_syntax.common.plugins import include_packages
from srl_syntax.training.study.plan import Json


def _exit_on_lock_release(lock: Path) -> None:
    """Block until the supervisor releases `lock` or dies, then exit this process."""
    with FileLock(lock).acquire(poll_interval=0.2):
        pass
    lock.unlink(missing_ok=True)
    os._exit(1)


def _record_elapsed_seconds(path: Path, is_done: threading.Event) -> None:
    """Write the elapsed seconds to `path` until `is_done`, adding to those of earlier attempts."""
    start = time.monotonic() - (float(path.read_text()) if path.exists() else 0)
    while True:
        is_last = is_done.wait(5)
        with write_atomically(path) as file:
            file.write(f"{time.monotonic() - start:.1f}")
        if is_last:
            return


def _train_model(job: Json, directory: Path) -> None:
    """Train the model of `job`, resuming from a checkpoint if there is one."""
    from allennlp.commands.train import train_model
    from allennlp.common.params import Params, with_overrides
    from allennlp.common.plugins import import_plugins

    import_plugins()
    model_directory = directory / "model"
    is_done = threading.Event()
    timer = threading.Thread(
        target=_record_elapsed_seconds, args=(directory / "seconds", is_done), daemon=True
    )
    timer.start()
    (directory / "trained").unlink(missing_ok=True)
    params = Params(with_overrides(job["config"], job["overrides"]))
    recover = any(model_directory.glob("training_state_*.th"))
    train_model(
        params, model_directory, recover=recover, force=not recover, file_friendly_logging=True
    )
    is_done.set()
    timer.join()
    (directory / "trained").touch()


def _record_parses(parser: Json, corpora: list[str], to: str) -> None:
    """Run a `RecordingStep`, whose fields are the parameters."""
    import torch
    from allennlp.common.params import Params
    from allennlp.common.plugins import import_plugins

    from srl_syntax.formats import read_corpus
    from srl_syntax.parsers.parser import Parser
    from srl_syntax.parsers.recording import record

    import_plugins()
    if parser.get("type") in ("allennlp", "jackknife") and torch.cuda.is_available():
        parser.setdefault("cuda_device", 0)
    sentences = (
        sentence for corpus in corpora for sentence in read_corpus(corpus, needs=["words"])
    )
    record(Parser.from_params(Params(parser)), sentences, Path(to))


def main(directory: Path, packages: list[str]) -> None:
    """Import `packages`, then record, time, parse, or train and score, as `job.json` specifies."""
    include_packages(packages)
    job = json.loads((directory / "job.json").read_bytes())
    if job.get("record"):
        _record_parses(**job["record"])
        return
    if job.get("timing"):
        from srl_syntax.training.study.timing import time_labelling

        with write_atomically(directory / "time.json") as file:
            json.dump(time_labelling(**job["timing"]), file)
        return
    if job.get("parse"):
        # This package may not import `commands`, and a subprocess would outlive a killed study.
        sys.argv = ["srl-syntax", "parse", *job["parse"]]
        entry_points(group="console_scripts")["srl-syntax"].load()()
        return
    if not ((directory / "trained").exists() and (directory / "model" / "model.tar.gz").exists()):
        if scoring := job.get("scoring"):
            from srl_syntax.training.study.scores import validate_splits

            validate_splits(scoring["splits"], scoring["treebanks"], scoring["gold_trees"])
        _train_model(job, directory)
    if "scoring" in job:
        from srl_syntax.modules.nn.hardware import describe_hardware
        from srl_syntax.training.study.scores import score_splits

        epochs = len(list(directory.glob("model/metrics_epoch_*.json")))
        seconds = float((directory / "seconds").read_text())
        training_info = {"seconds": seconds, "epochs": epochs, "hardware": describe_hardware()}
        scores = score_splits(directory, **job["scoring"])
        with write_atomically(directory / "scores.json") as file:
            json.dump({split: metrics | training_info for split, metrics in scores.items()}, file)


if __name__ == "__main__":
    threading.Thread(target=_exit_on_lock_release, args=[Path(sys.argv[2])], daemon=True).start()
    main(Path(sys.argv[1]), sys.argv[3:])
