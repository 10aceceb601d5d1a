"""The selftest, which tries kernels on this GPU and allows the Hopper ones if all are right.

The trials run in a child process, so that a fault or a hang costs the caller neither its CUDA context nor its time.
"""

from __future__ import annotations

import argparse
import contextlib
import errno
import fcntl
import os
import re
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from convfuse import _native
from convfuse._cuda import switches

_CHILD = [sys.executable, "-m", "convfuse._trials"]
_TIME_LIMIT = 300  # seconds
UNTRIED = os.EX_TEMPFAIL  # the child's status if it could not have the GPU, or enough of its memory
# These say nothing about the kernels, so the next process tries again.
_INCONCLUSIVE = (UNTRIED, -signal.SIGINT, -signal.SIGTERM, -signal.SIGHUP)

_lock = threading.Lock()


def _child(arguments: Sequence[str], quiet: bool) -> tuple[str, bool]:
    """Why it failed, if it did; and whether that result is worth keeping."""
    if getattr(sys, "frozen", False) or "python" not in Path(sys.executable or "").name.lower():
        return "this program cannot start Python", False
    paths = [str(Path(__file__).parents[2]), *filter(None, sys.path)]
    environment = {**os.environ, "CONVFUSE_WGMMA": "1", "PYTHONPATH": os.pathsep.join(paths)}
    environment.pop("NVIDIA_TF32_OVERRIDE", None)
    tether = [sys.executable, "-I", "-S", str(Path(__file__).with_name("tether.py")), str(os.getpid())]
    try:
        status = subprocess.run(
            [*tether, *_CHILD, *arguments],
            env={**environment, "TERM": "dumb"} if quiet else environment,  # the caller has the progress bar
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL if quiet else None,
            timeout=_TIME_LIMIT,
            check=False,
        ).returncode
    except subprocess.TimeoutExpired:
        return f"it did not finish in {_TIME_LIMIT} seconds", True
    except OSError as error:
        return f"its process did not start ({error.strerror})", False
    return f"its process ended with status {status}" if status else "", status not in _INCONCLUSIVE


def _run(gpu: _native.cuda.Gpu, device_index: int, families: Sequence[str], *, quiet: bool) -> bool:
    failure, lasting = _child([str(device_index), *families], quiet)
    gpu.record_selftest(not failure, lasting)
    if failure:
        consequence = " The wgmma kernels stay off." if gpu.capability == 90 else ""
        print(f"convfuse: the selftest failed on {gpu.name}: {failure}.{consequence}", file=sys.stderr)
    return not failure


@contextlib.contextmanager
def _alone() -> Iterator[None]:
    """Waits for a selftest of another thread, or of another process with the same cache. It does without the latter if
    the cache cannot be locked, or if that process holds it for longer than a selftest can last."""
    with _lock, contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError):
            folder = os.fsdecode(_native.cuda.cache_folder())
            os.makedirs(folder, exist_ok=True)
            file = stack.enter_context(Path(folder, "selftest.lock").open("a"))
            deadline = time.monotonic() + 1.1 * _TIME_LIMIT
            while not _take(file.fileno()) and time.monotonic() < deadline:
                time.sleep(0.1)
        yield


def _take(descriptor: int) -> bool:
    """This kind of lock ends with its process, and a forked worker does not inherit it."""
    try:
        fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        if error.errno not in (errno.EACCES, errno.EAGAIN):
            raise
        return False
    return True


def ensure(device_index: int | None = 0) -> bool:
    """Runs the selftest if the Hopper kernels wait for it. False if it has failed, now or before."""
    gpu = _native.cuda.Gpu(device_index or 0)
    if gpu.capability != 90 or os.environ.get("CONVFUSE_WGMMA") in ("0", "1"):
        return True
    if gpu.wgmma_refusal() == _native.cuda.AWAITS_SELFTEST:
        with _alone():
            if gpu.wgmma_refusal() == _native.cuda.AWAITS_SELFTEST:
                _run(gpu, device_index or 0, ["wgmma"], quiet=True)
    return not gpu.wgmma_refusal()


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
    with _alone():
        families = ["plain", "depthwise", "fma", "mma", *["wgmma"] * (gpu.capability == 90)]
        passed = _run(gpu, device_index, families, quiet=False)
    switches.reconsider()
    if not passed:
        return 1
    print("The selftest passed." + ("" if gpu.wgmma_refusal() else " The wgmma kernels are now allowed."))
    return 0
