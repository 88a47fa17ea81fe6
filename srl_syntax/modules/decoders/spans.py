"""Exact decoding of non-overlapping labelled spans, for the graph model."""

import heapq
from collections.abc import Sequence
from itertools import count, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from srl_syntax.data import Argument
from srl_syntax.data.roles import ROLE_SEPARATOR
from srl_syntax.modules.decoders.constraints import MAX_EDGES, Constraints, Edge

# (span index, role index)
LabelledSpan = tuple[int, int]
# After this many iterations, branch and bound falls back to an integer linear program.
_MAX_SEARCH_ITERATIONS = 100


class _SearchNode(NamedTuple):
    """A subproblem of branch and bound. The smallest node has the highest upper bound.

    Attributes:
        negated_bound: The negated upper bound on the subproblem's score.
        insertion_index: Breaks ties in the priority queue.
        banned: The labelled spans that a solution must not contain.
        forced: The labelled spans that a solution must contain.
        solution: The optimum without the constraints between arguments, once it is computed.
    """

    negated_bound: float
    insertion_index: int
    banned: list[LabelledSpan]
    forced: list[LabelledSpan]
    solution: list[LabelledSpan] | None = None


def decode_spans(
    spans: Sequence[tuple[int, int]],
    scores: NDArray[np.float32],
    roles: Sequence[str],
    constraints: Constraints,
) -> list[LabelledSpan]:
    """Return the non-overlapping labelled spans with the highest total score, left to right.

    An unlabelled span scores 0. If the problem is too large for an exact constrained search,
    conflicts are removed greedily from the unconstrained optimum.

    Args:
        spans: The half-open word range of each candidate.
        scores: Shape (num_spans, num_roles). Negative infinity excludes a pair.
        roles: The name of each role.
        constraints: The constraints between arguments.
    """
    max_score, selected = _decode_unconstrained(spans, scores)
    if not constraints.has_pairwise_constraints:
        return selected
    if constraints.is_satisfied(_build_arguments(selected, spans, roles)):
        return selected
    solution = _decode_by_branch_and_bound(spans, scores, roles, constraints, max_score)
    if solution is not None:
        return solution
    if (scores > -max_score).sum() <= MAX_EDGES:
        return _decode_by_integer_program(spans, scores, roles, constraints, max_score)
    indices_by_argument = {
        Argument(roles[role], *spans[span], score=scores[span, role]): (span, role)
        for span, role in selected
    }
    arguments = constraints.remove_conflicts(list(indices_by_argument))
    return [indices_by_argument[argument] for argument in arguments]


def _build_arguments(
    selected: Sequence[LabelledSpan], spans: Sequence[tuple[int, int]], roles: Sequence[str]
) -> list[Argument]:
    return [Argument(roles[role], *spans[span]) for span, role in selected]


def _decode_unconstrained(
    spans: Sequence[tuple[int, int]], scores: NDArray[np.float32]
) -> tuple[float, list[LabelledSpan]]:
    """Return the best total score and its disjoint spans, by weighted interval scheduling."""
    best_scores, best_roles = scores.max(axis=1), scores.argmax(axis=1)
    positive_spans = np.flatnonzero(best_scores > 0).tolist()
    # Each entry is (end, the best total of spans that end at or before `end`, those spans).
    prefixes: list[tuple[int, float, list[LabelledSpan]]] = [(0, 0.0, [])]
    for span in sorted(positive_spans, key=lambda span: spans[span][::-1]):
        start, end = spans[span]
        _, total, selected = next(prefix for prefix in reversed(prefixes) if prefix[0] <= start)
        total += float(best_scores[span])
        if total > prefixes[-1][1]:
            prefixes.append((end, total, [*selected, (span, int(best_roles[span]))]))
    _, total, selected = prefixes[-1]
    return total, selected


def _decode_by_branch_and_bound(
    spans: Sequence[tuple[int, int]],
    scores: NDArray[np.float32],
    roles: Sequence[str],
    constraints: Constraints,
    max_score: float,
) -> list[LabelledSpan] | None:
    """Search best-first, resolving one conflict at a time by banning or forcing a labelled span.

    `max_score` is the unconstrained optimum. Returns `None` after `_MAX_SEARCH_ITERATIONS`.
    """
    starts, ends = np.array(spans).T
    counter = count()
    queue = [_SearchNode(-max_score, next(counter), [], [])]
    for _ in range(_MAX_SEARCH_ITERATIONS):
        negated_bound, _, banned, forced, solution = heapq.heappop(queue)
        masked_scores = scores[: len(spans)].copy()
        for labelled_span in banned:
            masked_scores[labelled_span] = -np.inf
        for span, _ in forced:
            masked_scores[(starts < ends[span]) & (ends > starts[span])] = -np.inf

        if solution is None:
            total, solution = _decode_unconstrained(spans, masked_scores)
            total += sum(float(scores[labelled_span]) for labelled_span in forced)
            solution = sorted([*solution, *forced], key=lambda pair: spans[pair[0]])
            heapq.heappush(queue, _SearchNode(-total, next(counter), banned, forced, solution))
            continue
        conflict = constraints.find_conflict(_build_arguments(solution, spans, roles))
        if conflict is None:
            return solution

        for index in conflict.indices:
            if solution[index] not in forced:
                node = _SearchNode(negated_bound, next(counter), [*banned, solution[index]], forced)
                heapq.heappush(queue, node)
        for role, role_name in enumerate(roles):
            if conflict.missing_role not in role_name.split(ROLE_SEPARATOR):
                continue
            is_viable = (masked_scores[:, role] > negated_bound) & (starts < conflict.start_limit)
            for span in np.flatnonzero(is_viable).tolist():
                child_bound = negated_bound - min(float(masked_scores[span, role]), 0.0)
                node = _SearchNode(child_bound, next(counter), banned, [*forced, (span, role)])
                heapq.heappush(queue, node)
    return None


def _decode_by_integer_program(
    spans: Sequence[tuple[int, int]],
    scores: NDArray[np.float32],
    roles: Sequence[str],
    constraints: Constraints,
    max_score: float,
) -> list[LabelledSpan]:
    """Find the best constrained path through a graph of span boundaries and labelled spans."""
    # A span with a negative score can be optimal, as the X that an R-X requires, but not if its
    # score is below `-max_score`, which all other spans together cannot make up for.
    candidates = [(span, role) for span, role in np.argwhere(scores > -max_score).tolist()]
    indices_by_edge = {
        Edge(*spans[span], float(scores[span, role]), roles[role], spans[span][0]): (span, role)
        for span, role in candidates
    }
    boundaries = sorted({boundary for span, _ in candidates for boundary in spans[span]})
    skip_edges = [Edge(start, end, 0.0) for start, end in pairwise(boundaries)]
    edges = [*indices_by_edge, *skip_edges]
    path = constraints.find_best_path(edges, boundaries[0], boundaries[-1]) or []
    selected = [indices_by_edge[edge] for edge in path if edge.role]
    return sorted(selected, key=lambda pair: spans[pair[0]])
