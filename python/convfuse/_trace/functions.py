"""The built-in functions that a trace may call, each known by its identity."""

from __future__ import annotations

import abc
import collections
import enum
import functools
import inspect
import itertools
import math
import operator
import sys
import types
import typing
from collections.abc import Callable
from typing import Any

import numpy
import torch

from convfuse import _internals
from convfuse._match.effects import PURE
from convfuse._trace.operators import ARITHMETIC, Operators, admitted, admitted_or_symbol
from convfuse._trace.protocols import is_symbol, shape_of, unboxed
from convfuse._trace.recording import OPTIONAL
from convfuse._trace.values import (
    ABSENT,
    NUMBERS,
    Kind,
    Missing,
    Opaque,
    Routine,
    StandIn,
    Symbol,
    Thrown,
    defined,
    is_constant,
    leaves,
    real,
    refuse,
    symbols,
)

Model = Callable[..., Any]  # takes the tracer, the real function, and the call's arguments

# They reach their arguments only through the protocols that an opaque value forwards.
_STRUCTURAL = (
    *(tuple, list, dict, set, frozenset, collections.OrderedDict, slice, range, zip, enumerate, reversed, map, filter),
    *(iter, next, sorted, any, all, functools.reduce, itertools.chain, itertools.islice, itertools.repeat),
    *(itertools.product, itertools.zip_longest, itertools.pairwise, itertools.accumulate, itertools.cycle),
    *(itertools.starmap, itertools.combinations, itertools.permutations),
)
_ON_CONSTANTS = (torch.device, torch.finfo, torch.iinfo, ord, chr)
_PAIRS = (divmod, math.modf, math.frexp)
_MATH = [function for function in vars(math).values() if type(function) is types.BuiltinFunctionType]
_NUMERIC = (*NUMBERS - {bool}, round, operator.index, divmod, *_MATH)
# Questions about PyTorch's state: asked now, and again before each call.
_STATE = (
    *(torch.is_grad_enabled, torch.is_autocast_enabled, torch.is_inference_mode_enabled, torch.get_default_dtype),
    torch.jit.is_tracing,  # type: ignore[attr-defined]
    *(_internals.TRACING_STATE, torch.get_autocast_dtype, torch.cuda.is_available),
    *(torch.compiler.is_compiling, torch.compiler.is_exporting),
)
_PLAIN_CLASSES = (type, abc.ABCMeta, enum.EnumMeta, type(torch.Tensor))
_POSSIBLE = {Kind.NUMBER: NUMBERS, Kind.SIZE: {torch.Size}, Kind.TENSORS: {tuple, torch.return_types.max}}


def _on_constants(tracer: Operators, function: Any, /, *args: Any, **kwargs: Any) -> Any:
    named = {name: admitted(tracer.pin(value)) for name, value in kwargs.items()}
    return admitted(function(*map(admitted, tracer.pin(args)), **named))


def _numeric(tracer: Operators, function: Any, /, *args: Any, **kwargs: Any) -> Any:
    args = tuple(map(unboxed, args))
    if kwargs:
        return _on_constants(tracer, function, *args, **kwargs)
    from_numpy = type(function) is numpy.ufunc or function.__module__ == "numpy"
    if from_numpy and any(each.kind is not Kind.NUMBER for each in symbols(args)):
        refuse(f"gives NumPy's {function.__name__} a tensor")
    kind = Kind.FACT if function in _PAIRS or type(function) is numpy.ufunc else Kind.NUMBER
    return admitted_or_symbol(tracer.recording.compute(function, args, kind))


def _fold(tracer: Operators, function: Any, /, *args: Any, **kwargs: Any) -> Any:
    """`min`, `max`, `sum` and `prod`. Of numbers they are arithmetic, and need not know which is larger."""
    if function in (sum, math.prod) or len(args) == 1:
        args = (tuple(args[0]), *args[1:])
    items = args[0] if len(args) == 1 or function in (sum, math.prod) else args
    kinds = {item.kind if type(item) is Symbol else type(item) in NUMBERS and Kind.NUMBER for item in items}
    if not kwargs and kinds == {Kind.NUMBER} and not symbols(args[1:] if items is not args else ()):
        return tracer.recording.compute(function, args, Kind.NUMBER)
    if not kwargs and function in (min, max) and kinds in ({Kind.TENSOR}, {Kind.TENSOR, Kind.NUMBER}):
        return tracer.recording.compute(function, args, Kind.TENSOR if len(kinds) == 1 else Kind.UNKNOWN)
    return function(*args, **kwargs)


def _text(tracer: Operators, function: Any, value: Any = "", /, *args: Any) -> Any:
    plain = all(each.kind in (Kind.NUMBER, Kind.SIZE, Kind.FACT) for each in symbols(value))
    if not plain or any(type(leaf) is not Symbol and not is_constant(leaf) for leaf in leaves(value)):
        refuse("turns a tensor or an object into text")
    return tracer.recording.compute(function, (value, *args), Kind.FACT, OPTIONAL)


