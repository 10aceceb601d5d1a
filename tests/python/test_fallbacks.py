"""What convfuse has no kernel for goes to PyTorch, `explain` says so, and `strict` refuses it."""

import contextlib
import warnings

import convfuse
import pytest
import torch
from convfuse._launch import fallback
from models import Block, Net, assert_close, convolves_in_pytorch, fused, image, pair
from torch import nn
from torch.autograd import forward_ad
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils.flop_counter import FlopCounterMode


@pytest.mark.parametrize(
    ("dtype", "context", "word"),
    [
        (torch.float64, contextlib.nullcontext, "float64"),
        (torch.float64, lambda: torch.autocast("cpu"), "float64"),
        (torch.float32, forward_ad.dual_level, "forward-mode"),
    ],
)
@pytest.mark.filterwarnings("ignore:convfuse")
def test_fallback(dtype, context, word):
    stock, fast = pair(Block().eval())
    fast(x := image())
    stock.to(dtype), fast.to(dtype)
    with context():
        assert torch.equal(fast(x.to(dtype)), stock(x.to(dtype)))
        rows = convfuse.explain(fast, x.to(dtype)).rows
        assert [row.kernel == "pytorch" and word in row.reason for row in rows] == [True] * 3
        with pytest.raises(RuntimeError, match=f"strict.*{word}"):
            convfuse.optimize(fast, strict=True)(x.to(dtype))


@pytest.mark.parametrize(
    ("target", "context", "words"),
    [
        (torch.float64, contextlib.nullcontext, "the dtype is torch.float64"),
        ("meta", contextlib.nullcontext, "the device is meta"),
        (torch.float32, forward_ad.dual_level, None),
    ],
)
def test_a_fallback_of_the_whole_model_warns_once(monkeypatch, target, context, words):
    monkeypatch.setattr(fallback, "_warned", {})
    fast, x = convfuse.optimize(Block().eval().to(target)), image().to(target)
    with warnings.catch_warnings(record=True) as caught, context():
        warnings.simplefilter("always")
        convfuse.explain(fast, x)
        assert not caught
        fast(x), fast(x[:1]), convfuse.functional.conv2d(x, fast.conv1.weight)
    assert [words in str(warning.message) for warning in caught] == [True] * bool(words)


def test_function_transforms():
    stock, fast = pair(Block().eval())
    x = image()
    for transform in (
        lambda model: torch.vmap(model)(x[:, None]),
        lambda model: torch.func.grad(lambda x: model(x).sum())(x),
        lambda model: torch.func.jvp(model, (x,), (x,)),
        lambda model: torch.autograd.functional.jacobian(lambda x: model(x).sum((2, 3)), x, vectorize=True),
    ):
        assert_close(transform(fast), transform(stock))


def test_dispatch_modes_see_one_operator_and_the_flop_counter_pytorchs():
    class Spy(TorchDispatchMode):
        def __torch_dispatch__(self, function, types, args=(), kwargs=None):
            seen.append(str(function))
            return function(*args, **(kwargs or {}))

    stock, fast = pair(nn.Sequential(nn.Conv2d(3, 4, 3), nn.Tanh()))
    x, seen, counts = image(), [], []
    with Spy():
        result = fast(x)
    assert [name for name in seen if "detach" not in name] == ["convfuse.fused.default"]
    assert_close(
        torch.autograd.grad(result.sum(), fast[0].weight), torch.autograd.grad(stock(x).sum(), stock[0].weight)
    )
    for model in (stock, fast):
        with FlopCounterMode(display=False) as counter:
            model(x)
        counts.append(counter.get_total_flops())
    assert counts == [convfuse.explain(fast, x).rows[0].flops] * 2


def test_a_default_device_changes_nothing():
    stock, fast = pair(Block().eval(), strict=True)
    x = image()
    with torch.device("meta"):
        result = fast(x)
    assert_close(result, stock(x))


def test_tensor_subclasses():
    class Tagged(torch.Tensor):
        pass

    class Opinionated(torch.Tensor):
        @classmethod
        def __torch_function__(cls, function, types, args=(), kwargs=None):
            result = super().__torch_function__(function, types, args, kwargs or {})
            return result + 1 if function is torch.conv2d else result

    stock, fast = pair(Block().eval())
    for kind, ours in ((Tagged, True), (Opinionated, False)):
        x = image().as_subclass(kind)
        assert type(fast(x)) is kind
        assert_close(fast(x), stock(x))
        assert convolves_in_pytorch(lambda: fast(x)) != ours  # noqa: B023


def test_the_table():
    model = Net(lambda m, x: m.up(m.conv(x).relu().cumsum(1)).tanh(), up=nn.ConvTranspose2d(4, 2, 2, stride=2))
    explanation = convfuse.explain(model, image())
    first, second = explanation.rows
    assert (first.name, first.fused, first.left) == ("conv", ("relu",), ("cumsum",))
    assert (second.name, second.fused, second.left, second.reason) == ("up", ("tanh",), (), "")
    assert (first.flops, second.flops) == (2 * 84 * 4 * 27, 2 * 84 * 4 * 8)
    assert first.kernel == first.candidates[0].name
    lines = str(explanation).splitlines()
    assert lines[1].split()[:4] == ["conv", first.kernel, "relu", "cumsum"]
    assert first.reason in lines[1] and len(lines) == 3


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (lambda m, x: m.conv(x).max(1)[0], "follows its indices"),
        (lambda m, x: m.conv(x).cumsum(1), "no fused form"),
        (lambda m, x: m.conv(x).relu() if x.sum() > -1e9 else x, "not traced"),
        (lambda m, x: m.conv(x) + x[:, :1].double(), "float64"),
    ],
)
def test_the_reason(function, words):
    (row,) = convfuse.explain(Net(function, norm=nn.BatchNorm2d(4)), image()).rows
    assert row.left and words in row.reason


def test_explain_changes_nothing():
    model, x = Net(lambda m, x: m.norm(m.conv(x.mul_(2))) + torch.rand(()), norm=nn.BatchNorm2d(4)), image()

    def state():
        return [x.clone(), torch.get_rng_state(), *(tensor.clone() for tensor in model.state_dict().values())]

    before = state()
    assert fused(model, x) == ["batch_norm add"]
    assert all(map(torch.equal, before, state()))
    assert convolves_in_pytorch(lambda: model(x))


def test_explain_finds_a_convolution_that_optimize_has_not_seen():
    model = convfuse.optimize(Net(lambda m, x: m.conv(x) if x.sum() > -1e9 else x))
    model.conv = nn.Conv2d(3, 4, 1)
    assert [(row.name, row.kernel) for row in convfuse.explain(model, image()).rows] == [("conv", "pytorch")]
    assert fused(convfuse.optimize(model), image()) == [""]
