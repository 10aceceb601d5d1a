"""Normalisations."""

from __future__ import annotations

import math
from typing import Any

import torch
import torch.nn.functional as F

from convfuse._launch import layout
from convfuse._native import Fold, Op
from convfuse._region.builder import BATCH, CHANNEL, NONE, SPACE, require
from convfuse._region.rules import pointwise, reductions
from convfuse._region.rules.table import axis_of, flag, rule
from convfuse._region.scope import Scope, Update, number, tensor
from convfuse._region.tensors import Frame, Later, Tensor, Variable, native_axes, usual_frame
from convfuse._vocabulary import operations


def _epsilon(eps: Any) -> float:
    require(0 <= number(eps) < math.inf, "its eps is out of range")
    return float(eps)


def _moments(scope: Scope, value: int, axes: list[int]) -> tuple[int, int]:
    return scope.builder.reduce(Fold.mean, value, axes), scope.builder.reduce(Fold.variance, value, axes)


def _per_channel(scope: Scope, input: Tensor, frame: Frame, axis: int, *parameters: Any) -> list[int]:
    return [scope.parameter(each, input.shape[axis : axis + 1], frame[axis : axis + 1]) for each in parameters]


@rule("batch_norm")
def batch_norm_function(scope: Scope, *args: Any, **kwargs: Any) -> Tensor:
    require(scope.target is F.batch_norm, "it is not the batch_norm of torch.nn.functional")
    return batch_norm(scope, *args, **kwargs)


def batch_norm(
    scope: Scope,
    input: Any,
    running_mean: Any,
    running_var: Any,
    weight: Any = None,
    bias: Any = None,
    training: Any = False,
    momentum: Any = 0.1,
    eps: Any = 1e-5,
) -> Tensor:
    builder, shape, frame = scope.builder, tensor(input).shape, scope.frame(input)
    require(len(shape) >= 2, "its input has no channels")
    require((running_mean is None) == (running_var is None), "it has only one running average")
    value, updates = scope.placed(input, frame), []
    if flag(training):
        count = math.prod(shape) // shape[1]
        require(count > 1 and _epsilon(eps) > 0, "each channel has one value, or its eps is 0")
        momentum = momentum if type(momentum) in (Variable, Later) else number(momentum)
        mean, variance = _moments(scope, value, native_axes(frame, [0, *range(2, len(shape))]))
        for average, statistic in ((running_mean, mean), (running_var, builder.scaled(variance, count / (count - 1)))):
            if average is not None:
                own = tensor(average).is_given and not average.is_view
                require(own and average.shape == shape[1:2], "its running averages are not the model's")
                updates.append((average, _unrounded(scope.fresh(statistic, shape[1:2], frame[1:2]))))
    else:
        require(running_mean is not None, "it has no running statistics")
        mean, variance = _per_channel(scope, input, frame, 1, running_mean, running_var)
    affine = _per_channel(scope, input, frame, 1, weight, bias)
    value = builder.normalize(value, mean, variance, affine[0], affine[1], _epsilon(eps))
    scope.updates += [Update(*each, momentum, len(builder.arguments)) for each in updates]
    return scope.fresh(value, shape, frame, layout.dense_strides(shape, _batch_norm_format(scope, input)))


def _unrounded(statistic: Tensor) -> Tensor:
    statistic.memory.dtype = torch.float32
    return statistic


def _batch_norm_format(scope: Scope, input: Tensor) -> bool:
    if scope.device.type == "cpu" and len(input.shape) in layout.CHANNELS_LAST:
        for channels_last in (False, True):
            if layout.is_in_format(input.layout, channels_last):
                return channels_last
    return input.suggests_channels_last()


@rule("group_norm")
def group_norm(
    scope: Scope, input: Any, num_groups: Any, weight: Any = None, bias: Any = None, eps: Any = 1e-5
) -> Tensor:
    shape, frame = tensor(input).shape, scope.frame(input)
    require(len(shape) >= 2 and type(num_groups) is int and num_groups > 0, "it has no groups")
    require(shape[1] % num_groups == 0, "its groups do not divide the channels")
    require(math.prod(shape[1:]) > num_groups, "each of its groups has one value")
    usual = [{BATCH}, {CHANNEL}, *[set(SPACE)] * (len(shape) - 2)]
    if not all(allowed.issuperset(dict(factors)) for allowed, factors in zip(usual, frame, strict=True)):
        frame = usual_frame(shape)
    value, graph = scope.placed(input, frame), scope.builder.graph
    if num_groups == shape[1]:
        mean, variance = (graph.reduce(fold, value, SPACE) for fold in (Fold.mean, Fold.variance))
    else:
        mean, variance = (graph.reduce(x, value, (CHANNEL, *SPACE), num_groups) for x in (Fold.mean, Fold.variance))
    affine = _per_channel(scope, input, frame, 1, weight, bias)
    value = scope.builder.normalize(value, mean, variance, affine[0], affine[1], _epsilon(eps))
    keeps = input.suggests_channels_last() and layout.group_norm_keeps_format(
        torch.empty(0, dtype=torch.float32, device=scope.device), len(shape)
    )
    return scope.fresh(value, shape, frame, layout.dense_strides(shape, keeps))


