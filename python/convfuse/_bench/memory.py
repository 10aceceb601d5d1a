"""How much memory a workload needs, how much there is, and the allocator settings that every contestant runs under."""

from __future__ import annotations

import contextlib
import ctypes
import dataclasses
import gc
import os
import re
import resource
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from convfuse import _internals
from convfuse._bench.accuracy import tensors

_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4  # glibc's malloc.h
_DEFAULTS = {_M_TRIM_THRESHOLD: 128 << 10, _M_MMAP_MAX: 65536}
_LIBC = ctypes.CDLL(None)
CAN_KEEP_FREED_MEMORY = hasattr(_LIBC, "gnu_get_libc_version")


def size_of(values: Iterable[Tensor]) -> int:
    return sum(x.numel() * x.element_size() for x in values)


@dataclasses.dataclass
class Footprint:
    """In bytes, apart from `flops` and `batch`."""

    inputs: int
    parameters: int
    activation: int  # the largest that any module returns
    unfolded: int = 0  # the largest im2col buffer, which PyTorch's float64 convolution allocates
    flops: int = 0
    batch: int = 1
    # What a backward pass may need: all that modules without children return. It depends on how the model is written.
    kept: int = dataclasses.field(default=0, compare=False)

    @property
    def suits_float64(self) -> bool:
        return self.flops <= 5e10 and self.activation <= 256 << 20 and self.unfolded <= 1 << 30

    def needed(self, contestants: int, runtimes: int, *, exact: bool, train: bool = False) -> int:
        """The peak is a peer's call: two layouts of the input stay, and it converts its input and its output.

        Runtimes other than PyTorch keep buffers of their own, and an `exact` reference is twice as large. In training,
        the reference keeps its gradients, and each contestant those that arrive at its output.
        """
        peak = 3 * self.inputs + 3 * self.activation
        if exact:
            peak = max(peak + 2 * self.activation, 4 * self.inputs + 4 * self.activation + 2 * self.unfolded)
        if train:
            peak += (2 + 2 * exact) * (self.kept + self.inputs + self.parameters) + contestants * self.activation
        return peak + runtimes * (self.inputs + self.activation) + (contestants + 3) * self.parameters


@torch.no_grad()
def survey(model: nn.Module, inputs: Sequence[Any]) -> Footprint:
    """Runs the model on shapes alone. Where it needs values to go on, the sizes seen until then have to do."""
    given = tensors(list(inputs))
    state = dict(model.named_parameters()) | dict(model.named_buffers())
    footprint = Footprint(size_of(given), size_of(state.values()), size_of(given), batch=(*given[0].shape, 1)[0])

    def observe(module: nn.Module, arguments: tuple[Any, ...], output: Any) -> None:
        footprint.activation = max(footprint.activation, size_of(tensors(output)))
        footprint.kept += 0 if any(True for _ in module.children()) else size_of(tensors(output))
        if isinstance(module, _internals.CONVOLUTION_MODULES) and arguments:
            pixels = (arguments[0] if module.transposed else output).numel() // len(module.weight)
            footprint.flops += 2 * pixels * module.weight.numel()
            footprint.unfolded = max(footprint.unfolded, 4 * pixels * module.weight.numel() // len(module.weight))

    def on_meta(values: Any) -> Any:
        return _internals.tree_map_only(Tensor, lambda x: x.to("meta"), values)

    with nn.modules.module.register_module_forward_hook(observe), contextlib.suppress(Exception):
        torch.func.functional_call(model, on_meta(state), tuple(on_meta(list(inputs))))
    return footprint


def available(device: torch.device) -> int:
    """The bytes that this process can still take, within its container's limit and its own."""
    if device.type == "cuda":
        return int(torch.cuda.mem_get_info(device)[0])
    limits = [installed()]
    if free := _number("/proc/meminfo", "MemAvailable:"):
        limits.append(free << 10)
    for folder, limit, used in (("", "memory.max", "anon "), ("memory", "memory.limit_in_bytes", "total_rss ")):
        group = Path("/sys/fs/cgroup", folder)
        if most := _number(group / limit):
            limits.append(most - _number(group / "memory.stat", used))
    if (most := resource.getrlimit(resource.RLIMIT_AS)[0]) != resource.RLIM_INFINITY:
        limits.append(most - (_number("/proc/self/status", "VmSize:") << 10))
    return max(0, min(limits))


def installed() -> int:
    return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")


def _number(path: str | Path, label: str = "") -> int:
    """The number after the label in a system file, or 0."""
    with contextlib.suppress(OSError):
        if found := re.search(rf"^{label}\s*(\d+)", Path(path).read_text(), re.MULTILINE):
            return int(found[1])
    return 0


def ran_out(error: BaseException) -> bool:
    phrases = ("can't allocate memory", "bad_alloc", "not enough memory", "out of memory")
    return isinstance(error, (MemoryError, torch.OutOfMemoryError)) or any(text in str(error) for text in phrases)


@contextlib.contextmanager
def keeping_freed_memory() -> Iterator[None]:
    """Otherwise malloc maps each large tensor afresh, and page faults are what gets timed."""
    if not CAN_KEEP_FREED_MEMORY:
        yield
        return
    _LIBC.mallopt(_M_MMAP_MAX, 0)
    _LIBC.mallopt(_M_TRIM_THRESHOLD, -1)
    try:
        yield
    finally:
        for option, value in _DEFAULTS.items():
            _LIBC.mallopt(option, value)


def release(device: torch.device) -> None:
    """Returns what the last workload left to the system."""
    gc.collect()
    if CAN_KEEP_FREED_MEMORY:
        _LIBC.malloc_trim(0)
    if device.type == "cuda":
        torch.cuda.empty_cache()
