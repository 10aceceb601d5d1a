"""Watches one training step: the memory that it takes, and the convolutions that it leaves to PyTorch."""

from __future__ import annotations

import itertools
import os
import re
from typing import NamedTuple

import torch

from convfuse._bench.timing import Turn

_CONVOLUTION = re.compile(r"aten::\w*conv(olution|\dd|_)\w*")


class Audit(NamedTuple):
    peak_bytes: int  # of tensors, beyond those that were there before the call
    convolutions: list[str]  # PyTorch's operators, on the CPU. On a GPU the weight gradient is meant to be cuDNN's.


def audit(turn: Turn, device: torch.device) -> Audit:
    if device.type == "cuda":
        torch.cuda.reset_peak_memory_stats(device)
        before = torch.cuda.memory_allocated(device)
        with turn.setting():
            turn.call()
        return Audit(torch.cuda.max_memory_allocated(device) - before, [])
    os.environ.setdefault("KINETO_LOG_LEVEL", "6")  # or the profiler prints a line as it starts and as it stops
    with turn.setting(), torch.autograd.profiler.profile(profile_memory=True, use_kineto=True) as profile:
        turn.call()
    assert profile.kineto_results is not None
    events = sorted(profile.kineto_results.events(), key=lambda event: event.start_ns())
    held = itertools.accumulate((event.nbytes() for event in events if event.name() == "[memory]"), initial=0)
    return Audit(max(held), [event.name() for event in events if _CONVOLUTION.fullmatch(event.name())])
