"""How a child tells its parent what it is about to run and what came of it. This imports nothing slow.

Work is a series of named items. One that faults ends the process, since a CUDA error makes every later call fail; the
parent then starts another, which skips the items that are done.
"""

import contextlib
import dataclasses
import json
import os
import signal
import sys
import time
import traceback

MARK = "@gpu-check "  # begins a line of output that is a message
DONE, INJECTED = "GPU_CHECK_DONE", "GPU_CHECK_INJECTED"  # variables that hold JSON lists
NOT_APPLICABLE = 77  # an exit status


def _fault():
    raise RuntimeError("CUDA error: an injected fault")


MISHAPS = {"fault": _fault, "crash": lambda: os.kill(os.getpid(), signal.SIGKILL), "hang": lambda: time.sleep(1e6)}


@dataclasses.dataclass
class Report:
    data: object = None  # for the parent to save
    failure: str = ""


def _done():
    return json.loads(os.environ.get(DONE, "[]"))


def pending(name):
    return name not in _done()


def untouched_first(cases):
    """The case that ended the last process is the likeliest to end this one, so it waits for the others."""
    latest = {name.rpartition(": ")[0]: index for index, name in enumerate(_done())}
    return sorted(cases, key=lambda case: latest.get(case.name, -1))


def _send(**message):
    print(f"\n{MARK}{json.dumps(message)}\n", end="", flush=True)


@contextlib.contextmanager
def item(name, data=None, *, repeatable=False):
    """Yields a report to fill in. The parent keeps `data` if the process does not live to send that.

    A `repeatable` item prepares for others, and so counts as done only if it fails.
    """
    report = Report(data)
    _send(item=name, ended=False, data=data)
    try:
        for mishap, text in json.loads(os.environ.get(INJECTED, "[]")):
            if text in name:
                MISHAPS[mishap]()
        yield report
    except Exception as error:
        traceback.print_exc()
        _send(item=name, ended=False, data=data, failure=f"{type(error).__name__}: {error}".splitlines()[0][:300])
        sys.stderr.flush()
        os._exit(1)  # an orderly exit would wait for the GPU
    _send(item=name, ended=True, repeatable=repeatable, **dataclasses.asdict(report))
