"""Traces a call, and writes both its fused graph and its guards out as Python functions."""

from __future__ import annotations

import functools
import threading
from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch.fx import Node

from convfuse import _internals, _settings
from convfuse._match.effects import HARMLESS, RESULT, Line
from convfuse._region import partition
from convfuse._settings import Settings
from convfuse._trace import fusion
from convfuse._trace.guards import Compiled, Guards
from convfuse._trace.recording import SOURCE, Mispredicted, Recording
from convfuse._trace.tracer import Tracer
from convfuse._trace.values import (
    DICTIONARIES,
    Kind,
    Shape,
    StandIn,
    Thrown,
    Untraceable,
    active,
    is_constant,
    is_named_tuple,
    refuse,
)

Body = Callable[[Tracer, tuple[Any, ...], dict[str, Any]], Any]


class Program(NamedTuple):
    """While `check` passes, `run` does what the traced code would. Without `run`, that code cannot be traced."""

    check: Compiled
    run: Compiled | None
    reason: str = ""
    guards: Guards | None = None  # those of `check`, unless the code raises an exception of its own
    predicts: bool = False  # `run` may raise Mispredicted, and `check` then fails for such arguments
    line: Line | None = None  # where the trace ended, if it has no `run`


def trace(
    module: torch.nn.Module, body: Body, settings: Settings, args: Any, kwargs: dict[str, Any], predicts: bool
) -> Program:
    """`body` makes the call, on the tracer's values for the arguments."""
    if _internals.REFUSAL:
        return Program(lambda args, kwargs: True, None, _internals.REFUSAL)
    recording = Recording(module, predicts)
    tracer, guards, outer = Tracer(recording), recording.guards, vars(active).copy()
    active.tracer, active.function, active.refusal = tracer, f"{type(module).__name__}.forward", ""
    active.line, active.last_line = lambda: None, None
    try:
        guards.require(f"len(args) == {len(args)}")
        guards.require(f"tuple(kwargs) == {tuple(kwargs)!r}" if kwargs else "not kwargs")
        given = tuple(tracer.wrap(value, f"args[{index}]") for index, value in enumerate(args))
        named = {name: tracer.wrap(value, f"kwargs[{name!r}]") for name, value in kwargs.items()}
        recording.graph.output(recording.argument(_result(tracer, body(tracer, given, named), {})))
        if active.refusal:
            raise Untraceable(active.refusal)
        fusion.fuse(recording.graph, settings)
    except Untraceable as refusal:
        return Program(guards.check(), None, str(refusal), guards, line=active.last_line)
    except Thrown:  # the model now raises it for real
        return Program(guards.check(), None, f"{active.function} raises an exception", line=active.last_line)
    except Exception as error:
        return Program(guards.check(), None, f"{active.function} stops the trace with {type(error).__name__}", guards)
    finally:
        tracer.release()
        vars(active).clear()
        vars(active).update(outer)
    lines = partition.lines(recording.graph, settings, guards, _variable)
    program = Program(guards.check(), guards.function("forward", lines), "", guards)
    if not recording.predicted:
        return program
    return _predicting(program, guards.function("signature", [f"return ({', '.join(recording.signature)})"]))


def _predicting(program: Program, signature: Compiled) -> Program:
    missed: set[Any] = set()

    def check(args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool:
        return bool(program.check(args, kwargs)) and not (missed and signature(args, kwargs) in missed)

    def run(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        assert program.run is not None
        rows = getattr(_settings.recorders.get(threading.get_ident()), "rows", [])
        count = len(rows)
        try:
            return program.run(args, kwargs)
        except Mispredicted:
            missed.add(signature(args, kwargs))
            del rows[count:]
            raise

    return program._replace(check=check, run=run, predicts=True)


def _build(kind: type[Any], keys: Any, *items: Any) -> Any:
    if keys is not None:
        return kind(zip(keys, items, strict=True))
    return tuple.__new__(kind, items) if is_named_tuple(kind) else kind(items)


def _result(tracer: Tracer, value: Any, built: dict[int, Any]) -> Any:
    """A symbol or a constant for what the call returns. A container that is in it twice is built once."""
    kind, recording = type(value), tracer.recording
    if kind is StandIn:
        return recording.known(tracer.guards.name(value.real), None, False)
    if kind not in (tuple, list, torch.Size, Shape, *DICTIONARIES) and not is_named_tuple(kind):
        return value
    if id(value) in tracer.sources and not isinstance(value, tuple):
        refuse(f"returns a {kind.__name__} that it did not make")
    if id(value) not in built:
        keys = tracer.pin(tuple(value)) if kind in DICTIONARIES else None
        if not is_constant(keys):
            refuse("returns a dictionary whose keys are not constants")
        build = functools.partial(_build, torch.Size if kind is Shape else kind, keys)
        items = tuple(_result(tracer, item, built) for item in (value if keys is None else value.values()))
        built[id(value)] = recording.call(build, items, {}, Kind.UNKNOWN, HARMLESS, RESULT)
    return built[id(value)]


def _variable(node: Node) -> str:
    return str(node.meta[SOURCE] if node.op == "get_attr" else node.name)
