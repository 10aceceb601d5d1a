"""A native graph whose values all have five axes, and can be made again with those axes in another order."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch

from convfuse import _native
from convfuse._launch import dtypes, layout
from convfuse._launch.graphs import Argument
from convfuse._native import Fold, Op
from convfuse._vocabulary.convolution import Sizes

AXES = 5
BATCH, CHANNEL = 0, 1
SPACE = (2, 3, 4)
NONE = -1  # in the place of a value

Order = tuple[int, ...]  # for each axis, the one that it goes to


class Refusal(Exception):
    """A node cannot be lowered, for the reason given. Whatever PyTorch would refuse is refused too."""


def require(condition: Any, reason: str) -> None:
    if not condition:
        raise Refusal(reason)


class _Recipe(NamedTuple):
    operands: tuple[int, ...]
    make: Callable[..., int]  # of an order, and of the operands in that order


def _reordered(items: Sizes, order: Order) -> Sizes:
    return tuple(items[order.index(axis)] for axis in range(AXES))


@functools.lru_cache(maxsize=1024)
def tidy(shape: Sizes, strides: Sizes) -> Sizes:
    """The strides of axes of size 1 mean nothing, so they must not hide a dense layout."""
    for channels_last in (False, True):
        if layout.is_same_memory(shape, strides, dense := layout.dense_strides(shape, channels_last)):
            return dense
    return strides


class Builder:
    """A value is movable if it comes from inputs through operations that treat all axes alike.

    So the order in which an input was first adopted binds nothing: what is not used in the end is never computed.
    """

    def __init__(self) -> None:
        self.graph = _native.Graph()
        self.arguments: list[Argument] = []
        self._known: dict[tuple[Any, ...], int] = {}
        self._recipes = {NONE: _Recipe((), lambda order: NONE)}

    def is_movable(self, value: int) -> bool:
        return value in self._recipes

    def moved(self, value: int, order: Order) -> int:
        if (key := ("moved", value, order)) not in self._known:
            require(self.is_movable(value), "its axes are not the convolution's")
            operands, make = self._recipes[value]
            self._known[key] = make(order, *[self.moved(operand, order) for operand in operands])
        return self._known[key]

    def _made(self, value: int, operands: tuple[int, ...], make: Callable[..., int]) -> int:
        if all(map(self._recipes.__contains__, operands)):
            self._recipes.setdefault(value, _Recipe(operands, make))
        return value

    def input(
        self,
        slot: int,
        offset: int,
        shape: Sizes,
        strides: Sizes,
        frozen: bool = False,
        dtype: torch.dtype = torch.float32,
    ) -> int:
        def make(order: Order) -> int:
            return self.input(slot, offset, _reordered(shape, order), _reordered(strides, order), False, dtype)

        if (key := ("input", slot, offset, shape, strides, frozen)) not in self._known:
            value = self.graph.input(shape, tidy(shape, strides), frozen, dtypes.NATIVE[dtype])
            self._known[key] = self._made(value, (), make)
            self.arguments.append(Argument(slot, offset))
        return self._known[key]

    def number(self, slot: int) -> int:
        value = self.graph.number()
        self.arguments.append(Argument(slot, None))
        return self._made(value, (), lambda order: value)

    def constant(self, number: float) -> int:
        require(not 3.4e38 < abs(number) < float("inf"), "its argument overflows float32")
        value = self.graph.constant(float(number))
        return self._made(value, (), lambda order: value)

    def output(self, value: int, shape: Sizes, strides: Sizes, dtype: torch.dtype = torch.float32) -> None:
        self.graph.output(value, tidy(shape, strides), dtypes.NATIVE[dtype])

    def apply(self, op: Op, *operands: int) -> int:
        return self._made(self.graph.apply(op, *operands), operands, lambda order, *moved: self.apply(op, *moved))

    def scaled(self, value: int, factor: float) -> int:
        return value if factor == 1 else self.apply(Op.multiply, value, self.constant(factor))

    def normalize(self, input: int, mean: int, variance: int, weight: int, bias: int, epsilon: float) -> int:
        value = self.graph.normalize(input, mean, variance, epsilon, weight, bias)
        return self._made(value, (input, mean, variance, weight, bias), lambda _, *all: self.normalize(*all, epsilon))  # type: ignore[call-arg]

    def slice(self, input: int, axis: int, first: int, count: int, step: int = 1) -> int:
        if (key := ("slice", input, axis, first, count, step)) not in self._known:
            value = self.graph.slice(input, axis, first, count, step)
            self._known[key] = self._made(
                value, (input,), lambda order, moved: self.slice(moved, order[axis], first, count, step)
            )
        return self._known[key]

    def reduce(self, fold: Fold, input: int, axes: Sequence[int]) -> int:
        value = self.graph.reduce(fold, input, self._completed(input, axes))
        return self._made(value, (input,), lambda order, moved: self.reduce(fold, moved, [order[x] for x in axes]))

    def softmax(self, logarithm: bool, input: int, axes: Sequence[int]) -> int:
        value = (self.graph.log_softmax if logarithm else self.graph.softmax)(input, self._completed(input, axes))
        return self._made(
            value, (input,), lambda order, moved: self.softmax(logarithm, moved, [order[x] for x in axes])
        )

    def _completed(self, input: int, axes: Sequence[int]) -> list[int]:
        """With the spatial axes of size 1, if that makes all of space. `axes` have other sizes, and may be none."""
        shape = self.graph.shape(input)
        whole = all(axis in axes or shape[axis] == 1 for axis in SPACE)
        require(whole or BATCH not in axes, "it reduces the batch, but not all of space")
        if whole and set(axes) != {CHANNEL}:
            return sorted({*axes, *SPACE})
        require(axes or 1 in shape[CHANNEL:], "it reduces no axis")
        return sorted(axes) or [shape.index(1, CHANNEL)]
