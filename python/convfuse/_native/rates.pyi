# Written by python/stubs.py. Do not edit.
# mypy: disable-error-code="type-arg"
# ruff: noqa
# fmt: off
import enum

import convfuse._native


HEADING: str = 'convfuse-rates'

FORMAT: int = 1

class Source(enum.Enum):
    fitted = 0

    counted = 1

    published = 2

    assumed = 3

    policy = 4

class Rate:
    @property
    def name(self) -> str: ...

    @property
    def source(self) -> Source: ...

    @property
    def value(self) -> float: ...

    @value.setter
    def value(self, arg: float, /) -> None: ...

def table(device: convfuse._native.Device) -> list[Rate]: ...

class Caches:
    @property
    def core_bytes(self) -> int: ...

    def shared_bytes(self, threads: int) -> int: ...

def read_caches(folder: str) -> Caches: ...
