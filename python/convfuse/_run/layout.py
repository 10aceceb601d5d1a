"""PyTorch's rules for a result's memory format. Code after a convolution may rely on them, as `view` does."""

from __future__ import annotations

from collections.abc import Sequence
from typing import cast

import torch
from torch import Tensor

CHANNELS_LAST = {4: torch.channels_last, 5: torch.channels_last_3d}  # by a tensor's number of axes


def _inner_first(rank: int, channels_last: bool) -> list[int]:
    return [1, *range(rank - 1, 1, -1), 0] if channels_last else list(range(rank - 1, -1, -1))


def is_like_channels_last(tensor: Tensor) -> bool:
    """Whether the strides are ordered as channels_last's are. Where both formats fit, the usual one wins."""
    shape, strides = tensor.shape, tensor.stride()
    if len(shape) not in CHANNELS_LAST or strides[1] == 0:
        return False
    extent = strides[1]
    for axis in _inner_first(len(shape), True):
        if shape[axis] == 0 or strides[axis] < extent or (axis == 0 and extent == strides[1]):
            return False
        extent = strides[axis] * shape[axis]
    return True


def dense_strides(shape: Sequence[int], channels_last: bool) -> tuple[int, ...]:
    strides, extent = [0] * len(shape), 1
    for axis in _inner_first(len(shape), channels_last):
        strides[axis] = extent
        extent = extent * cast(int, torch.sym_max(shape[axis], 1))
    return tuple(strides)
