"""A region with gradients is one node of the autograd graph, and nothing but its speed shows that."""

import copy
import runpy
import weakref

import convfuse
import programs
import pytest
import torch
import torch.nn.functional as F
from convfuse._autograd import copies
from convfuse._region.training import inputs
from models import Block, Net, assert_close, assert_same, aten_operators, image, pair, parameter
from torch import nn
from torch.utils.checkpoint import checkpoint


def nodes(result):
    """The names of the nodes behind a result, without the leaves."""
    seen, pending = {}, [result.grad_fn]
    while pending:
        if (node := pending.pop()) is not None and node not in seen and not hasattr(node, "variable"):
            seen[node] = node.name()
            pending += [edge[0] for edge in node.next_functions]
    return list(seen.values())


def regions(result):
    return nodes(result).count("_RegionBackward")


def net(function):
    parts = {"other": nn.Conv2d(4, 4, 3, padding=1), "norm": nn.BatchNorm2d(4), "linear": nn.Linear(4, 4)}
    return Net(function, gain=parameter(4, 1, 1), **parts)


def flat(tensors):
    """One scale for all: the gradient of a bias in front of a normalisation is nothing but rounding error."""
    return torch.cat([each.flatten().float() for each in tensors if each is not None])


def step(model, x, order=1):
    torch.manual_seed(2)
    leaves = [x, *(each for each in model.parameters() if each.requires_grad)]
    result = model(x)
    loss = (result * torch.randn(result.shape)).sum()
    found = torch.autograd.grad(loss, leaves, allow_unused=True, create_graph=order == 2)
    if order == 2:
        found = torch.autograd.grad(flat(found).square().sum(), leaves, materialize_grads=True)
    return result, [each is None for each in found], [flat(found), *model.buffers(), torch.rand(3)]


def assert_trains_alike(stock, fast, x=None, order=1):
    """Returns our result."""
    x = (image() if x is None else x).requires_grad_()
    (expected, *theirs), (result, *ours) = (step(model, x, order) for model in (stock, fast))
    assert_same(result, expected)
    assert ours[0] == theirs[0]
    assert_close(ours[1], theirs[1], 1e-3)
    return result


def check_program(seed):
    """Returns whether a region had a gradient."""
    program = programs.generate(seed)
    if program.raises:
        return False
    exact, fast = copy.deepcopy(program.model).double(), convfuse.optimize(copy.deepcopy(program.model))
    exec(program.source.replace(".float()", ".double()"), scope := dict(exact.function.__globals__))
    exact.function = scope["forward"]

    def outcome(model, dtype):
        leaves = [program.input.to(dtype, copy=True), *model.parameters()]
        for index, leaf in enumerate(leaves):
            leaf.requires_grad_((seed + 7 * index) % 5 != 0)
        leaves = [leaf for leaf in leaves if leaf.requires_grad]
        results = model(leaves[0] * 1 if seed % 5 else program.input.to(dtype, copy=True), 0.5)
        facts, tracked = [x.requires_grad for x in results], [x for x in results if x.requires_grad]
        if not tracked:
            return facts, [], 0
        random = torch.Generator().manual_seed(seed)
        upstream = [torch.randn(x.shape, generator=random).to(dtype) for x in tracked]
        found = torch.autograd.grad(tracked, leaves, upstream, allow_unused=True, create_graph=seed % 4 == 3)
        facts += [each is None for each in found]
        values = [*results, flat(found)]
        if values[-1].requires_grad:
            values.append(flat(torch.autograd.grad(values[-1].sin().sum(), leaves, materialize_grads=True)))
        return facts, [*values, *model.buffers()], sum(map(regions, tracked))

    try:
        facts, expected, _ = outcome(exact, torch.float64)
    except RuntimeError:  # it overwrites what its backward pass needs
        return False
    try:
        ours, results, count = outcome(fast, torch.float32)
        assert ours == facts
        for result, wanted in zip(results, expected, strict=False):
            scale = 1 + wanted.nan_to_num(0, 0, 0).abs().max().item()
            torch.testing.assert_close(result.double(), wanted.double(), rtol=0, atol=1e-3 * scale, equal_nan=True)
    except BaseException as error:
        raise AssertionError(
            f"seed {seed}, {program.input.shape} {program.input.stride()}:\n{program.source}"
        ) from error
    return count > 0


def test_generated_programs():
    assert sum(map(check_program, [*range(1000, 1160), 5291])) > 60


def drop_path(y):
    mask = y.new_empty((y.shape[0],) + (1,) * (y.ndim - 1)).bernoulli_(0.6)
    mask.div_(0.6)
    return y * mask


def stochastic_depth(y):
    noise = torch.empty([y.shape[0]] + [1] * (y.ndim - 1), dtype=y.dtype, device=y.device)
    return y * noise.bernoulli_(0.7).div_(0.7)


