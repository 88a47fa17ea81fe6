"""Rules for sentence boundaries: after a terminator, a heading or a list item."""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from srl_syntax.data.tokenizers.attribution import is_attribution
from srl_syntax.data.tokenizers.english import LINKING_WORDS, TITLES
from srl_syntax.data.tokenizers.markup import BULLET, FOOTNOTE, HEADING, LIST_NUMBER
from srl_syntax.data.tokenizers.ordinals import is_ordinal

# The maximum number of words that a rule reads on either side of a candidate boundary.
LOOKAHEAD_WORDS = 24

_TERMINATOR = re.compile(r"[.!?…]+|[。！？؟।]")
_QUOTES = frozenset(["''", *"\"'”’»"])
_CLOSERS = _QUOTES | {"*", "**", "***", *")]」』"}
_EMOTICON = re.compile(r"[:;=]-?[()DPp]")
# These never end a sentence.
_TITLE = re.compile(rf"(?:{TITLES}|e\.g|i\.e|cf)\.")
# These do not end a sentence before a number or a name: `p. 12`, `b. March 2009`, `et al. (2010)`.
_ABBREVIATION_BEFORE_NUMBER = re.compile(
    r"(?i:[bcdmprv]|ca|no|nos|div|fl|vols?|figs?|eq|chap|ch|sec|art|tel|al)"
)
_ABBREVIATION_BEFORE_NAME = re.compile(r"[bcdmr]|ca|eds?|Mlle|Mme|Fr|Sra|Adm|Cmdr|Supt|viz")
# The label of a caption, or the number of a list item inside a sentence.
_LABEL = re.compile(
    r"(?:Fig(?:ure|\.)|Table|Listing|Step|Chapter) \d+(?:\.\d+)?\.|.*[:;,](?: and)? \d\."
)
# After an abbreviation, a capitalized word may be a name. Only these start a sentence there.
_SENTENCE_STARTER = re.compile(
    "A|An|The|This|That|These|Those|There|I|You|He|She|It|We|They|My|Our|His|Her|Its|Their|And|But|"
    "So|If|In|On|At|For|As|After|Although|While|When|What|Why|How|However|Please|Some|Many|Most"
)
_HEADING = re.compile(rf"{HEADING}\s+\S")
_LIST_ITEM = re.compile(rf"(?:{BULLET}|{LIST_NUMBER})\s+\S")
_BULLET = re.compile(rf"(?:{BULLET})\s")
_HORIZONTAL_RULE = re.compile(r"={3,}|-{3,}|\*{3,}|_{3,}")
_ONLY_MARKERS = re.compile(
    rf"(?:(?:{HEADING}|{BULLET}|{LIST_NUMBER}|[IVX]{{1,4}}\.|\d\d?(?:\.\d\d?)+\.?)\s*)+"
)
_FOOTNOTE = re.compile(rf"\s?(?:{FOOTNOTE})")
_TRAILING_FOOTNOTES = re.compile(
    rf"(?:\s?(?:{FOOTNOTE}))+$|(?:(?<=[a-z]{{2}}\.)|(?<=[a-z)]\.) )\d\d?$"
)
_MAX_HEADING_CHARACTERS = 50


class Word(NamedTuple):
    """A token as the boundary rules read it.

    Attributes:
        text: The normalized spelling.
        follows_space: Whether whitespace precedes the token.
        line_break_count: The number of line breaks in that whitespace.
    """

    text: str
    follows_space: bool
    line_break_count: int


def _join_words(words: Sequence[Word]) -> str:
    """Concatenate `words`, with a single space in place of any whitespace."""
    return "".join(" " + word.text if word.follows_space else word.text for word in words)


def is_sentence_boundary(
    words: Sequence[Word], following: Sequence[Word], starts_line: bool, language: str
) -> bool:
    """Return whether a sentence ends between `words` and `following`.

    Args:
        words: The words of the current sentence so far.
        following: The next words. There is at least one.
        starts_line: Whether the current sentence began at the start of a line.
        language: The ISO 639-1 code of the text.
    """
    line_break_count = following[0].line_break_count
    if line_break_count > 1:
        return True
    if line_break_count and _is_layout_boundary(words, following, starts_line):
        return True
    # Fast path: most words follow an alphabetic word or a comma, which is no terminator.
    if words[-1].text.isalpha() or words[-1].text == ",":
        return False
    if not _is_terminator_boundary(words, following):
        return False
    if words[-1].text in _QUOTES:
        paragraph = takewhile(lambda word: word.line_break_count < 2, following)
        return not is_attribution(_join_words(words[-3:]), _join_words(list(paragraph)))
    return not is_ordinal(_join_words(words[-4:]), following[0].text, language)


def is_terminated(words: Sequence[Word]) -> bool:
    """Return whether `words` end in punctuation that closes a sentence or introduces a list."""
    tail = _TRAILING_FOOTNOTES.sub("", _join_words(words[-LOOKAHEAD_WORDS:])).rstrip(
        "".join(_CLOSERS)
    )
    return bool(_TERMINATOR.fullmatch(tail[-1:])) or tail.endswith((":", ";"))


