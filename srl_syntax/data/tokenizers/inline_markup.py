"""Finding HTML, BBCode and inline Markdown in a text.

`html.parser` and Markdown parsers report no character offsets, and parse `a<b and c>d` as a tag.
"""

import html
import re
from collections import defaultdict
from html.entities import html5
from typing import NamedTuple

from srl_syntax.data import MAX_CHARACTERS
from srl_syntax.data.tokenizers.english import LINKING_WORDS

PARAGRAPH_BREAK = "\u2029"
# Every markup element contains one of these characters.
MARKUP_CHARACTER = re.compile(r"[<&\[\]*_~`]")
_MAX_EMPHASIS_CHARACTERS = 1_000

_BLOCK_TAGS = (
    "address|article|aside|blockquote|body|caption|center|dd|details|dialog|div|dl|dt|fieldset|"
    "figcaption|figure|footer|form|h[1-6]|head|header|hr|html|legend|li|main|menu|nav|ol|option|p|"
    "pre|section|summary|table|tbody|td|tfoot|th|thead|title|tr|ul|"
    # BBCode, and the XML of journal abstracts
    r"quote|list|\*|abstract|abstracttext|sec|para|list-item"
)
_INLINE_TAGS = (
    "a|abbr|b|big|br|cite|code|del|em|font|i|img|ins|mark|s|script|small|span|strike|strong|style|"
    "sub|sup|tt|u|wbr"
)
_BLOCK_TAG = re.compile(_BLOCK_TAGS)
_KNOWN_TAG = re.compile(f"{_BLOCK_TAGS}|{_INLINE_TAGS}")
_BBCODE_TAGS = r"[bius]|url|email|img|color|size|font|quote|code|list|center|spoiler|su[bp]|\*"
_LESS_THAN, _GREATER_THAN = "&(?:amp;)*+lt;", "&(?:amp;)*+gt;"
_TAG = re.compile(
    r"""<(?P<slash>/?)(?P<name>[A-Za-z][\w:-]*+)
    (?P<attributes>(?:\s*+[\w:@.-]++(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s<>"']++))?+)*+)
    \s*+(?P<void>/?)>""",
    re.VERBOSE,
)
_LINK_TARGET = (
    rf"""\((?:[^\s()]|\([^\s()]*+\)){{1,{MAX_CHARACTERS}}}+(?:\ ["'][^\n()]{{0,300}}["'])?\)"""
)
_CANDIDATE = re.compile(
    rf"""(?=[<&!\[\]*_~`])(?:
      (?P<comment>(?:<|{_LESS_THAN})!--)
    | (?P<declaration><(?:!(?i:doctype)|\?xml)[^<>]*+> | <!\[CDATA\[ | \]\]> | <!\[[^<>]*+>)
    | (?P<tag>{_TAG.pattern})
    | (?P<escaped_tag>{_LESS_THAN}/?[A-Za-z](?:(?!&(?:amp;)*+[lg]t;)[^<>])*+{_GREATER_THAN})
    | (?P<entity>&(?:amp;)*(?:\#\d{{1,7}};|\#[xX][\da-fA-F]{{1,6}};|[A-Za-z]\w{{1,31}};|nbsp))
    | (?P<image>!\[[^\[\]]*+\]{_LINK_TARGET})
    | (?P<bbcode>\[/?(?P<bbcode_name>(?i:{_BBCODE_TAGS}))(?:(?:\ \w++)?=[^\[\]\n]*+)?\](?!\())
    | (?P<link_start>\[) | (?P<link_end>\](?:{_LINK_TARGET})?)
    | (?P<emphasis>\*++|_++|~++|`++)
    )""",
    re.VERBOSE,
)
# The terminator of each element whose content is not prose.
_CONTENT_END = {
    "comment": re.compile(f"--(?:>|{_GREATER_THAN})"),
    "script": re.compile(rf"(?i)(?:<|{_LESS_THAN})/script\s*(?:>|{_GREATER_THAN})"),
    "style": re.compile(rf"(?i)(?:<|{_LESS_THAN})/style\s*(?:>|{_GREATER_THAN})"),
    "[img]": re.compile(r"(?i)\[/img\]"),
}
_EMPHASIS_DELIMITERS = frozenset(["*", "**", "***", "_", "__", "___", "~~", "`"])
_LAST_WORD = re.compile(r"(\w+|\S)\s*$")
_CAPITALIZED_WORD = re.compile(r"\s*+(?:<\w++>)*+(?!I )[A-Z]")
_BLANK_LINE = re.compile(r"\n\s*\n")
REST_OF_LINE = re.compile(r"[ \t]*\r?\n")


class Markup(NamedTuple):
    """The characters `start` to `end`, and their `replacement` of at most one character.

    `scope_start` is `start`, or for a closing delimiter that of its opening delimiter.
    """

    start: int
    end: int
    replacement: str
    scope_start: int


def find_markup(text: str) -> list[Markup]:
    """Return the markup elements of `text` in order, without overlaps, in linear time."""
    if not MARKUP_CHARACTER.search(text):
        return []
    return _MarkupScanner(text).scan()


def _unescape_entities(text: str) -> str:
    """Decode entities that were escaped any number of times."""
    return html.unescape(re.sub("&(?:amp;)+", "&", text))


def _get_tag_replacement(name: str) -> str:
    if _BLOCK_TAG.fullmatch(name):
        return PARAGRAPH_BREAK
    return " " if name == "img" else ""


