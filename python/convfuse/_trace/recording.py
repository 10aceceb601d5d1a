"""The graph of one trace, and the answers to what Python asks about its values.

An answer about something that is there before the call becomes a guard. For a value that the graph computes, the graph
so far is run to find the answer, and a node checks it in every call. If that check fails the call starts again, so
such a question is refused once the graph has had an effect.
"""

from __future__ import annotations

import collections
import contextlib
import threading
from collections.abc import Callable
from typing import Any

import torch
from torch.fx import Graph, Node, map_arg

from convfuse import _internals, _settings
from convfuse._launch import dtypes, outermost
from convfuse._match.effects import LINE, PURE
from convfuse._run import entry
from convfuse._trace.guards import Guards, Topic, same
from convfuse._trace.values import NUMBERS, Kind, Shape, Symbol, active, is_constant, leaves, real, refuse, symbols
from convfuse._vocabulary.convolution import KINDS, bind

SOURCE = "convfuse_source"  # in a get_attr node's meta: the expression that fetches its value
MODULE = "convfuse_module"  # in every other node's meta: the module whose forward pass added it
OPTIONAL = "convfuse_optional"  # in the meta of a node that cannot fail, and may be dropped if nothing reads it

_MOST_NODES = 20_000


class Mispredicted(Exception):
    """A computed value is not what the trace took it for. The program has had no effect yet."""


def _is_unwatched() -> bool:
    """Whether nobody would notice work that is done twice, as a counter of operations or a checkpoint would."""
    watched = _internals.dispatch_mode_count() or _internals.is_jit_tracing()
    return not (watched or _internals.saved_tensors_hooks(False))


def kind_of(constant: Any) -> Kind:
    return Kind.NUMBER if type(constant) in NUMBERS else Kind.SIZE if type(constant) is torch.Size else Kind.FACT


