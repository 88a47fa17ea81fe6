"""Streaming sentence splitting."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from srl_syntax.data import MAX_CHARACTERS, MAX_WORDS, Sentence
from srl_syntax.data.tokenizers.boundaries import LOOKAHEAD_WORDS, Word, is_sentence_boundary
from srl_syntax.data.tokenizers.inline_markup import PARAGRAPH_BREAK
from srl_syntax.data.tokenizers.long_sentences import (
    MAX_SENTENCE_WORDS,
    Segmentation,
    segment_words,
)
from srl_syntax.data.tokenizers.tokens import Token, read_tokens
from srl_syntax.data.tokenizers.words import LONG_SENTENCE_MESSAGE, build_sentence
from srl_syntax.errors import FileError, InputError

# The number of words without a sentence boundary that are buffered and then segmented together.
_WINDOW_WORDS = 3 * MAX_SENTENCE_WORDS


class Located(NamedTuple):
    """A sentence, with the character offset `start` of its `text` in the document."""

    start: int
    sentence: Sentence


class Refused(NamedTuple):
    """A part of a document that cannot be labelled, for example because it exceeds a length limit.

    Attributes:
        start, end: Its character range in the document.
        line: The line number of `start`, if known.
        message: The error message.
        text: Its characters, truncated to `MAX_CHARACTERS`.
    """

    start: int
    end: int
    line: int | None
    message: str
    text: str


def split_text(
    parts: Iterable[str], language: str, by_line: bool = False, name: object = None
) -> Iterator[Located]:
    """Yield the sentences of the concatenation of `parts`, which may be divided at any offset.

    A sentence ends at closing punctuation, a blank line, a block tag, or the end of a heading or
    an item, and one that is unpunctuated or too long is split further. With `by_line`, it ends
    only at a line break.

    Raises:
        InputError: At the first sentence that exceeds a length limit. If the file `name` is given,
            the error has that name and the line number. Otherwise it has the character offset.
    """
    for item in _split_sentences(parts, language, by_line, is_lenient=False):
        if isinstance(item, Located):
            yield item
        elif name is None:
            raise InputError(f"at character {item.start:,}: {item.message}")
        else:
            raise FileError(name, item.line, item.message)


def split_leniently(
    parts: Iterable[str], language: str, by_line: bool = False
) -> Iterator[Located | Refused]:
    """Like `split_text`, but yield a `Refused` for a sentence over a length limit and continue."""
    return _split_sentences(parts, language, by_line, is_lenient=True)


def _split_sentences(
    parts: Iterable[str], language: str, by_line: bool, is_lenient: bool
) -> Iterator[Located | Refused]:
    tokens = read_tokens(parts, language)
    if not is_lenient:
        tokens = _stop_after_long_word(tokens)
    groups = _group_lines(tokens, is_lenient) if by_line else _group_sentences(tokens, language)
    return map(_build_located_sentence, groups)


def _stop_after_long_word(tokens: Iterator[Token]) -> Iterator[Token]:
    """End the stream after a word of over `MAX_CHARACTERS`, whose sentence may be endless."""
    for token in tokens:
        yield token
        if len(token.text) > MAX_CHARACTERS:
            return


def _group_lines(tokens: Iterator[Token], is_lenient: bool) -> Iterator[list[Token]]:
    """Yield the tokens of each line. An overlong line is truncated to what its error needs."""
    line: list[Token] = []
    for token in tokens:
        if line and (token.line > line[-1].line or PARAGRAPH_BREAK in token.gap):
            yield line
            line = []
        if len(line) > MAX_CHARACTERS:
            line.pop()
        line.append(token)
        if len(line) > MAX_WORDS and not is_lenient:
            break
    if line:
        yield line


def _group_sentences(tokens: Iterator[Token], language: str) -> Iterator[list[Token]]:
    """Yield the tokens of each sentence, at most `MAX_SENTENCE_WORDS` of them."""
    pending: list[Token] = []
    words: list[Word] = []
    starts_line = True
    is_continued = False
    for token, following in _add_lookahead(tokens):
        if pending and (
            _is_long_word_boundary(pending, token)
            or is_sentence_boundary(words, following, starts_line, language)
        ):
            yield from _partition_tokens(pending, segment_words(words, language, is_continued))
            pending, words = [], []
            starts_line = token.word.line_break_count > 0
            is_continued = False
        elif len(pending) >= _WINDOW_WORDS:
            # Boundaries near the end of the window lack context, so the next window decides them.
            boundaries, commas = segment_words(words, language)
            *boundaries, end = (
                index for index in boundaries if index <= len(words) - LOOKAHEAD_WORDS
            )
            yield from _partition_tokens(pending[:end], Segmentation(boundaries, commas))
            del pending[:end], words[:end]
            starts_line = False
            is_continued = True
        pending.append(token)
        words.append(token.word)
    if pending:
        yield from _partition_tokens(pending, segment_words(words, language, is_continued))


def _is_long_word_boundary(pending: Sequence[Token], token: Token) -> bool:
    """Return whether a sentence ends before `token` to isolate a word over `MAX_CHARACTERS`.

    Such a word is data, such as an embedded image, and its error must not affect adjacent lines.
    """
    if len(pending[-1].text) > MAX_CHARACTERS:
        return token.word.line_break_count > 0 or (len(pending) == 1 and token.word.follows_space)
    return token.word.line_break_count > 0 and len(token.text) > MAX_CHARACTERS


def _partition_tokens(tokens: list[Token], segmentation: Segmentation) -> Iterator[list[Token]]:
    """Split `tokens` at the boundaries of `segmentation`, and flag its implied commas."""
    boundaries, commas = segmentation
    if commas:
        tokens = [
            token._replace(follows_implied_comma=index in commas)
            for index, token in enumerate(tokens)
        ]
    return (tokens[start:end] for start, end in pairwise([0, *boundaries, len(tokens)]))


def _build_located_sentence(tokens: Sequence[Token]) -> Located | Refused:
    """Build the sentence of `tokens`, or a `Refused` if it exceeds a length limit."""
    first = tokens[0]
    end = tokens[-1].start + len(tokens[-1].text)
    text = first.text + "".join(token.gap + token.text for token in tokens[1:])
    if len(tokens) > MAX_WORDS:
        return Refused(first.start, end, first.line, LONG_SENTENCE_MESSAGE, text[:MAX_CHARACTERS])
    ranges = [
        (token.start - first.start, token.start - first.start + len(token.text)) for token in tokens
    ]
    commas = tuple(index for index, token in enumerate(tokens) if token.follows_implied_comma)
    try:
        return Located(first.start, build_sentence(text, ranges, commas))
    except InputError as error:
        return Refused(first.start, end, first.line, str(error), text[:MAX_CHARACTERS])


def _add_lookahead(tokens: Iterator[Token]) -> Iterator[tuple[Token, list[Word]]]:
    """Yield each token with a list of its word and up to `LOOKAHEAD_WORDS` following words."""
    pending: deque[Token] = deque()
    words: list[Word] = []
    while True:
        if token := next(tokens, None):
            pending.append(token)
            words.append(token.word)
        if not pending:
            return
        if token is None or len(pending) > LOOKAHEAD_WORDS:
            yield pending.popleft(), words
            del words[0]
