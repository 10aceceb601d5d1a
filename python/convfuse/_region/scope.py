"""What a rule works with: the native graph, and the ways between its values and PyTorch's tensors."""

from __future__ import annotations

import numbers
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch

from convfuse._launch import dtypes, layout
from convfuse._region.builder import AXES, NONE, Builder, Refusal, require
from convfuse._region.tensors import (
    Absent,
    Constant,
    Frame,
    Later,
    Memory,
    Tensor,
    Variable,
    given_frame,
    native_layout,
    usual_axes,
)
from convfuse._settings import Settings
from convfuse._vocabulary.convolution import Convolution, Sizes

_OTHER_AXES = "its axes are not the convolution's"


class Layer(NamedTuple):
    """A convolution of the native graph."""

    value: int
    convolution: Convolution
    input_shape: Sizes
    weight_shape: Sizes


class Update(NamedTuple):
    """A running average that moves towards a statistic of the batch after the native call."""

    average: Tensor
    statistic: Tensor
    momentum: Any
    arguments: int  # how many the native graph had at that time


def is_number(value: Any) -> bool:
    return type(value) in (float, int) or (isinstance(value, numbers.Real) and not isinstance(value, bool))


def tensor(value: Any) -> Tensor:
    if type(value) is not Tensor:
        raise Refusal(value.reason if type(value) is Absent else "it is not given a tensor of floats")
    return value


def number(value: Any) -> float:
    require(is_number(value), "an argument is not a number that stays the same in each call")
    return float(value)


