"""One decision between our kernel and PyTorch: recalled from an earlier one, or found by a check and a race."""

from __future__ import annotations

import contextlib
import copy
import functools
import math
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch
from torch import Tensor

from convfuse import _internals, _native
from convfuse._contest import comparison, findings, similarity, stand_ins
from convfuse._cuda import jobs, planning, switches, timing
from convfuse._launch import fallback, outermost
from convfuse._launch.launch import CpuLaunch, CudaLaunch, Outcome
from convfuse._vocabulary.steps import Step

_DETERMINISTIC = Outcome(None, "nothing is timed while deterministic algorithms are on")
_CAPTURING = Outcome(None, "nothing is timed while a CUDA graph is captured, and no call came before")
_COMPILING = Outcome(None, "its kernel is being compiled")

abandoned: dict[str, str] = {}  # why a layer could not be compared; the next process tries again
_track = threading.RLock()


@contextlib.contextmanager
def racing() -> Iterator[None]:
    """Races run one at a time. They are no part of the model, so nothing that watches or changes it sees them."""
    with (
        _track,
        outermost.suspended(),
        _internals.without_torch_function(),
        _internals.without_autocast(),
        _internals.without_dispatch_modes(),
        torch.no_grad(),
    ):
        yield


class Heat:
    """Until it is settled, PyTorch runs. It holds no tensor of the caller's, only `places`."""

    def __init__(
        self,
        launch: CudaLaunch,
        chain: tuple[Step, ...],
        pytorch: Callable[[Sequence[Any]], Tensor],
        places: list[Any],
        device: torch.device,
    ) -> None:
        self.outcome, self.settled = _COMPILING, False
        self.launch, self.pytorch = launch, pytorch
        self.size = repr(places[0].shape)
        self._chain, self._places, self._device = chain, places, device
        self._index = launch.device_index
        self._switches = switches.state()

    def advance(self, may_put_off: bool = True) -> None:
        """Settles it, unless that cannot be done now or, with `may_put_off`, is better done later."""
        if self.settled or switches.state() != self._switches:
            return
        outcome = self._decide(may_put_off)
        if not self.settled:
            self.outcome = outcome
            self.settled = outcome is not _CAPTURING and outcome is not _COMPILING

    def expect(self) -> None:
        """Starts to compile what it is likely to need."""
        verdict = findings.verdict(self.layer())
        if not switches.deterministic() and (verdict is None or verdict.won):
            self._planner.start(self._planner.shortlist(*self._wishes(verdict)))

    def _decide(self, may_put_off: bool) -> Outcome:
        try:
            layer = self.layer()
        except (RuntimeError, ValueError) as error:
            fallback.warn_once(str(error), f"convolutions on this GPU run in PyTorch, because {error}")
            return Outcome(None, str(error))
        if switches.deterministic():  # a verdict from the cache would make the bits depend on an earlier timing
            return _DETERMINISTIC
        try:
            if outcome := self._recalled(layer):
                return outcome
            if timing.capturing(self._index):
                return _CAPTURING
            self.expect()
            if may_put_off and jobs.busy() and outermost.put_off(functools.partial(self.advance, may_put_off=False)):
                return _COMPILING
            jobs.wait()
            with racing():
                return self._recalled(layer := self.layer()) or self._raced(layer)
        except (RuntimeError, ValueError) as error:
            short = isinstance(error, torch.OutOfMemoryError)
            cause = "the GPU has too little free memory" if short else str(error).partition("\n")[0]
            abandoned[layer] = f"its kernel could not be tried: {cause}"
            details = cause if short else str(error)[:1000]
        fallback.warn_once(("untried", short), f"a convolution runs in PyTorch, as ours could not be tried: {details}")
        return Outcome(None, abandoned[layer])

    @functools.cached_property
    def _planner(self) -> planning.Planner:
        return planning.Planner(self.launch.problem, self.launch.options, aligned=self._places[0].offset == 0)

    def layer(self) -> str:
        """Names all that a verdict depends on, and is the same for similar sizes."""
        launch = self.launch
        settings = (self._switches, launch.options.allow_tf32, launch.options.prepacked)
        arguments = similarity.arguments(self._places, launch.strides)
        return repr((similarity.machine(self._planner.gpu), settings, launch.convolution, self._chain, arguments))

    def stand_ins(self) -> list[Any]:
        weight, convolution = self._places[1].shape, self.launch.convolution
        sources = weight[0] // convolution.groups if convolution.transposed else weight[1]
        return stand_ins.make(self._places, sources * math.prod(weight[2:]), self._device)

    def judged(self, verdict: findings.Verdict, launch: CpuLaunch | None, scope: str = "") -> Outcome:
        reason = "it was faster than PyTorch" if verdict.won else "PyTorch was faster"
        reason += scope + " at a similar size" * (verdict.size != self.size)
        return Outcome(launch if verdict.won else None, reason, verdict.seconds, verdict.pytorch_seconds)

    def _wishes(self, verdict: findings.Verdict | None) -> tuple[bool, str]:
        """The arguments of `shortlist`."""
        return (planning.tries_several(self.launch.options), "") if verdict is None else (False, verdict.kernel)

    def _name(self, kernel: planning.Kernel) -> str:
        return f"{kernel.fingerprint} with {self._planner.circumstances}"

    def _recalled(self, layer: str) -> Outcome | None:
        """The outcome, if it takes neither compiling nor running."""
        if layer in abandoned:
            return Outcome(None, abandoned[layer])
        verdict = findings.verdict(layer)
        if verdict is not None and not verdict.won:
            return self.judged(verdict, None)
        kernels = self._planner.shortlist(*self._wishes(verdict))
        if all(findings.fault(self._name(kernel)) for kernel in kernels):
            return self._refused(kernels[0])
        if verdict and findings.is_checked(self._name(kernels[0]), layer) and self._planner.is_ready(kernels[0]):
            return self.judged(verdict, self._with(self._planner.plan(kernels[0])))
        return None

    def _raced(self, layer: str) -> Outcome:
        """Checks the kernels, and times them unless a similar size has a verdict."""
        verdict = findings.verdict(layer)
        kernels = self._planner.prepared(*self._wishes(verdict))
        values = self.stand_ins()
        right = []
        for kernel in kernels:
            plan = self._planner.plan(kernel)
            trial = self.launch.trial(values, stand_ins.addresses(values), plan)
            if self._is_right(kernel, trial, values):
                findings.record_check(self._name(kernel), layer)
                right.append((plan, trial))
            else:
                refusal = self._refused(kernel)
        if not right:
            return refusal
        if verdict is not None:
            return self.judged(verdict, self._with(right[0][0]))
        calls: list[Callable[[], Any]] = [*(trial for _, trial in right), functools.partial(self.pytorch, values)]
        *ours, theirs = timing.seconds(calls, self._index)
        plan = right[ours.index(min(ours))][0]
        findings.record_verdict(layer, verdict := findings.Verdict(plan.algorithm, min(ours), theirs, self.size))
        return self.judged(verdict, self._with(plan))

    def _is_right(self, kernel: planning.Kernel, trial: Callable[..., Tensor], values: list[Any]) -> bool:
        name = self._name(kernel)
        if findings.fault(name):
            return False
        # The allocator may hand out memory that holds an earlier trial's right result.
        result = values[0].new_empty_strided(self.launch.shape, self.launch.strides).fill_(math.nan)
        timing.synchronize(self._index)
        try:
            trial(result)
        finally:
            try:
                timing.synchronize(self._index)
            except RuntimeError as error:  # this process has lost its context, but the next one need not
                findings.record_fault(name, "it ended with " + str(error).partition("\n")[0])
                raise
        floor = comparison.REDUCTION_FLOOR if self.launch.reduces else 0.0
        if fault := comparison.fault(result, self.pytorch, values, floor):
            findings.record_fault(name, fault)
            switches.reconsider()  # other sizes may be running this code
        return not fault

    def _refused(self, kernel: planning.Kernel) -> Outcome:
        reason = f"{kernel.name} gave a wrong result in a trial: {findings.fault(self._name(kernel))}"
        fallback.warn_once(kernel.fingerprint, f"{reason}. That kernel is not used; please report this.")
        return Outcome(None, reason)

    def _with(self, plan: _native.Plan) -> CudaLaunch:
        launch = copy.copy(self.launch)
        launch.adopt(plan)
        return launch
