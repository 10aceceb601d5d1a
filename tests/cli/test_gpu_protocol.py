"""The benchmark's GPU side: its protocol against stand-ins for torch.cuda, and the real thing where there is a GPU."""

from types import SimpleNamespace
from unittest import mock

import pytest
import torch
from convfuse._bench import command, contest, machine, timing
from convfuse._records.reader import read_results
from convfuse._records.submission import submission

GPU = torch.device("cuda", 0)


@pytest.fixture
def gpu(monkeypatch):
    """A list of what was asked of the GPU."""
    asked = []

    def event(enable_timing):
        return SimpleNamespace(record=lambda: asked.append("event"), elapsed_time=lambda end: 1.5)

    def empty(size, dtype, device):
        return SimpleNamespace(fill_=lambda value: asked.append(f"fill {size * dtype.itemsize >> 20} MiB"))

    properties = SimpleNamespace(name="NVIDIA H100 80GB HBM3", major=9, minor=0, total_memory=80 << 30)
    for name, stand_in in {
        "Event": event,
        "synchronize": lambda device: asked.append("wait"),
        "get_device_properties": lambda device: properties,
        "is_available": lambda: True,
        "current_device": lambda: 0,
        "device_count": lambda: 1,
    }.items():
        monkeypatch.setattr(torch.cuda, name, stand_in)
    monkeypatch.setattr(torch.backends.cudnn, "version", lambda: 91300)
    monkeypatch.setattr(timing, "torch", mock.Mock(wraps=torch, empty=empty, uint8=torch.uint8))
    return asked


def test_a_gpu_is_the_default_where_there_is_one(gpu):
    assert (command._device(None), command._device("cpu")) == (GPU, torch.device("cpu"))


def test_timing_follows_kernelbench(gpu):
    (samples,) = timing.take_turns([timing.Turn("a", lambda: gpu.append("call"))], GPU, None, lambda *_: None)
    assert samples == [1_500_000] * 100
    assert gpu == ["wait", "fill 256 MiB", "event", "call", "event", "wait"] * (3 + 1 + 100)


def test_convfuse_is_timed_with_gradients_on():
    with torch.no_grad(), contest._our_setting(GPU):
        assert torch.is_grad_enabled()


def test_a_gpu_record_states_its_precision_and_meets_the_schemas(gpu, results, validate):
    for precision, family in (("ieee", "convfuse_cuda_fp32"), ("tf32", "convfuse_cuda_tf32")):
        with machine.convolving_in(precision, GPU):
            results.environment, results.protocol = machine.environment(GPU), machine.protocol(GPU, None)
        assert results.protocol["comparability"]["family"] == family
        assert results.environment["hardware"]["architecture"] == "sm_90"
        validate(submission([results]))


@pytest.mark.parametrize(("convolutions", "products"), [("ieee", "tf32"), ("tf32", "tf32"), ("tf32", "none")])
def test_ceilings_take_the_precision_of_convolutions_whatever_was_set(gpu, monkeypatch, convolutions, products):
    matmul, seen = torch.backends.cuda.matmul, []
    monkeypatch.setattr(machine, "torch", mock.MagicMock(backends=torch.backends, empty=lambda *_, **__: torch.ones(2)))
    monkeypatch.setattr(machine.memory, "available", lambda device: 1 << 30)
    monkeypatch.setattr(timing, "nanoseconds", lambda *_: seen.append(matmul.fp32_precision) or 1)
    with machine.convolving_in(convolutions, GPU), machine.switched(matmul, fp32_precision=products):
        machine.ceilings(GPU)
        assert (seen[-1], matmul.fp32_precision) == (convolutions, products)


def test_the_reference_is_exact_after_the_newer_switch_was_used():
    conv, rnn = torch.backends.cudnn.conv, torch.backends.cudnn.rnn
    with machine.switched(conv, fp32_precision="ieee"):
        with machine.convolving_in("ieee", GPU):
            assert (conv.fp32_precision, rnn.fp32_precision) == ("ieee", "ieee")
        assert (conv.fp32_precision, rnn.fp32_precision) == ("ieee", "tf32")


@pytest.mark.gpu
def test_a_run_on_the_gpu(cli, case_file):
    assert cli("bench", case_file(), "--peers", "eager", "--results", "raw.json").status == 0
    assert [len(one.samples_ns) for one in read_results("raw.json")[0].outcomes[0].attempts] == [100, 100]
