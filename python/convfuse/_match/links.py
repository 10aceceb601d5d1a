"""Finds the step that follows a value, if that step is the value's only reader."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy
import torch
from torch.fx import Node

from convfuse._match import answers, effects, spellings
from convfuse._match.spellings import Reading
from convfuse._vocabulary.operations import OPERATIONS

_FILLED = {"zeros_like": 0.0, "ones_like": 1.0}
_GATES = [(gate, name) for name, operation in OPERATIONS.items() for gate in operation.gates]
_LONGEST_GATE = max(len(gate) for gate, _ in _GATES)


class Link(NamedTuple):
    reading: Reading
    node: Node  # gives the step's result
    parts: tuple[Node, ...] = ()  # other nodes that only this step needs, each before those that it reads


def readers(value: Node) -> list[Node]:
    return sorted(user for user in value.users if not effects.question(user))


def following(value: Node) -> Link | str:
    """The link, or why there is none."""
    _forward_in_place_result(value)
    users = readers(value)
    link = next(filter(None, (_gate(value, user) or _single(value, user) for user in users)), None)
    if link is None:
        return ""
    claimed = {link.node, *link.parts}
    for user in value.users:
        asked = effects.question(user)
        if user not in claimed and not answers.can_move(user) and (user.users or not asked):
            return f"the value's {asked} is read before it" if asked else "the value before it is also used elsewhere"
    return link


def _forward_in_place_result(value: Node) -> None:
    """After `value.relu_()`, whatever reads `value` reads that call's result."""
    first = next(iter(readers(value)), None)
    if first is not None and spellings.is_in_place(first) and spellings.read(first, value) is not None:
        for user in [user for user in value.users if user > first]:
            user.replace_input_with(value, first)


def _single(value: Node, user: Node) -> Link | None:
    reading = spellings.read(user, value)
    if reading is None or reading.op not in OPERATIONS:
        return None
    if OPERATIONS[reading.op].broadcasts and len(reading.args) == 1 and (constant := _constant(reading.args[0], value)):
        return Link(Reading(reading.op, (constant[0],)), user, constant[1])
    return Link(reading, user)


def _constant(node: Any, value: Node) -> tuple[float, tuple[Node, ...]] | None:
    """The number in `torch.tensor(0.0, device=value.device)` and its like, and the nodes that spell it."""
    if not isinstance(node, Node) or len(node.users) != 1 or set(node.kwargs) - {"device", "dtype"}:
        return None
    name, args, dtype = spellings.name_of(node), node.args, node.kwargs.get("dtype")
    like_value = bool(args) and args[0] is value and dtype is None
    parts: tuple[Node, ...] = (node,)
    if isinstance(dtype, Node) and effects.question(dtype) == "dtype" and dtype.args[0] is value:
        if len(dtype.users) != 1:
            return None
        parts += (dtype,)
    elif dtype not in (None, torch.float32, torch.float64):
        return None
    if name in _FILLED and like_value and len(args) == 1:
        return _FILLED[name], parts
    if name in ("new_tensor", "full_like") and like_value:
        args = args[1:]
    elif name not in ("tensor", "as_tensor", "scalar_tensor"):
        return None
    number: Any = args[0] if len(args) == 1 else None
    if not spellings.is_number(number) or 3e38 < abs(number) < float("inf"):
        return None
    rounded = not like_value and len(parts) == 1 and (dtype or torch.get_default_dtype()) == torch.float32
    return float(numpy.float32(number) if rounded and type(number) is float else number), parts


def _gate(value: Node, user: Node) -> Link | None:
    """`value * f(value)`, where `user` begins `f`."""
    readings: list[Reading] = []
    parts: list[Node] = []
    inner = value
    if spellings.is_in_place(user):
        return None
    while len(parts) < _LONGEST_GATE and len(user.users) == 1 and (reading := spellings.read(user, inner)):
        readings.append(reading)
        parts.insert(0, user)
        inner, user = user, next(iter(user.users))
        product = spellings.read(user, inner) or spellings.read(user, value)
        if product and product.op in ("mul", "rmul", "mul_") and set(user.all_input_nodes) == {value, inner}:
            op = next((op for gate, op in _GATES if gate == tuple(readings)), None)
            return Link(Reading(op), user, tuple(parts)) if op else None
    return None
