"""What a region holds, what ends one, and what a caller can see of it."""

import copy
import gc
import inspect
import pickle
import weakref
from concurrent.futures import ThreadPoolExecutor

import convfuse
import pytest
import torch
import torch.nn.functional as F
from convfuse._launch import graphs, packing
from convfuse._region import lowering
from models import Net, assert_agree, assert_close, assert_same, aten_operators, image, is_traced, pair, parameter
from torch import nn

FREE = {"as_strided", "detach", "alias", "empty"}


@pytest.fixture(autouse=True)
def no_gradients():
    with torch.no_grad():
        yield


def counted(monkeypatch, owner, name):
    calls, function = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *args: calls.append(None) or function(*args))
    return calls


@pytest.fixture
def launches(monkeypatch):
    return counted(monkeypatch, graphs.GraphLaunch, "__call__")


@pytest.fixture
def lowerings(monkeypatch):
    return counted(monkeypatch, lowering, "lower")


def net(function):
    parts = {"other": nn.Conv2d(4, 4, 3, padding=1), "wide": nn.Conv2d(7, 2, 1), "linear": nn.Linear(4, 4)}
    parts |= {"layer": nn.LayerNorm(4), "group": nn.GroupNorm(2, 4), "norm": nn.BatchNorm2d(4), "rms": nn.RMSNorm(4)}
    return Net(function, gain=parameter(4), alpha=nn.Parameter(torch.rand(1, 4, 1, 1) + 0.5), **parts).eval()


def layer_norm_by_hand(m, x):
    y = m.conv(x)
    mean = y.mean(1, keepdim=True)
    variance = (y - mean).pow(2).mean(1, keepdim=True)
    return m.gain[:, None, None] * ((y - mean) / torch.sqrt(variance + 1e-2))


def convnext_block(m, x):
    y = m.conv(x)
    z = F.gelu(m.linear(m.layer(y.permute(0, 2, 3, 1))))
    size = torch.norm(z, p=2, dim=(1, 2), keepdim=True)
    z = torch.addcmul(z, m.gain, z * (size / (size.mean(dim=-1, keepdim=True) + 1e-6)))
    return y + z.permute(0, 3, 1, 2)


def snake(m, x):
    y = m.conv(x)
    flat = y.reshape(y.shape[0], y.shape[1], -1)
    alpha = m.alpha[..., 0]
    return m.other((flat + (alpha + 1e-9).reciprocal() * torch.sin(alpha * flat).pow(2)).reshape(y.shape))


def squeeze_and_excite(m, x):
    y = m.conv(x).relu()
    batch, channels, _, _ = y.size()
    gate = m.linear(F.adaptive_avg_pool2d(y, 1).view(batch, channels)).sigmoid()
    return m.other(y * gate.view(batch, channels, 1, 1).expand_as(y))


def gated(m, x):
    a, b = m.conv(x)[..., : x.shape[-1] - 2].chunk(2, dim=1)
    return torch.tanh(a) * torch.sigmoid(b)


def least_channel(m, x):
    values, _ = m.conv(x).min(1)
    return values.tanh()


def standardised_weights(m, x):
    weight = m.conv.weight
    return F.conv2d(x, F.batch_norm(weight.reshape(1, 4, -1), None, None, training=True).reshape_as(weight))


