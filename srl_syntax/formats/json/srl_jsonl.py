"""The `srl_jsonl` format: JSON Lines with one sentence per line, as the predictors output it."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from srl_syntax.common.files.reading import read_lines
from srl_syntax.data import Frame, Sentence, Source, Style
from srl_syntax.errors import FileError, InputError
from srl_syntax.formats.base import Format, ReadOptions, WarningCounts, Writer
from srl_syntax.formats.blocks import Block
from srl_syntax.formats.json import custom_keys
from srl_syntax.formats.json.consistency import validate_consistency
from srl_syntax.formats.json.documents import split_document
from srl_syntax.formats.json.parsing import add_character_offsets, from_json
from srl_syntax.formats.json.values import looks_like_json, read_objects
from srl_syntax.formats.json_objects import JsonObject, to_json

_encode_json = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode
_NUMBER = re.compile(r"(0|[1-9][0-9]{0,17})(\.[0-9]+)?([eE]-[0-9]+)?")
_NUMERIC_SENTENCE_KEYS = {"heads", "predicates", "char_start"}
# The numeric keys of verbs and of their spans.
_NUMERIC_NESTED_KEYS = {"index", "start", "end", "head", "score", "char_start", "char_end"}


class _JsonRecord(NamedTuple):
    """The object that a sentence was read from, and the frames that it had then."""

    item: JsonObject
    frames: Sequence[Frame]


def _parse_sentence(item: JsonObject, style: Style, warning_counts: WarningCounts) -> Sentence:
    """Call `from_json`. If it fails, retry with the quoted numbers of `item` unquoted."""
    try:
        return from_json(item, style, warning_counts)
    except InputError:
        _unquote_numbers(item)
        return from_json(item, style, warning_counts)


def _unquote_numbers(item: Any, is_nested: bool = False) -> None:
    """Convert numeric strings, which some exporters write, in place. Custom keys are unchanged."""
    if not isinstance(item, dict):
        return
    numeric_keys = _NUMERIC_NESTED_KEYS if is_nested else _NUMERIC_SENTENCE_KEYS
    for key in numeric_keys & item.keys():
        if isinstance(item[key], list):
            item[key] = list(map(_unquote_number, item[key]))
        else:
            item[key] = _unquote_number(item[key])
    list_keys = ("arguments", "marks") if is_nested else ("verbs",)
    for key in list_keys:
        if isinstance(item.get(key), list):
            for nested_item in item[key]:
                _unquote_numbers(nested_item, is_nested=True)


def _unquote_number(value: Any) -> Any:
    return json.loads(value) if isinstance(value, str) and _NUMBER.fullmatch(value) else value


class SrlJsonlWriter(Writer):
    """Writes each sentence as one JSON line, with the custom keys that it was read with."""

    supported_layers = ("lemmas", "tags", "dependencies", "constituents")
    supports_unannotated = True
    supports_partial_annotation = True
    supports_empty_sentences = True

    def _render(self, sentence: Sentence) -> str:
        if (record := self._get_source_record(sentence)) is None:
            return _encode_json(to_json(sentence)) + "\n"
        start = record.item.get("char_start")
        has_text = sentence.text is not None
        item = to_json(sentence, int(start) if has_text and type(start) in (int, float) else 0)
        keep_offsets = not has_text and sentence.frames == record.frames
        dropped_count = custom_keys.copy_custom_keys(record.item, item, keep_offsets)
        warning = "verbs and arguments that were removed, together with their custom keys"
        self.warning_counts[warning] += dropped_count
        return _encode_json(item) + "\n"


class SrlJsonl(Format):
    """The package's JSON Lines format. Custom keys, such as an id, are written back."""

    name = "srl_jsonl"
    writer_class = SrlJsonlWriter
    suffixes = (".jsonl", ".ndjson", ".json")

    def score_match(self, path: Path, sample: Sequence[Block]) -> float:
        return 2.0 if looks_like_json(line for block in sample for _, line in block) else 0.0

    def read(
        self, path: Path, options: ReadOptions, warning_counts: WarningCounts
    ) -> Iterator[Sentence]:
        for line_number, outer_item in read_objects(read_lines(path), path):
            source = Source(self.name, str(path), line_number)
            try:
                for error_prefix, item in split_document(outer_item, warning_counts):
                    try:
                        sentence = _read_sentence(item, source, options, warning_counts)
                    except InputError as error:
                        raise InputError(f"{error_prefix}{error}") from None
                    yield sentence
            except InputError as error:
                raise FileError(path, line_number, error) from None


def _read_sentence(
    item: JsonObject, source: Source, options: ReadOptions, warning_counts: WarningCounts
) -> Sentence:
    """Parse and validate `item`, and store it in the sentence's `source` for the writer."""
    item.setdefault("syntax", options.declared_syntax)
    sentence = _parse_sentence(item, options.style or "span", warning_counts)
    validate_consistency(item, sentence)
    if isinstance(item.get("sentence"), str):
        # "sentence" may be a custom key with an unrelated value.
        with suppress(InputError):
            sentence = add_character_offsets(sentence, item["sentence"])
    source = replace(
        source,
        record=_JsonRecord(item, sentence.frames),
        has_custom_keys=custom_keys.has_custom_keys(item),
    )
    return replace(sentence, source=source)
