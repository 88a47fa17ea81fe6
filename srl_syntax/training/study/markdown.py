"""Format text, numbers and tables as Markdown."""

import math
import re
from collections.abc import Iterable, Sequence

from srl_syntax.scoring.analysis.intervals import Estimate

# An underscore between two letters or digits is not markup.
_MARKUP = re.compile(r"[&<>|\\`*\[\]~$]|(?<![^\W_])_|_(?![^\W_])")


def escape_markup(value: object) -> str:
    """Return `value` on one line, with its Markdown and HTML syntax escaped."""
    return _MARKUP.sub(lambda match: f"&#{ord(match[0])};", " ".join(str(value).split()))


def format_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Return a Markdown table. The cells of `header` and `rows` must be escaped already."""
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def format_number(value: float) -> str:
    """Return `value` with one decimal, or an empty string for NaN."""
    return "" if math.isnan(value) else f"{value:.1f}"


def format_estimate(estimate: Estimate | None) -> str:
    """Return `estimate` in the form `+1.2 ± 0.3`. An infinite margin is omitted."""
    if estimate is None:
        return "(not run)"
    if math.isfinite(estimate.margin):
        return f"{estimate.value:+.1f} ± {estimate.margin:.1f}"
    return f"{estimate.value:+.1f}"
