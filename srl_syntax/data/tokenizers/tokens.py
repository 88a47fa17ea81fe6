"""The tokens of a text that arrives in parts, with their offsets in it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from srl_syntax.data.normalization import normalize_token
from srl_syntax.data.tokenizers.boundaries import Word
from srl_syntax.data.tokenizers.inline_markup import PARAGRAPH_BREAK, Markup, find_markup
from srl_syntax.data.tokenizers.plain_text import PlainText
from srl_syntax.data.tokenizers.words import find_word_ranges

# A streamed text is read this far ahead, to find the end of a tag, a comment or a script.
MAX_MARKUP_CHARACTERS = 250_000
_LINE_BREAK = re.compile(r"\r\n|[\n\r\x85\u2028]")
_BLOCK_END = re.compile(r"\s|\Z")


class Token(NamedTuple):
    """A token of the original text.

    Attributes:
        start: The character offset of the token.
        line: Its 1-based line number.
        gap: The whitespace and markup between the previous token and this one.
        text: The token as written, including any markup inside it.
        word: The normalized form that the sentence boundary rules read.
        follows_implied_comma: Whether the punctuation model predicts a comma before it.
    """

    start: int
    line: int
    gap: str
    text: str
    word: Word
    follows_implied_comma: bool = False


def read_tokens(parts: Iterable[str], language: str) -> Iterator[Token]:
    """Tokenize the concatenation of `parts`. Inline markup between two words is in the gap."""
    block_offset = 0
    line = 1
    # The text after the last token of earlier blocks, with and without its markup.
    source_rest = plain_rest = ""
    for block in _read_blocks(parts):
        source, plain = block.source, block.text
        has_markup = source != plain
        source_position = plain_position = 0
        for plain_start, plain_end in find_word_ranges(plain, language):
            start, end = plain_start, plain_end
            if has_markup:
                start, end = block.to_source_range(start, end)
            gap = source_rest + source[source_position:start]
            plain_gap = plain_rest + plain[plain_position:plain_start]
            source_position, plain_position = end, plain_end
            source_rest = plain_rest = ""
            line_break_count = 0
            if gap not in ("", " "):
                line += _count_line_breaks(gap)
                line_break_count = _count_line_breaks(plain_gap) + 2 * plain_gap.count(
                    PARAGRAPH_BREAK
                )
            word = Word(
                normalize_token(plain[plain_start:plain_end]), bool(plain_gap), line_break_count
            )
            yield Token(block_offset + start, line, gap, source[start:end], word)
            if has_markup:
                line += _count_line_breaks(source[start:end])
        source_rest += source[source_position:]
        plain_rest += plain[plain_position:]
        block_offset += len(source)


def _count_line_breaks(text: str) -> int:
    return len(_LINE_BREAK.findall(text))


def _read_blocks(parts: Iterable[str]) -> Iterator[PlainText]:
    """Regroup `parts` into blocks that split no markup, and no word below the length limit."""
    pending: list[str] = []
    length = 0
    for part in parts:
        pending.append(part)
        length += len(part)
        if length >= 2 * MAX_MARKUP_CHARACTERS:
            text = "".join(pending)
            markup = find_markup(text)
            end = _find_block_end(text, markup)
            yield PlainText(text[:end], [element for element in markup if element.end <= end])
            pending = [text[end:]]
            length -= end
    yield PlainText("".join(pending))


def _find_block_end(text: str, markup: Sequence[Markup]) -> int:
    """Return the offset of the first whitespace of the lookahead that is outside all markup."""

    def find_whitespace(start: int) -> int:
        return next(_BLOCK_END.finditer(text, start)).start()

    end = find_whitespace(len(text) - MAX_MARKUP_CHARACTERS)
    for element in markup:
        if element.scope_start < end < element.end:
            end = find_whitespace(element.end)
    return end
