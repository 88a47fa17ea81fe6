"""The base class of the SRL heads: the encoders, the sense classifier and the two stages."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import torch
from allennlp.common import Lazy
from allennlp.common.checks import ConfigurationError
from allennlp.data import Vocabulary
from allennlp.modules import Seq2SeqEncoder
from more_itertools import chunked
from torch import Tensor, nn

from srl_syntax.data import Argument, Frame, Sentence
from srl_syntax.data.role_labels import RoleIndex, join_roles
from srl_syntax.dataset_readers.fields import SentenceBatch
from srl_syntax.dataset_readers.tree_fields import build_tree_tensors
from srl_syntax.lexicon.storage import get_lexicons
from srl_syntax.models.encoded import EncodedBatch
from srl_syntax.models.heads.encoder_factory import build_sequence_encoder, build_syntax_encoder
from srl_syntax.models.heads.frame_builder import build_frame
from srl_syntax.models.heads.head import FRAMES_LAYER, Head, HeadOutput
from srl_syntax.models.heads.predicates import (
    Predicate,
    PredicateScores,
    build_gold_predicate_mask,
    compute_candidate_loss,
    count_identified_predicates,
    get_predicate_indices,
    get_predicates,
    has_frames,
)
from srl_syntax.models.heads.senses import SenseClassifier, SenseScores
from srl_syntax.models.metrics.accumulators import Metrics, Ratios, get_metric_prefix
from srl_syntax.modules.decoders.constraints import Constraints
from srl_syntax.modules.nn.dropout import Dropout
from srl_syntax.modules.nn.hardware import scale_chunk_size
from srl_syntax.modules.pruners.pruner import Pruner, WordPruner
from srl_syntax.modules.seq2seq_encoders.syntax_encoder import Trees

_DEFAULT_MAX_COST_ON_CPU = 16_000
_LAYER_BY_TREE_TYPE = {"dependency": "dependencies", "constituent": "constituents"}


@dataclass(frozen=True)
class RoleScores:
    """The output of an SRL head's second stage. Each factorization adds its role scores."""

    senses: SenseScores


