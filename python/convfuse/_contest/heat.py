"""The decision between PyTorch and our kernel for one site."""

from __future__ import annotations

import copy
import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

from convfuse import _native
from convfuse._contest import comparison, findings, similarity, stand_ins
from convfuse._contest.decision import Decision, abandoned
from convfuse._cuda import planning, switches, timing
from convfuse._launch import dtypes, fallback
from convfuse._launch.launch import CudaLaunch, Outcome
from convfuse._vocabulary.steps import Step


class Heat(Decision):
    """It holds no tensor of the caller's, only `places`."""

    def __init__(
        self,
        launch: CudaLaunch,
        chain: tuple[Step, ...],
        pytorch: Callable[[Sequence[Any]], Tensor],
        places: list[Any],
        device: torch.device,
    ) -> None:
        super().__init__(launch.device_index, repr(places[0].shape))
        self.launch, self.pytorch = launch, pytorch
        self._chain, self._places, self._device = chain, places, device

    def expect(self) -> None:
        verdict = findings.verdict(self.layer())
        if not switches.deterministic() and (verdict is None or verdict.won):
            self._planner.start(self._planner.shortlist(*self._wishes(verdict)))

    @functools.cached_property
    def _planner(self) -> planning.Planner:
        return planning.Planner(self.launch.problem, self.launch.options, aligned=self._places[0].offset == 0)

    def layer(self) -> str:
        launch = self.launch
        settings = (self._switches, launch.options.allow_tf32, launch.options.prepacked, launch.autocast)
        arguments = similarity.arguments(
            self._places, stand_ins.Placement(launch.shape, launch.strides, 0, launch.dtype)
        )
        return repr((similarity.machine(self._planner.gpu), settings, launch.convolution, self._chain, arguments))

    def stand_ins(self) -> list[Any]:
        weight, convolution = self._places[1].shape, self.launch.convolution
        sources = weight[0] // convolution.groups if convolution.transposed else weight[1]
        return stand_ins.make(self._places, sources * math.prod(weight[2:]), self._device)

    def _wishes(self, verdict: findings.Verdict | None) -> tuple[bool, str]:
        """The arguments of `shortlist`."""
        return (planning.tries_several(self.launch.options), "") if verdict is None else (False, verdict.kernel)

    def _name(self, kernel: planning.Kernel) -> str:
        return f"{kernel.fingerprint} with {self._planner.circumstances}"

    def _recalled(self, layer: str) -> Outcome | None:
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
        with dtypes.autocast_as(self._device.type, self.launch.autocast):  # PyTorch's time includes its casts
            *ours, theirs = timing.seconds(calls, self._index)
        plan = right[ours.index(min(ours))][0]
        findings.record_verdict(layer, verdict := findings.Verdict(plan.algorithm, min(ours), theirs, self.size))
        return self.judged(verdict, self._with(plan))

    def _is_right(self, kernel: planning.Kernel, trial: Callable[..., Tensor], values: list[Any]) -> bool:
        name = self._name(kernel)
        if findings.fault(name):
            return False
        # The allocator may hand out memory that holds an earlier trial's right result.
        result = self.launch.new_output(values[0]).fill_(math.nan)
        with self._blaming(name):
            trial(result)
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
