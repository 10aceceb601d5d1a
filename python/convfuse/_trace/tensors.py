"""Attributes, methods and functions of tensors, as nodes of the graph or as facts that guards hold."""

from __future__ import annotations

import functools
import inspect
import math
import operator
import types
from typing import Any

import torch.nn.functional as F
from torch import Tensor

from convfuse._match import effects, spellings
from convfuse._trace import operations, ranks
from convfuse._trace.recording import OPTIONAL, Recording, replaced
from convfuse._trace.values import ABSENT, Kind, Routine, Shape, Symbol, defined, is_stock, refuse, symbols
from convfuse._vocabulary.convolution import KINDS

_FACTS = frozenset({"dtype", "device", "layout", "is_cuda", "is_cpu", "is_meta", "is_mps", "is_sparse", "is_nested"})
_VIEWS = frozenset({"T", "mT", "H", "mH", "data", "real", "imag"})
_ALIASES = {"__neg__": "neg", "__pos__": "positive", "__abs__": "abs", "__itruediv__": "__idiv__"}
# Functions that have an effect only through one argument: its place, its name, and a value that turns it off.
_SWITCHES = {F.embedding: (3, "max_norm", None), F.scaled_dot_product_attention: (4, "dropout_p", 0.0)}
# Methods that ask about anything but the elements. PyTorch has some of them as functions too.
QUESTIONS = frozenset(
    {"size", "dim", "ndimension", "numel", "nelement", "is_floating_point", "is_complex", "element_size"}
    | {"is_contiguous", "stride"}
)


def rank(recording: Recording, tensor: Symbol) -> Any:
    if tensor.source or tensor.ranked:
        return ranks.known(recording, tensor)
    return recording.question(getattr, (tensor, "ndim"), Kind.NUMBER, OPTIONAL)


def shape(recording: Recording, tensor: Symbol) -> Any:
    if tensor.source:
        if not all(type(size) is int for size in tensor.example.shape):
            recording.fact(f"type({tensor.source}.shape[0])", type(tensor.example.shape[0]))
            refuse("reads sizes that are being traced")
        whole = recording.known(f"{tensor.source}.shape", tensor.example.shape, tensor.given)
    else:
        whole = recording.question(getattr, (tensor, "shape"), Kind.SIZE, OPTIONAL)
    if not (tensor.source or tensor.ranked):
        return whole
    axes = range(rank(recording, tensor))
    return Shape(recording.compute(operator.getitem, (whole, axis), Kind.NUMBER, OPTIONAL) for axis in axes)


def attribute(recording: Recording, symbol: Symbol, name: str) -> Any:
    """`symbol` is a tensor, a tuple of them, or unknown."""
    if name in ("values", "indices") and symbol.kind is not Kind.TENSOR:
        return recording.call(getattr, (symbol, name), {}, Kind.UNKNOWN)
    found = defined(Tensor, name)
    if found is ABSENT or symbol.kind is Kind.TENSORS:
        refuse(f"uses a tensor's {name}")
    require_stock(recording, name)
    if name in ("shape", "ndim"):
        return (shape if name == "shape" else rank)(recording, symbol)
    if symbol.source and (name in _FACTS or (name == "requires_grad" and not recording.effects)):
        return recording.fact(f"{symbol.source}.{name}", getattr(symbol.example, name))
    if name in _FACTS:
        return recording.question(getattr, (symbol, name), Kind.FACT, OPTIONAL)
    if name in _VIEWS:
        return recording.call(getattr, (symbol, name), {}, symbol.kind)
    if not callable(found):
        refuse(f"uses a tensor's {name}")
    return Routine(functools.partial(method, recording, name, symbol))


def require_stock(recording: Recording, name: str) -> None:
    """That neither a subclass nor a patch gives this attribute of tensors a meaning of its own."""
    found = defined(Tensor, name)
    built_in = getattr(found, "__objclass__", None) is Tensor.__base__
    built_in = built_in and found.__name__ in (name, _ALIASES.get(name))
    if not (found is ABSENT or built_in or is_stock(found)):
        refuse(f"uses a tensor's {name}, which has been replaced")
    if any(defined(kind, name) is not found for kind in recording.tensor_types):
        refuse(f"uses a tensor's {name}, which a subclass overrides")
    if callable(found) and name not in QUESTIONS:
        recording.guards.require_identical(f"{recording.guards.name(Tensor)}.{name}", found)


def method(recording: Recording, name: str, tensor: Symbol, /, *args: Any, **kwargs: Any) -> Any:
    if name in QUESTIONS:
        return _question(recording, name, tensor, *args, **kwargs)
    if name == "item" and not args and not kwargs:
        return recording.call(name, (tensor,), {}, Kind.NUMBER)
    if name == "new":  # which takes a Size for a shape, and a tuple for elements
        args = tuple(map(recording.sized, args))
    result = record(recording, name, (tensor, *args), kwargs)
    result.kind = result.kind if tensor.kind is Kind.TENSOR else Kind.UNKNOWN
    return result


def _size(recording: Recording, tensor: Symbol, dim: Any = None) -> Any:
    whole = shape(recording, tensor)
    if type(whole) is Shape and type(dim) is int:
        return whole[dim]
    return whole if dim is None else recording.compute(operator.getitem, (whole, dim), Kind.NUMBER)


