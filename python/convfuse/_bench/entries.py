"""Reads the values of a case file. An error names the key, its value and the rule."""

from __future__ import annotations

import difflib
import math
from collections.abc import Collection
from typing import Any

from convfuse._files import InputError, brief


def check_keys(entry: dict[str, Any], required: Collection[str], known: Collection[str], prefix: str) -> None:
    for key in entry:
        if key not in known:
            close = difflib.get_close_matches(key[:40].lower(), known, 1)
            hint = f"did you mean {close[0]!r}?" if close else f"the keys are {', '.join(known)}"
            raise InputError(f"unknown key {brief(prefix + key)}; {hint}")
    for key in required:
        if key not in entry:
            raise InputError(f"{prefix}{key} is missing")


def require(condition: object, key: str, value: object, rule: str) -> None:
    if not condition:
        raise InputError(f"{key} is {brief(value)}, but must be {rule}")


def number(value: Any, key: str) -> float:
    require(type(value) in (int, float) and abs(value) < 1e38, key, value, "a finite fp32 number")
    return float(value)


def integer(value: Any, key: str, least: float = -math.inf) -> int:
    require(type(value) is int or (type(value) is float and value.is_integer()), key, value, "a whole number")
    require(value >= least, key, value, f"at least {least}")
    require(abs(value) < 1 << 63, key, value, "less than 2^63 in size")
    return int(value)


def integers(value: Any, key: str, lengths: tuple[int, ...], least: float = -math.inf) -> tuple[int, ...]:
    rule = f"a list of {' or '.join(map(str, lengths))} whole numbers"
    require(isinstance(value, list) and len(value) in lengths, key, value, rule)
    return tuple(integer(item, f"{key}[{index}]", least) for index, item in enumerate(value))


def flag(value: Any, key: str) -> bool:
    require(isinstance(value, bool), key, value, "true or false")
    return bool(value)


def choice(value: Any, key: str, choices: Collection[str]) -> str:
    require(isinstance(value, str) and value in choices, key, value, f"one of {', '.join(choices)}")
    return str(value)


def per_axis(value: Any, key: str, rank: int, least: float = -math.inf) -> tuple[int, ...]:
    """One number for all spatial axes, or a list of one for each."""
    return integers(value, key, (rank,), least) if isinstance(value, list) else (integer(value, key, least),) * rank
