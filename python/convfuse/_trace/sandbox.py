"""Runs the user's functions with stand-ins for everything that they can reach, and records PyTorch's."""

from __future__ import annotations

import builtins
import dis
import functools
import sys
import types
from collections.abc import Callable
from typing import Any

import numpy
import torch
from torch import Tensor

from convfuse._match.effects import FRESH
from convfuse._match.spellings import is_torch_function
from convfuse._trace import modules
from convfuse._trace.constants import is_constant, is_pure
from convfuse._trace.objects import Objects, StandIn, is_named_tuple, real
from convfuse._trace.recording import Proxy, Recording, Shape

# Questions about PyTorch's state: asked now, and again before each call.
_QUESTIONS = (
    *(torch.is_grad_enabled, torch.is_autocast_enabled, torch.is_inference_mode_enabled, torch.get_default_dtype),
    *(torch.jit._trace.is_tracing, torch._C._get_tracing_state, torch.cuda.is_available),
    *(torch.compiler.is_compiling, torch.compiler.is_exporting),
)
_REFUSED_OPCODES = {
    **dict.fromkeys(("STORE_GLOBAL", "DELETE_GLOBAL"), "sets a global variable"),
    **dict.fromkeys(("MATCH_CLASS", "MATCH_SEQUENCE", "MATCH_MAPPING"), "matches on a value's type"),
    "SETUP_FINALLY": "has a try statement",
}


@functools.lru_cache(maxsize=1024)
def _fault(code: types.CodeType) -> str:
    """What in a function's bytecode would act behind the stand-ins' backs."""
    opcodes = [instruction.opname for instruction in dis.get_instructions(code)]
    if opcodes.count("PUSH_EXC_INFO") > opcodes.count("WITH_EXCEPT_START"):
        return "has a try statement"  # which would not be there to catch an error of the graph's
    faults = [_REFUSED_OPCODES.get(opcode) for opcode in opcodes]
    faults += [_fault(inner) for inner in code.co_consts if isinstance(inner, types.CodeType)]
    return next(filter(None, faults), "")


class _Globals(dict[str, Any]):
    def __init__(self, sandbox: Sandbox, actual: dict[str, Any]) -> None:
        super().__init__(__builtins__={})
        self.sandbox, self.actual = sandbox, actual

    def __missing__(self, name: str) -> Any:
        if name in self.actual:
            return self.sandbox.item(self.actual, name)
        return self.sandbox.held(vars(builtins)[name])


class _Super:
    __slots__ = ("lookup",)

    def __init__(self, lookup: Callable[[str], Any]) -> None:
        self.lookup = lookup

    def __getattribute__(self, name: str) -> Any:
        return object.__getattribute__(self, "lookup")(name)


