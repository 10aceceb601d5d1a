"""Compares results on the GPU, in pieces that take little of its memory."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

_PIECE = 1 << 22  # elements
_BOUND = 1e-4  # on stand-ins, where only the epilogue rounds
_SLACK = 4  # an epilogue may magnify rounding, and then does so for PyTorch too
REDUCTION_FLOOR = 0.02  # a mean of values near 1 may be far smaller than the error that it inherits


def error(result: Tensor, expected: Tensor, floor: float = 0.0) -> float:
    """The largest of |result - expected| / (|expected| + rms(expected) + floor). A misplaced NaN makes it infinite.

    A result of 16 bits is not blamed for what lies beyond its type's range, at either end.
    """
    if result.shape != expected.shape:
        return math.inf
    result, expected = torch.atleast_1d(result, expected)
    count, axis = math.ceil(expected.numel() / _PIECE), expected.shape.index(max(expected.shape))
    pieces = list(zip(result.chunk(count, axis), expected.chunk(count, axis), strict=True))
    energy = torch.stack([wanted.double().nan_to_num(0, 0, 0).square().sum() for _, wanted in pieces]).sum()
    typical = math.sqrt(float(energy) / expected.numel()) + floor
    limits, wide = torch.finfo(result.dtype), torch.promote_types(expected.dtype, torch.float32)

    def worst(got: Tensor, wanted: Tensor) -> Tensor:
        if limits.bits == 16:
            got, wanted = (each.to(wide).clamp(limits.min, limits.max) for each in (got, wanted))
        ratios = (
            (got - wanted)
            .abs_()
            .div_(wanted.abs().add_(typical + limits.tiny * (limits.bits == 16)))
            .nan_to_num_(math.inf, math.inf)
        )
        return ratios.masked_fill_((got == wanted) | (got.isnan() & wanted.isnan()), 0).max()

    return float(torch.stack([worst(*piece) for piece in pieces]).max())


def rounding(dtype: torch.dtype) -> float:
    """The error that storing a result in 16 bits adds; none is counted for wider types."""
    return torch.finfo(dtype).eps / 2 if dtype.itemsize == 2 else 0.0


def computed_in(dtype: torch.dtype, function: Callable[[Sequence[Any]], Tensor], values: Sequence[Any]) -> Tensor:
    return function([value.to(dtype) if isinstance(value, Tensor) else value for value in values])


def fault(result: Tensor, pytorch: Callable[[Sequence[Any]], Tensor], stand_ins: Sequence[Any], floor: float) -> str:
    """What is wrong with our result; empty if nothing is. Where PyTorch's differs, float64 decides between them.

    PyTorch works in fp32 for any type, because in 16 bits it rounds after each step, and that would hide small errors.
    """
    theirs, allowed = computed_in(torch.float32, pytorch, stand_ins), rounding(result.dtype)
    if error(result, theirs) <= _BOUND + allowed:
        return ""
    exact = computed_in(torch.float64, pytorch, stand_ins)
    found, own = error(result, exact, floor), error(theirs, exact, floor)
    bound = max(_BOUND, _SLACK * own if math.isfinite(own) else 0) + allowed
    return "" if found <= bound else f"its error is {found:.1e}, but must be at most {bound:.1e}"
