"""On a GPU, a region's graph runs only once it has been seen to be right, and faster than its nodes one by one."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.fx import Node

from convfuse._contest import comparison, findings, similarity, stand_ins
from convfuse._contest.decision import Decision, abandoned
from convfuse._cuda import planning, switches, timing
from convfuse._launch import dtypes, fallback
from convfuse._launch.graphs import GraphLaunch
from convfuse._launch.launch import Outcome

# One way to compute a region from the values of a call. It has no effects, and returns the resulting tensors.
Way = Callable[[list[Any]], list[Tensor]]

_BOUND = 1e-4
_ROUNDING = {True: 2.0**-11, False: 2.0**-20}  # of an operand, with TF32 and without
_SLACK = 8  # times what that does to the results
_LOOSEST = 0.1  # a bound beyond this would let a wrong result pass


class RegionContest:
    """Is asked in each call whether the graph runs."""

    def __init__(self, launch: GraphLaunch, nodes: Sequence[Node]) -> None:
        self.outcome = Outcome(None)
        self._launch, self._description = launch, _describe(nodes)
        self._tensors = [argument for argument in launch.arguments if argument.offset is not None]
        self._moving: list[int] | None = None  # the slots of tensors that are not the model's own
        self._heats: dict[bool, _Heat] = {}  # one at an odd address takes other code, so it is judged apart

    def __call__(self, values: list[Any], ours: Way, theirs: Way) -> bool:
        launch = self._launch
        if launch.settings.strict or launch.options.algorithm:
            if launch.plan is None:
                launch.adopt(planning.GraphPlanner(launch.graph, launch.options).plan())
            return True
        if self._moving is None:
            self._moving = [slot for slot, _ in self._tensors if not isinstance(values[slot], torch.nn.Parameter)]
        odd = any(values[slot].data_ptr() % 16 for slot in self._moving)
        heat = self._heats.get(odd) or self._heats.setdefault(odd, self._heat(values, ours, theirs))
        if not heat.settled:
            heat.advance()
        self.outcome = heat.outcome
        return heat.outcome.launch is not None

    def _heat(self, values: list[Any], ours: Way, theirs: Way) -> _Heat:
        places = list(values)
        for slot, _ in self._tensors:
            (places[slot],) = stand_ins.placements([values[slot]], [values[slot].data_ptr()])
        starts = (values[slot].data_ptr() + (offset or 0) * values[slot].itemsize for slot, offset in self._tensors)
        aligned = all(start % 16 == 0 for start in starts)
        weights = {slot for slot, _ in self._tensors if isinstance(values[slot], torch.nn.Parameter)}
        return _Heat(self._launch, self._description, places, weights, aligned, (ours, theirs))


class _Heat(Decision):
    RIVAL = "running its operations one by one"
    LOSS = "the operations around a convolution run in PyTorch"

    def __init__(
        self,
        launch: GraphLaunch,
        description: str,
        places: list[Any],
        weights: set[int],
        aligned: bool,
        ways: tuple[Way, Way],
    ) -> None:
        shapes = [place.shape for place in places if isinstance(place, stand_ins.Placement)]
        super().__init__(launch.options.device_index, findings.digest(shapes))
        self._launch, self._description, self._aligned = launch, description, aligned
        self._places, self._weights = places, weights
        self._ours, self._theirs = ways

    def advance(self, may_put_off: bool = True) -> None:
        super().advance(may_put_off)
        if self.settled:
            self._places = []  # they include whatever else the call had

    @functools.cached_property
    def _planner(self) -> planning.GraphPlanner:
        return planning.GraphPlanner(self._launch.graph, self._launch.options, self._aligned)

    def _name(self) -> str:
        return f"{self._planner.kernel.fingerprint} with {self._planner.gpu.circumstances()}"

    def layer(self) -> str:
        region = findings.digest((self._description, self._launch.autocast, similarity.region_arguments(self._places)))
        return repr((similarity.machine(self._planner.gpu), self._switches, self._planner.kernel.fingerprint, region))

    def expect(self) -> None:
        self._planner.start()

    def _recalled(self, layer: str) -> Outcome | None:
        if layer in abandoned:
            return Outcome(None, abandoned[layer])
        if findings.fault(self._name()):
            return self._refused()
        verdict = findings.verdict(layer)
        if verdict is None or (verdict.won and not self._planner.kernel.is_ready(self._planner.gpu)):
            return None
        if verdict.won and self._launch.plan is None:
            self._launch.adopt(self._planner.plan())
        return self.judged(verdict, self._launch)

    def _raced(self, layer: str) -> Outcome:
        if self._launch.plan is None:
            self._launch.adopt(self._planner.plan())
        values = self._stand_ins()
        with dtypes.autocast_as(self._launch.device.type, self._launch.autocast):
            if doubt := self._doubt(values):
                abandoned[layer] = doubt
                return self._refused() if findings.fault(self._name()) else Outcome(None, doubt)
            calls = [functools.partial(way, values) for way in (self._ours, self._theirs)]
            ours, theirs = timing.seconds(calls, self._index)
        findings.record_verdict(layer, verdict := findings.Verdict("graph", ours, theirs, self.size))
        return self.judged(verdict, self._launch)

    def _stand_ins(self, noise: float = 0) -> list[Any]:
        return stand_ins.make_for_region(self._places, self._weights, self._launch.device, noise)

    def _spacing(self) -> float:
        """Of the coarsest 16-bit type that either way may round to; 0 if there is none."""
        kinds = [place.dtype for place in self._places if isinstance(place, stand_ins.Placement)]
        return 2 * max(map(comparison.rounding, [*kinds, self._launch.autocast or torch.float32]))

    def _doubt(self, values: list[Any]) -> str:
        """Why the graph's results cannot be relied on; empty if they can."""
        with self._blaming(self._name()):
            for output in self._launch(values):  # the allocator is likely to hand the same memory out again
                output.fill_(math.nan)
            del output
            results = self._ours(values)
        expected = self._theirs(values)
        if _layouts(results) != _layouts(expected):
            return "its results would have other strides or dtypes than PyTorch's"
        spacing = self._spacing()
        if (found := _error(results, expected)) <= _BOUND + spacing:
            return ""
        del results
        # Either way rounds what it has computed, and later nodes may magnify that. Noise shows how much.
        noisy = self._theirs(self._stand_ins(spacing or _ROUNDING[self._launch.options.allow_tf32]))
        bound = max(_BOUND + spacing, _SLACK * _error(noisy, expected))
        if found <= min(bound, _LOOSEST):
            return ""
        if found > bound:
            findings.record_fault(self._name(), f"its error is {found:.1e}, but must be at most {bound:.1e}")
            switches.reconsider()  # other sizes may be running this code
        return "its results are too sensitive to rounding to be checked"

    def _refused(self) -> Outcome:
        reason = f"the kernels of a region gave a wrong result in a trial: {findings.fault(self._name())}"
        fallback.warn_once(self._planner.kernel.fingerprint, f"{reason}. They are not used; please report this.")
        return Outcome(None, reason)


def _describe(nodes: Sequence[Node]) -> str:
    """What each node calls and which others it reads, in words that are the same in any process."""
    numbers = {node: number for number, node in enumerate(nodes)}
    names = [node.target if isinstance(node.target, str) else getattr(node.target, "__name__", "") for node in nodes]
    return repr((names, [[numbers.get(each) for each in node.all_input_nodes] for node in nodes]))


def _layouts(tensors: Sequence[Tensor]) -> list[Any]:
    """The stride of an axis of size 1 leads nowhere."""
    return [(x.dtype, [(size, size > 1 and x.stride(axis)) for axis, size in enumerate(x.shape)]) for x in tensors]


def _error(results: Sequence[Tensor], expected: Sequence[Tensor]) -> float:
    pairs = [pair for pair in zip(results, expected, strict=True) if pair[1].is_floating_point() and pair[1].numel()]
    return max((comparison.error(*pair, comparison.REDUCTION_FLOOR) for pair in pairs), default=0.0)
