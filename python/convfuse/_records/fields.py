"""Typed access to a parsed file, with errors that name the file and the path to the field."""

from __future__ import annotations

import dataclasses
import decimal
import re
from typing import Any, NoReturn

from convfuse._files import InputError, brief, printable, shortened

MAX_ITEMS = 10_000  # in a list, apart from samples
MAX_NUMBER = 1e30

_DURATION = re.compile(r"(\d{1,18}(?:\.\d{1,18})?)\s?(ns|us|µs|ms|s)")
_NANOSECONDS = {"ns": 1, "us": 10**3, "µs": 10**3, "ms": 10**6, "s": 10**9}
_LARGEST = 2**53  # JSON's exact integers


@dataclasses.dataclass(frozen=True)
class Field:
    """A value and where it stands. An absent field has the value None and is false, as are the fields below it."""

    value: Any
    source: str
    path: str = ""

    def __bool__(self) -> bool:
        return self.value is not None

    def __getitem__(self, key: str) -> Field:
        value = self.mapping().get(key) if self else None
        return Field(value, self.source, f"{self.path}.{printable(key)[:80]}".lstrip("."))

    def fail(self, problem: str) -> NoReturn:
        raise InputError(f"{self.source}: {self.path or 'the content'} {problem}")

    def require(self, condition: object, rule: str) -> None:
        if not self:
            self.fail("is missing; the file may be truncated")
        if not condition:
            self.fail(f"is {brief(self.value)}, but must be {rule}")

    def mapping(self) -> dict[str, Any]:
        self.require(isinstance(self.value, dict), "a mapping")
        value: dict[str, Any] = self.value
        return value

    def entries(self) -> list[Field]:
        """The items of a list; none if the field is absent."""
        if not self:
            return []
        self.require(isinstance(self.value, list), "a list")
        if len(self.value) > MAX_ITEMS:
            self.fail(f"has more items than the limit of {MAX_ITEMS:,}")
        return [self._item(index) for index in range(len(self.value))]

    def text(self, default: str | None = None) -> str:
        """Text that is safe to print: control characters are spelled out."""
        if not self and default is not None:
            return default
        self.require(isinstance(self.value, str), "text")
        return printable(self.value)

    def label(self) -> str:
        """Text for a table or a heading, no longer than KernelIndex allows a title to be; empty if absent."""
        return shortened(self.text(""), 200)

    def integers(self) -> list[int]:
        """A list of whole numbers, of any length."""
        self.require(isinstance(self.value, list), "a list")
        return [
            item if type(item) is int and 0 <= item < _LARGEST else self._item(index).integer()
            for index, item in enumerate(self.value)
        ]

    def _item(self, index: int) -> Field:
        return Field(self.value[index], self.source, f"{self.path}[{index}]")

    def number(self) -> float:
        self.require(type(self.value) in (int, float) and 0 <= self.value < MAX_NUMBER, "a finite number, 0 or more")
        return float(self.value)

    def integer(self, least: int = 0) -> int:
        whole = type(self.value) in (int, float) and least <= self.value < _LARGEST and self.value % 1 == 0
        self.require(whole, f"a whole number from {least} to 2^53")
        return int(self.value)

    def nanoseconds(self) -> int:
        """A duration, given as whole nanoseconds or as text such as '1.5 ms'."""
        if not isinstance(self.value, str):
            return self.integer()
        match = _DURATION.fullmatch(self.value)
        count = decimal.Decimal(match[1]) * _NANOSECONDS[match[2]] if match else _LARGEST
        self.require(count < _LARGEST and count % 1 == 0, "whole nanoseconds, such as 1500000 or '1.5 ms'")
        return int(count)
