"""Puts sites into a graph of Dynamo's, and makes operators of them."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any

import torch
from torch import Tensor
from torch.fx import Graph, Node, map_arg

from convfuse import _internals
from convfuse._compile import autocast
from convfuse._compile.examples import constant, example
from convfuse._errors import ArgumentError, FallbackError
from convfuse._launch import checks, dtypes, fallback, lowering
from convfuse._match import matcher, spellings
from convfuse._run import dispatch
from convfuse._run.site import Site
from convfuse._settings import Settings
from convfuse._vocabulary.convolution import KINDS
from convfuse._vocabulary.operations import OPERATIONS

_WITH_CONSTANTS = {"dropout", "tensor"} | {
    name for name, operation in OPERATIONS.items() if any(each.accepts.constant for each in operation.parameters)
}


def place(graph: Graph, settings: Settings) -> None:
    """The graph cannot be compiled again until `make_operators` has run."""
    _fix_scalars(graph)
    autocast.note(graph)
    for match in matcher.matches(graph):
        nodes = [match.node, *(link.node for link in match.links)]
        with _as_around(nodes):
            if site := _replace(match, match.settings or settings):
                autocast.hand_on(nodes, site)


def make_operators(graph: Graph) -> None:
    for node in graph.nodes:
        if isinstance(site := node.target, Site):
            values = _values(node.args)
            with _as_around([node]):
                site.expect(values)
                epilogue = lowering.lower(site.convolution, site.steps, values)
            node.args = dispatch.arguments(site, epilogue, values, node.args)
            node.target = torch.ops.convfuse.fused.default


def _as_around(nodes: list[Node]) -> AbstractContextManager[None]:
    """Autocast as it is for these nodes."""
    result = example(nodes[0])
    return dtypes.autocast_as(result.device.type if isinstance(result, Tensor) else "cpu", autocast.among(nodes))


def _values(nodes: Sequence[Any]) -> list[Any]:
    return [constant(example(node), (torch.SymFloat,)) for node in nodes]


def _fix_scalars(graph: Graph) -> None:
    """Dynamic shapes make a symbol of every float that a model holds, an `eps` too. Ours must be constants."""

    def fixed(kinds: tuple[type, ...], node: Node) -> Any:
        value = constant(example(node), kinds)
        return value if type(value) in (int, float) else node

    for node in graph.nodes:
        name = spellings.name_of(node).removesuffix("_")
        if node.target in KINDS or node.target is torch.ops.convfuse.convolution.default or name == "group_norm":
            fix = functools.partial(fixed, (torch.SymInt, torch.SymFloat))
        elif name in _WITH_CONSTANTS:
            fix = functools.partial(fixed, (torch.SymFloat,))
        else:
            continue
        node.args, node.kwargs = map_arg(node.args, fix), map_arg(node.kwargs, fix)


def _refusal(match: matcher.Match, examples: list[Any], strict: bool) -> str:
    if _internals.REFUSAL or match.convolution is None:
        return _internals.REFUSAL or match.reason
    if not all(isinstance(value, Tensor) for value in examples[:2]):
        return "the compiler does not know its arguments"
    if any(isinstance(x, Tensor) and _internals.is_transformed(x) for x in examples):
        return "a torch.func transform is active"
    if any("dual_level" in str(node.target) for node in match.node.graph.nodes):
        return "forward-mode differentiation is active"
    try:
        return checks.tensor_reason(match.convolution, examples, strict) or checks.training_reason(examples, strict)
    except ArgumentError as error:
        return str(error)


def _replace(match: matcher.Match, settings: Settings) -> Node | None:
    reason = _refusal(match, [example(node) for node in match.steps()[1]], settings.strict)
    if reason and settings.strict:
        raise FallbackError(f"strict is set, and a convolution would run in PyTorch: {reason}")
    if reason or match.convolution is None:
        fallback.announce(reason)
        return None
    while True:  # what the site cannot fuse stays in the graph
        steps, nodes = match.steps()
        epilogue = lowering.lower(match.convolution, steps, _values(nodes))
        if not match.links or (not epilogue.rest and epilogue.dtype is example(match.links[-1].node).dtype):
            break
        match.links.pop()
    return match.replace(Site(match.convolution, steps, settings), tuple(nodes))
