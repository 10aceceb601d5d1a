"""On a GPU, decides between our kernel and PyTorch: ours runs only once it has been seen to be right and faster."""

from __future__ import annotations

import contextlib
import copy
import functools
import itertools
import math
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch
from torch.utils._python_dispatch import _disable_current_modes

from convfuse._cuda import comparison, findings, jobs, planning, stand_ins, switches, timing
from convfuse._cuda.stand_ins import Placement
from convfuse._run import fallback, outermost
from convfuse._run.launch import CudaLaunch, Outcome
from convfuse._run.steps import Step

_DETERMINISTIC = Outcome(None, "nothing is timed while deterministic algorithms are on")
_CAPTURING = Outcome(None, "nothing is timed while a CUDA graph is captured, and no call came before")
_COMPILING = Outcome(None, "its kernel is being compiled")

_track = threading.RLock()  # one race at a time, so that none disturbs another
_abandoned: dict[str, str] = {}  # why a layer could not be compared; the next process tries again


class Contest:
    """A site's route for one kind of arguments. An input at an odd address takes other code, so it is judged apart."""

    def __init__(self, launch: CudaLaunch, chain: tuple[Step, ...], kernel_size: Sequence[int]) -> None:
        self.launch, self.chain = launch, chain
        self.pytorch = functools.partial(fallback.run, fallback.without_pad(launch.convolution, kernel_size), chain)
        self._heats: list[Heat | None] = [None, None]

    def heat(self, values: Sequence[Any], addresses: Sequence[Any]) -> Heat:
        odd: bool = addresses[0] % 16 != 0
        heat = self._heats[odd]
        if heat is None:
            heat = self._heats[odd] = Heat(self, stand_ins.placements(values, addresses), values[0].device)
        if not heat.settled:
            heat.advance()
        return heat

    def expect(self, values: Sequence[Any]) -> None:
        Heat(self, stand_ins.placements(values, [0] * len(values)), values[0].device).expect()


