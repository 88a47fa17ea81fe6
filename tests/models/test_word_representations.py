"""Each source of word embeddings, loaded through its production code path."""

import shutil

import pytest
import torch
from allennlp.models import load_archive
from allennlp.modules.elmo import Elmo, batch_to_ids

import srl_syntax
from srl_syntax.modules.token_embedders.elmo import ElmoEmbedder
from tests import word_vectors
from tests.support import build, experiment, train

NO_LEARNED_EMBEDDINGS = {"tokens": False, "characters": False, "lemmas": False, "tags": False}


@pytest.mark.parametrize(
    ("arguments", "dim"),
    [
        *(
            ({name: True}, dim)
            for name, dim in zip(NO_LEARNED_EMBEDDINGS, [32, 32, 16, 16], strict=True)
        ),
        ({"words": "glove"}, 100),
        ({"words": "fasttext"}, 300),
        ({"words": "elmo"}, 16),
        ({"words": "bert"}, 16),
    ],
)
def test_model_runs_with_each_embedding_as_its_only_input(
    vector_files, tiny_encoders, tmp_path, arguments, dim
):
    if arguments.get("words") == "bert":
        arguments = {"words": str(tiny_encoders["bert"])}
    params = experiment(
        **NO_LEARNED_EMBEDDINGS | arguments, model="tree", indicator=False, files=vector_files
    )
    model, _, instances = build(params, tmp_path)
    assert model.heads["frames"].encoder.get_input_dim() == dim
    assert len(model.eval().label(instances[:1], ["frames"])[0].frames) == 1


def test_archive_loads_without_embedding_files(tmp_path):
    files = word_vectors.write_all(tmp_path / "files")
    words = ["glove", "fasttext", "elmo"]
    params = experiment({"trainer.num_epochs": 2}, words=words, files=files, tags=False)
    archive = train(params, tmp_path / "run")
    request = {"words": ["Zebra", "ran"], "predicates": [1]}
    expected = srl_syntax.load(archive).predict_json(request)
    assert not any("bilm" in name for name in torch.load(tmp_path / "run/best.th"))
    archive = shutil.move(archive, tmp_path / "moved.tar.gz")
    shutil.rmtree(tmp_path / "files")
    shutil.rmtree(tmp_path / "run")
    assert srl_syntax.load(archive).predict_json(request) == expected
    # The embeddings are frozen at the file's values, including words absent from the training data.
    model = load_archive(archive).model
    for name, dim in (("glove", 100), ("fasttext", 300)):
        embedding_matrix = getattr(
            model.backbone.text_field_embedder, f"token_embedder_{name}"
        ).weight
        for word in word_vectors.WORDS:
            actual = embedding_matrix[model.vocab.get_token_index(word, name)]
            assert actual.tolist() == pytest.approx(word_vectors.vector_of(word, dim))


def test_elmo_matches_allennlp_output_for_first_batch(vector_files):
    files = vector_files["elmo_options"], vector_files["elmo_weights"]
    ids = batch_to_ids([["Owls", "hunt", "voles"], ["Go"]])
    expected = Elmo(*files, 1, dropout=0)(ids)["elmo_representations"][0]
    embedder = ElmoEmbedder(*files)
    for _ in range(2):
        torch.testing.assert_close(embedder(ids), expected)
        torch.testing.assert_close(embedder(ids[1:, :1]), expected[1:, :1])
