"""`convfuse bench`, at sizes that take no time."""

import copy
import importlib.util
import json
import re
from pathlib import Path

import convfuse
import pytest
import torch
import yaml
from convfuse._bench import contest, machine, memory, tables, timing, workloads
from convfuse._records.catalogue import NAMES
from convfuse._records.reader import read_results, read_runs
from convfuse._records.results import Attempt
from convfuse._report.ranking import duration
from convfuse._terminal import console

CHAIN = {"transposed": True, "stride": 2, "bias": True, "then": [{"op": "add", "value": 0.5}, {"op": "gelu"}]}


def outcomes():
    return read_results("raw.json")[0].outcomes


def test_a_run_beside_every_pytorch_peer(cli, case_file):
    outcome = cli(
        "bench", case_file(CHAIN), "--device", "cpu", "--threads", 1, "--results", "raw.json", "--record", "r.yaml"
    )
    assert outcome.status == 0, outcome.out
    assert re.search(r"time +spread +speed-up +GFLOP/s +GB/s", outcome.out)
    assert "fully fused" in outcome.out and "against float64" in outcome.out
    (measured,) = outcomes()
    assert [one.name for one in measured.attempts] == ["convfuse", "PyTorch eager", "channels_last", "torch.compile"]
    assert len({len(one.samples_ns) for one in measured.attempts}) == 1 and len(measured.ours.samples_ns) >= 3
    assert measured.flops == 2 * (3 * 9 * 10) * (4 * 6 * 9)
    assert measured.bytes == 4 * (3 * 4 * 9 * 10 + 4 * 6 * 9 + 6 + 3 * 6 * 19 * 21)
    runs = read_runs("r.yaml")
    assert [run.timing.minimum for run in runs] == [min(one.samples_ns) for one in measured.attempts]
    assert "1 thread," in runs[0].environment.details and runs[0].floor_ns > 0


def test_pytorchs_newer_precision_switches_may_have_been_used(bench, case_file):
    with machine.switched(torch.backends.cudnn.conv, fp32_precision="ieee"):
        outcome = bench(case_file())
    assert outcome.status == 0, outcome.out


def test_a_permuted_input_has_its_first_spatial_axis_outside_the_channels(bench, case_file):
    video = {"x": [2, 4, 5, 6, 8], "kernel": [3, 3, 3], "layout": "permuted"}
    assert bench(case_file(video), "--results", "raw.json").status == 0
    assert outcomes()[0].inputs[0].strides == [960, 48, 192, 8, 1]


def test_a_real_record_meets_the_schemas(bench, case_file, validate):
    cases = case_file(
        CHAIN, {"then": [{"op": "residual"}, {"op": "mean"}]}, {"x": [4, 9, 10], "then": [{"op": "mean"}]}
    )
    assert bench(cases, "--record", "r.yaml", "--algorithms").status == 0
    document = yaml.safe_load(Path("r.yaml").read_text())
    assert len(document["runs"]) == 6
    validate(document)


@pytest.mark.parametrize("package", ["onnxruntime", "openvino"])
def test_other_runtimes(bench, case_file, package):
    outcome = bench(case_file(CHAIN), "--peers", package, "--results", "raw.json")
    if not (importlib.util.find_spec(package) and importlib.util.find_spec("onnx")):
        assert outcome.status == 2 and f"pip install {package} onnxscript" in outcome.err
        return
    (peer,) = outcomes()[0].peers
    assert (peer.revision.project, peer.status, len(peer.samples_ns)) == (package, "passed", 3), peer.note


def test_names_and_the_catalogue():
    five = workloads.resolve([])
    assert [one.name for one in five] == ["level1/81", "level1/57", "level2/93", "level1/80", "level2/23"]
    assert [NAMES[one.catalogued] for one in five] == [one.name for one in five]
    assert [round(one.footprint().flops / 1e9) for one in five] == [5, 618, 137, 372, 10]
    assert workloads.resolve(["level1-57"], batch=8)[0].catalogued == five[1].catalogued
    assert workloads.resolve(["level1/57"], batch=7)[0].catalogued is None


