"""Compatibility with AllenNLP's published SRL archive, and with `load_predictor`."""

import json
import tarfile

import pytest
import torch
from allennlp.common import Params
from allennlp.data import Vocabulary
from allennlp.models import Model, archival
from allennlp.predictors import Predictor
from allennlp_models import pretrained


@pytest.fixture(scope="module")
def legacy_archive(tiny_encoders, tmp_path_factory):
    directory = tmp_path_factory.mktemp("old")
    bert = str(tiny_encoders["bert"])
    config = {
        "dataset_reader": {"type": "srl", "bert_model_name": bert},
        "model": {"type": "srl_bert", "bert_model": bert},
    }
    (directory / "config.json").write_text(json.dumps(config))
    vocab = Vocabulary(tokens_to_add={"labels": ["O", "B-V", "B-ARG0"]})
    vocab.save_to_files(directory / "vocabulary")
    state = Model.from_params(Params(config["model"]), vocab=vocab).state_dict()
    state["tag_projection_layer.bias"] = torch.tensor([0.0, 0.0, 99.0])
    state["bert_model.embeddings.position_ids"] = torch.arange(512).unsqueeze(0)
    torch.save(state, directory / "weights.th")
    with tarfile.open(directory / "model.tar.gz", "w:gz") as archive:
        for name in ("config.json", "vocabulary", "weights.th"):
            archive.add(directory / name, name)
    return directory / "model.tar.gz"


def predict_tags(predictor):
    from allennlp.data import Token

    tokens = [Token("owls", pos_="NOUN"), Token("hunt", pos_="VERB")]
    return predictor.predict_instances(predictor.tokens_to_instances(tokens))["verbs"][0]["tags"]


def test_an_archive_with_position_ids_loads(legacy_archive):
    assert predict_tags(Predictor.from_path(legacy_archive)) == ["B-ARG0", "B-ARG0"]


def test_load_predictor_requests_the_published_archive(legacy_archive, monkeypatch):
    requested_urls = []
    monkeypatch.setattr(
        archival, "cached_path", lambda url: requested_urls.append(url) or legacy_archive
    )
    predictor = pretrained.load_predictor("structured-prediction-srl-bert")
    assert requested_urls[0].endswith("/structured-prediction-srl-bert.2020.12.15.tar.gz")
    assert predict_tags(predictor) == ["B-ARG0", "B-ARG0"]
