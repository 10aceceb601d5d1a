"""Arithmetic and activations."""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Sequence
from typing import Any

import torch

from convfuse._launch import dtypes, layout
from convfuse._match import spellings
from convfuse._native import Op
from convfuse._region.builder import require
from convfuse._region.rules.table import RULES, axis_of, rule
from convfuse._region.scope import Scope, is_number, number, tensor
from convfuse._region.tensors import Constant, Tensor, Variable
from convfuse._vocabulary.operations import OPERATIONS
from convfuse._vocabulary.schema import Operation

_pointwise = functools.partial(rule, elementwise=True)


def chain(scope: Scope, input: Any, steps: Sequence[Op | tuple[Op, Any]], like: Sequence[Any] = ()) -> Tensor:
    """Applies each step to the result of the one before. By default their operands have no say in the strides."""

    def compute(value: int, *operands: int) -> int:
        others = iter(operands)
        for step in steps:
            op, *operand = (step,) if isinstance(step, Op) else (step[0], next(others))
            value = scope.builder.apply(op, value, *operand)
        return value

    operands = [step[1] for step in steps if not isinstance(step, Op)]
    return scope.elementwise(compute, [tensor(input), *operands], like or [input])


def _with_strides_of(scope: Scope, result: Tensor, input: Tensor) -> Tensor:
    return scope.copy(result, layout.preserved_strides(input.layout))


def from_table(scope: Scope, operation: Operation, input: Any, args: Sequence[Any]) -> Tensor:
    assert operation.native is not None
    for parameter, arg in zip(operation.parameters, args, strict=True):
        accepts = parameter.accepts
        if (
            (accepts.number or accepts.constant)
            and not accepts.tensor
            and not (accepts.number and type(arg) is Variable)
        ):
            number(arg)
    reason = operation.refusal and operation.refusal(*[x.example if type(x) is Variable else x for x in args])
    require(not reason, str(reason))
    if operation.aliases:
        return scope.cast(tensor(input), scope.dtype)
    like = [input, *args] if operation.broadcasts else [input]
    result = chain(scope, input, operation.native(*args), like[::-1] if operation.swapped else like)
    return _with_strides_of(scope, result, input) if operation.keeps_strides and result.shape == input.shape else result


def _activation(name: str, scope: Scope, *args: Any, **kwargs: Any) -> Tensor:
    input, *others = spellings.table_arguments(name, scope.target, args, kwargs)
    return from_table(scope, OPERATIONS[name], input, others)


def _unary(op: Op, scope: Scope, input: Any) -> Tensor:
    return chain(scope, input, [op])


def binary(op: Op, scope: Scope, input: Any, other: Any) -> Tensor:
    return scope.elementwise(functools.partial(scope.builder.apply, op), [input, other])


def _sum(op: Op, scope: Scope, input: Any, other: Any, *, alpha: Any = 1) -> Tensor:
    def compute(first: int, second: int) -> int:
        return scope.builder.apply(op, first, scope.builder.scaled(second, number(alpha)))

    return scope.elementwise(compute, [input, other])


_pointwise("add")(functools.partial(_sum, Op.add))
_pointwise("sub", "subtract")(functools.partial(_sum, Op.subtract))
_pointwise("mul", "multiply")(functools.partial(binary, Op.multiply))


@_pointwise("rsub", label="sub")
def subtract_from(scope: Scope, input: Any, other: Any, *, alpha: Any = 1) -> Tensor:
    return _sum(Op.subtract, scope, other, tensor(input), alpha=alpha)


@_pointwise("div", "divide", "truediv", "true_divide")
def divide(scope: Scope, input: Any, other: Any, *, rounding_mode: Any = None) -> Tensor:
    require(rounding_mode is None, "it rounds")
    if scope.target is operator.truediv and type(input) not in (Tensor, Constant):  # as Tensor.__rdiv__ has it
        return binary(Op.multiply, scope, _unary(Op.reciprocal, scope, other), input)
    return binary(Op.divide, scope, input, other)


def extreme(op: Op, scope: Scope, input: Any, other: Any) -> Tensor:
    for each in (input, other):
        if type(each) is not Constant:
            tensor(each)
    return binary(op, scope, input, other)


_pointwise("minimum", label="min")(functools.partial(extreme, Op.minimum))
_pointwise("maximum", label="max")(functools.partial(extreme, Op.maximum))


