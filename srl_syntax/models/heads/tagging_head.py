"""The base class of the sequence and tree factorizations, which tag one row per predicate."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import torch
from allennlp.common import Lazy
from allennlp.common.checks import ConfigurationError
from allennlp.data import Vocabulary
from torch import Tensor

from srl_syntax.data import Argument, Frame
from srl_syntax.models.encoded import EncodedBatch
from srl_syntax.models.heads.frames import FrameHead, RoleScores
from srl_syntax.models.heads.predicates import Predicate, PredicateScores, build_index_tensors
from srl_syntax.models.heads.pruning import WordCompactor, prune_words
from srl_syntax.models.heads.tag_set import TagSet
from srl_syntax.modules.decoders.constrained_tags import decode_constrained_tags
from srl_syntax.modules.decoders.tag_decoder import TagDecoder
from srl_syntax.modules.decoders.viterbi import ViterbiDecoder
from srl_syntax.modules.nn.subnormals import flush_gradient_subnormals
from srl_syntax.modules.pruners.pruner import WordPruner
from srl_syntax.modules.scorers.tag_scorer import TagScorer
from srl_syntax.modules.seq2seq_encoders.syntax_encoder import Trees
from srl_syntax.modules.token_embedders.predicate_context import PredicateContext

# The score of a disallowed tag. It is finite in half precision.
_MASKED_SCORE = -1e4


@dataclass(frozen=True)
class TagScores(RoleScores):
    """The tag scores of each predicate's row.

    Attributes:
        logits: Shape (num_predicates, num_words, num_columns).
        mask: Shape (num_predicates, num_words). False for padding.
        keep_mask: Of the same shape. The words that the pruner keeps.
        column_tags: Shape (num_predicates, num_columns). The tag of each column, if `sense_roles`
            restricts each row to its sense's roles. If `None`, the columns are all the tags.
    """

    logits: Tensor
    mask: Tensor
    keep_mask: Tensor
    column_tags: Tensor | None


class RoleTaggingHead(FrameHead):
    """An SRL head that encodes the sentence once per predicate, and tags each word with its role.

    Args:
        scorer: Scores each tag of each word. The default is `mlp` for the `sequence` head, and
            `biaffine` for `tree`.
        decoder: Computes the loss and decodes the tags. The default is `viterbi`.
        predicate_context: Whether each word's input includes the predicate's embedding and their
            distance. This is not in the papers, but it makes a small encoder sufficient.
        mark_predicate: Whether the backbone runs again for each predicate, with marker tokens
            around it (after Shi and Lin, 2019).
    """

    default_scorer: ClassVar[Lazy[Any]]
    pruner: WordPruner | None

    def __init__(
        self,
        vocab: Vocabulary,
        scorer: Lazy[TagScorer] | None = None,
        decoder: Lazy[TagDecoder] | None = None,
        predicate_context: bool = False,
        mark_predicate: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        if self.pruner and not isinstance(self.pruner, WordPruner):
            raise ConfigurationError(
                f"the pruner {type(self.pruner).__name__} prunes spans, but this model tags words: "
                "only srl_graph has spans to prune"
            )
        tree_type = getattr(self.syntax_encoder, "reads", None)
        if self.pruner and self.pruner.removes_words and tree_type == "constituent":
            raise ConfigurationError(
                "a pruner that removes words would break the encoder's constituent trees"
            )
        self.context = PredicateContext(self.word_dim) if predicate_context else None
        self._marks_predicate = mark_predicate
        self._tag_set = TagSet(self.labels, self.style)
        self.scorer = (scorer or self.default_scorer).construct(
            input_dim=self.state_dim, num_tags=len(self._tag_set)
        )
        self.decoder = (decoder or Lazy(ViterbiDecoder)).construct(
            num_roles=len(self.labels), bio=self._tag_set.bio
        )

    def skip_identification(self, encoded: EncodedBatch) -> PredicateScores:
        """Return placeholder logits, as the second stage does not use the first."""
        return PredicateScores(encoded, encoded.mask.float(), encoded.mask)

    def get_transfer_indices(self, key: str, old_size: int, new_size: int) -> Sequence[int]:
        if not key.startswith(("scorer.", "decoder.")):
            return range(old_size)
        # A CRF has one more entry after the tags, for the sequence boundary.
        num_tags = len(self._tag_set)
        boundary_indices = [num_tags] * (new_size - num_tags)
        tag_indices = self._tag_set.map_smaller_tag_set(old_size - len(boundary_indices))
        return [*tag_indices, *boundary_indices]

    def score_roles(self, scores: PredicateScores, predicates: Sequence[Predicate]) -> TagScores:
        encoded = scores.encoded
        device = scores.logits.device
        sentence_indices, word_indices = build_index_tensors(predicates, device)
        # Shape: (num_predicates, num_words) each
        mask = encoded.mask[sentence_indices]
        predicate_mask = torch.arange(mask.size(1), device=device) == word_indices.unsqueeze(1)
        keep_mask = prune_words(self.pruner, encoded, predicates) if self.pruner else mask
        trees = encoded.trees and {
            name: tensor[sentence_indices] for name, tensor in encoded.trees.items()
        }

        # Shape: (num_predicates, num_words, dim)
        if self._marks_predicate and encoded.embed_marked:
            sentences = [encoded.batch[predicate.sentence_index].words for predicate in predicates]
            vectors = encoded.embed_marked(sentences, word_indices.tolist(), mask.size(1))
        else:
            vectors = encoded.vectors.index_select(0, sentence_indices)
        if self.context is not None:
            vectors = self.context(vectors, word_indices)
        states = self._encode_rows(vectors, predicate_mask, mask, keep_mask, trees)
        row_indices = torch.arange(len(predicates), device=device)
        sense_scores = self.senses(states, row_indices, predicates, encoded.batch)
        predicate_states = states[row_indices, word_indices]
        if self.pruner and self.pruner.floor:
            states = states * torch.where(keep_mask, 1.0, self.pruner.floor).unsqueeze(2)
        # Shape: (num_predicates, num_words, num_tags)
        logits = flush_gradient_subnormals(self.scorer(states, predicate_states))
        if self.pruner and not self.pruner.floor:
            # A pruned word gets the tag `O` with probability 1, so it contributes no loss.
            is_role_tag = torch.arange(len(self._tag_set), device=device) > 0
            logits = logits.masked_fill(~keep_mask.unsqueeze(2) & is_role_tag, _MASKED_SCORE)
        allowed_role_ids = self.get_allowed_role_ids(sense_scores, predicates)
        if allowed_role_ids is None:
            return TagScores(sense_scores, logits, mask, keep_mask, None)
        column_tags = self._tag_set.get_column_tags(allowed_role_ids, device)
        logits = _select_columns(logits, column_tags)
        return TagScores(sense_scores, logits, mask, keep_mask, column_tags)

    def _encode_rows(
        self,
        vectors: Tensor,
        predicate_mask: Tensor,
        mask: Tensor,
        keep_mask: Tensor,
        trees: Trees | None,
    ) -> Tensor:
        """Call `encode`, on only the words in `keep_mask` if the pruner removes words."""
        if not (self.pruner and self.pruner.removes_words):
            return self.encode(vectors, predicate_mask, mask, trees)
        compactor = WordCompactor(keep_mask)
        states = self.encode(
            compactor.compact(vectors),
            compactor.compact(predicate_mask),
            compactor.mask,
            trees and compactor.compact_trees(trees),
        )
        return compactor.restore(states)

    def role_loss(self, scores: TagScores, gold: Sequence[Frame]) -> Tensor:
        is_annotated = torch.tensor(
            [[frame.annotated] for frame in gold], device=scores.mask.device
        )
        targets = self._build_targets(gold, scores.keep_mask, scores.column_tags)
        loss_mask = scores.mask & is_annotated
        return self.decoder.loss(scores.logits, targets, loss_mask, scores.column_tags)

    def _build_targets(
        self, frames: Sequence[Frame], keep_mask: Tensor, column_tags: Tensor | None
    ) -> Tensor:
        """Return each word's gold tag or, with `column_tags`, that tag's column (0 if absent)."""
        num_words = keep_mask.size(1)
        rows = [self._tag_set.encode(_drop_zero_scores(frame), num_words) for frame in frames]
        tags = torch.tensor(rows, device=keep_mask.device)
        if self.pruner and not self.pruner.floor:
            tags = tags * keep_mask
        if column_tags is None:
            return tags
        return (tags.unsqueeze(2) == column_tags.unsqueeze(1)).byte().argmax(dim=2)

    def decode_roles(self, scores: TagScores) -> list[list[Argument]]:
        """Decode all rows in one batch, then decode again each row that violates a constraint."""
        scores = replace(scores, logits=scores.logits.detach())
        paths, log_probabilities = self.decoder.decode(
            scores.logits, scores.mask, scores.column_tags
        )
        arguments = self._convert_to_spans(paths, log_probabilities, scores.column_tags)
        violating_rows = [
            row for row, spans in enumerate(arguments) if not self.constraints.is_satisfied(spans)
        ]
        if not violating_rows:
            return arguments
        for row in violating_rows:
            path = self._decode_constrained_row(scores, row)
            if path is not None:
                paths[row, : len(path)] = paths.new_tensor(path)
        arguments = self._convert_to_spans(paths, log_probabilities, scores.column_tags)
        return list(map(self.constraints.remove_conflicts, arguments))

    def _decode_constrained_row(self, scores: TagScores, row: int) -> Sequence[int] | None:
        """Return the best constrained path for `row`, or `None` if the search is too large."""
        length = int(scores.mask[row].sum())
        column_tags = None if scores.column_tags is None else scores.column_tags[row : row + 1]
        tags = range(len(self._tag_set)) if column_tags is None else column_tags[0].tolist()
        transitions = self.decoder.get_transition_scores(scores.logits.device, column_tags)[0]
        return decode_constrained_tags(
            scores.logits[row, :length].double().numpy(force=True),
            transitions.double().numpy(force=True),
            [self._tag_set.get_begin_role(tag) for tag in tags],
            self.constraints,
        )

    def _convert_to_spans(
        self, paths: Tensor, log_probabilities: Tensor, column_tags: Tensor | None
    ) -> list[list[Argument]]:
        """Convert `paths` (num_predicates, num_words), each word's column, to scored arguments."""
        path_log_probabilities = log_probabilities.gather(2, paths.unsqueeze(2)).squeeze(2)
        tags = paths if column_tags is None else column_tags.gather(1, paths)
        return list(map(self._tag_set.decode, tags.tolist(), path_log_probabilities.tolist()))


def _drop_zero_scores(frame: Frame) -> Frame:
    """Remove the arguments with `score` 0. Tags are hard targets, so those are trained as `O`."""
    arguments = tuple(argument for argument in frame.arguments if argument.score != 0)
    return replace(frame, arguments=arguments)


def _select_columns(logits: Tensor, column_tags: Tensor) -> Tensor:
    """Gather each row's `column_tags` from `logits`, and mask the padding columns."""
    column_indices = torch.arange(column_tags.size(1), device=column_tags.device)
    is_padding = (column_tags == 0) & (column_indices > 0)
    logits = logits.take_along_dim(column_tags.unsqueeze(1), dim=2)
    return logits.masked_fill(is_padding.unsqueeze(1), _MASKED_SCORE)
