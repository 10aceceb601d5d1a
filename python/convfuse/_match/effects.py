"""What nodes do besides giving a result, which decides whether a convolution may be moved past them."""

from __future__ import annotations

from typing import Any, NamedTuple

import torch
from torch.fx import Node

from convfuse import _internals
from convfuse._match import spellings
from convfuse._vocabulary.convolution import KINDS
from convfuse._vocabulary.operations import OPERATIONS

# Set in a node's `meta` by whoever adds a node that has no name in `spellings`.
HARMLESS = "convfuse_harmless"  # it changes no tensor that the graph reads, and no state of PyTorch's
FRESH = "convfuse_fresh"  # that, and its result shares memory with nothing
PURE = "convfuse_pure"  # it is harmless, and a function of its arguments alone
EARLY = "convfuse_early"  # it is harmless, and reads only parameters: it may run earlier, or twice
RESULT = "convfuse_result"  # it puts together what the call returns
LINE = "convfuse_line"  # the `Line` that it comes from, or None
# They may write to their running statistics or their table, and neither their names nor their schemas say so.
_QUIET_WRITERS = ("batch_norm", "instance_norm", "embedding", "fused_moving_avg")


class Line(NamedTuple):
    """A place in the model's own code."""

    file: str
    number: int


def unpack(sequence: Any, count: int) -> tuple[Any, ...]:
    """The target of a node for `a, b = sequence`."""
    items = tuple(sequence)
    if len(items) != count:
        raise ValueError(f"{'too many' if len(items) > count else 'not enough'} values to unpack (expected {count})")
    return items


def question(node: Node) -> str:
    """What a node asks about its tensor, such as "device" or "dim"; empty if it reads the tensor's values."""
    name: Any = node.args[1] if node.target is getattr else spellings.name_of(node)
    if name in ("dim", "ndim", "ndimension"):
        return "dim"
    return str(name) if name in ("device", "dtype", "shape", "size") else ""


def is_harmless(node: Node) -> bool:
    """Whether every tensor that another node can see is the same after this node as before it."""
    if node.op in ("placeholder", "get_attr") or not {HARMLESS, PURE, EARLY}.isdisjoint(node.meta) or _is_fresh(node):
        return True
    if node.target is getattr or node.target is _internals.LOG_USAGE:  # the latter from building a module
        return True
    name = spellings.name_of(node)
    if not name or (any(word in name for word in _QUIET_WRITERS) and not _is_step(node)):
        return False
    return not spellings.is_in_place(node) or ("out" not in node.kwargs and _is_private(spellings.first_argument(node)))


def _is_private(node: Any) -> bool:
    """Whether only this node's one user can reach its memory."""
    while isinstance(node, Node) and sum(not question(user) for user in node.users) == 1:
        if _is_fresh(node):
            return True
        if not spellings.name_of(node).endswith("_") and not _is_step(node):
            return False
        node = spellings.first_argument(node)
    return False


def _is_step(node: Node) -> spellings.Reading | None:
    value = spellings.first_argument(node)
    return spellings.read(node, value) if isinstance(value, Node) else None


def _is_fresh(node: Node) -> bool:
    if FRESH in node.meta or node.target in KINDS or node.target is torch.ops.convfuse.convolution.default:
        return True
    reading = _is_step(node)
    if reading is None or spellings.is_in_place(node):
        return False
    return reading.op not in OPERATIONS or not OPERATIONS[reading.op].aliases
