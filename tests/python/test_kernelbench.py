"""KernelBench's convolution problems at batch 2. It takes minutes; -s shows what is fused in each.

As shipped, level2/23 is zero for every input and level2/93 nearly so. So the norms get random parameters, and the input
both signs.
"""

import gc
import runpy

import convfuse
import pytest
import torch
from convfuse._bench.accuracy import call_seeded


def problem_files(folder):
    paths = [path for level in ("level1", "level2") for path in (folder / level).glob("*.py")]
    paths.sort(key=lambda path: (path.parent.name, int(path.name.partition("_")[0])))
    return [path for path in paths if "nn.Conv" in path.read_text()]


def build(path):
    problem = runpy.run_path(str(path))
    with torch.device("meta"):
        shapes = [x.shape for x in problem["get_inputs"]()]
    torch.manual_seed(42)
    model = problem["Model"](*problem["get_init_inputs"]())
    for module in model.modules():
        for parameter in module.parameters(recurse=False) if "Norm" in type(module).__name__ else ():
            torch.nn.init.uniform_(parameter, 0.5, 1.5)
    return model, [torch.randn(2, *shape[1:]) for shape in shapes]


@pytest.mark.parametrize("number", [23, 93])
@torch.no_grad()
def test_zeros_would_not_pass(kernelbench, number):
    model, inputs = build(next((kernelbench / "level2").glob(f"{number}_*.py")))
    assert model(*inputs).abs().max() > 0.05


@torch.no_grad()
def outcome(path):
    """Whether the results agree, and the rows of the problem's convolutions."""
    model, inputs = build(path)
    expected = call_seeded(model, inputs)
    result = call_seeded(convfuse.optimize(model, strict=True), inputs)
    pairs = zip(result.flatten().split(1 << 22), expected.flatten().split(1 << 22), strict=True)
    agree = result.shape == expected.shape and all(torch.allclose(*pair, atol=1e-4, rtol=1e-4) for pair in pairs)
    del result, expected, pairs
    return agree, convfuse.explain(model, *inputs).rows


def test_every_convolution_problem(kernelbench):
    paths, wrong, unfinished = problem_files(kernelbench), [], {}
    for path in paths:
        agree, rows = outcome(path)
        name = f"{path.parent.name}/{path.name.partition('_')[0]}"
        wrong += [name] * (not agree or not rows or any(row.kernel == "pytorch" for row in rows))
        unfinished |= {name: left} if (left := [label for row in rows for label in row.left]) else {}
        print(name, "ok" if agree else "WRONG", *(f"{row.fused} then {row.left} {row.reason}" for row in rows))
        gc.collect()
    assert paths and not wrong
    assert unfinished == {"level2/83": ["dropout"]}  # which draws random numbers
