"""A piece whose results have gradients, and its node in PyTorch's autograd graph."""

from __future__ import annotations

import collections
from collections.abc import Callable, Collection, Sequence
from typing import Any

import torch
from torch import Tensor

from convfuse import _internals
from convfuse._autograd import engine
from convfuse._autograd.gradients import with_strides
from convfuse._launch import layout, packing
from convfuse._launch.graphs import picker
from convfuse._region import signatures
from convfuse._region.training.flow import Flow
from convfuse._region.training.inputs import Form, Inputs, Kept
from convfuse._region.training.passes import Backward, Passes
from convfuse._region.training.replay import Replay

Finish = Callable[[list[Any], list[Tensor]], None]  # of a call's values and the native outputs


class Training:
    """Threads share it without a lock: at worst two of them make the same decision."""

    def __init__(self, passes: Passes, replay: Replay, flow: Flow) -> None:
        self.passes, self.replay = passes, replay
        self.slots = passes.slots  # of the node's inputs
        self.pick = picker(self.slots)
        self._read = sorted({*self.slots, *(passes.builder.arguments[index].slot for index in passes.builder.layouts)})
        self._held = (passes.held_slots & flow.holdable.keys()) | flow.convolved
        self._viewed = {slot for slot, whole in flow.holdable.items() if not whole}
        self._formats = {slot: strides for slot, strides in flow.formats.items() if slot in self.slots}
        # PyTorch would let the model overwrite these outputs.
        self.cloned = {index for index in passes.kept if index < len(passes.outputs)}
        self.cloned -= {index for index, memory in passes.results.items() if flow.is_held(memory)}
        held = [index for index in passes.kept if index in passes.results and index not in self.cloned]
        self._held_results = {list(passes.results).index(index): passes.kept.index(index) for index in held}
        self._inputs: Inputs | None = None
        self._copies_all = False

    def __call__(self, values: list[Any], finish: Finish) -> list[Tensor]:
        """The native outputs. `finish` runs before anything is saved, which is where a checkpoint may stop."""
        inputs = self._inputs
        if inputs is None:
            tensors = {slot: values[slot] for slot in self._read}
            inputs = self._inputs = Inputs(tensors, self._held, self._viewed, self._copies_all)
        outputs: list[Tensor] = []
        results = _apply((self, inputs, values, inputs.saved(values), outputs, finish), *self.pick(values))
        for index, result in zip(self.passes.results, results, strict=True):
            outputs[index] = result
        return outputs

    def kernels(self, values: Sequence[Any]) -> dict[int, list[str]]:
        """For `explain`: the algorithms of a backward pass that asks for everything, by the convolution's value."""
        forms = {slot: Form.of(values[slot]) for slot in self._read}
        found = collections.defaultdict(list)
        for choice in self.passes.backward(forms, tuple(self.slots), self.passes.strides).choices():
            found[choice.convolution].append(choice.algorithm)
        return found

    def gradients(self, ctx: Any, arriving: Sequence[Tensor | None]) -> list[Tensor | None]:
        """One for each of `slots`."""
        nodes = {slot: edge[0] for slot, edge in zip(self.slots, ctx.next_functions, strict=True)}
        asked = tuple([slot for slot, node in nodes.items() if engine.will_run(node)])
        for slot in ctx.inputs.leaves.intersection(asked):
            packing.expect_change(nodes[slot].variable)
        # A tensor of zeros may have no memory.
        arriving = [x.clone() if x is not None and _internals.is_zero_tensor(x) else x for x in arriving]
        if torch.is_grad_enabled() or not all(x is None or _is_ordinary(x) for x in arriving):
            found = self._replayed(ctx, nodes, asked, arriving)
        else:
            backward, pool = self._start(ctx, asked, arriving)
            ctx.maybe_clear_saved_tensors()
            found = backward.run(pool)
        for slot, strides in self._formats.items():
            each = found.get(slot)
            if each is None or each.stride() == strides or engine.accumulates(nodes[slot]):
                continue
            if _is_ordinary(each) and not layout.is_same_memory(each.shape, each.stride(), strides):
                found[slot] = with_strides(each, strides)
        return list(map(found.get, self.slots))

    def _unpack(self, ctx: Any, asked: tuple[int, ...], excusable: Collection[int]) -> tuple[Kept, Sequence[Any]]:
        """What is kept of the inputs, and of the outputs. Only the `excusable` slots may have changed in place."""
        passes, slots = self.passes, ctx.inputs.slots

        def unread() -> set[int]:
            read = passes.backward(ctx.inputs.forms, asked, passes.strides).slots
            return {position for position, slot in enumerate(slots) if slot not in read and slot in excusable}

        saved = engine.saved_tensors(ctx, unread)
        outputs = saved[len(slots) + 1 :]
        results = {position: outputs[place] for position, place in self._held_results.items()}
        return Kept(dict(zip(slots, saved, strict=False)), saved[len(slots)], results), outputs

    def _start(self, ctx: Any, asked: tuple[int, ...], arriving: Sequence[Any]) -> tuple[Backward, list[Any]]:
        """Nothing but the pool refers to the saved tensors afterwards, so they are freed as the pass goes."""
        passes, inputs = self.passes, ctx.inputs
        arriving = list(map(_dense, arriving, passes.strides))
        backward = passes.backward(inputs.forms, asked, tuple([x if x is None else x.stride() for x in arriving]))
        kept, outputs = self._unpack(ctx, asked, inputs.forms)
        first, forms = len(passes.builder.arguments), passes.forms
        made = {first + at: forms[at].conform(x) for at, x in zip(passes.kept, outputs, strict=True)}
        return backward, backward.pool(inputs.read(kept, backward.slots) | ctx.numbers, made, arriving)

    def _replayed(
        self, ctx: Any, nodes: dict[int, Any], asked: tuple[int, ...], arriving: Sequence[Any]
    ) -> dict[int, Any]:
        inputs = ctx.inputs
        kept, _ = self._unpack(ctx, asked, inputs.joined_slots)
        if inputs.samples.warn_if_overwritten(kept.saved, ctx.marks):
            self._copies_all, self._inputs = True, None
        leaves = {slot: node.variable for slot, node in nodes.items() if slot in inputs.leaves}
        return self.replay.gradients(inputs, kept, ctx.numbers, leaves, asked, arriving)


