"""Feature detection for the hardware and the torch build, including torch's private APIs."""

import os
import platform
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import partial
from typing import Any

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

# Before `get_capabilities`, torch had a private function for each feature.
_LEGACY_FEATURE_FUNCTIONS = {
    "avx2": "_is_avx2_supported",
    "avx512_vnni": "_is_vnni_supported",
    "avx512_bf16": "_is_avx512_bf16_supported",
    "amx_bf16": "_is_amx_tile_supported",
}
# The ratio of a GPU's chunk size to a CPU's, whose chunks should fit in its caches.
_GPU_CHUNK_FACTOR = 8

# A forked process inherits OpenMP's thread pool without its threads, so its first parallel operator
# would wait forever. With one thread, torch does not use the pool. Windows has no fork.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=partial(torch.set_num_threads, 1))


def limit_kernel_caches() -> None:
    """Limit the kernel caches of oneDNN and of torch's wrapper to 32 shapes instead of 1,024.

    Batches rarely repeat a shape, so larger caches save no time and take a gigabyte or more.
    Each cache reads its environment variable once, on first use.
    """
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "32")
    os.environ.setdefault("LRU_CACHE_CAPACITY", "32")


def get_cpu_features() -> Mapping[str, Any]:
    """Return CPU feature flags such as `avx2`, and `cpu_name` if torch reports it."""
    if hasattr(torch.cpu, "get_capabilities"):
        return torch.cpu.get_capabilities()
    return {
        feature: hasattr(torch.cpu, function_name) and getattr(torch.cpu, function_name)()
        for feature, function_name in _LEGACY_FEATURE_FUNCTIONS.items()
    }


def has_onednn() -> bool:
    """Whether oneDNN is enabled. A Mac's build of torch lacks it."""
    return bool(torch.backends.mkldnn.is_available() and torch.backends.mkldnn.enabled)


def get_onednn_operator(namespace: str, name: str) -> Any:
    """Return the oneDNN operator `torch.ops.<namespace>.<name>`, or `None` if it is unavailable."""
    return getattr(getattr(torch.ops, namespace), name, None) if has_onednn() else None


def has_bf16_lstm(device: torch.device) -> bool:
    """Whether an LSTM can run in bf16 on `device`.

    On a GPU it cannot: autocast runs cuDNN's LSTM in fp16, whose gradients underflow.
    """
    if device.type != "cpu":
        return False
    is_supported = get_onednn_operator("mkldnn", "_is_mkldnn_bf16_supported")
    return bool(is_supported and is_supported())


def has_fast_int8(device: torch.device) -> bool:
    """Whether `device` has oneDNN's x86 int8 kernels.

    Without them, as on ARM, `torch._int_mm` is 20 times slower than fp32.
    """
    has_avx2 = device.type == "cpu" and get_cpu_features().get("avx2")
    return bool(has_avx2 and get_onednn_operator("onednn", "qlinear_prepack"))


class _SharedContext:
    """Shares a context that changes global settings between threads.

    The first thread to enter applies the settings, and the last to exit restores them.
    """

    def __init__(self, create_context: Callable[[], AbstractContextManager[Any]]) -> None:
        self._create_context = create_context
        self._lock = threading.Lock()
        self._stack = ExitStack()
        self._entry_count = 0

    def __enter__(self) -> None:
        with self._lock:
            if self._entry_count == 0:
                self._stack.enter_context(self._create_context())
            self._entry_count += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._entry_count -= 1
            if self._entry_count == 0:
                self._stack.close()


@contextmanager
def _force_cudnn_fp32() -> Iterator[None]:
    cudnn: Any = torch.backends.cudnn
    # Since 2.9, torch has a setting for each operation, and rejects mixing them with `allow_tf32`.
    settings: list[Any] = [(cudnn, "allow_tf32", False)]
    if hasattr(cudnn, "conv"):
        settings = [(operation, "fp32_precision", "ieee") for operation in (cudnn.rnn, cudnn.conv)]
    with ExitStack() as stack:
        for target, name, value in settings:
            stack.callback(setattr, target, name, getattr(target, name))
            setattr(target, name, value)
        yield


_ATTENTION_BACKENDS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
_NO_CUDNN_ATTENTION = _SharedContext(partial(sdpa_kernel, _ATTENTION_BACKENDS))
_NO_TF32 = _SharedContext(_force_cudnn_fp32)


def disable_cudnn_attention(device: torch.device) -> AbstractContextManager[None]:
    """Return a context without cuDNN attention, which builds a plan for each new batch shape."""
    return _NO_CUDNN_ATTENTION if device.type == "cuda" else nullcontext()


def disable_tf32(device: torch.device) -> AbstractContextManager[None]:
    """Return a context in which cuDNN's LSTMs and convolutions use fp32, not 10-bit TF32."""
    return _NO_TF32 if device.type == "cuda" else nullcontext()


def scale_chunk_size(cpu_chunk_size: int, device: torch.device) -> int:
    """Return the chunk size for `device`, given the optimal chunk size for a CPU."""
    return cpu_chunk_size * (_GPU_CHUNK_FACTOR if device.type == "cuda" else 1)


def describe_cpu() -> str:
    """Return the CPU's name, instruction set and thread count.

    The name alone is ambiguous: virtual machines report the same one for several CPU generations.
    """
    name = get_cpu_features().get("cpu_name") or platform.machine()
    instructions = torch.backends.cpu.get_cpu_capability()
    return f"{name} with {instructions}, {torch.get_num_threads()} threads"


def describe_hardware() -> str:
    """Return the name of the GPU if there is one, otherwise a description of the CPU."""
    return torch.cuda.get_device_name() if torch.cuda.is_available() else describe_cpu()
