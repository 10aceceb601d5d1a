"""Each detector catches a planted bug under every seed, and passes the same kernel without it."""

import ctypes
import re

import pytest
import torch

from gpusim import Fault
from gpusim.launcher import Out, Tiled
from gpusim.nvrtc import KERNELS, compile_kernels
from gpusim.probes import TILE_FLOATS, fragment_d, whole_numbers

SOURCE = "planted.cu"
BUGS = re.findall(r"^  k(\w+),$", (KERNELS / SOURCE).read_text(), re.MULTILINE)
SEEDS = range(12)

# For each kernel and bug, how the fault's text begins. Where the schedule decides what goes wrong first, there are
# several ways.
EARLY_READ = "race: .* reads|unwritten: .* reads the shared"
FAULTS = {
    "addressing": {
        "LoadPastEnd": "out of bounds: 4 bytes at offset 256 of the input, which has 256",
        "LoadBeforeStart": "out of bounds: 4 bytes at offset -4 of the input",
        "StorePastEnd": "out of bounds: 4 bytes at offset 256 of the output",
        "StoreToInput": "out of bounds: .* read-only",
        "SharedPastEnd": "out of bounds: 4 bytes at offset 256 of 256 shared",
        "LocalPastEnd": "out of bounds: 4 bytes at offset 32 of 32 local",
        "MisalignedGlobal": "misaligned: 8 bytes at offset 4 of the input.*ld.global",
        "MisalignedShared": "misaligned: the shared address",
        "MisalignedCopy": "misaligned: .*cp.async",
        "UnwrittenGlobal": "unwritten: .* of the output",
        "UnwrittenShared": "unwritten: thread 6[23] reads the shared",
        "UnwrittenLocal": "unwritten: .* local",
    },
    "sharing": {
        "NoBarrierBeforeRead": "race: thread",
        "WriteAfterRead": "race: thread 1 writes .* which thread 0 read",
        "NoBarrierBeforeReuse": "race: thread",
        "NoWarpBarrier": r"race: thread (0|32) reads .* which thread (1|33) wrote",
        "TwoWriters": r"race: thread \d+ writes .* which thread \d+ wrote",
        "CopyNotAwaited": "race: .* which a cp.async",
        "OtherLanesCopy": "race: .* which a cp.async",
    },
    "tiling": {
        "BlocksOverlap": "race: a store to offset 128 of the output, where block 0 stores another value",
        "OtherBlocksResult": "race: a load from offset 0 of the output, which block 0 writes",
    },
    "halving": {
        "HalfPastEnd": "out of bounds: 2 bytes at offset 128 of the input",
        "UnwrittenGlobalHalf": "unwritten: a load from offset 12 of the output",
        "UnwrittenSharedHalf": "unwritten: thread 5 reads the shared",
        "TwoWritersOfAHalf": "race: thread 1 writes .* which thread 0 wrote",
        "OtherThreadsHalf": "race: thread 0 reads .* which thread 1 wrote",
        "BlocksOverlapInAHalf": "race: a store to offset 64 of the output, where block 0 stores another value",
        "NoBarrierBeforeMatrix": "race: thread 0 reads .* which thread 1 wrote.*ldmatrix",
    },
    "synchronizing": {
        "DivergentBarrier": "barrier: a warp's lanes wait for each other in different places",
        "BarrierCountsDiffer": "barrier: warps give different counts",
        "BarrierCountNotWarps": "barrier: the barrier's count is 48",
        "BarrierArrivedTwice": "barrier: a warp arrives twice",
        "ShuffleFromAbsentLane": "barrier: lane 30 reads from lane 31",
        "BarriersCrossed": "deadlock: no warp can go on",
        "EndlessLoop": "deadlock: the block has not ended",
        "Trap": "trap",
    },
    "pipeline": {
        "ReuseOfA": "wgmma: this writes an A register that an outstanding wgmma is reading; ld.shared",
        "AccumulatorReadEarly": "wgmma: this reads an accumulator",
        "AccumulatorWrittenEarly": "wgmma: this writes an accumulator",
        "NoWgmmaFence": "wgmma: no wgmma.fence",
        "FenceBeforeLoadOfA": "wgmma: an A register was written after the last wgmma.fence",
        "DescriptorsDiffer": "wgmma: the warps of a warpgroup differ",
        "DescriptorPastEnd": "out of bounds: .* shared bytes; wgmma",
        "ConsumerPhase": f"{EARLY_READ}|deadlock: no warp",
        "ProducerPhase": "deadlock: no warp",
        "PhaseNeverFlips": "race: .*bulk load|deadlock: no warp|mbarrier: .* before any wait",
        "TooFewBytes": f"mbarrier: .* byte count was too small|{EARLY_READ}",
        "TooManyBytes": "mbarrier: .* stuck on a byte count",
        "TooManyArrivals": "mbarrier: .* before any wait|deadlock: no warp",
        "TooFewArrivals": "deadlock: .* 1 of 5 arrivals",
        "UninitializedMbarrier": "mbarrier: no mbarrier has been initialised",
        "InitializationNotPublished": "mbarrier: (no mbarrier has been|.* after its initialisation)",
        "StoreToMbarrier": "mbarrier: .* holds an mbarrier",
        "ReleaseBeforeWait": "race: a bulk load writes .* which a wgmma of warpgroup 0 read",
        "LoadNotAwaited": "mbarrier: .* nobody waits for",
        "NoFenceBeforeWgmma": "proxy fence: a wgmma",
        "NoFenceBeforeStore": "proxy fence: a bulk store",
        "NoFenceBeforeLoad": "proxy fence: a bulk load writes .* which thread .* read",
        "StoreNotAwaited": "race: the block ends while a bulk store",
        "TooManyRegisters": "deadlock: .*setmaxnreg",
        "RegistersWrongWay": "setmaxnreg: this goes the wrong way",
    },
}


