"""The table of the operations that may follow a convolution. A new activation is one entry in `_ACTIVATIONS`.

Their meanings are what runs when a step cannot be fused, and what gradients are taken of. So operations with equal
values stay apart where their derivatives or their rounding differ: `clamp`, `hardtanh` and `min`, for example.
"""

from __future__ import annotations

import dataclasses
import functools
import operator
from collections.abc import Callable
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from convfuse._native import Op
from convfuse._vocabulary.schema import (
    AXES,
    CONSTANT,
    INTEGER,
    NUMBER,
    OPERAND,
    OPTIONAL_OPERAND,
    OPTIONAL_TENSOR,
    TENSOR,
    Operation,
    Parameter,
    one_of,
)

_aten = torch.ops.aten

_ACTIVATIONS = (
    Operation(
        "relu",
        torch.relu,
        lambda: [Op.relu],
        from_result=lambda gradient, result: _aten.threshold_backward.default(gradient, result, 0),
    ),
    Operation("relu6", F.relu6, lambda: [Op.relu, (Op.minimum, 6.0)], keeps_strides=True),
    Operation(
        "leaky_relu",
        F.leaky_relu,
        lambda slope: [(Op.leaky_relu, slope)],
        parameters=(Parameter("negative_slope", NUMBER, 0.01),),
    ),
    Operation("elu", F.elu, lambda alpha: [(Op.elu, alpha)], parameters=(Parameter("alpha", NUMBER, 1.0),)),
    Operation(
        "gelu",
        lambda y, approximate: F.gelu(y, approximate=approximate),
        lambda approximate: [Op.gelu if approximate == "none" else Op.gelu_tanh],
        parameters=(Parameter("approximate", one_of("none", "tanh"), "none"),),
        refusal=lambda approximate: "" if approximate in ("none", "tanh") else "its approximation is unknown",
    ),
    Operation("silu", F.silu, lambda: [Op.silu]),
    Operation(
        "sigmoid",
        torch.sigmoid,
        lambda: [Op.sigmoid],
        synonyms=("special_expit",),
        from_result=_aten.sigmoid_backward.default,
    ),
    Operation("tanh", torch.tanh, lambda: [Op.tanh], from_result=_aten.tanh_backward.default),
    Operation("mish", F.mish, lambda: [Op.mish]),
    Operation("hardswish", F.hardswish, lambda: [Op.hardswish]),
    Operation("hardsigmoid", F.hardsigmoid, lambda: [Op.hardsigmoid]),
    Operation(
        "hardtanh",
        F.hardtanh,
        lambda low, high: [(Op.maximum, low), (Op.minimum, high)],
        parameters=(Parameter("min_val", CONSTANT, -1.0), Parameter("max_val", CONSTANT, 1.0)),
        refusal=lambda low, high: "" if low <= high else "its bounds cross",
        keeps_strides=True,
    ),
    Operation("selu", torch.selu, lambda: [(Op.elu, 1.6732632423543772), (Op.multiply, 1.0507009873554805)]),
    Operation(
        "softplus",
        F.softplus,
        lambda beta, _: [Op.softplus] if beta == 1 else [(Op.multiply, beta), Op.softplus, (Op.divide, beta)],
        parameters=(Parameter("beta", CONSTANT, 1.0), Parameter("threshold", CONSTANT, 20.0)),
        # From 20 on, the threshold changes no bit of a result. A large beta could overflow where PyTorch passes y on.
        refusal=lambda beta, limit: "" if 0 < beta <= 1e3 and limit >= 20 else "its beta or its threshold is unusual",
    ),
)

# Activations that stay in PyTorch, with their parameters. A case file may name one, and a gate may contain one.
UNFUSED: dict[str, tuple[Parameter, ...]] = {
    "celu": (Parameter("alpha", CONSTANT, 1.0),),
    "softsign": (),
}

# The exponents for which PyTorch, too, has a formula of its own.
_POWERS: dict[float, list[Op]] = {
    2: [Op.square],
    0.5: [Op.sqrt],
    -0.5: [Op.rsqrt],
    -1: [Op.reciprocal],
    -2: [Op.square, Op.reciprocal],
}

