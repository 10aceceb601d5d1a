"""What ptxas has to say against a kernel, which the simulator cannot see."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterable

from convfuse import _native


def complaints(log: str) -> list[str]:
    """Spills, stack frames and warnings. ptxas calls it information when it serialises wgmma (C75xx)."""
    pattern = r"\b[1-9]\d* bytes (stack frame|spill)|C75\d\d|warning|ignored"
    return [line.strip() for line in log.splitlines() if re.search(pattern, line)]


@functools.cache
def complaints_of(source: str, arch: str) -> list[str]:
    return complaints(_native.cuda.compile(source, arch).log)


def complaints_on_device(codes: Iterable[_native.cuda.Code]) -> list[str]:
    """For the simulator's present device. Before a plan is made, this also compiles all that the plan needs."""
    gpu = _native.cuda.Gpu(0)
    return [line for code in codes for line in complaints(gpu.ptxas_log(code))]
