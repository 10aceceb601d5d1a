"""The dtype that PyTorch would give the results of a node, or of one of a site's steps."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch.fx import Node

from convfuse._launch import dtypes
from convfuse._match import spellings
from convfuse._region.builder import Refusal, require
from convfuse._region.rules.spatial import POOLS
from convfuse._region.rules.table import Rule
from convfuse._region.scope import Scope
from convfuse._region.signatures import is_constant
from convfuse._region.tensors import Constant, Tensor, Variable
from convfuse._vocabulary.steps import Step


def _over_last_axes(input: Any, normalized_shape: Any, *others: Any, **named: Any) -> Any:
    return (input, dtypes.example(input.dtype, normalized_shape).shape, *others), named


def _pad(*args: Any, **named: Any) -> Any:
    input, pad, mode, _ = spellings.pad_arguments(*args, **named)
    return (input, (0,) * len(pad), mode), {}


def _interpolate(input: Any, size: Any = None, scale_factor: Any = None, *others: Any, **named: Any) -> Any:
    return (input, None, 2, *others), named


# For the operations whose arguments depend on the sizes: others that suit the sizes of examples.
_SMALLER: dict[str, Callable[..., Any]] = {
    "group_norm": lambda input, num_groups, *others, **named: ((input, 1, *others), named),
    "layer_norm": _over_last_axes,
    "rms_norm": _over_last_axes,
    "pad": _pad,
    "interpolate": _interpolate,
    **dict.fromkeys(POOLS, lambda input, *others, **named: ((input, 1), {})),
}
_ONLY_MOVING = ("pixel_shuffle", "pixel_unshuffle", "channel_shuffle", "clone")


def _example(value: Any) -> Any:
    if type(value) is Tensor:
        return dtypes.example(value.dtype, value.shape)
    if type(value) is Constant:
        return dtypes.example(dtypes.FLOAT, ())
    if type(value) is Variable:
        return type(value.example)(1)
    if isinstance(value, (tuple, list)):
        return tuple(map(_example, value))
    require(is_constant(value), getattr(value, "reason", "it is not given a tensor of floats"))
    return value


def _tensors(values: Any) -> list[Tensor]:
    if isinstance(values, (tuple, list)):
        return [tensor for value in values for tensor in _tensors(value)]
    return [values] if type(values) is Tensor else []


def _is_plain(scope: Scope, tensors: list[Tensor]) -> bool:
    return scope.autocast is None and all(tensor.dtype is dtypes.FLOAT for tensor in tensors)


def _checked(dtype: torch.dtype | None, tensors: list[Tensor]) -> torch.dtype:
    if dtype not in dtypes.NATIVE:
        raise Refusal(dtypes.REFUSED if dtype is None else f"the dtype is {dtype}")
    assert dtype is not None
    for tensor in tensors:
        tensor.require_rounding_unseen(dtype)
    return dtype


def of_node(scope: Scope, node: Node, rule: Rule, args: tuple[Any, ...], kwargs: dict[str, Any]) -> torch.dtype:
    """A rule that casts says so itself."""
    tensors, name = _tensors((args, [*kwargs.values()])), spellings.name_of(node).removeprefix("_")
    if not tensors or _is_plain(scope, tensors):
        return dtypes.FLOAT
    if not rule.label or name in _ONLY_MOVING:
        return tensors[0].dtype
    args, kwargs = _example(args), {key: _example(value) for key, value in kwargs.items()}
    if name in _SMALLER:
        args, kwargs = _SMALLER[name](*args, **kwargs)
    return _checked(dtypes.of_call(node.target, args, tuple(kwargs.items()), scope.device), tensors)


def of_step(scope: Scope, step: Step, y: Tensor, args: Sequence[Any]) -> torch.dtype:
    if _is_plain(scope, tensors := _tensors([y, *args])):
        return dtypes.FLOAT
    return _checked(dtypes.of_step(step, _example(y), _example(args), scope.device), tensors)
