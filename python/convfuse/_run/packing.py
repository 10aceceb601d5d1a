"""Keeps the packed form of frozen weights for as long as the weights live."""

from __future__ import annotations

import weakref
from typing import Any, NamedTuple

import torch
from torch import Tensor

from convfuse._run.convolution import Convolution

_ALIGNMENT = 64
_FORMATS_KEPT = 4  # for one weight; other input sizes may choose other algorithms


class Packed(NamedTuple):
    memory: Tensor
    address: int


class _Entry(NamedTuple):
    storage: weakref.ref[torch.UntypedStorage]
    state: tuple[Any, ...]
    formats: dict[Any, Packed]


_entries: dict[int, _Entry] = {}  # by the weight's id


def pack(plan: Any, weight: Tensor, stream: int) -> Packed:
    memory = weight.new_empty(plan.packed_bytes + _ALIGNMENT, dtype=torch.uint8)
    address = memory.data_ptr() + -memory.data_ptr() % _ALIGNMENT
    plan.pack(weight.data_ptr(), address, stream)
    return Packed(memory, address)


def packed(plan: Any, convolution: Convolution, weight: Tensor, stream: int) -> Packed:
    """Packs again after every change that PyTorch records, such as `load_state_dict`, an optimizer's step or `to`."""
    storage = weight.untyped_storage()
    state = (weight.data_ptr(), weight.shape, weight.stride(), weight.is_inference() or weight._version)
    entry = _entries.get(key := id(weight))
    # The entry goes with the storage, which cannot be another one at the same address while it lives. A weak
    # reference to the tensor itself would stop `torch.utils.swap_tensors`.
    if entry is None or entry.storage() is not storage or entry.state != state:
        forget = _entries.pop
        entry = _entries[key] = _Entry(weakref.ref(storage, lambda _: forget(key, None)), state, {})
    name = (plan.packed_format, convolution)
    result = entry.formats.get(name)
    if result is None:
        result = pack(plan, weight, stream)
        if weight.is_cuda:
            if torch.cuda.is_current_stream_capturing():
                return result  # filled only when the graph is replayed
            torch.cuda.current_stream(weight.device).synchronize()  # other streams may read it from now on
        elif len(entry.formats) >= _FORMATS_KEPT:  # never on a GPU, where a captured graph may still read it
            entry.formats.clear()
        entry.formats[name] = result
    return result
