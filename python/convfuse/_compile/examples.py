"""What Dynamo knows of a node's value: a fake tensor or a number, whose sizes may be symbols."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor
from torch.fx import Node
from torch.fx.experimental.symbolic_shapes import guard_scalar


def example(value: Any) -> Any:
    return value.meta.get("example_value") if isinstance(value, Node) else value


def constant(value: Any, kinds: tuple[type, ...]) -> Any:
    """A symbol's present value, which Dynamo then guards; anything else as it is."""
    return guard_scalar(value) if type(value) in kinds and value.node.has_hint() else value


def tensors(node: Node) -> list[Tensor]:
    value = example(node)
    return [item for item in (value if isinstance(value, (tuple, list)) else [value]) if isinstance(item, Tensor)]


def hints(sizes: Iterable[Any]) -> list[Any]:
    """Their present values, without a guard. One that depends on a tensor's elements has None."""
    return [size.node.hint if isinstance(size, torch.SymInt) else size for size in sizes]


def dense_order(tensor: Tensor) -> list[int] | None:
    """Its axes from the outermost in memory, or None unless its elements lie there without gaps or repeats."""
    sizes, strides = hints(tensor.shape), hints(tensor.stride())
    if None in sizes + strides:
        return None
    order, reach = sorted(range(len(sizes)), key=lambda axis: (-strides[axis], sizes[axis] == 1)), 1
    for axis in reversed(order):
        if sizes[axis] != 1 and strides[axis] != reach:
            return None
        reach *= sizes[axis]
    return order
