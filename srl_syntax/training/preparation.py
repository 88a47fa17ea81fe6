"""Make the sections of a training config consistent before AllenNLP constructs them.

`upstream/patches` makes AllenNLP call these functions. An archive stores the prepared config.
"""

from os import PathLike
from pathlib import Path

from allennlp.common import Params

from srl_syntax.common.archival import assets
from srl_syntax.models import migrations
from srl_syntax.models.configs import FIRST_HEAD_TYPES, ModelConfig, resolve_head_class
from srl_syntax.models.source_model import open_model_directory
from srl_syntax.training.fine_tuning import merge_source_config, reuses_source_backbone


def prepare_config(params: Params, recovery_directory: str | PathLike[str] | None = None) -> None:
    """Complete a training config in place. The function is idempotent.

    It upgrades an old config, merges in the config of the `start_from` model, and adds the
    model's heads to the configs of the readers and the vocabulary.

    Args:
        params: The training config.
        recovery_directory: The serialization directory, if the run is being recovered.
    """
    config = params.params
    migrations.upgrade_config(config)
    model = config.get("model")
    if not isinstance(model, dict):
        return
    if model.get("start_from") and "type" not in model:
        merge_source_config(config)
    if config["model"].get("type") not in ("srl_model", *FIRST_HEAD_TYPES):
        return
    if recovery_directory is not None:
        migrations.validate_recovery_directory(Path(recovery_directory))
    model_config = ModelConfig.from_flat_dict(config["model"])
    layers = [resolve_head_class(head).layer for head in model_config.heads.values()]
    auxiliary_layers = [layer for layer in layers if layer != "frames"]
    for key in ("dataset_reader", "validation_dataset_reader"):
        if key in config and auxiliary_layers:
            config[key]["targets"] = list(auxiliary_layers)
    vocabulary = config.setdefault("vocabulary", {})
    if vocabulary.setdefault("type", "srl") == "srl":
        vocabulary["heads"] = [[name, head["type"]] for name, head in model_config.heads.items()]
        if start_from := model_config.model_options.get("start_from"):
            vocabulary["start_from"] = start_from


def copy_source_assets(params: Params, serialization_dir: str | PathLike[str]) -> None:
    """Copy the `start_from` model's assets to `serialization_dir`, if its encoder is reused."""
    model = params.params.get("model")
    if isinstance(model, dict) and model.get("start_from") and reuses_source_backbone(model):
        with open_model_directory(model["start_from"]) as source_directory:
            assets.copy_source_assets(source_directory, Path(serialization_dir))
