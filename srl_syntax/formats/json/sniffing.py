"""Distinguishing JSON with tokenized sentences from JSON with documents or settings."""

import re
from collections.abc import Sequence
from contextlib import suppress

from srl_syntax.errors import FileError
from srl_syntax.formats.json.documents import is_annotated_document, is_list_of
from srl_syntax.formats.json.values import looks_like_json, read_objects
from srl_syntax.formats.json_objects import JsonObject

_FRAME_KEYS = {"index", "tags", "arguments"}
# The start of a corpus object, for JSON that is malformed or is truncated by the sample.
_CORPUS_KEY = re.compile(
    r"""[{,]\s*["']?(words["']?\s*:\s*\[\s*["']|(verbs|srl_frames)["']?\s*:\s*\[\s*\{"""
    r"""|sentences["']?\s*:\s*\[\s*\[\s*["'])"""
)
_PROSE_LINE_COUNT = 10


def _is_corpus_object(item: JsonObject) -> bool:
    verbs = item.get("verbs")
    has_frames = is_list_of(verbs, dict) and not _FRAME_KEYS.isdisjoint(item["verbs"][0])
    return is_list_of(item.get("words"), str) or has_frames or is_annotated_document(item)


def is_json_corpus(lines: Sequence[tuple[int, str]]) -> bool:
    """Whether the first numbered `lines` of a file hold JSON objects with tokenized sentences.

    A `words` key that is not a list of strings, such as a word count, does not make a corpus.
    """
    items: list[JsonObject] = []
    with suppress(FileError):
        items.extend(item for _, item in read_objects(lines, "sample"))
    if items:
        return any(map(_is_corpus_object, items))
    texts = [line for _, line in lines]
    if not looks_like_json(texts):
        # Prose may quote a corpus object further down.
        texts = texts[:_PROSE_LINE_COUNT]
    return bool(_CORPUS_KEY.search("\n".join(texts)))
