"""Splitting overlong and unpunctuated sentences: transcripts, run-on text and long lists."""

from collections.abc import Sequence
from itertools import pairwise, starmap
from typing import NamedTuple

import numpy as np

from srl_syntax.data.tokenizers.boundaries import Word, is_terminated

# A longer sentence is split into segments of at most `_MAX_SEGMENT_WORDS`.
MAX_SENTENCE_WORDS = 200
_MAX_SEGMENT_WORDS = 120
_MIN_SEGMENT_WORDS = 30
# The lengths from which a sentence is treated as unpunctuated text.
_MIN_UNPUNCTUATED_WORDS = 20
_MIN_RUN_ON_WORDS = 80
_MIN_WORDS_PER_MARK = 40
_MIN_BOUNDARY_PROBABILITY = 0.4
# A shorter text is often one sentence that only lacks its terminator, so its threshold is higher.
_MIN_TRANSCRIPT_WORDS = 45
_MIN_SHORT_TEXT_PROBABILITY = 0.75
_MIN_COMMA_PROBABILITY = 0.45
_MIN_PREDICTED_WORDS = 3
# The score of a forced boundary after each mark. A predicted probability is added to this.
_MARK_SCORES = {";": 2.0, "；": 2.0, ":": 0.8, "—": 0.6, "–": 0.6, ",": 0.5, "，": 0.5, "、": 0.5}
_LINE_END_SCORE = 0.3


class Segmentation(NamedTuple):
    """The indices of the words that start a sentence, without 0, and of those after a comma.

    The commas are predicted, and absent from the text.
    """

    boundaries: Sequence[int] = ()
    commas: Sequence[int] = ()


def segment_words(words: Sequence[Word], language: str, is_continued: bool = False) -> Segmentation:
    """Split `words`, which are one sentence by the punctuation rules, if they are too many.

    With `is_continued`, they are the rest of a sentence that exceeded `MAX_SENTENCE_WORDS`.
    """
    is_too_long = is_continued or len(words) > MAX_SENTENCE_WORDS
    is_unpunctuated = language == "en" and (is_continued or _is_unpunctuated(words))
    if not (is_too_long or is_unpunctuated):
        return Segmentation()
    stop_probabilities = comma_probabilities = np.zeros(len(words))
    if is_unpunctuated:
        stop_probabilities, comma_probabilities = _predict_marks(words)
    is_short = len(words) < _MIN_TRANSCRIPT_WORDS and not is_continued
    threshold = _MIN_SHORT_TEXT_PROBABILITY if is_short else _MIN_BOUNDARY_PROBABILITY
    boundaries = _select_boundaries(stop_probabilities, threshold)
    if is_too_long:
        scores = stop_probabilities + np.array([0, *starmap(_score_gap, pairwise(words))])
        boundaries = _limit_segment_length(boundaries, scores)
    if not _has_few_marks(words):
        return Segmentation(boundaries)
    has_comma = stop_probabilities + comma_probabilities >= _MIN_COMMA_PROBABILITY
    commas = [
        index
        for index in np.flatnonzero(has_comma).tolist()
        if index not in boundaries and words[index - 1].text not in _MARK_SCORES
    ]
    return Segmentation(boundaries, commas)


def _count_marks(words: Sequence[Word]) -> int:
    return sum(word.text in _MARK_SCORES or word.text.startswith("..") for word in words)


def _has_few_marks(words: Sequence[Word]) -> bool:
    return _count_marks(words) * _MIN_WORDS_PER_MARK <= len(words)


def _is_unpunctuated(words: Sequence[Word]) -> bool:
    """Return whether `words` have too little punctuation for their length to be one sentence."""
    if len(words) < _MIN_UNPUNCTUATED_WORDS:
        return False
    if words[-1].text == "." or is_terminated(words):
        return len(words) >= _MIN_RUN_ON_WORDS * (1 + _count_marks(words))
    return len(words) >= _MIN_RUN_ON_WORDS or _has_few_marks(words)


def _limit_segment_length(boundaries: Sequence[int], scores: np.ndarray) -> list[int]:
    """Add the best-scoring boundaries until no segment exceeds `_MAX_SEGMENT_WORDS`."""
    forced = []
    for start, end in pairwise([0, *boundaries, len(scores)]):
        while end - start > _MAX_SEGMENT_WORDS:
            last = min(start + _MAX_SEGMENT_WORDS, end - _MIN_SEGMENT_WORDS)
            start = max(range(last, start + _MIN_SEGMENT_WORDS, -1), key=scores.__getitem__)
            forced.append(start)
    return sorted([*boundaries, *forced])


def _score_gap(previous: Word, word: Word) -> float:
    """Return the score of a forced sentence boundary between `previous` and `word`."""
    line_score = _LINE_END_SCORE if word.line_break_count else 0.0
    if previous.text in _MARK_SCORES and word.text[0].isalnum():
        return _MARK_SCORES[previous.text] + line_score
    return line_score if word.follows_space else -1.0


def _predict_marks(words: Sequence[Word]) -> tuple[np.ndarray, np.ndarray]:
    """Return the probabilities of a full stop and of a comma before each word."""
    from srl_syntax.data.tokenizers.punctuation_model import (
        COMMA,
        FULL_STOP,
        load_punctuation_model,
    )

    stops, commas = np.zeros((2, len(words)))
    starts = [index for index, word in enumerate(words) if word.follows_space and index]
    if starts:
        ranges = pairwise([0, *starts, len(words)])
        chunks = ["".join(word.text for word in words[start:end]) for start, end in ranges]
        predicted = load_punctuation_model().predict(chunks)
        starts_line = np.array([words[index].line_break_count > 0 for index in starts])
        stops[starts] = _adapt_to_lines(predicted[:, FULL_STOP], starts_line)
        commas[starts] = predicted[:, COMMA]
    return stops, commas


def _adapt_to_lines(probabilities: np.ndarray, starts_line: np.ndarray) -> np.ndarray:
    """Favor line starts if most of them are likely boundaries, as with one utterance a line."""
    if starts_line.any() and probabilities[starts_line].mean() >= _MIN_BOUNDARY_PROBABILITY:
        return np.where(starts_line, probabilities**0.25, probabilities**2)
    return probabilities


def _select_boundaries(probabilities: np.ndarray, threshold: float) -> list[int]:
    """Select likely boundaries, the best first, at least `_MIN_PREDICTED_WORDS` apart."""
    selected = {0, len(probabilities)}
    candidates = np.flatnonzero(probabilities >= threshold).tolist()
    for index in sorted(candidates, key=lambda index: -probabilities[index]):
        if all(abs(index - other) >= _MIN_PREDICTED_WORDS for other in selected):
            selected.add(index)
    return sorted(selected)[1:-1]
