"""Loading a Hugging Face encoder, and saving its tokenizer and metadata for the model archive."""

import json
from contextlib import suppress
from functools import partial
from json import JSONDecodeError
from pathlib import Path
from typing import Any, NamedTuple

import torch
import torch.distributed as dist
from allennlp.common.checks import ConfigurationError
from safetensors.torch import load_file
from tokenizers import Tokenizer

from srl_syntax.common.archival.assets import will_load_weights
from srl_syntax.common.files.writing import write_atomically
from srl_syntax.modules.nn.lora import is_adapter_key
from srl_syntax.modules.transformer.hub import fetch_hub_file, report_damaged_files
from srl_syntax.modules.transformer.packed_bert import PackedBert, is_standard_bert
from srl_syntax.modules.transformer.subword_encoder import SubwordEncoder, TransformersEncoder
from srl_syntax.modules.transformer.subwords import SubwordTokenizer

# AllenNLP archives the whole vocabulary directory, and ignores hidden entries when loading it.
_METADATA_DIRECTORY = Path("vocabulary", ".pretrained")
_MIN_VOCABULARY_SIZE = 16
_DEFAULT_NUM_POSITIONS = 512


class EncoderMetadata(NamedTuple):
    """The description of an encoder that `origin.json` stores, under these field names.

    Attributes:
        name: A model name on the hub, or a local directory.
        revision: The commit on the hub.
        on_hub: Whether the weights are those of `revision`, and need not be saved.
        config: The complete transformers configuration.
        dim: The size of the hidden states.
        num_layers: The number of layers, before any truncation.
        max_pieces: The maximum input length in subwords, including special tokens.
        padding: The id of the padding token.
        unknown: The id of the unknown token.
    """

    name: str
    revision: str | None
    on_hub: bool
    config: dict[str, Any]
    dim: int
    num_layers: int
    max_pieces: int
    padding: int
    unknown: int


def load_encoder(
    name: str, revision: str | None, trainable: bool, serialization_dir: Path | None
) -> tuple[EncoderMetadata, SubwordTokenizer, SubwordEncoder]:
    """Load an encoder with its metadata and tokenizer.

    Args:
        name: A model name on the hub, or a local directory.
        revision: A branch, tag or commit on the hub.
        trainable: Whether the encoder is fine-tuned, so that checkpoints must store its weights.
        serialization_dir: The first call saves the metadata and the tokenizer in this directory.
            Later calls load them from it, and ignore `revision` and `trainable`.
    """
    metadata_directory = serialization_dir and serialization_dir / _METADATA_DIRECTORY
    if metadata_directory and (metadata_directory / "origin.json").is_file():
        metadata = EncoderMetadata(
            **json.loads((metadata_directory / "origin.json").read_text(encoding="utf-8"))
        )
        metadata = metadata._replace(name=name)
        tokenizer = Tokenizer.from_file(f"{metadata_directory}/tokenizer.json")
        is_archived = will_load_weights(serialization_dir) and not metadata.on_hub
        with report_damaged_files(name):
            encoder = (
                _build_empty_encoder(metadata) if is_archived else _load_published_encoder(metadata)
            )
    else:
        with report_damaged_files(name):
            metadata, tokenizer, encoder = _load_from_source(name, revision, trainable)
        if metadata_directory and (not dist.is_initialized() or dist.get_rank() == 0):
            metadata_directory.mkdir(parents=True, exist_ok=True)
            tokenizer.save(f"{metadata_directory}/tokenizer.json", pretty=False)
            with write_atomically(metadata_directory / "origin.json") as file:
                json.dump(metadata._asdict(), file)
    return metadata, SubwordTokenizer(tokenizer, metadata.unknown), encoder


def _load_from_source(
    name: str, revision: str | None, trainable: bool
) -> tuple[EncoderMetadata, Tokenizer, SubwordEncoder]:
    """Load the encoder and its tokenizer with transformers, and derive the metadata."""
    is_local = Path(name).is_dir()
    if not is_local:
        # The hub's cache stores a file in a directory named after its commit.
        if (config := fetch_hub_file(name, "config.json", revision)) is None:
            raise ConfigurationError(f"{name} has no config.json, so it is not an encoder")
        revision = config.parent.name
        # transformers trusts a cached "no such file", which this call checks again.
        with suppress(ConnectionError):
            fetch_hub_file(name, "model.safetensors", revision)
    tokenizer = _load_tokenizer(name, revision)
    model = _load_model(name, revision)
    if model.config.is_encoder_decoder:
        raise ConfigurationError(f"{name} is an encoder-decoder; an encoder such as BERT is needed")

    num_positions = getattr(model.config, "max_position_embeddings", None) or 0
    # In RoBERTa and related models, position ids start after the padding id.
    position_embedding = getattr(getattr(model, "embeddings", None), "position_embeddings", None)
    padding_index = getattr(position_embedding, "padding_idx", None)
    if padding_index is not None:
        num_positions -= padding_index + 1
    if num_positions <= 0:
        num_positions = _DEFAULT_NUM_POSITIONS
    padding = tokenizer.pad_token_id or 0
    metadata = EncoderMetadata(
        name,
        revision,
        on_hub=not (trainable or is_local),
        config=json.loads(model.config.to_json_string(use_diff=False)),
        dim=model.config.hidden_size,
        num_layers=model.config.num_hidden_layers,
        max_pieces=int(min(tokenizer.model_max_length, num_positions)),
        padding=padding,
        unknown=padding if tokenizer.unk_token_id is None else tokenizer.unk_token_id,
    )
    return metadata, tokenizer.backend_tokenizer, _convert_model(metadata, model)


