"""What libraries of models write around their layers: `try`, questions about exports, and ranks in training mode."""

import sys

import pytest
import torch
import torch.nn.functional as F
import torch.onnx
from models import Net, assert_agree, image, is_traced, pair, parameter
from torch import nn


def setting(m):
    try:
        return m.table["scale"] if not torch.compiler.is_compiling() else 0
    except KeyError:
        return -1


@pytest.mark.skipif(sys.version_info < (3, 11), reason="needs a table of exceptions")
def test_a_try_that_computes_nothing_is_traced_while_it_succeeds():
    stock, fast = pair(Net(lambda m, x: m.conv(x) * setting(m), table={"scale": 3}))
    assert_agree(stock, fast, image())
    assert is_traced(fast)
    stock.table, fast.table = {}, {}
    assert_agree(stock, fast, image())
    assert "setting has a try statement" in fast.forward._programs._programs[0].reason


def reciprocal(number):
    return 1 / number


def divides_by_a_size(m, x):
    gap = x.shape[0] - 1
    try:
        scale = reciprocal(gap)
    except ZeroDivisionError:
        scale = 5
    return m.conv(x) * scale


class Forgiving(Net):
    @property
    def scale(self):
        try:
            return self.nothing
        except AttributeError:
            return 3


@pytest.mark.parametrize("function", [divides_by_a_size, lambda m, x: m.conv(x) * getattr(m, "scale", 7)])
def test_a_handler_that_would_run_does(function):
    stock, fast = pair(Forgiving(function))
    for batch in (2, 1):
        assert_agree(stock, fast, image(batch, 3, 4, 4))


def test_asking_for_an_export_is_traced():
    stock, fast = pair(Net(lambda m, x: x if torch.onnx.is_in_onnx_export() else m.conv(x)))
    assert_agree(stock, fast, image())
    assert is_traced(fast)


def drop_path(y):
    return y * y.new_empty((y.shape[0],) + (1,) * (y.ndim - 1)).bernoulli_(0.5).div_(0.5)


def stochastic_depth(y):
    return y * torch.empty([y.shape[0]] + [1] * (y.ndim - 1), dtype=y.dtype, device=y.device).bernoulli_(0.5)


@pytest.mark.parametrize(
    "function",
    [
        lambda m, y: stochastic_depth(drop_path(stochastic_depth(y))),
        lambda m, y: F.linear(y.permute(0, 2, 3, 1), m.matrix),
        lambda m, y: y.mean((2, 3), keepdim=True).sigmoid(),
        lambda m, y: y.sum(1, True) * torch.norm(y, p=2, dim=(1, 2), keepdim=True),
        lambda m, y: torch.addcmul(m.matrix[0, 0], y, y),
        lambda m, y: y.flatten(2),
        lambda m, y: y.view(y.size(0), -1).unsqueeze(1),
        lambda m, y: y.reshape((*y.shape[:2], -1)),
        lambda m, y: y[:, None, 0, ..., 1, None, None],
    ],
)
def test_ranks_are_known_after_an_effect(function):
    def forward(m, x):
        y = function(m, m.norm(m.conv(x)))
        return y * {2: 2.0, 3: 3.0, 4: 4.0, 5: 5.0}[y.ndim]

    stock, fast = pair(Net(forward, norm=nn.BatchNorm2d(4), matrix=parameter(5, 4)))
    assert_agree(stock, fast, image())
    assert is_traced(fast)


@pytest.mark.parametrize(
    "function",
    [
        lambda m, y: F.linear(y.permute(0, 2, 3, 1), m.matrix[0]),
        lambda m, y: y.mean((2, 3), False),
        lambda m, y: y.view(torch.int32).float(),
        lambda m, y: y[[0, 1], [1, 2]],
        lambda m, y: y[True],
        lambda m, y: y.flatten(1, 2),
    ],
)
def test_other_ranks_are_not_guessed(function):
    def forward(m, x):
        y = function(m, m.norm(m.conv(x)))
        return torch.ones(1) * y.ndim

    assert_agree(*pair(Net(forward, norm=nn.BatchNorm2d(4), matrix=parameter(5, 4))), image())
