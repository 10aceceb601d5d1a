"""The derivatives of a convolution."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Protocol

import torch
from torch import Tensor

from convfuse import _internals
from convfuse._autograd import engine, weights
from convfuse._launch import layout
from convfuse._settings import Settings
from convfuse._vocabulary.convolution import Convolution, Sizes
from convfuse._vocabulary.steps import Step


class Site(Protocol):
    convolution: Convolution
    steps: tuple[Step, ...]
    settings: Settings
    recipe: Any

    def __call__(self, *values: Any) -> Any: ...

    def variant(self, convolution: Convolution, chain: tuple[Step, ...] = ()) -> Site: ...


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


def of_weight(
    site: Site, input: Tensor, weight: Tensor, gradient: Tensor, strides: Sizes, bias: bool
) -> Sequence[Tensor]:
    """The weight's gradient, with these strides on the CPU. The bias's follows if it is wanted, and comes for free."""
    if not weights.can_run(input, gradient):
        return [_of_weight_in_pytorch(site.convolution, input, weight, gradient)]
    strided = layout.Strided(weight.shape, strides)
    if torch.is_grad_enabled() and (input.requires_grad or gradient.requires_grad):
        return [_WeightGradient.apply(site, strided, input, gradient)]
    return weights.gradients(site.convolution, input, gradient, strided, site.settings.direct_only, bias)


class _WeightGradient(torch.autograd.Function):
    """It is linear in both of its tensors, and its derivatives are the convolution and that one's input gradient."""

    @staticmethod
    def forward(ctx: Any, site: Site, weight: layout.Strided, input: Tensor, gradient: Tensor) -> Tensor:
        ctx.site = site
        ctx.save_for_backward(input, gradient)
        ctx.set_materialize_grads(False)
        return weights.gradients(site.convolution, input, gradient, weight, site.settings.direct_only, False)[0]

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor | None) -> tuple[Tensor | None, ...]:
        (weight,), site, (input, gradient) = gradients, ctx.site, ctx.saved_tensors
        found: list[Tensor | None] = [None] * 4
        asked = [node is not None and engine.will_run(node) for node, _ in ctx.next_functions]
        with torch.autocast("cpu", enabled=False):
            if weight is not None and asked[0]:
                last = layout.has_channels_last_order(input.shape, input.stride())
                found[2] = of_input(site.convolution, input.shape, last, weight, gradient.float(), site.variant)
            if weight is not None and asked[1]:
                found[3] = site.variant(site.convolution)(input.float(), weight, None)
        return tuple(found)


def _of_weight_in_pytorch(convolution: Convolution, input: Tensor, weight: Tensor, gradient: Tensor) -> Tensor:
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
