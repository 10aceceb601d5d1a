"""The table of rules, and what several of them share."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from torch.fx import Node

from convfuse._match import spellings
from convfuse._region.builder import require
from convfuse._vocabulary.convolution import Sizes

Function = TypeVar("Function", bound=Callable[..., Any])


class Rule(NamedTuple):
    """`lower` takes a scope and the call's arguments, under PyTorch's names. A TypeError refuses them."""

    lower: Callable[..., Any]
    label: str  # in `explain`; empty if it costs PyTorch nothing either
    elementwise: bool  # it may be in place, and its numbers may differ from call to call


RULES: dict[str, Rule] = {}


def rule(*names: str, label: str | None = None, elementwise: bool = False) -> Callable[[Function], Function]:
    def enter(function: Function) -> Function:
        RULES.update(dict.fromkeys(names, Rule(function, names[0] if label is None else label, elementwise)))
        return function

    return enter


def rule_of(node: Node) -> Rule | None:
    return RULES.get(spellings.name_of(node).removeprefix("_").removesuffix("_"))


def axis_of(dim: Any, count: int) -> int:
    require(type(dim) is int and -count <= dim < count, "its axis is out of range")
    return int(dim % count)


def per_axis(value: Any, rank: int) -> Sizes:
    sizes = tuple(value) if isinstance(value, (tuple, list)) else (value,)
    require(len(sizes) in (1, rank) and all(type(size) is int for size in sizes), "its sizes are not one for each axis")
    return sizes * (rank // len(sizes))


def flag(value: Any) -> bool:
    require(type(value) is bool, "a switch is neither True nor False")
    return bool(value)
