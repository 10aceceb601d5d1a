"""Derivatives of a site. They are made of differentiable calls, so derivatives of any order follow.

The forward pass is fused with gradients on too, and keeps no intermediate value: the backward pass computes the
convolution again and differentiates the steps in PyTorch. Additions and a last ReLU need neither.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import torch
from torch import Tensor

from convfuse._run import steps
from convfuse._run.convolution import Convolution, Sizes

if TYPE_CHECKING:
    from convfuse._run.site import Site


class Recipe(NamedTuple):
    """What the backward pass of a site needs."""

    recomputes: bool
    relu: bool  # if it does not: whether the result went through a ReLU
    # The values that we keep and PyTorch would not, by index. They are copied, because the model may overwrite them.
    exposed: tuple[int, ...]


def recipe(convolution: Convolution, chain: Sequence[steps.Step]) -> Recipe:
    others = [step.op for step in chain if step.op not in ("add", "radd", "add_") and step.op not in steps.ALIASING]
    relu = others == ["relu"] and chain[-1].op == "relu"
    recomputes = bool(others) and not relu
    operands = [step.args[0] for step in chain if recomputes and step.op in steps.ADDITIVE]
    padded = (0,) if convolution.pad and not convolution.transposed else ()
    return Recipe(recomputes, relu, padded + tuple(slot.index for slot in operands if isinstance(slot, steps.Slot)))


class _Convolution(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, call: tuple[Site, Any, list[Any]], *values: Any) -> Any:
        site, launch, addresses = call
        output = launch(values, addresses)
        save(ctx, site, values, output)
        return output

    @staticmethod
    def backward(ctx: Any, *gradient: Tensor) -> tuple[Tensor | None, ...]:
        return None, *backward(ctx, ctx.needs_input_grad[1:], gradient[0])


# Function.apply itself only prepares for torch.func, whose tensors never get this far, and takes microseconds.
_apply = super(torch.autograd.Function, _Convolution).apply


def track(site: Site, launch: Any, values: Sequence[Any], addresses: list[Any]) -> Any:
    """Runs the launch as a node of PyTorch's autograd graph. It reads the originals of any copies, by address."""
    return _apply((site, launch, addresses), *(protected(site, values) if site.recipe.exposed else values))


def protected(site: Site, values: Sequence[Any]) -> list[Any]:
    copies = list(values)
    for index in site.recipe.exposed:
        if isinstance(values[index], Tensor) and not isinstance(values[index], torch.nn.Parameter):
            copies[index] = values[index].clone()
    return copies


def save(ctx: Any, site: Site, values: Sequence[Any], output: Tensor) -> None:
    ctx.site = site
    if site.recipe.recomputes:
        ctx.numbers = [None if isinstance(value, Tensor) else value for value in values]
        ctx.save_for_backward(*[value if isinstance(value, Tensor) else None for value in values])
    else:
        ctx.operand_shapes = values[3:] and [getattr(value, "shape", None) for value in values[3:]]
        ctx.save_for_backward(values[0], values[1], output if site.recipe.relu else None)


def backward(ctx: Any, needed: Sequence[bool], gradient: Tensor) -> list[Tensor | None]:
    """A gradient, or None, for each of the site's values."""
    site, saved = ctx.site, ctx.saved_tensors
    with torch.autocast(gradient.device.type, enabled=False):  # the forward pass ran without it
        if site.recipe.recomputes:
            values = [number if tensor is None else tensor for tensor, number in zip(saved, ctx.numbers, strict=True)]
            return _through_steps(site, values, needed, gradient)
        input, weight, output = saved
        if output is not None:
            gradient = torch.ops.aten.threshold_backward(gradient, output, 0)
        others = [axis for axis in range(-gradient.dim(), 0) if axis != -site.convolution.rank - 1]
        operands = zip(ctx.operand_shapes, needed[3:], strict=True)
        return [
            _of_input(site, input, weight, gradient) if needed[0] else None,
            _of_weight(site.convolution, input, weight, gradient) if needed[1] else None,
            gradient.sum(others) if needed[2] else None,
            *(gradient.sum_to_size(shape) if need else None for shape, need in operands),
        ]


def _through_steps(site: Site, values: list[Any], needed: Sequence[bool], gradient: Tensor) -> list[Tensor | None]:
    again = torch.is_grad_enabled()  # the result will itself be differentiated
    with torch.enable_grad():
        for index, value in enumerate(values):
            if needed[index]:  # a node of its own, even where one tensor fills two places
                values[index] = value.view_as(value) if again else value.detach().requires_grad_()
            elif isinstance(value, Tensor):
                values[index] = value.detach()
        result = steps.apply(site.steps, site.variant(site.convolution)(*values[:3]), values)
    wanted = [value for value, need in zip(values, needed, strict=True) if need]
    found = iter(torch.autograd.grad(result, wanted, gradient, create_graph=again, allow_unused=True))
    return [next(found) if need else None for need in needed]


def _as_padding(before: Sizes, after: Sizes) -> Sizes:
    return tuple(margin for pair in zip(before[::-1], after[::-1], strict=True) for margin in pair)


def _of_input(site: Site, input: Tensor, weight: Tensor, gradient: Tensor) -> Tensor:
    """The same convolution the other way round."""
    convolution = site.convolution
    rank = convolution.rank
    zeros = (0,) * rank
    before, after = convolution.margins(weight.shape[2:])
    reverse = convolution._replace(
        transposed=not convolution.transposed, padding=zeros, output_padding=zeros, pad=_as_padding(before, after)
    )
    sizes, reached = input.shape[-rank:], reverse.output_shape(gradient.shape, weight.shape)[-rank:]
    if reverse.transposed:  # the last inputs may lie past the last stride
        reverse = reverse._replace(output_padding=tuple(int(a - b) for a, b in zip(sizes, reached, strict=True)))
    result: Tensor = site.variant(reverse)(gradient, weight, None)
    for axis, size in enumerate(sizes, -rank):
        if result.shape[axis] != size:  # an output_padding of a whole stride or more
            result = result.narrow(axis, 0, size)
    return result


def _of_weight(convolution: Convolution, input: Tensor, weight: Tensor, gradient: Tensor) -> Tensor:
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
