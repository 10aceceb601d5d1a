"""First and second derivatives, and training, match PyTorch's."""

import itertools
import weakref

import convfuse
import hypothesis
import pytest
import torch
import torch.nn.functional as F
from convfuse._autograd import derivatives as derivatives_module
from convfuse._region.training.passes import Backward
from models import Block, Net, assert_close, aten_operators, image, pair
from problems import problems
from torch import nn
from torch.autograd import forward_ad
from torch.utils.checkpoint import checkpoint

pytestmark = pytest.mark.filterwarnings("ignore:Using padding='same'")


def derivatives(result, leaves):
    """The gradient of a loss, and that of a penalty on this gradient."""
    weights = torch.randn(result.shape, generator=torch.Generator().manual_seed(3))
    options = {"allow_unused": True, "materialize_grads": True}
    loss = (result * weights + result.square() / 8).sum()
    plain = torch.autograd.grad(loss, leaves, retain_graph=True, **options)
    first = torch.autograd.grad(loss, leaves, create_graph=True, **options)
    second = torch.autograd.grad(sum(gradient.square().sum() for gradient in first), leaves, **options)
    # One scale for all: the gradient of a bias in front of a normalisation is nothing but rounding error.
    return [torch.cat([gradient.flatten() for gradient in gradients]) for gradients in (plain, first, second)]


@hypothesis.settings(max_examples=120)
@hypothesis.given(problems(largest=(12, 7, 4), channels=(1, 2, 3, 4)))
def test_random_problems(problem):
    # PyTorch's own derivatives refuse an output_padding of a whole stride.
    hypothesis.assume(all(map(int.__lt__, problem.options.get("output_padding", ()), problem.options["stride"])))
    leaves = [tensor.requires_grad_() for tensor in problem.leaves]
    assert_close(derivatives(problem.ours(), leaves), derivatives(problem.reference(), leaves), 1e-3)


def test_output_padding_of_a_whole_stride():
    leaves = [image(2, 3, 5).requires_grad_(), image(3, 2, 3).requires_grad_()]
    result = convfuse.functional.conv_transpose1d(*leaves, dilation=3, output_padding=2)
    assert_close(
        derivatives(result, leaves), derivatives(F.pad(F.conv_transpose1d(*leaves, dilation=3), (0, 2)), leaves)
    )


def overwrites_the_residual(m, x):
    skip = x * 2
    y = (m.conv(x) + skip).tanh()
    skip += y
    return skip


def overwrites_the_padded_input(m, x):
    x = x * 2
    x += m.narrow(F.pad(x, (2, 0)))
    return x


@pytest.mark.parametrize(
    "function",
    [
        lambda m, x: (m.conv(x) + x).relu(),
        lambda m, x: (m.conv(x) * x).tanh() * x,
        lambda m, x: F.leaky_relu(m.conv(x), 0.2).mul_(2).abs_(),
        lambda m, x: m.conv(x).abs() + m.conv(m.conv(x).sigmoid()),
        lambda m, x: (m.conv(x) * m.conv.bias[:, None, None]).tanh(),
        lambda m, x: m.norm(m.conv(x)).tanh().mean((2, 3)),
        lambda m, x: torch.min(m.conv(x) * 0, torch.tensor(0.0)) + (m.conv(x) * 0).clamp(max=0) + x,
        lambda m, x: checkpoint(m.block, x, use_reentrant=False),
        overwrites_the_residual,
        overwrites_the_padded_input,
    ],
)
def test_model(function):
    modules = {"conv": nn.Conv2d(3, 3, 3, padding=1), "narrow": nn.Conv2d(3, 3, (1, 3)), "block": Block()}
    models = pair(Net(function, norm=nn.GroupNorm(1, 3), **modules).eval(), strict=True)
    x = image().requires_grad_()
    expected, result = (derivatives(model(x), [x, *model.parameters()]) for model in models)
    assert_close(result, expected, 1e-3)


@pytest.mark.parametrize("kind", [nn.Conv2d, nn.ConvTranspose2d])
def test_the_input_gradient_runs_on_our_kernels(kind):
    fast = convfuse.optimize(nn.Sequential(kind(3, 4, 3, stride=2), nn.GELU())).requires_grad_(False)
    x = image().requires_grad_()
    assert not [name for name in aten_operators(lambda: fast(x).sum().backward()) if "conv" in name]
    assert x.grad is not None


