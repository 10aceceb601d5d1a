"""Interpolation, and shuffles of pixels and channels."""

from __future__ import annotations

import functools
from typing import Any

import torch
import torch.nn.functional as F

from convfuse._region import blends
from convfuse._region.builder import CHANNEL, require
from convfuse._region.rules.spatial import Image, probe_of
from convfuse._region.rules.table import per_axis, rule
from convfuse._region.scope import Scope, is_number, tensor
from convfuse._region.tensors import Tensor

_NEAREST = ("nearest", "nearest-exact")
_SMOOTH = {1: ("linear",), 2: ("bilinear", "bicubic"), 3: ("trilinear",)}  # by rank


@functools.lru_cache(maxsize=256)
def _repeats_evenly(size: int, factor: int, mode: str, by_size: bool) -> bool:
    """PyTorch finds each pixel's source in floating point, which can be off by one."""
    if factor & (factor - 1) == 0 and size * factor <= 1 << 22:
        return True
    places = torch.arange(size, dtype=torch.float32, device="cpu")
    found = F.interpolate(places.view(1, 1, -1), size * factor if by_size else None, None if by_size else factor, mode)
    return size <= 1 << 24 and torch.equal(found.flatten(), places.repeat_interleave(factor))


@rule("interpolate", label="upsample")
def interpolate(
    scope: Scope,
    input: Any,
    size: Any = None,
    scale_factor: Any = None,
    mode: Any = "nearest",
    align_corners: Any = None,
    recompute_scale_factor: Any = None,
    antialias: Any = False,
) -> Tensor:
    image = Image(scope, input, len(tensor(input).shape) - 2)
    smooth = mode in _SMOOTH[image.rank]
    require((smooth or mode in _NEAREST) and antialias is False, "its kind of interpolation is not fused")
    require(align_corners is None or (smooth and type(align_corners) is bool), "its arguments are unusual")
    require((size is None) != (scale_factor is None) and not (size and recompute_scale_factor), "its size is unclear")
    given = scale_factor if size is None else size
    given = tuple(given) if isinstance(given, (tuple, list)) else (given,) * image.rank
    require(len(given) == image.rank and all(map(is_number, given)), "its sizes are not one number for each axis")
    if size is None:
        ratios, counts = given, tuple(int(old * ratio) for old, ratio in zip(image.sizes, given, strict=True))
    else:
        counts = per_axis(given, image.rank)
        ratios = tuple(map(int.__truediv__, counts, image.sizes))
    require(min(counts) > 0, "its result is empty")
    by_size, axes = (
        size is not None or bool(recompute_scale_factor),
        list(zip(image.sizes, counts, ratios, strict=True)),
    )
    if not smooth and all(x == int(x) and _repeats_evenly(old, int(x), mode, by_size) for old, _, x in axes):
        value = scope.builder.graph.upsample(image.value, image.full(map(int, ratios), 1))
    else:
        # PyTorch's kernels for the two layouts differ from each other in these cases.
        shortcut = not by_size and any(new in (old, 2 * old) and new != old * x for old, new, x in axes)
        require(smooth or (mode == "nearest" and not shortcut), "PyTorch's rounding repeats its pixels unevenly")
        wishes = [(old, new, None) if by_size else (old, None, float(x)) for old, new, x in axes]
        tables = [blends.interpolation(*wish, mode, align_corners) for wish in wishes]
        value = blends.resampled(scope, image.value, tables)
    return image.result(value, probe_of("interpolate", scale_factor=2, mode=mode))


@rule("pixel_shuffle")
def pixel_shuffle(scope: Scope, input: Any, upscale_factor: Any) -> Tensor:
    image = Image(scope, input, 2)
    require(type(upscale_factor) is int, "its factor is not an integer")
    value = scope.builder.graph.shuffle(image.value, (1, upscale_factor, upscale_factor))
    return image.result(value, probe_of("pixel_shuffle", 2))


@rule("channel_shuffle")
def channel_shuffle(scope: Scope, input: Any, groups: Any) -> Tensor:
    image = Image(scope, input, len(tensor(input).shape) - 2)
    channels = input.shape[CHANNEL]
    require(type(groups) is int and groups > 0 and channels % groups == 0, "its groups do not divide the channels")
    value = blends.blended(scope, image.value, CHANNEL, blends.interleaving(channels, groups))
    return image.result(value, probe_of("channel_shuffle", 2))