class Heat:
    """One decision. Until it is settled PyTorch runs, and it holds no tensor of the caller's."""

    def __init__(self, contest: Contest, places: list[Any], device: torch.device) -> None:
        self.outcome, self.settled = _COMPILING, False
        self._launch, self._chain, self._pytorch = contest.launch, contest.chain, contest.pytorch
        self._places, self._device = places, device
        self._index = contest.launch.device_index
        self._switches = switches.state()
        self._size = repr([place for place in places[:1] + places[3:] if isinstance(place, Placement)])

    def advance(self, may_wait: bool = True) -> None:
        """Settles it, unless that cannot be done now or, with `may_wait`, is better done later."""
        if self.settled or switches.state() != self._switches:
            return
        outcome = self._decide(may_wait)
        if not self.settled:
            self.outcome = outcome
            self.settled = outcome is not _CAPTURING and outcome is not _COMPILING

    def expect(self) -> None:
        """Starts to compile what it is likely to need."""
        verdict = findings.verdict(self._layer())
        if not switches.deterministic() and (verdict is None or verdict.won):
            self._planner.start(self._planner.shortlist(*self._wishes(verdict)))

    def _decide(self, may_wait: bool) -> Outcome:
        try:
            layer = self._layer()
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
            if may_wait and jobs.busy() and _put_off(functools.partial(self.advance, may_wait=False)):
                return _COMPILING
            jobs.wait()
            with _track, _undisturbed():
                return self._recalled(layer := self._layer()) or self._raced(layer)
        except (RuntimeError, ValueError) as error:
            short = isinstance(error, torch.OutOfMemoryError)
            cause = "the GPU has too little free memory" if short else str(error).partition("\n")[0]
            _abandoned[layer] = f"its kernel could not be tried: {cause}"
            details = cause if short else str(error)[:1000]
        fallback.warn_once(("untried", short), f"a convolution runs in PyTorch, as ours could not be tried: {details}")
        return Outcome(None, _abandoned[layer])

    @functools.cached_property
    def _planner(self) -> planning.Planner:
        return planning.Planner(self._launch.problem, self._launch.options, aligned=self._places[0].offset == 0)

    def _layer(self) -> str:
        """Names all that a verdict depends on, and is the same for similar sizes."""
        launch, gpu, (input, weight, *others) = self._launch, self._planner.gpu, self._places
        versions = (self._planner.circumstances, gpu.multiprocessors, str(torch.__version__), _cudnn_version())
        settings = (self._switches, launch.options.allow_tf32, launch.options.prepacked, planning.may_use_wgmma(gpu))
        octaves = [size.bit_length() for size in (input.shape[0], input.shape[-1], math.prod(input.shape))]
        # Rows that begin at multiples of 16 bytes are copied in another way, by us and by cuDNN.
        rows = [all(stride % 4 == 0 for stride in strides if stride > 1) for strides in (input.strides, launch.strides)]
        tensors = (_kind(input), input.offset == 0, weight.shape, weight.strides, list(map(_kind, others)))
        return repr((versions, settings, launch.convolution, self._chain, tensors, octaves, rows))

    def _wishes(self, verdict: findings.Verdict | None) -> tuple[bool, str]:
        """The arguments of `shortlist`."""
        return (planning.tries_several(self._launch.options), "") if verdict is None else (False, verdict.kernel)

    def _name(self, kernel: planning.Kernel) -> str:
        return f"{kernel.fingerprint} with {self._planner.circumstances}"

    def _recalled(self, layer: str) -> Outcome | None:
        """The outcome, if it takes neither compiling nor running."""
        if layer in _abandoned:
            return Outcome(None, _abandoned[layer])
        verdict = findings.verdict(layer)
        if verdict is not None and not verdict.won:
            return self._outcome(verdict, None)
        kernels = self._planner.shortlist(*self._wishes(verdict))
        if all(findings.fault(self._name(kernel)) for kernel in kernels):
            return self._refused(kernels[0])
        if verdict and findings.is_checked(self._name(kernels[0]), layer) and self._planner.is_ready(kernels[0]):
            return self._outcome(verdict, self._planner.plan(kernels[0]))
        return None

    def _raced(self, layer: str) -> Outcome:
        """Checks the kernels, and times them unless a similar size has a verdict."""
        verdict = findings.verdict(layer)
        kernels = self._planner.prepared(*self._wishes(verdict))
        weight, convolution = self._places[1].shape, self._launch.convolution
        sources = weight[0] // convolution.groups if convolution.transposed else weight[1]
        values = stand_ins.make(self._places, sources * math.prod(weight[2:]), self._device)
        right = []
        for kernel in kernels:
            plan = self._planner.plan(kernel)
            trial = self._launch.trial(plan, values)
            if self._is_right(kernel, trial, values):
                findings.record_check(self._name(kernel), layer)
                right.append((plan, trial))
            else:
                refusal = self._refused(kernel)
        if not right:
            return refusal
        if verdict is not None:
            return self._outcome(verdict, right[0][0])
        calls: list[Callable[[], Any]] = [*(trial for _, trial in right), functools.partial(self._pytorch, values)]
        *ours, theirs = timing.seconds(calls, self._index)
        plan = right[ours.index(min(ours))][0]
        findings.record_verdict(layer, verdict := findings.Verdict(plan.algorithm, min(ours), theirs, self._size))
        return self._outcome(verdict, plan)

    def _is_right(self, kernel: planning.Kernel, trial: Callable[..., torch.Tensor], values: list[Any]) -> bool:
        name = self._name(kernel)
        if findings.fault(name):
            return False
        # The allocator may hand out memory that holds an earlier trial's right result.
        result = values[0].new_empty_strided(self._launch.shape, self._launch.strides).fill_(math.nan)
        timing.synchronize(self._index)
        try:
            trial(result)
        finally:
            try:
                timing.synchronize(self._index)
            except RuntimeError as error:  # this process has lost its context, but the next one need not
                findings.record_fault(name, "it ended with " + str(error).partition("\n")[0])
                raise
        floor = comparison.REDUCTION_FLOOR if self._launch.reduces else 0.0
        if fault := comparison.fault(result, self._pytorch, values, floor):
            findings.record_fault(name, fault)
            switches.reconsider()  # other sizes may be running this code
        return not fault

    def _refused(self, kernel: planning.Kernel) -> Outcome:
        reason = f"{kernel.name} gave a wrong result in a trial: {findings.fault(self._name(kernel))}"
        fallback.warn_once(kernel.fingerprint, f"{reason}. That kernel is not used; please report this.")
        return Outcome(None, reason)

    def _outcome(self, verdict: findings.Verdict, plan: Any) -> Outcome:
        launch, reason = None, "PyTorch was faster"
        if verdict.won:
            launch, reason = copy.copy(self._launch), "it was faster than PyTorch"
            launch.adopt(plan)
        where = "" if verdict.size == self._size else " at a similar size"
        return Outcome(launch, reason + where, verdict.seconds, verdict.pytorch_seconds)


_cudnn_version = functools.cache(torch.backends.cudnn.version)


def _kind(place: Any) -> Any:
    """For a tensor, its axes from the innermost outwards, without those that it is constant along, and whether
    elements are adjacent."""
    if not isinstance(place, Placement):
        return place is not None
    axes = [axis for axis, size in enumerate(place.shape) if size > 1 and place.strides[axis]]
    return len(place.shape), sorted(axes, key=place.strides.__getitem__), 1 in place.strides


@contextlib.contextmanager
def _undisturbed() -> Iterator[None]:
    """A race is no part of the model, so nothing that watches or changes the model's operations sees it."""
    with torch._C.DisableTorchFunction(), torch._C._DisableAutocast(), _disable_current_modes(), torch.no_grad():
        yield


def _put_off(chore: Callable[[], None]) -> bool:
    """Leaves the chore to the end of the model's call or of its backward pass, by when all of its layers have been met
    and are compiling side by side. False where that gains nothing or is not safe."""
    if torch.is_grad_enabled() and torch._C._autograd._top_saved_tensors_default_hooks(True):
        return False  # a checkpoint runs the layer again, and counts on the same tensors being saved
    if (model := outermost.call.model) is not None:
        weights = (weight for weight in model.parameters() if weight.dim() > 2)
        if not any(True for _ in itertools.islice(weights, 1, None)):
            return False
        outermost.call.chores += (chore,)
    elif torch._C._current_graph_task_id() != -1:
        torch.autograd.Variable._execution_engine.queue_callback(chore)
    else:
        return False
    return True
