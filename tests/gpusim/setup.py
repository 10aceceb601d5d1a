"""How something is to run in the simulator, and the record of a run."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Sequence
from typing import NamedTuple

import numpy
import torch
from convfuse import _native

from gpusim import library, precision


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
    dtype: torch.dtype = torch.float32  # of the model and its inputs
    autocast: torch.dtype | None = None
    intermediate: torch.dtype = torch.float32  # what a graph may store between its kernels
    spills: bool = False  # also asks ptxas about each kernel
    counting: bool = False  # only the counters matter, so a kernel may read what a skipped block would have written

    @property
    def narrowest(self) -> torch.dtype:
        return self.autocast or self.dtype

    def casting(self) -> contextlib.AbstractContextManager[object]:
        return torch.autocast("cpu", self.autocast) if self.autocast else contextlib.nullcontext()

    def session(self, *tensors: library.Tensors) -> contextlib.AbstractContextManager[library.Session]:
        return library.session(*tensors, seed=self.seed, blocks=self.blocks, lenient=self.counting)

    def options(self) -> _native.Options:
        choices = {"allow_tf32": self.tf32, "prepacked": self.frozen, "algorithm": self.algorithm}
        return _native.Options(
            device=_native.Device.cuda, intermediate_type=precision.native(self.intermediate), **choices
        )


def uses_tensor_cores(algorithm: str) -> bool:
    return algorithm.startswith(("mma", "wgmma"))


class Call(NamedTuple):
    """One run of one plan."""

    algorithm: str  # in a graph, that of its first convolution on tensor cores, or else of its first
    launches: list[library.Launch]
    codes: list[_native.cuda.Code]
    written: numpy.ndarray | None = None  # of a site: a flag for each element of the output, in the order of memory
    legs: Sequence[str] = ()
    sources: Sequence[str] = ()  # of a site: the code of each launch
    complaints: Sequence[str] = ()  # of ptxas, if it was asked
