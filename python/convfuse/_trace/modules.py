"""What the tracer knows of `torch.nn`: how a module is called, and the stock modules that it need not look into."""

from __future__ import annotations

import collections
import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from torch import nn
from torch.nn.modules import module as module_globals
from torch.nn.utils.prune import BasePruningMethod
from torch.nn.utils.spectral_norm import SpectralNorm
from torch.nn.utils.weight_norm import WeightNorm

from convfuse._match.effects import HARMLESS
from convfuse._run import steps
from convfuse._trace.constants import is_constant
from convfuse._trace.objects import StandIn, real

if TYPE_CHECKING:
    from convfuse._trace.sandbox import Sandbox

_HOOKS = ("_forward_hooks", "_backward_hooks", "_backward_pre_hooks", "_forward_pre_hooks")
_STATELESS = tuple(
    f"torch.nn.modules.{name}" for name in ("activation", "dropout", "flatten", "padding", "pooling", "upsampling")
)
# Their forward passes ask about tensors' sizes and types, and none holds a convolution or a step.
_CALLED_WHOLE = (nn.RNNBase, nn.RNNCellBase, nn.SyncBatchNorm, nn.TransformerEncoder, nn.TransformerEncoderLayer)
_BATCH_NORM_RANKS = {nn.BatchNorm1d: (2, 3), nn.BatchNorm2d: (4,), nn.BatchNorm3d: (5,)}
_INSTANCE_NORM_RANKS = {nn.InstanceNorm1d: 1, nn.InstanceNorm2d: 2, nn.InstanceNorm3d: 3}


class Replacement:
    """A `forward` of ours in a module's `__dict__`. The tracer looks through it."""

    module: nn.Module
    inner: Callable[..., Any] | None  # what was there before, if anything


def call_forward(sandbox: Sandbox, replacement: Replacement, /, *args: Any, **kwargs: Any) -> Any:
    module = replacement.module
    if replacement.inner is not None:
        return sandbox.call(replacement.inner, args, kwargs)
    return sandbox.special(module, "forward", *args, **kwargs)


def _weight_name(hook: Any) -> str | None:
    """The attribute that one of PyTorch's own hooks computes from the module's parameters."""
    if type(hook) in (WeightNorm, SpectralNorm):
        return str(hook.name)
    return str(hook._tensor_name) if type(hook).__call__ is BasePruningMethod.__call__ else None


def _compute_weight(hook: Any, module: nn.Module, name: str) -> Any:
    hook(module, ())
    return getattr(module, name)


def _require_no_hooks(sandbox: Sandbox, module: nn.Module, tables: tuple[str, ...] = _HOOKS) -> None:
    """A hook is the user's code: it must see real values, and may change anything."""
    guards = sandbox.guards
    places = [(vars(module_globals), f"_global{table}") for table in _HOOKS]
    for owner, table in places + [(sandbox.own(module), table) for table in tables]:
        guards.require(f"{'' if owner[table] else 'not '}{guards.name(owner)}[{table!r}]")
        if owner[table]:
            sandbox.refuse(f"calls a {type(module).__name__} that has a hook")


def _call_module(sandbox: Sandbox, _: Any, stand_in: Any, /, *args: Any, **kwargs: Any) -> Any:
    module, recording, guards = real(stand_in), sandbox.recording, sandbox.guards
    if stand_in._compiled_call_impl is not None or type(module)._call_impl is not nn.Module._call_impl:
        sandbox.refuse(f"calls a {type(module).__name__} that is compiled, or is called in a way of its own")
    if isinstance(module, _CALLED_WHOLE) and all(type(m).__module__.startswith("torch.") for m in module.modules()):
        for part in module.modules():
            _require_no_hooks(sandbox, part)
            sandbox.item(vars(part), "_modules")
        return recording.call(functools.partial(module), args, kwargs)
    hooks = list(module._forward_pre_hooks.values())
    if hooks and all(map(_weight_name, hooks)):
        _require_no_hooks(sandbox, module, _HOOKS[:-1])
        guards.require(f"list({guards.name(module)}._forward_pre_hooks.values()) == {guards.name(hooks)}")
        for hook in hooks:
            compute = functools.partial(_compute_weight, hook, module, name := str(_weight_name(hook)))
            sandbox.computed[id(module), name] = recording.call(compute, (), None, **{HARMLESS: True})
    else:
        _require_no_hooks(sandbox, module)
    outer, recording.module = recording.module, module
    result = stand_in.forward(*args, **kwargs)
    recording.module = outer
    return result


def _member(sandbox: Sandbox, _: Any, module: Any, name: str) -> Any:
    return sandbox.member(real(module), name)


def _whole(sandbox: Sandbox, forward: Any, module: Any, input: Any) -> Any:
    call = functools.partial(forward, real(module))
    return sandbox.recording.call(functools.update_wrapper(call, forward, ("__qualname__",)), (input,))


def _batch_norm(sandbox: Sandbox, forward: Any, module: Any, input: Any) -> Any:
    if module.training or module.running_mean is None:
        return _whole(sandbox, forward, module, input)
    return sandbox.run(forward, (module, input), {})


def _check_rank(rank: int, allowed: tuple[int, ...]) -> None:
    if rank not in allowed:
        raise ValueError(f"expected {' or '.join(f'{n}D' for n in allowed)} input (got {rank}D input)")


def _batch_norm_rank(sandbox: Sandbox, check: Any, module: Any, input: Any) -> None:
    """The rank of a computed value is not known yet, so the graph checks it."""
    allowed = next(ranks for kind, ranks in _BATCH_NORM_RANKS.items() if kind._check_input_dim is check)
    sandbox.recording.call(_check_rank, (input.dim(), allowed), None, **{HARMLESS: True})


def _instance_norm(sandbox: Sandbox, forward: Any, module: Any, input: Any) -> Any:
    rank = _INSTANCE_NORM_RANKS.get(real(module.__class__))
    if rank is None or module.track_running_stats or module.running_mean is not None:
        return _whole(sandbox, forward, module, input)
    return sandbox.recording.call(steps.instance_norm, (input, module.weight, module.bias, module.eps, rank))


_RULES: dict[int, Callable[..., Any]] = {
    id(nn.Module.__call__): _call_module,
    id(nn.Module.__getattr__): _member,
    id(nn.BatchNorm2d.forward): _batch_norm,
    id(nn.InstanceNorm2d.forward): _instance_norm,
    **{id(kind._check_input_dim): _batch_norm_rank for kind in _BATCH_NORM_RANKS},
}


def rule(function: Any) -> Callable[..., Any] | None:
    """What the tracer does in place of calling `function`: it takes the sandbox, `function`, and the arguments."""
    return call_forward if isinstance(function, Replacement) else _RULES.get(id(function))


def construct(sandbox: Sandbox, kind: type, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """Builds what a forward pass may build harmlessly: `nn.ReLU()`, or the container that a slice gives."""
    if kind in (nn.Sequential, nn.ModuleList) and not kwargs:
        return sandbox.held(kind(*map(_real_modules, args)))
    stateless = kind.__module__ in _STATELESS and kind not in (nn.PReLU, nn.MultiheadAttention)
    if not (stateless and is_constant(args) and is_constant(tuple(kwargs.values()))):
        sandbox.refuse(f"{'raises' if issubclass(kind, BaseException) else 'creates'} a {kind.__name__}")
    return sandbox.held(kind(*args, **kwargs))


def _real_modules(value: Any) -> Any:
    if type(value) is StandIn:
        return real(value)
    if isinstance(value, dict):
        return collections.OrderedDict((name, real(module)) for name, module in value.items())
    return [real(module) for module in value]
