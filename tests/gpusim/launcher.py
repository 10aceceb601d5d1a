"""Launches test kernels through the CUDA driver API, on the simulator or on a GPU, with the same calls."""

from __future__ import annotations

import contextlib
import ctypes
import dataclasses
from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor

from gpusim import library
from gpusim.nvrtc import compile_kernels

_MAP_TYPES = {torch.float16: 6, torch.float32: 7, torch.bfloat16: 9}  # CUtensorMapDataType
_MAX_DYNAMIC_SHARED_BYTES = 8


@dataclasses.dataclass(frozen=True)
class Out:
    """A tensor that the kernel writes. A bare tensor is only read."""

    tensor: Tensor


@dataclasses.dataclass(frozen=True)
class Tiled:
    """A tensor map, passed by value. `box` and `steps` list the outermost axis first."""

    tensor: Tensor | Out
    box: Sequence[int]
    swizzle_bytes: int = 0
    steps: Sequence[int] | None = None


def _array(kind: Any, values: Sequence[int]) -> Any:
    return (kind * len(values))(*reversed(values))


class Driver:
    """What the simulator and a GPU have in common."""

    runs_cubins = False

    def __init__(self, functions: ctypes.CDLL, arch: str) -> None:
        self.functions, self.arch = functions, arch
        self._modules: dict[bytes, ctypes.c_void_p] = {}

    def call(self, name: str, *arguments: Any) -> None:
        if result := getattr(self.functions, name)(*arguments):
            description = ctypes.c_char_p()
            self.functions.cuGetErrorString(result, ctypes.byref(description))
            raise RuntimeError(f"{name}: {(description.value or b'').decode()}")

    @contextlib.contextmanager
    def _context(self) -> Iterator[None]:
        context = ctypes.c_void_p()
        self.call("cuInit", 0)
        self.call("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
        self.call("cuCtxPushCurrent_v2", context)
        try:
            yield
        finally:
            self.functions.cuCtxPopCurrent_v2(ctypes.byref(context))

    def _parameter(self, argument: Any) -> Any:
        if isinstance(argument, (Tensor, Out)):
            return ctypes.c_void_p(self._place(argument).data_ptr())
        if not isinstance(argument, Tiled):
            return ctypes.c_int32(argument) if isinstance(argument, int) else argument
        tensor, room = self._place(argument.tensor), ctypes.create_string_buffer(256)
        encoded = (ctypes.c_char * 128).from_buffer(room, -ctypes.addressof(room) % 128)
        self.call(
            "cuTensorMapEncodeTiled",
            *(encoded, _MAP_TYPES[tensor.dtype], tensor.dim(), ctypes.c_void_p(tensor.data_ptr())),
            _array(ctypes.c_uint64, tensor.shape),
            _array(ctypes.c_uint64, [tensor.element_size() * stride for stride in tensor.stride()[:-1]]),
            _array(ctypes.c_uint32, argument.box),
            _array(ctypes.c_uint32, argument.steps or [1] * tensor.dim()),
            *(0, (argument.swizzle_bytes // 32).bit_length(), 0, 0),
        )
        return encoded

    def _place(self, argument: Tensor | Out) -> Tensor:
        """The tensor that stands for this one on the device."""
        raise NotImplementedError

    def _launch(
        self,
        source: str | bytes,
        kernel: str,
        arguments: Sequence[Any],
        *,
        threads: int = 32,
        grid: Sequence[int] = (1,),
        shared_bytes: int = 0,
        opt_in: bool = True,
    ) -> None:
        image = source if isinstance(source, bytes) else compile_kernels(source, self.arch, cubin=self.runs_cubins)
        with self._context():
            if image not in self._modules:
                self.call("cuModuleLoadData", ctypes.byref(module := ctypes.c_void_p()), image)
                self._modules[image] = module
            function = ctypes.c_void_p()
            self.call("cuModuleGetFunction", ctypes.byref(function), self._modules[image], kernel.encode())
            if shared_bytes and opt_in:
                self.call("cuFuncSetAttribute", function, _MAX_DYNAMIC_SHARED_BYTES, shared_bytes)
            values = [self._parameter(argument) for argument in arguments]
            addresses = (ctypes.c_void_p * len(values))(*map(ctypes.addressof, values))
            self.call(
                "cuLaunchKernel", function, *(*grid, 1, 1)[:3], threads, 1, 1, shared_bytes, None, addresses, None
            )
            self.call("cuCtxSynchronize")


class Simulator(Driver):
    def __init__(self, arch: str) -> None:
        super().__init__(library.load(), arch)

    def _place(self, argument: Tensor | Out) -> Tensor:
        writable = isinstance(argument, Out)
        tensor = argument.tensor if writable else argument
        self._session.lend("the output" if writable else "the input", tensor, writable=writable)
        return tensor

    def run(self, source: str | bytes, kernel: str, *arguments: Any, **shape: Any) -> library.Launch:
        """`source` is PTX, or the name of a file in kernels/. `shape` may also hold a session's options."""
        options = {name: shape.pop(name) for name in ("seed", "blocks", "instruction_limit") if name in shape}
        library.set_device(self.arch)
        with library.session(**options) as self._session:
            self._launch(source, kernel, arguments, **shape)
        return self._session.launches[0]


class Gpu(Driver):
    """The first GPU, with PyTorch's allocator for its memory."""

    runs_cubins = True
    memory = "cuda:0"

    def __init__(self, arch: str) -> None:
        super().__init__(ctypes.CDLL("libcuda.so.1"), arch)

    def _place(self, argument: Tensor | Out) -> Tensor:
        tensor = argument.tensor if isinstance(argument, Out) else argument
        copy = torch.empty_strided(tensor.shape, tensor.stride(), dtype=tensor.dtype, device=self.memory).copy_(tensor)
        self._copies.append((argument, copy))
        return copy

    def run(self, source: str | bytes, kernel: str, *arguments: Any, **shape: Any) -> None:
        self._copies: list[tuple[Tensor | Out, Tensor]] = []
        self._launch(source, kernel, arguments, **shape)
        for argument, copy in self._copies:
            if isinstance(argument, Out):
                argument.tensor.copy_(copy)


class Understudy(Gpu):
    """The simulator playing a GPU, so that a rehearsal goes through the code that a real run will."""

    runs_cubins = False
    memory = "cpu"

    def __init__(self, arch: str) -> None:
        Driver.__init__(self, library.load(), arch)

    def _place(self, argument: Tensor | Out) -> Tensor:
        copy = super()._place(argument)
        self._session.lend("a copy", copy, writable=isinstance(argument, Out))
        return copy

    def run(self, source: str | bytes, kernel: str, *arguments: Any, **shape: Any) -> None:
        compile_kernels(source, self.arch, cubin=True)
        library.set_device(self.arch)
        with library.session(seed=1) as self._session:
            super().run(source, kernel, *arguments, **shape)
