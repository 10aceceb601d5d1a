"""Remembers what a site decided for each kind of arguments: their types, shapes, strides and devices."""

from __future__ import annotations

import numbers
import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from convfuse import _internals, _settings
from convfuse._launch import dtypes, launch, subclasses

_KEPT = 384
_Parameter = torch.nn.Parameter
_threads = torch.get_num_threads
_autocast = dtypes.autocast_state
_is_zero = _internals.is_zero_tensor
_TensorGuards = _internals.TensorGuards


class NoMemory(Exception):
    """A tensor has no strides or no address: it is sparse, say, or a transform's wrapper."""


class _Repeat(NamedTuple):
    """The kind of arguments that came twice running."""

    kinds: list[type]
    tensors: Callable[[Sequence[Any]], Any]  # picks them from the values
    check: Callable[..., bool]
    on_cpu: bool
    state: tuple[Any, ...]
    route: Any
    tracked: bool


def _state(input: Any) -> tuple[Any, ...]:
    if isinstance(input, Tensor) and input.is_cuda:
        return launch.cuda().cache_key(input.get_device()), _settings.choice, _autocast()
    return _threads(), _settings.choice, _autocast()


class Routes:
    """Threads share it without a lock: at worst two of them make the same decision."""

    def __init__(self) -> None:
        self._routes: dict[tuple[Any, ...], Any] = {}
        self._last: Any = None
        self._repeat: _Repeat | None = None

    def find(self, values: Sequence[Any], decide: Callable[[Sequence[Any]], Any]) -> tuple[Any, list[Any], bool]:
        """The route; each value's address, or itself if a number, or 0; and whether any of them requires a gradient."""
        if self._repeat is not None:
            kinds, tensors, check, on_cpu, before, route, tracked = self._repeat
            state = (_threads(), _settings.choice, _autocast()) if on_cpu else _state(values[0])
            if state == before and kinds == [*map(type, values)] and check(*tensors(values)):
                return route, [0 if x is None else x if type(x) is float else x.data_ptr() for x in values], tracked
        state = _state(values[0])
        key, addresses, tracked = _examine(values, state)
        route = self._routes.get(key)
        if route is None:
            route = decide(values)
            while len(self._routes) >= _KEPT:
                # Not the oldest, or a cycle of more sizes than fit would never find one.
                self._routes.pop(list(self._routes)[hash(key) % (_KEPT // 2)], None)
            self._routes[key] = route
        elif route is self._last:
            self._repeat = _repeat(values, state, route, tracked)
        self._last = route
        return route, addresses, tracked


def _examine(values: Sequence[Any], state: tuple[Any, ...]) -> tuple[tuple[Any, ...], list[Any], bool]:
    key = list(state)
    addresses: list[Any] = []
    tracked = False
    for value in values:
        key.append(kind := type(value))
        if kind is Tensor or kind is _Parameter or (value is not None and subclasses.is_passive(value)):
            try:
                key += (value.shape, value.stride(), value.dtype, value.device, value.is_neg(), _is_zero(value))
                addresses.append(value.data_ptr())
            except RuntimeError:
                raise NoMemory from None
            tracked = tracked or value.requires_grad
        else:
            addresses.append(float(value) if value is not None and isinstance(value, numbers.Real) else 0)
    return tuple(key), addresses, tracked


def _repeat(values: Sequence[Any], state: tuple[Any, ...], route: Any, tracked: bool) -> _Repeat | None:
    kinds = list(map(type, values))
    places = [index for index, kind in enumerate(kinds) if kind is Tensor or kind is _Parameter]
    if _TensorGuards is None or len(places) < 2 or not {Tensor, _Parameter, float, type(None)}.issuperset(kinds):
        return None
    tensors = operator.itemgetter(*places)
    sizes, strides = [list(x.shape) for x in tensors(values)], [list(x.stride()) for x in tensors(values)]
    guards = _TensorGuards(*tensors(values), dynamic_dims_sizes=sizes, dynamic_dims_strides=strides)
    return _Repeat(kinds, tensors, guards.check, state[0] == _threads(), state, route, tracked)
