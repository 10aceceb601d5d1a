"""Views that split one of a native value's axes, as a channel shuffle does.

Such a view has no native value, so it is `Absent`. But further views may put the axis together again, and so may a
copy, in another order.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import torch

from convfuse._region import blends
from convfuse._region.builder import CHANNEL, Refusal
from convfuse._region.scope import Scope, tensor
from convfuse._region.tensors import Absent, Tensor, native_axes


class Split(NamedTuple):
    whole: Tensor  # that it is a view of
    meta: torch.Tensor


def is_split(value: Any) -> bool:
    return type(value) is Absent and value.split is not None


def whole_of(value: Any) -> Any:
    """The tensor behind a view that splits one. Any other value stands for itself."""
    return value.split.whole if is_split(value) else value


def meta_of(value: Any) -> torch.Tensor:
    """Of a tensor, or of a view that splits one."""
    meta: torch.Tensor = value.split.meta if is_split(value) else tensor(value).meta()
    return meta


def view_of(value: Any, like: torch.Tensor) -> Tensor | Absent:
    """`like` is a view of `meta_of(value)`."""
    whole = tensor(whole_of(value))
    try:
        return whole.view(like)
    except Refusal as refusal:
        if not like.numel():
            raise
        return Absent(str(refusal), split=Split(whole, like))


def copy_of(scope: Scope, value: Absent) -> Tensor:
    """A contiguous copy, in which the two parts of the channels are one axis again."""
    meta = meta_of(value)
    for axis in range(meta.dim() - 1):
        for like in (meta, meta.transpose(axis, axis + 1)):
            groups, members = like.shape[axis : axis + 2]
            if min(groups, members) == 1 or like.stride(axis) != members * like.stride(axis + 1):
                continue
            merged = view_of(value, like.flatten(axis, axis + 1))
            if type(merged) is Tensor and native_axes(merged.frame, [axis]) == [CHANNEL]:
                scope.dtype = merged.dtype
                copy = scope.copy(merged)
                if like is not meta:
                    table = blends.interleaving(groups * members, groups)
                    copy.memory.value = blends.blended(scope, copy.memory.value, CHANNEL, table)
                return copy
    raise Refusal(value.reason)
