"""Selecting the sentences on which systems disagree most, and marking their errors."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from srl_syntax.data import Sentence
from srl_syntax.scoring.analysis.systems import ScoredSystem
from srl_syntax.scoring.scorers import ScoredArgument


class MarkedArgument(NamedTuple):
    """An argument to display. `error` is `wrong`, `missed`, or empty for a correct argument."""

    role: str
    text: str
    error: str


class Example(NamedTuple):
    """A sentence to display.

    Attributes:
        predicates: For the index of each predicate with an error, the name and the arguments of
            the gold and of each system.
    """

    words: Sequence[str]
    predicates: dict[int, list[tuple[str, list[MarkedArgument]]]]


def select_disagreements(systems: Sequence[ScoredSystem], count: int) -> list[int]:
    """Return the indices of at most `count` sentences on which `systems` disagree most.

    A single system is compared with the gold.
    """
    sentence_indices = range(len(systems[0].scored_arguments))
    scores = [_score_disagreement(systems, index) for index in sentence_indices]
    ranked_indices = sorted(sentence_indices, key=lambda index: -scores[index])
    return [index for index in ranked_indices[:count] if scores[index]]


def _score_disagreement(systems: Sequence[ScoredSystem], index: int) -> float:
    """Count the arguments of sentence `index` that only some systems predict, scaled by length."""
    arguments_by_system = [system.scored_arguments[index] for system in systems]
    key_sets = [
        {argument.key for argument in arguments if argument.counts.predicted}
        for arguments in arguments_by_system
    ]
    if len(key_sets) == 1:
        key_sets.append(
            {argument.key for argument in arguments_by_system[0] if argument.counts.gold}
        )
    disputed_keys = set.union(*key_sets) - set.intersection(*key_sets)
    return len(disputed_keys) / (10 + len(systems[0].sentences[index]))


def build_example(index: int, gold: Sentence, systems: Sequence[ScoredSystem]) -> Example:
    """Return sentence `index`, which is `gold`, with the errors of each of `systems` marked.

    The arguments are the scorer's, so all systems have the same spelling of roles.
    """
    words = gold.words
    names = [system.name for system in systems]
    arguments_by_system = [system.scored_arguments[index] for system in systems]
    predicate_indices = {
        argument.predicate for arguments in arguments_by_system for argument in arguments
    }
    predicates = {}
    for predicate in sorted(predicate_indices):
        frames = [
            [argument for argument in arguments if argument.predicate == predicate]
            for arguments in arguments_by_system
        ]
        marked = [list(_mark_system_arguments(frame, words)) for frame in frames]
        if any(argument.error for arguments in marked for argument in arguments):
            expected = [
                _mark_argument(argument, words, "")
                for argument in frames[0]
                if argument.counts.gold
            ]
            predicates[predicate] = [("Gold", expected), *zip(names, marked, strict=True)]
    return Example(words, predicates)


def _mark_system_arguments(
    arguments: Sequence[ScoredArgument], words: Sequence[str]
) -> Iterator[MarkedArgument]:
    """Yield the predicted `arguments` and the missed gold ones, in sentence order."""
    correct_keys = {argument.key for argument in arguments if argument.counts.correct}
    for argument in sorted(arguments, key=lambda argument: argument.start):
        if argument.counts.predicted:
            yield _mark_argument(argument, words, "" if argument.counts.correct else "wrong")
        elif argument.key not in correct_keys:
            yield _mark_argument(argument, words, "missed")


def _mark_argument(argument: ScoredArgument, words: Sequence[str], error: str) -> MarkedArgument:
    text = " … ".join(" ".join(words[start:end]) for start, end in argument.ranges)
    return MarkedArgument(argument.role, text, error)
