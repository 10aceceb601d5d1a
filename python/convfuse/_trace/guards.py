"""The conditions of a trace, as Python expressions over the call's `args` and `kwargs` and over named objects."""

from __future__ import annotations

import enum
import re
from collections.abc import Callable
from typing import Any

from convfuse._region.code import Names

Compiled = Callable[[tuple[Any, ...], dict[str, Any]], Any]

_VARIABLE = re.compile(r"\bn\d+\b")


class Topic(enum.IntEnum):
    """What a condition is about. They are checked in this order, so that a call of another kind fails early."""

    ARGUMENT = 0
    SIZE = 1  # or a number among the arguments
    STATE = 2
    NUMBER = 3  # that the model holds


def same(value: Any, constant: Any) -> bool:
    """Equality that tells 1 from 1.0 and from True, and 0.0 from -0.0."""
    kind = type(constant)
    return type(value) is kind and (value == constant if kind is int else repr(value) == repr(constant))


def is_given(source: str) -> bool:
    return source.startswith(("args", "kwargs"))


class Guards(Names):
    def __init__(self) -> None:
        super().__init__(same=same)
        self._variables: dict[str, str] = {}  # by the expression that each holds
        self._conditions: dict[str, Topic] = {}
        self._checks: dict[tuple[Topic, ...], Compiled] = {}

    def variable(self, expression: str) -> str:
        """A name for its value, which is computed at the start of each function that uses it."""
        return self._variables.setdefault(expression, f"n{len(self._variables)}")

    def require(self, condition: str, topic: Topic = Topic.STATE) -> None:
        given = topic is Topic.STATE and is_given(condition.rpartition("(")[2])
        self._conditions.setdefault(condition, Topic.ARGUMENT if given else topic)

    def require_identical(self, source: str, value: Any) -> None:
        self.require(f"{source} is {self.name(value)}")

    def require_equal(self, source: str, value: Any, topic: Topic = Topic.STATE) -> None:
        if value is None or type(value) is bool:
            self.require(f"{source} is {value}", topic)
        else:
            self.require(f"({source} is {self.name(value)} or same({source}, {self.name(value)}))", topic)

    def _with_variables(self, lines: list[str]) -> list[str]:
        needed, first = set(_VARIABLE.findall(" ".join(lines))), []
        for expression, variable in reversed(self._variables.items()):
            if variable in needed:
                needed.update(_VARIABLE.findall(expression))
                first.append(f"{variable} = {expression}")
        return first[::-1] + lines

    def function(self, name: str, lines: list[str]) -> Compiled:
        return self.compile(name, "args, kwargs", self._with_variables(lines))

    def check(self, *ignored: Topic) -> Compiled:
        """A function that says whether every condition holds. One that raises, as for a deleted attribute, does not."""

        def about(*topics: Topic) -> str:
            wanted = [topic for topic in topics if topic not in ignored]
            return " and ".join(text for each in wanted for text, topic in self._conditions.items() if topic is each)

        if ignored not in self._checks:
            body = [f"if not ({about(Topic.ARGUMENT) or True}): return False"]
            body += self._with_variables([f"return {about(Topic.SIZE, Topic.STATE, Topic.NUMBER) or True}"])
            lines = ["try:", *(f"    {line}" for line in body), "except Exception:", "    return False"]
            self._checks[ignored] = self.compile("check", "args, kwargs", lines)
        return self._checks[ignored]
