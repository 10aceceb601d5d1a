"""Keeps what `needs` asks for from the forward pass to the backward pass, at the least cost to the forward pass."""

from __future__ import annotations

import math
import operator
import weakref
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, cast

import torch
from torch import Tensor

from convfuse import _internals, _native
from convfuse._autograd import needs
from convfuse._launch import layout
from convfuse._vocabulary.convolution import Convolution, Sizes
from convfuse._vocabulary.steps import Step

JOINED, RESULT = -2, -1  # indices after the values'
_SMALL = 1 << 14  # elements, which take about a microsecond to copy
_SAMPLED_LINES = 64

_empty_on_cpu = _internals.empty_on_cpu

# PyTorch's compiler drops a `clone`, or moves it to the backward pass. It cannot see into this one.
_library = torch.library.Library("convfuse", "FRAGMENT")
_library.define("copy(Tensor tensor) -> Tensor")
_library.impl("copy", torch.clone, "CompositeExplicitAutograd")
torch.library.register_fake("convfuse::copy", lambda tensor: torch.empty_like(tensor), lib=_library)
torch.library.register_autograd("convfuse::copy", lambda _, gradient: gradient, lib=_library)

Marks = list[tuple[weakref.ref[Tensor], int]]


class _Part(NamedTuple):
    """One of the tensors that are copied into a single one."""

    place: int  # among the values
    elements: int
    strides: Sizes | None  # if its memory is copied as it lies


def _estimate(size: int | torch.SymInt) -> float:
    """A symbol's present value. Every way is right at any size, so the compiler need not guard it."""
    if isinstance(size, torch.SymInt):
        return cast(int, size.node.hint) if size.node.has_hint() else math.inf
    return size


def _is_small(tensor: Tensor) -> bool:
    return _estimate(tensor.numel()) <= _SMALL


def _picker(indices: list[int]) -> Callable[[Sequence[Any]], Sequence[Any]]:
    return operator.itemgetter(*indices) if len(indices) > 1 else lambda values: [values[i] for i in indices]


def _is_dense(tensor: Tensor) -> bool:
    last = layout.CHANNELS_LAST.get(tensor.dim())
    return tensor.is_contiguous() or (last is not None and tensor.is_contiguous(memory_format=last))


