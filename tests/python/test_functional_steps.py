"""The prologues of `convfuse.functional`, and the epilogues that go beyond one site. PyTorch is the reference."""

import functools

import convfuse
import pytest
import torch
import torch.nn.functional as F
from convfuse.functional import conv1d, conv2d, conv_transpose3d
from models import assert_close, aten_operators, image

GENERATOR = torch.Generator().manual_seed(0)
X, WEIGHT = torch.randn(2, 8, 10, 12, generator=GENERATOR), torch.randn(8, 8, 3, 3, generator=GENERATOR) / 8
C, W = torch.rand(8, generator=GENERATOR) + 0.5, torch.rand(12, generator=GENERATOR) + 0.5
A = C[:, None, None]
FIRST, SECOND = ("narrow", 1, 0, 4), ("narrow", 1, 4, 4)

# Each takes a value of X's shape.
CHAINS = {
    "max_pool": (["relu", ("max_pool2d", 3, 2, 1), "tanh"], lambda y: F.max_pool2d(y.relu(), 3, 2, 1).tanh()),
    "two pools": (
        [("avg_pool2d", (2, 3), {"padding": 1, "ceil_mode": True, "count_include_pad": False}), ("max_pool2d", 2)],
        lambda y: F.max_pool2d(F.avg_pool2d(y, (2, 3), None, 1, True, False), 2),
    ),
    "adaptive": ([("adaptive_avg_pool2d", (5, 3))], lambda y: F.adaptive_avg_pool2d(y, (5, 3))),
    "softmax": ([("softmax", 1), ("max", 0.1), ("log_softmax", -1)], lambda y: y.softmax(1).clamp(0.1).log_softmax(-1)),
    "extremes": ([("amax", 2, True), ("sub", [("amin", 1, True)])], lambda y: (z := y.amax(2, True)) - z.amin(1, True)),
    "logsumexp": ([("sub", [("logsumexp", 1, True)]), "exp"], lambda y: (y - y.logsumexp(1, True)).exp()),
    "after a mean": ([("mean", 3, True), ("leaky_relu", 0.3)], lambda y: F.leaky_relu(y.mean(3, True), 0.3)),
    "layer_norm": ([("layer_norm", 12, W, W), "gelu"], lambda y: F.gelu(F.layer_norm(y, (12,), W, W))),
    "over channels": (
        [("permute", (0, 2, 3, 1)), ("rms_norm", [8], C, 1e-3), ("permute", (0, 3, 1, 2))],
        lambda y: F.rms_norm(y.movedim(1, -1), (8,), C, 1e-3).movedim(-1, 1),
    ),
    "normalize": (["normalize", ("mul", 3)], lambda y: F.normalize(y) * 3),
    "two norms": (
        [("group_norm", 2, C), "silu", ("instance_norm", C, C), ("batch_norm", C, C)],
        lambda y: F.batch_norm(F.instance_norm(F.silu(F.group_norm(y, 2, C)), weight=C, bias=C), C, C),
    ),
    "snake": ([("add", [("mul", A), "sin", ("pow", 2), ("div", A)])], lambda y: y + (A * y).sin() ** 2 / A),
    "itself": ([("mul", []), ("min", ["abs"])], lambda y: y * y),
    "gate": ([("mul", [FIRST, "tanh"], [SECOND, "sigmoid"])], lambda y: y[:, :4].tanh() * y[:, 4:].sigmoid()),
    "glu": ([("narrow", -1, 1, 9), ("glu", 1)], lambda y: F.glu(y[..., 1:10], 1)),
    "shuffle": ([("pixel_shuffle", 2)], lambda y: F.pixel_shuffle(y, 2)),
    "cat": ([("cat", X, 1), ("cat", [X, ..., X], 1)], lambda y: torch.cat([X, y, X, X], 1)),
    "upsample": ([("interpolate", {"scale_factor": 2})], lambda y: F.interpolate(y, scale_factor=2)),
    "to a size": ([("interpolate", (10, 36))], lambda y: F.interpolate(y, (10, 36))),
    **{
        mode: (["elu", ("pad", (2, 0, 1, 3), mode)], lambda y, mode=mode: F.pad(F.elu(y), (2, 0, 1, 3), mode))
        for mode in ("constant", "reflect", "replicate", "circular")
    },
}
FREE = {"empty", "empty_strided", "as_strided", "new_empty", "new_empty_strided"}


