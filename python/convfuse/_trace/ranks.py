"""The numbers of axes that follow from the operations alone.

Code asks for them often, as stochastic depth does, and after a pass has had an effect they can no longer be predicted.
"""

from __future__ import annotations

from typing import Any

from convfuse._trace import operations
from convfuse._trace.recording import Recording
from convfuse._trace.values import Kind, Symbol

Ranked = tuple[Symbol | int, ...]  # see `Symbol.ranked`

_MOST_OUTSIDE = 8


def _is_known(value: Any) -> bool:
    return type(value) is Symbol and value.kind is Kind.TENSOR and bool(value.source or value.ranked)


def known(recording: Recording, tensor: Symbol) -> int:
    """That of a tensor which is from outside, or `ranked`. Guards hold it from now on."""
    return max(
        recording.fact(f"{each.source}.ndim", each.example.ndim) if isinstance(each, Symbol) else each
        for each in ((tensor,) if tensor.source else tensor.ranked)
    )


def largest(tensors: list[Any]) -> Ranked:
    if not all(map(_is_known, tensors)):
        return ()
    roots = [root for each in tensors for root in each.ranked or (each,)]
    outside = {id(root): root for root in roots if type(root) is Symbol}
    numbers = sorted(root for root in roots if type(root) is int)
    return (*outside.values(), *numbers[-1:]) if len(outside) <= _MOST_OUTSIDE else ()


def of(recording: Recording, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Ranked:
    """For the result of an operation that is not elementwise. Empty if it is not known."""
    first: Any = args[0] if args else kwargs.get("input")
    keeps = kwargs.get("keepdim") is True or (name in ("sum", "mean") and len(args) == 3 and args[2] is True)
    if name in operations.SAME_RANK or (name in operations.REDUCTIONS and keeps):
        return largest([first])
    if name in operations.FROM_SIZES or name in operations.TO_SIZES:
        return _count(args[name in operations.TO_SIZES :])
    # The rest costs guards, which a pass without effects can do without.
    if not (recording.effects and _is_known(first) and len(args) > 1):
        return ()
    if name == "linear" and _is_known(args[1]) and known(recording, args[1]) == 2:
        return largest([first])
    if name == "unsqueeze":
        return (known(recording, first) + 1,)
    if name == "flatten" and len(args) == 2 and not kwargs and type(args[1]) is int and args[1] >= 0:
        return (args[1] + 1,)
    if name == "getitem":
        parts = args[1] if type(args[1]) is tuple else (args[1],)
        if all(part is None or part is ... or type(part) in (int, slice) for part in parts):
            return (known(recording, first) + sum((part is None) - (type(part) is int) for part in parts),)
    return ()


def _count(sizes: tuple[Any, ...]) -> Ranked:
    if len(sizes) == 1 and isinstance(sizes[0], (tuple, list)):
        return (len(sizes[0]),)
    numbers = all(type(size) is int or (type(size) is Symbol and size.kind is Kind.NUMBER) for size in sizes)
    return (len(sizes),) if sizes and numbers else ()
