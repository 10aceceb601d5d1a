"""Runs one case in the simulator, and measures it against float64."""

from __future__ import annotations

import copy
import dataclasses
import math
from collections.abc import Callable, Sequence
from typing import Any

import convfuse
import torch
from convfuse import _native
from convfuse._bench import accuracy, shapes
from convfuse._bench.cases import Case
from convfuse._bench.layers import Layer, build_inputs, build_layer
from convfuse._bench.steps import WITH_VALUE
from convfuse._vocabulary.operations import ACTIVATIONS, FUNCTIONS
from torch import Tensor, nn

from gpusim import precision
from gpusim.backend import simulated
from gpusim.library import Launch
from gpusim.setup import Call, Setup, uses_tensor_cores

_REFERENCE_ELEMENTS = 1 << 19  # of the convolution's output, computed at once in float64


@dataclasses.dataclass(frozen=True)
class Outcome:
    algorithm: str
    error: float
    bound: float
    launches: list[Launch]
    codes: list[_native.cuda.Code] = dataclasses.field(repr=False)
    output: Tensor = dataclasses.field(repr=False)
    complaints: Sequence[str] = ()

    @property
    def family(self) -> str:
        return self.algorithm.partition("/")[0]

    @property
    def passed(self) -> bool:
        return self.error <= self.bound


def convolution_shape(case: Case) -> torch.Size:
    """The shape of the convolution's result, for a valid case."""
    return torch.Size(shapes.after(shapes.convolution_of(case))[0])


def multiplications(case: Case) -> int:
    case = shapes.convolution_of(case)
    grid = case.x if case.transposed else convolution_shape(case)
    pixels = math.prod((*grid[: -case.rank - 1], *grid[-case.rank :]))
    return pixels * math.prod(case.kernel) * case.in_channels * case.out_channels // max(case.groups, 1)


def reduced(case: Case, extent: int | None = None) -> Case:
    """The case with its own channels and kernel, on two small samples.

    Each axis keeps its size modulo 4, on which the alignment of rows depends, and stays at least as long as the kernel.
    """
    extents = [extent] * case.rank if extent else {1: [1024], 2: [20, 136], 3: [4, 12, 32]}[case.rank]
    sizes = []
    for size, most, taps, dilation in zip(case.x[-case.rank :], extents, case.kernel, case.dilation, strict=True):
        most = max(most, 1 if case.transposed else dilation * (taps - 1) + 1)
        sizes.append(min(size, most + (size - most) % 4))
    small = dataclasses.replace(case, x=(*case.x[: -case.rank], *sizes)).with_batch(2)
    try:
        shapes.after(small)
    except ValueError:  # a slice or a pool needs the whole image
        return case.with_batch(2)
    return small


def in_layout(case: Case, layout: str | None) -> Case:
    if layout is None or case.rank == 1 or not case.batched:
        return case
    return dataclasses.replace(case, layout=layout if layout == "channels_last" else None)


def is_pointwise(case: Case) -> bool:
    """Whether each output depends on one value of the convolution only, so that one block can finish it."""
    pointwise = (*WITH_VALUE, *FUNCTIONS, *ACTIVATIONS, "residual", "batch_norm")
    return not case.before and all(step.op in pointwise and not step.training for step in case.then)


def build(
    case: Case, make_inputs: Callable[[Case], list[Tensor]] = build_inputs, dtype: torch.dtype = torch.float32
) -> tuple[Layer, list[Tensor]]:
    """The same parameters and inputs each time."""
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        return build_layer(case).to(dtype), [precision.cast(x, dtype) for x in make_inputs(case)]


def run_layer(layer: nn.Module, inputs: Sequence[Tensor], setup: Setup) -> tuple[Tensor, Call]:
    with torch.no_grad(), setup.casting(), simulated(setup) as calls:
        output = convfuse.optimize(copy.deepcopy(layer), strict=True)(*inputs)
    (call,) = calls
    return output, call


def measure(
    case: Case, setup: Setup, call: Call, output: Tensor, layer: nn.Module, evaluate: Callable[[nn.Module], Tensor]
) -> Outcome:
    """`evaluate` computes what `output` should be, with the float64 form of `layer` that it is given."""
    floor = accuracy.EPILOGUE_FLOOR if case.then or case.before else 0.0
    exact = evaluate(layer.double())
    error, bound = accuracy.error(output, exact, floor), accuracy.FP32_BOUND
    if setup.narrowest != torch.float32:
        spacing = torch.finfo(setup.narrowest).eps
        bound += spacing / 2  # one rounding of the result
        # Rounded factors, or a convolution's output that is stored for a later kernel, may cost twice their own error.
        if error > bound and (setup.autocast or not is_pointwise(case)):
            rounded = evaluate(precision.with_rounded_convolutions(layer, setup.narrowest))
            bound = spacing + 2 * accuracy.error(rounded, exact, floor)
    elif setup.tf32 and uses_tensor_cores(call.algorithm):
        bound = accuracy.TF32_BOUND
        if error > bound:  # the contract then allows twice what rounding the operands causes by itself
            bound = max(bound, 2 * accuracy.error(evaluate(accuracy.with_tf32_operands(layer)), exact, floor))
    return Outcome(call.algorithm, error, bound, call.launches, call.codes, output, call.complaints)


@torch.no_grad()
def simulate(case: Case, *, inputs: Sequence[Tensor] | None = None, **settings: Any) -> Outcome:
    """Runs every block. `settings` are the fields of `Setup`, and `inputs` replace the random ones."""
    setup = Setup(**settings)
    layer, random_inputs = build(case, dtype=setup.dtype)
    inputs = random_inputs if inputs is None else [precision.cast(x, setup.dtype) for x in inputs]
    output, call = run_layer(layer, inputs, setup)
    apart = case.batched and not any(step.training for step in (*case.before, *case.then))
    parts = 1 + convolution_shape(case).numel() // _REFERENCE_ELEMENTS if apart else 1

    def evaluate(model: nn.Module) -> Tensor:
        chunks = zip(*(x.chunk(parts) for x in inputs), strict=True)
        results = [model(*map(Tensor.double, chunk)) for chunk in chunks]
        return torch.cat(results) if case.batched else results[0]

    return measure(case, setup, call, output, layer, evaluate)
