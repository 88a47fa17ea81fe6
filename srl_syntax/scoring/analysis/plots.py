"""Plots as inline SVG. They show points and not bars, so no axis has to start at zero."""

import io
import math
import warnings
from collections.abc import Callable, Mapping, Sequence
from itertools import cycle
from typing import Any

from srl_syntax.scoring.analysis.intervals import Estimate

# Text is not converted to paths, so the browser renders it. A `$` in a name is not parsed as math.
_MATPLOTLIB_SETTINGS = {
    "svg.fonttype": "none",
    "text.parse_math": False,
    "svg.hashsalt": "srl-syntax",
}
_MARKERS = "os^Dv"


def _render_svg(draw_series: Callable[[Any], list[Any]], names: Sequence[str]) -> str:
    """Return an `<svg>` element. `draw_series` takes the axes and returns a handle per name."""
    # Imported here, as loading any archive imports every module of the package.
    import matplotlib
    from matplotlib.figure import Figure

    with matplotlib.rc_context(_MATPLOTLIB_SETTINGS), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(figsize=(5.5, 3.2))
        axes = figure.add_subplot()
        handles = draw_series(axes)
        axes.grid(alpha=0.3)
        labels = ["".join(filter(str.isprintable, name)) for name in names]
        axes.legend(
            handles, labels, loc="lower left", bbox_to_anchor=(0, 1), frameon=False, ncols=2
        )
        metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        svg = io.StringIO()
        figure.savefig(svg, format="svg", bbox_inches="tight", metadata=metadata)
    return svg.getvalue()[svg.getvalue().index("<svg") :]


def render_line_plot(
    ticks: Sequence[str], lines: Mapping[str, Sequence[float]], x_label: str, y_label: str
) -> str:
    """Return an SVG plot of `lines`, which maps each name to one value for each of `ticks`."""

    def draw_series(axes: Any) -> list[Any]:
        axes.set(xlabel=x_label, ylabel=y_label)
        axes.set_xticks(range(len(ticks)), ticks)
        pairs = zip(lines.values(), cycle(_MARKERS))
        return [axes.plot(values, marker=marker, markersize=4)[0] for values, marker in pairs]

    return _render_svg(draw_series, list(lines))


def render_interval_plot(
    rows: Sequence[str], series: Mapping[str, Sequence[Estimate]], x_label: str
) -> str:
    """Return an SVG plot of error bars. Each of `series` has one estimate for each of `rows`."""

    def draw_series(axes: Any) -> list[Any]:
        axes.axvline(0, color="black", linewidth=0.8)
        axes.set(xlabel=x_label, ylim=(len(rows) - 0.5, -0.5))
        axes.set_yticks(range(len(rows)), rows)
        return [
            axes.errorbar(
                [estimate.value for estimate in estimates],
                [row + 0.25 * (series_index - (len(series) - 1) / 2) for row in range(len(rows))],
                xerr=[
                    estimate.margin if math.isfinite(estimate.margin) else 0
                    for estimate in estimates
                ],
                fmt=marker,
                capsize=3,
            )
            for series_index, (estimates, marker) in enumerate(
                zip(series.values(), cycle(_MARKERS))
            )
        ]

    return _render_svg(draw_series, list(series))
