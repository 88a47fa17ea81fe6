import pytest
import torch
from allennlp.common.checks import ConfigurationError

from srl_syntax.modules.nn.precision import resolve_precision

CPU = torch.device("cpu")


@pytest.mark.parametrize(
    ("feature", "expected"), [("avx2", "fp32"), ("avx512_bf16", "bf16"), ("amx_bf16", "bf16")]
)
def test_auto_precision_depends_on_cpu_features(monkeypatch, feature, expected):
    monkeypatch.setattr("srl_syntax.modules.nn.precision.get_cpu_features", lambda: {feature: True})
    assert resolve_precision("auto", CPU) == expected
    assert resolve_precision("fp32", CPU) == "fp32"


@pytest.mark.parametrize("precision", ["int8", "bf16"])
@pytest.mark.parametrize(
    ("features", "is_onednn_enabled"),
    [(["neon"], True), (["avx2", "avx512_vnni", "avx512_bf16"], False)],
)
def test_precision_without_a_fast_kernel_runs_as_fp32(
    monkeypatch, caplog, precision, features, is_onednn_enabled
):
    for module in ("hardware", "precision"):
        target = f"srl_syntax.modules.nn.{module}.get_cpu_features"
        monkeypatch.setattr(target, lambda: dict.fromkeys(features, True))
    with torch.backends.mkldnn.flags(enabled=is_onednn_enabled):
        assert resolve_precision(precision, CPU) == "fp32"
    assert f"precision {precision} has no fast kernel" in caplog.text


def test_unsupported_precision_raises_an_error():
    with pytest.raises(ConfigurationError, match="not 'fp8'"):
        resolve_precision("fp8", CPU)
    with pytest.raises(ConfigurationError, match="for CPUs"):
        resolve_precision("int8", torch.device("cuda"))
