"""Whether an English sentence says that an event does not happen."""

import re
from collections.abc import Sequence

from srl_syntax.data.roles import get_core_number, normalize_role
from srl_syntax.labelling.events.modality import find_semi_modals
from srl_syntax.labelling.events.parsed_sentence import ParsedSentence
from srl_syntax.labelling.shapes import Argument

_NEGATIVE_PHRASE = re.compile(
    r"(?:(?:by|to|at|in|on|for|from|with|under) )?"
    r"(no|none|nobody|noone|nothing|nowhere|neither|nor|never|not (?:one|once|a single))\b"
)
# These begin with a negative word, and negate nothing.
_AFFIRMATIVE_PHRASE = re.compile(
    r"not (?:only|just|merely)|n't (?:only|merely)|in no time"
    r"|no (?:doubt|matter|sooner|time at|\.|\d|\w+ than)"
    r"|(?:nothing|none) (?:but|other|the less|short|less)|neither here"
)
# A negator among the dependents of a clause's head.
_CLAUSE_NEGATOR = re.compile(
    r"(?:not(?! until| because| that)|n't|never|neither|nor|without|instead of|rather than)\b"
)
# The words that negate the predicate directly after them.
_PRECEDING_NEGATOR = re.compile(
    r"(?:^| )(?:without|neither|nor|never|not|n't|no|no longer"
    r"|(?:has|have|had|is|are|was|were|'s|'ve) yet to(?: be)?)$"
)
_OPEN_ALTERNATIVE = re.compile(r"(?:whether or|(may|might) or \1) not$")
_NEGATED_SEMI_MODAL = re.compile(r"(?:ought|need) (?:not|n't)")
_INVERSION = re.compile(r"(?:nor|neither) \w+")
_ADJUNCT_ROLES = ("ARGM-TMP", "ARGM-LOC", "ARGM-DIS", "ARGM-ADV", "ARGM-MNR", "ARGM-DIR", "Time")
_CONTEXT_WORDS = 4


def is_negated(
    predicate: int, clause_head: int | None, arguments: Sequence[Argument], sentence: ParsedSentence
) -> bool:
    """Whether the predicate is negated by its clause, its semi-modal or one of its `arguments`.

    `clause_head` is `None` for a predicate that heads no clause, such as a noun.
    """
    if _OPEN_ALTERNATIVE.search(sentence.get_phrase(predicate - _CONTEXT_WORDS, predicate)):
        return False
    if _follows_negator(predicate, sentence):
        return True
    if clause_head is not None:
        semi_modals = [modal.word_index for modal in find_semi_modals(clause_head, sentence)]
        if any(sentence.lowercase_words[index] == "unable" for index in semi_modals):
            return True
        if any(_is_clause_negated(head, sentence) for head in (clause_head, *semi_modals)):
            return True
    if not sentence.has_tree and _follows_inversion(predicate, arguments, sentence):
        return True
    return any(_is_negating(argument, predicate, arguments, sentence) for argument in arguments)


def _get_phrase_at(index: int, sentence: ParsedSentence) -> str:
    return sentence.get_phrase(index, index + _CONTEXT_WORDS).replace(" - ", " ")


def _follows_negator(index: int, sentence: ParsedSentence) -> bool:
    if not _PRECEDING_NEGATOR.search(sentence.get_phrase(index - _CONTEXT_WORDS, index)):
        return False
    return not _AFFIRMATIVE_PHRASE.match(_get_phrase_at(index - 1, sentence))


def _is_clause_negated(head: int, sentence: ParsedSentence) -> bool:
    """Whether a negator precedes or modifies `head`, or the first conjunct of its "or"."""
    indices = [head]
    if sentence.is_alternative(head):
        indices.append(sentence.parents[head])
    for index in indices:
        phrase = sentence.get_phrase(index, index + 2)
        if _follows_negator(index, sentence) or _NEGATED_SEMI_MODAL.fullmatch(phrase):
            return True
        # After its verb, "not" negates what follows: "she came not to fight".
        children = (i for i in sentence.get_children(index, "advmod", "cc", "mark") if i < index)
        phrases = (_get_phrase_at(child, sentence) for child in children)
        if any(_CLAUSE_NEGATOR.match(p) and not _AFFIRMATIVE_PHRASE.match(p) for p in phrases):
            return True
    return False


def _follows_inversion(
    predicate: int, arguments: Sequence[Argument], sentence: ParsedSentence
) -> bool:
    """Whether "nor" or "neither", an auxiliary and the subject directly precede `predicate`."""
    return any(
        argument["end"] == predicate
        and _INVERSION.fullmatch(sentence.get_phrase(argument["start"] - 2, argument["start"]))
        for argument in arguments
    )


def _is_negating(
    argument: Argument, predicate: int, arguments: Sequence[Argument], sentence: ParsedSentence
) -> bool:
    """Whether `argument` is `ARGM-NEG`, or a negative phrase such as "no one"."""
    role = normalize_role(argument["role"])
    phrase = _get_phrase_at(argument["start"], sentence)
    if _AFFIRMATIVE_PHRASE.match(phrase):
        return False
    if role == "ARGM-NEG":
        return True
    can_negate = get_core_number(role) or role in _ADJUNCT_ROLES or not role.startswith("ARGM")
    # In "No, we won" and "Nor, she said, did we win", the word negates another clause.
    is_detached = re.match(r"nor? \W", phrase)
    if is_detached or not (can_negate and _NEGATIVE_PHRASE.match(phrase)):
        return False
    is_antecedent = _is_antecedent(argument, predicate, arguments, sentence)
    return not (is_antecedent or _is_clause(argument, sentence))


def _is_antecedent(
    argument: Argument, predicate: int, arguments: Sequence[Argument], sentence: ParsedSentence
) -> bool:
    """Whether `predicate` is in a relative clause of `argument`: "came" in "nobody who came"."""
    if any(other["role"] == f"R-{argument['role']}" for other in arguments):
        return True
    index = predicate
    while "head" in argument and index >= argument["end"]:
        if sentence.parents[index] == argument["head"] and sentence.relations[index] == "acl":
            return True
        index = sentence.parents[index]
    return False


def _is_clause(argument: Argument, sentence: ParsedSentence) -> bool:
    """Whether `argument` is a clause, as in "said nobody came" and "swore never to return"."""
    start, end = argument["start"], argument["end"]
    if sentence.get_phrase(start, start + 2) == "never to":
        return True
    if "head" in argument:
        return any(start <= i < end for i in sentence.get_children(argument["head"], "nsubj"))
    return any(
        any(inner["start"] == start for inner in verb["arguments"])
        and not any(inner["role"].startswith("R-") for inner in verb["arguments"])
        for verb in sentence.result["verbs"]
        if start + 1 <= verb["index"] < end
    )
