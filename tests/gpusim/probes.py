"""Runs each matrix and copy instruction by itself, on any driver. Each probe also says what the PTX ISA leads one to
expect, worked out in PyTorch."""

from __future__ import annotations

import ctypes
import functools
import itertools
import math
from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

from gpusim.launcher import Driver, Out, Tiled

SOURCE = "probes.cu"
TILE_FLOATS = 4096


class Probe(NamedTuple):
    function: Callable[[Driver], tuple[Tensor, Tensor]]
    hopper: bool = False
    tolerance: float = 0.0  # for sums, whose rounding the ISA leaves open

    def run(self, driver: Driver) -> tuple[Tensor, Tensor]:
        """The driver's result and the expected one, from the same data each time."""
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(0)
            return self.function(driver)


def whole_numbers(*shape: int) -> Tensor:
    return torch.randint(-50, 51, shape).float()


def truncated(values: Tensor) -> Tensor:
    return (values.view(torch.int32) & -0x2000).view(torch.float32)


def fragment_a(a: Tensor) -> Tensor:
    return a.view(-1, 2, 8, 2, 4).permute(0, 2, 4, 3, 1).reshape(-1, 4)


def fragment_d(d: Tensor) -> Tensor:
    return d.view(len(d) // 16, 2, 8, -1, 4, 2).permute(0, 2, 4, 3, 1, 5).reshape(len(d) * 2, -1)


def swizzled(offsets: Tensor, span: int) -> Tensor:
    """The ISA's tables: in the nth line of 128 bytes, the 16-byte chunks trade places by exclusive or with n."""
    return offsets ^ (offsets // 32 % max(span // 16, 1) * 4)


def _operands(data: str, rows: int, columns: int) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """A, B (a row for each column of the result), C and the result."""
    make = torch.randn if data == "rounding" else whole_numbers
    a, b, c = make(rows, 8), make(columns, 8), make(rows, columns)
    if data == "truncation":  # one product for each sum, so that nothing is rounded
        a, b, c = torch.randn(rows, 8), torch.randn(columns, 8) * torch.eye(8).repeat(columns // 8, 1), c * 0
    return a, b, c, (truncated(a).double() @ truncated(b).double().T + c).float()


def run_mma(driver: Driver, a: Tensor, b: Tensor, c: Tensor) -> Tensor:
    driver.run(SOURCE, "mma", a, b, c, Out(d := torch.zeros(32, 4)))
    return d


def mma(data: str, driver: Driver):
    a, b, c, d = _operands(data, 16, 8)
    return run_mma(driver, fragment_a(a), b.view(8, 2, 4).transpose(1, 2).contiguous(), fragment_d(c)), fragment_d(d)


def run_wgmma(driver: Driver, memory: Tensor, a: Tensor | int, b: int, c: Tensor, *, add: bool = True) -> Tensor:
    """`b` is a descriptor of a matrix in `memory`, and so is `a` unless it is the registers."""
    registers, descriptor = (torch.zeros(128, 4), a) if isinstance(a, int) else (a, 0)
    arguments = (memory, registers, c, Out(d := torch.zeros(128, 8)), ctypes.c_uint64(descriptor), ctypes.c_uint64(b))
    driver.run(SOURCE, "multiply_warpgroup", *arguments, int(add), threads=128)
    return d


def _lay_out(memory: Tensor, matrix: Tensor, start: int, span: int, leading: int, stride: int) -> int:
    """Puts a matrix in memory in the ISA's canonical K-major layout, and returns its descriptor. All in bytes."""
    row, k = torch.arange(len(matrix))[:, None], torch.arange(8)
    offsets = start + row // 8 * stride + row % 8 * max(span, 16) + (k * 4 if span else k // 4 * leading + k % 4 * 4)
    memory[swizzled(offsets // 4, span)] = matrix
    return start >> 4 | leading >> 4 << 16 | stride >> 4 << 32 | {0: 0, 128: 1, 64: 2, 32: 3}[span] << 62


def wgmma(driver: Driver, data="exact", span=0, *, leading=128, stride=256, shared_a=False, add=True):
    a, b, c, d = _operands(data, 64, 16)
    memory = whole_numbers(TILE_FLOATS)
    if span:  # the last eight values of each row
        leading, stride = 16, 8 * span
    right = _lay_out(memory, b, 8192 + max(span - 32, 0), span, leading, stride)
    left = _lay_out(memory, a, 0, span, leading, stride) if shared_a else fragment_a(a)
    return run_wgmma(driver, memory, left, right, fragment_d(c), add=add), fragment_d(d if add else d - c)


def round_to_tf32(to_even: bool, driver: Driver):
    ties = (torch.randn(64).view(torch.int32) & -0x2000 | 0x1000).view(torch.float32)
    values = torch.cat([torch.randn(59), ties, torch.tensor([0.0, -0.0, math.inf, -math.inf, math.nan])])
    driver.run(SOURCE, "round_to_tf32", values, Out(out := torch.zeros(128)), int(to_even), threads=128)
    fraction, exponent = torch.frexp(values.double())
    rounded = (fraction * 2048).round() if to_even else (fraction.abs() * 2048 + 0.5).floor().copysign(fraction)
    return out, torch.ldexp(rounded / 2048, exponent).float()


def load_matrices(driver: Driver):
    rows, order = torch.randn(32, 4), torch.randperm(32, dtype=torch.int32)
    driver.run(SOURCE, "load_matrices", rows, order, Out(out := torch.zeros(32, 7)))
    return out, rows[order].view(4, 32).T[:, [0, 1, 2, 3, 0, 1, 0]]


def store_matrices(driver: Driver):
    registers, order = torch.randn(32, 4), torch.randperm(32, dtype=torch.int32)
    driver.run(SOURCE, "store_matrices", registers, order, Out(out := torch.zeros(32, 4)))
    return out[order], registers.T.reshape(32, 4)


def copy_with_zero_fill(size: int, driver: Driver):
    values, read = torch.randn(32, 4), torch.arange(32, dtype=torch.int32) % (size // 4 + 1) * 4
    driver.run(SOURCE, "copy_with_zero_fill", values, read, Out(out := torch.zeros(32, 4)), size)
    starts = torch.arange(4) * 4
    return out, values.where(starts < read[:, None], 0).where(starts < size, -1)


def _tile_with(values: Tensor, start: int = 0, span: int = 0) -> Tensor:
    tile = torch.full([TILE_FLOATS], -1.0)
    tile[swizzled(start + torch.arange(values.numel()), span)] = values.flatten()
    return tile


def copy_behind_mbarrier(driver: Driver):
    values = torch.randn(96)
    driver.run(SOURCE, "copy_behind_mbarrier", values, Out(out := torch.zeros(TILE_FLOATS)), threads=96)
    return out, _tile_with(values.flip(0))


def copy_in_bulk(driver: Driver):
    values = torch.randn(1004)
    driver.run(SOURCE, "copy_in_bulk", values, Out(out := torch.zeros(TILE_FLOATS)), 4 * 1004)
    return out, _tile_with(values, 4)


def load_box(driver: Driver, box, corner, span=0, steps=(1, 1, 1, 1, 1), order=(0, 1, 2, 3, 4)):
    values, margin = torch.randn(2, 5, 3, 12, 44)[..., :42].permute(order), 8  # the rows are shorter than their pitch
    window = (slice(margin + at, margin + at + size, step) for at, size, step in zip(corner, box, steps, strict=True))
    expected = torch.nn.functional.pad(values, [margin] * 10)[tuple(window)]
    arguments = (Tiled(values, box, span, steps), torch.tensor(corner, dtype=torch.int32))
    driver.run(SOURCE, "load_box", *arguments, Out(out := torch.zeros(TILE_FLOATS)), 4 * expected.numel())
    return out, _tile_with(expected, span=span)


def store_box(span: int, driver: Driver):
    values, out = torch.randn(8, 32), torch.zeros(10, 40)
    driver.run(SOURCE, "store_box", Tiled(Out(out), (8, 32), span), _tile_with(values, span=span), 5, 12)
    return out, torch.nn.functional.pad(values[:5, :28], (12, 0, 5, 0))


def _hopper(function: Callable[..., tuple[Tensor, Tensor]], tolerance: float = 0.0, **arguments) -> Probe:
    return Probe(functools.partial(function, **arguments), True, tolerance)


_SUMS = {"exact": 0.0, "truncation": 0.0, "rounding": 1e-5}
_SPANS = (32, 64, 128)

PROBES = {
    **{f"mma.sync, {data}": Probe(functools.partial(mma, data), tolerance=most) for data, most in _SUMS.items()},
    "cvt.rna.tf32": Probe(functools.partial(round_to_tf32, False)),
    "ldmatrix": Probe(load_matrices),
    **{f"cp.async, {size} bytes": Probe(functools.partial(copy_with_zero_fill, size)) for size in (4, 8, 16)},
    "cvt.rn.tf32": _hopper(functools.partial(round_to_tf32, True)),
    "stmatrix": _hopper(store_matrices),
    "cp.async.mbarrier.arrive": _hopper(copy_behind_mbarrier),
    "cp.async.bulk": _hopper(copy_in_bulk),
    "tensor load, inside": _hopper(load_box, box=(1, 3, 2, 5, 20), corner=(1, 1, 0, 2, 8)),
    "tensor load, past the near borders": _hopper(load_box, box=(2, 3, 2, 5, 20), corner=(-1, -2, -1, -3, -4)),
    "tensor load, past the far borders": _hopper(load_box, box=(2, 8, 2, 5, 12), corner=(1, 0, 2, 9, 36)),
    "tensor load, wholly outside": _hopper(load_box, box=(1, 2, 1, 3, 8), corner=(0, 0, 0, -5, 0)),
    "tensor load, strides out of order": _hopper(
        load_box, box=(1, 3, 14, 8, 12), corner=(1, -1, -1, 0, -4), order=(0, 2, 3, 1, 4)
    ),
    "tensor load, with steps": _hopper(load_box, box=(1, 4, 1, 9, 16), corner=(0, 1, 1, -1, 4), steps=(1, 2, 1, 3, 1)),
    **{
        f"tensor load, {n}-byte swizzle": _hopper(load_box, box=(1, 2, 1, 10, n // 4), corner=(0, 1, 1, 1, 4), span=n)
        for n in _SPANS
    },
    "tensor store": _hopper(functools.partial(store_box, 0)),
    "tensor store, 128-byte swizzle": _hopper(functools.partial(store_box, 128)),
    **{f"wgmma, {data}": _hopper(wgmma, most, data=data) for data, most in _SUMS.items()},
    "wgmma, without accumulation": _hopper(wgmma, add=False),
    "wgmma, other descriptor offsets": _hopper(wgmma, leading=528, stride=128),
    **{
        f"wgmma, A in {place}, {span}-byte swizzle": _hopper(wgmma, span=span, shared_a=place != "registers")
        for place, span in itertools.product(("registers", "shared memory"), _SPANS)
    },
    "wgmma, A in shared memory": _hopper(wgmma, shared_a=True),
}
