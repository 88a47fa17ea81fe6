import subprocess
import sys

import pytest
import torch

from srl_syntax.modules.nn import linear

MANY_SHAPES_SCRIPT = """
import resource, torch
from srl_syntax.modules.nn import hardware, linear

hardware.limit_kernel_caches()
linear._prefers_onednn = lambda: True
weight = torch.ones(64, 64)
with torch.no_grad():
    for rows in range(1000, 0, -1):
        linear.linear(torch.ones(rows, 64), weight, weight[0])
        if rows in (900, 1):
            print(int(open("/proc/self/statm").read().split()[1]) * resource.getpagesize())
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_memory_does_not_grow_with_the_number_of_input_shapes():
    before, after = map(
        int, subprocess.check_output([sys.executable, "-c", MANY_SHAPES_SCRIPT]).split()
    )
    assert after - before < 10 * 2**20


def test_onednn_and_default_kernels_match_matmul(monkeypatch):
    inputs, weight, bias = torch.randn(2, 5, 16)[:, ::2], torch.randn(7, 16), torch.randn(7)
    for onednn in (False, torch.backends.mkldnn.is_available()):
        monkeypatch.setattr(linear, "_prefers_onednn", lambda onednn=onednn: onednn)
        with torch.no_grad():
            outputs = linear.linear(inputs, weight, bias)
        torch.testing.assert_close(outputs, inputs @ weight.T + bias)


def test_weight_cache_is_invalidated_when_the_weight_changes():
    layer, inputs = linear.WeightCachingLinear(8, 4).requires_grad_(False), torch.randn(3, 8)
    for _ in range(2):
        reference_layer = torch.nn.Linear(8, 4)
        layer.load_state_dict(reference_layer.state_dict())
        with torch.autocast("cpu", torch.bfloat16):
            assert torch.equal(layer(inputs), reference_layer(inputs))
