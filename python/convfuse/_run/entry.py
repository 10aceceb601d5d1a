"""From a call's own arguments to a site: the way in for `convfuse.functional` and for code that was not traced."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

import torch

from convfuse import _internals
from convfuse._run import operators
from convfuse._run import site as sites
from convfuse._settings import Settings
from convfuse._vocabulary import steps
from convfuse._vocabulary.convolution import STOCK, Sizes, parse
from convfuse._vocabulary.steps import Step

_is_compiling = torch.compiler.is_compiling
_MOST_MARGINS = 64


def convolve(values: Sequence[Any], parameters: tuple[Any, ...], chain: Any, settings: tuple[bool, ...]) -> Any:
    """`values` and `chain`, which may be None, are a site's. `parameters` are the arguments of `parse`."""
    chain = chain or ()
    if _is_compiling():
        return steps.apply(chain, _for_compiler(tuple(values[:3]), parameters, Settings(*settings)), values)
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
