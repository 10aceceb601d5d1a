"""The programs of one piece of code, for the states of the model that it has been called in.

A trace costs as much as hundreds of small calls. So tracing stops when it does not pay, and is tried again much later.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from convfuse._match.effects import Line
from convfuse._trace.guards import Compiled, Topic
from convfuse._trace.program import Program

Trace = Callable[[tuple[Any, ...], dict[str, Any], bool], Program]  # the last argument lets it predict

_KEPT = 8
_KEPT_SIZES = 6  # programs that differ in nothing but the sizes that they are for
_FREE_TRACES = 16
_CALLS_PER_TRACE = 1000
_FREE_MISSES = 3
_CALLS_PER_MISS = 200

_RESTLESS = Program(lambda args, kwargs: True, None, "something that its forward pass reads keeps changing")


class Programs:
    """Threads share it without a lock: at worst two of them trace the same call."""

    def __init__(self, traces: bool = True) -> None:
        self.traces = traces
        self._programs: tuple[Program, ...] = ()
        self._blankets: tuple[Program, ...] = ()  # refusals for every size, which need no trace to be safe
        self._calls = 0
        self._blankets_until = 0
        # The calls by which the traces and the wrong predictions so far will have been paid for.
        self._traces_paid = 0
        self._misses_paid = 0
        self._predicts = True

    def find(self, args: tuple[Any, ...], kwargs: dict[str, Any], trace: Trace) -> Program:
        self._calls += 1
        for program in self._programs:
            if program.check(args, kwargs):
                return program
        for program in self._blankets:
            if program.check(args, kwargs):
                if self._calls < self._blankets_until:
                    return program
                self._blankets = ()  # the model may have settled on one size by now
                return self._add(args, kwargs, trace)
        if not self.traces or self._traces_paid - self._calls >= _FREE_TRACES * _CALLS_PER_TRACE:
            return _RESTLESS
        checks = [each.guards.check(Topic.SIZE) for each in self._programs if each.run and each.guards]
        if (
            len(checks) >= _KEPT_SIZES
            and len(same := [check for check in checks if check(args, kwargs)]) >= _KEPT_SIZES
        ):
            return self._cover(same[0], "its forward pass takes another course for each size")
        return self._add(args, kwargs, trace)

    def _add(self, args: tuple[Any, ...], kwargs: dict[str, Any], trace: Trace) -> Program:
        self._traces_paid = max(self._traces_paid, self._calls) + _CALLS_PER_TRACE
        program = trace(args, kwargs, self._predicts)
        if program.run is None and program.guards and any(each.reason == program.reason for each in self._programs):
            return self._cover(program.guards.check(Topic.SIZE, Topic.NUMBER), program.reason, program.line)
        self._programs = (program, *self._programs[: _KEPT - 1])
        # A trace that fails its own guards has misread something, or the model has changed under it.
        return program if program.run is None or program.check(args, kwargs) else _RESTLESS

    def _cover(self, check: Compiled, reason: str, line: Line | None = None) -> Program:
        program = Program(check, None, reason, line=line)
        self._blankets = (program, *self._blankets[: _KEPT - 1])
        self._blankets_until = self._calls + 2 * _CALLS_PER_TRACE
        return program

    def missed(self) -> None:
        """A program raised Mispredicted. Its work was lost, so after a few of these nothing is predicted again."""
        self._misses_paid = max(self._misses_paid, self._calls) + _CALLS_PER_MISS
        if self._misses_paid - self._calls > _FREE_MISSES * _CALLS_PER_MISS:
            self._predicts = False
            self._programs = tuple(program for program in self._programs if not program.predicts)
