"""Predicate kinds and argument head words, derived from tags and dependency trees."""

from srl_syntax.data import Argument, DependencyTree, Frame, Sentence

# PropBank's be, have and do before another verb, and `have to`, `going to` and `used to`.
_AUXILIARY_SENSES = {"be.03", "have.01", "do.01", "have.02", "go.04", "use.03"}
# The prefixes are those of Penn Treebank and universal tags.
_KINDS_BY_TAG_PREFIX = {"V": "verb", "MD": "verb", "AUX": "verb", "N": "noun", "PROPN": "noun"}
_ADJECTIVE_TAG_PREFIXES = ("J", "ADJ")
_MODIFIER_TAG_PREFIXES = (*_ADJECTIVE_TAG_PREFIXES, "R", "ADV", "IN", "ADP")


def classify_predicate(frame: Frame, sentence: Sentence) -> str | None:
    """Return the `kind` of the predicate of `frame`, as documented in `shapes.Verb`.

    Return `None` if `sentence` has no tags, or for a FrameNet target of another word class.
    """
    if sentence.tags is None:
        return None
    tag = sentence.tags[frame.index]
    tree = sentence.dependencies
    has_aux_relation = tree and tree.relations[frame.index].startswith("aux")
    if not frame.arguments and (frame.sense in _AUXILIARY_SENSES or has_aux_relation):
        return "auxiliary"
    if (frame.sense or "").endswith(".LV"):
        return "light_verb"
    for prefix, kind in _KINDS_BY_TAG_PREFIX.items():
        if tag.startswith(prefix):
            return kind
    if sentence.style == "framenet":
        return "adjective" if tag.startswith(_ADJECTIVE_TAG_PREFIXES) else None
    # PropBank has no other class, so the tagger and the roles disagree.
    return "adjective" if tag.startswith(_MODIFIER_TAG_PREFIXES) else "verb"


def compute_depths(tree: DependencyTree) -> list[int]:
    """Return each word's distance from the root. Punctuation is deeper than any other word."""
    # Words are numbered from 1 here, as in `tree.heads`, and 0 is the root.
    depths = {0: 0}
    for word_number in range(1, len(tree) + 1):
        path = []
        ancestor = word_number
        while ancestor not in depths:
            path.append(ancestor)
            ancestor = tree.heads[ancestor - 1]
        for distance, descendant in enumerate(reversed(path), start=1):
            depths[descendant] = depths[ancestor] + distance
    return [
        depths[word_number] + len(tree) if relation == "punct" else depths[word_number]
        for word_number, relation in enumerate(tree.relations, start=1)
    ]


def find_head_word(argument: Argument, depths: list[int]) -> int:
    """Return the index of the word of `argument` with the least depth. Ties go to the last."""
    return min(reversed(range(argument.start, argument.end)), key=depths.__getitem__)