def _is_layout_boundary(
    words: Sequence[Word], following: Sequence[Word], starts_line: bool
) -> bool:
    """Return whether the line break before `following` delimits a heading or a list item."""
    next_line_words = [following[0]]
    for word in following[1:]:
        if word.line_break_count:
            break
        next_line_words.append(word)
    next_line = _join_words(next_line_words).lstrip()
    sentence_start = _join_words(words[:LOOKAHEAD_WORDS]).lstrip()
    last_word = words[-1].text
    next_word = following[0].text
    if _HORIZONTAL_RULE.fullmatch(next_line):
        # A horizontal rule after a short line is the underline of a heading.
        return len(words) > LOOKAHEAD_WORDS
    if (
        _HEADING.match(next_line)
        or _HORIZONTAL_RULE.fullmatch(last_word)
        or (starts_line and _HEADING.match(sentence_start))
    ):
        return True
    in_list = starts_line and bool(_LIST_ITEM.match(sentence_start))
    if _LIST_ITEM.match(next_line):
        if next_word == ">" and sentence_start.startswith(">"):
            return False
        # Wrapped prose may put a number, or a dash, at the start of a line.
        is_unambiguous = next_word in ("1", "a", "(") or (
            _BULLET.match(next_line) and next_word not in "–—"
        )
        return bool(
            is_unambiguous
            or in_list
            or (last_word not in LINKING_WORDS and not last_word[0].islower())
        )
    if (
        last_word in LINKING_WORDS
        or not next_word[0].isupper()
        or not starts_line
        or last_word.endswith(".")
    ):
        return False
    is_sentence_starter = next_word != "I" and bool(_SENTENCE_STARTER.fullmatch(next_word))
    if (
        any(word.line_break_count for word in words[1:LOOKAHEAD_WORDS])
        or len(sentence_start) > _MAX_HEADING_CHARACTERS
    ):
        return in_list and is_sentence_starter
    is_title = all(word.text in LINKING_WORDS or not word.text[0].islower() for word in words)
    return in_list or is_sentence_starter or is_title


def _is_terminator_boundary(words: Sequence[Word], following: Sequence[Word]) -> bool:
    """Return whether `words` end in a terminator, ignoring footnote markers and closers."""
    next_word = following[0].text
    recent_words = list(words[-LOOKAHEAD_WORDS:])
    if footnotes := _TRAILING_FOOTNOTES.search(_join_words(recent_words)):
        length = len(footnotes[0].replace(" ", ""))
        while recent_words and length > 0:
            length -= len(recent_words.pop().text)
        if footnotes[0].strip().isdigit() and not _is_footnote_number(
            recent_words, footnotes[0], next_word
        ):
            return False
    texts = [word.text for word in recent_words[-4:]]
    last_word = next((word for word in reversed(texts) if word not in _CLOSERS), "")
    if not following[0].follows_space:
        # Chinese and Japanese put no space after a terminator.
        return last_word in ("。", "！", "？") and next_word not in _CLOSERS
    if not (
        last_word.endswith(".")
        or _TERMINATOR.fullmatch(last_word)
        or _EMOTICON.fullmatch(last_word)
    ):
        return False
    if (
        _EMOTICON.fullmatch(next_word)
        or _TERMINATOR.fullmatch(next_word)
        or next_word in (",", ")")
    ):
        return False
    if not following[0].line_break_count and _is_footnote_marker(following):
        return False
    if len(words) < 10 and _ONLY_MARKERS.fullmatch(_join_words(words).lstrip()):
        return False
    if (
        texts[-1] == "."
        and len(texts) > 1
        and not footnotes
        and _is_abbreviation_period(words, following)
    ):
        return False
    if last_word in ("?", "!") and re.match(r" \(\d{4}\b| [–—] [a-z]", _join_words(following[:3])):
        return False
    if _TERMINATOR.fullmatch(last_word):
        is_ambiguous = last_word != texts[-1] or ".." in last_word or "…" in last_word
        return not (is_ambiguous and next_word[0].islower())
    if last_word.endswith(".") and not last_word[:-1].isdigit():
        return not _TITLE.fullmatch(last_word) and bool(_SENTENCE_STARTER.fullmatch(next_word))
    return not next_word[0].islower()


def _is_footnote_number(words: Sequence[Word], number: str, next_word: str) -> bool:
    """Return whether `number`, after the terminator of `words`, is a footnote and not a page."""
    is_start = (
        _SENTENCE_STARTER.fullmatch(next_word) if number[0] == " " else not next_word[0].islower()
    )
    return (
        len(words) > 1
        and not _ABBREVIATION_BEFORE_NUMBER.fullmatch(words[-2].text)
        and bool(is_start)
    )


def _is_abbreviation_period(words: Sequence[Word], following: Sequence[Word]) -> bool:
    """Return whether the last of `words`, a `.`, ends an abbreviation or a label."""
    if following[0].line_break_count > 0 and not words[-2].text.isalpha():
        return False
    previous_word = words[-2].text
    next_word = following[0].text
    is_separate_word = len(words) == 2 or words[-2].follows_space or words[-3].text in "(["
    if (
        is_separate_word
        and _ABBREVIATION_BEFORE_NUMBER.fullmatch(previous_word)
        and (next_word[0].isdigit() or next_word == "(")
    ):
        return True
    if (
        is_separate_word
        and _ABBREVIATION_BEFORE_NAME.fullmatch(previous_word)
        and not _SENTENCE_STARTER.fullmatch(next_word)
    ):
        return True
    label = _LABEL.fullmatch(_join_words(words[-5:]).lstrip())
    return bool(label) and (len(words) == 3 or next_word.islower())


def _is_footnote_marker(following: Sequence[Word]) -> bool:
    """Return whether `following` starts with a footnote marker of the previous sentence.

    A marker such as `[4]` before a lowercase word is instead the subject of the next sentence.
    """
    following_text = _join_words(following)
    if len(following) > 1 and re.fullmatch(r"\d\d?", following[0].text):
        # A footnote number without superscript formatting
        return following[1].follows_space and bool(_SENTENCE_STARTER.fullmatch(following[1].text))
    match = _FOOTNOTE.match(following_text)
    return bool(match and not following_text[match.end() :].lstrip()[:1].islower())
