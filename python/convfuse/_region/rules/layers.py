"""Convolutions with the steps that their sites hold, and linear layers as convolutions with one tap."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import torch

from convfuse import _native
from convfuse._launch import checks, dtypes, launch, layout
from convfuse._native import Fold, Op
from convfuse._region.builder import BATCH, CHANNEL, require
from convfuse._region.rules import norms, pointwise, precision, reductions, spatial, views
from convfuse._region.rules.table import rule
from convfuse._region.scope import Layer, Scope, tensor
from convfuse._region.tensors import Tensor, frame_along, native_axes, usual_axes, usual_frame
from convfuse._run.site import Site
from convfuse._vocabulary.convolution import Convolution
from convfuse._vocabulary.operations import OPERATIONS

_POINTWISE = Convolution(False, (1,), (0,), (1,), (0,), 1)

# The steps that the table of operations gives no native form for.
_STEPS: dict[str, Callable[..., Any]] = {
    "clamp": pointwise.clamp,
    "prelu": pointwise.prelu,
    "contiguous": views.contiguous,
    "batch_norm": lambda scope, y, *args: norms.batch_norm(scope, y, *args[:4], False, 0.0, args[4]),  # type: ignore[call-arg]
    "group_norm": norms.group_norm,
    "instance_norm": norms.instance_norm,
    "mean": lambda *args: reductions.fold(Fold.mean, *args),
    "sum": lambda *args: reductions.fold(Fold.sum, *args),
    "global_pool": spatial.global_pool,
}


def site(scope: Scope, site: Site, margins: Sequence[Any], values: Sequence[Any]) -> Tensor:
    """`margins` are those of a padding in front that the site does not know of."""
    convolution, input = site.convolution, values[0]
    if margins and all(type(margin) is int and margin >= 0 for margin in margins):
        convolution = convolution._replace(pad=tuple(margins))
    elif margins:
        input = spatial.pad(scope, input, margins)
    y = _convolve(scope, convolution, tensor(input), tensor(values[1]), values[2])
    for step in site.steps:
        operation, args = OPERATIONS[step.op], step.resolved(values)
        scope.dtype = precision.of_step(scope, step, y, args)
        if operation.native is not None:
            result = pointwise.from_table(scope, operation, y, args)
        else:
            require(step.op in _STEPS, f"its {step.op} is fused only with a convolution that stands alone")
            result = _STEPS[step.op](scope, y, *args)
        y = scope.overwrite(y, result) if step.in_place or operation.overwrite else result
    return y


def _is_frozen(scope: Scope, weight: Tensor) -> bool:
    """Any other weight is computed anew for each call."""
    own = scope.settings.frozen and weight.is_given and not weight.is_view
    return own and isinstance(scope.examples[weight.memory.slot], torch.nn.Parameter)


def product_reason(scope: Scope, input: Any) -> str:
    """Why PyTorch keeps the convolutions that have this input's dtype, or an empty string."""
    if type(input) is not Tensor:
        return ""
    dtype = dtypes.factor_dtype(input.dtype, scope.autocast)
    return checks.product_reason(dtype, torch.empty(0, device=scope.device), scope.settings.strict)


def _factor_type(scope: Scope, input: Tensor, *others: Any) -> _native.Type:
    """That of a convolution of these tensors, which becomes the dtype of the node's results."""
    reason = product_reason(scope, input)
    require(not reason, reason)
    scope.dtype = dtypes.factor_dtype(input.dtype, scope.autocast)
    for each in [tensor(each) for each in (input, *others) if each is not None]:
        require(dtypes.factor_dtype(each.dtype, scope.autocast) is scope.dtype, dtypes.REFUSED)
        each.require_rounding_unseen(scope.dtype)
    return dtypes.NATIVE[scope.dtype]


def _convolve(scope: Scope, convolution: Convolution, input: Tensor, weight: Tensor, bias: Any) -> Tensor:
    image = spatial.Image(scope, input, convolution.rank)
    require(len(weight.shape) == convolution.rank + 2, "its weight has other axes")
    require(isinstance(convolution.padding, str) or min(convolution.padding) >= 0, "its padding is negative")
    filters = scope.whole(weight, usual_frame(weight.shape), _is_frozen(scope, weight))
    before, after = convolution.margins(weight.shape[2:])
    value = scope.builder.graph.convolve(
        image.value,
        filters,
        convolution.transposed,
        image.full(convolution.stride, 1),
        image.full(before, 0),
        image.full(after, 0),
        image.full(convolution.dilation, 1),
        image.full(convolution.output_padding, 0),
        convolution.groups,
        _factor_type(scope, input, weight, bias),
    )
    scope.layers.append(Layer(value, convolution, input.shape, weight.shape))
    shape = image.shape_of(value)
    if bias is not None:
        channels = (shape[-convolution.rank - 1],)
        value = scope.builder.apply(Op.add, value, scope.parameter(bias, channels, usual_frame(channels)))
    whole = (1,) * (not image.batched) + shape
    strides = layout.dense_strides(whole, _is_channels_last(scope, convolution, input, weight))[-len(shape) :]
    return scope.fresh(value, shape, frame_along(shape, image.axes), strides)


def _is_channels_last(scope: Scope, convolution: Convolution, input: Tensor, weight: Tensor) -> bool:
    factors = [layout.as_factor(each.layout, each.dtype, scope.dtype) for each in (input, weight)]
    return layout.factors_give_channels_last(convolution, factors, scope.dtype, scope.device.type == "cpu")


@rule("linear")
def linear(scope: Scope, input: Any, weight: Any, bias: Any = None) -> Tensor:
    shape = tensor(input).shape
    require(len(shape) >= 2 and tensor(weight).shape[1:] == shape[-1:], "its weight is no matrix that fits its input")
    factor_type = _factor_type(scope, input, weight, bias)
    exact = scope.device.type == "cpu" or scope.dtype is not dtypes.FLOAT or not launch.cuda().allow_tf32()
    require(exact, "convolutions may use TF32, and it may not")
    frame = scope.frame(input)
    if not scope.is_anchored(input):
        frame = frame_along(shape, (BATCH, *usual_axes(len(shape))[2:], CHANNEL))
    rows = frame[:-1]
    on_channels = set(native_axes(frame, [-1])) <= {CHANNEL} and CHANNEL not in native_axes(rows, range(len(rows)))
    require(on_channels, "it does not act on the channels")
    filters = scope.whole(weight, usual_frame(weight.shape), _is_frozen(scope, weight))
    value = scope.builder.graph.convolve(scope.placed(input, frame), filters, factor_type=factor_type)
    scope.layers.append(Layer(value, _POINTWISE, shape, weight.shape))
    channels = usual_frame(weight.shape[:1])
    if bias is not None:
        value = scope.builder.apply(Op.add, value, scope.parameter(bias, weight.shape[:1], channels))
    return scope.fresh(value, (*shape[:-1], weight.shape[0]), rows + channels)
