"""First and second derivatives, and training, match PyTorch's."""

import convfuse
import hypothesis
import pytest
import torch
import torch.nn.functional as F
from models import Block, Net, assert_close, aten_operators, image, pair
from problems import problems
from torch import nn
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
