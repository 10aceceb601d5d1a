"""bfloat16, float16 and autocast: PyTorch's dtypes, strides and errors, and values that are rounded once."""

import contextlib
import copy
import random
import warnings

import convfuse
import programs
import pytest
import torch
import torch.nn.functional as F
from convfuse._bench import accuracy
from convfuse._launch import checks, dtypes, fallback, lowering
from convfuse._vocabulary import steps
from convfuse._vocabulary.convolution import parse
from convfuse._vocabulary.steps import Step
from convfuse.functional import conv1d, conv2d
from models import Block, Net, aten_operators, convolves_in_pytorch, fused, image, pair
from test_compile import Backend
from test_region_programs import outcome
from test_spellings import CHAINS, chain_model
from torch import nn
from torch._subclasses import FakeTensorMode

BF16, FP16, FP32 = torch.bfloat16, torch.float16, torch.float32
halves = pytest.mark.parametrize("dtype", [BF16, FP16])


@pytest.fixture(autouse=True)
def _a_processor_without_16_bit_products(monkeypatch):
    monkeypatch.setattr(checks, "FASTER_IN_PYTORCH", set())


def autocast(dtype):
    return torch.autocast("cpu", dtype) if dtype else contextlib.nullcontext()


def error(result, exact):
    return accuracy.error(result, exact, floor=accuracy.EPILOGUE_FLOOR)


def assert_rounded_once(result, exact):
    slack = 1e-5 * exact.square().mean().sqrt().item()
    torch.testing.assert_close(result.double(), exact, rtol=0.51 * torch.finfo(result.dtype).eps, atol=slack + 1e-7)


@pytest.mark.parametrize(("function", "expected"), CHAINS)
@torch.no_grad()
def test_chain(function, expected):
    expected = "" if "dropout" in expected else expected  # only a region with gradients draws numbers
    for dtype, cast in ((BF16, None), (FP32, FP16)):
        stock, fast = pair(chain_model(function).to(dtype), strict=True)
        x = image().to(dtype)
        with autocast(cast):
            result, wanted = (torch.manual_seed(0) and model(x) for model in (fast, stock))
            assert (result.dtype, result.stride()) == (wanted.dtype, wanted.stride())
            assert fused(fast, x)[0].startswith(expected)
        exact = torch.manual_seed(0) and stock.float()(x.float())
        assert error(result, exact) <= error(wanted, exact) + torch.finfo(cast or dtype).eps


def converted(program, seed):
    """The model, the input and autocast's dtype: all in one type, or under autocast, or mixed at random."""
    draw, model = random.Random(seed), copy.deepcopy(program.model)
    dtype, way = draw.choice([BF16, FP16]), seed % 4
    for part in model.modules():
        narrow = way == 0 or (way == 1 and "Norm" not in type(part).__name__) or (way == 2 and draw.random() < 0.5)
        for tensor in (*part.parameters(False), *part.buffers(False)) if narrow else ():
            tensor.data = tensor.data.to(dtype) if tensor.is_floating_point() else tensor.data
    input = program.input.to(dtype if way < 2 or draw.random() < 0.3 else FP32)
    return model, input, dtype if way >= 2 else None, torch.finfo(dtype).eps


@torch.no_grad()
def check_program(seed):
    """Returns whether all of it ran in convfuse."""
    program = programs.generate(seed)
    model, input, cast, eps = converted(program, seed)
    stock, exact = copy.deepcopy(model), copy.deepcopy(model).double()
    fast = convfuse.optimize(model, strict=True, frozen=seed % 3 == 0)
    exec(program.source.replace(".float()", ".double()"), scope := dict(stock.function.__globals__))
    exact.function = scope["forward"]
    with autocast(cast), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            theirs, facts = outcome(stock, input)
        except NotImplementedError:  # it has no kernel for this dtype
            return False
        except Exception as refusal:
            with pytest.raises(type(refusal)):
                outcome(fast, input)
            return False
        ours, found = outcome(fast, input)
        assert found == facts
        for result, plain, wanted in zip(ours, theirs, outcome(exact, input.double())[0], strict=True):
            assert error(result.double(), wanted.double()) <= 3 * error(plain.double(), wanted.double()) + 4 * eps
        return not any(row.left for row in convfuse.explain(fast, input, 0.5).rows)


def test_generated_programs():
    whole = 0
    for seed in range(120):
        try:
            whole += check_program(seed)
        except BaseException as failure:
            raise AssertionError(f"seed {seed}:\n{programs.generate(seed).source}") from failure
    assert whole > 50