def _load_tokenizer(name: str, revision: str | None) -> Any:
    from transformers import AutoTokenizer

    try:
        tokenizer = AutoTokenizer.from_pretrained(name, revision=revision, trust_remote_code=False)
    except JSONDecodeError:
        raise
    except (ValueError, TypeError) as error:
        raise ConfigurationError(
            f"{name} has no tokenizer that can be loaded, such as a tokenizer.json: {error}"
        ) from error
    if not tokenizer.is_fast:
        raise ConfigurationError(
            f"{name} has no fast tokenizer, which is needed for character offsets"
        )
    # Without vocabulary files, transformers builds a tokenizer with almost only special tokens.
    if len(tokenizer) - len(tokenizer.get_added_vocab()) < _MIN_VOCABULARY_SIZE:
        raise ConfigurationError(
            f"{name} has no tokenizer vocabulary, such as tokenizer.json or vocab.txt, so every "
            "word would be unknown; save the encoder's tokenizer there with `save_pretrained`"
        )
    return tokenizer


def _load_model(name: str, revision: str | None) -> Any:
    from transformers import AutoModel

    model, loading_info = AutoModel.from_pretrained(
        name,
        revision=revision,
        dtype=torch.float32,
        trust_remote_code=False,
        output_loading_info=True,
    )
    # transformers initializes missing weights randomly. We do not use the pooler.
    if missing_keys := sorted(key for key in loading_info["missing_keys"] if "pooler" not in key):
        raise ConfigurationError(
            f"{name} has no weights for {len(missing_keys)} tensors, such as {missing_keys[0]}"
        )
    return model


def _convert_model(metadata: EncoderMetadata, model: Any) -> SubwordEncoder:
    """Convert a transformers `model` to a `PackedBert` if possible, and wrap it otherwise."""
    if not is_standard_bert(metadata.config):
        return TransformersEncoder(model, metadata.padding)
    encoder = PackedBert(metadata.config)
    weights = model.state_dict()
    encoder.load_state_dict({key: weights[key] for key in encoder.state_dict()})
    return encoder


def _build_empty_encoder(metadata: EncoderMetadata) -> SubwordEncoder:
    """Build the encoder's architecture, for weights that a checkpoint will supply."""
    if is_standard_bert(metadata.config):
        return PackedBert(metadata.config)
    from transformers import AutoConfig, AutoModel

    config = AutoConfig.for_model(**metadata.config)
    model = AutoModel.from_config(config, dtype=torch.float32, trust_remote_code=False)
    return TransformersEncoder(model, metadata.padding)


def _load_published_encoder(metadata: EncoderMetadata) -> SubwordEncoder:
    """Load the encoder's published weights, without importing transformers if possible."""
    if is_standard_bert(metadata.config) and (weights := _load_hub_safetensors(metadata)):
        encoder = PackedBert(metadata.config)
        if (keys := encoder.state_dict().keys()) <= weights.keys():
            encoder.load_state_dict({key: weights[key].float() for key in keys}, assign=True)
            return encoder
    return _convert_model(metadata, _load_model(metadata.name, metadata.revision))


def _load_hub_safetensors(metadata: EncoderMetadata) -> dict[str, torch.Tensor]:
    """Return the tensors of the hub's `model.safetensors`, or an empty dict if there is none."""
    if Path(metadata.name).is_dir():
        return {}
    if (path := fetch_hub_file(metadata.name, "model.safetensors", metadata.revision)) is None:
        return {}
    weights = load_file(path).items()
    return {key.removeprefix("bert.").removeprefix("roberta."): tensor for key, tensor in weights}


def exclude_from_state_dict(module: torch.nn.Module, name: str) -> None:
    """Exclude the submodule `name` of `module` from state dicts, except for its LoRA adapters.

    `module` must load those weights itself. `load_state_dict` leaves them unchanged.
    """
    module.register_state_dict_post_hook(partial(_remove_excluded_keys, name))
    module.register_load_state_dict_pre_hook(partial(_restore_excluded_keys, name))


def _get_non_adapter_keys(state: dict[str, Any], prefix: str) -> list[str]:
    return [key for key in state if key.startswith(prefix) and not is_adapter_key(key)]


def _remove_excluded_keys(
    name: str, _: Any, state: dict[str, Any], prefix: str, *rest: Any
) -> None:
    for key in _get_non_adapter_keys(state, f"{prefix}{name}."):
        del state[key]


def _restore_excluded_keys(
    name: str, module: Any, state: dict[str, Any], prefix: str, *rest: Any
) -> None:
    current_state = getattr(module, name).state_dict(prefix=f"{prefix}{name}.")
    state.update({key: current_state[key] for key in _get_non_adapter_keys(current_state, prefix)})