@_pointwise("pow")
def power(scope: Scope, input: Any, exponent: Any) -> Tensor:
    require(type(exponent) is not Variable, "its exponent is computed in each call")
    if not is_number(exponent):
        result = binary(Op.power, scope, input, exponent)
        return result if type(input) is Tensor else scope.copy(result)
    if exponent in (1, 3):
        return chain(scope, input, [Op.square, (Op.multiply, input)] * (exponent == 3))
    return from_table(scope, OPERATIONS["pow"], input, [exponent])


@_pointwise("clamp", "clip")
def clamp(scope: Scope, input: Any, min: Any = None, max: Any = None) -> Tensor:
    steps = [(op, bound) for op, bound in ((Op.maximum, min), (Op.minimum, max)) if bound is not None]
    tensors = [bound for _, bound in steps if type(bound) in (Tensor, Constant)]
    require(steps and len(tensors) in (0, len(steps)), "it has no bounds, or only one is a tensor")
    return chain(scope, input, steps, [input, *tensors])


_pointwise("clamp_min", label="clamp")(lambda scope, input, min: clamp(scope, input, min=min))
_pointwise("clamp_max", label="clamp")(lambda scope, input, max: clamp(scope, input, max=max))
_pointwise("log2")(lambda scope, input: chain(scope, input, [Op.log, (Op.multiply, 1 / math.log(2))]))
_pointwise("log10")(lambda scope, input: chain(scope, input, [Op.log, (Op.multiply, 1 / math.log(10))]))


@_pointwise("addcmul")
def add_product(scope: Scope, input: Any, tensor1: Any, tensor2: Any, *, value: Any = 1) -> Tensor:
    def compute(first: int, second: int, third: int) -> int:
        builder = scope.builder
        return builder.apply(Op.add, first, builder.apply(Op.multiply, builder.scaled(second, number(value)), third))

    return scope.elementwise(compute, [tensor(input), tensor(tensor1), tensor(tensor2)])


@_pointwise("celu")
def celu(scope: Scope, input: Any, alpha: Any = 1.0, inplace: Any = False) -> Tensor:
    require(1e-3 <= number(alpha) <= 1e3, "its alpha is unusual")
    return chain(scope, input, [(Op.divide, alpha), (Op.elu, 1.0), (Op.multiply, alpha)])


@rule("softsign")
def softsign(scope: Scope, input: Any) -> Tensor:
    return binary(Op.divide, scope, input, binary(Op.add, scope, _unary(Op.abs, scope, input), 1))


@rule("log_sigmoid")
def log_sigmoid(scope: Scope, input: Any) -> Tensor:
    require(scope.device.type == "cpu", "its strides on a GPU are not known")
    return scope.copy(chain(scope, input, [(Op.multiply, -1.0), Op.softplus, (Op.multiply, -1.0)]))


@rule("prelu")
def prelu(scope: Scope, input: Any, weight: Any) -> Tensor:
    shape, count = tensor(input).shape, math.prod(tensor(weight).shape)
    require(len(weight.shape) <= 1 and shape and count in (1, *shape[1:2]), "it has not one slope for each channel")
    slopes = weight.view(weight.meta().view(count, *[1] * (len(shape) - 2)))
    return _with_strides_of(scope, binary(Op.leaky_relu, scope, input, slopes), input)


@rule("glu")
def glu(scope: Scope, input: Any, dim: Any = -1) -> Tensor:
    axis = axis_of(dim, len(tensor(input).shape))
    require(input.shape[axis] % 2 == 0, "its axis has an odd size")
    apply = scope.builder.apply
    halves = [input.view(half) for half in input.meta().chunk(2, axis)]
    return scope.elementwise(lambda value, gate: apply(Op.multiply, value, apply(Op.sigmoid, gate)), halves)


@rule("tensor", "as_tensor", "scalar_tensor", label="")
def constant(scope: Scope, data: Any, *, dtype: Any = None, device: Any = None) -> Constant:
    require(dtype in (None, torch.float64, *dtypes.NATIVE), "it is no float")
    require(device is None or torch.device(device) in (scope.device, torch.device("cpu")), "the devices differ")
    return _rounded(number(data), dtype or torch.float64)


@rule("new_tensor", label="")
def constant_like(scope: Scope, input: Any, data: Any) -> Constant:
    return _rounded(number(data), tensor(input).dtype)


def _rounded(value: float, dtype: torch.dtype) -> Constant:
    return Constant(value if dtype.itemsize > 2 else torch.tensor(value, dtype=dtype, device="cpu").item())


for _name, _operation in OPERATIONS.items():
    if _operation.spelled and _operation.native and not _operation.broadcasts and not _operation.aliases:
        _names = [name for name in (_name, *_operation.synonyms) if name not in RULES]
        _pointwise(*_names, label=_name)(functools.partial(_activation, _name))
