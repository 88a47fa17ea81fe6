"""Checks that the redundant keys of a stored sentence agree, so that no manual edit is lost."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Final

from srl_syntax.data import Frame, Sentence, bio
from srl_syntax.data.escapes import unescape_word
from srl_syntax.data.frame import MARK_ROLES
from srl_syntax.errors import InputError
from srl_syntax.formats.json.parsing import get_list, get_value
from srl_syntax.formats.json_objects import JsonObject, describe_spans
from srl_syntax.lexicon.inflection import generate_english_lemmas

_DESCRIBED_SPAN = re.compile(r"\[[^\s\[\]]+: ")
_NORMAL_FORMS: Final = ("NFC", "NFD")
_MARKUP_CHARACTER = re.compile(r"[<>*_`~\[\]&\\#|]")


def _normalize_words(words: Sequence[str]) -> str:
    """Join `words` without Treebank escapes, white space or invisible characters."""
    text = unicodedata.normalize("NFC", "".join(map(unescape_word, words)))
    return "".join(filter(str.isprintable, text.replace(" ", "")))


def _has_same_words(text: str, words: Sequence[str]) -> bool:
    """Whether `text` is `words`, apart from spacing, escapes and the markup of an original text."""
    if "".join(text.split()) == "".join(words):
        return True
    expected = {_normalize_words(words), _normalize_words(["".join(words)])}
    return _normalize_words(text.split()) in expected or _has_words_with_markup(text, words)


def _has_words_with_markup(text: str, words: Sequence[str]) -> bool:
    """Whether `text` runs from the first of `words` to the last, with markup between them."""
    text = text.strip()
    if len(words) < 2 or not (text.startswith(words[0]) and text.endswith(words[-1])):
        return False
    gaps = []
    end = 0
    for word in words:
        if (start := text.find(word, end)) < 0:
            return False
        gaps.append(text[end:start])
        end = start + len(word)
    return bool(_MARKUP_CHARACTER.search("".join(gaps)))


def _has_same_spans(description: str, expected: str) -> bool:
    """Whether `description` is `expected`, apart from any text without spans around it."""
    if description == expected:
        return True
    has_same_roles = _DESCRIBED_SPAN.findall(description) == _DESCRIBED_SPAN.findall(expected)
    return has_same_roles and _normalize_words(expected.split()) in _normalize_words(
        description.split()
    )


def _build_error(key: str, actual: object, other_keys: str, expected: object) -> InputError:
    """Return the error for a `key` whose `actual` value contradicts that of `other_keys`."""
    return InputError(
        f"{key} gives {actual!r:.80}, but {other_keys} {expected!r:.80}; "
        f"correct one, or remove {key}"
    )


def _validate_offsets(argument: JsonObject, words: Sequence[str], item: JsonObject) -> None:
    """Check `char_start` and `char_end` against `sentence`, or else against the span's length."""
    start, end = (get_value(argument, key, int) for key in ("char_start", "char_end"))
    if start is None or end is None:
        return
    keys = '"char_start" and "char_end"'
    text = item.get("sentence")
    base_offset = item.get("char_start")
    if isinstance(text, str) and isinstance(base_offset, int | float):
        # An editor may have changed the normal form since the offsets were counted.
        texts = (
            [text]
            if text.isascii()
            else [text, *(unicodedata.normalize(f, text) for f in _NORMAL_FORMS)]
        )
        slices = [
            t[max(0, start - int(base_offset)) : max(0, end - int(base_offset))] for t in texts
        ]
        if not any(_has_same_words(selected, words) for selected in slices):
            raise InputError(
                f'{keys} select {slices[0]!r:.80} in "sentence", but "start" and "end" select '
                f"{' '.join(words)!r:.80}; correct one pair, or remove {keys}"
            )
    elif isinstance(text := argument.get("text"), str):
        lengths = [len(unicodedata.normalize(form, text)) for form in _NORMAL_FORMS]
        if not min(lengths) <= end - start <= max(lengths):
            raise InputError(
                f'{keys} select {end - start} characters, but "text" has {len(text)}; '
                f"correct one, or remove {keys}"
            )


def _validate_argument(argument: JsonObject, sentence: Sentence, item: JsonObject) -> None:
    words = sentence.words[int(argument["start"]) : int(argument["end"])]
    text = argument.get("text")
    if isinstance(text, str) and not _has_same_words(text, words):
        raise _build_error('"text"', text, '"start" and "end" select', " ".join(words))
    _validate_offsets(argument, words, item)


def _is_predicate_spelling(spelling: str, frame: Frame, sentence: Sentence) -> bool:
    """Whether `spelling` has the predicate's word or, as other tools write it, its lemma."""
    word = sentence.words[frame.index]
    if spelling == word:
        return True
    lemma = (sentence.lemmas or sentence.words)[frame.index]
    forms = (
        word,
        lemma,
        frame.sense,
        frame.stem,
        frame.label,
        *generate_english_lemmas(word.lower()),
    )
    parts = (spelling, *spelling.replace("_", " ").split())
    return any(
        _has_same_words(part.lower(), [form.lower()]) for form in forms if form for part in parts
    )


def _validate_verb(verb: JsonObject, frame: Frame, sentence: Sentence, item: JsonObject) -> None:
    spelling = verb.get("verb")
    word = sentence.words[frame.index]
    if isinstance(spelling, str) and not _is_predicate_spelling(spelling, frame, sentence):
        raise _build_error('"verb"', spelling, '"index" selects', word)
    for index, argument in enumerate(verb.get("arguments") or ()):
        try:
            _validate_argument(argument, sentence, item)
        except InputError as error:
            raise InputError(f"arguments[{index}]: {error}") from None
    tags = verb.get("tags") or ()
    # Tags may be given for the V spans alone.
    has_argument_tags = any(tag != "O" and tag[2:] not in MARK_ROLES for tag in set(tags))
    if has_argument_tags:
        for span in frame.arguments:
            if set(tags[span.start : span.end]) == {"O"}:
                raise InputError(
                    f'"arguments" has {span.role} from {span.start} to {span.end}, but "tags" has '
                    'not; correct one, or remove "tags"'
                )
    description = verb.get("description")
    if isinstance(description, str) and _DESCRIBED_SPAN.search(description):
        spans = (
            bio.decode_tags(tags)
            if has_argument_tags
            else bio.remove_overlaps(frame.arguments, frame.marks)
        )
        if not _has_same_spans(description, expected := describe_spans(sentence.words, spans)):
            other_key = '"tags"' if verb.get("arguments") is None else '"arguments"'
            raise _build_error('"description"', description, f"{other_key} gives", expected)


def validate_consistency(item: JsonObject, sentence: Sentence) -> None:
    """Raise an `InputError` that names the keys of `item` which contradict each other.

    Args:
        sentence: What `from_json` returned for `item`, whose types it has checked.
    """
    if item.get("verbs") is None:
        return
    predicates = get_list(item, "predicates", int)
    indices = [frame.index for frame in sentence.frames]
    if predicates is not None and set(predicates) != set(indices):
        raise _build_error('"predicates"', list(predicates), '"verbs" has the indices', indices)
    # A sentence sorts its frames by index, in the same stable way.
    verbs = sorted(enumerate(item["verbs"]), key=lambda pair: pair[1]["index"])
    for (verb_index, verb), frame in zip(verbs, sentence.frames, strict=True):
        try:
            _validate_verb(verb, frame, sentence, item)
        except InputError as error:
            raise InputError(f"verbs[{verb_index}]: {error}") from None
