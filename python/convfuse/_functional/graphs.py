"""Runs a convolution with a prologue, or with an epilogue that one site may not hold, as the regions of a graph."""

from __future__ import annotations

import functools
import itertools
import threading
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.fx import Graph, Node, Proxy
from torch.fx.proxy import GraphAppendingTracer

from convfuse import _settings
from convfuse._errors import FallbackError
from convfuse._functional import table
from convfuse._launch import dtypes
from convfuse._region import partition, signatures
from convfuse._region.accounts import Account, Ledger
from convfuse._region.walk import GRADIENTS
from convfuse._run.site import Origin, Site
from convfuse._settings import Settings
from convfuse._vocabulary.convolution import Convolution
from convfuse._vocabulary.operations import OPERATIONS
from convfuse._vocabulary.steps import Slot, Step

_MOST_SIGNATURES = 384


@functools.lru_cache(maxsize=256)
def function(
    convolution: Convolution,
    before: tuple[Step, ...],
    after: tuple[Step, ...],
    numbers: tuple[bool, ...],
    settings: Settings,
) -> Callable[..., Any]:
    """It takes the input, the weight, the bias and the operands. `numbers` says which of them are numbers."""
    graph = Graph()
    tracer = GraphAppendingTracer(graph)
    values = [Proxy(graph.placeholder(f"value{index}"), tracer) for index in range(len(numbers))]
    meanings = table.MEANINGS | _for_proxies({value.node for value in itertools.compress(values, numbers)})
    input = table.apply(before, values[0], values, meanings)
    own = _for_the_site(after)
    # A site reads every value that it is given.
    slots = {0, 1, 2} | {arg.index for step in own for arg in step.args if isinstance(arg, Slot)}
    operands = [value.node if index in slots else None for index, value in enumerate(values[: max(slots) + 1])]
    site = Site(convolution, own, settings)
    node = graph.call_function(site, (input.node, *operands[1:]))
    site.origin = Origin(node=node)
    graph.output(table.apply(after[len(own) :], Proxy(node, tracer), values, meanings).node)
    run = partition.function(graph, settings)
    return _Strict(run) if settings.strict and (before or not all(map(table.suits_a_site, after))) else run


def _for_the_site(steps: tuple[Step, ...]) -> tuple[Step, ...]:
    for count, step in enumerate(steps):
        if not table.suits_a_site(step) or (count and OPERATIONS[steps[count - 1].op].reduces):
            return steps[:count]
    return steps


def _for_proxies(numbers: set[Node]) -> dict[str, Callable[..., Any]]:
    """The meanings that would look at their arguments."""

    def extreme(function: Callable[..., Any], bound: str, y: Any, other: Any) -> Any:
        return torch.clamp(y, **{bound: other}) if other.node in numbers else function(y, other)

    def instance_norm(y: Proxy, *args: Any) -> Proxy:
        return y.tracer.create_proxy("call_function", table.MEANINGS["instance_norm"], (y, *args), {})

    return {
        "min": functools.partial(extreme, torch.minimum, "max"),
        "max": functools.partial(extreme, torch.maximum, "min"),
        "instance_norm": instance_norm,
    }


class _Strict:
    """Listens to the first call with each kind of arguments, as `explain` would, and raises if a step was not fused."""

    def __init__(self, run: Callable[..., Any]) -> None:
        self._run = run
        self._passed: set[Any] = set()

    def __call__(self, *values: Any) -> Any:
        thread, modes = threading.get_ident(), (torch.is_grad_enabled(), dtypes.autocast_state())
        key = (*modes, *map(signatures.kind, values))
        if key in self._passed or thread in _settings.recorders:
            return self._run(*values)
        _settings.recorders[thread] = listener = _Listener()
        try:
            result = self._run(*values)
        finally:
            del _settings.recorders[thread]
        for label, reason in listener.left():
            if reason != GRADIENTS:
                raise FallbackError(f"strict is set, and {label} would run in PyTorch: {reason}")
        if len(self._passed) >= _MOST_SIGNATURES:
            self._passed.clear()
        self._passed.add(key)
        return result


class _Listener:
    def __init__(self) -> None:
        self.ledger = Ledger()
        self._nodes: list[Node] = []
        self._left: list[tuple[str, str]] = []

    def add(self, site: Site, values: Sequence[Tensor], outcome: Callable[[], Any]) -> None:
        if outcome().launch is None:
            self._left.append(("this convolution", outcome().reason))
        self._left += [(label, site.origin.reason) for label in site.origin.left]
        self._nodes.append(site.origin.node)

    def add_graph(self, accounts: Sequence[Account], *_: Any) -> None:
        self._nodes += [node for account in accounts for node in account.nodes]

    def left(self) -> list[tuple[str, str]]:
        """Each operation that ran in PyTorch next to the fused ones, and why."""
        return self._left + [(each.label, each.reason) for each in self.ledger.left(self._nodes)]
