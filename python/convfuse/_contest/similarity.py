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


def arguments(places: Sequence[Any], output: Placement) -> tuple[Any, ...]:
    """The weight exactly, each other tensor's layout, and the input's batch, width and size to a power of two."""
    input, weight, *others = places
    octaves, rows = _octaves(input), [_has_aligned_rows(input), _has_aligned_rows(output)]
    exactly = weight.shape, weight.strides, weight.dtype, output.dtype
    return _layout(input), input.offset == 0, octaves, rows, exactly, list(map(_layout, others))


def region_arguments(places: Sequence[Any]) -> list[Any]:
    """The same of every tensor, for code whose own text has its channels and kernels."""
    tensors = [place for place in places if isinstance(place, Placement) and place.shape]
    return [(_layout(place), place.offset == 0, _octaves(place), _has_aligned_rows(place)) for place in tensors]


def _octaves(place: Placement) -> list[int]:
    return [size.bit_length() for size in (place.shape[0], place.shape[-1], math.prod(place.shape))]


def _has_aligned_rows(place: Placement) -> bool:
    """Rows that begin at multiples of 16 bytes are copied in another way, by us and by cuDNN."""
    return all(stride * place.dtype.itemsize % 16 == 0 for stride in place.strides if stride > 1)


def _layout(place: Any) -> Any:
    """The axes that a tensor varies along, from the innermost, whether its elements are adjacent, and its dtype."""
    if not isinstance(place, Placement):
        return place is not None
    axes = [axis for axis, size in enumerate(place.shape) if size > 1 and place.strides[axis]]
    return len(place.shape), sorted(axes, key=place.strides.__getitem__), 1 in place.strides, place.dtype
