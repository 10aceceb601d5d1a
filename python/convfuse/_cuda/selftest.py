"""`convfuse selftest`: tries every kernel family on this GPU, and allows the Hopper kernels if all are right.

The trials run in a child process, so that a fault or a hang costs the caller neither its CUDA context nor its time.
"""

from __future__ import annotations

import argparse
import os
import re
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from convfuse import _native
from convfuse._cuda import planning

_CHILD = [sys.executable, "-m", "convfuse._cuda.trials"]
_TIME_LIMIT = 300  # seconds


def _run(gpu: Any, device_index: int, *, quiet: bool) -> bool:
    """Records the verdict for this GPU model and this version of convfuse and NVRTC."""
    paths = [str(Path(__file__).parents[2]), *filter(None, sys.path)]
    environment = {**os.environ, "CONVFUSE_WGMMA": "1", "PYTHONPATH": os.pathsep.join(paths)}
    try:
        child = subprocess.run(
            [*_CHILD, str(device_index)],
            env=environment,
            stdout=subprocess.DEVNULL if quiet else None,
            timeout=_TIME_LIMIT,
            check=False,
        )
        failure = f"its process ended with status {child.returncode}" if child.returncode else ""
    except subprocess.TimeoutExpired:
        failure = f"it did not finish in {_TIME_LIMIT} seconds"
    gpu.record_selftest(not failure)
    planning.selftests += 1
    if failure:
        consequence = " The wgmma kernels stay off." if gpu.capability == 90 else ""
        print(f"convfuse: the selftest failed on {gpu.name}: {failure}.{consequence}", file=sys.stderr)
    return not failure


def ensure(device_index: int | None = 0) -> bool:
    """Runs the selftest if that could allow the Hopper kernels. False if it ran and failed."""
    gpu = _native.cuda.Gpu(device_index or 0)
    if gpu.capability != 90 or os.environ.get("CONVFUSE_WGMMA") == "0" or gpu.wgmma_allowed():
        return True
    return _run(gpu, device_index or 0, quiet=True)


def main(argv: Sequence[str] | None = None) -> int:
    summary = "Test the GPU kernels against float64. Passing allows the wgmma kernels on an sm_90 GPU."
    parser = argparse.ArgumentParser("convfuse selftest", description=summary, allow_abbrev=False)
    parser.add_argument("--device", default="cuda", help="cuda or cuda:N; default: the first GPU")
    device = parser.parse_args(argv).device
    if not (match := re.fullmatch("cuda(?::([0-9]{1,3}))?", device)):
        parser.error(f"--device is {device!r}, but must be cuda or cuda:N")
    device_index = int(match[1] or 0)
    try:
        gpu = _native.cuda.Gpu(device_index)
        print(f"{gpu.name} (sm_{gpu.capability}); {_native.cuda.toolchain()}", flush=True)
    except (RuntimeError, ValueError) as error:
        print(f"convfuse: cannot test the GPU kernels: {error}", file=sys.stderr)
        return 1
    if not _run(gpu, device_index, quiet=False):
        return 1
    print("The selftest passed." + (" The wgmma kernels are now allowed." if gpu.wgmma_allowed() else ""))
    return 0
