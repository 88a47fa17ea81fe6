import pytest
import torch

from srl_syntax.modules.nn.precision import get_fast_precisions
from srl_syntax.modules.transformer.packed_bert import PackedBert
from srl_syntax.modules.transformer.pretrained import PretrainedEmbedder

SENTENCES = [["The", "farmer", "sold", "the", "horse"], ["Go"], ["Mira", "sold", "it"]]


@pytest.fixture
def build_embedder(tiny_encoders):
    def build(**settings):
        torch.manual_seed(0)
        embedder = PretrainedEmbedder(
            str(tiny_encoders["bert"]), adapter_rank=2, frozen_layers=1, mix_layers=True, **settings
        )
        for name, parameter in embedder.named_parameters():
            if "lora_B" in name:
                torch.nn.init.normal_(parameter, std=0.1)
        return embedder

    return build


def run_training_step(embedder, sentences=SENTENCES):
    """Return the embeddings and the adapters' gradient, with a fixed dropout seed."""
    torch.manual_seed(1)
    embedder.zero_grad()
    embeddings = embedder(sentences, 5)
    (embeddings * torch.randn_like(embeddings)).sum().backward()
    gradients = [p.grad.flatten() for p in embedder.encoder.parameters() if p.requires_grad]
    return embeddings.detach(), torch.cat(gradients)


def compute_relative_errors(actual, expected):
    return [((a - b).norm() / b.norm()).item() for a, b in zip(actual, expected, strict=True)]


def test_cached_frozen_layers_run_once_per_sentence(build_embedder, tmp_path, monkeypatch):
    actual = run_training_step(build_embedder(cache=str(tmp_path)))
    assert max(compute_relative_errors(actual, run_training_step(build_embedder()))) < 0.005
    # As when training resumes: the adapters have changed, and the batches differ.
    cached_embedder, uncached_embedder = build_embedder(cache=str(tmp_path)), build_embedder()
    for embedder in (cached_embedder, uncached_embedder):
        embedder.encoder.encoder["layer"][1].output.dense.lora_B.default.weight.data *= 3
    expected = run_training_step(uncached_embedder, SENTENCES[1:])
    monkeypatch.setattr(PackedBert, "run_frozen_layers", None)
    actual = run_training_step(cached_embedder, SENTENCES[1:])
    assert max(compute_relative_errors(actual, expected)) < 0.005


@pytest.mark.skipif("int8" not in get_fast_precisions(torch.device("cpu")), reason="no AVX2")
def test_int8_training_approximates_fp32_and_does_not_affect_evaluation(build_embedder):
    int8_embedder, fp32_embedder = build_embedder(int8_training=True), build_embedder()
    actual, expected = run_training_step(int8_embedder), run_training_step(fp32_embedder)
    assert all(0 < error < 0.05 for error in compute_relative_errors(actual, expected))
    assert torch.equal(int8_embedder.eval()(SENTENCES, 5), fp32_embedder.eval()(SENTENCES, 5))
