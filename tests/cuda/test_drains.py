"""The ways out of the accumulators, with operands of each kind. Integer operands make the convolution itself exact."""

import math

import convfuse
import pytest
import torch
import torch.nn.functional as F
from cuda_plans import FAMILIES
from gpusim.backend import Setup, simulated

LAYOUTS = [torch.contiguous_format, torch.channels_last]
tiled_families = pytest.mark.parametrize("family", ["mma", "wgmma"])


def integers(*shape):
    return torch.randint(-3, 4, shape).float()


def run(family, function, *args, **kwargs):
    """The result, and the names of the kernels after the convolution."""
    with simulated(Setup(arch="sm_90a", algorithm=family, multiprocessors=1)) as calls:
        output = function(*args, strict=True, **kwargs)
    names = [launch.name for launch in calls[0].launches]
    return output, names[names.index("convolve") + 1 :]


@tiled_families
@pytest.mark.parametrize("layout", LAYOUTS, ids=str)
def test_a_residual_at_any_address_and_operands_of_many_channels(layout, family):
    x, weight = integers(2, 8, 6, 20).contiguous(memory_format=layout), integers(90, 8, 1, 1)
    bias, shift, scale = integers(90), integers(2, 90, 1, 1), integers(90, 1, 1)
    plain = F.conv2d(x, weight, bias)
    memory = integers(plain.numel() + 1)
    for offset in (0, 1):
        skip = memory.as_strided(plain.shape, plain.stride(), offset)
        steps = [("sub", shift), ("mul", scale), ("div", 4), ("add", skip), "relu"]
        output, _ = run(family, convfuse.functional.conv2d, x, weight, bias, epilogue=steps)
        assert torch.equal(output, F.relu((plain - shift) * scale / 4 + skip))


@pytest.mark.parametrize("family", FAMILIES)
def test_folded_steps_keep_an_infinite_scale_apart_from_the_shift_before_it(family):
    x, weight, bias = integers(1, 8, 40), integers(8, 8, 1), integers(8) + 0.5
    scale = torch.tensor([math.inf, -math.inf, 0, 2] * 2).view(8, 1)
    steps = [("add", 1), ("mul", scale), ("mul", 3), ("add", 1)]
    output, _ = run(family, convfuse.functional.conv1d, x, weight, bias, epilogue=steps)
    assert torch.equal(output, (F.conv1d(x, weight, bias) + 1) * scale * 3 + 1)


@tiled_families
def test_statistics_and_a_residual_on_long_rows_that_are_cropped_at_both_ends(family):
    x, weight, bias = integers(1, 8, 2, 129), integers(8, 10, 2, 3), torch.rand(10) + 1000
    geometry = {"stride": (3, 5), "padding": (1, 2)}
    plain = F.conv_transpose2d(x.double(), weight.double(), bias.double(), **geometry)
    skip = integers(*plain.shape)
    steps = [("add", skip), ("group_norm", 5)]
    output, _ = run(family, convfuse.functional.conv_transpose2d, x, weight, bias, epilogue=steps, **geometry)
    torch.testing.assert_close(output, F.group_norm(plain + skip, 5).float(), rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize(
    ("channels", "groups", "axes", "launches"),
    [(24, 8, (1, 2), 1), (72, 6, (2,), 1), (72, 6, (1, 2), 2), (72, 2, (2,), 3)],
)
def test_statistics_share_a_launch_while_a_block_can_hold_their_channels(channels, groups, axes, launches):
    x, weight, scale = integers(3, 8, 150), integers(channels, 8, 3), torch.rand(channels)
    steps = [("group_norm", groups, scale, scale), ("mean", axes)]
    output, names = run("mma", convfuse.functional.conv1d, x, weight, epilogue=steps)
    torch.testing.assert_close(output, F.group_norm(F.conv1d(x, weight), groups, scale, scale).mean(axes))
    assert len(names) == launches
