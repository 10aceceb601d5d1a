"""Answers questions about a value that fusing removes, from the values that the convolution is given."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.fx import Node

from convfuse._match import effects
from convfuse._vocabulary.convolution import Convolution


def can_move(node: Node) -> bool:
    return effects.question(node) in ("device", "dim", "shape")


def broadcast_rank(*values: Any) -> int:
    return max(getattr(value, "ndim", 0) for value in values)


def padded_shape(shape: Sequence[int], margins: Sequence[Any]) -> torch.Size:
    sizes = list(shape)
    for index, margin in enumerate(margins):
        sizes[-1 - index // 2] += int(margin)
    return torch.Size(sizes)


def _result_shape(convolution: Convolution) -> Callable[..., torch.Size]:
    def result_shape(input: Sequence[int], weight: Tensor, *operands: Any) -> torch.Size:
        sizes: Sequence[int] = convolution.output_shape(input, weight.shape)
        for operand in operands:
            if getattr(operand, "shape", sizes) != sizes:
                pairs = itertools.zip_longest(reversed(sizes), reversed(operand.shape), fillvalue=1)
                sizes = [other if size == 1 else size for size, other in pairs][::-1]
        return torch.Size(sizes)

    return result_shape


def _redefine(node: Node, function: Callable[..., Any], *args: Any) -> None:
    node.op, node.target, node.args = "call_function", function, args
    node.meta[effects.PURE] = True


def _shape_before(node: Node, input: Node, margins: Sequence[Any]) -> Node:
    with node.graph.inserting_before(node):
        shape = node.graph.call_function(getattr, (input, "shape"))
        if margins:
            shape = node.graph.call_function(padded_shape, (shape, margins))
    shape.meta[effects.PURE] = True
    return shape


def move_from_padding(padded: Node, input: Node, margins: Sequence[Any]) -> None:
    for user in list(filter(can_move, padded.users)):
        if effects.question(user) == "shape":
            _redefine(user, padded_shape, _shape_before(user, input, ()), margins)
        else:
            user.replace_input_with(padded, input)


def move_from_result(
    value: Node, convolution: Convolution, tensors: Sequence[Any], margins: Sequence[Any], operands: list[Node]
) -> None:
    """`margins` are those that the convolution does not know, and `operands` have been broadcast with its result."""
    input, weight = tensors[:2]
    for user in list(filter(can_move, value.users)):
        asked = effects.question(user)
        if asked == "shape":
            _redefine(user, _result_shape(convolution), _shape_before(user, input, margins), weight, *operands)
        elif asked == "dim" and operands:
            _redefine(user, broadcast_rank, input, *operands)
        else:
            user.replace_input_with(value, input)
