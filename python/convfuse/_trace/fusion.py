"""Replaces the convolutions of a trace, and what can be fused with them, by sites that can explain themselves."""

from __future__ import annotations

import functools
from typing import Any

from torch.fx import Graph

from convfuse._match import effects, matcher
from convfuse._run import entry
from convfuse._run.site import Origin, Site
from convfuse._settings import Settings
from convfuse._trace.recording import MODULE, OPTIONAL


def _drop_unread(graph: Graph) -> None:
    for node in reversed(graph.nodes):
        if not node.users and (OPTIONAL in node.meta or node.op == "get_attr"):
            graph.erase_node(node)


def _convolve(settings: Settings, tensors: tuple[Any, ...], parameters: tuple[Any, ...]) -> Any:
    return entry.convolve(tensors, parameters, None, settings)


def fuse(graph: Graph, settings: Settings) -> None:
    _drop_unread(graph)
    for match in matcher.matches(graph, computed_margins=True):
        if match.convolution is None:
            match.replace(functools.partial(_convolve, settings), (match.tensors, match.parameters))
            continue
        steps, values = match.steps()
        site = Site(match.convolution, steps, settings)
        node = (
            match.replace(entry.Padded(site), (match.margins, *values))
            if match.margins
            else match.replace(site, tuple(values))
        )
        site.origin = Origin(match.node.meta[MODULE], match.node.meta[effects.LINE], node, reason=match.reason)
