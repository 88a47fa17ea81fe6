"""Extracting events from the frames of a result. docs/events.md has the rules."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from srl_syntax.data.frame import MARK_ROLES
from srl_syntax.data.roles import get_core_number, normalize_role
from srl_syntax.labelling.events.modality import find_modals, find_semi_modals
from srl_syntax.labelling.events.negation import is_negated
from srl_syntax.labelling.events.parsed_sentence import ParsedSentence
from srl_syntax.labelling.events.semantic_head import find_semantic_head
from srl_syntax.labelling.shapes import Argument, LocatedResult, Verb

_COPULA_SENSE = "be.01"


@dataclass
class Participant:
    """An argument of an event, merged with its continuation (`C-`) spans.

    Attributes:
        role: The role, as `get_base_role` returns it.
        text: The text of all spans, joined by spaces.
        first_span: The first span, which contains the head word.
    """

    role: str
    text: str
    first_span: Argument

    @property
    def meaning(self) -> str:
        """The description of the role in the frame file, or an empty string."""
        return self.first_span.get("meaning", "")


@dataclass
class Event:
    """One predicate with its arguments.

    Attributes:
        sentence: The sentence that contains the predicate.
        verb: The predicate's entry in the result.
        arguments: Its arguments, including those transferred from its light verb or copula.
        kind: The predicate's `kind`, or an empty string if the result has no tags.
        clause_head: The index of the word that its auxiliaries attach to, or `None` for a noun
            without a light verb.
    """

    sentence: ParsedSentence
    verb: Verb
    arguments: list[Argument]
    kind: str
    clause_head: int | None

    @property
    def result(self) -> LocatedResult:
        return self.sentence.result

    @property
    def char_start(self) -> int:
        """The offset of the predicate word in the document."""
        return self.sentence.char_starts[self.verb["index"]]

    @cached_property
    def predicate_indices(self) -> list[int]:
        """The sorted word indices of the predicate and its particles."""
        mark_indices = {i for i, tag in enumerate(self.verb["tags"]) if tag[2:] in MARK_ROLES}
        mark_indices.update(
            i for mark in self.verb.get("marks", ()) for i in range(mark["start"], mark["end"])
        )
        return sorted({self.verb["index"], *mark_indices})

    @property
    def predicate(self) -> str:
        """The predicate word and its particles, joined by spaces."""
        return " ".join(self.result["words"][i] for i in self.predicate_indices)

    @property
    def negated(self) -> bool:
        """Whether the sentence states that the event does not happen."""
        return is_negated(self.verb["index"], self.clause_head, self.arguments, self.sentence)

    @property
    def modal(self) -> str:
        """The citation forms of the predicate's modals, joined by semicolons."""
        return "; ".join(find_modals(self.clause_head, self.arguments, self.sentence))

    def find_head_lemma(self, participant: Participant) -> str:
        """Return the lemma of the semantic head of `participant`."""
        return find_semantic_head(participant.first_span, self.sentence)

    @cached_property
    def participants(self) -> list[Participant]:
        """The arguments with `C-` spans merged. An `R-` pronoun is dropped if it has a referent."""
        unprefixed_roles = {
            get_base_role(argument["role"])
            for argument in self.arguments
            if argument["role"][:2] not in ("C-", "R-")
        }
        participants: list[Participant] = []
        for argument in self.arguments:
            prefix = argument["role"][:2]
            role = get_base_role(argument["role"])
            same_role = [participant for participant in participants if participant.role == role]
            if prefix == "C-" and same_role:
                same_role[-1].text += f" {argument['text']}"
            elif role == "ARGM-MOD" and any(modal.text == argument["text"] for modal in same_role):
                continue
            elif prefix != "R-" or role not in unprefixed_roles:
                participants.append(Participant(role, argument["text"], argument))
        return participants


def get_base_role(role: str) -> str:
    """Return `role` without affixes: `ARG1` for `A1`, `C-ARG1`, `R-ARG1` and `ARG1-DSP`."""
    while role[:2] in ("C-", "R-"):
        role = role[2:]
    return f"ARG{number}" if (number := get_core_number(role)) else normalize_role(role)


def extract_frames(result: LocatedResult) -> list[Event]:
    """Wrap every frame of `result` in an `Event`, without merging or filtering any."""
    if not result["verbs"]:
        return []
    sentence = ParsedSentence(result)
    frames = []
    for verb in sentence.result["verbs"]:
        kind = verb.get("kind", "")
        clause_head = None if kind == "noun" else sentence.get_clause_head(verb["index"])
        frames.append(Event(sentence, verb, list(verb["arguments"]), kind, clause_head))
    return frames


