"""Turns steps into the library's epilogue, as far as their operands' shapes and types allow.

A step that PyTorch would refuse is never fused, so that it still gets PyTorch's error. Shapes may be symbolic.
"""

from __future__ import annotations

import dataclasses
import math
import numbers
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from convfuse import _native
from convfuse._launch import layout
from convfuse._launch.subclasses import is_plain
from convfuse._vocabulary.convolution import Convolution, Sizes
from convfuse._vocabulary.steps import ALIASING, BROADCASTING, REDUCTIONS, Slot, Step

Op = _native.Op

_BINARY = {"add": Op.add, "sub": Op.subtract, "mul": Op.multiply, "div": Op.divide}
_BINARY |= {f"{name}_": op for name, op in _BINARY.items()}
_BINARY |= {"min": Op.minimum, "max": Op.maximum}
_REVERSED = {"radd": Op.add, "rsub": Op.add, "rmul": Op.multiply, "rmin": Op.minimum, "rmax": Op.maximum}
# Steps without arguments, as a list of operations and their scalars.
_FIXED: dict[str, list[tuple[Any, float]]] = {
    **{name: [(getattr(Op, name), 0.0)] for name in ("relu", "silu", "sigmoid", "tanh", "mish")},
    **{name: [(Op.hardswish, 0.0)] for name in ("hardswish", "times_hardsigmoid", "times_clamp", "times_relu6_sixth")},
    "hardsigmoid": [(Op.hardsigmoid, 0.0)],
    "times_sigmoid": [(Op.silu, 0.0)],
    "times_tanh_softplus": [(Op.mish, 0.0)],
    "times_relu6": [(Op.hardswish, 0.0), (Op.multiply, 6.0)],
    "relu6": [(Op.relu, 0.0), (Op.minimum, 6.0)],
    "selu": [(Op.elu, 1.6732632423543772), (Op.multiply, 1.0507009873554805)],
    "neg": [(Op.multiply, -1.0)],
    "identity": [],
    "float": [],
}
# Steps that keep their input's strides, or set them by a rule of their own.
_KEEPING = ALIASING | REDUCTIONS | {"hardtanh", "relu6", "prelu", "batch_norm", "group_norm", "instance_norm"}


class Operation(NamedTuple):
    """One `_native.Step`, and where its operand comes from."""

    op: Any
    operand: Slot | float = 0.0
    strides: Sizes = ()
    groups: int = 1
    epsilon: float = 0.0


@dataclasses.dataclass
class Epilogue:
    shape: Sizes  # of the result of `fused`
    channels_last: bool
    operations: list[Operation] = dataclasses.field(default_factory=list)
    reduction: tuple[bool, bool] | None = None  # the arguments of `_native.Reduction`
    fused: tuple[Step, ...] = ()
    rest: tuple[Step, ...] = ()  # for PyTorch to apply afterwards
    reason: str = ""  # why there is a rest
    strides: Sizes = ()  # PyTorch's, if known. They differ from the format's own only on axes of size 1.


class _Unfusable(Exception):
    pass


def lower(convolution: Convolution, steps: Sequence[Step], values: Sequence[Any]) -> Epilogue:
    """Fuses the longest run of `steps` that it can, from the first."""
    builder = _Builder(convolution, values)
    epilogue = builder.epilogue
    for index, step in enumerate(steps):
        count, before = len(epilogue.operations), (epilogue.channels_last, epilogue.strides)
        try:
            builder.add(step)
        except _Unfusable as refusal:
            del epilogue.operations[count:]
            (epilogue.channels_last, epilogue.strides), epilogue.reason = before, str(refusal)
            epilogue.rest += tuple(steps[index:])
            break
    return epilogue


def _require(condition: Any, reason: str) -> None:
    if not condition:
        raise _Unfusable(reason)


