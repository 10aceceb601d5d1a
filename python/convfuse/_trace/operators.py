"""Python's operators on the values of a trace, and the attributes of those that are not the user's objects."""

from __future__ import annotations

import collections
import functools
import math
import operator
import types
from collections.abc import Callable
from typing import Any

import torch

from convfuse._trace import tensors
from convfuse._trace.protocols import TENSOR_LIKE, Protocols, is_symbol, shape_of, unboxed
from convfuse._trace.recording import OPTIONAL
from convfuse._trace.values import (
    ABSENT,
    MUTABLE,
    NUMBERS,
    Kind,
    Missing,
    Namespace,
    Opaque,
    Raised,
    Routine,
    Shape,
    StandIn,
    Symbol,
    defined,
    is_constant,
    is_named_tuple,
    real,
    refuse,
    symbols,
)

ARITHMETIC = (
    "add",
    "sub",
    "mul",
    "truediv",
    "floordiv",
    "mod",
    "pow",
    "matmul",
    "and",
    "or",
    "xor",
    "lshift",
    "rshift",
)
_OUT_OF_PLACE = {getattr(operator, f"i{name}"): getattr(operator, f"__{name}__") for name in ARITHMETIC}
_EQUALITIES = (operator.eq, operator.ne)
_READING = frozenset(
    {"index", "count", "copy", "get", "keys", "values", "items", "union", "intersection", "difference"}
    | {"issubset", "issuperset", "isdisjoint"}
)
_WRITING = frozenset(
    {"append", "extend", "insert", "pop", "remove", "clear", "reverse", "sort", "update", "setdefault", "popitem"}
    | {"add", "discard", "move_to_end"}
)
_FIELD = type(collections.namedtuple("_", "field").field)  # type: ignore[attr-defined]


def admitted(value: Any) -> Any:
    """The result of built-in code that was given constants alone."""
    if not (is_constant(value) or (type(value) is list and all(map(is_constant, value)))):
        refuse(f"computes a {type(value).__name__}")
    return value


def admitted_or_symbol(value: Any) -> Any:
    return value if type(value) is Symbol else admitted(value)


