"""Splitting the flat `model` config into the keys of the model, the backbone and each head."""

import copy
import inspect
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from allennlp.common.checks import ConfigurationError

from srl_syntax.models.backbone import Backbone
from srl_syntax.models.heads import constituents, dependencies, graph, lemmas, sequence, tags, tree
from srl_syntax.models.heads.frames import FrameHead
from srl_syntax.models.heads.head import FRAMES_LAYER, Head

Config = dict[str, Any]

# The type of the first head, for each registered model type that implies one.
FIRST_HEAD_TYPES = {
    "srl_sequence": "sequence",
    "srl_tree": "tree",
    "srl_graph": "graph",
    "srl_tagger": "tags",
    "srl_biaffine_parser": "dependencies",
    "srl_constituency_parser": "constituents",
}
# Importing these modules registers their heads.
_HEAD_MODULES = constituents, dependencies, graph, lemmas, sequence, tags, tree
_MODEL_KEYS = (
    "predicates",
    "training_precision",
    "start_from",
    "imitation",
    "initializer",
    "regularizer",
)
_BACKBONE_KEYS = tuple(inspect.signature(Backbone).parameters)
_DEFAULT_FRAME_HEAD_DROPOUT = inspect.signature(FrameHead).parameters["dropout"].default


def resolve_head_class(head_config: Mapping[str, Any]) -> type[Head]:
    """Return the class that is registered under the `type` of `head_config`."""
    if "type" not in head_config:
        raise ConfigurationError(
            f"a head needs a `type`: one of {', '.join(Head.list_available())}"
        )
    return Head.resolve_class_name(head_config["type"])[0]


@dataclass
class ModelConfig:
    """The `model` config, split by the class that each key configures.

    Attributes:
        model_options: The keys of `SrlModel` itself.
        backbone: The keys of `Backbone`.
        heads: Each head's config, by head name. The first head comes first.
    """

    model_options: Config
    backbone: Config
    heads: dict[str, Config]

    @classmethod
    def from_flat_dict(
        cls, config: Mapping[str, Any], default_head_type: str | None = None
    ) -> Self:
        """Split `config`. A key of neither the model nor the backbone belongs to the first head.

        The first head is named after its layer. Its type is the key `head`, or else follows from
        the model's `type`, or else is `default_head_type`. The other heads are under `heads`.
        """
        remaining = copy.deepcopy(dict(config))
        implied_head_type = FIRST_HEAD_TYPES.get(remaining.pop("type", ""), default_head_type)
        head_type = remaining.pop("head", None) or implied_head_type
        model_options = {key: remaining.pop(key) for key in _MODEL_KEYS if key in remaining}
        backbone = {key: remaining.pop(key) for key in _BACKBONE_KEYS if key in remaining}
        head_configs = remaining.pop("heads", None) or {}
        other_heads = {name: head for name, head in sorted(head_configs.items()) if head}
        if head_type is None:
            raise ConfigurationError("srl_model needs `head`, the type of its first head")
        first_head = remaining | {"type": head_type}
        first_name = resolve_head_class(first_head).layer
        if first_name in other_heads:
            raise ConfigurationError(
                f"model.heads.{first_name} has the name of the first head; set that head's keys "
                "directly under `model`"
            )
        if first_name == FRAMES_LAYER:
            dropout = first_head.get("dropout", _DEFAULT_FRAME_HEAD_DROPOUT)
            backbone.setdefault("input_dropout", dropout)
        return cls(model_options, backbone, {first_name: first_head, **other_heads})

    def to_flat_dict(self) -> Config:
        """Return the flat `model` config. This is the inverse of `from_flat_dict`."""
        (_, first_head), *other_heads = self.heads.items()
        model_types = {head_type: model_type for model_type, head_type in FIRST_HEAD_TYPES.items()}
        config = first_head | self.backbone | self.model_options
        if first_head["type"] in model_types:
            config["type"] = model_types[first_head["type"]]
        else:
            config |= {"type": "srl_model", "head": first_head["type"]}
        if other_heads:
            config["heads"] = dict(other_heads)
        return config
