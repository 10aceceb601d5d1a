"""Every way of writing a step is fused, and nothing that only looks like one."""

import operator

import convfuse
import pytest
import torch
import torch.nn.functional as F
from models import Block, Net, assert_agree, aten_operators, fused, image, pair, parameter
from torch import nn


def statements(m, y):
    y.relu_()
    y.add_(m.channel)
    F.hardtanh(y, 0.1, 0.9, True)
    return y


def augmented(m, y):
    y += m.channel
    y -= 1
    y *= m.full
    y /= 3
    return y


# What follows the convolution, and what must be fused.
SITE_CHAINS = [
    (lambda m, y: (y + 1.5 - m.channel) * m.scalar / 3, "add sub mul div"),
    (lambda m, y: 2 * (1 - (m.full + y)), "add sub mul"),
    (lambda m, y: m.full - m.row * y, "mul sub"),
    (lambda m, y: torch.div(torch.multiply(torch.subtract(torch.add(y, 1), other=2), m.channel), 4), "add sub mul div"),
    (lambda m, y: y.add(m.full).sub(1).mul(2).div(m.channel).neg(), "add sub mul div neg"),
    (lambda m, y: y.add_(m.full).sub_(1).mul_(2).div_(4).clamp_(-1, 1), "add sub mul div clamp"),
    (statements, "relu add hardtanh"),
    (augmented, "add sub mul div"),
    (lambda m, y: torch.min(y, torch.tensor(0.0, device=y.device)), "min"),
    (lambda m, y: torch.max(torch.tensor(0.1, dtype=y.dtype, device=y.device), y), "max"),
    (lambda m, y: torch.minimum(y, y.new_tensor(0.3)).maximum(m.channel), "min max"),
    (lambda m, y: torch.max(y, torch.zeros_like(y)), "max"),
    (lambda m, y: torch.clip(y.clamp_min(-1).clamp_max(1).clamp(max=0.5), min=m.channel), "clamp clamp clamp clamp"),
    (lambda m, y: F.relu6(F.leaky_relu(F.elu(y * 9, 0.5), 0.2, inplace=True)), "mul elu leaky_relu relu6"),
    (lambda m, y: F.gelu(F.gelu(y), approximate="tanh"), "gelu gelu"),
    (lambda m, y: F.silu(F.mish(F.hardswish(F.selu(y)))), "selu hardswish mish silu"),
    (lambda m, y: F.hardsigmoid(torch.tanh(torch.special.expit(y)).sigmoid()), "sigmoid tanh sigmoid hardsigmoid"),
    (lambda m, y: torch.relu(input=y).contiguous().float() + 1, "relu add"),
    (lambda m, y: nn.Tanh()(nn.LeakyReLU(0.3)(y)), "leaky_relu tanh"),
    (lambda m, y: y * torch.sigmoid(y), "silu"),
    (lambda m, y: y.sigmoid().mul_(y) + 1, "silu add"),
    (lambda m, y: torch.tanh(F.softplus(y)) * y, "mish"),
    (lambda m, y: F.softplus(nn.Softplus(0.5)(y), threshold=30), "softplus softplus"),
    (lambda m, y: y * F.relu6(y + 3) / 6, "hardswish div"),
    (lambda m, y: y * (F.relu6(y + 3.0, inplace=True) / 6.0), "hardswish"),
    (lambda m, y: y * torch.clamp((y + 3) / 6, 0, 1), "hardswish"),
    (lambda m, y: F.group_norm(y.tanh(), 2, m.slopes).relu().mean((1, 2, 3)), "tanh group_norm relu mean"),
    (lambda m, y: F.instance_norm(y, bias=m.slopes), "instance_norm"),
    (lambda m, y: F.prelu(y, m.slopes), "prelu"),
    (lambda m, y: y.mean(dim=[-1, -2], keepdim=True), "mean"),
    (lambda m, y: torch.sum(y, (2, 3)), "sum"),
    (lambda m, y: y.relu().sum(), "relu sum"),
    (lambda m, y: y.mean((0, 2, 3)), "mean"),
    (lambda m, y: F.adaptive_avg_pool2d(y, (1, 1)).flatten(1), "mean"),
    (lambda m, y: F.dropout(y, 0.5, training=False).relu(), "relu"),
    # These stop early.
    (lambda m, y: torch.div(y * 9, 2, rounding_mode="floor"), "mul"),
    (lambda m, y: torch.min(y, 1)[0], ""),
    (lambda m, y: torch.max(y, m.full.dim() - 3).values, ""),
    (lambda m, y: y.relu() + m.larger, "relu"),
    (lambda m, y: y.relu() + m.full.double(), "relu"),
    (lambda m, y: y.add_(m.full.double()), ""),
    (lambda m, y: y * (m.full > 0), ""),
    (lambda m, y: y.mean((2, 3), dtype=torch.float64), ""),
]
# Only a region holds the whole of these.
REGION_CHAINS = [
    (lambda m, y: y.mean(dim=[-1, -2], keepdim=True).tanh(), "mean tanh"),
    (lambda m, y: F.dropout(y, 0.5).relu(), "dropout relu"),
    (lambda m, y: torch.add(y, m.full, alpha=2), "add"),
    (lambda m, y: 2 / (y.relu() + 1), "relu add div"),
    (lambda m, y: y * y, "mul"),
    (lambda m, y: y * torch.sigmoid(y + 1), "add sigmoid mul"),
    (lambda m, y: y.relu().mean(2), "relu mean"),
    (lambda m, y: F.instance_norm(F.group_norm(y, 2)), "group_norm instance_norm"),
    (lambda m, y: F.adaptive_avg_pool2d(y, 2), "avg_pool"),
]
CHAINS = SITE_CHAINS + REGION_CHAINS


