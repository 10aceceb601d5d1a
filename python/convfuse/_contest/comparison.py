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
    """The largest of |result - expected| / (|expected| + rms(expected) + floor). A misplaced NaN makes it infinite."""
    if result.shape != expected.shape:
        return math.inf
    result, expected = torch.atleast_1d(result, expected)
    count, axis = math.ceil(expected.numel() / _PIECE), expected.shape.index(max(expected.shape))
    pieces = list(zip(result.chunk(count, axis), expected.chunk(count, axis), strict=True))
    energy = torch.stack([wanted.double().nan_to_num(0, 0, 0).square().sum() for _, wanted in pieces]).sum()
    typical = math.sqrt(float(energy) / expected.numel()) + floor

    def worst(got: Tensor, wanted: Tensor) -> Tensor:
        ratios = (got - wanted).abs_().div_(wanted.abs().add_(typical)).nan_to_num_(math.inf, math.inf)
        return ratios.masked_fill_((got == wanted) | (got.isnan() & wanted.isnan()), 0).max()

    return float(torch.stack([worst(*piece) for piece in pieces]).max())


def in_float64(function: Callable[[Sequence[Any]], Tensor], values: Sequence[Any]) -> Tensor:
    return function([value.double() if isinstance(value, Tensor) else value for value in values])


def fault(result: Tensor, pytorch: Callable[[Sequence[Any]], Tensor], stand_ins: Sequence[Any], floor: float) -> str:
    """What is wrong with our result; empty if nothing is. Where PyTorch's differs, float64 decides between them."""
    theirs = pytorch(stand_ins)
    if error(result, theirs) <= _BOUND:
        return ""
    exact = in_float64(pytorch, stand_ins)
    found, own = error(result, exact, floor), error(theirs, exact, floor)
    bound = max(_BOUND, _SLACK * own if math.isfinite(own) else 0)
    return "" if found <= bound else f"its error is {found:.1e}, but must be at most {bound:.1e}"
