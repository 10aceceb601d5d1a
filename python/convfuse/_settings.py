"""The user's switches, and the process-wide state that tests, the benchmark and `explain` set."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any, NamedTuple


class Settings(NamedTuple):
    frozen: bool = False
    strict: bool = False
    direct_only: bool = False


# The algorithm and instruction set of every plan; an empty name leaves the choice to the planner.
choice = ("", "")
# For each thread inside `explain`, by its id, the recorder that wants to hear of every convolution.
recorders: dict[int, Any] = {}


@contextlib.contextmanager
def forced(algorithm: str | None = None, instruction_set: str | None = None) -> Iterator[None]:
    """Restricts the planner, in every thread. Plans made outside stay cached, and a name that does not apply raises."""
    global choice
    before = choice
    choice = (algorithm or before[0], instruction_set or before[1])
    try:
        yield
    finally:
        choice = before
