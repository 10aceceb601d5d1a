"""Runs a step in a child process with a time limit, so that a fault or a hang in one costs only that one."""

import contextlib
import dataclasses
import os
import shlex
import signal
import subprocess
import tempfile
import time

NOT_APPLICABLE = 77  # a step's exit status


@dataclasses.dataclass
class Step:
    name: str
    command: list[str]
    environment: dict[str, str] = dataclasses.field(default_factory=dict)
    not_applicable: int = NOT_APPLICABLE


@dataclasses.dataclass
class Verdict:
    name: str
    status: str  # passed, skipped, FAILED or TIMEOUT
    seconds: float
    detail: str

    @property
    def bad(self):
        return self.status not in ("passed", "skipped")


def run_step(step, limit, log):
    """Appends the step's output to the file `log` in one piece, since steps may run side by side."""
    start = time.monotonic()
    with tempfile.TemporaryFile("w+", errors="replace") as output:
        status, remark = _wait_for(step, limit, output)
        output.seek(0)
        text = (output.read() + remark).strip()
    verdict = Verdict(step.name, status, round(time.monotonic() - start, 1), text.rpartition("\n")[2].strip("= "))
    with open(log, "a", encoding="utf-8") as file:
        file.write(f"== {step.name}: {status}\n$ {shlex.join(step.command)}\n{text}\n\n")
    print(f"{step.name}: {status} after {verdict.seconds:.0f} s", flush=True)
    return verdict


def _wait_for(step, limit, output):
    if limit < 1:
        return "TIMEOUT", "no time was left to start it"
    environment = {**os.environ, "PYTHONUNBUFFERED": "1", "PYTHONFAULTHANDLER": "1", **step.environment}
    try:
        child = subprocess.Popen(
            step.command,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            env=environment,
            start_new_session=True,
        )
    except FileNotFoundError:
        return "skipped", f"{step.command[0]} is not installed"
    try:
        code = child.wait(limit)
    except subprocess.TimeoutExpired:
        return "TIMEOUT", f"\nstopped after {limit:.0f} s"
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGKILL)  # its own children too, which could keep the GPU busy
        with contextlib.suppress(subprocess.TimeoutExpired):
            child.wait(5)  # one that is stuck in the driver does not even die
    status = {0: "passed", step.not_applicable: "skipped"}.get(code, "FAILED")
    return status, f"\nkilled by signal {-code}" if code < 0 else ""