_FUNCTIONS = (
    Operation("sin", torch.sin, lambda: [Op.sin]),
    Operation("cos", torch.cos, lambda: [Op.cos]),
    Operation("exp", torch.exp, lambda: [Op.exp], from_result=torch.mul),
    Operation("log", torch.log, lambda: [Op.log]),
    Operation("sqrt", torch.sqrt, lambda: [Op.sqrt], from_result=lambda gradient, root: gradient / (2 * root)),
    Operation("rsqrt", torch.rsqrt, lambda: [Op.rsqrt], from_result=lambda gradient, y: -0.5 * gradient * y.pow(3)),
    Operation("abs", torch.abs, lambda: [Op.abs], synonyms=("absolute",)),
    Operation(
        "reciprocal", torch.reciprocal, lambda: [Op.reciprocal], from_result=lambda gradient, y: -gradient * (y * y)
    ),
    Operation("square", torch.square, lambda: [Op.square]),
)
_POW = Operation(
    "pow",
    torch.pow,
    lambda exponent: _POWERS.get(exponent) or [(Op.power, exponent)],
    parameters=(Parameter("exponent", CONSTANT, required=True),),
)

_unnamed = functools.partial(Operation, spelled=False, functional=False)
_PLUS_3, _SIXTH = ("add", (3,)), ("div", (6,))
_RELU6 = (("relu6", ()), ("hardtanh", (0, 6)))

_WRITTEN_OUT = (
    _unnamed(
        "times_sigmoid", lambda y: y * torch.sigmoid(y), lambda: [Op.silu], gates=((("sigmoid", ()),),), label="silu"
    ),
    _unnamed(
        "times_tanh_softplus",
        lambda y: y * torch.tanh(F.softplus(y)),
        lambda: [Op.mish],
        gates=((("softplus", (1, 20)), ("tanh", ())),),
        label="mish",
    ),
    _unnamed(
        "times_hardsigmoid",
        lambda y: y * F.hardsigmoid(y),
        lambda: [Op.hardswish],
        gates=((("hardsigmoid", ()),),),
        label="hardswish",
    ),
    _unnamed(
        "times_clamp",
        lambda y: y * torch.clamp((y + 3) / 6, 0, 1),
        lambda: [Op.hardswish],
        gates=((_PLUS_3, _SIXTH, ("clamp", (0, 1))),),
        label="hardswish",
    ),
    _unnamed(
        "times_relu6",
        lambda y: y * F.relu6(y + 3),
        lambda: [Op.hardswish, (Op.multiply, 6.0)],
        gates=tuple((_PLUS_3, relu6) for relu6 in _RELU6),
        label="hardswish",
    ),
    _unnamed(
        "times_relu6_sixth",
        lambda y: y * (F.relu6(y + 3) / 6),
        lambda: [Op.hardswish],
        gates=tuple((_PLUS_3, relu6, _SIXTH) for relu6 in _RELU6),
        label="hardswish",
    ),
)


def _binary(name: str, meaning: Callable[..., Any], op: Op, **traits: Any) -> Operation:
    parameters = (Parameter("other", OPERAND, required=True),)
    return Operation(name, meaning, lambda other: [(op, other)], parameters=parameters, broadcasts=True, **traits)


def _variant(base: Operation, name: str, meaning: Callable[..., Any], **traits: Any) -> Operation:
    return dataclasses.replace(
        base, name=name, meaning=meaning, label=base.name, spelled=False, synonyms=(), functional=False, **traits
    )


def _swapped(base: Operation, function: Callable[[Any, Any], Any], **traits: Any) -> Operation:
    return _variant(base, f"r{base.name}", lambda y, other: function(other, y), swapped=True, **traits)


def _in_place(base: Operation, function: Callable[[Any, Any], Any]) -> Operation:
    """Such a step keeps the value's dtype, shape and layout, whatever the operand's are."""
    name = f"{base.name}_"
    return _variant(base, name, lambda y, other: function(y.clone(), other), overwrite=function, keeps_strides=True)


def _tensor(value: Any) -> Any:
    return torch.tensor(value, dtype=torch.float64) if type(value) is float else value


def _is_axis(other: Any) -> str:
    return "it reduces an axis" if isinstance(other, int) else ""


_ADD = _binary("add", operator.add, Op.add, linear=(), forgets_result=True)
_SUB = _binary("sub", operator.sub, Op.subtract, synonyms=("subtract",), linear=(), forgets_result=True)
_MUL = _binary("mul", operator.mul, Op.multiply, synonyms=("multiply",), linear=(0,), held=(0,))
_DIV = _binary(
    "div", operator.truediv, Op.divide, synonyms=("divide", "truediv", "true_divide"), linear=(0,), held=(0,)
)
_extreme = functools.partial(_binary, refusal=_is_axis, held=(0,))
_MIN = _extreme("min", lambda y, other: torch.min(y, _tensor(other)), Op.minimum, synonyms=("minimum",))
_MAX = _extreme("max", lambda y, other: torch.max(y, _tensor(other)), Op.maximum, synonyms=("maximum",))

