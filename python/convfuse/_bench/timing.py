"""Times several calls turn by turn, so that a change in the machine's speed reaches them all."""

from __future__ import annotations

import contextlib
import dataclasses
import gc
import time
from collections.abc import Callable, Sequence
from typing import Any

import torch

from convfuse._bench import memory

GPU_WARM_UPS, GPU_SAMPLES, GPU_EVICTION_BYTES = 3, 100, 256 << 20  # KernelBench's protocol
CPU_SECONDS, CPU_LEAST, CPU_MOST = 5, 3, 100


@dataclasses.dataclass
class Turn:
    name: str
    call: Callable[[], Any]
    setting: Callable[[], contextlib.AbstractContextManager[Any]] = torch.no_grad  # entered before the clock starts


def nanoseconds(turn: Turn, device: torch.device) -> int:
    with turn.setting():
        if device.type == "cpu":
            start = time.perf_counter_ns()
            turn.call()
            return max(1, time.perf_counter_ns() - start)
        torch.cuda.synchronize(device)
        begin, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
        torch.empty(GPU_EVICTION_BYTES, dtype=torch.uint8, device=device).fill_(1)
        begin.record()
        turn.call()
        end.record()
        torch.cuda.synchronize(device)
        return max(1, round(float(begin.elapsed_time(end)) * 1e6))


def take_turns(
    turns: Sequence[Turn],
    device: torch.device,
    samples: int | None,
    progress: Callable[[str, float], None],
    seconds: float = CPU_SECONDS,
) -> list[list[int]]:
    """Each turn's samples. `progress` gets what is about to run, and the part of the timing that is done."""

    def one_round(stage: str, index: int, count: int) -> list[int]:
        times = []
        for number, turn in enumerate(turns):
            progress(f"{stage} {turn.name}", (index + number / len(turns)) / count)
            times.append(nanoseconds(turn, device))
        return times

    with memory.keeping_freed_memory(), contextlib.ExitStack() as stack:
        if gc.isenabled():  # a collection would land in one contestant's sample
            gc.disable()
            stack.callback(gc.enable)
        if device.type == "cpu":
            first = sum(one_round("warming up", 0, CPU_MOST))
            samples = samples or max(CPU_LEAST, min(CPU_MOST, int(seconds * 1e9 / max(first, 1))))
        else:
            for _ in range(GPU_WARM_UPS + 1):  # the last is the dropped run
                one_round("warming up", 0, GPU_SAMPLES)
            samples = samples or GPU_SAMPLES
        rounds = [one_round("timing", index, samples) for index in range(samples)]
    return [list(column) for column in zip(*rounds, strict=True)]
