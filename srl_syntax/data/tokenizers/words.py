"""Word tokenization of a raw sentence."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice, pairwise, starmap
from typing import Any

from srl_syntax.data import MAX_CHARACTERS, MAX_WORDS, Sentence
from srl_syntax.data.normalization import HYPHENS, INVISIBLE
from srl_syntax.data.tokenizers import english
from srl_syntax.data.tokenizers.plain_text import PlainText, Range
from srl_syntax.errors import InputError

_LONG_WORD_MESSAGE = f"a word longer than the limit of {MAX_CHARACTERS:,} characters"
LONG_SENTENCE_MESSAGE = f"more words than the limit of {MAX_WORDS:,} a sentence"
_CHUNK = re.compile(r"\S+")
_MAX_CACHED_LENGTH = 24
# The Finnish treebanks keep an ordinal's full stop in the word, and spaCy does not.
_ORDINAL = re.compile(r"\d{1,3}\.\s[a-zåäö]")


@lru_cache(maxsize=8)
def _load_spacy_tokenizer(language: str) -> Any:
    """Return spaCy's tokenizer for `language`, or raise an `InputError` if none is usable."""
    import spacy

    if language == "zh":
        # spaCy's default makes each character a word.
        raise InputError('raw Chinese cannot be tokenized like the training data; send "words"')
    try:
        return spacy.blank(language).tokenizer
    except ImportError as error:
        message = f'spaCy has no tokenizer installed for the language {language!r}; send "words"'
        raise InputError(message) from error


def _apply_tokenizer(chunk: str, language: str) -> Iterator[Range]:
    if language == "en":
        return english.find_word_ranges(chunk)
    return ((token.idx, token.idx + len(token)) for token in _load_spacy_tokenizer(language)(chunk))


def find_word_ranges(text: str, language: str) -> Iterator[Range]:
    """Yield the character range of each word in `text`.

    English uses the rules in `english.py`, and any other `language` uses spaCy's. Whitespace is not
    a word. An invisible character is part of the adjacent word, if there is one. A run of
    non-whitespace that is longer than `MAX_CHARACTERS` is not split.
    """
    for match in _CHUNK.finditer(text):
        chunk, chunk_offset = match[0], match.start()
        if len(chunk) > MAX_CHARACTERS or (language == "fi" and _ORDINAL.match(text, chunk_offset)):
            yield match.span()
            continue
        tokenize_chunk = _tokenize_cached if len(chunk) <= _MAX_CACHED_LENGTH else _tokenize_chunk
        for start, end in tokenize_chunk(chunk, language):
            yield chunk_offset + start, chunk_offset + end


def _tokenize_chunk(chunk: str, language: str) -> tuple[Range, ...]:
    """Return the ranges of the words in `chunk`, which has no whitespace."""
    if chunk.isascii() and chunk.isprintable():
        return tuple(_apply_tokenizer(chunk, language))
    invisible_indices = {
        index for match in INVISIBLE.finditer(chunk) for index in range(*match.span())
    }
    indices = [index for index in range(len(chunk)) if index not in invisible_indices]
    visible = "".join(chunk[index] for index in indices).translate(HYPHENS)
    starts = [indices[start] for start, _ in _apply_tokenizer(visible, language)]
    return tuple(pairwise((0, *starts[1:], len(chunk))))


_tokenize_cached = lru_cache(maxsize=2**13)(_tokenize_chunk)


def build_sentence(
    text: str, ranges: Sequence[Range], implied_commas: tuple[int, ...] = ()
) -> Sentence:
    """Build an unannotated sentence from the words at the character `ranges` of `text`.

    If the last word is an abbreviation, its full stop is split off as the sentence terminator.

    Raises:
        InputError: If a word exceeds `MAX_CHARACTERS`, or the sentence exceeds `MAX_WORDS`.
    """
    if any(end - start > MAX_CHARACTERS for start, end in ranges):
        raise InputError(_LONG_WORD_MESSAGE)
    if ranges:
        start, end = ranges[-1]
        last_word = PlainText(text[start:end])
        if last_word.text.endswith(".") and last_word.text[-2:-1].isalpha():
            period_offset = len(last_word.text) - 1
            parts = (
                last_word.to_source_range(0, period_offset),
                last_word.to_source_range(period_offset, period_offset + 1),
            )
            ranges = [*ranges[:-1], *((start + left, start + right) for left, right in parts)]
    if len(ranges) > MAX_WORDS:
        raise InputError(LONG_SENTENCE_MESSAGE)
    words = tuple(text[start:end] for start, end in ranges)
    return Sentence(
        words, annotated=False, text=text, offsets=tuple(ranges), implied_commas=implied_commas
    )


def tokenize(text: str, language: str) -> Sentence:
    """Tokenize all of `text` as one sentence. Inline markup between words yields no token."""
    plain = PlainText(text)
    ranges = islice(find_word_ranges(plain.text, language), MAX_WORDS + 1)
    return build_sentence(text, list(starmap(plain.to_source_range, ranges)))
