"""Maximum spanning tree decoding for dependency parsing."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def decode_mst(scores: NDArray[Any]) -> tuple[int, ...]:
    """Return the 1-based head of each word in the highest-scoring tree with a single root.

    Args:
        scores: Arc scores of shape `(num_words, num_words + 1)`, indexed by dependent and head.
            Column 0 is the root.
    """
    size = len(scores) + 1
    square_scores = np.full((size, size), -np.inf)
    square_scores[1:] = scores
    np.fill_diagonal(square_scores, -np.inf)
    heads = _find_max_arborescence(square_scores.copy())
    if heads.count(0) > 1:
        # Penalize root arcs by more than any choice of the other arcs can gain.
        square_scores[:, 0] -= 1 + size * np.ptp(square_scores[np.isfinite(square_scores)])
        heads = _find_max_arborescence(square_scores)
    return heads


def _find_max_arborescence(scores: NDArray[np.float64]) -> tuple[int, ...]:
    """Run the Chu-Liu-Edmonds algorithm in quadratic time, and return the head of each word.

    `scores` has shape `(size, size)`, where node 0 is the root. Cycles are contracted in place.
    """
    size = len(scores)
    best_heads = scores.argmax(axis=1)
    # The original arc that each cell represents, encoded as `dependent * size + head`.
    arcs = np.arange(size * size).reshape(size, size)
    members = {node: [node] for node in range(1, size)}
    # For each node of each cycle, its words and its arc within the cycle.
    cycle_arcs: list[tuple[list[int], int]] = []
    is_rooted = [True] + [False] * (size - 1)
    for start in range(1, size):
        path = [start] if start in members else []
        while path and not is_rooted[head := int(best_heads[path[-1]])]:
            if head not in path:
                path.append(head)
                continue
            cycle_start = path.index(head)
            cycle = path[cycle_start:]
            path = path[: cycle_start + 1]
            cycle_arcs += [(members[node], arcs[node, best_heads[node]]) for node in cycle]
            members[head] = [word for node in cycle for word in members.pop(node)]
            _contract_cycle(cycle, scores, arcs, best_heads)
        for node in path:
            is_rooted[node] = True
    heads = dict(divmod(int(arcs[node, best_heads[node]]), size) for node in members)
    # Expand the cycles: a node keeps its arc unless an arc from outside enters it.
    for words, arc in reversed(cycle_arcs):
        if heads.keys().isdisjoint(words):
            heads[int(arc) // size] = int(arc) % size
    return tuple(heads[word] for word in range(1, size))


def _contract_cycle(
    cycle: list[int], scores: NDArray[np.float64], arcs: NDArray[Any], best_heads: NDArray[Any]
) -> None:
    """Contract `cycle` into its first node, updating `scores`, `arcs` and `best_heads` in place."""
    node = cycle[0]
    cycle_nodes = np.array(cycle)
    all_nodes = np.arange(len(scores))
    # An arc into the cycle replaces one within it.
    gains = scores[cycle_nodes] - scores[cycle_nodes, best_heads[cycle_nodes]][:, None]
    scores[node] = gains.max(axis=0)
    arcs[node] = arcs[cycle_nodes[gains.argmax(axis=0)], all_nodes]
    # An arc out of the cycle starts at the node that scores highest as its head.
    source_nodes = cycle_nodes[scores[:, cycle_nodes].argmax(axis=1)]
    scores[:, node] = scores[all_nodes, source_nodes]
    arcs[:, node] = arcs[all_nodes, source_nodes]
    scores[:, cycle_nodes[1:]] = scores[node, node] = -np.inf
    best_heads[(best_heads[:, None] == cycle_nodes).any(axis=1)] = node
    best_heads[node] = scores[node].argmax()
