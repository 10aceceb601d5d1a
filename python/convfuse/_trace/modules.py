"""What the tracer knows of `torch.nn`: how a module is called, and the stock modules that it need not look into."""

from __future__ import annotations

import functools
import types
from collections.abc import Callable
from typing import Any

from torch import nn
from torch.nn.modules import module as module_globals
from torch.nn.utils.prune import BasePruningMethod
from torch.nn.utils.spectral_norm import SpectralNorm
from torch.nn.utils.weight_norm import WeightNorm

from convfuse import _internals
from convfuse._match.effects import EARLY, HARMLESS
from convfuse._match.spellings import is_torch_function
from convfuse._trace import ranks
from convfuse._trace.frame import interpret
from convfuse._trace.operators import Operators
from convfuse._trace.values import Kind, StandIn, Symbol, defined, is_constant, is_stock, real, refuse
from convfuse._vocabulary.operations import instance_norm

_HOOKS = (*_internals.OTHER_HOOKS, _internals.PRE_HOOKS)
_STATELESS = tuple(
    f"torch.nn.modules.{name}"
    for name in (
        "activation",
        "channelshuffle",
        "dropout",
        "flatten",
        "padding",
        "pixelshuffle",
        "pooling",
        "upsampling",
    )
)
# Their forward passes ask about tensors' sizes and types, and none holds a convolution or a step.
_CALLED_WHOLE = (nn.RNNBase, nn.RNNCellBase, nn.SyncBatchNorm, nn.MultiheadAttention)
_CALLED_WHOLE += (nn.TransformerEncoder, nn.TransformerEncoderLayer)  # type: ignore[assignment]
_BATCH_NORM_RANKS = {1: (2, 3), 2: (4,), 3: (5,)}  # of the input, by the number of spatial axes
_INSTANCE_NORM_RANKS: dict[type, int] = {nn.InstanceNorm1d: 1, nn.InstanceNorm2d: 2, nn.InstanceNorm3d: 3}


class Replacement:
    """A `forward` of ours in a module's `__dict__`. The tracer looks through it."""

    module: nn.Module
    inner: Callable[..., Any] | None  # what was there before, if anything


def call_forward(tracer: Operators, replacement: Replacement, /, *args: Any, **kwargs: Any) -> Any:
    if replacement.inner is not None:
        return tracer.call(replacement.inner, args, kwargs)
    return tracer.special(replacement.module, "forward", *args, **kwargs)


def _weight_name(hook: Any) -> str | None:
    """The attribute that one of PyTorch's own hooks computes from the module's parameters."""
    if type(hook) in (WeightNorm, SpectralNorm):
        return str(hook.name)
    prunes = issubclass(type(hook), BasePruningMethod)
    stock = all(is_stock(defined(type(hook), name)) for name in ("__call__", "apply_mask"))
    return _internals.pruned_name(hook) if prunes and stock else None


def _compute_weight(hook: Any, module: nn.Module, name: str) -> Any:
    hook(module, ())
    return getattr(module, name)


def _require_no_hooks(tracer: Operators, module: nn.Module, tables: tuple[str, ...] = _HOOKS) -> None:
    """A hook is the user's code: it must see real values, and may change anything."""
    guards, attributes = tracer.guards, tracer.own(module)
    places = [(vars(module_globals), table) for table in _internals.GLOBAL_HOOKS]
    for owner, table in places + [(attributes, table) for table in tables]:
        guards.require_empty(guards.item(owner, table), owner[table])
        if owner[table]:
            refuse(f"calls a {type(module).__name__} that has a hook")


def _is_all_stock(module: nn.Module) -> bool:
    """Whether no code of the user's can run inside it."""
    methods = [value for kind in type(module).__mro__[:-2] for value in vars(kind).values()]
    return (
        type(module).__module__.startswith("torch.")
        and all(is_stock(value) for value in methods if type(value) is types.FunctionType)
        and all(is_torch_function(value) for value in vars(module).values() if callable(value))
        and all(map(_is_all_stock, module.children()))
    )


