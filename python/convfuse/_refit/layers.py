"""The layers to time: seeded draws that reach every algorithm, in both layouts, with and without packed weights."""

from __future__ import annotations

import dataclasses
import math
import random

from convfuse import _native

# The least and the most multiply-adds of a layer, and the most floats in one of its tensors.
_LIMITS = {"cpu": (5e5, 3e8, 3e6), "cuda": (1e8, 3e10, 6e7)}
_CHANNELS = (3, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384)
_SIDES = {1: (50, 20_000), 2: (4, 200), 3: (4, 40)}  # by rank


@dataclasses.dataclass(frozen=True)
class Layer:
    """A bare convolution, with the same stride, padding and dilation along every axis."""

    input_shape: list[int]
    weight_shape: list[int]
    transposed: bool
    stride: int
    padding: int
    dilation: int
    groups: int
    channels_last: bool
    prepacked: bool

    def problem(self) -> _native.Problem:
        rank = len(self.input_shape) - 2
        return _native.Problem(
            self.input_shape,
            self.weight_shape,
            self.transposed,
            stride=[self.stride] * rank,
            padding=[self.padding] * rank,
            dilation=[self.dilation] * rank,
            groups=self.groups,
            input_strides=_channels_last_strides(self.input_shape) if self.channels_last else [],
            output_layout=_native.Layout.channels_last if self.channels_last else _native.Layout.channels_first,
        )

    def output_shape(self) -> list[int]:
        """Raises ValueError if the layer is invalid."""
        return list(_native.output_shape(self.problem()))

    def most_floats(self) -> int:
        return max(map(math.prod, (self.input_shape, self.weight_shape, self.output_shape())))

    def multiply_adds(self) -> int:
        batch, _, *pixels = self.input_shape if self.transposed else self.output_shape()
        return batch * math.prod(pixels) * math.prod(self.weight_shape)


def _channels_last_strides(shape: list[int]) -> list[int]:
    channels, *sides = shape[1:]
    return [channels * math.prod(sides), 1, *(channels * math.prod(sides[axis + 1 :]) for axis in range(len(sides)))]


def _draw(source: random.Random, kind: str) -> Layer:
    rank = source.choice((1, 2, 2, 2, 3))
    inputs, outputs, groups = source.choice(_CHANNELS), source.choice(_CHANNELS), 1
    kernel, stride, dilation = source.choice((2, 3, 3, 3, 5)), source.choice((1, 1, 1, 2)), 1
    if kind == "pointwise":
        kernel = 1
    elif kind == "wide":
        kernel, stride = source.choice((5, 7, 9, 11, 15)), 1
    elif kind == "depthwise":
        inputs, outputs, groups, kernel = 1, 1, inputs, source.choice((3, 5, 7))
    elif kind == "grouped":
        inputs, outputs, groups = source.choice((2, 4, 8, 16)), source.choice((2, 4, 8, 16)), source.choice((2, 4, 8))
    elif kind == "narrow":
        outputs = source.choice((1, 2, 3, 4, 10))
    elif kind == "transposed":
        stride = source.choice((2, 2, 2, 3, 4))
        kernel = source.choice((stride, stride + 1, 2 * stride))
    elif stride == 1:
        dilation = source.choice((1, 1, 1, 1, 2, 3))
    shortest, longest = _SIDES[rank]
    side = shortest * (longest / shortest) ** source.random()
    sides = [round(side * source.uniform(0.8, 1.25)) for _ in range(rank)]
    channels = [inputs * groups, outputs] if kind == "transposed" else [outputs * groups, inputs]
    return Layer(
        input_shape=[source.choice((1, 1, 2, 3, 6, 20)), inputs * groups, *sides],
        weight_shape=channels + [kernel] * rank,
        transposed=kind == "transposed",
        stride=stride,
        padding=source.choice((0, 1, 1)) * dilation * ((kernel - stride + 1) // 2),
        dilation=dilation,
        groups=groups,
        channels_last=source.random() < 0.35,
        prepacked=source.random() < 0.3,
    )


def draw(device: str, count: int) -> list[Layer]:
    """The first `count` of an endless list, which takes the kinds of layer in turn."""
    kinds = ("dense", "pointwise", "transposed", "dense", "wide", "depthwise", "dense", "narrow", "grouped")
    least, most, most_floats = _LIMITS[device]
    source = random.Random(0)
    layers: list[Layer] = []
    while len(layers) < count:
        layer = _draw(source, kinds[len(layers) % len(kinds)])
        fits_kernel = min(layer.input_shape[2:]) >= layer.weight_shape[2] * layer.dilation
        if fits_kernel and least <= layer.multiply_adds() <= most and layer.most_floats() <= most_floats:
            layers.append(layer)
    return layers
