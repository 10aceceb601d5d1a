"""What a record says of a run's circumstances: the machine, its ceilings and the protocol."""

from __future__ import annotations

import contextlib
import importlib.metadata
import os
import platform
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import torch

from convfuse import _native
from convfuse._bench import memory, timing
from convfuse._bench.modes import INFERENCE, Mode
from convfuse._bench.revision import output_of
from convfuse._records.manifests import HARNESS
from convfuse._records.submission import COMPARATOR, SEED

_VENDORS = {"AuthenticAMD": "amd", "GenuineIntel": "intel"}


def uses_tf32(device: torch.device) -> bool:
    if device.type != "cuda":
        return False
    from convfuse import _cuda

    return _cuda.allow_tf32()


@contextlib.contextmanager
def switched(owner: Any, **values: Any) -> Iterator[None]:
    """Sets some of PyTorch's switches, such as those of torch.backends.cudnn, and leaves the others as they are."""
    before = {name: old for name, value in values.items() if (old := getattr(owner, name)) != value}
    try:
        for name in before:
            setattr(owner, name, values[name])
        yield
    finally:
        for name, value in before.items():
            setattr(owner, name, value)


@contextlib.contextmanager
def convolving_in(precision: str, device: torch.device) -> Iterator[None]:
    """Sets the device's convolutions and recurrent layers to "ieee" or "tf32".

    The older switch, `allow_tf32`, raises when it is read after anyone has used this one.
    """
    library: Any = torch.backends.cudnn if device.type == "cuda" else torch.backends.mkldnn
    with switched(library.conv, fp32_precision=precision), switched(library.rnn, fp32_precision=precision):
        yield


def _find(pattern: str, text: str) -> str:
    found = re.search(pattern, text, re.MULTILINE)
    return found[1].strip() if found else ""


def environment(device: torch.device) -> dict[str, Any]:
    """An ExecutionEnvironment's spec. It holds nothing that changes from run to run, since its digest groups runs."""
    software: dict[str, Any] = {
        "operatingSystem": " ".join([platform.system(), *platform.libc_ver()]).strip(),
        "kernel": platform.release(),
        "framework": {"name": "pytorch", "version": str(torch.__version__)},
        "libraries": {"python": platform.python_version()},
    }
    if device.type == "cuda":
        return _gpu_environment(device, software)
    if onednn := _find(r"(?:MKL-DNN|oneDNN) v(\S+)", torch.__config__.show()):
        software["libraries"]["onednn"] = onednn
    cpuinfo = Path("/proc/cpuinfo").read_text() if Path("/proc/cpuinfo").exists() else ""
    threads, instruction_set = torch.get_num_threads(), os.environ.get("CONVFUSE_ISA") or _native.instruction_sets()[0]
    hardware = {
        "vendor": _VENDORS.get(_find(r"^vendor_id\s*:(.*)", cpuinfo), "unknown"),
        "product": _find(r"^model name\s*:(.*)", cpuinfo) or _find(r"^Model name:(.*)", output_of("lscpu")) or "CPU",
        "architecture": platform.machine().lower(),
        "formFactor": f"{threads} thread{'s' * (threads > 1)}, {instruction_set}",
        "memoryBytes": memory.installed(),
    }
    variables = {name: value for name, value in sorted(os.environ.items()) if name.startswith(("OMP_", "GOMP_"))}
    variables |= {"OMP_NUM_THREADS": str(threads), "CONVFUSE_ISA": instruction_set}  # as they were in effect
    return {"hardware": hardware, "software": software, "settings": {"environmentVariables": variables}}


def toolchain() -> str:
    """The versions of the GPU kernels and of NVRTC; empty if there is no NVRTC to use."""
    from convfuse import _cuda  # noqa: F401  (finds NVRTC)

    with contextlib.suppress(RuntimeError):
        return str(_native.cuda.toolchain())
    return ""


