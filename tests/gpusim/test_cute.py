"""Operands laid out by CuTe, whose layouts and descriptors are known to be right on hardware, multiply rightly here."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import torch

from gpusim.nvrtc import KERNELS
from gpusim.probes import TILE_FLOATS, run_mma, run_wgmma, whole_numbers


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


def test_mma_fragments(simulator, cute):
    a, b, c = whole_numbers(16, 8), whole_numbers(8, 8), whole_numbers(16, 8)
    d = run_mma(simulator("sm_80"), fragment(a, cute["mma/a"]), fragment(b, cute["mma/b"]), fragment(c, cute["mma/c"]))
    assert torch.equal(d.flatten(), fragment(a @ b.T + c, cute["mma/c"]))


@pytest.mark.parametrize("a_in_registers", [True, False])
@pytest.mark.parametrize("swizzle", ["none", "32", "64", "128"])
def test_wgmma_fragments_and_descriptors(simulator, cute, swizzle, a_in_registers):
    a, b, c = whole_numbers(64, 32), whole_numbers(16, 32), whole_numbers(64, 16)
    memory, b_start = torch.zeros(TILE_FLOATS), a.numel()
    memory[cute[f"{swizzle}/64/offsets"]] = a.flatten()
    memory[b_start:][cute[f"{swizzle}/16/offsets"]] = b.flatten()
    d = fragment(c, cute["wgmma/c"])
    for k, columns in enumerate(a.split(8, dim=1)):
        left = fragment(columns, cute["wgmma/a"]) if a_in_registers else cute[f"{swizzle}/64/{k}"][0]
        d = run_wgmma(simulator("sm_90a"), memory, left, cute[f"{swizzle}/16/{k}"][0] + b_start // 4, d)
    assert torch.equal(d.flatten(), fragment(a @ b.T + c, cute["wgmma/c"]))
