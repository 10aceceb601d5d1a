"""Writes the type stubs of `convfuse._native` from the built extension: `python python/stubs.py`."""

from __future__ import annotations

from pathlib import Path
from types import ModuleType

from convfuse import _native
from nanobind.stubgen import StubGen

FOLDER = Path(__file__).parent / "convfuse" / "_native"
_HEADER = """\
# Written by python/stubs.py. Do not edit.
# mypy: disable-error-code="type-arg"
# ruff: noqa
# fmt: off
"""


def _stub(module: ModuleType) -> str:
    generator = StubGen(module, include_docstrings=False, quiet=True)
    generator.put(module)
    return _HEADER + generator.get().rstrip() + "\n"


def generate() -> dict[Path, str]:
    inner = {name: value for name, value in vars(_native).items() if isinstance(value, ModuleType)}
    return {FOLDER / f"{name}.pyi": _stub(module) for name, module in {"__init__": _native, **inner}.items()}


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for path, text in generate().items():
        path.write_text(text, encoding="utf-8")
