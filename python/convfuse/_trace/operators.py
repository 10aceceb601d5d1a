"""Python's operators and protocols, on the values of a trace."""

from __future__ import annotations

import collections
import enum
import functools
import itertools
import math
import operator
import types
from collections.abc import Callable
from typing import Any

import torch

from convfuse._trace import tensors
from convfuse._trace.objects import Objects
from convfuse._trace.recording import OPTIONAL, Recording, replaced
from convfuse._trace.values import (
    ABSENT,
    MUTABLE,
    NUMBERS,
    SINGLETONS,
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
    special_methods,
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
_TENSOR_LIKE = (Kind.TENSOR, Kind.UNKNOWN)
_READING = frozenset(
    {"index", "count", "copy", "get", "keys", "values", "items", "union", "intersection", "difference"}
    | {"issubset", "issuperset", "isdisjoint"}
)
_WRITING = frozenset(
    {"append", "extend", "insert", "pop", "remove", "clear", "reverse", "sort", "update", "setdefault", "popitem"}
    | {"add", "discard", "move_to_end"}
)
_ENUM_SPECIALS = {"__new__", "__new_member__", "__init__", "__str__", "__repr__", "__format__", "__reduce_ex__"}
_FIELD = type(collections.namedtuple("_", "field").field)  # type: ignore[attr-defined]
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


def admitted(value: Any) -> Any:
    """The result of built-in code that was given constants alone."""
    if not (is_constant(value) or (type(value) is list and all(map(is_constant, value)))):
        refuse(f"computes a {type(value).__name__}")
    return value


def shape_of(items: Any) -> Any:
    items = tuple(items)
    if not all(type(item) is int or is_symbol(item, Kind.NUMBER) for item in items):
        refuse("makes a Size of something other than integers")
    return Shape(items) if symbols(items) else torch.Size(items)


class Operators(Objects):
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
        if not (symbol.kind in _TENSOR_LIKE and other.kind in _TENSOR_LIKE):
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
            if value.kind in _TENSOR_LIKE:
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
        if is_symbol(container, *_TENSOR_LIKE):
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
        if is_symbol(container, *_TENSOR_LIKE):
            tensors.operate(self.recording, operator.setitem, container, unboxed(key), unboxed(value))
        else:
            self.require_own(container)
            container[key] = value

    def delete_item(self, container: Any, key: Any) -> None:
        self.require_own(container)
        del container[key]

    def unary(self, function: Callable[[Any], Any], value: Any) -> Any:
        if is_symbol(value, *_TENSOR_LIKE):
            return tensors.operate(self.recording, function, value)
        return self.recording.compute(function, (unboxed(value),), Kind.NUMBER)

    def binary(self, function: Callable[[Any, Any], Any], left: Any, right: Any) -> Any:
        left, right = unboxed(left), unboxed(right)
        if type(left) not in MUTABLE and not is_symbol(left, *_TENSOR_LIKE):
            function = _OUT_OF_PLACE.get(function, function)
        if any(isinstance(value, Opaque) and type(value) is not Symbol for value in (left, right)):
            return self._on_objects(function, left, right)
        others = [value for value in (left, right) if type(value) is not Symbol]
        if len(others) == 2 and not (is_constant(left) and is_constant(right)):
            return self._on_containers(function, left, right)
        if any(is_symbol(value, Kind.TENSOR) for value in (left, right)):
            if not all(type(value) in NUMBERS for value in others):
                refuse(f"combines a tensor with a {type(others[0]).__name__}")
            if not all(value.kind in (*_TENSOR_LIKE, Kind.NUMBER) for value in symbols((left, right))):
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
            if is_symbol(value, *_TENSOR_LIKE) or type(value) in (Routine, Namespace, Raised):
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


def admitted_or_symbol(value: Any) -> Any:
    return value if type(value) is Symbol else admitted(value)