@halves
@pytest.mark.parametrize(
    "epilogue", [["gelu"], [("group_norm", 2), "silu"], [("max_pool2d", 2), "tanh"], ["relu", ("sum", (0, 2, 3))]]
)
def test_a_result_is_rounded_once(dtype, epilogue):
    tensors = [each.to(dtype) for each in (image(5, 3, 8, 8), torch.randn(4, 3, 3, 3), torch.randn(4))]
    result = conv2d(*tensors, epilogue=epilogue, strict=True)
    assert result.dtype == dtype
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        assert_rounded_once(result, conv2d(*[each.double() for each in tensors], epilogue=epilogue))


def test_a_site_combines_its_samples_before_it_rounds():
    x = torch.tensor([[[6e4, 6e4]], [[-6e4, -5.9e4]]]).half()
    model = Net(lambda m, x: F.conv1d(x, m.weight).sum(), weight=nn.Parameter(torch.ones(1, 1, 1).half()))
    assert torch.equal(convfuse.optimize(model, strict=True)(x), x.double().sum().half())


def test_an_overflow_gives_infinity():
    x = torch.tensor([[1.0, 300, -300, torch.nan]]).half()
    found = conv1d(x, torch.full((1, 1, 1), 300).half(), strict=True)
    torch.testing.assert_close(found, torch.tensor([[300, torch.inf, -torch.inf, torch.nan]]).half(), equal_nan=True)


@halves
@torch.no_grad()
def test_autocast_makes_no_separate_cast_and_is_followed_from_call_to_call(dtype):
    stock, fast = pair(Block().eval(), strict=True)
    x, weight = image(), stock.conv1.weight
    for cast in (None, None, dtype, dtype, dtype, None, BF16):
        with autocast(cast):
            assert (fast(x).dtype, conv2d(x, weight).dtype) == (cast or FP32,) * 2
            assert error(fast(x), stock(x)) < 0.05
            assert not aten_operators(lambda: (fast(x), conv2d(x, weight))) - {"empty"}


@pytest.mark.parametrize(
    "function",
    [
        lambda m, x: (y := m.conv(x)) - y.half().float(),
        lambda m, x: (y := m.conv(x)) - y.bfloat16().contiguous(),
        lambda m, x: (y := m.conv(x)) - y.to(FP16).type_as(y),
    ],
)
@torch.no_grad()
def test_a_cast_down_and_up_again_rounds(function):
    stock, fast = pair(Net(function))
    x = image()
    assert 0.5 < fast(x).abs().mean() / stock(x).abs().mean() < 2


@halves
@torch.no_grad()
def test_a_norm_between_casts_stays_in_the_region(dtype):
    model = Net(lambda m, x: m.last(F.silu(m.norm(m.conv(x).float()).to(x.dtype))), last=nn.Conv2d(4, 2, 1)).to(dtype)
    model.norm = nn.GroupNorm(2, 4)
    stock, fast = pair(model)
    result = fast(x := image().to(dtype))
    assert not aten_operators(lambda: fast(x)) - {"empty"}
    assert result.dtype == dtype
    assert_rounded_once(result, stock.float()(x.float()).double())


@pytest.mark.parametrize(
    ("kinds", "cast"),
    [
        ((BF16, FP32, FP32), None),
        ((FP16, BF16, BF16), None),
        ((BF16, BF16, FP32), None),
        ((torch.float64, FP32, FP32), BF16),
    ],
)
def test_mixed_dtypes_raise_as_in_pytorch(kinds, cast):
    tensors = [each.to(kind) for each, kind in zip((image(), image(4, 3, 1, 1), image(4)), kinds, strict=True)]
    for convolve in (conv2d, lambda *args: conv2d(*args, epilogue=[("max_pool2d", 2)])):
        with autocast(cast), pytest.raises(RuntimeError, match="dtype"):
            convolve(*tensors)


def test_a_gpu_has_its_own_autocast():
    chains = [[Step("relu")], [Step("exp")], [Step("exp", (), True)], [Step("square")], [Step("sum", ((2, 3), False))]]
    with FakeTensorMode(), dtypes.autocast_as("cuda", FP16):
        values = [torch.empty(2, 4, 5, 5, device="cuda"), torch.empty(4, 4, 1, 1, device="cuda"), None]
        found = [lowering.lower(parse(2, False, 1, 0, 1, 0, 1), chain, values).dtype for chain in chains]
        assert found == [steps.apply(chain, values[0].half(), values).dtype for chain in chains]
    assert found == [FP16, FP32, FP16, FP32, FP32]


@halves
@torch.no_grad()
def test_frozen_weights_are_watched_to_their_last_element(dtype):
    stock, fast = pair(nn.Conv2d(5, 17, 3).to(dtype), frozen=True)
    x = image(1, 5, 6, 6).to(dtype)
    before = fast(x)
    for model in (stock, fast):
        model.weight.data[-1, -1, -1, -1] = 50
    assert error(fast(x), stock(x)) < 0.02 < error(before, stock(x))


