"""Tells from the dtypes in a graph of Dynamo's where autocast is on. The graph may switch it in several ways.

Where it changes no dtype it changes nothing, and counts as off.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import torch
from torch.fx import Graph, Node

from convfuse._compile import examples
from convfuse._match import spellings
from convfuse._vocabulary.convolution import KINDS

_SIGNS = "convfuse_autocast"  # in a node's meta
_CASTS = ("to", "float", "type", "type_as")


class _Signs(NamedTuple):
    shown: torch.dtype | None = None  # the dtype of an autocast that must be on
    product: torch.dtype | None = None  # that of any autocast that may be on


def note(graph: Graph) -> None:
    for node in graph.nodes:
        node.meta[_SIGNS] = _signs(node)


def _signs(node: Node) -> _Signs:
    given = {x.dtype for each in node.all_input_nodes for x in examples.tensors(each) if x.is_floating_point()}
    made, name = {tensor.dtype for tensor in examples.tensors(node)}, spellings.name_of(node)
    if len(made) != 1 or name in _CASTS or torch.dtype in map(type, (*node.args, *node.kwargs.values())):
        return _Signs()
    if node.target in KINDS or node.target is torch.ops.convfuse.convolution.default or name in ("linear", "prelu"):
        return _Signs(None if given == made else next(iter(made)), *made)
    widens = made == {torch.float32} and given in ({torch.bfloat16}, {torch.float16})
    return _Signs(*given) if widens else _Signs()


def _of(node: Node) -> _Signs:
    signs: _Signs = node.meta.get(_SIGNS, _Signs())
    return signs


def among(nodes: Iterable[Node]) -> torch.dtype | None:
    """For nodes that run under one state."""
    signs = list(map(_of, nodes))
    shown = next((each.shown for each in signs if each.shown is not None), None)
    return shown and next((each.product for each in signs if each.product is not None), shown)


def hand_on(nodes: list[Node], site: Node) -> None:
    """To the site that stands for these nodes, of which the first is its convolution."""
    site.meta[_SIGNS] = _Signs(among(nodes), _of(nodes[0]).product)
