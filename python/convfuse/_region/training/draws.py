"""Random tensors whose sizes are all that they take from a piece. PyTorch draws them ahead of its native call.

They are drawn in their order and by the same kernels, so a seed gives the numbers that it gives the stock model.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

import torch
import torch.nn.functional as F
from torch.fx import Node

from convfuse._launch import dtypes, layout
from convfuse._match import spellings
from convfuse._native import Op
from convfuse._region.builder import require
from convfuse._region.rules import pointwise
from convfuse._region.scope import Scope, is_number, tensor
from convfuse._region.tensors import Memory, Tensor, Variable
from convfuse._region.training.inputs import Form

RANDOM = "it draws random numbers"

# Each with the method that fills its result.
_FACTORIES = {
    **dict.fromkeys(("empty", "empty_like", "new_empty"), ""),
    **dict.fromkeys(("rand", "rand_like"), "uniform_"),
    **dict.fromkeys(("randn", "randn_like"), "normal_"),
}
_FROM_SIZES = ("empty", "rand", "randn")  # the others are given a tensor
_FILLS = ("bernoulli_", "uniform_", "normal_")
_SCALINGS = ("div_", "mul_", "add_", "sub_")
# Each with the axes that its input has, if it drops whole channels.
_DROPOUTS: dict[Any, int | None] = {F.dropout: None, F.dropout1d: 3, F.dropout2d: 4, F.dropout3d: 5}


def may_draw(node: Node) -> bool:
    """Of a node that has no rule."""
    return spellings.name_of(node) in (*_FACTORIES, *_FILLS)


def takes_defaults(node: Node, kwargs: dict[str, Any]) -> bool:
    return spellings.name_of(node) in _FROM_SIZES and not (kwargs.get("dtype") and kwargs.get("device"))


def defaults(_: Any) -> tuple[Any, ...]:
    """A feature of the signature."""
    return torch.get_default_dtype(), torch.get_default_device()


def _dropout_arguments(input: Any, p: Any = 0.5, training: Any = True, inplace: Any = False) -> tuple[Any, ...]:
    return input, p, training, inplace


class Draws:
    """Until the native call has run, a drawn tensor lies in the slot of the node that made it."""

    def __init__(self, scope: Scope) -> None:
        self.steps: list[Callable[[list[Any]], None]] = []  # of the call's values
        self.forms: dict[int, Form] = {}  # by slot
        # How each of these nodes runs again: on the tensor in its own slot or None, and on its first argument.
        self.replays: dict[Node, Callable[[Any, Any], Any]] = {}
        self._scope = scope

    def lower(self, node: Node, slot: int, args: Sequence[Any], kwargs: dict[str, Any]) -> Tensor | None:
        """None if the node has no part in a draw."""
        name = spellings.name_of(node)
        if node.op == "call_function" and node.target in _DROPOUTS:
            return self._dropout(node, slot, *_dropout_arguments(*args, **kwargs))
        if name in _FACTORIES:
            return self._factory(node, name, slot, args, kwargs)
        drawn = bool(args) and type(args[0]) is Tensor and args[0].memory.slot in self.forms
        if name not in _FILLS and not (name in _SCALINGS and drawn):
            return None
        target, *numbers = args
        require(drawn and not target.is_view and not kwargs, RANDOM)
        require(all(is_number(each) or type(each) is Variable for each in numbers), RANDOM)
        require(all(each.slot != target.memory.slot for each in self._scope.builder.arguments), RANDOM)
        self.steps.append(functools.partial(_change, target.memory.slot, name, numbers))
        self.replays[node] = lambda _, first: first
        return tensor(target)

    def _new(self, slot: int, form: Form, fill: Callable[[torch.Tensor], Any]) -> Tensor:
        def make(values: list[Any]) -> None:
            values[slot] = form.empty()
            fill(values[slot])

        shape, strides, dtype = form
        require(0 not in shape, "a tensor is empty")
        self.steps.append(make)
        self.forms[slot] = form
        return Tensor(Memory(shape, strides, slot, dtype=dtype), shape, strides)

    def _factory(self, node: Node, name: str, slot: int, args: Sequence[Any], kwargs: dict[str, Any]) -> Tensor:
        like = tensor(args[0]) if name not in _FROM_SIZES else None
        dtype, device = defaults(None) if like is None else (like.dtype, "cpu")
        dtype = kwargs.get("dtype") or dtype
        require(set(kwargs) <= {"dtype", "device"} and dtype in dtypes.NATIVE, RANDOM)
        require(torch.device(kwargs.get("device") or device).type == "cpu", "the devices differ")
        if like is not None and name != "new_empty":
            shape, strides = like.shape, layout.preserved_strides(like.layout)
        else:
            shape = tuple(torch.empty(*args[like is not None :], device="meta").shape)
            strides = layout.dense_strides(shape, False)
        drawn = self._new(slot, Form(shape, strides, dtype), getattr(torch.Tensor, _FACTORIES[name] or "detach"))
        self.replays[node] = lambda own, _: own
        return drawn

    def _dropout(self, node: Node, slot: int, input: Any, p: Any, training: Any, inplace: Any) -> Tensor | None:
        axes, shape = _DROPOUTS[node.target], tensor(input).shape
        if training is not True or not is_number(p) or not 0 < p < 1 or axes not in (None, len(shape)):
            return None
        require(not inplace or not (input.is_given or input.slices), RANDOM)
        self._scope.frame(input)
        mask = layout.Strided(shape, layout.preserved_strides(input.layout))
        if axes is not None:
            channels = (*shape[:2], *[1] * (axes - 2))
            mask = layout.Strided(channels, layout.dense_strides(channels, False))
        function: Any = node.target
        count, self._scope.dtype = len(self.steps), input.dtype
        try:
            factor = self._new(slot, Form(*mask, input.dtype), lambda ones: function(ones.fill_(1), p, True, True))
            result = pointwise.binary(Op.multiply, self._scope, input, factor)
            result = self._scope.overwrite(input, result) if inplace else result
        except Exception:
            del self.steps[count:]
            raise
        self.replays[node] = lambda own, first: first.mul_(own) if inplace else first * own
        return result


def _change(slot: int, method: str, numbers: Sequence[Any], values: list[Any]) -> None:
    getattr(values[slot], method)(*[values[each.slot] if type(each) is Variable else each for each in numbers])
