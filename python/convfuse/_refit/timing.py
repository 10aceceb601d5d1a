"""Times the candidates of each layer through the library's own plans, without the PyTorch front end."""

from __future__ import annotations

import functools
import math
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from rich.progress import track

from convfuse import _native, _terminal
from convfuse._files import InputError
from convfuse._refit.layers import Layer
from convfuse._refit.planner import Planner, Seconds

_ROUNDS = 5  # over all layers, so that a busy spell spoils only one of a candidate's visits
_CPU_CALLS = 3  # in one visit; the first warms the caches
_MOST_CANDIDATES = 8
_HOPELESS = 6  # a candidate estimated at this many times the best is not worth timing


class Timing(NamedTuple):
    layer: Layer
    seconds: Seconds  # the least of each candidate


def measure(planner: Planner, layers: Sequence[Layer]) -> list[Timing]:
    stopwatch = Stopwatch(planner, max(layer.most_floats() for layer in layers))
    timings = [Timing(layer, dict.fromkeys(_contenders(planner.estimates(layer)), math.inf)) for layer in layers]
    output = _terminal.console(stderr=True)
    visits = track(timings * _ROUNDS, "timing", console=output, transient=True, disable=not output.is_terminal)
    for layer, least in visits:
        for name, seconds in zip(least, stopwatch.seconds(layer, list(least)), strict=True):
            least[name] = min(least[name], seconds)
    return timings


def _contenders(estimates: Seconds) -> list[str]:
    """The cheapest few, and the cheapest of every algorithm."""
    names = [name for name, seconds in estimates.items() if seconds <= _HOPELESS * min(estimates.values())]
    leaders = {name.partition("/")[0]: name for name in reversed(names)}.values()
    return sorted(names, key=lambda name: name not in leaders)[:_MOST_CANDIDATES]


class Stopwatch:
    """Runs plans on one set of tensors, each of `floats` elements."""

    def __init__(self, planner: Planner, floats: int) -> None:
        self._planner, self._device, self._stream = planner, torch.device("cpu"), 0
        if planner.machine.device == "cuda":
            from convfuse._cuda import selftest

            if not torch.cuda.is_available():
                raise InputError("--device is cuda, but this PyTorch cannot use a GPU")
            self._device = torch.device("cuda", planner.device_index)
            self._stream = torch.cuda.current_stream(self._device).cuda_stream
            selftest.ensure(planner.device_index)  # which admits the wgmma family
        # Weights of both signs, since the transforms leave a hand-made filter to direct sums.
        generator = torch.Generator().manual_seed(0)
        self._tensors = [torch.randn(floats, generator=generator).to(self._device) for _ in range(3)]

    def seconds(self, layer: Layer, names: Sequence[str]) -> list[float]:
        calls = [self._call(self._planner.plan(layer, name)) for name in names]
        if self._device.type == "cpu":
            return [min(_wall_seconds(call) for _ in range(_CPU_CALLS)) for call in calls]
        from convfuse._cuda import timing

        return timing.seconds(calls, self._planner.device_index)

    def _call(self, plan: _native.Plan) -> Callable[[], None]:
        source, weight, output = (tensor.data_ptr() for tensor in self._tensors)
        allocate = functools.partial(torch.empty, dtype=torch.uint8, device=self._device)
        workspace, packed = allocate(plan.workspace_bytes), allocate(plan.packed_bytes)
        plan.pack(weight, packed.data_ptr(), self._stream)
        return lambda: plan.run(source, weight, 0, [], output, workspace.data_ptr(), packed.data_ptr(), self._stream)


def _wall_seconds(call: Callable[[], None]) -> float:
    start = time.perf_counter_ns()
    call()
    return max(1, time.perf_counter_ns() - start) / 1e9
