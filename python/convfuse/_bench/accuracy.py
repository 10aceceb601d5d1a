"""The numerical contract as a measurement: |y - exact| <= bound * (|exact| + rms(exact)), element by element."""

from __future__ import annotations

import copy
import dataclasses
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from convfuse import _internals

FP32_BOUND = 1e-4
TF32_BOUND = 4e-3
# The contract is about the convolution, whose values the case builder keeps near 1. A mean or a clamp after it can
# leave results far smaller than the error that they inherit, so their scale counts as at least this.
EPILOGUE_FLOOR = 0.02

_CHUNK = 1 << 18  # elements compared at once, so that a check of gigabytes stays in the cache
_GPU_CHUNK = 1 << 24  # each piece costs a GPU a wait for the host


def tensors(output: Any) -> list[Tensor]:
    """The tensors of a model's output, however they are nested."""
    if isinstance(output, Tensor):
        return [output]
    if isinstance(output, Mapping):
        output = list(output.values())
    elif hasattr(output, "__dict__") and not callable(output):
        output = [value for value in vars(output).values() if isinstance(value, (Tensor, list, tuple))]
    return [leaf for item in output for leaf in tensors(item)] if isinstance(output, (list, tuple)) else []


def _chunks(first: Tensor, *others: Tensor) -> Iterator[list[Tensor]]:
    """Matching pieces in float64, cut so that `first` is read in the order of its memory."""
    if first.numel() <= (_GPU_CHUNK if first.is_cuda else _CHUNK):
        yield [values.detach().to(first.device, torch.float64) for values in (first, *others)]
        return
    axis = max((axis for axis, size in enumerate(first.shape) if size > 1), key=first.stride)
    for halves in zip(*(values.chunk(2, axis) for values in (first, *others)), strict=True):
        yield from _chunks(*halves)


def error(result: Tensor, exact: Tensor, floor: float = 0.0) -> float:
    """The least bound that `result` meets. Infinite for a wrong shape, or a NaN or infinity in a wrong place."""
    if result.shape != exact.shape:
        return math.inf
    if exact.numel() == 0:
        return 0.0
    energy = sum(float(chunk.nan_to_num(0, 0, 0).square_().sum()) for (chunk,) in _chunks(exact))
    typical = math.sqrt(energy / exact.numel()) + floor
    worst = 0.0
    for got, wanted in _chunks(result, exact):
        ratios = (got - wanted).abs_().div_(wanted.abs().add_(typical))
        if not math.isfinite(largest := float(ratios.max())):
            same = (got == wanted) | (got.isnan() & wanted.isnan())
            largest = float(ratios.nan_to_num_(math.inf, math.inf).masked_fill_(same, 0).max())
        worst = max(worst, largest)
    return worst


def norm_of_difference(result: Tensor, exact: Tensor) -> float:
    return math.sqrt(sum(float((got - wanted).square_().sum()) for got, wanted in _chunks(result, exact)))


def round_to_tf32(values: Tensor) -> Tensor:
    """Rounds to 10 bits of fraction, to nearest with ties to even, and keeps the dtype."""
    fraction, exponent = torch.frexp(values)
    return torch.ldexp(torch.round(fraction * 2048) / 2048, exponent)


def with_tf32_operands(model: nn.Module) -> nn.Module:
    """A copy whose convolutions round their input and weights as tensor cores would, and nothing else."""
    rounded = copy.deepcopy(model)
    for module in rounded.modules():
        if isinstance(module, _internals.CONVOLUTION_MODULES):
            module.weight.data = round_to_tf32(module.weight.data)
            module.register_forward_pre_hook(lambda _, inputs: (round_to_tf32(inputs[0]), *inputs[1:]))
    return rounded


@dataclasses.dataclass(frozen=True)
class Reference:
    """A stock model's output, and how far from it the contract lets a result lie."""

    outputs: list[Tensor]
    floor: float
    bound: float = FP32_BOUND

    @classmethod
    @torch.no_grad()
    def of(
        cls, model: nn.Module, inputs: Sequence[Any], *, tf32: bool = False, floor: float = 0.0, exact: bool = True
    ) -> Reference:
        """Runs a copy of `model` in float64, or in its own precision if not `exact`.

        With `tf32` the bound is TF32_BOUND, or twice the error that rounding the operands causes, if that is more.
        """
        model = copy.deepcopy(model)
        if exact:
            model.double()
            inputs = [x.double() if isinstance(x, Tensor) and x.is_floating_point() else x for x in inputs]
        rounded = with_tf32_operands(model) if tf32 else None
        reference = cls(tensors(call_seeded(model, inputs)), floor)
        if rounded is None:
            return reference
        return reference.widened(max(TF32_BOUND, 2 * reference.error(call_seeded(rounded, inputs))))

    def widened(self, bound: float) -> Reference:
        return dataclasses.replace(self, bound=max(self.bound, bound))

    def error(self, output: Any) -> float:
        results = tensors(output)
        if len(results) != len(self.outputs):
            return math.inf
        return max((error(*pair, self.floor) for pair in zip(results, self.outputs, strict=True)), default=0.0)


def call_seeded(model: Any, inputs: Sequence[Any]) -> Any:
    """Calls the model from a fixed random state, so that dropout draws the same numbers each time."""
    with torch.random.fork_rng(devices={x.device for x in tensors(list(inputs)) if x.is_cuda}):
        torch.manual_seed(0)
        return model(*inputs)
