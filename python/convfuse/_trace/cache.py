"""The programs of one piece of code, for the states of the model that it has been called in."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from convfuse._trace.program import Program

_KEPT = 8
# A trace costs as much as hundreds of small calls, so a model that differs in every call stops being traced.
_FREE_TRACES = 32
_CALLS_PER_TRACE = 100

_RESTLESS = Program(lambda args, kwargs: True, None, "something that its forward pass reads changes in every call")


class Programs:
    """Threads share it without a lock: at worst two of them trace the same call."""

    def __init__(self, traces: bool = True) -> None:
        self.traces = traces
        self._programs: tuple[Program, ...] = ()
        self._credit = _FREE_TRACES * _CALLS_PER_TRACE

    def find(self, args: tuple[Any, ...], kwargs: dict[str, Any], trace: Callable[[Any, Any], Program]) -> Program:
        self._credit += 1
        for program in self._programs:
            if program.check(args, kwargs):
                return program
        if self._credit < _CALLS_PER_TRACE or not self.traces:
            return _RESTLESS
        self._credit = min(self._credit, _FREE_TRACES * _CALLS_PER_TRACE) - _CALLS_PER_TRACE
        program = trace(args, kwargs)
        self._programs = (program, *self._programs[: _KEPT - 1])
        # A trace that fails its own guards has misread something, or the model has changed under it.
        return program if program.run is None or program.check(args, kwargs) else _RESTLESS
