"""The parts of `make gpu-check` that can be tried without a GPU."""

import contextlib
import json
import sys
from unittest import mock

import pytest
import torch
from convfuse._bench.cases import read_cases
from convfuse._cli import main as convfuse_main
from convfuse._cli import parser
from convfuse._records.reader import read_runs

from gpu_check import __main__ as gpu_check
from gpu_check import kernels, rounding
from gpu_check.runner import Step, Verdict, run_step


@pytest.mark.parametrize(
    ("code", "limit", "status", "detail"),
    [
        ("print('a'); print('3 passed')", 60, "passed", "3 passed"),
        ("raise KeyError(1)", 60, "FAILED", "KeyError: 1"),
        ("import os; os.kill(os.getpid(), 9)", 60, "FAILED", "killed by signal 9"),
        ("raise SystemExit(77)", 60, "skipped", ""),
        ("import time; time.sleep(600)", 1, "TIMEOUT", "stopped after 1 s"),
        ("pass", -5, "TIMEOUT", "no time was left to start it"),
    ],
)
def test_a_step_ends_in_a_verdict(tmp_path, code, limit, status, detail):
    verdict = run_step(Step("step", [sys.executable, "-S", "-c", code]), limit, tmp_path / "log")
    assert (verdict.status, verdict.detail) == (status, detail)
    assert f"== step: {status}" in (tmp_path / "log").read_text()


def test_a_missing_program_is_skipped(tmp_path):
    assert run_step(Step("step", [str(tmp_path / "absent")]), 5, tmp_path / "log").status == "skipped"


def test_a_real_run_goes_on_after_failures_and_saves_what_a_record_needs(root, tmp_path, monkeypatch, capsys):
    steps = {}

    def pretend(step, limit, log):
        """Hopper's family is wrong, and so a run with all candidates of one workload dies."""
        steps[step.name] = step
        bad = step.name in ("2 wgmma: float64, stream, graph", "4 level1/57")
        if "bench" in step.command:
            options = parser().parse_args(step.command[3:])
            if options.results and not bad:
                with open(options.results, "w") as file:
                    file.write((root / "tests/cli/data/results-v1.json").read_text())
        return Verdict(step.name, "FAILED" if bad else "passed", 0, "")

    monkeypatch.setattr(gpu_check, "run_step", pretend)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    assert gpu_check.main(["--results", str(tmp_path)]) == 1
    assert f"{len(steps) - 2} passed, 2 failed" in capsys.readouterr().out.splitlines()[-1]
    assert steps["4 level1/57, planner's choice only"].environment == {"CONVFUSE_WGMMA": "0"}
    assert len(json.loads((tmp_path / "summary.json").read_text())) == len(steps)
    assert convfuse_main(["report", str(tmp_path / "results.json"), "--record", str(tmp_path / "record.yaml")]) == 0
    assert len(read_runs(tmp_path / "record.yaml")) == 5 * 2


def test_a_family_that_takes_no_case_is_skipped(capsys):
    assert kernels.main(["absent", "--rehearse"]) == 77
    assert "0 passed, 0 failed, 9 not taken" in capsys.readouterr().out


def test_the_stream_and_graph_checks_call_torch_rightly_and_notice_a_stale_result(monkeypatch):
    for name in ("synchronize", "Stream", "stream", "_sleep", "CUDAGraph", "graph"):
        stand_in = mock.create_autospec(getattr(torch.cuda, name))
        if name in ("stream", "graph"):
            stand_in.return_value = contextlib.nullcontext()
        monkeypatch.setattr(torch.cuda, name, stand_in)
    case, cpu = read_cases(kernels.CASES)[1], torch.device("cpu")
    assert kernels.check(case, contextlib.nullcontext, cpu, [kernels.on_a_stream])[0]
    # This graph replays nothing.
    right, remark = kernels.check(case, contextlib.nullcontext, cpu, [kernels.from_a_graph])
    assert not right and "other bits from a graph" in remark


@pytest.mark.parametrize("name", rounding.ROUNDINGS)
def test_each_rounding_is_told_from_the_others(name):
    conv, x, rounded = torch.nn.Conv2d(16, 8, 3, bias=False), torch.rand(1, 16, 8, 8), rounding.ROUNDINGS[name]
    result = torch.nn.functional.conv2d(rounded(x), rounded(conv.weight.detach()))
    assert rounding.closest_rounding(conv, x, result)[0] == name
