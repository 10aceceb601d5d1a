"""Each step of a case as a stock module, spelled as a model's author would."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Sequence
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from convfuse._bench.steps import POOLS, REDUCTIONS, WITH_VALUE, Step
from convfuse._vocabulary.operations import FUNCTIONS


def _gate(y: Tensor) -> Tensor:
    first, second = y.chunk(2, 1)
    return torch.tanh(first) * torch.sigmoid(second)


_WITH_VALUE: dict[str, Callable[[Tensor, float], Tensor]] = {
    "div": operator.truediv,
    "min": lambda y, value: y.clamp(max=value),
    "max": lambda y, value: y.clamp(min=value),
}


class _Function(nn.Module):
    def __init__(self, function: Callable[..., Tensor], *args: Any) -> None:
        super().__init__()
        self.function, self.args = function, args

    def forward(self, y: Tensor) -> Tensor:
        return self.function(y, *self.args)


class WithInput(nn.Module):
    """A step that reads the case's other input of this index."""

    def __init__(self, op: str, index: int) -> None:
        super().__init__()
        self.op, self.index = op, index

    def forward(self, y: Tensor, other: Tensor) -> Tensor:
        if self.op == "cat":
            return torch.cat([y, other], 1)
        return y * other if self.op == "scale" else y + other


class _Snake(nn.Module):
    def __init__(self, channels: int, rank: int) -> None:
        super().__init__()
        self.alpha = nn.Parameter(torch.rand(channels, *[1] * rank) + 0.5)

    def forward(self, y: Tensor) -> Tensor:
        return y + torch.sin(self.alpha * y).pow(2) / self.alpha


class _OverChannels(nn.Module):
    """A normalisation of the last axis, applied to the channels."""

    def __init__(self, norm: nn.Module, rank: int) -> None:
        super().__init__()
        self.norm = norm
        self.there, self.back = (0, *range(2, rank + 2), 1), (0, rank + 1, *range(1, rank + 1))

    def forward(self, y: Tensor) -> Any:
        return self.norm(y.permute(self.there)).permute(self.back)


class _AlwaysTraining(nn.Sequential):
    def train(self, mode: bool = True) -> _AlwaysTraining:
        return super().train(True)


def module_of(step: Step, shape: Sequence[int], rank: int) -> nn.Module:
    """For a step that reads nothing but a value of this shape."""
    op, channels = step.op, shape[-rank - 1]
    if op.endswith("_norm"):
        return _norm(step, shape, rank)
    if op in POOLS:
        own = {"dilation": step.dilation} if op == "max_pool" else {"count_include_pad": step.count_include_pad}
        kind = getattr(nn, f"{op[:3].title()}Pool{rank}d")
        pool: nn.Module = kind(step.kernel, step.stride, step.padding, ceil_mode=step.ceil_mode, **own)
        return pool
    if op in WITH_VALUE:
        return _Function(_WITH_VALUE.get(op) or getattr(operator, op), step.value)
    if op in REDUCTIONS:
        axes = step.dim or tuple(range(len(shape) - rank - 1, len(shape)))
        return _Function(getattr(torch, op), axes, bool(step.dim))
    if op in (*FUNCTIONS, "softmax", "log_softmax"):
        return _Function(getattr(torch, op), *step.dim)
    others: dict[str, Callable[[], nn.Module]] = {
        "snake": functools.partial(_Snake, channels, rank),
        "glu": functools.partial(nn.GLU, 1),
        "gate": functools.partial(_Function, _gate),
        "narrow": functools.partial(_Function, torch.narrow, *step.dim, step.start, step.length),
        "pixel_shuffle": functools.partial(nn.PixelShuffle, step.factor),
        "interpolate": functools.partial(nn.Upsample, scale_factor=step.factor),
        "pad": functools.partial(_Function, F.pad, step.pad, step.mode),
    }
    return others[op]() if op in others else _Function(getattr(F, op))


def _norm(step: Step, shape: Sequence[int], rank: int) -> nn.Module:
    channels = shape[-rank - 1]
    norm: nn.Module
    if step.op == "group_norm":
        return nn.GroupNorm(step.groups, channels)
    if step.op in ("layer_norm", "rms_norm"):
        norm = (nn.LayerNorm if step.op == "layer_norm" else nn.RMSNorm)(shape[step.dim[0]], eps=1e-5)
        return _OverChannels(norm, rank) if step.dim == (1,) else norm
    norm = getattr(nn, f"{'BatchNorm' if step.op == 'batch_norm' else 'InstanceNorm'}{rank}d")(channels, affine=True)
    return _AlwaysTraining(norm) if step.training else norm