def _call_whole(tracer: Operators, module: nn.Module, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Symbol:
    for part in module.modules():
        _require_no_hooks(tracer, part)
        tracer.item(vars(part), _internals.CHILDREN)
        if type(part) is not nn.ModuleList:
            tracer.object_attribute(part, "forward")
        if "activation" in vars(part):
            tracer.item(vars(part), "activation")
    result = tracer.recording.call(functools.partial(module), args, kwargs, Kind.UNKNOWN)
    result.data, result.private = True, False
    still = isinstance(module, nn.RNNBase) and not tracer.item(vars(module), "dropout")
    tracer.recording.effects |= not still and any(tracer.item(vars(part), "training") for part in module.modules())
    return result


def _run_weight_hooks(tracer: Operators, module: nn.Module, hooks: list[Any]) -> None:
    guards, attributes = tracer.guards, vars(module)
    guards.require(f"list({guards.name(module)}.{_internals.PRE_HOOKS}.values()) == {guards.name(hooks)}")
    for hook in hooks:
        name = str(_weight_name(hook))
        before = tracer.entries.get((id(attributes), name))
        if before is not None and before.source:
            refuse(f"reads a {name} before the hook that computes it")
        compute = functools.partial(_compute_weight, hook, module, name)
        iterates = type(hook) is SpectralNorm and bool(tracer.item(attributes, "training"))
        weight = tracer.recording.call(compute, (), {}, Kind.TENSOR, HARMLESS if iterates else EARLY)
        weight.data, weight.private = True, False
        tracer.entries[id(attributes), name] = weight
        tracer.recording.effects |= iterates


def _call_module(tracer: Operators, _: Any, stand_in: StandIn, /, *args: Any, **kwargs: Any) -> Any:
    module, recording = stand_in.real, tracer.recording
    compiled = tracer.attribute(stand_in, _internals.COMPILED_CALL) is not None
    if compiled or _internals.CALL in vars(module) or not is_stock(defined(type(module), _internals.CALL)):
        refuse(f"calls a {type(module).__name__} that is compiled, or is called in a way of its own")
    if isinstance(module, _CALLED_WHOLE) and _is_all_stock(module):
        return _call_whole(tracer, module, args, kwargs)
    hooks = list(getattr(module, _internals.PRE_HOOKS).values())
    if hooks and all(map(_weight_name, hooks)):
        _require_no_hooks(tracer, module, _internals.OTHER_HOOKS)
        _run_weight_hooks(tracer, module, hooks)
    else:
        _require_no_hooks(tracer, module)
    outer, recording.module = recording.module, module
    result = tracer.attribute(stand_in, "forward")(*args, **kwargs)
    recording.module = outer
    return result


def _member(tracer: Operators, _: Any, module: StandIn, name: str) -> Any:
    return tracer.member(module.real, name)


def _check_rank(rank: int, allowed: tuple[int, ...]) -> None:
    if rank not in allowed:
        raise ValueError(f"expected {' or '.join(f'{n}D' for n in allowed)} input (got {rank}D input)")


def _batch_norm_rank(allowed: tuple[int, ...], tracer: Operators, _: Any, module: Any, input: Any) -> None:
    """If the rank is not known the graph checks it, so that nothing needs to be predicted."""
    tracer.recording.compute(_check_rank, (tracer.attribute(input, "ndim"), allowed), Kind.UNKNOWN)


def _instance_norm(tracer: Operators, forward: Any, module: StandIn, input: Any) -> Any:
    kind, recording = tracer.class_of(module.real), tracer.recording
    if kind not in _INSTANCE_NORM_RANKS or not _is_all_stock(module.real):
        return interpret(tracer, forward, (module, input), {})
    read = functools.partial(tracer.attribute, module)
    if read("track_running_stats") or read("running_mean") is not None:
        result = recording.call(functools.partial(forward, module.real), (input,), {}, Kind.TENSOR)
        recording.effects |= bool(read("training")) or not read("track_running_stats")
    else:
        arguments = (input, read("weight"), read("bias"), read("eps"), _INSTANCE_NORM_RANKS[kind])
        result = recording.call(instance_norm, arguments, {}, Kind.TENSOR)
    result.data, result.private, result.ranked = True, True, ranks.largest([input])
    return result


_RULES: dict[Any, Callable[..., Any]] = {
    nn.Module.__call__: _call_module,
    nn.Module.__getattr__: _member,
    nn.InstanceNorm2d.forward: _instance_norm,
    **{
        check: functools.partial(_batch_norm_rank, _BATCH_NORM_RANKS[axes])
        for axes, check in _internals.BATCH_NORM_RANK_CHECKS.items()
    },
}


def rule(function: Any) -> Callable[..., Any] | None:
    """What the tracer does in place of calling `function`: it takes the tracer, `function`, and the arguments."""
    if issubclass(type(function), Replacement):
        return call_forward
    return _RULES.get(function) if is_stock(function) else None


def construct(tracer: Operators, kind: type, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """Builds what a forward pass may build harmlessly: `nn.ReLU()`, or the container that a slice gives."""
    if vars(nn).get(kind.__name__) is kind and is_stock(defined(kind, "__init__")):
        if kind in (nn.Sequential, nn.ModuleList) and not kwargs:
            return tracer.held(kind(*map(_real_modules, args)))
        stateless = kind.__module__ in _STATELESS and kind not in (nn.PReLU, nn.MultiheadAttention)
        if stateless or kind is nn.Identity:
            args, kwargs = tracer.pin(args), {name: tracer.pin(value) for name, value in kwargs.items()}
            if is_constant((args, *kwargs.values())):
                return tracer.held(kind(*args, **kwargs))
    refuse(f"creates a {kind.__name__}")


def _real_modules(value: Any) -> Any:
    if isinstance(value, dict):
        return type(value)((name, _real_modules(module)) for name, module in value.items())
    if isinstance(value, (list, tuple)):
        return list(map(_real_modules, value))
    if not isinstance(real(value), nn.Module):
        refuse("makes a container of something other than modules")
    return real(value)
