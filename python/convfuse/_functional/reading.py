"""Reads a `prologue` or an `epilogue`. Operands go into slots, so that a new value needs no new plan."""

from __future__ import annotations

import numbers
from collections.abc import Sequence
from typing import Any

from torch import Tensor

from convfuse._errors import ArgumentError, ArgumentTypeError
from convfuse._functional import table
from convfuse._functional.table import SIGNATURES, Branch
from convfuse._vocabulary.convolution import integer
from convfuse._vocabulary.schema import Parameter
from convfuse._vocabulary.steps import Slot, Step

_BINARY = ("add", "sub", "mul", "div", "min", "max")
_ALWAYS_LISTS = ("dim", "dims", "normalized_shape", "pad")  # one integer is not repeated for each axis
_MOST_LEVELS = 16  # of branches in branches


def read(steps: Any, where: str, values: list[Any], rank: int) -> tuple[Step, ...]:
    """Appends the operands to `values`. `where` is the argument's name, and `rank` the convolution's."""
    if steps is None:
        return ()
    if isinstance(steps, str):
        steps = [steps]
    elif not isinstance(steps, (list, tuple)):
        raise ArgumentTypeError(f"{where} is a {type(steps).__name__}, but must be a name or a list of steps")
    return tuple([_step(entry, f"{where}[{index}]", values, rank) for index, entry in enumerate(steps)])


def _step(entry: Any, where: str, values: list[Any], rank: int) -> Step:
    name, *given = entry if isinstance(entry, (tuple, list)) and entry else [entry]
    if not isinstance(name, str) or name not in SIGNATURES:
        raise ArgumentError(
            f"{where} must be a name, or a tuple of a name and its arguments such as ('add', 1.0); "
            f"the names are {', '.join(SIGNATURES)}"
        )
    if name in _BINARY and len(given) in (1, 2) and all(isinstance(each, list) for each in given):
        if where.count("[") > 2 * _MOST_LEVELS:
            raise ArgumentError(f"{where.partition('[')[0]} has lists of steps more than {_MOST_LEVELS} deep")
        branches = [read(each, f"{where}[{place}]", values, rank) for place, each in enumerate(given, 1)]
        return Step(name, tuple([Branch(steps) for steps in branches]))
    pairs = zip(_bound(name, given, where), SIGNATURES[name], strict=True)
    args = tuple([_argument(value, parameter, values, where) for value, parameter in pairs])
    if name == "batch_norm":
        if not args[5] and (args[0] is None or args[1] is None):
            raise ArgumentTypeError(f"running_mean and running_var in {where} must be tensors unless training is True")
        return Step(table.TRAINING_NORM, args) if args[5] else Step(name, args[:5])
    return Step(name, (*args, rank) if name == "instance_norm" else args)


def _bound(name: str, given: list[Any], where: str) -> list[Any]:
    """A value for each parameter. A dictionary at the end of `given` holds keywords."""
    signature, keywords = SIGNATURES[name], {}
    if given and isinstance(given[-1], dict):
        given, keywords = given[:-1], given[-1]
    if len(given) > len(signature):
        raise ArgumentError(f"{where} gives {name} {len(given)} arguments, but it takes {len(signature)}")
    rest = signature[len(given) :]
    for keyword in keywords:
        if keyword not in [parameter.name for parameter in rest]:
            left = ", ".join([parameter.name for parameter in rest]) or "none"
            raise ArgumentError(f"{where} gives {name} the keyword {keyword!r}, but those that are left are: {left}")
    for parameter in rest:
        if parameter.required and parameter.name not in keywords:
            needed = ", ".join([each.name for each in signature if each.required])
            raise ArgumentError(f"{where} must give {name} its {parameter.name}: ('{name}', {needed})")
    return given + [keywords.get(parameter.name, parameter.default) for parameter in rest]


def _slot(value: Any, values: list[Any]) -> Slot:
    values.append(value)
    return Slot(len(values) - 1)


def _is_number(value: Any) -> bool:
    return isinstance(value, (float, int, numbers.Real))


def _argument(value: Any, parameter: Parameter, values: list[Any], where: str) -> Any:
    accepts, number = parameter.accepts, _is_number(value)
    if (accepts.tensor and isinstance(value, Tensor)) or (number and accepts.number):
        return _slot(float(value) if number else value, values)
    if value is None and accepts.none:
        return None
    if number and accepts.constant:
        return float(value)
    name, listed = f"{parameter.name} in {where}", value if isinstance(value, (tuple, list)) else [value]
    if accepts.integer:
        return integer(value, name)
    if accepts.axes:
        sizes = tuple([integer(item, name) for item in listed])
        return sizes[0] if listed is not value and parameter.name not in _ALWAYS_LISTS else sizes
    if accepts == table.FACTORS and all(map(_is_number, listed)):
        return tuple([float(item) for item in listed])
    if accepts == table.PARTS and (parts := _parts(listed, values)):
        return parts
    if isinstance(value, (str, bool)) and value in accepts.choices:
        return value
    shown = "a tensor" if isinstance(value, Tensor) else "a list" if isinstance(value, list) else repr(value)
    raise ArgumentTypeError(f"{name} is {shown}, but must be {accepts.description}")


def _parts(listed: Sequence[Any], values: list[Any]) -> tuple[Slot | None, ...]:
    """None stands for the value, which comes first unless a `...` says where. Empty if they are no such parts."""
    places = [part for part in listed if not isinstance(part, Tensor)]
    if len(places) > 1 or (places and places[0] is not ...):
        return ()
    parts = [_slot(part, values) if isinstance(part, Tensor) else None for part in listed]
    return tuple(parts if places else [None, *parts])
