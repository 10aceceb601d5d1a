"""Whatever happens between the forward and the backward pass, the gradients are PyTorch's wherever it gives any."""

import copy
import itertools
from unittest import mock

import convfuse
import hypothesis
import hypothesis.strategies as st
import pytest
import torch
import torch.nn.functional as F
from convfuse import _compile
from convfuse._autograd import copies, keeping
from convfuse._settings import Settings
from models import Net, assert_close, aten_operators, fused, image, pair, parameter
from problems import STEPS, problems
from torch import nn

pytestmark = pytest.mark.filterwarnings("ignore:Using padding='same'")

FORWARDS = {
    "plain": lambda m, x, skip: m.conv(x),
    "tanh": lambda m, x, skip: m.conv(x).tanh(),
    "residual": lambda m, x, skip: (m.batch(m.conv(x)) + skip).relu(),
    "normalised": lambda m, x, skip: F.silu(m.batch(m.conv(x))),
    "gated": lambda m, x, skip: F.gelu(m.conv(x) * m.gain - skip),
    "scaled last": lambda m, x, skip: m.conv(x).sigmoid() / (m.gain + 9) * skip,
    "group": lambda m, x, skip: F.mish(m.group(m.conv(x) + m.gain)).mean((2, 3)),
    "instance": lambda m, x, skip: m.slope(m.instance(m.conv(x))),
    "bounded": lambda m, x, skip: torch.min(m.conv(x), skip).clamp(min=m.gain) * 2,
    "uneven": lambda m, x, skip: F.elu(m.even(x)),
    "padded": lambda m, x, skip: m.narrow(F.pad(x, (2, 0))) + skip,
}


def build(name, channels=3):
    return Net(
        FORWARDS[name],
        conv=nn.Conv2d(channels, 4, 3, padding=1),
        even=nn.Conv2d(channels, 4, 2, padding="same"),
        narrow=nn.Conv2d(channels, 4, (1, 3)),
        batch=nn.BatchNorm2d(4),
        group=nn.GroupNorm(2, 4),
        instance=nn.InstanceNorm2d(4, affine=True),
        slope=nn.PReLU(4),
        gain=parameter(4, 1, 1),
    ).eval()


def tensors(model, x, skip):
    found = {"x": x, "skip": skip, **model.state_dict(keep_vars=True)}
    return {name: tensor for name, tensor in found.items() if tensor.is_floating_point()}


WRITES = {
    "in place": lambda tensor: tensor.detach().mul_(0.5).add_(0.25),
    "through data": lambda tensor: tensor.data.mul_(0.5).add_(0.25),
    "new data": lambda tensor: setattr(tensor, "data", tensor.data * 0.5 + 0.25),
}


def gradients(model, state, inputs, write, changed, asked, order=1, call=None):
    """Of the tensors named in `asked`, after a write to the one named `changed`, which may be the result."""
    model.load_state_dict(state)
    leaves = [tensor.detach().requires_grad_(tensor.requires_grad) for tensor in inputs]
    given = [leaf * 1 for leaf in leaves]
    result = (model if call is None else call)(*given)
    write({**tensors(model, *given), "result": result}[changed])
    sources = [tensor for name, tensor in tensors(model, *leaves).items() if name in asked and tensor.requires_grad]
    upstream = torch.linspace(-1, 2, result.numel()).view(result.shape).requires_grad_()
    found = torch.autograd.grad(result, sources, upstream, create_graph=order == 2, materialize_grads=True)
    if order == 2:
        penalty = sum(gradient.square().sum() for gradient in found)
        found = torch.autograd.grad(penalty, [upstream, *sources], materialize_grads=True)
    return torch.cat([gradient.flatten() for gradient in found])


def assert_same_after_each_write(stock, fast, inputs, writes, asked=None, order=1, call=None):
    state, compared = copy.deepcopy(stock.state_dict()), 0
    everything = tensors(stock, *inputs)
    result = stock(*inputs)
    wanting = {name: tensor for name, tensor in everything.items() if tensor.requires_grad}
    reached = torch.autograd.grad(result.sum(), list(wanting.values()), allow_unused=True)
    unused = {name for name, gradient in zip(wanting, reached, strict=True) if gradient is None}
    for write, changed in itertools.product(writes, ["result", *(name for name in everything if name not in unused)]):
        if (write, changed) == ("new data", "result"):
            continue
        arguments = (state, inputs, WRITES[write], changed, asked or everything, order)
        try:
            expected = gradients(stock, *arguments)
        except RuntimeError as error:
            assert "inplace operation" in str(error)
            continue
        try:
            assert_close(gradients(fast, *arguments, call), expected, 1e-3)
        except (AssertionError, RuntimeError) as error:
            raise AssertionError(f"{changed}, {write}") from error
        compared += 1
    assert compared >= 3


def inputs_of(channels=3, wanting=True):
    return [image(2, channels, 4, 5).requires_grad_(wanting), image(2, 4, 4, 5).requires_grad_(wanting)]


@pytest.mark.parametrize("name", FORWARDS)
def test_a_write_to_any_tensor(name):
    models = pair(build(name), strict=True)
    assert_same_after_each_write(*models, inputs_of(), WRITES)
    assert len(convfuse.explain(models[1], *inputs_of()).rows[0].left) == 0


@pytest.mark.parametrize("name", FORWARDS)
def test_second_derivatives_after_a_write(name):
    assert_same_after_each_write(*pair(build(name)), inputs_of(), ["in place", "through data"], order=2)


@pytest.mark.parametrize("name", ["residual", "normalised", "gated", "group", "instance"])
def test_a_convolution_that_is_not_trained_holds_neither_its_input_nor_its_weights(name):
    model = build(name)
    model.conv.requires_grad_(False)
    assert_same_after_each_write(*pair(model), inputs_of(wanting=False), ["in place"])


