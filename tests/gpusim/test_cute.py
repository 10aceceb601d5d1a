"""Operands laid out by CuTe, whose layouts and descriptors are known to be right on hardware, multiply rightly here."""

import itertools
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import torch

from gpusim.launcher import Out
from gpusim.nvrtc import KERNELS
from gpusim.precision import HALVES
from gpusim.probes import FACTORS, SOURCE, run_mma, run_wgmma, run_wide_wgmma, whole_numbers


@pytest.fixture(scope="module")
def cute(tmp_path_factory):
    folders = [Path(folder, "cutlass_library/source/include") for folder in sys.path]
    cutlass, nvcc = next(filter(Path.is_dir, folders), None), shutil.which("nvcc")
    if not cutlass or not nvcc:
        pytest.skip("needs the nvidia-cutlass package and the CUDA toolkit's headers")
    cuda, program = Path(nvcc).resolve().parents[1] / "include", tmp_path_factory.mktemp("cute") / "layouts"
    includes = [f"-I{folder}" for folder in (cutlass, cuda, cuda / "cccl")]
    subprocess.run(
        ["c++", "-std=c++17", "-w", *includes, "-xc++", KERNELS / "cute_layouts.cu", "-o", program], check=True
    )
    lines = subprocess.run([program], capture_output=True, text=True, check=True).stdout.splitlines()
    # CuTe prints complaints of its own in between.
    rows = [line.partition("ERROR")[0].split() for line in lines if line.startswith("= ")]
    return {name: list(map(int, numbers)) for _, name, *numbers in rows}


def fragment(matrix, layout):
    return matrix.T.flatten()[layout]


def of_size(cute, dtype):
    return {name[2:]: numbers for name, numbers in cute.items() if name.startswith(f"{dtype.itemsize}/")}


@pytest.mark.parametrize("dtype", FACTORS)
def test_mma_fragments(simulator, cute, dtype):
    cute, depth = of_size(cute, dtype), 32 // dtype.itemsize
    a, b, c = whole_numbers(16, depth), whole_numbers(8, depth), whole_numbers(16, 8)
    left, right = fragment(a, cute["mma/a"]).to(dtype), fragment(b, cute["mma/b"]).to(dtype)
    d = run_mma(simulator("sm_80"), left, right, fragment(c, cute["mma/c"]))
    assert torch.equal(d.flatten(), fragment(a @ b.T + c, cute["mma/c"]))


@pytest.mark.parametrize("dtype", HALVES.values())
def test_mma_fragments_of_half_the_depth(simulator, cute, dtype):
    a, b, c = whole_numbers(16, 8), whole_numbers(8, 8), whole_numbers(16, 8)
    left, right = (
        fragment(x, cute[f"2/shallow/{name}"]).to(dtype).view(32, -1).repeat(1, 2) for name, x in (("a", a), ("b", b))
    )
    d = run_mma(simulator("sm_80"), left, right, fragment(c, cute["2/mma/c"]), shallow=True)
    assert torch.equal(d.flatten(), fragment(a @ b.T + c, cute["2/mma/c"]))


@pytest.mark.parametrize("transpose", [0, 1])
def test_matrix_loads_and_stores(simulator, cute, transpose):
    rows, order, out = torch.arange(256).half(), torch.arange(32, dtype=torch.int32), torch.zeros(32, 14).half()
    simulator("sm_80").run(SOURCE, "load_matrices", rows, order, Out(out), transpose)
    assert out[:, :8].flatten().tolist() == cute[f"2/load/{transpose}"]
    registers, out = rows[cute[f"2/store/{transpose}"]], torch.zeros(256).half()
    simulator("sm_90a").run(SOURCE, "store_matrices", registers, order, Out(out), transpose)
    assert torch.equal(out, rows)


FORMS = [
    (torch.float32, "RK"),
    (torch.float32, "KK"),
    *itertools.product(HALVES.values(), ("RK", "RN", "KK", "KN", "MK", "MN")),
]


@pytest.mark.parametrize(("dtype", "majors"), FORMS)
@pytest.mark.parametrize("swizzle", [0, 32, 64, 128])
def test_wgmma_fragments_and_descriptors(simulator, cute, swizzle, dtype, majors):
    """`majors` are those of A and B, where R stands for registers. The product takes the first 16 rows of B."""
    cute, depth = of_size(cute, dtype), 32 // dtype.itemsize
    a, b, c = whole_numbers(64, 4 * depth), whole_numbers(64, 4 * depth), whole_numbers(64, 16)
    first, second = (f"{'MN' if major in 'MN' else 'K'}/{swizzle}" for major in majors)
    memory = torch.zeros(2, a.numel(), dtype=dtype)
    memory[0, cute[f"{first}/offsets"]] = a.flatten().to(dtype)
    memory[1, cute[f"{second}/offsets"]] = b.flatten().to(dtype)
    d = fragment(c, cute["wgmma/c"])
    for k, columns in enumerate(a.to(dtype).split(depth, dim=1)):
        left = fragment(columns, cute["wgmma/a"]) if majors[0] == "R" else cute[f"{first}/{k}"][0]
        right = cute[f"{second}/{k}"][0] + memory[0].nbytes // 16
        d = run_wgmma(simulator("sm_90a"), memory, left, right, d, majors=majors.replace("R", "K"))
    assert torch.equal(d.flatten(), fragment(a @ b[:16].T + c, cute["wgmma/c"]))


@pytest.mark.parametrize("dtype", FACTORS)
def test_wgmma_of_48_columns(simulator, cute, dtype):
    columns, cute, depth = cute["2/wide/c"], of_size(cute, dtype), 32 // dtype.itemsize
    a, b, c = whole_numbers(64, depth), whole_numbers(64, 4 * depth), whole_numbers(64, 48)
    memory = torch.zeros(2, b.numel(), dtype=dtype)
    memory[0, cute["K/0/offsets"]] = b.flatten().to(dtype)
    left = fragment(a.to(dtype), cute["wgmma/a"])
    d = run_wide_wgmma(simulator("sm_90a"), memory, left, cute["K/0/0"][0], fragment(c, columns))
    assert torch.equal(d.flatten(), fragment(a @ b[:48, :depth].T + c, columns))
