"""Answers what nodes ask about tensors, and does their arithmetic on sizes, once for all calls of a signature."""

from __future__ import annotations

import operator
from typing import Any

import torch
from torch.fx import Node

from convfuse._match import effects
from convfuse._region import splits
from convfuse._region.builder import require
from convfuse._region.rules.reductions import Extremes
from convfuse._region.scope import Scope, tensor
from convfuse._region.signatures import is_constant
from convfuse._region.tensors import Tensor

_METHODS = frozenset({"size", "dim", "ndimension", "numel", "nelement", "stride", "is_contiguous"})
_OF_LAYOUT = frozenset({"shape", "ndim", "dtype", "layout", "is_sparse", "is_nested"})
_OF_DEVICE = frozenset({"is_cpu", "is_cuda", "is_meta", "is_mps"})
_ON_NUMBERS = (
    operator.floordiv,
    operator.mod,
    operator.eq,
    operator.ne,
    operator.lt,
    operator.le,
    operator.gt,
    operator.ge,
)


def is_question(node: Node) -> bool:
    """Whether it may be one. So may an operator that has a rule for tensors."""
    if node.op == "call_method":
        return node.target in _METHODS
    return effects.PURE in node.meta or node.target in (getattr, *_ON_NUMBERS)


def answer(scope: Scope, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    target = scope.target
    if target is getattr:
        return _attribute(scope, *args)
    if target is effects.unpack:
        items = args[0]
        return target(map(items.view, items.meta().unbind()) if type(items) is Tensor else items, args[1])
    if target is operator.is_:
        own = [tensor(each).is_given and not each.is_view for each in args]
        require(args[0] is args[1] or not all(own), "it asks whether two arguments are one")
        return args[0] is args[1]
    if target in (type, hasattr):
        require(not tensor(args[0]).is_given, "it asks about an argument's class")
    result = scope.call(*map(_for_pytorch, args), **kwargs)
    require(is_constant(result) or result is torch.Tensor, "its result is no constant")
    return result


def _for_pytorch(value: Any) -> Any:
    if type(value) in (tuple, list):
        return type(value)(map(_for_pytorch, value))
    if type(value) is slice:
        return slice(*_for_pytorch((value.start, value.stop, value.step)))
    return value if is_constant(value) or value is torch.Tensor else splits.meta_of(value)


def _attribute(scope: Scope, value: Any, name: str) -> Any:
    if type(value) is Extremes:
        return value[("values", "indices").index(name)]
    meta = splits.meta_of(value)
    if name in ("T", "mT") and meta.dim() >= 2:
        return splits.view_of(value, getattr(meta, name))
    if name == "device" or name in _OF_DEVICE:
        return scope.device if name == "device" else name == f"is_{scope.device.type}"
    require(name in _OF_LAYOUT, f"it reads a tensor's {name}")
    return getattr(meta, name)
