"""The tensor-core kernels for every type and layout, bit for bit. Each layer makes the planner use some mechanisms."""

import math

import machine_code
import pytest
import torch
from convfuse import _native
from cuda_plans import gpu, options
from exact_layers import ExactLayer, shifted
from gpusim import spills

SAME = {"padding": [1, 1]}
HALF, SINGLE = {"dtype": torch.float16}, {"dtype": torch.float32}
LAST = {"channels_last": True}

# What the generated source must show, the layer, the GPU and its multiprocessors.
MECHANISMS = {
    "wide copies and stores": (
        ["VectorLoader", "kStoreVector = 8", "kSamples = 5"],
        lambda: ExactLayer((10, 32, 7, 7), 64, (3, 3), SAME, **LAST, then=("scale", "residual", "relu")),
        ("sm_90a", 1),
    ),
    "transposition": (
        ["GatherLoader", ".columns = 8", "kStoreVector = 8"],
        lambda: ExactLayer((1, 40, 4, 128), 32, (3, 3), SAME, **HALF, then=("residual",)),
        ("sm_80", 1),
    ),
    "conversion": (
        ["GatherLoader", ".run = 8", "kMergedAxes = 3"],
        lambda: ExactLayer((3, 72, 9, 11), 40, (1, 1), **LAST, **HALF, autocast=True, then=("sample_shift",)),
        ("sm_90a", 2),
    ),
    "a patch embedding": (
        ["VectorLoader", "kDrainsRows = false"],
        lambda: ExactLayer((150, 3, 2, 6, 6), 24, (2, 6, 6), {"stride": [2, 6, 6]}),
        ("sm_80", 1),
    ),
    "folded taps and statistics": (
        [".folded = 1, .padded = 1"],
        lambda: ExactLayer((3, 3, 20, 21), 16, (3, 3), {**SAME, "stride": [2, 2]}, then=("mask", "norm")),
        ("sm_90a", 2),
    ),
    "residues with unequal taps, and with none": (
        [".phases = 2", "Element = Tf32"],
        lambda: ExactLayer((2, 24, 5, 6), 12, (3, 2), {"stride": [2, 3]}, 2, True, **SINGLE, **LAST, then=("sum",)),
        ("sm_90a", 5),
    ),
    "a split sum": (
        ["gemm::combine"],
        lambda: ExactLayer((2, 4096, 2, 2), 32, (1, 1), then=("scale", "norm")),
        ("sm_90a", 8),
    ),
    "streamed weights": (
        ["kResident = false"],
        lambda: ExactLayer((1, 136, 300), 72, (5,), **SINGLE, **LAST),
        ("sm_86", 1),
    ),
}


def best(layer, arch, multiprocessors):
    family = "wgmma" if arch == "sm_90a" else "mma"
    return next(each for each in layer.drafts(arch, multiprocessors) if each.name.startswith(f"{family}/gemm"))


@pytest.mark.parametrize("mechanism", MECHANISMS)
def test_mechanism(mechanism):
    marks, make_layer, device = MECHANISMS[mechanism]
    layer = make_layer()
    draft = best(layer, *device)
    source = "".join(code.source for code in draft.codes(True))
    assert [mark for mark in marks if mark not in source] == []
    for seed in range(2):
        layer.check(draft.name, *device, seed)


def test_an_input_off_its_alignment():
    layer = ExactLayer((2, 16, 6, 8), 16, (3, 3), SAME, **LAST, change_input=shifted)
    layer.check(best(layer, "sm_80", 2).name, "sm_80", 2)


def test_the_padding_of_k_never_meets_a_neighbours_infinity():
    def spoil(x):
        x[0, 12, 4, 5], x[0, 11, 0, 7], x[1, 0, 0, 0] = math.inf, math.nan, -math.inf
        return x

    layer = ExactLayer((2, 24, 6, 8), 16, (3, 3), groups=2, **LAST, change_input=spoil)
    layer.check(best(layer, "sm_90a", 2).name, "sm_90a", 2)


def test_16_bits_need_no_tf32_but_still_the_selftest():
    problem = ExactLayer((2, 16, 6, 8), 16, (3, 3)).problem
    with gpu("sm_90"):
        candidates = _native.candidates(problem, options(allow_tf32=False))
    assert {each.refusal for each in candidates if each.name.startswith("mma/")} == {""}
    assert {each.refusal for each in candidates if each.name.startswith("wgmma/")} == {"CONVFUSE_WGMMA is 0"}


@pytest.mark.skipif(not machine_code.disassembler(), reason="needs nvdisasm")
def test_the_largest_tile_neither_spills_nor_serialises():
    layer = ExactLayer((2, 128, 16, 16), 128, (3, 3), SAME, then=("scale", "residual", "relu"))
    draft = next(each for each in layer.drafts("sm_90a", 1) if each.name.startswith("wgmma/gemm/c128-p256"))
    compiled = _native.cuda.compile(draft.codes(True)[0].source, "sm_90a")
    assert spills.complaints(compiled.log) == []
    assert machine_code.Build(compiled.image, compiled.log).registers == 168
    loop = machine_code.main_loop(machine_code.disassemble(compiled.image))
    assert {each.opcode for each in loop if "MMA" in each.opcode} == {"HGMMA.64x128x16.F32.BF16"}
    assert not machine_code.overwritten_operands(loop)
