"""Rendering the results of a comparison as one HTML page."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from srl_syntax.drawing.templates import render_template
from srl_syntax.formats.json_objects import JsonObject
from srl_syntax.scoring.analysis.disagreements import Example
from srl_syntax.scoring.analysis.plots import render_line_plot
from srl_syntax.scoring.analysis.summary import summarize_comparison

# For each breakdown its heading, and the label of its axis if it is plotted.
_BREAKDOWNS = {
    "predicate": ("Kind of predicate", None),
    "predicate_and_role": ("Kind of predicate and role", None),
    "distance": ("Distance", "Words from the predicate to the argument"),
    "length": ("Sentence length", "Words in the sentence"),
    "document": ("Documents", None),
}
_PRUNER_AXES = {"k_order": "Order k", "syn_rule": "Distances in the rule"}
_METRICS = ("precision", "recall", "f1")
_ERROR_TYPES = ("missed", "extra", "wrong boundaries", "wrong role")


class _Section(NamedTuple):
    """A table with its heading, and `plots` as SVG. A section without rows is not shown."""

    title: str
    description: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    plots: Sequence[str] = ()


def render_report(results: JsonObject, examples: Sequence[Example]) -> str:
    """Return the HTML page for the `results` of `compare_systems`, and the marked `examples`."""
    sections = [
        *_build_total_sections(results),
        *_build_role_sections(results),
        *_build_error_sections(results),
        *_build_breakdown_sections(results),
        _build_pruning_section(results["pruning"]),
    ]
    summary = summarize_comparison(results)
    return render_template(
        __package__, "report.html.jinja", summary=summary, sections=sections, examples=examples
    )


def _format_percent(ratio: float | None, sign: str = "") -> str:
    return "-" if ratio is None else f"{100 * ratio:{sign}z.1f}"


def _get_metric(counts: JsonObject, metric: str) -> float | None:
    """Return `counts[metric]`, or `None` if the denominator of `metric` is 0."""
    denominators = {"precision": counts["predicted"], "recall": counts["gold"]}
    return counts[metric] if denominators.get(metric, sum(denominators.values())) else None


def _name_system_columns(names: Sequence[str]) -> list[str]:
    """Return the headings of a column for each system, then of its difference from the first."""
    if len(names) == 2:
        return [*names, "Difference"]
    return [*names, *(f"Difference: {name}" for name in names[1:])]


def _describe_differences(names: Sequence[str]) -> str:
    if len(names) < 2:
        return ""
    minuend = names[1] if len(names) == 2 else "that system"
    return f" A difference is {minuend} minus {names[0]}."


def _format_system_cells(ratios: Sequence[float | None]) -> list[str]:
    """Return a cell for each of `ratios`, then for each one's difference from the first."""
    first, *others = ratios
    differences = (None if first is None or ratio is None else ratio - first for ratio in others)
    return [*map(_format_percent, ratios), *(_format_percent(d, "+") for d in differences)]


def _build_total_sections(results: JsonObject) -> Iterator[_Section]:
    systems = results["systems"].items()
    yield _Section(
        "Scores",
        f"{results['sentences']:,} sentences in {results['style']} style. A system in the other "
        "style is converted through the gold's trees.",
        ["System", "Argument F1", "Precision", "Recall", "Official F1", "Scorer", "Style"],
        [
            [
                name,
                *(_format_percent(system["arguments"][m]) for m in ("f1", "precision", "recall")),
                _format_percent(system["official"]["f1"]),
                system["official"]["name"],
                system["style"],
            ]
            for name, system in systems
        ],
    )
    yield _Section(
        "Differences",
        "In argument F1, with intervals that hold together 95% of the time.",
        ["From", "To", "Difference", "Low", "High"],
        [
            [
                pair["from"],
                pair["to"],
                *(_format_percent(pair[k], "+") for k in ("f1", "low", "high")),
            ]
            for pair in results["differences"]
        ],
    )
    yield _Section(
        "Syntax",
        "The trees in each system's file against the gold's, and the official F1 over that score.",
        ["System", "Measure", "Score", "F1 / score"],
        [
            [
                name,
                "LAS" if measure == "las" else "Bracket F1",
                *map(_format_percent, scores.values()),
            ]
            for name, system in systems
            for measure, scores in system["syntax"].items()
        ],
    )
    yield _Section(
        "Spans and heads",
        "Argument F1, with gold and system converted through the gold's dependency trees.",
        ["System", "Spans", "Heads"],
        [
            [name, *(_format_percent(counts["f1"]) for counts in system["styles"].values())]
            for name, system in systems
            if system["styles"]
        ],
    )


