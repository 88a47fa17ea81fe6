"""A text without its inline markup, and the mapping of offsets between the two."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence

from srl_syntax.data.tokenizers.inline_markup import (
    MARKUP_CHARACTER,
    REST_OF_LINE,
    Markup,
    find_markup,
)

Range = tuple[int, int]
# A word holds only one delimiter of a pair in `**re**open` and `[re](url)open`.
_UNPAIRED_DELIMITER = re.compile(r"(?<=\w)(?:\*\*|~~|\[|\]\(\S*\))(?=\w)")
_LINK_END = re.compile(r"""\]\(\S*(?: ["'].*?["'])?\)""")


class PlainText:
    """A text with its markup replaced, and the mapping of its offsets to the original.

    Args:
        source: The original text.
        markup: The markup elements of `source`. By default they are detected with `find_markup`.

    Attributes:
        text: `source` with each markup element replaced.
    """

    def __init__(self, source: str, markup: Sequence[Markup] | None = None) -> None:
        self.source = source
        # For each element, its range in `text`, and the characters removed before it.
        self._starts: list[int] = []
        self._ends: list[int] = []
        self._shifts = [0]
        segments: list[str] = []
        position = 0
        is_line_blank = True
        if markup is None:
            markup = find_markup(source)
        for start, end, replacement, _ in markup:
            segments += source[position:start], replacement
            if visible := (source[position:start] + replacement).rstrip(" \t"):
                is_line_blank = visible.endswith("\n")
            # A line of markup alone must not become a blank line, which ends a sentence.
            if is_line_blank and not replacement and (rest := REST_OF_LINE.match(source, end)):
                end = rest.end()
            self._starts.append(start - self._shifts[-1])
            self._ends.append(self._starts[-1] + len(replacement))
            self._shifts.append(end - self._ends[-1])
            position = end
        self.text = "".join([*segments, source[position:]])

    def to_source_range(self, start: int, end: int) -> Range:
        """Map a range of `text` to `source`, excluding markup at its edges."""
        return (
            start + self._shifts[bisect_right(self._ends, start)],
            end + self._shifts[bisect_left(self._starts, end)],
        )


def strip_markup(text: str) -> str:
    """Return `text` without tags, link targets and emphasis, and with its entities decoded."""
    return PlainText(text).text if MARKUP_CHARACTER.search(text) else text


def strip_word_markup(word: str) -> str:
    """Return the token `word` without the markup inside it."""
    if not MARKUP_CHARACTER.search(word):
        return word
    return _UNPAIRED_DELIMITER.sub("", strip_markup(word)) or word


def join_plain_words(text: str, ranges: Iterable[Range]) -> tuple[str, list[Range]]:
    """Return the plain text from the first word of `ranges` to the last, and their ranges in it.

    Unlike `strip_markup`, this also removes a delimiter whose counterpart is outside `text`.
    """
    segments: list[str] = []
    plain_ranges: list[Range] = []
    position = length = 0
    for start, end in ranges:
        gap = _strip_gap(text[position:start]) if segments else ""
        word = strip_word_markup(text[start:end])
        segments += gap, word
        position = end
        length += len(gap) + len(word)
        plain_ranges.append((length - len(word), length))
    return "".join(segments), plain_ranges


def _strip_gap(gap: str) -> str:
    """Return the whitespace that is equivalent to `gap`, the text between two words."""
    if not gap or gap.isspace():
        return gap
    whitespace = "".join(filter(str.isspace, _LINK_END.sub("", strip_markup(gap))))
    if "\n" in whitespace:
        return "\n"
    return " " if whitespace else ""


def locate_words(text: str, words: Iterable[str]) -> list[Range]:
    """Return the range in `text` of each of the tokenizer's `words`, never inside a tag or URL."""
    # The bracket opens a link whose start may lie before `text`.
    markup_ends = {start - 1: end - 1 for start, end, _, _ in find_markup(f"[{text}")}
    ranges = []
    position = 0
    for word in words:
        while markup_ends and position < len(text) and not text.startswith(word, position):
            position = markup_ends.get(position, position + 1)
        position = text.index(word, position) + len(word)
        ranges.append((position - len(word), position))
    return ranges
