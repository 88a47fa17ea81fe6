"""`SrlModel`, the AllenNLP model that holds a backbone and its heads."""

import copy
from collections.abc import Collection, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from os import PathLike
from typing import Any, ClassVar, Self, cast

import torch
from allennlp.common import Lazy, Params
from allennlp.common.checks import ConfigurationError
from allennlp.data import Batch, Instance, TextFieldTensors, Vocabulary
from allennlp.models import Model
from allennlp.nn import InitializerApplicator
from allennlp.nn.util import move_to_device
from torch import Tensor, nn

from srl_syntax.common.archival import quantized_weights
from srl_syntax.common.archival.assets import get_precision_cost
from srl_syntax.data import Sentence
from srl_syntax.dataset_readers.fields import SentenceBatch
from srl_syntax.models import migrations, weight_transfer
from srl_syntax.models.backbone import Backbone
from srl_syntax.models.batch_runner import BatchRunner, ModelInputs
from srl_syntax.models.configs import ModelConfig
from srl_syntax.models.distillation import FeatureDistillation
from srl_syntax.models.heads.frames import FrameHead
from srl_syntax.models.heads.head import FRAMES_LAYER, Head
from srl_syntax.models.metrics.accumulators import Metrics
from srl_syntax.models.routing import Router
from srl_syntax.models.source_model import load_source_model
from srl_syntax.modules.nn.precision import TrainingPrecision, check_precision, get_fast_precisions
from srl_syntax.modules.seq2seq_encoders.syntax_encoder import Trees

# The precision `auto` selects int8 only if that lowers F1 by less than this many points.
_MAX_INT8_F1_DROP = 0.3