class FrameHead(Head):
    """An SRL head, for one role inventory and the annotation style of its training data.

    The first stage identifies predicates, with `forward`, `loss` and `decode`. The second labels
    their senses and roles, with `score_roles`, `role_loss` and `decode_roles`. A factorization
    implements `forward` and the second stage. The head supplies each encoder's `input_dim`.

    Args:
        encoder: The sentence encoder.
        indicator_dim: The size of the predicate indicator embedding; 0 for none.
        syntax_encoder: Encodes the tree together with the sentence encoder's output.
        join_syntax: Whether the syntax encoder's output is concatenated with its input and
            projected. Otherwise it replaces the input.
        add_syntax: Whether that output is instead added to the input, through a zero-initialized
            layer. The model is then initially equal to one without syntax.
        top_encoders: Further encoders, after the syntax encoder.
        pruner: Removes argument candidates according to a tree.
        constraints: The constraints of role decoding.
        dropout: The dropout probability of the hidden states. For the first head, also the default
            of the backbone's `input_dropout`.
        senses: `predicted`, or `given` to keep the senses of given predicates, as in FrameNet's
            setting with gold frames.
        marked_share: The fraction of the predicates that the training data annotates, if they are a
            random sample. A predicate's probability is divided by it (Elkan and Noto, 2008).
        max_cost: The maximum of predicates times candidates that are scored at once. It bounds the
            memory of labelling for any number of predicates. The default depends on the device.
        predicate_weight: Multiplies the loss of predicate identification. The default is the
            factorization's `default_predicate_weight`.

    Attributes:
        hide_predicates: The fraction of training sentences whose predicates are not given.
        state_dim: The size of the hidden states that `encode` returns.
    """

    layer = FRAMES_LAYER
    hide_predicates = 0.0
    default_predicate_weight = 1.0

    def __init__(
        self,
        vocab: Vocabulary,
        encoder: Lazy[Seq2SeqEncoder],
        indicator_dim: int = 16,
        syntax_encoder: Lazy[Seq2SeqEncoder] | None = None,
        join_syntax: bool = True,
        add_syntax: bool = False,
        top_encoders: list[Lazy[Seq2SeqEncoder]] | None = None,
        pruner: Pruner | None = None,
        constraints: Constraints | None = None,
        dropout: float = 0.2,
        senses: str = "predicted",
        marked_share: float = 1.0,
        max_cost: int | None = None,
        predicate_weight: float | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        if senses not in ("given", "predicted"):
            raise ConfigurationError(f"senses must be given or predicted, got {senses!r}")
        if not 0 < marked_share <= 1:
            raise ConfigurationError(
                f"marked_share must be above 0 and at most 1, got {marked_share}"
            )
        if max_cost is not None and max_cost < 1:
            raise ConfigurationError(f"max_cost must be at least 1, got {max_cost}")
        if predicate_weight is None:
            predicate_weight = self.default_predicate_weight
        if predicate_weight < 0:
            raise ConfigurationError(f"predicate_weight must be at least 0, got {predicate_weight}")
        if self.labels == ["V"]:
            raise ConfigurationError("the training data has no predicate with an argument")
        self._vocab = vocab
        self._predicate_weight = predicate_weight
        self._marked_share = marked_share
        self._keeps_senses = senses == "given"
        self._max_cost = max_cost
        self.lexicon = get_lexicons(vocab)[self.name]
        self.style = self.lexicon.style
        self._role_index = RoleIndex(self.labels)
        self.pruner = pruner
        self.constraints = constraints or Constraints()
        self._validate_pruner_and_constraints()
        self._role_ids_by_sense: dict[str, list[int]] = {}

        self.indicator = nn.Embedding(2, indicator_dim) if indicator_dim else None
        self.dropout = Dropout(dropout)
        self.encoder = build_sequence_encoder(encoder, vocab, self.word_dim + indicator_dim)
        self.state_dim = self.encoder.get_output_dim()
        self.syntax_encoder = (
            build_syntax_encoder(syntax_encoder, vocab, self.state_dim) if syntax_encoder else None
        )
        # The projections of `join_syntax` and `add_syntax`.
        self.join: nn.Linear | None = None
        self.addend: nn.Linear | None = None
        if self.syntax_encoder is not None:
            syntax_dim = self.syntax_encoder.get_output_dim()
            if add_syntax:
                self.addend = nn.Linear(syntax_dim, self.state_dim, bias=False)
                nn.init.zeros_(self.addend.weight)
            elif join_syntax:
                self.join = nn.Linear(self.state_dim + syntax_dim, self.state_dim)
            else:
                self.state_dim = syntax_dim
        self.top_encoders = nn.ModuleList()
        for lazy_encoder in top_encoders or ():
            top_encoder = build_sequence_encoder(lazy_encoder, vocab, self.state_dim)
            self.top_encoders.append(top_encoder)
            self.state_dim = top_encoder.get_output_dim()
        self.senses = SenseClassifier(vocab, self.name, self.lexicon, self.state_dim)
        self.reads = [
            _LAYER_BY_TREE_TYPE[component.reads]
            for component in (self.syntax_encoder, pruner)
            if component is not None
        ]

    def _validate_pruner_and_constraints(self) -> None:
        if isinstance(self.pruner, WordPruner) and self.style != "dependency":
            raise ConfigurationError(
                "the pruners k_order and syn_rule prune head words, so not spans, but the training "
                f"data is in {self.style} style"
            )
        if self.style == "framenet" and self.constraints.has_pairwise_constraints:
            raise ConfigurationError("of the constraints, only sense_roles applies to FrameNet")
        senses = self.lexicon.senses.values()
        if self.constraints.sense_roles and not any("roles" in sense for sense in senses):
            raise ConfigurationError(
                "for PropBank, sense_roles needs the frame files: set `vocabulary.frame_files`"
            )

    @classmethod
    def labels_of(cls, gold: Sentence) -> Iterable[str]:
        """Yield the role of each argument in `gold`."""
        for frame in gold.frames:
            # In span style the predicate's own words (`V`) are tagged too, as in AllenNLP.
            spans: Sequence[Argument] = frame.spans if gold.style == "span" else frame.arguments
            if gold.style == "dependency":
                spans = join_roles(spans)
            yield from (span.role for span in spans)

    def has_label(self, label: str) -> bool:
        return label == "V" or bool(self._role_index.get_id(label))

    def encode(
        self, vectors: Tensor, predicate_mask: Tensor, mask: Tensor, trees: Trees | None
    ) -> Tensor:
        """Append the predicate indicator to `vectors`, then run the encoders.

        Args:
            vectors: Shape (batch_size, num_words, word_dim).
            predicate_mask: Shape (batch_size, num_words). The words that the indicator marks.
            mask: Shape (batch_size, num_words). False for padding.
            trees: The input of the syntax encoder.

        Returns:
            The hidden states, of shape (batch_size, num_words, state_dim).
        """
        if self.indicator is not None:
            vectors = torch.cat([vectors, self.indicator(predicate_mask.long())], dim=-1)
        states = self.dropout(self.encoder(vectors, mask))
        if self.syntax_encoder is not None:
            syntax_states = self.syntax_encoder(states, mask, trees)
            if self.addend is not None:
                states = states + self.addend(syntax_states)
            elif self.join is not None:
                states = self.join(torch.cat([states, syntax_states], dim=-1)).relu()
            else:
                states = syntax_states
        for encoder in self.top_encoders:
            states = encoder(states, mask)
        return states

    # The first stage: predicate identification.

    def forward(self, encoded: EncodedBatch) -> PredicateScores:
        """Score each word as a predicate."""
        raise NotImplementedError

    def skip_identification(self, encoded: EncodedBatch) -> PredicateScores:
        """Replace `forward` when all predicates are given. The returned logits may be arbitrary."""
        return self(encoded)

    def loss(self, scores: PredicateScores, gold: SentenceBatch) -> Tensor:
        """Return the summed loss of predicate identification, times `predicate_weight`."""
        targets = build_gold_predicate_mask(gold, scores.loss_mask)
        loss = compute_candidate_loss(scores.logits, targets, scores.loss_mask, gold)
        return self._predicate_weight * loss

    def decode(self, scores: PredicateScores, batch: SentenceBatch) -> list[list[Frame]]:
        """Return each sentence's words with a probability above 0.5, as frames without roles."""
        probabilities = (scores.logits.float().sigmoid() / self._marked_share).clamp(max=1)
        return [
            [
                Frame(index, annotated=False, score=probability)
                for index, probability in enumerate(row)
                if probability > 0.5
            ]
            for row in (probabilities * scores.encoded.mask).tolist()
        ]

    def prune(self, scores: Any, gold: SentenceBatch | None = None) -> PredicateScores:
        """Select the candidates for the second stage. Those in `gold`, if set, are always kept."""
        return scores

    # The second stage: sense disambiguation and role labeling.

    def score_roles(self, scores: Any, predicates: Sequence[Predicate]) -> RoleScores:
        """Score the senses and roles of `predicates`, given the first stage's `scores`.

        Only the `index` of a predicate's frame is an input, and its `sense` if that is set.
        """
        raise NotImplementedError

    def role_loss(self, scores: Any, gold: Sequence[Frame]) -> Tensor:
        """Return the negative log-likelihood of the roles, summed over the `annotated` frames."""
        raise NotImplementedError

    def decode_roles(self, scores: Any) -> list[list[Argument]]:
        """Return each predicate's highest-scoring arguments that satisfy the constraints."""
        raise NotImplementedError

    def get_training_predicates(self, scores: Any, gold: SentenceBatch) -> list[Predicate]:
        """Return the predicates that the second stage trains on."""
        return get_predicates(gold)

    def get_cost_per_predicate(self, scores: Any) -> int:
        """Return the number of candidates that the second stage scores for each predicate."""
        return int(scores.encoded.mask.size(1))

    def get_allowed_role_ids(
        self, sense_scores: SenseScores, predicates: Sequence[Predicate]
    ) -> list[list[int]] | None:
        """Return the label ids that each predicate's sense allows; `None` without `sense_roles`."""
        if not self.constraints.sense_roles:
            return None
        return list(map(self._get_role_ids, self.decode_sense_names(sense_scores, predicates)))

    def decode_sense_names(
        self, sense_scores: SenseScores, predicates: Sequence[Predicate]
    ) -> list[str]:
        """Return each predicate's given sense, or else its highest-scoring one."""
        senses = self.senses.decode(sense_scores, [frame.sense for _, frame in predicates])
        return [sense.name for sense in senses]

    def _get_role_ids(self, sense: str) -> list[int]:
        # Unknown words can create any number of senses. All have the same roles and one cache key.
        key = sense if sense in self.lexicon.senses else ""
        if key not in self._role_ids_by_sense:
            self._role_ids_by_sense[key] = [
                role_id
                for role_id, role in enumerate(self.labels)
                if self.lexicon.is_role_allowed(key, role)
            ]
        return self._role_ids_by_sense[key]

    # The batch methods, which run both stages.

    def has_supervision(self, gold: Sentence) -> bool:
        return has_frames(gold)

    def validate_training_sentence(self, gold: Sentence) -> None:
        self._validate_style(gold)
        super().validate_training_sentence(gold)

    def compute_batch_loss(
        self,
        encoded: EncodedBatch,
        supervised_indices: Sequence[int],
        decoded_indices: Sequence[int],
        metrics: Metrics,
    ) -> HeadOutput:
        """Return the loss of both stages. No head reads frames, so nothing is decoded."""
        if not supervised_indices:
            return HeadOutput()
        inputs = self.select_inputs(encoded, supervised_indices)
        loss = self.normalize_loss(self._compute_training_loss(inputs), encoded.batch)
        metrics.ratios.update(inputs.ratios)
        has_predicates = any(example.gold.frames for example in inputs.batch.examples)
        has_trees_without_arcs = inputs.trees is not None and not (inputs.trees["heads"] >= 0).any()
        return HeadOutput(
            [loss], has_unused_parameters=not has_predicates or has_trees_without_arcs
        )

    def predict_batch(
        self, encoded: EncodedBatch, sentence_indices: Sequence[int], metrics: Metrics | None
    ) -> HeadOutput:
        """Predict the frames one corpus at a time, as pruner and beam metrics are per corpus."""
        indices_by_corpus: dict[str, list[int]] = {}
        for index in sentence_indices:
            corpus_name = encoded.batch.examples[index].corpus.name
            indices_by_corpus.setdefault(corpus_name, []).append(index)
        losses = []
        predictions: dict[int, list[Frame]] = {}
        for corpus_name, indices in indices_by_corpus.items():
            inputs = self.select_inputs(encoded, indices)
            for example in inputs.batch.examples:
                self._validate_style(example.gold)
            frames, loss = self._predict_frames(inputs, compute_loss=metrics is not None)
            predictions.update(zip(indices, frames, strict=True))
            if metrics is not None:
                losses.append(self.normalize_loss(loss, encoded.batch))
                metrics.ratios.update(inputs.ratios, get_metric_prefix(corpus_name))
                self._update_identification_metrics(metrics, inputs)
        return HeadOutput(losses, predictions)

    def select_inputs(self, encoded: EncodedBatch, sentence_indices: Sequence[int]) -> EncodedBatch:
        """Return the sentences at `sentence_indices`, with the syntax encoder's `trees`."""
        if self.syntax_encoder is None:
            return super().select_inputs(encoded, sentence_indices)
        tree_layer = self.reads[0]
        if tree_layer not in encoded.batch.examples[0].inputs:
            # Another head has predicted the trees.
            inputs = super().select_inputs(encoded, sentence_indices)
            trees = build_tree_tensors(inputs.layers[tree_layer], self._vocab, inputs.mask)
            return replace(inputs, trees=trees)
        inputs = self._select_sentences(encoded, sentence_indices)
        if inputs.trees is None:
            raise ConfigurationError("syntax_encoder reads trees: set the dataset reader's `trees`")
        return inputs

    def normalize_loss(self, loss: Tensor, batch: SentenceBatch) -> Tensor:
        """Weight `loss`, and divide it by the predicate or sentence count, whichever is larger."""
        predicate_count = sum(len(example.gold.frames) for example in batch.examples)
        return self.weight * loss / max(predicate_count, len(batch))

    def _validate_style(self, gold: Sentence) -> None:
        """Raise `InputError` if one of `gold` and the head has spans, and the other head words."""
        is_mismatch = (gold.style == "dependency") != (self.style == "dependency")
        if is_mismatch and any(frame.arguments for frame in gold.frames):
            raise gold.build_error(
                f"the model labels in {self.style} style, but this is {gold.style} style"
            )

    def _compute_training_loss(self, inputs: EncodedBatch) -> Tensor:
        """Return the summed loss of both stages. Every sentence in `inputs` must be annotated."""
        gold = inputs.batch.gold
        given_predicates = []
        for sentence in gold:
            is_hidden = self.hide_predicates > 0 and random.random() < self.hide_predicates
            given_predicates.append(None if is_hidden else get_predicate_indices(sentence))
        scores = self.prune(self(replace(inputs, given_predicates=given_predicates)), gold)
        loss = self.loss(scores, gold)
        predicates = self.get_training_predicates(scores, gold)
        for predicate_chunk in chunked(predicates, self._get_chunk_size(scores)):
            role_scores = self.score_roles(scores, predicate_chunk)
            loss = loss + self._compute_sense_and_role_loss(role_scores, predicate_chunk)
        return loss

    def _predict_frames(
        self, inputs: EncodedBatch, compute_loss: bool
    ) -> tuple[list[list[Frame]], Tensor]:
        """Return each sentence's frames, and the summed loss (0 without `compute_loss`)."""
        gold = inputs.batch.gold
        is_given = [indices is not None for indices in inputs.given_predicates]
        if compute_loss or not all(is_given):
            scores = self.prune(self(inputs))
        else:
            scores = self.prune(self.skip_identification(inputs))
        loss = scores.logits.new_zeros(()).float()
        if compute_loss:
            is_annotated = scores.loss_mask.new_tensor(list(map(has_frames, gold))).unsqueeze(1)
            loss = self.loss(replace(scores, loss_mask=scores.loss_mask & is_annotated), gold)
        identified = [] if all(is_given) else self.decode(scores, inputs.batch)
        predicates = [
            Predicate(index, frame)
            for index, sentence in enumerate(gold)
            for frame in (sentence.frames if is_given[index] else identified[index])
        ]

        frames: list[list[Frame]] = [[] for _ in is_given]
        for predicate_chunk in chunked(predicates, self._get_chunk_size(scores)):
            unannotated = list(map(self._remove_annotation, predicate_chunk))
            role_scores = self.score_roles(scores, unannotated)
            if compute_loss:
                loss = loss + self._compute_sense_and_role_loss(role_scores, predicate_chunk)
            given_senses = [frame.sense for _, frame in unannotated]
            senses = self.senses.decode(role_scores.senses, given_senses)
            decoded = zip(predicate_chunk, senses, self.decode_roles(role_scores), strict=True)
            for (index, frame), sense, spans in decoded:
                frames[index].append(build_frame(frame, is_given[index], sense, spans, self.style))
        return frames, loss

    def _remove_annotation(self, predicate: Predicate) -> Predicate:
        """Keep only the predicate's word index, and its sense if `senses` is `given`."""
        sense = predicate.frame.sense if self._keeps_senses else None
        return Predicate(predicate.sentence_index, Frame(predicate.frame.index, sense))

    def _compute_sense_and_role_loss(self, scores: RoleScores, gold: Sequence[Predicate]) -> Tensor:
        frames = [frame for _, frame in gold]
        sense_loss = self.senses.compute_loss(scores.senses, [frame.sense for frame in frames])
        return sense_loss + self.role_loss(scores, frames)

    def _update_identification_metrics(self, metrics: Metrics, inputs: EncodedBatch) -> None:
        """Run the first stage again with no given predicates, and score its output."""
        # New `ratios` keep this run out of the metrics of the pruner and the beams.
        inputs = replace(inputs, given_predicates=[None] * len(inputs.batch), ratios=Ratios())
        identified = self.decode(self.prune(self(inputs)), inputs.batch)
        for example, predicates in zip(inputs.batch.examples, identified, strict=True):
            if has_frames(example.gold):
                counts = count_identified_predicates(example.gold, predicates)
                metrics.found_predicates[example.corpus.name] += counts

    def _get_chunk_size(self, scores: PredicateScores) -> int:
        """Return the number of predicates that the second stage scores at once."""
        device = scores.logits.device
        max_cost = self._max_cost or scale_chunk_size(_DEFAULT_MAX_COST_ON_CPU, device)
        return max(max_cost // self.get_cost_per_predicate(scores), 1)
