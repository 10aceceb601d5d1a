"""One run's clock and verdicts, and what it does after a step has gone wrong."""

import json
import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from gpu_check import items
from gpu_check.runner import run_step

_MOST_HANGS = 2  # of one step before it is put off; each costs its whole patience


class Session:
    def __init__(self, seconds, log, *, hopper, injected=(), changed=lambda session: None):
        """`hopper` says whether wgmma may run at all. `changed` is called after each verdict."""
        self._seconds, self._deadline, self._log = seconds, time.monotonic() + seconds, log
        self._hopper, self._injected, self._changed = hopper, json.dumps(injected), changed
        self._lock, self._stopping = threading.RLock(), threading.Event()
        self._put_off = []  # steps for `catch_up`
        self._catching_up = False
        self._others_broke = set()  # the cases in which another family has failed
        self._against_wgmma = {}  # each step's first failure
        self.verdicts = []

    @property
    def wgmma_failure(self):
        return next((f"{name}: {detail}" for name, detail in list(self._against_wgmma.items())), "")

    @property
    def wgmma_allowed(self):
        return self._hopper and not self.wgmma_failure

    def run(self, *steps):
        """Runs the steps side by side."""
        with ThreadPoolExecutor(min(12, len(os.sched_getaffinity(0)))) as pool:
            try:
                list(pool.map(self._run, steps))
            except BaseException:
                self._stopping.set()
                raise

    def catch_up(self):
        """Takes up the steps that ran out of time or kept hanging, and then those that were dropped with wgmma.

        The latter can no longer cost the results so far, and what they say helps to mend the kernel.
        """
        steps, self._put_off, self._catching_up = self._put_off, [], True
        for needs_wgmma in (False, True):
            group = [step for step in steps if (step.wgmma == "needed") == needs_wgmma]
            for step in [step for step in group if step.timed]:
                self.run(step)
            self.run(*[step for step in group if not step.timed])
        self._catching_up = False

    def _run(self, step):
        deadline, hangs = min(self._deadline, time.monotonic() + step.share * self._seconds), 0
        while not self._stopping.is_set():
            if step.wgmma == "needed" and not self._hopper:
                return
            if step.wgmma == "needed" and self.wgmma_failure and not self._catching_up:
                self._put_off.append(step)
                return
            with_wgmma = step.wgmma == "needed" or (step.wgmma == "if allowed" and self.wgmma_allowed)
            # Either value also keeps convfuse from starting a selftest of its own.
            variables = {"CONVFUSE_WGMMA": str(int(with_wgmma)), items.INJECTED: self._injected}
            verdict = run_step(step, deadline - time.monotonic(), self._log, variables, self._stopping)
            verdict.families = ["plain", "mma", *["wgmma"] * with_wgmma]
            hangs += verdict.status == "HUNG"
            with self._lock:
                blamed = self._judge(step, verdict, with_wgmma)
                self._changed(self)
            if blamed and step.wgmma == "if allowed":
                step.done = [name for name in step.done if name not in verdict.failures]
                deadline = min(self._deadline, time.monotonic() + step.share * self._seconds)
            elif not (step.resumable and verdict.died_in and hangs < _MOST_HANGS):
                if (verdict.died_in or verdict.out_of_time) and self._can_wait(step):
                    self._put_off.append(step)
                return

    def _can_wait(self, step):
        return step.resumable and not self._catching_up and time.monotonic() < self._deadline - 1

    def _judge(self, step, verdict, with_wgmma):
        """Records the verdict. Returns whether it counts against wgmma."""
        if verdict.status == "TIMEOUT" and (step.optional or self._can_wait(step)):
            verdict.status = "unfinished"
        self.verdicts.append(verdict)
        self._log.write(step.name, f"families allowed: {', '.join(verdict.families)}", always=True)
        say(f"{step.name}: {verdict.status} after {verdict.seconds:.0f} s" + f": {verdict.detail}" * verdict.bad)
        if not verdict.broke:
            return False
        failed = [name.rpartition(": ") for name in verdict.failures]
        if not with_wgmma:
            self._others_broke |= {
                case for case, _, kernel in failed if kernel.startswith(("plain", "depthwise", "fma", "mma"))
            }
            if not failed and self._against_wgmma.pop(step.name, None):
                say(f"{step.name} fails without wgmma too, so that is not held against it.")
            return False
        # The planner's choice tries every family, so one that is known to fail there is the likelier cause.
        if step.wgmma == "if allowed" and failed and {case for case, _, _ in failed} <= self._others_broke:
            return False
        if not self.wgmma_failure:
            say("Going on without wgmma.")
        self._against_wgmma.setdefault(step.name, verdict.detail)
        return True


def say(text):
    """The results go to files, so the run outlives a terminal that has gone."""
    try:
        print(text, flush=True)
    except OSError:
        return
