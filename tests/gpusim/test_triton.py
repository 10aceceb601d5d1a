"""Kernels that Triton compiles are known to be right on hardware, so they must be right, and pass, here."""

import ctypes
import re

import pytest
import torch

from gpusim.launcher import Out, Simulator, Tiled

triton = pytest.importorskip("triton")
tl = pytest.importorskip("triton.language")

M, N, K = 128, 128, 160
BLOCK_M = 64
NAMES = {torch.float32: "fp32", torch.float16: "fp16", torch.bfloat16: "bf16"}
IS_RECENT = tuple(map(int, triton.__version__.split(".")[:2])) >= (3, 9)


@triton.jit
def product_by_pointers(a, b, c, depth, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    rows, columns = tl.program_id(0) * BM + tl.arange(0, BM), tl.program_id(1) * BN + tl.arange(0, BN)
    total = tl.zeros((BM, BN), tl.float32)
    for start in range(0, depth, BK):
        inner = start + tl.arange(0, BK)
        left = tl.load(a + rows[:, None] * depth + inner[None, :])
        right = tl.load(b + columns[None, :] * depth + inner[:, None])
        total = tl.dot(left, right, total, input_precision="tf32")
    tl.store(c + rows[:, None] * (BN * tl.num_programs(1)) + columns[None, :], total)


@triton.jit
def halves_by_pointers(a, b, c, depth, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    """B has its columns adjacent."""
    rows, columns = tl.program_id(0) * BM + tl.arange(0, BM), tl.program_id(1) * BN + tl.arange(0, BN)
    total, width = tl.zeros((BM, BN), tl.float32), BN * tl.num_programs(1)
    for start in range(0, depth, BK):
        inner = start + tl.arange(0, BK)
        left = tl.load(a + rows[:, None] * depth + inner[None, :])
        total = tl.dot(left, tl.load(b + inner[:, None] * width + columns[None, :]), total)
    tl.store(c + rows[:, None] * width + columns[None, :], total.to(c.dtype.element_ty))


@triton.jit
def halves_by_tensor_maps(a, b, c, depth, BK: tl.constexpr, A_BY_M: tl.constexpr, B_BY_N: tl.constexpr):
    row, column = tl.program_id(0) * c.block_shape[0], tl.program_id(1) * c.block_shape[1]
    total = tl.zeros(c.block_shape, tl.float32)
    for start in range(0, depth, BK):
        left = a.load([start, row]).T if A_BY_M else a.load([row, start])
        right = b.load([start, column]) if B_BY_N else b.load([column, start]).T
        total = tl.dot(left.to(c.dtype), right, total)
    c.store([row, column], total.to(c.dtype))


@triton.jit
def product_by_tensor_maps(a, b, c, depth, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr, TWICE: tl.constexpr):
    row, column = tl.program_id(0) * BM, tl.program_id(1) * BN
    total = tl.zeros((BM, BN), tl.float32)
    for start in range(0, depth, BK):
        left = a.load([row, start])
        if TWICE:  # arithmetic on A puts it in registers
            left = left * 2
        total = tl.dot(left, b.load([column, start]).T, total, input_precision="tf32")
    c.store([row, column], total)


def compile_ahead(kernel, capability, pointers, constants, stages=3):
    signature = {**dict(zip("abc", pointers, strict=True)), "depth": "i32", **dict.fromkeys(constants, "constexpr")}
    aligned = {(i,): [["tt.divisibility", 16]] for i, kind in enumerate(signature.values()) if kind[0] in "*i"}
    source = triton.compiler.ASTSource(kernel, signature, constants, aligned)
    target = triton.backends.compiler.GPUTarget("cuda", capability, 32)
    return triton.compile(source, target=target, options={"num_warps": 4, "num_stages": stages})


def operands():
    """Whole numbers that TF32 holds, so that the product is exact."""
    return torch.randint(-30, 31, (M, K)).float(), torch.randint(-30, 31, (N, K)).float(), torch.empty(M, N)


def launch(arch, compiled, arguments, grid, seed):
    ptx = compiled.asm["ptx"]
    scratch = [ctypes.c_void_p()] * 2  # Triton's own last parameters, which these kernels do not use
    shape = {"threads": 128, "grid": grid, "shared_bytes": compiled.metadata.shared}
    return Simulator(arch).run(ptx.encode(), compiled.name, *arguments, *scratch, seed=seed, **shape)


def mapped(compiled, a, b, c):
    arguments = []
    for tensor, argument, meta in zip((a, b, c), (a, b, Out(c)), compiled.metadata.tensordesc_meta, strict=True):
        arguments += [Tiled(argument, meta["block_size"], meta["swizzle"] and 16 << meta["swizzle"])]
        arguments += [*tensor.shape, *map(ctypes.c_int64, tensor.stride())]
    return [*arguments, K]


def test_mma_product_with_cp_async():
    compiled = compile_ahead(product_by_pointers, 80, ["*fp32"] * 3, {"BM": BLOCK_M, "BN": 64, "BK": 32})
    for instruction in ("mma.sync.aligned.m16n8k8", "cp.async.cg", "ldmatrix"):
        assert instruction in compiled.asm["ptx"]
    for seed in range(3):
        a, b, c = operands()
        counters = launch("sm_80", compiled, [a, b, Out(c), K], (2, 2), seed).counters
        assert torch.equal(c, a @ b.T)
        assert counters["tensor_flops"] == 2 * M * N * K


@pytest.mark.parametrize(("block_k", "block_n", "twice"), [(32, 128, False), (16, 64, True), (8, 32, False)])
def test_wgmma_product_with_tma(block_k, block_n, twice):
    """The three depths give swizzles of 128, 64 and 32 bytes."""
    blocks = [(BLOCK_M, block_k), (block_n, block_k), (BLOCK_M, block_n)]
    constants = {"BM": BLOCK_M, "BN": block_n, "BK": block_k, "TWICE": twice}
    if block_k < 16 and not IS_RECENT:
        pytest.skip("this Triton may need a depth of 16")
    # Triton 3.6's pipelined loop rewrites A registers under an outstanding wgmma, which the ISA forbids.
    stages = 1 if twice and not IS_RECENT else 3
    maps = [f"tensordesc<fp32[{m}, {n}]>" for m, n in blocks]
    compiled = compile_ahead(product_by_tensor_maps, 90, maps, constants, stages)
    for instruction in ("wgmma.mma_async", "cp.async.bulk.tensor.2d", "mbarrier.try_wait"):
        assert instruction in compiled.asm["ptx"]
    for seed in range(3):
        a, b, c = operands()
        counters = launch("sm_90a", compiled, mapped(compiled, a, b, c), (M // BLOCK_M, N // block_n), seed).counters
        assert torch.equal(c, (1 + twice) * a @ b.T)
        assert counters["tensor_flops"] == 2 * M * N * K


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_mma_product_in_16_bits(dtype):
    compiled = compile_ahead(halves_by_pointers, 80, [f"*{NAMES[dtype]}"] * 3, {"BM": BLOCK_M, "BN": 64, "BK": 32})
    for instruction in ("mma.sync.aligned.m16n8k16", "cp.async.cg", ".trans", "cvt.rn."):
        assert instruction in compiled.asm["ptx"]
    for seed in range(3):
        a, b, c = operands()
        arguments = [a.to(dtype), b.T.contiguous().to(dtype), Out(c := c.to(dtype)), K]
        assert launch("sm_80", compiled, arguments, (2, 2), seed).counters["tensor_flops"] == 2 * M * N * K
        assert torch.equal(c, (a @ b.T).to(dtype))


@pytest.mark.parametrize(
    ("dtype", "majors", "block_k", "block_n"),
    [
        (torch.bfloat16, "KK", 64, 128),
        (torch.float16, "MN", 32, 128),
        (torch.bfloat16, "KN", 16, 16),
        (torch.float16, "RN", 32, 32),
    ],
)
def test_wgmma_product_in_16_bits(dtype, majors, block_k, block_n):
    """`majors` are those of A and B. R stands for registers, where A goes to be rounded from fp32."""
    a_by_m, b_by_n, a_type = majors[0] == "M", majors[1] == "N", torch.float32 if majors[0] == "R" else dtype
    blocks = [[BLOCK_M, block_k][:: 1 - 2 * a_by_m], [block_n, block_k][:: 1 - 2 * b_by_n], [BLOCK_M, block_n]]
    maps = [f"tensordesc<{NAMES[each]}{block}>" for each, block in zip((a_type, dtype, dtype), blocks, strict=True)]
    stages = 1 if majors[0] == "R" and not IS_RECENT else 3
    compiled = compile_ahead(
        halves_by_tensor_maps, 90, maps, {"BK": block_k, "A_BY_M": a_by_m, "B_BY_N": b_by_n}, stages
    )
    flags = f"{'' if majors[0] == 'R' else f'{a_by_m:d}, '}{b_by_n:d}"
    assert re.search(rf"wgmma.mma_async.*m64n{block_n}k16.*, 1, 1, {flags};", compiled.asm["ptx"])
    assert "stmatrix" in compiled.asm["ptx"]
    for seed in range(3):
        a, b, c = operands()
        left, right = (a.T.contiguous() if a_by_m else a).to(a_type), (b.T.contiguous() if b_by_n else b).to(dtype)
        launch("sm_90a", compiled, mapped(compiled, left, right, c := c.to(dtype)), (M // BLOCK_M, N // block_n), seed)
        assert torch.equal(c, (a @ b.T).to(dtype))
