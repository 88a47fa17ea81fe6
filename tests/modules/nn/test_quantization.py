import pytest
import torch

from srl_syntax.modules.nn.calibration import compute_activation_offsets
from srl_syntax.modules.nn.hardware import get_cpu_features
from srl_syntax.modules.nn.precision import copy_at_precision
from srl_syntax.modules.nn.quantization import (
    Avx2Int8Linear,
    FrozenInt8Linear,
    Int8Linear,
    build_int8_linear,
)

needs_avx2 = pytest.mark.skipif(not get_cpu_features().get("avx2"), reason="no AVX2")


def simulate_quantization(rows, max_value=127):
    scales = rows.abs().amax(-1, keepdim=True) / max_value
    return ((rows / scales).round() * scales).nan_to_num()


@pytest.mark.parametrize(
    "layer_class", [Int8Linear, pytest.param(Avx2Int8Linear, marks=needs_avx2)]
)
def test_int8_linear_matches_simulated_quantization(layer_class):
    torch.manual_seed(0)
    weight, bias, inputs = torch.randn(7, 33), torch.randn(7), torch.randn(2, 3, 33)
    inputs[0, 0], inputs[1, 1] = 0, 1000 * inputs[1, 1]
    # Maximum int8 values in both operands would overflow a 16-bit accumulator.
    weight[0], inputs[0, 1] = 1, 1
    layer = layer_class(weight, bias)
    max_value = layer.weight.abs().max() if layer_class is Int8Linear else 63
    expected = simulate_quantization(inputs) @ simulate_quantization(weight, max_value).T + bias
    torch.testing.assert_close(layer(inputs), expected, rtol=1e-4, atol=1e-4)


@needs_avx2
@pytest.mark.parametrize(
    ("features", "layer_class"),
    [(["avx2"], Avx2Int8Linear), (["avx2", "avx512_vnni"], Int8Linear)],
)
def test_int8_kernel_depends_on_cpu_features(monkeypatch, features, layer_class):
    monkeypatch.setattr(
        "srl_syntax.modules.nn.quantization.get_cpu_features", lambda: dict.fromkeys(features, True)
    )
    assert type(build_int8_linear(torch.ones(2, 3), torch.ones(2))) is layer_class


def compute_relative_error(actual, expected):
    return ((actual - expected).norm() / (expected - expected.mean(0)).norm()).item()


def test_activation_offsets_remove_the_error_from_an_outlier_dimension():
    torch.manual_seed(0)
    module = torch.nn.Sequential(torch.nn.Linear(64, 32))
    calibration_inputs, inputs = torch.randn(2, 40, 64)
    assert compute_activation_offsets(module, lambda: module(calibration_inputs)) == {}
    calibration_inputs[:, 5] += 100
    inputs[:, 5] += 100
    offsets = compute_activation_offsets(module, lambda: module(calibration_inputs))
    uncentered, centered = (
        copy_at_precision(module, "int8", layer_offsets)(inputs) for layer_offsets in ({}, offsets)
    )
    assert (
        compute_relative_error(centered, module(inputs))
        < 0.02
        < 0.2
        < compute_relative_error(uncentered, module(inputs))
    )


def test_frozen_int8_linear_approximates_output_and_input_gradient():
    torch.manual_seed(0)
    weight, bias, gradient = torch.randn(24, 40), torch.randn(24), torch.randn(9, 24)
    gradient[0] *= 1e-6
    inputs = torch.randn(9, 40, requires_grad=True)
    outputs = FrozenInt8Linear(weight, bias, offset=torch.randn(40))(inputs)
    outputs.backward(gradient)
    assert compute_relative_error(outputs, inputs @ weight.T + bias) < 0.03
    expected = gradient @ weight
    assert ((inputs.grad - expected).norm(dim=1) / expected.norm(dim=1)).max() < 0.03
