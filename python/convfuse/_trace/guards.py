"""The conditions of a trace, as Python expressions over the call's `args` and `kwargs` and over named objects."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

Compiled = Callable[[tuple[Any, ...], dict[str, Any]], Any]


def same(value: Any, constant: Any) -> bool:
    """Equality that tells 1 from 1.0 and from True, and 0.0 from -0.0."""
    return type(value) is type(constant) and repr(value) == repr(constant)


class Guards:
    def __init__(self) -> None:
        self._namespace: dict[str, Any] = {"same": same}
        self._names: dict[int, str] = {}
        self._conditions: dict[str, None] = {}

    def name(self, value: Any) -> str:
        """What generated code calls this object."""
        if id(value) not in self._names:
            self._names[id(value)] = f"c{len(self._names)}"
            self._namespace[self._names[id(value)]] = value
        return self._names[id(value)]

    def require(self, condition: str) -> None:
        self._conditions[condition] = None

    def require_identical(self, source: str, value: Any) -> None:
        self.require(f"{source} is {self.name(value)}")

    def require_equal(self, source: str, value: Any) -> None:
        if value is None or type(value) is bool:
            self.require(f"{source} is {value}")
        else:
            self.require(f"({source} is {self.name(value)} or same({source}, {self.name(value)}))")

    def function(self, name: str, lines: list[str]) -> Compiled:
        source = f"def {name}(args, kwargs):\n" + "".join(f"    {line}\n" for line in lines)
        defined: dict[str, Compiled] = {}
        exec(compile(source, "<convfuse>", "exec"), self._namespace, defined)
        return defined[name]

    def check(self) -> Compiled:
        """A function that says whether every condition holds. One that raises, as for a deleted attribute, does not."""
        conditions = " and ".join(self._conditions) or "True"
        return self.function("check", ["try:", f"    return {conditions}", "except Exception:", "    return False"])
