"""`torch.compile` and `torch.export`. Inductor takes seconds for each graph, so most tests stop just before it."""

import copy

import convfuse
import pytest
import torch
import torch.nn.functional as F
from convfuse import _compile
from convfuse._compile import programs, running
from convfuse._run import operators
from convfuse._run.site import Site
from convfuse._settings import Settings
from convfuse._vocabulary import steps
from models import Block, Net, assert_agree, assert_close, aten_operators, convolves_in_pytorch, image, pair, parameter
from test_spellings import REGION_CHAINS, SITE_CHAINS, chain_model
from torch import nn
from torch.utils.checkpoint import checkpoint


@pytest.fixture(autouse=True)
def _fresh_compiler():
    torch.compiler.reset()


class Backend:
    """Ours, with the graphs kept and run as they are, or by way of AOTAutograd."""

    def __init__(self, aot=False, **settings):
        self.graphs, self.aot, self.settings = [], aot, Settings(**settings)

    def __call__(self, module, inputs):
        _compile.fuse(module, self.settings)
        self.graphs.append(module)
        return torch._dynamo.lookup_backend("aot_eager")(module, inputs) if self.aot else module

    def fused(self):
        graphs = [part.graph for part in self.graphs[-1].modules() if isinstance(part, torch.fx.GraphModule)]
        sites = []
        for node in [node for graph in graphs for node in graph.nodes]:
            if node.target is torch.ops.convfuse.fused.default:
                sites.append(operators.decode(node.args[4]))
            elif node.target is running.REGION:
                sites += [x.target for x in programs.read(node.args[2]).graph.nodes if isinstance(x.target, Site)]
        return [" ".join(steps.labels(site.steps)) for site in sites]

    def outline(self):
        """The names of what the last graph still calls."""
        names = [
            getattr(node.target, "__name__", node.target) for node in self.graphs[-1].graph.nodes if "call" in node.op
        ]
        return " ".join(name.removesuffix(".default") for name in names if name not in ("getitem", "item"))


@pytest.mark.parametrize(("function", "expected"), SITE_CHAINS)
def test_the_back_end_fuses_what_optimize_fuses(function, expected):
    model, backend = chain_model(function), Backend()
    assert_agree(model, torch.compile(model, backend=backend, fullgraph=True), image())
    whole_batch = model(image()).shape in ((), (4,))
    assert backend.fused() == [expected.rpartition(" ")[0] if whole_batch else expected]


@pytest.mark.parametrize(("function", "expected"), REGION_CHAINS)
def test_what_no_site_holds_is_one_region_without_gradients(function, expected):
    model, backend = chain_model(function), Backend()
    compiled = torch.compile(model, backend=backend, fullgraph=True)
    assert_agree(model, compiled, image())
    with torch.no_grad():
        assert_agree(model, compiled, image())
    assert backend.outline() == ("fused dropout relu" if "dropout" in expected else "region")


@pytest.mark.parametrize("optimized", [False, True])
def test_dynamic_shapes_take_one_graph(optimized):
    layers = (nn.ZeroPad2d((1, 0, 0, 1)), nn.Conv2d(4, 4, 3, stride=2), nn.InstanceNorm2d(4), nn.LeakyReLU(0.2))
    stock, fast = pair(nn.Sequential(Block(), *layers, nn.ConvTranspose2d(4, 4, 2, 2), nn.GroupNorm(2, 4)).eval())
    backend = Backend(aot=True)
    compiled = torch.compile(fast if optimized else stock, backend=backend, fullgraph=True, dynamic=True)
    with torch.no_grad():
        assert_agree(stock, compiled, image(2, 3, 9, 11))
        with torch.compiler.set_stance("fail_on_recompile"):
            for shape in ((5, 3, 14, 8), (7, 3, 10, 10)):
                assert_agree(stock, compiled, image(*shape))
        stock[0].scale = fast[0].scale = 3.0
        assert_agree(stock, compiled, image(2, 3, 9, 11))
    assert backend.fused()[2:] == ["batch_norm mul add relu", "instance_norm leaky_relu", "group_norm"]


