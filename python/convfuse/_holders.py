"""Finds the modules in something that is no module itself, such as a pipeline. None of its code runs."""

from __future__ import annotations

import functools
import itertools
import types
from collections.abc import Iterable
from typing import Any

from torch import Tensor, nn

_DEPTH = 3
_MOST_ITEMS = 256  # of one container; a vocabulary has thousands, and no module


def modules_in(holder: object) -> dict[str, nn.Module]:
    """The outermost ones, each by the shortest way to it from the holder, such as ".vae" or "['unet']"."""
    found: dict[str, nn.Module] = {}
    level, seen = [("", holder)], {id(holder): holder}
    for depth in range(_DEPTH + 1):
        found |= {path: value for path, value in level if issubclass(type(value), nn.Module)}  # type: ignore[misc]
        inside = [(path + step, item) for path, value in level for step, item in _parts(value) if depth < _DEPTH]
        level = []
        for path, item in inside:
            if id(item) not in seen:
                seen[id(item)] = item
                level.append((path, item))
    return found


def modules_called_by(subject: object) -> dict[str, nn.Module]:
    """The same for a callable. A function counts as holding the variables that it names."""
    while isinstance(subject, functools.partial) and not modules_in(subject.args):
        subject = subject.func
    if isinstance(subject, functools.partial):
        return modules_in(subject.args)
    if isinstance(subject, types.MethodType):
        return modules_in(subject.__self__)
    if not isinstance(subject, types.FunctionType):
        return modules_in(subject)
    code, scope = subject.__code__, subject.__globals__
    variables = {name: scope[name] for name in code.co_names if name in scope}
    for name, cell in zip(code.co_freevars, subject.__closure__ or (), strict=True):
        variables |= {name: cell.cell_contents} if _is_filled(cell) else {}
    return {name + path: module for name, value in variables.items() for path, module in modules_in(value).items()}


def _is_filled(cell: types.CellType) -> bool:
    try:
        return cell.cell_contents is not None
    except ValueError:
        return False


def _parts(value: Any) -> Iterable[tuple[str, Any]]:
    kind = type(value)
    if issubclass(kind, (nn.Module, Tensor, type, types.ModuleType, types.FunctionType)):
        return ()
    if issubclass(kind, dict):
        parts = ((f"[{key!r}]", item) for key, item in dict.items(value) if type(key) in (str, int))
    elif kind in (list, tuple):
        parts = ((f"[{index}]", item) for index, item in enumerate(value))
    else:
        attributes = object.__getattribute__(value, "__dict__") if kind.__dictoffset__ else {}
        parts = ((f".{name}", item) for name, item in attributes.items())
    return list(itertools.islice(parts, _MOST_ITEMS))
