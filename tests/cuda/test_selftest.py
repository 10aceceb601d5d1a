"""The gate in front of the wgmma family, the selftest that opens it, and autotuning."""

import itertools
import os
import sys

import pytest
import torch
from convfuse import _cuda, _native
from convfuse._cuda import planning, selftest, trials
from cuda_plans import WORKLOADS, case_of, gpu, options, problem_of, sweeps
from gpusim import cases
from gpusim.backend import Setup, simulated

models = itertools.count(200)


@pytest.fixture
def new_gpu():
    """An sm_90 model that no selftest has seen: the simulator's name includes its number of multiprocessors."""
    with gpu("sm_90a", next(models)):
        del os.environ["CONVFUSE_WGMMA"]
        yield


@pytest.fixture(scope="module")
def problem():
    return problem_of(WORKLOADS["level2/93"])


def child(monkeypatch, code):
    monkeypatch.setattr(selftest, "_CHILD", [sys.executable, "-S", "-c", code])


def family(problem):
    return _native.candidates(problem, options())[0].name.partition("/")[0]


def test_a_passed_selftest_opens_the_gate_for_that_model_only(new_gpu, problem, monkeypatch, kernel_cache):
    assert family(problem) == "mma"
    assert "convfuse selftest" in _cuda.held_back(problem, options())
    with pytest.raises(ValueError, match="convfuse selftest"):
        _native.Plan(problem, options(algorithm="wgmma"))
    key = _cuda.cache_key(0)

    child(monkeypatch, "import os; assert os.environ['CONVFUSE_WGMMA'] == '1'")
    assert selftest.ensure(0)
    assert (family(problem), _cuda.held_back(problem, options())) == ("wgmma", "")
    assert _cuda.cache_key(0) != key
    verdict = f"{_native.cuda.toolchain()} on {_native.cuda.Gpu(0).name}\0".encode()
    entries = [path.read_bytes() for path in kernel_cache.iterdir()]
    assert any(verdict in entry and entry.endswith(b"passed") for entry in entries)

    child(monkeypatch, "raise SystemExit('it must not run again')")
    assert selftest.ensure(0)
    with gpu("sm_90a", next(models)):
        del os.environ["CONVFUSE_WGMMA"]
        assert family(problem) == "mma"


@pytest.mark.parametrize(
    "code", ["raise SystemExit(1)", "import os; os.kill(os.getpid(), 9)", "import time; time.sleep(60)"]
)
def test_a_wrong_result_a_crash_or_a_hang_shuts_the_gate(new_gpu, problem, monkeypatch, capsys, code):
    _native.cuda.Gpu(0).record_selftest(True)
    child(monkeypatch, code)
    monkeypatch.setattr(selftest, "_TIME_LIMIT", 0.5)
    assert selftest.main([]) == 1
    assert "The wgmma kernels stay off" in capsys.readouterr().err
    assert family(problem) == "mma"


def test_the_verdict_holds_in_this_process_without_a_cache(new_gpu, problem, monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    os.environ["CONVFUSE_CACHE_DIR"] = str(tmp_path / "file")
    child(monkeypatch, "")
    assert selftest.main(["--device", "cuda:0"]) == 0
    assert family(problem) == "wgmma"


def test_nothing_is_held_back_where_the_selftest_would_not_help(problem):
    for arch, tf32 in (("sm_80", True), ("sm_90", True), ("sm_90a", False)):
        with gpu(arch):
            assert _cuda.held_back(problem, options(allow_tf32=tf32)) == ""


def test_a_missing_gpu_is_reported_without_a_traceback(new_gpu, capsys):
    assert selftest.main(["--device", "cuda:7"]) == 1
    assert "cannot test the GPU kernels: device_index is 7" in capsys.readouterr().err


@pytest.mark.parametrize("case", trials.CASES, ids=lambda case: case.name)
def test_the_trials_pass_in_the_simulator(case):
    with simulated(Setup(arch="sm_90a", algorithm="wgmma")):
        assert trials.fault(cases.reduced(case, 12), "wgmma", torch.device("cpu")) == ""


def test_the_trials_notice_a_wrong_result():
    with simulated(Setup(arch="sm_90a", algorithm="wgmma")):  # TF32, held to the fp32 bound
        assert "the error is" in trials.fault(cases.reduced(trials.CASES[0], 12), "plain", torch.device("cpu"))


def test_the_trials_use_every_hopper_mechanism():
    sources = "".join(sweep.source for case in trials.CASES for sweep in sweeps(case, "sm_90a", "wgmma"))
    for flag in ("kUsesTma", "kResident", "kFlat", "kAlignsRows", "kReduces"):
        assert f"{flag} = true" in sources and f"{flag} = false" in sources


@pytest.mark.parametrize("benchmark", [False, True])
def test_cudnn_benchmark_keeps_the_fastest_candidate(monkeypatch, benchmark):
    problem, timed = problem_of(case_of([1, 2, 8], 4, [3])), []

    def milliseconds(trial, plan, device_index):
        timed.append(plan.algorithm)
        return -len(timed)  # the cost model's last is the fastest

    monkeypatch.setattr(planning, "_milliseconds", milliseconds)
    monkeypatch.setattr(planning, "_capturing", lambda device_index: False)
    monkeypatch.setattr(torch.backends.cudnn, "benchmark", benchmark)
    with gpu("sm_80"):
        names = [each.name for each in _native.candidates(problem, options(allow_tf32=False)) if not each.refusal]
        chosen = _cuda.plan(problem, options(allow_tf32=False), print).algorithm
    assert len(names) > 1
    assert (timed, chosen) == ((names, names[-1]) if benchmark else ([], names[0]))


def test_pytorchs_tf32_switch_is_followed(monkeypatch):
    assert _cuda.allow_tf32()
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", False)
    assert not _cuda.allow_tf32()
