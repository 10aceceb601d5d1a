"""Reads graph nodes as steps. A function, a method and an operator of one name mean the same, as do in-place forms."""

from __future__ import annotations

import functools
import inspect
import numbers
import operator
import types
from collections.abc import Callable
from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from torch.fx import Node

from convfuse import _internals
from convfuse._vocabulary.operations import OPERATIONS, UNFUSED, instance_norm
from convfuse._vocabulary.schema import Parameter

_IN_PYTHON = (F, torch.functional)
_IN_PLACE_OPERATORS = {
    f"i{name}": f"{name}_"
    for name in ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "and", "or", "xor", "lshift", "rshift")
} | {"imatmul": "matmul_", "setitem": "setitem_", "and_": "and", "or_": "or"}
_SYNONYMS = {
    **{synonym: name for name, operation in OPERATIONS.items() for synonym in operation.synonyms},
    **dict.fromkeys(("dropout1d", "dropout2d", "dropout3d", "alpha_dropout"), "dropout"),
}
_PARAMETERS = UNFUSED | {name: operation.parameters for name, operation in OPERATIONS.items() if operation.spelled}


class Reading(NamedTuple):
    """A step whose arguments are constants and nodes."""

    op: str
    args: tuple[Any, ...] = ()


def is_torch_function(function: Any) -> bool:
    """Whether this is one of PyTorch's tensor functions. A wrapper can copy their names, but not their code."""
    if type(function) is types.BuiltinFunctionType:
        return any(getattr(place, function.__name__, None) is function for place in _internals.BUILT_IN_NAMESPACES)
    if type(function) is not types.FunctionType:
        return False
    if function.__globals__ is _internals.CHOOSER_GLOBALS:
        return vars(F).get(function.__name__) is function
    code = function.__code__
    return any(function.__globals__ is vars(place) and code.co_filename == place.__file__ for place in _IN_PYTHON)


def name_of(node: Node) -> str:
    """The name of the tensor operation, with a last underscore if it is in place; empty for any other node."""
    target: Any = node.target
    if node.op == "call_method":
        return str(target)
    if node.op != "call_function":
        return ""
    name = str(getattr(target, "__name__", ""))
    if getattr(operator, name, None) is target:
        return _IN_PLACE_OPERATORS.get(name, name)
    if target is not instance_norm and not is_torch_function(target):
        return ""
    return f"{name}_" if isinstance(target, types.FunctionType) and _asks_in_place(node, target) else name


def _asks_in_place(node: Node, function: types.FunctionType) -> bool:
    code = function.__code__
    given = dict(zip(code.co_varnames[: code.co_argcount], node.args, strict=False)) | dict(node.kwargs)
    return bool(given.get("inplace"))


def is_in_place(node: Node) -> bool:
    return name_of(node).endswith("_") or node.kwargs.get("out") is not None


def first_argument(node: Node) -> Any:
    return node.args[0] if node.args else node.kwargs.get("input")


def pad_arguments(input: Any, pad: Any, mode: Any = "constant", value: Any = None) -> tuple[Any, Any, Any, Any]:
    return input, pad, mode, value


def read(node: Node, value: Node) -> Reading | None:
    """What `node` does to `value`, if it is a step."""
    name = name_of(node)
    base = _SYNONYMS.get(name.removesuffix("_"), name.removesuffix("_"))
    try:
        if base in ("add", "sub", "mul", "div", "min", "max"):
            return _binary(base, name.endswith("_"), value, *node.args, **node.kwargs)
        if base.endswith("_norm") and node.target not in (F.batch_norm, F.group_norm, F.instance_norm):
            return Reading(base, node.args[1:]) if node.target is instance_norm else None
        if (base not in _READERS and base not in _PARAMETERS) or first_argument(node) is not value:
            return None
        reading = _READERS[base](*node.args, **node.kwargs) if base in _READERS else _from_table(base, node)
    except TypeError:  # arguments that the step does not have
        return None
    return None if reading is None or any(arg is value for arg in reading.args) else reading


def is_number(value: Any) -> bool:
    return isinstance(value, numbers.Real) and not isinstance(value, bool)


