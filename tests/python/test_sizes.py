"""Sizes may be asked about and may change, without a trace for each and without an effect happening twice."""

import math

import convfuse
import pytest
import torch
import torch.nn.functional as F
from convfuse import _forward
from convfuse._launch import lowering
from models import Net, assert_agree, assert_close, fused, image, is_traced, pair
from torch import nn
from torch.utils.checkpoint import checkpoint


@pytest.fixture
def traced(monkeypatch):
    """The module of each trace so far."""
    modules, trace = [], _forward.trace
    monkeypatch.setattr(_forward, "trace", lambda module, *args: modules.append(module) or trace(module, *args))
    return modules


def cropped_residual(m, x):
    y = m.conv(x)
    margin = (x.shape[-1] - y.shape[-1]) // 2
    return (x[:, :1, margin:-margin, margin:-margin] if margin > 0 else x[:, :1]) + y


def checked_resampler(m, x):
    x = F.pad(F.interpolate(x, scale_factor=2.0), (0, 1, 0, 1))
    assert x.shape[1] == 3
    y = m.conv(x)
    return (y.contiguous() if y.shape[0] >= 64 else y).relu()


def same_padding(m, x):
    x = F.max_pool2d(x, 2, 1)
    totals = [max((math.ceil(size / 2) - 1) * 2 + 3 - size, 0) for size in x.shape[:1:-1]]
    x = F.pad(x, [margin for total in totals for margin in (total // 2, total - total // 2)])
    return F.conv2d(x, m.conv.weight, stride=2).relu()


def padding_from_buffers(m, x):
    x = x.tanh()
    extra = (torch.ceil(x.shape[-1] / m.stride).long() * m.stride) - x.shape[-1]
    if x.shape[-1] <= max(m.stride, extra):
        x = F.pad(x, (0, 9))
    return m.conv(F.pad(x, (m.stride, extra, 0, 0), "reflect")).relu()


def logged(m, x):
    torch._C._log_api_usage_once(f"{logged.__module__}.{logged.__name__}")
    return m.conv(x).relu()


def grid_head(m, x):
    batch, _, height, width = (y := m.conv(x).sigmoid()).shape
    grid = torch.meshgrid(torch.arange(height, device=y.device), torch.arange(width), indexing="ij")
    return (y.view(batch, 2, 2, height, width) + torch.stack(grid)).view(batch, -1, int(height * width))


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        *((cropped_residual, "add"), (checked_resampler, "upsample pad relu"), (same_padding, "max_pool pad relu")),
        *((padding_from_buffers, "pad relu"), (logged, "relu"), (grid_head, "sigmoid")),
    ],
)
def test_what_libraries_write_is_traced_once(function, expected, traced):
    stock, fast = pair(Net(function, conv=nn.Conv2d(3, 4, 3), stride=torch.tensor(3)), strict=True)
    for size in range(5, 17):
        assert_agree(stock, fast, image(1 + size % 2, 3, size, size + size // 3))
    assert fused(fast, image()) == [expected]
    assert traced == [fast]


def cached_grid(m, x):
    if m.size != x.shape:
        m.size, m.grid = x.shape, torch.arange(x.shape[-1])
    return m.conv(x).relu() + m.grid


def loop_over_rows(m, x):
    return sum(m.conv(x[:, :, row : row + 1]) for row in range(0, x.shape[2], 8))


def parity_of_a_result(m, x):
    y = m.conv(x).relu()
    return y * 2 if y.flatten(2).shape[2] % 2 else y


@pytest.mark.parametrize(("function", "most"), [(cached_grid, 3), (loop_over_rows, 6), (parity_of_a_result, 4)])
@torch.no_grad()
def test_code_that_depends_on_the_size_soon_stops_being_traced(function, most, traced):
    stock, fast = pair(Net(function, size=None), strict=True)
    for size in range(3, 40):
        for _ in range(2):
            assert_agree(stock, fast, image(1, 3, size, size))
    assert traced.count(fast) <= most


def test_a_model_that_settles_on_one_size_is_traced_again(monkeypatch):
    monkeypatch.setattr("convfuse._trace.cache._CALLS_PER_TRACE", 5)
    fast = convfuse.optimize(Net(cached_grid, size=None))
    for size in (4, 5, 6, *[7] * 12):
        fast(x := image(1, 3, size, size))
    assert fused(fast, x) == ["relu"]


def test_a_wrong_prediction_leaves_no_mark():
    stock, fast = pair(
        Net(lambda m, x: m.norm(parity_of_a_result(m, x)).add_(x.mul_(2)[:, :1]), norm=nn.BatchNorm2d(4))
    )
    for size in (4, 5, 4, 5):
        assert_agree(stock, fast, image(2, 3, size, size))
    assert_close(fast.state_dict(), stock.state_dict())
    assert is_traced(fast)
    assert fused(fast, image(2, 3, 6, 6)) == ["relu batch_norm"]


@pytest.mark.parametrize(
    "effect",
    [
        *(lambda m, x: x.mul_(2), lambda m, x: F.relu(x.contiguous()[0], True), lambda m, x: torch.rand(1)),
        *(lambda m, x: m.norm(x), lambda m, x: F.dropout(x), lambda m, x: F.embedding(m.index, m.table, max_norm=0.1)),
    ],
)
def test_nothing_is_predicted_after_an_effect(effect):
    attributes = {"norm": nn.BatchNorm2d(3), "index": torch.tensor([0]), "table": torch.randn(2, 3)}
    stock, fast = pair(Net(lambda m, x: (effect(m, x), parity_of_a_result(m, x) + torch.rand(1)), **attributes))
    for size in (4, 5):
        assert_agree(stock, fast, image(2, 3, size, size))
    assert_close(fast.state_dict(), stock.state_dict())
    assert "after changing" in convfuse.explain(fast, image()).rows[0].reason


def test_nothing_is_predicted_under_a_checkpoint():
    models = pair(Net(parity_of_a_result))
    models[1](image(1, 3, 4, 4))
    x = image(1, 3, 5, 5).requires_grad_()
    assert_close(*[torch.autograd.grad(checkpoint(model, x, use_reentrant=False).sum(), x) for model in models])


def test_sizes_in_turn_are_planned_once(monkeypatch):
    fast, inputs = convfuse.optimize(nn.Conv1d(2, 2, 3)), [image(1, 2, size) for size in range(3, 203)]
    with torch.no_grad():
        expected = list(map(fast, inputs))
        monkeypatch.setattr(lowering, "lower", None)
        assert all(map(torch.equal, map(fast, inputs), expected))
