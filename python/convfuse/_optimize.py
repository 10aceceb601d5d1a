"""`optimize` and `restore`."""

from __future__ import annotations

import types
from typing import TypeVar

import torch
from torch import nn

from convfuse import _forward, _holders, _internals
from convfuse._errors import ArgumentTypeError, FallbackError
from convfuse._run.redirect import names_convolution
from convfuse._settings import Settings

Model = TypeVar("Model", bound=nn.Module)
_MOST_NAMED = 12


def optimize(model: Model, *, frozen: bool = False, strict: bool = False, direct_only: bool = False) -> Model:
    """Makes `model` run its convolutions, and what can be fused with them, on convfuse's kernels. Returns `model`.

    The model keeps its classes, attributes and parameters, and follows later changes to them.

    Args:
        frozen: Pack the weights once, and again when they change. docs/frozen.md says which changes go unnoticed.
        strict: Raise RuntimeError where a convolution would run in PyTorch, as it does in float64.
            On a GPU, run our kernels without comparing them with PyTorch's.
        direct_only: Use no transform algorithm, which may round about 100 times as much as a direct sum.
    """
    _require_module(model, "optimize")
    if strict and any(isinstance(module, torch.jit.ScriptModule) and _convolves(module) for module in model.modules()):
        raise FallbackError("strict is set, and the convolutions of a TorchScript module would run in PyTorch")
    if _internals.REFUSAL:
        if strict:
            raise FallbackError(f"strict is set, and convolutions would run in PyTorch: {_internals.REFUSAL}")
        return model
    settings = Settings(bool(frozen), bool(strict), bool(direct_only))
    for module in hosts(model):
        _forward.install(module, settings)
    return model


def restore(model: Model) -> Model:
    """Undoes `optimize`, and returns `model`."""
    _require_module(model, "restore")
    for module in model.modules():
        _forward.remove(module)
    return model


def _require_module(model: object, function: str) -> None:
    if isinstance(model, nn.Module):
        return
    message = f"model is a {type(model).__name__}, but must be a torch.nn.Module"
    held = _holders.modules_in(model)
    if isinstance(model, types.MethodType) and isinstance(model.__self__, nn.Module):
        message += f". Call convfuse.{function} on the {type(model.__self__).__name__} itself, which covers its methods"
    elif wanted := [path for path, module in held.items() if any(map(names_convolution, module.modules()))]:
        calls = "; ".join(f"convfuse.{function}(model{path})" for path in wanted[:_MOST_NAMED])
        message += f". These of its modules have convolutions, and each is changed in place: {calls}"
        message += "; and so on" * (len(wanted) > _MOST_NAMED)
    elif held:
        message += (
            f". None of its modules has a convolution: {', '.join(f'model{path}' for path in [*held][:_MOST_NAMED])}"
        )
    raise ArgumentTypeError(message)


def _convolves(script: torch.jit.ScriptModule) -> bool:
    return hasattr(script, "forward") and "aten::conv" in str(script.graph).replace("aten::_", "aten::")


def hosts(model: nn.Module) -> list[nn.Module]:
    """The modules with a convolution in or under them, and the model itself."""
    found: dict[nn.Module, bool] = {}

    def visit(module: nn.Module) -> bool:
        if module not in found:
            found[module] = False
            if not isinstance(module, torch.jit.ScriptModule):
                below = [visit(child) for child in module.children()]
                found[module] = module is model or any(below) or names_convolution(module)
        return found[module]

    visit(model)
    return [module for module, wanted in found.items() if wanted and type(module).forward is not nn.Module.forward]