def both_ways(name, side):
    """Ours and PyTorch's, as functions of the input and the weight, and such a weight."""
    steps, stock = CHAINS[name]
    ours = functools.partial(conv2d, padding=1, strict=True, **{side: steps})
    if side == "epilogue":
        return ours, lambda x, weight: stock(F.conv2d(x, weight, padding=1)), WEIGHT
    return ours, lambda x, weight: F.conv2d(stock(x), weight, padding=1), image(5, stock(X).shape[1], 3, 3) / 8


@pytest.mark.parametrize("side", ["prologue", "epilogue"])
@pytest.mark.parametrize("name", CHAINS)
def test_results_and_gradients(name, side):
    ours, stock, weight = both_ways(name, side)
    for x in (X, X.contiguous(memory_format=torch.channels_last)):
        assert_close(result := ours(x, weight), expected := stock(x, weight))
        assert result.is_contiguous() == expected.is_contiguous()
    leaves, gradient = [X.clone().requires_grad_(), weight.clone().requires_grad_()], torch.randn_like(expected)
    assert_close(*(torch.autograd.grad(each(*leaves), leaves, gradient) for each in (ours, stock)), 1e-3)


def test_nothing_runs_in_pytorch():
    calls = [functools.partial(ours, X, weight) for ours, _, weight in (both_ways(x, "epilogue") for x in CHAINS)]
    for call in calls:
        call()
    assert aten_operators(lambda: [call() for call in calls]) <= FREE


def test_other_ranks_with_steps_on_both_sides():
    x, weight = image(2, 3, 4, 5, 6), image(3, 4, 2, 2, 2)
    found = conv_transpose3d(
        x, weight, None, 2, prologue="silu", epilogue=[("max_pool3d", 2), ("amin", 1)], strict=True
    )
    assert_close(found, F.max_pool3d(F.conv_transpose3d(F.silu(x), weight, None, 2), 2).amin(1))
    x, weight = image(3, 20), image(4, 3, 3)
    found = conv1d(x, weight, prologue=[("pad", (2, 0), "reflect")], epilogue=[("avg_pool1d", 3)], strict=True)
    assert_close(found, F.avg_pool1d(F.conv1d(F.pad(x, (2, 0), "reflect"), weight), 3))


def test_a_batch_norm_in_training_moves_its_averages():
    ours, theirs = [C.clone(), C.clone()], [C.clone(), C.clone()]
    for _ in range(2):
        step = ("batch_norm", *ours, C, {"training": True, "momentum": 0.3})
        expected = F.batch_norm(F.conv2d(X, WEIGHT), *theirs, C, None, True, 0.3)
        assert_close((conv2d(X, WEIGHT, epilogue=[step], strict=True), ours), (expected, theirs))


def test_numbers_may_change_from_call_to_call():
    for number in (0.5, -2, 3.0):
        found = conv2d(X, WEIGHT, prologue=[("mul", number)], epilogue=[("softmax", 1), ("add", number)], strict=True)
        assert_close(found, F.conv2d(X * number, WEIGHT).softmax(1) + number)


def test_what_cannot_be_fused_has_a_reason_and_is_an_error_under_strict():
    call = functools.partial(conv2d, weight=WEIGHT, prologue=[("adaptive_max_pool2d", 7)])
    assert_close(call(X), F.conv2d(F.adaptive_max_pool2d(X, 7), WEIGHT))
    (row,) = convfuse.explain(call, X).rows
    assert (row.left, row.reason) == (("adaptive_max_pool2d",), "its windows differ in size")
    for _ in range(2):
        with pytest.raises(RuntimeError, match="strict is set, and adaptive_max_pool2d would run in PyTorch: its wi"):
            call(X, strict=True)


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        (3, "prologue is a int, but must be a name or a list"),
        (["softmax"], r"prologue\[0\] must give softmax its dim"),
        ([("max_pool2d", 2, {"ceil": True})], "the keyword 'ceil', but those that are left are: stride, padding"),
        ([("max_pool2d", 2.5)], r"kernel_size in prologue\[0\] is 2.5, but must be an integer"),
        ([("add", ["relu", ("mul", None)])], r"other in prologue\[0\]\[1\]\[1\] is None"),
        ([("cat", [..., ...], 1)], "at most one"),
        ([("batch_norm", None, None)], "must be tensors unless training is True"),
        ([("pad", (20, 0, 0, 0), "reflect")], "Padding size should be less"),
        ([("glu", 1)], "input has 4 channels, but must have 8"),
    ],
)
def test_refusal(steps, message):
    with pytest.raises(RuntimeError, match=message):
        conv2d(X, WEIGHT, prologue=steps)
