"""Work in the background, which is compiling and the selftest, and a progress bar for whoever waits for it.

An executor of the standard library would work through its whole queue before it let an interrupted program end.
"""

from __future__ import annotations

import atexit
import contextlib
import os
import sys
import threading
from collections.abc import Callable, Hashable, Iterator
from concurrent import futures
from typing import Any

_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_QUIET_SECONDS = 0.3  # a shorter wait gets no bar
SELFTEST = "selftest"  # begins the key of such a job, which only waits for another process

_compilers = threading.Semaphore(min(_CORES, 8))  # each takes a few hundred megabytes
_lock = threading.Lock()
_bar_lock = threading.Lock()
_jobs: dict[tuple[Hashable, ...], futures.Future[None]] = {}  # since the last time that all were done


def start(key: tuple[Hashable, ...], work: Callable[[], Any]) -> None:
    """Does nothing if that job is under way. A failure is dropped: whoever needs the result meets it again."""
    with _lock:
        if key in _jobs and not _jobs[key].done():
            return
        job = _jobs[key] = futures.Future()

    def run() -> None:
        with contextlib.nullcontext() if key[0] == SELFTEST else _compilers:
            if job.set_running_or_notify_cancel():
                try:
                    with contextlib.suppress(RuntimeError):
                        work()
                finally:
                    job.set_result(None)

    try:
        threading.Thread(target=run, name="convfuse", daemon=True).start()
    except RuntimeError:  # no thread is left, or the interpreter is ending
        run()


def _unfinished() -> dict[tuple[Hashable, ...], futures.Future[None]]:
    with _lock:
        unfinished = {key: job for key, job in _jobs.items() if not job.done()}
        if not unfinished:
            _jobs.clear()
        return unfinished


def busy() -> bool:
    return bool(_unfinished())


def wait() -> None:
    """Returns when no job is left, so that none disturbs a timing."""
    if not futures.wait(_unfinished().values(), _QUIET_SECONDS).not_done:
        return
    with _bar() as show:
        while unfinished := _unfinished():
            testing = all(key[0] == SELFTEST for key in unfinished)
            total = max(len(_jobs), len(unfinished))
            show("testing the Hopper kernels" if testing else "compiling GPU kernels", total - len(unfinished), total)
            futures.wait(unfinished.values(), return_when=futures.FIRST_COMPLETED)


@contextlib.contextmanager
def _bar() -> Iterator[Callable[[str, int, int], None]]:
    """There is one at a time, on a terminal only, and none inside another of rich's displays."""
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    if not console.is_interactive or hasattr(sys.stderr, "rich_proxied_file") or not _bar_lock.acquire(blocking=False):
        yield lambda *_: None
        return
    columns = ("convfuse: {task.description}", progress.BarColumn(), progress.MofNCompleteColumn())
    options: dict[str, Any] = {"transient": True, "redirect_stdout": False, "redirect_stderr": False}
    try:
        with progress.Progress(*columns, progress.TimeElapsedColumn(), console=console, **options) as bar:
            task = bar.add_task("", visible=False)
            yield lambda text, done, total: bar.update(
                task, description=text, completed=done, total=total, visible=True, refresh=True
            )
    finally:
        _bar_lock.release()


@atexit.register
def _stop() -> None:
    """NVRTC must not be running when its library is torn down. The selftest's process ends with this one."""
    compiling = [job for key, job in _unfinished().items() if not job.cancel() and key[0] != SELFTEST]
    futures.wait(compiling)


def _forget() -> None:
    """A forked process has none of the threads."""
    global _lock
    _lock = threading.Lock()
    _jobs.clear()


os.register_at_fork(after_in_child=_forget)
