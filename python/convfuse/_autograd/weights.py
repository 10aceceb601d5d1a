"""The gradients of a convolution's weight and bias on the CPU, as a call and as an operator for the compiler."""

from __future__ import annotations

import functools
import json
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from convfuse import _internals, _native, _settings
from convfuse._launch import launch, layout, subclasses
from convfuse._vocabulary.convolution import Convolution, Sizes

_empty_on_cpu = _internals.empty_on_cpu

_library = torch.library.Library("convfuse", "FRAGMENT")
_library.define(
    "weight_gradient(Tensor input, Tensor gradient, SymInt[] shape, SymInt[] strides, str convolution, "
    "bool direct_only, bool bias) -> Tensor[]"
)


def can_run(*tensors: Tensor) -> bool:
    """A batched or dual gradient is PyTorch's."""
    if _internals.has_transforms() or _internals.dual_level() >= 0:
        return False
    return all(x.is_cpu and subclasses.is_plain(x) and _internals.has_storage(x) for x in tensors)


@functools.lru_cache(maxsize=1024)
def plan(
    convolution: Convolution, input: layout.Strided, strides: Sizes, weight: layout.Strided, options: tuple[Any, ...]
) -> _native.WeightGradientPlan:
    """`strides` are the arriving gradient's, and `options` come from `options_for`."""
    shapes = [torch.empty_strided(*each, dtype=torch.float32, device="meta") for each in (input, weight)]
    problem = launch.describe(convolution, (*shapes, None))
    direct_only, threads, instruction_set = options
    native = _native.Options(direct_only=direct_only, threads=threads, instruction_set=instruction_set)
    return _native.WeightGradientPlan(problem, [0] * (len(weight.shape) - len(strides)) + list(strides), native)


def options_for(direct_only: bool) -> tuple[Any, ...]:
    return direct_only, torch.get_num_threads(), _settings.choice[1]


def _readable(tensor: Tensor) -> Tensor:
    return (tensor.clone() if _internals.is_zero_tensor(tensor) else tensor).resolve_neg().float()


def _run(
    convolution: Convolution, input: Tensor, gradient: Tensor, weight: layout.Strided, direct_only: bool, bias: bool
) -> list[Tensor]:
    input, gradient = _readable(input), _readable(gradient)
    found = plan(convolution, layout.of(input), gradient.stride(), weight, options_for(direct_only))
    results = [_empty_on_cpu(tuple(weight.shape), tuple(weight.strides), torch.float32)]
    if bias:
        results.append(_empty_on_cpu((gradient.shape[-convolution.rank - 1],), (1,), torch.float32))
    found.run_on_cpu(input.data_ptr(), gradient.data_ptr(), results[0].data_ptr(), results[1].data_ptr() if bias else 0)
    return results


def gradients(
    convolution: Convolution, input: Tensor, gradient: Tensor, weight: layout.Strided, direct_only: bool, bias: bool
) -> Sequence[Tensor]:
    """The weight's, with this layout, and the bias's if it is wanted. They are float32, and not differentiable."""
    if _internals.dispatch_mode_count() or subclasses.is_symbolic(input) or subclasses.is_symbolic(gradient):
        text = json.dumps(convolution)
        with torch.no_grad():
            return list(torch.ops.convfuse.weight_gradient.default(input, gradient, *weight, text, direct_only, bias))
    return _run(convolution, input, gradient, weight, direct_only, bias)


@functools.lru_cache(maxsize=1024)
def _decode(text: str) -> Convolution:
    fields: list[Any] = [tuple(field) if isinstance(field, list) else field for field in json.loads(text)]
    return Convolution(*fields)


def _operator(input: Tensor, gradient: Tensor, shape: Any, strides: Any, text: str, *switches: bool) -> list[Tensor]:
    return _run(_decode(text), input, gradient, layout.Strided(tuple(shape), tuple(strides)), *switches)


def _fake(input: Tensor, gradient: Tensor, shape: Any, strides: Any, text: str, _: bool, bias: bool) -> list[Tensor]:
    results = [input.new_empty_strided(shape, strides, dtype=torch.float32)]
    return results + [input.new_empty(gradient.shape[1 - len(shape)], dtype=torch.float32)] * bias


_library.impl("weight_gradient", _operator, "CompositeExplicitAutograd")
torch.library.register_fake("convfuse::weight_gradient", _fake, lib=_library)
