"""Native nodes that make each element along one axis a weighted sum of others: interpolation, averages, shuffles."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
import torch.nn.functional as F

from convfuse import _native
from convfuse._region.builder import SPACE, require
from convfuse._region.scope import Scope

_LONGEST = 1 << 16  # A table is made for each plan, and a longer one would cost more than it saves.
_TEETH = 8  # more than the span of any interpolation's taps


class Table(NamedTuple):
    """Element i has the terms from `starts[i]` up to `starts[i + 1]`."""

    starts: list[int]
    sources: list[int]
    weights: list[float]


def blended(scope: Scope, value: int, axis: int, table: Table) -> int:
    require(scope.device.type == "cpu", "it is fused only on the CPU")
    size = scope.builder.graph.shape(value)[axis]
    if table == _picking(list(range(size))):
        return value
    return _native.blend(scope.builder.graph, value, axis, *table)


def resampled(scope: Scope, value: int, tables: Sequence[Table]) -> int:
    """With a table for each of the last axes. Those that shrink it most come first, and the width before others."""
    shape = scope.builder.graph.shape(value)
    along = dict(zip(reversed(SPACE), reversed(tables), strict=False))
    for axis in sorted(along, key=lambda axis: min((len(along[axis].starts) - 1) / shape[axis], 1)):
        value = blended(scope, value, axis, along[axis])
    return value


def _picking(sources: list[int]) -> Table:
    return Table(list(range(len(sources) + 1)), sources, [1.0] * len(sources))


def interleaving(size: int, groups: int) -> Table:
    """The first element of each group, then the second of each, and so on."""
    require(size <= _LONGEST, "its axis is too long")
    return _picking([place % groups * (size // groups) + place // groups for place in range(size)])


def averages(size: int, count: int) -> Table:
    """The windows of an adaptive pool."""
    require(max(size, count) <= _LONGEST, "its axis is too long")
    windows = [range(index * size // count, math.ceil((index + 1) * size / count)) for index in range(count)]
    starts = list(itertools.accumulate(map(len, windows), initial=0))
    return Table(starts, list(itertools.chain(*windows)), [1 / len(window) for window in windows for _ in window])


@functools.lru_cache(maxsize=32)
def interpolation(size: int, count: int | None, factor: float | None, mode: str, align_corners: Any) -> Table:
    """PyTorch's own taps for a new size or a factor, since its coordinates' rounding depends on how it was compiled.

    It interpolates a ramp, which shows about where they are. A comb of ones for each remainder then shows their
    weights, and a comb of NaNs shows those of weight zero too, which hand a NaN on.
    """
    require(max(size, count or size * (factor or 0)) <= _LONGEST, "its axis is too long")
    places = torch.arange(size, device="cpu")
    combs = places % _TEETH == torch.arange(_TEETH, device="cpu")[:, None]
    probe = torch.cat([places[None].float(), combs.float(), torch.where(combs, math.nan, 0.0).float()])[None]
    if mode == "bicubic":
        found = F.interpolate(probe[:, :, None], count and (1, count), factor and (1.0, factor), mode, align_corners)
    else:
        found = F.interpolate(probe, count, factor, "linear" if "linear" in mode else mode, align_corners)
    ramp, weights, reached = found.flatten(2)[0].T.split([1, _TEETH, _TEETH], dim=1)
    sources = ramp.long() + torch.arange(1 - _TEETH // 2, 1 + _TEETH // 2, device="cpu")
    taken = reached.isnan().gather(1, sources % _TEETH)
    starts = [0, *taken.sum(1).cumsum(0).tolist()]
    return Table(starts, sources[taken].tolist(), weights.gather(1, sources % _TEETH)[taken].tolist())
