"""`convfuse bench` with --train, --dtype and --autocast."""

import re
from pathlib import Path

import convfuse
import pytest
import torch
import yaml
from convfuse._bench import audit, contest, memory, timing, workloads
from convfuse._bench.judge import Gradients
from convfuse._bench.modes import Mode, Step
from convfuse._records.reader import read_results, read_runs

CPU = torch.device("cpu")
BLOCK = {
    "padding": 1,
    "bias": True,
    "then": [{"op": "batch_norm", "training": True}, {"op": "residual"}, {"op": "relu"}],
}
MODELS = """
from torch import nn
def build(*more):
    layers = nn.Conv2d(3, 8, 3), nn.BatchNorm2d(8), nn.ReLU(), *more, nn.Conv2d(8, 2, 1)
    return nn.Sequential(*layers).eval(), [(1, 3, 9, 9)]
MODELS = {"plain": build, "random": lambda: build(nn.Dropout())}
"""


def outcomes():
    return read_results("raw.json")[0].outcomes


@pytest.fixture
def spoil(monkeypatch):
    """Lets a function change each model that the benchmark optimizes."""

    def install(change, real=convfuse.optimize):
        monkeypatch.setattr(
            convfuse, "optimize", lambda model, **options: [fast := real(model, **options), change(fast)][0]
        )

    return install


def test_a_training_step_is_checked_timed_and_weighed(bench, case_file):
    outcome = bench(case_file(BLOCK, {}), "--train", "--peers", "eager,channels_last", "--results", "raw.json")
    assert outcome.status == 0, outcome.out
    assert "; training step" in outcome.out and "in the gradients" in outcome.out
    block, bare = outcomes()
    assert (block.gradient_bound, bare.gradient_bound) == (1e-2, 1e-4)
    assert bare.flops == 3 * 2 * (3 * 7 * 8) * (4 * 6 * 9)
    for attempt in bare.attempts:
        assert len(attempt.samples_ns) == 3 and attempt.gradient_error < 1e-5
        assert attempt.peak_bytes >= 4 * (3 * 6 * 7 * 8 + 3 * 4 * 9 * 10 + 4 * 6 * 9)  # the output, and two gradients
    assert "| Workload | convfuse | PyTorch eager | channels_last | Speed-up | Memory | Algorithm |" in outcome.out
    assert re.search(rf"\| case1 .* \| {bare.ours.peak_bytes / bare.peers[0].peak_bytes:.2f} \| `", outcome.out)


@pytest.mark.parametrize(("flags", "mode"), [((), "training"), (("--eval",), "eval")])
def test_models_train_at_a_larger_batch(bench, flags, mode):
    Path("models.py").write_text(MODELS)
    outcome = bench("models.py", "--train", "--exact-batch", 3, "--results", "raw.json", *flags)
    assert outcome.status == 0 and "--eval" not in outcome.out, outcome.out
    plain, random = outcomes()
    assert plain.inputs[0].shape == [3, 3, 9, 9] and plain.definition.endswith(f"in {mode} mode; training step")
    assert (plain.reference, random.reference) == ("float64", "float64" if flags else "PyTorch's fp32")


@pytest.mark.parametrize("name", ["conv.weight", "conv.bias", "input"])
def test_a_wrong_gradient_is_not_timed(bench, case_file, spoil, name):
    def scale(tensor):
        tensor.register_hook(lambda gradient: gradient * 1.001)
        return tensor

    if name == "input":
        spoil(lambda fast: fast.register_forward_pre_hook(lambda _, args: scale(args[0] * 1)))
    else:
        spoil(lambda fast: scale(fast.get_parameter(name)))
    outcome = bench(case_file({"bias": True}), "--train", "--results", "raw.json")
    assert outcome.status == 1 and not outcomes()[0].ours.samples_ns
    assert outcomes()[0].ours.gradient_error == pytest.approx(1e-3, rel=0.2)


def test_gradients_that_are_missing_or_not_numbers_are_infinitely_wrong():
    ones = torch.ones(4)
    exact = Gradients(Step([], [ones], [ones, 0 * ones, None]))
    assert exact.error(Step([], [ones], [ones, 1e-7 * ones, None])) == pytest.approx(1e-6)
    for parameters in ([ones, None, None], [ones, 0 * ones, ones], [ones / 0 * 0, 0 * ones, None]):
        assert exact.error(Step([], [ones], parameters)) == float("inf")


def test_a_backward_pass_in_pytorch_is_refused(bench, case_file, spoil):
    def also_in_pytorch(gradient):
        torch.nn.grad.conv1d_weight(torch.ones(1, 1, 4), (1, 1, 2), torch.ones(1, 1, 3))

    spoil(lambda fast: fast.conv.weight.register_hook(also_in_pytorch))
    outcome = bench(case_file(), "--train", "--results", "raw.json")
    assert outcome.status == 1 and "ran in PyTorch, as aten::convolution_backward" in outcome.out
    assert outcomes()[0].ours.status == "policy_violation"