class Keeping:
    """For one set of shapes, strides and wanted gradients. A value that is needed as it was is:

    - Joined: copied with others into one tensor, which is the cheapest way for parameters and for anything small.
    - Cloned before the call, if PyTorch does not hold it. The clone keeps its place in the graph too.
    - Not copied, if it is large and PyTorch holds it, so that only an unrecorded write can change it. On the CPU a
      sample of it is compared.
    """

    def __init__(
        self, convolution: Convolution, chain: tuple[Step, ...], values: Sequence[Any], traced: bool, copies_all: bool
    ) -> None:
        """`traced` says that the call goes through PyTorch's dispatcher, where tensors may have no memory."""
        input, weight = values[:2]
        tensors = {index: value for index, value in enumerate(values) if isinstance(value, Tensor)}
        self.traced = traced
        self.shapes = {index: value.shape for index, value in tensors.items()}
        self.dtypes = {index: value.dtype for index, value in tensors.items()}
        self.numbers = [index for index, value in enumerate(values) if value is not None and index not in tensors]
        self.wanted = tuple(index in tensors and value.requires_grad for index, value in enumerate(values))
        self.padded = needs.is_padded(convolution, weight.shape[2:])
        self.needs = needs.find(chain, self.padded, self.wanted)
        self.channels_last = layout.convolution_is_channels_last(convolution, input, weight)
        self.cloned: list[int] = []
        self.parts: list[_Part] = []
        self.samples: list[tuple[int, Sizes, _native.Sample]] = []
        for index in sorted(self.needs.unchanged & tensors.keys()):
            self._choose(index, tensors[index], input.device, copies_all)
        self.viewed = needs.viewed(chain, input.dim() < weight.dim()) & self.needs.referenced
        self.prepares = bool(self.cloned or self.viewed)
        self.saved = sorted({*self.needs.referenced, *self.cloned} & tensors.keys())
        self.saved += [JOINED] * bool(self.parts) + [RESULT] * self.needs.from_result
        self.pick = _picker(self.saved)
        self._shape = (sum(part.elements for part in self.parts),)
        self._joiner = None
        raw = all(part.strides is not None and self.dtypes[part.place] is torch.float32 for part in self.parts)
        if self.parts and input.is_cpu and raw:
            self._joiner = _native.Joiner([part[:2] for part in self.parts if part.elements])

    def _choose(self, index: int, value: Tensor, device: torch.device, copies_all: bool) -> None:
        parameter = isinstance(value, torch.nn.Parameter) and value.is_leaf
        if index in self.needs.referenced:
            joined = parameter or index == 1 or value.dim() < 2 or _is_small(value) or copies_all
            if not joined and value.is_cpu and not self.traced:
                sample = _native.Sample(value.shape, value.stride(), _SAMPLED_LINES, value.element_size())
                self.samples.append((index, value.stride(), sample))
        else:
            joined = parameter or (_is_small(value) and not value.requires_grad)
            if not joined or value.device != device:
                self.cloned.append(index)
        if joined and value.device == device:
            dense = not self.traced and _is_dense(value)
            self.parts.append(_Part(index, value.numel(), value.stride() if dense else None))

    def prepared(self, values: Sequence[Any]) -> list[Any]:
        """The node's inputs."""
        copy = torch.ops.convfuse.copy.default if self.traced else torch.clone
        inputs = list(values)
        for index in self.cloned:
            inputs[index] = copy(values[index])
        for index in self.viewed:
            inputs[index] = values[index].view_as(values[index])
        return inputs

    def join(self, values: Sequence[Any], addresses: list[Any]) -> Tensor:
        if self._joiner is not None:
            joined: Tensor = _empty_on_cpu(self._shape, (1,), torch.float32)
            self._joiner.join(addresses, joined.data_ptr())
            return joined
        joined = torch.cat([_flat(values[part.place], part).float() for part in self.parts])
        return torch.ops.convfuse.copy.default(joined) if self.traced else joined

    def split(self, joined: Tensor | None) -> dict[int, Tensor]:
        if joined is None:
            return {}
        pieces = joined.contiguous().split([part.elements for part in self.parts])
        return {
            place: piece.view(self.shapes[place]) if strides is None else piece.as_strided(self.shapes[place], strides)
            for (place, _, strides), piece in zip(self.parts, pieces, strict=True)
        }

    def marks(self, values: Sequence[Any], addresses: list[Any]) -> Marks:
        return [(weakref.ref(values[index]), sample.hash(addresses[index])) for index, _, sample in self.samples]

    def is_overwritten(self, saved: dict[int, Tensor], marks: Marks) -> bool:
        """A tensor that a saved-tensor hook has replaced may differ, and is not compared."""
        for (index, strides, sample), (original, mark) in zip(self.samples, marks, strict=True):
            tensor = saved.get(index)
            if tensor is None or tensor is not original():
                continue
            if (tensor.dtype, tensor.shape, tensor.stride()) != (self.dtypes[index], self.shapes[index], strides):
                return True
            if not tensor.is_cpu or sample.hash(tensor.data_ptr()) != mark:
                return True
        return False


def _flat(tensor: Tensor, part: _Part) -> Tensor:
    if tensor.dim() == 1:
        return tensor
    return tensor.reshape(-1) if part.strides is None else tensor.as_strided((part.elements,), (1,))


def output_is_cheaper(convolution: Convolution, input: Tensor, weight: Tensor) -> bool:
    """Whether storing the convolution's own output, in a second launch, costs less than a copy of the weights.

    A GPU copies any weights in about the time of a launch.
    """
    weights, outputs = weight.numel(), math.prod(convolution.output_shape(input.shape, weight.shape))
    return input.is_cpu and _estimate(weights) > _estimate(outputs) + 8 * _SMALL
