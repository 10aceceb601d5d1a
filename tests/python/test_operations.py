"""All that must follow from an activation's entry in the table of operations. PyTorch is the reference."""

import copy
import dataclasses

import convfuse
import pytest
import torch
import torch.nn.functional as F
from convfuse._bench.cases import parse_case
from convfuse._bench.layers import build_layer
from convfuse._native import Op
from convfuse._vocabulary.operations import ACTIVATIONS, FUNCTIONS, OPERATIONS
from models import Net
from torch import nn

CASE = {"name": "small", "x": [2, 3, 6], "out_channels": 4, "kernel": [3]}
MODULES = {name.lower(): kind for name, kind in vars(nn).items()}


def check(stock, expected):
    fast, x = convfuse.optimize(copy.deepcopy(stock)), 3 * torch.randn(CASE["x"])
    results = [model(x) for model in (fast, stock)]
    torch.testing.assert_close(*results, rtol=1e-4, atol=1e-4)
    for result in results:
        result.square().sum().backward()
    for ours, theirs in zip(fast.parameters(), stock.parameters(), strict=True):
        torch.testing.assert_close(ours.grad, theirs.grad, rtol=1e-3, atol=1e-3)
    (row,) = convfuse.explain(fast, x).rows
    assert len(row.fused) == expected
    return row


@pytest.mark.parametrize("name", ACTIVATIONS)
def test_its_function_module_and_case(name):
    check(build_layer(parse_case({**CASE, "then": [{"op": name}]})), 1)
    check(nn.Sequential(nn.Conv1d(3, 4, 3), MODULES[name.replace("_", "")]()), 1)


@pytest.mark.parametrize("name", [name for name in ACTIVATIONS if name in OPERATIONS])
def test_an_epilogue_has_pytorchs_defaults(name):
    x, weight = torch.randn(CASE["x"]), torch.randn(4, 3, 3)
    found = convfuse.functional.conv1d(x, weight, epilogue=name, strict=True)
    torch.testing.assert_close(found, getattr(F, name)(F.conv1d(x, weight)), rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_its_method_and_that_in_place(name):
    for spelling in (getattr(torch, name), getattr(torch.Tensor, name), getattr(torch.Tensor, f"{name}_")):
        net = Net(lambda m, x: m.spelling(m.conv(x).sigmoid() + 0.5), conv=nn.Conv1d(3, 4, 3), spelling=spelling)
        assert check(net, 3).fused[-1] == name


@pytest.mark.parametrize("exponent", [2, 3, 1, 0, 0.5, -0.5, -1, -2, 1.7])
def test_powers(exponent):
    check(Net(lambda m, x: (m.conv(x).sigmoid() + 0.5) ** exponent, conv=nn.Conv1d(3, 4, 3)), 3)
    x = torch.tensor([[-torch.inf, -2.0, 0.0, 0.3, 1e30, torch.inf, torch.nan]])
    found = convfuse.functional.conv1d(x, torch.ones(1, 1, 1), epilogue=[("pow", exponent)], strict=True)
    torch.testing.assert_close(found, x**exponent, equal_nan=True)


@pytest.mark.parametrize("low", [-2.0, 0.0])
def test_an_entry_may_have_several_steps_and_a_condition(monkeypatch, low):
    entry = dataclasses.replace(
        OPERATIONS["hardtanh"],
        native=lambda low, high: [(Op.divide, -low), (Op.maximum, -1.0), (Op.multiply, -low), (Op.minimum, high)],
        refusal=lambda low, high: "" if low < 0 else "it has no negative part",
    )
    monkeypatch.setitem(OPERATIONS, "hardtanh", entry)
    row = check(nn.Sequential(nn.Conv1d(3, 4, 3), nn.Hardtanh(low, 1.0)), low < 0)
    assert row.reason == ("" if low < 0 else "it has no negative part")


def test_a_scale_is_not_taken_for_inplace():
    class Scaled(nn.Conv1d):
        def forward(self, x):
            return F.elu_(super().forward(x), 1.0, 2.0)

    check(Scaled(3, 4, 3), 0)
