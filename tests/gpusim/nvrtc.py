"""Compiles the simulator's own test kernels, which share nothing with the product's."""

from __future__ import annotations

import ctypes
import functools
import os
import sys
from pathlib import Path

KERNELS = Path(__file__).with_name("kernels")


@functools.cache
def _library() -> ctypes.CDLL:
    wheels = [path for folder in sys.path for path in sorted(Path(folder).glob("nvidia/*/lib/libnvrtc.so.*"))]
    for candidate in (
        *filter(None, [os.environ.get("CONVFUSE_NVRTC")]),
        *wheels,
        "libnvrtc.so",
        "/usr/local/cuda/lib64/libnvrtc.so",
    ):
        try:
            for builtins in Path(candidate).parent.glob("libnvrtc-builtins.so.*"):
                ctypes.CDLL(str(builtins))
            return ctypes.CDLL(str(candidate))
        except OSError:
            continue
    raise FileNotFoundError("NVRTC is missing; it comes with PyTorch's CUDA wheels and with the CUDA toolkit")


def _result(program: ctypes.c_void_p, what: str) -> bytes:
    size = ctypes.c_size_t()
    getattr(_library(), f"nvrtcGet{what}Size")(program, ctypes.byref(size))
    buffer = ctypes.create_string_buffer(size.value)
    getattr(_library(), f"nvrtcGet{what}")(program, buffer)
    return buffer.raw


def compile_source(source: str, arch: str, include: Path, *more_options: str, cubin: bool = False) -> tuple[bytes, str]:
    """The PTX or the machine code, and the log."""
    library, program = _library(), ctypes.c_void_p()
    library.nvrtcCreateProgram(ctypes.byref(program), source.encode(), b"kernel.cu", 0, None, None)
    target = arch if cubin else arch.replace("sm_", "compute_")
    # Without -default-device, NVRTC 13.0 takes a generic lambda for a host function.
    options = [
        each.encode() for each in ("-std=c++20", "-default-device", f"-I{include}", f"-arch={target}", *more_options)
    ]
    try:
        failed = library.nvrtcCompileProgram(program, len(options), (ctypes.c_char_p * len(options))(*options))
        log = _result(program, "ProgramLog")[:-1].decode()
        if failed:
            raise RuntimeError(log)
        return _result(program, "CUBIN" if cubin else "PTX"), log
    finally:
        library.nvrtcDestroyProgram(ctypes.byref(program))


@functools.cache
def compile_kernels(name: str, arch: str, *, cubin: bool = False) -> bytes:
    """The code of a file in kernels/."""
    return compile_source((KERNELS / name).read_text(), arch, KERNELS, cubin=cubin)[0]
