"""The programs that `make gpu-check` starts, as far as they can be tried without a GPU."""

import contextlib
import json
import os
from unittest import mock

import pytest
import torch
from convfuse._bench import machine
from convfuse._bench.cases import parse_case, read_cases
from convfuse._records.reader import read_results

from gpu_check import candidates, contestants, items, kernels, rounding
from gpu_check.samples import Samples
from gpu_check.suites import SMALL_CASES, cases_of


def test_each_kind_of_contestant_sends_what_joins_into_one_outcome(tmp_path, monkeypatch, capsys):
    case = parse_case({"name": "tiny", "x": [1, 8, 4, 8], "out_channels": 8, "kernel": [1, 1]})
    monkeypatch.setattr(contestants, "cases_of", lambda suite, rehearse: [case])
    monkeypatch.setattr(candidates, "_REHEARSED", 1)
    monkeypatch.setattr(machine, "ceilings", lambda device: (1e9, 1e12))
    monkeypatch.setattr(os, "_exit", pytest.fail)
    variables = {"CONVFUSE_CACHE_DIR": str(tmp_path), items.DONE: '["tiny: channels_last"]'}
    for contestant in ("pytorch", "mma", "convfuse"):
        with mock.patch.dict(os.environ, variables):
            assert contestants.main(["workloads", contestant, "--rehearse"]) == 0
    samples = Samples(tmp_path / "results.json")
    for line in capsys.readouterr().out.splitlines():
        if (
            line.startswith(items.MARK)
            and (sent := json.loads(line.removeprefix(items.MARK)))["ended"]
            and sent["data"]
        ):
            samples.save(sent["data"], sent["failure"])
    (results,) = read_results(samples.path)
    (outcome,) = results.outcomes
    assert [one.name.partition("/")[0] for one in outcome.attempts] == ["convfuse", "PyTorch eager", "mma"]
    assert [len(one.samples_ns) for one in outcome.attempts] == [2, 2, 2]
    assert outcome.ours.error < 1e-5 < outcome.forced[0].error  # only the simulator rounds to TF32
    assert outcome.floor_ns == pytest.approx(2 * 32 * 64)
    assert "other processes than its peers" in results.protocol["comparability"]["notes"]


def test_the_suites_can_be_read():
    assert [len(cases_of(suite, rehearse=False)) for suite in ("workloads", "layers")] == [5, 24]


def test_a_family_that_takes_no_case_is_skipped(capsys, monkeypatch):
    monkeypatch.setattr(os, "_exit", pytest.fail)
    with mock.patch.dict(os.environ):
        assert kernels.main(["absent", "--rehearse"]) == 77
    assert "0 passed, 0 failed, 9 not taken" in capsys.readouterr().out


def test_the_stream_and_graph_checks_call_torch_rightly_and_notice_a_stale_result(monkeypatch):
    for name in ("synchronize", "Stream", "stream", "_sleep", "CUDAGraph", "graph"):
        stand_in = mock.create_autospec(getattr(torch.cuda, name))
        if name in ("stream", "graph"):
            stand_in.return_value = contextlib.nullcontext()
        monkeypatch.setattr(torch.cuda, name, stand_in)
    case, cpu = read_cases(SMALL_CASES)[1], torch.device("cpu")
    assert kernels.check(case, contextlib.nullcontext, cpu, [kernels.on_a_stream])[0]
    # This graph replays nothing.
    right, remark = kernels.check(case, contextlib.nullcontext, cpu, [kernels.from_a_graph])
    assert not right and "other bits from a graph" in remark


@pytest.mark.parametrize("name", rounding.ROUNDINGS)
def test_each_rounding_is_told_from_the_others(name):
    conv, x, rounded = torch.nn.Conv2d(16, 8, 3, bias=False), torch.rand(1, 16, 8, 8), rounding.ROUNDINGS[name]
    result = torch.nn.functional.conv2d(rounded(x), rounded(conv.weight.detach()))
    assert rounding.closest_rounding(conv, x, result)[0] == name
