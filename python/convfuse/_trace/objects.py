"""Stand-ins for the user's objects, and Python's attribute lookup redone so that every read leaves a guard."""

from __future__ import annotations

import collections
import functools
import types
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from convfuse._trace.constants import is_constant, is_pure
from convfuse._trace.recording import Proxy, Recording

_LARGEST_CONTAINER = 2048
_MISSING = object()
_FIELDS = (types.MemberDescriptorType, types.GetSetDescriptorType)


class StandIn:
    """Takes the place of an object that has an identity: a module, a class, a function, a configuration."""

    __slots__ = ("objects", "real")

    def __init__(self, objects: Objects, real: Any) -> None:
        object.__setattr__(self, "objects", objects)
        object.__setattr__(self, "real", real)

    def __getattribute__(self, name: str) -> Any:
        return _objects(self).attribute(real(self), name)

    def __setattr__(self, name: str, value: Any) -> None:
        _objects(self).refuse(f"sets the attribute {name}")

    def __delattr__(self, name: str) -> None:
        _objects(self).refuse(f"deletes the attribute {name}")

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return _objects(self).call(real(self), args, kwargs)

    def __bool__(self) -> bool:
        for name in ("__bool__", "__len__"):
            if hasattr(type(real(self)), name):
                return bool(_objects(self).special(real(self), name))
        return True

    def __eq__(self, other: object) -> bool:
        if any("__eq__" in vars(base) for base in type(real(self)).__mro__[:-1]):
            _objects(self).refuse(f"compares a {type(real(self)).__name__}")
        return self is other

    def __hash__(self) -> int:
        return id(self)

    def __repr__(self) -> str:
        _objects(self).refuse(f"turns a {type(real(self)).__name__} into text")


def _forwarded(name: str) -> Callable[..., Any]:
    return lambda self, *args: _objects(self).special(real(self), name, *args)


for _name in ("__iter__", "__len__", "__getitem__", "__contains__"):
    setattr(StandIn, _name, _forwarded(_name))


def _objects(stand_in: StandIn) -> Objects:
    objects: Objects = object.__getattribute__(stand_in, "objects")
    return objects


def real(value: Any) -> Any:
    """The object behind a stand-in; any other value as it is."""
    return object.__getattribute__(value, "real") if type(value) is StandIn else value


def is_named_tuple(kind: type) -> bool:
    return kind.__bases__ == (tuple,) and hasattr(kind, "_fields")


def _contents(container: Any) -> list[Any]:
    return [part for item in container.items() for part in item] if isinstance(container, dict) else list(container)


class _Attributes:
    """An object's `__dict__`, to be read by name. Any other use of it ends the trace with an error."""

    def __init__(self, objects: Objects, attributes: dict[str, Any]) -> None:
        self._objects, self._attributes = objects, attributes

    def __contains__(self, name: str) -> bool:
        guards, present = self._objects.guards, name in self._attributes
        guards.require(f"{name!r} {'in' if present else 'not in'} {guards.name(self._attributes)}")
        return present

    def __getitem__(self, name: str) -> Any:
        return self._objects.item(self._attributes, name)

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self else default  # noqa: SIM401


