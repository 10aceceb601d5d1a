"""Views, copies, and operations that leave a tensor's values as they are."""

from __future__ import annotations

import dataclasses
import functools
from typing import Any

import torch

from convfuse._launch import layout
from convfuse._region import splits
from convfuse._region.builder import require
from convfuse._region.rules.table import rule
from convfuse._region.scope import Scope, number, tensor
from convfuse._region.tensors import Tensor

_CASTS = {"float": torch.float32, "half": torch.float16, "bfloat16": torch.bfloat16}


def _metas(values: Any) -> list[Any]:
    return [value.meta() if type(value) is Tensor else value for value in values]


@rule("permute", "transpose", "swapaxes", "swapdims", "movedim", "moveaxis", "t", "squeeze", "unsqueeze", label="")
@rule("view", "view_as", "unflatten", "expand", "expand_as", "broadcast_to", label="")
@rule("narrow", "select", "chunk", "split", "split_with_sizes", "tensor_split", "unbind", label="")
def view(scope: Scope, input: Any, *args: Any, **kwargs: Any) -> Any:
    meta = splits.meta_of(input)
    require(Tensor not in map(type, args) or scope.target in ("view_as", "expand_as"), "its sizes are in a tensor")
    result = scope.call(meta, *_metas(args), **kwargs)
    if isinstance(result, tuple):
        return tuple(splits.view_of(input, each) for each in result)
    require(result.dtype is meta.dtype, "it changes the dtype")
    return input if result is meta else splits.view_of(input, result)


@rule("getitem", label="")
def index(scope: Scope, input: Any, key: Any) -> Any:
    if isinstance(input, tuple):
        return input[key]
    parts = key if type(key) is tuple else (key,)
    bounds = [x for part in parts for x in ((part.start, part.stop, part.step) if type(part) is slice else (part,))]
    require(all(x is None or x is ... or type(x) is int for x in bounds), "its index is not made of slices")
    return splits.view_of(input, splits.meta_of(input)[key])


@rule("reshape", "reshape_as", "flatten", "ravel", label="")
def reshape(scope: Scope, input: Any, *args: Any, **kwargs: Any) -> Any:
    require(Tensor not in map(type, args) or scope.target == "reshape_as", "its sizes are in a tensor")
    dense = torch.empty(splits.meta_of(input).shape, device="meta")
    result = scope.call(dense, *_metas(args), **kwargs)
    if result is dense:
        return input
    if "ravel" in str(scope.target):
        input = contiguous(scope, input)
    try:
        return splits.view_of(input, splits.meta_of(input).view(result.shape))
    except RuntimeError:
        copy = splits.copy_of(scope, input) if splits.is_split(input) else scope.copy(input)
        frame = copy.view(copy.meta().view(result.shape)).frame
        return scope.fresh(copy.memory.value, tuple(result.shape), frame)


def _is_channels_last(input: Tensor, memory_format: Any) -> bool:
    if memory_format is not torch.contiguous_format:
        require(memory_format is layout.CHANNELS_LAST.get(len(input.shape), ...), "its format has other axes")
    return memory_format is not torch.contiguous_format


@rule("contiguous", label="")
def contiguous(scope: Scope, input: Any, *, memory_format: Any = torch.contiguous_format) -> Any:
    if splits.is_split(input) and memory_format is torch.contiguous_format:
        if (meta := splits.meta_of(input)).is_contiguous():
            return input
        copy = splits.copy_of(scope, input)
        return splits.view_of(copy, copy.meta().view(meta.shape))
    strides = layout.dense_strides(tensor(input).shape, _is_channels_last(input, memory_format))
    return input if layout.is_same_memory(input.shape, input.strides, strides) else scope.copy(input, strides)


@rule("clone")
def clone(scope: Scope, input: Any, *, memory_format: Any = None) -> Tensor:
    if memory_format in (None, torch.preserve_format):
        return scope.copy(input, layout.preserved_strides(tensor(input).layout))
    return scope.copy(input, layout.dense_strides(input.shape, _is_channels_last(tensor(input), memory_format)))


@rule("detach", label="")
def detach(scope: Scope, input: Any) -> Tensor:
    return dataclasses.replace(tensor(input), detached=True)


@rule("to", "type_as", *_CASTS, label="")
def convert(scope: Scope, input: Any, *args: Any, memory_format: Any = None, **kwargs: Any) -> Tensor:
    kwargs.pop("non_blocking", None)
    require(len(args) <= 2 and set(kwargs) <= {"dtype", "device", "other"}, "it makes a copy")
    dtype = _CASTS.get(scope.target, tensor(input).dtype)
    for wanted in (*args, *kwargs.values()):
        if type(wanted) in (str, torch.device):
            require(torch.device(wanted) == scope.device, "it changes the device")
        elif wanted is not None:
            dtype = wanted if type(wanted) is torch.dtype else tensor(wanted).dtype
    input = scope.cast(input, dtype)
    if memory_format in (None, torch.preserve_format):
        return tensor(input)
    if _is_channels_last(tensor(input), memory_format) == input.suggests_channels_last():
        return tensor(input)
    return clone(scope, input, memory_format=memory_format)


def _dropout(
    axes: int | None, scope: Scope, input: Any, p: Any = 0.5, training: Any = None, inplace: Any = False, **named: Any
) -> Tensor:
    require(set(named) <= {"train"} and 0 <= number(p) <= 1, "its arguments are unusual")
    training = named.get("train", "alpha" not in scope.target.__name__ if training is None else training)
    require(training is False or p == 0, "it draws random numbers")
    require(axes in (None, len(tensor(input).shape)), "its input has no batch axis")
    return tensor(input)


rule("dropout", "alpha_dropout", "feature_alpha_dropout", label="", elementwise=True)(functools.partial(_dropout, None))
for _rank in (1, 2, 3):
    rule(f"dropout{_rank}d", label="", elementwise=True)(functools.partial(_dropout, _rank + 2))
