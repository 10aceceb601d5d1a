"""Chooses the way for one call of a function of `convfuse.functional`."""

from __future__ import annotations

from typing import Any

import torch

from convfuse._functional import graphs, reading, table
from convfuse._run import entry
from convfuse._settings import Settings
from convfuse._vocabulary.convolution import parse
from convfuse._vocabulary.steps import Step

_is_compiling = torch.compiler.is_compiling
_MOST_SURE_STEPS = 6  # of four elementary ones each
_NEED_PASSES = ("mean", "sum", "group_norm", "instance_norm")


def convolve(
    tensors: tuple[Any, ...], parameters: tuple[Any, ...], prologue: Any, epilogue: Any, settings: tuple[bool, ...]
) -> Any:
    """`parameters` are the arguments of `parse`, and `settings` those of `Settings`."""
    if prologue is None and epilogue is None:
        return entry.convolve(tensors, parameters, None, settings)
    values = list(tensors)
    before = reading.read(prologue, "prologue", values, parameters[0])
    after = reading.read(epilogue, "epilogue", values, parameters[0])
    if _is_compiling():
        input = table.apply(before, values[0], values)
        return table.apply(after, entry.convolve((input, *tensors[1:]), parameters, None, settings), values)
    if not before and _is_one_site(after):
        return entry.convolve(values, parameters, after, settings)
    numbers = tuple([type(value) is float for value in values])
    return graphs.function(parse(*parameters), before, after, numbers, Settings(*settings))(*values)


def _is_one_site(steps: tuple[Step, ...]) -> bool:
    passes = [step.op for step in steps if step.op in _NEED_PASSES]
    short = len(steps) <= _MOST_SURE_STEPS and passes in ([], ["group_norm"], ["instance_norm"])
    return short and all(map(table.suits_a_site, steps))
