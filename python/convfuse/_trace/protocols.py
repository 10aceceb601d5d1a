"""Python's protocols on the values of a trace: type, identity, truth, hashing, iteration and items."""

from __future__ import annotations

import enum
import itertools
import operator
import types
from collections.abc import Callable
from typing import Any

import torch

from convfuse._trace import tensors
from convfuse._trace.objects import Objects
from convfuse._trace.recording import Recording, replaced
from convfuse._trace.values import (
    ABSENT,
    MUTABLE,
    SINGLETONS,
    Kind,
    Namespace,
    Opaque,
    Raised,
    Routine,
    Shape,
    StandIn,
    Symbol,
    defined,
    is_constant,
    refuse,
    special_methods,
    symbols,
)

TENSOR_LIKE = (Kind.TENSOR, Kind.UNKNOWN)
_ENUM_SPECIALS = {"__new__", "__new_member__", "__init__", "__str__", "__repr__", "__format__", "__reduce_ex__"}
_MOST_HASHED = 64


def is_symbol(value: Any, *kinds: Kind) -> bool:
    return type(value) is Symbol and value.kind in kinds


def unboxed(value: Any) -> Any:
    """The number or string that a member of an IntEnum or the like is. Any other value as it is."""
    if type(value) is not StandIn or not issubclass(type(value.real), enum.Enum):
        return value
    bases = [base for base in type(value.real).__mro__ if base.__module__ not in ("enum", "builtins")]
    if not issubclass(type(value.real), enum.Flag) and all(special_methods(base) <= _ENUM_SPECIALS for base in bases):
        for kind, convert in ((int, int.__int__), (float, float.__float__), (str, str.__str__)):
            if issubclass(type(value.real), kind):
                return convert(value.real)
    return value


def shape_of(items: Any) -> Any:
    items = tuple(items)
    if not all(type(item) is int or is_symbol(item, Kind.NUMBER) for item in items):
        refuse("makes a Size of something other than integers")
    return Shape(items) if symbols(items) else torch.Size(items)


