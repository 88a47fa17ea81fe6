"""Reading the JSON objects in a text: JSON Lines, an array, or objects that span several lines."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from srl_syntax.common.files.reading import MAX_LINE_LENGTH
from srl_syntax.errors import FileError, InputError

# Comments, Markdown code fences, and the input that `allennlp predict` prints before each result.
_IGNORED_LINE = re.compile(r"//|#|```|input \d+: ")
_PREDICTION_PREFIX = "prediction:"
_JSON_START = re.compile(r'\[\s*$|(\[\s*)?\{\s*("|\}|$)')
_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[^\s"{}\[\],]+|\S')
_STRING_OR_TRAILING_COMMA = re.compile(r'("(?:[^"\\]++|\\.)*+"?)|,(?=\s*+[}\]])')
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


def parse_json(text: str) -> Any:
    """Return the value of the JSON `text`. Raise an `InputError` if it is malformed."""
    try:
        value = json.loads(text)
        if _ESCAPED_SURROGATE.search(text):
            json.dumps(value, ensure_ascii=False).encode()
    except UnicodeEncodeError as error:
        surrogate = ascii(error.object[error.start])
        raise InputError(
            f"the JSON contains the unpaired surrogate {surrogate}, which is half of a character"
        ) from None
    except (ValueError, RecursionError) as error:
        message = getattr(error, "msg", "nested too deeply, or a number too long")
        raise InputError(f"not JSON ({message}); each line must hold one whole object") from None
    return value


def _parse_json_or_none(text: str) -> Any:
    try:
        return parse_json(text)
    except InputError:
        return None


def _remove_trailing_commas(text: str) -> str:
    return _STRING_OR_TRAILING_COMMA.sub(lambda match: match[1] or "", text)


def _extract_data(line: str) -> str:
    """Return `line` without whitespace and `_PREDICTION_PREFIX`, or "" if it is to be ignored."""
    line = line.strip().removeprefix(_PREDICTION_PREFIX).lstrip()
    return "" if _IGNORED_LINE.match(line) else line


def looks_like_json(lines: Iterable[str]) -> bool:
    """Whether the first of `lines` that is not a comment starts an object or an array of them."""
    first_line = next(filter(None, map(_extract_data, lines)), "")
    return bool(_JSON_START.match(first_line))


def is_json_lines(lines: Iterable[str]) -> bool:
    """Whether a file that starts with `lines` is JSON Lines.

    The first line and at least half of all must start an object, and one must be a complete object.
    """
    data_lines = list(filter(None, map(_extract_data, lines)))
    if not any(isinstance(_parse_json_or_none(line), dict) for line in data_lines):
        return False
    object_start_count = sum(1 for line in data_lines if line[0] == "{")
    return data_lines[0][0] == "{" and 2 * object_start_count >= len(data_lines)


def read_json_lines(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, Any]]:
    """Yield the line number and the object of each `(line_number, line)` in `lines`.

    A malformed line yields an `InputError` instead of an object, so that reading can continue.
    """
    for line_number, raw_line in lines:
        line = _extract_data(raw_line)
        if not line:
            continue
        try:
            item = _parse_json_or_none(line)
            if not item:
                item = parse_json(_remove_trailing_commas(line.removesuffix(",")))
        except InputError as error:
            item = error
        if not isinstance(item, dict | InputError):
            item = InputError(f"expected an object, not {line!r:.60}")
        yield line_number, item


def read_objects(lines: Iterable[tuple[int, str]], name: object) -> Iterator[tuple[int, Any]]:
    """Yield the first line number and the value of each top-level JSON object.

    Args:
        lines: The `(line_number, line)` pairs of a file.
        name: The file's name, for the `FileError` that malformed JSON raises.
    """
    splitter = _ObjectSplitter()
    for line_number, line in lines:
        if not splitter.buffered_lines:
            line = _extract_data(line)
            splitter.start_line_number = line_number
            if line.startswith("{") and (item := _parse_json_or_none(line)) is not None:
                yield line_number, item
                continue
        try:
            objects = [
                (start_line_number, parse_json(_remove_trailing_commas(text)))
                for start_line_number, text in splitter.feed_line(line_number, line)
            ]
        except InputError as error:
            raise FileError(name, splitter.start_line_number, error) from None
        yield from objects
    if splitter.buffered_lines or splitter.open_array_count:
        message = "not JSON (the file ends before its last bracket closes)"
        raise FileError(name, splitter.start_line_number, message)


class _ObjectSplitter:
    """Extracts the outermost objects by counting braces, so that a long array is streamed.

    Attributes:
        buffered_lines: The text so far of the object that is still open.
        start_line_number: The line on which the latest object starts.
        open_array_count: The number of unclosed arrays around the objects.
    """

    def __init__(self) -> None:
        self.buffered_lines: list[str] = []
        self.start_line_number = 0
        self.open_array_count = 0
        self._brace_depth = 0
        self._buffered_length = 0

    def feed_line(self, line_number: int, line: str) -> Iterator[tuple[int, str]]:
        """Yield the first line number and the text of each object that ends in `line`."""
        if (
            self.buffered_lines
            and line.startswith("{")
            and not self.buffered_lines[-1].endswith(("[", ",", ":"))
        ):
            # The previous object is truncated. Parsing it raises the specific error.
            parse_json("\n".join(self.buffered_lines))
        start = 0
        for token in _TOKEN.finditer(line):
            if token[0] == "{":
                if not self._brace_depth:
                    start = token.start()
                    self.start_line_number = line_number
                self._brace_depth += 1
            elif not self._brace_depth:
                self._consume_array_token(token[0], line)
            elif token[0] == "}":
                self._brace_depth -= 1
                if not self._brace_depth:
                    text = "\n".join([*self.buffered_lines, line[start : token.end()]])
                    yield self.start_line_number, text
                    self.buffered_lines = []
                    self._buffered_length = 0
        if self._brace_depth:
            self.buffered_lines.append(line[start:])
            self._buffered_length += len(line) + 1
            if self._buffered_length > MAX_LINE_LENGTH:
                raise InputError(f"a JSON object over the limit of {MAX_LINE_LENGTH:,} characters")

    def _consume_array_token(self, token: str, line: str) -> None:
        """Handle a `token` outside any object, where only brackets and commas are valid."""
        if token == "[":
            self.open_array_count += 1
        elif token == "]" and self.open_array_count:
            self.open_array_count -= 1
        elif token != ",":
            raise InputError(f"not JSON of a sentence: expected an object, but found {line!r:.60}")
