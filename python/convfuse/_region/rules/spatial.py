"""Pools, padding and joins."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any

import torch
import torch.nn.functional as F

from convfuse._launch import layout
from convfuse._native import Border, Fold
from convfuse._region import blends
from convfuse._region.builder import CHANNEL, SPACE, require
from convfuse._region.rules import reductions
from convfuse._region.rules.table import axis_of, flag, per_axis, rule
from convfuse._region.scope import Scope, is_number, tensor
from convfuse._region.tensors import Tensor, frame_along, native_axes, usual_axes
from convfuse._vocabulary.convolution import Sizes

POOLS = frozenset(
    f"{prefix}{kind}{rank}d" for prefix in ("", "adaptive_") for kind in ("max_pool", "avg_pool") for rank in (1, 2, 3)
)
_BORDERS = {
    "constant": Border.zeros,
    "reflect": Border.reflect,
    "replicate": Border.replicate,
    "circular": Border.circular,
}

Probe = Callable[[torch.Tensor], torch.Tensor]


class Image:
    """A tensor with its channels and its spatial axes where a convolution has them. It may lack the batch axis."""

    def __init__(self, scope: Scope, input: Any, rank: int) -> None:
        self.scope, self.input, self.rank = scope, tensor(input), rank
        require(1 <= rank <= 3 and len(input.shape) - rank in (1, 2), "its input has other axes")
        self.axes = usual_axes(rank + 2)[-len(input.shape) :]
        self.batched = len(input.shape) == rank + 2
        self.sizes: Sizes = input.shape[-rank:]
        self.value = scope.whole(input, frame_along(input.shape, self.axes))

    def full(self, items: Any, default: int) -> Sizes:
        """With an entry for each of the three native axes."""
        return (default,) * (3 - self.rank) + tuple(items)

    def shape_of(self, value: int) -> Sizes:
        extents = self.scope.builder.graph.shape(value)
        return tuple([extents[axis] for axis in self.axes])

    def result(self, value: int, probe: Probe | None) -> Tensor:
        """`probe` is an operation of the same kind, if the result may be channels-last."""
        scope, shape = self.scope, self.shape_of(value)
        keeps = self.batched and probe is not None and self.input.suggests_channels_last()
        require(self.batched or self.rank < 3 or not self.input.suggests_channels_last(), "its input has no batch axis")
        keeps = keeps and layout.keeps_format(scope.device, len(shape), probe)
        return scope.fresh(value, shape, frame_along(shape, self.axes), layout.dense_strides(shape, keeps))


@functools.cache
def probe_of(name: str, *args: Any, **kwargs: Any) -> Probe:
    """The same object for the same arguments, since it is a key."""
    return lambda input: getattr(F, name)(input, *args, **kwargs)


def _pooled(
    image: Image, name: str, window: Sizes, stride: Sizes, padding: Sizes, dilation: Sizes, *others: Any
) -> Tensor:
    geometry = (image.full(window, 1), image.full(stride, 1), image.full(padding, 0), image.full(dilation, 1))
    value = image.scope.builder.graph.pool(image.value, "max" in name, *geometry, *others)
    return _pool_result(image, name, value)


def _pool_result(image: Image, name: str, value: int) -> Tensor:
    image.scope.pooled += math.prod(image.input.shape)
    result = image.result(value, probe_of(f"{name}{image.rank}d", 2))
    if image.rank == 1 and name != "max_pool" and layout.is_row_channels_last(image.input.layout):
        return image.scope.copy(result, layout.dense_strides(result.shape, True))
    return result


def _window(rank: int, kernel_size: Any, stride: Any, padding: Any) -> tuple[Sizes, Sizes, Sizes]:
    window, margins = per_axis(kernel_size, rank), per_axis(padding, rank)
    require(all(2 * x <= size for x, size in zip(margins, window, strict=True)), "its padding is over half its window")
    return window, window if stride in (None, (), []) else per_axis(stride, rank), margins


def _max_pool(
    rank: int,
    scope: Scope,
    input: Any,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    dilation: Any = 1,
    ceil_mode: Any = False,
    return_indices: Any = False,
) -> Tensor:
    require(return_indices is False, "it returns its indices")
    window = _window(rank, kernel_size, stride, padding)
    return _pooled(Image(scope, input, rank), "max_pool", *window, per_axis(dilation, rank), flag(ceil_mode))


def _avg_pool(
    rank: int,
    scope: Scope,
    input: Any,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    ceil_mode: Any = False,
    count_include_pad: Any = True,
    divisor_override: Any = None,
) -> Tensor:
    image, window = Image(scope, input, rank), _window(rank, kernel_size, stride, padding)
    require(
        divisor_override is None or (type(divisor_override) is int and divisor_override > 0), "its divisor is unusual"
    )
    require(rank < 3 or all(map(int.__le__, window[0], image.sizes)), "its window is larger than its input")
    switches = (flag(ceil_mode), flag(count_include_pad), divisor_override or 0)
    return _pooled(image, "avg_pool", *window, (1,) * rank, *switches)


def global_pool(scope: Scope, input: Any, rank: int) -> Tensor:
    shape = tensor(input).shape
    require(len(shape) - rank in (1, 2), "its input has other axes")
    result = reductions.fold(Fold.mean, scope, input, tuple(range(-rank, 0)), True)
    if not (layout.is_row_channels_last(input.layout) if rank == 1 else input.suggests_channels_last()):
        return result
    require(len(shape) == rank + 2, "its input has no batch axis")
    return scope.copy(result, layout.dense_strides(result.shape, True))


def _adaptive_pool(
    kind: str, rank: int, scope: Scope, input: Any, output_size: Any, return_indices: Any = False
) -> Tensor:
    require(return_indices is False, "it returns its indices")
    wanted = tuple(output_size) if isinstance(output_size, (tuple, list)) else (output_size,) * rank
    if kind == "avg_pool" and wanted == (1,) * rank:
        return global_pool(scope, input, rank)
    image = Image(scope, input, rank)
    require(len(wanted) == rank, "its sizes are not one for each axis")
    counts = per_axis([size if count is None else count for size, count in zip(image.sizes, wanted, strict=True)], rank)
    require(min(counts) > 0, "its result is empty")
    if any(map(int.__mod__, image.sizes, counts)):
        require(kind == "avg_pool", "its windows differ in size")
        value = blends.resampled(scope, image.value, list(map(blends.averages, image.sizes, counts)))
        return _pool_result(image, f"adaptive_{kind}", value)
    window = tuple(map(int.__floordiv__, image.sizes, counts))
    return _pooled(image, f"adaptive_{kind}", window, window, (0,) * rank, (1,) * rank)


for _rank in (1, 2, 3):
    rule(f"max_pool{_rank}d", label="max_pool")(functools.partial(_max_pool, _rank))
    rule(f"avg_pool{_rank}d", label="avg_pool")(functools.partial(_avg_pool, _rank))
    rule(f"adaptive_max_pool{_rank}d", label="max_pool")(functools.partial(_adaptive_pool, "max_pool", _rank))
    rule(f"adaptive_avg_pool{_rank}d", label="avg_pool")(functools.partial(_adaptive_pool, "avg_pool", _rank))


@rule("pad")
def pad(scope: Scope, input: Any, pad: Any, mode: Any = "constant", value: Any = None) -> Tensor:
    count, margins = len(tensor(input).shape), per_axis(pad, len(pad))
    require(value is None or (is_number(value) and value == 0), "it pads with a value other than zero")
    require(
        mode in _BORDERS and len(margins) % 2 == 0 and len(margins) <= 2 * count, "its margins or its mode are unusual"
    )
    rank = min(max(count - 2, 1), 3) if mode == "constant" else len(margins) // 2
    require(not any(margins[2 * rank :]), "it pads the channels or the batch")
    image, margins = Image(scope, input, rank), (*margins, *[0] * 2 * rank)[: 2 * rank]
    before, after = image.full(margins[-2::-2], 0), image.full(margins[::-2], 0)
    padded = image.value
    if min(margins) < 0:
        require(mode == "constant", "it crops")
        for axis, size, first, last in zip(SPACE, image.full(image.sizes, 1), before, after, strict=True):
            padded = scope.builder.slice(padded, axis, -min(first, 0), size + min(first, 0) + min(last, 0))
    if mode == "constant" and max(margins) <= 0:
        cropped = layout.Strided(image.shape_of(padded), input.strides)
        return scope.fresh(
            padded, cropped.shape, frame_along(cropped.shape, image.axes), layout.preserved_strides(cropped)
        )
    padded = scope.builder.graph.pad(padded, [max(x, 0) for x in before], [max(x, 0) for x in after], _BORDERS[mode])
    return image.result(padded, probe_of("pad", (1,) * 2 * rank, mode))


@rule("cat", "concat", "concatenate")
def join(scope: Scope, tensors: Any, dim: Any = 0, *, axis: Any = None) -> Tensor:
    require(type(tensors) in (tuple, list) and tensors, "it is not given a list of tensors")
    parts = list(map(tensor, tensors))
    lead = next(filter(scope.is_anchored, parts), parts[0])
    along = axis_of(dim if axis is None else axis, len(lead.shape))
    others = {part.shape[:along] + part.shape[along + 1 :] for part in parts if len(part.shape) == len(lead.shape)}
    require(len(others) == 1 and len({len(part.shape) for part in parts}) == 1, "its parts differ in shape")
    frame = scope.frame(lead)
    on_channels = native_axes(frame, [along]) == [CHANNEL]
    on_channels |= along == 1 and not frame[1] and CHANNEL not in native_axes(frame, range(len(frame)))
    require(on_channels, "it joins along another axis than the channels")

    def frame_of(channels: int) -> Any:
        return (*frame[:along], *frame_along((channels,), (CHANNEL,)), *frame[along + 1 :])

    value = scope.builder.graph.join([scope.whole(part, frame_of(part.shape[along])) for part in parts])
    shape = (*lead.shape[:along], sum(part.shape[along] for part in parts), *lead.shape[along + 1 :])
    strides = layout.dense_strides(shape, all(part.suggests_channels_last() for part in parts))
    return scope.fresh(value, shape, frame_of(shape[along]), strides)
