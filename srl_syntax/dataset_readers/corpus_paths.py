"""Resolving the corpus paths in a config."""

from os import PathLike
from pathlib import Path

from srl_syntax.common.remote_paths import resolve_local_path
from srl_syntax.errors import FileError
from srl_syntax.formats.conll.releases import find_split
from srl_syntax.formats.downloads import CORPUS_NAMES
from srl_syntax.formats.framenet.splits import is_framenet_split


def locate_corpus(name: str | PathLike[str], source: str | None = None) -> Path:
    """Return the local path of the corpus `name`, which may be compressed.

    Args:
        name: The path in the config.
        source: Instructions for obtaining a corpus that is neither bundled nor downloadable.

    Raises:
        FileError: If the corpus does not exist. The message says how to obtain it.
    """
    path = resolve_local_path(name)
    if is_framenet_split(path):
        return path
    if split_path := find_split(path):
        return split_path
    hint = source or _get_download_hint(path)
    raise FileError(path, None, "no such file or folder" + (f"; {hint}" if hint else ""))


def _get_download_hint(path: Path) -> str | None:
    if path.parent.name in CORPUS_NAMES:
        return f"get it with `srl-syntax data {path.parent.name} {path.parent}`"
    if path.parent.name == "fixtures":
        return "run this from the checkout, or from a directory created by `srl-syntax init`"
    return None
