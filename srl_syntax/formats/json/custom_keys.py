"""Copying the keys that a user added to a sentence's JSON into the object that replaces it."""

from collections.abc import Callable, Collection, Iterator, Sequence

from srl_syntax.data import Frame, bio
from srl_syntax.formats.json_objects import JsonObject

SENTENCE_KEYS = {
    *("words", "verbs", "predicates", "style", "pos", "lemmas", "heads", "deprels", "tree"),
    *("syntax", "tree_syntax", "pos_syntax", "lemma_syntax", "all_predicates"),
}
_VERB_KEYS = {
    *("verb", "index", "sense", "score", "tags", "description", "arguments", "marks", "label"),
    "annotated",
}
_SPAN_KEYS = {"role", "start", "end", "head", "score", "text", "char_start", "char_end"}
# A predictor adds these keys. They stay valid as long as the sense is unchanged.
_SENSE_DEPENDENT_KEYS = {"meaning", "roles", "kind"}
_ALL_VERB_KEYS = _VERB_KEYS | _SENSE_DEPENDENT_KEYS
_ALL_SPAN_KEYS = _SPAN_KEYS | _SENSE_DEPENDENT_KEYS
_SENTENCE_LOCATION_KEYS = {"document", "sentence", "char_start", "char_end"}
_SPAN_LOCATION_KEYS = ("text", "char_start", "char_end")

_Matcher = Callable[[JsonObject, JsonObject], bool]


def _exclude_keys(item: JsonObject, excluded_keys: Collection[str]) -> JsonObject:
    return {key: value for key, value in item.items() if key not in excluded_keys}


def _get_spans(verb: JsonObject) -> list[JsonObject]:
    return [*(verb.get("arguments") or ()), *(verb.get("marks") or ())]


def _count_spans_with_custom_keys(spans: Sequence[JsonObject]) -> int:
    return sum(1 for span in spans if not span.keys() <= _ALL_SPAN_KEYS)


def _count_objects_with_custom_keys(verb: JsonObject) -> int:
    """Return how many objects have custom keys, among `verb` and its spans."""
    count = _count_spans_with_custom_keys(_get_spans(verb))
    if not verb.keys() <= _ALL_VERB_KEYS:
        count += 1
    return count


def has_custom_keys(item: JsonObject) -> bool:
    """Whether the sentence `item`, or a verb or span in it, has a key that a user added."""
    if item.keys() - SENTENCE_KEYS - _SENTENCE_LOCATION_KEYS:
        return True
    return any(map(_count_objects_with_custom_keys, item.get("verbs") or ()))


def _pop_matching_pairs(
    old_items: list[JsonObject], new_items: Sequence[JsonObject], *matchers: _Matcher
) -> Iterator[tuple[JsonObject, JsonObject]]:
    """Yield `(old, new)` pairs by the first of `matchers`, then pair the remainder by the next.

    Paired items are removed from `old_items`, which retains the unpaired ones.
    """
    pending = list(new_items)
    for is_match in matchers:
        unpaired = []
        for new in pending:
            old_index = next((i for i, old in enumerate(old_items) if is_match(old, new)), None)
            if old_index is None:
                unpaired.append(new)
            else:
                yield old_items.pop(old_index), new
        pending = unpaired


def _build_key_matcher(*keys: str) -> _Matcher:
    """Return a function that tests whether two objects have equal values for all `keys`."""
    return lambda old, new: all(old.get(key) == new.get(key) for key in keys)


def _is_same_role_overlap(old: JsonObject, new: JsonObject) -> bool:
    return old["role"] == new["role"] and old["start"] < new["end"] and new["start"] < old["end"]


def _has_same_text(old: JsonObject, new: JsonObject) -> bool:
    """Whether two spans have equal `text`, apart from whitespace. A missing `text` matches."""
    texts = ("".join(str(span.get("text", new.get("text"))).split()) for span in (old, new))
    return len(set(texts)) == 1


_VERB_MATCHERS = (_build_key_matcher("index", "sense"), _build_key_matcher("index"))
_SPAN_MATCHERS = (_build_key_matcher("role", "start", "end"), _is_same_role_overlap)


def copy_custom_keys(old: JsonObject, new: JsonObject, keep_offsets: bool) -> int:
    """Copy the custom keys of the sentence `old`, and of its verbs and spans, into `new`.

    Args:
        old: The object that the sentence was read from.
        new: The object that replaces it. It is modified in place.
        keep_offsets: Also copy each argument's `text` and character offsets, which refer to a text
            that the file does not contain.

    Returns:
        The number of verbs and spans that have custom keys and no counterpart in `new`.
    """
    new |= _exclude_keys(old, SENTENCE_KEYS)
    if old.get("verbs") == new.get("verbs"):
        return 0
    old_verbs = list(old.get("verbs") or ())
    dropped_count = 0
    for old_verb, new_verb in _pop_matching_pairs(old_verbs, new.get("verbs", ()), *_VERB_MATCHERS):
        has_same_sense = old_verb.get("sense") == new_verb.get("sense")
        stale_keys = set() if has_same_sense else _SENSE_DEPENDENT_KEYS
        new_verb |= _exclude_keys(old_verb, _VERB_KEYS | stale_keys)
        old_spans = _get_spans(old_verb)
        if old_spans == _get_spans(new_verb):
            continue
        if "marks" not in new_verb and _count_spans_with_custom_keys(old_verb.get("marks") or ()):
            tagged_frame = Frame.from_spans(
                new_verb["index"], None, bio.decode_tags(new_verb["tags"])
            )
            new_verb["marks"] = [
                {"role": mark.role, "start": mark.start, "end": mark.end}
                for mark in tagged_frame.marks
            ]
        new_spans = _get_spans(new_verb)
        for old_span, new_span in _pop_matching_pairs(old_spans, new_spans, *_SPAN_MATCHERS):
            new_span |= _exclude_keys(old_span, _SPAN_KEYS | stale_keys)
            if keep_offsets and _has_same_text(old_span, new_span):
                new_span |= {key: old_span[key] for key in _SPAN_LOCATION_KEYS if key in old_span}
        dropped_count += _count_spans_with_custom_keys(old_spans)
    return dropped_count + sum(map(_count_objects_with_custom_keys, old_verbs))
