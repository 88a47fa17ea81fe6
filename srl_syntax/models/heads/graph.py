"""The graph factorization of Li et al. (2021), sections 3.1 and 3.2."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import torch
from allennlp.common.checks import ConfigurationError
from allennlp.data import Vocabulary
from torch import Tensor, nn

from srl_syntax.data import Argument, Frame
from srl_syntax.data.frame import MARK_ROLES
from srl_syntax.data.role_labels import RoleIndex, join_roles
from srl_syntax.dataset_readers.fields import SentenceBatch
from srl_syntax.models.encoded import EncodedBatch
from srl_syntax.models.heads.beams import Beam, fill_beam, get_gold_spans, update_beam_recall
from srl_syntax.models.heads.frame_elements import FrameElements
from srl_syntax.models.heads.frames import FrameHead, RoleScores
from srl_syntax.models.heads.head import Head
from srl_syntax.models.heads.predicates import (
    PREDICATE_PRIOR_LOGIT,
    Predicate,
    PredicateScores,
    build_gold_predicate_mask,
    build_index_mask,
    build_index_tensors,
    compute_candidate_loss,
    get_predicate_indices,
    get_probability,
    has_frames,
)
from srl_syntax.models.heads.pruning import prune_spans, prune_words
from srl_syntax.models.heads.role_features import RoleCues
from srl_syntax.modules.decoders.spans import decode_spans
from srl_syntax.modules.nn.subnormals import flush_gradient_subnormals
from srl_syntax.modules.pruners.pruner import SpanPruner, WordPruner
from srl_syntax.modules.scorers.biaffine import Biaffine
from srl_syntax.modules.scorers.candidates import SpanCandidates, WordCandidates
from srl_syntax.modules.scorers.distances import DistanceEmbedding

# The initial bias of `phi_a`: about 3% of the spans are arguments, and a quarter of the words.
_SPAN_PRIOR_LOGIT = -3.5
_WORD_PRIOR_LOGIT = -1.0
# The (label id, probability) target of a span that is not an argument.
_NULL_TARGET = (0, 1.0)


class Beams(NamedTuple):
    """The candidates that beam pruning keeps.

    Attributes:
        predicates: For each sentence, the word indices in its predicate beam.
        arguments: The argument beam.
        argument_vectors: Shape (batch_size, max_beam_size, dim). The embeddings of `arguments`.
    """

    predicates: list[set[int]]
    arguments: Beam
    argument_vectors: Tensor


@dataclass(frozen=True)
class NodeScores(PredicateScores):
    """The unary scores and the vectors of the predicate and argument candidates.

    Attributes:
        states: Shape (batch_size, num_words, state_dim). The encoder's output.
        predicate_states: Shape (batch_size, num_words, hidden_dim). Each word as a predicate.
        argument_states: Of the same shape. Each word as a part of an argument.
        span_logits: Shape (batch_size, num_words, max_width). `phi_a`, by start and width - 1.
        span_mask: Of the same shape. The spans that are candidates.
        beams: The result of `GraphHead.prune`, or `None` before it.
    """

    states: Tensor
    predicate_states: Tensor
    argument_states: Tensor
    span_logits: Tensor
    span_mask: Tensor
    beams: Beams | None = None

    def get_beams(self) -> Beams:
        """Return `beams`, which must be set."""
        assert self.beams is not None
        return self.beams


@dataclass(frozen=True)
class EdgeScores(RoleScores):
    """The role scores of each predicate and argument candidate.

    Attributes:
        edges: Shape (num_predicates, max_beam_size, 1 + num_roles). Label 0 is the null label.
        spans: For each predicate, the half-open word ranges of its candidates.
    """

    edges: Tensor
    spans: list[list[tuple[int, int]]]


@Head.register("graph")
class GraphHead(FrameHead):
    """An SRL head that encodes a sentence once, and labels the pairs of a predicate beam and an
    argument beam.

    A role scores `Biaffine(p, a) + phi_p + phi_a`, and the null label's score is fixed at 0. Given
    predicates replace the predicate beam, and the indicator marks them. Otherwise the predicates
    are the words in the beam with `phi_p` above 0. In training, the beams also hold the gold
    candidates, and each unary score `phi` has a binary cross-entropy loss.

    Args:
        hidden_dim: The size of a word's predicate vector and of its argument vector.
        unary_dim: The hidden size of `phi_p`, `phi_a` and the attention inside a span.
        predicate_beam: The predicate candidates to keep per word. The default is 0.4, or 1 in
            dependency style.
        argument_beam: The argument candidates to keep per word. The default is 0.8, or 1 in
            dependency style.
        widen_beam: Multiplies `argument_beam` at inference, when the beam gets no gold spans.
        max_width: The maximum number of words in a span.
        distance_dim: If above 0, `a` includes an embedding of its distance from `p`. This is not in
            the paper, but a small encoder is slow to learn distances without it.
        hide_predicates: The fraction of training sentences whose predicates are not given, so that
            one model works with and without given predicates.
        role_cue_dim: If above 0, the size of the features that also score a numbered role from its
            description in the frame files. This is not in the paper.
        role_bonus: Added to each role's score in decoding, which raises recall. Pseudo-labels make
            a model under-confident, as they omit the arguments that the teacher found unlikely.
        general_roles: For FrameNet. If above 0, `Biaffine` scores this many latent roles, and
            `FrameElements` maps them to the frame's elements. A matrix per element would make the
            model several times as large.
    """

    # The role loss has a term for each pair from the beams, and each one reaches `phi_p`. At weight
    # 1 their gradient keeps `phi_p` below 0 in a short training.
    default_predicate_weight = 4.0

    def __init__(
        self,
        vocab: Vocabulary,
        hidden_dim: int = 300,
        unary_dim: int = 150,
        predicate_beam: float | None = None,
        argument_beam: float | None = None,
        widen_beam: float = 1.0,
        max_width: int = 30,
        distance_dim: int = 0,
        hide_predicates: float = 0.5,
        role_cue_dim: int = 0,
        role_bonus: float = 0.0,
        general_roles: int = 0,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        has_spans = self.style != "dependency"
        if isinstance(self.pruner, SpanPruner) and not has_spans:
            raise ConfigurationError(
                "the constituent pruner prunes spans, but the training data is in dependency style"
            )
        sizes = {
            "predicate_beam": predicate_beam,
            "argument_beam": argument_beam,
            "widen_beam": widen_beam,
            "max_width": max_width,
        }
        for key, size in sizes.items():
            if size is not None and size <= 0:
                raise ConfigurationError(f"{key} must be positive, got {size}")
        if not 0 <= hide_predicates <= 1:
            raise ConfigurationError(f"hide_predicates must be from 0 to 1, got {hide_predicates}")
        if general_roles and not (self.style == "framenet" and self.constraints.sense_roles):
            raise ConfigurationError(
                "general_roles needs FrameNet data and constraints.sense_roles"
            )
        self._predicate_beam = predicate_beam or (0.4 if has_spans else 1.0)
        self._argument_beam = argument_beam or (0.8 if has_spans else 1.0)
        self._widen_beam = widen_beam
        self._role_bonus = role_bonus
        self.hide_predicates = hide_predicates if self.indicator is not None else 1.0
        # V is not an edge label: a frame implies it on the predicate's word.
        excluded_roles = MARK_ROLES if self.style == "span" else ()
        self._edge_label_ids = [
            label_id for label_id, role in enumerate(self.labels) if role not in excluded_roles
        ]
        self._edge_roles = [self.labels[label_id] for label_id in self._edge_label_ids]
        self._edge_role_index = RoleIndex(self._edge_roles)

        self.as_predicate = nn.Linear(self.state_dim, hidden_dim)
        self.as_argument = nn.Linear(self.state_dim, hidden_dim)
        self.predicate_candidates = WordCandidates(hidden_dim, unary_dim)
        self.argument_candidates = (
            SpanCandidates(hidden_dim, unary_dim, max_width)
            if has_spans
            else WordCandidates(hidden_dim, unary_dim)
        )
        self.distances = DistanceEmbedding(distance_dim) if distance_dim else None
        argument_dim = self.argument_candidates.dim + distance_dim
        self.scorer = Biaffine(argument_dim, hidden_dim, general_roles or len(self._edge_roles))
        self.elements: FrameElements | None = None
        if general_roles:
            self.elements = FrameElements(
                self.lexicon,
                self._edge_roles,
                general_roles,
                argument_dim,
                hidden_dim,
                self.dropout.p,
            )
        self.role_cues: RoleCues | None = None
        if role_cue_dim and self.style != "framenet":
            self.role_cues = RoleCues(
                self.lexicon, self._edge_roles, argument_dim, hidden_dim, role_cue_dim
            )
        self._initialize_biases(_SPAN_PRIOR_LOGIT if has_spans else _WORD_PRIOR_LOGIT)

    def _initialize_biases(self, argument_prior_logit: float) -> None:
        """Start each score at its prior, so that the null label is the likeliest.

        Nearly all pairs have no role. From zero biases, the first updates lower every role's score
        through the weights of `phi_p`, which then has no active unit that can raise it above 0.
        """
        nn.init.constant_(self.predicate_candidates.output.bias, PREDICATE_PRIOR_LOGIT)
        nn.init.constant_(self.argument_candidates.output.bias, argument_prior_logit)
        role_bias = self.scorer.argument_term.bias
        nn.init.constant_(role_bias, -math.log(max(len(role_bias), 1)))

    def forward(self, encoded: EncodedBatch) -> NodeScores:
        """Compute the unary scores `phi_p` of each word and `phi_a` of each span."""
        mask = encoded.mask
        predicate_mask = build_index_mask(encoded.given_predicates, mask)
        states = self.encode(encoded.vectors, predicate_mask, mask, encoded.trees)
        predicate_states = self.dropout(self.as_predicate(states).relu())
        argument_states = self.dropout(self.as_argument(states).relu())
        logits = self.predicate_candidates(predicate_states, mask).squeeze(2)
        is_hidden = [[indices is None] for indices in encoded.given_predicates]
        loss_mask = mask & torch.tensor(is_hidden, device=mask.device)

        span_logits = self.argument_candidates(argument_states, mask)
        start_indices = torch.arange(span_logits.size(1), device=mask.device)
        end_offsets = torch.arange(span_logits.size(2), device=mask.device)
        span_mask = start_indices.unsqueeze(1) + end_offsets < mask.sum(1).view(-1, 1, 1)
        if isinstance(self.pruner, SpanPruner):
            span_mask = prune_spans(self.pruner, encoded, span_mask)
        return NodeScores(
            encoded,
            logits,
            loss_mask,
            states,
            predicate_states,
            argument_states,
            span_logits,
            span_mask,
        )

    def loss(self, scores: NodeScores, gold: SentenceBatch) -> Tensor:  # type: ignore[override]
        """Return the summed loss of both unary scores."""
        is_annotated = scores.span_mask.new_tensor(list(map(has_frames, gold))).view(-1, 1, 1)
        is_argument, weights = get_gold_spans(gold, scores.span_mask)
        weights = weights * (scores.span_mask & is_annotated)
        span_loss = compute_candidate_loss(scores.span_logits, is_argument, weights, gold)
        return super().loss(scores, gold) + span_loss

    def prune(self, scores: NodeScores, gold: SentenceBatch | None = None) -> NodeScores:
        """Return `scores` with both beams. The candidates in `gold`, if set, are always kept."""
        encoded = scores.encoded
        lengths = list(map(len, encoded.batch))
        gold_predicate_mask = build_gold_predicate_mask(gold, encoded.mask) if gold else None
        gold_span_mask = get_gold_spans(gold, scores.span_mask)[0] if gold else None
        arguments_per_word = self._argument_beam * (1 if gold else self._widen_beam)
        predicate_beam = fill_beam(
            scores.logits.unsqueeze(2),
            encoded.mask.unsqueeze(2),
            lengths,
            self._predicate_beam,
            gold_predicate_mask,
        )
        argument_beam = fill_beam(
            scores.span_logits, scores.span_mask, lengths, arguments_per_word, gold_span_mask
        )
        argument_vectors = self.argument_candidates.embed(
            scores.argument_states, argument_beam.start_indices, argument_beam.end_indices
        )
        predicate_indices = [{start for start, _ in spans} for spans in predicate_beam.spans]
        if not gold:
            update_beam_recall(encoded, predicate_indices, argument_beam)
        return replace(scores, beams=Beams(predicate_indices, argument_beam, argument_vectors))

    def decode(self, scores: NodeScores, batch: SentenceBatch) -> list[list[Frame]]:  # type: ignore[override]
        """Return the predicates that `FrameHead.decode` accepts and that are in the beam."""
        rows = zip(super().decode(scores, batch), scores.get_beams().predicates, strict=True)
        return [[frame for frame in frames if frame.index in beam] for frames, beam in rows]

    def get_training_predicates(self, scores: NodeScores, gold: SentenceBatch) -> list[Predicate]:
        """Return the gold predicates. Where those are hidden, add the beam's false positives."""
        predicates = []
        for index, sentence in enumerate(gold):
            frames = list(sentence.frames)
            if scores.encoded.given_predicates[index] is None and sentence.all_predicates:
                beam = scores.get_beams().predicates[index]
                false_positives = beam.difference(get_predicate_indices(sentence))
                frames += map(Frame, sorted(false_positives))
            predicates += [Predicate(index, frame) for frame in frames]
        return predicates

    def get_cost_per_predicate(self, scores: NodeScores) -> int:
        """Count the roles too: the scorer computes a vector per role, as large as a candidate's."""
        return scores.get_beams().arguments.mask.size(1) + len(self._edge_roles)

    def score_roles(self, scores: NodeScores, predicates: Sequence[Predicate]) -> EdgeScores:
        encoded = scores.encoded
        _, beam, argument_vectors = scores.get_beams()
        sentence_indices, word_indices = build_index_tensors(predicates, scores.logits.device)
        sense_scores = self.senses(scores.states, sentence_indices, predicates, encoded.batch)

        # Shape: (num_predicates, max_beam_size, dim)
        arguments = argument_vectors.index_select(0, sentence_indices)
        # Shape: (num_predicates, max_beam_size, 1 or num_roles)
        edge_mask = beam.mask[sentence_indices].unsqueeze(2)
        if self.distances is not None:
            start_indices = beam.start_indices[sentence_indices]
            end_indices = beam.end_indices[sentence_indices]
            distances = self.distances(start_indices, end_indices, word_indices)
            arguments = torch.cat([arguments, distances], dim=2)
        if isinstance(self.pruner, WordPruner):
            keep_mask = prune_words(self.pruner, encoded, predicates)
            keep_mask = keep_mask.gather(1, beam.start_indices[sentence_indices]).unsqueeze(2)
            if self.pruner.floor:
                arguments = arguments * torch.where(keep_mask, 1.0, self.pruner.floor)
            else:
                edge_mask = edge_mask & keep_mask
        allowed_role_ids = self.get_allowed_role_ids(sense_scores, predicates)
        if allowed_role_ids is not None:
            template = edge_mask.new_empty(len(predicates), len(self.labels))
            role_mask = build_index_mask(allowed_role_ids, template)
            edge_mask = edge_mask & role_mask[:, self._edge_label_ids].unsqueeze(1)

        argument_logits = beam.scores[sentence_indices]
        unary_scores = argument_logits + scores.logits[sentence_indices, word_indices].unsqueeze(1)
        predicate_vectors = scores.predicate_states[sentence_indices, word_indices]
        # Shape: (num_predicates, max_beam_size, num_roles)
        edges = self.scorer(arguments, predicate_vectors)
        if self.elements is not None:
            frame_names = self.decode_sense_names(sense_scores, predicates)
            edges = self.elements(edges, arguments, predicate_vectors, frame_names)
        edges = edges + unary_scores.unsqueeze(2)
        if self.role_cues is not None:
            edges = edges + self.role_cues(arguments, predicate_vectors, sense_scores)
        edges = flush_gradient_subnormals(edges).float().masked_fill(~edge_mask, -torch.inf)
        spans = [beam.spans[predicate.sentence_index] for predicate in predicates]
        # The padding is the null label's score.
        return EdgeScores(sense_scores, nn.functional.pad(edges, (1, 0)), spans)

    def role_loss(self, scores: EdgeScores, gold: Sequence[Frame]) -> Tensor:
        """Return the summed cross-entropy of the edges.

        An argument with a `score` is a soft target. Its role has that probability, and the
        remainder belongs to all other labels together, in any distribution.
        """
        device = scores.edges.device
        targets = [
            self._build_targets(frame, spans, scores.edges.size(1))
            for frame, spans in zip(gold, scores.spans, strict=True)
        ]
        # Shape: (num_predicates, max_beam_size, 1) each
        label_ids, probabilities = torch.tensor(targets, device=device).split(1, dim=2)
        label_ids = label_ids.long()
        is_annotated = torch.tensor([frame.annotated for frame in gold], device=device)
        log_probabilities = scores.edges.log_softmax(dim=2)
        gold_log_probabilities = log_probabilities.gather(2, label_ids)
        # A gold role that the pruner or the constraints mask out contributes no loss.
        loss_mask = gold_log_probabilities.isfinite() & is_annotated.view(-1, 1, 1)
        is_soft = (loss_mask & (probabilities < 1)).squeeze(2)
        other_labels = log_probabilities[is_soft].scatter(1, label_ids[is_soft], -torch.inf)
        other_log_probabilities = other_labels.logsumexp(dim=1, keepdim=True)
        gold_loss = -(torch.where(loss_mask, gold_log_probabilities, 0) * probabilities).sum()
        return gold_loss - (other_log_probabilities * (1 - probabilities[is_soft])).sum()

    def _build_targets(
        self, frame: Frame, spans: Sequence[tuple[int, int]], max_beam_size: int
    ) -> list[tuple[int, float]]:
        """Return the (label id, probability) of each of `spans`, padded to `max_beam_size`.

        Of two roles on one span, the first is the target. Two on one head word form a joint label.
        """
        arguments = join_roles(frame.arguments) if self.style == "dependency" else frame.arguments
        # `join_roles` drops the scores.
        probabilities = {
            (argument.start, argument.end): get_probability(argument)
            for argument in reversed(frame.arguments)
        }
        targets = {}
        for argument in reversed(arguments):
            if label_id := self._edge_role_index.get_id(argument.role):
                span = argument.start, argument.end
                targets[span] = label_id, probabilities[span]
        padding = [_NULL_TARGET] * (max_beam_size - len(spans))
        return [targets.get(span, _NULL_TARGET) for span in spans] + padding

    def decode_roles(self, scores: EdgeScores) -> list[list[Argument]]:
        # Shape: (num_predicates, max_beam_size, num_roles) each, without the null label
        edges = (scores.edges + self._role_bonus)[..., 1:].numpy(force=True)
        log_probabilities = scores.edges.log_softmax(dim=2)[..., 1:].numpy(force=True)
        batch_arguments = []
        for index, spans in enumerate(scores.spans):
            selected = decode_spans(spans, edges[index], self._edge_roles, self.constraints)
            arguments = []
            for span_index, role_id in selected:
                score = math.exp(log_probabilities[index, span_index, role_id])
                arguments.append(
                    Argument(self._edge_roles[role_id], *spans[span_index], score=score)
                )
            batch_arguments.append(arguments)
        return batch_arguments
