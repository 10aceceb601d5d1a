"""Times calls on a GPU's current stream."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import torch

_ROUNDS = 5
_BURST = 4  # calls between two events
_ENOUGH_SECONDS = 0.1  # after which no further round begins


def capturing(device_index: int) -> bool:
    with torch.cuda.device(device_index):
        return torch.cuda.is_current_stream_capturing()


def synchronize(device_index: int) -> None:
    torch.cuda.current_stream(device_index).synchronize()


def seconds(calls: Sequence[Callable[[], Any]], device_index: int) -> list[float]:
    """Each call's least time, from turns that they take. A burst lasts as long as the GPU or the host needs for it,
    whichever is slower, as a model does."""
    stream = torch.cuda.current_stream(device_index)
    least, spent = [math.inf] * len(calls), 0.0
    for _ in range(_ROUNDS):
        for index, call in enumerate(calls):
            start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
            call()  # warms the caches, and hides the latency of the burst's first launch
            start.record(stream)
            for _ in range(_BURST):
                call()
            end.record(stream)
            end.synchronize()
            burst = start.elapsed_time(end) / 1000
            least[index], spent = min(least[index], burst / _BURST), spent + burst
        if spent > _ENOUGH_SECONDS:
            break
    return least