WHOLE = {
    **{f.__name__: f for f in (layer_norm_by_hand, convnext_block, snake, squeeze_and_excite, gated, least_channel)},
    "standardised weights": standardised_weights,
    "max by index": lambda m, x: torch.max(m.conv(x), dim=1, keepdim=True)[0],
    "min by name": lambda m, x: m.conv(x).min(dim=2).values.softmax(1),
    "two pools": lambda m, x: F.avg_pool2d(F.max_pool2d(m.conv(x), 3, 2, 1, ceil_mode=True), 2).relu_(),
    "two norms": lambda m, x: F.instance_norm(m.group(m.conv(x)).tanh()),
    "mean of all": lambda m, x: m.conv(x).mean(),
    "softmax of space": lambda m, x: (y := m.conv(x)).flatten(2).softmax(-1).view_as(y),
    "tokens": lambda m, x: m.rms(m.linear(m.conv(x).flatten(2).transpose(1, 2))),
    "in front": lambda m, x: m.conv(F.pad(F.silu(F.normalize(x, dim=1)), (2, 0, 1, 1), mode="reflect")),
    "channels last in front": lambda m, x: m.conv((x.movedim(1, -1) - m.gain[:3]).movedim(-1, 1)),
    "join": lambda m, x: m.wide(torch.cat([x, m.conv(x)], dim=1)),
    "upsampling": lambda m, x: F.pixel_shuffle(m.conv(F.interpolate(x, scale_factor=3.0)), 2),
    "glu": lambda m, x: F.glu(m.conv(x), dim=1),
    "classifier": lambda m, x: m.linear(torch.flatten(F.adaptive_max_pool2d(m.conv(x), 1), 1)).log_softmax(-1),
}


@pytest.mark.parametrize("name", WHOLE)
def test_one_native_call_does_it_all(name, launches):
    stock, fast = pair(net(WHOLE[name]), strict=True)
    for x in (image(), image().contiguous(memory_format=torch.channels_last)):
        result, expected = fast(x), stock(x)
        assert_close(result, expected)
        assert result.stride() == expected.stride()
    assert len(launches) == 2
    assert aten_operators(lambda: fast(x)) <= FREE
    assert all(row.fused and not row.left for row in convfuse.explain(fast, x).rows[:1])


@pytest.mark.parametrize(
    ("function", "left", "words"),
    [
        (lambda y: F.interpolate(y, 4, mode="bilinear", antialias=True), "interpolate", "kind of interpolation"),
        (lambda y: F.adaptive_max_pool2d(y, 4), "adaptive_max_pool2d", "differ in size"),
        (lambda y: torch.cat([y, y], 2), "cat", "another axis"),
        (lambda y: y * y.max(1, keepdim=True)[1].clamp(1, 1), "max", "indices"),
        (lambda y: y - y.mean(0), "mean", "the batch"),
        (lambda y: F.pad(y, (1, 1), value=2.0), "pad", "other than zero"),
        (lambda y: F.dropout(y, 0.5), "dropout", "random"),
        (lambda y: y.cumsum(1), "cumsum", "no fused form"),
    ],
)
def test_what_ends_a_region_is_explained_and_the_rest_is_fused(function, left, words):
    stock, fast = pair(net(lambda m, x: F.max_pool2d(m.other(function(m.conv(x))), 2)), strict=True)
    assert_agree(stock, fast, image())
    first, second = convfuse.explain(fast, image()).rows
    assert left in first.left and words in first.reason
    assert "max_pool" in second.fused


def test_a_large_pool_runs_on_its_own(launches):
    stock, fast = pair(nn.MaxPool2d(3, 1, 1))
    for shape, count in (((1, 2, 5, 5), 0), ((1, 8, 32, 32), 1)):
        assert_agree(stock, fast, image(*shape))
        assert len(launches) == count


def test_views_that_leave_are_views_of_one_another():
    def forward(m, x):
        y = m.conv(x.relu()).softmax(1)
        return y, y.chunk(2, 1), x[:, 1:], y.detach(), y.contiguous()

    x = image()
    y, (first, second), part, detached, same = convfuse.optimize(net(forward))(x)
    assert same is y and detached is not y
    assert first._base is y and second._base is y and part._base is x
    second.zero_()
    assert not detached[:, 2:].any() and detached[:, :2].all() and y._version == detached._version == 1


@pytest.mark.parametrize("momentum", [0.3, None])
def test_running_averages_move_once_in_each_use(momentum, launches):
    norm = nn.BatchNorm2d(4, momentum=momentum)
    stock, fast = pair(Net(lambda m, x: m.norm(m.norm(m.conv(x)).tanh()), norm=norm), strict=True)
    for _ in range(3):
        assert_agree(stock, fast, image())
    assert_same(fast.state_dict(), stock.state_dict())
    assert len(launches) == 3 and fast.norm.num_batches_tracked == 6


