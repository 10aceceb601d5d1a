"""How values enter a trace, and Python's attribute lookup redone so that every read leaves a guard."""

from __future__ import annotations

import enum
import functools
import types
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from convfuse import _internals
from convfuse._launch import subclasses
from convfuse._trace.guards import Topic, is_given
from convfuse._trace.recording import Recording, kind_of
from convfuse._trace.values import (
    ABSENT,
    DICTIONARIES,
    MUTABLE,
    Kind,
    Missing,
    Namespace,
    Routine,
    Shape,
    StandIn,
    Symbol,
    defined,
    is_constant,
    is_named_tuple,
    refuse,
)

_LARGEST_CONTAINER = 2048
_FUNCTIONS = (types.FunctionType, types.BuiltinFunctionType)
# Built-in classes that look attributes up as `object` does. Others, such as `threading.local`, have ways of their own.
_ORDINARY = (object, int, float, str, tuple, list, dict, types.SimpleNamespace, functools.partial, *_FUNCTIONS)
_ORDINARY_LOOKUPS = {id(defined(kind, "__getattribute__")) for kind in (*_ORDINARY, *DICTIONARIES)}
_PACKAGE_LOOKUP = defined(types.ModuleType, "__getattribute__")


def _is_container(kind: type) -> bool:
    return kind in MUTABLE or kind in (tuple, torch.Size) or is_named_tuple(kind)


def _is_data_descriptor(found: Any) -> bool:
    return any(defined(type(found), name) is not ABSENT for name in ("__set__", "__delete__"))


