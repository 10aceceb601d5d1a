"""KernelBench's convolution problems as shipped, at batch 2. It takes minutes; -s shows what is fused in each."""

import gc
import runpy

import convfuse
import torch
from convfuse._bench.accuracy import call_seeded


def problem_files(folder):
    paths = [path for level in ("level1", "level2") for path in (folder / level).glob("*.py")]
    paths.sort(key=lambda path: (path.parent.name, int(path.name.partition("_")[0])))
    return [path for path in paths if "nn.Conv" in path.read_text()]


def outcome(path):
    """Whether the results agree, and the rows of the problem's convolutions."""
    problem = runpy.run_path(str(path))
    with torch.device("meta"):
        shapes = [x.shape for x in problem["get_inputs"]()]
    torch.manual_seed(42)
    model = problem["Model"](*problem["get_init_inputs"]())
    inputs = [torch.rand(2, *shape[1:]) for shape in shapes]
    with torch.no_grad():
        expected = call_seeded(model, inputs)
    result = call_seeded(convfuse.optimize(model, strict=True), inputs).detach()
    pairs = zip(result.flatten().split(1 << 22), expected.flatten().split(1 << 22), strict=True)
    agree = result.shape == expected.shape and all(torch.allclose(*pair, atol=1e-4, rtol=1e-4) for pair in pairs)
    del result, expected, pairs
    return agree, convfuse.explain(model, *(x[:1] for x in inputs)).rows


def test_every_convolution_problem(kernelbench):
    paths, wrong, whole = problem_files(kernelbench), [], 0
    for path in paths:
        agree, rows = outcome(path)
        name = f"{path.parent.name}/{path.name.partition('_')[0]}"
        wrong += [name] * (not agree or not rows or any(row.kernel == "pytorch" for row in rows))
        whole += not any(row.left for row in rows)
        print(name, "ok" if agree else "WRONG", *(f"{row.fused} then {row.left} {row.reason}" for row in rows))
        gc.collect()
    print(f"{len(paths) - len(wrong)} of {len(paths)} match at 1e-4 on our kernels; {whole} are fully fused")
    assert paths and not wrong
