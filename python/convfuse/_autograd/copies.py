"""Cheap ways to know what tensors held in the forward pass: one copy of several, or a hash of a part of each."""

from __future__ import annotations

import math
import warnings
import weakref
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, cast

import torch
from torch import Tensor

from convfuse import _internals, _native
from convfuse._launch import layout
from convfuse._vocabulary.convolution import Sizes

SMALL = 1 << 14  # elements, which take about a microsecond to copy
_SAMPLED_LINES = 64
_OVERWRITTEN = (
    "convfuse: a large tensor was overwritten through .data or NumPy before a backward pass that computes with it "
    "again, so this gradient may differ from PyTorch's. From now on that layer keeps a copy."
)

_empty_on_cpu = _internals.empty_on_cpu

# PyTorch's compiler drops a `clone`, or moves it to the backward pass. It cannot see into this one.
_library = torch.library.Library("convfuse", "FRAGMENT")
_library.define("copy(Tensor tensor) -> Tensor")
_library.impl("copy", torch.clone, "CompositeExplicitAutograd")
torch.library.register_fake("convfuse::copy", lambda tensor: torch.empty_like(tensor), lib=_library)
torch.library.register_autograd("convfuse::copy", lambda _, gradient: gradient, lib=_library)
opaque_clone = torch.ops.convfuse.copy.default

Marks = list[tuple[weakref.ref[Tensor], int]]


def estimate(size: int | torch.SymInt) -> float:
    """A symbol's present value. Every way of keeping is right at any size, so the compiler need not guard it."""
    if isinstance(size, torch.SymInt):
        return cast(int, size.node.hint) if size.node.has_hint() else math.inf
    return size


def is_small(tensor: Tensor) -> bool:
    return estimate(tensor.numel()) <= SMALL


def _is_dense(tensor: Tensor) -> bool:
    last = layout.CHANNELS_LAST.get(tensor.dim())
    return tensor.is_contiguous() or (last is not None and tensor.is_contiguous(memory_format=last))


class _Part(NamedTuple):
    elements: int
    shape: Sizes
    strides: Sizes | None  # if its memory is copied as it lies
    dtype: torch.dtype

    def flat(self, tensor: Tensor) -> Tensor:
        if tensor.dim() == 1:
            return tensor
        return tensor.reshape(-1) if self.strides is None else tensor.as_strided((self.elements,), (1,))

    def shaped(self, flat: Tensor) -> Tensor:
        tensor = flat.view(self.shape) if self.strides is None else flat.as_strided(self.shape, self.strides)
        return tensor if tensor.dtype is self.dtype else tensor.to(self.dtype)


class Joined:
    """Copies some of a call's values, which are given by their places, into a single tensor."""

    def __init__(self, tensors: Mapping[int, Tensor], traced: bool = False) -> None:
        """`traced` says that the call goes through PyTorch's dispatcher, where tensors may have no memory."""
        self.parts = {
            place: _Part(x.numel(), x.shape, x.stride() if not traced and _is_dense(x) else None, x.dtype)
            for place, x in tensors.items()
        }
        self._traced = traced
        self._shape = (sum(part.elements for part in self.parts.values()),)
        self._joiner = None
        native = all(x.is_cpu and x.dtype is torch.float32 for x in tensors.values())
        if tensors and native and all(part.strides is not None for part in self.parts.values()):
            self._joiner = _native.Joiner([(at, part.elements) for at, part in self.parts.items() if part.elements])

    def join(self, values: Sequence[Any], addresses: list[Any]) -> Tensor | None:
        if self._joiner is not None:
            joined: Tensor = _empty_on_cpu(self._shape, (1,), torch.float32)
            self._joiner.join(addresses, joined.data_ptr())
            return joined
        if not self.parts:
            return None
        joined = torch.cat([part.flat(values[place]) for place, part in self.parts.items()])
        return opaque_clone(joined) if self._traced else joined

    def split(self, joined: Tensor | None) -> dict[int, Tensor]:
        if joined is None:
            return {}
        pieces = joined.contiguous().split([part.elements for part in self.parts.values()])
        return {place: part.shaped(piece) for (place, part), piece in zip(self.parts.items(), pieces, strict=True)}


class Samples:
    """Notices most writes that PyTorch does not record, to those of the given values that are on the CPU."""

    def __init__(self, tensors: Mapping[int, Tensor]) -> None:
        self.all = [
            (place, (x.dtype, layout.of(x)), _native.Sample(x.shape, x.stride(), _SAMPLED_LINES, x.element_size()))
            for place, x in tensors.items()
            if x.is_cpu
        ]

    def marks(self, values: Sequence[Any]) -> Marks:
        return [(weakref.ref(values[place]), sample.hash(values[place].data_ptr())) for place, _, sample in self.all]

    def warn_if_overwritten(self, saved: Mapping[int, Tensor], marks: Marks) -> bool:
        """A tensor that a saved-tensor hook has replaced may differ, and is not compared."""
        for (place, form, sample), (original, mark) in zip(self.all, marks, strict=True):
            tensor = saved.get(place)
            if tensor is None or tensor is not original():
                continue
            alike = tensor.is_cpu and (tensor.dtype, layout.of(tensor)) == form
            if not alike or sample.hash(tensor.data_ptr()) != mark:
                warnings.warn(_OVERWRITTEN, RuntimeWarning, stacklevel=1)
                return True
        return False
