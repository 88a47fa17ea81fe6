"""A constituency parser that classifies each span (Stern et al., 2017; Joshi et al., 2018)."""

import math
from collections import Counter
from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

import torch
from allennlp.common import Lazy, Params
from allennlp.data import Vocabulary
from allennlp.modules import FeedForward, Seq2SeqEncoder
from allennlp.modules.span_extractors import SpanExtractor
from torch import Tensor, nn

from srl_syntax.data import Constituent, ConstituentTree, Sentence
from srl_syntax.dataset_readers.fields import SentenceBatch
from srl_syntax.models.encoded import EncodedBatch
from srl_syntax.models.heads.charts import (
    NO_LABEL,
    build_tree,
    enumerate_spans,
    get_categories,
    get_span_labels,
)
from srl_syntax.models.heads.encoder_factory import build_optional_encoder
from srl_syntax.models.heads.head import Head
from srl_syntax.models.heads.tags import IGNORE_INDEX, sum_cross_entropy
from srl_syntax.modules.nn.hardware import scale_chunk_size

_SPANS_PER_CHUNK = 16_000
# The prior odds against a span being a constituent.
_SPANS_PER_CONSTITUENT = 15


class SpanScores(NamedTuple):
    """The output of `ConstituentHead.forward`.

    Attributes:
        spans: Shape (batch_size, num_spans, 2). The first and last word index; -1 for padding.
        logits: Shape (batch_size, num_spans, num_labels).
    """

    spans: Tensor
    logits: Tensor


@Head.register("constituents")
class ConstituentHead(Head):
    """A constituency parser that greedily keeps the non-crossing spans with probability above 0.5.

    `bracket-f1` is the labelled bracket F1. Unlike EVALB's usual settings, it includes punctuation.

    Args:
        encoder: An encoder for this head alone. By default it reads the backbone's embeddings.
        span_extractor: Represents a span. The default takes the differences of the hidden states at
            its endpoints.
        feedforward: Hidden layers over the span representation.
    """

    layer = "constituents"
    on_request = True

    def __init__(
        self,
        vocab: Vocabulary,
        encoder: Lazy[Seq2SeqEncoder] | None = None,
        span_extractor: Lazy[SpanExtractor] | None = None,
        feedforward: Lazy[FeedForward] | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        self.encoder = build_optional_encoder(encoder, vocab, self.word_dim)
        if span_extractor is None:
            span_extractor = Lazy(SpanExtractor, Params({"type": "bidirectional_endpoint"}))
        self.span_extractor = span_extractor.construct(input_dim=self.encoder.get_output_dim())
        span_dim = self.span_extractor.get_output_dim()
        self.feedforward = feedforward.construct(input_dim=span_dim) if feedforward else None
        hidden_dim = self.feedforward.get_output_dim() if self.feedforward else span_dim
        self.output = nn.Linear(hidden_dim, len(self.labels))
        # Few spans are constituents. Without this prior, the initial loss dominates other heads'.
        null_bias = math.log(_SPANS_PER_CONSTITUENT * len(self.labels))
        self.output.bias.data[self.ids[NO_LABEL]] += null_bias

    @classmethod
    def labels_of(cls, gold: Sentence) -> Iterable[str]:
        """Return the null label and the chart label of each constituent."""
        return (NO_LABEL, *get_span_labels(gold.constituents).values()) if gold.constituents else ()

    def get_label_set(self) -> Collection[str]:
        return get_categories(self.labels)

    def forward(self, encoded: EncodedBatch) -> SpanScores:
        states = self.encoder(encoded.vectors, encoded.mask)
        sentence_spans = list(map(enumerate_spans, encoded.mask.sum(1).tolist()))
        spans = nn.utils.rnn.pad_sequence(sentence_spans, batch_first=True, padding_value=-1)
        spans = spans.to(states.device)
        chunk_size = max(scale_chunk_size(_SPANS_PER_CHUNK, states.device) // len(spans), 1)
        logits = []
        for span_chunk in spans.split(chunk_size, dim=1):
            span_mask = span_chunk[..., 0] >= 0
            # AllenNLP creates some tensors on the default device.
            with torch.device(states.device):
                vectors = self.span_extractor(states, span_chunk, encoded.mask, span_mask)
            logits.append(self.output(self.feedforward(vectors) if self.feedforward else vectors))
        return SpanScores(spans, torch.cat(logits, dim=1))

    def loss(self, scores: SpanScores, gold: SentenceBatch) -> Tensor:
        max_length = max(map(len, gold))
        null_id = self.ids[NO_LABEL]
        # Shape: (batch_size, first word, last word)
        charts = torch.full((len(gold), max_length, max_length), null_id, device="cpu")
        for chart, sentence in zip(charts.numpy(), gold, strict=True):
            assert sentence.constituents is not None
            for span, label in get_span_labels(sentence.constituents).items():
                chart[span] = self.ids.get(label, null_id)
        start_indices, end_indices = scores.spans.unbind(2)
        sentence_indices = torch.arange(len(gold), device=start_indices.device).unsqueeze(1)
        targets = charts.to(start_indices.device)[sentence_indices, start_indices, end_indices]
        return sum_cross_entropy(
            scores.logits, targets.masked_fill(start_indices < 0, IGNORE_INDEX)
        )

    def decode(self, scores: SpanScores, batch: SentenceBatch) -> list[ConstituentTree]:
        rows = zip(scores.spans, scores.logits.float().softmax(dim=2), map(len, batch), strict=True)
        return [self._decode_tree(*row) for row in rows]

    def _decode_tree(self, spans: Tensor, probabilities: Tensor, length: int) -> ConstituentTree:
        """Decode one sentence, taking the spans in ascending probability of the null label."""
        null_id = self.ids[NO_LABEL]
        keep_mask = (spans[:, 0] >= 0) & (probabilities[:, null_id] < 0.5)
        order = probabilities[keep_mask, null_id].argsort(stable=True)
        label_probabilities = probabilities[keep_mask][order]
        label_probabilities[:, null_id] = 0
        label_ids = label_probabilities.argmax(1).tolist()
        constituents = (
            Constituent(self.labels[label_id], start, last + 1)
            for label_id, (start, last) in zip(
                label_ids, spans[keep_mask][order].tolist(), strict=True
            )
        )
        return build_tree(constituents, length)

    def compare(
        self, gold: ConstituentTree, predicted: ConstituentTree
    ) -> dict[str, tuple[float, float]]:
        gold_brackets = Counter(gold.brackets)
        predicted_brackets = Counter(predicted.brackets)
        correct_count = (gold_brackets & predicted_brackets).total()
        total_count = gold_brackets.total() + predicted_brackets.total()
        return {"bracket-f1": (2 * correct_count, total_count)}
