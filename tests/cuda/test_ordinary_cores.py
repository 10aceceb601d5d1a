"""The depthwise and fma families. On small integers their results are exact before the one rounding."""

import math

import pytest
from convfuse import _native
from cuda_plans import case_of, gpu, options, problem_of
from gpusim import graphs, spills
from gpusim.setup import Setup
from gpusim.twin import Twin
from typed_layers import Layer

FIRST, LAST = ("first", "first"), ("last", "last")


def layer(x, out_channels, kernel, types, layouts, then="", groups=1, transposed=False, **lists):
    lists = {name: [value] * len(kernel) if isinstance(value, int) else value for name, value in lists.items()}
    return Layer(x, out_channels, kernel, types, layouts, then, transposed, groups, lists)


DEPTHWISE = {
    "vectors of columns": layer([2, 5, 9, 16], 5, [3, 3], "bbfb", FIRST, "bias residual relu", 5, padding=1, stride=2),
    "vectors of channels": layer([2, 24, 6, 7], 24, [3, 3], "hhhh", LAST, "scale residual norm", 24, padding=1),
    "unaligned": layer([1, 8, 5, 8], 16, [2, 3], "bbbb", ("last odd", "first odd"), "residual mask", 8, dilation=2),
    "small groups in 3D": layer([2, 6, 3, 4, 5], 12, [2, 3, 2], "ffff", FIRST, "norm relu mean", 3, padding=1),
    "phases": layer([2, 4, 3, 5], 4, [4, 2], "fbhb", ("spaced", "last"), "bias", 4, True, stride=[2, 3], padding=1),
    "rows without a tap": layer([1, 2, 3, 4], 2, [1, 2], "ffff", FIRST, "", 2, True, stride=[9, 1]),
    "one input channel": layer([2, 1, 400], 6, [10], "hhhh", FIRST, "bias", stride=5),
}
FMA = {
    "tiles that span samples": layer([5, 19, 3, 4], 35, [3, 3], "ffff", FIRST, "bias residual relu", padding=1),
    "vectors of channels": layer([2, 24, 7, 6], 40, [2, 3], "bbfb", LAST, "scale residual norm", 2, stride=[2, 1]),
    "phases in 3D": layer([2, 5, 2, 3, 4], 9, [1, 4, 3], "hfbh", ("last odd", "first"), "mask", 1, True, stride=2),
    "only sums": layer([3, 8, 70], 12, [3], "ffff", ("spaced", "first"), "norm relu mean", dilation=3, padding=4),
}


@pytest.mark.parametrize("name", DEPTHWISE)
def test_depthwise(name):
    DEPTHWISE[name].check("depthwise")


@pytest.mark.parametrize("name", FMA)
def test_fma(name):
    FMA[name].check("fma")


@pytest.mark.parametrize(("family", "inputs", "outputs"), [("depthwise", 1, 1), ("fma", 17, 8)])
def test_a_non_finite_input_reaches_only_its_own_outputs(family, inputs, outputs):
    each = layer([1, 2 * inputs, 6, 8], 2 * outputs, [2, 2], "ffff", FIRST, groups=2, stride=[1, 3])
    each.weight.abs_().add_(1)
    each.input[0, inputs, 4, 3], each.input[0, 0, 0, 7], each.input[0, -1, 1, 2] = math.inf, math.nan, -math.inf
    each.check(family)


@pytest.mark.parametrize(("family", "groups", "layout"), [("depthwise", 8, "last"), ("fma", 1, "first")])
def test_a_graph_stores_a_formula_into_a_join_and_sums_it(family, groups, layout):
    t = Twin()
    x = t.input([2, 8, 5, 8], layout)
    y = t.convolve(x, 8, 3, groups=groups, padding=1)
    y = t.apply("multiply", y, t.apply("sin", y))
    t.output(t.join(x, y), layout)
    t.output(t.reduce("mean", y, [2, 3]))
    call = graphs.run_graph(t.graph, t.inputs, t.outputs, Setup(tf32=False, algorithm=family))
    assert t.error(t.outputs) <= 1e-4
    assert any(leg.startswith(family) and leg.endswith(" summing") for leg in call.legs)


@pytest.mark.parametrize(
    ("family", "case"),
    [
        ("depthwise", case_of([16, 64, 40, 40], 64, [5, 5], groups=64, padding=[2, 2], then=[{"op": "silu"}])),
        ("fma", case_of([16, 64, 40, 40], 128, [3, 3], padding=[1, 1], then=[{"op": "residual"}])),
        ("fma", case_of([16, 64, 40, 44], 32, [2, 2], transposed=True, stride=[1, 2], then=[{"op": "residual"}])),
    ],
)
def test_without_tf32_a_large_layer_gets_its_family_and_does_not_spill(family, case):
    problem = problem_of(case)
    with gpu("sm_90a"):
        drafts = _native.cuda.drafts(problem, _native.cuda.Gpu(0), options(allow_tf32=False))
    best = min(drafts, key=lambda draft: draft.seconds)
    assert best.name.startswith(family)
    assert not [line for code in best.codes(True) for line in spills.complaints_of(code.source, "sm_90a")]
