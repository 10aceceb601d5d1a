"""PyTorch's switches that bear on a convolution on a GPU."""

from __future__ import annotations

import os
from collections.abc import Hashable

from convfuse._internals import (
    cudnn_benchmark,
    cudnn_conv_precision,
    cudnn_deterministic,
    cudnn_enabled,
    deterministic_algorithms,
)

_generation = 0


def allow_tf32() -> bool:
    """Whether PyTorch's own convolutions may round their operands to TF32. It never raises."""
    return _asks_for_tf32() and os.environ.get("NVIDIA_TF32_OVERRIDE") != "0"


def _asks_for_tf32() -> bool:
    """The switch is cuDNN's. This spelling of it reflects both `cudnn.allow_tf32` and `fp32_precision`."""
    return cudnn_enabled() and cudnn_conv_precision() == "tf32"


def deterministic() -> bool:
    return deterministic_algorithms() or cudnn_deterministic()


def state() -> tuple[bool, ...]:
    """Every call reads these, so they come from behind `torch.backends`, which takes microseconds."""
    return _asks_for_tf32(), cudnn_enabled(), cudnn_benchmark(), deterministic()


def cache_key(device_index: int) -> Hashable:
    """What the choice of a kernel depends on besides its problem and its options."""
    return device_index, state(), _generation


def reconsider() -> None:
    """Makes every layer choose again, because the kernels that are allowed have changed."""
    global _generation
    _generation += 1
