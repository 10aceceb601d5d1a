"""Builds a case's stock PyTorch module and its inputs, from PyTorch's global random generator.

Parameters are random and inputs are signed. With PyTorch's defaults and uniform input some layers are nearly
constant (a GroupNorm and then a mean is zero for every input), and a wrong kernel would pass.
"""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

from convfuse import _internals
from convfuse._bench.cases import Case, Step

CHANNELS_LAST = {4: torch.channels_last, 5: torch.channels_last_3d}  # by a tensor's number of axes

_WITH_VALUE: dict[str, Callable[[Tensor, float], Tensor]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.truediv,
    "min": lambda y, value: y.clamp(max=value),
    "max": lambda y, value: y.clamp(min=value),
}
_NORMS = (_internals.BATCH_AND_INSTANCE_NORMS, nn.GroupNorm, nn.LayerNorm)


class Layer(nn.Module):
    """`conv` and the case's steps, in plain PyTorch."""

    def __init__(self, case: Case) -> None:
        super().__init__()
        options: dict[str, Any] = {"output_padding": case.output_padding} if case.transposed else {}
        options.update(stride=case.stride, padding=case.padding, dilation=case.dilation, groups=case.groups)
        kind = getattr(nn, f"Conv{'Transpose' * case.transposed}{case.rank}d")
        self.conv = kind(case.in_channels, case.out_channels, case.kernel, bias=case.bias, **options)
        self.norms = nn.ModuleDict(
            {str(index): _norm(case, step) for index, step in enumerate(case.then) if step.op.endswith("_norm")}
        )
        self.steps = case.then
        self.sample_axes = tuple(range(case.batched, len(case.x)))

    def forward(self, x: Tensor) -> Tensor:
        return self.apply_steps(self.conv(x), None)

    def apply_steps(self, y: Tensor, residual: Tensor | None) -> Tensor:
        for index, step in enumerate(self.steps):
            if step.op in _WITH_VALUE:
                y = _WITH_VALUE[step.op](y, step.value)
            elif step.op.endswith("_norm"):
                y = self.norms[str(index)](y)
            elif step.op == "residual":
                y = operator.add(y, residual)
            elif step.op == "mean":
                y = y.mean(self.sample_axes)
            else:
                y = getattr(nn.functional, step.op)(y)
        return y


class ResidualLayer(Layer):
    def forward(self, x: Tensor, residual: Tensor) -> Tensor:  # type: ignore[override]
        return self.apply_steps(self.conv(x), residual)


def _norm(case: Case, step: Step) -> nn.Module:
    if step.op == "group_norm":
        return nn.GroupNorm(step.groups, case.out_channels)
    kind = "BatchNorm" if step.op == "batch_norm" else "InstanceNorm"
    norm: nn.Module = getattr(nn, f"{kind}{case.rank}d")(case.out_channels, affine=True)
    return norm


@torch.no_grad()
def randomize_default_norms(model: nn.Module) -> None:
    """Replaces the ones and zeros of freshly built normalisation layers. Trained values stay."""
    for module in model.modules():
        if isinstance(module, _NORMS):
            for name, default, low, high in (
                ("weight", 1, -0.5, 2.0),
                ("bias", 0, -0.5, 0.5),
                ("running_mean", 0, -0.5, 0.5),
                ("running_var", 1, 0.5, 2.0),
            ):
                values = getattr(module, name, None)
                if values is not None and not values.is_meta and bool((values == default).all()):
                    values.uniform_(low, high)


@torch.no_grad()
def build_layer(case: Case) -> Layer:
    """The case's module in eval mode, scaled so that the convolution's values are near 1."""
    layer = ResidualLayer(case) if any(step.op == "residual" for step in case.then) else Layer(case)
    products = max(1, case.in_channels // case.groups * math.prod(case.kernel))
    nn.init.normal_(layer.conv.weight, std=products**-0.5)
    if case.bias:
        nn.init.normal_(layer.conv.bias, mean=case.bias_offset, std=0.3)
    randomize_default_norms(layer)
    if case.layout == "channels_last":
        layer.conv.to(memory_format=CHANNELS_LAST[len(case.x)])
    return layer.eval()


def fill_signed(x: Tensor) -> Tensor:
    """Normal values around a mean of its own for each sample, so that samples still differ after a reduction."""
    means = torch.empty(x.shape[:1] + (1,) * (x.dim() - 1), dtype=x.dtype, device=x.device).uniform_(-0.5, 0.5)
    return x.normal_().add_(means)


def build_inputs(case: Case, device: torch.device | str = "cpu") -> list[Tensor]:
    """The arguments of the case's module: the input in the case's layout, and the residual if it has one."""
    layout = CHANNELS_LAST[len(case.x)] if case.layout == "channels_last" else torch.contiguous_format
    empty = functools.partial(torch.empty, device=device, memory_format=layout)
    if case.layout == "sliced":
        inputs = [fill_signed(empty((*case.x[:-1], 2 * case.x[-1] + 1)))[..., 1::2]]
    elif case.layout == "permuted":
        axis = -case.rank - 1  # of the channels, which change places with the next
        stored = torch.empty(case.x, device="meta").transpose(axis, axis + 1).shape
        inputs = [fill_signed(empty(stored)).transpose(axis, axis + 1)]
    else:
        inputs = [fill_signed(empty(case.x))]
    if any(step.op == "residual" for step in case.then):
        with torch.device("meta"):
            shape = Layer(case).conv(torch.empty(case.x)).shape
        inputs.append(empty(shape).normal_())
    return inputs
