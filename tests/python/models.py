"""Small models, and the checks that the front end's tests share."""

import copy

import convfuse
import pytest
import torch
from convfuse._bench import accuracy, layers
from torch import nn


class Net(nn.Module):
    """A model whose forward pass is `function(self, *args)`, with a 3 to 4 channel `conv` and the given attributes."""

    def __init__(self, function, **attributes):
        super().__init__()
        self.function = function
        for name, value in {"conv": nn.Conv2d(3, 4, 3, padding=1), **attributes}.items():
            setattr(self, name, value)
        layers.randomize_default_norms(self)

    def forward(self, *args, **kwargs):
        return self.function(self, *args, **kwargs)


class Block(nn.Module):
    """A residual block with a projection."""

    def __init__(self):
        super().__init__()
        self.conv1, self.norm1 = nn.Conv2d(3, 4, 3, padding=1), nn.BatchNorm2d(4)
        self.conv2, self.norm2 = nn.Conv2d(4, 4, 3, padding=1, bias=False), nn.BatchNorm2d(4)
        self.shortcut = nn.Sequential(nn.Conv2d(3, 4, 1), nn.BatchNorm2d(4))
        self.act = nn.ReLU(inplace=True)
        self.scale = 0.5
        layers.randomize_default_norms(self)

    def forward(self, x):
        y = self.norm2(self.conv2(self.act(self.norm1(self.conv1(x))))) * self.scale
        y += self.shortcut(x)
        return self.act(y)


def image(*shape):
    return torch.randn(shape or (2, 3, 6, 7))


def parameter(*shape):
    return nn.Parameter(torch.randn(shape))


def assert_close(result, expected, bound=1e-4):
    results, wanted = accuracy.tensors(result), accuracy.tensors(expected)
    assert len(results) == len(wanted) > 0
    for got, exact in zip(results, wanted, strict=True):
        assert got.shape == exact.shape
        assert accuracy.error(got, exact, floor=accuracy.EPILOGUE_FLOOR) <= bound


def pair(model, **settings):
    """The stock model and an optimized copy."""
    return model, convfuse.optimize(copy.deepcopy(model), **settings)


def assert_agree(stock, fast, *inputs, **kwargs):
    """Also in their results' layouts, and in what they do to their arguments."""
    ours, theirs = copy.deepcopy((inputs, kwargs)), copy.deepcopy((inputs, kwargs))
    torch.manual_seed(1)
    result = fast(*ours[0], **ours[1])
    torch.manual_seed(1)
    expected = stock(*theirs[0], **theirs[1])
    assert type(result) is type(expected)
    assert_close((result, ours), (expected, theirs))
    for got, wanted in zip(accuracy.tensors(result), accuracy.tensors(expected), strict=True):
        assert (got.dtype, got.is_contiguous()) == (wanted.dtype, wanted.is_contiguous())


def assert_same(result, expected):
    """Of any two results: in their types, their strides and what autograd tracks too."""
    assert type(result) is type(expected)
    if isinstance(expected, torch.Tensor):
        assert (result.stride(), result.requires_grad) == (expected.stride(), expected.requires_grad)
        torch.testing.assert_close(result, expected, rtol=1e-3, atol=1e-3, equal_nan=True)
    elif isinstance(expected, dict):
        assert_same(list(result.items()), list(expected.items()))
    elif isinstance(expected, (tuple, list)):
        assert len(result) == len(expected)
        for got, wanted in zip(result, expected, strict=True):
            assert_same(got, wanted)
    else:
        assert result == (pytest.approx(expected, rel=1e-3, nan_ok=True) if type(expected) is float else expected)


def is_traced(model):
    """Whether every call of the model's own forward pass so far has run a program."""
    programs = model.forward._programs
    return not programs._blankets and all(program.run for program in programs._programs)


def fused(model, *inputs, **kwargs):
    """For each convolution, the names of what was fused with it, joined by spaces. All must have run on our kernels."""
    rows = convfuse.explain(model, *inputs, **kwargs).rows
    assert all(row.kernel != "pytorch" for row in rows)
    return [" ".join(row.fused) for row in rows]


def aten_operators(call):
    """The names of PyTorch's operators that run during `call()`."""
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as profile:
        call()
    return {event.name.removeprefix("aten::") for event in profile.events() if event.name.startswith("aten::")}


def convolves_in_pytorch(call):
    return any("conv" in name for name in aten_operators(call))
