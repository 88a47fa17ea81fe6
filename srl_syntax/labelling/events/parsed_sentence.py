"""The words and the dependency tree of a result, with the queries that event rules need."""

from collections import defaultdict
from functools import cached_property

from srl_syntax.data.normalization import normalize_token
from srl_syntax.labelling.results import locate_result_words, strip_result_markup
from srl_syntax.labelling.shapes import LocatedResult

_FINITE_TAGS = ("VBD", "VBZ", "MD")


class ParsedSentence:
    """A view of `result` without markup. If it has no tree, no word has a parent or children.

    Attributes:
        result: The result without markup.
        char_starts: The offset of each word in the document.
        words: Its words, with straight apostrophes and plain hyphens.
        lowercase_words: The same in lower case.
        tags: The part-of-speech tags, or empty strings.
        relations: The dependency relations without subtypes, or empty strings.
        parents: The index of each word's parent, or -1.
    """

    def __init__(self, result: LocatedResult) -> None:
        self.result = strip_result_markup(result)
        ranges = locate_result_words(result)
        self.char_starts = [start for start, _ in ranges]
        self._plain_ranges = ranges if self.result is result else locate_result_words(self.result)
        self.words = [
            word if word.isascii() else normalize_token(word) for word in self.result["words"]
        ]
        self.lowercase_words = [word.lower() for word in self.words]
        self.tags = result.get("pos") or [""] * len(ranges)
        self.relations = [
            relation.partition(":")[0] for relation in result.get("deprels") or [""] * len(ranges)
        ]
        self.parents = [head - 1 for head in result.get("heads") or [0] * len(ranges)]
        self.has_tree = "heads" in result
        self.senses = {verb["index"]: verb["sense"] for verb in result["verbs"]}

    @cached_property
    def is_uppercase(self) -> bool:
        """Whether all letters of the sentence are capitals."""
        return self.result["sentence"].isupper()

    @cached_property
    def _children(self) -> dict[int, list[int]]:
        children = defaultdict(list)
        for index, parent in enumerate(self.parents):
            children[parent].append(index)
        return children

    def get_phrase(self, start: int, end: int) -> str:
        """Return the words `start` to `end` in lower case, joined by spaces. Both are clipped."""
        return " ".join(self.lowercase_words[max(start, 0) : max(end, 0)])

    def has_space_after(self, index: int) -> bool:
        """Whether any character separates the word at `index` from the next word."""
        return self._plain_ranges[index][1] < self._plain_ranges[index + 1][0]

    def get_children(self, index: int, *relations: str) -> list[int]:
        """Return the indices of the dependents of word `index` that have one of `relations`."""
        return [i for i in self._children.get(index, ()) if self.relations[i] in relations]

    def get_child_words(self, index: int, *relations: str) -> set[str]:
        """Return the lowercase words at the indices of `get_children`."""
        return {self.lowercase_words[child] for child in self.get_children(index, *relations)}

    def get_clause_head(self, index: int) -> int:
        """Return the word to which the auxiliaries of the predicate at `index` attach."""
        return self.parents[index] if self.relations[index] == "cop" else index

    def shares_auxiliaries(self, index: int) -> bool:
        """Whether the word is a conjunct under the first conjunct's auxiliaries.

        That holds for `dance` in "will sing and dance", and not in "will sing and may dance".
        """
        if self.relations[index] != "conj" or self.get_children(index, "nsubj", "csubj", "expl"):
            return False
        verbs = index, *self.get_children(index, "aux", "cop")
        return not any(self.tags[verb] in _FINITE_TAGS for verb in verbs)

    def is_alternative(self, index: int) -> bool:
        """Whether the word is a conjunct of "or" or "nor", without its own subject or auxiliary."""
        if self.relations[index] != "conj" or self.get_children(index, "nsubj", "aux", "cop"):
            return False
        # In "A, B or C", only the last conjunct has the conjunction.
        conjuncts = (i for i in self.get_children(self.parents[index], "conj") if i >= index)
        conjunctions = next(filter(None, (self.get_child_words(i, "cc") for i in conjuncts)), set())
        return bool(conjunctions & {"or", "nor"})