class Scope:
    def __init__(self, settings: Settings, examples: Sequence[Any]) -> None:
        self.settings = settings
        self.examples = examples  # the call's values, by slot
        self.builder = Builder()
        self.device = torch.device("cpu")
        self.target: Any = None  # of the node at hand
        self.dtype = dtypes.FLOAT  # of its results
        self.dtypes: set[torch.dtype] = set()  # of all results so far
        self.layers: list[Layer] = []
        self.updates: list[Update] = []
        self.pooled = 0  # the elements that pools read
        self.writes = 0  # counts the results that are not views

    @property
    def autocast(self) -> torch.dtype | None:
        return dtypes.autocast_dtype(self.device.type)

    def call(self, first: Any, *args: Any, **kwargs: Any) -> Any:
        """Calls the node's function or method."""
        if isinstance(self.target, str):
            return getattr(first, self.target)(*args, **kwargs)
        return self.target(first, *args, **kwargs)

    def fresh(self, value: int, shape: Sizes, frame: Frame, strides: Sizes | None = None) -> Tensor:
        """A result with dense memory of its own, which is contiguous by default."""
        self.writes += 1
        self.dtypes.add(self.dtype)
        strides = layout.dense_strides(shape, False) if strides is None else strides
        return Tensor(Memory(shape, strides, -1, frame, value, self.dtype), shape, strides, frame=frame)

    def overwrite(self, target: Tensor, result: Tensor) -> Tensor:
        require(not target.is_given, "it changes a tensor in place that was made elsewhere")
        require(not target.slices and target.shape == result.shape, "it changes a part of a tensor in place")
        target.memory.value = self.placed(result, self.frame(target))
        return target

    def frame(self, input: Tensor) -> Frame:
        """One in which it has a native value, with every axis at its full size."""
        if input.is_given:
            return given_frame(input)
        require(all(x or size == 1 for x, size in zip(input.frame, input.shape, strict=True)), "its input is expanded")
        return input.frame

    def is_anchored(self, input: Tensor) -> bool:
        """Whether it has a native value in its own frame alone."""
        return not input.is_given and not self.builder.is_movable(input.memory.value)

    def placed(self, input: Tensor, frame: Frame, frozen: bool = False) -> int:
        """Its native value in a frame against which it is broadcast."""
        if input.is_given:
            extents, strides = native_layout(input.shape, input.strides, frame)
            return self.builder.input(input.memory.slot, input.offset, extents, strides, frozen, input.dtype)
        value = input.memory.value
        for each in input.slices:
            value = self.builder.slice(value, *each)
        if input.frame == frame:
            return value
        moves: dict[int, int] = {}
        for own, wanted in zip(reversed(input.frame), reversed(frame), strict=False):
            if own:
                require([size for _, size in own] == [size for _, size in wanted], _OTHER_AXES)
                moves.update((axis, other) for (axis, _), (other, _) in zip(own, wanted, strict=True))
        if all(axis == other for axis, other in moves.items()):
            return value
        free = iter([axis for axis in range(AXES) if axis not in moves.values()])
        return self.builder.moved(value, tuple(moves[axis] if axis in moves else next(free) for axis in range(AXES)))

    def whole(self, input: Tensor, frame: Frame, frozen: bool = False) -> int:
        """The same in a frame of its own shape."""
        self.frame(input)
        return self.placed(input, frame, frozen)

    def operand(self, value: Any, frame: Frame) -> int:
        """The same for a number too."""
        if type(value) is Variable:
            return self.builder.number(value.slot)
        if type(value) is Constant:
            return self.builder.constant(value.number)
        require(type(value) is not Later, "it reads a count that the model holds")
        return self.builder.constant(value) if is_number(value) else self.placed(tensor(value), frame)

    def parameter(self, value: Any, shape: Sizes, frame: Frame) -> int:
        """The same for a weight or a bias of this very shape, or for None."""
        if value is None:
            return NONE
        require(tensor(value).shape == shape, "a parameter has the wrong shape")
        return self.placed(value, frame)

    def shared_frame(self, shape: Sizes, operands: Sequence[Tensor]) -> Frame:
        """For the result of broadcasting. Those operands that cannot move have the first say."""
        anchored = [each for each in operands if self.is_anchored(each)]
        if anchored and anchored[0].shape == shape and 0 not in anchored[0].strides:
            return anchored[0].frame
        frame: list[tuple[tuple[int, int], ...]] = [()] * len(shape)
        used: set[int] = set()
        for each in anchored or [each for each in operands if not each.is_given and len(each.shape) == len(shape)]:
            for axis, factors in enumerate(each.frame, len(shape) - len(each.shape)):
                if not frame[axis] and used.isdisjoint(dict(factors)):
                    frame[axis] = factors
                    used.update(dict(factors))
        for axis, (size, usual) in enumerate(zip(shape, usual_axes(len(shape)), strict=True)):
            if size > 1 and not frame[axis]:
                require(usual not in used, _OTHER_AXES)
                frame[axis] = ((usual, size),)
        return tuple(frame)

    def elementwise(self, compute: Callable[..., int], operands: Sequence[Any], like: Sequence[Any] = ()) -> Tensor:
        """`compute` takes the operands' native values. The strides follow from `like`, or else from the operands."""
        tensors = [each for each in operands if type(each) is Tensor] or [tensor(operands[0])]
        shape = _broadcast([each.shape for each in tensors])
        require(shape or Constant not in map(type, operands), "its dtype depends on a constant's")
        frame = self.shared_frame(shape, tensors)
        value = compute(*[self.operand(each, frame) for each in operands])
        if any(0 in each.strides for each in tensors):
            extents = native_layout(shape, shape, frame)[0]
            require(tuple(self.builder.graph.shape(value)) == extents, "its input is expanded")
        layouts = [each.layout if type(each) is Tensor else layout.SCALAR for each in like or operands]
        return self.fresh(value, shape, frame, layout.elementwise_strides(shape, layouts))

    def copy(self, input: Tensor, strides: Sizes | None = None) -> Tensor:
        frame = self.frame(input)
        result = self.fresh(self.placed(input, frame), input.shape, frame, strides)
        result.memory.narrowed = input.memory.narrowed
        return result

    def cast(self, input: Tensor, dtype: torch.dtype) -> Tensor:
        """It also makes `dtype` that of the node's results."""
        require(dtype in dtypes.NATIVE, f"it casts to {dtype}")
        input.require_rounding_unseen(dtype)
        self.dtype = dtype
        if dtype is input.dtype:
            return input
        result = self.copy(input, layout.preserved_strides(input.layout))
        result.memory.narrowed = dtype is not dtypes.FLOAT
        return result


def _broadcast(shapes: list[Sizes]) -> Sizes:
    result = max(shapes, key=len)
    for shape in shapes:
        if shape != result:
            pairs = list(zip(result, (1,) * (len(result) - len(shape)) + shape, strict=True))
            require(all(one == other or 1 in (one, other) for one, other in pairs), "its operands do not broadcast")
            result = tuple(map(max, pairs))
    return result