def test_a_case_is_not_catalogued_for_its_name(case_file):
    assert workloads.resolve([str(case_file({"name": "level1/57"}))])[0].catalogued is None


def test_a_workload_by_name_with_a_smaller_batch(bench):
    assert bench("level2/23", "--batch", 1, "--results", "raw.json").status == 0
    assert outcomes()[0].inputs[0].shape == [1, 3, 24, 32, 32]


@pytest.mark.parametrize("amount", [1e-3, 1e37])
def test_a_wrong_result_is_recorded_as_failed_and_not_timed(bench, case_file, monkeypatch, amount):
    def spoil_one_element(module, inputs, output):
        output[-1, -1, -1, -1] += amount

    def optimize(model, real=convfuse.optimize, **options):
        fast = real(model, **options)
        fast.register_forward_hook(spoil_one_element)
        return fast

    monkeypatch.setattr(convfuse, "optimize", optimize)
    outcome = bench(case_file(), "--record", "r.yaml", "--results", "raw.json")
    assert read_runs("raw.json") == read_runs("r.yaml")
    assert outcome.status == 1 and "FAILED, its error is" in outcome.out and "Speed-up" not in outcome.out
    ours, eager = read_runs("r.yaml")
    assert (ours.status, ours.timing, eager.status) == ("incorrect_numerical", None, "passed")


def test_a_peer_that_fails_is_named_and_the_rest_go_on(bench, case_file, monkeypatch):
    monkeypatch.setattr(torch, "compile", lambda model: 1 / 0)
    outcome = bench(case_file(), "--peers", "compile,eager")
    assert (
        outcome.status == 0 and "torch.compile failed: ZeroDivisionError" in outcome.out and "Speed-up" in outcome.out
    )


@pytest.mark.parametrize("finished", [0, 1, 2])
def test_an_interruption_keeps_what_was_finished_and_what_was_there(bench, case_file, monkeypatch, finished):
    def run(workload, *arguments, real=contest.run, **options):
        if workload.name == f"case{finished}":
            raise KeyboardInterrupt
        return real(workload, *arguments, **options)

    monkeypatch.setattr(contest, "run", run)
    Path("r.yaml").write_text("older")
    assert bench(case_file({}, CHAIN), "--record", "r.yaml").status == (0 if finished == 2 else 130)
    older = [path.name for path in Path().iterdir() if path.read_text() == "older"]
    assert older == [["r.yaml"], ["r.yaml.previous"], []][finished]
    if finished:
        assert len(read_runs("r.yaml")) == 2 * finished


def test_what_does_not_fit_is_skipped_with_a_batch_that_does(bench, case_file, monkeypatch):
    monkeypatch.setattr(memory, "available", lambda device: 20 << 20)
    cases = case_file({"x": [1000, 4, 30, 30]}, {}, {"x": [1, 4, 10**6, 10**6]})
    outcome = bench(cases, "--results", "raw.json")
    assert outcome.status == 1 and [one.name for one in outcomes()] == ["case1"]
    assert re.search("case2: does not fit in memory.*--batch will not help", outcome.out)
    batch = re.search(r"case0: does not fit in memory.*try --batch (\d+)", outcome.out)[1]
    assert bench(cases, "--only", "case0", "--batch", batch).status == 0


def test_every_algorithm_is_checked_and_timed(bench, case_file):
    outcome = bench(case_file({"x": [1, 16, 20, 20], "out_channels": 16}), "--algorithms", "--results", "raw.json")
    (measured,) = outcomes()
    assert measured.kernels[0] in [one.algorithm for one in measured.forced]
    assert all(one.error < 1e-4 and len(one.samples_ns) == 3 for one in measured.forced)
    assert f"{measured.kernels[0]} *" in outcome.out and "The planner's choice against the best" in outcome.out


def test_the_planner_is_judged_by_least_times(results):
    (outcome,) = results.outcomes
    for name, samples in (("direct", [150, 151]), ("other", [100, 900])):
        outcome.attempts.append(Attempt(name, outcome.ours.revision, "", samples_ns=samples, algorithm=name))
    assert (tables.regret(outcome), outcome.speedup) == (1.5, 3)


