"""`convfuse.functional` against float64, on every algorithm and instruction set, and its refusals."""

import convfuse
import hypothesis
import hypothesis.strategies as st
import pytest
import torch
import torch.nn.functional as F
from convfuse import _native, _settings
from convfuse.functional import conv1d, conv2d, conv_transpose1d, conv_transpose2d
from models import Net, assert_close, convolves_in_pytorch, image
from problems import problems

pytestmark = pytest.mark.filterwarnings("ignore:Using padding='same'")


@hypothesis.settings(max_examples=600)
@hypothesis.given(problems(), st.booleans())
@torch.no_grad()
def test_every_algorithm_on_every_instruction_set(problem, frozen):
    expected = problem.reference()
    kept = [tensor.clone() for tensor in problem.tensors]
    assert_close(problem.ours(), expected)
    stock = problem.as_module()
    fast = convfuse.optimize(stock, frozen=frozen, strict=True)
    for instruction_set in _native.instruction_sets():
        with _settings.forced(instruction_set=instruction_set):
            (row,) = convfuse.explain(fast, problem.tensors[0]).rows
            for name in [candidate.name for candidate in row.candidates if not candidate.refusal]:
                hypothesis.note(f"{instruction_set} {name}")
                with _settings.forced(algorithm=name):
                    result = fast(problem.tensors[0])
                    assert_close(result, expected)
                    assert torch.equal(result, fast(problem.tensors[0]))
    assert all(map(torch.equal, kept, problem.tensors))


def test_forcing_reaches_the_planner_and_ends():
    model, x = convfuse.optimize(Net(lambda m, x: m.conv(x), conv=torch.nn.Conv2d(32, 32, 3))), image(1, 32, 20, 20)
    (free,) = convfuse.explain(model, x).rows
    for candidate in free.candidates:
        with _settings.forced(algorithm=candidate.name):
            if candidate.refusal:
                with pytest.raises(ValueError, match="does not apply"):
                    model(x)
            else:
                assert convfuse.explain(model, x).rows[0].kernel == candidate.name
    assert convfuse.explain(model, x).rows[0].kernel == free.kernel


def test_direct_only_keeps_an_outlier_from_its_neighbours():
    x, weight = image(1, 64, 48, 48), image(64, 64, 3, 3) / 24
    x[0, :, 20, 20] = 1e9
    expected = F.conv2d(x.double(), weight.double())
    model = Net(lambda m, x: F.conv2d(x, m.weight), weight=weight)
    for result in (conv2d(x, weight, direct_only=True), convfuse.optimize(model, direct_only=True)(x)):
        result[..., 18:21, 18:21] = expected[..., 18:21, 18:21] = 0
        assert_close(result, expected)


def test_each_step_of_an_epilogue():
    x, weight, channel = image(), image(4, 3, 3, 3) / 5, torch.rand(4) + 0.5
    y, full = F.conv2d(x, weight), image(2, 4, 4, 5)
    for epilogue, expected in (
        *[(name, getattr(F, name)(y)) for name in ("relu", "relu6", "selu", "silu", "sigmoid", "tanh", "mish")],
        *[([name], getattr(F, name)(y)) for name in ("hardswish", "hardsigmoid", "gelu", "elu", "hardtanh")],
        (
            [("add", 1), ("sub", full), ("mul", channel[:, None, None]), ("div", 4.0)],
            (y + 1 - full) * channel[:, None, None] / 4,
        ),
        ([("min", 1), ("max", full)], y.clamp(max=1).max(full)),
        ([("clamp", None, 0.5), ("leaky_relu", 0.2), ("elu", 2)], F.elu(F.leaky_relu(y.clamp(max=0.5), 0.2), 2)),
        ([("prelu", channel), ("gelu", "tanh")], F.gelu(F.prelu(y, channel), approximate="tanh")),
        ([("batch_norm", -channel, channel)], F.batch_norm(y, -channel, channel)),
        ([("group_norm", 2, channel, None, 0.1)], F.group_norm(y, 2, channel, None, 0.1)),
        ([("instance_norm", None, channel), ("sum", (2, 3), True)], F.instance_norm(y, bias=channel).sum((2, 3), True)),
        (["mean"], y.mean()),
        ([("mean", 1), "relu"], y.mean(1).relu()),
    ):
        assert_close(conv2d(x, weight, epilogue=epilogue), expected)
    assert not convolves_in_pytorch(lambda: conv2d(x, weight, epilogue="relu"))


