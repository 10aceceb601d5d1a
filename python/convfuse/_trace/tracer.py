"""Chooses what a call means. A function that is not known by its identity is interpreted, or else refused."""

from __future__ import annotations

import enum
import functools
import types
from typing import Any

import torch
from torch import Tensor

from convfuse import _internals, functional
from convfuse._match.effects import FRESH
from convfuse._match.spellings import is_torch_function
from convfuse._trace import functions, modules, tensors
from convfuse._trace.frame import interpret
from convfuse._trace.operators import Operators
from convfuse._trace.protocols import is_symbol, unboxed
from convfuse._trace.values import Kind, Raised, Routine, StandIn, defined, is_constant, is_named_tuple, refuse

_OURS = {id(getattr(functional, name)) for name in functional.__all__}


class Tracer(Operators):
    def call_value(self, function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if type(function) is Routine and function.kind is not super:
            return function.run(*args, **kwargs)
        if type(function) is not StandIn:
            refuse("calls something that is no function")
        return self.call(function.real, args, kwargs)

    def call(self, function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """`function` is the real one, which a guard holds in its place."""
        kind, name = type(function), self.guards.name
        if model := functions.model(function) or modules.rule(function):
            return model(self, function, *args, **kwargs)
        if is_torch_function(function):
            return self._call_torch(function, args, kwargs)
        if id(function) in _OURS:
            result = self.recording.call(function, args, kwargs, Kind.TENSOR, FRESH)
            result.private = True
            return result
        if kind is types.FunctionType:
            return interpret(self, function, args, kwargs)
        if kind is types.MethodType:
            return self.call(
                function.__func__, (self.wrap(function.__self__, f"{name(function)}.__self__"), *args), kwargs
            )
        if kind is functools.partial:
            given = self.wrap(function.args, f"{name(function)}.args")
            named = self.wrap(function.keywords, f"{name(function)}.keywords")
            return self.call(function.func, (*given, *args), named | kwargs)
        if kind is types.MethodDescriptorType and args and defined(Tensor, function.__name__) is function:
            return tensors.attribute(self.recording, args[0], function.__name__)(*args[1:], **kwargs)
        if issubclass(kind, type):
            return self._construct(function, args, kwargs)
        if type(defined(kind, "__call__")) is not types.FunctionType:
            refuse(f"calls {function.__qualname__ if kind is types.BuiltinFunctionType else f'a {kind.__name__}'}")
        return self.special(function, "__call__", *args, **kwargs)

    def _call_torch(self, function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if type(function) is types.FunctionType and function.__globals__ is _internals.CHOOSER_GLOBALS:
            return interpret(self, function, args, kwargs)  # it chooses between two, as `max_pool2d` does
        for name in function.__code__.co_names if type(function) is types.FunctionType else ():
            inner = name.strip("_") == function.__name__ and name in vars(torch)  # `F.relu` calls `torch.relu`
            if inner and not is_torch_function(self.item(vars(torch), name).real):
                refuse(f"calls torch.{name}, which has been replaced")
        if function.__name__ in tensors.QUESTIONS and args and is_symbol(args[0], Kind.TENSOR):
            return tensors.method(self.recording, function.__name__, *args, **kwargs)
        named = {name: unboxed(value) for name, value in kwargs.items()}
        return tensors.record(self.recording, function, tuple(map(unboxed, args)), named)

    def _construct(self, kind: type, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if is_named_tuple(kind) and is_constant(kind.__new__.__defaults__):
            return kind(*args, **kwargs)
        if kind.__module__ == "builtins" and issubclass(kind, Exception):
            return Raised(kind)
        if isinstance(kind, enum.EnumMeta) and len(args) == 1 and not kwargs:
            value = self.pin(args[0])
            if is_constant(value) and value in kind._value2member_map_:
                return self.held(kind._value2member_map_[value])
        return modules.construct(self, kind, args, kwargs)
