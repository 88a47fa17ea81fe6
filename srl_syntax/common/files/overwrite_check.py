"""Preventing a command from overwriting its inputs.

Inside `protect_inputs()`, the functions that open files register them here. A conflict is raised as
soon as both the input and the output are registered, which is before any file is replaced.
"""

import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

from srl_syntax.errors import InputError

# The device and inode numbers, which all links and paths to a file share. For a file that does not
# exist, its real path.
_FileId = tuple[int, int] | str
_PathOrDescriptor = str | PathLike[str] | int


class OverwriteError(InputError):
    """An output is an input, or would become one."""


class _FileNames:
    """Maps the ID of a file or directory to its name in error messages."""

    def __init__(self) -> None:
        self._entries: dict[_FileId, tuple[_PathOrDescriptor, str]] = {}

    def add(self, file_id: _FileId, file: _PathOrDescriptor, name: str) -> None:
        """Store the `name` of `file`, unless it already has one."""
        if self.get(file_id) is None:
            self._entries[file_id] = file if isinstance(file, int) else os.path.abspath(file), name

    def get(self, file_id: _FileId) -> str | None:
        """Return the name stored for `file_id`, if the registered file still has that ID.

        A new file may reuse the inode of a deleted one, such as a file extracted from an archive.
        """
        file, name = self._entries.get(file_id, ("", None))
        if name and (isinstance(file_id, str) or _get_file_id(file) == file_id):
            return name
        return None


@dataclass
class _FileRegistry:
    """The files of one command. `output_directories` holds every ancestor of each output."""

    inputs: _FileNames = field(default_factory=_FileNames)
    outputs: _FileNames = field(default_factory=_FileNames)
    input_directories: _FileNames = field(default_factory=_FileNames)
    output_directories: _FileNames = field(default_factory=_FileNames)


_REGISTRY: ContextVar[_FileRegistry | None] = ContextVar("file_registry", default=None)


@contextmanager
def protect_inputs() -> Iterator[None]:
    """Within this block, raise an `OverwriteError` when an output conflicts with an input.

    Standard output is registered as an output, as a shell may have redirected it to a file.
    """
    token = _REGISTRY.set(_REGISTRY.get() or _FileRegistry())
    try:
        # An in-memory stream has no descriptor.
        with suppress(OSError):
            register_output(sys.stdout.fileno(), "standard output")
        yield
    finally:
        _REGISTRY.reset(token)


def _get_file_id(file: _PathOrDescriptor) -> _FileId | None:
    """Return the ID of `file`, or `None` for a pipe or device, where a write replaces nothing."""
    try:
        status = os.stat(file)
    except OSError:
        return None if isinstance(file, int) else os.path.realpath(file)
    is_on_disk = stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode)
    return (status.st_dev, status.st_ino) if is_on_disk else None


def _check_conflict(registry: _FileRegistry, file_id: _FileId) -> None:
    """Raise an `OverwriteError` if `file_id` is registered for both reading and writing."""
    for inputs, outputs, template in (
        (registry.inputs, registry.outputs, "is where the input {} is read from"),
        (registry.input_directories, registry.output_directories, "is in the input directory {}"),
    ):
        if (output_name := outputs.get(file_id)) and (input_name := inputs.get(file_id)):
            message = template.format(input_name)
            raise OverwriteError(f"{output_name}: {message}; name another output")


def register_input(file: _PathOrDescriptor, name: str | None = None) -> None:
    """Register a `file` that is read, or a path that is searched for an input.

    Args:
        file: A path or a file descriptor.
        name: Its name in error messages. The default is `file`.
    """
    if (registry := _REGISTRY.get()) and (file_id := _get_file_id(file)):
        registry.inputs.add(file_id, file, name or str(file))
        _check_conflict(registry, file_id)


def register_input_directory(directory: str | PathLike[str]) -> None:
    """Register a `directory` whose files are read: an output in it would be a later input."""
    if (registry := _REGISTRY.get()) and (file_id := _get_file_id(directory)):
        registry.input_directories.add(file_id, directory, str(directory))
        _check_conflict(registry, file_id)


def register_inputs(*paths: str | PathLike[str]) -> None:
    """Register files and directories that third-party code will read."""
    for path in paths:
        if os.path.isdir(path):
            register_input_directory(path)
        else:
            register_input(path)


def register_output(file: _PathOrDescriptor, name: str | None = None) -> None:
    """Register a `file` that will be written. The arguments are those of `register_input`."""
    if not ((registry := _REGISTRY.get()) and (file_id := _get_file_id(file))):
        return
    registry.outputs.add(file_id, file, name or str(file))
    _check_conflict(registry, file_id)
    if isinstance(file, int):
        return
    for directory in Path(os.path.realpath(file)).parents:
        if directory_id := _get_file_id(directory):
            registry.output_directories.add(directory_id, directory, name or str(file))
            _check_conflict(registry, directory_id)
