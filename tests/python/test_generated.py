"""Generated forward passes give the same results, strides, gradients and inputs with `optimize` as without."""

import copy
import random

import convfuse
import pytest
import torch
import torch.nn.functional as F
from models import Net, assert_same, is_traced, parameter
from torch import nn

# {a} and {b} are earlier values, all of one shape. Each statement defines `v`.
LAYERS = ["m.conv({a})", "m.point({a})", "m.up({a})", "m.valid(F.pad({a}, (2, 0, 1, 1)))"]
LAYERS += ["m.valid(F.pad({a}, ({b}.shape[3] % 3, 2 - {b}.shape[3] % 3, 1, 1)))"]
EXPRESSIONS = [
    *LAYERS * 3,
    *("{a} + {b}", "{b} + {a}", "{b} - {a}", "{a} * {b}.tanh()", "{a} * m.gain", "1 - {a}", "{a} / {b}.shape[-1]"),
    *("{b}.mT + {a}", "{a} * t", "-{a}", "{a}.tanh()", "F.silu({a})", "{a} * {a}.sigmoid()", "F.softplus({a})"),
    *("F.gelu({a})", "F.elu({a}, inplace=True)", "m.norm({a})", "m.group({a})", "m.drop({a})", "{a}.mT", "{a}[:]"),
    *("{a}.add_({b})", "{a}.mul_(0.5)", "{a}.copy_({b})", "{a}.contiguous()", "{a}.to(torch.float32)", "{a}.clone()"),
    *("{a}.contiguous(memory_format=torch.channels_last)", "{a}.flatten(2).reshape({b}.shape)", "{a}.detach()"),
    *("{a} * {b}.mean((2, 3), keepdim=True).sigmoid()", "torch.cat({a}.chunk(2, 1)[::-1], 1)"),
]
QUESTIONS = [
    *("{a}.shape[-1] % 2", "{a}.size(0) > 1", "{a}.dim() == 4", "{a} is {b}", "{a}.is_contiguous()", "m.training"),
    *("{a}.device.type == 'cpu'", "{a}.dtype is {b}.dtype", "{a}.shape == {b}.shape", "t > 0.5", "len(kept) % 2"),
    *("isinstance({a}, torch.Tensor)", "getattr(m, 'nothing', None) is None", "{a}.stride(1) == 1", "{a}.numel() > 99"),
]
STATEMENTS = [
    *["v = {e}"] * 8,
    *["v = {e} if {q} else {f}"] * 3,
    "v = {a}; v += {e}",
    "v = {e}; kept += [v]",
    "v = {e}; kept += v.chunk(2, 1)",
    "v = {a}; v[:, :1] = {b}[:, 1:2] * 2",
    "v = sum(each for each in ({e}, {f}))",
    "v = (lambda p, q={b}: p - q.tanh())({e})",
]


def generate(draw):
    lines, count = ["v0 = x", "v1 = m.conv(x)", "kept = []"], draw.randint(4, 9)
    for index in range(2, count):
        earlier = [f"v{max(0, index - draw.choice(choices))}" for choices in ((1, 1, 1, 2), (1, 2, 3, 5))]
        names = dict(zip("ab", earlier, strict=True))
        parts = {name: draw.choice(QUESTIONS if name == "q" else EXPRESSIONS).format(**names) for name in "efq"}
        lines.append(f"{draw.choice(STATEMENTS).format(**names, **parts)}; v{index} = v")
    lines.append(f"return [v{count - 1}, v{draw.randrange(count)}, *kept]")
    return "def forward(m, x, t):\n" + "".join(f"    {line}\n" for line in lines)


def outcome(model, x, t, gradients):
    """None if PyTorch refuses the program, as it does one that overwrites what its backward pass needs."""
    torch.manual_seed(1)
    leaf = x.clone().requires_grad_(gradients)
    try:
        with torch.set_grad_enabled(gradients):
            results = model(given := leaf.clone(), t)
            loss = sum((result * torch.randn(result.shape)).sum() for result in [given, *results])
        found = torch.autograd.grad(loss, [leaf, *model.parameters()], allow_unused=True) if gradients else ()
    except RuntimeError:
        return None
    shared = [[a.data_ptr() == b.data_ptr() for b in results] for a in (given, *results)]
    return results, given, shared, [None if each is None else each.flatten() for each in found], [*model.buffers()]


def check(seed):
    """Returns whether the program was traced."""
    draw, scope = random.Random(seed), {"torch": torch, "F": F}
    torch.manual_seed(seed)
    exec(source := generate(draw), scope)
    layers = {"conv": nn.Conv2d(4, 4, 3, padding=1), "point": nn.Conv2d(4, 4, 1), "valid": nn.Conv2d(4, 4, 3)}
    layers |= {"up": nn.ConvTranspose2d(4, 4, 3, padding=1), "norm": nn.BatchNorm2d(4), "group": nn.GroupNorm(2, 4)}
    stock = Net(scope["forward"], drop=nn.Dropout(), gain=parameter(4, 1, 1), **layers).train(draw.random() < 0.3)
    fast = convfuse.optimize(copy.deepcopy(stock), strict=True)
    for _ in range(4):
        layout = draw.choice([torch.contiguous_format, torch.channels_last])
        x = torch.randn(draw.choice([1, 2]), 4, *[draw.choice([3, 4, 5])] * 2).contiguous(memory_format=layout)
        call = (x, draw.random(), draw.random() < 0.5)
        fast.load_state_dict(stock.state_dict())
        if (expected := outcome(stock, *call)) is not None:
            try:
                assert_same(outcome(fast, *call), expected)
            except AssertionError as error:
                raise AssertionError(f"seed {seed}:\n{source}") from error
    return is_traced(fast)


@pytest.mark.parametrize("first", range(0, 90, 30))
def test_generated_programs(first):
    assert sum(map(check, range(first, first + 30))) > 24