def _question(recording: Recording, name: str, tensor: Symbol, /, *args: Any, **kwargs: Any) -> Any:
    if name == "size":
        return _size(recording, tensor, *args, **kwargs)
    if name in ("dim", "ndimension"):
        return rank(recording, tensor, *args, **kwargs)
    if name in ("numel", "nelement"):
        return recording.compute(math.prod, (shape(recording, tensor, *args, **kwargs),), Kind.NUMBER, OPTIONAL)
    ask = operator.methodcaller(name, *replaced(args, recording.pin), **kwargs)
    if symbols(tuple(kwargs.values())):
        refuse(f"computes an argument of {name}")
    if tensor.source:
        return recording.known(f"{recording.guards.name(ask)}({tensor.source})", ask(tensor.example), True)
    return recording.question(ask, (tensor,), Kind.FACT)


def _settled(recording: Recording, function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, Any]:
    """The arguments, with constants for those that decide what the operation is."""
    if function in KINDS:  # a geometry that follows the weights' sizes is as good as fixed

        def settle(symbol: Symbol) -> Any:
            return recording.pin(symbol) if symbol.kind is not Kind.TENSOR and not symbol.given else symbol

        return replaced(args, settle), {name: replaced(value, settle) for name, value in kwargs.items()}
    names = function.__code__.co_varnames if type(function) is types.FunctionType else ()
    if "out" in names[: len(args)] or kwargs.get("out") is not None:
        refuse("gives PyTorch a tensor to write its result to")
    if "inplace" in names and symbols((args[1:], kwargs.get("inplace"))):
        bound = inspect.signature(function).bind(*args, **kwargs)
        if "inplace" in bound.arguments:
            bound.arguments["inplace"] = replaced(bound.arguments["inplace"], recording.pin)
        return bound.args, bound.kwargs
    return args, kwargs


def record(recording: Recording, target: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Symbol:
    """Adds a call of one of PyTorch's functions, of an operator, or of the tensor method that `target` names."""
    function = defined(Tensor, target) if isinstance(target, str) else target
    args, kwargs = _settled(recording, function, args, kwargs)
    result = recording.call(target, args, kwargs, Kind.UNKNOWN)
    assert result.node is not None
    name = spellings.name_of(result.node)
    base = name.strip("_")
    if type(function) is types.BuiltinFunctionType and function.__module__ == "_operator":
        operation: operations.Traits | None = operations.Traits(Kind.UNKNOWN, True)
    else:
        operation = operations.describe(base if base in operations.FRESH else name, function)
    if operation is None or (isinstance(target, str) and is_stock(function) and not operation.pure):
        refuse(f"calls {name}")
    tensors = [
        each for each in symbols((args, *kwargs.values())) if each.kind not in (Kind.NUMBER, Kind.FACT, Kind.SIZE)
    ]
    first = args[0] if args else kwargs.get("input")
    in_place = name.endswith("_")
    result.kind = (
        Kind.TENSOR
        if base in ("min", "max") and [each.kind for each in tensors] == [Kind.TENSOR] * 2
        else operation.kind
    )
    result.fresh = base in operations.FRESH and not in_place and result.kind is Kind.TENSOR
    result.private = result.private or result.fresh or (in_place and type(first) is Symbol and first.private)
    result.ranked = (
        ranks.largest(tensors) if base in operations.ELEMENTWISE else ranks.of(recording, base, args, kwargs)
    )
    if base in operations.DROPOUTS or "batch_norm" in base or "instance_norm" in base:
        pure = type(first) is Symbol and spellings.read(result.node, recording.argument(first)) is not None
    elif function in _SWITCHES:
        place, keyword, off = _SWITCHES[function]
        switch = args[place] if place < len(args) else kwargs.get(keyword)
        pure = switch is None or (type(switch) is float and switch == off)
    else:
        pure = operation.pure and (not in_place or (type(first) is Symbol and first.private))
    recording.effects |= not pure
    return result


def operate(recording: Recording, function: Any, *args: Any) -> Symbol:
    """One of Python's operators, on a tensor or on a value that may be one."""
    name = function.__name__.rstrip("_")
    require_stock(recording, f"__{name}__")
    if type(args[0]) is not Symbol:
        require_stock(recording, f"__r{name}__")
    result = record(recording, function, args, {})
    if any(type(arg) is Symbol and arg.kind is Kind.TENSOR for arg in args[: 1 if name == "getitem" else 2]):
        result.kind = Kind.TENSOR
        result.fresh = name in operations.FRESH
        result.private |= result.fresh
    else:
        result.ranked = ()
    return result


def item_of(sequence: Symbol) -> Kind:
    kinds = {Kind.SIZE: Kind.NUMBER, Kind.TENSOR: Kind.TENSOR, Kind.TENSORS: Kind.TENSOR}
    return kinds.get(sequence.kind, Kind.UNKNOWN)


def unpack(recording: Recording, sequence: Symbol, count: int) -> list[Any]:
    """For a computed sequence. The graph checks the count, so nothing needs to be predicted."""
    items = recording.call(effects.unpack, (sequence, count), {}, Kind.UNKNOWN, effects.PURE)
    return [recording.call(operator.getitem, (items, index), {}, item_of(sequence), OPTIONAL) for index in range(count)]
