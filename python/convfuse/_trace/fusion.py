"""Replaces the convolutions of a trace, and what can be fused with them, by sites that can explain themselves."""

from __future__ import annotations

import functools
from typing import Any

from torch.fx import Graph, Node

from convfuse._match import effects, links, matcher, spellings
from convfuse._run import entry
from convfuse._run.site import Origin, Site
from convfuse._settings import Settings
from convfuse._trace.recording import MODULE, OPTIONAL, RESULT


def _drop_unread(graph: Graph) -> None:
    for node in reversed(graph.nodes):
        if not node.users and (OPTIONAL in node.meta or node.op == "get_attr"):
            graph.erase_node(node)


def _convolve(settings: Settings, tensors: tuple[Any, ...], parameters: tuple[Any, ...]) -> Any:
    return entry.convolve(tensors, parameters, None, settings)


def fuse(graph: Graph, settings: Settings) -> None:
    _drop_unread(graph)
    placed = []
    for match in matcher.matches(graph, computed_margins=True):
        if match.convolution is None:
            match.replace(functools.partial(_convolve, settings), (match.tensors, match.parameters))
            continue
        steps, values = match.steps()
        site = Site(match.convolution, steps, settings)
        site.origin = Origin(match.node.meta[MODULE], _padding_mode(values[0]), reason=match.reason)
        site.origin = site.origin._replace(line=match.node.meta[effects.LINE])
        if match.margins:
            placed.append((site, match.replace(entry.Padded(site), (match.margins, *values))))
        else:
            placed.append((site, match.replace(site, tuple(values))))
    for site, node in placed:  # now that every convolution has taken what it can
        left = tuple(dict.fromkeys(filter(None, map(_label, links.readers(node)))))
        reason = site.origin.reason or _why_not(left)
        site.origin = site.origin._replace(
            left=left, reason=reason if left else "", last=any(map(_returns, node.users))
        )


def _padding_mode(node: Any) -> str:
    if not isinstance(node, Node) or spellings.name_of(node) != "pad":
        return ""
    return str(spellings.pad_arguments(*node.args, **node.kwargs)[2])


def _returns(node: Node) -> bool:
    return node.op == "output" or RESULT in node.meta


def _label(node: Node) -> str:
    """What `explain` calls an operation that reads a site's result; empty if it costs PyTorch no pass over it."""
    target: Any = node.target
    if _returns(node) or effects.FRESH in node.meta or OPTIONAL in node.meta:
        return ""
    if isinstance(target, functools.partial):
        return type(target.args[0] if target.args else target.func).__name__
    name = (spellings.name_of(node) or getattr(target, "__name__", "")).strip("_")
    viewing = name in ("view", "squeeze", "unsqueeze", "flatten", "reshape", "permute", "transpose")
    return next(filter(None, map(_label, links.readers(node))), "") if viewing else name


def _why_not(left: tuple[str, ...]) -> str:
    if any("BatchNorm" in name or name == "batch_norm" for name in left):
        return "it takes its statistics from the batch"
    if any("InstanceNorm" in name for name in left):
        return "it keeps running statistics"
    return "convfuse has no fused form of it"
