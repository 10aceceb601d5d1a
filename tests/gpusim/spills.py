"""What ptxas has to say against a kernel, which the simulator cannot see."""

from __future__ import annotations

import functools
import re

from convfuse import _native


def target(source: str, arch: str) -> str:
    """A kernel of another family than wgmma is compiled for plain sm_90, as in the product."""
    return arch if "wgmma.cuh" in source else arch.removesuffix("a")


def complaints(log: str) -> list[str]:
    """Spills, stack frames and warnings. ptxas calls it information when it serialises wgmma (C75xx)."""
    pattern = r"\b[1-9]\d* bytes (stack frame|spill)|C75\d\d|warning|ignored"
    return [line.strip() for line in log.splitlines() if re.search(pattern, line)]


@functools.cache
def complaints_of(source: str, arch: str) -> list[str]:
    return complaints(_native.cuda.compile(source, target(source, arch)).log)