def mobile(m, x):
    y = F.max_pool2d(m.norm(m.conv(x)).relu_(), 2)
    y = torch.cat([y * m.gate(y.mean((2, 3), keepdim=True)).sigmoid(), y], 1)
    return m.last(F.interpolate(y, scale_factor=2))[..., 1:].softmax(1).max(1)[0].flatten(1)


def mobile_net(function=mobile):
    return Net(function, norm=nn.BatchNorm2d(4), gate=nn.Conv2d(4, 4, 1), last=nn.Conv2d(8, 3, 3))


@pytest.mark.parametrize(("dynamic", "training"), [(False, False), (True, True)])
@torch.no_grad()
def test_without_gradients_a_network_is_one_operator(dynamic, training):
    stock, backend = mobile_net().train(training), Backend(aot=True, frozen=True)
    compiled = torch.compile(ours := copy.deepcopy(stock), backend=backend, fullgraph=True, dynamic=dynamic)
    assert_agree(stock, compiled, image(2, 3, 9, 11))
    with torch.compiler.set_stance("fail_on_recompile"):
        assert_agree(stock, compiled, x := image(5, 3, 14, 8) if dynamic else image(2, 3, 9, 11))
    torch.testing.assert_close(ours.state_dict(), stock.state_dict())
    assert backend.outline() == "region" + " copy_" * 3 * training
    assert not aten_operators(lambda: compiled(x)) & {"convolution", "max_pool2d", "cat", "softmax", "batch_norm"}


@pytest.mark.parametrize(
    ("function", "outline"),
    [
        (lambda m, x: m.gate(m.conv(x.relu_())), "relu_ region"),
        (lambda m, x: m.gate(m.conv(x)).chunk(2, 1), "region chunk"),
        (lambda m, x: (y := m.gate(m.conv(x)), y.transpose(2, 3), x[0]), "region transpose"),
        (lambda m, x: x.add_(m.gate(m.conv(x))[:, :3]), "region add_"),
        (lambda m, x: m.gate(F.dropout(F.avg_pool2d(m.conv(x), 2))), "region dropout fused"),
        (lambda m, x: m.gate(m.conv(x)).max(1), "region max"),
        (lambda m, x: m.gate(m.conv(x)).permute(0, 2, 3, 1), "region"),
        (lambda m, x: m.gate(m.conv(x)).unsqueeze_(0), "fused fused unsqueeze_"),
        (lambda m, x: m.gate(m.conv(x)).double(), "region double"),
    ],
)
@torch.no_grad()
def test_what_an_operator_may_not_do_stays_outside(function, outline):
    model, backend = mobile_net(function), Backend(aot=True)
    assert_agree(model, torch.compile(model, backend=backend, fullgraph=True), image())
    assert backend.outline() == outline


@torch.no_grad()
def test_a_graph_of_regions_alone_needs_no_inductor(monkeypatch):
    monkeypatch.setattr("convfuse._internals.compile_with_inductor", None)
    stock, fast = pair(mobile_net())
    assert_agree(stock, torch.compile(fast, backend="convfuse", fullgraph=True), image())
    torch.testing.assert_close(fast.state_dict(), stock.state_dict())


def test_only_what_needs_no_gradient_joins_a_region():
    model, backend = mobile_net().eval().requires_grad_(False), Backend(aot=True)
    weight, x = model.last.weight.requires_grad_(), image()
    results = [m(x).square().sum() for m in (torch.compile(model, backend=backend, fullgraph=True), model)]
    assert_close(*(torch.autograd.grad(result, weight) for result in results))
    assert backend.outline() == "region fused softmax max flatten"


def test_gradients_through_a_compiled_graph():
    def forward(m, x):
        return checkpoint(m.second, F.gelu(m.conv(x) * m.gain), use_reentrant=False)

    model = Net(forward, gain=parameter(4, 1, 1), second=nn.Sequential(nn.Conv2d(4, 2, 3, stride=2), nn.ReLU()))
    backend, x = Backend(aot=True), image().requires_grad_()
    results = [m(x).square().sum() for m in (torch.compile(model, backend=backend, fullgraph=True), model)]
    assert_close(*(torch.autograd.grad(result, [x, *model.parameters()]) for result in results))
    assert backend.fused() == ["mul gelu", "relu"]