@Model.register("srl_model")
class SrlModel(Model):
    """Runs the backbone once, then each head after those whose layers it reads.

    A config has the keys of the backbone and of the first head beside these: see `ModelConfig`.

    Args:
        vocab: The vocabulary, with each head's labels and lexicon.
        backbone: Embeds the words.
        heads: The heads by name. Results have the frames of the first SRL head by default.
        predicates: `given` keeps the predicates of annotated input; `found` always predicts them.
        training_precision: `fp32`, `bf16` for mixed precision, or `auto` for `bf16` where that is
            fast.
        start_from: The source model for fine-tuning, whose weights initialize this one.
        imitation: If set, adds a feature distillation loss. Unless it names a `teacher`, the
            backbone is newly initialized and `start_from` is the teacher.
        initializer: Initializes the parameters, before those of `start_from` are copied.

    Attributes:
        frame_heads: The SRL heads, by name.
        layer_heads: The other heads, by the layer that each predicts.
        ordered_heads: All heads, each after those whose layers it reads.
    """

    default_predictor = "srl_syntax"
    # Set by the subclasses whose registered name implies the type of the first head.
    first_head_type: ClassVar[str | None] = None
    archive_version: Tensor

    def __init__(
        self,
        vocab: Vocabulary,
        backbone: Backbone,
        heads: dict[str, Lazy[Head]],
        predicates: str = "given",
        training_precision: str = "fp32",
        start_from: str | None = None,
        imitation: Lazy[FeatureDistillation] | None = None,
        initializer: InitializerApplicator | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        if predicates not in ("given", "found"):
            raise ConfigurationError(f"predicates must be given or found, got {predicates!r}")
        self.keeps_predicates = predicates == "given"
        self._training_precision = TrainingPrecision(training_precision)
        self.backbone = backbone
        heads_by_name = {
            name: head.construct(name=name, word_dim=backbone.dim) for name, head in heads.items()
        }
        self.heads = nn.ModuleDict(heads_by_name)
        self.frame_heads, self.layer_heads = _partition_heads(heads_by_name)
        self.ordered_heads = _sort_heads(heads_by_name, self.layer_heads)
        self.router = Router(self.frame_heads)
        self._metrics = Metrics()
        version = torch.tensor(migrations.ARCHIVE_VERSION, device=next(self.parameters()).device)
        self.register_buffer("archive_version", version)
        self.register_load_state_dict_pre_hook(_upgrade_state_dict)
        if initializer is not None:
            initializer(self)
        self.imitation: FeatureDistillation | None = None
        if start_from is not None:
            source_model = load_source_model(start_from)
            weight_transfer.transfer_layer_head_weights(source_model.heads, self.layer_heads)
            weight_transfer.transfer_frame_head_weights(source_model.frame_heads, self.frame_heads)
            if imitation is not None:
                self.imitation = imitation.construct(source_model=source_model)
            if self.imitation is None or self.imitation.keeps_backbone:
                weight_transfer.transfer_backbone_weights(source_model.backbone, self.backbone)

    @classmethod
    def from_params(cls, params: Params, *arguments: Any, **extras: Any) -> Self:
        """Construct a model from the flat `model` config."""
        config = ModelConfig.from_flat_dict(params.as_dict(quiet=True), cls.first_head_type)
        migrations.upgrade_vocabulary(extras["vocab"], next(iter(config.heads)))
        nested_config = {**config.model_options, "backbone": config.backbone, "heads": config.heads}
        extras |= {"constructor_to_call": cls, "constructor_to_inspect": SrlModel.__init__}
        return super().from_params(Params(nested_config), **extras)

    @classmethod
    def _load(cls, config: Params, serialization_dir: str | PathLike[str], *args: Any) -> Model:
        # An archive has all its weights, and its source model may no longer exist.
        config["model"].pop("start_from", None)
        return super()._load(config, serialization_dir, *args)

    @property
    def device(self) -> torch.device:
        return self.archive_version.device

    def with_precision(self, precision: str) -> Self:
        """Return a shallow copy whose pretrained encoder runs at `precision`."""
        check_precision(precision)
        is_int8_accurate = get_precision_cost(self.vocab, "int8") < _MAX_INT8_F1_DROP
        if precision == "auto" and is_int8_accurate and "int8" in get_fast_precisions(self.device):
            precision = "int8"
        model = copy.copy(self)
        model._modules = {**self._modules, "backbone": self.backbone.with_precision(precision)}
        return model

    def forward(
        self,
        sentences: SentenceBatch,
        tokens: TextFieldTensors | None = None,
        trees: Trees | None = None,
    ) -> dict[str, Any]:
        """Return the `loss`. In evaluation mode, also update the metrics and return `labelled`.

        `labelled` has the sentences with their predictions. See `ModelInputs` for the arguments.
        """
        inputs = ModelInputs(sentences, tokens, trees)
        runner = BatchRunner(self.backbone, self.ordered_heads, self.device)
        if self.training:
            with self._training_precision.autocast(self):
                loss = runner.compute_loss(inputs, self.router, self.imitation, self._metrics)
            return {"loss": loss}
        frame_heads = [self.router.route_example(example) for example in sentences.examples]
        loss, labelled = runner.predict(inputs, frame_heads, self.keeps_predicates, self._metrics)
        return {"loss": loss, "labelled": sentences.replace_sentences(labelled)}

    @torch.no_grad()
    def label(self, instances: Sequence[Instance], heads: Collection[str]) -> list[Sentence]:
        """Label `instances` as one batch. This changes no state, so it is thread-safe.

        Args:
            instances: The dataset reader's instances.
            heads: The names of the heads to run, of which at most one is an SRL head. The heads
                that predict their input layers also run.
        """
        batch = Batch(instances)
        batch.index_instances(self.vocab)
        inputs = ModelInputs(**move_to_device(batch.as_tensor_dict(), self.device))
        required_heads = self._get_required_heads(heads, inputs.supplied_layers)
        frame_head = next((head for head in self.frame_heads.values() if head.name in heads), None)
        runner = BatchRunner(self.backbone, required_heads, self.device)
        _, labelled = runner.predict(inputs, [frame_head] * len(instances), self.keeps_predicates)
        return labelled

    def _get_required_heads(
        self, head_names: Collection[str], supplied_layers: Collection[str]
    ) -> list[Head]:
        """Return the named heads and those that must predict their inputs, in execution order."""
        required_names = set(head_names)
        for head in reversed(self.ordered_heads):
            if head.name not in required_names:
                continue
            for layer in head.reads:
                if layer in self.layer_heads and layer not in supplied_layers:
                    required_names.add(self.layer_heads[layer].name)
        return [head for head in self.ordered_heads if head.name in required_names]

    def has_no_predicate(self, sentence: Sentence) -> bool:
        """Return whether `sentence` is given with no predicate, so that SRL heads can skip it."""
        return self.keeps_predicates and sentence.annotated and not sentence.frames

    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        """Return the accumulated metrics. Only validation has F1 and accuracy, not training."""
        return self._metrics.get_values(reset)


def _partition_heads(heads: Mapping[str, Head]) -> tuple[dict[str, FrameHead], dict[str, Head]]:
    """Return the SRL heads by name, and the other heads by layer."""
    frame_heads: dict[str, FrameHead] = {}
    layer_heads: dict[str, Head] = {}
    for name, head in heads.items():
        if head.layer == FRAMES_LAYER:
            frame_heads[name] = cast(FrameHead, head)
        elif head.layer in layer_heads:
            raise ConfigurationError(
                f"the heads {layer_heads[head.layer].name} and {name} both predict {head.layer}, "
                "but only frames can have several heads"
            )
        else:
            layer_heads[head.layer] = head
    return frame_heads, layer_heads


def _sort_heads(heads: Mapping[str, Head], layer_heads: Mapping[str, Head]) -> list[Head]:
    """Sort `heads` topologically, so that each follows the `layer_heads` whose layers it reads."""
    dependencies = {
        name: [layer_heads[layer].name for layer in head.reads if layer in layer_heads]
        for name, head in heads.items()
    }
    try:
        return [heads[name] for name in TopologicalSorter(dependencies).static_order()]
    except CycleError as error:
        cycle = " -> ".join(error.args[1])
        raise ConfigurationError(f"heads read each other's layers in a cycle: {cycle}") from None


def _upgrade_state_dict(model: Any, state: dict[str, Tensor], prefix: str, *args: Any) -> None:
    """Dequantize an archive's `state` and upgrade its format, before `load_state_dict`."""
    if prefix:
        # The model is a submodule, as in distributed training, so `state` is not an archive's.
        return
    model_state = model.state_dict()
    quantized_weights.dequantize_state_dict(state, model_state)
    migrations.upgrade_weights(state, next(iter(model.heads)), model_state)
