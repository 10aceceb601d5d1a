"""Chooses a CUDA plan: by the cost model, or under `torch.backends.cudnn.benchmark` by timing the candidates."""

from __future__ import annotations

import itertools
import os
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import torch

from convfuse import _native

_TIMED_RUNS = 5
_HOPELESS = 4  # a candidate estimated at this many times the best is not worth compiling

Trial = Callable[[Any], None]

selftests = 0  # run from this process; each may change which kernels are allowed


def allow_tf32() -> bool:
    """Whether PyTorch's own convolutions may round their operands to TF32. It never raises."""
    return _asks_for_tf32() and os.environ.get("NVIDIA_TF32_OVERRIDE") != "0"


def _asks_for_tf32() -> bool:
    """The switch is cuDNN's. This spelling of it reflects both `cudnn.allow_tf32` and `fp32_precision`."""
    return bool(torch._C._get_cudnn_enabled() and torch._C._get_fp32_precision_getter("cuda", "conv") == "tf32")


def cache_key(device_index: int) -> Hashable:
    """What a plan depends on besides its problem and its options."""
    return device_index, _asks_for_tf32(), torch._C._get_cudnn_benchmark(), selftests


def held_back(problem: Any, options: Any) -> str:
    """Says so if the kernel that the cost model prefers waits for the selftest; empty otherwise."""
    waits = _native.cuda.AWAITS_SELFTEST
    usable = [candidate for candidate in _native.candidates(problem, options) if candidate.refusal in ("", waits)]
    best = min(usable, key=lambda candidate: candidate.seconds)
    return f"{best.name} should be faster, but {waits}" if best.refusal else ""


def plan(problem: Any, options: Any, trial: Trial | None = None) -> Any:
    """`trial` enqueues one run of a plan on the current stream. The caller keeps the plan, and so the winner."""
    if trial is None or options.algorithm or not torch.backends.cudnn.benchmark or _capturing(options.device_index):
        return _native.Plan(problem, options)
    usable = [candidate for candidate in _native.candidates(problem, options) if not candidate.refusal]
    names = [candidate.name for candidate in usable if candidate.seconds <= _HOPELESS * usable[0].seconds]
    if len(names) == 1:
        return _native.Plan(problem, options)
    with ThreadPoolExecutor(torch.get_num_threads()) as compilers:
        plans = list(compilers.map(lambda name: _native.Plan(problem, _restricted(options, name)), names))
    return min(plans, key=lambda each: _milliseconds(trial, each, options.device_index))


def _restricted(options: Any, algorithm: str) -> Any:
    kept = {name: getattr(options, name) for name in ("device", "device_index", "allow_tf32", "prepacked")}
    return _native.Options(algorithm=algorithm, **kept)


def _capturing(device_index: int) -> bool:
    with torch.cuda.device(device_index):
        return torch.cuda.is_current_stream_capturing()


def _milliseconds(trial: Trial, candidate: Any, device_index: int) -> float:
    """The fastest of a few runs, after one that warms up."""
    stream = torch.cuda.current_stream(device_index)
    events = [torch.cuda.Event(enable_timing=True) for _ in range(_TIMED_RUNS + 1)]
    for event in events:
        trial(candidate)
        event.record(stream)
    events[-1].synchronize()
    return float(min(start.elapsed_time(end) for start, end in itertools.pairwise(events)))
