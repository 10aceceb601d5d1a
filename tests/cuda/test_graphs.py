"""Graphs on the CUDA back end, in the simulator: their results, and the kernels that they are cut into."""

import math
import os
import re
import sys

import pytest
import torch
from cuda_plans import OTHER_NVRTCS
from gpusim import graphs, models, sample_graphs, spills
from gpusim.setup import Setup
from gpusim.twin import Twin

SETUPS = {"plain": Setup(tf32=False), "mma": Setup(algorithm="mma"), "wgmma": Setup("sm_90a", algorithm="wgmma")}
H100 = Setup("sm_90a", multiprocessors=None)

LEGS = {
    "pool_then_group_norm": ["layer pooling summing", "conclude", "points"],
    "transposed_pool_then_mean": ["layer pooling only summing", "conclude"],
    "deep_average_pool": ["layer pooling", "points"],
    "softmax_in_the_drain": ["layer across"],
    "log_sum_exp_of_phases": ["layer across"],
    "slices_of_a_join": ["layer", "layer", "points"],
    "rows": ["rows"] * 4,
}


def kinds(legs):
    return [re.sub(r"^\S+/\S+", "layer", leg) for leg in legs]


def checked(twin, setup=SETUPS["mma"]):
    call = graphs.run_graph(twin.graph, twin.inputs, twin.outputs, setup)
    assert twin.error(twin.outputs) <= 1e-4
    return call


@pytest.mark.parametrize(
    ("sample", "family"),
    [
        *((sample, "mma") for sample in (*sample_graphs.LAYERS, *sample_graphs.PASSES)),
        (sample_graphs.pool_then_group_norm, "wgmma"),
        (sample_graphs.softmax_in_the_drain, "wgmma"),
        (sample_graphs.slices_of_a_join, "plain"),
    ],
    ids=lambda value: getattr(value, "__name__", value),
)
def test_each_way_of_computing(sample, family):
    call = checked(sample_graphs.built(sample), SETUPS[family])
    assert kinds(call.legs) == LEGS.get(sample.__name__, kinds(call.legs))
    if family == "wgmma":
        assert not [line for code in call.codes for line in spills.complaints_of(code.source, "sm_90a")]


@pytest.mark.parametrize("seed", range(6))
def test_random_graphs(seed):
    result = models.simulate_random(seed, list(SETUPS.values())[seed % 3])
    assert result.error <= result.bound


def test_random_graphs_with_the_oldest_nvrtc(run, root):
    oldest = OTHER_NVRTCS["the oldest that is accepted"]
    if not oldest.exists():
        pytest.skip(f"needs the oldest NVRTC, at {oldest}")
    environment = {**os.environ, "CONVFUSE_NVRTC": str(oldest), "LD_LIBRARY_PATH": str(oldest.parent)}
    environment["PYTHONPATH"] = os.pathsep.join(str(root / folder) for folder in ("python", "tests"))
    command = (sys.executable, "-m", "gpusim.run", "--algorithm", "mma", "--seed", "6", "--graphs", "4")
    assert run(*command, env=environment).endswith("4 passed, 0 failed\n")


def test_nan_and_infinity_reach_what_they_do_in_pytorch():
    t = Twin()
    values = t.random([1, 8, 6, 8])
    values[0, 1, 2, 3], values[0, 5, 4, 0], values[0, :, 0, 7] = math.nan, math.inf, -math.inf
    x = t.given(values)
    t.output(t.pool(x, [3, 3], stride=[2, 2], padding=[1, 1]))
    t.output(t.reduce("log_sum_exp", x, [1]))
    t.output(t.reduce("minimum", x, [2, 3]))
    t.output(t.pool(t.convolve(x, 8, 1), [2, 2]))
    assert "layer pooling" in kinds(checked(t).legs)


def test_a_softmax_reads_once_and_both_layouts_use_whole_sectors():
    t = Twin()
    t.output(t.softmax(t.input([2, 24, 4, 16]), 1))
    t.output(t.apply("relu", t.input([2, 24, 4, 16])), "last")
    for launch in checked(t).launches:
        counters = launch.counters
        assert counters["load_bytes"] == 32 * counters["load_sectors"] == 32 * counters["store_sectors"] == 4 * 3072


def test_offsets_past_32_bits():
    t = Twin()
    far = torch.empty(2**31 + 64).as_strided((2, 4, 8), (2**31, 8, 1)).copy_(t.random([2, 4, 8]))
    t.output(t.pool(t.apply("relu", t.given(far)), [2]))
    assert "using Int = Offset" in checked(t).codes[0].source


def test_a_short_sum_runs_twice_rather_than_be_stored():
    t = Twin()
    y = t.normalize(t.convolve(t.input([2, 1, 130, 258]), 8, 1), [2, 3])
    t.output(t.pool(t.apply("relu", y), [4, 4]))
    legs = kinds(checked(t, Setup(algorithm="mma", multiprocessors=1)).legs)
    assert (legs[0], legs[-1]) == ("layer only summing", "layer pooling")


def stack_of_batch_norms(shape):
    t, channels = Twin(), shape[1]
    y = t.graph.input(shape)
    for _ in range(3):
        weight, vectors = (
            t.graph.input([channels, channels, 3, 3]),
            [t.graph.input([1, channels, 1, 1]) for _ in "mvwb"],
        )
        y = t.graph.normalize(t.graph.convolve(y, weight, padding=[1, 1]), *vectors[:2], 1e-5, *vectors[2:])
    t.graph.output(t.graph.softmax(t.graph.pool(y, True, [3, 3], [2, 2]), [1]))
    return graphs.itinerary(t.graph, H100)


def test_small_jobs_share_a_launch_and_sizes_share_their_code():
    first, second = stack_of_batch_norms([8, 32, 64, 64]), stack_of_batch_norms([3, 32, 50, 76])
    assert kinds(first.legs) == [" + ".join(["points"] * 6), "layer", "layer", "layer", "rows"]
    assert first.codes(True)[-1].source == second.codes(True)[-1].source