def _binary(
    op: str, in_place: bool, value: Node, /, input: Any, other: Any, *, alpha: Any = 1, rounding_mode: Any = None
) -> Reading | None:
    operand = other if input is value else input
    if alpha != 1 or rounding_mode is not None or operand is value or not (input is value or other is value):
        return None
    if not isinstance(operand, Node) and (op in ("min", "max") or not is_number(operand)):
        return None
    if input is value:
        return Reading(f"{op}_" if in_place and isinstance(operand, Node) else op, (operand,))
    return None if in_place or op == "div" else Reading(f"r{op}", (operand,))


@functools.cache
def _signature(parameters: tuple[Parameter, ...], inplace: bool) -> inspect.Signature:
    declare = functools.partial(inspect.Parameter, kind=inspect.Parameter.POSITIONAL_OR_KEYWORD)
    own = [declare(each.name) if each.required else declare(each.name, default=each.default) for each in parameters]
    return inspect.Signature([declare("input"), *own, *[declare("inplace", default=False)] * inplace])


def table_arguments(op: str, target: Any, args: Any, kwargs: Any) -> tuple[Any, ...]:
    """The value and the arguments of an operation in the table. Raises TypeError for any that it does not have."""
    parameters = _PARAMETERS[op]
    inplace = isinstance(target, types.FunctionType) and "inplace" in target.__code__.co_varnames
    given = _signature(parameters, inplace).bind(*args, **kwargs).arguments
    return given["input"], *(given.get(each.name, each.default) for each in parameters)


def _from_table(op: str, node: Node) -> Reading | None:
    parameters, args = _PARAMETERS[op], table_arguments(op, node.target, node.args, node.kwargs)[1:]
    fixed = all(is_number(arg) for each, arg in zip(parameters, args, strict=True) if each.accepts.constant)
    return Reading(op, args) if fixed else None


def _norm(op: str, *args: Any, constants: tuple[Any, ...]) -> Reading | None:
    return Reading(op, args) if all(map(is_number, constants)) else None


def _batch_norm(
    input: Any,
    running_mean: Any,
    running_var: Any,
    weight: Any = None,
    bias: Any = None,
    training: Any = False,
    momentum: Any = 0.1,
    eps: Any = 1e-5,
) -> Reading | None:
    return None if training else _norm("batch_norm", running_mean, running_var, weight, bias, eps, constants=(eps,))


def _instance_norm(
    input: Any,
    running_mean: Any = None,
    running_var: Any = None,
    weight: Any = None,
    bias: Any = None,
    use_input_stats: Any = True,
    momentum: Any = 0.1,
    eps: Any = 1e-5,
) -> Reading | None:
    if running_mean is not None or running_var is not None or use_input_stats is not True:
        return None
    return _norm("instance_norm", weight, bias, eps, None, constants=(eps,))


def _group_norm(input: Any, num_groups: Any, weight: Any = None, bias: Any = None, eps: Any = 1e-5) -> Reading | None:
    whole = isinstance(num_groups, numbers.Integral)
    return _norm("group_norm", num_groups, weight, bias, eps, constants=(eps,)) if whole else None


def _reduction(op: str) -> Callable[..., Reading | None]:
    def reader(input: Any, dim: Any = None, keepdim: Any = False, *, axis: Any = None) -> Reading | None:
        dim = axis if dim is None else dim
        dims = None if dim is None else tuple(dim) if isinstance(dim, (tuple, list)) else (dim,)
        constant = type(keepdim) is bool and all(type(axis) is int for axis in dims or ())
        return Reading(op, (dims, keepdim)) if constant else None

    return reader


def _global_pool(rank: int) -> Callable[..., Reading | None]:
    ones = (1, (1,) * rank, [1] * rank)
    return lambda input, output_size: Reading("global_pool", (rank,)) if output_size in ones else None


def _dropout(input: Any, p: Any = 0.5, training: Any = True, inplace: Any = False) -> Reading | None:
    return Reading("identity") if is_number(p) and 0 <= p <= 1 and (training is False or p == 0) else None


# The functions whose arguments are not those of an operation in the table.
_READERS: dict[str, Callable[..., Reading | None]] = {
    **{f"adaptive_avg_pool{rank}d": _global_pool(rank) for rank in (1, 2, 3)},
    "clamp_min": lambda input, min: Reading("clamp", (min, None)),
    "clamp_max": lambda input, max: Reading("clamp", (None, max)),
    "dropout": _dropout,
    "batch_norm": _batch_norm,
    "group_norm": _group_norm,
    "instance_norm": _instance_norm,
    "mean": _reduction("mean"),
    "sum": _reduction("sum"),
}