def test_a_parameters_hook_fires_once():
    fast, seen = convfuse.optimize(nn.Sequential(nn.Conv2d(3, 4, 3), nn.GELU())), []
    fast[0].weight.register_hook(seen.append)
    fast(image()).sum().backward()
    assert len(seen) == 1


def test_a_weight_changed_before_the_backward_pass_is_an_error():
    fast = convfuse.optimize(nn.Conv2d(3, 4, 3))
    loss = fast(image().requires_grad_()).sum()
    fast.weight.detach().zero_()
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_training_stays_in_step():
    models = pair(nn.Sequential(Block(), nn.Dropout(0.2), nn.Conv2d(4, 2, 3), nn.GroupNorm(1, 2), nn.SiLU()))
    for model in models:
        torch.manual_seed(4)
        optimizer = torch.optim.SGD(model.parameters(), lr=0.05, momentum=0.9)
        for step in range(6):
            optimizer.zero_grad()
            model.train(step % 3 != 2)(image()).square().mean().backward()
            optimizer.step()
    assert_close(models[1].state_dict(), models[0].state_dict())


def deep():
    layers = [nn.Conv2d(3, 4, 3, padding=1), nn.GELU(), Net(lambda m, x: m.conv(x)[:, :3], conv=nn.Conv2d(4, 4, 1))]
    return nn.Sequential(*layers, Block(), nn.ConvTranspose2d(4, 2, 2, 2), nn.GroupNorm(1, 2), nn.Tanh()).eval()


def of_all(model, x, loss):
    return torch.autograd.grad(loss, [x, *model.parameters()])


def second_derivative_of_l1(model, x):
    first = torch.autograd.grad(model(x).abs().mean(), [x, *model.parameters()], create_graph=True)
    return torch.autograd.grad(sum(each.square().sum() for each in first), [x, *model.parameters()])


def zero_gradient(model, x):
    result = model(x)
    return torch.autograd.grad(result, [x, *model.parameters()], torch._efficientzerotensor(result.shape))


def twice(model, x):
    loss = model(x).square().sum()
    loss.backward(retain_graph=True)
    return of_all(model, x, loss)


def batched(model, x):
    result = model(x)
    return torch.autograd.grad(result, [x, *model.parameters()], image(3, *result.shape), is_grads_batched=True)


def mapped(model, x):
    result, sources = model(x), [x, *model.parameters()]
    return torch.vmap(lambda v: torch.autograd.grad(result, sources, v, retain_graph=True))(image(3, *result.shape))


def dual_gradient(model, x):
    result = model[:3](x)  # PyTorch has no such derivative of GroupNorm
    with forward_ad.dual_level():
        upstream = forward_ad.make_dual(torch.ones_like(result), image(*result.shape))
        return forward_ad.unpack_dual(torch.autograd.grad(result, x, upstream)[0]).tangent


def third_derivative(model, x):
    loss = model(x).square().sum()
    for _ in range(2):
        loss = torch.autograd.grad(loss, x, create_graph=True)[0].square().sum()
    return of_all(model, x, loss)


def hooked(model, x):
    with torch.autograd.graph.saved_tensors_hooks(lambda tensor: tensor.double(), lambda tensor: tensor.float()):
        loss = model(x).square().sum()
    return of_all(model, x, loss)


def checkpointed(reentrant):
    def run(model, x):
        checkpoint(model, x, use_reentrant=reentrant).square().sum().backward()
        return [x.grad, *(each.grad for each in model.parameters())]

    return run


def penalty_in_a_checkpoint(model, x):
    (first,) = torch.autograd.grad(checkpoint(model, x, use_reentrant=False).square().sum(), x, create_graph=True)
    return of_all(model, x, first.square().sum())


def in_inference_mode(model, x):
    loss = model(x).square().sum()
    with torch.inference_mode():
        return of_all(model, x, loss)


def mutation_allowed(model, x):
    with torch.autograd.graph.allow_mutation_on_saved_tensors():
        result = model(given := x * 1)
        given.neg_()
        return of_all(model, x, result.mul_(2).sum())


USES = [second_derivative_of_l1, zero_gradient, twice, batched, mapped, third_derivative, hooked, mutation_allowed]
USES += [in_inference_mode, dual_gradient, checkpointed(True), checkpointed(False), penalty_in_a_checkpoint]


