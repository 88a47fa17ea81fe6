"""Old torch builds, builds without oneDNN (macOS), and behaviour with threads and forks."""

import subprocess
import sys
import threading
from types import SimpleNamespace

import pytest
import torch

import srl_syntax
from srl_syntax.modules.nn import hardware
from tests.support import experiment, train


class OperatorsWithoutOnednn:
    def __init__(self, operators):
        self._operators = operators

    def __getattr__(self, name):
        return SimpleNamespace() if name in ("mkldnn", "onednn") else getattr(self._operators, name)


@pytest.mark.parametrize("is_reported_disabled", [True, False])
def test_models_run_without_onednn(tiny_encoders, tmp_path, monkeypatch, is_reported_disabled):
    monkeypatch.setattr(torch, "ops", OperatorsWithoutOnednn(torch.ops))
    monkeypatch.setattr("srl_syntax.modules.nn.linear._prefers_onednn", lambda: True)
    overrides = {"trainer.num_epochs": 1, "model.training_precision": "bf16"}
    params = experiment(overrides, function="transformer", words=str(tiny_encoders["bert"]))
    with torch.backends.mkldnn.flags(enabled=not is_reported_disabled):
        archive = train(params, tmp_path)
        for precision in ("fp32", "bf16", "int8"):
            predictor = srl_syntax.load(archive, precision=precision)
            result = predictor.predict_json({"words": ["Owls", "hunt"], "predicates": [1]})
            assert result["verbs"][0]["sense"] == "hunt.01"


def test_cpu_features_fall_back_to_legacy_torch_functions(monkeypatch):
    monkeypatch.setattr(torch, "cpu", SimpleNamespace(_is_avx2_supported=lambda: True))
    assert [name for name, is_supported in hardware.get_cpu_features().items() if is_supported] == [
        "avx2"
    ]


def uses_tf32():
    cudnn = torch.backends.cudnn
    if hasattr(cudnn, "conv"):
        return any(operation.fp32_precision == "tf32" for operation in (cudnn.rnn, cudnn.conv))
    return cudnn.allow_tf32


@pytest.mark.parametrize(
    ("disable", "is_enabled"),
    [
        (hardware.disable_tf32, uses_tf32),
        (hardware.disable_cudnn_attention, torch.backends.cuda.cudnn_sdp_enabled),
    ],
)
def test_cuda_settings_are_restored_when_the_last_thread_exits(disable, is_enabled):
    cuda, has_entered, may_exit = torch.device("cuda"), threading.Event(), threading.Event()

    def predict():
        with disable(cuda):
            has_entered.set()
            may_exit.wait(60)

    thread = threading.Thread(target=predict)
    with disable(cuda):
        assert not is_enabled()
        thread.start()
        has_entered.wait(60)
    is_enabled_for_second_thread = is_enabled()
    may_exit.set()
    thread.join()
    assert not is_enabled_for_second_thread and is_enabled()


def test_forked_workers_finish_after_a_multithreaded_prediction(monkeypatch):
    # Spinning threads are slow when other tests share the cores.
    monkeypatch.setenv("OMP_WAIT_POLICY", "passive")
    code = """
import multiprocessing, spacy, torch, srl_syntax
torch.set_num_threads(2)
texts = ["The baker sold the bread.", "The ferry left the harbour."]
nlp, predictor = spacy.blank("en"), srl_syntax.load("en-small")
from srl_syntax.predictors import spacy_component
spacy_component.load = lambda *_, **__: predictor
nlp.add_pipe("srl")
def get_sense(text):
    return predictor.predict(text)["verbs"][0]["sense"]
print(*map(get_sense, texts), len(nlp(texts[0])._.frames))
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(*pool.map_async(get_sense, texts).get(timeout=100), torch.get_num_threads())
print(*(doc._.frames[0].sense for doc in nlp.pipe(texts, n_process=2, batch_size=1)))
"""
    output = subprocess.check_output([sys.executable, "-c", code], text=True, timeout=300)
    assert output.splitlines() == ["sell.01 leave.11 1", "sell.01 leave.11 2", "sell.01 leave.11"]


def test_cuda_uses_larger_chunks_and_no_cudnn_attention_or_bf16_lstm():
    cpu, cuda = torch.device("cpu"), torch.device("cuda")
    with hardware.disable_cudnn_attention(cuda):
        assert not torch.backends.cuda.cudnn_sdp_enabled()
        assert torch.backends.cuda.mem_efficient_sdp_enabled()
    assert not hardware.has_bf16_lstm(cuda)
    assert hardware.scale_chunk_size(100, cpu) == 100 < hardware.scale_chunk_size(100, cuda)