class Protocols(Objects):
    call_value: Callable[[Any, tuple[Any, ...], dict[str, Any]], Any]

    def __init__(self, recording: Recording) -> None:
        super().__init__(recording)
        self.steps = 0  # the instructions interpreted so far
        self._hashed: dict[int, Symbol] = {}

    def pin(self, value: Any) -> Any:
        """`value` with constants for its symbols, which the trace then depends on."""
        return replaced(value, self.recording.pin)

    def type_of(self, value: Any) -> type:
        kind = type(value)
        if kind is Symbol:
            if value.source and value.kind is Kind.TENSOR:
                return type(value.example)
            if value.source:
                self.guards.require_identical(f"type({value.source})", type(value.example))
                return type(value.example)
            answer: type = self.recording.pin(self.recording.question(type, (value,), Kind.FACT))
            return answer
        if kind is StandIn:
            return self.class_of(value.real)
        if kind is Routine or kind is Raised:
            known: type = value.kind or refuse("asks for the type of a built-in method")
            return known
        return torch.Size if kind is Shape else dict if kind is Namespace else kind

    def identical(self, first: Any, second: Any) -> bool:
        """`is`. Where the answer depends on how Python stores equal constants, it is refused."""
        if type(second) is Symbol and type(first) is not Symbol:
            first, second = second, first
        if type(first) is Symbol:
            return first is second or self._is_symbol(first, second)
        if any(type(value) in SINGLETONS for value in (first, second)) or StandIn is type(first) is type(second):
            return first is second
        kind = self.type_of(first)
        if kind is not self.type_of(second):
            return False
        if kind in MUTABLE and type(first) is type(second) is kind:
            sources = [self.sources.get(id(value)) for value in (first, second)]
            if all(sources) and first is not second:
                self.guards.require(f"{sources[0]} is not {sources[1]}")
            return first is second
        if is_constant(first) and is_constant(second) and repr(first) != repr(second):
            return False
        refuse(f"asks whether two values of type {kind.__name__} are one object")

    def _is_symbol(self, symbol: Symbol, other: Any) -> bool:
        if type(other) is not Symbol:
            if symbol.kind in (Kind.TENSOR, Kind.TENSORS) and not isinstance(other, tuple):
                return False
            if other is None and symbol.kind in (Kind.NUMBER, Kind.SIZE):
                return False
            if symbol.kind is not Kind.FACT and self.type_of(symbol) is not self.type_of(other):
                return False
            return self.identical(self.pin(symbol), other)
        if symbol.kind is Kind.FACT or other.kind is Kind.FACT:
            return self.identical(self.pin(symbol), self.pin(other))
        if not (symbol.kind in TENSOR_LIKE and other.kind in TENSOR_LIKE):
            refuse("asks whether two numbers or tuples are one object")
        if symbol.source and other.source:
            self.guards.require(f"{symbol.source} is not {other.source}")
            return False
        assert symbol.node is not None and other.node is not None
        later, earlier = (symbol, other) if symbol.node > other.node else (other, symbol)
        if later.fresh or (earlier.fresh and later.source):
            return False
        return bool(self.pin(self.recording.question(operator.is_, (symbol, other), Kind.NUMBER)))

    def truth(self, value: Any) -> bool:
        value = unboxed(value)
        if type(value) is Symbol:
            if value.kind is Kind.TENSORS:
                return len(value) > 0
            return bool(self.pin(self.recording.compute(bool, (value,), Kind.NUMBER)))
        if type(value) is StandIn:
            for name in ("__bool__", "__len__"):
                if defined(self.class_of(value.real), name) is not ABSENT:
                    return self.truth(self.special(value.real, name))
        if type(value) is Namespace:
            refuse("reads a whole __dict__")
        return isinstance(value, Opaque) or bool(value)

    def hash_of(self, value: Any) -> int:
        if is_symbol(value, Kind.TENSOR) and value.source and len(self._hashed) < _MOST_HASHED:
            for other in self._hashed.values():
                self.identical(value, other)
            self._hashed[id(value)] = value
            return id(value)
        if type(value) is Symbol:
            return hash(self.pin(value))
        if type(value) is StandIn:
            found = defined(self.class_of(value.real), "__hash__")
            if type(found) is types.FunctionType:
                return int(self.special(value.real, "__hash__"))
            if getattr(found, "__objclass__", None) in (object, int, float, str, types.BuiltinFunctionType):
                return hash(value.real)
        refuse(f"hashes a {self.type_of(value).__name__}")

    def length(self, value: Any) -> Any:
        if is_symbol(value, Kind.TENSOR):
            return tensors.method(self.recording, "size", value, 0)
        if type(value) is Symbol and not value.source:
            return self.recording.question(len, (value,), Kind.NUMBER)
        if type(value) is Symbol:
            return self.recording.compute(len, (value,), Kind.NUMBER)
        if type(value) is StandIn and defined(self.class_of(value.real), "__len__") is not ABSENT:
            return self.special(value.real, "__len__")
        if type(value) is Namespace:
            refuse("reads a whole __dict__")
        if isinstance(value, Opaque):
            raise TypeError("it has no length")  # which `list` takes for an answer
        return len(value)

    def iterate(self, value: Any) -> Any:
        if type(value) is StandIn:
            result = self.special(value.real, "__iter__")
            if isinstance(result, Opaque) or iter(result) is not result:
                refuse(f"loops over a {type(value.real).__name__}")
            return result
        if type(value) is Symbol:
            count = len(value)
            if value.kind in TENSOR_LIKE:
                return iter(tensors.unpack(self.recording, value, count))
            return iter([self.get_item(value, index) for index in range(count)])
        if isinstance(value, Opaque):
            refuse("loops over a function or a __dict__")
        return iter(value)

    def reverse(self, value: Any) -> Any:
        if is_symbol(value, Kind.TENSORS, Kind.SIZE):
            return reversed(tuple(value))
        if type(value) is not StandIn:
            refuse("reverses a tensor")
        if defined(self.class_of(value.real), "__reversed__") is not ABSENT:
            return iter(self.special(value.real, "__reversed__"))
        return (self.get_item(value, index) for index in reversed(range(len(value))))

    def unpack(self, value: Any, count: int) -> list[Any]:
        if type(value) is Symbol and not value.source:
            return tensors.unpack(self.recording, value, count)
        items = list(itertools.islice(value, count + 1))
        if len(items) != count:
            raise ValueError("another number of values to unpack")
        return items

    def contains(self, container: Any, item: Any) -> Any:
        if type(container) is Namespace and type(item) is str:
            return self.has(container.real, item)
        if type(container) is StandIn and defined(type(container.real), "__contains__") is not ABSENT:
            return self.truth(self.special(container.real, "__contains__", item))
        if type(container) is Symbol and container.kind not in (Kind.SIZE, Kind.FACT):
            refuse("looks for a value in a tensor")
        if type(container) in (Symbol, range) or isinstance(container, (str, bytes)):
            return self.truth(self.recording.compute(operator.contains, (container, unboxed(item)), Kind.NUMBER))
        return item in container

    def get_item(self, container: Any, key: Any) -> Any:
        if type(container) is Namespace and type(key) is str:
            return self.item(container.real, key)
        if type(container) is StandIn:
            return self.special(container.real, "__getitem__", key)
        if is_symbol(container, *TENSOR_LIKE):
            return tensors.operate(self.recording, operator.getitem, container, unboxed(key))
        if type(container) is Symbol:
            kind = container.kind if type(key) is slice else tensors.item_of(container)
            return self.recording.compute(operator.getitem, (container, unboxed(key)), kind)
        if type(container) is Shape and type(key) is slice:
            return shape_of(container[key])
        return container[key]

    def require_own(self, container: Any) -> None:
        if type(container) not in MUTABLE or id(container) in self.sources:
            refuse(f"changes a {self.type_of(container).__name__} that outlives the call")

    def set_item(self, container: Any, key: Any, value: Any) -> None:
        if is_symbol(container, *TENSOR_LIKE):
            tensors.operate(self.recording, operator.setitem, container, unboxed(key), unboxed(value))
        else:
            self.require_own(container)
            container[key] = value

    def delete_item(self, container: Any, key: Any) -> None:
        self.require_own(container)
        del container[key]
