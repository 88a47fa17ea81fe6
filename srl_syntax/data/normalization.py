"""Normalization of the invisible and look-alike characters that occur in pasted text."""

import re
import unicodedata
from itertools import takewhile

from srl_syntax.data.escapes import unescape_word

# Soft hyphens, zero-width spaces, direction marks, control characters and ANSI colour codes.
# Joiners are meaningful in Persian, Indic scripts and emoji, so they match only after a Latin
# letter.
INVISIBLE = re.compile(
    r"\x1b\[[0-9;]*[mK]|(?<=[A-Za-z])[\u200c\u200d]|[\x00-\x08\x0e-\x1b\x7f\u00ad\u034f\u180e"
    r"\u200b\u200e\u200f\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufeff]"
)
HYPHENS = dict.fromkeys((0x2010, 0x2011), "-")
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
_REPLACEMENTS = HYPHENS | _LIGATURES
# Model inputs are truncated to this length. Further characters cost time and are uninformative.
_MAX_TOKEN_CHARACTERS = 1_000


def normalize_token(word: str) -> str:
    """Return the normalized form of `word` that models read. Outputs keep the original form."""
    word = unescape_word(word[:_MAX_TOKEN_CHARACTERS])
    if word.isascii() and word.isprintable():
        return word
    return unicodedata.normalize("NFC", INVISIBLE.sub("", word).translate(_REPLACEMENTS)) or word


def get_common_prefix_length(first: str, second: str) -> int:
    """Return the number of leading characters that `first` and `second` have in common."""
    return sum(takewhile(bool, map(str.__eq__, first, second)))
