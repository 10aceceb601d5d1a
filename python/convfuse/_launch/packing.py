"""Keeps the packed form of frozen weights for as long as the weights live and do not change.

PyTorch counts most changes in a tensor's version. We also hear of each optimizer's step and each weight gradient,
and on the CPU we look at the values. On a GPU that would mean waiting for it.
"""

from __future__ import annotations

import concurrent.futures
import contextlib
import dataclasses
import functools
import sys
import threading
import weakref
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, Protocol

import torch
from torch import Tensor
from torch.optim.optimizer import register_optimizer_step_post_hook

from convfuse import _internals, _native
from convfuse._vocabulary.convolution import Convolution

_ALIGNMENT = 64
_FORMATS_KEPT = 4  # for one weight on the CPU; other input sizes may choose other algorithms


class Form(Protocol):
    """A way of packing a weight, such as a Plan's."""

    @property
    def packed_bytes(self) -> int: ...
    @property
    def packed_format(self) -> str: ...
    def pack(self, weight: int, packed: int, stream: int, /) -> None: ...


class Packed(NamedTuple):
    memory: Tensor
    address: int


class _Thread(threading.local):
    packs_anew = False


_thread = _Thread()


def _aligned(memory: Tensor) -> Packed:
    return Packed(memory, memory.data_ptr() + -memory.data_ptr() % _ALIGNMENT)


def pack(plan: Form, weight: Tensor, stream: int) -> Packed:
    result = _aligned(weight.new_empty(plan.packed_bytes + _ALIGNMENT, dtype=torch.uint8))
    plan.pack(weight.data_ptr(), result.address, stream)
    return result


def _has_no_version(weight: Tensor) -> bool:
    """Whether even PyTorch's own writes may leave no trace. FSDP2 refills its parameters and resets their versions.

    Nothing marks such a parameter, so all count once a module has been sharded, which gives it a new class.
    """
    sharded = getattr(sys.modules.get("torch.distributed.fsdp"), "FSDPModule", None)
    kinds = sharded.__subclasses__() if sharded else []
    return weight.is_inference() or any(issubclass(kind, torch.nn.Module) for kind in kinds)


class _CpuCopies:
    """The packed forms of one weight."""

    def __init__(self, weight: Tensor) -> None:
        self.formats: dict[Any, Packed] = {}
        self.watch: _native.Watch | None = None

    def expire(self) -> None:
        self.watch = None
        _forget_finds()

    def find(self, name: Any, plan: Form, weight: Tensor, stream: int) -> Packed:
        watch = self.watch
        if watch is None or watch.changed():
            if self.formats:
                self.formats = {}
                _forget_finds()
            place = (weight.data_ptr(), weight.shape, weight.stride())
            self.watch = _native.Watch(*place, _has_no_version(weight), weight.element_size())
        formats = self.formats
        result = formats.get(name)
        if result is None:
            if len(formats) >= _FORMATS_KEPT:
                formats.clear()
                _forget_finds()
            result = formats[name] = pack(plan, weight, stream)
        return result


class _Filled(NamedTuple):
    event: Any
    streams: set[int]  # those that have waited for it


class _GpuCopies:
    """The same on a GPU. A copy stays at its address, where a captured graph may read it. The host never waits."""

    def __init__(self, weight: Tensor) -> None:
        self.formats: dict[Any, Packed] = {}
        self._filled: dict[Any, _Filled] = {}
        self._keeps = not _has_no_version(weight)

    def expire(self) -> None:
        self._filled = {}

    def find(self, name: Any, plan: Form, weight: Tensor, stream: int) -> Packed:
        if _thread.packs_anew or not self._keeps:
            return pack(plan, weight, stream)
        filled = self._filled.get(name)
        if filled is not None and stream in filled.streams:
            return self.formats[name]
        if torch.cuda.is_current_stream_capturing():  # what is packed now is filled only when the graph is replayed
            return pack(plan, weight, stream) if filled is None else self.formats[name]
        current = torch.cuda.current_stream(weight.device)
        if name not in self.formats:
            self.formats.setdefault(name, _aligned(_lasting_memory(plan.packed_bytes + _ALIGNMENT, weight.device)))
            current.wait_stream(torch.cuda.default_stream(weight.device))  # where the block was last used
        result = self.formats[name]
        result.memory.record_stream(current)
        if filled is None:
            plan.pack(weight.data_ptr(), result.address, stream)
            self._filled[name] = _Filled(current.record_event(), {stream})
        else:
            current.wait_event(filled.event)
            filled.streams.add(stream)
        return result


