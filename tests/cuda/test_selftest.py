"""The gate in front of the wgmma family, the selftest that opens it, and the TF32 switches."""

import itertools
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from pathlib import Path

import gpusim
import pytest
import torch
from convfuse import _cuda, _native, _settings
from convfuse import _trials as trials
from convfuse._cuda import planning, selftest
from convfuse._launch import launch, lowering
from cuda_plans import LOAD_EXTENSION, WORKLOADS, gpu, options, problem_of
from gpusim.backend import Setup, simulated
from gpusim.pretend import pretending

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


def counting_child(monkeypatch, path, status=0, seconds=0):
    """Each one adds a line with its arguments to the file."""
    path.touch()
    note = f"print(*sys.argv[1:], file=open({str(path)!r}, 'a'), flush=True)"
    child(monkeypatch, f"import sys, time; {note}; time.sleep({seconds}); sys.exit({status})")


def on_disk():
    return _native.cuda.read_cache(f"selftest of {_native.cuda.Gpu(0).circumstances()}").decode()


def family(problem):
    return _native.candidates(problem, options())[0].name.partition("/")[0]


def test_a_passed_selftest_opens_the_gate_for_that_model_only(new_gpu, problem, monkeypatch):
    assert family(problem) == "mma"
    assert "convfuse selftest" in _cuda.held_back(problem, options())
    with pytest.raises(ValueError, match="convfuse selftest"):
        _native.Plan(problem, options(algorithm="wgmma"))

    child(monkeypatch, "import os; assert os.environ['CONVFUSE_WGMMA'] == '1'")
    assert selftest.ensure(0)
    assert (family(problem), _cuda.held_back(problem, options())) == ("wgmma", "")
    assert on_disk() == "passed"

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
    key = _cuda.cache_key(0)
    assert selftest.main([]) == 1
    assert _cuda.cache_key(0) != key and on_disk() == "failed"
    assert "the selftest failed" in _cuda.held_back(problem, options())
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


@pytest.mark.parametrize("status", [0, 1])
def test_threads_share_one_selftest_and_a_failure_is_remembered(new_gpu, monkeypatch, tmp_path, status):
    counting_child(monkeypatch, tmp_path / "runs", status, 0.1)
    with ThreadPoolExecutor(3) as pool:
        assert [*pool.map(selftest.ensure, [0, 0, None]), selftest.ensure(0)] == [status == 0] * 4
    assert (tmp_path / "runs").read_text() == "0 wgmma\n"
    assert on_disk() == ("failed" if status else "passed")
    counting_child(monkeypatch, tmp_path / "runs")
    assert selftest.main([]) == 0 and selftest.ensure(0)
    assert (tmp_path / "runs").read_text().endswith("0 plain depthwise fma mma wgmma\n")


@pytest.mark.parametrize("code", [f"raise SystemExit({selftest.UNTRIED})", "raise KeyboardInterrupt"])
def test_a_selftest_that_could_not_run_is_left_to_the_next_process(new_gpu, monkeypatch, code):
    child(monkeypatch, code)
    assert not selftest.ensure(0) and on_disk() == ""
    child(monkeypatch, "")
    assert not selftest.ensure(0)


def start_rival(seconds):
    """Another process, which holds the cache's lock for a while and then records a pass."""
    gpu = _native.cuda.Gpu(0)
    code = f"""{LOAD_EXTENSION}
import fcntl, os, time
with open(os.environ["CONVFUSE_CACHE_DIR"] + "/selftest.lock", "a") as file:
    fcntl.lockf(file, fcntl.LOCK_EX)
    print(flush=True)
    time.sleep({seconds})
    native.cuda.write_cache({f"selftest of {gpu.circumstances()}"!r}, "passed")
"""
    rival = subprocess.Popen([sys.executable, "-S", "-c", code, _native.__file__], stdout=subprocess.PIPE)
    rival.stdout.readline()
    return rival


def test_a_selftest_of_another_process_is_waited_for(new_gpu, monkeypatch):
    child(monkeypatch, "raise SystemExit('it must not run')")
    with start_rival(0.3):
        assert selftest.ensure(0)


@pytest.mark.parametrize("setting", ["0", "1", None])
def test_the_variable_and_a_stuck_process_keep_nobody_waiting(new_gpu, monkeypatch, tmp_path, setting):
    counting_child(monkeypatch, tmp_path / "runs")
    if setting:
        os.environ["CONVFUSE_WGMMA"] = setting
    else:
        monkeypatch.setattr(selftest, "_TIME_LIMIT", 0.1)
        monkeypatch.setattr(selftest, "_child", lambda arguments, quiet: ("", True))
    with start_rival(200) as rival:
        try:
            assert selftest.ensure(0) and rival.poll() is None
        finally:
            rival.kill()
    assert (tmp_path / "runs").read_text() == ""


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
def test_the_child_ends_with_its_parent():
    tether = str(Path(selftest.__file__).with_name("tether.py"))
    sleeper = [sys.executable, "-S", "-c", "import time; print(flush=True); time.sleep(200)"]
    code = f"import os, subprocess; subprocess.run([*{[sys.executable, '-IS', tether]}, str(os.getpid()), *{sleeper}])"
    with subprocess.Popen([sys.executable, "-S", "-c", code], stdout=subprocess.PIPE) as parent:
        assert parent.stdout.readline() == b"\n"
        parent.kill()
        assert parent.communicate(timeout=100)[0] == b"", "the pipe closes when the child has ended too"


