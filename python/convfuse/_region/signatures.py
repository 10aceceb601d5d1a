"""Remembers a decision for each signature of the values that it looked at.

Most of those are parameters, which hardly ever differ from call to call. They are compared all at once, and only the
rest make up a key.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

import torch
from torch import Tensor

from convfuse import _internals, _settings
from convfuse._launch import subclasses
from convfuse._launch.graphs import picker

Decision = TypeVar("Decision")
Feature = tuple[int, Callable[[Any], Any]]  # a slot, and what counts about its value

_KEPT = 384
_PLAIN = (Tensor, torch.nn.Parameter)
_CONSTANTS = (
    type(None),
    type(...),
    bool,
    int,
    float,
    str,
    torch.dtype,
    torch.device,
    torch.memory_format,
    torch.layout,
)
_threads = torch.get_num_threads
_is_zero = _internals.is_zero_tensor


def is_constant(value: Any) -> bool:
    return all(map(is_constant, value)) if type(value) in (tuple, torch.Size) else type(value) in _CONSTANTS


def is_readable(value: Any) -> bool:
    """Whether this is a tensor whose elements are in memory just as its strides say."""
    if type(value) not in _PLAIN and not subclasses.is_passive(value):
        return False
    dense = value.layout is torch.strided and not value.is_nested and _internals.has_storage(value)
    return dense and not value.is_neg() and not _is_zero(value)


def kind(value: Any) -> Any:
    """All about a tensor but its elements, and the type of a number. Any other constant counts whole."""
    if is_readable(value):
        return type(value), value.shape, value.stride(), value.dtype, value.device, value.requires_grad
    return repr(value) if type(value) not in (int, float) and is_constant(value) else type(value)


def integer(value: Any) -> Any:
    """The value of an int, or of a count on the CPU."""
    if type(value) is Tensor and value.dtype is torch.int64 and value.is_cpu and is_readable(value) and not value.dim():
        return int(value)
    return value if type(value) is int else None


class _Table(NamedTuple):
    steady: dict[int, Any]  # the kind of the tensor in each of these slots
    pick: Callable[[Sequence[Any]], Sequence[Any]]
    check: Callable[..., bool]  # of the picked tensors; it may fail although their kinds are the same
    varying: tuple[Feature, ...]
    decisions: dict[tuple[Any, ...], Any]


def _table(values: Sequence[Any], steady: dict[int, Any], varying: tuple[Feature, ...], decisions: Any) -> _Table:
    pick, kinds = picker(list(steady)), list(steady.values())
    if _internals.TensorGuards is None or not steady:
        return _Table(steady, pick, lambda *tensors: [*map(kind, tensors)] == kinds, varying, decisions)
    sizes, strides = [list(each[1]) for each in kinds], [list(each[2]) for each in kinds]
    guards = _internals.TensorGuards(*pick(values), dynamic_dims_sizes=sizes, dynamic_dims_strides=strides)
    return _Table(steady, pick, guards.check, varying, decisions)


def _widened(table: _Table, values: Sequence[Any], steady: dict[int, Any], features: dict[Feature, Any]) -> _Table:
    """With more features in the key. The decisions so far hold for the values that are given for those."""
    decisions = {(*key, *features.values()): decision for key, decision in list(table.decisions.items())}
    return _table(values, steady, (*table.varying, *features), decisions)


_EMPTY = _table((), {}, (), {})


class Signatures(Generic[Decision]):
    """Threads share it without a lock: at worst two of them make the same decision."""

    def __init__(self) -> None:
        self._table = _EMPTY

    def find(self, values: Sequence[Any]) -> Decision | None:
        table = self._table
        if not table.check(*table.pick(values)):
            table = self._table = _revised(table, values)
        return table.decisions.get(_key(table, values))

    def varying_size(self, values: Sequence[Any]) -> int:
        """The elements of the tensors that have differed from call to call."""
        return sum(values[slot].numel() for slot, _ in self._table.varying if is_readable(values[slot]))

    def add(self, values: Sequence[Any], features: Iterable[Feature], decision: Decision) -> None:
        table = self._table
        if not table.check(*table.pick(values)):
            table = _revised(table, values)
        known = {*table.varying, *((slot, kind) for slot in table.steady)}
        if (new := [feature for feature in features if feature not in known]) or table is _EMPTY:
            steady, varying, seen = dict(table.steady), {}, {id(each) for each in table.pick(values)}
            for slot, describe in new:
                value = values[slot]
                if describe is kind and type(value) in _PLAIN and is_readable(value) and id(value) not in seen:
                    steady[slot] = kind(value)
                    seen.add(id(value))
                else:
                    varying[slot, describe] = describe(value)
            table = _widened(table, values, steady, varying)
        key, decisions = _key(table, values), table.decisions
        while len(decisions) >= _KEPT:  # not the oldest, or a cycle of more sizes than fit would never find one
            decisions.pop(list(decisions)[hash(key) % (_KEPT // 2)], None)
        decisions[key] = decision
        self._table = table


def _key(table: _Table, values: Sequence[Any]) -> tuple[Any, ...]:
    return _threads(), _settings.choice, *[describe(values[slot]) for slot, describe in table.varying]


def _revised(table: _Table, values: Sequence[Any]) -> _Table:
    """One whose steady tensors are as in this call. PyTorch's check also wants them to be different objects."""
    first = {id(values[slot]): slot for slot in reversed(table.steady)}
    kept = {
        slot: was for slot, was in table.steady.items() if first[id(values[slot])] == slot and kind(values[slot]) == was
    }
    moved: dict[Feature, Any] = {(slot, kind): was for slot, was in table.steady.items() if slot not in kept}
    if len(moved) > 1 and any(was[0] is torch.nn.Parameter for was in moved.values()):  # the model has been converted
        return _EMPTY
    return _widened(table, values, kept, moved)
