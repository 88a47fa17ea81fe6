"""Computing all the results of a comparison of systems, as JSON."""

import re
from collections.abc import Sequence
from itertools import combinations

from srl_syntax.data import Sentence
from srl_syntax.formats.json_objects import JsonObject
from srl_syntax.scoring.analysis import breakdowns
from srl_syntax.scoring.analysis.intervals import estimate_contrast
from srl_syntax.scoring.analysis.systems import (
    ScoredSystem,
    assign_resampling_units,
    convert_style,
    score_system,
)
from srl_syntax.scoring.analysis.trees import (
    compute_span_pruning_point,
    compute_word_pruning_curves,
    score_trees,
)


def _score_syntax(gold: Sequence[Sentence], system: ScoredSystem) -> JsonObject:
    """Return the score of each type of tree of `system`, and the official F1 divided by it."""
    scores = {}
    for name, layer in (("las", "dependencies"), ("bracket_f1", "constituents")):
        if (quality := score_trees(gold, system.sentences, layer)) is not None:
            ratio = system.total_counts.official.f1 / quality if quality else None
            scores[name] = {"quality": quality, "ratio": ratio}
    return scores


def score_in_each_style(gold: Sequence[Sentence], system: ScoredSystem) -> JsonObject:
    """Return the argument counts and F1 of `system` in the `span` and `dependency` styles.

    The result is empty for FrameNet, or if `gold` lacks the trees that the conversion needs.
    """
    if gold[0].style == "framenet" or not all(s.dependencies or not s.frames for s in gold):
        return {}
    pairs = [pair for pair in zip(gold, system.sentences, strict=True) if pair[0].dependencies]
    if not pairs:
        return {}
    predicted = [sentence for _, sentence in pairs]
    scores = {}
    for style in ("span", "dependency"):
        converted_gold = [convert_style(sentence, sentence, style) for sentence, _ in pairs]
        scored_system = score_system(system.name, converted_gold, predicted)
        scores[style] = scored_system.total_counts.arguments.to_json()
    return scores


def _estimate_difference(
    gold: Sequence[Sentence], pair: Sequence[ScoredSystem], comparison_count: int
) -> JsonObject:
    """Return the second system's F1 minus the first's, and its interval, as fractions."""
    first, second = ([list(system.count_by_document(gold).values())] for system in pair)
    value, margin = estimate_contrast([(-1, first), (1, second)], comparison_count)
    bounds = {"low": max(value - margin, -100) / 100, "high": min(value + margin, 100) / 100}
    return {"from": pair[0].name, "to": pair[1].name, "f1": value / 100, **bounds}


def compare_systems(
    gold: Sequence[Sentence], systems: Sequence[ScoredSystem], groups: re.Pattern[str] | None = None
) -> JsonObject:
    """Return the scores, differences and breakdowns. docs/analysis.md describes the keys.

    Args:
        gold: The gold sentences for which `is_scored` is true.
        systems: The results of `score_system` on `gold`.
        groups: If given, adds a breakdown by this pattern's match in each document's name.
    """
    groupings: dict[str, breakdowns.Grouping] = {
        "role": breakdowns.group_by_role,
        "predicate": breakdowns.group_by_predicate,
        "predicate_and_role": breakdowns.group_by_predicate_and_role,
        "distance": breakdowns.group_by_distance,
        "length": breakdowns.group_by_length,
    }
    if any(sentence.dependencies for sentence in gold):
        groupings["mirroring"] = breakdowns.group_by_mirroring
    if groups:
        groupings["document"] = breakdowns.group_by_document(groups)
    pairs = list(combinations(systems, 2))
    unit, unit_names = assign_resampling_units(gold)
    pruning = compute_word_pruning_curves(gold)
    if point := compute_span_pruning_point(gold):
        pruning["constituent"] = [point]
    return {
        "sentences": len(gold),
        "style": gold[0].style,
        "systems": {
            system.name: {
                **system.total_counts.to_json(),
                "style": system.sentences[0].style,
                "syntax": _score_syntax(gold, system),
                "styles": score_in_each_style(gold, system),
                "errors": [
                    {"kind": error_type, "gold": expected, "predicted": predicted, "count": count}
                    for (error_type, expected, predicted), count in breakdowns.count_errors(
                        system
                    ).most_common()
                ],
            }
            for system in systems
        },
        "resampling": {"unit": unit, "count": len(set(unit_names))},
        "differences": [_estimate_difference(gold, pair, len(pairs)) for pair in pairs],
        "breakdowns": {
            name: {
                group: {system: counts.to_json() for system, counts in row.items()}
                for group, row in breakdowns.count_by_group(gold, systems, grouping).items()
            }
            for name, grouping in groupings.items()
        },
        "pruning": pruning,
    }
