"""The two ways in which consecutive nodes of a region run."""

from __future__ import annotations

import dataclasses
import threading
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from torch import Tensor
from torch.fx import Node

from convfuse import _settings
from convfuse._launch.graphs import GraphLaunch
from convfuse._region import accounts
from convfuse._region.averages import Average, move
from convfuse._region.outline import Outline
from convfuse._region.scope import Layer

# The values of the call, the outputs of the native graph, and what has been made from those so far.
Pools = tuple[list[Any], list[Tensor], list[Any]]
Place = tuple[int, int]  # a pool, and an index in it
VALUES, OUTPUTS, MADE = range(3)
Chore = Callable[[list[Any]], None]  # of the call's values

_recorders = _settings.recorders


@dataclasses.dataclass
class Stretch:
    """Node by node: sites on their own kernels, and the rest in PyTorch."""

    outline: Outline
    start: int
    stop: int
    reason: str = ""
    refusal: str = ""  # why the node at `stop` could not join them

    def __post_init__(self) -> None:
        self.nodes = self.outline.nodes[self.start : self.stop]

    def run(self, values: list[Any], reason: str = "") -> None:
        if _recorders and (recorder := _recorders.get(threading.get_ident())):
            recorder.ledger.stayed(self.nodes, reason or self.reason)
            recorder.ledger.stayed(self.outline.nodes[self.stop : self.stop + 1], self.refusal)
        self.outline.function(self.start, self.stop)(values)


@dataclasses.dataclass
class Fused:
    """In one native call."""

    stretch: Stretch  # of the same nodes
    launch: GraphLaunch
    makers: Sequence[Callable[[Pools], Any]]  # of views, tuples and constants
    results: Sequence[tuple[int, Place]]  # each with its slot
    draws: Sequence[Chore]  # before the native call
    counts: Sequence[Chore]  # after it
    averages: Sequence[Average]
    written: Sequence[int]  # the slots of the counts and the running averages
    read_later: Sequence[int]  # the slots of tensors that the nodes read after such an update
    labels: Mapping[Node, str]
    layers: Mapping[Node, Layer]
    judge: Any = None  # on a GPU, it chooses between this and the stretch
    training: Any = None  # if a result has a gradient, it makes the native call

    def __post_init__(self) -> None:
        self.stop = self.stretch.stop
        self._spent = self.stretch.outline.spent(self.stretch.start, self.stop)

    def run(self, values: list[Any]) -> None:
        if self.read_later and not _memories(values, self.written).isdisjoint(_memories(values, self.read_later)):
            return self.stretch.run(values, "a tensor shares its memory with a running average")
        if self.judge is not None and not self.judge(values, self._ours, self._theirs):
            return self.stretch.run(values, self.judge.outcome.reason)
        for draw in self.draws:
            draw(values)
        if _recorders and (recorder := _recorders.get(threading.get_ident())):
            self._tell(recorder, values)
        if self.training is not None:
            outputs = self.training(values, self._finish)
        else:
            outputs = self.launch(values)
            if self.counts or self.averages:
                self._finish(values, outputs)
        pools = self._pools(values, outputs)
        for slot, (pool, index) in self.results:
            values[slot] = pools[pool][index]
        for slot in self._spent:
            values[slot] = None

    def _finish(self, values: list[Any], outputs: list[Tensor]) -> None:
        for count in self.counts:
            count(values)
        if self.averages:
            move(self.averages, values, outputs)

    def _pools(self, values: list[Any], outputs: list[Tensor]) -> Pools:
        pools: Pools = (values, outputs, [])
        for make in self.makers:
            pools[2].append(make(pools))
        return pools

    def _ours(self, values: list[Any]) -> list[Tensor]:
        """The tensors among the results, without any effect."""
        pools = self._pools(values, self.launch(values))
        return _tensors([pools[pool][index] for _, (pool, index) in self.results])

    def _theirs(self, values: list[Any]) -> list[Tensor]:
        """The same from the stretch."""
        copies = list(values)
        for slot in self.written:
            copies[slot] = copies[slot].clone()
        self.stretch.run(copies)
        return _tensors([copies[slot] for slot, _ in self.results])

    def _tell(self, recorder: Any, values: list[Any]) -> None:
        stretch = self.stretch
        recorder.ledger.lowered(stretch.nodes)
        recorder.ledger.stayed(stretch.outline.nodes[self.stop : self.stop + 1], stretch.refusal)
        launch, backward = self.launch, None
        if self.training is not None:
            launch, backward = self.training.passes.forward, self.training.kernels(values)
        recorder.add_graph(accounts.accounts(self.labels, self.layers, launch.prepare(), backward), self, values)


def _memories(values: Sequence[Any], slots: Sequence[int]) -> set[int]:
    return {values[slot].untyped_storage().data_ptr() for slot in slots}


def _tensors(values: Any) -> list[Tensor]:
    if isinstance(values, (tuple, list)):
        return [tensor for value in values for tensor in _tensors(value)]
    return [values] if isinstance(values, Tensor) else []
