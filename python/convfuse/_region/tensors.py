"""What stands for a node's result while a region is lowered."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
from typing import Any

import torch

from convfuse._launch import layout
from convfuse._region.builder import AXES, BATCH, CHANNEL, NONE, Refusal, require
from convfuse._vocabulary.convolution import Sizes

# For each axis of a tensor, the native axes that it runs over, outermost first, each with its size. An axis has none
# if its size is 1, or if it is broadcast.
Frame = tuple[tuple[tuple[int, int], ...], ...]

_SPLIT = "a view splits one of the convolution's axes"


@dataclasses.dataclass(frozen=True)
class Variable:
    """A number that arrives with each call."""

    slot: int
    example: Any


@dataclasses.dataclass(frozen=True)
class Constant:
    """A tensor without axes that was made from a number."""

    number: float


@dataclasses.dataclass(frozen=True)
class Later:
    """A count of the model's, or a result of arithmetic on one. PyTorch works on those after the native call."""

    slot: int


@dataclasses.dataclass(frozen=True)
class Absent:
    """What the native graph can neither read nor give."""

    reason: str
    slot: int = -1  # if it is there before the piece
    split: Any = None  # a view that splits an axis: later views may put that together again


@dataclasses.dataclass(eq=False)
class Memory:
    """What a tensor shares with its views: one of the call's tensors, or the dense result of a node."""

    shape: Sizes
    strides: Sizes
    slot: int = -1
    frame: Frame = ()
    value: int = NONE  # the present contents, which an operation in place replaces
    dtype: torch.dtype = torch.float32  # PyTorch's. The native value is rounded to it only if it is an output
    narrowed: bool = False  # by a cast of the model's

    @functools.cached_property
    def digits(self) -> list[tuple[int, int, int]]:
        """The stride, the size and the index of each native axis that is in use, outermost first."""
        found = []
        for stride, factors in zip(self.strides, self.frame, strict=True):
            for axis, size in reversed(factors):
                found.append((stride, size, axis))
                stride *= size
        return sorted(found, reverse=True)


@dataclasses.dataclass(eq=False)
class Tensor:
    """One of these is one object in PyTorch."""

    memory: Memory
    shape: Sizes
    strides: Sizes
    offset: int = 0
    is_view: bool = False
    detached: bool = False
    frame: Frame = ()  # unless it is given
    slices: tuple[tuple[int, int, int, int], ...] = ()  # that take its native value from its memory's

    @property
    def is_given(self) -> bool:
        return self.memory.slot >= 0

    @property
    def dtype(self) -> torch.dtype:
        return self.memory.dtype

    def require_rounding_unseen(self, result: torch.dtype) -> None:
        """A model that casts down and up again wants the rounding itself, which only a stored tensor has."""
        require(not self.memory.narrowed or result is self.dtype, "it converts what a cast has just rounded")

    @property
    def layout(self) -> layout.Strided:
        return layout.Strided(self.shape, self.strides)

    def suggests_channels_last(self) -> bool:
        return layout.has_channels_last_order(self.shape, self.strides)

    def meta(self) -> torch.Tensor:
        """One without memory, on which PyTorch itself works out views and answers questions."""
        return torch.empty(1 << 58, dtype=self.dtype, device="meta").as_strided(self.shape, self.strides, self.offset)

    def view(self, like: torch.Tensor) -> Tensor:
        """`like` is a view of `meta()`."""
        require(like.numel(), "its result is empty")
        view = Tensor(self.memory, tuple(like.shape), like.stride(), int(like.storage_offset()), True, self.detached)
        if not self.is_given:
            view.frame, view.slices = _decompose(view)
        return view


def _decompose(view: Tensor) -> tuple[Frame, tuple[tuple[int, int, int, int], ...]]:
    """An element's place in dense memory is a number whose digits are its native indices. No axis may carry."""
    digits = view.memory.digits
    firsts = {axis: view.offset // unit % size for unit, size, axis in digits}
    taken: dict[int, tuple[int, int]] = {}  # the count and the step along each native axis
    frame = []
    for left, stride in zip(view.shape, view.strides, strict=True):
        factors: list[tuple[int, int]] = []
        while left > 1 and stride:
            unit, size, axis = next(digit for digit in digits if digit[0] <= stride)
            step, count = stride // unit, left
            require(stride % unit == 0 and axis not in taken, _SPLIT)
            if firsts[axis] + (left - 1) * step >= size:  # it runs on into the next axis
                require(step == 1 and firsts[axis] == 0 and left % size == 0, _SPLIT)
                count = size
            taken[axis] = (count, step)
            factors.insert(0, (axis, count))
            left, stride = left // count, stride * count
        frame.append(tuple(factors))
    ranges = [(axis, firsts[axis], *taken.get(axis, (1, 1))) for _, size, axis in digits]
    return tuple(frame), tuple(each for each, digit in zip(ranges, digits, strict=True) if each[2] != digit[1])


def frame_along(shape: Sizes, axes: Sizes) -> Frame:
    return tuple([((axis, size),) if size > 1 else () for axis, size in zip(axes, shape, strict=True)])


def usual_axes(count: int) -> Sizes:
    """The native axes of a batch of channels, with any spatial axes last."""
    require(count <= AXES, "a tensor has more than five axes")
    return (CHANNEL,) if count == 1 else (BATCH, CHANNEL, *range(AXES + 2 - count, AXES))[:count]


def usual_frame(shape: Sizes) -> Frame:
    return frame_along(shape, usual_axes(len(shape)))


def given_frame(tensor: Tensor) -> Frame:
    """A view that merges axes keeps them apart, so that a result can get them back."""
    memory = tensor.memory
    if len(tensor.shape) < len(memory.shape) <= AXES and layout.is_contiguous(
        layout.Strided(memory.shape, memory.strides)
    ):
        framed = Memory(memory.shape, memory.strides, frame=usual_frame(memory.shape))
        with contextlib.suppress(Refusal):
            frame, slices = _decompose(dataclasses.replace(tensor, memory=framed))
            if not slices and 0 not in tensor.strides and any(len(factors) > 1 for factors in frame):
                return frame
    return usual_frame(tensor.shape)


def native_axes(frame: Frame, axes: Any) -> list[int]:
    return [native for axis in axes for native, _ in frame[axis]]


def native_layout(shape: Sizes, strides: Sizes, frame: Frame) -> tuple[Sizes, Sizes]:
    """Of memory that is read or written in this frame, against which it may be broadcast."""
    sizes, steps = [1] * AXES, [0] * AXES
    for size, stride, factors in zip(reversed(shape), reversed(strides), reversed(frame), strict=False):
        for axis, count in reversed(factors) if size > 1 else ():
            sizes[axis], steps[axis] = count, stride
            stride *= count
    return tuple(sizes), tuple(steps)
