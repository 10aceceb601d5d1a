"""What PyTorch's own backward pass reads, for a convolution and its steps.

It holds some of the arguments by reference. Changing one of those in place is an error, and a write that it does not
record, as through `.data`, shows in the gradients. A model is free to overwrite the others. It also holds intermediate
values, which nothing can change; we never store those, so we need the arguments that they came from, as they were.
"""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import NamedTuple

from convfuse._vocabulary.convolution import Convolution
from convfuse._vocabulary.operations import OPERATIONS
from convfuse._vocabulary.steps import Slot, Step


class Needs(NamedTuple):
    """Values are given by their index in (input, weight, bias, *operands)."""

    from_result: bool  # the last step's derivative reads only its result
    inner: tuple[Step, ...]  # the steps without that one
    replayed: int  # how many of `inner` need the input that they had, counted to the last that does
    referenced: frozenset[int]
    unchanged: frozenset[int]  # those that we need as they were


def slots(step: Step, positions: Sequence[int] | None = None) -> set[int]:
    args = step.args if positions is None else [step.args[position] for position in positions]
    return {arg.index for arg in args if isinstance(arg, Slot)}


def is_padded(convolution: Convolution, kernel: Sequence[int]) -> bool:
    """Whether PyTorch convolves a padded copy of the input."""
    before, after = convolution.margins(kernel)
    return not convolution.transposed and bool(convolution.pad or before != after)


def viewed(chain: Sequence[Step], unbatched: bool) -> set[int]:
    """The values of which PyTorch holds a view, so that it does not follow an assignment to their `.data`."""
    return ({0} if unbatched else set()).union(*(slots(step) for step in chain if step.op == "prelu"))


@functools.lru_cache(maxsize=512)
def find(chain: tuple[Step, ...], padded: bool, wanted: tuple[bool, ...]) -> Needs:
    """`wanted` says which values get a gradient."""
    from_result = bool(chain) and OPERATIONS[chain[-1].op].from_result is not None
    inner = chain[:-1] if from_result else chain
    flowing = any(wanted[:3])  # a gradient is wanted of the value that enters the next step
    referenced = ({1} if padded else {0, 1}) if flowing else set()
    replayed = 0
    for count, step in enumerate(inner, 1):
        operation = OPERATIONS[step.op]
        held = slots(step, operation.held) if flowing or step.op not in ("mul", "rmul", "mul_") else set()
        flowing = flowing or any(wanted[index] for index in slots(step))
        if flowing:
            referenced |= held
            if operation.linear is None or any(wanted[index] for index in slots(step, operation.linear)):
                replayed = count
    unchanged = {0} if padded and wanted[1] else set()
    if replayed:
        unchanged |= {0, 1, 2}.union(*map(slots, inner[: replayed - 1]), slots(inner[replayed - 1]) - referenced)
    return Needs(from_result, inner, replayed, frozenset(referenced), frozenset(unchanged))
