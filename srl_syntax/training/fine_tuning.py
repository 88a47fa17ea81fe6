"""Complete the config of a model that is fine-tuned from a `start_from` source model."""

import copy
import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from allennlp.common.checks import ConfigurationError
from allennlp.common.params import Params, remove_keys_from_params

from srl_syntax.data import Style
from srl_syntax.dataset_readers.corpus_config import Corpus, parse_corpus_configs
from srl_syntax.formats import ReadOptions, read_corpus
from srl_syntax.lexicon.storage import get_lexicons
from srl_syntax.models.configs import Config, ModelConfig, resolve_head_class
from srl_syntax.models.source_model import SourceModel, find_source_head

logger = logging.getLogger(__name__)
# The reader keys that define the model's inputs, as opposed to the corpus format.
_MODEL_INPUT_KEYS = ("token_indexers", "trees", "pruner_trees", "missing_trees", "parsers")
# The keys of an SRL head that depend on its annotation style.
_STYLE_KEYS = (
    "constraints",
    "senses",
    "pruner",
    "predicate_beam",
    "argument_beam",
    "general_roles",
)
# The suffixes of the keys that set the shapes of a head's weights.
_SIZE_SUFFIXES = ("_dim", "_dims", "_size", "num_layers")


def add_missing_objects(model: Config, override_keys: Iterable[str]) -> Config:
    """Return `model` with an empty object at each missing parent of the dotted `override_keys`.

    AllenNLP applies `--overrides` before `merge_source_config` adds the source model's config, and
    it rejects a key such as `heads.tags.weight` whose parent object is missing.
    """
    model = copy.deepcopy(model)
    for key in override_keys:
        node = model
        for name in key.split(".")[:-1]:
            node = node.setdefault(name, {})
            if not isinstance(node, dict):
                break
    return model


def _merge_configs(base: Mapping[str, Any], overrides: Mapping[str, Any]) -> Config:
    """Merge recursively. An object of another `type` replaces the one in `base`."""
    merged = {**base, **overrides}
    for key, override in overrides.items():
        if _is_same_module(base.get(key), override):
            merged[key] = _merge_configs(base[key], override)
    return merged


def _is_same_module(base: Any, override: Any) -> bool:
    if not (isinstance(base, dict) and isinstance(override, dict)):
        return False
    return "type" not in base or override.get("type", base["type"]) == base["type"]


def _drop_size_keys(config: Config, source_config: Config, prefix: str) -> Config:
    """Remove the sizes that `source_config` fixes, with a warning for each one that differs."""
    result = {}
    for key, value in config.items():
        source_value = source_config.get(key)
        if _is_same_module(source_value, value):
            result[key] = _drop_size_keys(value, source_config[key], f"{prefix}.{key}")
        elif not key.endswith(_SIZE_SUFFIXES):
            result[key] = value
        elif value != source_value:
            logger.warning("%s.%s=%s is ignored: `start_from` fixes that size", prefix, key, value)
    return result


def _detect_corpus_style(corpus: Corpus, reader_config: Config) -> Style | None:
    """Return the style of the first sentence that has frames, or `None` if there is none."""
    style: Any = corpus.style or reader_config.get("style")
    options = ReadOptions(style=style, columns=reader_config.get("columns"))
    sentences = read_corpus(corpus.resolve_path(reader_config.get("source")), None, options)
    return next((sentence.style for sentence in sentences if sentence.frames), None)


def _detect_head_styles(corpora: Sequence[Corpus], reader_config: Config) -> dict[str, Style]:
    """Return the style of each SRL head that `corpora` train, with the head `frames` first.

    A corpus without frames holds negative examples only, and needs no head.
    """
    styles: dict[str, Style] = {}
    for corpus in corpora:
        if not corpus.supervises_layer("frames"):
            continue
        if style := _detect_corpus_style(corpus, reader_config):
            matching_heads = (name for name, head_style in styles.items() if head_style == style)
            styles.setdefault(corpus.head or next(matching_heads, "frames"), style)
    if not styles:
        raise ConfigurationError(f"{corpora[0].path} has no predicate to train on")
    return {name: styles[name] for name in sorted(styles, key=lambda name: name != "frames")}


