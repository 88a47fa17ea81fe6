"""The names by which a plan selects a score from the rows of `results.json`."""

import re

COUNTED_SCORES = ("given", "found", "converted")
RATIO_SCORES = ("official", "found_official", "tree_quality", "ratio")
TIME_SCORES = ("minutes", "passes", "parser_passes")
# The groups of each breakdown; `None` where the corpus determines them.
BREAKDOWN_GROUPS: dict[str, tuple[str, ...] | None] = {
    "distance": ("0", "1", "2", "3-4", "5-7", "8-11", "12+"),
    "predicate": ("verbal", "nominal", "other", "untagged"),
    "predicate_and_role": None,
    "mirroring": ("mirror", "other", "no tree"),
    "document": None,
}
_PRUNING_SCORE = re.compile(r"pruning/(k_order|syn_rule)/([1-9]|1[0-9]|20)/(coverage|reduction)")


def get_breakdown(score: str) -> str | None:
    """Return the breakdown of a `score` such as `recall:distance/12+`; `None` for any other."""
    breakdown, _, group = score.removeprefix("recall:").partition("/")
    return breakdown if group and breakdown in BREAKDOWN_GROUPS else None


def validate_score(score: str) -> str:
    """Return `score`, or raise a `ValueError` that lists the valid names."""
    if breakdown := get_breakdown(score):
        groups = BREAKDOWN_GROUPS[breakdown]
        if groups and score.partition("/")[2] not in groups:
            raise ValueError(f"the groups of {breakdown} are {', '.join(groups)}, got {score!r}")
    elif not (
        score in (*RATIO_SCORES, *TIME_SCORES)
        or score.removeprefix("recall:") in COUNTED_SCORES
        or _PRUNING_SCORE.fullmatch(score)
    ):
        names = ", ".join((*COUNTED_SCORES, *RATIO_SCORES, *TIME_SCORES))
        raise ValueError(
            f"must be one of {names}, a group such as distance/12+, or "
            f"pruning/k_order|syn_rule/1-20/coverage|reduction, got {score!r}"
        )
    return score
