"""The values that traced code handles, and how a trace ends early.

A value is a constant, a built-in container or iterator of values, or opaque. Built-in code may be given any of them,
because all that it can do to an opaque value comes back to the tracer, which answers exactly or refuses.
"""

from __future__ import annotations

import collections
import dataclasses
import enum
import operator
import os
import sys
import threading
import types
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

import numpy
import torch
from torch.fx import Node

from convfuse._match.effects import Line

SINGLETONS = frozenset({type(None), type(...), bool, torch.dtype, torch.layout, torch.memory_format})
NUMBERS = frozenset({bool, int, float, complex}) | {numpy.dtype(code).type for code in "?bhilqBHILQefdFD"}
_IMMUTABLE = SINGLETONS | NUMBERS | {str, bytes, range, numpy.str_, torch.device, torch.Size, torch.finfo, torch.iinfo}
DICTIONARIES = (dict, collections.OrderedDict)
MUTABLE = (list, set, *DICTIONARIES)
ABSENT: Any = object()

_TORCH = os.path.dirname(torch.__file__) + os.sep
# What a named tuple's class may define without changing what built-in code does with its instances.
_TUPLE_SPECIALS = {"__new__", "__repr__", "__getnewargs__", "__replace__", "__annotate_func__", "__annotate__"}


class Untraceable(BaseException):
    """Not an Exception, so that no library code takes it for an answer."""


class Missing(Exception):
    """The AttributeError that Python would raise. A real one is a fault, and `hasattr` must not swallow it."""


class Thrown(Exception):
    """The code raises any other exception."""


class _Active(threading.local):
    tracer: Any = None  # its `call` takes a real function and values
    function = ""  # the name of the innermost one that the user wrote
    refusal = ""  # kept here too, because built-in code may clear an exception
    line: Callable[[], Line | None] = staticmethod(lambda: None)  # where that function has got to
    last_line: Line | None = None  # where the trace ended


active = _Active()


def refuse(what: str) -> NoReturn:
    active.refusal = active.refusal or f"{active.function} {what}"
    raise Untraceable(active.refusal)


def is_constant(value: Any) -> bool:
    """Whether nothing can be changed or learned through it. Types are exact: a subclass may do anything."""
    kind = type(value)
    if kind is tuple or kind is frozenset:
        return all(map(is_constant, value))
    if kind is slice:
        return is_constant((value.start, value.stop, value.step))
    return kind in _IMMUTABLE


def defined(kind: type, name: str) -> Any:
    """What the class or a base of it holds under this name, found without running any code."""
    return next((vars(base)[name] for base in kind.__mro__ if name in vars(base)), ABSENT)


def is_stock(function: Any) -> bool:
    """Whether PyTorch wrote this Python function. Unlike its names, its code cannot be copied to a wrapper."""
    return type(function) is types.FunctionType and function.__code__.co_filename.startswith(_TORCH)


def is_models(function: types.FunctionType) -> bool:
    """Whether a message should point into this function: it is neither PyTorch's nor Python's own."""
    return (
        not is_stock(function)
        and function.__globals__.get("__name__", "").partition(".")[0] not in sys.stdlib_module_names
    )


def special_methods(kind: type) -> set[str]:
    names = {name for name, value in vars(kind).items() if name.startswith("__") and hasattr(type(value), "__get__")}
    return names - {"__dict__", "__weakref__"}


def is_named_tuple(kind: type) -> bool:
    if type(kind) is not type or kind.__bases__ != (tuple,) or not special_methods(kind) <= _TUPLE_SPECIALS:
        return False
    return "_tuple_new" in getattr(kind.__new__, "__globals__", ())


