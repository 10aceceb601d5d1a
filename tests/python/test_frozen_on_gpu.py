"""Frozen weights on a GPU: their bookkeeping with stand-ins for CUDA's streams, and CUDA graphs on hardware."""

import threading
import types
from unittest import mock

import pytest
import torch
from convfuse._launch import packing
from models import assert_close, image, pair
from torch import nn


class OnGpu(nn.Parameter):
    is_cuda = True


@pytest.fixture
def gpu(monkeypatch):
    """`gpu.call(weight, stream)` asks for packed weights, and returns their address and whether they were packed."""
    streams = [mock.Mock(spec=["wait_stream", "wait_event", "record_event"]) for _ in range(3)]
    state = types.SimpleNamespace(streams=streams, capturing=False, current=0, held=[])
    plan = mock.Mock(packed_bytes=256, packed_format="tiles")

    def call(weight, stream=0):
        state.current, before = stream, plan.pack.call_count
        state.held.append(packing.packed(plan, None, weight, stream))
        return state.held[-1].address, plan.pack.call_count > before

    state.call = call
    monkeypatch.setattr(torch.cuda, "current_stream", lambda device: streams[state.current])
    monkeypatch.setattr(torch.cuda, "default_stream", lambda device: streams[0])
    monkeypatch.setattr(torch.cuda, "is_current_stream_capturing", lambda: state.capturing)
    monkeypatch.setattr(torch.Tensor, "record_stream", mock.Mock())
    return state


def test_a_copy_is_refilled_where_it_is(gpu):
    weight = OnGpu(image(4, 3, 3))
    weight.grad = torch.ones_like(weight)
    address, _ = gpu.call(weight)
    for change in (weight.detach().neg_, torch.optim.SGD([weight], 1, fused=True).step):
        assert gpu.call(weight) == (address, False)
        change()
        assert gpu.call(weight) == (address, True)


def test_another_stream_waits_once_for_the_packing(gpu):
    weight = OnGpu(image(4, 3, 3))
    assert [gpu.call(weight, stream)[1] for stream in (1, 2, 2, 1)] == [True, False, False, False]
    gpu.streams[1].wait_stream.assert_called_once_with(gpu.streams[0])
    gpu.streams[2].wait_event.assert_called_once_with(gpu.streams[1].record_event.return_value)
    assert torch.Tensor.record_stream.call_args_list == [mock.call(gpu.streams[1]), mock.call(gpu.streams[2])]


def test_what_is_kept_is_not_allocated_by_the_calling_thread(gpu, monkeypatch):
    threads, empty = [], torch.empty
    monkeypatch.setattr(torch, "empty", lambda *a, **k: threads.append(threading.current_thread()) or empty(*a, **k))
    gpu.call(OnGpu(image(4, 3, 3)))
    assert len(threads) == 1 and threads[0] is not threading.current_thread()


def test_nothing_is_kept_from_a_capture(gpu):
    weight = OnGpu(image(4, 3, 3))
    gpu.capturing = True
    assert [gpu.call(weight, 1)[1] for _ in range(2)] == [True, True]
    gpu.capturing = False
    address, packed = gpu.call(weight)
    gpu.capturing = True
    assert packed and gpu.call(weight, 1) == (address, False)
    assert not gpu.streams[1].method_calls
    with packing.anew():
        other, packed = gpu.call(weight, 1)
    assert packed and other != address


@torch.inference_mode()
def test_weights_without_a_version_are_packed_on_each_call(gpu):
    weight = OnGpu(image(4, 3, 3))
    assert [gpu.call(weight)[1] for _ in range(2)] == [True, True]


def models():
    return pair(nn.Sequential(nn.Conv2d(32, 32, 3), nn.GELU()).cuda(), frozen=True, strict=True)


@pytest.mark.gpu
@torch.no_grad()
def test_inductors_graphs_accept_frozen_weights_and_follow_them():
    torch.compiler.reset()
    stock, fast = models()
    compiled = torch.compile(fast, backend="convfuse", mode="reduce-overhead", fullgraph=True)
    with torch._inductor.config.patch({"triton.slow_path_cudagraph_asserts": True}):
        for step in range(6):  # a warm-up, a capture, and replays
            if step == 4:
                stock[0].reset_parameters()
                fast.load_state_dict(stock.state_dict())
            assert_close(compiled(x := image(2, 32, 18, 18).cuda()), stock(x), 4e-3)


@pytest.mark.gpu
def test_a_fused_optimizer_is_followed_without_waiting_for_the_gpu():
    stock, fast = models()
    x = image(2, 32, 18, 18).cuda()
    for model in (stock, fast):
        optimizer = torch.optim.SGD(model.parameters(), 0.5, fused=True)
        try:
            for step in range(5):
                torch.cuda.set_sync_debug_mode("error" if step > 2 else "default")
                model(x).square().mean().backward()
                optimizer.step()
        finally:
            torch.cuda.set_sync_debug_mode("default")
    assert_close(fast(x), stock(x), 1e-2)
