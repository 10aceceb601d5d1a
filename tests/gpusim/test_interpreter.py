"""Ordinary instructions, control flow, the counters, and running chosen blocks."""

import math
import struct

import pytest
import torch

from gpusim import Fault
from gpusim.launcher import Out

SOURCE = "ordinary.cu"
NAN, INF = math.nan, math.inf
FORMATS = {"s32": "i", "u32": "I", "b32": "I", "s64": "q", "u64": "Q", "b64": "Q", "f32": "f", "f64": "d"}


def evaluate(simulator, code, kind):
    """The value that `code` leaves in the register d."""
    ptx = f""".version 8.0
        .target sm_90
        .address_size 64
        .entry test(.param .u64 out) {{
          .reg .b64 address; .reg .{kind} d; .reg .pred p, q; .reg .b16 h; .reg .b32 r, s;
          {code};
          ld.param.u64 address, [out];
          st.global.{kind} [address], d;
        }}"""
    out = torch.zeros(2, dtype=torch.int32)
    simulator("sm_90a").run(ptx.encode(), "test", Out(out), threads=1)
    return struct.unpack_from(FORMATS[kind], out.numpy().tobytes())[0]


@pytest.mark.parametrize(
    ("code", "kind", "expected"),
    [
        ("add.s32 d, 2147483647, 1", "s32", -(2**31)),
        ("mul.hi.s32 d, -3, 0x40000000", "s32", -1),
        ("mul.hi.u64 d, 0xFFFFFFFFFFFFFFFF, 6", "u64", 5),
        ("mul.wide.s32 d, -65536, 65536", "s64", -(2**32)),
        ("mul.wide.u16 d, 65535, 65535", "u32", 65535**2),
        ("mad.wide.u32 d, 0xFFFFFFFF, 2, 3", "u64", 2**33 + 1),
        ("div.s32 d, -7, 2", "s32", -3),
        ("div.s64 d, 0x8000000000000000, -1", "s64", -(2**63)),
        ("rem.s32 d, -7, 2", "s32", -1),
        ("min.u32 d, -1, 1", "u32", 1),
        ("shl.b32 d, 1, 32", "b32", 0),
        ("shr.s32 d, -8, 40", "s32", -1),
        ("shr.u64 d, -8, 61", "u64", 7),
        ("shf.l.wrap.b32 d, 0x80000000, 1, 33", "b32", 3),
        ("shf.r.clamp.b32 d, 5, 9, 40", "b32", 9),
        ("bfe.s32 d, 0xF0, 4, 4", "s32", -1),
        ("bfe.u32 d, 0xF0000000, 30, 8", "u32", 3),
        ("bfi.b32 d, 0xF, 0x1001, 4, 3", "b32", 0x1071),
        ("bfind.u32 d, 0", "s32", -1),
        ("bfind.s32 d, -9", "u32", 3),
        ("bfind.shiftamt.u32 d, 16", "u32", 27),
        ("brev.b32 d, 6", "b32", 0x60000000),
        ("clz.b64 d, 1", "u32", 63),
        ("prmt.b32 d, 0x44332211, 0x88776655, 0xF740", "b32", 0xFF885511),
        ("dp2a.lo.u32.u32 d, 0x80000003, 0x070502FF, 1", "u32", 1 + 3 * 255 + 0x8000 * 2),
        ("dp2a.hi.u32.u32 d, 0x80000003, 0x070502FF, 1", "u32", 1 + 3 * 5 + 0x8000 * 7),
        ("lop3.b32 d, 0xF0, 0xCC, 0xAA, 0x1E", "b32", 0x1E),
        ("mov.b64 {r, s}, 0x100000002; mov.b64 d, {s, r}", "b64", 0x200000001),
        ("add.s16 h, 32767, 1; cvt.s32.s16 d, h", "s32", -32768),
        ("cvt.s32.s8 d, 0x180", "s32", -128),
        ("mov.b32 r, -1; cvt.u64.u32 d, r", "u64", 2**32 - 1),
        ("mov.b32 r, -1; cvt.s64.s32 d, r", "s64", -1),
        ("cvt.rni.s32.f32 d, 2.5", "s32", 2),
        ("cvt.rmi.f32.f32 d, -0.5", "f32", -1.0),
        ("cvt.rzi.u32.f32 d, -3.0", "u32", 0),
        ("cvt.rzi.s32.f32 d, 0f7F800000", "s32", 2**31 - 1),
        ("cvt.rzi.s32.f32 d, 0f7FC00000", "s32", 0),
        ("cvt.rz.f32.u32 d, 0xFFFFFFFF", "f32", 2.0**32 - 256),
        ("cvt.sat.f32.f32 d, 0f7FC00000", "f32", 0.0),
        ("cvt.rn.f16x2.f32 d, 65520.0, -1.0", "b32", 0x7C00BC00),
        ("cvt.rn.bf16x2.f32 d, 0fFFC00001, 0f3F818000", "b32", 0x7FFF3F82),
        ("mov.b32 r, 0x3C00C100; mov.b32 {h, _}, r; cvt.f32.f16 d, h", "f32", -2.5),
        ("mov.b32 r, 0x3F80C100; mov.b32 {_, h}, r; cvt.f32.bf16 d, h", "f32", 1.0),
        ("cvt.rn.bf16.f32 h, 2.0; mov.b32 d, {0, h}", "b32", 0x40000000),
        ("add.rp.f32 d, 1.0, 0f00800000", "f32", 1 + 2**-23),
        ("fma.rn.f32 d, 0f3F800001, 0f3F7FFFFE, -1.0", "f32", -(2**-46)),
        ("mul.f32 d, 0f00800000, 0.5", "f32", 2**-127),
        ("mul.ftz.f32 d, 0f00800000, 0.5", "f32", 0.0),
        ("rcp.approx.ftz.f32 d, 0f00400000", "f32", INF),
        ("div.approx.f32 d, 0f7F000000, 0f7F000000", "f32", 0.0),
        ("min.f32 d, 0f7FC00000, 2.0", "f32", 2.0),
        ("min.NaN.f32 d, 2.0, 0f7FC00000", "f32", NAN),
        ("max.f32 d, 0f80000000, 0f00000000", "f32", 0.0),
        ("copysign.f64 d, -1.0, 2.0", "f64", -2.0),
        ("setp.ne.f32 p, 0f7FC00000, 1.0; selp.u32 d, 1, 0, p", "u32", 0),
        ("setp.ltu.f32 p, 0f7FC00000, 1.0; selp.u32 d, 1, 0, p", "u32", 1),
        ("setp.geu.f64 p, 0.5, 1.0; selp.u32 d, 1, 0, p", "u32", 0),
        ("setp.hi.u32 p|q, -1, 1; selp.u32 d, 1, 0, p; @!q add.u32 d, d, 2", "u32", 3),
        ("mov.pred q, -1; setp.lt.and.s32 p, -1, 1, !q; selp.u32 d, 1, 0, p", "u32", 0),
    ],
)
def test_instruction(simulator, code, kind, expected):
    assert repr(evaluate(simulator, code, kind)) == repr(expected)


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("dp4a.u32.u32 d, 1, 2, 3", "does not know this instruction; dp4a.u32.u32 at PTX line 6"),
        ("add.sat.s32 d, 1, 2", r"does not know the modifier \.sat"),
        ("add.f16 h, h, h", "does not know this type"),
        ("cvt.rz.f16.f32 h, 1.0", r"does not know the modifier \.rz"),
        ("mov.u32 d, %clock", "does not know the name %clock"),
        ("add.s32 d, 1", "does not know this instruction"),
        ("bra nowhere", "there is no label nowhere"),
        ("wgmma.fence.sync.aligned", "this needs sm_90a"),
        ("red.global.add.f32 [address], 1.0", "floating-point atomics"),
        ("{ mov.u32 d, 1", "PTX line 9"),
    ],
)
def test_what_is_unknown_is_an_error(simulator, code, reason):
    with pytest.raises(Fault, match=f"^unsupported: .*{reason}"):
        evaluate(simulator, code, "u32")


