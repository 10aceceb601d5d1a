"""Python in a forward pass keeps its meaning: it is either traced faithfully or left to run."""

import collections
import dataclasses
import functools
import math
import random

import convfuse
import numpy
import pytest
import torch
import torch.nn.functional as F
from convfuse._trace import bytecode
from models import Net, assert_agree, assert_close, convolves_in_pytorch, fused, image, pair, parameter
from torch import nn
from torch.utils.checkpoint import checkpoint

Pair = collections.namedtuple("Pair", "first second")
CALLS = 0


@dataclasses.dataclass
class Output:
    sample: torch.Tensor


class Reversal(torch.autograd.Function):
    forward = staticmethod(lambda ctx, x: x * 3)
    backward = staticmethod(lambda ctx, gradient: -gradient)


def body(m, x):
    return m.conv(x).relu()


def unpacks(m, x):
    batch, _, height, width = x.shape
    first, second = body(m, x).chunk(2, dim=1)
    return (first * second).reshape(batch, -1, height * width) / math.sqrt(width)


def recurrent(m, x):
    output, _ = m.rnn(body(m, x).flatten(2).mT)
    return output


def catches(m, x):
    y = body(m, x)
    try:
        return y.view(2, 4, 42)
    except RuntimeError:
        return y


def without_gradients(m, x):
    with torch.no_grad():
        return body(m, x)


def imports(m, x):
    import torch.nn.functional as local

    return local.relu(m.conv(x))


TRACED = [
    unpacks,
    recurrent,
    lambda m, x: body(m, x).view(x.size(0), -1),
    lambda m, x: body(m, x) if x.shape[-1] % 2 else -m.conv(x).relu().atan(),
    lambda m, x: body(m, x) if isinstance(x, torch.Tensor) and x.dim() == 4 and type(m.conv) is nn.Conv2d else None,
    lambda m, x: torch.cat([body(m, x), *[x * k for k in range(len(x))]], 1),
    lambda m, x: {"a": [body(m, x), 3], "b": Pair(x + 1, x.shape)},
    lambda m, x: m.layers[1:](body(m, x)).atan(),
    lambda m, x: functools.reduce(lambda y, layer: layer(y), reversed(m.layers), body(m, x).atan()),
    lambda m, x: m.named["pool"](body(m, x)) * numpy.sqrt(2.0),
    lambda m, x: m.partial(body(m, x).atan()),
    lambda m, x: body(m, x).atan() + torch.randn_like(x[:, :1]),
    lambda m, x: body(m, x).atan() * (2 if torch.is_grad_enabled() else 3),
    lambda m, x: F.conv2d(x, m.conv.weight * 2, padding="same").relu(),
    lambda m, x: torch.stack([sample * 2 for sample in body(m, x)]),
    lambda m, x: y if (y := body(m, x)).shape[-1] % 2 else y.atan(),
    lambda m, x: body(m, x).atan() * len(f"{x.shape[0] * 5}"),
]
UNTRACED = [
    catches,
    without_gradients,
    imports,
    lambda m, x: body(m, x) if x.sum() > 0 else -body(m, x),
    lambda m, x: Output(body(m, x)),
    lambda m, x: Reversal.apply(body(m, x)),
    lambda m, x: checkpoint(body, m, x, use_reentrant=False),
    lambda m, x: torch.from_numpy(body(m, x).detach().numpy() * 2),
]


@pytest.mark.parametrize("function", TRACED + UNTRACED)
def test_forward_pass(function):
    attributes = {"rnn": nn.GRU(4, 2), "layers": nn.Sequential(nn.Tanh(), nn.MaxPool2d(2), nn.Softmax(1))}
    attributes |= {"named": nn.ModuleDict({"pool": nn.AvgPool2d(2)}), "partial": functools.partial(F.softmax, dim=1)}
    stock, fast = pair(Net(function, **attributes), strict=True)
    for shape in ((2, 3, 6, 7), (1, 3, 5, 8), (2, 3, 6, 7)):
        for gradients in (True, False):
            with torch.set_grad_enabled(gradients):
                assert_agree(stock, fast, image(*shape))
    (names,) = fused(fast, image())
    assert "relu" in names if function in TRACED else not names


