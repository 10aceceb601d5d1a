"""Interprets a Python function. What its operators and calls mean is the tracer's business."""

from __future__ import annotations

import dataclasses
import inspect
import sys
import types
from collections.abc import Generator
from typing import Any

from convfuse._match.effects import Line
from convfuse._trace.bytecode import NULL, decode
from convfuse._trace.operators import Operators
from convfuse._trace.values import (
    DICTIONARIES,
    Missing,
    Raised,
    Routine,
    Thrown,
    Untraceable,
    active,
    is_models,
    is_stock,
    real,
    refuse,
)

_MOST_INSTRUCTIONS = 2_000_000
_KEEPS_ITERATOR = sys.version_info >= (3, 12)  # at a loop's end, for a later instruction to pop
_PARTS = {1: "defaults", 2: "keyword_defaults", 8: "cells"}  # by the flags of MAKE_FUNCTION; the rest are annotations


@dataclasses.dataclass(eq=False, repr=False)
class Cell:
    value: Any = NULL
    outside: types.CellType | None = None


@dataclasses.dataclass(eq=False, repr=False)
class Function:
    tracer: Operators
    code: types.CodeType
    home: types.FunctionType  # the real function that this one is, or was defined in
    cells: tuple[Cell, ...] = ()
    defaults: Any = ()
    keyword_defaults: Any = None

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        frame = Frame(self, self._bind(args, kwargs))
        return frame.generate() if self.code.co_flags & inspect.CO_GENERATOR else frame.run()[1]

    def _default(self, field: str, local: Any) -> Any:
        if self.code is not self.home.__code__:
            return local
        value = getattr(self.home, field)
        if is_stock(self.home) and value is None:
            return None
        return self.tracer.wrap(value, f"{self.tracer.guards.name(self.home)}.{field}")

    def _bind(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
        code, count = self.code, self.code.co_argcount
        names = code.co_varnames[: count + code.co_kwonlyargcount]
        starred = iter(code.co_varnames[len(names) :])
        variables = dict(zip(names[:count], args, strict=False))
        others = {name: value for name, value in kwargs.items() if name not in names[code.co_posonlyargcount :]}
        for name in kwargs.keys() - others.keys():
            if name in variables:
                raise TypeError(f"{name} is given twice")
            variables[name] = kwargs[name]
        for index, name in enumerate(names):
            if name not in variables and index < count:
                variables[name] = self._default("__defaults__", self.defaults)[index - count]
            elif name not in variables:
                variables[name] = self._default("__kwdefaults__", self.keyword_defaults)[name]
        for flag, rest in ((inspect.CO_VARARGS, args[count:]), (inspect.CO_VARKEYWORDS, others)):
            if code.co_flags & flag:
                variables[next(starred)] = rest
            elif rest:
                raise TypeError("too many arguments")
        return variables | dict(zip(code.co_freevars, self.cells, strict=True))


def interpret(tracer: Operators, function: types.FunctionType, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    outer = active.function
    if is_models(function):
        active.function = function.__qualname__
    if not is_stock(function):
        tracer.guards.require_identical(f"{tracer.guards.name(function)}.__code__", function.__code__)  # if reloaded
    cells = tuple(Cell(outside=cell) for cell in function.__closure__ or ())
    try:
        result = Function(tracer, function.__code__, function, cells)(*args, **kwargs)
    except Missing:
        active.function = outer
        raise
    active.function = outer
    return result


class Frame:
    """Each method after `generate` is an instruction."""

    def __init__(self, function: Function, variables: dict[str, Any]) -> None:
        self.function, self.tracer, self.variables = function, function.tracer, variables
        self.instructions, self._lines, self._protected = decode(function.code)
        self.stack: list[Any] = []
        self.place = 0

    def run(self) -> tuple[str, Any]:
        """Until the next "yield" or "return", which it gives with the value."""
        outer = active.line
        if is_models(self.function.home):
            active.line = lambda: Line(self.function.code.co_filename, self._lines[self.place - 1])
        try:
            return self._run()
        except (Thrown, Untraceable):
            active.last_line = active.last_line or active.line()
            raise
        finally:
            active.line = outer

    def _run(self) -> tuple[str, Any]:
        while True:
            name, argument = self.instructions[self.place]
            protected = self.place in self._protected
            self.place += 1
            if name == "leave":
                if protected and argument == "yield":  # closing the generator would run the handler
                    refuse("has a try statement")
                return argument, self.stack.pop()
            self.tracer.steps += 1
            if self.tracer.steps > _MOST_INSTRUCTIONS:
                refuse("runs too much Python")
            if protected:
                self._attempt(name, argument)
            else:
                getattr(self, name)(argument)

    def _attempt(self, name: str, argument: Any) -> None:
        """No handler is ever run. So the body of a `try` must succeed now, and leave nothing for later that may not."""
        recording, function = self.tracer.recording, active.function
        outer, recording.closed = recording.closed, True
        try:
            getattr(self, name)(argument)
        except (Exception, Untraceable):
            active.function, active.refusal, active.last_line = function, "", None
            refuse("has a try statement")
        finally:
            recording.closed = outer

    def generate(self) -> Generator[Any, None, Any]:
        while (step := self.run())[0] == "yield":
            yield step[1]
        return step[1]

    def refuse(self, reason: str) -> None:
        refuse(reason)

    def throw(self, count: int) -> None:
        """Only a missing attribute can be caught, by `hasattr` and its like."""
        error = self._take(count)[0] if count else None
        kind = error.kind if type(error) is Raised else real(error)
        raise Missing if kind is AttributeError else Thrown

    def _take(self, count: int) -> list[Any]:
        return [self.stack.pop() for _ in range(count)][::-1]

    def push(self, value: Any) -> None:
        self.stack.append(value)

    def hold(self, value: Any) -> None:
        self.push(self.tracer.held(value))

    def pop(self, _: None) -> None:
        self.stack.pop()

    def copy(self, depth: int) -> None:
        self.push(self.stack[-depth])

    def swap(self, depth: int) -> None:
        self.stack[-1], self.stack[-depth] = self.stack[-depth], self.stack[-1]

    def rotate(self, depth: int) -> None:
        self.stack.insert(len(self.stack) - depth, self.stack.pop())

    def _push_bound(self, value: Any) -> None:
        if value is NULL:
            raise NameError("a variable has no value")
        self.push(value)

    def load(self, name: str) -> None:
        self._push_bound(self.variables.get(name, NULL))

    def take(self, name: str) -> None:
        self.push(self.variables.pop(name, NULL))

    def store(self, name: str) -> None:
        self.variables[name] = self.stack.pop()

    def make_cell(self, name: str) -> None:
        self.variables[name] = Cell(self.variables.get(name, NULL))

    def load_cell(self, name: str) -> None:
        cell, tracer = self.variables[name], self.tracer
        if cell.outside is None:
            self._push_bound(cell.value)
        else:
            self.push(tracer.wrap(cell.outside.cell_contents, f"{tracer.guards.name(cell.outside)}.cell_contents"))

    def store_cell(self, name: str) -> None:
        if self.variables[name].outside is not None:
            refuse("sets a variable of an enclosing function")
        self.variables[name].value = self.stack.pop()

    def load_global(self, name: str) -> None:
        home: Any = self.function.home
        tracer = self.tracer
        if type(home.__globals__) is not dict:
            refuse("has globals that are not in a plain dictionary")
        if name in home.__globals__:
            self.push(tracer.item(home.__globals__, name))
        elif is_stock(home) and callable(home.__builtins__[name]):
            self.hold(home.__builtins__[name])
        else:
            tracer.has(home.__globals__, name)
            self.push(tracer.item(home.__builtins__, name))

    def attribute(self, name: str) -> None:
        self.push(self.tracer.attribute(self.stack.pop(), name))

    def apply(self, call: tuple[Any, int]) -> None:
        self.push(self.tracer.call(call[0], tuple(self._take(call[1])), {}))

    def call(self, layout: tuple[int, int, bool]) -> None:
        """Under the arguments are one or two places: the function, and NULL or a first argument."""
        count, places, named = layout
        names = self.stack.pop() if named else ()
        kwargs = dict(zip(names, self._take(len(names)), strict=True))
        function, *args = [value for value in self._take(count - len(names) + places) if value is not NULL]
        if real(function) is super and not args:
            self.load_cell("__class__")
            first = self.function.code.co_varnames[0]
            (self.load_cell if first in self.function.code.co_cellvars else self.load)(first)
            args = self._take(2)
        self.push(self.tracer.call_value(function, tuple(args), kwargs))

    def call_starred(self, places: int) -> None:
        *under, args, given = self._take(places + 2)
        (function,) = [value for value in under if value is not NULL]
        self.stack += [{}, {} if given is NULL else given]
        self.merge(1)
        self.push(self.tracer.call_value(function, tuple(args), self.stack.pop()))

    def make_function(self, _: None) -> None:
        self.push(Routine(Function(self.tracer, self.stack.pop(), self.function.home), types.FunctionType))

    def set_part(self, flag: int) -> None:
        part = self.stack.pop(-2)
        if flag in _PARTS:
            setattr(self.stack[-1].run, _PARTS[flag], part)

    def jump(self, place: int) -> None:
        self.place = place

    def jump_if(self, place: int) -> None:
        if self.tracer.truth(self.stack.pop()):
            self.place = place

    def jump_unless(self, place: int) -> None:
        if not self.tracer.truth(self.stack.pop()):
            self.place = place

    def _advance(self, end: int) -> StopIteration | None:
        try:
            self.push(next(self.stack[-1]))
        except StopIteration as stop:
            self.place = end
            if not _KEEPS_ITERATOR:
                self.stack.pop()
            return stop
        return None

    def next(self, end: int) -> None:
        if self._advance(end) and _KEEPS_ITERATOR:
            self.push(NULL)

    def send(self, end: int) -> None:
        self.stack.pop()  # None: a generator's own methods are out of reach
        if stop := self._advance(end):
            self.push(stop.value)

    def unpack(self, count: int) -> None:
        self.stack += self.tracer.unpack(self.stack.pop(), count)[::-1]

    def unpack_starred(self, counts: int) -> None:
        items, (after, before) = list(self.stack.pop()), divmod(counts, 256)
        if len(items) < before + after:
            raise ValueError("not enough values to unpack")
        end = len(items) - after
        self.stack += [*items[:before], items[before:end], *items[end:]][::-1]

    def gather(self, count: int) -> None:
        self.push(tuple(self._take(count)))

    def join(self, count: int) -> None:
        self.push(self.tracer.attribute("", "join")(self._take(count)))

    def build_dictionary(self, layout: tuple[int, bool]) -> None:
        count, keys_together = layout
        keys = self.stack.pop() if keys_together else None
        items = self._take(count if keys_together else 2 * count)
        self.push(dict(zip(keys, items, strict=True) if keys else zip(items[::2], items[1::2], strict=True)))

    def append(self, depth: int) -> None:
        self.push((self.stack.pop(),))
        self.extend(depth)

    def extend(self, depth: int) -> None:
        items = self.stack.pop()
        target = self.stack[-depth]
        if type(target) is dict and type(items) not in DICTIONARIES:
            refuse("unpacks something other than a dictionary")
        (target.extend if type(target) is list else target.update)(items)

    def enter(self, depth: int) -> None:
        key, value = self._take(2)
        self.stack[-depth][key] = value

    def merge(self, depth: int) -> None:
        if any(type(name) is not str or name in self.stack[-depth - 1] for name in self.stack[-1]):
            raise TypeError("a keyword is given twice, or is no string")
        self.extend(depth)
