"""Decides whether a call is ours to run, PyTorch's, or an error."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from convfuse import _internals, _native
from convfuse._errors import ArgumentError, ArgumentTypeError
from convfuse._launch import dtypes
from convfuse._launch.subclasses import is_plain
from convfuse._vocabulary.convolution import Convolution

_NAMES = ("input", "weight", "bias")
# The dtypes that this processor multiplies as they are. PyTorch's kernels use those instructions, and ours do not.
FASTER_IN_PYTORCH = {dtype for dtype, kind in dtypes.NATIVE.items() if _native.has_products_in(kind)}
# With a refusal, every call takes the way that asks for reasons.
_transforms = (lambda: True) if _internals.REFUSAL else _internals.has_transforms
_dispatch_modes = _internals.dispatch_mode_count
_jit_tracing = _internals.is_jit_tracing
_dual_level = _internals.dual_level


def is_observed() -> Any:
    """Whether something on this thread may need to see each operation. Every call asks."""
    return _transforms() or _dispatch_modes() or _jit_tracing() or _dual_level() >= 0


def context_reason() -> str:
    """Why the state of this thread sends a convolution to PyTorch, or an empty string."""
    if _internals.REFUSAL:
        return _internals.REFUSAL
    if _internals.has_transforms():
        return "a torch.func transform is active"
    if _internals.is_jit_tracing():
        return "torch.jit is tracing"
    if _internals.dual_level() >= 0:
        return "forward-mode differentiation is active"
    if any(type(mode).__module__ == "torch.utils.flop_counter" for mode in _internals.dispatch_modes()):
        return "PyTorch is counting operations"
    return ""


def tensor_reason(convolution: Convolution, values: Sequence[Any], strict: bool) -> str:
    """Why these tensors send a convolution to PyTorch, or an empty string. Raises if they do not go together."""
    tensors = {name: value for name, value in zip(_NAMES, values, strict=False) if value is not None or name != "bias"}
    for name, value in tensors.items():
        if not isinstance(value, Tensor) and not hasattr(value, "__torch_function__"):
            raise ArgumentTypeError(f"{name} is a {type(value).__name__}, but must be a tensor")
    for name, value in tensors.items():
        if not is_plain(value):
            return f"{name} is a {type(value).__name__}, not a plain tensor"
        if value.layout != torch.strided or value.is_nested:
            return f"{name} is not a dense tensor"
    input, weight, bias = values[:3]
    autocast = dtypes.autocast_dtype(input.device.type)
    dtype = dtypes.factor_dtype(input.dtype, autocast)
    for name, value in tensors.items():
        if value.device != input.device:
            raise ArgumentError(f"{name} is on {value.device}, but must be on the input's device ({input.device})")
        if dtypes.factor_dtype(value.dtype, autocast) != dtype:
            raise ArgumentError(f"{name} has dtype {value.dtype}, but must have the input's ({input.dtype})")
    if reason := next(filter(None, map(kind_reason, tensors.values())), "") or product_reason(dtype, input, strict):
        return reason
    _check_shapes(convolution, input, weight, bias)
    if any(size == 0 for size in input.shape[-convolution.rank - 1 :]):
        return "the input has no channels or no pixels"
    return ""


def kind_reason(tensor: Tensor) -> str:
    """Why our kernels do not read a tensor of this dtype on this device, or an empty string."""
    if tensor.dtype not in dtypes.NATIVE:
        return _other_dtype(tensor.dtype)
    if tensor.is_cuda and torch.version.hip is not None:
        return "the device is an AMD GPU under ROCm, not a CPU or an NVIDIA GPU"
    if not tensor.is_cpu and not tensor.is_cuda:
        return f"the device is {tensor.device}, not a CPU or an NVIDIA GPU"
    return ""


def _other_dtype(dtype: torch.dtype) -> str:
    return f"the dtype is {dtype}, not float32, bfloat16 or float16"


def product_reason(dtype: torch.dtype, like: Tensor, strict: bool) -> str:
    """Why convolutions in this dtype, on the device of `like`, are PyTorch's, or an empty string."""
    if dtype not in dtypes.NATIVE:
        return _other_dtype(dtype)
    if dtype in FASTER_IN_PYTORCH and not strict and not like.is_cuda:
        return f"this processor has matrix instructions for {dtypes.name_of(dtype)}, which only PyTorch uses"
    return ""


def training_reason(values: Sequence[Any], strict: bool) -> str:
    """Why a site's call that wants gradients is PyTorch's, or an empty string. Our backward pass is in float32."""
    if strict or not values[0].is_cuda or dtypes.of_convolution(values[0]) is dtypes.FLOAT:
        return ""
    wanted = torch.is_grad_enabled() and any(getattr(value, "requires_grad", False) for value in values)
    return "gradients are wanted in 16 bits on a GPU" if wanted else ""


def _check_shapes(convolution: Convolution, input: Tensor, weight: Tensor, bias: Tensor | None) -> None:
    axes = convolution.rank + 2
    if input.dim() not in (axes - 1, axes):
        raise ArgumentError(
            f"input has shape {list(input.shape)}, but must have {axes} axes, or {axes - 1} without a batch"
        )
    if weight.dim() != axes:
        raise ArgumentError(f"weight has shape {list(weight.shape)}, but must have {axes} axes")
    channels = weight.shape[1] * convolution.groups if convolution.transposed else weight.shape[0]
    if bias is not None and convolution.groups > 0 and bias.shape != (channels,):
        raise ArgumentError(f"bias has shape {list(bias.shape)}, but must have shape [{channels}], the output channels")
    if not isinstance(convolution.padding, str) and min(convolution.padding) < 0:
        axis = convolution.padding.index(min(convolution.padding))
        raise ArgumentError(f"padding[{axis}] is {convolution.padding[axis]}, but must be at least 0")
