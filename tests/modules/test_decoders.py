"""Viterbi and CRF decoding, compared with brute-force enumeration."""

import itertools

import pytest
import torch

from srl_syntax.models.heads.tag_set import TagSet
from srl_syntax.modules.decoders.crf import CrfDecoder
from srl_syntax.modules.decoders.viterbi import ViterbiDecoder, decode_bio_tags

# O, B-X, B-Y, I-X, I-Y
NUM_ROLES = 2


def is_well_formed(path):
    return all(
        tag <= NUM_ROLES or previous in (tag, tag - NUM_ROLES)
        for previous, tag in itertools.pairwise((0, *path))
    )


def test_bio_viterbi_matches_brute_force():
    torch.manual_seed(0)
    lengths = torch.randint(0, 6, (150,))
    mask = torch.arange(5) < lengths.unsqueeze(1)
    scores = torch.randn(150, 5, 1 + 2 * NUM_ROLES)
    scores[..., 1 + NUM_ROLES :] += 1
    paths = decode_bio_tags(scores, mask).tolist()
    for row, length, actual in zip(scores.tolist(), lengths.tolist(), paths, strict=True):
        candidates = filter(
            is_well_formed, itertools.product(range(1 + 2 * NUM_ROLES), repeat=length)
        )
        best = max(candidates, key=lambda path: sum(row[i][tag] for i, tag in enumerate(path)))
        assert actual == [*best, *[0] * (5 - length)]


def test_viterbi_never_starts_a_span_with_an_inside_tag():
    scores = torch.tensor([[[5.0, 4, 0, 0, 0], [0, 0, 0, 9, 0]]])
    tags, log_probabilities = ViterbiDecoder(NUM_ROLES, bio=True).decode(
        scores, torch.ones(1, 2) > 0
    )
    assert scores.argmax(-1).tolist() == [[0, 3]]
    assert tags.tolist() == [[1, 3]]
    torch.testing.assert_close(log_probabilities.exp(), scores.softmax(-1))


@pytest.mark.parametrize("bio", [True, False])
def test_crf_matches_brute_force(bio):
    torch.manual_seed(0)
    crf, num_tags = CrfDecoder(NUM_ROLES, bio), 1 + NUM_ROLES * (1 + bio)
    torch.nn.init.normal_(crf.transitions)
    lengths = torch.randint(1, 5, (20,))
    mask, scores = torch.arange(4) < lengths.unsqueeze(1), 3 * torch.randn(20, 4, num_tags)
    tags, log_marginals = crf.decode(scores, mask)
    losses = []
    for row, length in enumerate(lengths.tolist()):
        paths = list(filter(is_well_formed, itertools.product(range(num_tags), repeat=length)))
        totals = [
            scores[row, range(length), path].sum() + crf.transitions[(-1, *path), (*path, -1)].sum()
            for path in paths
        ]
        probabilities = torch.stack(totals).softmax(dim=0)
        best = paths[probabilities.argmax()]
        assert tags[row].tolist() == [*best, *[0] * (4 - length)]
        marginals = (torch.tensor(paths) == torch.tensor(best)).float().T @ probabilities
        torch.testing.assert_close(log_marginals[row, range(length), best].exp(), marginals)
        losses.append(-probabilities.max().log())
    torch.testing.assert_close(crf.loss(scores, tags, mask), sum(losses))
    # A fully masked row, such as an unannotated frame, adds no loss.
    mask[0] = False
    torch.testing.assert_close(crf.loss(scores, tags, mask), sum(losses[1:]))


@pytest.mark.parametrize("bio", [True, False])
@pytest.mark.parametrize("decoder_class", [CrfDecoder, ViterbiDecoder])
def test_column_subset_is_equivalent_to_masking_the_other_tags(decoder_class, bio):
    torch.manual_seed(0)
    decoder, tag_set = decoder_class(4, bio), TagSet("abcd", "span" if bio else "dependency")
    for parameter in decoder.parameters():
        torch.nn.init.normal_(parameter)
    columns = tag_set.get_column_tags([[0, 2], [1, 3], [2, 3]] * 5, torch.device("cpu"))
    mask = torch.arange(6) < torch.randint(1, 7, (15, 1))
    scores, column_indices = (
        3 * torch.randn(15, 6, columns.size(1)),
        columns.unsqueeze(1).expand(-1, 6, -1),
    )
    all_scores = torch.full((15, 6, len(tag_set)), -1e4).scatter(2, column_indices, scores)
    tags, log_probabilities = decoder.decode(scores, mask, columns)
    all_tags, all_log_probabilities = decoder.decode(all_scores, mask)
    assert torch.equal(columns.gather(1, tags), all_tags)
    expected = all_log_probabilities.gather(2, column_indices)
    torch.testing.assert_close(log_probabilities[mask].exp(), expected[mask].exp())
    loss = decoder.loss(scores, tags, mask, columns)
    torch.testing.assert_close(loss, decoder.loss(all_scores, all_tags, mask))
