"""What only real hardware can show: streams, graphs, races, other threads and other GPUs."""

import copy
import warnings
from concurrent.futures import ThreadPoolExecutor

import convfuse
import pytest
import torch
from convfuse._bench import accuracy
from convfuse._bench.layers import build_inputs, build_layer
from cuda_plans import case_of

pytestmark = pytest.mark.gpu

CASE = case_of([4, 32, 40, 72], 48, [3, 3], bias=True, then=[{"op": "group_norm", "groups": 4}, {"op": "silu"}])


@pytest.fixture(autouse=True)
def _no_gradients():
    with torch.no_grad():
        yield


def prepare(device="cuda", **settings):
    """The stock layer, an optimized copy and an input."""
    layer = build_layer(CASE).to(device)
    return layer, convfuse.optimize(copy.deepcopy(layer), strict=True, **settings), build_inputs(CASE, device)[0]


def is_right(output, layer, x):
    reference = accuracy.Reference.of(layer, [x], tf32=torch.backends.cudnn.allow_tf32)
    return reference.error(output) <= reference.bound


def test_work_waits_its_turn_on_the_current_stream():
    layer, fast, x = prepare()
    late, stream = torch.zeros_like(x), torch.cuda.Stream()
    fast(late)
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        torch.cuda._sleep(100_000_000)
        late.copy_(x)
        output = fast(late)
    stream.synchronize()
    assert is_right(output, layer, x)


@pytest.mark.parametrize("frozen", [False, True])
def test_a_graph_replays_on_new_values(frozen):
    layer, fast, x = prepare(frozen=frozen)
    fast(x)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        output = fast(x)
    x.normal_()
    if not frozen:
        layer.conv.weight.neg_()
        fast.conv.weight.neg_()
    graph.replay()
    assert is_right(output, layer, x)
    assert torch.equal(output, fast(x))


@pytest.mark.parametrize("tf32", [False, True])
def test_timed_candidates_give_a_right_and_repeatable_result(monkeypatch, tf32):
    monkeypatch.setattr(torch.backends.cudnn, "benchmark", True)
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", tf32)
    layer, fast, x = prepare()
    output = fast(x)
    assert is_right(output, layer, x)
    assert torch.equal(output, fast(x))


@pytest.mark.parametrize("tf32", [False, True])
def test_a_race_passes_our_kernel_and_times_both(monkeypatch, tf32):
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", tf32)
    layer, fast, x = prepare()
    convfuse.optimize(fast)
    state, graph = torch.cuda.get_rng_state(), torch.cuda.CUDAGraph()
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "convfuse")
        first = fast(x)
    assert torch.equal(torch.cuda.get_rng_state(), state)
    (row,) = convfuse.explain(fast, x).rows
    assert 1e-6 < row.seconds < 0.1 and 1e-6 < row.pytorch_seconds < 0.1
    assert (row.kernel == "pytorch") == (row.pytorch_seconds <= row.seconds)
    with torch.cuda.graph(graph):
        output = fast(x)
    graph.replay()
    assert torch.equal(output, first) and accuracy.error(first, layer(x)) <= 2e-2


def test_training_races_with_the_backward_pass(monkeypatch):
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", False)
    layer, fast, x = prepare()
    convfuse.optimize(fast)
    with torch.enable_grad():
        x.requires_grad_()
        for _ in range(3):
            ours, theirs = (torch.autograd.grad(m(x).square().sum(), [x, m.conv.weight]) for m in (fast, layer))
            assert all(accuracy.error(*pair) <= 1e-3 for pair in zip(ours, theirs, strict=True))
        (row,) = convfuse.explain(fast, x).rows
    assert row.reason.startswith("PyTorch was faster") or "with the backward pass" in row.reason


def test_an_input_at_an_odd_address():
    layer, fast, x = prepare()
    fast(x)
    assert is_right(fast(torch.cat([x.new_zeros(1), x.flatten()])[1:].view_as(x)), layer, x)


def test_a_thread_that_has_never_used_cuda():
    _, fast, x = prepare()
    expected = fast(x)
    with ThreadPoolExecutor(1) as pool:
        assert torch.equal(pool.submit(torch.no_grad()(fast.forward), x).result(), expected)


def test_a_gpu_that_is_not_the_current_one():
    if torch.cuda.device_count() < 2:
        pytest.skip("needs two GPUs")
    layer, fast, x = prepare("cuda:1")
    assert is_right(fast(x), layer, x)
    assert torch.cuda.current_device() == 0


def test_gradients_match_pytorchs(monkeypatch):
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", False)
    layer, fast, x = prepare()
    with torch.enable_grad():
        x.requires_grad_()
        ours, theirs = (torch.autograd.grad(m(x).square().sum(), [x, m.conv.weight]) for m in (fast, layer))
    assert all(accuracy.error(*pair) <= 1e-3 for pair in zip(ours, theirs, strict=True))


@pytest.mark.parametrize("tf32", [False, True])
def test_a_region_passes_its_check_and_updates_its_averages_once(monkeypatch, tf32):
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", tf32)
    nn, x = torch.nn, torch.randn(8, 16, 64, 64, device="cuda")
    stock = nn.Sequential(nn.Conv2d(16, 32, 3), nn.BatchNorm2d(32), nn.MaxPool2d(2), nn.Conv2d(32, 8, 1), nn.Softmax(1))
    fast = convfuse.optimize(copy.deepcopy(stock.cuda()))
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "convfuse")
        for _ in range(2):
            assert accuracy.error(fast(x), stock(x)) <= 2e-2
    torch.testing.assert_close(fast.state_dict(), stock.state_dict(), atol=1e-3, rtol=1e-3)
    assert not any("strides" in row.reason or "sensitive" in row.reason for row in convfuse.explain(fast, x).rows)
