"""A step is one use of an operation, with its arguments."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from convfuse._vocabulary.operations import OPERATIONS

MEANINGS = {name: operation.meaning for name, operation in OPERATIONS.items()}


@dataclasses.dataclass(frozen=True)
class Slot:
    """An argument that arrives with each call, at this index of (input, weight, bias, *operands)."""

    index: int


class Step(NamedTuple):
    op: str  # its name in `OPERATIONS`
    args: tuple[Any, ...] = ()  # those after the value itself: constants and slots
    in_place: bool = False  # as the model wrote it, which shows only in the strides and the dtype of the result

    def resolved(self, values: Sequence[Any]) -> list[Any]:
        return [values[arg.index] if isinstance(arg, Slot) else arg for arg in self.args]


def apply(steps: Iterable[Step], y: Any, values: Sequence[Any]) -> Any:
    """Runs the steps in PyTorch."""
    for step in steps:
        result = MEANINGS[step.op](y, *step.resolved(values))
        y = result.to(y.dtype) if step.in_place and result.dtype != y.dtype else result
    return y


def labels(steps: Iterable[Step]) -> tuple[str, ...]:
    """The names that `explain` shows."""
    operations = (OPERATIONS[step.op] for step in steps)
    return tuple(operation.label or operation.name for operation in operations if not operation.aliases)
