"""The native forward pass of a piece, and its backward pass for each set of gradients that is asked for."""

from __future__ import annotations

import collections
import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, cast

import torch
from torch import Tensor

from convfuse import _native
from convfuse._launch import layout
from convfuse._launch.graphs import Argument, GraphLaunch
from convfuse._region.builder import tidy
from convfuse._region.tensors import Memory, native_layout
from convfuse._region.training.builder import DifferentiableBuilder
from convfuse._region.training.inputs import Form
from convfuse._vocabulary.convolution import Sizes

_KEPT = 16

Arriving = tuple[Sizes | None, ...]  # for each result, the strides of its gradient if it gets one


class _AsPlan:
    """A routine with the face of a GraphPlan."""

    packed_weights = ()

    def __init__(self, routine: _native.Routine) -> None:
        self._run, self.workspace_bytes, self.choices = routine.run, routine.workspace_bytes, routine.choices

    def run(self, inputs: list[Any], outputs: list[int], workspace: int, *_: Any) -> None:
        self._run(inputs, outputs, workspace)


def _flat(size: int) -> Form:
    return Form((size,), (1,), torch.float32)


class _Share(NamedTuple):
    """The gradient of one native input, which is a tensor or a view of it."""

    place: int  # in the pool
    view: tuple[Sizes, Sizes, int] | None  # where it lies in the tensor's gradient, unless it has that very form


def _dense_distance(distance: int, given: Form, dense: Form) -> int:
    """That of two elements of a tensor whose memory may have gaps, in the same tensor without them."""
    total = 0
    for stride, step, size in sorted(zip(given.strides, dense.strides, given.shape, strict=True), reverse=True):
        count, distance = divmod(distance, stride) if size > 1 else (0, distance)
        total += count * step
    return total


def _gradient_form(given: Form) -> Form:
    """With these strides a leaf takes the gradient over, and does not copy it."""
    return given._replace(strides=layout.preserved_strides(layout.Strided(given.shape, given.strides)))


class _Part(NamedTuple):
    launch: GraphLaunch
    outputs: Sequence[int]  # places in the pool
    spent: Sequence[int]


class Backward:
    """All of its tensors have a place in one list, the pool, from which each is dropped after its last use."""

    def __init__(self, passes: Passes, forms: Mapping[int, Form], asked: Sequence[int], strides: Arriving) -> None:
        arguments, outputs = passes.builder.arguments, passes.outputs
        inputs = [index for index in passes.wanted if arguments[index].slot in asked]
        first = len(arguments) + len(passes.forms) + len(outputs)  # the place of the first gradient that is asked for
        self._arriving = [first - len(outputs) + index for index in passes.results]
        self._forms = {slot: _gradient_form(forms[slot]) for slot in asked}
        wishes = [self._wish(arguments[index], passes.builder.layouts[index], forms) for index in inputs]
        arriving: list[Any] = [None] * len(outputs)
        for (index, memory), own in zip(passes.results.items(), strides, strict=True):
            arriving[index] = None if own is None else tidy(*native_layout(memory.shape, own, memory.frame))
        native = passes.derivative.backward(arriving, [(i, wish[0]) for i, wish in zip(inputs, wishes, strict=True)])
        made = dict(enumerate([*(wish[1] for wish in wishes), *map(_flat, native.carried)], first))
        self._blanks = [None] * (first + len(made) - len(arguments))
        self._shares: dict[int, list[_Share]] = {slot: [] for slot in asked}
        for place, (index, wish, found) in enumerate(zip(inputs, wishes, native.found, strict=True), first):
            if found:
                self._shares[arguments[index].slot].append(_Share(place, wish[2]))
        parts = [(part.plan, part.inputs, part.outputs) for part in native.parts]
        last = {place: count for count, (_, reads, _) in enumerate(parts) for place in reads}
        self._read, self._parts = set(last), []
        for count, (routine, reads, writes) in enumerate(parts):
            given = [Argument(place, arguments[place].offset if place < len(arguments) else 0) for place in reads]
            spent = [place for place in set(reads) if last[place] == count and not 0 <= place - first < len(inputs)]
            self._parts.append(_Part(passes.launch(routine, given, [made[place] for place in writes]), writes, spent))
        self._sources = [argument.slot if place in last else None for place, argument in enumerate(arguments)]
        self.slots = [slot for slot in dict.fromkeys(self._sources) if slot is not None and slot in forms]

    def _wish(
        self, argument: Argument, strided: layout.Strided, forms: Mapping[int, Form]
    ) -> tuple[Sizes, Form, tuple[Sizes, Sizes, int] | None]:
        """For the gradient of a native input: its native strides, the tensor to write it to, and a share's view."""
        given, dense, shape = forms[argument.slot], self._forms[argument.slot], strided.shape
        steps = [(size, _dense_distance(stride, given, dense)) for size, stride in zip(*strided, strict=True)]
        strides = tuple(stride for _, stride in steps)
        if math.prod(shape) == math.prod(given.shape) and all(stride or size == 1 for size, stride in steps):
            return tidy(shape, strides), dense, None
        own = tidy(shape, layout.preserved_strides(strided))
        return own, Form(shape, own, given.dtype), (shape, strides, _dense_distance(argument.offset or 0, given, dense))

    def choices(self) -> list[_native.Choice]:
        return [choice for part in self._parts for choice in part.launch.prepare().choices(False)]

    def pool(self, given: Mapping[Any, Any], made: Mapping[int, Tensor], gradients: Sequence[Any]) -> list[Any]:
        """`given` has numbers and tensors by slot, and `made` the forward pass's tensors by place."""
        pool = [*map(given.get, self._sources), *self._blanks]
        for place in self._read.intersection(made):
            pool[place] = made[place]
        for place, gradient in zip(self._arriving, gradients, strict=True):
            pool[place] = gradient
        return pool

    def run(self, pool: list[Any]) -> dict[int, Tensor | None]:
        """The gradients, by slot."""
        for launch, outputs, spent in self._parts:
            collections.deque(map(pool.__setitem__, outputs, launch(pool)), 0)
            for place in spent:
                pool[place] = None
        return {slot: self._sum(slot, shares, pool) for slot, shares in self._shares.items()}

    def _sum(self, slot: int, shares: Sequence[_Share], pool: list[Any]) -> Tensor | None:
        total: Tensor | None = None
        for place, view in shares:
            if view is None:
                total = pool[place] if total is None else total.add_(pool[place])
                continue
            total = self._forms[slot].empty().zero_() if total is None else total
            shape = [size if stride else 1 for size, stride in zip(*view[:2], strict=True)]
            total.as_strided(shape, *view[1:]).add_(pool[place].sum_to_size(shape))
        return total


