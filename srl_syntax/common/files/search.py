"""Finding a file by name, and listing a directory recursively."""

import os
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from srl_syntax.common.files.compression import COMPRESSION_SUFFIXES, strip_compression_suffix
from srl_syntax.common.files.overwrite_check import register_input, register_input_directory
from srl_syntax.errors import FileError


@lru_cache(maxsize=4)
def _index_names_by_lowercase(directory: Path, mtime_ns: int) -> dict[str, str]:
    """Map each lowercased name in `directory` to the real one. `mtime_ns` expires the cache."""
    return {name.lower(): name for name in sorted(os.listdir(directory))}


def find_file(path: Path) -> Path | None:
    """Return `path` or a compressed or differently cased variant that exists, else `None`."""
    candidates = [path.with_name(path.name + suffix) for suffix in ("", *COMPRESSION_SUFFIXES)]
    for candidate in candidates:
        register_input(candidate)
        if candidate.is_file():
            return candidate
    if not path.parent.is_dir():
        return None
    names = _index_names_by_lowercase(path.parent.absolute(), path.parent.stat().st_mtime_ns)
    for candidate in candidates:
        name = names.get(candidate.name.lower())
        if name and path.with_name(name).is_file():
            return path.with_name(name)
    return None


def find_sibling(path: Path, name: str) -> Path | None:
    """Look up `name` in the directory of `path` with `find_file`, unless it names `path` itself."""
    if name.lower() == strip_compression_suffix(path).lower():
        return None
    return find_file(path.with_name(name))


def describe_missing_file(path: Path) -> str:
    """Return the error message for a `path` that does not exist."""
    if path.is_symlink():
        return f"a link to {os.readlink(path)}, which is not there"
    return "no such file"


def walk_files(directory: Path, include_unreadable: bool = False) -> Iterator[Path]:
    """Yield the non-hidden files under `directory`, recursively and in sorted order.

    Links are followed, and each target is visited once. A dangling link, or a subdirectory that
    cannot be listed, is an error. With `include_unreadable` it is yielded instead.
    """
    visited: set[Path] = set()
    stack = [directory]
    while stack:
        path = stack.pop()
        if not path.exists():
            if not include_unreadable:
                raise FileError(path, None, describe_missing_file(path))
            yield path
            continue
        if (real_path := path.resolve()) in visited:
            continue
        visited.add(real_path)
        if not path.is_dir():
            register_input(path)
            yield path
            continue
        register_input_directory(path)
        try:
            children = [entry for entry in path.iterdir() if not entry.name.startswith(".")]
        except OSError as error:
            if path == directory or not include_unreadable:
                raise FileError(path, None, f"cannot be read: {error.strerror}") from error
            yield path
            continue
        stack += sorted(children, reverse=True)
