"""PyTorch's rules for a result's strides. Code after a convolution may rely on them, as `view` does."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import NamedTuple, cast

import torch
from torch import Tensor

from convfuse import _internals
from convfuse._launch import dtypes
from convfuse._launch.subclasses import is_symbolic
from convfuse._vocabulary.convolution import Convolution, Sizes

CHANNELS_LAST = {4: torch.channels_last, 5: torch.channels_last_3d}  # by a tensor's number of axes

_group_norm_keeps: dict[tuple[str, int], bool] = {}  # by the type of device and the number of axes


class Strided(NamedTuple):
    shape: Sizes
    strides: Sizes


SCALAR = Strided((), ())


def of(tensor: Tensor) -> Strided:
    return Strided(tensor.shape, tensor.stride())


def _inner_first(rank: int, channels_last: bool) -> list[int]:
    return [1, *range(rank - 1, 1, -1), 0] if channels_last else list(range(rank - 1, -1, -1))


def has_channels_last_order(shape: Sizes, strides: Sizes) -> bool:
    """Whether the strides are ordered as channels_last's are. Where both formats fit, the usual one wins."""
    if len(shape) not in CHANNELS_LAST or strides[1] == 0:
        return False
    extent = strides[1]
    for axis in _inner_first(len(shape), True):
        if shape[axis] == 0 or strides[axis] < extent or (axis == 0 and extent == strides[1]):
            return False
        extent = strides[axis] * shape[axis]
    return True


def is_row_channels_last(layout: Strided) -> bool:
    """The same for a 1D tensor, which PyTorch convolves and pools as an image with one row."""
    if len(layout.shape) != 3:
        return False
    (batch, channels, size), (first, second, third) = layout
    return has_channels_last_order((batch, channels, 1, size), (first, second, size * third, third))


def _strides_in_order(shape: Sequence[int], inner_first: Sequence[int]) -> Sizes:
    strides, extent = [0] * len(shape), 1
    for axis in inner_first:
        size, strides[axis] = shape[axis], extent
        extent = extent * ((size or 1) if type(size) is int else cast(int, torch.sym_max(size, 1)))
    return tuple(strides)


def dense_strides(shape: Sequence[int], channels_last: bool) -> Sizes:
    return _strides_in_order(shape, _inner_first(len(shape), channels_last))


def is_same_memory(shape: Sizes, first: Sizes, second: Sizes) -> bool:
    """The stride of an axis of size 1 moves no element."""
    return all(size == 1 or one == other for size, one, other in zip(shape, first, second, strict=True))


def is_in_format(layout: Strided, channels_last: bool) -> bool:
    return is_same_memory(*layout, dense_strides(layout.shape, channels_last))


def is_contiguous(layout: Strided) -> bool:
    return is_in_format(layout, False)


def _is_dense(layout: Strided) -> bool:
    order = sorted(range(len(layout.shape)), key=layout.strides.__getitem__)
    return is_same_memory(*layout, _strides_in_order(layout.shape, order))


def preserved_strides(layout: Strided) -> Sizes:
    """Those of `torch.empty_like`."""
    return layout.strides if _is_dense(layout) else _sorted_strides(layout.shape, [layout])


def elementwise_strides(shape: Sizes, operands: Sequence[Strided]) -> Sizes:
    if all(operand.shape == shape for operand in operands):
        for channels_last in (False, True)[: 1 + (len(shape) == 4)]:
            if all(is_in_format(operand, channels_last) for operand in operands):
                return dense_strides(shape, channels_last)
        if all(operand.strides == operands[0].strides for operand in operands) and _is_dense(operands[0]):
            return operands[0].strides
    return _sorted_strides(shape, operands)