BETWEEN = {
    "nothing": lambda y: y,
    "drop path": drop_path,
    "stochastic depth": stochastic_depth,
    "dropout": lambda y: F.dropout(y, 0.3),
    "dropout in place": lambda y: F.dropout(y * 2, 0.3, inplace=True),
    "channel dropout": lambda y: F.dropout2d(y, 0.3),
    "noise": lambda y: y + torch.randn_like(y) * torch.rand(y.shape[-1]),
    "clamp at its bound": lambda y: (y - y * 1).clamp(min=0) + y,
    "maximum of equals": lambda y: torch.max(y * 1, y.abs()),
    "hardtanh at its bound": lambda y: F.hardtanh(y - y * 1, 0, 6) + y,
    "one of two results": lambda y: y + torch.var_mean(y, 1, keepdim=True)[1],
    "norm of zeros": lambda y: y + y.relu().norm(2, 1, True),
}


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("name", BETWEEN)
def test_a_network_is_one_node_and_draws_the_stock_models_numbers(name, order):
    between = BETWEEN[name]

    def forward(m, x):
        y = F.silu(m.norm(m.conv(x)))
        y = y + between(m.other(y).tanh())
        return m.linear(between(F.max_pool2d(y, 2)).mean((2, 3)))

    if order == 2 and name == "norm of zeros":
        between = BETWEEN["nothing"]  # PyTorch's own second derivative is NaN there
    stock, fast = pair(net(forward), strict=True)
    for x in (image(5, 3, 6, 7), image(5, 3, 6, 7).contiguous(memory_format=torch.channels_last)):
        assert nodes(assert_trains_alike(stock, fast, x, order)) == ["_RegionBackward"]


def test_a_step_leaves_pytorch_no_arithmetic_and_no_gradient_to_copy():
    fast, x = convfuse.optimize(Block().to(memory_format=torch.channels_last)), image()
    upstream = torch.ones_like(fast(x))
    seen = aten_operators(lambda: fast(x).backward(upstream))
    assert not [name for name in seen if any(word in name for word in ("conv", "norm", "threshold", "sum", "clone"))]
    assert "new_empty_strided" not in seen
    assert all(each.grad.stride() == each.stride() for each in fast.parameters())


@pytest.mark.parametrize(
    "function",
    [
        lambda m, x: m.other(m.conv(x[..., 1:]) * m.conv(x[..., :-1])),
        lambda m, x: m.other(m.conv(x).sin() + x[:, :1].expand(-1, 4, -1, -1) * x.mean(1, True)),
        lambda m, x: m.other(m.other(m.conv(x.transpose(2, 3))) * m.gain + m.gain[1]).permute(0, 2, 3, 1)[:, 1:],
        lambda m, x: m.other((y := m.conv(x)) * y.detach()).tanh(),
        lambda m, x: m.other(m.conv(x).detach().sin()).softmax(1) + x[:, 1:2],
        lambda m, x: m.other(m.conv(x).clamp(0, 0.1)).clamp(0, 0.01).max(1)[0],
        lambda m, x: m.other(torch.cat(m.conv(x).chunk(2, 1)[::-1], 1)).sin(),
    ],
)
@pytest.mark.parametrize(
    "given", [image, lambda: image(2, 6, 6, 9)[:, ::2, :, 1:8], lambda: image(6, 7).expand(2, 3, 6, 7)]
)
def test_views_of_inputs_and_stopped_gradients(function, given):
    result = assert_trains_alike(*pair(net(function)), x := given())
    assert regions(result) or 0 in x.stride()


def test_a_result_that_another_depends_on_gets_its_whole_gradient():
    def forward(m, x):
        features = m.norm(m.conv(x)).relu()
        return features, m.other(features).softmax(1), features > 0

    found, x = [], image()
    for model in pair(net(forward)):
        features, scores, mask = model(x)
        features.retain_grad()
        features.register_hook(lambda gradient: gradient * 2)
        (direct,) = torch.autograd.grad(scores[:, 0].sum(), features, retain_graph=True)
        (scores[:, 1].sum() + features.sum()).backward()
        found.append([direct, features.grad, model.conv.weight.grad, mask.float()])
    assert_close(found[1], found[0], 1e-3)
    assert regions(scores) == 2


def test_each_head_has_a_backward_pass_of_its_own():
    found, x, z = [], image(), image(2, 4, 5, 5)
    for model in pair(net(lambda m, x, z: (m.norm(m.conv(x)).tanh(), m.other(z).softmax(1) * m.gain))):
        first, second = model(x, z)
        first.square().sum().backward()
        assert model.other.weight.grad is None
        with torch.no_grad():
            model.conv.weight.neg_()
        second.square().sum().backward()
        found.append(flat(each.grad for each in model.parameters()))
    assert_close(found[1], found[0], 1e-3)


