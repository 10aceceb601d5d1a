"""An optimized model follows whatever is done to it later."""

import copy
import types

import convfuse
import pytest
import torch
import torch.nn.functional as F
from models import Block, Net, assert_agree, assert_close, convolves_in_pytorch, fused, image, pair
from torch import nn
from torch.nn.utils import parametrizations, parametrize, prune

pytestmark = pytest.mark.filterwarnings("ignore:.*weight_norm.*is deprecated")

SCALE = 2.0


def step(model):
    model(image()).square().sum().backward()
    torch.optim.SGD(model.parameters(), lr=0.01).step()


class Doubled(nn.Conv2d):
    def forward(self, x):
        return super().forward(x) * 2


class Standardized(nn.Conv2d):
    def _conv_forward(self, x, weight, bias):
        return super()._conv_forward(x, weight - weight.mean((1, 2, 3), keepdim=True), bias)


def wrap_forward(module):
    before = module.forward
    module.forward = lambda x: before(x) + 1


CHANGES = {
    "weight through data": lambda m: m.conv1.weight.data.mul_(2),
    "data replaced": lambda m: setattr(m.conv1.weight, "data", torch.randn(4, 3, 3, 3)),
    "parameter replaced": lambda m: setattr(m.shortcut[0], "weight", nn.Parameter(torch.randn(4, 3, 1, 1))),
    "bias removed": lambda m: setattr(m.conv1, "bias", None),
    "bias added": lambda m: setattr(m.conv2, "bias", nn.Parameter(torch.randn(4))),
    "statistics": lambda m: m.norm1.running_var.data.add_(3),
    "state dict": lambda m: m.load_state_dict(Block().state_dict()),
    "state dict assigned": lambda m: m.load_state_dict(Block().state_dict(), assign=True),
    "optimizer": step,
    "train": lambda m: m.train(),
    "one child trains": lambda m: m.norm2.train(),
    "number": lambda m: setattr(m, "scale", -3),
    "number to tensor": lambda m: setattr(m, "scale", torch.randn(4, 1, 1)),
    "eps": lambda m: setattr(m.norm1, "eps", 1.0),
    "geometry": lambda m: vars(m.conv1).update(dilation=(2, 2), padding=(2, 2)),
    "padding mode": lambda m: setattr(m.conv1, "padding_mode", "reflect"),
    "activation": lambda m: setattr(m, "act", nn.LeakyReLU(0.3)),
    "child replaced": lambda m: setattr(m, "conv1", nn.Conv2d(3, 4, 1)),
    "child appended": lambda m: m.shortcut.append(nn.Tanh()),
    "child deleted": lambda m: m.shortcut.__delitem__(1),
    "class": lambda m: setattr(m.conv1, "__class__", Doubled),
    "class with another helper": lambda m: setattr(m.conv1, "__class__", Standardized),
    "forward wrapped": lambda m: wrap_forward(m.conv1),
    "forward replaced": lambda m: setattr(m.act, "forward", torch.sin),
    "forward hook": lambda m: m.conv1.register_forward_hook(lambda _, x, y: y + 1),
    "pre-hook": lambda m: m.act.register_forward_pre_hook(lambda _, x: -x[0]),
    "root hook": lambda m: m.register_forward_hook(lambda _, x, y: y + 1),
    "weight_norm": lambda m: nn.utils.weight_norm(m.conv1).weight_g.data.mul_(2),
    "parametrized weight_norm": lambda m: parametrizations.weight_norm(
        m.conv1
    ).parametrizations.weight.original0.data.mul_(2),
    "parametrization": lambda m: parametrize.register_parametrization(m.conv2, "weight", nn.Tanh()),
    "spectral_norm": lambda m: nn.utils.spectral_norm(m.conv1.train()),
    "parametrized spectral_norm": lambda m: parametrizations.spectral_norm(m.conv1.train()),
    "pruned": lambda m: prune.l1_unstructured(m.conv1, "weight", 0.5),
    "channels_last": lambda m: m.to(memory_format=torch.channels_last),
}


@pytest.mark.parametrize("change", CHANGES)
def test_change(change):
    models = pair(Block().eval(), strict=True)
    x = image()
    before = models[1](x)
    for model in models:
        torch.manual_seed(2)
        CHANGES[change](model)
    assert_agree(*models, x)
    assert_agree(*models, x)
    assert_close(models[1].state_dict(), models[0].state_dict())
    assert change == "channels_last" or not torch.allclose(models[1](x), before)
    assert not convolves_in_pytorch(lambda: models[1](x))


@pytest.mark.parametrize("change", ["parameter replaced", "data replaced", "state dict", "optimizer", "weight_norm"])
def test_frozen_weights_still_follow_the_changes_that_pytorch_records(change):
    models = pair(Block().eval(), frozen=True)
    assert_agree(*models, image())
    for model in models:
        torch.manual_seed(2)
        CHANGES[change](model)
    assert_agree(*models, image())