def extract_events(result: LocatedResult) -> list[Event]:
    """Return the events of `result`.

    Light verbs and copulas are merged into their nouns and adjectives. Auxiliaries, particles and
    uninformative frames are dropped.
    """
    frames = extract_frames(result)
    events = [frame for frame in frames if not _transfer_arguments(frame, frames)]
    auxiliary_indices = {
        modal.word_index
        for event in events
        if event.clause_head is not None
        for modal in find_semi_modals(event.clause_head, event.sentence)
        if modal.is_auxiliary
    }
    events = [
        event
        for event in events
        if _is_informative(event) and event.verb["index"] not in auxiliary_indices
    ]
    for event in events:
        event.arguments = [
            argument for argument in event.arguments if not _is_out_of_scope(argument, event)
        ]
    # In "worse off", `off` is part of one predicate, and not another.
    particle_indices = {
        i for event in events for i in event.predicate_indices if i > event.verb["index"]
    }
    return [event for event in events if event.verb["index"] not in particle_indices]


def _is_out_of_scope(argument: Argument, event: Event) -> bool:
    """Whether `argument` is the modal or the negation of an earlier conjunct only.

    Models give "not" to both verbs of "did not sing but danced".
    """
    head = event.clause_head
    sentence = event.sentence
    if head is None or sentence.relations[head] != "conj":
        return False
    if argument["start"] > sentence.parents[head]:
        return False
    role = get_base_role(argument["role"])
    if role == "ARGM-MOD":
        return not sentence.shares_auxiliaries(head)
    if role != "ARGM-NEG" or sentence.is_alternative(head):
        return False
    return "but" in sentence.get_child_words(head, "cc") or not sentence.shares_auxiliaries(head)


def _is_informative(frame: Event) -> bool:
    """Whether `frame` is verbal or has a role besides `ARGM-ADJ`, unlike "good news"."""
    roles = {get_base_role(argument["role"]) for argument in frame.arguments}
    return bool(roles - {"ARGM-ADJ"}) or frame.kind in ("verb", "light_verb")


def _transfer_arguments(frame: Event, frames: Sequence[Event]) -> bool:
    """Copy the arguments of a light verb to its nouns, or those of a copula to its adjectives.

    The receiving items of `frames` are modified in place. Return whether there are any, in which
    case `frame` is not an event itself.
    """
    is_light_verb = frame.verb["sense"].endswith(".LV")
    if not is_light_verb and frame.verb["sense"] != _COPULA_SENSE:
        return False
    complements = [
        argument
        for argument in frame.arguments
        if argument["role"] == ("ARGM-PRR" if is_light_verb else "ARG2")
    ]
    recipients = [
        other
        for other in frames
        for complement in complements
        if complement["start"] <= other.verb["index"] < complement["end"] and other is not frame
        if is_light_verb or _is_predicative(other, complement, frame)
    ]
    for recipient in recipients:
        existing_roles = {get_base_role(argument["role"]) for argument in recipient.arguments}
        # The two senses number their roles independently, so only missing roles are transferred.
        transferred = [
            argument
            for argument in frame.arguments
            if argument not in complements and get_base_role(argument["role"]) not in existing_roles
            if not any(_has_overlap(argument, other) for other in recipient.arguments)
        ]
        recipient.arguments = sorted(
            [*recipient.arguments, *transferred], key=lambda argument: argument["start"]
        )
        if is_light_verb:
            recipient.kind = "light_verb"
            recipient.clause_head = frame.clause_head
        elif not frame.sentence.has_tree:
            recipient.clause_head = frame.clause_head
    return bool(recipients)


def _has_overlap(first: Argument, second: Argument) -> bool:
    return first["start"] < second["end"] and second["start"] < first["end"]


def _is_predicative(frame: Event, complement: Argument, copula: Event) -> bool:
    """Whether the predicate of `frame` is the adjective that heads the `complement` of `copula`."""
    index = frame.verb["index"]
    result = frame.result
    if "head" in complement and frame.kind:
        is_conjunct = result["deprels"][index] == "conj"
        heads = index, result["heads"][index] - 1 if is_conjunct else index
        return frame.kind == "adjective" and complement["head"] in heads
    # Without syntax, it is a word early in the complement that has the copula's subject.
    subjects = [(a["start"], a["end"]) for a in copula.arguments if a["role"] == "ARG1"]
    is_early = index - complement["start"] <= 1 and result["words"][index - 1].lower() != "to"
    return is_early and any((a["start"], a["end"]) in subjects for a in frame.arguments)
