"""Partitioning the official argument counts into groups, which sum to the total."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from srl_syntax.data import Sentence
from srl_syntax.scoring import Counts
from srl_syntax.scoring.analysis.systems import ScoredSystem
from srl_syntax.scoring.scorers import ScoredArgument

# A group's sort rank, and its name.
Group = tuple[int, str]
Grouping = Callable[[Sentence, ScoredArgument], Group]
# An error's type, gold role and predicted role.
ErrorKey = tuple[str, str | None, str | None]
_NO_MATCH_GROUP = "(none)"


def _find_bucket(value: int, bucket_starts: Sequence[int]) -> Group:
    """Return the bucket, such as `3-4` or `12+`, that contains `value`."""
    index = bisect_right(bucket_starts, value) - 1
    if index + 1 == len(bucket_starts):
        return index, f"{bucket_starts[index]}+"
    first, last = bucket_starts[index], bucket_starts[index + 1] - 1
    return index, str(first) if first == last else f"{first}-{last}"


def group_by_role(gold: Sentence, argument: ScoredArgument) -> Group:
    """Group `argument` by its role."""
    return 0, argument.role


def group_by_predicate(gold: Sentence, argument: ScoredArgument) -> Group:
    """Group `argument` by its predicate's part of speech, from the tags of `gold`."""
    tag = gold.tags[argument.predicate].upper() if gold.tags else ""
    if tag.startswith(("V", "MD", "AUX")):
        return 0, "verbal"
    if tag.startswith(("N", "PROPN")) and tag != "NUM":
        return 1, "nominal"
    return (2, "other") if tag else (3, "untagged")


def group_by_predicate_and_role(gold: Sentence, argument: ScoredArgument) -> Group:
    """Group by part of speech and role. As in Li et al.'s Table 10, modifiers form one group."""
    rank, predicate_type = group_by_predicate(gold, argument)
    return rank, f"{predicate_type} {re.sub('(?<=ARGM-).*', '*', argument.role)}"


def group_by_distance(gold: Sentence, argument: ScoredArgument) -> Group:
    """Group by the distance in words from the predicate to the nearest segment; 1 if adjacent."""
    distance = min(
        max(i - argument.predicate, argument.predicate - j + 1, 0) for i, j in argument.ranges
    )
    return _find_bucket(distance, (0, 1, 2, 3, 5, 8, 12))


def group_by_length(gold: Sentence, argument: ScoredArgument) -> Group:
    """Group by the number of words in the sentence `gold`."""
    return _find_bucket(len(gold), (1, 11, 21, 31, 41))


def group_by_mirroring(gold: Sentence, argument: ScoredArgument) -> Group:
    """Group by whether a gold arc, in either direction, joins the predicate and `argument`."""
    if gold.dependencies is None:
        return 2, "no tree"
    heads = gold.dependencies.heads
    word_indices = range(argument.start, argument.end)
    if heads[argument.predicate] - 1 in word_indices or any(
        heads[index] - 1 == argument.predicate for index in word_indices
    ):
        return 0, "mirror"
    return 1, "other"


def group_by_document(pattern: re.Pattern[str]) -> Grouping:
    """Return a grouping by the first match of `pattern` in the name of the document."""

    def get_group(gold: Sentence, argument: ScoredArgument) -> Group:
        match = pattern.search(gold.document or "")
        return (0, match[0]) if match else (1, _NO_MATCH_GROUP)

    return get_group


def count_by_group(
    gold: Sequence[Sentence], systems: Sequence[ScoredSystem], grouping: Grouping
) -> dict[str, dict[str, Counts]]:
    """Return the argument counts by the group's name, in rank order, and by the system's name."""
    table: dict[Group, dict[str, Counts]] = defaultdict(lambda: {s.name: Counts() for s in systems})
    for system in systems:
        for sentence, arguments in zip(gold, system.scored_arguments, strict=True):
            for argument in arguments:
                table[grouping(sentence, argument)][system.name] += argument.counts
    return {group[1]: table[group] for group in sorted(table)}


def count_errors(system: ScoredSystem) -> Counter[ErrorKey]:
    """Count the errors of `system` by type, gold role and predicted role. Each counts once.

    An incorrect argument has the `wrong role` if a missed one has the same words, or else `wrong
    boundaries` if a missed one has the same role and overlaps it. Others are `extra` or `missed`.
    """
    error_tests = {"wrong role": _is_role_error, "wrong boundaries": _is_boundary_error}
    counts: Counter[ErrorKey] = Counter()
    for arguments in system.scored_arguments:
        missed = [argument for argument in arguments if argument.counts.gold]
        incorrect = []
        for argument in arguments:
            if argument.counts.correct:
                missed.remove(next(gold for gold in missed if gold.key == argument.key))
            elif argument.counts.predicted:
                incorrect.append(argument)
        for error_type, is_error in error_tests.items():
            for predicted in list(incorrect):
                candidates = (gold for gold in missed if gold.predicate == predicted.predicate)
                if match := next((gold for gold in candidates if is_error(gold, predicted)), None):
                    counts[error_type, match.role, predicted.role] += 1
                    missed.remove(match)
                    incorrect.remove(predicted)
        counts.update(("missed", argument.role, None) for argument in missed)
        counts.update(("extra", None, argument.role) for argument in incorrect)
    return counts


def _is_role_error(gold: ScoredArgument, predicted: ScoredArgument) -> bool:
    return gold.ranges == predicted.ranges and gold.role != predicted.role


def _is_boundary_error(gold: ScoredArgument, predicted: ScoredArgument) -> bool:
    return gold.role == predicted.role and gold.start < predicted.end and predicted.start < gold.end
