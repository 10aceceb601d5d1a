"""Says which calls are alike enough to share a verdict."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from typing import Any

import torch

from convfuse import _native
from convfuse._contest.stand_ins import Placement

_cudnn_version = functools.cache(torch.backends.cudnn.version)


def machine(gpu: _native.cuda.Gpu) -> tuple[Any, ...]:
    """The GPU, the versions of both sides, and whether the Hopper kernels are or may yet be allowed."""
    hopper = gpu.wgmma_refusal() in ("", _native.cuda.AWAITS_SELFTEST)
    return gpu.circumstances(), gpu.multiprocessors, hopper, str(torch.__version__), _cudnn_version()


def arguments(places: Sequence[Any], output_strides: Sequence[int]) -> tuple[Any, ...]:
    """The weight exactly, each other tensor's layout, and the input's batch, width and size to a power of two."""
    input, weight, *others = places
    octaves = [size.bit_length() for size in (input.shape[0], input.shape[-1], math.prod(input.shape))]
    # Rows that begin at multiples of 16 bytes are copied in another way, by us and by cuDNN.
    rows = [all(stride % 4 == 0 for stride in strides if stride > 1) for strides in (input.strides, output_strides)]
    return _layout(input), input.offset == 0, octaves, rows, weight.shape, weight.strides, list(map(_layout, others))


def _layout(place: Any) -> Any:
    """The axes that a tensor varies along, from the innermost, and whether its elements are adjacent."""
    if not isinstance(place, Placement):
        return place is not None
    axes = [axis for axis, size in enumerate(place.shape) if size > 1 and place.strides[axis]]
    return len(place.shape), sorted(axes, key=place.strides.__getitem__), 1 in place.strides
