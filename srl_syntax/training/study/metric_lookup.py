"""Look up a named score in the rows of `results.json`."""

from collections.abc import Sequence

from srl_syntax.scoring import Counts
from srl_syntax.training.study.plan import Json
from srl_syntax.training.study.score_names import COUNTED_SCORES, RATIO_SCORES, TIME_SCORES


def get_score_record(row: Json, score: str) -> Json:
    """Return the object in `row` with the counts of `score`, or `{}` if `score` has none.

    A breakdown's group has no such object.
    """
    if score not in COUNTED_SCORES:
        return {}
    return row if score == "given" else row.get(score) or {}


def _get_counts(row: Json, score: str) -> Counts | None:
    if "/" not in score:
        record = get_score_record(row, score)
        return Counts(record["correct"], record["predicted"], record["gold"]) if record else None
    breakdown, _, group = score.partition("/")
    counts = row["breakdowns"].get(breakdown, {}).get(group)
    return Counts(*counts) if counts else None


def _get_ratio(row: Json, score: str) -> float | None:
    if score == "found_official":
        return get_score_record(row, "found").get("official")
    if score == "ratio":
        return row["official"] / row["tree_quality"] if row.get("tree_quality") else None
    if score.startswith("pruning/"):
        _, pruner, size, key = score.split("/")
        curve = row.get("pruning_curves", {}).get(pruner, ())
        return next((point[key] for point in curve if point["size"] == int(size)), None)
    return row.get(score)


def compute_score(rows: Sequence[Json], score: str) -> float | None:
    """Return one seed's `score`, from 0 to 100 unless it is a time, or `None` if it is missing.

    Args:
        rows: The seed's row for each split. Counts are summed over them; any other score is read
            from the first row.
        score: A name that `validate_score` accepts.
    """
    if score == "minutes":
        return float(rows[0]["seconds"]) / 60
    if score in TIME_SCORES:
        return rows[0].get(score)
    if score in RATIO_SCORES or score.startswith("pruning/"):
        ratio = _get_ratio(rows[0], score)
        return None if ratio is None else 100 * ratio
    total = Counts()
    for row in rows:
        counts = _get_counts(row, score.removeprefix("recall:"))
        if counts is None:
            return None
        total += counts
    return 100 * (total.recall if score.startswith("recall:") else total.f1)