def _dense(gradient: Tensor | None, usual: Any) -> Tensor | None:
    if gradient is None or gradient.stride() in (usual, layout.preserved_strides(layout.of(gradient))):
        return gradient
    return with_strides(gradient, usual)


def _is_ordinary(gradient: Tensor) -> bool:
    """Whether the library can read it, and nothing needs to see each operation on it."""
    watched = _internals.has_transforms() or _internals.dispatch_mode_count() or _internals.dual_level() >= 0
    return not watched and signatures.is_readable(gradient)


class _Region(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, call: tuple[Training, Inputs, list[Any], list[Tensor], list[Tensor], Finish], *_: Any) -> Any:
        training, inputs, values, saved, outputs, finish = call
        passes = training.passes
        made = passes.forward(values)
        ctx.training, ctx.inputs, ctx.marks = training, inputs, inputs.samples.marks(values)
        ctx.numbers = {slot: values[slot] for slot in training.replay.numbers}
        kept = [made[index].clone() if index in training.cloned else made[index] for index in passes.kept]
        ctx.save_for_backward(*saved, inputs.join(values), *kept)
        ctx.set_materialize_grads(False)
        outputs += made[: len(passes.outputs)]
        finish(values, outputs)
        return tuple([outputs[index] for index in passes.results])

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor | None) -> tuple[Tensor | None, ...]:
        if all(gradient is None for gradient in gradients):
            return (None,) * len(ctx.needs_input_grad)
        return None, *ctx.training.gradients(ctx, gradients)


# Function.apply itself only prepares for torch.func, whose tensors never get this far.
_apply = super(torch.autograd.Function, _Region).apply
