"""What ptxas has to say against a kernel, which the simulator cannot see."""

from __future__ import annotations

import functools
import re

from convfuse import _native


def complaints(log: str) -> list[str]:
    """Spills, stack frames and warnings. ptxas calls it information when it serialises wgmma (C75xx)."""
    pattern = r"\b[1-9]\d* bytes (stack frame|spill)|C75\d\d|warning|ignored"
    return [line.strip() for line in log.splitlines() if re.search(pattern, line)]


@functools.cache
def complaints_of(source: str, arch: str) -> list[str]:
    return complaints(_native.cuda.compile(source, arch).log)