class Objects:
    """Everything that enters a trace comes through `wrap`."""

    call: Callable[[Any, tuple[Any, ...], dict[str, Any]], Any]

    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        self.guards = recording.guards
        self.entries: dict[tuple[int, str], Any] = {}  # what has been read from a `__dict__`, by its id and the name
        self.sources: dict[int, str] = {}  # by id: the tensors and containers that stand for some from outside
        self._members: Callable[[Any], Any] = functools.cache(
            vars
        )  # of a class, which gives a new view of them each time
        self._wrapped: dict[int, tuple[Any, Any]] = {}  # by id: an object, and what stands for it

    def release(self) -> None:
        """Lets go of the call's tensors now, rather than at the next garbage collection."""
        for _, wrapped in self._wrapped.values():
            if type(wrapped) is Symbol:
                wrapped.example = ABSENT
        self._wrapped.clear()
        self.recording.release()

    def wrap(self, value: Any, source: str) -> Any:
        """What the trace sees of `value`, which the expression `source` gives before each call."""
        kind, guards, given = type(value), self.guards, is_given(source)
        if given and kind_of(value) is Kind.NUMBER and kind is not bool:  # a time step, say, differs in every call
            guards.require_type(source, kind)
            self.recording.signature.append(source)
            return self.recording.known(source, value, True)
        if is_constant(value) and not (given and _is_container(kind)):
            counts = kind is tuple or kind_of(value) is not Kind.FACT
            guards.require_equal(source, value, Topic.NUMBER if counts and kind is not bool else Topic.STATE)
            return value
        if issubclass(kind, Tensor) or _is_container(kind):
            if id(value) not in self._wrapped:
                guards.require_type(source, kind)
                wrapped = (self._tensor if issubclass(kind, Tensor) else self._container)(value, source)
                self._wrapped[id(value)] = (value, wrapped)
                self.sources[id(wrapped)] = source
            wrapped = self._wrapped[id(value)][1]
            if self.sources[id(wrapped)] != source:
                guards.require(f"{source} is {self.sources[id(wrapped)]}")
            return wrapped
        if given and not issubclass(kind, (torch.nn.Module, enum.Enum, type, *_FUNCTIONS)):
            guards.require_type(source, kind)
            refuse(f"is given a {kind.__name__}")
        guards.require_identical(source, value)
        return self.held(value)

    def held(self, value: Any) -> Any:
        """The same for an object that no guard needs to find again, and that is no constant, tensor or container."""
        if id(value) not in self._wrapped:
            self._wrapped[id(value)] = (value, StandIn(value))
        return self._wrapped[id(value)][1]

    def _tensor(self, value: Tensor, source: str) -> Symbol:
        if not subclasses.is_plain(value) and not subclasses.can_unwrap([value]):
            refuse(f"reads a {type(value).__name__}, which may give any operation a meaning of its own")
        recording, given = self.recording, is_given(source)
        recording.tensor_types.add(type(value))
        if given:
            recording.signature.append(f"{self.guards.name(_outline)}({source})")
        count = not given and value.dtype is torch.int64 and value.dim() == 0
        return Symbol(Kind.TENSOR, recording.fetch(source), source, value, given, data=not count)

    def _container(self, value: Any, source: str) -> Any:
        """A copy, with a guard on each item. Nothing may change it."""
        kind, guards = type(value), self.guards
        if len(value) > _LARGEST_CONTAINER:
            refuse(f"reads a {kind.__name__} that is too large to watch")
        if kind is set or kind in DICTIONARIES:
            keys = tuple(value)
            if not all(is_constant(key) or (kind is not set and isinstance(key, (type, enum.Enum))) for key in keys):
                refuse(f"reads a {kind.__name__} whose keys are not constants")
            guards.require_keys(source, keys)
            topic = Topic.ARGUMENT if is_given(source) else Topic.STATE
            if not all(type(key) is str for key in keys):
                guards.require(f"tuple(map(type, {source})) == {guards.name(tuple(map(type, keys)))}", topic)
            if kind is set:
                return value  # a copy may be in another order
            items = [self.wrap(item, guards.entry(source, value, key)) for key, item in value.items()]
            return kind(zip([key if is_constant(key) else self.held(key) for key in keys], items, strict=True))
        guards.require(f"len({source}) == {len(value)}")
        items = [self.wrap(item, f"{source}[{index}]") for index, item in enumerate(value)]
        return items if kind is list else tuple.__new__(Shape if kind is torch.Size else kind, items)

    def item(self, mapping: dict[str, Any], key: str) -> Any:
        if (id(mapping), key) not in self.entries:
            self.entries[id(mapping), key] = self.wrap(mapping[key], self.guards.item(mapping, key))
        return self.entries[id(mapping), key]

    def has(self, mapping: Any, key: str) -> bool:
        self.guards.require_key(mapping, (key,), key in mapping)
        return key in mapping

    def class_of(self, value: Any) -> type:
        if type(value) not in _FUNCTIONS:
            self.guards.require_type(self.guards.item(value), type(value))
        return type(value)

    def own(self, value: Any) -> dict[str, Any]:
        """The object's `__dict__`, with guards on it and on the object's class."""
        if not self.class_of(value).__dictoffset__:
            return {}
        if type(defined(type(value), "__dict__")) not in (types.GetSetDescriptorType, types.MemberDescriptorType):
            refuse(f"reads a {type(value).__name__}, which hides its attributes")
        attributes: dict[str, Any] = object.__getattribute__(value, "__dict__")
        if type(attributes) is not dict:
            refuse(f"reads a {type(value).__name__}, whose attributes are not in a plain dictionary")
        self.guards.require_attributes(value, attributes)
        return attributes

    def object_attribute(self, value: Any, name: str) -> Any:
        kind = type(value)
        if kind is types.ModuleType and name in vars(value):
            return self.item(vars(value), name)
        lookup = defined(kind, "__getattribute__")
        if lookup is defined(type, "__getattribute__"):
            return self._class_attribute(value, name)
        try:
            if type(lookup) is types.FunctionType:
                return self.special(value, "__getattribute__", name)
            if id(lookup) not in _ORDINARY_LOOKUPS and lookup is not _PACKAGE_LOOKUP:
                refuse(f"reads an attribute of a {kind.__name__}")
            return self._lookup(value, name)
        except Missing:
            if lookup is _PACKAGE_LOOKUP and self.has(vars(value), "__getattr__"):
                return self.item(vars(value), "__getattr__")(name)
            if defined(kind, "__getattr__") is ABSENT:
                self.guards.require(f"not hasattr({self.guards.name(kind)}, '__getattr__')")
                raise
        return self.special(value, "__getattr__", name)

    def _class_attribute(self, kind: type, name: str) -> Any:
        if isinstance(kind, enum.EnumMeta) and name in kind._member_map_:
            return self.held(kind._member_map_[name])
        if _is_data_descriptor(defined(type(kind), name)):
            return self.inherited(type(kind).__mro__, name, self.held(kind), type(kind))
        return self.inherited(kind.__mro__, name, None, kind)

    def _lookup(self, value: Any, name: str) -> Any:
        """What `object.__getattribute__` finds."""
        kind, attributes, guards = type(value), self.own(value), self.guards
        found = defined(kind, name)
        if name == "__dict__" and found is not ABSENT:
            return Namespace(attributes)
        if not _is_data_descriptor(found):
            if name in attributes:
                if not kind.__module__.startswith(("torch.", "types", "builtins")):  # a property may be put in front
                    guards.require(f"({name!r} in {guards.name(self._members(kind))}) is {name in vars(kind)}")
                return self.item(attributes, name)
            if kind.__dictoffset__ and (found is not ABSENT or not self._is_member(value, attributes, name)):
                self.has(attributes, name)
        if found is ABSENT:
            if not self._is_member(value, attributes, name):
                guards.require(f"not hasattr({guards.name(kind)}, {name!r})")
            raise Missing(name)
        return self.inherited(kind.__mro__, name, self.held(value), kind)

    @staticmethod
    def _is_member(value: Any, attributes: dict[str, Any], name: str) -> bool:
        """A module's `__setattr__` never lets an ordinary attribute hide one of these."""
        tables = _internals.MEMBER_TABLES if issubclass(type(value), torch.nn.Module) else ()
        return any(name in attributes.get(table, ()) for table in tables)

    def member(self, module: torch.nn.Module, name: str) -> Any:
        """What `nn.Module.__getattr__` finds."""
        attributes = self.own(module)
        tables = _internals.MEMBER_TABLES
        for table in tables:
            if type(attributes[table]) not in DICTIONARIES:
                refuse(f"reads a {type(module).__name__}, whose members are not in a plain dictionary")
            if name in attributes[table]:
                return self.wrap(attributes[table][name], self.guards.item(attributes, table, name))
        for table in tables:
            self.guards.require_key(attributes, (table, name), False)
        raise Missing(name)

    def inherited(self, bases: tuple[type, ...], name: str, instance: Any, kind: type) -> Any:
        """What the first of `bases` to have the attribute gives to a value, or to the class if that is None."""
        guards = self.guards
        owner = next((base for base in bases if name in vars(base)), None)
        if owner is None:
            refuse(f"looks for {name} in the class {kind.__name__}")
        found = vars(owner)[name]
        getter = defined(type(found), "__get__")
        source = f"{guards.name(kind)}.{name}"
        plain = type(found) in (types.FunctionType, property) or getter is ABSENT
        if not (plain and bases[0] is kind and name.isidentifier() and defined(type(kind), name) is ABSENT):
            source = f"{guards.name(owner)}.__dict__[{name!r}]"
            for base in bases[: bases.index(owner)]:
                self.has(self._members(base), name)
        if getter is ABSENT:
            return self.wrap(found, source)
        guards.require_identical(source, found)
        return self._described(found, f"{kind.__name__}.{name}", instance, kind)

    def _described(self, found: Any, title: str, instance: Any, kind: type) -> Any:
        """What a descriptor's `__get__` gives."""
        form, name = type(found), self.guards.name
        if form is staticmethod:
            return self.wrap(found.__func__, f"{name(found)}.__func__")
        if form is classmethod and type(found.__func__) is types.FunctionType:
            return self.bound(found.__func__, self.held(kind))
        if form is types.ClassMethodDescriptorType and found.__objclass__ is kind:
            return self.bound(found, self.held(kind))
        if type(defined(form, "__get__")) is types.FunctionType:
            return self.special(found, "__get__", instance, self.held(kind))
        if instance is None and form in (types.FunctionType, property, types.MethodDescriptorType):
            return self.held(found)
        if id(found) in _ORDINARY_LOOKUPS:
            lookup = Routine(lambda value, attribute: self._lookup(value.real, attribute))
            return lookup if instance is None else Routine(functools.partial(lookup.run, instance))
        if instance is not None and form is types.FunctionType:
            return self.bound(found, instance)
        if instance is not None and form is property:
            return self.call(found.fget, (instance,), {})
        if type(instance) is StandIn and found is vars(object)["__class__"]:
            return self.held(self.class_of(instance.real))
        if type(instance) is StandIn and form in (types.MemberDescriptorType, types.GetSetDescriptorType):
            value = found.__get__(instance.real, kind)
            if form is types.MemberDescriptorType or is_constant(value):
                return self.wrap(value, f"{name(found)}.__get__({name(instance.real)})")
        refuse(f"uses {title}")

    def bound(self, function: Any, first: Any) -> Routine:
        kind = types.MethodType if type(function) is types.FunctionType else None
        return Routine(lambda *args, **kwargs: self.call(function, (first, *args), kwargs), kind, function)

    def special(self, value: Any, name: str, /, *args: Any, **kwargs: Any) -> Any:
        """Calls a special method, which Python looks for in the class alone."""
        kind = self.class_of(value)
        return self.inherited(kind.__mro__, name, self.held(value), kind)(*args, **kwargs)


def _outline(tensor: Tensor) -> tuple[Any, ...]:
    return () if tensor.is_nested else (tensor.shape, tensor.dtype, tensor.device, tensor.is_contiguous())