@pytest.mark.parametrize(("statistic", "ours", "speedup"), [("mean", "2.000", "3.00"), ("least", "1.900", "3.16")])
def test_the_last_table_is_the_manuals(results, capsys, statistic, ours, speedup):
    lost = copy.deepcopy(results.outcomes[0])
    lost.name, lost.attempts[1].samples_ns = "a|b", [int(float(ours) * 5e5)]
    del lost.attempts[2]
    tables.print_comparison([*results.outcomes, lost], statistic, console())
    lines = capsys.readouterr().out.strip().splitlines()
    assert lines[:4] == [
        "| Workload | convfuse | PyTorch eager | torch.compile | Speed-up | Algorithm |",
        "| --- | --- | --- | --- | --- | --- |",
        f"| small | {ours} ms | 6.000 ms | failed | {speedup} | `direct` |",
        f"| a\\|b | {ours} ms | {duration(float(ours) * 5e5)} | - | 0.50 | `direct` |",
    ]
    assert lines[-1] == f"Speed-up: geometric mean {(float(speedup) / 2) ** 0.5:.2f}x, least 0.50x (a|b)"


@pytest.mark.parametrize(("seconds", "samples"), [(0.001, 3), (0.5, 50), (5, 100)])
def test_seconds_bound_the_samples(monkeypatch, seconds, samples):
    monkeypatch.setattr(timing, "nanoseconds", lambda *_: 10**7)
    (column,) = timing.take_turns([timing.Turn("a", int)], torch.device("cpu"), None, lambda *_: None, seconds)
    assert len(column) == samples


def test_calls_take_turns():
    calls = []
    turns = [timing.Turn(name, lambda name=name: calls.append(name)) for name in "ab"]
    samples = timing.take_turns(turns, torch.device("cpu"), 3, lambda *_: None)
    assert "".join(calls) == "ab" * 4 and [len(column) for column in samples] == [3, 3]


def test_the_environment_is_the_same_from_run_to_run():
    first, second = (json.dumps(machine.environment(torch.device("cpu"))) for _ in range(2))
    assert first == second and str(torch.__version__) in first


def test_expected_refusals(bench, case_file):
    outcome = bench(case_file({"stride": 0, "expect": "error"}, {"expect": "error"}))
    assert outcome.status == 1
    assert (
        "case0: refused, as expected: stride[0] is 0" in outcome.out and "case1: FAILED, it was accepted" in outcome.out
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["level9/1"], "neither a file nor a workload; the workloads are level1/81"),
        (["missing.json"], "missing.json: No such file"),
        (["--batch", "0"], "1 or more"),
        (["--seconds", "0"], "more than 0"),
        (["--peers", "eagre"], "--peers has 'eagre'"),
        (["--only", "nothing"], "--only is 'nothing'"),
        (["--device", "tpu"], "must be cpu, cuda"),
        (["--device", "cuda:99"], "--device is cuda:99, but"),
        (["--record", "nowhere/r.yaml"], "missing or read-only"),
        (["--frozn"], "unrecognized arguments"),
    ],
)
def test_unusable_arguments_stop_before_any_work(bench, arguments, message):
    outcome = bench(*arguments)
    assert (outcome.status, outcome.out) == (2, "") and message in outcome.err


def test_the_command_restarts_once_without_mallocs_caches(monkeypatch):
    from convfuse import _cli

    restarts = []
    monkeypatch.setattr(_cli.platform, "libc_ver", lambda: ("glibc", "2.36"))
    monkeypatch.setattr(_cli.os, "execve", lambda _, __, environment: restarts.append(environment["GLIBC_TUNABLES"]))
    monkeypatch.setenv("GLIBC_TUNABLES", "glibc.cpu.hwcaps=-AVX512F")
    _cli._restart_without_malloc_caches()
    monkeypatch.setenv("GLIBC_TUNABLES", restarts[0])
    _cli._restart_without_malloc_caches()
    assert restarts == ["glibc.cpu.hwcaps=-AVX512F:glibc.malloc.tcache_count=0:glibc.malloc.mxfast=0"]
