"""Runs the models of a Python file in the simulator, at a size that it can manage, and random graphs likewise."""

from __future__ import annotations

import copy
import dataclasses
import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import convfuse
import torch
from convfuse._bench import accuracy, layers
from convfuse._bench.model_files import ModelFile, Problem
from torch import Tensor, nn

from gpusim.backend import simulated
from gpusim.graphs import run_graph
from gpusim.random_graphs import random_graph
from gpusim.setup import Call, Setup, uses_tensor_cores

Shapes = list[tuple[int, ...]]

_EXTENTS = {1: 300, 2: 20, 3: 8}  # by the number of spatial axes


class Result(NamedTuple):
    error: float
    bound: float
    calls: list[Call]
    outputs: list[Tensor]
    size: str
    left: Sequence[str] = ()  # the operations next to a convolution that ran in PyTorch


@dataclasses.dataclass(frozen=True)
class Model:
    name: str
    problem: Problem
    evaluate: bool

    def build(self) -> tuple[nn.Module, Shapes]:
        """The same each time, with the shapes of its inputs at full size."""
        torch.manual_seed(0)
        module = self.problem.model()
        layers.randomize_default_norms(module)
        with torch.device("meta"):
            shapes = [tuple(x.shape) for x in self.problem.inputs()]
        return module.eval() if self.evaluate else module, shapes

    @torch.no_grad()
    def simulate(self, setup: Setup, whole: bool = False, extent: int | None = None) -> Result:
        """Running averages count among the results."""
        module, shapes = self.build()
        shapes = shapes if whole else shrunk(module, shapes, extent)
        module, inputs = module.to(setup.dtype), [layers.fill_signed(torch.empty(s)).to(setup.dtype) for s in shapes]
        narrow, whole_model = setup.narrowest != torch.float32, _WithBuffers(module)
        reference = accuracy.Reference.of(
            whole_model, inputs, tf32=setup.tf32 and not narrow, floor=accuracy.EPILOGUE_FLOOR
        )
        if narrow:  # one rounding, and twice the stock model's error
            with setup.casting():
                stock = reference.error(copy.deepcopy(whole_model)(*inputs))
            reference = reference.widened(torch.finfo(setup.narrowest).eps + 2 * stock)
        fast = convfuse.optimize(module, strict=True, frozen=setup.frozen)
        with setup.casting():
            left = [name for row in convfuse.explain(fast, *inputs).rows for name in row.left]
            with simulated(setup) as calls:
                results = _WithBuffers(fast)(*inputs)
        return Result(reference.error(results), reference.bound, calls, results, _size(shapes[0]), left)


def read_models(path: str, evaluate: bool) -> list[Model]:
    return [Model(problem.name, problem, evaluate) for problem in ModelFile(Path(path)).problems()]


def shrunk(module: nn.Module, shapes: Shapes, extent: int | None = None) -> Shapes:
    """Two samples, and each spatial axis halved for as long as it is above the extent and the model takes that."""
    sketch = copy.deepcopy(module).to("meta")

    def takes(trial: Shapes) -> bool:
        try:
            with torch.no_grad():
                return all(x.numel() for x in accuracy.tensors(sketch(*(torch.empty(s, device="meta") for s in trial))))
        except (RuntimeError, ValueError):
            return False

    rank, batch = len(shapes[0]) - 2, shapes[0][0]
    if takes(trial := [(min(batch, 2), *shape[1:]) if shape[:1] == (batch,) else shape for shape in shapes]):
        shapes = trial
    for axis in range(2, 2 + rank):
        while shapes[0][axis] > (extent or _EXTENTS[rank]):
            trial = [
                tuple(math.ceil(size / 2) if at == axis else size for at, size in enumerate(shape)) for shape in shapes
            ]
            if not takes(trial):
                break
            shapes = trial
    return shapes


def simulate_random(seed: int, setup: Setup) -> Result:
    """Every other graph in 16 bits may also keep values in them between its kernels."""
    twin = random_graph(seed, setup.dtype, setup.autocast)
    setup = dataclasses.replace(setup, intermediate=setup.narrowest if seed % 2 else torch.float32)
    call = run_graph(twin.graph, twin.inputs, twin.outputs, setup)
    bound = twin.bound(setup.tf32 and uses_tensor_cores(call.algorithm), setup.intermediate)
    return Result(twin.error(twin.outputs), bound, [call], twin.outputs, _size(twin.inputs[0].shape))


def _size(shape: Sequence[int]) -> str:
    return "x".join(map(str, shape))


class _WithBuffers(nn.Module):
    def __init__(self, module: nn.Module) -> None:
        super().__init__()
        self.module = module

    def forward(self, *inputs: Tensor) -> list[Tensor]:
        return [*accuracy.tensors(self.module(*inputs)), *self.module.buffers()]
