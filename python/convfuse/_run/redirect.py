"""Catches the calls of PyTorch's six convolution functions in code that runs without a trace."""

from __future__ import annotations

import contextlib
import inspect
import types
import weakref
from collections.abc import Iterable, Iterator
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from convfuse import _internals
from convfuse._launch import fallback
from convfuse._run import entry
from convfuse._settings import Settings
from convfuse._vocabulary.convolution import KINDS, bind

_NAMES = frozenset(function.__name__ for function in KINDS)
_HELPER_DEPTH = 3
_known: weakref.WeakKeyDictionary[type, bool] = weakref.WeakKeyDictionary()


class Redirect(TorchFunctionMode):
    """It costs every operation inside it a few microseconds, so it is only for code that `names_convolution`."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.settings = settings

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if function in KINDS and (torch.compiler.is_compiling() or not fallback.thread.falling_back):
            tensors, parameters = bind(function, args, kwargs)
            return entry.convolve(tensors, parameters, None, self.settings)
        return function(*args, **(kwargs or {}))


def _is_users(mode: Any) -> bool:
    """PyTorch's own mode for the default device only adds an argument to the functions that create tensors."""
    return type(mode) is not _internals.DEFAULT_DEVICE_MODE and type(mode).__module__.partition(".")[0] != "convfuse"


def has_users_mode() -> bool:
    return not _internals.REFUSAL and any(map(_is_users, _internals.function_modes()))


@contextlib.contextmanager
def under_users_modes(mode: TorchFunctionMode) -> Iterator[None]:
    """Enters `mode` as though that had been done before the first of the user's."""
    above: list[Any] = []
    while has_users_mode():
        above.insert(0, _internals.pop_function_mode())
    for each in (mode, *above):
        _internals.push_function_mode(each)
    try:
        yield
    finally:
        stack = [_internals.pop_function_mode() for _ in _internals.function_modes()]
        for each in reversed(stack):
            if each is not mode:
                _internals.push_function_mode(each)


def names_convolution(module: torch.nn.Module) -> bool:
    """Whether the module's own code, or a function near it, may call a convolution function."""
    kind = type(module)
    if kind not in _known:
        bases = [base for base in kind.__mro__ if base not in (torch.nn.Module, object)]
        _known[kind] = _any_convolves([value for base in bases for value in vars(base).values()], _HELPER_DEPTH, set())
    return _known[kind] or _any_convolves(vars(module).values(), _HELPER_DEPTH, set())


def _names(code: types.CodeType) -> set[str]:
    return set(code.co_names).union(*(_names(inner) for inner in code.co_consts if isinstance(inner, types.CodeType)))


def _any_convolves(values: Iterable[Any], depth: int, seen: set[Any]) -> bool:
    for value in values:
        if type(value) is types.BuiltinFunctionType and value in KINDS:
            return True
        if type(value) not in (types.FunctionType, staticmethod) or depth == 0 or value in seen:
            continue
        seen.add(value)
        function = inspect.unwrap(value)
        if type(function) is types.FunctionType:
            names, scope = _names(function.__code__), function.__globals__
            named = [scope[name] for name in names & scope.keys()]
            packages = [vars(item) for item in named if type(item) is types.ModuleType]
            if any(name in package for package in packages for name in names & _NAMES):
                return True
            named += [package[name] for package in packages for name in names & package.keys()]
            if _any_convolves(named, depth - 1, seen):
                return True
    return False