class Opaque:
    __slots__ = ()
    __array_ufunc__ = None  # NumPy's scalars leave their operators to ours

    def __getattr__(self, name: str) -> NoReturn:
        refuse(f"has built-in code look for {name}")

    def __repr__(self) -> str:
        refuse("turns an object into text")

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return active.tracer.call_value(self, args, kwargs)

    def __bool__(self) -> bool:
        return bool(active.tracer.truth(self))

    def __hash__(self) -> int:
        return int(active.tracer.hash_of(self))

    def __iter__(self) -> Iterator[Any]:
        iterator: Iterator[Any] = active.tracer.iterate(self)
        return iterator

    def __reversed__(self) -> Any:
        return active.tracer.reverse(self)

    def __len__(self) -> int:
        return operator.index(active.tracer.length(self))

    def __index__(self) -> int:
        return int(active.tracer.pin(active.tracer.call(operator.index, (self,), {})))


def _forward(name: str, function: Callable[[Any, Any], Any], reflected: bool = False) -> None:
    def method(self: Opaque, other: Any) -> Any:
        return active.tracer.binary(function, *((other, self) if reflected else (self, other)))

    setattr(Opaque, f"__{name}__", method)


for _name in ("eq", "ne", "lt", "le", "gt", "ge", "add", "mul"):  # for sorting and searching, `sum` and `prod`
    _forward(_name, getattr(operator, _name))
for _name in ("add", "mul"):
    _forward(f"r{_name}", getattr(operator, _name), reflected=True)


@dataclasses.dataclass(eq=False, repr=False, slots=True)
class StandIn(Opaque):
    """An object from outside, which a guard holds in its place: a module, a class, a function, a configuration."""

    real: Any


@dataclasses.dataclass(eq=False, repr=False, slots=True)
class Namespace(Opaque):
    """An object's `__dict__`, to be read by name."""

    real: dict[str, Any]


@dataclasses.dataclass(eq=False, repr=False, slots=True)
class Routine(Opaque):
    """A bound method, a partial function or a local one. `run` takes and gives values."""

    run: Callable[..., Any]
    kind: type | None = None  # what `type` says of it, if that is known
    function: Any = None  # the real one, of a bound method
    members: dict[str, Any] | None = None  # with these it is no function, but an object of which only they can be read


@dataclasses.dataclass(eq=False, repr=False, slots=True)
class Raised(Opaque):
    """An exception, with which nothing can be done but to raise it."""

    kind: type


class Kind(enum.Enum):
    TENSOR = enum.auto()
    TENSORS = enum.auto()  # a tuple of them
    SIZE = enum.auto()
    NUMBER = enum.auto()
    FACT = enum.auto()  # any other constant, such as a dtype or a string
    UNKNOWN = enum.auto()


@dataclasses.dataclass(eq=False, repr=False, slots=True)
class Symbol(Opaque):
    """A value that differs from call to call.

    One that is there before the call, as an argument, a parameter or a size of one is, has a `source`: an expression
    for guards to read. Any other is computed by the graph, and gets an example only if the code asks about it.
    """

    kind: Kind
    node: Node | None = None  # None for a constant that has a source, which needs one only where it is used
    source: str = ""
    example: Any = ABSENT
    given: bool = False  # it depends on the call's arguments
    data: bool = False  # it depends on the elements of a tensor, other than a count that the model holds
    private: bool = False  # it shares no memory with anything from outside
    fresh: bool = False  # it is no object that existed before its node
    ranked: tuple[Symbol | int, ...] = ()  # ranks, and tensors from outside for theirs; the largest is its own


class Shape(tuple[Any, ...]):
    """A `torch.Size` that has symbols in it."""

    __slots__ = ()


def real(value: Any) -> Any:
    """The object behind a stand-in; any other value as it is."""
    return value.real if type(value) is StandIn else value


def leaves(value: Any) -> Iterator[Any]:
    """What is inside tuples, lists and slices."""
    if type(value) is slice:
        value = (value.start, value.stop, value.step)
    if isinstance(value, (tuple, list)):
        for item in value:
            yield from leaves(item)
    else:
        yield value


def symbols(value: Any) -> list[Symbol]:
    return [leaf for leaf in leaves(value) if type(leaf) is Symbol]