def _gpu_environment(device: torch.device, software: dict[str, Any]) -> dict[str, Any]:
    gpu = torch.cuda.get_device_properties(device)
    software["cudaToolkit"] = str(torch.version.cuda)
    software["libraries"]["cudnn"] = str(torch.backends.cudnn.version())
    with contextlib.suppress(importlib.metadata.PackageNotFoundError):
        software["libraries"]["triton"] = importlib.metadata.version("triton")
    if nvrtc := _find(r"NVRTC (\d[\d.]*)", toolchain()):
        software["libraries"]["nvrtc"] = nvrtc
    if driver := output_of("nvidia-smi", "--query-gpu=driver_version", "--format=csv,noheader"):
        software["driver"] = driver.split()[0]
    hardware = {"vendor": "nvidia", "product": gpu.name, "architecture": f"sm_{gpu.major}{gpu.minor}"}
    return {"hardware": {**hardware, "memoryBytes": gpu.total_memory, "count": 1}, "software": software}


def _work(mode: Mode) -> str:
    step = ": a forward and a backward pass from random gradients, with no loss and no optimizer" * mode.train
    return mode.title.capitalize() + step


def protocol(
    device: torch.device,
    samples: int | None,
    *,
    apart: bool = False,
    seconds: float = timing.CPU_SECONDS,
    mode: Mode = INFERENCE,
) -> dict[str, Any]:
    """A BenchmarkProtocol's spec. If `apart`, the implementations do not share a process."""
    precision = "tf32" if uses_tf32(device) else "fp32"
    measurement: dict[str, Any] = {"compileIncluded": False, "setupIncluded": False, "primaryStatistic": "mean"}
    if device.type == "cuda":
        measurement |= {"timer": "cuda_events", "warmupIterations": timing.GPU_WARM_UPS + 1}
        samples = samples or timing.GPU_SAMPLES
        gradients = "" if mode.train else ", and convfuse runs with gradients enabled and its peers without"
        method = (
            f"{_work(mode) or 'fp32 tensors'}{f', {precision} convolutions' * (mode.narrowest is torch.float32)}. As in"
            f" KernelBench, L2 is evicted by a 256 MiB fill before each sample{gradients}. Unlike there,"
            " cudnn.benchmark is on for everyone."
        )
    else:
        measurement |= {"timer": "wall_clock", "warmupIterations": 2 + mode.train}  # with the checked calls
        method = f"{_work(mode) or 'fp32'}{', gradients off' * (not mode.train)}."
        if memory.CAN_KEEP_FREED_MEMORY:
            method += " malloc keeps freed memory in the process, for everyone."
        if not samples:
            method += f" As many samples as fit in {seconds:g} s, from {timing.CPU_LEAST} to {timing.CPU_MOST}."
    if samples:
        measurement["samples"] = samples
    order = "one after another, convfuse in other processes than its peers" if apart else "turn by turn in one process"
    notes = (
        f"All implementations run {order}. {method} The data differ from KernelBench's: inputs"
        " are normal around a mean of their own for each sample, normalisation layers have random parameters instead of"
        f" ones and zeros, and a case's weights are normal (seed {SEED}). channels_last is not charged for conversions."
    )
    reference = (
        "The stock model in float64, or in fp32 without TF32 if it is large or draws random numbers. Every element is"
        " compared before timing. Each run's description names its reference and bound."
    )
    reference += " Each gradient is compared in the 2-norm." * mode.train
    return {
        "harness": {"name": HARNESS, "version": "1"},  # of the method, so that releases can be ranked together
        "measurement": measurement,
        "correctness": {"reference": reference, "comparator": COMPARATOR},
        "comparability": {"family": f"convfuse_{device.type}_{mode.family(precision)}", "notes": notes},
    }


def ceilings(device: torch.device) -> tuple[float, float]:
    """The measured FLOP/s and bytes/s: the best of a few runs of a loop or product, and of a fill or a copy."""

    def rate(amount: int, call: Callable[[], Any]) -> float:
        return 1e9 * amount / min(timing.nanoseconds(timing.Turn("ceiling", call), device) for _ in range(4))

    size = min(2 << 30 if device.type == "cuda" else 512 << 20, memory.available(device) // 4) // 8 * 8
    buffer = torch.empty(size // 4, device=device)
    first, second = buffer.chunk(2)
    bandwidth = max(rate(size, buffer.zero_), rate(size, lambda: first.copy_(second)))
    if device.type == "cpu":
        return _native.peak_flops(torch.get_num_threads()), bandwidth
    matrix = torch.randn(8192, 8192, device=device)
    with switched(torch.backends.cuda.matmul, fp32_precision="tf32" if uses_tf32(device) else "ieee"):
        return rate(2 * len(matrix) ** 3, lambda: matrix @ matrix.T), bandwidth
