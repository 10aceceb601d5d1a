"""What may enter the sandbox as it is, because nothing can be changed or learned through it."""

from __future__ import annotations

import collections
import enum
import functools
import itertools
import types
from typing import Any

import numpy
import torch

_IMMUTABLE = frozenset(
    {type(None), type(...), bool, int, float, complex, str, bytes, range}
    | {torch.dtype, torch.device, torch.layout, torch.memory_format, torch.Size}
)
_PURE = frozenset(
    {bool, int, float, complex, str, tuple, list, dict, set, frozenset, range, slice, collections.OrderedDict}
    | {zip, enumerate, reversed, map, filter, iter, next, len, sorted, any, all, functools.reduce}
    | {abs, min, max, sum, round, pow, divmod, setattr, torch.Size, torch.device, type(None)}
    | {itertools.chain, itertools.islice, itertools.repeat, itertools.product, itertools.zip_longest}
    | {itertools.pairwise, itertools.accumulate}
)


def is_constant(value: Any) -> bool:
    kind = type(value)
    if kind is tuple or kind is frozenset:
        return all(map(is_constant, value))
    return kind in _IMMUTABLE or issubclass(kind, (enum.Enum, numpy.number, numpy.bool_))


def is_pure(function: Any) -> bool:
    """Whether this built-in function or type reaches its arguments only through their own methods."""
    if type(function) is types.BuiltinFunctionType:
        return function in _PURE or function.__module__ in ("math", "_operator")
    return type(function) is enum.EnumMeta or (type(function) is type and function in _PURE)