class _MarkupScanner:
    """One pass over a text. An ambiguous opening delimiter is markup only once it is closed."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._position = 0
        self._elements: list[Markup] = []
        self._open_delimiters: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
        self._unterminated: set[str] = set()

    def scan(self) -> list[Markup]:
        """Return the markup elements of the text, sorted by offset."""
        while match := _CANDIDATE.search(self._text, self._position):
            start, self._position = match.span()
            match match.lastgroup:
                case "comment":
                    self._skip_content("comment", start)
                case "declaration" | "image":
                    self._add_element(start, " " if match["image"] else "")
                case "tag":
                    self._read_tag(match, start)
                case "escaped_tag":
                    self._read_escaped_tag(match[0], start)
                case "entity":
                    self._read_entity(match[0], start)
                case "bbcode":
                    self._read_bbcode(match["bbcode_name"].lower(), start)
                case "link_start":
                    self._open_delimiter("[", start)
                case "link_end":
                    self._read_link_end(start)
                case "emphasis":
                    self._read_emphasis(match[0], start)
        return sorted(self._elements)

    def _add_element(self, start: int, replacement: str = "") -> None:
        self._elements.append(Markup(start, self._position, replacement, start))

    def _open_delimiter(self, key: str, start: int) -> None:
        self._open_delimiters[key].append((start, self._position))

    def _close_delimiter(self, key: str, start: int, replacement: str = "") -> None:
        """Add a closing delimiter, and the last open delimiter of the same `key`, if any."""
        scope_start = start
        if self._open_delimiters[key]:
            scope_start, end = self._open_delimiters[key].pop()
            self._elements.append(Markup(scope_start, end, replacement, scope_start))
        self._elements.append(Markup(start, self._position, replacement, scope_start))

    def _skip_content(self, name: str, start: int) -> bool:
        """Add an element together with its content. Return false if it is never terminated."""
        if name not in self._unterminated:
            if terminator := _CONTENT_END[name].search(self._text, self._position):
                self._position = terminator.end()
                self._add_element(start)
                return True
            self._unterminated.add(name)
        return False

    def _read_tag(self, tag: re.Match[str], start: int) -> bool:
        """Record an HTML `tag`. Return false if it is ordinary text, as `<b and c>` is."""
        name = tag["name"].lower()
        replacement = _get_tag_replacement(name.rpartition(":")[2])
        is_ambiguous = not _KNOWN_TAG.fullmatch(name) or tag["attributes"]
        if tag["slash"]:
            self._close_delimiter(f"<{name}>", start, replacement)
        elif is_ambiguous and not ("=" in tag["attributes"] or tag["void"]):
            if tag["attributes"] and name in ("a", "b", "i", "p", "s", "u"):
                return False
            self._open_delimiter(f"<{name}>", start)
        elif tag["void"] or name not in ("script", "style") or not self._skip_content(name, start):
            self._add_element(start, self._read_line_break(start) if name == "br" else replacement)
        return True

    def _read_line_break(self, start: int) -> str:
        """Consume a line end after `<br>`. Return a paragraph break if a sentence starts there."""
        if rest := REST_OF_LINE.match(self._text, self._position):
            self._position = rest.end()
        previous = _LAST_WORD.search(self._text[max(start - 20, 0) : start])
        is_linked = previous and previous[1] in LINKING_WORDS
        starts_sentence = not is_linked and _CAPITALIZED_WORD.match(self._text, self._position)
        return PARAGRAPH_BREAK if starts_sentence else "\n"

    def _read_escaped_tag(self, escaped: str, start: int) -> None:
        tag = _TAG.fullmatch(_unescape_entities(escaped))
        if not (tag and self._read_tag(tag, start)):
            self._position = self._text.index("lt;", start) + len("lt;")
            self._add_element(start, "<")

    def _read_entity(self, entity: str, start: int) -> None:
        name = re.sub("^&(?:amp;)*", "", entity) or "amp;"
        if name.startswith("#") or name in html5:
            self._add_element(start, html.unescape(f"&{name}")[:1])
        elif len(entity) > len(name) + 1:
            self._position -= len(name)
            self._add_element(start, "&")

    def _read_bbcode(self, name: str, start: int) -> None:
        key = f"[{name}]"
        if self._text[start + 1] == "/":
            self._close_delimiter(key, start, _get_tag_replacement(name))
        elif name == "*" and self._open_delimiters["[list]"]:
            self._add_element(start, PARAGRAPH_BREAK)
        elif name != "img" or not self._skip_content(key, start):
            self._open_delimiter(key, start)

    def _read_link_end(self, start: int) -> None:
        if not self._open_delimiters["["]:
            return
        if self._position > start + 1:
            self._close_delimiter("[", start)
        else:
            self._open_delimiters["["].pop()

    def _read_emphasis(self, delimiter: str, start: int) -> None:
        if delimiter not in _EMPHASIS_DELIMITERS:
            return
        before = self._text[start - 1 : start] or " "
        after = self._text[self._position : self._position + 1] or " "
        may_split_word = delimiter in ("**", "~~")
        can_close = not before.isspace() and (may_split_word or not after.isalnum())
        if can_close and self._is_emphasis_open(delimiter, start):
            self._close_delimiter(delimiter, start)
        elif not after.isspace() and (may_split_word or not before.isalnum()):
            self._open_delimiter(delimiter, start)

    def _is_emphasis_open(self, delimiter: str, end: int) -> bool:
        """Return whether the last open `delimiter` starts emphasis that can stop at `end`."""
        stack = self._open_delimiters[delimiter]
        if not stack:
            return False
        start, content_start = stack[-1]
        if end - content_start <= _MAX_EMPHASIS_CHARACTERS:
            content = self._text[content_start:end]
            outside = (
                self._text[start - 1 : start] + self._text[self._position : self._position + 1]
            )
            # As in `2**3 and 4**5`
            is_operator = len(outside) == 2 and outside.isalnum() and not content.isalpha()
            if any(map(str.isalnum, content)) and not (is_operator or _BLANK_LINE.search(content)):
                return True
        stack.clear()
        return False
