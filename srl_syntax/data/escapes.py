"""The Penn Treebank's escape sequences for brackets, quotes and slashes."""

BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_UNESCAPED_WORDS = {
    **BRACKETS,
    **{"``": '"', "''": '"'},
    # OntoNotes' speech transcripts
    **{"/.": ".", "/?": "?", "/-": "-"},
}
# Curly quotes are rare in the treebanks, so they are mapped to straight ones.
_STRAIGHT_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")


def unescape_word(word: str) -> str:
    """Decode the Treebank escapes in `word`, and replace curly quotes with straight ones."""
    unescaped = _UNESCAPED_WORDS.get(word) or word.replace("\\/", "/").replace("\\*", "*")
    return unescaped if unescaped.isascii() else unescaped.translate(_STRAIGHT_QUOTES)


def escape_word(word: str) -> str:
    """Escape the parentheses and whitespace in `word`, for use as a leaf of a bracketed tree."""
    return "_".join(word.replace("(", "-LRB-").replace(")", "-RRB-").split()) or "_"


def is_same_word(first: str, second: str) -> bool:
    """Return whether two words are equal if Treebank escapes are ignored."""
    if first == second:
        return True
    return escape_word(unescape_word(first)) == escape_word(unescape_word(second))
