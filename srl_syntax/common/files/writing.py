"""Atomic file writes: a failure leaves the previous file intact."""

import io
import os
import stat
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from srl_syntax.common.files.compression import open_compressor
from srl_syntax.common.files.overwrite_check import register_output
from srl_syntax.errors import FileError

_MAX_SYMLINK_DEPTH = 40
# Inside `write_transaction`: maps each target path to the temporary file that will replace it.
_PENDING_RENAMES: ContextVar[dict[Path, Path] | None] = ContextVar("pending_renames", default=None)


@contextmanager
def _wrap_write_errors(name: object) -> Iterator[None]:
    """Convert an `OSError`, other than a broken pipe, to a `FileError` for the file `name`."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise FileError(name, None, f"cannot be written: {error.strerror or error}") from error


class _NamedFile(io.FileIO):
    """A file whose write errors, such as a full disk, start with the user's `label` for it."""

    def __init__(self, descriptor: int, label: object) -> None:
        super().__init__(descriptor, "w")
        self._label = label

    def write(self, data: Any) -> int:
        with _wrap_write_errors(self._label):
            return super().write(data)


def open_standard_output() -> TextIO:
    """Open standard output as UTF-8 text, with write errors that name it."""
    if os.isatty(1):
        # `open` gives the Windows console its Unicode API. `FileIO` would write in its code page.
        return open(1, "w", encoding="utf-8", errors="backslashreplace", closefd=False)
    file = io.BufferedWriter(_NamedFile(os.dup(1), "standard output"))
    return io.TextIOWrapper(file, "utf-8", "backslashreplace")


def _resolve_descriptor(path: Path) -> int | None:
    """Return the descriptor that a `path` such as /dev/stdout refers to, or `None`."""
    for _ in range(_MAX_SYMLINK_DEPTH):
        if path.name.isdecimal() and path.parent.resolve() == Path("/dev/fd").resolve():
            return int(path.name)
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return None


def is_replaceable(path: Path) -> bool:
    """Return whether a rename can replace `path`: not if it is a pipe, device or descriptor."""
    return _resolve_descriptor(path) is None and (path.is_file() or not path.exists())


@contextmanager
def open_staging_file(path: Path, target: Path) -> Iterator[BinaryIO]:
    """Open `path` for appending text that will later replace `target`.

    If `path` does not exist, it is created with the permissions of `target`.
    """
    check_output(path)
    with _wrap_write_errors(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.exists():
            os.close(_create_with_permissions(path, target))
        descriptor = os.open(path, os.O_WRONLY | os.O_APPEND | getattr(os, "O_BINARY", 0))
    with io.BufferedWriter(_NamedFile(descriptor, path)) as file:
        yield file


def check_output(path: str | PathLike[str]) -> None:
    """Register `path` as an output. Call this before slow work, to fail early.

    Raises:
        InputError: If `path` is a directory, is read-only or conflicts with an input.
    """
    if str(path) == "-":
        return
    if os.path.isdir(path):
        raise FileError(path, None, "is a directory; name the file to write")
    if os.path.isfile(path) and not os.access(path, os.W_OK):
        raise FileError(path, None, "is read-only; name another output")
    register_output(path)


@contextmanager
def write_bytes_atomically(path: str | PathLike[str]) -> Iterator[BinaryIO]:
    """Yield a temporary file that is renamed to `path` if the block succeeds.

    An existing file keeps its mode and owner. A pipe, a device or an open descriptor cannot be
    replaced, so it is written in place.
    """
    path = Path(path)
    check_output(path)
    with _wrap_write_errors(path):
        open_file = _open_replacement if is_replaceable(path) else _open_in_place
    with open_file(path) as file:
        yield file


def _open_in_place(path: Path) -> BinaryIO:
    """Open a pipe, a device or a descriptor for writing, without truncating it."""
    with _wrap_write_errors(path):
        existing = _resolve_descriptor(path)
        descriptor = os.open(path, os.O_WRONLY) if existing is None else os.dup(existing)
    return io.BufferedWriter(_NamedFile(descriptor, path))


@contextmanager
def _open_replacement(path: Path) -> Iterator[BinaryIO]:
    """Yield a temporary file, and rename it to `path` after the block or the transaction."""
    target = Path(os.path.realpath(path))
    pending_renames = _PENDING_RENAMES.get()
    temporary_path = target.with_name(f".{uuid.uuid4().hex}.partial")
    with _wrap_write_errors(path):
        target.parent.mkdir(parents=True, exist_ok=True)
        descriptor = _create_with_permissions(temporary_path, target)
    try:
        # A wrapper of `file` may close it, so it gets a descriptor of its own.
        with io.BufferedWriter(_NamedFile(os.dup(descriptor), path)) as file:
            yield file
        with _wrap_write_errors(path):
            os.fsync(descriptor)
        if pending_renames is not None and target in pending_renames:
            raise FileError(path, None, "is named for two outputs; give each its own file")
    except BaseException:
        os.close(descriptor)
        temporary_path.unlink(missing_ok=True)
        raise
    os.close(descriptor)
    if pending_renames is None:
        _rename_files({target: temporary_path})
    else:
        pending_renames[target] = temporary_path


def _create_with_permissions(temporary_path: Path, target: Path) -> int:
    """Create `temporary_path` with the owner and mode of `target`, and return its descriptor.

    At no point is the file readable by a user who cannot read `target`.
    """
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
    if not target.exists():
        return os.open(temporary_path, flags, 0o666)
    target_status = target.stat()
    descriptor = os.open(temporary_path, flags, stat.S_IMODE(target_status.st_mode) & 0o700)
    # The user may not be allowed to change the owner, and some file systems lack owners or modes.
    if hasattr(os, "chown"):
        for user_id, group_id in ((-1, target_status.st_gid), (target_status.st_uid, -1)):
            with suppress(OSError):
                os.chown(temporary_path, user_id, group_id)
    with suppress(OSError):
        os.chmod(temporary_path, stat.S_IMODE(target_status.st_mode))
    return descriptor


def _rename_files(renames: dict[Path, Path]) -> None:
    """Rename each temporary file to its target. On failure, delete the remaining ones."""
    try:
        for target, temporary_path in renames.items():
            with _wrap_write_errors(target):
                os.replace(temporary_path, target)
    finally:
        for temporary_path in renames.values():
            temporary_path.unlink(missing_ok=True)


@contextmanager
def write_transaction() -> Iterator[None]:
    """Defer the renames of the atomic writes in this block: all happen at its end, or none."""
    pending_renames: dict[Path, Path] = {}
    token = _PENDING_RENAMES.set(pending_renames)
    try:
        yield
        _rename_files(pending_renames)
    finally:
        _PENDING_RENAMES.reset(token)
        for temporary_path in pending_renames.values():
            temporary_path.unlink(missing_ok=True)


@contextmanager
def write_atomically(path: str | PathLike[str]) -> Iterator[TextIO]:
    """Like `write_bytes_atomically`, for UTF-8 text.

    The suffix of `path` selects a compression. The path `-` is standard output.
    """
    if str(path) == "-":
        yield sys.stdout
        return
    with (
        write_bytes_atomically(path) as file,
        io.TextIOWrapper(open_compressor(file, Path(path)), "utf-8", newline="\n") as text,
    ):
        yield text
