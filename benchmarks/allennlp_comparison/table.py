"""The results as a Markdown table, with a column for each system."""

from itertools import accumulate
from statistics import mean, median
from typing import Any

from benchmarks.allennlp_comparison.job import TARGET_F1

# One system's results, by task. `label` and `start` have a result for each round.
Results = dict[str, Any]


def _get_time_to_target(results: Results) -> tuple[float, bool]:
    """Return the training seconds until `TARGET_F1` or the end, and whether it was reached."""
    epochs = results["train"]["epochs"]
    for epoch, seconds in zip(epochs, accumulate(e["seconds"] for e in epochs), strict=True):
        if epoch["f1"] >= TARGET_F1:
            return seconds, True
    return seconds, False


def _get_median_labelling_time(results: Results, precision: str, key: str) -> float:
    return median(round_result[precision][key] for round_result in results["label"])


def _format_column(system_results: Results, baseline: Results) -> dict[str, str]:
    """Return one system's cells by row title, with speedups relative to `baseline`."""
    cells = {}

    def format_speedup(seconds: float, baseline_seconds: float, bound: str = "") -> str:
        return "" if system_results is baseline else f" ({bound}{baseline_seconds / seconds:.1f}x)"

    for precision in system_results["label"][0].keys() - {"seconds", "peak"}:
        seconds = _get_median_labelling_time(system_results, precision, "labelling")
        speedup = format_speedup(seconds, _get_median_labelling_time(baseline, "fp32", "labelling"))
        cells[f"Labelling the test set, {precision}"] = f"{seconds:.1f} s{speedup}"
        cells[f"One sentence, {precision}"] = (
            f"{1e3 * _get_median_labelling_time(system_results, precision, 'latency'):.0f} ms"
        )
        if system_results is not baseline:
            encoder_seconds = _get_median_labelling_time(system_results, precision, "bare")
            cells[f"The bare encoder, {precision}"] = f"{encoder_seconds:.1f} s"
            cells[f"Labelling over the bare encoder, {precision}"] = (
                f"{seconds / encoder_seconds:.2f}"
            )
    cells = dict(sorted(cells.items()))

    startup_seconds = [
        median(round_result["seconds"] for round_result in system["start"])
        for system in (system_results, baseline)
    ]
    cells["Importing, and loading the archive"] = (
        f"{startup_seconds[0]:.1f} s{format_speedup(*startup_seconds)}"
    )
    epoch_seconds = [
        mean(e["seconds"] for e in system["train"]["epochs"])
        for system in (system_results, baseline)
    ]
    cells["A training epoch"] = f"{epoch_seconds[0] / 60:.1f} min{format_speedup(*epoch_seconds)}"
    (seconds, reached), (baseline_seconds, baseline_reached) = map(
        _get_time_to_target, (system_results, baseline)
    )
    speedup = format_speedup(seconds, baseline_seconds, "" if baseline_reached else "over ")
    cells[f"Training to {100 * TARGET_F1:.1f} dev F1"] = (
        f"{seconds / 60:.1f} min{speedup}" if reached else f"over {seconds / 60:.1f} min"
    )
    training = system_results["train"]
    cells["Dev F1 by epoch"] = ", ".join(f"{100 * e['f1']:.1f}" for e in training["epochs"])
    cells["The whole run, with validation"] = f"{training['seconds'] / 60:.0f} min"
    cells["Peak memory in training"] = f"{training['peak'] / 1024:.1f} GB"
    if "gpu_peak" in training:
        cells["Peak GPU memory in training"] = f"{training['gpu_peak'] / 1024:.1f} GB"
    if scores := system_results.get("score"):
        cells["`auto` is"] = scores["auto"]
        for precision, f1 in scores["f1"].items():
            cells[f"Dev F1, {precision}"] = f"{100 * f1:.2f}"
            if precision != "fp32":
                cells[f"Agreement of {precision} with fp32"] = (
                    f"{scores['agreement'][precision]:.1%}"
                )
    for stream in system_results.get("streams", ()):
        cells[f"`allennlp predict`, {stream['words']:,} words"] = (
            f"{stream['seconds']:.0f} s, {stream['peak']:.0f} MB"
        )
    return cells


def format_table(results: dict[str, Results]) -> str:
    columns = {
        name: _format_column(system_results, results["stock"])
        for name, system_results in results.items()
    }
    rows = dict.fromkeys(row for cells in sorted(columns.values(), key=len)[::-1] for row in cells)
    lines = [["", *columns], ["---"] * (1 + len(columns))]
    lines += [[row, *(cells.get(row, "") for cells in columns.values())] for row in rows]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)
