"""Every operation, operand kind and schedule of the epilogue. Integer operands make the convolution itself exact."""

import math

import convfuse
import pytest
import torch
import torch.nn.functional as F
from convfuse._bench import accuracy
from cuda_plans import FAMILIES
from gpusim.backend import Setup, simulated

ACTIVATIONS = {
    "relu": F.relu,
    "gelu": F.gelu,
    ("gelu", "tanh"): lambda y: F.gelu(y, approximate="tanh"),
    "silu": F.silu,
    "sigmoid": torch.sigmoid,
    "tanh": torch.tanh,
    "mish": F.mish,
    "softplus": F.softplus,
    ("softplus", 2.0): lambda y: F.softplus(y, 2),
    "hardswish": F.hardswish,
    "hardsigmoid": F.hardsigmoid,
    ("elu", 0.7): lambda y: F.elu(y, 0.7),
    ("leaky_relu", 0.2): lambda y: F.leaky_relu(y, 0.2),
    ("clamp", -1.0, 2.0): lambda y: y.clamp(-1, 2),
}


@pytest.mark.parametrize("step", ACTIVATIONS, ids=str)
def test_activation_over_its_whole_range(step):
    sizes = torch.cat([torch.logspace(-30, 30, 241), torch.linspace(0, 12, 1201)])
    x = torch.cat([-sizes, sizes, torch.tensor([math.inf, -math.inf, math.nan])]).view(1, 1, -1)
    with simulated(Setup(tf32=False)):
        output = convfuse.functional.conv1d(x, torch.ones(1, 1, 1), epilogue=[step], strict=True)
    expected = ACTIVATIONS[step](x.double())
    expected[x == math.inf] = ACTIVATIONS[step](torch.tensor(1e300, dtype=torch.float64))  # PyTorch's GELU says NaN
    allowed = 1e-6 * expected.abs() + 1e-7 * x.abs().clamp(max=1)
    expected = expected.float()
    assert (((output - expected).abs() <= allowed) | (output == expected) | (output.isnan() & expected.isnan())).all()


class Fused(torch.nn.Module):
    def __init__(self, tail):
        super().__init__()
        self.tail = tail
        self.conv = torch.nn.ConvTranspose2d(8, 12, (2, 3), stride=(3, 2), padding=(0, 1))
        self.batch = torch.nn.BatchNorm2d(12).eval()
        self.group = torch.nn.GroupNorm(3, 12)
        self.instance = torch.nn.InstanceNorm2d(12, affine=True)
        self.prelu = torch.nn.PReLU(12)
        with torch.no_grad():
            for tensor in (*self.parameters(), self.batch.running_mean, self.batch.running_var):
                tensor.uniform_(0.5, 2)
            self.conv.weight.copy_(torch.randint(-1, 2, self.conv.weight.shape) / 4)
            self.conv.bias += 100  # a spread of 1 around it must survive

    def forward(self, x, skip, scale):
        return self.tail(self, self.conv(x), skip, scale)


# Each names the kernels that its schedule launches after the convolution.
TAILS = {
    "store": (lambda m, y, skip, scale: m.prelu((m.batch(y - 100) + skip) / scale), ""),
    "normalise": (lambda m, y, skip, scale: F.silu(m.group(y) + skip), "summarize_0 revisit"),
    "reduce": (lambda m, y, skip, scale: (m.group(y) * 3).mean((1, 2, 3)), "summarize_0"),
    "sum": (lambda m, y, skip, scale: torch.max(y - 100, skip).sum((2, 3)), "summarize_0"),
    "recompute": (
        lambda m, y, skip, scale: F.relu(m.instance(y + skip) * scale).mean((2, 3)),
        "summarize_0 convolve_again summarize_1",
    ),
}


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(
    ("schedule", "layout"),
    [*((name, torch.contiguous_format) for name in TAILS), ("normalise", torch.channels_last)],
    ids=str,
)
@torch.no_grad()
def test_schedule(schedule, layout, family):
    tail, kernels = TAILS[schedule]
    model = Fused(tail).to(memory_format=layout)
    x = torch.randint(-3, 4, (2, 8, 7, 21)).float().contiguous(memory_format=layout)
    inputs = [x, torch.randn_like(model.conv(x)), torch.rand(2, 1, 20, 1) + 0.5]
    reference = accuracy.Reference.of(model, inputs)
    with simulated(Setup(arch="sm_90a", algorithm=family)) as calls:
        output = convfuse.optimize(model, strict=True)(*inputs)
    assert reference.error(output) <= 5e-5
    assert output.stride() == reference.outputs[0].stride()
    names = [launch.name for launch in calls[0].launches]
    assert names[names.index("convolve") + 1 :] == kernels.split()
