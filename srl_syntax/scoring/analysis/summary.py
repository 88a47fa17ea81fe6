"""The summary of the report: the best system, and whether its lead is significant."""

from srl_syntax.formats.json_objects import JsonObject


def summarize_comparison(results: JsonObject) -> list[str]:
    """Return the paragraphs of the summary, as plain text. The first names the best system."""
    scores = {name: 100 * system["arguments"]["f1"] for name, system in results["systems"].items()}
    best, *others = sorted(scores, key=scores.__getitem__, reverse=True)
    if not others:
        return [f"{best} has an argument F1 of {scores[best]:.1f}."]
    paragraphs = [_compare_pair(results, scores, best, other) for other in others]
    if len(others) > 1:
        leaders = [name for name in scores if scores[name] == scores[best]]
        verb = "has" if len(leaders) == 1 else "share"
        headline = f"{' and '.join(leaders)} {verb} the highest argument F1, {scores[best]:.1f}."
        paragraphs.insert(0, headline)
    return [*paragraphs, _describe_resampling(results)]


def _describe_resampling(results: JsonObject) -> str:
    unit, count = results["resampling"]["unit"], results["resampling"]["count"]
    units = f"{count:,} {unit}" if count == 1 else f"{count:,} {unit}s"
    reason = ", as the gold does not name several documents" if unit == "sentence" else ""
    return (
        f"Intervals come from resampling the gold's {units}{reason}. "
        "They do not cover the variation between training runs."
    )


def _compare_pair(results: JsonObject, scores: dict[str, float], best: str, other: str) -> str:
    """Describe the F1 difference of the systems `best` and `other`, and its significance."""
    if scores[best] == scores[other]:
        return f"{best} and {other} are tied, with an argument F1 of {scores[best]:.1f}."
    pair = next(p for p in results["differences"] if {p["from"], p["to"]} == {best, other})
    sign = 100 if pair["to"] == best else -100
    low, high = sorted(sign * pair[key] for key in ("low", "high"))
    difference = scores[best] - scores[other]
    digits = 1 if min(difference, abs(low)) >= 0.1 else 2
    comparison = (
        f"by {difference:.{digits}f} points of argument F1 "
        f"({scores[best]:.{digits}f} against {scores[other]:.{digits}f})"
    )
    interval = f"its 95% interval is {low:+.{digits}f} to {high:+.{digits}f}"
    if low > 0:
        return f"{best} is better than {other}, {comparison}. That is beyond chance: {interval}."
    if (low, high) == (-100, 100):
        interval = f"the gold has too few {results['resampling']['unit']}s to tell"
    return f"{best} scores above {other}, {comparison}. That may be chance: {interval}."
