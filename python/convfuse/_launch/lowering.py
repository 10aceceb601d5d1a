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
from convfuse._launch import dtypes, layout
from convfuse._launch.subclasses import is_plain, is_symbolic
from convfuse._native import Op
from convfuse._vocabulary.convolution import Convolution, Sizes
from convfuse._vocabulary.operations import OPERATIONS
from convfuse._vocabulary.schema import Operation
from convfuse._vocabulary.steps import Slot, Step


class NativeStep(NamedTuple):
    """One `_native.Step`, and where its operand comes from."""

    op: Op
    operand: Slot | float = 0.0
    strides: Sizes = ()
    groups: int = 1
    epsilon: float = 0.0


@dataclasses.dataclass
class Epilogue:
    shape: Sizes  # of the result of `fused`
    channels_last: bool
    operations: list[NativeStep] = dataclasses.field(default_factory=list)
    reduction: tuple[bool, bool] | None = None  # the arguments of `_native.Reduction`
    fused: tuple[Step, ...] = ()
    rest: tuple[Step, ...] = ()  # for PyTorch to apply afterwards
    reason: str = ""  # why there is a rest
    strides: Sizes = ()  # PyTorch's, if known. They differ from the format's own only on axes of size 1.
    dtype: torch.dtype = torch.float32  # of that result
    autocast: torch.dtype | None = None  # under which it was found


class _Unfusable(Exception):
    pass


