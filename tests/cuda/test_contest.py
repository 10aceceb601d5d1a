"""Our kernels against PyTorch on a pretended GPU, with injected times and faults.

TF32 is off in most, because the `plain` kernels compile soonest, and they share a few layers for the same reason.
"""

import copy
import gc
import math
import threading
import warnings
import weakref
from concurrent.futures import ThreadPoolExecutor

import convfuse
import gpusim
import pytest
import torch
import torch.nn.functional as F
from convfuse import _native, _settings
from convfuse._contest import comparison, findings, stand_ins
from convfuse._errors import FallbackWarning
from convfuse._launch import fallback
from convfuse._vocabulary.convolution import Convolution
from gpusim.pretend import PYTORCH, pretending
from torch import nn
from torch.overrides import TorchFunctionMode
from torch.utils.checkpoint import checkpoint

pytestmark = pytest.mark.filterwarnings("error::convfuse._errors.FallbackWarning")


class Residual(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv = nn.Conv1d(4, 4, 3, padding=1)

    def forward(self, x):
        y = self.conv(x)
        y += x
        return y.relu_()


@pytest.fixture
def gpu(tmp_path, monkeypatch):
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", False)
    with pretending(tmp_path) as gpu, torch.no_grad():
        yield gpu
        monkeypatch.undo()  # some of its patches lie over the pretence


@pytest.fixture
def stock():
    return Residual()


def optimized(model, **settings):
    return convfuse.optimize(copy.deepcopy(model), **settings)


def signal(length=32):
    return torch.randn(2, 4, length)


def runs(gpu, fast, stock, x):
    """What ran last in this call, whose result must be right: a family, or PYTORCH."""
    torch.testing.assert_close(fast(x), stock(x), equal_nan=True)
    return gpu.runs[-1].partition("/")[0]


def row(fast, x):
    (only,) = convfuse.explain(fast, x).rows
    return only


def spoil_one(input, output):
    output[-1, -1, -1] += 0.05


def lose(name):
    return 50 if name == PYTORCH else 80


def test_the_faster_kernel_is_kept_and_explained(gpu, stock):
    fast, x = optimized(stock), signal()
    assert runs(gpu, fast, stock, x) == "plain"
    gpu.runs.clear()
    events, found = gpu.events, row(fast, x)
    assert (gpu.runs, gpu.events) == ([found.kernel], events)
    assert (found.fused, found.reason) == (("add", "relu"), "it was faster than PyTorch")
    assert (found.seconds, found.pytorch_seconds) == pytest.approx((10e-6, 50e-6))
    heading, line = str(convfuse.explain(fast, x)).splitlines()
    assert heading.split()[-3:] == ["convfuse", "PyTorch", "why"] and "10.0 us   50.0 us" in line


def test_a_slower_kernel_gives_way_to_pytorch(gpu, stock):
    gpu.microseconds = lose
    fast, x = optimized(stock), signal()
    assert runs(gpu, fast, stock, x) == PYTORCH
    found = row(fast, x)
    assert (found.kernel, found.left, found.reason) == (PYTORCH, ("convolution", "add", "relu"), "PyTorch was faster")
    assert (found.seconds, found.pytorch_seconds) == pytest.approx((80e-6, 50e-6))
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as profile:
        fast(x)
    names = {event.name for event in profile.events()}
    assert "aten::add_" in names and "aten::clone" not in names


def test_pytorch_is_timed_with_its_epilogue(gpu, stock, monkeypatch):
    gpu.microseconds = lambda name: {PYTORCH: 50, "relu": 40}.get(name, 80)
    monkeypatch.setitem(fallback.steps.MEANINGS, "relu", lambda y: gpu._tick("relu") or y.relu())
    assert row(optimized(stock), signal()).pytorch_seconds == pytest.approx(90e-6)


def test_one_slow_sample_does_not_decide(gpu, stock):
    gpu.microseconds = lambda name: 50 if name == PYTORCH else 10 + 5000 * (len(gpu.runs) == 5)
    assert row(optimized(stock), signal()).seconds == pytest.approx(10e-6)


@pytest.mark.parametrize("value", [0.0, math.nan, 1e30])
@pytest.mark.parametrize(
    "fault", [spoil_one, lambda input, output: output.zero_(), lambda input, output: output[0, 0, :1].fill_(math.nan)]
)
def test_a_wrong_result_is_never_returned_whatever_the_first_data(gpu, stock, fault, value):
    gpu.tamper = lambda input, output: input.isfinite().all() and input.any() and fault(input, output)
    fast = optimized(stock)
    with pytest.warns(FallbackWarning, match="plain/.* gave a wrong result") as caught:
        for x in (torch.full((2, 4, 32), value), signal(), signal(8)):
            assert runs(gpu, fast, stock, x) == PYTORCH
    assert len(caught) == 1 and gpu.events == 0
    assert "gave a wrong result" in row(fast, signal()).reason


def test_zero_weights_and_a_zero_gate_hide_no_fault(gpu):
    gpu.tamper = lambda input, output: output.mul_(1.01)
    with pytest.warns(FallbackWarning, match="wrong result"):
        convfuse.functional.conv1d(signal(), torch.zeros(4, 4, 3), epilogue=[("mul", 0.0)])


def test_an_error_shows_through_a_normalisation_and_a_mean():
    def layer(values):
        return F.group_norm(F.conv3d(*values[:3]), 8, *values[3:]).mean((1, 2, 3, 4))

    shapes = [(2, 3, 8, 8, 8), (24, 3, 3, 3, 3), (24,), (24,), (24,)]
    values = stand_ins.make(stand_ins.placements(list(map(torch.empty, shapes)), [0] * 5), 81, torch.device("cpu"))
    assert comparison.fault(layer(values), layer, values, comparison.REDUCTION_FLOOR) == ""
    for channel in range(3):
        dropped = layer([values[0].index_fill(1, torch.tensor(channel), 0), *values[1:]])
        assert "its error is" in comparison.fault(dropped, layer, values, comparison.REDUCTION_FLOOR)


def test_a_kernel_that_writes_nothing_is_wrong(gpu, stock, monkeypatch):
    x, answers = signal(), []
    gpu.tamper = lambda input, output: answers.append(output.clone())
    optimized(stock)(x)
    gpu.restart()
    monkeypatch.setattr(_native.cuda, "read_cache", lambda key: b"")
    monkeypatch.setattr(_native.Plan, "run", lambda *_: None)
    monkeypatch.setattr(
        torch.Tensor, "new_empty_strided", lambda *_, **__: answers[0].clone()
    )  # memory that is used again
    with pytest.warns(FallbackWarning, match="wrong result"):
        optimized(stock)(x)


def test_pytorchs_own_rounding_is_not_held_against_us(gpu, stock, monkeypatch):
    convolve = Convolution.in_pytorch
    monkeypatch.setattr(Convolution, "in_pytorch", lambda self, x, *a: convolve(self, x, *a) + 0.01 * (x.itemsize == 4))
    assert runs(gpu, optimized(stock), stock, signal()) == "plain"


def test_a_fault_stops_the_kernel_at_sizes_where_it_passed(gpu, stock):
    fast = optimized(stock)
    gpu.tamper = lambda input, output: input.shape[-1] == 64 and spoil_one(input, output)
    assert runs(gpu, fast, stock, signal()) == "plain"
    with pytest.warns(FallbackWarning, match="wrong result"):
        assert [runs(gpu, fast, stock, signal(length)) for length in (64, 32)] == [PYTORCH] * 2


@pytest.mark.parametrize("wins", [False, True])
def test_the_next_process_starts_at_once(gpu, stock, wins):
    gpu.microseconds = lambda name: 50 if name == PYTORCH else 10 if wins else 80
    before = row(optimized(stock), signal())
    gpu.restart()
    after = row(optimized(stock), signal())
    assert (gpu.runs, gpu.events) == ([before.kernel], 0)
    assert (after, after.seconds, after.pytorch_seconds) == (before, before.seconds, before.pytorch_seconds)


def test_the_next_process_does_not_run_a_kernel_that_broke_the_context(gpu, stock):
    def broken():
        if gpu.runs:
            raise RuntimeError("CUDA error: an illegal memory access was encountered\nadvice")

    gpu.synchronize = broken
    with pytest.warns(FallbackWarning, match="illegal memory access"):
        optimized(stock)(signal())
    gpu.restart()
    with pytest.warns(FallbackWarning, match="ended with CUDA error: an illegal memory access was encountered. That"):
        optimized(stock)(signal())
    assert gpu.runs == [PYTORCH]


@pytest.mark.parametrize(
    "change",
    [
        lambda patch: gpusim.install("sm_80", 3),
        lambda patch: patch.setattr(torch, "__version__", "3.0.0"),
        lambda patch: patch.setattr("convfuse._contest.similarity._cudnn_version", lambda: 1),
        lambda patch: patch.setattr(torch.backends.cudnn, "enabled", False),
    ],
)
def test_a_verdict_holds_only_for_that_gpu_and_those_versions(gpu, stock, monkeypatch, change):
    optimized(stock)(signal())
    gpu.restart()
    change(monkeypatch)
    gpu.microseconds = lose
    assert runs(gpu, optimized(stock), stock, signal()) == PYTORCH


@pytest.mark.parametrize("text", ["", "{", "null", '["plain", "1", 2.0, ""]', '["plain"]', '{"kernel": 1}'])
def test_a_damaged_verdict_is_found_again(gpu, stock, monkeypatch, tmp_path, text):
    keys, write = [], _native.cuda.write_cache
    monkeypatch.setattr(_native.cuda, "write_cache", lambda key, value: keys.append(key) or write(key, value))
    optimized(stock)(signal())
    for key in keys:
        write(key, text)
    for path in tmp_path.iterdir() if not text else ():
        path.write_bytes(path.read_bytes()[:-20] + b"\xff")
    gpu.restart()
    assert runs(gpu, optimized(stock), stock, signal()) == "plain" and gpu.events > 0


def test_without_a_cache_the_verdict_lasts_for_the_process(gpu, stock, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("CONVFUSE_CACHE_DIR", str(tmp_path / "file"))
    optimized(stock)(signal())
    gpu.runs.clear()
    assert runs(gpu, optimized(stock), stock, signal()) == "plain" and len(gpu.runs) == 1


def test_another_process_does_not_change_the_bits_of_this_one(gpu, stock):
    optimized(stock)(signal())
    ours = dict(findings._known)
    for subject in ours:
        _native.cuda.write_cache(f"finding 1: {subject}", '["plain", 2.0, 1.0, ""]')
    assert runs(gpu, optimized(stock), stock, signal()) == "plain"


def test_similar_sizes_share_a_verdict(gpu, stock):
    fast = optimized(stock)
    fast(signal(32)), fast(signal(33))
    events = gpu.events
    gpu.runs.clear()
    assert {runs(gpu, fast, stock, signal(length)) for length in range(34, 64)} == {"plain"}
    assert (len(gpu.runs), gpu.events) == (30, events)
    assert row(fast, signal(40)).reason == "it was faster than PyTorch at a similar size"
    gpu.microseconds = lose
    assert runs(gpu, fast, stock, signal(16)) == PYTORCH


def test_a_similar_size_that_takes_other_code_is_checked_but_not_timed(gpu, stock):
    fast = optimized(stock)
    first = row(fast, signal(92)).kernel
    events = gpu.events
    gpu.runs.clear()
    second = row(fast, signal(100)).kernel
    assert second != first, "the test needs two sizes that take different kernels"
    assert (gpu.events, gpu.runs) == (events, [second, PYTORCH, second])

    gpu.restart()
    gpu.tamper = lambda input, output: input.shape[-1] == 100 and spoil_one(input, output)
    fast = optimized(stock, frozen=True)
    assert runs(gpu, fast, stock, signal(92)) == "plain"
    with pytest.warns(FallbackWarning, match="wrong result"):
        assert runs(gpu, fast, stock, signal(100)) == PYTORCH


def test_an_input_at_an_odd_address_is_judged_apart(gpu, stock):
    fast, odd = optimized(stock), torch.randn(257)[1:].view(2, 4, 32)
    gpu.tamper = lambda input, output: input.data_ptr() % 16 and spoil_one(input, output)
    assert runs(gpu, fast, stock, signal()) == "plain"
    with gpu.capture():
        assert runs(gpu, fast, stock, odd) == PYTORCH
    with pytest.warns(FallbackWarning, match="wrong result"):
        assert runs(gpu, fast, stock, odd) == PYTORCH
    assert runs(gpu, fast, stock, signal()) == "plain"


def test_nothing_is_timed_during_a_capture(gpu, stock):
    fast, x = optimized(stock), signal()
    with gpu.capture():
        assert "CUDA graph" in row(fast, x).reason
        assert (gpu.runs, gpu.events) == ([PYTORCH], 0)
    assert runs(gpu, fast, stock, x) == "plain"
    gpu.restart()
    with gpu.capture():
        assert runs(gpu, optimized(stock), stock, x) == "plain"


@pytest.mark.parametrize("switch", ["global", "cudnn"])
def test_nothing_is_timed_with_deterministic_algorithms(gpu, stock, monkeypatch, request, switch):
    fast, x = optimized(stock), signal()
    fast(x)
    gpu.events = 0
    monkeypatch.setattr(torch.backends.cudnn, "benchmark", True)
    if switch == "global":
        request.addfinalizer(lambda: torch._C._set_deterministic_algorithms(False))
        torch._C._set_deterministic_algorithms(True)
    else:
        monkeypatch.setattr(torch.backends.cudnn, "deterministic", True)
    assert runs(gpu, fast, stock, x) == PYTORCH and "deterministic" in row(fast, x).reason
    assert runs(gpu, optimized(stock, strict=True), stock, x) == "plain"
    assert gpu.events == 0


def test_strict_and_a_forced_algorithm_always_run_our_kernels(gpu, stock):
    gpu.microseconds = lose
    fast, x = optimized(stock), signal()
    assert runs(gpu, fast, stock, x) == PYTORCH
    gpu.runs.clear()
    assert runs(gpu, optimized(stock, strict=True), stock, x) == "plain"
    with _settings.forced("plain"):
        assert runs(gpu, fast, stock, x) == "plain"
    assert len(gpu.runs) == 2


@pytest.mark.parametrize("strict", [False, True])
def test_cudnn_benchmark_keeps_the_fastest_candidate(gpu, stock, monkeypatch, strict):
    x = signal()
    first, second = (each.name for each in row(optimized(stock, strict=True), x).candidates if not each.refusal)
    gpu.microseconds = {first: 30, second: 20, PYTORCH: 50}.get
    monkeypatch.setattr(torch.backends.cudnn, "benchmark", True)
    assert row(optimized(stock, strict=strict), x).kernel == second
    assert row(optimized(stock, strict=strict), signal(36)).kernel == second


def test_a_race_leaves_no_trace(gpu, stock):
    class Spy(TorchFunctionMode):
        def __torch_function__(self, function, types, args=(), kwargs=None):
            seen.append(function)
            return function(*args, **(kwargs or {}))

    x, seen = signal(), []
    before, state, reference = x.clone(), torch.get_rng_state(), weakref.ref(x)
    with Spy():
        convfuse.functional.conv1d(x, stock.conv.weight, stock.conv.bias, padding=1, epilogue=[("add", x), "relu"])
    assert gpu.events > 0 and torch.conv1d not in seen
    assert torch.equal(x, before) and torch.equal(torch.get_rng_state(), state)
    del x
    gc.collect()
    assert reference() is None


@pytest.mark.parametrize("where", [(stand_ins, "make"), (comparison, "error"), (torch.cuda, "Event")])
def test_a_race_that_runs_out_of_memory_is_left_to_the_next_process(gpu, stock, monkeypatch, where):
    def exhausted(*args, **kwargs):
        attempts.append(args)
        raise torch.OutOfMemoryError("CUDA out of memory")

    fast, attempts = optimized(stock), []
    with monkeypatch.context() as patch, pytest.warns(FallbackWarning, match="too little free memory") as caught:
        patch.setattr(*where, exhausted)
        assert [runs(gpu, fast, stock, signal(length)) for length in (32, 32, 36)] == [PYTORCH] * 3
    assert len(caught) == len(attempts) == 1 and "free memory" in row(fast, signal()).reason
    gpu.restart()
    assert runs(gpu, fast, stock, signal()) == "plain"


@pytest.mark.parametrize("wins", [False, True])
def test_gradients_follow_either_winner(gpu, stock, wins):
    gpu.microseconds = lambda name: 50 if name == PYTORCH else 10 if wins else 80
    fast, x = optimized(stock), signal().requires_grad_()
    with torch.enable_grad():
        assert runs(gpu, fast, stock, x) == ("plain" if wins else PYTORCH)
        assert wins or type(fast(x).grad_fn) is type(stock(x).grad_fn)
        ours, theirs = (torch.autograd.grad(m(x).square().sum(), [x, *m.parameters()]) for m in (fast, stock))
    torch.testing.assert_close(ours, theirs, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("wins", [False, True])
def test_a_layer_that_is_trained_races_again_with_its_backward_pass(gpu, stock, wins):
    gpu.microseconds = lambda name: 50 if name == PYTORCH else 10 if wins else 30  # we run twice, and PyTorch once
    expected, x = "plain" if wins else PYTORCH, signal().requires_grad_()
    for timed in (True, False):
        gpu.restart()
        fast = optimized(stock)
        with torch.enable_grad():
            assert [runs(gpu, fast, stock, x) for _ in range(3)] == ["plain"] * 3, "no backward pass has come yet"
            early = checkpoint(fast, x, use_reentrant=False)
            fast(x).sum().backward()
            with gpu.capture():
                assert runs(gpu, fast, stock, x) == "plain"
            gpu.events = 0
            found = row(fast, x)
            assert runs(gpu, fast, stock, x) == expected and (gpu.events > 0) == timed
            early.sum().backward()
        assert "with the backward pass" in found.reason
        assert (found.seconds, found.pytorch_seconds) == pytest.approx((20e-6 if wins else 60e-6, 50e-6))
        assert runs(gpu, fast, stock, x) == "plain"


def test_inference_mode_and_an_empty_batch(gpu, stock):
    fast = optimized(stock)
    with torch.inference_mode():
        assert runs(gpu, fast, stock, signal()) == "plain"
    assert fast(signal()[:0]).shape == optimized(stock, strict=True)(signal()[:0]).shape == (0, 4, 32)


def test_threads_race_once(gpu, stock):
    optimized(stock)(signal(16))
    one_race, gpu.events = gpu.events, 0
    fast, x, together = optimized(stock), signal(), threading.Barrier(4)

    @torch.no_grad()
    def call(_):
        together.wait()
        return fast(x)

    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(call, range(4)))
    assert gpu.events == one_race and all(torch.equal(result, fast(x)) for result in results)


def no_nvrtc(*args):
    raise RuntimeError("NVRTC was not found")


def old_gpu(patch):
    patch.setitem(gpusim.DEVICES, "sm_75", gpusim.DEVICES["sm_86"]._replace(capability=75))
    gpusim.install("sm_75")


@pytest.mark.parametrize(
    ("words", "change"),
    [
        ("is sm_75", old_gpu),
        ("ROCm", lambda patch: patch.setattr(torch.version, "hip", "7.0")),
        ("NVRTC was not found", lambda patch: patch.setattr(_native.cuda.Gpu, "circumstances", no_nvrtc)),
        ("NVRTC was not found", lambda patch: patch.setattr(_native, "Plan", no_nvrtc)),
    ],
)
def test_an_unusable_gpu_or_compiler_gets_one_warning_and_pytorch(gpu, stock, monkeypatch, words, change):
    change(monkeypatch)
    fast = optimized(stock)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert [runs(gpu, model, stock, signal(n)) for model in (fast, optimized(stock)) for n in (8, 32)] == [
            PYTORCH
        ] * 4
    assert [words in str(warning.message) for warning in caught] == [True]
    assert words in row(fast, signal()).reason
    with pytest.raises(RuntimeError, match=words):
        optimized(stock, strict=True)(signal())


@pytest.mark.parametrize("frozen", [False, True])
def test_a_tensor_core_kernel_with_a_normalisation_passes_its_check(gpu, frozen):
    torch.backends.cudnn.allow_tf32 = True
    stock, x = nn.Sequential(nn.Conv2d(32, 16, 3), nn.GroupNorm(2, 16), nn.SiLU()), torch.randn(1, 32, 10, 18)
    gpu.microseconds = lambda name: 1e5 if name == PYTORCH else 1e4  # one round is enough at such times
    fast = optimized(stock, frozen=frozen)
    assert row(fast, x).kernel.startswith("mma/")
    gpu.launches.clear()
    torch.testing.assert_close(fast(x), stock(x), rtol=4e-3, atol=4e-3)
    assert any("pack" in launch.name for launch in gpu.launches) != frozen
