"""Write a study's Markdown report and its plots, from the plan and `results.json` alone."""

import math
import os
from pathlib import Path

from srl_syntax.common.files.writing import write_atomically
from srl_syntax.errors import FileError
from srl_syntax.scoring.analysis.intervals import Estimate
from srl_syntax.scoring.analysis.plots import render_interval_plot, render_line_plot
from srl_syntax.training.study.hypothesis_tests import HypothesisTester
from srl_syntax.training.study.markdown import (
    escape_markup,
    format_estimate,
    format_number,
    format_table,
)
from srl_syntax.training.study.plan import (
    QUOTED_CONTRAST,
    QUOTED_TIME,
    Claim,
    Contrast,
    Gains,
    Plan,
    Section,
)
from srl_syntax.training.study.results import Results
from srl_syntax.training.study.run_statistics import RunStatistics

# The x-axis label of each breakdown that is plotted.
_BREAKDOWN_AXIS_LABELS = {"distance": "Words from the predicate"}
# The column title for each relative time in a row.
_TIME_COLUMNS = {"passes": "Time", "parser_passes": "Parser's time"}
# Every report contains this text, which marks the file as safe to overwrite.
_SIGNATURE = "`srl-syntax study` wrote this page"


class MarkdownReport:
    """Renders the tables, plots and claims of a study.

    Args:
        plan: The study's plan, which defines the sections.
        results: The results to report. The plots are written to the same directory.
        path: The Markdown file. By default `results.md`, beside the results.
    """

    def __init__(self, plan: Plan, results: Results, path: Path | None = None) -> None:
        self.path = path or results.path.with_suffix(".md")
        self._plan = plan
        self._results_path = results.path
        self._runs = {run.name: run for run in plan.runs}
        self._statistics = RunStatistics(plan, results)
        self._tester = HypothesisTester(self._statistics)

    def validate_output_path(self) -> None:
        """Raise a `FileError` if `path` exists and is not a generated report."""
        if self.path.exists() and _SIGNATURE.encode() not in self.path.read_bytes():
            raise FileError(
                self.path, None, "is not a study's page; move it, or --publish elsewhere"
            )

    def write(self) -> None:
        """Write the report to `path`, and its plots beside the results."""
        plan = self._plan
        blocks = [f"# {escape_markup(plan.title)}", self._expand_placeholders(plan.text)]
        if plan.gains:
            blocks.append(self._write_gains_plot(plan.gains))
        blocks.append(self._format_method_notes())
        sections = plan.sections or [Section("Runs", list(self._runs))]
        for section_number, section in enumerate(sections, 1):
            blocks += self._render_section(section, f"results_{section_number}.svg")
        with write_atomically(self.path) as file:
            file.write("\n\n".join(block for block in blocks if block) + "\n")

    def _render_section(self, section: Section, plot_file_name: str) -> list[str]:
        """Write the plot of `section`, if it has one, and return its Markdown blocks."""
        blocks = [f"## {escape_markup(section.title)}", self._expand_placeholders(section.text)]
        if section.columns:
            blocks.append(self._format_custom_table(section))
        elif section.runs:
            if not any(self._statistics.get_all_rows(name) for name in section.runs):
                return [*blocks, "None of its runs is done."]
            if section.breakdown:
                blocks.append(self._format_breakdown_table(section.runs, section.breakdown))
            else:
                blocks.append(self._format_default_table(section.runs))
        blocks.append(self._write_section_plot(section, plot_file_name))
        if section.claims:
            header = ["Claim", "Difference in F1", "Verdict"]
            blocks.append(format_table(header, map(self._format_claim_row, section.claims)))
        return blocks

    def _get_relative_link(self, path: Path) -> str:
        return Path(os.path.relpath(path, self.path.parent)).as_posix()

    def _write_image(self, title: str, file_name: str, svg: str) -> str:
        """Write `svg` beside the results, and return the Markdown that embeds it."""
        path = self._results_path.with_name(file_name)
        with write_atomically(path) as file:
            file.write(svg)
        return f"![{escape_markup(title)}]({self._get_relative_link(path)})"

    def _estimate_gain(self, run_name: str, baseline_name: str, split: str) -> Estimate | None:
        contrast = Contrast([run_name], [baseline_name], split=split)
        return self._tester.estimate_by_split(contrast).get(split)

    def _expand_placeholders(self, markdown: str) -> str:
        """Replace each `{RUN - RUN, SPLIT}` and `{RUN / RUN}` in `markdown` with its value."""
        markdown = QUOTED_CONTRAST.sub(
            lambda match: format_estimate(self._estimate_gain(*match.groups())), markdown
        )
        fallback = "(not timed on one processor)"
        markdown = QUOTED_TIME.sub(
            lambda match: self._format_time_ratio(*match.groups()) or fallback, markdown
        )
        return markdown.strip()

    def _format_time_ratio(self, run_name: str, baseline_name: str) -> str:
        """Describe a run's time relative to the baseline's, or return "" if not comparable."""
        ratios = self._statistics.compute_time_ratios(run_name, baseline_name)
        if ratios is None:
            return ""
        ratio, ratio_with_parser = ratios
        description = f"{ratio:.1f} times as long"
        if not math.isnan(ratio_with_parser):
            description += f" ({ratio_with_parser:.1f} with its parser)"
        return description

    def _write_gains_plot(self, gains: Gains) -> str:
        """Write the plot of `gains`, and return its Markdown. Return "" if there is no data."""
        missing = Estimate(math.nan, math.nan)
        series = {
            label: [
                self._estimate_gain(run_name, gains.baseline, split) or missing
                for _, run_name in gains.runs
            ]
            for label, split in gains.splits
        }
        if all(estimate is missing for estimates in series.values() for estimate in estimates):
            return ""
        row_labels = [
            f"{label}\n{self._format_time_ratio(run_name, gains.baseline)}".strip()
            for label, run_name in gains.runs
        ]
        title = f"Argument F1 gained over {gains.baseline!r}, with its 95% interval"
        svg = render_interval_plot(row_labels, series, title)
        return self._write_image(title, "results_gains.svg", svg)

    def _format_method_notes(self) -> str:
        """Return the study's progress, and a list of notes on how to read the tables."""
        variance, degrees_of_freedom = self._statistics.estimate_seed_variance()
        if degrees_of_freedom:
            seed_note = (
                f"Seeds differ with a standard deviation of {math.sqrt(variance):.2f} "
                f"({degrees_of_freedom} degrees of freedom), which is assumed for a run with one "
                "seed."
            )
        else:
            seed_note = "No run has two seeds, so no difference can be told from noise."
        notes = [
            'Unless a column says otherwise, scores are argument F1 with predicates given; "found" '
            "means that the model found them. A run with several seeds has their mean.",
            "Tree quality is LAS or bracket F1, with punctuation. It and all claims, plots and "
            f"breakdowns are on the split {escape_markup(self._plan.split)}, unless they name "
            "another.",
            seed_note,
            "± gives an interval that covers the luck of the seeds and of the documents. Those of "
            "one claim hold together 95% of the time. A claim holds if each is above its bound (0, "
            "unless shown), and does not hold if any is below.",
        ]
        contrasts = (contrast for section in self._plan.sections for contrast in section.contrasts)
        if any(self._tester.needs_two_splits(contrast) for contrast in contrasts):
            notes.append(
                "Where a difference is shown on two splits, its rows have no counts for each "
                "document. Its intervals then cover the seeds alone, and both must clear the bound."
            )
        if cpus := self._statistics.list_timing_cpus(self._runs):
            notes.append(
                "Time is that of labelling with predicates given, over that of one pass of the "
                f"pretrained encoder in the same process ({escape_markup('; '.join(cpus))}). A "
                "parser's time comes on top, in the same unit."
            )
        completed_count, trial_count = self._statistics.count_trials()
        hardware = escape_markup("; ".join(self._statistics.list_training_hardware())) or "none"
        progress = (
            f"{_SIGNATURE} from `{self._get_relative_link(self._results_path)}`. "
            f"{completed_count} of {trial_count} trainings are done; hardware: {hardware}.\n"
        )
        return "\n- ".join([progress, *notes])

    def _format_default_table(self, run_names: list[str]) -> str:
        """Return a table of each run's syntax, F1 on every split, and cost."""
        statistics = self._statistics
        splits = list(
            dict.fromkeys(split for name in run_names for split in self._runs[name].splits)
        )
        time_keys = [
            key
            for key in _TIME_COLUMNS
            if not all(math.isnan(statistics.compute_mean_time(name, key)) for name in run_names)
        ]
        header = ["Run", "Syntax", "Tree quality"]
        header += [escape_markup(split) for split in splits]
        header += [f"{escape_markup(split)}, found" for split in splits]
        header += ["Epochs", "Minutes", *(_TIME_COLUMNS[key] for key in time_keys)]

        def format_row(name: str) -> list[str]:
            rows = statistics.get_all_rows(name)
            if not rows:
                return [f"`{name}`", "not run", *[""] * (len(header) - 2)]
            seed_count = len(statistics.get_rows(name))
            scores = [statistics.compute_mean_score(name, "tree_quality")]
            for score in ("given", "found"):
                scores += [statistics.compute_mean_score(name, score, split) for split in splits]
            return [
                f"`{name}`, {seed_count} seeds" if seed_count > 1 else f"`{name}`",
                escape_markup(rows[0]["syntax"]),
                *map(format_number, scores),
                str(rows[0]["epochs"]),
                f"{statistics.compute_mean_time(name, 'seconds') / 60:.0f}",
                *(format_number(statistics.compute_mean_time(name, key)) for key in time_keys),
            ]

        return format_table(header, map(format_row, run_names))

    def _format_custom_table(self, section: Section) -> str:
        """Return a table of `section.columns`, with any published score in parentheses."""

        def format_row(name: str) -> list[str]:
            cells = [f"`{name}`"]
            for column in section.columns:
                score = self._statistics.compute_mean_score(name, column.score, column.split)
                cell = format_number(score) or "-"
                published = self._runs[name].published.get(f"{section.title} / {column.title}")
                if isinstance(published, float):
                    published = round(published, 2)
                if published is not None:
                    cell += f" ({escape_markup(published)})"
                cells.append(cell)
            return cells

        header = ["Run", *(escape_markup(column.title) for column in section.columns)]
        return format_table(header, map(format_row, section.runs))

    def _format_breakdown_table(self, run_names: list[str], breakdown: str) -> str:
        groups, scores_by_run = self._statistics.compute_breakdown(run_names, breakdown)
        rows = [
            [f"`{name}`", *map(format_number, scores)] for name, scores in scores_by_run.items()
        ]
        return format_table(["Run", *map(escape_markup, groups)], rows)

    def _write_section_plot(self, section: Section, file_name: str) -> str:
        """Write the line plot of `section`, and return its Markdown. Return "" if it has none."""
        if section.plot:
            ticks = section.plot.ticks
            x_label = section.plot.x_label
            lines = {
                label: [self._statistics.compute_mean_score(name) for name in run_names]
                for label, run_names in section.plot.lines.items()
            }
        elif section.breakdown in _BREAKDOWN_AXIS_LABELS:
            ticks, lines = self._statistics.compute_breakdown(section.runs, section.breakdown)
            x_label = _BREAKDOWN_AXIS_LABELS[section.breakdown]
        else:
            return ""
        if all(math.isnan(value) for line in lines.values() for value in line):
            return ""
        svg = render_line_plot(ticks, lines, x_label, "Argument F1")
        return self._write_image(f"Argument F1 by: {x_label}", file_name, svg)

    def _format_claim_row(self, claim: Claim) -> list[str]:
        contrasts = "<br>".join(
            self._format_contrast(contrast, len(claim.contrasts)) for contrast in claim.contrasts
        )
        return [escape_markup(claim.text), contrasts, f"**{self._tester.evaluate_claim(claim)}**"]

    def _format_contrast(self, contrast: Contrast, comparison_count: int) -> str:
        """Return the formula of `contrast`, its estimate on each split, and any nonzero bound."""
        formula = " - ".join([" + ".join(contrast.plus), *contrast.minus])
        description = f"`{formula}`"
        if contrast.score != "given":
            description += f", {escape_markup(contrast.score)}"
        estimates = self._tester.estimate_by_split(contrast, comparison_count)
        description += ": " + ", ".join(
            f"{format_estimate(estimate)} on {escape_markup(split)}"
            for split, estimate in estimates.items()
        )
        if contrast.above:
            description += f" (bound {contrast.above:g})"
        return description
