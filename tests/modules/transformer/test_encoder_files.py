"""Incomplete and damaged encoders, in a directory and in the hub's cache."""

import os
import shutil

import huggingface_hub
import pytest
from allennlp.common.checks import ConfigurationError
from huggingface_hub.errors import LocalEntryNotFoundError
from safetensors.torch import load_file, save_file

from srl_syntax.errors import FileError
from srl_syntax.modules.transformer.encoder_files import load_encoder
from srl_syntax.modules.transformer.hub import fetch_hub_file

MODEL, COMMIT = "owner/encoder", "a" * 40


@pytest.fixture
def cache_directory(tiny_encoders, tmp_path, monkeypatch):
    """The hub's cache of `MODEL`, which is complete. The hub is offline."""
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    directory = tmp_path / "hub/models--owner--encoder"
    shutil.copytree(tiny_encoders["bert"], directory / "snapshots" / COMMIT)
    (directory / "refs").mkdir()
    (directory / "refs/main").write_text(COMMIT)
    return directory


@pytest.mark.parametrize("family", ["bert", "roberta", "xlm-roberta", "modernbert"])
@pytest.mark.parametrize("pattern", ["tokenizer*", "tokenizer.json"])
def test_directory_without_tokenizer_files_raises_an_error(
    tiny_encoders, tmp_path, family, pattern
):
    ignore = shutil.ignore_patterns(pattern)
    directory = shutil.copytree(tiny_encoders[family], tmp_path / "encoder", ignore=ignore)
    with pytest.raises(ConfigurationError, match="encoder has no tokenizer"):
        load_encoder(str(directory), None, False, None)


def test_directory_with_missing_weights_raises_an_error(tiny_encoders, tmp_path):
    directory = shutil.copytree(tiny_encoders["bert"], tmp_path / "encoder")
    weights = load_file(tiny_encoders["bert"] / "model.safetensors")
    del weights["embeddings.word_embeddings.weight"]
    save_file(weights, directory / "model.safetensors")
    with pytest.raises(ConfigurationError, match=r"no weights for .* embeddings\.word_embeddings"):
        load_encoder(str(directory), None, False, None)


def test_truncated_cached_weights_name_the_directory_to_delete(cache_directory, tmp_path):
    load_encoder(MODEL, None, False, tmp_path / "run")
    os.truncate(cache_directory / "snapshots" / COMMIT / "model.safetensors", 9000)
    for serialization_dir in (None, tmp_path / "run"):
        with pytest.raises(FileError, match="delete this directory") as error:
            load_encoder(MODEL, None, False, serialization_dir)
        assert str(error.value).startswith(f"{cache_directory}: ")


def test_cached_missing_file_is_requested_again(cache_directory, monkeypatch):
    marker = cache_directory / ".no_exist" / COMMIT / "config.json"
    marker.parent.mkdir(parents=True)
    marker.touch()
    config = cache_directory / "snapshots" / COMMIT / "config.json"

    def fail_download(*_, **__):
        raise LocalEntryNotFoundError("offline")

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", fail_download)
    assert fetch_hub_file(MODEL, "config.json", None) is None
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", lambda *_, **__: config)
    assert fetch_hub_file(MODEL, "config.json", None) == config
    assert not marker.exists()