def _lasting_memory(size: int, device: torch.device) -> Tensor:
    """A block from the ordinary pool, on the default stream.

    This thread's blocks may be coming from a CUDA graph's pool without any capture, as in Inductor's warm-up runs.
    Inductor refuses a block that stays there, and nothing tells us of it; but other threads are not affected.
    """
    with concurrent.futures.ThreadPoolExecutor(1) as other:
        return other.submit(lambda: torch.empty(size, dtype=torch.uint8, device=device)).result()


@dataclasses.dataclass(slots=True)
class _Entry:
    storage: weakref.ref[torch.UntypedStorage]
    place: tuple[Any, ...]
    version: int
    copies: _CpuCopies | _GpuCopies

    @property
    def formats(self) -> dict[Any, Packed]:
        return self.copies.formats


_entries: dict[int, _Entry] = {}  # by the weight's id
_version = _internals.version


def _forget(key: int, _: Any) -> None:
    if _entries is not None and _entries.pop(key, None) is not None:  # globals may have gone while the interpreter ends
        _forget_finds()


def packed(plan: Form, convolution: Convolution, weight: Tensor, stream: int) -> Packed:
    """The caller holds the result until its launch is enqueued: it is not always one that is kept."""
    storage = weight.untyped_storage()
    place = (weight.data_ptr(), weight.shape, weight.stride(), weight.dtype)
    version = 0 if weight.is_inference() else _version(weight)
    entry = _entries.get(key := id(weight))
    # The entry goes with the storage, which cannot be another one at the same address while it lives. A weak
    # reference to the tensor itself would stop `torch.utils.swap_tensors`.
    if entry is None or entry.storage() is not storage or entry.place != place:
        _hear_optimizers()
        forget = functools.partial(_forget, key)
        forget(None)
        copies = _GpuCopies(weight) if weight.is_cuda else _CpuCopies(weight)
        entry = _entries[key] = _Entry(weakref.ref(storage, forget), place, version, copies)
    elif entry.version != version:
        entry.copies.expire()
        entry.version = version
    return entry.copies.find((plan.packed_format, convolution), plan, weight, stream)


class Found(NamedTuple):
    copies: list[Packed]
    addresses: list[int]


class _Find(NamedTuple):
    """What `packed` gave for a graph's weights on the CPU, and what shows that it would give the same again."""

    found: Found
    marks: list[int]
    watches: _native.Watches
    watched: list[_native.Watch]


class Packings:
    """`packed` for all the weights of a graph. They must have the same shapes, strides and dtypes in each call."""

    def __init__(self, forms: Sequence[tuple[Form, Convolution]]) -> None:
        self._forms = forms
        self.last: _Find | None = None

    @staticmethod
    def _marks(weights: Sequence[Tensor]) -> list[int]:
        try:
            versions = [*map(_version, weights)]
        except RuntimeError:
            versions = [0 if weight.is_inference() else _version(weight) for weight in weights]
        return [*map(id, weights), *map(Tensor.data_ptr, weights), *versions]

    def find(self, weights: Sequence[Tensor], stream: int) -> Found:
        if not weights:
            return _NO_WEIGHTS
        last, marks = self.last, self._marks(weights)
        if last is not None and last.marks == marks and not last.watches.changed(torch.get_num_threads()):
            return last.found
        self.last, changes = None, _finds.changes
        copies = [packed(*form, weight, stream) for form, weight in zip(self._forms, weights, strict=True)]
        found = Found(copies, [each.address for each in copies])
        watched: list[Any] = [(entry := _entries.get(id(x))) and getattr(entry.copies, "watch", None) for x in weights]
        if all(watched):
            self.last = _Find(found, marks, _native.Watches(watched), watched)
            _finds.holders.add(self)
            if _finds.changes != changes:
                self.last = None
        return found


_NO_WEIGHTS = Found([], [])


@dataclasses.dataclass
class _Finds:
    holders: weakref.WeakSet[Packings]
    changes: int = 0


_finds = _Finds(weakref.WeakSet())


def _forget_finds() -> None:
    """A packed copy has gone out of date, or is to be freed."""
    _finds.changes += 1
    with contextlib.suppress(KeyError):
        while True:
            _finds.holders.pop().last = None


def expect_change(weight: Tensor) -> None:
    """The next call packs this weight again."""
    if entry := _entries.get(id(weight)):
        entry.copies.expire()


@functools.cache
def _hear_optimizers() -> None:
    """Fused optimizers, and those that write through `.data`, leave the versions as they are."""

    def after_step(optimizer: torch.optim.Optimizer, *_: Any) -> None:
        for group in optimizer.param_groups:
            for parameter in group["params"]:
                expect_change(parameter)

    register_optimizer_step_post_hook(after_step)


@contextlib.contextmanager
def anew() -> Iterator[None]:
    """Within it, this thread's launches on a GPU pack their weights themselves."""
    before, _thread.packs_anew = _thread.packs_anew, True
    try:
        yield
    finally:
        _thread.packs_anew = before
