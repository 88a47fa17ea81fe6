"""Aligning gold and predicted sentences by their words, for formats that omit some sentences."""

import logging
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import replace

from srl_syntax.data import Sentence
from srl_syntax.data.escapes import escape_word, unescape_word
from srl_syntax.formats.framenet.open_sesame import UNKNOWN_WORD

logger = logging.getLogger(__name__)

_WordKey = tuple[str, ...]


def _normalize_words(sentence: Sentence) -> _WordKey:
    """Return the words with uniform escapes and, as open-sesame prints them, in lower case."""
    return tuple(escape_word(unescape_word(word)).lower() for word in sentence.words)


def _is_wildcard_match(key: _WordKey, other: _WordKey) -> bool:
    """Whether two keys of one length are equal, where `UNKNOWN_WORD` matches any word."""
    return all(a == b or UNKNOWN_WORD in (a, b) for a, b in zip(key, other, strict=True))


class _SentenceIndex:
    """The `sentences` that are not aligned yet, indexed by their length and their words."""

    def __init__(self, sentences: Iterable[Sentence]) -> None:
        self._queues_by_length: dict[int, dict[_WordKey, deque[Sentence]]] = defaultdict(dict)
        # The keys that contain `UNKNOWN_WORD`. Each inner dict is an ordered set.
        self._wildcard_keys_by_length: dict[int, dict[_WordKey, None]] = defaultdict(dict)
        for sentence in sentences:
            key = _normalize_words(sentence)
            self._queues_by_length[len(key)].setdefault(key, deque()).append(sentence)
            if UNKNOWN_WORD in key:
                self._wildcard_keys_by_length[len(key)][key] = None

    def pop_match(self, sentence: Sentence) -> Sentence | None:
        """Remove and return the first sentence with the words of `sentence`, if there is one.

        Without an exact match, the wildcard match with the fewest unknown words is taken.
        """
        key = _normalize_words(sentence)
        queues = self._queues_by_length[len(key)]
        if not queues.get(key):
            candidates = queues if UNKNOWN_WORD in key else self._wildcard_keys_by_length[len(key)]
            matches = [
                other for other in candidates if queues[other] and _is_wildcard_match(key, other)
            ]
            key = min(matches, key=lambda other: other.count(UNKNOWN_WORD), default=key)
        return queues[key].popleft() if queues.get(key) else None

    def get_unmatched(self) -> list[Sentence]:
        """Return the sentences that `pop_match` has not removed."""
        return [
            sentence
            for queues in self._queues_by_length.values()
            for queue in queues.values()
            for sentence in queue
        ]


def align_by_words(
    gold: Iterable[Sentence], system: Iterable[Sentence], gold_may_omit: bool, system_may_omit: bool
) -> Iterator[tuple[Sentence, Sentence]]:
    """Yield `(gold, predicted)` pairs of sentences with the same words, in the order of `gold`.

    Args:
        gold: The reference sentences.
        system: The predicted sentences.
        gold_may_omit: If true, a sentence that `gold` lacks counts as having no predicates there.
            Otherwise it is an error.
        system_may_omit: The same for `system`.
    """
    system_index = _SentenceIndex(system)
    gold_sentences = list(gold)
    match_order = list(range(len(gold_sentences)))
    if system_may_omit:
        # Of two equal sentences, a tool retains the one with predicates, so that matches first.
        match_order.sort(key=lambda index: not gold_sentences[index].frames)
    matches = {index: system_index.pop_match(gold_sentences[index]) for index in match_order}
    extra_sentences = [sentence for sentence in system_index.get_unmatched() if sentence.frames]
    if extra_sentences and not gold_may_omit:
        raise extra_sentences[0].build_error("the gold has no sentence with these words")
    missing_count = 0
    for index, expected in enumerate(gold_sentences):
        predicted = matches[index]
        if predicted is None and expected.annotated and expected.words:
            if not system_may_omit:
                raise expected.build_error("the system has no sentence with these words")
            predicted = replace(expected, frames=())
            if expected.frames:
                missing_count += 1
        if predicted is not None:
            yield expected, predicted
    for predicted in extra_sentences:
        yield replace(predicted, frames=(), source=gold_sentences[0].source), predicted
    if missing_count or extra_sentences:
        logger.warning(
            "the system lacks %s sentences with predicates, and the gold %s; "
            "they count as having none there",
            f"{missing_count:,}",
            f"{len(extra_sentences):,}",
        )
