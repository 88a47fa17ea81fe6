"""Labelling and measuring items: JSON requests, and the sentences of split documents."""

import re
from collections.abc import Sequence
from typing import Any

from srl_syntax.data.tokenizers.sentences import Located, Refused
from srl_syntax.labelling.labeller import Labeller

# Prose has fewer characters per word. Text with more has long words of many subwords.
_CHARACTERS_PER_WORD = 8
# For the rest of a request, such as a tree, which is only parsed.
_JSON_CHARACTERS_PER_WORD = 100
_TOKEN = re.compile(r"\w+|\S")


def label_items(labeller: Labeller, items: Sequence[Any]) -> list[Any]:
    """Return the result of each item, or the `InputError` of an invalid request."""
    is_split = [isinstance(item, Located | Refused) for item in items]
    pairs = list(zip(items, is_split, strict=True))
    split_results = iter(labeller.predict_located([item for item, split in pairs if split]))
    request_results = iter(labeller.predict_each([item for item, split in pairs if not split]))
    return [next(split_results if split else request_results) for split in is_split]


def estimate_size(item: Any) -> int:
    """Estimate the cost of labelling `item`, which may be any JSON value, in words of prose."""
    if isinstance(item, Located):
        return max(len(item.sentence), len(item.sentence.text or "") // _CHARACTERS_PER_WORD)
    if not isinstance(item, dict):
        return 1
    if isinstance(words := item.get("words"), list):
        word_count = len(words)
        text = "".join(map(str, words))
    else:
        text = str(item.get("sentence"))
        word_count = len(_TOKEN.findall(text))
    json_size = len(str(item)) // _JSON_CHARACTERS_PER_WORD
    return max(word_count, len(text) // _CHARACTERS_PER_WORD, json_size)
