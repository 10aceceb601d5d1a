"""Which subclasses of Tensor our kernels may read. Any other may give a convolution a meaning of its own."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

from convfuse import _internals

# Their `__torch_function__` runs the function as it is, and only carries notes from its arguments to its result.
_ANNOTATING = (Tensor.__torch_function__.__module__, "monai.data.meta_tensor", "torchvision.tv_tensors._tv_tensor")
_DISABLED = torch.nn.Parameter.__torch_function__


def is_symbolic(value: Any) -> bool:
    """Whether this is one of the tensors that PyTorch's compiler traces with."""
    return type(value).__module__.startswith(_internals.SYMBOLIC_PACKAGE)


def at_present_size(value: Any) -> Any:
    """A symbolic tensor at the sizes of the call that is being compiled, without a guard; anything else as it is.

    Raises RuntimeError for a size that depends on data.
    """
    if not is_symbolic(value):
        return value
    sizes = [size.node.hint if isinstance(size, torch.SymInt) else size for size in (*value.shape, *value.stride())]
    if None in sizes:
        raise RuntimeError("a size depends on data")
    return value.new_empty_strided(sizes[: value.dim()], sizes[value.dim() :])


def _is_dense(value: Any) -> bool:
    return isinstance(value, Tensor) and type(value).__torch_dispatch__ is Tensor.__torch_dispatch__


def is_passive(value: Any) -> bool:
    """Whether this is a subclass that overrides nothing, as `nn.Parameter` is."""
    return _is_dense(value) and type(value).__torch_function__ is _DISABLED


def is_plain(value: Any) -> bool:
    return type(value) is Tensor or is_passive(value) or is_symbolic(value)


def _is_annotated(value: Any) -> bool:
    return _is_dense(value) and not is_plain(value) and type(value).__torch_function__.__module__ in _ANNOTATING


def can_unwrap(values: Sequence[Any]) -> bool:
    return any(map(_is_annotated, values))


def call_unwrapped(run: Callable[[Sequence[Any], bool], Any], values: Sequence[Any], differentiate: bool) -> Any:
    """Lets the subclass see the whole site as one function, so that the result gets its type and its notes."""

    def convolution(*args: Any) -> Any:
        return run([arg.as_subclass(Tensor) if _is_annotated(arg) else arg for arg in args], differentiate)

    return torch.overrides.handle_torch_function(convolution, list(filter(_is_annotated, values)), *values)