def _derive_srl_head_configs(
    source: SourceModel, styles: Mapping[str, Style], start_from: str
) -> dict[str, Config]:
    """Return a config for each SRL head in `styles`, copied from a head of `source`.

    The other SRL heads of `source` are dropped with a warning. Without training data they would
    degrade as the backbone changes.
    """
    lexicons = get_lexicons(source.vocab)
    dropped_heads = dict(lexicons)
    head_configs = {}
    for name, style in styles.items():
        source_name = find_source_head(name, style, lexicons)
        if source_name is None:
            raise ConfigurationError(f"start_from={start_from} has no SRL head")
        head_config = dict(source.model_config.heads[source_name])
        if lexicons[source_name].style == style:
            dropped_heads.pop(source_name, None)
        else:
            for key in _STYLE_KEYS:
                head_config.pop(key, None)
        head_configs[name] = head_config
    for name, lexicon in dropped_heads.items():
        logger.warning(
            "%s: its head `%s` (%s style) is dropped, because no corpus trains it; to keep it, add "
            "a corpus in that style",
            start_from,
            name,
            lexicon.style,
        )
    return head_configs


def reuses_source_backbone(model_config: Config) -> bool:
    """Return whether the model keeps its source model's encoder. A new student does not."""
    distillation = model_config.get("imitation")
    return distillation is None or bool(distillation.get("teacher"))


def _merge_model_config(
    model_config: Config,
    source: SourceModel,
    srl_heads: dict[str, Config],
    auxiliary_heads: dict[str, Config],
) -> Config:
    """Return the backbone config of `source` with the given heads, overridden by `model_config`."""
    base_config = ModelConfig(
        source.model_config.model_options, source.model_config.backbone, srl_heads | auxiliary_heads
    ).to_flat_dict()
    base_config.pop("imitation", None)
    if not reuses_source_backbone(model_config):
        if "projection_dim" not in base_config:
            raise ConfigurationError(
                f"start_from={model_config['start_from']} has no projection_dim, so its encoder "
                "cannot be replaced"
            )
        base_config.pop("pretrained", None)
    # Remove initializers and pretrained files: the weights come from the source model.
    remove_keys_from_params(Params(base_config))
    head_overrides = dict(model_config.get("heads") or {})
    for name, source_config in auxiliary_heads.items():
        if _is_same_module(source_config, head_overrides.get(name)):
            prefix = f"model.heads.{name}"
            head_overrides[name] = _drop_size_keys(head_overrides[name], source_config, prefix)
    return _merge_configs(base_config, model_config | {"heads": head_overrides})


def _copy_model_input_keys(reader_config: Config, source_reader_config: Config) -> None:
    """Set the model input keys that `reader_config` lacks from the source model's reader."""
    for key in _MODEL_INPUT_KEYS:
        if key in source_reader_config and reader_config.get(key) is None:
            reader_config[key] = source_reader_config[key]
    if source_reader_config.get("parsers"):
        reader_config.setdefault("syntax", source_reader_config.get("syntax"))


def _add_default_teacher(corpus: Corpus, teacher: str) -> Config:
    """Return the config of `corpus`, with `teacher` unless the corpus sets its own."""
    corpus_config = asdict(corpus)
    if corpus.teacher is None:
        corpus_config["teacher"] = teacher
    return {key: value for key, value in corpus_config.items() if value is not None}


def merge_source_config(config: Config) -> None:
    """Add the architecture of the `model.start_from` model to `config`, in place.

    The keys that `config["model"]` already sets take precedence.
    """
    model_config = config["model"]
    reader_config = config.setdefault("dataset_reader", {"type": "srl_auto"})
    start_from = model_config["start_from"]
    source = SourceModel.read(start_from)
    corpora = parse_corpus_configs(config["train_data_path"])
    styles = _detect_head_styles(corpora, reader_config)
    auxiliary_heads = {
        name: head_config
        for name, head_config in source.model_config.heads.items()
        if resolve_head_class(head_config).layer != "frames"
    }
    srl_heads = _derive_srl_head_configs(source, styles, start_from)
    config["model"] = _merge_model_config(model_config, source, srl_heads, auxiliary_heads)

    _copy_model_input_keys(reader_config, source.config["dataset_reader"])
    if frozen_namespaces := source.frozen_namespaces:
        vocabulary_config = config.setdefault("vocabulary", {})
        vocabulary_config["frozen"] = sorted(
            frozen_namespaces.union(vocabulary_config.get("frozen") or ())
        )
    # A null override removes a head.
    head_overrides = model_config.get("heads") or {}
    retains_head = any(head_overrides.get(name, {}) is not None for name in auxiliary_heads)
    if retains_head and model_config.get("imitation") is None:
        # If the data lacks a retained head's layer, the source model supplies pseudo-labels.
        config["train_data_path"] = [_add_default_teacher(corpus, start_from) for corpus in corpora]
