"""Random values in the place of a call's own, to check a kernel on.

The caller's data may show no error, as zeros and NaN do not, or make rounding look like one. Here the input and the
weight are small multiples of a power of two, so that their sums are exact even in TF32 and from 16-bit factors.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

_MEANS = (2, -1, 3, 1, -2, 0, 2)  # in quarters


class Placement(NamedTuple):
    """All of a tensor that a kernel can depend on, apart from its values."""

    shape: tuple[int, ...]
    strides: tuple[int, ...]
    offset: int  # in elements, from a multiple of 16 bytes
    dtype: torch.dtype = torch.float32


def placements(values: Sequence[Any], addresses: Sequence[Any]) -> list[Any]:
    """Numbers and None stay as they are."""
    return [
        Placement(tuple(value.shape), value.stride(), address % 16 // value.element_size(), value.dtype)
        if isinstance(value, Tensor)
        else value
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
        memory = _memory(place, device)
        if index == 0:
            _fill_input(memory, generator)
        elif index == 1:
            _fill_weight(memory, products, generator)
        elif index == 2:
            memory.uniform_(-0.5, 0.5, generator=generator)
        else:  # it may be a divisor or a variance
            memory.uniform_(0.25, 1.25, generator=generator)
        values.append(memory.as_strided(place.shape, place.strides, place.offset))
    return values


def make_for_region(
    places: Sequence[Any], weights: Collection[int], device: torch.device, noise: float = 0
) -> list[Any]:
    """Whatever is no `Placement` stays. With `noise`, the same values are each off by up to that share."""
    generator = torch.Generator(device)
    values = list(places)
    for index, place in enumerate(places):
        if not isinstance(place, Placement):
            continue
        memory = _memory(place, device)
        generator.manual_seed(index)
        if sum(size > 1 for size in place.shape) < 2:  # it may be a divisor or a variance
            memory.uniform_(0.25, 1.25, generator=generator)
        elif index in weights:
            _fill_weight(memory, math.prod(place.shape[1:]), generator)
        else:
            _fill_input(memory, generator)
        if noise:
            memory.mul_(
                torch.empty_like(memory, dtype=torch.float32).uniform_(1 - noise, 1 + noise, generator=generator)
            )
        values[index] = memory.as_strided(place.shape, place.strides, place.offset)
    return values


def _memory(place: Placement, device: torch.device) -> Tensor:
    span = 1 + sum((size - 1) * stride for size, stride in zip(place.shape, place.strides, strict=True))
    return torch.empty(place.offset + span, dtype=place.dtype, device=device)


def _fill_input(memory: Tensor, generator: torch.Generator) -> None:
    """Its mean differs from part to part, so that an error still shows after a reduction."""
    for part, mean in zip(memory.chunk(len(_MEANS)), _MEANS, strict=False):
        part.random_(mean - 6, mean + 7, generator=generator).div_(4)


def _fill_weight(memory: Tensor, products: int, generator: torch.Generator) -> None:
    memory.random_(-8, 9, generator=generator).div_(4 << round(math.log2(products) / 2))
