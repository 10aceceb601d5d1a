"""Prints the tables of docs/gpu-kernels.md: each workload's resources from ptxas, and its budget from the simulator.

make simulator && PYTHONPATH=python:tests python tests/cuda/budget.py [ARCH...]
"""

import collections
import math
import sys

import gpusim
import instruction_issue
import machine_code
from cuda_plans import WORKLOADS, convolutions, ranking
from gpusim import cases
from gpusim.backend import Setup

# An H100 SXM. The page gives the source of each rate. Those of time are for a millisecond.
MULTIPROCESSORS = 132
CYCLES = 1.755e6
FLOPS = {"wgmma": 362e9, "mma": 0.625 * 362e9}
L2_READ, L2_WRITE = 4.7e9, 4.3e9
DRAM_COPY, DRAM_WRITE = 2.86e9, 3.18e9
SCHEDULERS = 4
NARROWEST_WGMMA = 32  # columns; one with fewer takes as long
TMA_CYCLES = 100
LAUNCH_MILLISECONDS = 0.002
TARGETS = {"level1/81": 0.33, "level1/57": 1.9, "level2/93": 0.55, "level1/80": 1.1, "level2/23": 0.06}


def sample(kernel, blocks):
    """A persistent block covers the whole batch, and the first has most work. Any other does one tile."""
    if kernel == "convolve":
        return [0] if blocks <= MULTIPROCESSORS else [i * 7919 for i in range(96)]
    return None if kernel == "pack_weights" else []


def occupancy(convolution, arch, registers):
    by_registers = 65536 // (convolution.threads * (registers + -registers % 8))
    return min(by_registers, gpusim.DEVICES[arch].shared_bytes // (convolution.shared_bytes + 1024))


def issue_counts(convolution, arch, launch):
    """What the sampled blocks' machine code adds to the simulator's counters."""
    runs = instruction_issue.runs(convolution.source, arch, launch)
    warps = range(convolution.threads // 32)
    counts = {"issued": sum(instruction_issue.issued(runs, warp) for warp in warps)}
    paths = [instruction_issue.stalled(runs, warp) for warp in warps]
    if "wgmma.cuh" in convolution.source:
        columns = [(run, each) for run in runs for each in run.instructions if each.opcode.startswith("HGMMA")]
        flops = [
            sum(run.visits[warp] * 1024 * max(int(each.opcode.split("x")[1]), NARROWEST_WGMMA) for run, each in columns)
            for warp in warps
        ]
        counts["tensor_flops"] = sum(flops) / 4
        for warp in warps:  # a consumer also waits for its own products, and a producer for its copies to start
            products = flops[warp] * MULTIPROCESSORS / FLOPS["wgmma"] * CYCLES
            paths[warp] += max(0, products - instruction_issue.stalled(instruction_issue.multiplying(runs), warp))
            paths[warp] += TMA_CYCLES * instruction_issue.issued(runs, warp, "UTMALDG")
    registers = machine_code.build(convolution.source, arch).registers
    return {**counts, "slowest_warp": max(paths) / occupancy(convolution, arch, registers)}


def counts(case, arch):
    """The counts of the sampled blocks, scaled to the whole launch."""
    layer, inputs = cases.build(case)
    _, call = cases.run_layer(layer, inputs, Setup(arch, multiprocessors=None, blocks=sample))
    total = collections.Counter(launches=len(call.launches))
    launches = [launch for launch in call.launches if launch.name == "convolve"]
    for convolution, launch in zip(convolutions(case, arch), launches, strict=True):
        counters = {**launch.counters, "main_loop_conflicts": launch.main_loop_conflicts}
        counters |= issue_counts(convolution, arch, launch)
        total.update({name: value * launch.blocks / launch.blocks_run for name, value in counters.items()})
    return total


def resources(case, arch, total):
    convolution = convolutions(case, arch)[0]
    registers = machine_code.build(convolution.source, arch).registers
    return (
        f"`{ranking(case, arch)[0]}`",
        registers,
        f"{convolution.shared_bytes / 1024:.0f}",
        f"{occupancy(convolution, arch, registers)} x {convolution.threads // 32}",
        f"{total['main_loop_conflicts'] / total['shared_wavefronts']:.1%}",
        f"{32 * total['store_sectors'] / total['store_bytes']:.3f}" if "mean" not in {s.op for s in case.then} else "-",
    )


def budget(case, arch, total):
    family = ranking(case, arch)[0].partition("/")[0]
    read, written = 4 * math.prod(case.x), total["store_bytes"]
    times = {
        "tensor": total["tensor_flops"] / FLOPS[family],
        "shared": total["shared_wavefronts"] / MULTIPROCESSORS / CYCLES,
        "L2": 32 * (total["load_sectors"] / L2_READ + total["store_sectors"] / L2_WRITE),
        "DRAM": 2 * min(read, written) / DRAM_COPY + abs(read - written) / DRAM_WRITE,
        "issue": total["issued"] / SCHEDULERS / MULTIPROCESSORS / CYCLES,
        "warp": total["slowest_warp"] / MULTIPROCESSORS / CYCLES,
    }
    estimate = max(times.values()) + total["launches"] * LAUNCH_MILLISECONDS
    cells = (f"{time:.2f}" if time > 0.1 else f"{time:.3f}" for time in (*times.values(), estimate))
    return (f"`{family}`", *cells, max(times, key=times.get), TARGETS[case.name])


def main(architectures):
    for arch in architectures:
        totals = {name: counts(case, arch) for name, case in WORKLOADS.items()}
        for table in (resources, budget)[: 1 if arch == "sm_80" else 2]:
            print(f"\n{arch}: {table.__name__}")
            for name, case in WORKLOADS.items():
                print("|", " | ".join(map(str, (name, *table(case, arch, totals[name])))), "|", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or ("sm_90a", "sm_90", "sm_80"))