@pytest.mark.parametrize(("name", "asked"), [("residual", "skip"), ("gated", "gain"), ("normalised", "batch.bias")])
def test_a_write_that_only_other_gradients_would_meet(name, asked):
    assert_same_after_each_write(*pair(build(name)), inputs_of(), ["in place"], [asked])


def test_such_a_write_is_still_an_error_for_the_other_gradients():
    fast, (x, skip) = convfuse.optimize(build("residual")), inputs_of()
    loss = fast(x, skip).sum()
    fast.conv.weight.detach().neg_()
    assert torch.equal(*(torch.autograd.grad(loss, skip, retain_graph=True)[0] for _ in range(2)))
    with pytest.raises(RuntimeError, match="inplace operation"):
        torch.autograd.grad(loss, x)


@pytest.mark.parametrize("name", ["normalised", "gated", "padded"])
def test_a_write_after_a_compiled_graph(name):
    def backend(module, inputs):
        _compile.fuse(module, Settings(strict=True))
        return torch._dynamo.lookup_backend("aot_eager_decomp_partition")(module, inputs)

    torch.compiler.reset()
    stock, other = build(name), build(name)
    compiled = torch.compile(other, backend=backend, fullgraph=True)
    assert_same_after_each_write(stock, other, inputs_of(), ["in place", "through data"], call=compiled)


def test_the_way_that_a_gpu_copies(monkeypatch):
    monkeypatch.setattr(copies._native, "Joiner", lambda parts: None)
    models = pair(build("gated").to(memory_format=torch.channels_last))
    assert_same_after_each_write(*models, inputs_of(), ["through data"])


@hypothesis.settings(max_examples=80)
@hypothesis.given(problems(largest=(12, 7, 4), channels=(1, 2, 3, 4)), st.randoms(use_true_random=True))
def test_random_problems(problem, random):
    def stock():
        y = getattr(F, problem.name)(*problem.tensors, **problem.options)
        for name, *args in problem.epilogue:
            y = STEPS[name](y, *args)
        return y

    hypothesis.assume(all(map(int.__lt__, problem.options.get("output_padding", ()), problem.options["stride"])))
    wanted = [leaf.requires_grad_() for leaf in random.sample(problem.leaves, random.randint(1, len(problem.leaves)))]
    asked, results = random.sample(wanted, random.randint(1, len(wanted))), [stock(), problem.ours()]
    WRITES[random.choice(["in place", "through data"])](random.choice(problem.leaves))
    upstream = torch.randn(results[0].shape)
    try:
        expected = torch.autograd.grad(results[0], asked, upstream)
    except RuntimeError as error:
        assert "inplace operation" in str(error)
        return
    for got, right in zip(torch.autograd.grad(results[1], asked, upstream), expected, strict=True):
        torch.testing.assert_close(got, right, rtol=1e-3, atol=1e-3 * (1 + right.abs().max().item()))


@pytest.mark.parametrize("layout", [torch.contiguous_format, torch.channels_last])
def test_large_weights_on_few_pixels(layout):
    """These keep the convolution's output, which is smaller."""
    models = pair(build("normalised", 4000).to(memory_format=layout), strict=True)
    inputs = inputs_of(4000)
    assert_same_after_each_write(*models, inputs, ["through data"], ["x", "conv.bias", "batch.weight"])
    assert models[1](*inputs).stride() == models[0](*inputs).stride()
    assert not aten_operators(lambda: models[1](*inputs)) & {"convolution", "batch_norm", "silu", "cat", "clone"}
    assert fused(models[1], *inputs) == ["batch_norm silu"]


@hypothesis.settings(max_examples=60)
@hypothesis.given(problems(largest=(5, 4, 3), channels=(1, 2, 3, 4)))
def test_two_launches_give_what_one_gives(problem):
    expected = problem.ours()
    problem.tensors[1].requires_grad_()
    with mock.patch.object(keeping, "output_is_cheaper", lambda _, input, weight: weight is problem.tensors[1]):
        result = problem.ours()
    assert_close(result, expected)
    assert result.stride() == expected.stride()


def test_a_large_input_that_is_overwritten_unseen_warns_once_and_is_then_copied():
    def gradient(model):
        result = model(x := before.clone().requires_grad_())
        x.data.neg_()
        return torch.autograd.grad(result.sum(), [x, layer.weight])

    def fast(x):
        return convfuse.functional.conv2d(x, layer.weight, layer.bias, epilogue="gelu")

    stock, before = nn.Sequential(layer := nn.Conv2d(3, 4, 3), nn.GELU()), image(1, 3, 80, 80)
    assert_close(gradient(convfuse.optimize(nn.Sequential(layer, nn.GELU()))), gradient(convfuse.restore(stock)))
    with pytest.warns(RuntimeWarning, match="overwritten through .data"):
        gradient(fast)
    assert_close(gradient(fast), gradient(stock))


@pytest.mark.parametrize("kernel", [3, 4])
def test_a_residual_added_to_the_input(kernel):
    stock, fast = pair(Net(lambda m, x: x.add_(m.conv(x)), conv=nn.Conv2d(3, 3, kernel, padding="same")))
    x = image()
    losses = [model(x.clone()).square().sum() for model in (stock, fast)]
    if kernel == 4:  # PyTorch convolves a padded copy
        assert_close(
            torch.autograd.grad(losses[1], fast.conv.weight), torch.autograd.grad(losses[0], stock.conv.weight)
        )
        return
    for loss in losses:
        with pytest.raises(RuntimeError, match="inplace operation"):
            loss.backward()
