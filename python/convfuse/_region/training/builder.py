"""A builder for a graph that will be differentiated."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from convfuse import _native
from convfuse._launch import layout
from convfuse._native import Corner, Op
from convfuse._region.builder import Builder
from convfuse._vocabulary.convolution import Sizes

Corners = Mapping[Op, Corner]


class DifferentiableBuilder(Builder):
    """PyTorch has operations with equal values whose derivatives differ at a corner. Zeros hit those often."""

    def __init__(self) -> None:
        super().__init__()
        self.layouts: dict[int, layout.Strided] = {}  # of the tensors among the arguments
        self.corners: Corners = {}  # of the node at hand

    def input(self, slot: int, offset: int, shape: Sizes, strides: Sizes, *others: Any, **named: Any) -> int:
        count = len(self.arguments)
        value = super().input(slot, offset, shape, strides, *others, **named)
        if len(self.arguments) > count:
            self.layouts[count] = layout.Strided(shape, strides)
        return value

    def apply(self, op: Op, *operands: int) -> int:
        return self._apply(self.corners.get(op), op, operands)

    def _apply(self, corner: Corner | None, op: Op, operands: tuple[int, ...]) -> int:
        graph = self.graph
        value = graph.apply(op, *operands) if corner is None else _native.apply_at_corner(graph, corner, op, *operands)
        return self._made(value, operands, lambda order, *moved: self._apply(corner, op, moved))
