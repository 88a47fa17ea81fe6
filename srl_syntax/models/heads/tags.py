"""The part-of-speech tagger, and the loss functions that word-level heads share."""

from collections.abc import Sequence
from typing import Any

import torch
from allennlp.common import Lazy
from allennlp.data import Vocabulary
from allennlp.modules import Seq2SeqEncoder
from torch import Tensor, nn

from srl_syntax.dataset_readers.fields import SentenceBatch
from srl_syntax.models.encoded import EncodedBatch
from srl_syntax.models.heads.encoder_factory import build_optional_encoder
from srl_syntax.models.heads.head import Head

# The default `ignore_index` of `cross_entropy`.
IGNORE_INDEX = -100


def pad_targets(rows: Sequence[Sequence[int]], logits: Tensor) -> Tensor:
    """Pad `rows` with `IGNORE_INDEX` to the first two axes of `logits`: (batch_size, num_words)."""
    padded_rows = [[*row, *[IGNORE_INDEX] * (logits.size(1) - len(row))] for row in rows]
    return torch.tensor(padded_rows, device=logits.device)


def sum_cross_entropy(logits: Tensor, targets: Tensor) -> Tensor:
    """Return the summed loss of `logits` (batch_size, length, num_labels) for `targets`."""
    return nn.functional.cross_entropy(
        logits.flatten(0, 1).float(), targets.flatten(), reduction="sum"
    )


@Head.register("tags")
class TagHead(Head):
    """A part-of-speech tagger, with one softmax per word.

    Args:
        encoder: An encoder for this head alone. By default it reads the backbone's embeddings.
    """

    layer = "tags"

    def __init__(
        self, vocab: Vocabulary, encoder: Lazy[Seq2SeqEncoder] | None = None, **kwargs: Any
    ) -> None:
        super().__init__(vocab, **kwargs)
        self.encoder = build_optional_encoder(encoder, vocab, self.word_dim)
        self.output = nn.Linear(self.encoder.get_output_dim(), len(self.labels))

    def forward(self, encoded: EncodedBatch) -> Tensor:
        """Return the logits, of shape (batch_size, num_words, num_labels)."""
        return self.output(self.encoder(encoded.vectors, encoded.mask))

    def loss(self, scores: Tensor, gold: SentenceBatch) -> Tensor:
        label_ids = [
            [self.ids.get(label, IGNORE_INDEX) for label in self.labels_of(sentence)]
            for sentence in gold
        ]
        return sum_cross_entropy(scores, pad_targets(label_ids, scores))

    def decode(self, scores: Tensor, batch: SentenceBatch) -> list[list[str]]:
        return [
            [self.labels[label_id] for label_id in label_ids[: len(sentence)]]
            for label_ids, sentence in zip(scores.argmax(dim=2).tolist(), batch, strict=True)
        ]

    def compare(self, gold: Any, predicted: Any) -> dict[str, tuple[float, float]]:
        """Report `tags-accuracy` as `accuracy`."""
        metrics = super().compare(gold, predicted)
        return {name.removeprefix("tags-"): counts for name, counts in metrics.items()}
