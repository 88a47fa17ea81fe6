"""Start, monitor and stop the worker processes of a study."""

import sys
import tempfile
import threading
import uuid
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from subprocess import DEVNULL, Popen

from filelock import FileLock

from srl_syntax.errors import InputError

_WORKER_MODULE = "srl_syntax.training.study.worker"
_POLL_INTERVAL_SECONDS = 0.2


class WorkerSupervisor:
    """Runs each job in its own process. Several threads may call `run_worker` at once.

    Args:
        max_workers: The maximum number of concurrent processes.
        packages: The packages that each worker imports, as with `--include-package`.
        log_progress: Called with a message when a worker completes an epoch.
    """

    def __init__(
        self, max_workers: int, packages: Sequence[str], log_progress: Callable[[str], None]
    ) -> None:
        self._packages = packages
        self._log_progress = log_progress
        self._worker_slots = threading.Semaphore(max_workers)
        self._stop_requested = threading.Event()

    def stop_workers(self) -> None:
        """Make every current and later call of `run_worker` kill its process and raise."""
        self._stop_requested.set()

    def run_worker(self, job_name: str, job_directory: Path) -> None:
        """Run the job in `job_directory/job.json`, with its output in `job_directory/log`.

        The call blocks until a worker slot is free and the process has exited.

        Raises:
            InputError: If the process fails or is stopped.
        """
        log_path = job_directory / "log"
        # The worker exits when it acquires this lock, so no training outlives this process.
        # It is in the temporary directory because a network file system may not support locks.
        lock_path = Path(tempfile.gettempdir(), f"srl-syntax-runner-{uuid.uuid4().hex}")
        # -P keeps the working directory off sys.path.
        command = [sys.executable, "-P", "-m", _WORKER_MODULE]
        command += [str(job_directory), str(lock_path), *self._packages]
        with self._worker_slots, log_path.open("wb") as log_file, ExitStack() as cleanup:
            cleanup.callback(lock_path.unlink, missing_ok=True)
            cleanup.enter_context(FileLock(lock_path))
            process = Popen(command, stdin=DEVNULL, stdout=log_file, stderr=log_file)
            cleanup.callback(process.wait)
            cleanup.callback(process.kill)
            self._wait_for_exit(process, job_name, job_directory)
        if process.returncode > 0:
            last_line = log_path.read_text("utf-8", "replace").strip().rpartition("\n")[2]
            raise InputError(f"{last_line} (see {log_path})")
        if process.returncode < 0:
            raise InputError(f"killed by signal {-process.returncode} (see {log_path})")

    def _wait_for_exit(self, process: Popen[bytes], job_name: str, job_directory: Path) -> None:
        """Poll `process` until it exits, and log its completed epochs."""
        logged_epoch_count = 0
        while process.poll() is None:
            if self._stop_requested.wait(_POLL_INTERVAL_SECONDS):
                raise InputError("the study was stopped")
            epoch_count = len(list(job_directory.glob("model/metrics_epoch_*.json")))
            if epoch_count > logged_epoch_count:
                logged_epoch_count = epoch_count
                self._log_progress(f"  {job_name}: epoch {epoch_count} is done")
