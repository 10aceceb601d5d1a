"""The check and the race of a site in bf16, in fp16 and under autocast, on a pretended GPU."""

import copy

import convfuse
import pytest
import torch
from convfuse._contest import comparison
from convfuse._errors import FallbackWarning
from convfuse._vocabulary.convolution import Convolution
from gpusim.pretend import PYTORCH, pretending
from torch import nn

pytestmark = pytest.mark.filterwarnings("error::convfuse._errors.FallbackWarning")


@pytest.fixture
def gpu(tmp_path, monkeypatch):
    with pretending(tmp_path) as gpu, torch.no_grad():
        yield gpu
        monkeypatch.undo()


def ran_ours(gpu, dtype=torch.float32, autocast=None, offset=0):
    """In a call of a new model, whose result must be right."""
    stock = nn.Sequential(nn.Conv1d(4, 4, 3, padding=1, groups=4), nn.ReLU()).to(dtype)
    x = torch.randn(257).to(dtype)[offset:][:256].view(2, 4, 32)
    with torch.autocast("cpu", autocast, autocast is not None):
        result, last = convfuse.optimize(copy.deepcopy(stock))(x), gpu.runs[-1]
        torch.testing.assert_close(result, stock(x), rtol=0.02, atol=0.02)
    return last != PYTORCH


def test_each_type_and_autocast_has_a_race_of_its_own(gpu):
    kinds = [{}, {"dtype": torch.bfloat16}, {"dtype": torch.bfloat16, "offset": 1}, {"autocast": torch.bfloat16}]
    for kind in kinds:
        gpu.events = 0
        assert ran_ours(gpu, **kind) and gpu.events > 0
    gpu.restart()
    assert all(ran_ours(gpu, **kind) for kind in kinds) and gpu.events == 0


def test_pytorch_is_timed_under_the_callers_autocast(gpu, monkeypatch):
    convolve, results = Convolution.in_pytorch, []
    monkeypatch.setattr(Convolution, "in_pytorch", lambda *args: results.append(y := convolve(*args)) or y)
    gpu.microseconds = lambda name: 5 if name == PYTORCH else 10
    assert not ran_ours(gpu, autocast=torch.bfloat16)
    kinds = [y.dtype for y in results]
    assert kinds.count(torch.float32) == 1 and kinds.count(torch.bfloat16) > 20  # the check, and the race


@pytest.mark.parametrize("kind", [{"dtype": torch.bfloat16}, {"autocast": torch.bfloat16}])
def test_an_error_of_a_few_roundings_is_noticed(gpu, kind):
    gpu.tamper = lambda input, output: output.mul_(1 + 2**-6)
    with pytest.warns(FallbackWarning, match="gave a wrong result"):
        assert not ran_ours(gpu, **kind)


@pytest.mark.parametrize("scale", [1e5, 1e-7])
def test_overflow_and_underflow_of_fp16_are_no_faults(scale):
    values = [torch.linspace(-1, 1, 99).half()]

    def scaled(given):
        return given[0] * scale

    right = scaled([values[0].float()]).half()
    assert comparison.fault(right, scaled, values, 0) == ""
    assert "its error is" in comparison.fault(-right, scaled, values, 0)