@pytest.mark.parametrize("name", ["exp", "expm1", "log", "log1p", "erf", "tanh", "pow", "fmod", "sin", "rsqrt", "log2"])
def test_math_library(simulator, name):
    dtype = torch.float64 if name in ("rsqrt", "log2") else torch.float32
    values = torch.randn(512, 2, dtype=dtype) * 10 ** torch.empty(512, 1).uniform_(-3, 1.5)
    values[:6, 0] = torch.tensor([0, INF, -INF, NAN, 1e20, -1e-20])
    out = torch.empty(512, dtype=dtype)
    simulator("sm_80").run(SOURCE, f"test_{name}", values, Out(out), threads=128, grid=(4,))
    expected = getattr(torch, name)(*values.double().T[: 2 if name in ("pow", "fmod") else 1]).to(dtype)
    torch.testing.assert_close(out, expected, rtol=4 * torch.finfo(dtype).eps, atol=1e-44, equal_nan=True)


def test_lanes_diverge_and_meet_again(simulator):
    def expected(i, start):
        steps, n = 0, start
        while n != 1 and (n % 2 == 0 or n <= 500):
            steps, n = steps + 1, 3 * n + 1 if n % 2 else n // 2
        value = (steps if n == 1 else -steps) + (start, 7 * i, i + start % 4)[i % 3] + (-3, 1, -4, 1, -5)[i % 5]
        return (value * 1, value ^ 2, value - 3, value | 4, value & 5, value + 6, value)[start % 7]

    out = torch.empty(64, dtype=torch.int32)
    launch = simulator("sm_80").run(SOURCE, "diverge", torch.arange(1, 65, dtype=torch.int32), Out(out), threads=64)
    assert out.tolist() == [expected(i, i + 1) for i in range(64)]
    assert [line.counters["instructions"] for line in launch.lines if line.opcode.startswith("st.global")] == [2]


