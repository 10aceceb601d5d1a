"""Counts the machine instructions that each warp issues, and the cycles for which ptxas makes it stall.

The simulator runs PTX. ptxas says from which PTX line each machine instruction came, and so a straight run of machine
code is taken to execute as often as most of its lines did.
"""

import bisect
import functools
import itertools
import statistics
from pathlib import Path
from typing import NamedTuple

import machine_code
from gpusim import nvrtc

HEADERS = Path(__file__).parents[2] / "src/cuda/device"


class Run(NamedTuple):
    """Instructions with no branch between them, and how often each warp of a block went through them."""

    instructions: list[machine_code.Instruction]
    visits: list[int]


def _straight_runs(instructions):
    branches = [each for each in instructions if each.opcode.startswith("BRA")]
    starts = {int(each.operands[-1], 16) for each in branches}
    starts |= {each.address + 16 for each in instructions if each.opcode.startswith(("BRA", "BRX", "EXIT"))}
    number = itertools.accumulate(each.address in starts for each in instructions)
    return [list(run) for _, run in itertools.groupby(instructions, lambda _: next(number))]


@functools.cache
def _build(source, arch):
    options = ("--ptxas-options=-lineinfo", "--ptxas-options=-v")
    return machine_code.Build(*nvrtc.compile_source(source, arch, HEADERS, *options, cubin=True))


def registers(source, arch, launch):
    return _build(source, arch).registers_of(launch.name)


def runs(source, arch, launch):
    """`launch` is the simulator's record of running this source."""
    instructions = machine_code.disassemble(_build(source, arch).image, launch.name)
    lines = [line for line, _ in launch.visits]
    found = []
    for run in _straight_runs(instructions):
        if all(each.opcode.startswith(("SYNCS.PHASECHK", "BRA", "NOP", "YIELD")) for each in run):
            continue  # a wait's retry, which depends on the schedule, or padding
        visits = [launch.visits[max(bisect.bisect(lines, each.line) - 1, 0)][1] for each in run]
        found.append(Run(run, [statistics.median_low(warp) for warp in zip(*visits, strict=True)]))
    products = sum(issued(found, warp, "HMMA") + issued(found, warp, "HGMMA") / 4 for warp in range(len(visits[0])))
    assert products == launch.counters["tensor_instructions"], "the machine code does not follow the PTX"
    return found


def issued(found, warp, *opcodes):
    """The warp's instructions, or only those whose names begin with one of `opcodes`."""
    return sum(run.visits[warp] for run in found for each in run.instructions if each.opcode.startswith(opcodes or ""))


def stalled(found, warp):
    """The least cycles that the warp needs for them, with a scheduler to itself and no wait for memory."""
    return sum(run.visits[warp] * each.stall for run in found for each in run.instructions)


def multiplying(found):
    """The runs from the first that has a tensor-core instruction to the last."""
    indices = [index for index, run in enumerate(found) if any("MMA." in each.opcode for each in run.instructions)]
    return found[indices[0] : indices[-1] + 1]