@pytest.mark.parametrize("normalize", [nn.utils.weight_norm, parametrizations.weight_norm])
def test_weight_norm_is_followed_and_fused(normalize):
    model = Net(lambda m, x: m.conv(x).relu())
    normalize(model.conv)
    convfuse.optimize(model)
    for _ in range(2):
        result = model(x := image())
        _, magnitude, direction = model.parameters()
        assert_close(result, F.conv2d(x, torch._weight_norm(direction, magnitude), model.conv.bias, padding=1).relu())
        magnitude.data.mul_(-2)
    assert fused(model, image()) in (["relu"], ["weight_norm relu"])  # the older kind runs in a hook


def test_fusion_returns_when_a_hook_is_removed():
    model, seen = convfuse.optimize(Block().eval()), []
    whole = fused(model, image())
    handle = model.conv1.register_forward_hook(lambda _, x, y: seen.append(y.clone()))
    model(x := image())
    assert_close(seen, [F.conv2d(x, model.conv1.weight, model.conv1.bias, padding=1)])
    handle.remove()
    assert fused(model, x) == whole


def test_global_and_backward_hooks_fire():
    model, seen = convfuse.optimize(nn.Sequential(nn.Conv2d(3, 4, 3), nn.Tanh())), []
    model(image())
    with nn.modules.module.register_module_forward_hook(lambda module, x, y: seen.append(type(module))):
        model(image())
    with model[1].register_full_backward_hook(lambda module, *_: seen.append("backward")):
        model(image()).sum().backward()
    assert seen == [nn.Conv2d, nn.Tanh, nn.Sequential, "backward"]


def test_a_sequential_fuses_around_a_hook():
    layers = [layer for _ in range(3) for layer in (nn.Conv2d(3, 3, 1), nn.ReLU(), nn.Tanh())]
    models = pair(nn.Sequential(*layers))
    for model in models:
        model[5].register_forward_hook(lambda _, x, y: y * 2)
    assert_agree(*models, image())
    assert fused(models[1], image()) == ["relu tanh", "relu", "relu tanh"]


def test_what_the_code_reads_from_its_surroundings(monkeypatch):
    class Scaled(Net):
        factor = 1.0

    shift = 0.0

    def forward(m, x, options={"gain": 1.0}):  # noqa: B006
        y = m.conv(x) * SCALE * m.factor * m.config.gain * m.table["a"][0] * options["gain"] + shift
        return F.elu(y) if getattr(m, "extra", False) and "elu" in m.names else y

    config = types.SimpleNamespace(gain=1.0)
    fast = convfuse.optimize(Scaled(forward, config=config, table={"a": [1.0]}, names={"elu"}))

    def check():
        assert_close(fast(x := image()), forward(fast, x))
        assert fused(fast, x)[0].startswith("mul mul mul mul mul add")

    for change in (
        lambda: None,
        lambda: monkeypatch.setitem(globals(), "SCALE", 3.0),
        lambda: setattr(Scaled, "factor", 2.0),
        lambda: setattr(fast, "factor", -1.0),
        lambda: setattr(config, "gain", 0.5),
        lambda: fast.table["a"].insert(0, 4.0),
        lambda: forward.__defaults__[0].update(gain=2.0),
        lambda: setattr(fast, "extra", True),
        lambda: monkeypatch.setattr(F, "elu", torch.sin),
        lambda: fast.names.clear(),
    ):
        change()
        check()
    shift = 5.0
    check()


def test_a_class_patched_later(monkeypatch):
    stock, fast = pair(Block().eval())
    fast(image())
    monkeypatch.setattr(nn.ReLU, "forward", lambda self, x: x.abs())
    assert_agree(stock, fast, image())
    monkeypatch.setattr(Block, "forward", lambda self, x: self.conv1(x))
    assert_agree(stock, fast, image())


def test_an_attribute_that_changes_in_every_call_ends_the_tracing(monkeypatch):
    stock, fast = pair(Block().eval(), strict=True)
    traces, trace = [], fast.forward._trace
    monkeypatch.setattr(fast.forward, "_trace", lambda *args: traces.append(1) or trace(*args))
    for index in range(60):
        stock.scale = fast.scale = index / 60
        assert_close(fast(x := image()), stock(x))
    assert len(traces) < 40


def test_functional_call_and_shared_parameters():
    stock, fast = pair(Block().eval())
    fast(x := image())
    state = copy.deepcopy(Block().state_dict())
    assert_close(torch.func.functional_call(fast, state, x), torch.func.functional_call(stock, state, x))
    for model in (stock, fast):
        model.norm2.weight = model.norm1.weight
    assert_agree(stock, fast, x)
    for model in (stock, fast):
        model.norm2.weight = nn.Parameter(torch.ones(4))
    assert_agree(stock, fast, x)


def test_lazy_modules():
    fast = convfuse.optimize(nn.Sequential(nn.LazyConv2d(4, 3), nn.LazyBatchNorm2d(), nn.ReLU()).eval())
    first = fast(x := image())
    assert fused(fast, x) == ["batch_norm relu"]
    assert_close(first, convfuse.restore(fast)(x))