def _sorted_strides(shape: Sizes, operands: Sequence[Strided]) -> Sizes:
    """For each pair of axes, the first operand that moves along both says which is the inner one."""
    broadcast = [
        [0 if -axis > len(own) or own[axis] != shape[axis] else strides[axis] for axis in range(-len(shape), 0)]
        for own, strides in operands
    ]

    def is_outer(axis: int, other: int) -> bool | None:
        for strides in broadcast:
            if strides[axis] != 0 and strides[other] != 0:
                if strides[axis] != strides[other]:
                    return bool(strides[axis] > strides[other])
                if shape[axis] > shape[other]:
                    return True
        return None

    order = _inner_first(len(shape), False)
    for moving in range(1, len(order)):  # the answers need not be consistent, so it takes this very insertion sort
        for place in reversed(range(moving)):
            outer = is_outer(order[place], order[moving])
            if outer:
                order[place], order[moving], moving = order[moving], order[place], place
            elif outer is not None:
                break
    return _strides_in_order(shape, order)


def suggests_channels_last(convolution: Convolution, input: Strided, weight: Strided) -> bool:
    shape, strides = input
    if len(shape) == convolution.rank + 1:
        shape, strides = (1, *shape), (shape[0] * strides[0], *strides)
    input = Strided(shape, strides)
    if convolution.rank == 1:  # PyTorch makes the input contiguous, which leaves the stride of a lone channel
        return (is_contiguous(input) and is_row_channels_last(input)) or is_row_channels_last(weight)
    return has_channels_last_order(*input) or has_channels_last_order(*weight)


def as_factor(layout: Strided, own: torch.dtype, dtype: torch.dtype) -> Strided:
    """Of a tensor once autocast has converted it for a convolution in `dtype`."""
    return layout if own is dtype else Strided(layout.shape, preserved_strides(layout))


def convolution_is_channels_last(convolution: Convolution, input: Tensor, weight: Tensor) -> bool:
    dtype = dtypes.of_convolution(input)
    factors = [as_factor(of(each), each.dtype, dtype) for each in (input, weight)]
    on_cpu = input.is_cpu and not is_symbolic(input) and not is_symbolic(weight)
    return factors_give_channels_last(convolution, factors, dtype, on_cpu)


def factors_give_channels_last(
    convolution: Convolution, factors: Sequence[Strided], dtype: torch.dtype, on_cpu: bool
) -> bool:
    """If the input or the weight is, unless PyTorch would take one of its kernels that ignore the format."""
    if not suggests_channels_last(convolution, *factors):
        return False
    if not on_cpu or convolution.rank != 3:
        return True
    input, weight = (torch.empty_strided(*each, dtype=dtype, device="cpu") for each in factors)  # never touched
    sample = input if input.dim() == convolution.rank + 2 else input.unsqueeze(0)
    geometry = (convolution.stride, convolution.margins(weight.shape[2:])[0], convolution.dilation)
    backend = _internals.select_conv_backend(
        sample, weight, None, *geometry, convolution.transposed, convolution.output_padding, convolution.groups
    )
    return bool(_internals.conv_memory_format(sample, weight, backend) != torch.contiguous_format)


def group_norm_keeps_format(input: Tensor, axes: int) -> bool:
    """On the CPU it does. On a GPU that depends on PyTorch's version, which is asked once with a tiny tensor."""
    key = (input.device.type, axes)
    if input.is_cpu or (key in _group_norm_keeps and not is_symbolic(input)):
        return _group_norm_keeps.get(key, True)
    with torch.no_grad(), _internals.without_torch_function():
        probe = input.new_zeros((2,) * axes).contiguous(memory_format=CHANNELS_LAST[axes])
        keeps = not torch.group_norm(probe, 1).is_contiguous()
    return keeps if is_symbolic(input) else _group_norm_keeps.setdefault(key, keeps)


@functools.cache
def keeps_format(device: torch.device, axes: int, operation: Callable[[Tensor], Tensor]) -> bool:
    """Whether an operation gives a channels-last result for such an input. PyTorch is asked with a tiny tensor."""
    with torch.no_grad(), _internals.without_torch_function():
        probe = torch.zeros((2, 8, *[4] * (axes - 2)), dtype=torch.float32, device=device)
        return not operation(probe.contiguous(memory_format=CHANNELS_LAST[axes])).is_contiguous()
