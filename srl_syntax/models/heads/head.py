"""The base class of all heads."""

import difflib
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

import torch
from allennlp.common import Registrable
from allennlp.common.checks import ConfigurationError
from allennlp.common.from_params import infer_params
from allennlp.data import Vocabulary
from torch import Tensor, nn

from srl_syntax.data import Sentence
from srl_syntax.dataset_readers.fields import SentenceBatch, SentenceExample
from srl_syntax.models.encoded import EncodedBatch
from srl_syntax.models.metrics.accumulators import Metrics, Ratios, get_metric_prefix

# The layer of SRL heads. It is the only layer that can have several heads in one model.
FRAMES_LAYER = "frames"
# The constructor parameters that are not config keys.
_SUPPLIED_PARAMETERS = ("self", "vocab", "name", "word_dim")


def get_label_namespace(head_name: str) -> str:
    """Return the namespace of a head's labels. It has no padding or unknown token."""
    return f"{head_name}_labels"


@dataclass(frozen=True)
class HeadOutput:
    """The result of running one head on a batch.

    Attributes:
        losses: Scalar loss terms, already weighted and normalized.
        predictions: The predicted value of the head's layer, by sentence index in the batch.
        has_unused_parameters: Whether `losses` may give some parameter of the head no gradient.
    """

    losses: Sequence[Tensor] = ()
    predictions: Mapping[int, Any] = field(default_factory=dict)
    has_unused_parameters: bool = False


