"""Builds a graph of the C++ API, and beside it computes each of its values in float64."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
import torch.nn.functional as F
from convfuse import _native
from convfuse._bench import accuracy
from torch import Tensor

from gpusim import precision

FUNCTIONS = {
    **{name: getattr(F, name) for name in ("relu", "gelu", "silu", "mish", "hardswish", "softplus")},
    **{name: getattr(torch, name) for name in ("sigmoid", "tanh", "sin", "cos", "exp", "log", "sqrt", "abs", "square")},
    **{name: getattr(torch, name) for name in ("add", "subtract", "multiply", "divide", "minimum", "maximum")},
    "leaky_relu": lambda y, slope: torch.where(y > 0, y, y * slope),
    "power": torch.pow,
}
FOLDS = {
    "sum": torch.sum,
    "mean": torch.mean,
    "minimum": torch.amin,
    "maximum": torch.amax,
    "variance": lambda x, axes, keepdim: torch.var(x, axes, correction=0, keepdim=keepdim),
    "log_sum_exp": torch.logsumexp,
}
BORDERS = {"zeros": "constant", "reflect": "reflect", "replicate": "replicate", "circular": "circular"}
LAYOUTS = ("first", "last", "spaced", "odd")


class Value(NamedTuple):
    index: int
    exact: Tensor

    @property
    def shape(self) -> list[int]:
        return list(self.exact.shape)


def laid_out(shape: Sequence[int], layout: str) -> Tensor:
    """Channels first or last, with a gap after each value, or at an odd address."""
    if layout == "last":
        return torch.empty(shape[0], *shape[2:], shape[1]).movedim(-1, 1)
    if layout == "spaced":
        return torch.empty(*shape, 2)[..., 0]
    return torch.empty(math.prod(shape) + (layout == "odd"))[layout == "odd" :].view(*shape)


class Twin:
    """Its inputs are small multiples of a power of two, so that TF32 rounds only what other nodes have made.

    So does a 16-bit type. With `autocast` the factors and the first output have that type, as has every third input
    from the one that the seed picks, and all else is fp32.
    """

    def __init__(self, seed: int = 0, dtype: torch.dtype = torch.float32, autocast: torch.dtype | None = None) -> None:
        self._seed, self._dtype, self._narrowest = seed, dtype, autocast or dtype
        self.graph = _native.Graph()
        self.inputs: list[Tensor | float] = []
        self.outputs: list[Tensor] = []  # to be written
        self.expected: list[Tensor] = []
        self.rounds = False  # whether TF32 or the 16-bit type would change an operand
        self._generator = torch.Generator().manual_seed(seed)

    def given(self, tensor: Tensor, frozen: bool = False) -> Value:
        tensor = precision.cast(tensor, self._dtype if (len(self.inputs) - self._seed) % 3 else self._narrowest)
        self.inputs.append(tensor)
        index = self.graph.input(tensor.shape, tensor.stride(), frozen, precision.native(tensor.dtype))
        return Value(index, tensor.double())

    def random(self, shape: Sequence[int], layout: str = "first", unit: float = 1 / 16) -> Tensor:
        return laid_out(shape, layout).copy_(torch.randint(-24, 25, tuple(shape), generator=self._generator) * unit)

    def input(self, shape: Sequence[int], layout: str = "first") -> Value:
        return self.given(self.random(shape, layout))

    def per_channel(self, like: Value) -> Value:
        return self.input([1, like.shape[1], *[1] * (len(like.shape) - 2)])

    def number(self, value: float) -> Value:
        self.inputs.append(value)
        return Value(self.graph.number(), torch.tensor(value, dtype=torch.float64))

    def constant(self, value: float) -> Value:
        return Value(self.graph.constant(value), torch.tensor(value, dtype=torch.float64))

    def convolve(self, x: Value, channels: int, kernel: int, *, transposed=False, frozen=False, groups=1, **lists):
        """`lists` are numbers for all axes: the stride, the padding, the dilation and the output's padding."""
        rank, sources = len(x.shape) - 2, x.shape[1] // groups
        shape = [x.shape[1], channels // groups] if transposed else [channels, sources]
        unit = 2.0 ** -(4 + round(math.log2(sources * kernel**rank) / 2))
        weight = self.given(self.random([*shape, *[kernel] * rank], unit=unit), frozen)
        self.rounds |= bool(((x.exact * 64).frac() != 0).logical_and(x.exact.isfinite()).any())
        self.rounds |= self._narrowest != torch.float32 and not torch.equal(
            x.exact.to(self._narrowest).double(), x.exact
        )
        function = getattr(F, f"conv{'_transpose' * transposed}{rank}d")
        fields = {name: [value] * rank for name, value in lists.items()}
        fields["factor_type"] = precision.native(self._narrowest)
        index = self.graph.convolve(x.index, weight.index, transposed=transposed, groups=groups, **fields)
        return Value(index, function(x.exact, weight.exact, groups=groups, **lists))

    def apply(self, name: str, *operands: Value) -> Value:
        index = self.graph.apply(getattr(_native.Op, name), *(each.index for each in operands))
        return Value(index, FUNCTIONS[name](*(each.exact for each in operands)))

    def pool(self, x: Value, window: Sequence[int], maximum: bool = True, **more) -> Value:
        names = {"count_padding": "count_include_pad", "divisor": "divisor_override"}
        function = getattr(F, f"{'max' if maximum else 'avg'}_pool{len(window)}d")
        exact = function(x.exact, window, **{names.get(name, name): value for name, value in more.items()})
        return Value(self.graph.pool(x.index, maximum, window, **more), exact)

    def reduce(self, fold: str, x: Value, axes: Sequence[int], groups: int = 1) -> Value:
        index = self.graph.reduce(getattr(_native.Fold, fold), x.index, axes, groups)
        if groups == 1:
            return Value(index, FOLDS[fold](x.exact, axes, keepdim=True))
        each = FOLDS[fold](x.exact.reshape(x.shape[0], groups, -1), [2], keepdim=True)
        return Value(index, each.repeat_interleave(x.shape[1] // groups, 1).view(self.graph.shape(index)))

    def softmax(self, x: Value, axis: int) -> Value:
        return Value(self.graph.softmax(x.index, [axis]), x.exact.softmax(axis))

    def normalize(self, x: Value, axes: Sequence[int], groups: int = 1, epsilon: float = 0.01) -> Value:
        mean, variance = (self.reduce(fold, x, axes, groups) for fold in ("mean", "variance"))
        weight, bias = self.per_channel(x), self.per_channel(x)
        index = self.graph.normalize(x.index, mean.index, variance.index, epsilon, weight.index, bias.index)
        return Value(index, (x.exact - mean.exact) / (variance.exact + epsilon).sqrt() * weight.exact + bias.exact)

    def join(self, *parts: Value) -> Value:
        return Value(self.graph.join([part.index for part in parts]), torch.cat([part.exact for part in parts], 1))

    def slice(self, x: Value, axis: int, first: int, count: int, step: int = 1) -> Value:
        exact = x.exact.index_select(axis, first + step * torch.arange(count))
        return Value(self.graph.slice(x.index, axis, first, count, step), exact)

    def pad(self, x: Value, before: Sequence[int], after: Sequence[int], border: str) -> Value:
        margins = [margin for pair in zip(before[::-1], after[::-1], strict=True) for margin in pair]
        index = self.graph.pad(x.index, before, after, getattr(_native.Border, border))
        return Value(index, F.pad(x.exact, margins, BORDERS[border]))

    def upsample(self, x: Value, factors: Sequence[int]) -> Value:
        exact = x.exact
        for axis, factor in enumerate(factors, 2):
            exact = exact.repeat_interleave(factor, axis)
        return Value(self.graph.upsample(x.index, factors), exact)

    def shuffle(self, x: Value, factors: Sequence[int]) -> Value:
        rank, (batch, _, *sizes) = len(factors), x.shape
        order = [axis for index in range(rank) for axis in (2 + rank + index, 2 + index)]
        exact = x.exact.reshape(batch, -1, *factors, *sizes).permute(0, 1, *order)
        grown = [size * factor for size, factor in zip(sizes, factors, strict=True)]
        return Value(self.graph.shuffle(x.index, factors), exact.reshape(batch, -1, *grown))

    def output(self, value: Value, layout: str = "first") -> None:
        dtype = self._dtype if self.outputs else self._narrowest
        self.outputs.append(precision.cast(laid_out(value.shape, layout), dtype))
        self.expected.append(value.exact.where(value.exact.to(dtype).isfinite(), value.exact.to(dtype)))
        self.graph.output(value.index, self.outputs[-1].stride(), precision.native(dtype))

    def error(self, results: Sequence[Tensor]) -> float:
        pairs = zip(results, self.expected, strict=True)
        return max(accuracy.error(result, exact, accuracy.EPILOGUE_FLOOR) for result, exact in pairs)

    def bound(self, tf32: bool, intermediate: torch.dtype = torch.float32) -> float:
        """A few nodes in a row may each magnify the rounding of an operand."""
        if self._narrowest == torch.float32:
            return 5 * accuracy.TF32_BOUND if tf32 and self.rounds else accuracy.FP32_BOUND
        spacing = torch.finfo(self._narrowest).eps
        return 20 * spacing if self.rounds or intermediate != torch.float32 else spacing / 2 + accuracy.FP32_BOUND
