"""English tokenization by the conventions of the Web Treebank and OntoNotes.

spaCy's rules differ on hyphens, runs of punctuation and informal contractions, and are slow to
import. No rule matches across whitespace, and each has a bounded lookahead.
"""

import re
from collections.abc import Iterator

TITLES = (
    "Mr|Mrs|Ms|Messrs|Dr|Drs|Prof|Rev|Hon|Gen|Col|Lt|Sgt|Capt|Maj|Gov|Sen|Rep|Pres|St|Mt|Ft|vs|v"
)
# A line that ends in one of these continues on the next.
LINKING_WORDS = frozenset(
    "a an the and or but of in on at to for from by with as than that , ; - – — & / (".split()  # noqa: SIM905
)
_ABBREVIATIONS = (
    f"{TITLES}|Jr|Sr|Inc|INC|Corp|Co|Ltd|Bros|Dept|Ave|Blvd|Rd|Fig|Vol|Ph\\.D|"
    "Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec|Mon|Tues?|Thurs?|Fri|etc|approx|[Ee]xt|cf|pp"
)
# The Treebanks keep the hyphen after these, and split every other.
_PREFIXES = (
    "e|anti|bi|co|counter|cross|de|ex|extra|inter|intra|macro|mega|micro|mid|mini|mis|multi|neo|"
    "non|over|pan|post|pre|pro|pseudo|quasi|re|semi|sub|super|tri|ultra|un|uni|vice"
)
_DOMAIN_AND_FILE_SUFFIXES = (
    "com|org|net|edu|gov|io|uk|docx?|pdf|xlsx?|pptx?|html?|jpg|png|gif|txt|zip"
)
_SUPERSCRIPTS = "⁰¹²³⁴-⁹"
_LETTER = rf"(?:[^\W{_SUPERSCRIPTS}]|[\u0300-\u036f])"
_URL_END = r"""[^\s<>"“”]*[^\s<>"“”.,;:!?'’)\]]"""
_CLITIC = r"(?i:n['’]t|['’](?:s|m|d|re|ve|ll))"

_WORD = re.compile(
    rf"""
    (?i:(?:https?|ftp)://|www\.|mailto:){_URL_END}
  | \w[\w.+-]{{0,63}}@\w[\w-]*(?:\.\w[\w-]*)*
  | \w[\w.-]{{0,80}}\.(?i:{_DOMAIN_AND_FILE_SUFFIXES})\b(?:/{_URL_END})?
  | (?<!\w)[:;=]-?[()DPp](?![\w()])
  | (?:[A-Za-z]\.){{2,8}}(?!\w|\.\.) | (?:[A-Za-z]\.){{1,7}}[A-Za-z]\b
  | (?:{_ABBREVIATIONS}|[A-HJ-Z])\.(?![.])
  | (?:\d-)?(?:\d{{3}}[-/])?\d{{3}}-\d{{4}}\b | \d{{1,4}}-\d\d?-\d{{2,4}}\b | \d{{5}}-\d{{4}}\b
  | \d+(?:(?i:st|nd|rd|th)|['’]?s)\b | (?<!\w)['’]\d\ds?\b
  | (?:(?<![\w.])\.)?\d+(?:[.,:/]\d+)*(?![\d_])
  | (?i:b/c|w/o|n/a)\b | (?i:w/)(?!\w)
  | {_CLITIC}\b | [cdk]?m[²³] | ft[²³] | [a-z][{_SUPERSCRIPTS}]+ | [{_SUPERSCRIPTS}]+
  | (?P<plain>(?i:(?:{_PREFIXES})-(?=\w))?{_LETTER}+(?:['’]{_LETTER}+|(?<=[A-Z])&[A-Z]+\b)*)
  | [.!?]+ | (?P<mark>[-*=_~+<>$#/,`'])(?P=mark)*
  | \S(?:[\ufe0f\U0001f3fb-\U0001f3ff]|\u200d\S)*
    """,
    re.VERBOSE,
)
# The end of each capturing group is a token boundary.
_CONTRACTION = re.compile(
    rf"""
    (.+?)(?:({_CLITIC}))?{_CLITIC}
  | (?i:(can)not | (gon|wan)na | (got|out)ta | (i)(?:m|ve) | (that|what|there)s
      | (they|you)(?:re|ve)
      | (do|does|did|is|are|was|were|has|have|had|could|would|should|ca|wo|ai)nt)
    """,
    re.VERBOSE,
)


def find_word_ranges(text: str) -> Iterator[tuple[int, int]]:
    """Yield the character range of each token in `text`."""
    for match in _WORD.finditer(text):
        start, end = match.span()
        if match["plain"] and (parts := _CONTRACTION.fullmatch(text, start, end)):
            for _, boundary in parts.regs[1:]:
                if boundary > start:
                    yield start, boundary
                    start = boundary
        yield start, end
