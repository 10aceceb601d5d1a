"""What any node of ours needs from PyTorch's engine to behave like the nodes that it stands for."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from convfuse import _internals

_will_execute = _internals.will_execute_node


class Substitute(torch.autograd.Function):
    """The second tensor's value, in the first one's place in the graph."""

    @staticmethod
    def forward(ctx: Any, place: Tensor, value: Tensor) -> Tensor:
        return value.detach()

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        return gradients[0], None


def will_run(node: Any) -> bool:
    """Whether this backward pass goes on to the node: `autograd.grad` and `backward(inputs=...)` leave some out."""
    try:
        return _will_execute(node)
    except RuntimeError:  # it refuses a leaf whose gradient `autograd.grad` returns, and any call outside the engine
        return True


def accumulates(node: Any) -> bool:
    """Whether the gradient for a node that will run goes into a leaf's `grad`."""
    try:
        return hasattr(node, "variable") and _will_execute(node)
    except RuntimeError:
        return False


def saved_tensors(ctx: Any, find_unread: Callable[[], set[int]]) -> tuple[Any, ...]:
    """A tensor that was changed in place is no error if only gradients that were not asked for would read it.

    `find_unread` gives the positions of those among the saved tensors.
    """
    unchecked, message = getattr(ctx, "unchecked", (set(), ""))
    if unchecked and unchecked - find_unread():
        raise RuntimeError(message)
    try:
        return tuple(ctx.saved_tensors)
    except RuntimeError as error:
        if "inplace operation" not in str(error) or not (unread := find_unread() - unchecked):
            raise
        ctx.unchecked = unchecked | unread, str(error)  # for later passes, which may ask for more
    for position, saved in enumerate(_internals.raw_saved_tensors(ctx)):
        if position in unread:  # PyTorch does not check the version of a tensor that has hooks
            saved.register_hooks(Tensor.detach, lambda tensor: tensor)
    return tuple(ctx.saved_tensors)
