"""Moves BatchNorm's running averages after a native call, all in two calls of PyTorch where that is possible."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from convfuse import _internals
from convfuse._region.tensors import Later, Variable


class Average(NamedTuple):
    slot: int
    statistic: int  # among the native outputs
    momentum: float | Variable | Later


def move(averages: Sequence[Average], values: Sequence[Any], outputs: Sequence[Tensor]) -> None:
    # Past the version counter, as PyTorch goes: an earlier call's backward pass may hold the tensor.
    tensors = [values[slot].data for slot, _, _ in averages]
    statistics = [outputs[index] for _, index, _ in averages]
    momenta = [values[x.slot] if isinstance(x, (Variable, Later)) else x for _, _, x in averages]
    together = len(set(momenta)) == 1 and len(set(map(Tensor.data_ptr, tensors))) == len(tensors)
    if together and not isinstance(momenta[0], Tensor) and all(each.dtype is torch.float32 for each in tensors):
        _internals.multiply_each(tensors, 1 - momenta[0])
        _internals.add_to_each(tensors, statistics, alpha=momenta[0])
        return
    for tensor, statistic, momentum in zip(tensors, statistics, momenta, strict=True):
        moved = tensor.float().mul_(1 - momentum).add_(statistic, alpha=momentum)
        if moved is not tensor:
            tensor.copy_(moved)
