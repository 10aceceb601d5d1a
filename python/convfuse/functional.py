"""The six convolutions of `torch.nn.functional`, with the same arguments and fused steps in front and after.

    y = convfuse.functional.conv2d(x, weight, prologue=[("cat", skip, 1)], epilogue=["relu", ("max_pool2d", 2)])

Each step is the name of a PyTorch function, or a tuple of that name and the function's arguments after the first.
docs/python-api.md lists them. `direct_only=True` rules out transform algorithms such as Winograd's. Calls that convfuse
has no kernel for (float64, for example) go to PyTorch, and `strict=True` makes them an error.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from torch import Tensor

from convfuse._functional.calls import convolve as _convolve

__all__ = ["conv1d", "conv2d", "conv3d", "conv_transpose1d", "conv_transpose2d", "conv_transpose3d"]

_Sizes = int | Sequence[int]
_Steps = str | Sequence[Any] | None


def _forward(rank: int) -> Callable[..., Tensor]:
    def convolution(
        input: Tensor,
        weight: Tensor,
        bias: Tensor | None = None,
        stride: _Sizes = 1,
        padding: _Sizes | str = 0,
        dilation: _Sizes = 1,
        groups: int = 1,
        *,
        prologue: _Steps = None,
        epilogue: _Steps = None,
        direct_only: bool = False,
        strict: bool = False,
    ) -> Tensor:
        parameters = (rank, False, stride, padding, dilation, 0, groups)
        result: Tensor = _convolve((input, weight, bias), parameters, prologue, epilogue, (False, strict, direct_only))
        return result

    return _named(convolution, f"conv{rank}d")


def _transposed(rank: int) -> Callable[..., Tensor]:
    def convolution(
        input: Tensor,
        weight: Tensor,
        bias: Tensor | None = None,
        stride: _Sizes = 1,
        padding: _Sizes = 0,
        output_padding: _Sizes = 0,
        groups: int = 1,
        dilation: _Sizes = 1,
        *,
        prologue: _Steps = None,
        epilogue: _Steps = None,
        direct_only: bool = False,
        strict: bool = False,
    ) -> Tensor:
        parameters = (rank, True, stride, padding, dilation, output_padding, groups)
        result: Tensor = _convolve((input, weight, bias), parameters, prologue, epilogue, (False, strict, direct_only))
        return result

    return _named(convolution, f"conv_transpose{rank}d")


def _named(function: Callable[..., Tensor], name: str) -> Callable[..., Tensor]:
    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"`torch.nn.functional.{name}`, fused with the steps of `prologue` and `epilogue`."
    return function


conv1d = _forward(1)
conv2d = _forward(2)
conv3d = _forward(3)
conv_transpose1d = _transposed(1)
conv_transpose2d = _transposed(2)
conv_transpose3d = _transposed(3)