@pytest.mark.parametrize(("dtype", "cast"), [(BF16, None), (FP32, BF16)])
def test_a_processor_with_16_bit_products_leaves_them_to_pytorch(monkeypatch, dtype, cast):
    monkeypatch.setattr(checks, "FASTER_IN_PYTORCH", {BF16})
    monkeypatch.setattr(fallback, "_warned", {})
    stock, fast = pair(Block().eval().to(dtype))
    x = image().to(dtype)
    with autocast(cast), torch.no_grad():
        with pytest.warns(UserWarning, match="matrix instructions for bfloat16"):
            assert torch.equal(fast(x), stock(x))
        assert ["matrix instructions" in row.reason for row in convfuse.explain(fast, x).rows] == [True] * 3
        strict = convfuse.optimize(fast, strict=True)
        assert not convolves_in_pytorch(lambda: strict(x))


def gradients(model, x, cast=None):
    x = x.detach().requires_grad_()
    with autocast(cast):
        result = model(x)
    return torch.autograd.grad(result.double().square().sum(), [x, *model.parameters()], materialize_grads=True)


@pytest.mark.parametrize(("dtype", "cast"), [(BF16, None), (FP16, None), (FP32, BF16), (FP32, FP16)])
@pytest.mark.parametrize(
    "function",
    [
        lambda m, x: m.conv(x).tanh(),
        lambda m, x: F.silu(m.norm(m.conv(x))) + x[:, :1],
        lambda m, x: m.last(F.gelu(m.conv(x) * m.norm.weight[:, None, None])).float(),
    ],
)
def test_gradients(dtype, cast, function):
    model = Net(function, norm=nn.GroupNorm(2, 4), last=nn.Conv2d(4, 2, 1)).to(dtype)
    stock, fast = pair(model, strict=True)
    x = image().to(dtype)
    for ours, exact in zip(gradients(fast, x, cast), gradients(stock.double(), x.double()), strict=True):
        assert ours.dtype == dtype
        assert error(ours, exact) < 6 * torch.finfo(cast or dtype).eps


def test_what_autocast_has_copied_may_change_before_the_backward_pass():
    found = []
    for model in pair(Net(lambda m, x: m.last(m.conv(x).tanh()), last=nn.Conv2d(4, 2, 1)), strict=True):
        x = torch.linspace(-1, 1, 108).view(1, 3, 6, 6)
        with autocast(BF16):
            loss = model(x).float().square().sum()
        with torch.no_grad():
            x.zero_(), model.last.weight.zero_()
        found.append(torch.autograd.grad(loss, [model.conv.weight])[0])
    assert error(*found) < 0.05


def test_a_gradient_scaler_backs_off_and_then_trains():
    model, x = convfuse.optimize(Block(), strict=True), image()
    optimizer, scaler = (
        torch.optim.SGD(model.parameters(), 0.05),
        torch.amp.GradScaler("cpu", 2.0**30, backoff_factor=2**-10),
    )
    losses = []
    for _ in range(6):
        optimizer.zero_grad()
        with autocast(FP16):
            losses.append(model(x).float().square().mean())
        scaler.scale(losses[-1]).backward()
        scaler.step(optimizer)
        scaler.update()
    assert scaler.get_scale() < 2**30
    assert losses[0] == losses[1] > losses[-1]


def partly_cast(m, x):
    with torch.autocast("cpu", BF16):
        y = m.last(F.max_pool2d(m.conv(x).relu(), 2))
    with torch.autocast("cpu", enabled=False):
        return y, m.conv(x).tanh()


@pytest.mark.parametrize("wanted", [False, True])
@pytest.mark.parametrize(
    ("dtype", "cast", "function"),
    [
        (BF16, None, lambda m, x: m.last(m.conv(x).relu())),
        (FP32, FP16, lambda m, x: (m.last(m.conv(x).relu()) + x[:, :2], x.sin())),
        (FP32, None, partly_cast),
        (FP32, BF16, partly_cast),
    ],
)
def test_torch_compile(dtype, cast, function, wanted):
    torch.compiler.reset()
    model, x = Net(function, last=nn.Conv2d(4, 2, 1)).to(dtype), image().to(dtype)
    compiled = torch.compile(model, backend=Backend(aot=True, strict=True), fullgraph=True)
    with autocast(cast), torch.set_grad_enabled(wanted):
        ours, theirs = (accuracy.tensors(each(x)) for each in (compiled, model))
        assert not convolves_in_pytorch(lambda: compiled(x))
    if wanted:
        for results in (ours, theirs):
            results += torch.autograd.grad(results[0].float().square().sum(), [*model.parameters()])
    for result, expected in zip(ours, theirs, strict=True):
        assert result.dtype == expected.dtype
        assert error(result, expected) < 0.1