def instance_norm(scope: Scope, input: Any, weight: Any, bias: Any, eps: Any, rank: Any) -> Tensor:
    """With the arguments of `operations.instance_norm`."""
    shape, frame = tensor(input).shape, scope.frame(input)
    channels = 1 if rank is None else len(shape) - rank - 1
    require(channels in (0, 1) and math.prod(shape[channels + 1 :]) > 1, "it has other axes, or one value in each")
    value = scope.placed(input, frame)
    mean, variance = _moments(scope, value, native_axes(frame, range(channels + 1, len(shape))))
    affine = _per_channel(scope, input, frame, channels, weight, bias)
    return scope.fresh(
        scope.builder.normalize(value, mean, variance, affine[0], affine[1], _epsilon(eps)), shape, frame
    )


def _instance_norm_function(
    scope: Scope,
    input: Any,
    running_mean: Any = None,
    running_var: Any = None,
    weight: Any = None,
    bias: Any = None,
    use_input_stats: Any = True,
    momentum: Any = 0.1,
    eps: Any = 1e-5,
) -> Tensor:
    require(scope.target is F.instance_norm, "it is not the instance_norm of torch.nn.functional")
    require(running_mean is None and running_var is None and use_input_stats is True, "it keeps running statistics")
    return instance_norm(scope, input, weight, bias, eps, None)


@rule("instance_norm")
def any_instance_norm(scope: Scope, *args: Any, **kwargs: Any) -> Tensor:
    lower: Any = instance_norm if scope.target is operations.instance_norm else _instance_norm_function
    return tensor(lower(scope, *args, **kwargs))


def _last_axes(input: Any, normalized_shape: Any) -> range:
    shape, sizes = tensor(input).shape, tuple(normalized_shape)
    require(sizes and shape[-len(sizes) :] == sizes, "its shape is not that of the last axes")
    return range(len(shape) - len(sizes), len(shape))


@rule("layer_norm")
def layer_norm(
    scope: Scope, input: Any, normalized_shape: Any, weight: Any = None, bias: Any = None, eps: Any = 1e-5
) -> Tensor:
    axes, frame = _last_axes(input, normalized_shape), scope.frame(input)
    value = scope.placed(input, frame)
    mean, variance = _moments(scope, value, native_axes(frame, axes))
    weight, bias = (scope.parameter(each, tuple(normalized_shape), frame) for each in (weight, bias))
    return scope.fresh(scope.builder.normalize(value, mean, variance, weight, bias, _epsilon(eps)), input.shape, frame)


@rule("rms_norm")
def rms_norm(scope: Scope, input: Any, normalized_shape: Any, weight: Any = None, eps: Any = None) -> Tensor:
    builder, axes, frame = scope.builder, _last_axes(input, normalized_shape), scope.frame(input)
    value = scope.placed(input, frame)
    require(eps is not None or input.dtype is torch.float32, "its default eps in 16 bits differs among releases")
    power = builder.reduce(Fold.mean, builder.apply(Op.square, value), native_axes(frame, axes))
    scale = scope.parameter(weight, tuple(normalized_shape), frame)
    value = builder.normalize(
        value, NONE, power, scale, NONE, _epsilon(torch.finfo(torch.float32).eps if eps is None else eps)
    )
    if scope.device.type != "cpu":
        return scope.fresh(value, input.shape, frame)
    # On the CPU it is a product with the statistic, and another with the weight. Only channels-last is kept.
    kept = input.shape[: axes.start] + (1,) * len(axes)
    result = input.layout
    for factor in [layout.Strided(kept, layout.dense_strides(kept, False))] + (
        [] if weight is None else [weight.layout]
    ):
        result = layout.Strided(input.shape, layout.elementwise_strides(input.shape, [result, factor]))
    stays = input.suggests_channels_last() or layout.is_contiguous(result)
    return scope.fresh(value, input.shape, frame, result.strides if stays else None)


@rule("normalize")
def normalize(scope: Scope, input: Any, p: Any = 2.0, dim: Any = 1, eps: Any = 1e-12, out: None = None) -> Tensor:
    require(out is None, "it is given a tensor for its result")
    length = pointwise.clamp(scope, reductions.vector_norm(scope, input, p, dim, True), number(eps))
    return pointwise.binary(Op.divide, scope, input, length.view(length.meta().expand(input.shape)))


@rule("weight_norm")
def weight_norm(scope: Scope, v: Any, g: Any, dim: Any = 0) -> Tensor:
    shape = tensor(v).shape
    require(
        dim != -1 and layout.is_contiguous(v.layout), "it is the norm of all the weights, or they are not contiguous"
    )
    others = [axis for axis in range(len(shape)) if axis != axis_of(dim, len(shape))]
    length = reductions.vector_norm(scope, v, 2, others, True)
    require(tensor(g).shape == length.shape, "it has not one length for each filter")
    return scope.copy(pointwise.binary(Op.multiply, scope, v, pointwise.binary(Op.divide, scope, g, length)))
