"""Runs a step in a child process with a time limit, so that a fault or a hang in one costs only that one."""

import contextlib
import dataclasses
import json
import os
import select
import shlex
import shutil
import signal
import subprocess
import threading
import time
from collections.abc import Callable

from gpu_check import items

# Leaves a watcher in the child's process group, which kills the group when the parent's end of the pipe closes. That
# happens however the parent dies, and reaches the child's own children, which could keep the GPU busy.
_TETHERED = ["sh", "-c", 'exec 3<&0 </dev/null; ( (read _ <&3; kill -9 0) >/dev/null 2>&1 &); exec "$@" 3<&-', "sh"]


@dataclasses.dataclass(eq=False)
class Step:
    name: str
    command: list[str]
    environment: dict[str, str] = dataclasses.field(default_factory=dict)
    share: float = 0.12  # of the whole run's time, at most
    patience: float | None = None  # the seconds of silence that are a hang, in an item or else after any output
    wgmma: str = "never"  # "never", "needed", or "if allowed"
    timed: bool = False  # so nothing may run beside it
    optional: bool = False  # so running out of time is no failure
    resumable: bool = False  # another process can take up the items that are not done
    not_applicable: int = items.NOT_APPLICABLE
    cannot_run: str = ""  # output that means the same
    save: Callable[[object, str], None] = lambda data, failure: None  # gets each item's data and failure
    done: list[str] = dataclasses.field(default_factory=list)


@dataclasses.dataclass
class Verdict:
    """On one process."""

    name: str
    status: str  # passed, skipped, unfinished, FAILED, HUNG, TIMEOUT or UNSAVED
    seconds: float
    detail: str
    failures: dict[str, str] = dataclasses.field(default_factory=dict)  # by item
    died_in: str = ""  # an item
    out_of_time: bool = False
    families: list[str] = dataclasses.field(default_factory=list)  # that it was allowed

    @property
    def bad(self):
        return self.status.isupper()

    @property
    def broke(self):
        return self.status in ("FAILED", "HUNG")


class Log:
    """Takes each line as it comes, under its step's name, so that nothing is lost if this process is killed."""

    ROOM, ROOM_FOR_A_PROCESS = 12 << 20, 256 << 10  # bytes of the children's output

    def __init__(self, path):
        self._path, self._lock, self._start, self._size = path, threading.Lock(), time.monotonic(), 0

    def write(self, name, line, always=False):
        data = f"{time.monotonic() - self._start:5.1f} {name}| {line[:2000]}\n".encode(errors="replace")
        with self._lock, contextlib.suppress(OSError):
            if always or self._size < self.ROOM:
                with open(self._path, "ab") as file:
                    self._size += file.write(data)
        return len(data)


class _Listener:
    """Follows one process's output."""

    def __init__(self, step, log):
        self.step, self._log, self._logged, self._rest = step, log, 0, b""
        self.last_line, self.heard_at, self.excused, self.unsaved = "", None, False, ""
        self.running, self.failures = None, {}  # the message of the item that has not ended

    def hear(self, data):
        self.heard_at = time.monotonic()
        *lines, self._rest = (self._rest + data).split(b"\n")
        self._rest = self._rest[-(1 << 20) :]
        for line in filter(None, (line.decode(errors="replace").rstrip() for line in lines)):
            if line.startswith(items.MARK):
                with contextlib.suppress(json.JSONDecodeError):  # other output can land in the middle of it
                    self._receive(json.loads(line.removeprefix(items.MARK)))
                    continue
            self.last_line = line
            self.excused |= bool(self.step.cannot_run) and self.step.cannot_run in line
            if self._logged < Log.ROOM_FOR_A_PROCESS:
                self._logged += self._log.write(self.step.name, line)

    def _receive(self, message):
        if message["ended"]:
            self.end(message, message["failure"])
            return
        if not self.running:
            self._log.write(self.step.name, f"starting {message['item']}", always=True)
        self.running = message

    def end(self, message, failure):
        self.running = None
        if not message.get("repeatable"):
            self.step.done.append(message["item"])
        if failure:
            self.failures[message["item"]] = failure
            self._log.write(self.step.name, f"{message['item']}: FAILED: {failure}", always=True)
        if message["data"]:
            try:
                self.step.save(message["data"], failure)
            except ValueError as error:  # the other results may still be saved, and the log gets this one
                self.unsaved = f"{message['item']} was not saved: {error}"
                self._log.write(self.step.name, f"{self.unsaved}: {message['data'].get('outcomes')}", always=True)

    @property
    def silence(self):
        """A slow start is no hang."""
        return (
            0
            if self.heard_at is None or (self.step.resumable and not self.running)
            else time.monotonic() - self.heard_at
        )


