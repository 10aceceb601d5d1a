"""Reductions and softmax. PyTorch makes all of their results contiguous."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any

import torch

from convfuse._native import Fold, Op
from convfuse._region.builder import require
from convfuse._region.rules import pointwise
from convfuse._region.rules.table import axis_of, flag, rule
from convfuse._region.scope import Scope, number, tensor
from convfuse._region.tensors import Absent, Constant, Tensor, native_axes

Reduce = Callable[[int, list[int]], int]  # of a native value and its native axes


class Extremes(tuple[Any, ...]):
    """The values and the indices of `min` or `max` along an axis."""

    __slots__ = ()


def _axes(input: Any, dim: Any) -> list[int]:
    count = len(tensor(input).shape)
    listed = range(count) if dim is None else dim if isinstance(dim, (tuple, list)) else [dim]
    axes = [axis_of(each, count) for each in listed]
    require(axes and len(set(axes)) == len(axes), "its axes are none, or repeated")
    return axes


def reduced(scope: Scope, reduce: Reduce, input: Any, dim: Any, keepdim: Any) -> Tensor:
    axes, frame = _axes(input, dim), scope.frame(tensor(input))
    value = reduce(scope.placed(input, frame), native_axes(frame, axes))
    kept = [axis for axis in range(len(frame)) if flag(keepdim) or axis not in axes]
    shape = tuple(1 if axis in axes else input.shape[axis] for axis in kept)
    return scope.fresh(value, shape, tuple(() if axis in axes else frame[axis] for axis in kept))


def _numpy_names(function: Callable[..., Any]) -> Callable[..., Any]:
    def renamed(*args: Any, **kwargs: Any) -> Any:
        require(kwargs.pop("dtype", None) in (None, torch.float32), "it changes the dtype")
        return function(*args, **{{"axis": "dim", "keepdims": "keepdim"}.get(k, k): v for k, v in kwargs.items()})

    return renamed


def fold(how: Fold, scope: Scope, input: Any, dim: Any = None, keepdim: Any = False) -> Tensor:
    return reduced(scope, functools.partial(scope.builder.reduce, how), input, dim, keepdim)


def _extreme(how: Fold, op: Op, scope: Scope, input: Any, dim: Any = None, keepdim: Any = False, **named: Any) -> Any:
    if named or type(dim) in (Tensor, Constant, Absent):
        require(keepdim is False and (not named or dim is None), "its arguments are unusual")
        return pointwise.extreme(op, scope, input, **(named or {"other": dim}))
    require(type(dim) is int or (dim is None and keepdim is False), "its axis is not an integer")
    values = fold(how, scope, input, dim, keepdim)
    return values if dim is None else Extremes((values, Absent("its indices are used")))


rule("sum")(_numpy_names(functools.partial(fold, Fold.sum)))
rule("mean")(_numpy_names(functools.partial(fold, Fold.mean)))
rule("amin", label="min")(_numpy_names(functools.partial(fold, Fold.minimum)))
rule("amax", label="max")(_numpy_names(functools.partial(fold, Fold.maximum)))
rule("logsumexp", "special_logsumexp")(_numpy_names(functools.partial(fold, Fold.log_sum_exp)))
rule("min")(_numpy_names(functools.partial(_extreme, Fold.minimum, Op.minimum)))
rule("max")(_numpy_names(functools.partial(_extreme, Fold.maximum, Op.maximum)))


def _spread(
    root: bool,
    with_mean: bool,
    scope: Scope,
    input: Any,
    dim: Any = None,
    unbiased: Any = None,
    keepdim: Any = False,
    *,
    correction: Any = None,
) -> Any:
    if type(dim) is bool and unbiased is None:
        dim, unbiased = None, dim
    require(unbiased is None or correction is None, "it has two corrections")
    lost = flag(unbiased) if unbiased is not None else 1 if correction is None else number(correction)
    count = math.prod(input.shape[axis] for axis in _axes(input, dim))
    require(count > lost, "it has too few values")
    builder = scope.builder

    def reduce(value: int, axes: list[int]) -> int:
        variance = builder.scaled(builder.reduce(Fold.variance, value, axes), count / (count - lost))
        return builder.apply(Op.sqrt, variance) if root else variance

    result = reduced(scope, reduce, input, dim, keepdim)
    return (result, fold(Fold.mean, scope, input, dim, keepdim)) if with_mean else result


for _name in ("var", "std", "var_mean", "std_mean"):
    rule(_name)(_numpy_names(functools.partial(_spread, _name.startswith("std"), _name.endswith("mean"))))


def vector_norm(scope: Scope, x: Any, ord: Any = 2, dim: Any = None, keepdim: Any = False) -> Tensor:
    require(number(ord) in (1, 2, math.inf), "it is not the 1-norm, the 2-norm or the largest size")
    builder = scope.builder

    def reduce(value: int, axes: list[int]) -> int:
        if ord == 2:
            return builder.apply(Op.sqrt, builder.reduce(Fold.sum, builder.apply(Op.square, value), axes))
        return builder.reduce(Fold.sum if ord == 1 else Fold.maximum, builder.apply(Op.abs, value), axes)

    return reduced(scope, reduce, x, dim, keepdim)


def _norm(scope: Scope, input: Any, p: Any = "fro", dim: Any = None, keepdim: Any = False) -> Tensor:
    require(p != "fro" or dim is None or len(_axes(input, dim)) <= 2, "it has more axes than a matrix")
    return vector_norm(scope, input, 2 if p in ("fro", None) else p, dim, keepdim)


def _linalg_norm(scope: Scope, input: Any, ord: Any = None, dim: Any = None, keepdim: Any = False) -> Tensor:
    count = len(_axes(input, dim))
    require(count == 1 or (ord is None and (dim is None or count == 2)), "it is the norm of a matrix")
    return vector_norm(scope, input, 2 if ord is None else ord, dim, keepdim)


rule("linalg_vector_norm", label="norm")(_numpy_names(vector_norm))
rule("norm")(_numpy_names(_norm))
rule("linalg_norm", label="norm")(_numpy_names(_linalg_norm))


def _softmax(logarithm: bool, scope: Scope, input: Any, dim: Any = None, *, _stacklevel: Any = 3) -> Tensor:
    frame = scope.frame(tensor(input))
    axes = native_axes(frame, [axis_of(dim, len(frame))])
    return scope.fresh(scope.builder.softmax(logarithm, scope.placed(input, frame), axes), input.shape, frame)


rule("softmax", "special_softmax")(_numpy_names(functools.partial(_softmax, False)))
rule("log_softmax", "special_log_softmax")(_numpy_names(functools.partial(_softmax, True)))
