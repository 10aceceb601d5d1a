"""Prints the tables of docs/gpu.md: each workload's resources from ptxas, and its budget from the simulator's counts.

make simulator && PYTHONPATH=python:tests python tests/cuda/budget.py
"""

import collections
import math

import gpusim
import machine_code
from cuda_plans import WORKLOADS, ranking, sweeps
from gpusim import cases
from gpusim.backend import Setup

# An H100 SXM, at a clock that it holds under load.
MULTIPROCESSORS = 132
CYCLES_PER_MILLISECOND = 1.755e6
FLOPS_PER_CYCLE = {"wgmma": 2048, "mma": 1280}  # TF32, for one multiprocessor
L2_BYTES_PER_MILLISECOND = 5.5e9
DRAM_BYTES_PER_MILLISECOND = 3.0e9


def sample(kernel, blocks):
    """A persistent block covers the whole batch. Any other does one tile, so many are taken, from all over."""
    if kernel == "convolve":
        return [blocks // 2 + 1] if blocks <= MULTIPROCESSORS else [i * 7919 for i in range(96)]
    return None if kernel == "pack_weights" else []


def counts(case, arch):
    """The counters of the sampled blocks, scaled to the whole launch."""
    layer, inputs = cases.build(case)
    _, call = cases.run_layer(layer, inputs, Setup(arch, multiprocessors=None, blocks=sample))
    total = collections.Counter()
    for launch in call.launches:
        if launch.name == "convolve":
            counters = {**launch.counters, "main_loop_conflicts": launch.main_loop_conflicts}
            total.update({name: value * launch.blocks / launch.blocks_run for name, value in counters.items()})
    return total


def resources(case, arch, total):
    sweep = sweeps(case, arch)[0]
    registers = machine_code.build(sweep.source, arch).registers
    by_registers = 65536 // (sweep.threads * (registers + -registers % 8))
    blocks = min(by_registers, gpusim.DEVICES[arch].shared_bytes // (sweep.shared_bytes + 1024))
    return (
        f"`{ranking(case, arch)[0]}`",
        registers,
        f"{sweep.shared_bytes / 1024:.0f}",
        f"{blocks} x {sweep.threads // 32}",
        f"{total['main_loop_conflicts'] / total['shared_wavefronts']:.1%}",
        f"{32 * total['store_sectors'] / total['store_bytes']:.3f}" if "mean" not in {s.op for s in case.then} else "-",
    )


def budget(case, arch, total):
    family = ranking(case, arch)[0].partition("/")[0]
    tensor = total["tensor_flops"] / FLOPS_PER_CYCLE[family] / MULTIPROCESSORS
    shared = total["shared_wavefronts"] / MULTIPROCESSORS
    l2 = 32 * (total["load_sectors"] + total["store_sectors"])
    dram = 4 * math.prod(case.x) + total["store_bytes"]
    times = {
        "tensor": tensor / CYCLES_PER_MILLISECOND,
        "shared": shared / CYCLES_PER_MILLISECOND,
        "L2": l2 / L2_BYTES_PER_MILLISECOND,
        "DRAM": dram / DRAM_BYTES_PER_MILLISECOND,
    }
    amounts = (tensor / 1e3, shared / 1e3, l2 / 1e6, dram / 1e6)
    cells = (f"{amount:,.0f} ({time:.3g})" for amount, time in zip(amounts, times.values(), strict=True))
    return (f"`{family}`", *cells, f"{max(times.values()):.2g}, {max(times, key=times.get)}")


def main():
    for arch in ("sm_90a", "sm_90", "sm_80"):
        totals = {name: counts(case, arch) for name, case in WORKLOADS.items()}
        for table in (resources, budget)[: 1 if arch == "sm_80" else 2]:
            print(f"\n{arch}: {table.__name__}")
            for name, case in WORKLOADS.items():
                print("|", " | ".join(map(str, (name, *table(case, arch, totals[name])))), "|", flush=True)


if __name__ == "__main__":
    main()