def run_step(step, limit, log, environment=None, stopping=None):
    """Runs one process, for at most `limit` seconds or until the event `stopping` is set."""
    start, listener = time.monotonic(), _Listener(step, log)
    if limit < 1:
        status, detail = "TIMEOUT", "no time was left to start it"
    elif not shutil.which(step.command[0]):
        status, detail = "skipped", f"{step.command[0]} is not installed"
    else:
        variables = {**step.environment, **(environment or {})}
        log.write(step.name, "$ " + shlex.join([*map("=".join, variables.items()), *step.command]), always=True)
        with _child(step, variables) as child:
            status, detail = _follow(child, listener, start + limit, stopping or threading.Event())
    died_in, out_of_time = "", status == "TIMEOUT"
    if (message := listener.running) and status in ("FAILED", "HUNG"):
        died_in = message["item"]
        listener.end(message, message.get("failure") or detail)
    if listener.excused:
        status, detail, died_in, listener.failures = "skipped", step.cannot_run, "", {}
    elif listener.failures:
        status, detail = "HUNG" if status == "HUNG" else "FAILED", ": ".join(next(reversed(listener.failures.items())))
    elif listener.unsaved and status == "passed":
        status, detail = "UNSAVED", listener.unsaved
    log.write(step.name, f"== {status}: {detail}", always=True)
    seconds = round(time.monotonic() - start, 1)
    return Verdict(step.name, status, seconds, detail, listener.failures, died_in, out_of_time)


@contextlib.contextmanager
def _child(step, variables):
    variables = {**variables, items.DONE: json.dumps(step.done), "PYTHONUNBUFFERED": "1", "PYTHONFAULTHANDLER": "1"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    child = subprocess.Popen([*_TETHERED, *step.command], **pipes, env=os.environ | variables, start_new_session=True)
    try:
        yield child
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGKILL)
        with contextlib.suppress(subprocess.TimeoutExpired):
            child.wait(5)  # one that is stuck in the driver does not even die
        child.stdin.close()
        child.stdout.close()


def _follow(child, listener, deadline, stopping):
    """The status and a line about it."""
    step, start = listener.step, time.monotonic()
    while True:
        code, data = child.poll(), b""  # first, so that all it wrote before it ended is still read
        if select.select([child.stdout], [], [], 0.1)[0]:
            if data := os.read(child.stdout.fileno(), 1 << 16):
                listener.hear(data)
            elif code is None:
                time.sleep(0.01)
        if code is not None and not data:
            break
        late = time.monotonic() > deadline
        # A hang near the end of the step's time must not pass for slowness.
        if step.patience and listener.silence > step.patience / (2 if late and listener.running else 1):
            return "HUNG", f"silent for {listener.silence:.0f} s"
        if late or stopping.is_set():
            listener.hear(b"\n")
            return "TIMEOUT", f"stopped after {time.monotonic() - start:.0f} s"
    listener.hear(b"\n")
    status = {0: "passed", step.not_applicable: "skipped"}.get(code, "FAILED")
    return status, f"killed by signal {-code}" if code < 0 else listener.last_line.strip("= ")[:300]
