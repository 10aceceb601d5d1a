"""PyTorch's switches that bear on a convolution on a GPU."""

from __future__ import annotations

import os
from collections.abc import Hashable

import torch

_generation = 0


def allow_tf32() -> bool:
    """Whether PyTorch's own convolutions may round their operands to TF32. It never raises."""
    return _asks_for_tf32() and os.environ.get("NVIDIA_TF32_OVERRIDE") != "0"


def _asks_for_tf32() -> bool:
    """The switch is cuDNN's. This spelling of it reflects both `cudnn.allow_tf32` and `fp32_precision`."""
    return bool(torch._C._get_cudnn_enabled() and torch._C._get_fp32_precision_getter("cuda", "conv") == "tf32")


def deterministic() -> bool:
    return torch._C._get_deterministic_algorithms() or torch._C._get_cudnn_deterministic()


def state() -> tuple[bool, ...]:
    """Every call reads these, so they come from behind `torch.backends`, which takes microseconds."""
    return _asks_for_tf32(), torch._C._get_cudnn_enabled(), torch._C._get_cudnn_benchmark(), deterministic()


def cache_key(device_index: int) -> Hashable:
    """What the choice of a kernel depends on besides its problem and its options."""
    return device_index, state(), _generation


def reconsider() -> None:
    """Makes every layer choose again, because the kernels that are allowed have changed."""
    global _generation
    _generation += 1
