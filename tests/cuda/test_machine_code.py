"""What ptxas makes of the kernels. None of this needs a GPU."""

import itertools
import os
import re
import shutil
import sys

import machine_code
import pytest
from convfuse import _native
from cuda_plans import ARITHMETIC_BOUND, FAMILIES, LOAD_EXTENSION, OTHER_NVRTCS, WORKLOADS, case_of, convolutions

needs_disassembler = pytest.mark.skipif(not machine_code.disassembler(), reason="needs nvdisasm")


def check_hopper(build):
    assert build.registers == 168, "setmaxnreg would wait for ever for registers that the block does not have"
    instructions = machine_code.disassemble(build.image)
    loop = machine_code.main_loop(instructions)
    assert not [each for each in instructions if each.opcode.startswith(("LDL", "STL"))]
    assert not machine_code.overwritten_operands(loop)
    return loop


@pytest.mark.parametrize("arch", ["sm_80", "sm_90", "sm_90a"])
@pytest.mark.parametrize("name", WORKLOADS)
def test_full_size_kernels_neither_spill_nor_serialise(name, arch):
    for convolution in convolutions(WORKLOADS[name], arch):
        build = machine_code.build(convolution.source, arch)
        assert build.complaints == []
        if arch == "sm_90a" and name in ARITHMETIC_BOUND and machine_code.disassembler():
            loop = check_hopper(build)
            products = [each for each in loop if re.fullmatch(r"HGMMA\.64x(64|128)x8\.F32\.TF32", each.opcode)]
            waits = [each.operands[1] for each in loop if each.opcode.startswith("WARPGROUP.DEPBAR")]
            assert len(products) >= 2 * len(waits) > 0
            assert "0x0" not in waits, "the loop must never let the tensor cores run dry"


def test_a_producer_that_copies_value_by_value_has_registers_enough():
    case = case_of([3, 64, 292], 64, [7], stride=[2], padding=[1], layout="sliced")
    for convolution in convolutions(case, "sm_90a", "wgmma/c64-1x128", multiprocessors=3):
        assert machine_code.build(convolution.source, "sm_90a").complaints == []


@needs_disassembler
@pytest.mark.parametrize(
    "case",
    [
        case_of([8, 72, 256, 256], 64, [1, 1], then=[{"op": "residual"}, {"op": "mish"}]),
        case_of([8, 64, 127, 127], 96, [3, 3], transposed=True, stride=[2, 2], then=[{"op": "instance_norm"}]),
    ],
    ids=["short stages", "unmerged phases by cp.async"],
)
def test_other_hopper_loops_keep_their_operands(case):
    for convolution in convolutions(case, "sm_90a"):
        build = machine_code.build(convolution.source, "sm_90a")
        assert build.complaints == []
        assert check_hopper(build)


def test_a_spill_and_a_serialised_product_are_noticed():
    (convolution,) = convolutions(WORKLOADS["level2/93"], "sm_80")
    starved = re.sub(r"__launch_bounds__\(\d+, \d+\)", "__launch_bounds__(1024, 1)", convolution.source)
    assert any("spill" in line for line in machine_code.build(starved, "sm_80").complaints)
    message = "ptxas info    : (C7511) Potential Performance Loss: wgmma.mma_async instructions are serialized"
    assert machine_code.Build(b"", message).complaints == [message]


def test_a_kernel_that_spills_gets_fewer_blocks():
    (convolution,) = convolutions(WORKLOADS["level2/23"], "sm_80")
    crowded = re.sub(r"(__launch_bounds__\(\d+), \d+\)", r"\1, 5)", convolution.source)
    build = machine_code.build(crowded, "sm_80")
    assert build.complaints == [] and build.registers > 65536 // (5 * 128)


def test_an_operand_overwritten_on_the_next_turn_is_noticed():
    text = """
    .L_x_1:
        /*0010*/ LDS R41, [R2] ;
        /*0020*/ HGMMA.64x16x8.F32.TF32 R24, R40, gdesc[UR4], R24, gsb0 ;
        /*0030*/ WARPGROUP.DEPBAR.LE gsb0, 0x1 ;
        /*0040*/ @P0 BRA `(.L_x_1) ;
    """
    assert machine_code.overwritten_operands(machine_code.main_loop(machine_code.parse(text)))[0].opcode == "LDS"
    waited = machine_code.parse(text.replace("0x1", "0x0"))
    assert machine_code.overwritten_operands(machine_code.main_loop(waited)) == []


@pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")
def test_nvcc_builds_the_same_source(root, run, tmp_path):
    (convolution,) = convolutions(WORKLOADS["level2/93"], "sm_90a")
    (tmp_path / "kernel.cu").write_text(convolution.source)
    flags = ("-std=c++20", "-arch=sm_90a", "-ptx", "-Werror", "all-warnings", f"-I{root / 'src/cuda/device'}")
    run("nvcc", *flags, "kernel.cu", cwd=tmp_path)
    assert "wgmma.mma_async" in (tmp_path / "kernel.ptx").read_text()


@pytest.mark.parametrize("which", OTHER_NVRTCS)
def test_other_releases_of_nvrtc_compile_every_family(run, which):
    """They differ in the C++ that they take, and older ones crash on some that they do not."""
    other = OTHER_NVRTCS[which]
    if not other.exists():
        pytest.skip(f"needs {which} NVRTC, at {other}")
    norm = {"op": "group_norm", "groups": 4}
    folded = case_of([2, 3, 16, 32], 16, [3, 3], then=[norm, {"op": "gelu"}, {"op": "mean"}])
    ordinary = case_of([2, 16, 16, 32], 16, [3, 3], layout="channels_last", then=[{"op": "residual"}, norm])
    chosen = [
        *itertools.product((folded, ordinary), FAMILIES),
        *((WORKLOADS[name], "wgmma") for name in ("level1/81", *ARITHMETIC_BOUND)),
    ]
    sources = [convolutions(case, "sm_90a", family)[0].source for case, family in chosen]
    code = f"{LOAD_EXTENSION}\nfor source in sys.argv[2:]: print(native.cuda.compile(source, 'sm_90a').log)"
    environment = {**os.environ, "CONVFUSE_NVRTC": str(other), "LD_LIBRARY_PATH": str(other.parent)}
    log = run(sys.executable, "-S", "-c", code, _native.__file__, *sources, env=environment)
    assert log.count("for convolve\n") == len(sources)
    assert machine_code.Build(b"", log).complaints == []