@pytest.mark.parametrize(("status", "expected"), [(0, "wgmma"), (1, "mma")])
def test_it_runs_by_itself_when_a_hopper_kernel_is_first_wanted(
    new_gpu, problem, monkeypatch, tmp_path, status, expected
):
    def wanted(**changes):
        (kernel,) = planning.Planner(problem, options(**changes)).prepared()
        return kernel.name.partition("/")[0]

    monkeypatch.setattr(_native.cuda.Gpu, "is_compiled", lambda *_: True)
    counting_child(monkeypatch, tmp_path / "runs", status)
    assert (wanted(allow_tf32=False), wanted(algorithm="mma")) == ("fma", "mma")
    assert (tmp_path / "runs").read_text() == ""
    assert [wanted(), wanted()] == [expected] * 2
    assert (tmp_path / "runs").read_text() == "0 wgmma\n"


def test_a_pass_does_not_outlive_the_sources(new_gpu, root):
    sources = sorted(str(path) for path in (root / "src/cuda").rglob("*") if path.suffix in (".cpp", ".cuh", ".h"))
    digests = "".join(sha256(Path(path).read_bytes()).hexdigest() for path in sources)
    assert f"sources {sha256(digests.encode()).hexdigest()[:16]}," in _native.cuda.Gpu(0).circumstances()


def reduced(trial):
    """On two small samples. Sizes stay the same modulo 4, on which the alignment of rows depends."""
    return trial._replace(input=(2, trial.input[1], *(min(size, 12 + size % 4) for size in trial.input[2:])))


@pytest.mark.parametrize("trial", trials.TRIALS, ids=lambda trial: trial.name)
def test_the_trials_pass_in_the_simulator(trial):
    with simulated(Setup(arch="sm_90a", algorithm=trial.algorithms[-1])):
        assert trials.fault(reduced(trial), trial.algorithms[-1], torch.device("cpu")) == ""


def test_the_trials_notice_a_wrong_result(monkeypatch, capsys, kernel_cache):
    monkeypatch.setattr(trials, "TRIALS", [reduced(trials.TRIALS[0])])
    with pretending(kernel_cache, "sm_90a", 3) as pretended:
        assert trials.failures(["wgmma"], torch.device("cpu")) == 0
        pretended.tamper = lambda input, output: output[-1, -1, -1, -1].add_(0.1)
        assert trials.failures(["wgmma"], torch.device("cpu")) == 1
    assert "wgmma, resident weights: FAILED: the error is" in capsys.readouterr().err


def test_a_kernel_that_starts_with_too_few_registers_is_refused(kernel_cache):
    trial = reduced(trials.TRIALS[0])
    with pretending(kernel_cache, "sm_90a", 3) as pretended, _settings.forced("wgmma"):
        gpusim.library.load().gpusim_withhold_registers(8)
        try:
            with pytest.raises(RuntimeError, match="starts with 160 registers, but must have 168"):
                trial.site()(*trial.values(torch.device("cpu")))
        finally:
            gpusim.library.load().gpusim_withhold_registers(0)
    assert pretended.launches == []


def test_a_first_odd_address_does_not_break_a_capture(kernel_cache):
    trial = reduced(trials.TRIALS[0])
    site, (x, *others) = trial.site(), trial.values(torch.device("cpu"))
    odd = torch.cat([x.new_zeros(1), x.flatten()])[1:].view_as(x)
    with pretending(kernel_cache, "sm_90a", 3) as pretended, _settings.forced("wgmma"):
        expected = site(x, *others)
        with pretended.capture():
            torch.testing.assert_close(site(odd, *others), expected, rtol=4e-3, atol=4e-3)


def test_the_trials_use_every_hopper_mechanism():
    sources = ""
    for trial in trials.TRIALS:
        site, values = trial.site(), trial.values(torch.device("meta"))
        problem = launch.describe(site.convolution, values, lowering.lower(site.convolution, site.steps, values))
        with gpu("sm_90a"):
            (kernel,) = planning.Planner(problem, options(algorithm=trial.algorithms[-1])).shortlist()
        sources += "".join(code.source for code in kernel.codes)
    for flag in ("kChannelsLast", "kResident", "kFlat", "kAlignsRows", "kStores"):
        assert f"{flag} = true" in sources and f"{flag} = false" in sources
    for text in (
        "BoxLoader",
        ".channels_adjacent = 0",
        ".channels_adjacent = 1",
        "kFoldedTaps = 0",
        "kFoldedTaps = 27",
        *("gemm::VectorLoader", "gemm::GatherLoader", "gemm::combine", "kDrainsRows = true", "kDrainsRows = false"),
    ):
        assert text in sources


@pytest.mark.parametrize(
    "change",
    [
        lambda patch: patch.setattr(torch.backends.cudnn, "allow_tf32", False),
        lambda patch: setattr(torch.backends.cudnn.conv, "fp32_precision", "ieee"),
        lambda patch: patch.setattr(torch.backends.cudnn, "enabled", False),
        lambda patch: patch.setenv("NVIDIA_TF32_OVERRIDE", "0"),
    ],
)
def test_tf32_is_off_wherever_pytorch_is_exact(monkeypatch, change):
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", True)  # so that it is put back
    assert _cuda.allow_tf32()
    change(monkeypatch)
    assert not _cuda.allow_tf32()


def test_the_library_itself_honours_nvidias_override(problem):
    with gpu("sm_90a"):
        os.environ["NVIDIA_TF32_OVERRIDE"] = "0"
        assert family(problem) == "fma"
