"""Random values in the place of a call's own, to check a kernel on.

The caller's data may show no error, as zeros and NaN do not, or make rounding look like one. Here the input and the
weight are small multiples of a power of two, so that their sums are exact even in TF32.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

_MEANS = (2, -1, 3, 1, -2, 0, 2)  # in quarters


class Placement(NamedTuple):
    """All of a tensor that a kernel can depend on, apart from its values."""

    shape: tuple[int, ...]
    strides: tuple[int, ...]
    offset: int  # in elements, from a multiple of 16 bytes


def placements(values: Sequence[Any], addresses: Sequence[Any]) -> list[Any]:
    """Numbers and None stay as they are."""
    return [
        Placement(tuple(value.shape), value.stride(), address % 16 // 4) if isinstance(value, Tensor) else value
        for value, address in zip(values, addresses, strict=True)
    ]


def addresses(values: Sequence[Any]) -> list[Any]:
    """As a launch takes them."""
    return [value.data_ptr() if isinstance(value, Tensor) else 0 if value is None else float(value) for value in values]


def make(places: Sequence[Any], products: int, device: torch.device) -> list[Any]:
    """`products` is the number in one output's sum. PyTorch's own generators are left alone."""
    generator = torch.Generator(device).manual_seed(0)
    values: list[Any] = []
    for index, place in enumerate(places):
        if not isinstance(place, Placement):
            values.append(None if place is None else index / 4)  # rising, as a pair of bounds must
            continue
        span = 1 + sum((size - 1) * stride for size, stride in zip(place.shape, place.strides, strict=True))
        memory = torch.empty(place.offset + span, dtype=torch.float32, device=device)
        if index == 0:  # its mean differs from part to part, so that an error still shows after a reduction
            for part, mean in zip(memory.chunk(len(_MEANS)), _MEANS, strict=False):
                part.random_(mean - 6, mean + 7, generator=generator).div_(4)
        elif index == 1:
            memory.random_(-8, 9, generator=generator).div_(4 << round(math.log2(products) / 2))
        elif index == 2:
            memory.uniform_(-0.5, 0.5, generator=generator)
        else:  # it may be a divisor or a variance
            memory.uniform_(0.25, 1.25, generator=generator)
        values.append(memory.as_strided(place.shape, place.strides, place.offset))
    return values