class Operators(Protocols):
    def unary(self, function: Callable[[Any], Any], value: Any) -> Any:
        if is_symbol(value, *TENSOR_LIKE):
            return tensors.operate(self.recording, function, value)
        return self.recording.compute(function, (unboxed(value),), Kind.NUMBER)

    def binary(self, function: Callable[[Any, Any], Any], left: Any, right: Any) -> Any:
        left, right = unboxed(left), unboxed(right)
        if type(left) not in MUTABLE and not is_symbol(left, *TENSOR_LIKE):
            function = _OUT_OF_PLACE.get(function, function)
        if any(isinstance(value, Opaque) and type(value) is not Symbol for value in (left, right)):
            return self._on_objects(function, left, right)
        others = [value for value in (left, right) if type(value) is not Symbol]
        if len(others) == 2 and not (is_constant(left) and is_constant(right)):
            return self._on_containers(function, left, right)
        if any(is_symbol(value, Kind.TENSOR) for value in (left, right)):
            if not all(type(value) in NUMBERS for value in others):
                refuse(f"combines a tensor with a {type(others[0]).__name__}")
            if not all(value.kind in (*TENSOR_LIKE, Kind.NUMBER) for value in symbols((left, right))):
                refuse("combines a tensor with something that is no number")
            return tensors.operate(self.recording, function, left, right)
        kinds = {value.kind for value in (left, right) if type(value) is Symbol}
        numeric = all(type(value) in NUMBERS for value in others)
        if Kind.UNKNOWN in kinds and numeric:
            return tensors.operate(self.recording, function, left, right)
        if function in _EQUALITIES and not kinds & {Kind.UNKNOWN, Kind.TENSORS}:
            return admitted_or_symbol(self.recording.compute(function, (left, right), Kind.NUMBER))
        if kinds <= {Kind.NUMBER} and (numeric or not kinds):
            return admitted_or_symbol(self.recording.compute(function, (left, right), Kind.NUMBER))
        if kinds == {Kind.SIZE} and function is operator.add and all(isinstance(value, tuple) for value in others):
            kind = Kind.SIZE if type(left) is not tuple else Kind.FACT
            return self.recording.compute(function, (left, right), kind)
        return self.binary(function, self._spelled_out(left, function), self._spelled_out(right, function))

    def _spelled_out(self, value: Any, function: Any) -> Any:
        """A tuple of symbols for a symbol that is a tuple, and a constant for any other."""
        if is_symbol(value, Kind.TENSORS, Kind.UNKNOWN):
            if value.kind is Kind.UNKNOWN and not issubclass(self.type_of(value), tuple):
                refuse(f"gives {function.__name__} a tensor and a container")
            return tuple(value)
        return shape_of(value) if is_symbol(value, Kind.SIZE) else self.pin(value) if type(value) is Symbol else value

    def _on_containers(self, function: Callable[[Any, Any], Any], left: Any, right: Any) -> Any:
        if function in _OUT_OF_PLACE:
            self.require_own(left)
        if isinstance(left, (str, bytes)) and function is operator.mod:
            return self.recording.compute(function, (left, right), Kind.FACT, OPTIONAL)
        if any(type(value).__module__ == "numpy" for value in (left, right)):
            refuse("makes an array")
        if function in (operator.add, operator.mul) and {Shape, torch.Size} & {type(left), type(right)}:
            samples = [
                torch.Size() if type(x) is Shape else x[:0] if isinstance(x, tuple) else x for x in (left, right)
            ]
            result = function(*[tuple(x) if isinstance(x, tuple) else x for x in (left, right)])
            return shape_of(result) if type(function(*samples)) is torch.Size else result
        return function(left, right)

    def _on_objects(self, function: Callable[[Any, Any], Any], left: Any, right: Any) -> Any:
        if function is operator.or_ and all(
            x is None or type(real(x)) in (type, types.UnionType) for x in (left, right)
        ):
            return self.held(real(left) | real(right))
        if function not in _EQUALITIES:
            refuse(f"gives {function.__name__} an object")
        for value in (left, right):
            if is_symbol(value, *TENSOR_LIKE) or type(value) in (Routine, Namespace, Raised):
                refuse("compares an object with a tensor or a method")
            methods = [defined(self.class_of(value.real), x) for x in ("__eq__", "__ne__") if type(value) is StandIn]
            if any(getattr(x, "__objclass__", None) not in (object, types.BuiltinFunctionType) for x in methods):
                refuse(f"compares a {type(value.real).__name__}")
        return function(left.real, right.real) if type(left) is type(right) else function is operator.ne

    def attribute(self, value: Any, name: str) -> Any:
        kind = type(value)
        if kind is StandIn:
            return self.object_attribute(value.real, name)
        if name == "__class__":
            return self.held(self.type_of(value))
        if (kind is Shape or is_symbol(value, Kind.SIZE)) and name == "numel":
            return Routine(lambda: self.recording.compute(math.prod, (value,), Kind.NUMBER))
        if is_symbol(value, Kind.TENSOR, Kind.TENSORS, Kind.UNKNOWN):
            return tensors.attribute(self.recording, value, name)
        if kind is Symbol:
            return self.attribute(self.pin(value), name)
        if kind is Namespace and name == "get":
            return Routine(
                lambda key, default=None: self.get_item(value, key) if self.contains(value, key) else default
            )
        if kind is Routine and name in (value.members or ()):
            return value.members[name]
        if kind is Routine and value.kind is super:
            return value.run(name)
        if isinstance(value, Opaque):
            refuse(f"reads {name} of a function or a __dict__")
        return self._built_in_attribute(value, name)

    def _built_in_attribute(self, value: Any, name: str) -> Any:
        kind = type(value)
        if is_named_tuple(kind) and name in vars(kind):
            field = type(vars(kind)[name]) is _FIELD
            return getattr(value, name) if field else self.inherited(kind.__mro__, name, value, kind)
        if kind is slice and name in ("start", "stop", "step"):
            return getattr(value, name)
        if kind in MUTABLE or isinstance(value, (tuple, frozenset)):
            if defined(self.type_of(value), name) is ABSENT and not kind.__dictoffset__:
                raise Missing(name)
            if name in _WRITING:
                self.require_own(value)
            if name in _READING or name in _WRITING:
                return Routine(getattr(value, name))
        if not is_constant(value) or isinstance(value, (tuple, frozenset)):
            refuse(f"uses {name} of a {kind.__name__}")
        found = getattr(value, name, ABSENT)
        if found is ABSENT:
            raise Missing(name)
        if type(found) is types.BuiltinMethodType and not name.startswith("_") and kind.__module__ == "builtins":
            return Routine(functools.partial(self._on_constant, found))
        return admitted(found)

    def _on_constant(self, method: Any, /, *args: Any, **kwargs: Any) -> Any:
        """Text stays a symbol where it can, since it is mostly a message that nobody reads."""
        if method.__name__ == "join":
            args = tuple(map(tuple, args))
        if method.__name__ in ("join", "format") and not kwargs:
            return self.recording.compute(method, args, Kind.FACT, OPTIONAL)
        named = {name: admitted(self.pin(value)) for name, value in kwargs.items()}
        return admitted(method(*map(admitted, self.pin(args)), **named))
