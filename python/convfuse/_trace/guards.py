"""The conditions of a trace, as Python expressions over the call's `args` and `kwargs` and over named objects.

Most are about an object, or about what is found from a dictionary by string keys. The extension checks those.
"""

from __future__ import annotations

import collections
import enum
import re
import sys
from collections.abc import Callable, Sequence
from typing import Any

from convfuse import _native
from convfuse._native import Test
from convfuse._region.code import Names

Compiled = Callable[[tuple[Any, ...], dict[str, Any]], Any]
Path = tuple[Any, tuple[str, ...]]  # an object, and keys

_DICTIONARIES = (dict, collections.OrderedDict)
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


def _decide(test: Test, value: Any, expected: Any) -> bool:
    return bool(same(value, expected) if test is Test.equal else tuple(value) == expected)


def is_given(source: str) -> bool:
    return source.startswith(("args", "kwargs"))


class Guards(Names):
    def __init__(self) -> None:
        super().__init__(same=same)
        self._variables: dict[str, str] = {}  # by the expression that each holds
        self._conditions: dict[str, Topic] = {}
        self._paths: dict[str, Path] = {}  # of some expressions
        self._tests: dict[str, tuple[Any, ...]] = {}  # the extension's form of some conditions
        self._checks: dict[tuple[Topic, ...], Compiled] = {}

    def item(self, mapping: Any, *keys: str) -> str:
        """The expression for what these keys lead to. With none, it is the object's name."""
        source = self.name(mapping) + "".join(f"[{key!r}]" for key in keys)
        inner = mapping
        for key in keys:
            if type(inner) not in _DICTIONARIES or type(key) is not str:
                return source
            inner = inner.get(key)
        self._paths[source] = (mapping, tuple(map(sys.intern, keys)))
        return source

    def entry(self, source: str, container: Any, key: Any) -> str:
        """The expression for an item of the container that `source` gives."""
        if source in self._paths and type(container) in _DICTIONARIES and type(key) is str:
            root, keys = self._paths[source]
            return self.item(root, *keys, key)
        return f"{source}[{self.name(key)}]"

    def gathered(self, sources: Sequence[str]) -> str:
        """The expression for a list of these."""
        entries = [self._paths.get(source) for source in sources]
        self.name(entries)  # the extension holds no references
        others = [f"{source}, " for source in sources if source not in self._paths]
        return f"{self.name(_native.Gatherer(entries).gather)}(({''.join(others)}))"

    def variable(self, expression: str) -> str:
        """A name for its value, which is computed at the start of each function that uses it."""
        return self._variables.setdefault(expression, f"n{len(self._variables)}")

    def require(self, condition: str, topic: Topic = Topic.STATE) -> None:
        given = topic is Topic.STATE and is_given(condition.rpartition("(")[2])
        self._conditions.setdefault(condition, Topic.ARGUMENT if given else topic)

    def _test(self, condition: str, source: str, test: Test, expected: Any = None, topic: Topic = Topic.STATE) -> None:
        if source in self._paths:
            self._tests[condition] = (*self._paths[source], test, expected)
        self.require(condition, topic)

    def require_identical(self, source: str, value: Any) -> None:
        self._test(f"{source} is {self.name(value)}", source, Test.identical, value)

    def require_equal(self, source: str, value: Any, topic: Topic = Topic.STATE) -> None:
        if value is None or type(value) is bool:
            self._test(f"{source} is {value}", source, Test.identical, value, topic)
        else:
            condition = f"({source} is {self.name(value)} or same({source}, {self.name(value)}))"
            self._test(condition, source, Test.equal, value, topic)

    def require_type(self, source: str, kind: type) -> None:
        self._test(f"type({source}) is {self.name(kind)}", source, Test.type, kind)

    def require_attributes(self, value: Any, attributes: dict[str, Any]) -> None:
        self._test(
            f"{self.name(value)}.__dict__ is {self.name(attributes)}", self.item(value), Test.attributes, attributes
        )

    def require_key(self, mapping: Any, keys: tuple[str, ...], present: bool) -> None:
        """That the last of the keys is there, or is not."""
        condition = f"{keys[-1]!r} {'in' if present else 'not in'} {self.item(mapping, *keys[:-1])}"
        self._test(condition, self.item(mapping, *keys), Test.present if present else Test.absent)

    def require_keys(self, source: str, keys: tuple[str, ...]) -> None:
        self._test(f"tuple({source}) == {self.name(keys)}", source, Test.keys, keys)

    def require_empty(self, source: str, value: Any) -> None:
        """That `value`, which `source` gives, stays as empty or as filled as it is."""
        if value or type(value) not in _DICTIONARIES:
            self.require(f"{'' if value else 'not '}{source}")
        else:
            self._test(f"not {source}", source, Test.empty)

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
            wanted = [
                text
                for each in topics
                for text, topic in self._conditions.items()
                if topic is each and each not in ignored
            ]
            entries = [self._tests[text] for text in wanted if text in self._tests]
            rest = [text for text in wanted if text not in self._tests]
            self.name(entries)  # the extension holds no references
            native = [f"{self.name(_native.Conditions(entries).hold)}({self.name(_decide)})"] if entries else []
            return " and ".join(native + rest)

        if ignored not in self._checks:
            body = [f"if not ({about(Topic.ARGUMENT) or True}): return False"]
            later = " and ".join(filter(None, [about(Topic.SIZE), about(Topic.STATE, Topic.NUMBER)]))
            body += self._with_variables([f"return {later or True}"])
            lines = ["try:", *(f"    {line}" for line in body), "except Exception:", "    return False"]
            self._checks[ignored] = self.compile("check", "args, kwargs", lines)
        return self._checks[ignored]