def test_a_running_average_that_is_read_after_its_update():
    stock, fast = pair(Net(lambda m, x, z: m.norm(m.conv(x)) + z[:, None, None], norm=nn.BatchNorm2d(4, momentum=0.9)))
    x = image()
    for pick in (lambda m: torch.ones(4), lambda m: m.norm.running_mean[:]):
        assert_close(fast(x, pick(fast)), stock(x, pick(stock)))


def test_layers_that_need_no_gradient_form_a_region_of_their_own(launches):
    stock, fast = pair(net(lambda m, x: m.other(F.max_pool2d(m.conv(x), 2)).softmax(1).square()))
    x = image()
    with torch.enable_grad():
        for frozen, count in (((), 1), (("conv",), 2), (("conv", "other"), 1)):
            launches.clear()
            for model in (stock, fast):
                for name in frozen:
                    getattr(model, name).requires_grad_(False)
            results = [model(x) for model in (fast, stock)]
            assert_same(*results)
            assert len(launches) == count
            if results[0].requires_grad:
                pairs = zip(results, (fast, stock), strict=True)
                assert_close(*[torch.autograd.grad(y.sum(), model.other.weight) for y, model in pairs])


def test_numbers_need_no_new_plan(lowerings):
    stock, fast = pair(net(lambda m, x, t, n: (m.conv(x * t).softmax(1) + n)[..., : n % 2 + 3]))
    for step in range(8):
        assert_agree(stock, fast, image(), step / 7, step)
    assert len(lowerings) == 2


def test_margins_that_are_counts():
    model = net(lambda m, x: m.conv(F.pad(x, (m.count, m.count + 1, 0, 0), "reflect"))[..., m.count :].softmax(1))
    model.register_buffer("count", torch.tensor(1))
    stock, fast = pair(model)
    for _ in range(3):
        assert_agree(stock, fast, image())
        assert convfuse.explain(fast, image()).rows[0].fused == ("pad", "slice", "softmax")
        stock.count += 1
        fast.count += 1


def test_sizes_that_keep_changing_are_seldom_lowered_and_keep_their_bits(lowerings):
    stock, fast = pair(net(WHOLE["glu"]))
    inputs = [image(1, 3, 2, width) for width in range(3, 53)]
    first = list(map(fast, inputs))
    assert_close(first, list(map(stock, inputs)))
    assert len(lowerings) == 34
    for _ in range(5):
        assert all(map(torch.equal, first, map(fast, inputs)))
    assert len(lowerings) == 34
    assert convfuse.explain(fast, inputs[-1]).rows[0].reason == "the sizes of its input keep changing"
    fast(image(1, 3, 2, 60))
    assert len(lowerings) == 35


def test_large_sizes_are_always_lowered(lowerings):
    _, fast = pair(net(WHOLE["glu"]))
    for width in range(3, 43):
        fast(image(1, 3, 2, width))
    count = len(lowerings)
    fast(image(1, 3, 400, 400))
    assert len(lowerings) == count + 1


def test_a_parameter_that_changes_its_layout_or_is_given_twice():
    stock, fast = pair(net(lambda m, x, z: m.other(m.conv(x.sin() + z).softmax(1))))
    x = image()
    assert_agree(stock, fast, x, image())
    for model in (stock, fast):
        model.other.weight.data = model.other.weight.data.transpose(0, 1)
    assert_agree(stock, fast, x, image())
    assert_close(fast(x, x[:]), stock(x, x))
    assert_close(fast(x, torch._neg_view(x)), stock(x, -x))


def test_values_die_when_the_models_own_would(monkeypatch):
    seen, alive = [], []
    cumsum, launch = torch.Tensor.cumsum, graphs.GraphLaunch.__call__

    def spy(self, values):
        alive.append([each() is not None for each in seen])
        outputs = launch(self, values)
        seen.extend(map(weakref.ref, outputs))
        return outputs

    def forward(m, x):
        y = m.conv(x).softmax(1)
        for _ in range(2):
            y = m.other(y.cumsum(2)).softmax(1)
        return m.other(cumsum(y, 1)).softmax(1)

    monkeypatch.setattr(graphs.GraphLaunch, "__call__", spy)
    gc.disable()
    try:
        convfuse.optimize(net(forward))(image())
        assert len(alive) == 4 and not any(map(any, alive)) and not any(each() is not None for each in seen)
    finally:
        gc.enable()