def chain_model(function):
    operands = {"channel": parameter(4, 1, 1), "full": parameter(2, 4, 6, 7), "row": parameter(7)}
    operands |= {"scalar": nn.Parameter(torch.tensor(0.7)), "slopes": parameter(4), "larger": parameter(3, 1, 1, 1, 1)}
    return Net(lambda m, x: function(m, m.conv(x)), **operands)


@pytest.mark.parametrize(("function", "expected"), CHAINS)
def test_chain(function, expected):
    stock, fast = pair(chain_model(function), strict=True)
    assert_agree(stock, fast, image())
    assert fused(fast, image()) == [expected]


@pytest.mark.parametrize(("function", "expected"), CHAINS)
def test_chain_in_another_dtype_gives_pytorchs_bits(function, expected):
    stock, fast = pair(chain_model(function).double())
    x = image().double()
    assert torch.equal(*[torch.manual_seed(0) and model(x) for model in (stock, fast)])


@pytest.mark.parametrize(
    ("module", "expected"),
    [
        *[(kind(), name) for kind, name in ((nn.ReLU, "relu"), (nn.GELU, "gelu"), (nn.Sigmoid, "sigmoid"))],
        *[(kind(inplace=True), name) for kind, name in ((nn.SiLU, "silu"), (nn.Mish, "mish"), (nn.ELU, "elu"))],
        *[(nn.ReLU6(True), "hardtanh"), (nn.Hardswish(), "hardswish"), (nn.PReLU(), "prelu"), (nn.PReLU(4), "prelu")],
        *[(nn.BatchNorm2d(4), "batch_norm"), (nn.BatchNorm2d(4, affine=False), "batch_norm")],
        *[(nn.InstanceNorm2d(4, affine=True), "instance_norm"), (nn.GroupNorm(2, 4, affine=False), "group_norm")],
        *[(nn.AdaptiveAvgPool2d(1), "mean"), (nn.Sequential(nn.Identity(), nn.Dropout2d(), nn.Tanh()), "tanh")],
        *[
            (nn.BatchNorm2d(4, track_running_stats=False), "batch_norm"),
            (nn.InstanceNorm2d(4, track_running_stats=True), ""),
        ],
        *[(nn.InstanceNorm1d(2), None), (nn.BatchNorm1d(4), None), (nn.BatchNorm2d(5), None), (nn.PReLU(3), None)],
    ],
    ids=str,
)
@pytest.mark.parametrize("layout", [torch.contiguous_format, torch.channels_last])
def test_module(module, expected, layout):
    stock, fast = pair(Net(lambda m, x: m.then(m.conv(x)), then=module).eval())
    x = image().contiguous(memory_format=layout)
    if expected is None:
        with pytest.raises((ValueError, RuntimeError)) as theirs:
            stock(x)
        with pytest.raises(theirs.type):
            fast(x)
    else:
        assert_agree(stock, fast, x)
        assert fused(fast, x) == [expected]


