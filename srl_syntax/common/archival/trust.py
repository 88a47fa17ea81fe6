"""Keeping an archive's config from running code that the user did not ask for.

AllenNLP treats an unregistered name with a dot as an import path, and calls what it finds there. It
does so for any string in a component's position, and also after the archive has loaded: for the
data loader of `allennlp evaluate`, or for a model that inherits the config through `start_from`.
So `read_config` records each dotted string of an archive, and our AllenNLP calls
`check_class_name` before it imports one.
"""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from os import PathLike
from pathlib import Path
from typing import Any

from srl_syntax.errors import FileError

# Parameters with which registered classes run hub code, unpickle weights or start a program.
_UNSAFE_KEYS = ("trust_remote_code", "weights_only", "srl_eval_path", "evalb_directory_path")
_TRUST_ADVICE = "if you would run this archive as code, pass trust_archive=True or --trust-archive"

_IS_TRUSTED: ContextVar[bool] = ContextVar("is_trusted", default=False)
# For each dotted string in the config of an untrusted archive, that archive's name.
_untrusted_names: dict[str, str] = {}
_included_packages: set[str] = set()


@contextmanager
def trust_archives(enabled: bool = True) -> Iterator[None]:
    """If `enabled`, trust each archive that this block loads, nested ones included."""
    token = _IS_TRUSTED.set(enabled or _IS_TRUSTED.get())
    try:
        yield
    finally:
        _IS_TRUSTED.reset(token)


def register_included_package(name: str) -> None:
    """Allow archives to name any class that is defined in the user's package `name`."""
    _included_packages.add(name)


def read_config(archive: object, directory: str | PathLike[str]) -> dict[str, Any]:
    """Read the config of `archive`, which is unpacked in `directory`.

    It is parsed as JSON, since Jsonnet could read local files and environment variables. Keys are
    sorted, as Jsonnet sorts those of a training config.
    """
    try:
        content = Path(directory, "config.json").read_bytes()
        config = json.loads(
            content, object_pairs_hook=lambda pairs: dict(sorted(dict(pairs).items()))
        )
    except ValueError as error:
        raise FileError(archive, None, f"its config.json is not valid JSON: {error}") from error
    is_trusted = _IS_TRUSTED.get()
    for key, value in _iterate_items(config):
        if not is_trusted and _is_unsafe(key, value):
            message = f"its config sets {key} to {value!r}, which can run code; {_TRUST_ADVICE}"
            raise FileError(archive, None, message)
        if isinstance(value, str) and "." in value:
            if is_trusted:
                _untrusted_names.pop(value, None)
            else:
                _untrusted_names[value] = str(archive)
    return config


def check_class_name(name: str, base_class: type) -> None:
    """Refuse the import path `name` if it comes from an untrusted archive.

    A class that is already imported is allowed if it extends `base_class`, as a registered one
    does, or if an included package defines it.
    """
    if (archive := _untrusted_names.get(name)) is None:
        return
    module_name, _, class_name = name.rpartition(".")
    # `getattr` could make a lazy module import another.
    candidate = getattr(sys.modules.get(module_name), "__dict__", {}).get(class_name)
    if isinstance(candidate, type) and (
        issubclass(candidate, base_class) or _is_included(candidate)
    ):
        return
    raise FileError(
        archive,
        None,
        f"its config names {name!r}, which is not a registered {base_class.__name__}. If that "
        f"class is yours, import its module first or use --include-package; {_TRUST_ADVICE}",
    )


def _is_included(candidate: type) -> bool:
    return any(f"{candidate.__module__}.".startswith(f"{name}.") for name in _included_packages)


def _is_unsafe(key: str, value: Any) -> bool:
    if key == "weights_only":
        return value is not True
    return key in _UNSAFE_KEYS and bool(value)


def _iterate_items(value: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    """Yield `value` and each value nested in it, with the nearest key above."""
    yield key, value
    if isinstance(value, dict):
        for child_key, child in value.items():
            yield from _iterate_items(child, child_key)
    elif isinstance(value, list):
        for child in value:
            yield from _iterate_items(child, key)
