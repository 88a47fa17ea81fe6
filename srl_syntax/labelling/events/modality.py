"""The modals of an English predicate, in their citation forms."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from srl_syntax.data.roles import normalize_role
from srl_syntax.labelling.events.parsed_sentence import ParsedSentence
from srl_syntax.labelling.shapes import Argument

_MODALS = {"can", "could", "may", "might", "must", "shall", "should", "will", "would"}
# The tokenizer splits "won't" into "wo" and "n't".
_CONTRACTIONS = {"wo": "will", "'ll": "will", "ll": "will", "ca": "can", "sha": "shall"}
_CONTRACTIONS |= {"'d": "would", "d": "would"}
# By citation form, the word forms that act as a modal before an infinitive.
_SEMI_MODAL_FORMS = {
    "have to": ("have", "has", "had", "having", "'ve", "got"),
    "need to": ("need", "needs", "needed", "needing"),
    "ought to": ("ought",),
    "going to": ("going", "gon"),
    "used to": ("used", "use"),
    "able to": ("able", "unable"),
    "about to": ("about",),
    "supposed to": ("supposed",),
}
_SEMI_MODALS = {form: name for name, forms in _SEMI_MODAL_FORMS.items() for form in forms}
# These have no meaning apart from their infinitive, so they are not events.
_AUXILIARY_SEMI_MODALS = ("have to", "had better", "ought to", "going to", "used to")
_AUXILIARY_SENSES = ("have.02", "go.04", "use.03")
# In "all I have to say" and "a knife used to cut bread", the verb has its full meaning.
_MAIN_VERB_SENSES = ("have.03", "use.01", "use.02", "go.01", "go.02")


class SemiModal(NamedTuple):
    """An expression such as `have to`, whose inflected word is at `word_index`."""

    word_index: int
    name: str

    @property
    def is_auxiliary(self) -> bool:
        return self.name in _AUXILIARY_SEMI_MODALS


def find_semi_modals(clause_head: int, sentence: ParsedSentence) -> Iterator[SemiModal]:
    """Yield the semi-modals that govern `clause_head`, innermost first."""
    previous_governor = clause_head
    while True:
        if sentence.shares_auxiliaries(clause_head) and sentence.tags[clause_head] != "VBP":
            clause_head = sentence.parents[clause_head]
        governor = _find_governor(clause_head, sentence)
        if not 0 <= governor < previous_governor:
            return
        if not (name := _match_semi_modal(governor, clause_head, sentence)):
            return
        yield SemiModal(governor, name)
        clause_head = previous_governor = governor


def find_modals(
    clause_head: int | None, arguments: Sequence[Argument], sentence: ParsedSentence
) -> list[str]:
    """Return the distinct modals of a predicate, from left to right.

    They are its `ARGM-MOD` arguments, and the auxiliaries and semi-modals over `clause_head`.
    """
    modals = {
        argument["start"]: _normalize_modal(argument["start"], argument["end"], sentence)
        for argument in arguments
        if normalize_role(argument["role"]) == "ARGM-MOD"
    }
    if clause_head is not None:
        semi_modals = dict(find_semi_modals(clause_head, sentence))
        for head in (clause_head, *semi_modals):
            modals |= _find_modal_auxiliaries(head, sentence)
        modals |= semi_modals
    return list(dict.fromkeys(name for _, name in sorted(modals.items())))


def _find_governor(infinitive: int, sentence: ParsedSentence) -> int:
    """Return the index of the word whose complement is `infinitive`, or a negative number."""
    if sentence.relations[infinitive] == "xcomp":
        return sentence.parents[infinitive]
    # The word before "to", where there is no tree or the sense contradicts it.
    index = infinitive - 2
    return index if not sentence.has_tree or sentence.senses.get(index) in _AUXILIARY_SENSES else -1


def _find_modal_auxiliaries(head: int, sentence: ParsedSentence) -> dict[int, str]:
    return {
        index: _normalize_modal(index, index + 1, sentence)
        for index in sentence.get_children(head, "aux")
        if sentence.lowercase_words[index] in _MODALS or sentence.tags[index] == "MD"
    }


def _normalize_modal(start: int, end: int, sentence: ParsedSentence) -> str:
    if _is_had_better(start, sentence):
        return "had better"
    phrase = sentence.get_phrase(start, end)
    return _CONTRACTIONS.get(phrase) or _SEMI_MODALS.get(phrase, phrase)


def _is_had_better(index: int, sentence: ParsedSentence) -> bool:
    return sentence.get_phrase(index, index + 2) in ("had better", "'d better")


def _match_semi_modal(governor: int, infinitive: int, sentence: ParsedSentence) -> str | None:
    """Return the citation form of the semi-modal at `governor`, or `None` if it is not one."""
    if _is_had_better(governor, sentence):
        return "had better"
    word = sentence.lowercase_words[governor]
    phrase = sentence.get_phrase(governor, governor + 2)
    if phrase in ("got ta", "gon na", "need n't", "need not"):
        return _SEMI_MODALS[word]
    words_between = sentence.lowercase_words[governor + 1 : infinitive]
    if word not in _SEMI_MODALS or "to" not in words_between or phrase.endswith(" yet"):
        return None
    if sentence.senses.get(governor) in _MAIN_VERB_SENSES or sentence.get_children(governor, "obj"):
        return None
    auxiliaries = sentence.get_child_words(governor, "aux")
    is_perfect = bool(
        auxiliaries & {"have", "has", "had", "'ve", "'s"} and "been" not in auxiliaries
    )
    is_passive = sentence.tags[governor] == "VBN" and not is_perfect
    if (word == "got" and not is_perfect) or (word in ("used", "needed") and is_passive):
        return None
    return _SEMI_MODALS[word]
