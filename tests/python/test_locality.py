"""A transform's rounding stays with the outputs whose taps reach the loud inputs, through the whole front end."""

import copy

import convfuse
import pytest
import torch
from convfuse import _settings
from torch import nn

# Each with its input's shape, and a family of transforms that applies to it.
LAYERS = {
    "2d": (lambda: nn.Conv2d(24, 20, 3, padding=1, bias=False), (2, 24, 25, 31), "winograd"),
    "3d": (lambda: nn.Conv3d(3, 8, 3, padding=2, bias=False), (1, 3, 11, 12, 21), "winograd"),
    "long": (lambda: nn.Conv1d(16, 16, 11, bias=False), (1, 16, 301), "fft"),
    "dilated": (lambda: nn.Conv2d(8, 8, (3, 7), padding=3, dilation=(2, 3), bias=False), (1, 8, 21, 61), "fft"),
    "strided": (lambda: nn.Conv2d(16, 16, 5, stride=2, groups=2, bias=False), (1, 16, 33, 41), "winograd"),
    "transposed": (lambda: nn.ConvTranspose2d(16, 8, 3, 2, 1, 1, bias=False), (1, 16, 15, 23), "winograd"),
}
# What becomes of the last part of each row.
DISTURBANCES = {
    "hole": lambda x: 0 * x,
    "fill value": lambda x: 0 * x - 9999,
    "quiet": lambda x: 1e-5 * x,
    "spikes": lambda x: x * (1 + 1e6 * (torch.rand_like(x) < 0.002)),
    "one loud channel": lambda x: torch.cat([1e5 * x[:, :1], x[:, 1:]], 1),
    "nan": lambda x: x.masked_fill(torch.rand_like(x) < 0.002, torch.nan),
    "infinity": lambda x: x.masked_fill(torch.rand_like(x) < 0.002, torch.inf),
}


def disturbed(shape, disturbance):
    x = torch.randn(shape)
    x[..., shape[-1] // 2 :] = disturbance(x[..., shape[-1] // 2 :])
    return x


def assert_local(result, layer, apply, x):
    """Each element of `apply(layer, x)` is right beside the size of its own terms, and so exact where they are zero."""
    exact = apply(copy.deepcopy(layer).double(), x.double())
    squared = copy.deepcopy(layer).double()
    nn.init.constant_(squared.weight, layer.weight.square().mean().item())
    size = apply(squared, x.double().square()).sqrt()
    finite = exact.isfinite()
    torch.testing.assert_close(result[~finite].double(), exact[~finite], equal_nan=True)
    assert ((result - exact).abs() <= 1e-4 * (exact.abs() + size))[finite].all()


@pytest.mark.parametrize("frozen", [False, True])
@pytest.mark.parametrize("name", LAYERS)
@torch.no_grad()
def test_errors_follow_an_outputs_own_inputs(name, frozen):
    make, shape, family = LAYERS[name]
    layer = make()
    fast = convfuse.optimize(copy.deepcopy(layer), frozen=frozen, strict=True)
    for disturbance in DISTURBANCES.values():
        x = disturbed(shape, disturbance)
        for given in (x, x.movedim(1, -1).contiguous().movedim(-1, 1)):
            with _settings.forced(algorithm=family):
                result = fast(given)
            assert_local(result, layer, lambda module, x: module(x), x)


@pytest.mark.parametrize("disturbance", ["hole", "quiet", "spikes"])
def test_input_gradients_follow_their_own_terms(disturbance):
    def gradient(module, upstream):
        x = torch.zeros(1, 64, 40, 40, dtype=upstream.dtype, requires_grad=True)
        return torch.autograd.grad(module(x), x, upstream)[0]

    layer = nn.Conv2d(64, 64, 3, padding=1, bias=False)
    upstream = disturbed((1, 64, 40, 40), DISTURBANCES[disturbance])
    assert_local(gradient(convfuse.optimize(copy.deepcopy(layer), strict=True), upstream), layer, gradient, upstream)


def test_a_causal_layer_has_no_gradient_in_the_future():
    model = convfuse.optimize(nn.Sequential(nn.ConstantPad1d((6, 0), 0), nn.Conv1d(48, 48, 7)), strict=True)
    x = torch.randn(1, 48, 1500, requires_grad=True)
    (gradient,) = torch.autograd.grad(model(x)[..., 700].sum(), x)
    assert gradient.any(1)[0].nonzero().flatten().tolist() == list(range(694, 701))


def test_a_masked_layer_has_no_gradient_behind_its_mask():
    layer = nn.Conv2d(32, 32, 5, padding=2)
    with torch.no_grad():
        layer.weight[..., 3:, :] = layer.weight[..., 2, 2:] = 0
    x = torch.randn(2, 32, 28, 28, requires_grad=True)
    (gradient,) = torch.autograd.grad(convfuse.optimize(layer, strict=True)(x)[..., 13, 13].sum(), x)
    assert gradient.any(0).any(0).flatten().nonzero().max() == 13 * 28 + 12


@pytest.mark.parametrize("frozen", [False, True])
@pytest.mark.parametrize("weight", [1, -0.25])
@torch.no_grad()
def test_one_counting_filter_among_ordinary_ones_is_exact(weight, frozen):
    layer, mask = nn.Conv2d(32, 40, 3, padding=1, bias=False), (torch.rand(1, 32, 30, 30) < 0.7).float()
    layer.weight[21] = weight
    expected = copy.deepcopy(layer).double()(mask.double())
    with _settings.forced(algorithm="winograd"):
        result = convfuse.optimize(layer, frozen=frozen, strict=True)(mask)
    assert torch.equal(result[:, 21].double(), expected[:, 21])
    torch.testing.assert_close(result.double(), expected, rtol=1e-4, atol=1e-4)


@torch.no_grad()
def test_a_fused_mean_sees_exact_zeros_in_a_hole():
    class Coverage(nn.Conv1d):
        def forward(self, x):
            return (super().forward(x) * 1e12).clamp(0, 1).mean(-1)

    model, x = Coverage(32, 32, 9, bias=False), disturbed((1, 32, 100), DISTURBANCES["hole"])
    expected = copy.deepcopy(model).double()(x.double())
    with _settings.forced(algorithm="fft"):
        result = convfuse.optimize(model, strict=True)(x)
    torch.testing.assert_close(result, expected.float())
