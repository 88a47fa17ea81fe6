"""The semantic head of an argument: its main content word, not always its syntactic head."""

from srl_syntax.labelling.events.parsed_sentence import ParsedSentence
from srl_syntax.labelling.shapes import Argument

# Partitive words, whose semantic head is the noun after `of`.
_QUANTITIES = {
    *("%", "percent", "cent", "number", "majority", "minority", "handful", "couple", "lot"),
    *("dozen", "hundred", "thousand", "million", "billion", "half", "third", "quarter", "plenty"),
    *("all", "most", "many", "much", "some", "several", "few", "both", "each", "any", "none"),
    *("kind", "sort", "type", "variety"),
}
# Company suffixes, which as heads would make all companies indistinguishable.
_LEGAL_FORMS = {"inc", "corp", "co", "ltd", "llc", "llp", "plc", "gmbh", "ag", "s.a", "n.v"}
# A longer word in capitals is usually emphasized, and not an acronym.
_MAX_ACRONYM_LENGTH = 5
_PROPER_NOUN_TAGS = ("NNP", "NNPS", "PROPN")


def find_semantic_head(argument: Argument, sentence: ParsedSentence) -> str:
    """Return a lemma: `student` for "66 percent of the students", and `Delany` for "Mr. Delany"."""
    if "head" not in argument:
        return ""
    span = range(argument["start"], argument["end"])

    def get_children(index: int, relation: str) -> list[int]:
        return [child for child in sentence.get_children(index, relation) if child in span]

    def is_quantity(index: int) -> bool:
        is_number = sentence.tags[index] in ("CD", "NUM")
        return is_number or _get_lemma(index, sentence).lower() in _QUANTITIES

    def has_of(index: int) -> bool:
        return any(sentence.lowercase_words[case] == "of" for case in get_children(index, "case"))

    head = argument["head"]
    while is_quantity(head) and (partitives := list(filter(has_of, get_children(head, "nmod")))):
        head = partitives[0]
    # The syntactic head of a name is its first word.
    name = [head, *get_children(head, "flat")]
    has_legal_form = sentence.lowercase_words[name[-1]].rstrip(".") in _LEGAL_FORMS
    head = min(name + get_children(head, "compound")) if has_legal_form else name[-1]
    compound = _find_hyphenated_compound(head, span, sentence)
    if len(compound) == 1:
        return _get_lemma(head, sentence)
    return _lemmatize_compound(compound, head, sentence)


def _get_lemma(index: int, sentence: ParsedSentence) -> str:
    """Return the word's lemma. A noun such as `DNA`, `iPhones` or `ACE2` keeps its capitals."""
    word = sentence.words[index]
    lemma = sentence.result.get("lemmas", sentence.words)[index]
    has_inner_capital = word[1:] != word[1:].lower() and not sentence.is_uppercase
    is_emphasized = word.isupper() and word.isalpha() and len(word) > _MAX_ACRONYM_LENGTH
    is_noun = sentence.tags[index].startswith(("N", "PROPN"))
    if is_noun and has_inner_capital and not is_emphasized:
        return word.removesuffix("s") if sentence.tags[index] == "NNS" else word
    return lemma


def _find_hyphenated_compound(index: int, span: range, sentence: ParsedSentence) -> range:
    """Return the words of `span` in the hyphenated compound at `index`, or that word alone."""

    def is_joined(left: int) -> bool:
        if left not in span or left + 1 not in span or sentence.has_space_after(left):
            return False
        return all(word == "-" or word[:1].isalnum() for word in sentence.words[left : left + 2])

    first = last = index
    while is_joined(first - 1):
        first -= 1
    while is_joined(last):
        last += 1
    words = sentence.words[first : last + 1]
    is_compound = "-" in words and "-" not in (words[0], words[-1])
    return range(first, last + 1) if is_compound else range(index, index + 1)


def _lemmatize_compound(compound: range, head: int, sentence: ParsedSentence) -> str:
    """Return a name as it is written, and another compound uninflected: `start-up`, `X-ray`."""
    text = "".join(sentence.words[index] for index in compound)
    if any(map(str.isdigit, text)) or any(sentence.tags[i] in _PROPER_NOUN_TAGS for i in compound):
        return text
    parts = []
    for index in compound:
        word = sentence.words[index]
        tag = sentence.tags[index]
        if len(word) == 1:
            parts.append(word)
        elif index == head or tag.startswith("N"):
            parts.append(_get_lemma(index, sentence))
        else:
            parts.append(word.lower())
    return "".join(parts)
