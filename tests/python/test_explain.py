"""What `explain` and `optimize` tell someone who is new to convfuse."""

import copy
import inspect

import convfuse
import pytest
import torch
from models import Block, Net, assert_close, convolves_in_pytorch, image
from torch import nn


class Pipeline:
    def __init__(self):
        self.text, self.vae, self.extras = nn.Linear(2, 2), Block().eval(), {"up": [nn.Conv2d(4, 2, 1)]}
        self.itself, self.vocabulary = self, dict.fromkeys(range(1000))

    @property
    def costly(self):
        raise AssertionError("a property ran")

    def __call__(self, x):
        return self.extras["up"][0](self.vae(x))


@pytest.mark.parametrize(
    ("call", "ending"),
    [
        (
            lambda: convfuse.optimize(Pipeline()),
            "convfuse.optimize(model.vae); convfuse.optimize(model.extras['up'][0])",
        ),
        (lambda: convfuse.restore([Block()]), "changed in place: convfuse.restore(model[0])"),
        (lambda: convfuse.optimize({"head": nn.Linear(2, 2)}), "None of its modules has a convolution: model['head']"),
        (lambda: convfuse.optimize(Block().forward), "on the Block itself, which covers its methods"),
        (lambda: convfuse.optimize(3), "must be a torch.nn.Module"),
    ],
)
def test_what_is_no_module_is_told_what_to_call(call, ending):
    with pytest.raises(TypeError) as error:
        call()
    assert str(error.value).endswith(ending)


class Codec(nn.Module):
    def __init__(self):
        super().__init__()
        self.before, self.decoder = nn.Conv2d(2, 3, 1), Block()

    def decode(self, z, timed=1):
        return self.decoder(self.before(z).relu()) * timed


@torch.no_grad()
def test_a_method_is_explained_and_runs_on_our_kernels():
    codec, z = Codec().eval(), image(1, 2, 6, 7)
    expected, rows = codec.decode(z), convfuse.explain(codec.decode, z, timed=2).rows
    assert [row.name for row in rows] == ["before", "decoder.conv1", "decoder.shortcut.0", "decoder.conv2"]
    assert (rows[0].left, rows[0].line) == (("whatever follows",), inspect.getsourcelines(Codec.decode)[1])
    assert "Codec.decode is no module's forward pass" in rows[0].reason and not rows[1].left
    assert convolves_in_pytorch(lambda: codec.decode(z))
    assert_close(convfuse.optimize(codec).decode(z), expected)
    assert not convolves_in_pytorch(lambda: codec.decode(z))


def test_a_pipeline_and_a_function_are_explained_and_left_as_they_were():
    pipeline = Pipeline()
    for subject, prefix in ((pipeline, ""), (lambda x: pipeline(x), "pipeline.")):
        rows = convfuse.explain(subject, image()).rows
        assert (rows[0].name, rows[-1].name) == (f"{prefix}vae.conv1", f"{prefix}extras['up'][0]")
        assert all(row.kernel != "pytorch" for row in rows) and "forward" not in vars(pipeline.vae)
    with pytest.raises(TypeError, match=r"model is a str, but must be a torch\.nn\.Module or a callable"):
        convfuse.explain("resnet")


def unfusable(m, x):
    for layer in m.layers:
        x = layer(x).relu()
        x = x.cumsum(1)
    return m.conv(x)


def branching(m, x):
    y = m.conv(x)
    return y.relu() if y.sum() > 0 else y


@torch.no_grad()
def test_the_summary_names_the_line_that_ended_a_fusion():
    model = Net(unfusable, layers=nn.ModuleList(nn.Conv2d(3, 3, 1) for _ in range(3)))
    explanation, line = convfuse.explain(model, image()), inspect.getsourcelines(unfusable)[1] + 3
    assert [(row.file, row.line) for row in explanation.rows] == [(__file__, line)] * 3 + [(None, None)]
    counts, reason, place = explanation.summary.splitlines()
    assert counts.endswith("1 fully fused, 3 next to an operation in PyTorch, 0 in PyTorch.")
    assert reason.startswith("- 3 of them: convfuse has no fused form of it. It costs one more pass")
    assert place == f"    {__file__}:{line}: cumsum, at layers.0 and 2 more"
    assert explanation.summary in str(explanation)


def test_a_short_table_has_the_line_and_the_advice_itself():
    text = str(convfuse.explain(Net(branching), image()))
    assert f"{__file__}:{inspect.getsourcelines(branching)[1] + 2}" in text and "torch.where" in text


@pytest.mark.parametrize("gradients", [False, True])
def test_times_come_on_request_and_change_nothing(monkeypatch, gradients):
    monkeypatch.setattr("convfuse._explain.timing._ROUNDS", (2, 2))
    model = convfuse.optimize(nn.Sequential(nn.ReLU(True), Block(), nn.MaxPool2d(2), nn.Dropout()), frozen=True)
    x, forward = image(), model.forward
    before = copy.deepcopy((x, model.state_dict(), torch.get_rng_state()))
    with torch.set_grad_enabled(gradients):
        plain = convfuse.explain(model, x)
    timed = plain.timed()
    assert plain.seconds is None and plain.rows[0].seconds is None and timed.rows == plain.rows
    assert all(each.seconds > 0 and each.pytorch_seconds > 0 for each in (timed, *timed.rows))
    assert "a speed-up of" in str(timed) and "The longest: 1." in timed.summary
    torch.testing.assert_close((x, model.state_dict(), torch.get_rng_state()), before, rtol=0, atol=0)
    assert model.forward is forward


def test_the_whole_call_is_timed_against_the_stock_model(monkeypatch):
    stock = []
    monkeypatch.setattr("convfuse._explain.timing._ROUNDS", (2, 2))
    monkeypatch.setattr("convfuse._explain.timing._seconds", lambda call: stock.append(convolves_in_pytorch(call)) or 1)
    convfuse.explain(nn.Conv2d(3, 4, 1), image()).timed()
    assert stock == [False, True] * 4
