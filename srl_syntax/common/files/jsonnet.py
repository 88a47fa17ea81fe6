"""Evaluate Jsonnet without importing AllenNLP, and report its errors as `FILE:LINE: message`."""

import json
import os
import re
from typing import Any

import _jsonnet

from srl_syntax.errors import FileError

# `FILE:LINE:COLUMN`, `FILE:LINE:COLUMN-COLUMN` or `FILE:(LINE:COLUMN)-(LINE:COLUMN)`.
_LOCATION = r"(?P<file>[^\t\n]+?):\(?(?P<line>\d+):[\d:()-]*[\d)]"
_STATIC_ERROR = re.compile(rf"STATIC ERROR: {_LOCATION}: (?P<message>.*)")
_STACK_FRAME = re.compile(rf"^\t{_LOCATION}\t", re.MULTILINE)
# Python represents the bytes of an environment variable that are not UTF-8 as surrogates.
_SURROGATE = re.compile("[\ud800-\udfff]")


def evaluate_jsonnet_object(source: str, file_name: str) -> dict[str, Any]:
    """Evaluate `source`, with the environment variables as its external variables.

    Args:
        source: Jsonnet code that evaluates to an object.
        file_name: The name in error messages. Imports are relative to its directory.

    Raises:
        FileError: If `source` is invalid, or its value is not an object.
    """
    if "\0" in source or _SURROGATE.search(source):
        raise FileError(file_name, None, "expected Jsonnet in UTF-8, got binary data")
    variables = {
        name: value for name, value in os.environ.items() if not _SURROGATE.search(name + value)
    }
    try:
        value = json.loads(_jsonnet.evaluate_snippet(file_name, source, ext_vars=variables))
    except RuntimeError as error:
        raise _parse_error_report(str(error), file_name) from error
    if not isinstance(value, dict):
        raise FileError(file_name, None, f"expected an object, got {type(value).__name__}")
    return value


def _parse_error_report(report: str, file_name: str) -> FileError:
    """Convert Jsonnet's multi-line `report` to a one-line error.

    A runtime error is located at the innermost stack frame in `file_name`, so that an invalid
    argument is reported at the call and not inside the imported library.
    """
    if static_error := _STATIC_ERROR.match(report):
        return FileError(static_error["file"], int(static_error["line"]), static_error["message"])
    message = " ".join(report.removeprefix("RUNTIME ERROR: ").partition("\n\t")[0].split())
    frames = list(_STACK_FRAME.finditer(report))
    if not frames:
        return FileError(file_name, None, message)
    frame = next((frame for frame in frames if frame["file"] == file_name), frames[0])
    return FileError(frame["file"], int(frame["line"]), message)
