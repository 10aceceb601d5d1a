"""Loads the simulator, chooses its device, and lends it the memory of CPU tensors."""

from __future__ import annotations

import collections
import contextlib
import ctypes
import dataclasses
import functools
import json
import math
import mmap
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy
from torch import Tensor

LIBRARY = Path(__file__).with_name("libgpusim.so")


class Device(NamedTuple):
    capability: int
    multiprocessors: int
    shared_bytes: int
    threads: int


DEVICES = {
    "sm_80": Device(80, 108, 164 << 10, 2048),  # A100
    "sm_86": Device(86, 82, 100 << 10, 1536),  # RTX 3090
    "sm_89": Device(89, 128, 100 << 10, 1536),  # RTX 4090
    "sm_90": Device(90, 132, 228 << 10, 2048),  # H100 SXM
    "sm_90a": Device(90, 132, 228 << 10, 2048),  # the same, with the wgmma family allowed
    "sm_120": Device(120, 170, 100 << 10, 1536),  # RTX 5090
}

# Which blocks of a launch to run: their numbers (from the end if negative), None for all, or a function of the
# kernel's name and its number of blocks that returns one of those.
Blocks = Sequence[int] | Callable[[str, int], Iterable[int] | None] | None

_Chooser = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_char_p, ctypes.c_uint64, ctypes.POINTER(ctypes.c_uint64))


class Fault(Exception):
    """What a detector found. The text begins with its kind."""

    def __init__(self, text: str, algorithm: str = "") -> None:
        super().__init__(text)
        self.algorithm = algorithm


@dataclasses.dataclass(frozen=True)
class Line:
    """One PTX instruction that touched memory or the tensor cores."""

    line: int
    opcode: str
    loop_depth: int
    counters: dict[str, int]


@dataclasses.dataclass(frozen=True)
class Launch:
    name: str
    grid: list[int]
    block: list[int]
    shared_bytes: int
    blocks_run: int
    instructions: int
    visits: list[tuple[int, list[int]]]  # from each of these PTX lines on, how often each warp of a block ran a line
    tensors: list[tuple[str, int, int, int]]  # each one's name and bytes, and its distinct sectors loaded and stored
    lines: list[Line]

    @property
    def blocks(self) -> int:
        return math.prod(self.grid)

    @property
    def counters(self) -> collections.Counter[str]:
        """The totals over the blocks that ran."""
        total: collections.Counter[str] = collections.Counter()
        for line in self.lines:
            total.update(line.counters)
        total["instructions"] = self.instructions
        return total

    @property
    def main_loop_conflicts(self) -> int:
        """The bank conflicts of loads from shared memory that are nested at least as deep as a tensor instruction."""
        depth = min((line.loop_depth for line in self.lines if line.counters["tensor_instructions"]), default=0)
        loads = (line for line in self.lines if line.opcode.startswith("ld") and line.loop_depth >= depth)
        return sum(line.counters["bank_conflicts"] for line in loads)


@functools.cache
def load() -> ctypes.CDLL:
    if not LIBRARY.exists():
        raise FileNotFoundError(f"{LIBRARY} is missing; `make simulator` builds it")
    library = ctypes.CDLL(str(LIBRARY))
    library.gpusim_begin.argtypes = [ctypes.c_uint64, ctypes.c_uint64, _Chooser, ctypes.c_bool]
    library.gpusim_lend.argtypes = [ctypes.c_char_p, ctypes.c_uint64, ctypes.c_uint64, ctypes.c_void_p, ctypes.c_uint]
    library.gpusim_report.restype = ctypes.c_char_p
    return library


def set_device(arch: str, multiprocessors: int | None = None) -> None:
    device = DEVICES[arch]
    load().gpusim_set_device(*device._replace(multiprocessors=multiprocessors or device.multiprocessors))


def install(arch: str, multiprocessors: int | None = None) -> None:
    """Makes the simulator this process's CUDA driver, as far as convfuse is concerned. Call again to change device."""
    set_device(arch, multiprocessors)
    os.environ.update(
        CONVFUSE_CUDA_DRIVER=str(LIBRARY), CONVFUSE_CUDA_PTX="1", CONVFUSE_WGMMA="1" if arch == "sm_90a" else "0"
    )


class Session:
    """The memory that kernels may touch, and afterwards the launches that were made."""

    def __init__(self) -> None:
        self.algorithm = ""  # what is running, for a fault to name
        self.launches: list[Launch] = []
        self._tensors: list[Tensor] = []
        self._written: dict[int, numpy.ndarray] = {}

    def lend(self, name: str, tensor: Tensor, *, writable: bool = False) -> None:
        """Lends the bytes from a tensor's first element to its last. Writable memory starts out unwritten."""
        if tensor.numel() == 0:
            return
        start = tensor.data_ptr()
        span = 1 + sum((size - 1) * stride for size, stride in zip(tensor.shape, tensor.stride(), strict=True))
        size, flags = span * tensor.element_size(), None
        cell = 4 if tensor.element_size() >= 4 else 2
        if writable:
            # A mapping of its own takes memory only where a kernel writes.
            cells = -(-(start % cell + size) // cell)
            self._written[start] = numpy.frombuffer(mmap.mmap(-1, cells, mmap.MAP_PRIVATE), bool)
            flags = self._written[start].ctypes.data
        self._tensors.append(tensor)
        load().gpusim_lend(name.encode(), start, size, flags, cell)

    def written(self, tensor: Tensor) -> numpy.ndarray:
        """A flag for each element of a writable tensor of 16 or 32 bits, in the order of memory."""
        return self._written[tensor.data_ptr()] if tensor.numel() else numpy.zeros(0, bool)


Tensors = Sequence[Tensor] | Mapping[str, Tensor]


@contextlib.contextmanager
def session(
    inputs: Tensors = (),
    outputs: Tensors = (),
    *,
    seed: int = 0,
    blocks: Blocks = None,
    instruction_limit: int = 1 << 32,
    lenient: bool = False,
) -> Iterator[Session]:
    """Within this, kernels can read `inputs` and write `outputs`. A driver error leaves it as a `Fault`.

    With `lenient` they may read global memory that nothing has written.
    """

    def choose(kernel: bytes, count: int, numbers) -> int:
        chosen = blocks(kernel.decode(), count) if callable(blocks) else blocks
        if chosen is None:
            return -1
        chosen = sorted({number % count for number in chosen})
        for index, number in enumerate(chosen):
            numbers[index] = number
        return len(chosen)

    library, current, chooser = load(), Session(), _Chooser(choose)
    library.gpusim_begin(seed, instruction_limit, chooser, lenient)
    try:
        for role, tensors in (("input", inputs), ("output", outputs)):
            named = tensors if isinstance(tensors, Mapping) else {f"{role} {i}": t for i, t in enumerate(tensors)}
            for name, tensor in named.items():
                current.lend(name, tensor, writable=role == "output")
        yield current
    except Exception as error:
        failure = ctypes.c_char_p()
        library.cuGetErrorString(1, ctypes.byref(failure))
        if failure.value:
            raise Fault(failure.value.decode(), current.algorithm) from error
        raise
    finally:
        for report in map(json.loads, library.gpusim_report().splitlines()):
            current.launches.append(Launch(**{**report, "lines": [Line(**line) for line in report["lines"]]}))
        library.gpusim_begin(0, instruction_limit, _Chooser(), False)
