"""From a call's own arguments to a site: the way in for `convfuse.functional` and for code that was not traced."""

from __future__ import annotations

import functools
import numbers
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from convfuse import _internals
from convfuse._errors import ArgumentError, ArgumentTypeError
from convfuse._run import operators
from convfuse._run import site as sites
from convfuse._settings import Settings
from convfuse._vocabulary import steps
from convfuse._vocabulary.convolution import STOCK, Sizes, integer, parse
from convfuse._vocabulary.operations import OPERATIONS
from convfuse._vocabulary.schema import Parameter
from convfuse._vocabulary.steps import Slot, Step

_is_compiling = torch.compiler.is_compiling
_MOST_MARGINS = 64
_SIGNATURES = {name: operation.parameters for name, operation in OPERATIONS.items() if operation.functional}


def convolve(tensors: tuple[Any, ...], parameters: tuple[Any, ...], epilogue: Any, settings: tuple[bool, ...]) -> Any:
    """`parameters` are the arguments of `parse`, and `settings` those of `Settings`."""
    values, chain = (tensors, ()) if epilogue is None else _read_epilogue(epilogue, tensors, parameters[0])
    if _is_compiling():
        return steps.apply(chain, _for_compiler(tensors, parameters, Settings(*settings)), values)
    try:
        site = _site(chain, settings, *[tuple(value) if type(value) is list else value for value in parameters])
    except TypeError:  # a parameter that is no key for the cache, such as an array
        site = sites.shared_site(parse(*parameters), chain, Settings(*settings))
    return site(*values)


@functools.lru_cache(maxsize=256, typed=True)
def _site(chain: tuple[Step, ...], settings: tuple[bool, ...], *parameters: Any) -> sites.Site:
    return sites.shared_site(parse(*parameters), chain, Settings(*settings))


class Padded:
    """A site behind a padding with zeros whose margins are computed. Call it with those, and the site's values."""

    def __init__(self, site: sites.Site) -> None:
        self.site = site
        self.__name__ = site.__name__
        self._sites: dict[Sizes, sites.Site] = {}

    def __call__(self, margins: Sequence[Any], *values: Any) -> Any:
        key = tuple(margins)
        if set(map(type, key)) == {int}:
            if key not in self._sites and min(key) >= 0 and len(self._sites) < _MOST_MARGINS:
                site = sites.Site(self.site.convolution._replace(pad=key), self.site.steps, self.site.settings)
                site.origin = self.site.origin
                self._sites[key] = site
            if key in self._sites:
                return self._sites[key](*values)
        return self.site(torch.nn.functional.pad(values[0], margins), *values[1:])


def _for_compiler(tensors: tuple[Any, ...], parameters: tuple[Any, ...], settings: Settings) -> Any:
    """An exported program holds only PyTorch's operators, so that it runs where convfuse is not installed."""
    if not _internals.is_exporting():
        return operators.convolution(tensors, parameters, settings)
    rank, transposed, stride, padding, dilation, output_padding, groups = parameters
    if transposed:
        return STOCK[rank, True](*tensors, stride, padding, output_padding, groups, dilation)
    return STOCK[rank, False](*tensors, stride, padding, dilation, groups)


def _read_epilogue(epilogue: Any, tensors: Sequence[Any], rank: int) -> tuple[Sequence[Any], tuple[Step, ...]]:
    """Operands go into slots, so that a new value needs no new plan."""
    if isinstance(epilogue, str):
        epilogue = [epilogue]
    elif not isinstance(epilogue, (list, tuple)):
        raise ArgumentTypeError(f"epilogue is a {type(epilogue).__name__}, but must be a name or a list of steps")
    values, chain = list(tensors), []
    for index, entry in enumerate(epilogue):
        name, *given = entry if isinstance(entry, (tuple, list)) and entry else [entry]
        if not isinstance(name, str) or name not in _SIGNATURES:
            raise ArgumentError(
                f"epilogue[{index}] must be a name, or a tuple of a name and its arguments such as ('add', 1.0); "
                f"the names are {', '.join(_SIGNATURES)}"
            )
        signature = _SIGNATURES[name]
        if len(given) > len(signature):
            raise ArgumentError(f"epilogue[{index}] gives {name} {len(given)} arguments, but it takes {len(signature)}")
        args = []
        for place, parameter in enumerate(signature):
            if place >= len(given) and parameter.required:
                raise ArgumentError(
                    f"epilogue[{index}] must give {name} its {parameter.name}: ('{name}', {parameter.name})"
                )
            args.append(_argument(given[place] if place < len(given) else parameter.default, parameter, values, index))
        chain.append(Step(name, (*args, rank) if name == "instance_norm" else tuple(args)))
    return values, tuple(chain)


def _argument(value: Any, parameter: Parameter, values: list[Any], index: int) -> Any:
    accepts, number = parameter.accepts, isinstance(value, (float, int, numbers.Real))
    if (accepts.tensor and isinstance(value, Tensor)) or (number and accepts.number):
        values.append(float(value) if number else value)
        return Slot(len(values) - 1)
    if value is None and accepts.none:
        return None
    if number and accepts.constant:
        return float(value)
    name = f"{parameter.name} in epilogue[{index}]"
    if accepts.integer:
        return integer(value, name)
    if accepts.axes:
        return tuple([integer(axis, name) for axis in (value if isinstance(value, (tuple, list)) else [value])])
    if isinstance(value, (str, bool)) and value in accepts.choices:
        return value
    shown = "a tensor" if isinstance(value, Tensor) else repr(value)
    raise ArgumentTypeError(f"{name} is {shown}, but must be {accepts.description}")
