"""Detecting raw text that is confidently not English. docs/documents.md has the error rates."""

import re
import threading
from collections.abc import Iterator
from functools import cache
from typing import Any

from srl_syntax.errors import LanguageError

# A text is sampled in evenly spaced windows. It is accepted if one of them is evidently English.
_WINDOW_COUNT, _WINDOW_CHARACTERS = 5, 300
_WORD = re.compile(r"[^\W\d_]+")
# URLs, addresses, tags, entities, numbers and encoded data say nothing about the language.
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>|&#?\w+;")
_ASCII_RUN = re.compile(r"[!-~]+")
_NON_LINGUISTIC_CHARACTER = re.compile(r"[\d/@=_\\]")
# Frequent in English, and rare in other languages. Text with enough of them skips the classifier.
_ENGLISH_FUNCTION_WORDS = frozenset(
    """
    the and of that this with from have has had it for you your they their them she his him her not
    are were been would could should what which who when where how there than about after into its
    """.split()  # noqa: SIM905
)
_MIN_FUNCTION_WORD_FRACTION, _MIN_ASCII_WORD_FRACTION = 0.12, 0.8
# The classifier's labels for English, Nigerian Pidgin and text without linguistic content.
_ACCEPTED_LABELS = ("en", "pcm", "zxx")
# The odds are those of the most probable language against English. These thresholds were chosen on
# the train split of EWT and on translated sentences.
_MIN_WORDS = 4
_MIN_ODDS, _MIN_STRICT_ODDS = 50, 1000
_MIN_CLEAR_PROBABILITY, _MIN_CLEAR_ODDS = 0.7, 5
_SENTENCE_BOUNDARY = re.compile(r"(?<=[.!?\n])\s+")
_MIN_ENGLISH_FRACTION = 0.3
_LOAD_LOCK = threading.Lock()


@cache
def _load_classifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def get_classifier() -> Any:
    """Return py3langid's classifier. The first call loads it, which takes about half a second."""
    with _LOAD_LOCK:
        return _load_classifier()


def _sample_windows(text: str) -> Iterator[str]:
    stride = max(len(text) // _WINDOW_COUNT, _WINDOW_CHARACTERS)
    starts = range(0, max(len(text) - _WINDOW_CHARACTERS // 2, 1), stride)
    return (text[start : start + _WINDOW_CHARACTERS] for start in starts)


def _is_evidently_english(words: list[str]) -> bool:
    function_word_count = sum(word in _ENGLISH_FUNCTION_WORDS for word in words)
    if function_word_count < max(_MIN_FUNCTION_WORD_FRACTION * len(words), 1):
        return False
    return sum(map(str.isascii, words)) >= _MIN_ASCII_WORD_FRACTION * len(words)


def _remove_non_linguistic_text(text: str) -> str:
    def replace_run(match: re.Match[str]) -> str:
        return " " if _NON_LINGUISTIC_CHARACTER.search(match[0]) else match[0]

    text = _TAG.sub(" ", text)
    return _ASCII_RUN.sub(replace_run, text) if _NON_LINGUISTIC_CHARACTER.search(text) else text


def detect_other_language(text: str, strict: bool = False) -> str | None:
    """Return the ISO 639 code of the language of `text`, or `None` if it may be English.

    Args:
        strict: Require higher odds, as for one sentence of a document that is English overall.
    """
    windows = []
    word_count = 0
    for window in map(_remove_non_linguistic_text, _sample_windows(text)):
        words = _WORD.findall(window.lower())
        if _is_evidently_english(words):
            return None
        windows.append(window)
        word_count += len(words)
    if not word_count:
        return None
    sample = " ".join(windows)
    ranking = get_classifier().rank(sample)
    language, probability = ranking[0]
    if language in _ACCEPTED_LABELS:
        return None
    english_probability = dict(ranking)["en"]
    if strict or word_count < _MIN_WORDS:
        min_odds = _MIN_STRICT_ODDS
    elif probability >= _MIN_CLEAR_PROBABILITY:
        min_odds = _MIN_CLEAR_ODDS
    else:
        min_odds = _MIN_ODDS
    if probability < min_odds * english_probability or _is_partly_english(sample):
        return None
    return language


def _is_partly_english(sample: str) -> bool:
    """Return whether a large part of the sentences of `sample` is English, classified separately.

    A few words of another language can outweigh several short English sentences.
    """
    sentences = _SENTENCE_BOUNDARY.split(sample)
    if len(sentences) < 2:
        return False
    english = (text for text in sentences if get_classifier().classify(text)[0] == "en")
    return sum(map(len, english)) >= _MIN_ENGLISH_FRACTION * len(sample)


def validate_english(text: str, strict: bool = False) -> None:
    """Raise a `LanguageError` if `detect_other_language` gives a language for `text`."""
    if language := detect_other_language(text, strict):
        raise LanguageError(
            f"the text is not English (detected language: {language}), and the model supports only "
            "English; to label it anyway, use --language en, or language='en' in Python"
        )
