"""Applying a syntactic pruner to a batch, and measuring its coverage and reduction."""

from collections.abc import Sequence

import torch
from torch import Tensor

from srl_syntax.models.encoded import EncodedBatch
from srl_syntax.models.heads.predicates import Predicate
from srl_syntax.modules.pruners.pruner import SpanPruner, WordPruner
from srl_syntax.modules.seq2seq_encoders.syntax_encoder import Trees

# The fraction of gold arguments that the pruner keeps.
_COVERAGE_METRIC = "pruning-coverage"
# The fraction of candidates that it removes.
_REDUCTION_METRIC = "pruning-reduction"


def prune_words(
    pruner: WordPruner, encoded: EncodedBatch, predicates: Sequence[Predicate]
) -> Tensor:
    """Return the mask of the words that `pruner` keeps, of shape (num_predicates, num_words).

    The pruner's metrics are added to `encoded.ratios`.
    """
    rows = []
    for sentence_index, frame in predicates:
        sentence = encoded.batch.examples[sentence_index].gold
        tree = encoded.layers["dependencies"][sentence_index]
        if tree is None:
            raise sentence.build_error('the pruner needs a dependency tree ("heads" and "deprels")')
        keep_mask = pruner.candidates(tree, frame.index)
        # The metrics count gold predicates only.
        if gold_frames := [other for other in sentence.frames if other.index == frame.index]:
            gold_frame = frame if frame in gold_frames else gold_frames[0]
            is_covered = [keep_mask[argument.start] for argument in gold_frame.arguments]
            encoded.ratios.add(_COVERAGE_METRIC, sum(is_covered), len(is_covered))
            encoded.ratios.add(_REDUCTION_METRIC, keep_mask.count(False), len(keep_mask))
        rows.append(keep_mask + [False] * (encoded.mask.size(1) - len(keep_mask)))
    return torch.tensor(rows, device=encoded.mask.device)


def prune_spans(pruner: SpanPruner, encoded: EncodedBatch, span_mask: Tensor) -> Tensor:
    """Return `span_mask` without the spans that `pruner` removes.

    `span_mask` has shape (batch_size, num_words, max_width), indexed by start and by width - 1. The
    pruner's metrics are added to `encoded.ratios`.
    """
    keep_mask = torch.zeros_like(span_mask, device="cpu")
    keep_array = keep_mask.numpy()
    for sentence_index, sentence in enumerate(encoded.batch.gold):
        tree = encoded.layers["constituents"][sentence_index]
        if tree is None:
            raise sentence.build_error('the pruner needs a constituent tree ("tree")')
        spans = pruner.spans(tree)
        is_covered = [
            (argument.start, argument.end) in spans
            for frame in sentence.frames
            for argument in frame.arguments
        ]
        encoded.ratios.add(_COVERAGE_METRIC, sum(is_covered), len(is_covered))
        for start, end in spans:
            if end - start <= keep_mask.size(2):
                keep_array[sentence_index, start, end - start - 1] = True
    keep_mask = keep_mask.to(span_mask.device) & span_mask
    encoded.ratios.add(_REDUCTION_METRIC, int((span_mask & ~keep_mask).sum()), int(span_mask.sum()))
    return keep_mask


class WordCompactor:
    """Removes the pruned words from each row of a batch, and restores the original layout.

    Args:
        keep_mask: Shape (num_rows, num_words). The words to keep.

    Attributes:
        mask: Shape (num_rows, max_kept). The padding mask of the compacted rows.
    """

    def __init__(self, keep_mask: Tensor) -> None:
        self._keep_mask = keep_mask
        max_kept = int(keep_mask.sum(1).max())
        # Shape: (num_rows, max_kept). Each word's original index; removed words are the padding.
        self._original_indices = (~keep_mask).long().argsort(dim=1, stable=True)[:, :max_kept]
        # Shape: (num_rows, num_words). Each kept word's index after compaction.
        self._compact_indices = (keep_mask.cumsum(1) - 1).clamp(min=0)
        self.mask = self.compact(keep_mask)

    def compact(self, tensor: Tensor) -> Tensor:
        """Map `tensor` from (num_rows, num_words[, dim]) to (num_rows, max_kept[, dim])."""
        indices = self._original_indices
        return tensor.take_along_dim(indices if tensor.dim() == 2 else indices.unsqueeze(2), dim=1)

    def compact_trees(self, trees: Trees) -> Trees:
        """Compact dependency trees and renumber their heads. A kept word's head must be kept."""
        heads = self.compact(trees["heads"])
        renumbered_heads = self._compact_indices.gather(1, heads.clamp(min=0))
        return {
            "heads": renumbered_heads.masked_fill((heads < 0) | ~self.mask, -1),
            "labels": self.compact(trees["labels"]) * self.mask,
        }

    def restore(self, states: Tensor) -> Tensor:
        """Map (num_rows, max_kept, dim) to (num_rows, num_words, dim), with 0 for removed words."""
        restored = states.take_along_dim(self._compact_indices.unsqueeze(2), dim=1)
        return restored * self._keep_mask.unsqueeze(2)