class _Builder:
    def __init__(self, convolution: Convolution, values: Sequence[Any]) -> None:
        input, weight = values[:2]
        self.values = values
        self.rank = convolution.rank
        self.batched = input.dim() == self.rank + 2
        self.shape = convolution.output_shape(input.shape, weight.shape)
        self.epilogue = Epilogue(self.shape, False)
        self.set_format(layout.convolution_is_channels_last(convolution, input, weight))
        # Otherwise the order of the result's axes is beyond doubt, and so most steps keep it.
        self.ambiguous = 1 in self.shape[self.batched :] and 0 not in self.shape
        self.channels = self.shape[-self.rank - 1]
        self.pixels = math.prod(self.shape[-self.rank :])

    def format_strides(self, channels_last: bool) -> Sizes:
        if self.batched:
            return layout.dense_strides(self.shape, channels_last)
        return layout.dense_strides((1, *self.shape), channels_last)[1:]

    def set_format(self, channels_last: bool) -> None:
        self.epilogue.channels_last, self.epilogue.strides = channels_last, self.format_strides(channels_last)

    def suggests_channels_last(self) -> bool:
        if not self.ambiguous:
            return self.epilogue.channels_last
        return layout.has_channels_last_order(self.shape, self.epilogue.strides)

    def lay_out(self, step: Step) -> None:
        """Gives the result of an elementwise step the strides that PyTorch would."""
        if (
            step.in_place
            or step.op.endswith("_")
            or step.op in _KEEPING
            or not (self.ambiguous or step.op in _REVERSED)
        ):
            return
        operands = [layout.Strided(self.shape, self.epilogue.strides)]
        for value in map(self.value, step.args) if step.op in BROADCASTING else ():
            if isinstance(value, Tensor):
                operands.append(layout.of(value))
            elif step.op != "clamp":
                operands.append(layout.SCALAR)
        if step.op in _REVERSED:
            operands.reverse()
        if 0 in self.shape or (not self.ambiguous and operands[0] in (layout.SCALAR, operands[1])):
            return
        strides = layout.elementwise_strides(self.shape, operands)
        formats = (False, True) if self.rank > 1 else (False,)
        fitting = [last for last in formats if layout.is_same_memory(self.shape, strides, self.format_strides(last))]
        _require(fitting, "its operand is transposed")
        last = fitting[0] if len(fitting) == 1 else layout.has_channels_last_order(self.shape, strides)
        self.epilogue.channels_last, self.epilogue.strides = last, strides

    def add(self, step: Step) -> None:
        epilogue = self.epilogue
        _require(epilogue.reduction is None, "it follows a reduction")
        if step.op in _FIXED:
            epilogue.operations += [Operation(*operation) for operation in _FIXED[step.op]]
        elif step.op in _BINARY or step.op in _REVERSED:
            self.binary(step.op, *step.args)
        elif step.op in ("mean", "sum"):
            step = self.reduce(step.op, *step.args)
        else:
            getattr(self, step.op)(*step.args)
        self.lay_out(step)
        _require(len(epilogue.operations) <= _native.MAX_STEPS, f"an epilogue has at most {_native.MAX_STEPS} steps")
        epilogue.fused += (step,)

    def value(self, arg: Any) -> Any:
        return self.values[arg.index] if isinstance(arg, Slot) else arg

    def tensor(self, arg: Any) -> Any:
        value = self.value(arg)
        _require(is_plain(value), f"its operand is a {type(value).__name__}")
        _require(value.layout == torch.strided and not value.is_nested, "its operand is not dense")
        _require(value.dtype == torch.float32, f"its operand is {value.dtype}")
        _require(value.device == self.values[0].device or (value.is_cpu and not value.dim()), "the devices differ")
        return value

    def scalar(self, op: Any, arg: Any) -> None:
        value = self.value(arg)
        _require(isinstance(value, numbers.Real), f"its argument is a {type(value).__name__}")
        _require(abs(value) <= 3.4e38 or abs(value) == math.inf or value != value, "its argument overflows float32")
        self.epilogue.operations.append(Operation(op, arg if isinstance(arg, Slot) else float(arg)))

    def broadcast(self, op: Any, arg: Any) -> None:
        if not isinstance(self.value(arg), Tensor):
            return self.scalar(op, arg)
        operand = self.tensor(arg)
        reason = "its operand does not broadcast to the convolution's output"
        _require(operand.dim() <= len(self.shape), reason)
        strides = [0] * (self.rank + 2)
        for axis in range(-operand.dim(), 0):
            if operand.shape[axis] != 1:
                _require(operand.shape[axis] == self.shape[axis], reason)
                strides[axis] = operand.stride(axis)
        self.epilogue.operations.append(Operation(op, arg, tuple(strides)))

    def per_channel(self, op: Any, arg: Any, epsilon: float = 0.0) -> None:
        if self.value(arg) is not None:
            operand = self.tensor(arg)
            _require(operand.shape == (self.channels,), "it does not have one parameter for each channel")
            strides = (0, operand.stride(0)) + (0,) * self.rank
            self.epilogue.operations.append(Operation(op, arg, strides, epsilon=epsilon))

    def binary(self, name: str, other: Any) -> None:
        value = self.value(other)
        _require(not (name.endswith(("min", "max")) and isinstance(value, int)), "it reduces an axis")
        if name == "rsub":
            self.scalar(Op.multiply, -1.0)
        self.broadcast(_BINARY[name] if name in _BINARY else _REVERSED[name], other)

    def clamp(self, low: Any, high: Any) -> None:
        bounds = [(op, arg) for op, arg in ((Op.maximum, low), (Op.minimum, high)) if self.value(arg) is not None]
        _require(bounds, "it has no bounds")
        for op, arg in bounds:
            self.broadcast(op, arg)

    def hardtanh(self, low: Any, high: Any) -> None:
        self.scalar(Op.maximum, low)
        self.scalar(Op.minimum, high)
        _require(self.value(low) <= self.value(high), "its bounds cross")

    def leaky_relu(self, slope: Any) -> None:
        self.scalar(Op.leaky_relu, slope)

    def elu(self, alpha: Any) -> None:
        self.scalar(Op.elu, alpha)

    def gelu(self, approximate: str) -> None:
        _require(approximate in ("none", "tanh"), "its approximation is unknown")
        self.epilogue.operations.append(Operation(Op.gelu if approximate == "none" else Op.gelu_tanh))

    def prelu(self, slopes: Any) -> None:
        if self.tensor(slopes).shape in ((), (1,)):
            return self.broadcast(Op.leaky_relu, slopes)
        self.require_batch()
        self.per_channel(Op.leaky_relu, slopes)

    def is_contiguous(self) -> bool:
        return not self.epilogue.channels_last or layout.is_contiguous(
            layout.Strided(self.shape, self.epilogue.strides)
        )

    def contiguous(self) -> None:
        if not self.is_contiguous():
            self.set_format(False)

    def require_batch(self) -> None:
        _require(self.batched, "without a batch axis, it does not take the convolution's channels for channels")

    def batch_norm(self, mean: Any, variance: Any, weight: Any, bias: Any, epsilon: float) -> None:
        self.require_batch()
        _require(self.value(mean) is not None and self.value(variance) is not None, "it has no running statistics")
        _require(0 <= epsilon < math.inf, "its eps is out of range")
        self.per_channel(Op.subtract, mean)
        self.per_channel(Op.divide_by_deviation, variance, epsilon)
        self.per_channel(Op.multiply, weight)
        self.per_channel(Op.add, bias)
        self.set_format(not self.is_contiguous() if self.values[0].is_cpu else self.suggests_channels_last())

    def normalize(self, groups: int, weight: Any, bias: Any, epsilon: float) -> None:
        operations = self.epilogue.operations
        _require(all(operation.op != Op.normalize for operation in operations), "it is a second normalisation")
        _require(groups > 0 and self.channels % groups == 0, "its groups do not divide the channels")
        _require(self.channels // groups * self.pixels > 1, "each of its groups has one value")
        _require(0 <= epsilon < math.inf, "its eps is out of range")
        operations.append(Operation(Op.normalize, groups=groups, epsilon=epsilon))
        self.per_channel(Op.multiply, weight)
        self.per_channel(Op.add, bias)

    def group_norm(self, groups: int, weight: Any, bias: Any, epsilon: float) -> None:
        self.require_batch()
        self.normalize(groups, weight, bias, epsilon)
        self.set_format(self.suggests_channels_last() and layout.group_norm_keeps_format(self.values[0], self.rank + 2))

    def instance_norm(self, weight: Any, bias: Any, epsilon: float, rank: int | None) -> None:
        if rank != self.rank:
            _require(rank is None, "it has other spatial axes than the convolution")
            self.require_batch()
        self.normalize(self.channels, weight, bias, epsilon)
        self.set_format(False)  # as in PyTorch, whatever the input's layout

    def global_pool(self, rank: int) -> None:
        _require(rank == self.rank, "it has other spatial axes than the convolution")
        channels_last = self.batched and self.suggests_channels_last()
        self.reduce("mean", tuple(range(-rank, 0)), True)
        if channels_last:
            self.epilogue.strides = layout.dense_strides(self.epilogue.shape, True)

    def reduce(self, name: str, dims: Sizes | None, keepdim: bool) -> Step:
        """Returns the step that was fused: a reduction over the batch too leaves one value a sample to PyTorch."""
        epilogue, count = self.epilogue, len(self.shape)
        listed = dims or tuple(range(count))
        axes = {dim % count for dim in listed if -count <= dim < count}
        _require(len(axes) == len(listed), "its axes are repeated or out of range")
        _require(axes >= set(range(count - self.rank, count)), "it does not reduce every spatial axis")
        if self.batched and 0 in axes:
            epilogue.rest, epilogue.reason = (Step(name, (dims, keepdim)),), "the samples' results are combined there"
            axes, dims, keepdim = axes - {0}, tuple(sorted(axes - {0})), True
        epilogue.reduction = (name == "mean", count - self.rank - 1 in axes)
        kept = [(axis, size) for axis, size in enumerate(self.shape) if keepdim or axis not in axes]
        epilogue.shape = tuple(1 if axis in axes else size for axis, size in kept)
        epilogue.channels_last, epilogue.strides = False, ()
        return Step(name, (dims, keepdim))