def _build_group_section(
    title: str, description: str, label: str, groups: Mapping[str, JsonObject], metric: str = "f1"
) -> _Section:
    """Return a row for each of `groups`, which hold each system's counts by its name."""
    names: list[str] = []
    rows = []
    for group, counts_by_system in groups.items():
        names = list(counts_by_system)
        counts = list(counts_by_system.values())
        ratios = [_get_metric(system_counts, metric) for system_counts in counts]
        rows.append([group, f"{counts[0]['gold']:,}", *_format_system_cells(ratios)])
    header = [label, "Gold", *_name_system_columns(names)]
    return _Section(title, description + _describe_differences(names), header, rows)


def _build_role_sections(results: JsonObject) -> Iterator[_Section]:
    roles = results["breakdowns"]["role"]
    if len(results["systems"]) > 1:
        totals = {name: system["arguments"] for name, system in results["systems"].items()}
        yield _build_group_section("Roles", "Argument F1.", "Role", {"All roles": totals} | roles)
    yield _Section(
        "Counts by role",
        "Counts of arguments, then precision, recall and F1.",
        ["Role", "System", "Gold", "Predicted", "Correct", "P", "R", "F1"],
        [
            [
                role,
                name,
                *(f"{counts[key]:,}" for key in ("gold", "predicted", "correct")),
                *(_format_percent(_get_metric(counts, metric)) for metric in _METRICS),
            ]
            for role, counts_by_system in roles.items()
            for name, counts in counts_by_system.items()
        ],
    )


def _build_breakdown_sections(results: JsonObject) -> Iterator[_Section]:
    for key, (title, axis) in _BREAKDOWNS.items():
        groups = results["breakdowns"].get(key, {})
        section = _build_group_section(title, "Argument F1.", "Group", groups)
        if axis and groups:
            lines = {
                name: [
                    100 * g[name]["f1"] if g[name]["gold"] else math.nan for g in groups.values()
                ]
                for name in results["systems"]
            }
            section = section._replace(
                plots=[render_line_plot(list(groups), lines, axis, "Argument F1")]
            )
        yield section
    yield _build_group_section(
        "Mirror arcs",
        "The share of gold arguments that are labelled correctly. An argument is a mirror if an "
        "arc of the gold tree joins it to its predicate.",
        "Arguments",
        results["breakdowns"].get("mirroring", {}),
        "recall",
    )


def _build_error_sections(results: JsonObject) -> Iterator[_Section]:
    errors_by_system = {name: system["errors"] for name, system in results["systems"].items()}
    rows = []
    for error_type in _ERROR_TYPES:
        counts = [
            sum(error["count"] for error in errors if error["kind"] == error_type)
            for errors in errors_by_system.values()
        ]
        differences = [f"{count - counts[0]:+,}" for count in counts[1:]]
        rows.append([error_type, *(f"{count:,}" for count in counts), *differences])
    yield _Section(
        "Errors",
        "A wrong role has the correct words. Wrong boundaries have the correct role."
        + _describe_differences(list(errors_by_system)),
        ["Kind", *_name_system_columns(list(errors_by_system))],
        rows,
    )
    yield _Section(
        "Confusions",
        "Each system's ten most frequent wrong roles.",
        ["System", "Gold", "Predicted", "Count"],
        [
            [name, error["gold"], error["predicted"], f"{error['count']:,}"]
            for name, errors in errors_by_system.items()
            for error in [error for error in errors if error["kind"] == "wrong role"][:10]
        ],
    )


def _build_pruning_section(curves: JsonObject) -> _Section:
    keys = ("coverage", "reduction")
    plots = []
    for name, axis in _PRUNER_AXES.items():
        if points := curves.get(name):
            sizes = [str(point["size"]) for point in points]
            lines = {key: [100 * point[key] for point in points] for key in keys}
            plots.append(render_line_plot(sizes, lines, f"{axis} ({name})", "Percent"))
    return _Section(
        "Pruning",
        "By the gold's trees. Coverage is the share of arguments kept, and reduction the share of "
        "candidates removed.",
        ["Pruner", "Size", "Coverage", "Reduction"],
        [
            [
                name,
                str(point["size"]) if name in _PRUNER_AXES else "",
                *(_format_percent(point[key]) for key in keys),
            ]
            for name, points in curves.items()
            for point in points
            if point["size"] in (1, 10, 20)
        ],
        plots,
    )
