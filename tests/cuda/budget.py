"""Prints the tables of docs/gpu-kernels.md: each workload's resources from ptxas, and its budget from the simulator.

make simulator && PYTHONPATH=python:tests python tests/cuda/budget.py [ARCH...]
"""

import collections
import math
import sys

import unit_times
from cuda_plans import WORKLOADS
from gpusim.setup import Setup

TARGETS = {"level1/81": 0.33, "level1/57": 1.9, "level2/93": 0.55, "level1/80": 1.1, "level2/23": 0.06}


def resources(case, estimate):
    convolutions = [stage for stage in estimate.stages if stage.launch.name == "convolve"]
    total, first = collections.Counter(), convolutions[0]
    for launch, *_ in convolutions:
        counters = {**launch.counters, "main_loop_conflicts": launch.main_loop_conflicts}
        total.update({name: value * launch.blocks / launch.blocks_run for name, value in counters.items()})
    return (
        f"`{estimate.algorithm}`",
        first.registers,
        f"{first.launch.shared_bytes / 1024:.0f}",
        f"{first.occupancy} x {math.prod(first.launch.block) // 32}",
        f"{total['main_loop_conflicts'] / total['shared_wavefronts']:.1%}",
        f"{32 * total['store_sectors'] / total['store_bytes']:.3f}" if "mean" not in {s.op for s in case.then} else "-",
    )


def budget(case, estimate):
    units = estimate.units
    cells = (f"{time / 1000:.{2 if time > 100 else 3}f}" for time in (*units.values(), estimate.time))
    return (f"`{estimate.algorithm.partition('/')[0]}`", *cells, max(units, key=units.get), TARGETS[case.name])


def main(architectures):
    for arch in architectures:
        estimates = {name: unit_times.estimate(case, Setup(arch)) for name, case in WORKLOADS.items()}
        for table in (resources, budget)[: 1 if arch == "sm_80" else 2]:
            print(f"\n{arch}: {table.__name__}")
            for name, case in WORKLOADS.items():
                print("|", " | ".join(map(str, (name, *table(case, estimates[name])))), "|", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or ("sm_90a", "sm_90", "sm_80"))
