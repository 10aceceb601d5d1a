"""Tensors and references in 16 bits."""

from __future__ import annotations

import copy

import torch
from convfuse import _internals, _native
from torch import Tensor, nn

HALVES = {"bfloat16": torch.bfloat16, "float16": torch.float16}
DTYPES = {"float32": torch.float32, **HALVES}


def native(dtype: torch.dtype) -> _native.Type:
    return _native.Type[str(dtype).removeprefix("torch.")]


def cast(x: Tensor, dtype: torch.dtype) -> Tensor:
    """With the same strides, and as many elements past an aligned address."""
    if x.dtype == dtype or not x.numel():
        return x.to(dtype)
    memory = torch.empty(0, dtype=x.dtype).set_(x.untyped_storage()).to(dtype)
    return memory.as_strided(x.shape, x.stride(), x.storage_offset())


def with_rounded_convolutions(model: nn.Module, dtype: torch.dtype) -> nn.Module:
    """A copy whose convolutions round their input, weights and output to the type, as PyTorch's do."""

    def rounded(x: Tensor) -> Tensor:
        return x.to(dtype).to(x.dtype)

    model = copy.deepcopy(model)
    for module in model.modules():
        if isinstance(module, _internals.CONVOLUTION_MODULES):
            module.weight.data = rounded(module.weight.data)
            module.register_forward_pre_hook(lambda _, inputs: (rounded(inputs[0]), *inputs[1:]))
            module.register_forward_hook(lambda _, inputs, output: rounded(output))
    return model
