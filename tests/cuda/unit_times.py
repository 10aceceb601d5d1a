"""Estimates a layer's time on an H100 SXM from a few simulated blocks of each launch, and from their machine code.

docs/gpu-kernels.md has the method and the source of each rate. Times are in microseconds.
"""

import collections
import dataclasses
import functools
import math
from typing import NamedTuple

import gpusim
import instruction_issue
import torch
from gpusim import cases, sampling

MULTIPROCESSORS = 132
CYCLES = 1.755e3
WGMMA_FLOPS = {torch.float32: 362e6, torch.float16: 718e6, torch.bfloat16: 776e6}
FP32_FLOPS = 60e6
MMA_SHARE = 0.625  # of wgmma's rate
L2_READ, L2_WRITE = 4.7e6, 4.3e6
L2_KEEPS = 25 << 20  # bytes of a tensor, from one launch to the next: half of its size
DRAM_COPY, DRAM_WRITE = 2.86e6, 3.18e6
SCHEDULERS = 4
NARROWEST_WGMMA = 32  # columns; one with fewer takes as long
TMA_CYCLES = 100
LAUNCH = 2.0


class Stage(NamedTuple):
    """One launch."""

    launch: gpusim.Launch
    registers: int
    occupancy: int  # blocks on one multiprocessor
    units: dict[str, float]  # the time that each would need alone

    @property
    def limit(self):
        return max(self.units, key=self.units.get)

    @property
    def time(self):
        return self.units[self.limit] + LAUNCH


class Estimate(NamedTuple):
    algorithm: str
    stages: list[Stage]
    floor: float

    @property
    def time(self):
        return sum(stage.time for stage in self.stages)

    @property
    def units(self):
        return {unit: sum(stage.units[unit] for stage in self.stages) for unit in self.stages[0].units}


def _sample(kernel, blocks):
    """A persistent block covers the whole batch, and the first has most work. Any other does one tile."""
    return [0] if blocks <= MULTIPROCESSORS else [i * 7919 for i in range(min(2 + blocks // 128, 96))]


def _dram(read, written):
    return 2 * min(read, written) / DRAM_COPY + abs(read - written) / DRAM_WRITE


def _dram_of(launch, stored_before, is_last):
    """What one launch leaves for another stays in L2 if it is small."""
    read = written = 0
    for name, size, loaded, stored in launch.tensors:
        loaded, stored = (min(size, 32 * sectors * launch.blocks / launch.blocks_run) for sectors in (loaded, stored))
        read += loaded * (not 0 < stored_before[name] <= L2_KEEPS)
        written += stored * (stored > L2_KEEPS or (name == "the output" and (is_last or not stored_before[name])))
        stored_before[name] += stored
    return _dram(read, written)


def _occupancy(launch, registers, arch):
    device, warps = gpusim.DEVICES[arch], math.ceil(math.prod(launch.block) / 32)
    by_registers = 65536 // (32 * warps * (registers + -registers % 8))
    return min(by_registers, device.shared_bytes // (launch.shared_bytes + 1024), device.threads // (32 * warps), 32)


def _wgmma_flops(runs, warp):
    """Those of the warpgroup's instructions that this warp takes part in."""
    total = 0
    for run in runs:
        for each in run.instructions:
            if each.opcode.startswith("HGMMA"):
                rows, columns, depth = map(int, each.opcode.split(".")[1].split("x"))
                total += run.visits[warp] * 2 * rows * max(columns, NARROWEST_WGMMA) * depth
    return total


def _stage(launch, source, arch, dram):
    runs, registers = instruction_issue.runs(source, arch, launch), instruction_issue.registers(source, arch, launch)
    warps, counters = range(len(runs[0].visits)), launch.counters
    opcodes = " ".join(line.opcode for line in launch.lines if line.counters["tensor_instructions"])
    dtype = torch.float32 if "tf32" in opcodes else torch.bfloat16 if "bf16" in opcodes else torch.float16
    per_cycle = WGMMA_FLOPS[dtype] / MULTIPROCESSORS / CYCLES
    paths = [instruction_issue.stalled(runs, warp) for warp in warps]
    tensor = counters["tensor_flops"] / (MMA_SHARE * per_cycle)
    if "wgmma" in opcodes:
        products = [_wgmma_flops(runs, warp) / per_cycle for warp in warps]
        tensor = sum(products) / 4
        for warp in warps:  # a consumer also waits for its own products, and a producer for its copies to start
            paths[warp] += max(0, products[warp] - instruction_issue.stalled(instruction_issue.multiplying(runs), warp))
            paths[warp] += TMA_CYCLES * instruction_issue.issued(runs, warp, "UTMALDG")
    occupancy = _occupancy(launch, registers, arch)
    busiest = math.ceil(launch.blocks / MULTIPROCESSORS)  # the blocks of one multiprocessor
    cycle = busiest / launch.blocks_run / CYCLES
    sectors = counters["l2_load_sectors"] / L2_READ + counters["store_sectors"] / L2_WRITE
    units = {
        "tensor": tensor * cycle,
        "shared": (counters["shared_wavefronts"] + counters["l1_lines"]) * cycle,
        "L2": 32 * sectors * launch.blocks / launch.blocks_run,
        "DRAM": dram,
        "issue": sum(instruction_issue.issued(runs, warp) for warp in warps) / SCHEDULERS * cycle,
        "warp": max(paths) * max(1 / busiest, 1 / occupancy) * cycle,
    }
    return Stage(launch, registers, occupancy, units)


def estimate(case, setup):
    """For a case that one plan computes, with at most a residual beside its input."""
    setup = dataclasses.replace(setup, multiprocessors=None, blocks=_sample, counting=True)
    layer, inputs = cases.build(case, functools.partial(sampling.periodic_inputs, dtype=setup.dtype), setup.dtype)
    output, call = cases.run_layer(layer, inputs, setup)
    stored, stages = collections.Counter(), []
    for launch, source in zip(call.launches, call.sources, strict=True):
        if setup.frozen and launch.name == "pack_weights":
            continue
        stages.append(_stage(launch, source, setup.arch, _dram_of(launch, stored, launch is call.launches[-1])))
    rate = WGMMA_FLOPS[setup.narrowest] if setup.tf32 or setup.narrowest != torch.float32 else FP32_FLOPS
    read = sum(x.nbytes for x in (*inputs, layer.conv.weight))
    return Estimate(call.algorithm, stages, max(2 * cases.multiplications(case) / rate, _dram(read, output.nbytes)))
