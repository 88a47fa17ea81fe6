"""Running one batch through a backbone and its heads, for training or for prediction."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import torch
from allennlp.data import TextFieldTensors
from torch import Tensor

from srl_syntax.data import Sentence
from srl_syntax.dataset_readers.fields import SentenceBatch, SentenceExample
from srl_syntax.models.backbone import Backbone
from srl_syntax.models.distillation import FeatureDistillation
from srl_syntax.models.encoded import EncodedBatch
from srl_syntax.models.heads.frames import FrameHead
from srl_syntax.models.heads.head import FRAMES_LAYER, Head
from srl_syntax.models.heads.predicates import get_predicate_indices
from srl_syntax.models.metrics.accumulators import Metrics
from srl_syntax.models.metrics.srl_metrics import update_frame_metrics
from srl_syntax.models.routing import Router
from srl_syntax.modules.nn.hardware import disable_tf32
from srl_syntax.modules.seq2seq_encoders.syntax_encoder import Trees
from srl_syntax.syntax.lemmas import correct_lemma


@dataclass(frozen=True)
class ModelInputs:
    """One batch as the data loader gives it.

    Attributes:
        sentences: The sentences, with their gold annotation.
        tokens: The input of the backbone's `text_field_embedder`.
        trees: The trees that the dataset reader supplies for a syntax encoder.
    """

    sentences: SentenceBatch
    tokens: TextFieldTensors | None = None
    trees: Trees | None = None

    @property
    def supplied_layers(self) -> Collection[str]:
        """The layers that the dataset reader supplies as input, so that no head must."""
        return self.sentences.examples[0].inputs


@dataclass(frozen=True)
class BatchRunner:
    """Runs the backbone once, then each head. It keeps no state between calls.

    Attributes:
        backbone: Embeds the words.
        heads: The heads to run, each after those whose layers it reads.
        device: The device of the backbone and the heads.
    """

    backbone: Backbone
    heads: Sequence[Head]
    device: torch.device

    def compute_loss(
        self,
        inputs: ModelInputs,
        router: Router,
        distillation: FeatureDistillation | None,
        metrics: Metrics,
    ) -> Tensor:
        """Return the training loss. Each head trains on the sentences that have its layer.

        Args:
            inputs: The batch.
            router: Selects the sentences that supervise each head.
            distillation: If set, its loss is added for the corpora that set `imitate`.
            metrics: Receives the metrics of the pruners.
        """
        sentences = inputs.sentences
        supervised_indices = {
            head.name: router.get_supervised_indices(head, sentences) for head in self.heads
        }
        all_supervised_indices = sorted(set().union(*supervised_indices.values()))
        distilled_indices = _get_distilled_indices(sentences) if distillation else []
        has_unused_parameters = not all(supervised_indices.values())
        losses = [torch.zeros((), device=self.device)]

        if all_supervised_indices or distilled_indices:
            encoded = self._encode(inputs, {*all_supervised_indices, *distilled_indices})
            intermediate_layers = self._get_intermediate_layers(inputs)
            for head in self.heads:
                is_intermediate = head.layer in intermediate_layers
                decoded_indices = all_supervised_indices if is_intermediate else []
                output = head.compute_batch_loss(
                    encoded, supervised_indices[head.name], decoded_indices, metrics
                )
                losses += output.losses
                has_unused_parameters |= output.has_unused_parameters
                if is_intermediate:
                    encoded = encoded.add_layer(head.layer, output.predictions)
            if distillation and distilled_indices:
                losses.append(_compute_distillation_loss(distillation, encoded, distilled_indices))

        if has_unused_parameters:
            # Distributed training waits for the gradient of every parameter.
            losses += [0 * parameter.sum() for parameter in self._get_trainable_parameters()]
        return torch.stack(losses).sum()

    def predict(
        self,
        inputs: ModelInputs,
        frame_heads: Sequence[FrameHead | None],
        keep_predicates: bool,
        metrics: Metrics | None = None,
    ) -> tuple[Tensor, list[Sentence]]:
        """Return the loss, and the sentences with the predictions of all heads.

        Args:
            inputs: The batch.
            frame_heads: For each sentence, the SRL head that labels it, if any.
            keep_predicates: Whether an annotated sentence keeps its predicates.
            metrics: If set, the predictions are scored into it. Otherwise the loss is 0.
        """
        sentences = inputs.sentences
        losses = [torch.zeros((), device=self.device)]
        # For each sentence, the predicted value of each layer.
        predictions: defaultdict[int, dict[str, Any]] = defaultdict(dict)
        nonempty_indices = [index for index, sentence in enumerate(sentences) if len(sentence)]

        if nonempty_indices:
            with disable_tf32(self.device):
                encoded = self._encode(inputs, set(nonempty_indices))
                given_predicates = _get_given_predicates(sentences, keep_predicates)
                encoded = replace(encoded, given_predicates=given_predicates)
                intermediate_layers = self._get_intermediate_layers(inputs)
                for head in self.heads:
                    indices = nonempty_indices
                    if head.layer == FRAMES_LAYER:
                        indices = [index for index in indices if frame_heads[index] is head]
                    output = head.predict_batch(encoded, indices, metrics)
                    losses += output.losses
                    for index, value in output.predictions.items():
                        predictions[index][head.layer] = value
                    if head.layer in intermediate_layers:
                        encoded = encoded.add_layer(head.layer, output.predictions)

        labelled_sentences = []
        for index, example in enumerate(sentences.examples):
            frame_head = frame_heads[index]
            labelled = _add_predictions(example, predictions[index], frame_head, keep_predicates)
            if metrics is not None and frame_head is not None and example.gold.annotated:
                update_frame_metrics(metrics, frame_head, example, labelled)
            labelled_sentences.append(labelled)
        return torch.stack(losses).sum(), labelled_sentences

    def _encode(self, inputs: ModelInputs, sentence_indices: Collection[int]) -> EncodedBatch:
        """Run the backbone. Its pretrained encoder skips the sentences at other indices."""
        sentences = inputs.sentences
        lengths = list(map(len, sentences))
        word_indices = torch.arange(max(lengths), device=self.device)
        mask = word_indices < torch.tensor(lengths, device=self.device).unsqueeze(1)
        words = [
            sentence.words if index in sentence_indices else ()
            for index, sentence in enumerate(sentences)
        ]
        vectors = self.backbone(inputs.tokens, words, mask.size(1))
        layers = {
            layer: [getattr(sentence, layer) for sentence in sentences]
            for layer in self._get_input_layers().intersection(inputs.supplied_layers)
        }
        embed_marked = self.backbone.embed_marked
        return EncodedBatch(vectors, mask, sentences, embed_marked, layers, inputs.trees)

    def _get_input_layers(self) -> set[str]:
        return {layer for head in self.heads for layer in head.reads}

    def _get_intermediate_layers(self, inputs: ModelInputs) -> set[str]:
        """Return the layers that a head reads and another head must predict. Frames never are."""
        return self._get_input_layers().difference(inputs.supplied_layers, [FRAMES_LAYER])

    def _get_trainable_parameters(self) -> Iterable[Tensor]:
        for module in (self.backbone, *self.heads):
            yield from (parameter for parameter in module.parameters() if parameter.requires_grad)


def _get_distilled_indices(sentences: SentenceBatch) -> list[int]:
    """Return the indices of the non-empty sentences whose corpus sets `imitate`."""
    return [
        index
        for index, example in enumerate(sentences.examples)
        if example.corpus.imitate and len(example.sentence)
    ]


def _compute_distillation_loss(
    distillation: FeatureDistillation, encoded: EncodedBatch, sentence_indices: Sequence[int]
) -> Tensor:
    """Return the loss at `sentence_indices`, divided by the word count of the whole batch."""
    selected = encoded.select(sentence_indices)
    words = [sentence.words for sentence in selected.batch]
    loss = distillation.compute_loss(selected.vectors[selected.mask], words)
    return loss / sum(map(len, encoded.batch))


def _get_given_predicates(
    sentences: SentenceBatch, keep_predicates: bool
) -> list[list[int] | None]:
    """Return each sentence's predicate indices, or `None` if the model must identify them."""
    return [
        get_predicate_indices(example.gold) if keep_predicates and example.gold.annotated else None
        for example in sentences.examples
    ]


def _add_predictions(
    example: SentenceExample,
    predictions: dict[str, Any],
    frame_head: FrameHead | None,
    keep_predicates: bool,
) -> Sentence:
    """Return the sentence of `example` with `predictions`, which has a value for each layer."""
    sentence = example.sentence
    layers = dict(predictions)
    frames = tuple(layers.pop(FRAMES_LAYER, ()))
    if example.language == "en" and layers.get("tags") and layers.get("lemmas"):
        senses = {frame.index: frame.sense for frame in frames}
        columns = zip(sentence.words, layers["tags"], layers["lemmas"], strict=True)
        layers["lemmas"] = [
            correct_lemma(word, tag, lemma, senses.get(index))
            for index, (word, tag, lemma) in enumerate(columns)
        ]
    if layers:
        sentence = sentence.replace_layers(layers, dict.fromkeys(layers, "predicted"))
    if frame_head is None:
        return sentence
    has_given_predicates = keep_predicates and sentence.annotated
    return replace(
        sentence,
        frames=frames,
        style=frame_head.style,
        annotated=True,
        all_predicates=sentence.all_predicates or not has_given_predicates,
    )