def test_float64_is_left_to_pytorch_or_refused():
    model, backend, x = nn.Sequential(nn.Conv2d(3, 4, 3), nn.ReLU()).double(), Backend(), image().double()
    assert torch.equal(torch.compile(model, backend=backend)(x), model(x))
    assert backend.fused() == []
    with pytest.raises(RuntimeError, match="strict"):
        torch.compile(model, backend=Backend(strict=True))(x)


def test_an_optimized_model_compiles_with_another_back_end_and_keeps_its_kernels():
    stock, fast = pair(Block().eval())
    compiled = torch.compile(fast, backend="aot_eager", fullgraph=True)
    assert_agree(stock, compiled, x := image())
    assert not convolves_in_pytorch(lambda: compiled(x))


def test_many_optimized_models_compile():
    for index in range(10):  # past Dynamo's limit for one code object
        kind = type("Model", (nn.Sequential,), {})
        stock, fast = pair(kind(nn.Conv2d(3, 1 + index, 1)))
        assert_agree(stock, torch.compile(fast, backend="eager", fullgraph=True), image())


def test_graph_breaks_of_the_models_own():
    def forward(m, x):
        for block in m.blocks:
            x = block(x)[:, :3] if x.sum() > -1e9 else x
        return x

    stock, fast = pair(Net(forward, blocks=nn.ModuleList([Block(), Block()])).eval())
    compiled = torch.compile(fast, backend=Backend())
    assert_agree(stock, compiled, x := image())
    assert not convolves_in_pytorch(lambda: compiled(x))


def test_functional_has_no_graph_break():
    def function(x, weight, skip):
        return convfuse.functional.conv2d(x, weight, padding="same", epilogue=[("add", skip), ("min", 0), "gelu"])

    backend, inputs = Backend(), (image(), image(4, 3, 3, 3), image(2, 4, 6, 7))
    assert_agree(function, torch.compile(function, backend=backend, fullgraph=True), *inputs)
    assert backend.fused() == ["add min gelu"]


def test_nor_with_steps_on_both_sides():
    def function(x, weight, skip):
        before = [("cat", [skip, ...], 1), ("add", ["sin"])]
        return convfuse.functional.conv2d(x, weight, prologue=before, epilogue=[("avg_pool2d", 2, {"stride": 1})])

    backend, inputs = Backend(), (image(), image(4, 5, 3, 3), image(2, 2, 6, 7))
    assert_agree(function, torch.compile(function, backend=backend, fullgraph=True), *inputs)
    assert backend.outline() == "region"


@pytest.mark.parametrize("strict", [False, True])
def test_export_gives_pytorchs_operators(strict):
    stock, fast = pair(Block().eval())
    fast(x := image())
    program = torch.export.export(fast, (x,), dynamic_shapes={"x": {0: torch.export.Dim.DYNAMIC}}, strict=strict)
    assert not [node for node in program.graph.nodes if "convfuse" in str(node.target)]
    assert list(program.state_dict) == list(torch.export.export(stock, (x,), strict=strict).state_dict)
    assert_agree(stock, program.module(), image(3, 3, 6, 7))


@torch.no_grad()
def test_the_registered_back_end_hands_the_rest_to_inductor():
    model = Net(lambda m, x: F.max_pool2d(m.norm(m.conv(x)).relu(), 2).atan() + 1, norm=nn.BatchNorm2d(4))
    ours = copy.deepcopy(model)
    compiled = torch.compile(ours, backend="convfuse", fullgraph=True, dynamic=True, options={"direct_only": True})
    for x in (image(), image(4, 3, 9, 5)):
        assert_agree(model, compiled, x)
    torch.testing.assert_close(ours.state_dict(), model.state_dict())
    assert not aten_operators(lambda: compiled(x)) & {"convolution", "max_pool2d", "relu", "atan"}
