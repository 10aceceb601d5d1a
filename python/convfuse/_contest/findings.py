"""What comparisons with PyTorch have found, kept in this process and in the disk cache.

Each finding is an entry of its own, so processes that share the cache never overwrite each other's. One that cannot be
read is found out again.
"""

from __future__ import annotations

import hashlib
import json
from typing import Any, NamedTuple

from convfuse import _native

_known: dict[str, Any] = {}  # what this process has once seen stays true for it, whatever others write later


class Verdict(NamedTuple):
    """Our fastest kernel beside PyTorch, for one layer at one of a class of sizes."""

    kernel: str
    seconds: float
    pytorch_seconds: float
    size: str  # at which they were timed

    @property
    def won(self) -> bool:
        return self.seconds < self.pytorch_seconds


def _read(subject: str, *kinds: type) -> list[Any] | None:
    if subject not in _known:
        try:
            fields = json.loads(_native.cuda.read_cache(f"finding 1: {subject}"))
        except ValueError:
            return None
        if type(fields) is not list or tuple(map(type, fields)) != kinds:
            return None
        _known[subject] = fields
    return list(_known[subject])


def _write(subject: str, *fields: Any) -> None:
    _known[subject] = fields
    _native.cuda.write_cache(f"finding 1: {subject}", json.dumps(fields))


def digest(description: object) -> str:
    """Stands for a long description in the name of a finding."""
    return hashlib.sha256(repr(description).encode()).hexdigest()


def verdict(layer: str) -> Verdict | None:
    fields = _read(f"verdict on {layer}", str, float, float, str)
    return None if fields is None else Verdict(*fields)


def record_verdict(layer: str, found: Verdict) -> None:
    _write(f"verdict on {layer}", *found)


def is_checked(kernel: str, layer: str) -> bool:
    """Whether this very code has given the right result for the layer."""
    return _read(f"{kernel} is right for {layer}") is not None


def record_check(kernel: str, layer: str) -> None:
    _write(f"{kernel} is right for {layer}")


def fault(kernel: str) -> str:
    """What this code has done wrong, in any layer and at any size; empty if nothing."""
    return "".join(_read(f"fault of {kernel}", str) or ())


def record_fault(kernel: str, text: str) -> None:
    _write(f"fault of {kernel}", text)
