"""Runs one case in the simulator, and measures it against float64."""

from __future__ import annotations

import copy
import dataclasses
import math
from collections.abc import Sequence
from typing import Any

import convfuse
import torch
from convfuse._bench import accuracy
from convfuse._bench.cases import Case
from convfuse._bench.layers import Layer, build_inputs, build_layer
from torch import Tensor, nn

from gpusim.backend import Call, Setup, simulated
from gpusim.library import Launch

_REFERENCE_ELEMENTS = 1 << 22  # of the convolution's output, computed at once in float64


@dataclasses.dataclass(frozen=True)
class Outcome:
    algorithm: str
    error: float
    bound: float
    launches: list[Launch]
    output: Tensor = dataclasses.field(repr=False)

    @property
    def family(self) -> str:
        return self.algorithm.partition("/")[0]

    @property
    def passed(self) -> bool:
        return self.error <= self.bound


def convolution_shape(case: Case) -> torch.Size:
    """The shape of the convolution's result. Raises what PyTorch raises for an invalid case."""
    with torch.device("meta"):
        return Layer(case).conv(torch.empty(case.x)).shape


def multiplications(case: Case) -> int:
    pixels = (
        math.prod(case.x) // case.in_channels
        if case.transposed
        else convolution_shape(case).numel() // case.out_channels
    )
    return pixels * math.prod(case.kernel) * case.in_channels * case.out_channels // case.groups


def reduced(case: Case, extent: int | None = None) -> Case:
    """The case with its own channels and kernel, on two small samples.

    Each axis keeps its size modulo 4, on which the alignment of rows depends, and stays at least as long as the kernel.
    """
    extents = [extent] * case.rank if extent else {1: [1024], 2: [20, 136], 3: [4, 12, 32]}[case.rank]
    sizes = []
    for size, most, taps, dilation in zip(case.x[-case.rank :], extents, case.kernel, case.dilation, strict=True):
        most = max(most, 1 if case.transposed else dilation * (taps - 1) + 1)
        sizes.append(min(size, most + (size - most) % 4))
    return dataclasses.replace(case, x=(*case.x[: -case.rank], *sizes)).with_batch(2)


def build(case: Case) -> tuple[Layer, list[Tensor]]:
    """The same parameters and inputs each time."""
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        return build_layer(case), build_inputs(case)


def run_layer(layer: nn.Module, inputs: Sequence[Tensor], setup: Setup) -> tuple[Tensor, Call]:
    with torch.no_grad(), simulated(setup) as calls:
        output = convfuse.optimize(layer, strict=True)(*inputs)
    (call,) = calls
    return output, call


def measure(case: Case, call: Call, output: Tensor, exact: Tensor, rounded: Tensor | None = None) -> Outcome:
    """`rounded` is the float64 result of operands rounded to TF32, for a kernel that rounds them."""
    floor = accuracy.EPILOGUE_FLOOR if case.then else 0.0
    bound = accuracy.FP32_BOUND
    if rounded is not None:
        bound = max(accuracy.TF32_BOUND, 2 * accuracy.error(rounded, exact, floor))
    return Outcome(call.algorithm, accuracy.error(output, exact, floor), bound, call.launches, output)


def references(layer: nn.Module, setup: Setup, call: Call) -> list[nn.Module]:
    """The layer in float64, and if the kernel may round to TF32, a second that does so. Changes `layer`."""
    rounds = setup.tf32 and not call.algorithm.startswith("plain")
    return [layer.double(), *([accuracy.with_tf32_operands(layer)] if rounds else [])]


@torch.no_grad()
def simulate(case: Case, *, inputs: Sequence[Tensor] | None = None, **settings: Any) -> Outcome:
    """Runs every block. `settings` are the fields of `Setup`, and `inputs` replace the random ones."""
    setup = Setup(**settings)
    layer, random_inputs = build(case)
    inputs = random_inputs if inputs is None else inputs
    output, call = run_layer(copy.deepcopy(layer), inputs, setup)
    parts = 1 + convolution_shape(case).numel() // _REFERENCE_ELEMENTS if case.batched else 1
    chunks = list(zip(*(x.chunk(parts) for x in inputs), strict=True))
    results = [
        torch.cat([model(*map(Tensor.double, chunk)) for chunk in chunks]) for model in references(layer, setup, call)
    ]
    return measure(case, call, output, *results)
