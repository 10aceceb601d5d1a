"""Interpolation, adaptive pools and channel shuffles inside regions, against PyTorch's values and strides."""

import convfuse
import pytest
import torch
import torch.nn.functional as F
from convfuse._region import blends
from models import Net, assert_close, assert_same, aten_operators, image, pair
from torch import nn

FREE = {"as_strided", "detach", "alias", "empty"}
CHANNELS_LAST = {4: torch.channels_last, 5: torch.channels_last_3d}


def around(function, rank=2, channels=6):
    convolution = getattr(nn, f"Conv{rank}d")(3, channels, 1)
    return pair(Net(lambda m, x: function(m.conv(x).tanh()), conv=convolution), strict=True)


@torch.no_grad()
def check(function, *sizes, whole=True, channels=6):
    """In both layouts. If `whole`, PyTorch does none of the work."""
    stock, fast = around(function, len(sizes), channels)
    for batch in (1, 2):
        x = image(batch, 3, *sizes)
        x = x.contiguous(memory_format=CHANNELS_LAST[x.dim()]) if batch == 2 and len(sizes) > 1 else x
        result, expected = fast(x), stock(x)
        assert_close(result, expected, 1e-5)
        assert_same(result, expected)
    assert (aten_operators(lambda: fast(x)) <= FREE) == whole


@pytest.mark.parametrize("align_corners", [None, True])
@pytest.mark.parametrize(
    ("mode", "sizes"), [("linear", (9,)), ("bilinear", (5, 7)), ("bicubic", (5, 7)), ("trilinear", (3, 1, 4))]
)
@pytest.mark.parametrize(
    "arguments",
    [
        {"scale_factor": 2},
        {"scale_factor": 1.1},
        {"scale_factor": 1.7, "recompute_scale_factor": True},
        {"size": 5},
        {"size": 1},
    ],
    ids=str,
)
def test_smooth_interpolation(mode, sizes, arguments, align_corners):
    check(lambda y: F.interpolate(y, mode=mode, align_corners=align_corners, **arguments), *sizes)


@pytest.mark.parametrize("arguments", [{"size": (13, 4)}, {"size": (90, 77)}, {"scale_factor": (0.5, 1.5)}], ids=str)
def test_nearest_to_any_size(arguments):
    check(lambda y: F.interpolate(y, **arguments), 6, 14)


@pytest.mark.parametrize(
    "arguments",
    [
        {"scale_factor": 2.05},
        {"size": 11, "mode": "nearest-exact"},
        {"size": 3, "mode": "bilinear", "antialias": True},
    ],
    ids=str,
)
def test_other_interpolation_is_pytorchs(arguments):
    check(lambda y: F.interpolate(y, **arguments), 6, 7, whole=False)


def test_far_coordinates_round_as_pytorchs_do():
    check(lambda y: F.interpolate(y, size=60_001, mode="linear"), 7001, channels=1)


@pytest.mark.parametrize("mode", ["bilinear", "bicubic"])
@pytest.mark.parametrize("size", [(9, 13), (5, 7), (3, 3)])
@torch.no_grad()
def test_a_nan_reaches_what_it_does_in_pytorch(mode, size):
    stock, fast = around(lambda y: F.interpolate(y, size, mode=mode, align_corners=True))
    x = image(1, 3, 5, 7)
    x[0, 0, 2, 3] = x[0, 0, 0, 6] = torch.nan
    assert_same(fast(x), stock(x))


@pytest.mark.parametrize(
    "function",
    [
        lambda y: F.interpolate(y, size=3, mode="trilinear"),
        lambda y: F.interpolate(y, size=3, align_corners=True),
        lambda y: F.interpolate(y, scale_factor=0.01, mode="bilinear"),
        lambda y: F.interpolate(y, size=2.5, mode="bilinear"),
        lambda y: F.channel_shuffle(y, 4),
        lambda y: y.view(2, 2, 3, 6, 7).transpose(1, 2).view(2, 6, 6, 7),
    ],
)
@torch.no_grad()
def test_pytorch_raises_its_own_errors(function):
    stock, fast = around(function)
    with pytest.raises(Exception) as expected:
        stock(image())
    with pytest.raises(expected.type):
        fast(image())