def run(simulator, kernel, bug, seed):
    """The kernel's result, and the right one."""
    if kernel == "pipeline":
        values, out, shape = whole_numbers(6, 2, 2, 8, 4), torch.zeros(128, 8), {"threads": 256}
        expected = fragment_d(values.sum((0, 2, 4)).flatten().repeat(64, 1))
    elif kernel == "halving":
        values, out = (torch.randperm(128).half()[33:97] for _ in "io")
        expected, shape = values, {"grid": (2,)}
    else:  # with gaps, so that no tensor begins where another ends
        values, out = (torch.randperm(128).float()[32:96] for _ in "io")
        expected, shape = values, {"grid": (2,)} if kernel == "tiling" else {"threads": 64}
    device = simulator("sm_90a" if kernel == "pipeline" else "sm_80")
    device.run(SOURCE, kernel, values, Out(out), BUGS.index(bug), seed=seed, instruction_limit=1 << 16, **shape)
    return out, expected


def test_every_planted_bug_is_tried():
    assert ["None", *(bug for bugs in FAULTS.values() for bug in bugs)] == BUGS


@pytest.mark.parametrize("kernel", FAULTS)
def test_kernel_without_a_bug_passes(simulator, kernel):
    for seed in SEEDS:
        assert torch.equal(*run(simulator, kernel, "None", seed))


@pytest.mark.parametrize(("kernel", "bug"), [(kernel, bug) for kernel, bugs in FAULTS.items() for bug in bugs])
def test_planted_bug_is_caught(simulator, kernel, bug):
    for seed in SEEDS:
        with pytest.raises(Fault, match=f"^({FAULTS[kernel][bug]}).*block [01] of {kernel}, seed {seed}$"):
            run(simulator, kernel, bug, seed)


def test_seed_fixes_the_schedule(simulator):
    def diagnosis(seed):
        with pytest.raises(Fault) as caught:
            run(simulator, "pipeline", "TooFewBytes", seed)
        return str(caught.value).rpartition("; block")[0]

    diagnoses = list(map(diagnosis, SEEDS))
    assert diagnoses == list(map(diagnosis, SEEDS))
    assert len(set(diagnoses)) > 2


@pytest.mark.parametrize(
    ("shape", "message"),
    [
        ({"threads": 1025}, "blockDim.x is 1025"),
        ({"threads": 288}, "the number of threads is 288, but must be 1 to 256"),
        ({"grid": (0,)}, "gridDim.x is 0"),
        ({"grid": (1, 65536)}, "gridDim.y is 65536"),
        ({"shared_bytes": 48 << 10, "opt_in": False}, "the dynamic shared memory is 49152"),
        ({"shared_bytes": 227 << 10}, "the dynamic shared memory is 232448"),
    ],
)
def test_launch_that_the_driver_would_refuse(simulator, shape, message):
    with pytest.raises(Fault, match=f"^launch: {message}"):
        simulator("sm_90a").run(SOURCE, "pipeline", ctypes.c_void_p(), ctypes.c_void_p(), 0, **shape)


def test_ptx_for_another_gpu_is_refused(simulator):
    with pytest.raises(Fault, match=r"^launch: PTX for sm_90a does not run on sm_80"):
        simulator("sm_80").run(compile_kernels(SOURCE, "sm_90a"), "pipeline")


TENSOR = torch.zeros(1, 1, 1, 8, 64)


@pytest.mark.parametrize(
    ("tiled", "column", "message"),
    [
        (Tiled(TENSOR[..., 1:], (1, 1, 1, 2, 8)), 0, "tensor map: globalAddress"),
        (Tiled(torch.zeros(1, 1, 1, 8, 130), (1, 1, 1, 2, 8)), 0, r"tensor map: globalStrides\[0\] is 520"),
        (Tiled(TENSOR, (1, 1, 1, 2, 6)), 0, r"tensor map: boxDim\[0\] in bytes is 24"),
        (Tiled(TENSOR, (1, 1, 1, 2, 260)), 0, r"tensor map: boxDim\[0\] is 260"),
        (Tiled(TENSOR, (1, 1, 1, 2, 32), 64), 0, "tensor map: .* the swizzle's span"),
        (Tiled(TENSOR, (1, 1, 1, 2, 8), steps=(1, 1, 1, 9, 1)), 0, r"tensor map: elementStrides\[1\] is 9"),
        (Tiled(TENSOR[None], (1, 1, 1, 1, 2, 8)), 0, "tensor map: tensorRank is 6"),
        (Tiled(TENSOR[0], (1, 1, 2, 8)), 0, "tensor map: the copy has 5 axes, but the map has 4"),
        ((ctypes.c_char * 128)(), 0, "tensor map: cuTensorMapEncodeTiled did not write this"),
        (Tiled(TENSOR, (1, 1, 1, 2, 8)), -2, "misaligned: the box starts at element -2"),
    ],
)
def test_bad_tensor_map(simulator, tiled, column, message):
    corner = torch.tensor([0, 0, 0, 0, column], dtype=torch.int32)
    with pytest.raises(Fault, match=f"^{message}"):
        simulator("sm_90a").run("probes.cu", "load_box", tiled, corner, Out(torch.zeros(TILE_FLOATS)), 64)