class Head(nn.Module, Registrable):
    """Predicts one layer of a sentence. A subclass implements `forward`, `loss` and `decode`.

    The model calls `compute_batch_loss` and `predict_batch`, which call those three methods. `loss`
    receives only sentences that have the layer, and no method receives an empty sentence.

    Args:
        vocab: The vocabulary, which the model supplies.
        name: The head's name, which the model supplies.
        word_dim: The size of the backbone's embeddings, which the model supplies.
        weight: Multiplies this head's loss, which is a mean over words or over predicates.

    Attributes:
        layer: The field of `Sentence` that the head predicts.
        reads: The layers that `forward` needs in `EncodedBatch.layers`. The dataset reader or
            another head supplies them.
        on_request: Whether labelling skips the head unless a caller or a head needs its layer.
        labels: The labels that `labels_of` returned for the training data.
        ids: The index of each label in `labels`.
    """

    layer: ClassVar[str]
    on_request: ClassVar[bool] = False

    def __init__(
        self,
        vocab: Vocabulary,
        name: str,
        word_dim: int,
        weight: float = 1.0,
        **unknown_keys: Any,
    ) -> None:
        super().__init__()
        # AllenNLP passes any unrecognized config key on to a constructor that takes `**kwargs`.
        if unknown_keys:
            raise ConfigurationError(self._format_unknown_keys_error(name, unknown_keys))
        if weight < 0:
            raise ConfigurationError(f"weight of the head {name} must be at least 0, got {weight}")
        self.name = name
        self.word_dim = word_dim
        self.weight = weight
        self.reads: Sequence[str] = ()
        self.ids = vocab.get_token_to_index_vocabulary(get_label_namespace(name))
        self.labels = list(self.ids)
        if not self.labels:
            raise ConfigurationError(
                f"the head {name} has no labels: the training data has no {self.layer}"
            )

    @classmethod
    def _format_unknown_keys_error(cls, head_name: str, unknown_keys: Iterable[str]) -> str:
        """Return a message that names each of `unknown_keys`, with the most similar valid key."""
        valid_keys = [
            key
            for key, parameter in infer_params(cls).items()
            if key not in _SUPPLIED_PARAMETERS and parameter.kind is not parameter.VAR_KEYWORD
        ]
        descriptions = []
        for key in unknown_keys:
            matches = difflib.get_close_matches(key, valid_keys, n=1, cutoff=0.75)
            descriptions.append(
                f"`{key}` (did you mean `{matches[0]}`?)" if matches else f"`{key}`"
            )
        return (
            f"unknown key in the config of the model or of its head {head_name} ({cls.__name__}): "
            f"{', '.join(descriptions)}"
        )

    # The methods that a subclass implements.

    def forward(self, encoded: EncodedBatch) -> Any:
        """Return the scores, in any form that `loss` and `decode` accept."""
        raise NotImplementedError

    def loss(self, scores: Any, gold: SentenceBatch) -> Tensor:
        """Return the negative log-likelihood of `gold`, summed over the batch."""
        raise NotImplementedError

    def decode(self, scores: Any, batch: SentenceBatch) -> list[Any]:
        """Return the predicted value of the layer for each sentence in `batch`."""
        raise NotImplementedError

    # Labels and metrics. The defaults suit a layer that has one label per word.

    @classmethod
    def labels_of(cls, gold: Sentence) -> Iterable[str]:
        """Return the target labels of `gold`, a sentence that has this head's layer."""
        return getattr(gold, cls.layer)

    def has_label(self, label: str) -> bool:
        """Return whether the head can predict `label`."""
        return label in self.ids

    def get_label_set(self) -> Collection[str]:
        """Return the tags, relations or categories that the head predicts, for `Parser.labels`."""
        return self.labels

    def compare(self, gold: Any, predicted: Any) -> dict[str, tuple[float, float]]:
        """Return each metric's numerator and denominator for one sentence's values of the layer."""
        correct_count = sum(
            expected == label for expected, label in zip(gold, predicted, strict=True)
        )
        return {f"{self.name}-accuracy": (correct_count, len(gold))}

    def get_transfer_indices(self, key: str, old_size: int, new_size: int) -> Sequence[int]:
        """Return the new index of each source model entry on an axis that new labels have expanded.

        Args:
            key: The state-dict key of the weight, relative to the head.
            old_size: The size of the axis in the source model.
            new_size: Its size in this model.
        """
        return range(old_size)

    # The batch methods, which the model calls.

    def has_supervision(self, gold: Sentence) -> bool:
        """Return whether `gold` is annotated with this head's layer."""
        return bool(getattr(gold, self.layer))

    def validate_training_sentence(self, gold: Sentence) -> None:
        """Raise `InputError` if `gold` has a label that is not in the head's vocabulary."""
        for label in set(self.labels_of(gold)):
            if not self.has_label(label):
                raise gold.build_error(
                    f"the head {self.name} cannot learn {label}, which is not in its vocabulary; "
                    "to add labels to a model, use `start_from`"
                )

    def compute_batch_loss(
        self,
        encoded: EncodedBatch,
        supervised_indices: Sequence[int],
        decoded_indices: Sequence[int],
        metrics: Metrics,
    ) -> HeadOutput:
        """Run the head on a training batch.

        Args:
            encoded: The whole batch.
            supervised_indices: The sentences that contribute to the loss.
            decoded_indices: The sentences for which another head needs this head's predictions.
            metrics: Receives any training metrics.
        """
        return self._decode_and_compute_loss(encoded, decoded_indices, supervised_indices)

    def predict_batch(
        self, encoded: EncodedBatch, sentence_indices: Sequence[int], metrics: Metrics | None
    ) -> HeadOutput:
        """Predict the head's layer.

        Args:
            encoded: The whole batch.
            sentence_indices: The sentences to label.
            metrics: If set, the annotated sentences are scored into it, and their loss is returned.
        """
        if metrics is None:
            return self._decode_and_compute_loss(encoded, sentence_indices, [])
        examples = encoded.batch.examples
        supervised_indices = [
            index for index in sentence_indices if self.has_supervision(examples[index].gold)
        ]
        output = self._decode_and_compute_loss(encoded, sentence_indices, supervised_indices)
        for index in supervised_indices:
            self._update_metrics(metrics, examples[index], output.predictions[index])
        return output

    def select_inputs(self, encoded: EncodedBatch, sentence_indices: Sequence[int]) -> EncodedBatch:
        """Return the input of `forward`: the sentences at `sentence_indices`, without `trees`."""
        return self._select_sentences(replace(encoded, trees=None), sentence_indices)

    def normalize_loss(self, loss: Tensor, batch: SentenceBatch) -> Tensor:
        """Weight a summed `loss`, and divide it by the word count of the whole `batch`.

        The divisor does not depend on how many of the sentences supervise this head.
        """
        return self.weight * loss / sum(map(len, batch))

    def _select_sentences(
        self, encoded: EncodedBatch, sentence_indices: Sequence[int]
    ) -> EncodedBatch:
        """Select sentences, keep only the layers in `reads`, and start new `ratios`."""
        for layer in self.reads:
            if layer not in encoded.layers:
                raise ConfigurationError(
                    f"the head {self.name} reads {layer}, which no other head predicts: set the "
                    "dataset reader's `trees`, or for a pruner its `pruner_trees`"
                )
        layers = {layer: encoded.layers[layer] for layer in self.reads}
        return replace(encoded, layers=layers, ratios=Ratios()).select(sentence_indices)

    def _decode_and_compute_loss(
        self,
        encoded: EncodedBatch,
        decoded_indices: Sequence[int],
        supervised_indices: Sequence[int],
    ) -> HeadOutput:
        """Decode one subset and compute the loss of another. Equal subsets share one `forward`."""
        predictions = {}
        losses = []
        if decoded_indices:
            inputs = self.select_inputs(encoded, decoded_indices)
            scores = self(inputs)
            with torch.no_grad():
                values = self.decode(scores, inputs.batch)
            predictions = dict(zip(decoded_indices, values, strict=True))
        if supervised_indices:
            if supervised_indices != decoded_indices:
                inputs = self.select_inputs(encoded, supervised_indices)
                scores = self(inputs)
            losses.append(self.normalize_loss(self.loss(scores, inputs.batch.gold), encoded.batch))
        return HeadOutput(losses, predictions)

    def _update_metrics(self, metrics: Metrics, example: SentenceExample, predicted: Any) -> None:
        """Update `metrics` from `predicted`, unless the reference layer is itself predicted."""
        if example.gold.get_origin(self.layer) == "predicted":
            return
        prefix = get_metric_prefix(example.corpus.name)
        for name, counts in self.compare(getattr(example.gold, self.layer), predicted).items():
            metrics.ratios.add(prefix + name, *counts)
