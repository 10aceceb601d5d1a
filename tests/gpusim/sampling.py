"""Checks a problem too large to simulate whole, by running some of its blocks and checking each value they write."""

from __future__ import annotations

import copy
import dataclasses
import itertools
import math
from typing import Any

import numpy
import torch
from convfuse._bench.cases import Case
from convfuse._bench.layers import Layer
from torch import Tensor, nn

from gpusim import cases
from gpusim.backend import Setup
from gpusim.library import Fault

_PATCH_ELEMENTS = 1 << 22  # gathered at once


def is_pointwise(case: Case) -> bool:
    """Whether each output depends on one value of the convolution only, so that one block can finish it."""
    return not any(step.op in ("group_norm", "instance_norm", "mean") for step in case.then)


def _ends(count: int):
    def choose(kernel: str, blocks: int):
        return [*range(count), blocks // 2, *range(-count, 0)] if kernel.startswith("convolve") else None

    return choose


def _positions(output: Tensor, written: numpy.ndarray) -> list[Tensor]:
    """The index along each axis of every element written."""
    offsets = torch.from_numpy(numpy.flatnonzero(written))
    return [offsets // stride % size for size, stride in zip(output.shape, output.stride(), strict=True)]


def _as_product(case: Case, layer: Layer) -> Layer:
    """The layer with a 1x1 convolution over patches, which have a channel for each input channel and tap."""
    weight = layer.conv.weight
    if case.transposed:
        weight = weight.unflatten(0, (case.groups, -1)).transpose(1, 2).flatten(0, 1)
    kind, product = getattr(nn, f"Conv{case.rank}d"), copy.deepcopy(layer)
    product.conv = kind(case.in_channels * math.prod(case.kernel), case.out_channels, 1, groups=case.groups, bias=False)
    product.conv.weight = nn.Parameter(weight.reshape(product.conv.weight.shape))
    product.conv.bias = layer.conv.bias
    return product


def _patches(case: Case, x: Tensor, sample: Tensor, pixel: list[Tensor]) -> Tensor:
    """[pixels, channels * taps]: what each tap multiplies, straight from the definition of a convolution."""
    padding = case.padding
    if isinstance(padding, str):
        padding = [
            (padding == "same") * step * (taps - 1) // 2 for step, taps in zip(case.dilation, case.kernel, strict=True)
        ]
    columns = []
    for tap in itertools.product(*map(range, case.kernel)):
        inside, index = torch.ones(len(sample), dtype=torch.bool), []
        for axis, size in enumerate(x.shape[2:]):
            reach, stride = tap[axis] * case.dilation[axis] - padding[axis], case.stride[axis]
            place = (pixel[axis] - reach) // stride if case.transposed else pixel[axis] * stride + reach
            inside &= (place >= 0) & (place < size)
            if case.transposed:
                inside &= (pixel[axis] - reach) % stride == 0
            index.append(place.clamp(0, size - 1))
        columns.append(x.movedim(1, -1)[(sample, *index)] * inside[:, None])
    return torch.stack(columns, 2).flatten(1)


@torch.no_grad()
def simulate_sample(case: Case, **settings: Any) -> cases.Outcome:
    """Runs the first, middle and last blocks of the convolution on a GPU of full size.

    More blocks are added from both ends until their values reach both borders of every axis of the output. The outcome's
    `output` lists those values.
    """
    setup = Setup(**{"multiprocessors": None, **settings})
    if not is_pointwise(case):
        return cases.simulate(case, **vars(setup))
    if not case.batched:
        case = dataclasses.replace(case, x=(1, *case.x))
    layer, inputs = cases.build(case)
    for count in (4**power for power in itertools.count()):
        output, call = cases.run_layer(copy.deepcopy(layer), inputs, dataclasses.replace(setup, blocks=_ends(count)))
        positions = _positions(output, call.written)
        if all(0 in index and size - 1 in index for index, size in zip(positions, output.shape, strict=True)):
            break
        if all(launch.blocks_run == launch.blocks for launch in call.launches):
            raise Fault("unwritten: no block writes one of the output's borders")

    sample, channel, *pixel = positions
    shape = (len(output), *output.shape[2:])
    flat, place = torch.from_numpy(numpy.ravel_multi_index((sample, *pixel), shape)).unique(return_inverse=True)
    models = cases.references(_as_product(case, layer), setup, call)
    results: list[list[Tensor]] = [[] for _ in models]
    for chunk in flat.split(1 + _PATCH_ELEMENTS // (case.in_channels * math.prod(case.kernel))):
        samples, *pixels = torch.unravel_index(chunk, shape)
        rows = [_patches(case, inputs[0], samples, pixels), *(x.movedim(1, -1)[(samples, *pixels)] for x in inputs[1:])]
        arguments = [row.double().T.reshape(1, -1, len(chunk), *[1] * (case.rank - 1)) for row in rows]
        for model, result in zip(models, results, strict=True):
            result.append(model(*arguments).reshape(case.out_channels, -1))
    return cases.measure(
        case, call, output[tuple(positions)], *(torch.cat(result, 1)[channel, place] for result in results)
    )
