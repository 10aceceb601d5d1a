"""The matcher that `optimize` and the `torch.compile` back end share. It needs no shapes."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch.fx import Graph, Node

from convfuse._errors import ArgumentError
from convfuse._match import answers, effects, links, spellings
from convfuse._match.links import Link
from convfuse._run import operators
from convfuse._settings import Settings
from convfuse._vocabulary import convolution as convolutions
from convfuse._vocabulary.convolution import KINDS, Convolution
from convfuse._vocabulary.operations import OPERATIONS
from convfuse._vocabulary.steps import Slot, Step


@dataclasses.dataclass
class Match:
    node: Node  # the convolution's
    tensors: tuple[Any, ...]  # the input, weight and bias: nodes, or None
    parameters: tuple[Any, ...]  # for `parse`
    settings: Settings | None  # if the node is already ours
    convolution: Convolution | None = None  # None if a parameter is computed by the graph, or is malformed
    pad: Node | None = None
    margins: tuple[Any, ...] = ()  # of `pad`, if some are nodes. The caller must have asked for such a match.
    links: list[Link] = dataclasses.field(default_factory=list)
    reason: str = ""  # why the links end where they do, unless nothing that can be fused follows

    def steps(self) -> tuple[tuple[Step, ...], list[Any]]:
        """The steps, and the nodes of all the values that their site takes."""
        values = list(self.tensors)

        def place(arg: Any) -> Any:
            if not isinstance(arg, Node):
                return arg
            values.append(arg)
            return Slot(len(values) - 1)

        def step(link: Link) -> Step:
            return Step(link.reading.op, tuple(map(place, link.reading.args)), spellings.is_in_place(link.node))

        return tuple(map(step, self.links)), values

    def replace(self, function: Callable[..., Any], args: tuple[Any, ...]) -> Node:
        """Puts one call in the place of the last link, where every operand is at hand."""
        graph = self.node.graph
        last = self.links[-1].node if self.links else self.node
        with graph.inserting_before(last):
            fused = graph.create_node("call_function", function, args, name="convolution")
        fused.meta = {**last.meta, effects.FRESH: True}
        last.replace_all_uses_with(fused)
        gone = [node for link in reversed(self.links) for node in (link.node, *link.parts)]
        for node in [*gone, self.node, *filter(None, [self.pad])]:
            for user in list(node.users):
                if not user.users:  # a question whose answer nobody reads
                    graph.erase_node(user)
            graph.erase_node(node)
        return fused


def matches(graph: Graph, computed_margins: bool = False) -> Iterator[Match]:
    """Each is found after the one before it has been replaced, or passed over."""
    for node in [node for node in graph.nodes if node.op == "call_function"]:
        match = _convolution(node)
        if match is not None:
            if match.convolution is not None:
                _take_padding(match, match.convolution, computed_margins)
                _take_links(match)
            yield match


def _convolution(node: Node) -> Match | None:
    try:
        if node.target is torch.ops.convfuse.convolution.default:
            match = Match(node, *operators.bind(*node.args))
        elif node.target in KINDS:
            match = Match(node, *convolutions.bind(node.target, node.args, node.kwargs), None)
        else:
            return None
    except TypeError:
        return None
    try:
        if isinstance(match.tensors[0], Node):
            match.convolution = convolutions.parse(*match.parameters)
    except ArgumentError:
        match.reason = "the convolution's parameters are computed in each call"
    return match


def _take_padding(match: Match, convolution: Convolution, computed_margins: bool) -> None:
    node = match.tensors[0]
    if convolution.transposed or spellings.name_of(node) != "pad" or node in match.tensors[1:]:
        return
    if [user for user in node.users if not answers.can_move(user)] != [match.node]:
        return
    input, pad, mode, value = spellings.pad_arguments(*node.args, **node.kwargs)
    if mode != "constant" or value not in (None, 0) or not isinstance(pad, (tuple, list)) or len(pad) % 2:
        return
    margins, others = tuple(pad[: 2 * convolution.rank]), pad[2 * convolution.rank :]
    computed = computed_margins and any(isinstance(margin, Node) for margin in margins)
    fixed = all(type(margin) is int and margin >= 0 for margin in margins)
    if (computed or fixed) and len(others) <= 2 and not any(others) and _is_clear(node, match.node, ()):
        answers.move_from_padding(node, input, margins)
        match.pad, match.tensors = node, (input, *match.tensors[1:])
        if computed:
            match.margins = margins
        else:
            match.convolution = convolution._replace(pad=margins)


def _is_clear(start: Node, end: Node, ours: tuple[Node, ...]) -> bool:
    """Whether what is read at `start` may be read at `end` instead."""
    node = start.next
    while node is not end and (node in ours or effects.is_harmless(node)):
        node = node.next
    return node is end


def _take_links(match: Match) -> None:
    assert match.convolution is not None
    value = match.node
    operands: list[Node] = []  # those that have been broadcast into `value`
    while not (match.links and OPERATIONS[match.links[-1].reading.op].reduces):
        link = links.following(value)
        if isinstance(link, str):
            match.reason = link
            return
        if not _is_clear(value, link.node, link.parts):
            match.reason = "an operation in between may change a tensor in place"
            return
        answers.move_from_result(value, match.convolution, match.tensors, match.margins, operands)
        match.links.append(link)
        value = link.node
        if OPERATIONS[link.reading.op].broadcasts:
            operands += [arg for arg in link.reading.args if isinstance(arg, Node)]
    match.reason = "it follows a reduction"