class Objects:
    """Everything that enters the sandbox comes through `wrap`."""

    call: Callable[[Any, tuple[Any, ...], dict[str, Any]], Any]

    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        self.guards = recording.guards
        self.refuse = recording.refuse
        self.computed: dict[tuple[int, str], Proxy] = {}  # attributes that a hook in the graph sets, by module and name
        self._wrapped: dict[int, tuple[Any, Any]] = {}  # by id: the object, and what stands for it
        self._copies: dict[int, tuple[Any, list[Any]]] = {}  # by id: our copy of a container, and its first contents
        self._tensor_arguments: list[str] = []

    def wrap(self, value: Any, source: str) -> Any:
        """What the sandbox sees of `value`, which the expression `source` gives before each call."""
        kind, guards = type(value), self.guards
        argument = source.startswith(("args", "kwargs"))
        if argument and kind in (int, float):  # a time step, say, differs in every call
            guards.require_identical(f"type({source})", kind)
            return Proxy(self.recording, None, source, value)
        if is_constant(value) and not (argument and kind is tuple):
            guards.require_equal(source, value)
            return value
        if isinstance(value, Tensor):
            return self._tensor(value, source, argument)
        if kind in (tuple, list, dict, collections.OrderedDict, set) or is_named_tuple(kind):
            return self._container(value, source)
        if argument and not isinstance(value, (torch.nn.Module, types.FunctionType, types.BuiltinFunctionType)):
            guards.require_identical(f"type({source})", kind)
            self.refuse(f"is given a {kind.__name__}")
        guards.require_identical(source, value)
        return self.held(value)

    def held(self, value: Any) -> Any:
        """The same for an object that no guard needs to find again."""
        if is_pure(value):
            return value
        if id(value) not in self._wrapped:
            self._wrapped[id(value)] = (value, StandIn(self, value))
        return self._wrapped[id(value)][1]

    def _tensor(self, value: Tensor, source: str, argument: bool) -> Any:
        if id(value) in self._wrapped:
            proxy = self._wrapped[id(value)][1]
            if proxy._source != source:
                self.guards.require(f"{source} is {proxy._source}")
            return proxy
        self.guards.require_identical(f"type({source})", type(value))
        if argument:
            for other in self._tensor_arguments[:4]:
                self.guards.require(f"{source} is not {other}")
            self._tensor_arguments.append(source)
        self._wrapped[id(value)] = (value, Proxy(self.recording, self.recording.fetch(source), source, value))
        return self._wrapped[id(value)][1]

    def _container(self, value: Any, source: str) -> Any:
        """A copy, which the code may change without harm; `check_containers` then ends the trace."""
        kind, guards = type(value), self.guards
        guards.require_identical(f"type({source})", kind)
        if len(value) > _LARGEST_CONTAINER or (kind is set and not all(map(is_constant, value))):
            self.refuse(f"reads a {kind.__name__} that is too large or too mixed to watch")
        if kind is set:
            guards.require(f"{source} == {guards.name(frozenset(value))}")
            copy: Any = set(value)
        elif isinstance(value, dict):
            guards.require(f"tuple({source}) == {guards.name(tuple(value))}")
            if not all(map(is_constant, value)):
                self.refuse("reads a dictionary whose keys are not constants")
            copy = kind((key, self.wrap(item, f"{source}[{guards.name(key)}]")) for key, item in value.items())
        else:
            guards.require(f"len({source}) == {len(value)}")
            items = [self.wrap(item, f"{source}[{index}]") for index, item in enumerate(value)]
            copy = kind(*items) if is_named_tuple(kind) else kind(items)
        self._copies[id(copy)] = (copy, _contents(copy))
        return copy

    def release(self) -> None:
        """Lets go of the call's tensors now. A trace is full of cycles, which are only collected much later."""
        for _, wrapped in self._wrapped.values():
            if type(wrapped) is Proxy:
                object.__setattr__(wrapped, "_example", None)
        self._wrapped.clear()

    def is_copy(self, container: Any) -> bool:
        return id(container) in self._copies

    def check_containers(self) -> None:
        for copy, before in self._copies.values():
            if list(map(id, _contents(copy))) != list(map(id, before)):
                self.refuse(f"changes a {type(copy).__name__} that outlives the call")

    def item(self, mapping: dict[str, Any], key: str) -> Any:
        return self.wrap(mapping[key], f"{self.guards.name(mapping)}[{key!r}]")

    def own(self, value: Any) -> dict[str, Any]:
        """The object's `__dict__`, with guards on it and on the object's class."""
        name = self.guards.name(value)
        self.guards.require_identical(f"type({name})", type(value))
        attributes: dict[str, Any] = vars(value) if type(value).__dictoffset__ else {}
        if type(value).__dictoffset__:
            self.guards.require_identical(f"{name}.__dict__", attributes)
        return attributes

    def attribute(self, value: Any, name: str) -> Any:
        kind = type(value)
        if name == "__class__":
            self.guards.require_identical(f"type({self.guards.name(value)})", kind)
            return self.held(kind)
        if isinstance(value, types.ModuleType) and name in vars(value):
            return self.item(vars(value), name)
        if isinstance(value, types.ModuleType):
            self.refuse(f"looks for {name} in the package {value.__name__}")
        if isinstance(value, type):
            return value.__name__ if name == "__name__" else self.inherited(value.__mro__, name, None, value)
        try:
            if isinstance(kind.__getattribute__, types.FunctionType):
                return self.special(value, "__getattribute__", name)
            return self._lookup(value, name)
        except AttributeError:
            if not hasattr(kind, "__getattr__"):
                raise
        return self.special(value, "__getattr__", name)

    def _lookup(self, value: Any, name: str) -> Any:
        """What `object.__getattribute__` finds."""
        kind = type(value)
        if name == "__dict__":
            return _Attributes(self, self.own(value))
        if (id(value), name) in self.computed:
            return self.computed[id(value), name]
        attributes = self.own(value)
        found = next((vars(base)[name] for base in kind.__mro__ if name in vars(base)), _MISSING)
        if not hasattr(type(found), "__set__"):
            if name in attributes:
                return self.item(attributes, name)
            if found is not _MISSING or not self._is_member(value, name):
                self.guards.require(f"{name!r} not in {self.guards.name(attributes)}")
        if found is _MISSING:
            raise AttributeError(name)
        return self.inherited(kind.__mro__, name, value, kind)

    @staticmethod
    def _is_member(value: Any, name: str) -> bool:
        """A module's `__setattr__` never lets an ordinary attribute hide one of these."""
        return isinstance(value, torch.nn.Module) and (name in value._parameters or name in value._modules)

    def member(self, module: torch.nn.Module, name: str) -> Any:
        """What `nn.Module.__getattr__` finds."""
        attributes = self.own(module)
        tables = ("_parameters", "_buffers", "_modules")
        for table in tables:
            if name in attributes[table]:
                return self.wrap(attributes[table][name], f"{self.guards.name(attributes)}[{table!r}][{name!r}]")
        for table in tables:
            self.guards.require(f"{name!r} not in {self.guards.name(attributes)}[{table!r}]")
        self.guards.require(f"not hasattr({self.guards.name(type(module))}, {name!r})")
        raise AttributeError(name)

    def inherited(self, bases: tuple[type, ...], name: str, instance: Any, kind: type) -> Any:
        """The attribute that the first of `bases` to have it gives to `instance`, or to the class if that is None."""
        owner = next((base for base in bases if name in vars(base)), None)
        if owner is None:
            self.refuse(f"looks for {name} in the class {kind.__name__}")
        found = vars(owner)[name]
        plain = isinstance(found, (types.FunctionType, property)) or not hasattr(type(found), "__get__")
        source = f"{self.guards.name(kind)}.{name}"
        if not (plain and bases[0] is kind and name.isidentifier()):
            source = f"{self.guards.name(owner)}.__dict__[{name!r}]"
        if not hasattr(type(found), "__get__"):
            return self.wrap(found, source)
        self.guards.require_identical(source, found)
        if isinstance(found, staticmethod):
            return self.held(found.__func__)
        if isinstance(found, classmethod):
            return self.held(types.MethodType(found.__func__, kind))
        if instance is None:
            return self.held(found)
        if isinstance(found, types.FunctionType):
            return self.held(types.MethodType(found, instance))
        if isinstance(found, property):
            return self.call(found.fget, (self.held(instance),), {})
        if found is object.__getattribute__:
            return functools.partial(self._lookup, instance)
        if isinstance(found, _FIELDS) and name != "__dict__":
            return self.wrap(getattr(instance, name), f"{self.guards.name(instance)}.{name}")
        self.refuse(f"uses {kind.__name__}.{name}")

    def special(self, value: Any, name: str, *args: Any, **kwargs: Any) -> Any:
        """Calls a special method, which Python looks for in the class alone."""
        self.guards.require_identical(f"type({self.guards.name(value)})", type(value))
        return self.inherited(type(value).__mro__, name, value, type(value))(*args, **kwargs)