class Recording:
    def __init__(self, root: torch.nn.Module, predicts: bool) -> None:
        self.graph = Graph()
        self.guards = Guards()
        self.module = root
        self.predicts = predicts
        self.predicted = False
        self.effects = False  # the graph has done something that running it again would do twice
        self.closed = False  # to whatever could raise an exception in a later call
        self.signature: list[str] = []  # expressions for the sizes and numbers that the call is given
        self.tensor_types: set[type] = {torch.Tensor, torch.nn.Parameter}
        self._pending: collections.deque[tuple[Symbol, list[Symbol]]] = collections.deque()  # each with its inputs

    def _require_open(self) -> None:
        if self.closed:
            refuse("has a try statement")

    def fetch(self, source: str) -> Node:
        node = self.graph.create_node("get_attr", "value")
        node.meta[SOURCE] = source
        return node

    def argument(self, value: Any) -> Any:
        """`value` as the graph holds it."""
        kind = type(value)
        if kind is Symbol:
            value.node = value.node or self.fetch(value.source)
            return value.node
        if isinstance(value, (tuple, list)):
            return (list if kind is list else tuple)(map(self.argument, value))
        if kind is slice:
            return slice(*map(self.argument, (value.start, value.stop, value.step)))
        if not is_constant(value):
            refuse(f"gives PyTorch a {type(real(value)).__name__}")
        return value

    def call(self, target: Any, args: tuple[Any, ...], kwargs: dict[str, Any], kind: Kind, *marks: str) -> Symbol:
        """Adds a node. `target` is a function, or the name of a method of the first argument."""
        self._require_open()
        if len(self.graph.nodes) > _MOST_NODES:
            refuse("has too many operations")
        named = {name: self.argument(value) for name, value in kwargs.items()}
        op = "call_method" if isinstance(target, str) else "call_function"
        node = self.graph.create_node(op, target, self.argument(args), named, name="value")
        node.meta.update(dict.fromkeys(marks, True), **{MODULE: self.module, LINE: active.line()})
        inputs = symbols((args, *kwargs.values()))
        result = Symbol(kind, node, given=True, data=any(each.data for each in inputs))
        result.private = all(each.private for each in inputs)
        if self.predicts and not self.effects:
            self._pending.append((result, inputs))
        return result

    def question(self, target: Any, args: tuple[Any, ...], kind: Kind, *marks: str) -> Symbol:
        """Adds a node whose result does not depend on any tensor's elements."""
        result = self.call(target, args, {}, kind, PURE, *marks)
        result.data, result.private = False, True
        return result

    def known(self, expression: str, example: Any, given: bool) -> Symbol:
        """A constant that can be computed before the call."""
        self._require_open()
        return Symbol(kind_of(example), None, self.guards.variable(expression), example, given, private=True)

    def fact(self, expression: str, value: Any) -> Any:
        """The same for one that hardly ever changes."""
        self.guards.require(f"{expression} == {self.guards.name(value)}")
        return value

    def compute(self, function: Callable[..., Any], args: tuple[Any, ...], kind: Kind, *marks: str) -> Any:
        """Applies a function that has no effect: now, before each call, or in the graph, as early as it can be."""
        inputs = symbols(args)
        args = self._exact(args) if inputs else args
        if not all(type(leaf) is Symbol or is_constant(leaf) for leaf in leaves(args)):
            refuse(f"gives {function.__name__} something that is neither a tensor nor a constant")
        if not inputs:
            return function(*args)
        if not all(each.source and each.kind is not Kind.TENSOR for each in inputs):
            return self.call(function, args, {}, kind, PURE, *marks)
        result = function(*replaced(args, lambda symbol: symbol.example))
        if not is_constant(result):
            return function(*replaced(args, self.pin))
        expression = f"{self.guards.name(function)}({', '.join(map(self._text, args))})"
        return self.known(expression, result, any(each.given for each in inputs))

    def sized(self, value: Any) -> Any:
        """One symbol for a `torch.Size`, which the graph would take for a plain tuple."""
        if type(value) is torch.Size:
            return self.known(self.guards.name(value), value, False)
        return self.compute(torch.Size, (tuple(value),), Kind.SIZE, OPTIONAL) if type(value) is Shape else value

    def _exact(self, value: Any) -> Any:
        """Without the kinds of tuple that generated code cannot spell."""
        if type(value) in (tuple, list):
            return type(value)(map(self._exact, value))
        if isinstance(value, tuple) and type(value) not in (Shape, torch.Size):
            refuse(f"computes with a {type(value).__name__}")
        return self.sized(value)

    def _text(self, value: Any) -> str:
        if type(value) is Symbol:
            return value.source
        if type(value) is slice and not is_constant(value):
            return f"slice(*{self._text((value.start, value.stop, value.step))})"
        if not isinstance(value, (tuple, list)) or is_constant(value):
            return self.guards.name(value)
        items = "".join(f"{self._text(item)}, " for item in value)
        return f"[{items}]" if type(value) is list else f"({items})"

    def pin(self, symbol: Symbol) -> Any:
        """The constant that the symbol is in this call, and from now on must be."""
        if symbol.source and symbol.kind is not Kind.TENSOR:
            self.guards.require_equal(symbol.source, symbol.example, Topic.SIZE)
            return symbol.example
        if symbol.data or symbol.kind in (Kind.TENSOR, Kind.TENSORS):
            refuse("depends on the values in a tensor")
        if self.effects:
            refuse("asks about a tensor that it computed, after changing its state or drawing random numbers")
        if not self.predicts:
            refuse("asks about a tensor that it computed, and the answer keeps changing")
        if not self.fact(f"{self.guards.name(_is_unwatched)}()", _is_unwatched()):
            refuse("asks about a tensor that it computed, under a mode, a tracer or a checkpoint")
        self._evaluate()
        if not is_constant(symbol.example) and not isinstance(symbol.example, type):
            refuse("asks about a value that is no constant")
        assert symbol.node is not None
        self.graph.create_node("call_function", _expecting(symbol.example), (symbol.node,)).meta[PURE] = True
        self.predicted = True
        return symbol.example

    def _evaluate(self) -> None:
        """Runs the nodes that have no example yet, out of `explain`'s hearing."""
        explaining = threading.get_ident() in _settings.recorders
        unseen = _internals.without_torch_function() if explaining else contextlib.nullcontext()
        with outermost.suspended(), torch.no_grad(), unseen:
            while self._pending:
                symbol, inputs = self._pending.popleft()
                assert symbol.node is not None
                symbol.example = _run(symbol.node, {each.node: each.example for each in inputs})

    def release(self) -> None:
        self._pending.clear()


def _expecting(answer: Any) -> Callable[[Any], None]:
    def expect(value: Any) -> None:
        if value is not answer and not same(value, answer):
            raise Mispredicted

    return expect


def _run(node: Node, examples: dict[Any, Any]) -> Any:
    args, kwargs = map_arg((node.args, node.kwargs), examples.__getitem__)
    if isinstance(node.target, str):
        return getattr(args[0], node.target)(*args[1:], **kwargs)
    tensors = [value for value in examples.values() if isinstance(value, torch.Tensor)]
    if node.target in KINDS and all(tensor.is_cpu and tensor.dtype in dtypes.NATIVE for tensor in tensors):
        return entry.convolve(*bind(node.target, args, kwargs), None, ())  # on a GPU, ours would first be compiled
    return node.target(*args, **kwargs)


def replaced(value: Any, replace: Callable[[Symbol], Any]) -> Any:
    """A copy of tuples, lists and slices, with constants for their symbols."""
    kind = type(value)
    if kind is slice:
        return slice(*replaced((value.start, value.stop, value.step), replace))
    if kind in (tuple, list, Shape):
        return (torch.Size if kind is Shape else kind)([replaced(item, replace) for item in value])
    return replace(value) if kind is Symbol else value
