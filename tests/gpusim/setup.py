"""How something is to run in the simulator, and the record of a run."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from typing import NamedTuple

import numpy
from convfuse import _native

from gpusim import library


@dataclasses.dataclass(frozen=True)
class Setup:
    arch: str = "sm_80"
    tf32: bool = True
    algorithm: str = ""  # a family or a candidate; empty leaves it to the planner
    seed: int = 0
    # With only a few, persistent blocks go round their loops even on a small problem. None is the real GPU's number.
    multiprocessors: int | None = 3
    frozen: bool = False
    blocks: library.Blocks = None

    def options(self) -> _native.Options:
        choices = {"allow_tf32": self.tf32, "prepacked": self.frozen, "algorithm": self.algorithm}
        return _native.Options(device=_native.Device.cuda, **choices)


class Call(NamedTuple):
    """One run of one plan."""

    algorithm: str  # in a graph, that of its first convolution on tensor cores, or else of its first
    launches: list[library.Launch]
    codes: list[_native.cuda.Code]
    written: numpy.ndarray | None = None  # of a site: a flag for each element of the output, in the order of memory
    legs: Sequence[str] = ()