@pytest.mark.parametrize(
    "function",
    [
        lambda m, x: m.other(m.conv(x.clone()).sin()).relu().clone(),
        lambda m, x: m.other(F.conv2d(x, m.conv.weight[..., :2], padding="same").sin()),
        lambda m, x: m.other(m.conv(x.relu()).sin()) + x[:, :1],
    ],
)
@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.filterwarnings("ignore:Using padding='same'")
def test_a_large_tensor_that_pytorch_does_not_hold_may_be_overwritten(function, order, monkeypatch):
    monkeypatch.setattr(copies, "SMALL", 0)

    def overwriting(model):
        def forward(m, x):
            result = m.inner(given := x * 1)
            given.detach().neg_()
            return result.mul_(2)

        model.register_forward_hook(lambda *_: None)
        return Net(forward, inner=model, conv=None)

    assert regions(assert_trains_alike(*map(overwriting, pair(net(function))), order=order)) == 1


def test_large_weights_that_are_overwritten_before_a_second_derivative_warn_once(monkeypatch):
    monkeypatch.setattr(copies, "SMALL", 0)
    monkeypatch.setattr(inputs, "_FEW_PARAMETERS", 0)

    def penalty(model):
        result = model(x)
        model.conv.weight.data.neg_()
        (first,) = torch.autograd.grad(result.sum(), x, create_graph=True)
        found = torch.autograd.grad(first.square().sum(), [x, model.other.weight])
        model.conv.weight.data.neg_()
        return found

    (stock, fast), x = pair(net(lambda m, x: m.other(m.conv(x).tanh()).sin())), image().requires_grad_()
    with pytest.warns(RuntimeWarning, match="overwritten through .data"):
        penalty(fast)
    assert_close(penalty(fast), penalty(stock), 1e-3)


def test_saved_tensors_come_back_with_other_strides_and_are_freed():
    packed = []

    def pack(tensor):
        stored = tensor.detach().double().transpose(0, -1).contiguous()
        packed.append(weakref.ref(stored))
        return stored

    (stock, fast), x = pair(Block()), image().requires_grad_()
    with torch.autograd.graph.saved_tensors_hooks(pack, lambda stored: stored.float().transpose(0, -1)):
        result = assert_trains_alike(stock, fast, x)
    assert regions(result) == 1 and packed and not any(each() is not None for each in packed)


@pytest.mark.parametrize("reentrant", [False, True])
def test_a_checkpoint_moves_running_averages_as_in_pytorch(reentrant):
    states, x = [], image().requires_grad_()
    for model in pair(nn.Sequential(Block(), nn.Dropout(0.2), nn.Conv2d(4, 4, 1), nn.BatchNorm2d(4), nn.Tanh())):
        torch.manual_seed(1)
        checkpoint(model, x, use_reentrant=reentrant).square().sum().backward()
        states.append([flat(each.grad for each in model.parameters()), *model.buffers()])
    assert_close(states[1], states[0], 1e-3)


def test_anomaly_mode_finds_a_nan():
    fast = convfuse.optimize(net(lambda m, x: m.other(m.conv(x) * 0).mul(0).sqrt()))
    with pytest.warns(UserWarning), torch.autograd.detect_anomaly(), pytest.raises(RuntimeError, match="nan values"):
        fast(image()).sum().backward()


@pytest.mark.parametrize("frozen", [False, True])
def test_accumulated_gradients_and_a_fused_optimizer(frozen):
    models = pair(nn.Sequential(nn.Conv2d(3, 3, 1).requires_grad_(False), nn.ELU(), Block(), nn.SiLU()), frozen=frozen)
    for model in models:
        torch.manual_seed(4)
        optimizer = torch.optim.SGD(model.parameters(), lr=0.05, momentum=0.9, fused=True)
        for count in range(6):
            model.train()(image()).square().mean().backward()
            if count % 2:
                optimizer.step()
                optimizer.zero_grad(set_to_none=count == 1)
            with torch.no_grad():
                model.last = model.eval()(image())
    assert_close(*[[model.last, model.state_dict()] for model in models[::-1]], 1e-3)


def test_explain_shows_the_backward_pass():
    rows = convfuse.explain(net(lambda m, x: m.other(m.norm(m.conv(x)).relu().cumsum(1)).relu()), image()).rows
    assert rows[0].backward.startswith("fused") and "weight gradient" in rows[0].backward
    assert "weight gradient" in rows[1].backward and rows[1].backward.endswith("in PyTorch: relu")
    with torch.no_grad():
        assert not convfuse.explain(Block(), image()).rows[0].backward


def test_explain_leaves_the_backward_pass_as_it_was():
    models = pair(net(lambda m, x: m.other(m.norm(m.conv(x)).sin()) * m.gain).eval())
    for model in models:
        model.gain.requires_grad_(False)
    convfuse.explain(models[1], image().requires_grad_())
    assert regions(assert_trains_alike(*models)) == 1


def test_the_example_learns_as_the_stock_model_does(root):
    losses = runpy.run_path(str(root / "examples" / "train_unet.py"))["losses"]
    stock, ours = (list(losses(stock=stock, steps=20, batch=4, size=16, width=4)) for stock in (True, False))
    assert ours == pytest.approx(stock, rel=2e-3)
    assert ours[-1] < 0.9 * ours[0]
