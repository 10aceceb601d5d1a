"""Keeps the tensors that a piece was given, for its backward pass and for a replay."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from convfuse._autograd import copies
from convfuse._launch.graphs import picker
from convfuse._vocabulary.convolution import Sizes

_FEW_PARAMETERS = 1 << 18  # elements, which are all copied

_PLAIN = (Tensor, torch.nn.Parameter)
_address = Tensor.data_ptr


class Form(NamedTuple):
    """How a plan expects a tensor to lie in memory."""

    shape: Sizes
    strides: Sizes
    dtype: torch.dtype

    @staticmethod
    def of(tensor: Tensor) -> Form:
        return Form(tensor.shape, tensor.stride(), tensor.dtype)

    def empty(self) -> Tensor:
        return torch.empty_strided(self.shape, self.strides, dtype=self.dtype, device="cpu")

    def conform(self, tensor: Tensor) -> Tensor:
        """A saved-tensor hook, or an assignment to `data`, may have put another in its place."""
        if tensor.shape != self.shape:
            raise RuntimeError(f"a tensor was saved with shape {list(self.shape)}, and now has {list(tensor.shape)}")
        if tensor.stride() == self.strides and tensor.dtype is self.dtype and tensor.is_cpu and type(tensor) in _PLAIN:
            return tensor
        first = tuple(slice(None if stride else 1) for stride in self.strides)
        result = self.empty()
        result[first].copy_(tensor.detach()[first])
        return result


class Kept(NamedTuple):
    saved: dict[int, Tensor]  # by slot: the tensors themselves, or clones that have their place in the graph
    joined: Tensor | None
    results: dict[int, Tensor]  # those that PyTorch would hold, by their position among the node's


class Inputs:
    """What PyTorch would hold is saved as it is. The rest is copied, since the model is free to overwrite it.

    A replay needs every value as it was. So small tensors that are held are copied too, and large ones are sampled.
    """

    def __init__(
        self, tensors: Mapping[int, Tensor], held: Collection[int], viewed: Collection[int], copies_all: bool
    ) -> None:
        """Of those in `viewed` PyTorch holds only views, which do not follow an assignment to `data`."""
        self.forms = {slot: Form.of(tensor) for slot, tensor in tensors.items()}
        self.leaves = {slot for slot, x in tensors.items() if isinstance(x, torch.nn.Parameter) and x.is_leaf}
        self.held = [slot for slot in tensors if slot in held]
        few = sum(tensors[slot].numel() for slot in self.leaves) <= _FEW_PARAMETERS
        joined, sampled, self._cloned = [], {}, []
        for slot, tensor in tensors.items():
            cheap = copies.is_small(tensor) or (few and slot in self.leaves)
            if slot in held and not (cheap or copies_all):
                sampled[slot] = tensor
            elif slot in held or slot in self.leaves or (cheap and not tensor.requires_grad):
                joined.append(slot)
            else:
                self._cloned.append(slot)
        self.slots = self.held + self._cloned  # of what is saved, in order
        self.samples = copies.Samples(sampled)
        self._viewed = [position for position, slot in enumerate(self.held) if slot in viewed and slot in self.leaves]
        self.joined_slots, self._joined = joined, copies.Joined(dict(enumerate(map(tensors.__getitem__, joined))))
        self._pick_held, self._pick_joined = picker(self.held), picker(joined)

    def saved(self, values: Sequence[Any]) -> list[Tensor]:
        """Call it with gradients on."""
        saved = [*self._pick_held(values), *[values[slot].clone() for slot in self._cloned]]
        for position in self._viewed:
            saved[position] = saved[position].detach()
        return saved

    def join(self, values: Sequence[Any]) -> Tensor | None:
        tensors = self._pick_joined(values)
        return self._joined.join(tensors, [*map(_address, tensors)])

    def split(self, joined: Tensor | None) -> dict[int, Tensor]:
        return dict(zip(self.joined_slots, self._joined.split(joined).values(), strict=True))

    def read(self, kept: Kept, slots: Sequence[int]) -> dict[int, Tensor]:
        """As PyTorch's backward pass would find them."""
        found = kept.saved if all(map(kept.saved.__contains__, slots)) else self.split(kept.joined) | kept.saved
        return {slot: self.forms[slot].conform(found[slot]) for slot in slots}
