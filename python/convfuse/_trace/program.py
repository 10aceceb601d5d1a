"""Traces a call, fuses its graph, and writes both the graph and its guards out as Python functions."""

from __future__ import annotations

import collections
import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch.fx import Node

from convfuse._match import effects, links, matcher, spellings
from convfuse._run import entry
from convfuse._run.site import Origin, Site
from convfuse._settings import Settings
from convfuse._trace.guards import Compiled, Guards
from convfuse._trace.objects import is_named_tuple
from convfuse._trace.recording import MODULE, SOURCE, Recording, Shape, Untraceable
from convfuse._trace.sandbox import Sandbox

Body = Callable[[Sandbox, tuple[Any, ...], dict[str, Any]], Any]


class Program(NamedTuple):
    """While `check` passes, `run` does what the traced code would. Without `run`, that code cannot be traced."""

    check: Compiled
    run: Compiled | None
    reason: str = ""


def trace(module: torch.nn.Module, body: Body, args: Any, kwargs: dict[str, Any], settings: Settings) -> Program:
    """`body` makes the call inside the sandbox."""
    recording = Recording(module)
    recording.function = f"{type(module).__name__}.forward"
    sandbox, guards = Sandbox(recording), recording.guards
    try:
        guards.require(f"len(args) == {len(args)}")
        guards.require(f"tuple(kwargs) == {tuple(kwargs)!r}" if kwargs else "not kwargs")
        given = tuple(sandbox.wrap(value, f"args[{index}]") for index, value in enumerate(args))
        named = {name: sandbox.wrap(value, f"kwargs[{name!r}]") for name, value in kwargs.items()}
        result = _result(sandbox, body(sandbox, given, named))
        sandbox.check_effects()
    except Untraceable as refusal:
        return Program(guards.check(), None, str(refusal))
    except Exception as error:  # if it is the model's own, the model now raises it for real
        return Program(guards.check(), None, f"{recording.function} stops with {type(error).__name__}")
    finally:
        sandbox.release()
    recording.graph.output(result)
    _fuse(recording, settings)
    return Program(guards.check(), guards.function("forward", _lines(recording.graph, guards)))


def _build(kind: type, keys: Any, *items: Any) -> Any:
    if keys is not None:
        return kind(zip(keys, items, strict=True))
    return kind(*items) if is_named_tuple(kind) else kind(items)


def _result(sandbox: Sandbox, value: Any) -> Any:
    kind, recording = type(value), sandbox.recording
    if kind in (list, dict, collections.OrderedDict) and sandbox.is_copy(value):
        recording.refuse(f"returns a {kind.__name__} that it did not make")
    if kind in (dict, collections.OrderedDict):
        build, items = functools.partial(_build, kind, recording.argument(tuple(value))), value.values()
    elif kind in (tuple, list, Shape) or is_named_tuple(kind):
        build, items = functools.partial(_build, torch.Size if kind is Shape else kind, None), value
    else:
        return recording.argument(value)
    node = recording.graph.create_node("call_function", build, tuple(_result(sandbox, x) for x in items), name="result")
    node.meta[effects.HARMLESS] = True
    return node


def _convolve(settings: Settings, tensors: tuple[Any, ...], parameters: tuple[Any, ...]) -> Any:
    return entry.convolve(tensors, parameters, None, settings)


def _fuse(recording: Recording, settings: Settings) -> None:
    placed = []
    for match in matcher.matches(recording.graph):
        if match.convolution is None:
            match.replace(functools.partial(_convolve, settings), (match.tensors, match.parameters))
            continue
        steps, values = match.steps()
        site = Site(match.convolution, steps, settings)
        site.origin = Origin(match.node.meta[MODULE], _padding_mode(values[0]), reason=match.reason)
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
    return str(matcher.pad_arguments(*node.args, **node.kwargs)[2])


def _returns(node: Node) -> bool:
    return node.op == "output" or getattr(node.target, "func", None) is _build


def _label(node: Node) -> str:
    """What `explain` calls an operation that reads a site's result; empty if it costs PyTorch no pass over it."""
    target: Any = node.target
    if _returns(node) or effects.FRESH in node.meta:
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


def _lines(graph: torch.fx.Graph, guards: Guards) -> list[str]:
    """Straight-line code, which drops each value after its last use as the model's own would."""

    def text(value: Any) -> str:
        if isinstance(value, Node):
            return str(value.meta.get(SOURCE) if value.op == "get_attr" else value.name)
        if isinstance(value, (tuple, list)) and type(value) is not torch.Size:
            items = "".join(f"{text(item)}, " for item in value)
            return f"[{items}]" if isinstance(value, list) else f"({items})"
        if isinstance(value, slice):
            return f"slice({text(value.start)}, {text(value.stop)}, {text(value.step)})"
        return guards.name(value)

    lines = []
    for node in graph.nodes:
        if node.op == "output":
            lines.append(f"return {text(node.args[0])}")
        elif node.op != "get_attr":
            args = [*map(text, node.args), *(f"**{{{name!r}: {text(value)}}}" for name, value in node.kwargs.items())]
            function = f"{args.pop(0)}.{node.target}" if node.op == "call_method" else guards.name(node.target)
            lines.append(f"{f'{node.name} = ' if node.users else ''}{function}({', '.join(args)})")
            done = [x.name for x in node.all_input_nodes if x.op != "get_attr" and max(x.users) is node]
            if done:
                lines.append(f"del {', '.join(done)}")
    return lines
