"""The back end of `torch.compile(model, backend="convfuse")`: fuses, and hands the rest of the graph to Inductor."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.fx import GraphModule, Node, map_arg
from torch.fx.experimental.symbolic_shapes import guard_scalar

from convfuse import _internals
from convfuse._errors import ArgumentError, FallbackError
from convfuse._launch import checks, fallback, lowering
from convfuse._match import matcher, spellings
from convfuse._run import dispatch
from convfuse._run.site import Site
from convfuse._settings import Settings
from convfuse._vocabulary.convolution import KINDS
from convfuse._vocabulary.operations import OPERATIONS

_WITH_CONSTANTS = {"dropout", "tensor"} | {
    name for name, operation in OPERATIONS.items() if any(each.accepts.constant for each in operation.parameters)
}


def backend(module: GraphModule, inputs: Sequence[Any], mode: str | None = None, options: Any = None, **_: Any) -> Any:
    """`options` may hold the keywords of `optimize`. The others, and `mode`, are Inductor's."""
    options = dict(options or {})
    fuse(module, Settings(**{name: bool(options.pop(name)) for name in Settings._fields if name in options}))
    return _internals.compile_with_inductor(module, inputs, mode, {k.replace("-", "_"): v for k, v in options.items()})


def fuse(module: GraphModule, settings: Settings) -> None:
    """Rewrites a graph of Dynamo's in place, with the graphs inside it such as a checkpoint's."""
    for part in module.modules():
        if isinstance(part, GraphModule):
            _fix_scalars(part)
            for match in matcher.matches(part.graph):
                _replace(match, match.settings or settings)
            part.recompile()


def _example(value: Any) -> Any:
    return value.meta.get("example_value") if isinstance(value, Node) else value


def _fix_scalars(module: GraphModule) -> None:
    """Dynamic shapes make a symbol of every float that a model holds, an `eps` too. Ours must be constants."""

    def fixed(kinds: tuple[type, ...], node: Node) -> Any:
        value = _constant(_example(node), kinds)
        return value if type(value) in (int, float) else node

    for node in module.graph.nodes:
        name = spellings.name_of(node).removesuffix("_")
        if node.target in KINDS or node.target is torch.ops.convfuse.convolution.default or name == "group_norm":
            fix = functools.partial(fixed, (torch.SymInt, torch.SymFloat))
        elif name in _WITH_CONSTANTS:
            fix = functools.partial(fixed, (torch.SymFloat,))
        else:
            continue
        node.args, node.kwargs = map_arg(node.args, fix), map_arg(node.kwargs, fix)


def _constant(value: Any, kinds: tuple[type, ...]) -> Any:
    """A symbol's present value, which Dynamo then guards; anything else as it is."""
    return guard_scalar(value) if type(value) in kinds and value.node.has_hint() else value


def _refusal(match: matcher.Match, examples: list[Any]) -> str:
    if _internals.REFUSAL or match.convolution is None:
        return _internals.REFUSAL or match.reason
    if not all(isinstance(value, Tensor) for value in examples[:2]):
        return "the compiler does not know its arguments"
    if any(isinstance(x, Tensor) and _internals.is_transformed(x) for x in examples):
        return "a torch.func transform is active"
    if (dtype := _example(match.node).dtype) != torch.float32:
        return f"the dtype is {dtype}, not float32"
    if any("dual_level" in str(node.target) for node in match.node.graph.nodes):
        return "forward-mode differentiation is active"
    try:
        return checks.tensor_reason(match.convolution, examples)
    except ArgumentError as error:
        return str(error)


def _replace(match: matcher.Match, settings: Settings) -> None:
    reason = _refusal(match, [_example(node) for node in match.steps()[1]])
    if reason and settings.strict:
        raise FallbackError(f"strict is set, and a convolution would run in PyTorch: {reason}")
    if reason or match.convolution is None:
        fallback.announce(reason)
        return
    while True:  # what cannot be fused stays in the graph, for Inductor
        steps, nodes = match.steps()
        values = [_constant(_example(node), (torch.SymFloat,)) for node in nodes]
        epilogue = lowering.lower(match.convolution, steps, values)
        if not epilogue.rest:
            break
        match.links.pop()
    site = Site(match.convolution, steps, settings)
    site.expect(values)
    match.replace(torch.ops.convfuse.fused.default, dispatch.arguments(site, epilogue, values, nodes))
