"""A fused result has the strides that PyTorch's would, on axes of size 1 too: they decide the next layer's format."""

import random

import pytest
import torch
import torch.nn.functional as F
from convfuse._launch import layout, lowering
from convfuse._vocabulary.convolution import parse
from convfuse._vocabulary.steps import Step
from models import Net, assert_agree, assert_close, fused, image, pair
from torch import nn

STEPS = [
    *(lambda y, z: y + z, lambda y, z: z + y, lambda y, z: z * y, lambda y, z: z - y, lambda y, z: y.add_(z)),
    *(lambda y, z: torch.max(z, y), lambda y, z: y.clamp(min=z), lambda y, z: 1 - y, lambda y, z: y * 2),
    *(lambda y, z: y.relu(), lambda y, z: y.relu_(), lambda y, z: F.relu6(y), lambda y, z: y.clamp(0, 1)),
    *(lambda y, z: F.gelu(y), lambda y, z: y * y.sigmoid(), lambda y, z: F.hardswish(y), lambda y, z: y.contiguous()),
    lambda y, z: F.prelu(y, z.new_ones(1)),
    lambda y, z: F.group_norm(y, 1),
    lambda y, z: F.batch_norm(y, z.new_zeros(y.shape[1]), z.new_ones(y.shape[1])),
    lambda y, z: getattr(F, f"adaptive_avg_pool{y.ndim - 2}d")(y, 1),
]


def shuffled(draw, shape):
    """A tensor with its axes in memory in any order, and sometimes with gaps."""
    rank = len(shape)
    order = draw.choice([list(range(rank)), [0, *range(2, rank), 1][:rank], draw.sample(range(rank), rank)])
    gap = draw.choice([1, 1, 2])
    stored = torch.randn(*[shape[axis] for axis in order], gap)[..., 0]
    return stored.permute([order.index(axis) for axis in range(rank)])


@pytest.mark.parametrize("rank", [1, 2, 3])
@torch.no_grad()
def test_random_layouts(rank, count=25):
    draw = random.Random(rank)
    for _ in range(count):
        first, second, channels = draw.randrange(len(STEPS) - 1), draw.randrange(len(STEPS)), draw.choice([1, 3, 3])
        conv = getattr(nn, draw.choice(["Conv{}d", "ConvTranspose{}d"]).format(rank))(2, channels, 3, padding=1)
        model = Net(
            lambda m, x, z: STEPS[m.second](STEPS[m.first](m.conv(x), z), z), conv=conv, first=first, second=second
        )
        stock, fast = pair(model, strict=True)
        for _ in range(4):
            batch, sizes = (
                draw.choice([1, 2]),
                [*[draw.choice([1, 2, 3]) for _ in range(rank - 1)], draw.choice([1 + (rank == 1), 4])],
            )
            if channels * max(sizes) == 1:
                continue
            operand = [draw.choice([1, size, size, size]) for size in (batch, channels, *sizes)][
                draw.choice([0, 0, 1]) :
            ]
            x, z = shuffled(draw, (batch, 2, *sizes)), shuffled(draw, operand)
            result, expected = fast(x, z), stock(x, z)
            assert result.stride() == expected.stride(), (first, second, conv, layout.of(x), layout.of(z))
            torch.testing.assert_close(result, expected, rtol=1e-2, atol=1e-2)


def test_a_sum_that_begins_with_a_transposed_tensor_has_its_strides():
    stock, fast = pair(Net(lambda m, x, z: z.mT + m.conv(x).relu()))
    x, z = image(2, 3, 6, 6), image(2, 4, 6, 6)
    assert_close(fast(x, z), stock(x, z))
    assert fast(x, z).stride() == (144, 36, 1, 6)
    assert fused(fast, x, z) == ["relu add"]
    assert_agree(stock, fast, x, z.mT)
    assert fused(fast, x, z.mT) == ["relu add"]


@pytest.mark.parametrize("keeps", [False, True])
def test_group_norm_on_another_device_takes_the_format_that_pytorch_gives(keeps, monkeypatch):
    monkeypatch.setattr(layout, "_group_norm_keeps", {})
    monkeypatch.setattr(torch, "group_norm", lambda y, groups: y if keeps else y.contiguous())
    x = torch.empty(2, 4, 5, 5, device="meta", memory_format=torch.channels_last)
    step = Step("group_norm", (2, None, None, 1e-5))
    epilogue = lowering.lower(parse(2, False, 1, 0, 1, 0, 1), [step], [x, x.new_empty(4, 4, 1, 1), None])
    assert (epilogue.fused, epilogue.channels_last) == ((step,), keeps)
    assert epilogue.strides == ((100, 1, 20, 4) if keeps else (100, 25, 5, 1))