def lower(convolution: Convolution, steps: Sequence[Step], values: Sequence[Any]) -> Epilogue:
    """Fuses the longest run of `steps` that it can, from the first."""
    builder = _Builder(convolution, values)
    epilogue = builder.epilogue
    for index, step in enumerate(steps):
        count, before = len(epilogue.operations), dataclasses.replace(epilogue)
        try:
            builder.add(step)
        except _Unfusable as refusal:
            del before.operations[count:]
            return dataclasses.replace(before, rest=(*before.rest, *steps[index:]), reason=str(refusal))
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
        autocast = dtypes.autocast_dtype(input.device.type)
        self.epilogue = Epilogue(self.shape, False, dtype=dtypes.factor_dtype(input.dtype, autocast), autocast=autocast)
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
            return self.epilogue.channels_last and self.rank > 1
        return layout.has_channels_last_order(self.shape, self.epilogue.strides)

    def lay_out(self, step: Step) -> None:
        """Gives the result of an elementwise step the strides that PyTorch would."""
        operation = OPERATIONS[step.op]
        if step.in_place or operation.keeps_strides or not (self.ambiguous or operation.swapped):
            return
        operands = [layout.Strided(self.shape, self.epilogue.strides)]
        for value in map(self.value, step.args) if operation.broadcasts else ():
            if isinstance(value, Tensor):
                operands.append(layout.of(value))
            elif step.op != "clamp":
                operands.append(layout.SCALAR)
        if operation.swapped:
            operands.reverse()
        if 0 in self.shape or (not self.ambiguous and operands[0] in (layout.SCALAR, operands[1])):
            return
        strides = layout.elementwise_strides(self.shape, operands)
        formats = (False, True) if self.rank > 1 or self.epilogue.channels_last else (False,)
        fitting = [last for last in formats if layout.is_same_memory(self.shape, strides, self.format_strides(last))]
        _require(fitting, "its operand is transposed")
        last = fitting[0] if len(fitting) == 1 else layout.has_channels_last_order(self.shape, strides)
        self.epilogue.channels_last, self.epilogue.strides = last, strides

    def add(self, step: Step) -> None:
        epilogue = self.epilogue
        _require(epilogue.reduction is None, "it follows a reduction")
        if (operation := OPERATIONS[step.op]).native is not None:
            self.from_table(operation, step.args)
        elif step.op in ("mean", "sum"):
            return self.fold(step)
        else:
            getattr(self, step.op)(*step.args)
        self.lay_out(step)
        _require(len(epilogue.operations) <= _native.MAX_STEPS, f"an epilogue has at most {_native.MAX_STEPS} steps")
        epilogue.dtype = self.dtype_after(step)
        epilogue.fused += (step,)

    def dtype_after(self, step: Step) -> torch.dtype:
        epilogue, input = self.epilogue, self.values[0]
        args = list(map(self.example, step.args))
        kinds = {epilogue.dtype, *(arg.dtype for arg in args if isinstance(arg, dtypes.Example))}
        if epilogue.autocast is None and kinds == {dtypes.FLOAT}:
            return dtypes.FLOAT
        place = input if is_symbolic(input) and not input.is_cpu else input.device
        dtype = dtypes.of_step(step, dtypes.example(epilogue.dtype, self.shape), args, place)
        if dtype is None:
            raise _Unfusable(dtypes.REFUSED)
        return dtype

    def example(self, arg: Any) -> Any:
        value = self.value(arg)
        if isinstance(value, Tensor):
            return dtypes.example(value.dtype, value.shape)
        return 1.0 if isinstance(arg, Slot) and value is not None else value

    def value(self, arg: Any) -> Any:
        return self.values[arg.index] if isinstance(arg, Slot) else arg

    def tensor(self, arg: Any) -> Any:
        value = self.value(arg)
        _require(is_plain(value), f"its operand is a {type(value).__name__}")
        _require(value.layout == torch.strided and not value.is_nested, "its operand is not dense")
        _require(value.dtype in dtypes.NATIVE, f"its operand is {value.dtype}")
        _require(value.device == self.values[0].device or (value.is_cpu and not value.dim()), "the devices differ")
        return value

    def scalar(self, op: Op, arg: Any) -> None:
        value = self.value(arg)
        _require(isinstance(value, numbers.Real), f"its argument is a {type(value).__name__}")
        _require(abs(value) <= 3.4e38 or abs(value) == math.inf or value != value, "its argument overflows float32")
        self.epilogue.operations.append(NativeStep(op, arg if isinstance(arg, Slot) else float(arg)))

    def broadcast(self, op: Op, arg: Any) -> None:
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
        self.epilogue.operations.append(NativeStep(op, arg, tuple(strides)))

    def per_channel(self, op: Op, arg: Any, epsilon: float = 0.0) -> None:
        if self.value(arg) is not None:
            operand = self.tensor(arg)
            _require(operand.shape == (self.channels,), "it does not have one parameter for each channel")
            strides = (0, operand.stride(0)) + (0,) * self.rank
            self.epilogue.operations.append(NativeStep(op, arg, strides, epsilon=epsilon))

    def from_table(self, operation: Operation, args: Sequence[Any]) -> None:
        assert operation.native is not None
        for parameter, arg in zip(operation.parameters, args, strict=True):
            varies = parameter.accepts.number or parameter.accepts.tensor
            _require(varies or not isinstance(arg, Slot), f"its {parameter.name} is computed in each call")
        if operation.refusal is not None and (reason := operation.refusal(*map(self.value, args))):
            raise _Unfusable(reason)
        for step in operation.native(*args):
            if isinstance(step, Op):
                self.epilogue.operations.append(NativeStep(step))
            elif operation.broadcasts:
                self.broadcast(*step)
            else:
                self.scalar(*step)

    def clamp(self, low: Any, high: Any) -> None:
        bounds = [(op, arg) for op, arg in ((Op.maximum, low), (Op.minimum, high)) if self.value(arg) is not None]
        _require(bounds, "it has no bounds")
        for op, arg in bounds:
            self.broadcast(op, arg)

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
        by_memory = self.values[0].is_cpu and self.rank > 1
        self.set_format(not self.is_contiguous() if by_memory else self.suggests_channels_last())

    def normalize(self, groups: int, weight: Any, bias: Any, epsilon: float) -> None:
        operations = self.epilogue.operations
        _require(all(operation.op != Op.normalize for operation in operations), "it is a second normalisation")
        _require(groups > 0 and self.channels % groups == 0, "its groups do not divide the channels")
        _require(self.channels // groups * self.pixels > 1, "each of its groups has one value")
        _require(0 <= epsilon < math.inf, "its eps is out of range")
        operations.append(NativeStep(Op.normalize, groups=groups, epsilon=epsilon))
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
        row = layout.is_row_channels_last(layout.Strided(self.shape, self.epilogue.strides))
        channels_last = self.batched and (row or self.suggests_channels_last())
        self.reduce("mean", tuple(range(-rank, 0)), True)
        if channels_last:
            self.epilogue.strides = layout.dense_strides(self.epilogue.shape, True)

    def fold(self, step: Step) -> None:
        """A reduction over the batch too leaves one value a sample to PyTorch, which is not rounded yet."""
        epilogue, dtype = self.epilogue, self.dtype_after(step)
        fused = self.reduce(step.op, *step.args)
        if epilogue.rest and epilogue.dtype is not dtypes.FLOAT:
            epilogue.fused += (Step("float"),)
            epilogue.rest += (Step(dtypes.name_of(dtype)),) * (dtype is not dtypes.FLOAT)
        epilogue.dtype = dtypes.FLOAT if epilogue.rest else dtype
        epilogue.fused += (fused,)

    def reduce(self, name: str, dims: Sizes | None, keepdim: bool) -> Step:
        """Returns the part of the step that was fused."""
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