@pytest.mark.filterwarnings("ignore:There is a performance drop", "ignore:.*torch.jit.script")
@pytest.mark.parametrize("use", USES)
def test_ways_to_differentiate(use):
    results = []
    for model in pair(deep()):
        torch.manual_seed(5)
        found = use(model, image().requires_grad_())
        results.append(torch.cat([each.flatten() for each in found]))
    assert_close(results[1], results[0], 1e-3)


@pytest.mark.parametrize("place", range(4))
def test_a_zero_tensor_as_an_argument(place):
    values = [image(), image(4, 3, 3, 3), image(4), image(2, 4, 4, 5)]
    for zero in (False, True, False):
        given = [torch._efficientzerotensor(x.shape) if zero and i == place else x for i, x in enumerate(values)]
        result = convfuse.functional.conv2d(*given[:3], epilogue=[("add", given[3]), "gelu"], strict=True)
        assert_close(result, F.gelu(F.conv2d(*given[:3]) + given[3]))


def test_an_undefined_gradient_stays_undefined():
    class Barrier(torch.autograd.Function):
        forward = staticmethod(lambda ctx, y: y.clone())
        backward = staticmethod(lambda ctx, gradient: None)

    fast = convfuse.optimize(nn.Sequential(nn.Conv2d(3, 4, 3), nn.GELU()))
    Barrier.apply(fast(image())).sum().backward()
    assert fast[0].weight.grad is None


ASKING = [torch.autograd.grad, lambda loss, inputs: loss.backward(inputs=inputs)]


@pytest.mark.parametrize("ask", ASKING)
def test_a_region_computes_only_the_gradients_that_are_asked_for(ask, monkeypatch):
    fast, x, seen, run = convfuse.optimize(Block().eval()), image().requires_grad_(), [], Backward.run
    monkeypatch.setattr(Backward, "run", lambda self, pool: seen.extend(self.choices()) or run(self, pool))
    for source, expected in [
        (x, [False] * 3),
        (fast.conv1.weight, [False, True]),
        (fast.shortcut[0].bias, []),
        (fast.norm2.weight, []),
    ]:
        seen.clear()
        ask(fast(x).sum(), [source])
        assert [choice.algorithm.startswith("weight gradient") for choice in seen] == expected


@pytest.mark.parametrize("ask", ASKING)
def test_a_site_computes_only_the_gradients_that_are_asked_for(ask, monkeypatch):
    fast, x, seen = convfuse.optimize(Block().eval()), image().requires_grad_(), []
    for name in ("of_input", "of_weight", "of_bias"):
        function = getattr(derivatives_module, name)
        monkeypatch.setattr(derivatives_module, name, lambda *a, n=name, f=function: seen.append(n) or f(*a))
    torch.compiler.reset()
    call = torch.compile(fast, backend="eager")
    for source, expected in [
        (x, ["of_input"] * 3),
        (fast.conv1.weight, ["of_input", "of_weight"]),
        (fast.shortcut[0].bias, ["of_bias"]),
        (fast.norm2.weight, []),
    ]:
        seen.clear()
        ask(call(x).sum(), [source])
        assert seen == expected


@pytest.mark.parametrize("formats", [*itertools.product([torch.contiguous_format, torch.channels_last], repeat=3)])
def test_gradients_have_pytorchs_layouts(formats):
    x, upstream = image().contiguous(memory_format=formats[0]), image(2, 4, 4, 5).contiguous(memory_format=formats[1])
    models = pair(nn.Sequential(nn.Conv2d(3, 4, 3), nn.SiLU()).to(memory_format=formats[2]))
    expected, found = (torch.autograd.grad(m(x.requires_grad_()), [x, m[0].weight], upstream) for m in models)
    assert [each.stride() for each in found] == [each.stride() for each in expected]


def test_the_forward_pass_stays_fused_and_copies_no_residual():
    fast = convfuse.optimize(Net(lambda m, x: (m.norm(m.conv(x)) + x[:, :1]).relu(), norm=nn.BatchNorm2d(4)).eval())
    fast(x := image().requires_grad_())
    assert not aten_operators(lambda: fast(x)) & {"convolution", "batch_norm", "add", "relu", "clone", "cat"}


def test_the_backward_pass_frees_what_it_kept():
    fast, x = convfuse.optimize(nn.Sequential(nn.Conv2d(3, 4, 3), nn.GELU())), image()
    result, kept = fast(x), weakref.ref(x)
    del x
    result.sum().backward()
    assert kept() is None
    with pytest.raises(RuntimeError, match="a second time"):
        result.sum().backward()