_ARITHMETIC = (
    *(_ADD, _SUB, _MUL, _DIV, _MIN, _MAX),
    _swapped(_ADD, operator.add),
    _swapped(_SUB, operator.sub, native=lambda other: [(Op.multiply, -1.0), (Op.add, other)]),
    _swapped(_MUL, operator.mul),
    _swapped(_MIN, lambda other, y: torch.min(_tensor(other), y)),
    _swapped(_MAX, lambda other, y: torch.max(_tensor(other), y)),
    _in_place(_ADD, operator.iadd),
    _in_place(_SUB, operator.isub),
    _in_place(_MUL, operator.imul),
    _in_place(_DIV, operator.itruediv),
    Operation("neg", torch.neg, lambda: [(Op.multiply, -1.0)], synonyms=("negative",), functional=False, linear=()),
    Operation(
        "clamp",
        torch.clamp,
        parameters=(Parameter("min", OPTIONAL_OPERAND), Parameter("max", OPTIONAL_OPERAND)),
        synonyms=("clip",),
        broadcasts=True,
        held=(0, 1),
    ),
    Operation(
        "prelu", torch.prelu, parameters=(Parameter("weight", TENSOR, required=True),), keeps_strides=True, held=(0,)
    ),
)

_aliasing = functools.partial(Operation, functional=False, keeps_strides=True, aliases=True, linear=())
_ALIASING = (
    _aliasing("identity", lambda y: y, lambda: [], spelled=False),
    _aliasing("float", lambda y: y.float(), lambda: []),
    _aliasing("bfloat16", lambda y: y.bfloat16(), spelled=False),
    _aliasing("float16", lambda y: y.half(), spelled=False),
    _aliasing("contiguous", lambda y: y.contiguous()),
)


def instance_norm(y: Tensor, weight: Tensor | None, bias: Tensor | None, eps: float, rank: int | None) -> Tensor:
    """What the InstanceNorm module of `rank` spatial axes does, or the function if `rank` is None."""
    if rank is None or y.dim() == rank + 2:
        return F.instance_norm(y, None, None, weight, bias, True, 0.0, eps)
    if y.dim() != rank + 1:
        raise ValueError(f"expected {rank + 1}D or {rank + 2}D input (got {y.dim()}D input)")
    return F.instance_norm(y.unsqueeze(0), None, None, weight, bias, True, 0.0, eps).squeeze(0)


_STATISTICS = (Parameter("running_mean", TENSOR, required=True), Parameter("running_var", TENSOR, required=True))
_AFFINE = (Parameter("weight", OPTIONAL_TENSOR), Parameter("bias", OPTIONAL_TENSOR), Parameter("eps", CONSTANT, 1e-5))

_NORMALISATIONS = (
    Operation(
        "batch_norm",
        lambda y, mean, var, weight, bias, eps: F.batch_norm(y, mean, var, weight, bias, False, 0.0, eps),
        parameters=(*_STATISTICS, *_AFFINE),
        keeps_strides=True,
        linear=(0, 1, 2),
        held=(0, 1, 2),
        forgets_result=True,
    ),
    Operation(
        "group_norm",
        F.group_norm,
        parameters=(Parameter("num_groups", INTEGER, required=True), *_AFFINE),
        keeps_strides=True,
        held=(1,),
        forgets_result=True,
    ),
    Operation("instance_norm", instance_norm, parameters=_AFFINE, keeps_strides=True),
)

_ADAPTIVE_POOLS: dict[int, Callable[..., Tensor]] = {
    1: F.adaptive_avg_pool1d,
    2: F.adaptive_avg_pool2d,
    3: F.adaptive_avg_pool3d,
}
_OVER_AXES = (Parameter("dim", AXES), Parameter("keepdim", one_of(True, False), False))
_reduction = functools.partial(Operation, keeps_strides=True, reduces=True, linear=())

_REDUCTIONS = (
    _reduction("mean", torch.mean, parameters=_OVER_AXES),
    _reduction("sum", torch.sum, parameters=_OVER_AXES),
    _reduction(
        "global_pool", lambda y, rank: _ADAPTIVE_POOLS[rank](y, 1), spelled=False, functional=False, label="mean"
    ),
)

OPERATIONS = {
    operation.name: operation
    for group in (_ARITHMETIC, _ACTIVATIONS, _FUNCTIONS, [_POW], _WRITTEN_OUT, _ALIASING, _NORMALISATIONS, _REDUCTIONS)
    for operation in group
}
# The functions of `torch.nn.functional` that are elementwise, and need no argument but the value.
ACTIVATIONS = (*(operation.name for operation in _ACTIVATIONS), *UNFUSED)
# The same, of `torch` itself.
FUNCTIONS = tuple(operation.name for operation in _FUNCTIONS)