class Sandbox(Objects):
    def __init__(self, recording: Recording) -> None:
        super().__init__(recording)
        self._cells: list[tuple[types.CellType, Any]] = []
        self._builtins: dict[int, Callable[..., Any]] = {
            id(isinstance): lambda value, kinds: issubclass(self._type_of(value), _real_types(kinds)),
            id(issubclass): lambda kind, kinds: issubclass(real(kind), _real_types(kinds)),
            id(type): lambda value: self.held(self._type_of(value)),
            id(callable): lambda value: type(value) is not Proxy and callable(real(value)),
            id(hasattr): self._hasattr,
            id(getattr): self._getattr,
            id(super): self._super,
        }

    def call(self, function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        kind, name = type(function), self.guards.name
        if id(function) in self._builtins:
            return self._builtins[id(function)](*args, **kwargs)
        if is_pure(function):
            return function(*args, **kwargs)
        if kind is types.MethodType:
            return self.call(function.__func__, (self.held(function.__self__), *args), kwargs)
        if kind is functools.partial:
            given = self.wrap(function.args, f"{name(function)}.args")
            named = self.wrap(function.keywords, f"{name(function)}.keywords")
            return self.call(function.func, (*given, *args), named | kwargs)
        if (rule := modules.rule(function)) is not None:
            return rule(self, function, *args, **kwargs)
        if any(function is question for question in _QUESTIONS) and is_constant(args) and not kwargs:
            return self.wrap(function(*args), f"{name(function)}(*{name(args)})")
        if function is torch._assert:
            return self.recording.assertion(*args, **kwargs)
        if is_torch_function(function):
            return self.recording.call(function, args, kwargs)
        if kind is types.FunctionType and function.__module__ == "convfuse.functional":
            return self.recording.call(function, args, kwargs, **{FRESH: True})
        if kind is types.FunctionType:
            return self.run(function, args, kwargs)
        return self._call_other(function, args, kwargs)

    def _call_other(self, function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        kind = type(function)
        if kind is types.MethodDescriptorType and issubclass(Tensor, function.__objclass__):
            return getattr(args[0], function.__name__)(*args[1:], **kwargs)
        if kind is numpy.ufunc and is_constant(args) and not kwargs and is_constant(result := function(*args)):
            return result
        if isinstance(function, type) and is_named_tuple(function):
            return function(*args, **kwargs)
        if isinstance(function, type):
            return modules.construct(self, function, args, kwargs)
        if not any(isinstance(vars(base).get("__call__"), types.FunctionType) for base in kind.__mro__):
            self.refuse(f"calls {getattr(function, '__qualname__', kind.__name__)}")
        return self.special(function, "__call__", *args, **kwargs)

    def run(self, function: types.FunctionType, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """Calls a copy of the function that has the same code, and stand-ins for its surroundings."""
        recording, name = self.recording, self.guards.name(function)
        outer = recording.function
        if not function.__module__ or not function.__module__.startswith("torch."):
            recording.function = function.__qualname__
            self.guards.require_identical(f"{name}.__code__", function.__code__)  # reloading may replace it
        if fault := _fault(function.__code__):
            self.refuse(fault)
        cells = tuple(map(self._cell, function.__closure__ or ()))
        copy = types.FunctionType(function.__code__, _Globals(self, function.__globals__), closure=cells)
        for field in ("__defaults__", "__kwdefaults__"):
            defaults = getattr(function, field)
            setattr(copy, field, defaults if is_constant(defaults) else self.wrap(defaults, f"{name}.{field}"))
        result = copy(*args, **kwargs)
        recording.function = outer
        return result

    def _cell(self, cell: types.CellType) -> types.CellType:
        contents = self.wrap(cell.cell_contents, f"{self.guards.name(cell)}.cell_contents")
        copy = types.CellType(contents)
        self._cells.append((copy, contents))
        return copy

    def check_effects(self) -> None:
        self.check_containers()
        if self.recording.formatted:
            self.refuse("turns a tensor or a size into text")
        if any(cell.cell_contents is not contents for cell, contents in self._cells):
            self.refuse("sets a variable of an enclosing function")

    def _type_of(self, value: Any) -> type:
        if type(value) is Proxy and not value._source:
            self.refuse("asks for the type of a value that it computed")
        if type(value) is StandIn:
            self.attribute(real(value), "__class__")
        kind: type = type(value._example if type(value) is Proxy else real(value))
        return torch.Size if kind is Shape else kind

    def _hasattr(self, value: Any, name: str) -> bool:
        """A proxy would answer for a tensor, whatever it stands for."""
        if type(value) is not Proxy:
            return hasattr(value, name)
        if not hasattr(self._type_of(value), name):
            self.refuse(f"looks for {name} on a tensor or a number")
        return True

    def _getattr(self, value: Any, name: str, *default: Any) -> Any:
        if default and type(value) is Proxy:
            self._hasattr(value, name)
        return getattr(value, name, *default)

    def _super(self, kind: Any = None, instance: Any = None) -> _Super:
        if kind is None:
            frame = sys._getframe()
            while type(frame.f_globals) is not _Globals and frame.f_back is not None:
                frame = frame.f_back
            kind, instance = frame.f_locals["__class__"], frame.f_locals[frame.f_code.co_varnames[0]]
        kind, instance = real(kind), real(instance)
        bases = type(instance).__mro__
        return _Super(lambda name: self.inherited(bases[bases.index(kind) + 1 :], name, instance, type(instance)))


def _real_types(kinds: Any) -> Any:
    return tuple(map(_real_types, kinds)) if type(kinds) is tuple else real(kinds)
