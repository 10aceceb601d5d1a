"""A convolution and its steps as one callable, which remembers what to do for each kind of arguments it has seen."""

from __future__ import annotations

import contextlib
import functools
import threading
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from convfuse import _internals, _settings
from convfuse._autograd import gradients
from convfuse._errors import FallbackError
from convfuse._launch import checks, dtypes, fallback, launch, lowering, packing, subclasses
from convfuse._run import dispatch, routes
from convfuse._settings import Settings
from convfuse._vocabulary import steps
from convfuse._vocabulary.convolution import Convolution
from convfuse._vocabulary.steps import Step

_is_observed = checks.is_observed
_may_autocast = _internals.may_autocast
_grad_enabled = torch.is_grad_enabled
_recorders = _settings.recorders
_CpuLaunch = launch.CpuLaunch


class Origin(NamedTuple):
    """Where a site stands in a model, for `explain`."""

    module: Any = None
    line: Any = None  # of the model's code
    node: Any = None  # of the traced graph
    left: tuple[str, ...] = ()  # those of its steps that PyTorch runs
    reason: str = ""  # why those do, or else why its steps end where they do


class Site:
    """Call it with the input, the weight, the bias or None, and the values of the steps' slots."""

    def __init__(self, convolution: Convolution, chain: tuple[Step, ...], settings: Settings) -> None:
        self.convolution = convolution
        self.steps = chain
        self.settings = settings
        self.origin = Origin()
        self.__name__ = "convolution"
        self.recipe = gradients.Recipe(convolution, chain)
        self._routes = routes.Routes()

    def __call__(self, *values: Any) -> Any:
        if _is_observed():
            return self.observed(values)
        return self.run(values, _grad_enabled())

    def variant(self, convolution: Convolution, chain: tuple[Step, ...] = ()) -> Site:
        return shared_site(convolution, chain, self.settings)

    def observed(self, values: Sequence[Any]) -> Any:
        """Goes through PyTorch's dispatcher, so that its modes and tracers see one operator."""
        strict = self.settings.strict
        reason = checks.context_reason() or checks.tensor_reason(self.convolution, values, strict)
        if reason := reason or checks.training_reason(values, strict):
            return self._in_pytorch(values, reason)
        if not any(isinstance(size, torch.SymInt) for value in values[:2] for size in value.shape + value.stride()):
            launch.describe(self.convolution, values)
        epilogue = lowering.lower(self.convolution, self.steps, values)
        return steps.apply(epilogue.rest, dispatch.call(self, epilogue, values), values)

    def run(self, values: Sequence[Any], differentiate: bool) -> Any:
        """Every call passes through here, so it is written for speed."""
        try:
            route, addresses, tracked = self._routes.find(values, self._route)
        except routes.NoMemory:
            return self._in_pytorch(values, "a tensor has no dense memory of its own")
        if type(route) is functools.partial:
            return route(values, differentiate)
        if tracked and differentiate and (_may_autocast() or values[0].dtype is not dtypes.FLOAT):
            if values[1].requires_grad:  # no backward pass of ours may see this weight
                packing.expect_change(values[1])
            if reason := checks.training_reason(values, self.settings.strict):
                return self._in_pytorch(values, reason)
            if (held := dtypes.as_autocast_holds(self.steps, values)) is not values:
                return self.run(held, True)
        decision = None
        if not isinstance(route, _CpuLaunch):
            result, decision = route.run(self, values, addresses, tracked and differentiate)
        elif tracked and differentiate:
            result = gradients.track(self, route, values, addresses)
        else:
            result = route(values, addresses)
        if _recorders:
            self._tell(values, decision or launch.Outcome(route))
        return result

    def expect(self, values: Sequence[Any]) -> None:
        """Starts to compile the GPU kernels for such a call. The tensors may be fake, and every step must fuse."""
        if not values[0].is_cuda:
            return
        with contextlib.suppress(RuntimeError, ValueError):  # the call itself will say what is wrong
            values = list(map(subclasses.at_present_size, values))
            route = self._launch(lowering.lower(self.convolution, self.steps, values), values)
            if isinstance(route, _CpuLaunch):
                launch.cuda().expect(route.problem, route.options)
            elif type(route) is not functools.partial:
                route.expect(values)

    def _route(self, values: Sequence[Any]) -> Any:
        """A launch, a contest between one and PyTorch, or a function that takes over with the arguments of `run`."""
        if any(map(subclasses.is_symbolic, values)):
            return functools.partial(lambda values, _: self.observed(values))
        if subclasses.can_unwrap(values):
            return functools.partial(subclasses.call_unwrapped, self.run)
        if reason := checks.tensor_reason(self.convolution, values, self.settings.strict):
            return functools.partial(lambda values, _: self._in_pytorch(values, reason))
        try:
            epilogue = lowering.lower(self.convolution, self.steps, values)
        except (ArithmeticError, LookupError, RuntimeError, ValueError):
            launch.describe(self.convolution, values)  # names the argument, as a launch does
            raise
        if epilogue.rest:
            head = Site(self.convolution, epilogue.fused, self.settings)
            head.origin = self.origin._replace(left=steps.labels(epilogue.rest), reason=epilogue.reason)
            return functools.partial(head._run_then, epilogue.rest)
        if any(tidy is not value for tidy, value in zip(self._tidied(values), values, strict=True)):
            return functools.partial(lambda values, differentiate: self.run(self._tidied(values), differentiate))
        return self._launch(epilogue, values)

    def _launch(self, epilogue: lowering.Epilogue, values: Sequence[Any]) -> Any:
        if not values[0].is_cuda:
            return launch.CpuLaunch(self.convolution, epilogue, values, self.settings)
        ours = launch.CudaLaunch(self.convolution, epilogue, values, self.settings)
        if self.settings.strict or ours.options.algorithm:
            return ours
        if values[0].numel() == 0:
            return functools.partial(lambda values, _: self._in_pytorch(values, "the batch is empty"))
        from convfuse._contest.contest import Contest  # as in `launch.cuda`, only for a CUDA tensor

        return Contest(ours, self.steps, values[1].shape[2:])

    def _run_then(self, rest: tuple[Step, ...], values: Sequence[Any], differentiate: bool) -> Any:
        """Runs this site, which is the part of another that can be fused, and leaves the rest to PyTorch."""
        used = {0, 1, 2} | {arg.index for step in self.steps for arg in step.args if isinstance(arg, steps.Slot)}
        ours = [value if index in used else None for index, value in enumerate(values)]
        return steps.apply(rest, self.run(ours, differentiate), values)

    @staticmethod
    def _tidied(values: Sequence[Any]) -> list[Any]:
        """The values as the library can read them; most are so already."""
        tidy = list(values)
        for index, value in enumerate(values):
            if isinstance(value, Tensor) and value.device == values[0].device:
                tidy[index] = value.clone() if _internals.is_zero_tensor(value) else value.resolve_neg()
            elif isinstance(value, Tensor):  # one value on the host, which PyTorch lets stand beside a GPU's tensors
                tidy[index] = value.to(values[0].device) if value.requires_grad else value.item()
        if tidy[2] is not None:
            tidy[2] = tidy[2].contiguous()
        return tidy

    def _in_pytorch(self, values: Sequence[Any], reason: str) -> Any:
        if self.settings.strict and threading.get_ident() not in _recorders:  # `explain` gives the reason instead
            raise FallbackError(f"strict is set, and this convolution would run in PyTorch: {reason}")
        fallback.announce(reason)
        result = fallback.run(self.convolution, self.steps, values)
        if _recorders:
            self._tell(values, launch.Outcome(None, reason))
        return result

    def _tell(self, values: Sequence[Any], decision: Any) -> None:
        """`decision` is an outcome, or has one that the end of the model's call may still change."""
        if recorder := _recorders.get(threading.get_ident()):
            recorder.add(self, values, lambda: getattr(decision, "outcome", decision))


@functools.lru_cache(maxsize=512)
def shared_site(convolution: Convolution, chain: tuple[Step, ...], settings: Settings) -> Site:
    """A site for callers that have nowhere to keep one."""
    return Site(convolution, chain, settings)