@pytest.mark.parametrize(("sizes", "wanted"), [((11,), 4), ((7, 5), (3, 6)), ((6, 7), (None, 2)), ((3, 5, 4), 2)])
def test_adaptive_averages_of_any_size(sizes, wanted):
    check(getattr(nn, f"AdaptiveAvgPool{len(sizes)}d")(wanted), *sizes)


def as_torchvision(y, groups=2):
    batch, channels, height, width = y.size()
    y = torch.transpose(y.view(batch, groups, channels // groups, height, width), 1, 2).contiguous()
    return y.view(batch, channels, height, width)


SHUFFLES = {
    "torchvision": as_torchvision,
    "three groups": lambda y: as_torchvision(y, 3),
    "twice, and halved": lambda y: as_torchvision(as_torchvision(y).relu()).chunk(2, 1),
    "of a slice": lambda y: as_torchvision(y[:, 1:5]),
    "by reshape": lambda y: y.reshape(-1, 2, 3, *y.shape[2:]).permute(0, 2, 1, 3, 4).reshape(y.shape),
    "by unflatten": lambda y: y.unflatten(1, (3, 2)).transpose(1, 2).flatten(1, 2),
    "with flat pixels": lambda y: y.view(len(y), 2, 3, -1).transpose(1, 2).reshape(y.shape),
    "sized by the split": lambda y: (z := y.unflatten(1, (2, 3)).transpose(1, 2)).reshape(z.size(0), -1, *z.shape[3:]),
    "module": nn.ChannelShuffle(3),
    "no shuffle": lambda y: y.unflatten(1, (2, 3)).contiguous().flatten(1, 2).relu(),
    "one group's": lambda y: (z := y.unflatten(1, (2, 3)))[:, 0] * z[:, 1],
}


@pytest.mark.parametrize("name", SHUFFLES)
def test_channel_shuffles(name):
    check(SHUFFLES[name], 4, 5)


@pytest.mark.parametrize(
    "function",
    [
        lambda y: y.unflatten(1, (2, 3)).transpose(1, 2),
        lambda y: y.unflatten(1, (2, 3)).transpose(1, 2).contiguous(),
        lambda y: y.unflatten(1, (2, 3)).sum(1),
        lambda y: y.unflatten(1, (2, 3)).transpose(1, 3).reshape(y.shape),
        lambda y: y.unflatten(2, (2, 2)).transpose(2, 3).reshape(y.shape),
        lambda y: [z := y.unflatten(1, (2, 3)).transpose(1, 2), z[:, 0].zero_(), z.reshape(y.shape), y][2:],
    ],
)
def test_other_uses_of_a_split_are_pytorchs(function):
    check(function, 4, 5, whole=False)


def test_a_shuffle_reads_what_was_written_after_its_view():
    def function(y):
        y = y * 2
        swapped = y.unflatten(1, (2, 3)).transpose(1, 2)
        y += 1
        copy = swapped.contiguous()
        y *= 3
        return copy.flatten(1, 2), y

    check(function, 4, 5)


@pytest.mark.parametrize(
    "function",
    [as_torchvision, nn.Upsample(size=(9, 11), mode="bilinear"), nn.Upsample(size=(9, 4)), nn.AdaptiveAvgPool2d(4)],
)
def test_gradients_and_16_bits(function):
    stock, fast = around(function)
    x = image().requires_grad_()
    arriving = torch.randn_like(stock(x))
    assert_close(*[torch.autograd.grad(model(x), [x, *model.parameters()], arriving) for model in (fast, stock)])
    with torch.no_grad():
        exact = stock(x)
        with torch.autocast("cpu"):
            result, expected = fast(x), stock(x)
        assert (result.dtype, result.stride()) == (expected.dtype, expected.stride())
        assert_close(result.float(), exact, 0.05)


@torch.no_grad()
def test_explain_names_them():
    _, fast = around(lambda y: F.channel_shuffle(as_torchvision(F.interpolate(y, size=9, mode="bilinear")), 2))
    (row,) = convfuse.explain(fast, image()).rows
    assert row.fused == ("tanh", "upsample", "copy", "channel_shuffle") and not row.left


def test_a_table_keeps_taps_of_weight_zero():
    assert blends.interpolation(2, 3, None, "linear", True) == ([0, 2, 4, 5], [0, 1, 0, 1, 1], [1, 0, 0.5, 0.5, 1])
