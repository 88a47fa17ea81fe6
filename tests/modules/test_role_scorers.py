"""Each scorer compared with its equation, computed for one word or span at a time."""

import pytest
import torch

from srl_syntax.models.heads.beams import fill_beam
from srl_syntax.modules.scorers.biaffine import BiaffineScorer, BilinearScorer
from srl_syntax.modules.scorers.candidates import SpanCandidates
from srl_syntax.modules.scorers.distances import DistanceEmbedding
from srl_syntax.modules.scorers.mlp import MlpScorer
from tests.modules import equations
from tests.support import randomized

DIM = 6


@pytest.mark.parametrize("scorer_class", [BiaffineScorer, BilinearScorer, MlpScorer])
def test_tag_scorer_matches_its_equation(scorer_class):
    scorer = randomized(scorer_class(DIM, num_tags=3, hidden_dim=4))
    words, predicates = torch.randn(2, 5, DIM), torch.randn(2, DIM)
    expected = [
        torch.stack([equations.score_tags(scorer, word, predicate) for word in row])
        for row, predicate in zip(words, predicates, strict=True)
    ]
    torch.testing.assert_close(scorer(words, predicates), torch.stack(expected))


@pytest.mark.parametrize("length", [1, 3, 7])
@pytest.mark.parametrize("spans_per_chunk", [9, 8000])
def test_span_candidates_match_their_equations(length, spans_per_chunk, monkeypatch):
    monkeypatch.setattr("srl_syntax.modules.scorers.candidates._SPANS_PER_CHUNK", spans_per_chunk)
    candidates = randomized(SpanCandidates(DIM, hidden_dim=5, max_width=4, size_dim=2))
    words, mask = torch.randn(2, length + 1, DIM), (torch.arange(length + 1) < length).expand(2, -1)
    spans = [(i, j) for i in range(length) for j in range(i, min(i + 4, length))]
    start_indices, end_indices = torch.tensor([spans, spans]).unbind(2)
    scores, embeddings = (
        candidates(words, mask),
        candidates.embed(words, start_indices, end_indices),
    )
    for row in range(2):
        for span_index, (start, end) in enumerate(spans):
            expected_embedding = equations.embed_span(candidates, words[row], start, end)
            torch.testing.assert_close(embeddings[row, span_index], expected_embedding)
            torch.testing.assert_close(
                scores[row, start, end - start],
                equations.score_unary(candidates, expected_embedding),
            )


def test_beam_keeps_the_top_fraction_of_spans():
    torch.manual_seed(0)
    lengths, scores = [15, 4, 1, 0], torch.randn(4, 15, 3)
    valid = torch.arange(15).unsqueeze(1) + torch.arange(3) < torch.tensor(lengths).view(-1, 1, 1)
    beam = fill_beam(scores, valid, lengths, 0.4, None)
    for row, size in enumerate([6, 2, 1, 0]):
        spans = [
            (i, j) for i in range(lengths[row]) for j in range(i + 1, i + 4) if j <= lengths[row]
        ]
        spans.sort(key=lambda span: -scores[row, span[0], span[1] - span[0] - 1])
        assert beam.spans[row] == spans[:size]
    forced = scores < 0
    beam = fill_beam(scores, valid, lengths, 0.4, forced)
    assert (beam.scores[0] < 0).all() and len(beam.spans[0]) == (forced & valid)[0].sum() > 6


def test_distance_is_measured_to_the_nearest_word_of_a_span():
    distances = DistanceEmbedding(3)
    spans = {
        (0, 9): -10,
        (30, 39): -1,
        (38, 42): 0,
        (40, 40): 0,
        (42, 90): 2,
        (46, 46): 6,
        (47, 47): 6,
    }
    start_indices, end_indices = torch.tensor([list(spans)]).unbind(2)
    expected = distances.embedding.weight[[10 + bucket for bucket in spans.values()]]
    assert torch.equal(distances(start_indices, end_indices, torch.tensor([40]))[0], expected)
