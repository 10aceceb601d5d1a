"""Builds a case's stock PyTorch module and its inputs, from PyTorch's global random generator.

Parameters are random and inputs are signed. With PyTorch's defaults and uniform input some layers are nearly
constant (a GroupNorm and then a mean is zero for every input), and a wrong kernel would pass.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from convfuse import _internals
from convfuse._bench import meanings, shapes
from convfuse._bench.cases import Case
from convfuse._bench.steps import WITH_INPUT, Step

CHANNELS_LAST = {4: torch.channels_last, 5: torch.channels_last_3d}  # by a tensor's number of axes

_NORMS = (_internals.BATCH_AND_INSTANCE_NORMS, nn.GroupNorm, nn.LayerNorm, nn.RMSNorm)


class Layer(nn.Module):
    """`conv` and the case's steps, in plain PyTorch. It takes `x`, and then a tensor of each of `other_shapes`."""

    def __init__(self, case: Case) -> None:
        super().__init__()
        options: dict[str, Any] = {"output_padding": case.output_padding} if case.transposed else {}
        options.update(stride=case.stride, padding=case.padding, dilation=case.dilation, groups=case.groups)
        kind = getattr(nn, f"Conv{'Transpose' * case.transposed}{case.rank}d")
        channels = shapes.convolution_of(case).in_channels
        self.conv = kind(channels, case.out_channels, case.kernel, bias=case.bias, **options)
        self.other_shapes: list[tuple[int, ...]] = []
        self.before = self._modules_of(case.before, shapes.before(case), case.rank)
        self.then = self._modules_of(case.then, shapes.after(case), case.rank)

    def _modules_of(self, steps: Sequence[Step], given: Sequence[tuple[int, ...]], rank: int) -> nn.ModuleList:
        modules = nn.ModuleList()
        for step, shape in zip(steps, given, strict=False):
            if (other := shapes.of_operand(step, shape, rank)) is None:
                modules.append(meanings.module_of(step, shape, rank))
                continue
            if other not in self.other_shapes:
                self.other_shapes.append(other)
            modules.append(meanings.WithInput(step.op, self.other_shapes.index(other)))
        return modules

    def forward(self, x: Tensor, *others: Tensor) -> Tensor:
        return _apply(self.then, self.conv(_apply(self.before, x, others)), others)


def _apply(steps: nn.ModuleList, y: Tensor, others: Sequence[Tensor]) -> Tensor:
    for step in steps:
        y = step(y, others[step.index]) if isinstance(step, meanings.WithInput) else step(y)
    return y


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
    """The case's module, in eval mode unless a step says otherwise, whose convolution gives values near 1."""
    layer = Layer(case)
    products = max(1, layer.conv.in_channels // case.groups * math.prod(case.kernel))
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
    """The arguments of the case's module: the input in the case's layout, and the other tensors that its steps read."""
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
    if any(step.op in WITH_INPUT for step in (*case.before, *case.then)):
        with torch.device("meta"):
            other_shapes = Layer(case).other_shapes
        inputs += [empty(shape).normal_() for shape in other_shapes]
    return inputs
