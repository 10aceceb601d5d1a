"""A whole run on a pretended H100, with real child processes that stand in for the slow ones."""

import dataclasses
import json
import sys
import zipfile
from types import SimpleNamespace

import pytest
import torch
from convfuse._cli import main as convfuse_main
from convfuse._cli import parser
from convfuse._records.reader import read_results, read_runs

from gpu_check import __main__ as gpu_check
from gpu_check import runner, session
from gpu_check.stand_in import CASES

EVERYONE = ["convfuse", "PyTorch eager", "torch.compile"]
EVERYONE += [f"{family}/{tile}" for family in ("plain", "mma", "wgmma") for tile in "ab"]
EVERYTHING = {f"{case}: {name}" for case in CASES for name in EVERYONE}


@pytest.fixture
def check(root, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("PYTHONPATH", str(root / "tests"))
    monkeypatch.delenv("CONVFUSE_WGMMA", raising=False)
    for name, answer in {"is_available": True, "get_device_capability": (9, 0), "get_device_name": "H100"}.items():
        monkeypatch.setattr(torch.cuda, name, lambda *_, answer=answer: answer)

    def run(*arguments, statuses=None, layers=False):
        """`statuses` has those that a step's first processes end with, if they are not to pass."""
        started = []

        def run_step(step, limit, log, environment, stopping):
            started.append((step.name, environment["CONVFUSE_WGMMA"]))
            if "bench" in step.command:
                parser().parse_args(step.command[3:])
            if waiting := (statuses or {}).get(step.name):
                return runner.Verdict(step.name, (status := waiting.pop(0)), 0, "", out_of_time=status == "TIMEOUT")
            if not step.name.startswith("layers: time" if layers else "workloads: time"):
                return runner.Verdict(step.name, "passed", 0, "")
            command = [sys.executable, "-S", "-m", "gpu_check.stand_in", step.command[4]]
            return runner.run_step(dataclasses.replace(step, command=command), limit, log, environment, stopping)

        monkeypatch.setattr(session, "run_step", run_step)
        status = gpu_check.main(["--results", str(tmp_path), "--seconds", "3000", *arguments])
        (results,) = read_results(tmp_path / ("layers.json" if layers else "results.json"))
        attempts = {f"{case.name}: {one.name}": one for case in results.outcomes for one in case.attempts}
        timed = {name for name, attempt in attempts.items() if attempt.samples_ns}
        summary = json.loads((tmp_path / "summary.json").read_text())
        out = capsys.readouterr().out
        return SimpleNamespace(status=status, started=started, attempts=attempts, timed=timed, summary=summary, out=out)

    return run


def test_a_clean_run_leaves_what_a_record_needs(check, tmp_path):
    run = check()
    assert (run.status, run.timed, run.summary["families"]) == (0, EVERYTHING, ["plain", "mma", "wgmma"])
    assert run.summary["finished"] and len(run.summary["sources"]) == 16 and "toolchain" in run.summary
    assert {("tests marked gpu", "1"), ("layers: time wgmma", "1"), ("CPU: times", "0")} <= set(run.started)
    first_wgmma = [allowed for _, allowed in run.started].index("1")
    assert ("workloads: time torch.compile", "0") in run.started[:first_wgmma]
    assert convfuse_main(["report", str(tmp_path / "results.json"), "--record", str(tmp_path / "record.yaml")]) == 0
    assert [one.implementation.title for one in read_runs(tmp_path / "record.yaml")] == EVERYONE[:3] * 2


@pytest.mark.parametrize(
    ("mishap", "victim", "cause"),
    [
        ("fault", "first: wgmma/b", "CUDA error"),
        ("hang", "first: wgmma/a", "silent for"),
        ("fault", "second: mma/a", "CUDA error"),
        ("crash", "first: PyTorch eager", "killed by signal"),
    ],
)
def test_a_mishap_costs_only_its_own_result(check, tmp_path, mishap, cause, victim):
    run = check("--inject", f"{mishap}={victim}", "--patience", "2" if mishap == "hang" else "60")
    assert (run.status, run.timed) == (1, EVERYTHING - {victim})
    assert run.attempts[victim].status == "runtime_error" and cause in run.attempts[victim].note
    assert f"starting {victim}" in (tmp_path / "log.txt").read_text() and victim in run.out
    allowed = "0" if "wgmma" in victim else "1"
    assert run.attempts["second: convfuse"].note == allowed and ("tests marked gpu", allowed) in run.started
    assert ("wgmma" in run.summary["families"]) == (allowed == "1")


@pytest.mark.parametrize("status", ["FAILED", "HUNG"])
def test_after_its_check_wgmma_waits_until_the_rest_is_saved(check, status):
    run = check(statuses={"wgmma: float64, stream, graph": [status]})
    order = [name for name, _ in run.started]
    assert run.timed == EVERYTHING and run.attempts["first: convfuse"].note == "0"
    assert order.index("mma: racecheck") < order.index("workloads: time wgmma") < order.index("selftest")


def test_the_planners_choice_runs_again_without_wgmma(check, monkeypatch):
    monkeypatch.setenv("STAND_IN_FAILS", "second with Hopper")
    run = check()
    assert (run.status, run.timed) == (1, EVERYTHING)
    assert [run.attempts[f"{case}: convfuse"].note for case in CASES] == ["1", "0"]


def test_wgmma_is_not_blamed_for_another_familys_fault(check):
    run = check("--inject", "fault=first: mma/a", "--inject", "fault=first: convfuse")
    assert run.timed == EVERYTHING - {"first: mma/a", "first: convfuse"}
    assert run.attempts["second: convfuse"].note == "1"


@pytest.mark.parametrize(("second", "allowed"), [("passed", "0"), ("FAILED", "1")])
def test_the_tests_count_against_wgmma_only_if_they_pass_without_it(check, second, allowed):
    run = check(statuses={"tests marked gpu": ["FAILED", second]})
    assert [wgmma for name, wgmma in run.started if name == "tests marked gpu"] == ["1", "0"]
    assert run.status == 1 and ("layers: time convfuse", allowed) in run.started


def test_a_timing_that_uses_up_its_share_goes_on_later(check):
    run = check(statuses={"workloads: time mma": ["TIMEOUT"], "CPU: times": ["TIMEOUT"]})
    assert (run.status, run.timed) == (0, EVERYTHING) and "2 unfinished, 0 failed" in run.out


def test_a_step_that_keeps_hanging_waits_until_the_rest_is_saved(check, monkeypatch):
    monkeypatch.setattr(session, "_MOST_HANGS", 1)
    run = check("--inject", "hang=first: mma/a", "--patience", "2")
    order = [name for name, _ in run.started]
    assert run.timed == EVERYTHING - {"first: mma/a"} and "workloads: time mma" in order[order.index("selftest") :]


def test_wgmma_can_be_kept_out(check, monkeypatch):
    monkeypatch.setenv("CONVFUSE_WGMMA", "0")
    run = check()
    assert run.status == 0 and {allowed for _, allowed in run.started} == {"0"}


def test_later_runs_lose_nothing_and_add_one_file(check, tmp_path):
    check()
    first = (tmp_path / "results.json").read_bytes()
    more = check("--more", layers=True)
    assert more.timed == {name for name in EVERYTHING if "compile" not in name}
    assert not any(name.startswith("workloads") for name, _ in more.started)
    assert (tmp_path / "results.json").read_bytes() == first
    check()
    assert {path.name for path in tmp_path.iterdir()} == {"log.txt", "summary.json", "results.json", "previous.zip"}
    with zipfile.ZipFile(tmp_path / "previous.zip") as archive:
        assert archive.read("2/results.json") == first and "2/layers.json" in archive.namelist()
