"""Chooses among our own kernels: by the cost model, or under `torch.backends.cudnn.benchmark` by timing them."""

from __future__ import annotations

import functools
import hashlib
import os
from collections.abc import Callable
from typing import Any

import torch

from convfuse import _native
from convfuse._cuda import jobs, selftest, switches, timing

_HOPELESS = 4  # a candidate estimated at this many times the best is not worth compiling


class Kernel:
    """One candidate for one problem, or all of a graph's kernels, before there is a plan."""

    def __init__(self, name: str, draft: _native.cuda.Draft | _native.cuda.Itinerary, aligned: bool) -> None:
        self.name = name
        self.awaits_selftest: bool = draft.awaits_selftest
        self.codes = draft.codes(aligned)
        # Equal for equal code, whatever the sizes that it is launched on.
        self.fingerprint = hashlib.sha256("".join(each.source for each in self.codes).encode()).hexdigest()

    def is_ready(self, gpu: _native.cuda.Gpu) -> bool:
        return not self.awaits_selftest and all(map(gpu.is_compiled, self.codes))

    def start(self, gpu: _native.cuda.Gpu, device_index: int) -> None:
        """Begins whatever it still lacks."""
        if self.awaits_selftest:
            jobs.start((jobs.SELFTEST, gpu.circumstances()), functools.partial(selftest.ensure, device_index))
        for code in self.codes:
            if not gpu.is_compiled(code):
                jobs.start((gpu.capability, code.source), functools.partial(gpu.precompile, code))


class Planner:
    """Raises RuntimeError if the GPU, its driver or NVRTC is unusable."""

    def __init__(self, problem: _native.Problem, options: _native.Options, aligned: bool = True) -> None:
        self._problem, self._options, self._aligned = problem, options, aligned
        self.gpu = _native.cuda.Gpu(options.device_index)
        self.circumstances: str = self.gpu.circumstances()

    def shortlist(self, several: bool = False, preferred: str = "") -> list[Kernel]:
        """The preferred kernel if it applies, and else the cost model's best, alone or with its close rivals."""
        wanted = self._options.algorithm
        drafts = _native.cuda.drafts(self._problem, self.gpu, self._options)
        drafts = [draft for draft in drafts if not wanted or f"{draft.name}/".startswith(f"{wanted}/")]
        drafts.sort(key=lambda draft: (draft.name != preferred, draft.seconds))
        close = [draft for draft in drafts if draft.seconds <= _HOPELESS * drafts[0].seconds]
        return [Kernel(draft.name, draft, self._aligned) for draft in (close if several else drafts[:1])]

    def is_ready(self, kernel: Kernel) -> bool:
        return kernel.is_ready(self.gpu)

    def start(self, kernels: list[Kernel]) -> None:
        for kernel in kernels:
            kernel.start(self.gpu, self._options.device_index)

    def prepared(self, several: bool = False, preferred: str = "") -> list[Kernel]:
        """The shortlist, compiled side by side, as it stands after any selftest that it needs."""
        kernels = self.shortlist(several, preferred)
        if not all(map(self.is_ready, kernels)):
            self.start(kernels)
            jobs.wait()
        if any(kernel.awaits_selftest for kernel in kernels):
            selftest.ensure(self._options.device_index)  # it has its verdict by now, unless the job failed
            return self.prepared(several, preferred)
        return kernels

    def plan(self, kernel: Kernel) -> _native.Plan:
        kept = {name: getattr(self._options, name) for name in ("device", "device_index", "allow_tf32", "prepacked")}
        return _native.Plan(self._problem, _native.Options(algorithm=kernel.name, **kept))


class GraphPlanner:
    """The same for a graph, each of whose convolutions takes the cost model's best."""

    def __init__(self, graph: _native.Graph, options: _native.Options, aligned: bool = True) -> None:
        self._graph, self._options, self._aligned = graph, options, aligned
        self.gpu = _native.cuda.Gpu(options.device_index)
        self._kernel: Kernel | None = None

    @property
    def kernel(self) -> Kernel:
        """As things stand: the selftest's verdict changes it."""
        kernel = self._kernel
        if kernel is None or (kernel.awaits_selftest and self.gpu.wgmma_refusal() != _native.cuda.AWAITS_SELFTEST):
            itinerary = _native.cuda.itinerary(self._graph, self.gpu, self._options)
            kernel = self._kernel = Kernel(", ".join(itinerary.legs), itinerary, self._aligned)
        return kernel

    def start(self) -> None:
        """Code that the selftest may yet replace is not compiled."""
        if self.kernel.awaits_selftest:
            jobs.start((jobs.SELFTEST, self.gpu.circumstances()), self._start_after_selftest)
        else:
            self.kernel.start(self.gpu, self._options.device_index)

    def _start_after_selftest(self) -> None:
        selftest.ensure(self._options.device_index)
        self.kernel.start(self.gpu, self._options.device_index)

    def plan(self) -> _native.GraphPlan:
        """After any selftest that it needs, and with its code compiled side by side."""
        if self.kernel.awaits_selftest:
            self.start()
            jobs.wait()
            selftest.ensure(self._options.device_index)  # it has its verdict by now, unless the job failed
        if not self.kernel.is_ready(self.gpu):
            self.start()
            jobs.wait()
        return _native.GraphPlan(self._graph, self._options)


def tries_several(options: _native.Options) -> bool:
    return torch.backends.cudnn.benchmark and not options.algorithm and not switches.deterministic()


def expect(problem: _native.Problem, options: _native.Options) -> None:
    """Starts to compile what `plan` will need."""
    planner = Planner(problem, options)
    planner.start(planner.shortlist(tries_several(options)))


def plan(
    problem: _native.Problem, options: _native.Options, trial: Callable[[_native.Plan], Callable[[], Any]]
) -> _native.Plan:
    """The plan where PyTorch is no candidate. `trial` turns a plan into a call that enqueues one run of it."""
    planner = Planner(problem, options)
    kernels = planner.prepared(tries_several(options) and not timing.capturing(options.device_index))
    if len(kernels) < 2:
        return _native.Plan(problem, options)
    plans = list(map(planner.plan, kernels))
    times = timing.seconds(list(map(trial, plans)), options.device_index)
    return plans[times.index(min(times))]


def held_back(problem: _native.Problem, options: _native.Options) -> str:
    """Says so if the selftest keeps out the kernel that the cost model prefers; empty otherwise."""
    costed = [each for each in _native.candidates(problem, options) if not each.refusal or "/" in each.name]
    best = min(costed, key=lambda candidate: candidate.seconds)
    if not best.refusal or os.environ.get("CONVFUSE_WGMMA") == "0":
        return ""
    return f"{best.name} should be faster, but {best.refusal}"