def test_side_effects_happen_exactly_once_a_call(capsys):
    count = 0

    def sets_an_attribute(m):
        m.calls += 1

    def sets_a_global(m):
        global CALLS
        CALLS += 1

    def sets_an_outer_variable(m):
        nonlocal count
        count += 1

    def sets_an_item(m):
        m.table["calls"] += 1

    for effect, observed in (
        (sets_an_attribute, lambda m: m.calls),
        (sets_a_global, lambda m: CALLS),
        (sets_an_outer_variable, lambda m: count),
        (sets_an_item, lambda m: m.table["calls"]),
        (lambda m: m.log.append(1), lambda m: len(m.log)),
        (lambda m: m.queue.append(1), lambda m: len(m.queue)),
        (lambda m: next(m.numbers), lambda m: next(m.numbers)),
        (lambda m: m.array.__iadd__(1), lambda m: m.array[0]),
        (lambda m: m.tensor.add_(1), lambda m: m.tensor),
        (lambda m: print("x", end=""), lambda m: len(capsys.readouterr().out)),
    ):
        state = {"calls": 0, "table": {"calls": 0}, "log": [], "queue": collections.deque(), "numbers": iter(range(9))}
        state |= {"array": numpy.zeros(1), "tensor": torch.zeros(()), "effect": effect}
        model = convfuse.optimize(Net(lambda m, x: (m.effect(m), body(m, x))[1], **state))
        for _ in range(3):
            model(image())
        assert observed(model) == 3


def test_pythons_random_numbers_are_drawn_in_every_call():
    model, x = convfuse.optimize(Net(lambda m, x: body(m, x) * random.uniform(1, 2))), image()
    assert not torch.equal(model(x), model(x))


def test_kept_values_are_real_tensors():
    def keeps(m, x):
        m.features = m.conv(x)
        return m.features.relu()

    stock, fast = pair(Net(keeps))
    assert_agree(stock, fast, image())
    assert_close(fast.features, stock.features)


def test_arguments_of_every_kind():
    def forward(m, x, skips=(), *, scale=1, mask=None, mode="add", **others):
        y = m.conv(x) * scale
        for skip in skips:
            y = y + skip if mode == "add" else y * skip
        y = y if mask is None else y * mask
        return y + others.get("shift", 0) + (scale > 2) + (mask is x) + isinstance(scale, int) + hasattr(scale, "shape")

    stock, fast = pair(Net(forward, conv=nn.Conv2d(3, 3, 1)))
    x = image()
    for args, kwargs in (
        ((x,), {}),
        ((), {"x": x, "scale": 3}),
        ((x,), {"scale": 2}),
        ((x,), {"scale": 2.0}),
        ((x,), {"scale": torch.tensor(2.0)}),
        ((x, [image(), image()]), {}),
        ((x, [image()]), {"mode": "mul"}),
        ((x,), {"mask": image()}),
        ((x,), {"mask": x}),
        ((x,), {"mask": None, "shift": -1}),
    ):
        assert_agree(stock, fast, *args, **kwargs)


def test_a_number_that_differs_in_every_call_is_traced_once():
    stock, fast = pair(Net(lambda m, x, t: (m.conv(x) * (1 - t)).relu()))
    for index in range(50):
        assert_agree(stock, fast, image(), index / 50)
    assert len(fast.forward._programs._programs) == 1
    assert fused(fast, image(), 0.123) == ["mul relu"]


def test_a_list_argument_is_really_changed():
    fast, skips = convfuse.optimize(Net(lambda m, x, skips: m.conv(x) + skips.pop())), [1.0, 2.0]
    assert_close(fast(x := image(), skips), fast.conv(x) + 2)
    assert skips == [1.0]


def test_the_models_own_errors_are_raised():
    def checks(m, x):
        assert x.shape[-1] == 7, "the width"
        return body(m, x)

    fast = convfuse.optimize(Net(checks))
    assert fused(fast, image()) == ["relu"]
    with pytest.raises(AssertionError, match="the width"):
        fast(image(2, 3, 6, 8))
    with pytest.raises(TypeError, match="argument"):
        fast(image(), 1)


def test_an_assertion_about_a_computed_value_is_kept_and_fused_past():
    def checks(m, x):
        y = m.conv(x)
        torch._assert(y.ndim == 4, f"expected 4 axes, got {y.ndim:02}")
        return y.relu()

    fast = convfuse.optimize(Net(checks))
    assert fused(fast, image()) == ["relu"]
    with pytest.raises(AssertionError, match=r"^expected 4 axes, got 03$"):
        fast(image(3, 6, 7))


def test_a_configuration_with_its_own_attribute_lookup():
    class Configuration:
        def __getattribute__(self, name):
            stored = super().__getattribute__("__dict__")
            return stored.get("negative_slope") if name == "slope" else super().__getattribute__(name)

    fast = convfuse.optimize(Net(lambda m, x: F.leaky_relu(m.conv(x), m.config.slope), config=Configuration()))
    for slope in (0.1, 0.7):
        fast.config.negative_slope = slope
        assert_close(fast(x := image()), F.leaky_relu(fast.conv(x), slope))
    assert fused(fast, image()) == ["leaky_relu"]