def test_arguments_as_pytorch_takes_them():
    x, weight, bias = image(), image(3, 3, 3, 3), image(6)[::2]
    for args, kwargs in (((bias, 2, [1], (1, 2), 1), {}), ((), {"padding": "valid", "stride": [2, 1], "bias": bias})):
        assert_close(conv2d(x, weight, *args, **kwargs), F.conv2d(x, weight, *args, **kwargs))
    assert_close(conv_transpose2d(x, weight, bias, 3, 1, 2, 1, 2), F.conv_transpose2d(x, weight, bias, 3, 1, 2, 1, 2))
    for odd in (torch.complex(x, x).conj().imag, x[:1, :1].expand(2, 3, 6, 7), x.mT, x[:0], x.to_mkldnn()):
        assert_close(conv2d(input=odd, weight=weight).to_dense(), F.conv2d(odd, weight).to_dense())


X, W = torch.ones(2, 4, 8), torch.ones(6, 4, 3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: conv1d(X[:, :3], W), "input has 3 channels, but must have 4"),
        (lambda: conv1d(X[None], W), r"input has shape \[1, 2, 4, 8\], but must have 3 axes"),
        (lambda: conv1d(X, W[0]), r"weight has shape \[4, 3\], but must have 3 axes"),
        (lambda: conv1d(X, W, torch.ones(5)), r"bias has shape \[5\], but must have shape \[6\]"),
        (lambda: conv1d(X, W.double()), r"weight has dtype torch.float64, but must have the input's"),
        (lambda: conv1d(X, W, torch.ones(6).half()), r"bias has dtype torch.float16"),
        (lambda: conv1d(X, W.to("meta")), "weight is on meta, but must be on the input's device"),
        (lambda: conv1d(X.numpy(), W), "input is a ndarray, but must be a tensor"),
        (lambda: conv1d(X, None), "weight is a NoneType, but must be a tensor"),
        (lambda: conv1d(X, W, 1.0), "bias is a float, but must be a tensor"),
        (lambda: conv1d(X, W, stride=0), r"stride\[0\] is 0, but must be at least 1"),
        (lambda: conv1d(X, W, stride=1.5), "stride is 1.5, but must be an integer"),
        (lambda: conv1d(X, W, stride=(1, 1)), r"stride is \(1, 1\), but must be one integer"),
        (lambda: conv1d(X, W, stride=2, padding="same"), "must be 1 with padding='same'"),
        (lambda: conv1d(X, W, padding="full"), "padding is 'full', but must be 'same'"),
        (lambda: conv1d(X, W, padding=-1), r"padding\[0\] is -1, but must be at least 0"),
        (lambda: conv1d(X, W, padding=2**70), r"padding is \d+, but must be at most 2\^56"),
        (lambda: conv1d(X, W, padding=2**45), "the output's shape .* more than can be addressed"),
        (lambda: conv1d(X, W, dilation=0, padding="same"), r"dilation\[0\] is 0"),
        (lambda: conv1d(X, W, dilation=4), "must fit in the padded input"),
        (lambda: conv1d(X, W, groups=0), "groups is 0, but must be at least 1"),
        (lambda: conv1d(X, W[:, :1], groups=4), "groups is 4, but must divide"),
        (lambda: conv_transpose1d(X, W[:4], padding="same"), "integers for a transposed convolution"),
        (lambda: conv_transpose1d(X, W[:4], output_padding=1), r"output_padding\[0\] is 1, but must be less than"),
        (lambda: conv_transpose1d(X, W[:4], stride=2**55), "stride"),
        (lambda: conv1d(X, W, epilogue="swish"), r"epilogue\[0\] must be a name.*silu"),
        (lambda: conv1d(X, W, epilogue=torch.relu), "must be a name or a list of steps"),
        (lambda: conv1d(X, W, epilogue=["add"]), "must give add its other"),
        (lambda: conv1d(X, W, epilogue=[("relu", 1)]), "gives relu 1 arguments, but it takes 0"),
        (lambda: conv1d(X, W, epilogue=[("mul", "2")]), r"other in epilogue\[0\] is '2', but must be a number or"),
        (lambda: conv1d(X, W, epilogue=[("add", torch.ones(5))]), "must match the size"),
        (lambda: conv1d(X.double(), W.double(), strict=True), "strict is set.*float64"),
    ],
)
def test_refusal(call, message):
    with pytest.raises(RuntimeError, match=message):
        call()
