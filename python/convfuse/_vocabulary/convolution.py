"""A convolution's parameters: how they are read from PyTorch's arguments, and what they mean."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from convfuse._errors import ArgumentError, ArgumentTypeError

Sizes = tuple[int, ...]

# PyTorch's six functions, by spatial rank and whether they are transposed.
STOCK = {
    (rank, transposed): getattr(torch, f"conv{'_transpose' * transposed}{rank}d")
    for rank in (1, 2, 3)
    for transposed in (False, True)
}
KINDS = {function: kind for kind, function in STOCK.items()}


class Convolution(NamedTuple):
    transposed: bool
    stride: Sizes
    padding: Sizes | str  # or "same"
    dilation: Sizes
    output_padding: Sizes
    groups: int
    pad: Sizes = ()  # more padding, which may be uneven, in the order of `torch.nn.functional.pad`

    @property
    def rank(self) -> int:
        return len(self.stride)

    def margins(self, kernel: Sequence[int]) -> tuple[Sizes, Sizes]:
        """All of the padding before and after each spatial axis."""
        if isinstance(self.padding, str):
            totals = [dilation * (size - 1) for dilation, size in zip(self.dilation, kernel, strict=True)]
            before, after = [total // 2 for total in totals], [total - total // 2 for total in totals]
        else:
            before, after = list(self.padding), list(self.padding)
        for axis in range(len(self.pad) // 2):
            before[-1 - axis] += self.pad[2 * axis]
            after[-1 - axis] += self.pad[2 * axis + 1]
        return tuple(before), tuple(after)

    def output_shape(self, input: Sequence[int], weight: Sequence[int]) -> Sizes:
        """For shapes that are valid; they may be symbolic."""
        shape = [*input[: -self.rank - 1], weight[1] * self.groups if self.transposed else weight[0]]
        for axis, (before, after) in enumerate(zip(*self.margins(weight[2:]), strict=True)):
            size, stride = input[axis - self.rank], self.stride[axis]
            span = self.dilation[axis] * (weight[axis + 2] - 1) + 1
            if self.transposed:
                shape.append((size - 1) * stride + span + self.output_padding[axis] - before - after)
            else:
                shape.append((size + before + after - span) // stride + 1)
        return tuple(shape)

    def in_pytorch(self, input: Tensor, weight: Tensor, bias: Tensor | None) -> Any:
        function = STOCK[self.rank, self.transposed]
        if self.transposed:
            geometry = (self.stride, self.padding, self.output_padding, self.groups, self.dilation)
            result = function(input, weight, bias, *geometry)
            return torch.nn.functional.pad(result, [-margin for margin in self.pad]) if self.pad else result
        if self.pad:
            input = torch.nn.functional.pad(input, self.pad)
        return function(input, weight, bias, self.stride, self.padding, self.dilation, self.groups)


def bind(function: Any, args: Any, kwargs: Any) -> tuple[tuple[Any, Any, Any], tuple[Any, ...]]:
    """Sorts the arguments of one of PyTorch's functions into its three tensors and the arguments of `parse`."""
    rank, transposed = KINDS[function]
    tensors, parameters = (_bind_transposed if transposed else _bind_forward)(*args, **(kwargs or {}))
    return tensors, (rank, transposed, *parameters)


def _bind_forward(
    input: Any, weight: Any, bias: Any = None, stride: Any = 1, padding: Any = 0, dilation: Any = 1, groups: Any = 1
) -> tuple[Any, Any]:
    return (input, weight, bias), (stride, padding, dilation, 0, groups)


def _bind_transposed(
    input: Any,
    weight: Any,
    bias: Any = None,
    stride: Any = 1,
    padding: Any = 0,
    output_padding: Any = 0,
    groups: Any = 1,
    dilation: Any = 1,
) -> tuple[Any, Any]:
    return (input, weight, bias), (stride, padding, dilation, output_padding, groups)


def parse(
    rank: int, transposed: bool, stride: Any, padding: Any, dilation: Any, output_padding: Any, groups: Any
) -> Convolution:
    """Checks the form of each argument. Their ranges are checked with the shapes, when a plan is made."""
    stride = per_axis(stride, "stride", rank)
    if not isinstance(padding, str):
        padding = per_axis(padding, "padding", rank)
    elif transposed or padding not in ("same", "valid"):
        rule = "integers for a transposed convolution" if transposed else "'same', 'valid' or integers"
        raise ArgumentError(f"padding is {padding!r}, but must be {rule}")
    elif padding == "valid":
        padding = (0,) * rank
    elif stride != (1,) * rank:
        raise ArgumentError(f"stride is {stride}, but must be 1 with padding='same'")
    dilation, output_padding = per_axis(dilation, "dilation", rank), per_axis(output_padding, "output_padding", rank)
    return Convolution(transposed, stride, padding, dilation, output_padding, integer(groups, "groups"))


def integer(value: Any, name: str) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise ArgumentTypeError(f"{name} is {value!r}, but must be an integer") from None
    if abs(number) > 1 << 56:
        raise ArgumentError(f"{name} is {number}, but must be at most 2^56 in size")
    return number


def per_axis(value: Any, name: str, rank: int) -> Sizes:
    if not isinstance(value, (tuple, list)):
        return (integer(value, name),) * rank
    if len(value) != rank and len(value) != 1:
        raise ArgumentError(f"{name} is {value!r}, but must be one integer, or one for each of the {rank} axes")
    return tuple(integer(item, f"{name}[{axis}]") for axis, item in enumerate(value)) * (rank // len(value))
