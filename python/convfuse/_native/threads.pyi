# Written by python/stubs.py. Do not edit.
# mypy: disable-error-code="type-arg"
# ruff: noqa
# fmt: off
from collections.abc import Callable


class Region:
    @property
    def before(self) -> float: ...

    @property
    def workers(self) -> int: ...

    @property
    def units(self) -> list[float]: ...

    @property
    def span(self) -> float: ...

class Times:
    @property
    def regions(self) -> list[Region]: ...

    @property
    def after(self) -> float: ...

    def keep_least(self, other: Times) -> None: ...

def rehearse(call: Callable) -> Times: ...
