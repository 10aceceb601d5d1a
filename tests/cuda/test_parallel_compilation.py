"""A model's kernels compile side by side. The compiler's work is injected: it only waits for the other layers'."""

import copy
import io
import subprocess
import sys
import threading

import convfuse
import pytest
import torch
from convfuse import _native
from convfuse._compile import regions
from convfuse._cuda import jobs
from convfuse._region import lowering
from gpusim.pretend import PYTORCH, pretending
from torch import nn
from torch.utils.checkpoint import checkpoint


class Compiler:
    """Holds back each kernel until `together` of them are being compiled."""

    def __init__(self):
        self.done, self.overlapped = set(), True
        self.together = threading.Barrier(2, timeout=30)

    def precompile(self, code):
        try:
            self.together.wait()
        except threading.BrokenBarrierError:
            self.overlapped = False
        self.done.add(code.source)


class Branching(nn.Sequential):
    def forward(self, x):
        return super().forward(x if x.sum() > -1e9 else -x)


@pytest.fixture
def gpu(tmp_path, monkeypatch):
    """Without regions, each of which would be one contestant."""
    monkeypatch.setattr(lowering, "_repays", lambda *_: False)
    monkeypatch.setattr(regions, "place", lambda *_: None)
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", False)
    with pretending(tmp_path) as gpu:
        yield gpu


@pytest.fixture
def compiler(gpu, monkeypatch):
    compiler = Compiler()
    monkeypatch.setattr(jobs, "_compilers", threading.Semaphore(2))
    monkeypatch.setattr(_native.cuda.Gpu, "is_compiled", lambda gpu, code: code.source in compiler.done)
    monkeypatch.setattr(_native.cuda.Gpu, "precompile", lambda gpu, code: compiler.precompile(code))
    return compiler


def models(kind=nn.Sequential):
    stock = kind(nn.Conv1d(4, 2, 1, bias=False), nn.Conv1d(2, 4, 1, bias=False))
    return stock, convfuse.optimize(copy.deepcopy(stock))


def signal():
    return torch.randn(2, 4, 32)


@pytest.mark.parametrize("kind", [nn.Sequential, Branching])
@torch.no_grad()
def test_the_first_call_compiles_and_races_every_layer(gpu, compiler, kind):
    (stock, fast), x = models(kind), signal()
    torch.testing.assert_close(fast(x), stock(x))
    assert compiler.overlapped and len(compiler.done) == 2
    gpu.runs.clear()
    with gpu.capture():
        torch.testing.assert_close(fast(x), stock(x))
    assert [name.partition("/")[0] for name in gpu.runs] == ["plain"] * 2


def test_explain_gives_the_verdicts_and_not_the_wait(gpu, compiler):
    rows = convfuse.explain(models()[0], signal()).rows
    assert compiler.overlapped and [row.reason for row in rows] == ["it was faster than PyTorch"] * 2


@torch.no_grad()
def test_a_call_that_fails_leaves_the_races_to_the_next(gpu, compiler):
    (stock, fast), x = models(), signal()
    hook = fast[1].register_forward_hook(lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        fast(x)
    hook.remove()
    torch.testing.assert_close(fast(x), stock(x))
    fast(x)
    assert PYTORCH not in gpu.runs[-2:]


@torch.no_grad()
def test_one_layer_and_a_strict_model_give_the_same_bits_from_the_first_call(gpu, compiler):
    compiler.together = threading.Barrier(1)
    (stock, _), x = models(), signal()
    layer = convfuse.optimize(stock[0])
    first = layer(x)
    assert gpu.runs[-1] != PYTORCH and torch.equal(first, layer(x))
    gpu.runs.clear()
    convfuse.optimize(stock, strict=True)(x)
    assert len(gpu.runs) == 2 and PYTORCH not in gpu.runs


@pytest.mark.parametrize("checkpointed", [False, True])
def test_the_first_training_step(gpu, compiler, checkpointed):
    compiler.together = threading.Barrier(1)
    (stock, fast), x = models(), signal().requires_grad_()
    expected = torch.autograd.grad(stock(x).square().sum(), [x, *stock.parameters()])
    for _ in range(3):
        y = checkpoint(fast, x, use_reentrant=False) if checkpointed else fast(x)
        torch.testing.assert_close(torch.autograd.grad(y.square().sum(), [x, *fast.parameters()]), expected)
    assert PYTORCH not in gpu.runs[-2:]


@pytest.mark.parametrize(("strict", "dynamic"), [(False, True), (True, False)])
@torch.no_grad()
def test_the_compiler_back_end_starts_every_kernel_before_the_first_call(gpu, compiler, strict, dynamic):
    from convfuse import _compile, _settings

    def backend(module, inputs):
        _compile.fuse(module, _settings.Settings(strict=strict))
        jobs.wait()
        compiled.extend(compiler.done)
        return module

    (stock, _), x, compiled = models(), signal(), []
    torch.compiler.reset()
    torch.testing.assert_close(torch.compile(stock, backend=backend, dynamic=dynamic)(x), stock(x))
    assert compiler.overlapped and len(compiled) == len(compiler.done) == 2
    assert gpu.runs[-1] != PYTORCH and (gpu.events == 0) == strict


@pytest.mark.parametrize("terminal", [False, True])
def test_only_a_terminal_gets_a_progress_bar(monkeypatch, terminal):
    class Stream(io.StringIO):
        def isatty(self):
            return terminal

        def write(self, text):
            if "compiling GPU kernels" in text:
                shown.set()
            return super().write(text)

    shown = threading.Event()
    for name in ("FORCE_COLOR", "TTY_COMPATIBLE", "TTY_INTERACTIVE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", Stream())
    monkeypatch.setattr(jobs, "_QUIET_SECONDS", 0)
    jobs.start(("slow",), lambda: shown.wait(30 if terminal else 0.2))
    jobs.wait()
    assert not jobs.busy()
    assert "0/1" in sys.stderr.getvalue() if terminal else sys.stderr.getvalue() == ""


def test_a_program_that_ends_waits_only_for_the_kernels_under_way():
    code = f"""
import runpy, threading, time
jobs = runpy.run_path({jobs.__file__!r})
for index in range(100):
    jobs["start"]((index,), lambda: (time.sleep(0.5), print("done", flush=True)))
"""
    output = subprocess.run([sys.executable, "-S", "-c", code], capture_output=True, text=True, timeout=100).stdout
    assert 1 <= output.count("done") < 100
