"""Beam pruning: keeping each sentence's highest-scoring predicate and argument candidates."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from srl_syntax.dataset_readers.fields import SentenceBatch
from srl_syntax.models.encoded import EncodedBatch
from srl_syntax.models.heads.predicates import get_probability


class Beam(NamedTuple):
    """The kept candidates, highest score first. Each tensor has shape (batch_size, max_beam_size).

    Attributes:
        start_indices: The first word of each candidate.
        end_indices: The last word of each candidate, inclusive.
        scores: The unary score of each candidate.
        mask: False for padding.
        spans: For each sentence, the half-open word ranges of its candidates, without padding.
    """

    start_indices: Tensor
    end_indices: Tensor
    scores: Tensor
    mask: Tensor
    spans: list[list[tuple[int, int]]]


def fill_beam(
    scores: Tensor,
    candidate_mask: Tensor,
    lengths: Sequence[int],
    candidates_per_word: float,
    forced_mask: Tensor | None,
) -> Beam:
    """Keep each sentence's highest-scoring spans. Of equal scores, the leftmost span is kept.

    Args:
        scores: Shape (batch_size, num_words, max_width), indexed by start and by width - 1.
        candidate_mask: Of the same shape. The spans that may be kept.
        lengths: The length of each sentence.
        candidates_per_word: Times a sentence's length and rounded up, this is its beam size.
        forced_mask: Of the same shape. The candidates that are always kept.
    """
    max_width = scores.size(2)
    scores = scores.flatten(1)
    candidate_mask = candidate_mask.flatten(1)
    beam_sizes = candidate_mask.new_tensor(
        [math.ceil(round(candidates_per_word * length, 6)) for length in lengths], dtype=torch.long
    )
    sort_keys = scores.detach().float().masked_fill(~candidate_mask, -torch.inf)
    if forced_mask is not None:
        forced_mask = forced_mask.flatten(1) & candidate_mask
        sort_keys = sort_keys.masked_fill(forced_mask, torch.inf)
        beam_sizes = beam_sizes.maximum(forced_mask.sum(1))
    beam_sizes = beam_sizes.minimum(candidate_mask.sum(1))
    max_beam_size = max(int(beam_sizes.max()), 1)
    # Shape: (batch_size, max_beam_size). Indices into the flattened spans; 0 for padding.
    span_indices = sort_keys.argsort(dim=1, descending=True, stable=True)[:, :max_beam_size]
    mask = torch.arange(span_indices.size(1), device=span_indices.device) < beam_sizes.unsqueeze(1)
    span_indices = span_indices * mask
    start_indices = span_indices // max_width
    end_indices = start_indices + span_indices % max_width
    rows = zip(start_indices.tolist(), (end_indices + 1).tolist(), beam_sizes.tolist(), strict=True)
    spans = [list(zip(starts[:size], ends[:size], strict=True)) for starts, ends, size in rows]
    return Beam(start_indices, end_indices, scores.gather(1, span_indices), mask, spans)


def get_gold_spans(gold: SentenceBatch, like: Tensor) -> tuple[Tensor, Tensor]:
    """Return whether each span is an argument, and the weight of that target in the loss.

    Both have the shape of `like`, (batch_size, num_words, max_width). The weight is the span's
    highest probability as an argument, and 1 for any other span.
    """
    probabilities = torch.full(like.shape, -1.0, dtype=torch.float32, device="cpu")
    for row, sentence in zip(probabilities.numpy(), gold, strict=True):
        for argument in (argument for frame in sentence.frames for argument in frame.arguments):
            if (width := argument.end - argument.start) <= like.size(2):
                index = argument.start, width - 1
                row[index] = max(row[index], get_probability(argument))
    probabilities = probabilities.to(like.device)
    is_argument = probabilities >= 0
    return is_argument, torch.where(is_argument, probabilities, 1.0)


def update_beam_recall(
    encoded: EncodedBatch, predicate_beams: Sequence[set[int]], argument_beam: Beam
) -> None:
    """Add the recall of both beams to `encoded.ratios`.

    A predicate is recalled if it is given or among its sentence's `predicate_beams`. An argument is
    recalled if it is in `argument_beam` and its predicate is recalled.
    """
    for index, example in enumerate(encoded.batch.examples):
        if not example.gold.frames:
            continue
        spans = set(argument_beam.spans[index])
        is_given = encoded.given_predicates[index] is not None
        for frame in example.gold.frames:
            is_recalled = is_given or frame.index in predicate_beams[index]
            recalled_count = 0
            if is_recalled:
                recalled_count = sum((span.start, span.end) in spans for span in frame.arguments)
            encoded.ratios.add("beam-recall-arguments", recalled_count, len(frame.arguments))
            encoded.ratios.add("beam-recall-predicates", int(is_recalled), 1)