def test_children_of_an_untraceable_module_are_fused():
    child = nn.Sequential(nn.Conv2d(4, 4, 1), nn.GroupNorm(2, 4), nn.SiLU())
    stock, fast = pair(Net(lambda m, x: Output(m.child(m.conv(x) if x.sum() > -1e9 else x)), child=child))
    assert_agree(stock, fast, image())
    assert fused(fast, image()) == ["", "group_norm silu"]


def _helper(x, weight):
    return F.conv2d(x.reshape(1, -1, *x.shape[2:]), weight.repeat(len(x), 1, 1, 1), groups=x.shape[0])


class Modulated(nn.Module):
    """As in StyleGAN: a functional convolution, whose groups are the batch."""

    def __init__(self, traceable):
        super().__init__()
        self.weight, self.traceable = parameter(4, 3, 3, 3), traceable

    def forward(self, x):
        return _helper(x if self.traceable or x.sum() > -1e9 else -x, self.weight)


@pytest.mark.parametrize("traceable", [True, False])
def test_functional_convolutions_are_replaced(traceable):
    stock, fast = pair(nn.Sequential(Modulated(traceable)))
    for batch in (2, 3):
        assert_agree(stock, fast, image(batch, 3, 6, 7))
    assert not convolves_in_pytorch(lambda: fast(image()))
    assert len(convfuse.explain(fast.double(), image().double()).rows) == 1


class Halving(torch.overrides.TorchFunctionMode):
    def __init__(self):
        super().__init__()
        self.seen = []

    def __torch_function__(self, function, types, args=(), kwargs=None):
        self.seen.append(function)
        result = function(*args, **(kwargs or {}))
        return result / 2 if function in (torch.conv2d, F.relu) else result


def test_a_function_mode_sees_the_code_as_it_is_written():
    stock, fast = pair(nn.Sequential(nn.Conv2d(3, 4, 3), nn.ReLU(), nn.Conv2d(4, 4, 1)), strict=True)
    fast(x := image())
    with torch.device("cpu"), Halving() as theirs:
        expected = stock(x)
    with torch.device("cpu"), Halving() as ours:
        result = fast(x)
    assert_close(result, expected)
    assert ours.seen == theirs.seen
    with Halving():
        assert not convolves_in_pytorch(lambda: fast(x))
    assert fused(fast, x) == ["relu", ""]


@pytest.mark.parametrize(
    ("owner", "name"), [(F, "relu"), (torch, "relu"), (torch.Tensor, "tanh"), (torch.Tensor, "__mul__")]
)
@pytest.mark.parametrize("early", [False, True])
def test_a_function_of_pytorchs_that_is_replaced(owner, name, early, monkeypatch):
    stock, fast = pair(Net(lambda m, x: F.relu(m.conv(x)).tanh() * 3))
    if not early:
        assert fused(fast, image()) == ["relu tanh mul"]
    before = getattr(owner, name)
    monkeypatch.setattr(owner, name, functools.wraps(before)(lambda *args: before(*args) - 1))
    assert_agree(stock, fast, image())


def test_a_subclass_that_overrides_a_method():
    class Odd(torch.Tensor):
        def relu(self):
            return self.abs()

    stock, fast = pair(Net(body))
    assert_close(fast(x := image().as_subclass(Odd)), stock(x))


def test_a_builtin_that_is_hidden_later(monkeypatch):
    stock, fast = pair(Net(lambda m, x: body(m, x) * len(x)))
    fast(image())
    monkeypatch.setitem(globals(), "len", lambda x: 7)
    assert_agree(stock, fast, image())


@pytest.mark.parametrize(
    "layer", [nn.LSTM(42, 2), nn.TransformerEncoderLayer(42, 2, 4, activation="gelu"), nn.SyncBatchNorm(4)]
)
@pytest.mark.parametrize("training", [False, True])
def test_layers_that_are_called_whole(layer, training):
    stock, fast = pair(Net(lambda m, x: m.layer(body(m, x).flatten(2)), layer=layer).train(training))
    assert_agree(stock, fast, image())
    assert fused(fast, image()) == ["relu"]


def test_an_unknown_version_of_python_is_not_traced(monkeypatch):
    monkeypatch.setattr(bytecode, "_IS_KNOWN", False)
    monkeypatch.setattr(bytecode, "_decode", bytecode._decode.__wrapped__)
    stock, fast = pair(Net(body), strict=True)
    assert_agree(stock, fast, image())
    assert "version of Python" in convfuse.explain(fast, image()).rows[0].reason
