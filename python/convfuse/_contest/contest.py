"""On a GPU, decides between our kernel and PyTorch: ours runs only once it has been seen to be right and faster."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

from convfuse._autograd import gradients
from convfuse._contest import decision, findings, stand_ins
from convfuse._contest.heat import Heat
from convfuse._cuda import jobs, timing
from convfuse._launch import fallback, outermost
from convfuse._launch.launch import CudaLaunch, Outcome
from convfuse._vocabulary.steps import Step

_REQUIRES_GRAD, _FALSE = itertools.repeat("requires_grad"), itertools.repeat(False)


class Contest:
    """A site's route for one kind of arguments."""

    def __init__(self, launch: CudaLaunch, chain: tuple[Step, ...], kernel_size: Sequence[int]) -> None:
        self._launch, self._chain = launch, chain
        self._pytorch = functools.partial(fallback.run, fallback.without_pad(launch.convolution, kernel_size), chain)
        self._heats: dict[bool, Heat] = {}  # an input at an odd address takes other code, so it is judged apart
        self._trainings: dict[tuple[Any, ...], Training] = {}

    def run(
        self, site: Any, values: Sequence[Any], addresses: list[Any], differentiate: bool
    ) -> tuple[Any, Heat | Training]:
        """The result, and the decision that it followed."""
        odd = addresses[0] % 16 != 0
        forward = self._heats.get(odd) or self._heats.setdefault(odd, self._heat(values, addresses))
        if not forward.settled:
            forward.advance()
        launch = forward.outcome.launch
        if launch is None:
            return self._pytorch(values), forward
        if not differentiate:
            return launch(values, addresses), forward
        if outermost.may_be_repeated():
            return gradients.track(site, launch, values, addresses), forward
        key = (forward, *map(getattr, values, _REQUIRES_GRAD, _FALSE))
        training = self._trainings.get(key) or self._trainings.setdefault(key, Training(forward, key[1:]))
        return training.run(site, values, addresses), training

    def expect(self, values: Sequence[Any]) -> None:
        self._heat(values, [0] * len(values)).expect()

    def _heat(self, values: Sequence[Any], addresses: Sequence[Any]) -> Heat:
        places = stand_ins.placements(values, addresses)
        return Heat(self._launch, self._chain, self._pytorch, places, values[0].device)


class Training:
    """A layer that has won its forward pass races again with its backward pass, which costs us more than PyTorch.

    That waits until a backward pass has really come: many programs leave gradients on and never take them.
    """

    def __init__(self, forward: Heat, wanted: Sequence[Any]) -> None:
        self.outcome = forward.outcome
        self._forward, self._wanted = forward, wanted
        self._trains = self._settled = False

    def run(self, site: Any, values: Sequence[Any], addresses: list[Any]) -> Any:
        if self._trains and not self._settled and not timing.capturing(self._forward.launch.device_index):
            self.outcome, self._settled = self._decide(site), True
        if self.outcome.launch is None:
            return self._forward.pytorch(values)
        result = gradients.track(site, self.outcome.launch, values, addresses)
        if not self._trains:
            result.grad_fn.register_prehook(self._note_backward)
        return result

    def _note_backward(self, gradients: Any) -> None:
        self._trains = True

    def _decide(self, site: Any) -> Outcome:
        forward = self._forward
        layer = f"gradients {list(self._wanted)} of {forward.layer()}"
        if findings.verdict(layer) is None and layer not in decision.abandoned:
            jobs.wait()
            with decision.racing():
                try:
                    if findings.verdict(layer) is None:
                        findings.record_verdict(layer, self._race(site))
                except RuntimeError as error:  # out of memory, say; the forward pass's verdict stands
                    decision.abandoned[layer] = str(error)
        verdict = findings.verdict(layer)
        if verdict is None:
            return forward.outcome
        return forward.judged(verdict, forward.outcome.launch, " with the backward pass")

    def _race(self, site: Any) -> findings.Verdict:
        forward, values = self._forward, self._forward.stand_ins()
        launch: Any = forward.outcome.launch
        sources = [value.requires_grad_() for value in itertools.compress(values, self._wanted)]
        addresses = stand_ins.addresses(values)
        gradient = launch.new_output(values[0]).fill_(1)

        def step(function: Callable[[], Tensor]) -> Callable[[], Any]:
            return lambda: torch.autograd.grad(function(), sources, gradient, allow_unused=True)

        calls = [step(lambda: gradients.track(site, launch, values, addresses)), step(lambda: forward.pytorch(values))]
        # Autograd's own thread may be waiting for its turn to race, or be this very one.
        with torch.enable_grad(), torch.autograd.set_multithreading_enabled(False):
            ours, theirs = timing.seconds(calls, launch.device_index)
        return findings.Verdict(launch.plan.algorithm, ours, theirs, forward.size)
