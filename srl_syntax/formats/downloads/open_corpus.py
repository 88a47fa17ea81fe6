"""Assembling an open corpus in a directory, atomically."""

import tempfile
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from srl_syntax.errors import FileError
from srl_syntax.formats.downloads.resources import Resource, fetch_resource

CREDIT_FILE = "README.txt"
_STAGING_PREFIX = ".assembling-"


@dataclass(frozen=True)
class OpenCorpus:
    """Published resources, and how to turn their files into a corpus.

    Attributes:
        credit: The attribution and the licence. It is printed, and saved with the corpus.
        resources: The files and archives to download.
        assemble_files: Maps the downloaded contents, by name, to the corpus's names and contents.
    """

    credit: str
    resources: tuple[Resource, ...]
    assemble_files: Callable[[Mapping[str, bytes]], Iterable[tuple[str, bytes]]]

    def build(self, directory: Path, source: Path | None = None) -> bool:
        """Create the corpus in `directory`. Return False if it is already there.

        Args:
            source: A directory with local copies of the resources, to use instead of downloading.
        """
        credit_file = directory / CREDIT_FILE
        if credit_file.is_file() and credit_file.read_bytes() == self.credit.encode():
            return False
        if directory.exists() and not _is_empty_directory(directory):
            raise FileError(
                directory, None, "exists and contains other files; name a new directory"
            )
        if source is not None and not source.is_dir():
            raise FileError(source, None, "no such directory")

        files: dict[str, bytes] = {}
        for resource in self.resources:
            files |= fetch_resource(resource, source)
        _write_files(
            directory.resolve(), [*self.assemble_files(files), (CREDIT_FILE, self.credit.encode())]
        )
        return True


def _is_empty_directory(path: Path) -> bool:
    """Whether `path` is empty, but for `lost+found` and the staging directory of a killed run."""
    ignored_prefixes = ("lost+found", _STAGING_PREFIX)
    return path.is_dir() and all(e.name.startswith(ignored_prefixes) for e in path.iterdir())


def _write_files(directory: Path, files: Iterable[tuple[str, bytes]]) -> None:
    """Write `files` to a staging directory, then move them to `directory`."""
    # An existing directory is filled and not replaced: it may be a mount point or the working
    # directory, and Windows renames no directory over another.
    exists = directory.exists()
    directory.parent.mkdir(parents=True, exist_ok=True)
    staging_parent = directory if exists else directory.parent
    with tempfile.TemporaryDirectory(
        prefix=_STAGING_PREFIX, dir=staging_parent
    ) as staging_directory:
        staged = Path(staging_directory, "corpus")
        for name, content in files:
            (staged / name).parent.mkdir(parents=True, exist_ok=True)
            (staged / name).write_bytes(content)
        if exists:
            # The credit file marks the corpus as complete, so it moves last.
            for entry in sorted(staged.iterdir(), key=lambda entry: entry.name == CREDIT_FILE):
                entry.rename(directory / entry.name)
        else:
            staged.rename(directory)