@pytest.mark.parametrize(
    ("then", "expected"),
    [(nn.InstanceNorm2d(4, affine=True), "instance_norm"), (nn.GroupNorm(2, 6), ""), (nn.PReLU(6), "prelu")],
)
def test_without_a_batch_axis_pytorch_takes_rows_for_channels(then, expected):
    stock, fast = pair(Net(lambda m, x: m.then(m.conv(x)), then=then))
    assert_agree(stock, fast, image(3, 6, 7))
    assert fused(fast, image(3, 6, 7)) == [expected]


@pytest.mark.parametrize(
    ("pad", "expected"),
    [
        (nn.ZeroPad2d((0, 1, 2, 0)), "pad relu"),
        (lambda x: F.pad(x, [3, 0]), "pad relu"),
        (lambda x: F.pad(x, (1, 0, 0, 1, 0, 0), value=0.0), "pad relu"),
        (nn.ConstantPad2d(1, 0.5), "relu"),
        (nn.ZeroPad2d((-1, 1, 0, 0)), "pad relu"),
        (lambda x: F.pad(x[:, :2], (0, 0, 0, 0, 1, 0)), "relu"),
        *[(kind((2, 0, 1, 1)), "pad relu") for kind in (nn.ReflectionPad2d, nn.ReplicationPad2d, nn.CircularPad2d)],
    ],
)
def test_padding_in_front(pad, expected):
    stock, fast = pair(Net(lambda m, x: m.conv(m.pad(x)).relu(), pad=pad))
    assert_agree(stock, fast, image())
    assert fused(fast, image()) == [expected]


@pytest.mark.parametrize("mode", ["reflect", "replicate", "circular"])
@pytest.mark.parametrize("padding", [(2, 1), "same"])
def test_padding_mode(mode, padding):
    stock, fast = pair(nn.Conv2d(3, 4, (2, 3), padding=padding, padding_mode=mode), strict=True)
    assert_agree(stock, fast, image())
    assert fused(fast, image()) == ["pad"]


def test_output_size_of_a_transposed_convolution():
    stock, fast = pair(nn.ConvTranspose2d(3, 4, 3, stride=2), strict=True)
    for size in ((13, 15), (14, 16), torch.Size([2, 4, 14, 15])):
        assert_agree(stock, fast, image(), output_size=size)
        assert not any("conv" in name for name in aten_operators(lambda: fast(image(), size)))  # noqa: B023


@pytest.mark.parametrize("gradients", [False, True])
def test_a_residual_block_leaves_pytorch_no_arithmetic(gradients):
    stock, fast = pair(Block().eval())
    x = image()
    with torch.set_grad_enabled(gradients):
        assert_agree(stock, fast, x)
        allowed = {"new_empty_strided", "empty_strided", "clone", "copy_", "empty_like", "empty"}
        assert aten_operators(lambda: fast(x)) <= allowed
    assert fused(fast, x) == ["batch_norm relu", "batch_norm", "batch_norm mul add relu"]


def test_a_chain_longer_than_an_epilogue_is_a_region():
    stock, fast = pair(Net(lambda m, x: sum([0.25] * 30, m.conv(x))))
    assert_agree(stock, fast, image())
    (row,) = convfuse.explain(fast, image()).rows
    assert (len(row.fused), len(row.left)) == (30, 0)


@pytest.mark.parametrize("combine", [operator.add, lambda y, skip: skip + y, operator.iadd])
@pytest.mark.parametrize("first", [torch.contiguous_format, torch.channels_last])
@pytest.mark.parametrize("second", [torch.contiguous_format, torch.channels_last])
def test_a_residual_in_either_layout_gives_pytorchs_layout(combine, first, second):
    stock, fast = pair(Net(lambda m, x, skip: combine(m.conv(x), skip)))
    inputs = image().contiguous(memory_format=first), image(2, 4, 6, 7).contiguous(memory_format=second)
    assert_agree(stock, fast, *inputs)
    assert fused(fast, *inputs) == ["add"]
