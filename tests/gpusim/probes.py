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
from gpusim.precision import HALVES

SOURCE = "probes.cu"
TILE_FLOATS = 4096
FACTORS = {torch.float32: "tf32", torch.float16: "f16", torch.bfloat16: "bf16"}  # in the order of ptx.cuh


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
    """As words, each of which is one value of 32 bits or two of 16."""
    return a.view(torch.float32).view(-1, 2, 8, 2, 4).permute(0, 2, 4, 3, 1).reshape(-1, 4)


def fragment_d(d: Tensor) -> Tensor:
    return d.view(len(d) // 16, 2, 8, -1, 4, 2).permute(0, 2, 4, 3, 1, 5).reshape(len(d) * 2, -1)


def swizzled(offsets: Tensor, span: int) -> Tensor:
    """The ISA's tables, for byte offsets: in the nth line of 128, chunks of 16 trade places by exclusive or with n."""
    return offsets ^ (offsets // 128 % max(span // 16, 1) * 16)


def _operands(data: str, rows: int, columns: int, dtype: torch.dtype) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """A, B (a row for each column of the result), C and the result."""
    make, depth = torch.randn if data == "rounding" else whole_numbers, 32 // dtype.itemsize
    a, b, c = make(rows, depth), make(columns, depth), make(rows, columns)
    if data in ("truncation", "tiny"):  # one product for each sum, so that nothing is rounded
        picks = torch.eye(depth)[torch.arange(columns) % depth]
        a, b, c = torch.randn(rows, depth) / (1 << 16 * (data == "tiny")), torch.randn_like(b) * picks, c * 0
    a, b = a.to(dtype), b.to(dtype)
    return a, b, c, (truncated(a.float()).double() @ truncated(b.float()).double().T + c).float()


def run_mma(driver: Driver, a: Tensor, b: Tensor, c: Tensor, shallow: bool = False) -> Tensor:
    """`b` has the type of the factors."""
    driver.run(SOURCE, "mma", a, b, c, Out(d := torch.zeros(32, 4)), list(FACTORS).index(b.dtype), int(shallow))
    return d


def mma(driver: Driver, data="exact", dtype=torch.float32, shallow=False):
    a, b, c, d = _operands(data, 16, 8, dtype)
    if shallow:
        d = a.chunk(2, 1)[0].float() @ b.chunk(2, 1)[0].float().T + c
    right = b.view(8, 2, 4, -1).transpose(1, 2).contiguous()
    return run_mma(driver, fragment_a(a), right, fragment_d(c), shallow), fragment_d(d)


def run_wgmma(driver: Driver, memory: Tensor, a: Tensor | int, b: int, c: Tensor, *, add=True, majors="KK") -> Tensor:
    """`b` is a descriptor of a matrix in `memory`, and so is `a` unless it is the registers. `majors` are theirs."""
    registers, descriptor = (torch.zeros(128, 4), a) if isinstance(a, int) else (a, 0)
    arguments = (memory, registers, c, Out(d := torch.zeros(128, 8)), ctypes.c_uint64(descriptor), ctypes.c_uint64(b))
    form = (int(add), list(FACTORS).index(memory.dtype), ("KK", "KN", "MK", "MN").index(majors))
    driver.run(SOURCE, "multiply_warpgroup", *arguments, *form, threads=128)
    return d


def _lay_out(memory: Tensor, matrix: Tensor, start: int, span: int, major: str, leading: int, stride: int) -> int:
    """Puts a matrix in memory in one of the ISA's canonical layouts, and returns its descriptor. All in bytes."""
    size, row, k = matrix.element_size(), torch.arange(len(matrix))[:, None], torch.arange(matrix.shape[1])
    if major == "K":
        if span:  # the last 32 bytes of each line
            start, leading, stride = start + span - 32, 16, 8 * span
        offsets = row // 8 * stride + row % 8 * max(span, 16) + k * size // 16 * leading + k * size % 16
    elif span:
        leading, stride = 16 * span, 8 * span
        offsets = row * size // span * leading + row * size % span + k // 8 * stride + k % 8 * span
    else:
        offsets = row // 8 * stride + row % 8 * size + k // 8 * leading + k % 8 * 16
    memory[swizzled(start + offsets, span) // size] = matrix
    return start >> 4 | leading >> 4 << 16 | stride >> 4 << 32 | {0: 0, 128: 1, 64: 2, 32: 3}[span] << 62


def wgmma(driver: Driver, data="exact", span=0, *, dtype=torch.float32, offsets=(128, 256), majors="RK", add=True):
    """`majors` are those of A and B, where R stands for registers. `offsets` are the leading and the stride one."""
    a, b, c, d = _operands(data, 64, 16, dtype)
    memory = whole_numbers(4 * TILE_FLOATS // dtype.itemsize).to(dtype)
    right = _lay_out(memory, b, 8192, span, majors[1], *offsets)
    left = fragment_a(a) if majors[0] == "R" else _lay_out(memory, a, 0, span, majors[0], *offsets)
    result = run_wgmma(driver, memory, left, right, fragment_d(c), add=add, majors=majors.replace("R", "K"))
    return result, fragment_d(d if add else d - c)


def run_wide_wgmma(driver: Driver, memory: Tensor, a: Tensor, b: int, c: Tensor) -> Tensor:
    form = (ctypes.c_uint64(b), list(FACTORS).index(memory.dtype))
    driver.run(SOURCE, "multiply_wide", memory, a, c, Out(d := torch.zeros(128, 24)), *form, threads=128)
    return d


def wide_wgmma(driver: Driver, dtype=torch.float32):
    """B is laid out as convfuse's weights are."""
    a, b, c, d = _operands("exact", 64, 48, dtype)
    memory = whole_numbers(4 * TILE_FLOATS // dtype.itemsize).to(dtype)
    right = _lay_out(memory, b, 1152, 0, "K", 128, 256)
    return run_wide_wgmma(driver, memory, fragment_a(a), right, fragment_d(c)), fragment_d(d)


def _every_value(dtype: torch.dtype) -> Tensor:
    return torch.arange(-(1 << 15), 1 << 15).short().view(dtype)


def round_to_halves(driver: Driver, dtype: torch.dtype):
    """Every value of the type, the ties between them, and the floats on both sides of each tie."""
    exact, beyond = _every_value(dtype).double(), 2.0 ** math.ceil(math.log2(torch.finfo(dtype).max))
    ties = ((exact.clamp(-beyond, beyond) + exact.roll(1)) / 2).float()
    values = torch.cat([exact.float(), ties, ties.nextafter(ties * 0), ties.nextafter(ties * math.inf)]).view(-1, 2)
    out = torch.zeros(len(values), 4, dtype=dtype)
    shape = {"threads": 256, "grid": (len(values) // 256,)}
    driver.run(SOURCE, "round_to_halves", values, Out(out), list(FACTORS).index(dtype), **shape)
    return out.float(), torch.cat([values, values[:, :1], values[:, 1:].relu()], 1).to(dtype).float()


def widen_halves(driver: Driver, dtype: torch.dtype):
    values, out = _every_value(dtype), torch.zeros(1 << 16)
    driver.run(SOURCE, "widen_halves", values, Out(out), list(FACTORS).index(dtype), threads=256, grid=(256,))
    return out, values.float()


def round_to_tf32(to_even: bool, driver: Driver):
    ties = (torch.randn(64).view(torch.int32) & -0x2000 | 0x1000).view(torch.float32)
    values = torch.cat([torch.randn(59), ties, torch.tensor([0.0, -0.0, math.inf, -math.inf, math.nan])])
    driver.run(SOURCE, "round_to_tf32", values, Out(out := torch.zeros(128)), int(to_even), threads=128)
    fraction, exponent = torch.frexp(values.double())
    rounded = (fraction * 2048).round() if to_even else (fraction.abs() * 2048 + 0.5).floor().copysign(fraction)
    return out, torch.ldexp(rounded / 2048, exponent).float()


def _numbered(*shape: int) -> Tensor:
    """16-bit values that all differ."""
    return torch.randperm(math.prod(shape)).view(shape).half()


def _in_registers(matrices: Tensor, transpose: bool) -> Tensor:
    """[lane, matrix, half] of 8 x 8 matrices."""
    return (matrices.mT if transpose else matrices).reshape(-1, 32, 2).transpose(0, 1).contiguous()


def load_matrices(driver: Driver, transpose=False):
    rows, order, out = _numbered(32, 8), torch.randperm(32, dtype=torch.int32), torch.zeros(32, 7, 2).half()
    driver.run(SOURCE, "load_matrices", rows, order, Out(out), int(transpose))
    return out, _in_registers(rows[order].view(4, 8, 8), transpose)[:, [0, 1, 2, 3, 0, 1, 0]]


def store_matrices(driver: Driver, transpose=False):
    matrices, order, out = _numbered(4, 8, 8), torch.randperm(32, dtype=torch.int32), torch.zeros(32, 8).half()
    driver.run(SOURCE, "store_matrices", _in_registers(matrices, transpose), order, Out(out), int(transpose))
    return out[order], matrices.view(32, 8)


def move_matrix(driver: Driver):
    driver.run(SOURCE, "move_matrix", matrix := _numbered(8, 8), Out(out := torch.zeros(8, 8).half()))
    return out, matrix.T


def copy_with_zero_fill(size: int, driver: Driver):
    values, read = torch.randn(32, 4), torch.arange(32, dtype=torch.int32) % (size // 4 + 1) * 4
    driver.run(SOURCE, "copy_with_zero_fill", values, read, Out(out := torch.zeros(32, 4)), size)
    starts = torch.arange(4) * 4
    return out, values.where(starts < read[:, None], 0).where(starts < size, -1)


def copy_or_ignore(driver: Driver, size: int):
    values, ignore = torch.randn(32, 4), torch.randint(2, (32, 1), dtype=torch.int32)
    driver.run(SOURCE, "copy_or_ignore", values, ignore, Out(out := torch.zeros(32, 4)), size)
    return out, values.where(ignore == 0, 0).where(torch.arange(4) * 4 < size, -1)


def permute_bytes(driver: Driver):
    """Each selector is four bits, of which the highest asks for the byte's sign."""
    given, out = torch.randint(-128, 128, (32, 16), dtype=torch.int8), torch.zeros(32, 4, dtype=torch.int8)
    driver.run(SOURCE, "permute_bytes", given, Out(out))
    selectors = given.view(torch.int32)[:, 2:3] >> torch.arange(0, 16, 4)
    picked = given.gather(1, selectors & 7)
    return out.float(), picked.where(selectors & 8 == 0, picked >> 7).float()


def pass_through_ring(driver: Driver, by_copies: bool):
    values, out = torch.randn(9, 32), torch.zeros(9, 32)
    driver.run(SOURCE, "pass_through_ring", values, Out(out), len(values), int(by_copies), threads=64)
    return out, values.flip(1)


def _tile_with(values: Tensor, start: int = 0, span: int = 0) -> Tensor:
    tile, size = torch.full([TILE_FLOATS], -1.0).view(values.dtype), values.element_size()
    tile[swizzled((start + torch.arange(values.numel())) * size, span) // size] = values.flatten()
    return tile


def copy_behind_mbarrier(driver: Driver):
    values = torch.randn(96)
    driver.run(SOURCE, "copy_behind_mbarrier", values, Out(out := torch.zeros(TILE_FLOATS)), threads=96)
    return out, _tile_with(values.flip(0))


def copy_in_bulk(driver: Driver):
    values = torch.randn(1004)
    driver.run(SOURCE, "copy_in_bulk", values, Out(out := torch.zeros(TILE_FLOATS)), 4 * 1004)
    return out, _tile_with(values, 4)


def load_box(driver: Driver, box, corner, span=0, steps=(1, 1, 1, 1, 1), order=(0, 1, 2, 3, 4), dtype=torch.float32):
    pitch, margin = 176 // dtype.itemsize, 8
    values = torch.randn(2, 5, 3, 12, pitch).to(dtype)[..., : pitch - 3].permute(order)  # rows end inside a chunk
    window = (slice(margin + at, margin + at + size, step) for at, size, step in zip(corner, box, steps, strict=True))
    expected = torch.nn.functional.pad(values, [margin] * 10)[tuple(window)]
    arguments = (Tiled(values, box, span, steps), torch.tensor(corner, dtype=torch.int32))
    driver.run(SOURCE, "load_box", *arguments, Out(out := torch.zeros(TILE_FLOATS)), expected.nbytes)
    return out.view(dtype), _tile_with(expected, span=span)


def store_box(driver: Driver, span=0, dtype=torch.float32):
    """The box crosses both far borders."""
    unit = 16 // dtype.itemsize
    values, out = torch.randn(8, 8 * unit).to(dtype), torch.zeros(10, 10 * unit, dtype=dtype)
    driver.run(SOURCE, "store_box", Tiled(Out(out), values.shape, span), _tile_with(values, span=span), 5, 3 * unit)
    return out, torch.nn.functional.pad(values[:5, : 7 * unit], (3 * unit, 0, 5, 0))


def _ampere(function: Callable[..., tuple[Tensor, Tensor]], tolerance: float = 0.0, **arguments) -> Probe:
    return Probe(functools.partial(function, **arguments), False, tolerance)


def _hopper(function: Callable[..., tuple[Tensor, Tensor]], tolerance: float = 0.0, **arguments) -> Probe:
    return Probe(functools.partial(function, **arguments), True, tolerance)


_SUMS = {"exact": 0.0, "truncation": 0.0, "rounding": 1e-5}
_SPANS = (32, 64, 128)


def _in_16_bits(dtype: torch.dtype) -> dict[str, Probe]:
    sums = {"exact": 0.0, "rounding": 2e-5, "tiny": 0.0}  # the last are subnormal in f16
    load = functools.partial(_hopper, load_box, dtype=dtype)
    return {
        "cvt from f32": _ampere(round_to_halves, dtype=dtype),
        "cvt to f32": (_ampere if dtype == torch.float16 else _hopper)(widen_halves, dtype=dtype),
        **{f"mma.sync, {data}": _ampere(mma, most, data=data, dtype=dtype) for data, most in sums.items()},
        "mma.sync, half the depth": _ampere(mma, dtype=dtype, shallow=True),
        "tensor load, past the near borders": load(box=(2, 3, 2, 5, 24), corner=(-1, -2, -1, -3, -8)),
        "tensor load, past the far borders": load(box=(2, 8, 2, 5, 16), corner=(1, 0, 2, 9, 72)),
        **{
            f"tensor load, {n}-byte swizzle": load(box=(1, 2, 1, 10, n // 2), corner=(0, 1, 1, 1, 8), span=n)
            for n in _SPANS
        },
        **{f"tensor store, {n}-byte swizzle": _hopper(store_box, span=n, dtype=dtype) for n in (0, 128)},
        **{f"wgmma, {data}": _hopper(wgmma, most, data=data, dtype=dtype) for data, most in sums.items()},
        "wgmma, 48 columns": _hopper(wide_wgmma, dtype=dtype),
        **{
            f"wgmma, majors {majors}, {n}-byte swizzle": _hopper(wgmma, span=n, dtype=dtype, majors=majors)
            for majors, n in itertools.product(("RK", "RN", "KK", "MK", "MN"), (0, *_SPANS))
        },
    }


PROBES = {
    **{f"mma.sync, {data}": _ampere(mma, most, data=data) for data, most in _SUMS.items()},
    "mma.sync, half the depth": _ampere(mma, shallow=True),
    "cvt.rna.tf32": Probe(functools.partial(round_to_tf32, False)),
    "ldmatrix": Probe(load_matrices),
    "ldmatrix.trans": _ampere(load_matrices, transpose=True),
    "movmatrix": Probe(move_matrix),
    **{f"cp.async, {size} bytes": Probe(functools.partial(copy_with_zero_fill, size)) for size in (4, 8, 16)},
    **{f"cp.async, {size} bytes or zeros": _ampere(copy_or_ignore, size=size) for size in (4, 16)},
    "prmt": Probe(permute_bytes),
    "mbarrier ring, filled by cp.async": _ampere(pass_through_ring, by_copies=True),
    "mbarrier ring, filled by stores": _ampere(pass_through_ring, by_copies=False),
    "cvt.rn.tf32": _hopper(functools.partial(round_to_tf32, True)),
    "stmatrix": _hopper(store_matrices),
    "stmatrix.trans": _hopper(store_matrices, transpose=True),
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
    "tensor store": _hopper(store_box),
    "tensor store, 128-byte swizzle": _hopper(store_box, span=128),
    **{f"wgmma, {data}": _hopper(wgmma, most, data=data) for data, most in _SUMS.items()},
    "wgmma, without accumulation": _hopper(wgmma, add=False),
    "wgmma, 48 columns": _hopper(wide_wgmma),
    "wgmma, other descriptor offsets": _hopper(wgmma, offsets=(528, 128)),
    **{
        f"wgmma, A in {place}, {span}-byte swizzle": _hopper(wgmma, span=span, majors=majors)
        for (place, majors), span in itertools.product({"registers": "RK", "shared memory": "KK"}.items(), _SPANS)
    },
    "wgmma, A in shared memory": _hopper(wgmma, majors="KK"),
    **{f"{FACTORS[dtype]} {name}": probe for dtype in HALVES.values() for name, probe in _in_16_bits(dtype).items()},
}
