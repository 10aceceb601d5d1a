"""The planner's choices in the simulator, against float64: edge cases, the five workloads and random problems."""

import itertools
from pathlib import Path

import pytest
import torch
from convfuse._bench.cases import read_cases
from cuda_plans import ARITHMETIC_BOUND, EXACT_FAMILIES, WORKLOADS, case_of, ranking
from gpusim import cases, sampling
from gpusim.random_cases import random_cases

pytestmark = pytest.mark.filterwarnings("ignore:Using padding='same'")

EDGE_CASES = [case for case in read_cases(Path(__file__).parents[1] / "edge_cases.json") if case.expect != "error"]


def by_name(every):
    return pytest.mark.parametrize("case", list(every), ids=lambda case: case.name)


@by_name(EDGE_CASES)
def test_edge_cases(case):
    assert cases.simulate(case, arch="sm_90a").passed
    exact = cases.simulate(case, arch="sm_80", tf32=False)
    assert exact.family in (*EXACT_FAMILIES, "empty")
    assert exact.passed


@pytest.mark.parametrize("arch", ["sm_80", "sm_90a"])
@by_name(WORKLOADS.values())
def test_reduced_workloads_give_the_same_right_bits_under_every_schedule(case, arch):
    first, *others = (
        cases.simulate(cases.reduced(case), arch=arch, seed=seed) for seed in range(2 + (arch != "sm_80"))
    )
    assert first.passed
    assert all(torch.equal(first.output, other.output) for other in others)
    hopper = arch == "sm_90a" and case.name in ARITHMETIC_BOUND
    assert first.family == "wgmma" if hopper else first.family not in EXACT_FAMILIES


# `make sim` does this for every workload on either GPU, which takes minutes.
@pytest.mark.parametrize(
    ("name", "arch"), [("level1/81", "sm_80"), ("level1/57", "sm_90a"), ("level2/93", "sm_80"), ("level1/80", "sm_90a")]
)
def test_first_last_and_edge_blocks_at_full_size(name, arch):
    outcome = sampling.simulate_sample(WORKLOADS[name], arch=arch)
    assert outcome.passed
    launch = next(launch for launch in outcome.launches if launch.name == "convolve")
    counters = launch.counters
    # A flat tile pays for the ends of its rows, in its loads and in its stores.
    flat = "flat" in outcome.algorithm
    assert launch.main_loop_conflicts <= (0.04 * counters["shared_wavefronts"] if flat else 0)
    assert 32 * counters["store_sectors"] <= (1.15 if flat else 1.10) * counters["store_bytes"]


def test_statistics_never_store_the_convolution():
    case = WORKLOADS["level2/23"].with_batch(1)
    outcome = cases.simulate(case, arch="sm_90a", multiprocessors=None)
    assert outcome.passed
    assert "folded" in outcome.algorithm
    assert not any(launch.main_loop_conflicts for launch in outcome.launches)
    stored = sum(launch.counters["store_bytes"] for launch in outcome.launches)
    assert stored < 0.1 * 4 * cases.convolution_shape(case).numel()


@by_name(itertools.islice(random_cases(1), 18))
def test_random_problems(case):
    number = int(case.name.rpartition("/")[2])
    assert cases.simulate(case, arch=("sm_90a", "sm_80", "sm_90a", "sm_86")[number % 4], seed=number).passed


@pytest.mark.parametrize("size", [[250, 251], [512, 768], [96, 100]])
@pytest.mark.parametrize("channels", [(32, 48), (96, 128), (128, 32)])
def test_neighbouring_layers_get_the_hopper_family_too(channels, size):
    for layer in (
        {"kernel": [3, 3], "transposed": True},
        {"kernel": [5, 5], "padding": [2, 2]},
        {"kernel": [4, 4], "transposed": True, "stride": [2, 2], "padding": [1, 1]},
        {"kernel": [3, 7], "dilation": [3, 2]},
    ):
        assert ranking(case_of([8, channels[0], *size], channels[1], **layer), "sm_90a")[0].startswith("wgmma/")