def test_exchanges_between_lanes(simulator):
    values, out = torch.randint(-99, 99, [48], dtype=torch.int32), torch.empty(48, 10, dtype=torch.int32)
    simulator("sm_80").run(SOURCE, "exchange", values, Out(out), threads=48)
    for i, row in enumerate(out.tolist()):
        warp = values[i // 32 * 32 :][:32]
        sources = [i // 8 * 8 + 3, i - 2 * (i % 16 >= 2), i + 2 * (i % 16 < 14), i ^ 5]
        assert row == [*values[sources], (warp > 0).sum(), 2 - i // 32, warp.sum(), warp.min(), (values > 0).sum(), 1]


def test_seeds_change_the_order_of_warps(simulator):
    orders = set()
    for seed in range(8):
        counter, out = torch.empty(1, dtype=torch.int32), torch.empty(128, dtype=torch.int32)
        simulator("sm_80").run(SOURCE, "take_tickets", Out(counter), Out(out), threads=128, seed=seed)
        assert sorted(out.tolist()) == list(range(128))
        orders.add(tuple(out.tolist()))
    assert len(orders) > 3


LANE = torch.arange(32, dtype=torch.int32)


@pytest.mark.parametrize(
    ("size", "indices", "wavefronts", "conflicts", "sectors"),
    [
        (4, LANE, 1, 0, 4),
        (4, LANE + 1, 1, 0, 5),
        (4, LANE * 0, 1, 0, 1),
        (4, LANE * 2, 2, 1, 8),
        (4, LANE * 32, 32, 31, 32),
        (4, LANE % 4 * 136 + LANE // 4, 1, 0, 4),  # an A fragment, at a channel pitch of 8 modulo 32
        (4, LANE % 4 * 128 + LANE // 4, 4, 3, 4),
        (4, LANE % 4 * 130 + LANE // 4, 4, 3, 7),
        (8, LANE, 2, 0, 8),
        (8, LANE * 2, 4, 2, 16),
        (16, LANE, 4, 0, 16),
        (16, LANE * 4, 16, 12, 32),
    ],
)
def test_counters(simulator, size, indices, wavefronts, conflicts, sectors):
    values = torch.zeros(1024 * size // 4 + 32)
    arguments = (values[-values.data_ptr() % 128 // 4 :], indices, Out(torch.empty(64, size // 4)))
    launch = simulator("sm_80").run(SOURCE, f"gather{size}", *arguments)
    (shared,) = (line.counters for line in launch.lines if line.opcode.startswith("ld.shared"))
    assert (shared["shared_wavefronts"], shared["bank_conflicts"]) == (wavefronts, conflicts)
    gathered = [line.counters for line in launch.lines if line.opcode.startswith("ld.global")][-1]
    assert (gathered["load_sectors"], gathered["load_bytes"]) == (sectors, 32 * size)
    assert (gathered["l2_load_sectors"], gathered["l1_lines"]) == (sectors, len((indices * size // 128).unique()))
    total = launch.counters
    assert total["distinct_load_sectors"] == sectors + 4
    assert (total["store_bytes"], total["store_sectors"], total["distinct_store_sectors"]) == (
        64 * size,
        2 * size,
        2 * size,
    )


def test_chosen_blocks_reach_offsets_past_two_to_the_31(simulator, tmp_path):
    blocks = 33000
    with (tmp_path / "sparse").open("wb") as file:  # 8 GiB, of which three pages are touched
        file.truncate(4 * blocks << 16)
    out = torch.from_file(file.name, shared=True, size=blocks << 16, dtype=torch.int32)
    (tmp_path / "sparse").unlink()
    shape = {"threads": 1, "grid": (blocks // 3, 3), "blocks": [0, 32768, -1]}
    launch = simulator("sm_80").run(SOURCE, "mark_blocks", Out(out), 0, **shape)
    assert (launch.blocks_run, launch.blocks) == (3, blocks)
    assert out[:: 1 << 16][[1, 32768, -1]].tolist() == [0, 32768, blocks - 1]
    with pytest.raises(Fault, match=r"^out of bounds: .* block 32768 "):
        simulator("sm_80").run(SOURCE, "mark_blocks", Out(out), 1, **shape)


@pytest.mark.parametrize(("between", "misses"), [(100, 101), (3000, 3002)])
def test_l1_holds_a_blocks_latest_sectors(simulator, between, misses):
    indices = torch.tensor([*range(0, 8 * between + 8, 8), 0], dtype=torch.int32)
    arguments = (torch.zeros(8 * between + 8), indices, len(indices), Out(torch.empty(1)))
    launch = simulator("sm_80").run(SOURCE, "add_up", *arguments, threads=1, grid=(2,))
    (gathered,) = (line.counters for line in launch.lines if line.opcode.startswith("ld.global.nc"))
    assert (gathered["load_sectors"], gathered["l2_load_sectors"]) == (2 * len(indices), 2 * misses)
