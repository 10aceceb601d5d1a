"""Problem files in KernelBench's form, through `convfuse bench` and through the ModelNew example."""

import re
import runpy
from pathlib import Path

import convfuse
import pytest
import torch
from convfuse._bench import workloads
from convfuse._records.catalogue import CATALOGUE
from convfuse._records.reader import read_results

PROBLEM = """
import torch
from torch import nn

class Model(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.first = nn.Sequential(nn.Conv2d(3, width, 3), nn.BatchNorm2d(width), nn.ReLU())
        self.second = nn.ConvTranspose2d(width, 2, 4, stride=2)

    def forward(self, x):
        return self.second(self.first(x))

def get_inputs():
    return [torch.rand(5, 3, 9, 10)]

def get_init_inputs():
    return [8]
"""
RESULT = "return self.second(self.first(x))"


@pytest.fixture
def problem(tmp_path):
    def write(*replacements, encoding="utf-8"):
        text = PROBLEM
        for old, new in replacements:
            assert old in text
            text = text.replace(old, new)
        (tmp_path / "problem.py").write_text(text, encoding=encoding, newline="\r\n")
        return tmp_path / "problem.py"

    return write


def test_a_whole_model(bench, problem):
    outcome = bench(problem(encoding="utf-16"), "--eval", "--batch", 2, "--results", "raw.json")
    assert outcome.status == 0 and "problem: 2 of 2 convolutions fully fused" in outcome.out
    assert read_results("raw.json")[0].outcomes[0].inputs[0].shape == [2, 3, 9, 10]


def test_training_mode_is_pointed_out_where_it_matters(bench, problem):
    out = bench(problem(("nn.ReLU()", "nn.Dropout(0.5)"))).out
    assert "(left to PyTorch at 1: dropout; it draws random numbers)" in out
    assert re.search("training mode: BatchNorm takes its statistics.*dropout draws.*Add --eval", out)
    assert "--eval" not in bench(problem(), "--eval").out + bench(problem(("nn.BatchNorm2d(width), ", ""))).out


def test_a_file_of_several_models(bench, tmp_path):
    models = "'one': lambda: (nn.Conv1d(2, 3, 3), [(4, 2, 9)]), 'bad': nn.ReLU, "
    models += "'two': lambda: (nn.Conv1d(1, 1, 1), [[1, 5]])"
    (tmp_path / "several.py").write_text(f"from torch import nn\nMODELS = {{{models}}}")
    outcome = bench("several.py", "--batch", 2, "--results", "raw.json")
    assert outcome.status == 1 and "MODELS['bad'] must return a module and a list" in outcome.out
    one, two = read_results("raw.json")[0].outcomes
    assert (one.name, one.inputs[0].shape, two.name) == ("one", [2, 2, 9], "two") and one.definition != two.definition
    (tmp_path / "several.py").write_text("MODELS = [1]")
    assert "MODELS is [1], but must map names to functions" in bench("several.py").err


@torch.no_grad()
def test_the_example_blocks_give_their_stock_results(root):
    for name, build in runpy.run_path(str(root / "examples/blocks.py"))["MODELS"].items():
        model, shapes = build()
        inputs = [
            torch.randn(1, shape[1], *(min(size, 8 * size // shapes[0][-1] or 4) for size in shape[2:]))
            for shape in shapes
        ]
        expected = model(*inputs)
        torch.testing.assert_close(
            convfuse.optimize(model, strict=True)(*inputs), expected, rtol=1e-3, atol=1e-3, msg=name
        )


def test_the_data_are_signed_and_the_norms_random(problem):
    model, (x,) = workloads.resolve([str(problem())])[0].build(torch.device("cpu"))
    assert model.training and x.min() < -1 and model.first[1].weight.std() > 0.1


def test_a_batch_that_is_cut_is_never_allocated_whole(bench, problem):
    assert bench(problem(("rand(5,", "rand(10**12,")), "--batch", 2).status == 0


@pytest.mark.parametrize(
    "replacements",
    [
        pytest.param([], id="training mode"),
        pytest.param([("nn.ReLU()", "nn.Dropout(0.5)")], id="dropout"),
        pytest.param([(RESULT, "return {'a': self.first(x) if x.sum() != 0 else x, 'b': (x, 1)}")], id="control flow"),
        pytest.param(
            [("(self, x)", "(self, x, ids, k)"), (RESULT, RESULT + "[ids] * k"), ("10)]", "10), torch.arange(3), 2]")],
            id="other arguments",
        ),
        pytest.param([("nn.Conv2d(3, width, 3)", "nn.utils.weight_norm(nn.Conv2d(3, width, 3))")], id="weight_norm"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*weight_norm")
def test_models_of_other_kinds(bench, problem, replacements):
    outcome = bench(problem(*replacements), "--peers", "eager,channels_last")
    assert outcome.status == 0 and "failed" not in outcome.out, outcome.out


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("def get_inputs", "def inputs", "problem.py: get_inputs is missing"),
        ("class Model(nn.Module):", "class Model(nn.Module)", "problem.py: line 5: SyntaxError"),
        ("import torch\n", "import torch, absent\n", "problem.py: line 2: ModuleNotFoundError"),
        ("return [8]", "return []", "problem.py: TypeError"),
        ("rand(5, 3,", "rand(5, 4,", "problem.py: line 12: RuntimeError"),
        ("return [torch.rand(5, 3, 9, 10)]", "return torch.rand(5)", "must return a list"),
        (RESULT, "return x * 2", "runs no convolution"),
        (RESULT, "return self.first(x.add_(1))", "changes its input"),
    ],
)
def test_a_bad_problem_file(bench, problem, old, new, message):
    outcome = bench(problem((old, new)))
    assert outcome.status != 0 and message in outcome.out + outcome.err


def test_there_is_no_fallback_in_a_benchmark(bench, problem):
    outcome = bench(problem((RESULT, "return self.double().first(x.double())")))
    assert outcome.status == 1 and "FAILED" in outcome.out and "float64" in outcome.out


@pytest.mark.parametrize("entry", CATALOGUE, ids=lambda entry: entry.name)
def test_kernelbench_files_are_the_catalogued_workloads(kernelbench, entry):
    (path,) = kernelbench.glob(f"{entry.name}_*.py")
    (from_file,), (named,) = workloads.resolve([str(path)]), workloads.resolve([entry.name])
    assert (from_file.name, from_file.catalogued) == (entry.name, entry.workload)
    assert from_file.footprint() == named.footprint()
    assert workloads.resolve([str(path)], batch=2)[0].catalogued is None


def test_model_new_passes_as_the_harness_would_run_it(root):
    problem, solution = {}, {}
    exec(PROBLEM, problem)
    exec(PROBLEM + "\n" + Path(root, "examples/kernelbench/model_new.py").read_text(), solution)
    models = []
    for kind in (problem["Model"], solution["ModelNew"]):
        torch.manual_seed(42)
        with torch.no_grad():
            models.append(kind(*problem["get_init_inputs"]()).to(device="cpu", dtype=torch.float32))
    for _ in range(5):
        inputs = problem["get_inputs"]()
        torch.testing.assert_close(models[1](*inputs), models[0](*inputs), rtol=1e-4, atol=1e-4)
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as profile:
        models[1](*inputs)
    assert not [event.name for event in profile.events() if event.name.startswith("aten::") and "conv" in event.name]
