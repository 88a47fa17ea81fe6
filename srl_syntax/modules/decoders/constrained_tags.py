"""Decoding of one tag sequence under the constraints between its arguments."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from srl_syntax.modules.decoders.constraints import MAX_EDGES, Constraints, Edge

Scores = NDArray[np.float64]
# The pseudo-tag before the first word and after the last.
_BOUNDARY = -1
_INITIAL_MARGIN = 0.05
_TOLERANCE = 1e-6


def decode_constrained_tags(
    scores: Scores, transitions: Scores, roles: Sequence[str | None], constraints: Constraints
) -> list[int] | None:
    """Return the highest-scoring tag sequence that satisfies `constraints`.

    The search covers only the lattice edges on paths that score within a margin of the
    unconstrained optimum. A path through any other edge scores below that margin, so a result
    within the margin is exact. The margin grows until there is such a result.

    Args:
        scores: Tag scores of shape (num_words, num_tags).
        transitions: Shape (num_tags + 1, num_tags + 1); see `TagDecoder.get_transition_scores`.
        roles: For each tag, the role that it begins, or `None`.
        constraints: The constraints between arguments.

    Returns:
        A tag for each word, or `None` if the search needs more than `MAX_EDGES` edges.
    """
    prefix_scores, suffix_scores = _compute_viterbi_scores(scores, transitions)
    unconstrained_score = (prefix_scores[0] + suffix_scores[0]).max()

    def generate_edges(min_score: float) -> Iterator[Edge]:
        """Yield the edges of all paths that score at least `min_score`. A node is (word, tag)."""
        previous_tags = np.array([_BOUNDARY])
        previous_scores = np.zeros(1)
        for word, word_scores in enumerate(scores):
            (tags,) = np.nonzero(prefix_scores[word] + suffix_scores[word] >= min_score)
            # Shape: (len(previous_tags), len(tags))
            edge_scores = transitions[np.ix_(previous_tags, tags)] + word_scores[tags]
            path_scores = previous_scores[:, None] + edge_scores + suffix_scores[word][tags]
            for i, j in np.argwhere(path_scores >= min_score):
                tag = int(tags[j])
                source = (word - 1, previous_tags[i])
                yield Edge(source, (word, tag), edge_scores[i, j], roles[tag], word)
            previous_tags = tags
            previous_scores = prefix_scores[word][tags]
        for tag in previous_tags:
            yield Edge((len(scores) - 1, tag), "end", transitions[tag, _BOUNDARY])

    margin = _INITIAL_MARGIN
    while True:
        min_score = unconstrained_score - margin - _TOLERANCE
        edges = list(islice(generate_edges(min_score), MAX_EDGES + 1))
        if len(edges) > MAX_EDGES:
            return None
        path = constraints.find_best_path(edges, (-1, _BOUNDARY), "end")
        score_gap = unconstrained_score - sum(edge.score for edge in path) if path else np.inf
        if path and score_gap <= margin + _TOLERANCE:
            return [edge.target[1] for edge in path[:-1]]  # type: ignore[index]
        margin = min(3 * margin, score_gap)


def _compute_viterbi_scores(
    scores: Scores, transitions: Scores
) -> tuple[list[Scores], list[Scores]]:
    """For each word and tag, return the best score up to and including it, and the best after."""
    tag_transitions = transitions[:-1, :-1]
    prefix_scores = [transitions[_BOUNDARY, :-1] + scores[0]]
    suffix_scores = [transitions[:-1, _BOUNDARY]]
    for word in range(1, len(scores)):
        best_incoming = (prefix_scores[-1][:, None] + tag_transitions).max(axis=0)
        prefix_scores.append(best_incoming + scores[word])
        suffix_scores.append((tag_transitions + scores[-word] + suffix_scores[-1]).max(axis=1))
    suffix_scores.reverse()
    return prefix_scores, suffix_scores