def _classes(kinds: Any) -> list[Any]:
    found = [real(leaf) for leaf in leaves(kinds)]
    found = [typing.get_origin(kind) if type(kind) is type(typing.Sequence) else kind for kind in found]
    found = [part for kind in found for part in (kind.__args__ if type(kind) is types.UnionType else (kind,))]
    if not all(isinstance(kind, type) for kind in found):
        refuse("asks about a type that is no class")
    return found


def _derives(tracer: Operators, kind: type, base: type) -> bool:
    if type(base) not in _PLAIN_CLASSES:
        refuse(f"asks about the class {base.__name__}, which decides for itself")
    if type(base) is abc.ABCMeta and not issubclass(kind, base) and kind.__module__ != "builtins":
        tracer.guards.require(f"not issubclass({tracer.guards.name(kind)}, {tracer.guards.name(base)})")  # `register`
    return issubclass(kind, base)


def _is_instance(tracer: Operators, value: Any, base: type) -> bool:
    name = tracer.guards.name
    if type(base) not in _PLAIN_CLASSES and type(base).__module__.partition(".")[0] == "torch":  # as Parameter's is
        if is_symbol(value, Kind.TENSOR) and value.source:
            answer = isinstance(value.example, base)
            return bool(tracer.recording.fact(f"isinstance({value.source}, {name(base)})", answer))
        if is_constant(value):
            return isinstance(value, base)
    if type(value) is Symbol and not value.source:
        possible = tracer.recording.tensor_types if value.kind is Kind.TENSOR else _POSSIBLE.get(value.kind, ())
        if len(answers := {_derives(tracer, kind, base) for kind in possible}) == 1:
            if value.kind is Kind.NUMBER and _state(tracer, _internals.is_jit_tracing):
                refuse("reads sizes that are being traced")
            return answers.pop()
    kind = tracer.type_of(value)
    if defined(kind, "__class__") is not vars(object)["__class__"]:
        refuse(f"asks about a {kind.__name__}, which passes for another class")
    return _derives(tracer, kind, base)


def _get(tracer: Operators, _: Any, value: Any, name: Any, default: Any = ABSENT, /) -> Any:
    name = tracer.pin(name)
    if type(name) is not str:
        refuse("names an attribute by something other than a string")
    if default is not ABSENT and type(value) is Symbol and not _has(tracer, hasattr, value, name):
        return default
    try:
        return tracer.attribute(value, name)
    except Missing:
        if default is ABSENT:
            raise
        return default


def _has(tracer: Operators, _: Any, value: Any, name: Any, /) -> bool:
    name = tracer.pin(name)
    if is_symbol(value, Kind.TENSOR) and value.source:
        answer = name in vars(value.example) or defined(type(value.example), name) is not ABSENT
        if answer == hasattr(value.example, name):
            return bool(tracer.recording.fact(f"hasattr({value.source}, {name!r})", answer))
    if type(value) is Symbol and value.source and value.kind is not Kind.TENSOR:
        return defined(tracer.type_of(value), name) is not ABSENT
    if type(value) is Symbol:
        found = defined(torch.Tensor, name)
        if name not in ("shape", "dtype", "device") and found is not ABSENT and not callable(found):
            refuse(f"looks for a tensor's {name}")
        if value.kind is Kind.TENSOR and found is not ABSENT:
            return True
        return bool(tracer.pin(tracer.recording.question(hasattr, (value, name), Kind.NUMBER)))
    if not isinstance(value, Opaque) and type(value).__module__ == "builtins":
        return hasattr(value, name)
    absent = Routine(_has)
    return _get(tracer, getattr, value, name, absent) is not absent


def _callable(tracer: Operators, _: Any, value: Any, /) -> bool:
    if type(value) is Routine and value.kind is not super and not value.members:
        return True
    return not is_symbol(value, Kind.TENSOR) and defined(tracer.type_of(value), "__call__") is not ABSENT


def _super(tracer: Operators, _: Any, after: Any, instance: StandIn, /) -> Routine:
    """Not for class methods."""
    kind = tracer.class_of(instance.real)
    bases = kind.__mro__[kind.__mro__.index(after.real) + 1 :]
    return Routine(lambda name: tracer.inherited(bases, name, instance, kind), super)


def _partial(tracer: Operators, _: Any, function: Any, /, *first: Any, **named: Any) -> Routine:
    return Routine(lambda *args, **kwargs: tracer.call_value(function, first + args, named | kwargs), functools.partial)


