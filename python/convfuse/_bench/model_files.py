"""Runs a Python file that describes models: one, in KernelBench's form, or several, in a dictionary `MODELS`."""

from __future__ import annotations

import contextlib
import dataclasses
import linecache
import re
import sys
import traceback
import types
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import torch

from convfuse._bench import memory
from convfuse._files import InputError, brief, first_line, printable, read_text
from convfuse._records.manifests import sha256
from convfuse._records.submission import SEED


@dataclasses.dataclass(frozen=True)
class Problem:
    """The functions run the file's code."""

    name: str
    title: str  # what the file calls it
    model: Callable[[], Any]
    inputs: Callable[[], Any]


class ModelFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        text = read_text(path)
        self.digest = sha256(text.encode())
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(SEED)  # for the modules that it builds at once
            self._module = self._run_file(text, "convfuse_problem_" + self.digest[-12:])

    def problems(self) -> list[Problem]:
        module = self._module
        if hasattr(module, "MODELS") and not hasattr(module, "get_inputs"):
            if (
                not isinstance(module.MODELS, dict)
                or not module.MODELS
                or not all(map(callable, module.MODELS.values()))
            ):
                raise InputError(f"{self.path}: MODELS is {brief(module.MODELS)}, but must map names to functions")
            return [_listed(printable(str(name)), build) for name, build in module.MODELS.items()]
        for name in ("Model", "get_init_inputs", "get_inputs"):
            if not callable(getattr(module, name, None)):
                rule = "a problem file has Model, get_init_inputs and get_inputs, or else MODELS"
                raise InputError(f"{self.path}: {name} is missing; {rule}")
        numbered = re.fullmatch(r"(level\d+/\d+)_.*", f"{self.path.resolve().parent.name}/{self.path.stem}")
        name = numbered[1] if numbered else self.path.stem
        return [Problem(name, "Model", lambda: module.Model(*module.get_init_inputs()), module.get_inputs)]

    def _run_file(self, text: str, name: str) -> types.ModuleType:
        module = sys.modules[name] = types.ModuleType(name)
        module.__file__ = str(self.path.resolve())
        linecache.cache[module.__file__] = (len(text), None, text.splitlines(keepends=True), module.__file__)
        if (folder := str(self.path.resolve().parent)) not in sys.path:
            sys.path.append(folder)
        with self.blame():
            exec(compile(text, module.__file__, "exec", dont_inherit=True), vars(module))
        return module

    @contextlib.contextmanager
    def blame(self) -> Iterator[None]:
        """Reports an exception in the user's code by its line in the file."""
        try:
            yield
        except (Exception, SystemExit) as error:
            if memory.ran_out(error):
                raise
            frames = traceback.extract_tb(error.__traceback__)
            lines = [frame.lineno for frame in frames if frame.filename == str(self.path.resolve())]
            if isinstance(error, SyntaxError):
                raise InputError(f"{self.path}: line {error.lineno}: SyntaxError: {error.msg}") from None
            where = f"line {lines[-1]}: " if lines else ""
            raise InputError(f"{self.path}: {where}{type(error).__name__}: {first_line(error)}") from None


def _listed(name: str, build: Callable[[], Any]) -> Problem:
    """`inputs` has the shapes that the last call of `model` learnt."""
    shapes: list[Any] = []

    def model() -> Any:
        built = build()
        if not isinstance(built, (tuple, list)) or len(built) != 2:
            raise TypeError(f"MODELS[{name!r}] must return a module and a list of its inputs' shapes")
        shapes[:] = built[1]
        return built[0]

    return Problem(name, f"MODELS[{name!r}]", model, lambda: [torch.empty(tuple(shape)) for shape in shapes])
