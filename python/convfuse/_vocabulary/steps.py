"""The operations that may follow a convolution, each with its meaning in PyTorch.

Those meanings are what runs when a step cannot be fused, and what gradients are taken of. So operations with equal
values stay apart where their derivatives or their rounding differ: `clamp`, `hardtanh` and `min`, for example.
"""

from __future__ import annotations

import dataclasses
import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor


@dataclasses.dataclass(frozen=True)
class Slot:
    """An argument that arrives with each call, at this index of (input, weight, bias, *operands)."""

    index: int


class Step(NamedTuple):
    op: str
    args: tuple[Any, ...] = ()  # those after the value itself: constants and slots
    in_place: bool = False  # as the model wrote it, which shows only in the strides of the result

    def resolved(self, values: Sequence[Any]) -> list[Any]:
        return [values[arg.index] if isinstance(arg, Slot) else arg for arg in self.args]

    @property
    def label(self) -> str:
        """The name that `explain` shows."""
        return _LABELS.get(self.op, self.op)


def instance_norm(y: Tensor, weight: Tensor | None, bias: Tensor | None, eps: float, rank: int | None) -> Tensor:
    """What the InstanceNorm module of `rank` spatial axes does, or the function if `rank` is None."""
    if rank is None or y.dim() == rank + 2:
        return F.instance_norm(y, None, None, weight, bias, True, 0.0, eps)
    if y.dim() != rank + 1:
        raise ValueError(f"expected {rank + 1}D or {rank + 2}D input (got {y.dim()}D input)")
    return F.instance_norm(y.unsqueeze(0), None, None, weight, bias, True, 0.0, eps).squeeze(0)


def _tensor(value: Any) -> Any:
    return torch.tensor(value, dtype=torch.float64) if type(value) is float else value


def _reversed(function: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    return lambda y, other: function(other, y)


def _in_place(function: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    """Such a step keeps the value's dtype, shape and layout, whatever the operand's are."""
    return lambda y, other: function(y.clone(), other)


_ADAPTIVE_POOLS: dict[int, Callable[..., Tensor]] = {
    1: F.adaptive_avg_pool1d,
    2: F.adaptive_avg_pool2d,
    3: F.adaptive_avg_pool3d,
}

MEANINGS: dict[str, Callable[..., Any]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.truediv,
    "radd": _reversed(operator.add),
    "rsub": _reversed(operator.sub),
    "rmul": _reversed(operator.mul),
    "add_": _in_place(operator.iadd),
    "sub_": _in_place(operator.isub),
    "mul_": _in_place(operator.imul),
    "div_": _in_place(operator.itruediv),
    "min": lambda y, other: torch.min(y, _tensor(other)),
    "max": lambda y, other: torch.max(y, _tensor(other)),
    "rmin": lambda y, other: torch.min(_tensor(other), y),
    "rmax": lambda y, other: torch.max(_tensor(other), y),
    "neg": torch.neg,
    "clamp": torch.clamp,
    "hardtanh": F.hardtanh,
    "relu": torch.relu,
    "relu6": F.relu6,
    "leaky_relu": F.leaky_relu,
    "prelu": torch.prelu,
    "elu": F.elu,
    "selu": torch.selu,
    "gelu": lambda y, approximate: F.gelu(y, approximate=approximate),
    "silu": F.silu,
    "sigmoid": torch.sigmoid,
    "tanh": torch.tanh,
    "mish": F.mish,
    "hardswish": F.hardswish,
    "hardsigmoid": F.hardsigmoid,
    "times_sigmoid": lambda y: y * torch.sigmoid(y),
    "times_tanh_softplus": lambda y: y * torch.tanh(F.softplus(y)),
    "times_hardsigmoid": lambda y: y * F.hardsigmoid(y),
    "times_clamp": lambda y: y * torch.clamp((y + 3) / 6, 0, 1),
    "times_relu6": lambda y: y * F.relu6(y + 3),
    "times_relu6_sixth": lambda y: y * (F.relu6(y + 3) / 6),
    "identity": lambda y: y,
    "float": lambda y: y.float(),
    "contiguous": lambda y: y.contiguous(),
    "batch_norm": lambda y, mean, var, weight, bias, eps: F.batch_norm(y, mean, var, weight, bias, False, 0.0, eps),
    "group_norm": F.group_norm,
    "instance_norm": instance_norm,
    "mean": torch.mean,
    "sum": torch.sum,
    "global_pool": lambda y, rank: _ADAPTIVE_POOLS[rank](y, 1),
}

ALIASING = frozenset({"identity", "float", "contiguous"})  # may return the very tensor that they are given
REDUCTIONS = frozenset({"mean", "sum", "global_pool"})
# PyTorch does not keep their operands for the backward pass, so a model is free to overwrite those.
ADDITIVE = frozenset({"add", "sub", "radd", "rsub", "add_", "sub_"})
BROADCASTING = ADDITIVE | {"mul", "div", "rmul", "mul_", "div_", "min", "max", "rmin", "rmax", "clamp"}

_LABELS = {
    **{f"r{op}": op for op in ("add", "sub", "mul", "min", "max")},
    **{f"{op}_": op for op in ("add", "sub", "mul", "div")},
    **dict.fromkeys(("times_hardsigmoid", "times_clamp", "times_relu6", "times_relu6_sixth"), "hardswish"),
    "times_sigmoid": "silu",
    "times_tanh_softplus": "mish",
    "global_pool": "mean",
}


def apply(steps: Iterable[Step], y: Any, values: Sequence[Any]) -> Any:
    """Runs the steps in PyTorch."""
    for step in steps:
        y = MEANINGS[step.op](y, *step.resolved(values))
    return y


def labels(steps: Iterable[Step]) -> tuple[str, ...]:
    return tuple(step.label for step in steps if step.op not in ALIASING)
