"""Upgrading the configs, vocabularies and weights of earlier archive formats.

No other module depends on those formats. Version 1 had one task per model, stored its lexicon in
vocabulary namespaces, and used AllenNLP's own models as taggers and parsers.
"""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from srl_syntax.common.archival.assets import attach_distances
from srl_syntax.data import Style
from srl_syntax.errors import FileError, InputError
from srl_syntax.lexicon import Lexicon
from srl_syntax.lexicon.building import infer_naming
from srl_syntax.lexicon.storage import attach_lexicons

if TYPE_CHECKING:
    from allennlp.data import Vocabulary
    from torch import Tensor

ARCHIVE_VERSION = 2
Config = dict[str, Any]

_VERSION_1_PARSER_TYPES = ("simple_tagger", "srl_biaffine_parser", "srl_constituency_parser")
_BACKBONE_KEY_PATTERN = re.compile(r"(text_field_embedder|pretrained|word_norm|projection)\.")
_KEY_REPLACEMENTS = {
    r"^text_field_embedder\.token_embedder_\w+\.(?=pretrained\.|projection\.)": "",
    r"^tag_projection_layer\._module": "output",
    r"^feedforward_layer\._module": "feedforward",
    r"^_head_sentinel": "root",
}


def upgrade_config(config: Config) -> None:
    """Convert a version 1 tagger or parser `config` in place to that of a single-head model."""
    model = config.get("model")
    reader = config.get("dataset_reader")
    if not (isinstance(model, dict) and isinstance(reader, dict)):
        return
    if model.get("type") not in _VERSION_1_PARSER_TYPES or reader.get("type") != "srl_treebank":
        return
    if model["type"] == "simple_tagger":
        model["type"] = "srl_tagger"
    for key in ("encoder", "span_extractor", "feedforward"):
        (model.get(key) or {}).pop("input_dim", None)
    embedders = model.get("text_field_embedder", {}).get("token_embedders", {})
    for name, embedder in list(embedders.items()):
        if embedder.get("type") != "srl_pretrained":
            continue
        del embedders[name]
        model |= {"pretrained": embedder["pretrained"], "projection_dim": embedder["output_dim"]}
        model["training_precision"] = embedder.get("training_precision", "fp32")
        for key in ("dataset_reader", "validation_dataset_reader"):
            config.get(key, {}).get("token_indexers", {}).pop(name, None)
    if not embedders:
        model.pop("text_field_embedder", None)
    for key in ("data_loader", "validation_data_loader"):
        sampler = config.get(key, {}).get("batch_sampler", {})
        if "sorting_keys" in sampler:
            sampler["sorting_keys"] = ["sentences"]


def validate_recovery_directory(directory: Path) -> None:
    """Raise `FileError` if `directory` holds a version 1 training run.

    Such a run cannot be resumed, because its optimizer state belongs to other parameters.
    """
    vocabulary = directory / "vocabulary"
    has_labels = any(vocabulary.glob("*labels.txt")) or (vocabulary / "head_tags.txt").exists()
    if has_labels and not (vocabulary / "lexicon.json").exists():
        message = (
            "an earlier release began this run; finish it with that release, or restart it with "
            "--force"
        )
        raise FileError(directory, None, message)


def upgrade_vocabulary(vocab: "Vocabulary", head_name: str) -> None:
    """Convert a version 1 `vocab` in place. Its single task becomes the head `head_name`."""
    if "lexicon" in vocab.attachments:
        return
    labels = (
        _pop_namespace(vocab, "role_labels")
        or _pop_namespace(vocab, "head_tags")
        or _pop_namespace(vocab, "labels")
    )
    vocab.add_tokens_to_namespace(labels, f"{head_name}_labels")
    counts = (map(int, entry.split()) for entry in _pop_namespace(vocab, "distance_count_labels"))
    attach_distances(vocab, {(up, down): count for up, down, count in counts})
    attach_lexicons(vocab, {})
    styles = _pop_namespace(vocab, "style_labels")
    if styles:
        vocab.add_tokens_to_namespace(_pop_namespace(vocab, "senses"), f"{head_name}_senses")
        attach_lexicons(vocab, {head_name: _pop_lexicon(vocab, cast(Style, styles[0]))})


def _pop_namespace(vocab: "Vocabulary", namespace: str) -> list[str]:
    """Remove `namespace` from `vocab` and return its tokens."""
    vocab._index_to_token.pop(namespace, None)
    return list(vocab._token_to_index.pop(namespace, ()))


def _pop_lexicon(vocab: "Vocabulary", style: Style) -> Lexicon:
    """Remove the namespaces that stored a version 1 lexicon, and return that lexicon."""
    lemma_senses = []
    for entry in _pop_namespace(vocab, "lemma_sense_labels"):
        lemma, _, sense = entry.partition(" ")
        lemma_senses.append((lemma, sense))
    lexicon = Lexicon(style, infer_naming(lemma_senses, style))
    for lemma, sense in lemma_senses:
        lexicon.lemmas.setdefault(lemma, []).append([sense, "", ""])
    for entry in _pop_namespace(vocab, "sense_role_labels"):
        sense, role = entry.rsplit("\t", 1)
        roles = lexicon.senses.setdefault(sense, {}).setdefault("roles", {})
        if role:
            roles[role] = ""
    for entry in _pop_namespace(vocab, "meaning_labels"):
        sense, role_number, meaning = entry.split("\t", 2)
        if role_number:
            lexicon.senses[sense]["roles"][role_number] = meaning
        else:
            lexicon.senses[sense]["meaning"] = meaning
    return lexicon


def upgrade_weights(
    state: dict[str, "Tensor"], head_name: str, model_state: dict[str, "Tensor"]
) -> None:
    """Convert an archive's state dict in place to the current format.

    Args:
        state: The archive's state dict.
        head_name: The head that receives the weights of a version 1 model's single task.
        model_state: The state dict of the model that will load `state`.
    """
    version = int(state.get("archive_version", 1))
    if version > ARCHIVE_VERSION:
        raise InputError(
            f"this archive has format version {version}, but this srl-syntax reads up to "
            f"{ARCHIVE_VERSION}; upgrade srl-syntax"
        )
    if version == ARCHIVE_VERSION:
        return
    state.pop("archive_version", None)
    for old_key in list(state):
        key = old_key
        for pattern, replacement in _KEY_REPLACEMENTS.items():
            key = re.sub(pattern, replacement, key)
        prefix = "backbone" if _BACKBONE_KEY_PATTERN.match(key) else f"heads.{head_name}"
        state[f"{prefix}.{key}"] = state.pop(old_key)
    # The parameters that version 2 added to the sense classifier have no effect at zero.
    for key in model_state.keys() - state.keys():
        if key.startswith(f"heads.{head_name}.senses."):
            state[key] = model_state[key].new_zeros(model_state[key].shape)
    state["archive_version"] = model_state["archive_version"]