def test_the_peak_is_what_is_held_at_once():
    def call():
        for _ in range(3):
            held = [torch.empty(1000), torch.empty(500)]
            held.clear()

    assert audit.audit(timing.Turn("", call), CPU) == (6000, [])


def test_each_step_starts_without_gradients():
    layer, x = torch.nn.Linear(2, 3), torch.ones(2)
    call = Mode(train=True).call(layer, [x], layer.parameters())
    with torch.no_grad():
        first, second = call(), call()
    assert torch.equal(first.of_parameters[0], second.of_parameters[0]) and layer.weight.grad is None


@pytest.mark.parametrize("flag", ["--dtype", "--autocast"])
@pytest.mark.parametrize("dtype", ["bfloat16", "float16"])
def test_16_bits(bench, case_file, flag, dtype):
    cases = case_file({"layout": "sliced", "then": [{"op": "silu"}]})
    outcome = bench(cases, flag, dtype, "--results", "raw.json")
    assert outcome.status == 0, outcome.out
    (measured,), epsilon = outcomes(), torch.finfo(getattr(torch, dtype)).eps
    assert (
        measured.inputs[0].dtype == (dtype if flag == "--dtype" else "float32") and measured.inputs[0].strides[-1] == 2
    )
    assert measured.outputs[0].dtype == dtype and epsilon < measured.bound < 8 * epsilon


def test_another_dtype_than_pytorchs_is_wrong(bench, case_file, spoil):
    spoil(lambda fast: fast.register_forward_hook(lambda _, __, output: output.float()))
    outcome = bench(case_file(), "--autocast", "bfloat16")
    assert outcome.status == 1 and "the output's dtype is float32, not bfloat16" in outcome.out


def test_modes_are_never_ranked_together(bench, cli, case_file, validate):
    modes = [
        (),
        ("--train",),
        ("--dtype", "bfloat16"),
        ("--autocast", "bfloat16"),
        ("--train", "--autocast", "float16"),
    ]
    names = [f"{index}.yaml" for index in range(len(modes))]
    for name, flags in zip(names, modes, strict=True):
        bench(case_file(), "--record", name, "--results", "raw.json", *flags)
        assert read_runs("raw.json") == read_runs(name)
    runs = [read_runs(name)[0] for name in names]
    assert len({run.protocol for run in runs}) == len({run.workload for run in runs}) == len(modes)
    report = cli("report", *names, "--html", "page.html")
    assert "protocol: convfuse bench, training step, autocast to float16" in report.out
    assert ": training step</h2>" in Path("page.html").read_text()
    documents = [yaml.safe_load(Path(name).read_text()) for name in names]
    families = [document["runs"][0]["protocol"]["spec"]["comparability"]["family"] for document in documents]
    ends = ["fp32", "fp32_training", "bf16", "autocast_bf16", "autocast_fp16_training"]
    assert families == [f"convfuse_cpu_{end}" for end in ends]
    for document in documents:
        validate(document)


def test_only_inference_in_float32_is_catalogued(case_file):
    (workload,) = workloads.resolve([str(case_file())])
    workload.catalogued = "a digest"
    for mode, expected in ((Mode(), "a digest"), (Mode(train=True), None), (Mode(autocast=torch.float16), None)):
        assert (
            contest.Contest(workload, contest.Settings(CPU, mode=mode), exact=True).outcome([]).catalogued == expected
        )
    assert workloads.resolve(["level1/57"], batch=9, exactly=True)[0].catalogued is None


def test_training_needs_room_for_every_activation():
    model = torch.nn.Sequential(*[torch.nn.Conv1d(1, 1, 1) for _ in range(50)])
    footprint = memory.survey(model, [torch.empty(1, 1, 10**6, device="meta")])
    assert footprint.needed(2, 0, exact=False) < 50 * 4e6 < footprint.needed(2, 0, exact=False, train=True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--train --frozen", "--frozen does not go with --train"),
        ("--train --algorithms", "does not go with --train"),
        ("--dtype float16 --autocast bfloat16", "but --dtype is float16"),
        ("--dtype float64", "invalid choice"),
        ("--train --peers openvino", "only in a forward pass in float32"),
        ("--batch 2 --exact-batch 2", "exclude each other"),
    ],
)
def test_flags_that_do_not_go_together(bench, arguments, message):
    outcome = bench(*arguments.split())
    assert (outcome.status, outcome.out) == (2, "") and message in outcome.err
