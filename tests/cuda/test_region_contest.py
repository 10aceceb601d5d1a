"""A region's graph against its nodes one by one, on a pretended GPU."""

import contextlib
import copy

import convfuse
import pytest
import torch
from convfuse._errors import FallbackWarning
from gpusim.pretend import GRAPH, PYTORCH, pretending
from torch import nn

pytestmark = pytest.mark.filterwarnings("error::convfuse._errors.FallbackWarning")


@pytest.fixture
def gpu(tmp_path, monkeypatch):
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", False)
    with pretending(tmp_path) as gpu, torch.no_grad():
        gpu.microseconds = lambda name: 5 if name == GRAPH else 50
        yield gpu
        monkeypatch.undo()


class Pair:
    """A model with running averages, and its optimized copy."""

    def __init__(self, gpu, **settings):
        self.gpu, self.x = gpu, torch.randn(2, 4, 16)
        self.stock = nn.Sequential(nn.Conv1d(4, 4, 3, padding=1), nn.BatchNorm1d(4), nn.MaxPool1d(2))
        self.fast = convfuse.optimize(copy.deepcopy(self.stock), **settings)

    def runs_graph(self):
        """In one call, which must be right and update the averages once."""
        result, last = self.fast(self.x), self.gpu.runs[-1]
        torch.testing.assert_close(result, self.stock(self.x))
        torch.testing.assert_close(self.fast.state_dict(), self.stock.state_dict())
        return last == GRAPH

    def reason(self):
        return convfuse.explain(self.fast, self.x).rows[0].reason


def test_a_faster_graph_runs_and_a_second_process_does_not_race(gpu):
    pair = Pair(gpu)
    assert pair.runs_graph() and gpu.events > 0
    gpu.restart()
    with gpu.capture():
        assert Pair(gpu).runs_graph()
    assert gpu.events == 0 and gpu.runs.count(GRAPH) == 1


def test_a_slower_graph_loses(gpu):
    gpu.microseconds = lambda name: {GRAPH: 500, PYTORCH: 50}.get(name, 10)
    pair = Pair(gpu)
    assert not pair.runs_graph() and "one by one was faster" in pair.reason()


def test_a_wrong_graph_is_never_used_even_if_the_input_hides_it(gpu):
    gpu.tamper_with_graph = lambda outputs: [output.mul_(1.01) for output in outputs]
    pair = Pair(gpu)
    pair.x.zero_()
    with pytest.warns(FallbackWarning, match="wrong result in a trial"):
        pair.fast(pair.x)
    gpu.tamper_with_graph = lambda outputs: None
    gpu.restart()
    with pytest.warns(FallbackWarning, match="wrong result in a trial"):
        assert not Pair(gpu).runs_graph()


def test_a_capture_puts_the_race_off(gpu):
    pair = Pair(gpu)
    with gpu.capture():
        assert not pair.runs_graph()
    assert pair.runs_graph()


def test_strict_neither_checks_nor_races(gpu):
    assert Pair(gpu, strict=True).runs_graph()
    assert gpu.events == 0 and gpu.runs.count(GRAPH) == 1


@pytest.mark.parametrize("autocast", [False, True])
@pytest.mark.parametrize("factor", [1, 1.1])
def test_a_graph_in_16_bits_is_checked_and_raced_in_them(gpu, autocast, factor):
    gpu.tamper_with_graph = lambda outputs: [output.mul_(factor) for output in outputs]
    pair, dtype = Pair(gpu), torch.float32 if autocast else torch.float16
    stock, fast, x = pair.stock.to(dtype), pair.fast.to(dtype), pair.x.to(dtype)
    warns = contextlib.nullcontext() if factor == 1 else pytest.warns(FallbackWarning, match="wrong result in a trial")
    with torch.autocast("cpu", torch.float16, autocast), warns:
        result, last = fast(x), gpu.runs[-1]
        torch.testing.assert_close(result, stock(x), rtol=5e-3, atol=5e-3)
    assert (last == GRAPH) == (factor == 1)
