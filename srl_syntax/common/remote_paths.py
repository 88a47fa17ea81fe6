"""Resolving a path or URL of a config to a local file."""

from os import PathLike
from pathlib import Path

from allennlp.common.file_utils import cached_path


def resolve_local_path(name: str | PathLike[str]) -> Path:
    """Return `name` as a path. A URL is downloaded, and its cached copy is returned."""
    return Path(cached_path(name) if "://" in str(name) else name)
