"""Turns what stands for a piece's results into outputs of the native graph, and the means to make the rest."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch

from convfuse import _native
from convfuse._launch import layout
from convfuse._region.averages import Average
from convfuse._region.builder import Builder, Refusal, require
from convfuse._region.pieces import MADE, OUTPUTS, VALUES, Place, Pools
from convfuse._region.scope import Update
from convfuse._region.signatures import is_constant
from convfuse._region.tensors import Absent, Later, Memory, Tensor, Variable, native_layout


class Exports:
    """Only memories are outputs. A view of one is a view in PyTorch too, and one tensor is one object."""

    def __init__(self, builder: Builder) -> None:
        self.outputs: list[layout.Strided] = []
        self.dtypes: list[torch.dtype] = []  # of each of those
        self.makers: list[Callable[[Pools], Any]] = []
        self._builder = builder
        self._places: dict[Memory | Tensor, Place] = {}

    def place(self, value: Any) -> Place:
        if type(value) is Tensor:
            if value not in self._places:
                self._places[value] = self._tensor(value)
            return self._places[value]
        if type(value) in (Variable, Later, Absent):
            if value.slot < 0:
                raise Refusal(value.reason)
            return VALUES, value.slot
        if is_constant(value):
            return self._made(lambda pools: value)
        require(isinstance(value, tuple), "its result is needed as an object")
        places = list(map(self.place, value))
        return self._made(lambda pools: tuple([pools[pool][index] for pool, index in places]))

    def _made(self, make: Callable[[Pools], Any]) -> Place:
        self.makers.append(make)
        return MADE, len(self.makers) - 1

    def _memory(self, memory: Memory) -> Place:
        if memory.slot >= 0:
            return VALUES, memory.slot
        if memory not in self._places:
            self._builder.output(memory.value, *native_layout(memory.shape, memory.strides, memory.frame), memory.dtype)
            self._places[memory] = (OUTPUTS, len(self.outputs))
            self.outputs.append(layout.Strided(memory.shape, memory.strides))
            self.dtypes.append(memory.dtype)
        return self._places[memory]

    def _tensor(self, tensor: Tensor) -> Place:
        pool, index = self._memory(tensor.memory)
        if not (tensor.is_view or tensor.detached):
            return pool, index
        shape, strides, offset, is_view, detached = *tensor.layout, tensor.offset, tensor.is_view, tensor.detached

        def make(pools: Pools) -> Any:
            base = pools[pool][index].detach() if detached else pools[pool][index]
            return base.as_strided(shape, strides, base.storage_offset() + offset) if is_view else base

        return self._made(make)

    def average(self, update: Update) -> Average:
        statistic = update.statistic.memory
        statistic.value = _native.detach(self._builder.graph, statistic.value)
        return Average(update.average.memory.slot, self.output_of(statistic), update.momentum)

    def output_of(self, memory: Memory) -> int:
        return self._memory(memory)[1]
