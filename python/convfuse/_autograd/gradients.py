"""A site as a node of PyTorch's autograd graph. The forward pass stays fused, and keeps no intermediate value.

`needs` says what the backward pass reads, `keeping` keeps it, and `backward` computes with it.
"""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Callable, Sequence
from typing import Any, Protocol

import torch
from torch import Tensor

from convfuse import _internals, _settings
from convfuse._autograd import keeping, needs, weights
from convfuse._autograd.backward import BackwardPass
from convfuse._autograd.derivatives import Site
from convfuse._autograd.keeping import Keeping
from convfuse._launch import layout
from convfuse._vocabulary import steps
from convfuse._vocabulary.convolution import Convolution
from convfuse._vocabulary.steps import Step

_KEPT = 64
_autocast = _internals.may_autocast
_REQUIRES_GRAD, _FALSE = itertools.repeat("requires_grad"), itertools.repeat(False)


class Launch(Protocol):
    strides: tuple[int, ...]  # of its result

    def __call__(self, values: Sequence[Any], addresses: list[Any]) -> Tensor: ...


class Recipe:
    """How a site keeps its values. Threads share it without a lock: at worst two of them make the same decision."""

    def __init__(self, convolution: Convolution, chain: tuple[Step, ...]) -> None:
        self.ways: dict[tuple[Any, ...], Keeping | _TwoLaunches] = {}  # by launch and wanted gradients
        self._convolution, self._chain = convolution, chain
        self._copies_all = False

    def keeping(self, values: Sequence[Any], traced: bool) -> Keeping:
        return Keeping(self._convolution, self._chain, values, traced, self._copies_all)

    def copy_all(self) -> None:
        """For a site whose inputs have been seen to change behind PyTorch's back."""
        self._copies_all = True
        self.ways.clear()


class _TwoLaunches:
    """Runs the convolution alone, and then the steps behind a convolution that multiplies each channel by one."""

    def __init__(self, site: Site, input: Tensor, weight: Tensor) -> None:
        convolution, rank = site.convolution, site.convolution.rank
        channels = convolution.output_shape(input.shape, weight.shape)[-rank - 1]
        ones, zeros = (1,) * rank, (0,) * rank
        self.first = site.variant(convolution)
        self.second = site.variant(Convolution(False, ones, zeros, ones, zeros, channels), site.steps)
        self.ones = weight.new_ones(channels, 1, *ones)

    def __call__(self, values: Sequence[Any]) -> Any:
        return self.second(self.first(*values[:3]), self.ones, None, *values[3:])


def with_strides(result: Tensor, strides: tuple[int, ...]) -> Tensor:
    return result if result.stride() == strides else result.new_empty_strided(result.shape, strides).copy_(result)


def _choose(site: Site, values: Sequence[Any], traced: bool) -> Keeping | _TwoLaunches:
    way: Keeping = site.recipe.keeping(values, traced)
    if values[0].dtype is not torch.float32:  # a second launch would round twice
        return way
    if way.needs.replayed and not _settings.choice[0] and keeping.output_is_cheaper(site.convolution, *values[:2]):
        return _TwoLaunches(site, *values[:2])
    return way


def track(site: Site, launch: Launch, values: Sequence[Any], addresses: list[Any]) -> Any:
    """Runs a launch, which serves one set of shapes and strides. It reads the originals of any clones, by address."""
    ways = site.recipe.ways
    key = (launch, *map(getattr, values, _REQUIRES_GRAD, _FALSE))
    way = ways.get(key)
    if way is None:
        if len(ways) >= _KEPT:
            ways.clear()
        way = ways[key] = _choose(site, values, False)
    if type(way) is not Keeping:
        if not _settings.recorders:
            return with_strides(way(values), launch.strides)
        way = site.recipe.keeping(values, False)  # `explain` reports on `launch`
    return _apply((site, way, launch, addresses), *(way.prepared(values) if way.prepares else values))


def track_operator(site: Site, operator: Callable[[Sequence[Any]], Tensor], values: Sequence[Any]) -> Any:
    """The same for a call that PyTorch's compiler may be tracing. `operator` must take one value more, unread."""
    way = _choose(site, values, True)
    if isinstance(way, _TwoLaunches):
        return way(values)
    return _apply((site, way, operator, None), *way.prepared(values))


def describe(site: Site, values: Sequence[Any]) -> str:
    """For `explain`: what runs where in the backward pass of such a call. Empty if it has none."""
    wanted = tuple(isinstance(value, Tensor) and value.requires_grad for value in values)
    if not torch.is_grad_enabled() or not any(wanted):
        return ""
    convolution, (input, weight) = site.convolution, values[:2]
    ours = ["the convolution again"] * bool(needs.find(site.steps, False, wanted).replayed)
    ours += ["input gradient"] * wanted[0]
    left = list(steps.labels(site.steps))
    if wanted[1] and input.is_cpu:
        last = layout.convolution_is_channels_last(convolution, input, weight)
        strides = layout.dense_strides(convolution.output_shape(input.shape, weight.shape), last)
        own = layout.Strided(weight.shape, layout.preserved_strides(layout.of(weight)))
        plan = weights.plan(convolution, layout.of(input), strides, own, weights.options_for(site.settings.direct_only))
        ours.append(f"weight gradient: {plan.algorithm}")
    else:
        left += ["weight gradient"] * wanted[1] + ["bias gradient"] * wanted[2]
    return "; ".join(filter(None, [", ".join(ours), f"in PyTorch: {', '.join(left)}" * bool(left)]))


def _attach(site: Site, result: Tensor, values: Sequence[Any]) -> Any:
    return track_operator(site, lambda _: result.detach(), values)


class _Convolution(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, call: tuple[Site, Keeping, Any, Any], *values: Any) -> Any:
        _, way, launch, addresses = ctx.call = call
        if way.traced:  # the compiler keeps in the forward pass only what the output depends on
            joined = way.joined.join(values, addresses)
            output = launch(values if joined is None else (*values, joined))
        else:  # a GPU starts on the convolution first
            output = launch(values, addresses)
            joined = way.joined.join(values, addresses)
        if way.samples.all:
            ctx.marks = way.samples.marks(values)
        ctx.save_for_backward(*way.pick((*values, joined, output)))
        ctx.set_materialize_grads(False)
        return output

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor | None) -> tuple[Tensor | None, ...]:
        (gradient,) = gradients
        if gradient is None:
            return (None,) * len(ctx.needs_input_grad)
        site, way, _, addresses = ctx.call
        if _internals.is_zero_tensor(gradient):  # it has no memory
            gradient = gradient.clone()
        # It is in float32, and the engine rounds each gradient to its tensor's dtype.
        with torch.autocast(gradient.device.type, enabled=False) if _autocast() else contextlib.nullcontext():
            return None, *BackwardPass(ctx, site, way, addresses, _attach).run(gradient.float())


# Function.apply itself only prepares for torch.func, whose tensors never get this far, and takes microseconds.
_apply = super(torch.autograd.Function, _Convolution).apply
