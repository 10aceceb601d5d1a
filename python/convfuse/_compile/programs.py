"""A region as text. That is an argument of its operator, so the compiler's caches hold all that it does."""

from __future__ import annotations

import builtins
import functools
import json
import operator
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from torch.fx import Graph, Node

from convfuse import _internals
from convfuse._launch import dtypes
from convfuse._run import dispatch, operators
from convfuse._run.site import Site
from convfuse._settings import Settings
from convfuse._version import __version__
from convfuse._vocabulary import operations

_NAMESPACES = (operator, F, torch, builtins, operations, *_internals.BUILT_IN_NAMESPACES)
_NAMED = (torch.dtype, torch.memory_format, torch.layout)


class Unwritable(Exception):
    """A node has a target or an argument that text cannot hold."""


class Promise(NamedTuple):
    """The layout and the dtype of one result, on which the compiled code counts."""

    order: Sequence[int]  # of the axes in memory
    shape: Sequence[int] | None  # this and the strides are known unless a size is dynamic
    strides: Sequence[int] | None
    dtype: str


class Program(NamedTuple):
    graph: Graph  # of the tensors and then the integers. It returns the results, and then the updated tensors
    updated: Sequence[int]  # the tensors that its nodes write to
    promises: Sequence[Promise]
    settings: Settings
    autocast: torch.dtype | None


def write_node(node: Node, places: Mapping[Node, Any]) -> list[Any]:
    """`places` has what stands for each node that it reads: an index among the inputs and nodes, or a float."""

    def write(value: Any) -> Any:
        if isinstance(value, Node):
            return places[value] if type(places[value]) is float else {"value": places[value]}
        if value is None or type(value) in (bool, int, float, str):
            return value
        if isinstance(value, (list, tuple)):
            return {"list" if isinstance(value, list) else "tuple": list(map(write, value))}
        if isinstance(value, slice):
            return {"slice": list(map(write, (value.start, value.stop, value.step)))}
        if isinstance(value, torch.device):
            return {"device": str(value)}
        if isinstance(value, _NAMED) or value is ...:
            return {"name": _name(value, str(value).removeprefix("torch."))}
        raise Unwritable

    target: Any = node.target
    if isinstance(target, Site):
        target = {"site": dispatch.encode(target.convolution, target.steps, target.settings)}
    elif node.op != "call_method":
        target = {"name": _name(target, getattr(target, "__name__", ""))}
    return [target, list(map(write, node.args)), {key: write(value) for key, value in node.kwargs.items()}]


def _name(value: Any, name: str) -> tuple[int, str]:
    for index, namespace in enumerate(_NAMESPACES):
        if getattr(namespace, name, None) is value:
            return index, name
    raise Unwritable


def write(
    inputs: int,
    nodes: Sequence[Any],
    results: Sequence[int],
    updated: Sequence[int],
    promises: Sequence[Promise],
    settings: Settings,
    autocast: torch.dtype | None,
) -> str:
    """`nodes` are from `write_node`."""
    parts = [inputs, nodes, results, updated, promises, settings, dtypes.name_of(autocast), __version__]
    return json.dumps(parts, separators=(",", ":"))


@functools.lru_cache(maxsize=256)
def read(text: str) -> Program:
    inputs, nodes, results, updated, promises, settings, autocast, _ = json.loads(text)
    graph = Graph()
    values = [graph.placeholder(f"input{index}") for index in range(inputs)]
    readers: dict[str, Any] = {
        "value": values.__getitem__,
        "list": lambda items: list(map(value_of, items)),
        "tuple": lambda items: tuple(map(value_of, items)),
        "slice": lambda items: slice(*map(value_of, items)),
        "device": torch.device,
        "name": lambda place: getattr(_NAMESPACES[place[0]], place[1]),
        "site": operators.decode,
    }

    def value_of(written: Any) -> Any:
        return next(readers[kind](item) for kind, item in written.items()) if type(written) is dict else written

    for target, args, kwargs in nodes:
        op = "call_method" if type(target) is str else "call_function"
        arguments = tuple(map(value_of, args)), {key: value_of(item) for key, item in kwargs.items()}
        values.append(graph.create_node(op, value_of(target), *arguments, name="value"))
    graph.output(tuple(values[index] for index in (*results, *updated)))
    return Program(graph, updated, [Promise(*each) for each in promises], Settings(*settings), dtypes.named(autocast))
