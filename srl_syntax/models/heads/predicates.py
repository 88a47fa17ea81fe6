"""The predicates of a batch, and the targets and loss of predicate identification."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn

from srl_syntax.data import Argument, Frame, Sentence
from srl_syntax.dataset_readers.fields import SentenceBatch
from srl_syntax.models.encoded import EncodedBatch
from srl_syntax.scoring import Counts

# The initial bias of a predicate's logit: about one word in eight is a predicate.
PREDICATE_PRIOR_LOGIT = -2.0


class Predicate(NamedTuple):
    """One predicate in a batch.

    Attributes:
        sentence_index: The index of its sentence in the batch.
        frame: Its frame. That of a predicted predicate has a `score` and no arguments.
    """

    sentence_index: int
    frame: Frame


@dataclass(frozen=True)
class PredicateScores:
    """The output of an SRL head's first stage.

    Attributes:
        encoded: The input.
        logits: Shape (batch_size, num_words). The logit that each word is a predicate.
        loss_mask: Shape (batch_size, num_words). False for padding, and where the predicate
            indicator reveals the target.
    """

    encoded: EncodedBatch
    logits: Tensor
    loss_mask: Tensor


def has_frames(gold: Sentence) -> bool:
    """Return whether `gold` has SRL annotation.

    FrameNet does not mark its unannotated sentences, so one without frames counts as unannotated.
    """
    return gold.annotated and (gold.style != "framenet" or bool(gold.frames))


def get_probability(item: Argument | Frame) -> float:
    """Return the `score` of `item`, or 1 if it has none."""
    return 1.0 if item.score is None else item.score


def get_predicate_indices(sentence: Sentence) -> list[int]:
    """Return the word index of each predicate in `sentence`."""
    return [frame.index for frame in sentence.frames]


def get_predicates(batch: SentenceBatch) -> list[Predicate]:
    """Return the predicates of all sentences in `batch`."""
    return [
        Predicate(sentence_index, frame)
        for sentence_index, sentence in enumerate(batch)
        for frame in sentence.frames
    ]


def build_index_tensors(
    predicates: Sequence[Predicate], device: torch.device
) -> tuple[Tensor, Tensor]:
    """Return the sentence indices and the word indices, each of shape (num_predicates,)."""
    pairs = [(sentence_index, frame.index) for sentence_index, frame in predicates]
    sentence_indices, word_indices = torch.tensor(pairs, device=device).T.contiguous()
    return sentence_indices, word_indices


def build_index_mask(indices: Iterable[Iterable[int] | None], like: Tensor) -> Tensor:
    """Return a mask with the 2-D shape and device of `like`, true at each row's `indices`."""
    mask = torch.zeros(like.shape, dtype=torch.bool, device="cpu")
    for row, row_indices in zip(mask.numpy(), indices, strict=True):
        row[list(row_indices or ())] = True
    return mask.to(like.device)


def build_gold_predicate_mask(gold: SentenceBatch, like: Tensor) -> Tensor:
    """Return a mask of the predicates, with the shape of `like`: (batch_size, num_words)."""
    return build_index_mask(map(get_predicate_indices, gold), like)


def compute_candidate_loss(
    logits: Tensor, targets: Tensor, weights: Tensor, gold: SentenceBatch
) -> Tensor:
    """Return the summed binary cross-entropy of predicate or argument candidates.

    Args:
        logits: Shape (batch_size, ...).
        targets: Booleans, of the same shape.
        weights: The weight of each candidate, or a mask, of the same shape.
        gold: The sentences. One without `all_predicates` contributes no negative examples.
    """
    is_complete = torch.tensor([sentence.all_predicates for sentence in gold], device=logits.device)
    is_known = targets | is_complete.view(-1, *[1] * (logits.dim() - 1))
    return nn.functional.binary_cross_entropy_with_logits(
        logits.float(), targets.float(), weights.float() * is_known, reduction="sum"
    )


def count_identified_predicates(gold: Sentence, predicates: Sequence[Frame]) -> Counts:
    """Compare `predicates` with those of `gold` by word index.

    Without `all_predicates`, an unannotated word may be a predicate, so it is no false positive.
    """
    expected = set(get_predicate_indices(gold))
    predicted = {frame.index for frame in predicates}
    if not gold.all_predicates:
        predicted &= expected
    return Counts(len(predicted & expected), len(predicted), len(expected))
