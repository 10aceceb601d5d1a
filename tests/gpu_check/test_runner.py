"""One step in one child process."""

import os
import select
import subprocess
import sys
import threading
from types import SimpleNamespace

import pytest

from gpu_check import items
from gpu_check.runner import Log, Step, run_step


@pytest.fixture
def python(tmp_path, root, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(root / "tests"))

    def run(code, limit=60, stopping=None, **more):
        step = Step("step", [sys.executable, "-S", "-c", code], **more)
        return run_step(step, limit, Log(tmp_path / "log"), stopping=stopping)

    return run


@pytest.mark.parametrize(
    ("code", "limit", "status", "detail"),
    [
        ("print('a'); print('3 passed', end='')", 60, "passed", "3 passed"),
        ("raise KeyError(1)", 60, "FAILED", "KeyError: 1"),
        ("import os; os.kill(os.getpid(), 9)", 60, "FAILED", "killed by signal 9"),
        ("raise SystemExit(77)", 60, "skipped", ""),
        ("import os; os.system('sleep 600 &'); print('left one')", 60, "passed", "left one"),
        ("import time; time.sleep(600)", 1, "TIMEOUT", "stopped after"),
        ("while True: print('busy')", 1, "TIMEOUT", "stopped after"),
        ("pass", -5, "TIMEOUT", "no time was left to start it"),
    ],
)
def test_a_step_ends_in_a_verdict(python, tmp_path, code, limit, status, detail):
    verdict = python(code, limit)
    assert verdict.status == status and verdict.detail.startswith(detail)
    assert f"step| == {status}" in (tmp_path / "log").read_text()
    assert (tmp_path / "log").stat().st_size < 2 * Log.ROOM_FOR_A_PROCESS


def test_a_missing_program_or_device_is_skipped(python, tmp_path):
    assert run_step(Step("step", [str(tmp_path / "absent")]), 5, Log(tmp_path / "log")).status == "skipped"
    assert python("raise SystemExit('Error: Device not supported')", cannot_run="not supported").status == "skipped"


def test_an_interruption_stops_a_step(python):
    (stopping := threading.Event()).set()
    assert python("import time; time.sleep(600)", 600, stopping).status == "TIMEOUT"


def test_a_wrong_result_fails_the_step_and_the_process_goes_on(python):
    code = "from gpu_check.items import item\nwith item('a') as a: a.failure = 'wrong'\nwith item('b', 2): pass"
    saved = []
    verdict = python(code, save=lambda *result: saved.append(result))
    assert (verdict.status, verdict.detail, verdict.died_in, saved) == ("FAILED", "a: wrong", "", [(2, "")])


def test_a_result_that_cannot_be_saved_goes_to_the_log_and_stops_nothing(python, tmp_path):
    code = "from gpu_check.items import item\nfor n in ('x', '2'):\n with item(n, {'outcomes': n}): pass"
    saved = []
    verdict = python(code, save=lambda data, _: saved.append(int(data["outcomes"])))
    assert (verdict.status, saved) == ("UNSAVED", [2]) and "x was not saved" in (tmp_path / "log").read_text()


def test_a_new_process_leaves_the_case_that_ended_the_last_one_for_last(monkeypatch):
    monkeypatch.setenv(items.DONE, '["b: mma/1", "a: mma/1"]')
    assert [case.name for case in items.untouched_first(SimpleNamespace(name=name) for name in "abc")] == list("cba")


def test_children_and_theirs_end_with_a_parent_that_is_killed(root, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    child = ["sh", "-c", 'exec >"$0"; sleep 600 & echo up; sleep 600', str(pipe)]
    code = f"from gpu_check.runner import *; run_step(Step('step', {child}), 600, Log({str(tmp_path / 'log')!r}))"
    with subprocess.Popen([sys.executable, "-S", "-c", code], cwd=root / "tests") as parent, pipe.open("rb") as held:
        assert held.readline() == b"up\n"
        parent.kill()
        assert select.select([held], [], [], 60)[0] and held.read() == b""  # nobody is left to hold its other end
