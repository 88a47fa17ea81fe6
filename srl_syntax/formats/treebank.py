"""Penn Treebank brackets, such as `(S (NP (NNS Owls)) (VP (VBP hunt)))`."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from srl_syntax.common.files.reading import read_lines
from srl_syntax.data import Constituent, ConstituentTree, Sentence, Source
from srl_syntax.data.escapes import escape_word
from srl_syntax.errors import FileError, InputError

_TOKEN = re.compile(r"[()]|[^()\s]+")


@dataclass
class _OpenBracket:
    """A bracket on the parser's stack. `phrase_index` is its slot in `_TreeParser.phrases`."""

    phrase_index: int
    start: int
    label: str | None = None
    word: str | None = None
    has_children: bool = False


@dataclass
class _TreeParser:
    """Builds one tree from its tokens, dropping traces and phrases that contain only traces."""

    words: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    phrases: list[Constituent | None] = field(default_factory=list)
    stack: list[_OpenBracket] = field(default_factory=list)

    def consume_token(self, token: str) -> bool:
        """Process the next `token`, and return whether it completes the tree."""
        top = self.stack[-1] if self.stack else None
        if token == "(" and not (top and top.word):
            if top:
                top.has_children = True
            self.stack.append(_OpenBracket(len(self.phrases), len(self.words)))
            self.phrases.append(None)
        elif top and token == ")":
            self._close_bracket(self.stack.pop())
            return not self.stack
        elif not top or top.word or top.has_children:
            raise InputError(f"unexpected {token!r}; a tree looks like (NP (DT the) (NN owl))")
        elif top.label is None:
            top.label = token
        else:
            top.word = token
        return False

    def _close_bracket(self, bracket: _OpenBracket) -> None:
        label = bracket.label or "TOP"
        if bracket.word and label != "-NONE-":
            self.words.append(bracket.word)
            self.tags.append(label)
        elif len(self.words) > bracket.start:
            self.phrases[bracket.phrase_index] = Constituent(label, bracket.start, len(self.words))

    def build_sentence(self, source: Source | None = None) -> Sentence:
        """Return the words, tags and constituents of the completed tree."""
        if not self.words:
            raise InputError("a tree without words")
        phrases = tuple(filter(None, self.phrases))
        tree = ConstituentTree(phrases) if phrases else ConstituentTree.build_flat(1)
        return Sentence(tuple(self.words), tags=tuple(self.tags), constituents=tree, source=source)


def parse_tree(text: str) -> Sentence:
    """Parse `text`, which must be exactly one tree, into words, tags and constituents."""
    parser = _TreeParser()
    tokens = _TOKEN.findall(text)
    for consumed_count, token in enumerate(tokens, start=1):
        if parser.consume_token(token):
            if consumed_count < len(tokens):
                raise InputError(f"unexpected {tokens[consumed_count]!r} after the end of the tree")
            return parser.build_sentence()
    raise InputError("a bracket is never closed" if tokens else "an empty tree")


def read_trees(path: Path) -> Iterator[Sentence]:
    """Stream the trees in the file `path`. A tree may span any number of lines."""
    parser = _TreeParser()
    first_line_number = 0
    for line_number, line in read_lines(path):
        # Lines between trees that start with `*x*` are the Treebank's copyright notice.
        if not parser.stack and line.startswith(("*x*", "#")):
            continue
        for token in _TOKEN.findall(line):
            if not parser.stack:
                first_line_number = line_number
            try:
                if not parser.consume_token(token):
                    continue
                sentence = parser.build_sentence(Source("treebank", str(path), first_line_number))
            except InputError as error:
                raise FileError(path, line_number, error) from None
            yield sentence
            parser = _TreeParser()
    if parser.stack:
        raise FileError(path, first_line_number, "a bracket of this tree is never closed")


def render_tree(tree: ConstituentTree, words: Iterable[str], tags: Iterable[str] | None) -> str:
    """Return `tree` over `words` as one line of brackets. Without `tags`, each tag is `XX`."""
    leaves = [
        f"({escape_word(tag)} {escape_word(word)})"
        for word, tag in zip(words, tags or ["XX"] * len(tree), strict=True)
    ]
    for label, start, end in reversed(tree.constituents):
        leaves[start] = f"({label} {leaves[start]}"
        leaves[end - 1] += ")"
    return " ".join(leaves)
