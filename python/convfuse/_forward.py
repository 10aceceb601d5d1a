"""The `forward` that `optimize` puts into a module's `__dict__`, in front of the one that its class has."""

from __future__ import annotations

import contextlib
import functools
import threading
import types
import weakref
from collections.abc import Callable
from typing import Any, cast

import torch
from torch import nn

from convfuse import _internals, _settings
from convfuse._launch import outermost
from convfuse._match.effects import Line
from convfuse._run.redirect import Redirect, has_users_mode, names_convolution, under_users_modes
from convfuse._settings import Settings
from convfuse._trace import modules
from convfuse._trace.cache import Programs
from convfuse._trace.guards import Compiled
from convfuse._trace.program import Program, trace
from convfuse._trace.recording import Mispredicted
from convfuse._trace.tracer import Tracer

_FORMAT = 1
_is_compiling = torch.compiler.is_compiling
_has_modes = _internals.may_have_function_modes
_subclasses: weakref.WeakKeyDictionary[type, type[Forward]] = weakref.WeakKeyDictionary()


class Forward(modules.Replacement):
    """Runs the module's fused program, or else its own code, in which the children do the same for themselves."""

    def __init__(
        self, module: nn.Module, inner: Callable[..., Any] | None, settings: Settings, convolves: bool
    ) -> None:
        self.module, self.inner, self.settings, self.convolves = module, inner, settings, convolves
        self.__class__ = _subclass(type(module))
        self._programs = Programs()
        self._runs: dict[int, Programs] = {}  # of a Sequential's children, by the index of the first

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        if _is_compiling():
            stock, given = (
                (type(self.module).forward, (self.module, *args)) if self.inner is None else (self.inner, args)
            )
            if self.convolves and not _internals.is_exporting():
                with Redirect(self.settings):
                    return stock(*given, **kwargs)
            return stock(*given, **kwargs)
        if outermost.call.model is None:
            return outermost.run(self.module, self._run, (args, kwargs), {})
        return self._run(args, kwargs)

    def _run(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if _has_modes() and has_users_mode():
            return self._untraced("a TorchFunctionMode is active", None, self._run_watched, args, kwargs)
        while (program := self._programs.find(args, kwargs, self._trace)).run is not None:
            try:
                return program.run(args, kwargs)
            except Mispredicted:
                self._programs.missed()
        return self._untraced(program.reason, program.line, self._run_stock, args, kwargs)

    @property
    def __wrapped__(self) -> Any:
        """The forward pass as it was; `inspect.signature` finds it here."""
        return types.MethodType(type(self.module).forward, self.module) if self.inner is None else self.inner

    def __getattr__(self, name: str) -> Any:
        """Tools that take `forward` for a function, as `torch.export` does, see the one it replaced."""
        if name not in ("__name__", "__qualname__", "__code__"):
            raise AttributeError(name)
        return getattr(self.__wrapped__, name)

    def __reduce__(self) -> tuple[Any, ...]:
        # Saved models hold this state and the names `revive` and `replicate`. Every later release must read them.
        state = {"version": _FORMAT, "module": self.module, "inner": self.inner, "convolves": self.convolves}
        return revive, (), state | self.settings._asdict()

    def __setstate__(self, state: dict[str, Any]) -> None:
        """The module may have no attributes yet."""
        if state["version"] > _FORMAT:
            raise RuntimeError("this model was saved by a later release of convfuse, which is needed to load it")
        settings = Settings(**{name: state[name] for name in Settings._fields if name in state})
        Forward.__init__(self, state["module"], state["inner"], settings, state["convolves"])

    def replicate(self) -> nn.Module:
        """For `nn.DataParallel`, whose shallow copies would call the first module. They last one call: no tracing."""
        replica: nn.Module = getattr(type(self.module), _internals.REPLICATE)(self.module)
        _attach(Forward(replica, self.inner, self.settings, self.convolves))._programs = Programs(traces=False)
        return replica

    def _trace(self, args: tuple[Any, ...], kwargs: dict[str, Any], predicts: bool) -> Program:
        def body(tracer: Tracer, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
            return modules.call_forward(tracer, self, *args, **kwargs)

        return trace(self.module, body, self.settings, args, kwargs, predicts)

    def _untraced(
        self, reason: str, line: Line | None, run: Compiled, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> Any:
        if _settings.recorders and (recorder := _settings.recorders.get(threading.get_ident())):
            with recorder.untraced(self.module, reason, line):
                return run(args, kwargs)
        return run(args, kwargs)

    def _run_watched(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """The user's mode sees every function as it is written, and we get the convolutions that it lets through."""
        with under_users_modes(Redirect(self.settings)) if self.convolves else contextlib.nullcontext():
            return self.__wrapped__(*args, **kwargs)

    def _run_stock(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        kind = type(self.module)
        sequential = kind.forward is nn.Sequential.forward and kind.__iter__ is nn.Sequential.__iter__  # type: ignore[attr-defined]
        if sequential and self.inner is None and self._programs.traces and len(args) == 1 and not kwargs:
            return self._run_in_parts(args[0])
        if self.convolves:
            with Redirect(self.settings):
                return self.__wrapped__(*args, **kwargs)
        return self.__wrapped__(*args, **kwargs)

    def _run_in_parts(self, value: Any) -> Any:
        """A Sequential's children only hand one value on, so those between two that cannot be traced still fuse."""
        children, index = list(cast(nn.Sequential, self.module)), 0
        while index < len(children):
            programs = self._runs.get(index) or self._runs.setdefault(index, Programs())
            program = programs.find((value,), {}, functools.partial(self._trace_part, index))
            if program.run is None:
                value, index = children[index](value), index + 1
                continue
            try:
                value, index = program.run((value,), {})
            except Mispredicted:
                programs.missed()
        return value

    def _trace_part(self, start: int, args: tuple[Any, ...], kwargs: dict[str, Any], predicts: bool) -> Program:
        """The program returns the value and the index of the next child."""
        reached = start

        def body(stop: int | None, tracer: Tracer, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
            nonlocal reached
            value, reached = args[0], start
            for child in list(tracer.held(self.module))[start:stop]:
                value = child(value)
                reached += 1
            return value, reached

        whole = trace(self.module, functools.partial(body, None), self.settings, args, kwargs, predicts)
        if whole.run is not None or reached == start:
            return whole
        return trace(self.module, functools.partial(body, reached), self.settings, args, kwargs, predicts)


def _subclass(kind: type) -> type[Forward]:
    """Dynamo compiles a code object only so many times, so each class of module gets a `__call__` of its own."""
    if kind not in _subclasses:
        call = types.FunctionType(Forward.__call__.__code__.replace(), globals())
        _subclasses[kind] = type("Forward", (Forward,), {"__call__": call})
    return _subclasses[kind]


def revive() -> Forward:
    return Forward.__new__(Forward)


def _attach(forward: Forward) -> Forward:
    vars(forward.module).update({"forward": forward, _internals.REPLICATE: forward.replicate})
    return forward


def install(module: nn.Module, settings: Settings) -> None:
    remove(module)
    _attach(Forward(module, vars(module).get("forward"), settings, names_convolution(module)))


def remove(module: nn.Module) -> None:
    attributes = vars(module)
    if isinstance(forward := attributes.get("forward"), Forward):
        del attributes["forward"]
        attributes.pop(_internals.REPLICATE, None)
        if forward.inner is not None:
            attributes["forward"] = forward.inner
