"""The derivatives of a convolution."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from convfuse import _internals
from convfuse._launch import layout
from convfuse._vocabulary.convolution import Convolution, Sizes
from convfuse._vocabulary.steps import Step


def _as_padding(before: Sizes, after: Sizes) -> Sizes:
    return tuple(margin for pair in zip(before[::-1], after[::-1], strict=True) for margin in pair)


def of_input(
    convolution: Convolution,
    shape: Sequence[int],
    channels_last: bool,
    weight: Tensor,
    gradient: Tensor,
    site: Callable[[Convolution, tuple[Step, ...]], Callable[..., Tensor]],
) -> Tensor:
    """The same convolution the other way round. As in PyTorch, the layout does not follow the gradient's."""
    rank = convolution.rank
    zeros = (0,) * rank
    before, after = convolution.margins(weight.shape[2:])
    reverse = convolution._replace(
        transposed=not convolution.transposed, padding=zeros, output_padding=zeros, pad=_as_padding(before, after)
    )
    sizes, reached = shape[-rank:], reverse.output_shape(gradient.shape, weight.shape)[-rank:]
    if reverse.transposed:  # the last inputs may lie past the last stride
        reverse = reverse._replace(output_padding=tuple(int(a - b) for a, b in zip(sizes, reached, strict=True)))
    result = site(reverse, () if channels_last else (Step("contiguous"),))(gradient, weight, None)
    for axis, size in enumerate(sizes, -rank):
        if result.shape[axis] != size:  # an output_padding of a whole stride or more
            result = result.narrow(axis, 0, size)
    if not channels_last or rank == 1 or len(shape) != weight.dim() or not _internals.has_storage(result):
        return result.contiguous()
    return result.contiguous(memory_format=layout.CHANNELS_LAST[weight.dim()])


def of_weight(convolution: Convolution, input: Tensor, weight: Tensor, gradient: Tensor) -> Tensor:
    """PyTorch's."""
    if input.dim() < weight.dim():
        input, gradient = input.unsqueeze(0), gradient.unsqueeze(0)
    before, after = convolution.margins(weight.shape[2:])
    if before != after and convolution.transposed:
        gradient = torch.nn.functional.pad(gradient, _as_padding(before, after))
    elif before != after:
        input = torch.nn.functional.pad(input, _as_padding(before, after))
    padding = before if before == after else (0,) * convolution.rank
    geometry = (convolution.stride, padding, convolution.dilation, convolution.transposed, convolution.output_padding)
    result: Tensor = torch.ops.aten.convolution_backward(
        gradient, input, weight, None, *geometry, convolution.groups, (False, True, False)
    )[1]
    return result


def of_bias(convolution: Convolution, gradient: Tensor) -> Tensor:
    return gradient.sum([axis for axis in range(-gradient.dim(), 0) if axis != -convolution.rank - 1])
