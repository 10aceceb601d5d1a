"""What `explain` is asked about: a call, the modules that it may run, and how to leave them as they were."""

from __future__ import annotations

import contextlib
import functools
import inspect
import types
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch import Tensor, nn

from convfuse import _forward, _holders, _internals, _optimize
from convfuse._errors import ArgumentTypeError
from convfuse._match.effects import Line
from convfuse._run.redirect import names_convolution

_DEVICES = ("cpu", "cuda")


class Subject:
    def __init__(self, model: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        if isinstance(model, _forward.Forward):
            model = model.module
        elif isinstance(model, types.MethodType) and isinstance(owner := model.__self__, nn.Module):
            model = owner if model.__func__ in (type(owner).forward, type(owner).__call__) else model
        if not callable(model):
            raise ArgumentTypeError(f"model is a {type(model).__name__}, but must be a torch.nn.Module or a callable")
        self._model, self._arguments = model, (args, kwargs)
        self._modes = torch.is_inference_mode_enabled(), torch.is_grad_enabled()
        self._autocast = {kind: (torch.get_autocast_dtype(kind), torch.is_autocast_enabled(kind)) for kind in _DEVICES}
        # By their names, which come before those of their children.
        self.roots = {
            path.lstrip("."): module
            for path, module in _holders.modules_called_by(model).items()
            if not path or any(map(names_convolution, module.modules()))
        }

    @property
    def outside(self) -> tuple[str, Line | None]:
        """Why the code that calls the modules is not traced, and where it is. Empty if there is no such code."""
        if isinstance(self._model, nn.Module):
            return "", None
        function = self._model if inspect.isroutine(self._model) else type(self._model).__call__
        code = getattr(inspect.unwrap(function), "__code__", None)
        name = getattr(function, "__qualname__", "the caller")
        return f"{name} is no module's forward pass", code and Line(code.co_filename, code.co_firstlineno)

    def call(self) -> Callable[[], Any]:
        """One, with copies of the arguments."""
        args, kwargs = _internals.tree_map_only(Tensor, copy_of, self._arguments)
        return functools.partial(self._model, *args, **kwargs)

    @contextlib.contextmanager
    def prepared(self) -> Iterator[None]:
        """Optimized, on copies of the buffers and the random generators, with gradients and autocast as they were."""
        weights = [weight for root in self.roots.values() for weight in root.parameters()]
        with contextlib.ExitStack() as stack:
            stack.enter_context(torch.inference_mode(self._modes[0]))
            stack.enter_context(torch.set_grad_enabled(self._modes[1]))
            for kind, (dtype, enabled) in self._autocast.items():
                if (dtype, enabled) != (torch.get_autocast_dtype(kind), torch.is_autocast_enabled(kind)):
                    stack.enter_context(torch.autocast(kind, dtype, enabled))
            stack.enter_context(torch.random.fork_rng({weight.device for weight in weights if weight.is_cuda}))
            stock = [root for root in self.roots.values() if not _forwards(root)]
            for root in stock:
                stack.callback(_optimize.restore, root)
                _optimize.optimize(root)
            for root in self.roots.values():
                stack.enter_context(_buffers_kept(root))
            yield

    @contextlib.contextmanager
    def stock(self) -> Iterator[None]:
        """As `restore` would leave the modules, but their traces and plans are kept."""
        forwards = {id(forward): forward for root in self.roots.values() for forward in _forwards(root)}
        kept = [(vars(forward.module), dict(vars(forward.module))) for forward in forwards.values()]
        try:
            for forward in forwards.values():
                _forward.remove(forward.module)
            yield
        finally:
            for attributes, before in kept:
                attributes.update({name: before[name] for name in ("forward", _internals.REPLICATE) if name in before})


def _forwards(root: nn.Module) -> list[_forward.Forward]:
    found = (vars(module).get("forward") for module in root.modules())
    return [forward for forward in found if isinstance(forward, _forward.Forward)]


def copy_of(tensor: Tensor) -> Tensor:
    """With the same strides, on which the choice of kernel depends."""
    if type(tensor) is not Tensor or tensor.layout != torch.strided or tensor.is_nested or 0 in tensor.stride():
        return tensor.clone()
    return tensor.new_empty_strided(tensor.shape, tensor.stride()).copy_(tensor)


@contextlib.contextmanager
def _buffers_kept(model: nn.Module) -> Iterator[None]:
    """The model runs on copies of its buffers."""
    kept = [
        (module, name, buffer)
        for module in model.modules()
        for name, buffer in nn.Module.named_buffers(module, recurse=False, remove_duplicate=False)
        if not nn.parameter.is_lazy(buffer)
    ]
    try:
        for module, name, buffer in kept:
            _internals.set_buffer(module, name, buffer.clone())
        yield
    finally:
        for module, name, buffer in kept:
            _internals.set_buffer(module, name, buffer)
