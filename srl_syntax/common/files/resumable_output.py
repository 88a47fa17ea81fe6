"""An output file with checkpoints, so that an interrupted run can resume."""

import json
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from shutil import copyfileobj
from typing import Any, BinaryIO

from srl_syntax.common.files.locking import lock_file
from srl_syntax.common.files.writing import open_staging_file, write_atomically
from srl_syntax.errors import FileError


class ResumableOutput:
    """Appends to `OUTPUT.unfinished`, and stores a checkpoint in `OUTPUT.unfinished.json`.

    The checkpoint has the file's size at the last `save`. Text after that is discarded on opening.

    Attributes:
        path: The path of `OUTPUT.unfinished`.
        state: The state passed to the last `save` of an earlier run, or `None`.
    """

    def __init__(self, output: Path, file: BinaryIO, path: Path) -> None:
        self.path = path
        self._output = output
        self._file = file
        self._checkpoint_path = path.with_name(f"{path.name}.json")
        try:
            checkpoint = json.loads(self._checkpoint_path.read_bytes())
            self.state, size = checkpoint["state"], checkpoint["size"]
        except (OSError, ValueError, LookupError, TypeError):
            self.state, size = None, 0
        if size > path.stat().st_size:
            self.state, size = None, 0
        file.truncate(size)

    def restart(self) -> None:
        """Discard the checkpoint and all text written so far."""
        self._checkpoint_path.unlink(missing_ok=True)
        self._file.truncate(0)

    def write(self, text: str) -> None:
        """Append `text`."""
        self._file.write(text.encode())

    def save(self, state: Any) -> None:
        """Sync the text to disk, and store a checkpoint with the JSON-serializable `state`."""
        self._file.flush()
        os.fsync(self._file.fileno())
        with write_atomically(self._checkpoint_path) as checkpoint:
            json.dump({"size": os.fstat(self._file.fileno()).st_size, "state": state}, checkpoint)

    def finish(self) -> None:
        """Atomically replace the output with the text, and delete the checkpoint."""
        self._file.flush()
        with (
            self.path.open(encoding="utf-8", newline="") as text,
            write_atomically(self._output) as output,
        ):
            copyfileobj(text, output)
        self._checkpoint_path.unlink(missing_ok=True)


@contextmanager
def open_resumable_output(output: Path) -> Iterator[ResumableOutput]:
    """Lock and open a `ResumableOutput`, which replaces `output` only if the block succeeds."""
    from filelock import Timeout

    path = output.with_name(f"{output.name}.unfinished")
    lock_path = Path(f"{path}.lock")
    with open_staging_file(path, output) as file, ExitStack() as cleanup, ExitStack() as lock:
        try:
            lock.enter_context(lock_file(lock_path, blocking=False))
        except Timeout:
            raise FileError(output, None, "another run is writing it") from None
        # Windows cannot delete an open file, so this runs after the lock is released.
        cleanup.callback(lock_path.unlink, missing_ok=True)
        resumable_output = ResumableOutput(output, file, path)
        yield resumable_output
        resumable_output.finish()
    path.unlink()