def test_an_optimized_model_can_be_collected():
    model = convfuse.optimize(net(convnext_block), frozen=True)
    for _ in range(3):
        model(image())
    gone = weakref.ref(model)
    del model
    gc.collect()
    assert gone() is None


def test_hooks_that_compute_weights_do_not_end_a_region(launches):
    def build():
        torch.manual_seed(0)
        with pytest.warns(FutureWarning):
            convs = [nn.utils.weight_norm(nn.Conv1d(3, 3, 3)) for _ in range(2)]
        return nn.Sequential(nn.ELU(), convs[0], nn.AvgPool1d(2), convs[1], nn.Softmax(1))

    assert_agree(build(), convfuse.optimize(build()), image(2, 3, 20))
    assert len(launches) == 1


def test_threads_and_copies():
    layers = nn.Conv2d(3, 4, 3), nn.MaxPool2d(2), nn.Conv2d(4, 4, 1), nn.Softmax(1)
    stock, fast = pair(nn.Sequential(*layers).requires_grad_(False), frozen=True)
    inputs = [image(1, 3, 6, 6 + index % 3) for index in range(24)]
    with ThreadPoolExecutor(4) as pool:
        assert_close(list(pool.map(fast, inputs)), list(map(stock, inputs)))
    for twin in (copy.deepcopy(fast), pickle.loads(pickle.dumps(fast))):
        assert_agree(stock, twin, inputs[0])


def test_keywords_are_filtered_by_a_signature():
    def forward(m, x):
        names = set(inspect.signature(m.forward_with).parameters.keys())
        return m.forward_with(x, **{key: value for key, value in {"scale": 2, "other": 3}.items() if key in names})

    class Model(Net):
        def forward_with(self, x, scale=1):
            return self.conv(x) * scale

    stock, fast = pair(Model(forward))
    assert_agree(stock, fast, image())
    assert is_traced(fast)


WRITES = {
    "in place": lambda conv: conv.weight.mul_(-1),
    "all through data": lambda conv: conv.weight.data.mul_(-1),
    "one filter": lambda conv: conv.weight.data[5].add_(1),
    "one input channel": lambda conv: conv.weight.data[:, 21].add_(1),
    "other data": lambda conv: setattr(conv.weight, "data", -conv.weight.data),
    "another parameter": lambda conv: setattr(conv, "weight", nn.Parameter(-conv.weight)),
}


@pytest.mark.parametrize("channels", [32, 320])
def test_frozen_weights_are_packed_once_and_follow_changes(channels, monkeypatch):
    packings = counted(monkeypatch, packing, "pack")
    layers = nn.Conv2d(channels, channels, 3), nn.MaxPool2d(2), nn.Conv2d(channels, channels, 1)
    (stock, fast), x = pair(nn.Sequential(*layers), frozen=True), image(1, channels, 10, 10)
    for write in WRITES.values():
        for index in (0, 2):
            fast(x), fast(x)
            count = len(packings)
            fast(x)
            assert len(packings) == count > 0
            write(stock[index]), write(fast[index])
            assert_close(fast(x), stock(x))
            assert len(packings) <= count + 1
    copies = [weakref.ref(each.memory) for each in packing._entries[id(fast[0].weight)].formats.values()]
    fast(x)
    fast[0].weight = nn.Parameter(fast[0].weight.clone())
    assert copies and all(each() is None for each in copies)


def test_a_write_to_one_element_of_a_small_weight_shows_at_once_among_large_ones():
    layers = nn.Conv2d(8, 24, 3), nn.MaxPool2d(2), nn.Conv2d(24, 640, 1), nn.Conv2d(640, 640, 1)
    (stock, fast), x = pair(nn.Sequential(*layers), frozen=True), image(1, 8, 10, 10)
    for index in (0, 2):
        for place in range(5, stock[index].weight.numel(), 701):
            fast(x)
            for model in (stock, fast):
                model[index].weight.data.view(-1)[place] += 3
            assert_close(fast(x), stock(x))
