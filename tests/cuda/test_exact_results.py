"""Small integers make every product and sum exact, so a kernel must equal float64 in every element."""

import itertools
import math

import convfuse
import pytest
import torch
import torch.nn.functional as F
from convfuse._bench.layers import build_inputs, build_layer
from cuda_plans import FAMILIES, case_of, convolutions, ranking
from gpusim import cases
from gpusim.backend import Setup, simulated

each_family = pytest.mark.parametrize("family", FAMILIES)


def integers(*shape):
    return torch.randint(-3, 4, shape).float()


def convolve(family, x, weight, **settings):
    with simulated(Setup(arch="sm_90a", algorithm=family, **settings)):
        return convfuse.functional.conv2d(x, weight, padding=1, strict=True)


def exact(x, weight):
    return F.conv2d(x.double(), weight.double(), padding=1).float()


@torch.no_grad()
def check_candidate(case, name, multiprocessors=3):
    layer, (x,) = build_layer(case), build_inputs(case)
    for tensor in (x, *layer.parameters()):
        tensor.copy_(integers(*tensor.shape))
    expected = layer.double()(x.double()).float()
    output, _ = cases.run_layer(layer.float(), [x], Setup("sm_90a", algorithm=name, multiprocessors=multiprocessors))
    assert torch.equal(output, expected), name


# Each case makes the planner use one mechanism, which shows in the generated source.
MECHANISMS = {
    "kAlignsRows = true": case_of(
        [1, 12, 3, 130], 10, [2, 3], transposed=True, stride=[3, 5], padding=[1, 2], bias=True
    ),
    "kFlat = true": case_of([3, 16, 13, 19], 20, [3, 3], transposed=True, stride=[2, 2]),
    "kRowSpacing = 3": case_of([2, 16, 36, 64], 32, [5, 1], dilation=[3, 1], padding=[6, 0]),
    ".channels_adjacent = 1": case_of([2, 20, 9, 21], 28, [3, 3], groups=2, layout="channels_last", bias=True),
    "kPhaseWeightOffsets = {{0, 1, 2, 3, 4, 5, 6, 7, }}": case_of(
        [1, 16, 3, 4, 12], 16, [2, 2, 2], transposed=True, stride=[2, 2, 2]
    ),
    ".blocks = 3, .block_step = 1001,": case_of(
        [1, 40, 2600], 24, [3], dilation=[1001], padding=[7]
    ),  # three blocks of one tap
}


@pytest.mark.parametrize("family", ["mma", "wgmma"])
@pytest.mark.parametrize("mechanism", MECHANISMS)
def test_mechanism(mechanism, family):
    case = MECHANISMS[mechanism]
    names = [name for name in ranking(case, "sm_90a", 3) if name.startswith(family)]
    name = next(name for name in names if mechanism in convolutions(case, "sm_90a", name, 3)[0].source)
    check_candidate(case, name)


@pytest.mark.parametrize("family", ["mma", "wgmma"])
def test_left_over_columns_get_a_launch_of_their_own(family):
    case = case_of([1, 16, 30, 256], 64, [3, 3], transposed=True)
    check_candidate(case, next(n for n in ranking(case, "sm_90a", 1) if n.startswith(family) and "edge" in n), 1)


def test_every_candidate_of_a_problem():
    case = case_of([2, 19, 11, 44], 35, [3, 2], stride=[2, 1], padding=[1, 3], bias=True)
    names = ranking(case, "sm_90a", 3)
    assert len(set(names)) == len(names) >= 8
    for name in names:
        check_candidate(case, name)


@each_family
def test_inputs_and_weights_of_any_strides(family):
    x, weight = integers(2, 12, 9, 24), integers(16, 12, 3, 3)
    shifted = torch.cat([torch.zeros(1), x.flatten()])[1:].view_as(x)  # only its address does not suit TMA
    for each in (x, shifted, x[:1].expand_as(x), x.mT.contiguous().mT):
        assert torch.equal(convolve(family, each, weight), exact(each, weight))
    spread = integers(3, 6, 12, 16)[:, ::2].permute(3, 2, 0, 1)
    assert torch.equal(convolve(family, x, spread, frozen=True), exact(x, spread))


@each_family
def test_offsets_past_32_bits(family):
    memory = torch.empty(2**31 + 2**12)  # only the two pages in use are ever touched
    x, weight = memory.as_strided((2, 8, 8, 16), (2**31 + 16, 128, 16, 1)), integers(8, 8, 3, 3)
    x.copy_(integers(*x.shape))
    assert torch.equal(convolve(family, x, weight), exact(x, weight))


@pytest.mark.parametrize(("family", "channels"), [*zip(FAMILIES, itertools.repeat(12)), ("mma", 3)])
def test_a_non_finite_input_reaches_only_its_own_outputs(family, channels):
    """Channels and taps are padded with zero weights, which must never meet a neighbour's infinity."""
    x, weight = integers(1, 2 * channels, 10, 16), integers(16, channels, 3, 3).abs() + 1
    x[0, channels, 4, 5], x[0, channels - 1, 0, 15], x[0, -1, 9, 0] = math.inf, math.nan, -math.inf
    with simulated(Setup(arch="sm_90a", algorithm=family)):
        output = convfuse.functional.conv2d(x, weight, groups=2, strict=True)
    torch.testing.assert_close(
        output, F.conv2d(x.double(), weight.double(), groups=2).float(), rtol=0, atol=0, equal_nan=True
    )


@pytest.mark.parametrize(("arch", "family"), [("sm_80", "mma"), ("sm_90a", "wgmma")])
def test_operands_are_rounded_to_nearest(arch, family):
    above_half, step = 1 + 0.75 * 2**-10, 1 + 2**-10
    x, weight = torch.zeros(1, 8, 64), torch.zeros(8, 8, 1)
    x[0, 0], weight[:, 0] = above_half, -above_half
    with simulated(Setup(arch=arch, algorithm=family)):
        assert (convfuse.functional.conv1d(x, weight, strict=True) == -step * step).all()