def _signature(tracer: Operators, _: Any, callee: Any, /) -> Routine:
    """Only the names of the parameters can be read, which is how libraries filter keywords."""
    is_method = type(callee) is Routine and callee.kind is types.MethodType
    function = callee.function if is_method else real(callee)
    if type(function) is not types.FunctionType or vars(function):  # which may name another signature
        refuse("asks for the signature of something other than a plain function")
    name = tracer.guards.name(function)
    tracer.guards.require_identical(f"{name}.__code__", function.__code__)
    tracer.guards.require(f"not {name}.__dict__")
    names = inspect.signature(types.MethodType(function, tracer) if is_method else function).parameters
    if not names:
        refuse("asks for an empty signature")
    keys = Routine(collections.OrderedDict.fromkeys(names).keys)
    return _with_members(parameters=_with_members(keys=keys))


def _with_members(**members: Any) -> Routine:
    return Routine(lambda *args, **kwargs: refuse("calls something that is no function"), members=members)


def _state(tracer: Operators, function: Any, /, *args: Any) -> Any:
    args = admitted(tracer.pin(args))
    return tracer.wrap(function(*args), f"{tracer.guards.name(function)}(*{tracer.guards.name(args)})")


def _assertion(tracer: Operators, function: Any, condition: Any, message: Any) -> None:
    """The graph raises it, so nothing needs to be predicted."""
    if type(condition) is Symbol:
        tracer.recording.call(function, (condition, message), {}, Kind.UNKNOWN, PURE)
    elif not tracer.truth(condition):
        raise Thrown


def _size(tracer: Operators, function: Any, items: Any = (), /) -> Any:
    items = tuple(items)
    return tracer.recording.compute(function, (items,), Kind.SIZE) if symbols(items) else shape_of(items)


def _method(name: str) -> Model:
    return lambda tracer, _, *args: getattr(tracer, name)(*args)


def _each(functions: Any, model: Model) -> dict[Any, Model]:
    return dict.fromkeys(functions, model)


_BINARY = [f"__{prefix}{name}__" for name in ARITHMETIC for prefix in ("", "i")] + ["eq", "ne", "lt", "le", "gt", "ge"]
_MODELS: dict[Any, Model] = {
    **_each(_STRUCTURAL, lambda tracer, function, /, *args, **kwargs: function(*args, **kwargs)),
    **_each(_ON_CONSTANTS, _on_constants),
    **_each(_NUMERIC, _numeric),
    **_each((min, max, sum, math.prod), _fold),
    **_each((str, repr, ascii, format), _text),
    **_each(_STATE, _state),
    **_each([getattr(operator, name) for name in _BINARY], lambda tracer, *args: tracer.binary(*args)),
    **_each((operator.neg, operator.pos, operator.invert, operator.abs), lambda tracer, *args: tracer.unary(*args)),
    **_each((bool, operator.truth), lambda tracer, _, value=False, /: tracer.truth(value)),
    abs: lambda tracer, _, value, /: tracer.unary(operator.abs, value),
    pow: lambda tracer, _, base, exponent, /: tracer.binary(operator.pow, base, exponent),
    operator.not_: lambda tracer, _, value, /: not tracer.truth(value),
    operator.is_: _method("identical"),
    operator.is_not: lambda tracer, _, first, second, /: not tracer.identical(first, second),
    operator.contains: _method("contains"),
    operator.getitem: _method("get_item"),
    operator.setitem: _method("set_item"),
    operator.delitem: _method("delete_item"),
    len: _method("length"),
    hash: lambda tracer, _, value, /: hash(admitted(tracer.pin(value))),
    type: lambda tracer, _, value, /: tracer.held(tracer.type_of(value)),
    vars: lambda tracer, _, value, /: tracer.attribute(value, "__dict__"),
    isinstance: lambda tracer, _, value, kinds, /: any(_is_instance(tracer, value, x) for x in _classes(kinds)),
    issubclass: lambda tracer, _, kind, kinds, /: any(_derives(tracer, kind.real, x) for x in _classes(kinds)),
    getattr: _get,
    hasattr: _has,
    callable: _callable,
    super: _super,
    inspect.signature: _signature,
    functools.partial: _partial,
    vars(dict)["fromkeys"]: lambda tracer, _, kind, *args: dict.fromkeys(*args),
    vars(itertools.chain)["from_iterable"]: lambda tracer, _, kind, items: itertools.chain.from_iterable(items),
    torch.Size: _size,
    _internals.ASSERT: _assertion,
    _internals.LOG_USAGE: lambda tracer, function, name, /: function(admitted(name)),  # once is all it does
}
_BY_IDENTITY = {id(function): model for function, model in _MODELS.items()}


def model(function: Any) -> Model | None:
    if type(function) is numpy.ufunc and function is vars(numpy).get(function.__name__):
        return _numeric
    if function is getattr(sys.modules.get("torch.onnx"), "is_in_onnx_export", ABSENT):  # PyTorch imports it on demand
        return _state
    return _BY_IDENTITY.get(id(function))
