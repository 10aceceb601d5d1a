"""Checks a problem too large to simulate whole, by running some of its blocks and checking each value they write."""

from __future__ import annotations

import copy
import ctypes
import dataclasses
import functools
import itertools
import math
import mmap
import tempfile
from collections.abc import Sequence
from typing import Any

import torch
from convfuse._bench.cases import Case
from convfuse._bench.layers import Layer
from torch import Tensor, nn

from gpusim import cases
from gpusim.library import Blocks, Fault
from gpusim.setup import Call, Setup

_PATCH_ELEMENTS = 1 << 20  # gathered at once
_MAP_FIXED = 0x10


def ends(count: int) -> Blocks:
    """Chooses so many blocks from each end of a convolution and some evenly between, and all of any other kernel."""

    def choose(kernel: str, blocks: int):
        between = (blocks * step // (2 * count) for step in range(1, 2 * count))
        return [*range(count), *between, *range(-count, 0)] if kernel.startswith("convolve") else None

    return choose


def _periodic(shape: Sequence[int], channels_last: bool, dtype: torch.dtype) -> Tensor:
    """A random tensor that takes little memory however large it is.

    One stretch of values is mapped again and again. Its length is a prime number of pages, so an offset that is wrong
    by a power of two still finds other values.
    """
    period = 4093 * mmap.PAGESIZE
    size = -(-dtype.itemsize * math.prod(shape) // period) * period
    values = torch.frombuffer(mmap.mmap(-1, size, mmap.MAP_PRIVATE), dtype=dtype)
    map_at = ctypes.CDLL(None).mmap
    map_at.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int, ctypes.c_int, ctypes.c_int, ctypes.c_long]
    map_at.restype = ctypes.c_void_p
    with tempfile.TemporaryFile() as file:
        torch.randn(period // dtype.itemsize).to(dtype).view(torch.uint8).numpy().tofile(file)
        for address in range(values.data_ptr(), values.data_ptr() + size, period):
            if map_at(address, period, mmap.PROT_READ, mmap.MAP_SHARED | _MAP_FIXED, file.fileno(), 0) != address:
                raise MemoryError(f"could not map {size} bytes")
    values = values[: math.prod(shape)]
    return values.view(shape[0], *shape[2:], shape[1]).movedim(-1, 1) if channels_last else values.view(shape)


def periodic_inputs(case: Case, dtype: torch.dtype) -> list[Tensor]:
    channels_last = case.layout == "channels_last"
    if case.layout == "sliced":
        x = _periodic((*case.x[:-1], 2 * case.x[-1] + 1), False, dtype)[..., 1::2]
    else:
        x = _periodic(case.x, channels_last, dtype)
    has_residual = any(step.op == "residual" for step in case.then)
    return [x, _periodic(cases.convolution_shape(case), channels_last, dtype)] if has_residual else [x]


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


def _patches(case: Case, x: Tensor, sample: Tensor, pixel: Sequence[Tensor]) -> Tensor:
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


def _run_to_every_border(layer: Layer, inputs: list[Tensor], setup: Setup) -> tuple[Tensor, Call, Tensor, Tensor]:
    """The output, the call, which elements it wrote, and the [sample, *pixel] of every pixel that has one of them."""
    count = 1
    while True:
        try:
            output, call = cases.run_layer(layer, inputs, dataclasses.replace(setup, blocks=ends(count)))
        except Fault as fault:
            if "-split" not in fault.algorithm:
                raise
            output, call = cases.run_layer(layer, inputs, setup)  # each output of a split sum needs several blocks
        written = torch.from_numpy(call.written).as_strided(output.shape, output.stride())
        pixels = torch.from_numpy(written.numpy().any(1)).nonzero()
        reached = all(
            0 in index and size - 1 in index for index, size in zip(pixels.T, output[:, 0].shape, strict=True)
        )
        if reached and written[:, 0].numpy().any() and written[:, -1].numpy().any():
            return output, call, written, pixels
        count *= 4


@torch.no_grad()
def simulate_sample(case: Case, **settings: Any) -> cases.Outcome:
    """Runs the first, middle and last blocks of the convolution on a GPU of full size.

    More blocks are added until their values reach both borders of every axis of the output. The
    outcome's `output` lists those values. A case whose outputs depend on statistics is run whole.
    """
    setup = Setup(**{"multiprocessors": None, **settings})
    if not cases.is_pointwise(case) or 0 in case.x:
        return cases.simulate(case, **vars(setup))
    if not case.batched:
        case = dataclasses.replace(case, x=(1, *case.x))
    layer, inputs = cases.build(case, functools.partial(periodic_inputs, dtype=setup.dtype), setup.dtype)
    x, *residuals = inputs
    output, call, written, pixels = _run_to_every_border(layer, inputs, setup)
    chunks = [
        tuple(chunk.T) for chunk in pixels.split(1 + _PATCH_ELEMENTS // (case.in_channels * math.prod(case.kernel)))
    ]

    def at(tensor: Tensor, chunk: tuple[Tensor, ...]) -> Tensor:
        return tensor.movedim(1, -1)[chunk]

    def evaluate(model: nn.Module) -> Tensor:
        results = []
        for chunk in chunks:
            rows = [_patches(case, x, chunk[0], chunk[1:]), *(at(residual, chunk) for residual in residuals)]
            result = model(*(row.double().T.reshape(1, -1, len(row), *[1] * (case.rank - 1)) for row in rows))
            results.append(result.reshape(case.out_channels, -1).T[at(written, chunk)])
        return torch.cat(results)

    values = torch.cat([at(output, chunk)[at(written, chunk)] for chunk in chunks])
    return cases.measure(case, setup, call, values, _as_product(case, layer), evaluate)