class Passes:
    """Raises ValueError for a graph that the library cannot differentiate."""

    def __init__(
        self, builder: DifferentiableBuilder, plain: GraphLaunch, results: Mapping[int, Memory], slots: Sequence[int]
    ) -> None:
        """`plain` is the launch without gradients. `results` are those of its outputs that depend on the slots."""
        self.builder, self.results = builder, results
        self.strides: Arriving = tuple(memory.strides for memory in results.values())
        self.outputs, self._plain = plain.outputs, plain
        arguments = builder.arguments
        self.slots, tracked = slots, set(slots)
        self.wanted = [index for index in builder.layouts if arguments[index].slot in tracked]
        self.derivative = derivative = _native.Derivative(builder.graph, self.wanted, plain.options)
        self.saved = list(map(_flat, derivative.saved))
        self.forms = [*[Form(*each) for each in plain.made], *self.saved]  # of the forward pass's outputs
        self.forward = self.launch(derivative.forward, arguments, self.forms)
        self.held_slots = {arguments[index].slot for index in derivative.held_inputs}
        # The forward pass's outputs that a backward pass may read.
        self.kept = [*derivative.held_outputs, *range(len(self.outputs), len(self.outputs) + len(self.saved))]
        self._backwards: dict[tuple[Any, ...], Backward] = {}

    def launch(self, routine: _native.Routine, arguments: Sequence[Argument], outputs: Sequence[Form]) -> GraphLaunch:
        plain, layouts, kinds = self._plain, [layout.Strided(*x[:2]) for x in outputs], [x.dtype for x in outputs]
        launch = GraphLaunch(plain.graph, arguments, layouts, {}, plain.device, plain.settings, kinds)
        launch.adopt(cast(_native.GraphPlan, _AsPlan(routine)))
        return launch

    def backward(self, forms: Mapping[int, Form], asked: tuple[int, ...], strides: Arriving) -> Backward:
        """`asked` are slots."""
        found = self._backwards.get(key := (asked, strides))
        if found is None:
            if len(self._backwards) >= _KEPT:
                self._backwards.clear()
            found = self._backwards[key] = Backward(self, forms, asked, strides)
        return found
