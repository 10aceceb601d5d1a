"""A PyTorch that lacks one of the private names that convfuse uses."""

import functools
import json
import subprocess
import sys
from pathlib import Path

import convfuse
import pytest
import torch
from convfuse import _compile, _internals
from convfuse._errors import FallbackError, FallbackWarning
from torch import nn


def test_without_any_one_name_it_warns_once_and_is_right():
    program = Path(__file__).with_name("without_a_name.py")
    outcomes = json.loads(subprocess.run([sys.executable, program], stdout=subprocess.PIPE, check=True).stdout)
    assert {name: outcome["error"] for name, outcome in outcomes.items() if "error" in outcome} == {}
    whole = outcomes.pop("")
    assert whole["ours"] and whole["warnings"] == [] and len(outcomes) > 40
    for name, outcome in outcomes.items():
        (warning,) = outcome["warnings"]
        assert name.replace(":", ".") in warning
        assert outcome["ours"] != ("run in PyTorch" in warning), name
    assert outcomes["torch:Tensor._version"]["ours"] and not outcomes["torch:Tensor._is_zerotensor"]["ours"]


def test_strict_refuses_a_pytorch_without_an_essential_name(monkeypatch):
    monkeypatch.setattr(_internals, "REFUSAL", "this PyTorch lacks something")
    with pytest.raises(FallbackError, match="lacks something"):
        convfuse.optimize(nn.Conv1d(1, 1, 1), strict=True)


def test_without_inductor_the_fused_graph_runs_as_it_is(monkeypatch):
    monkeypatch.setattr(_internals, "_look_up", lambda name: _internals._ABSENT)
    monkeypatch.setattr(_internals, "_inductor", functools.cache(_internals._inductor.__wrapped__))
    model, x = nn.Sequential(nn.Conv2d(2, 3, 3), nn.Softshrink()), torch.randn(1, 2, 5, 5)
    torch.compiler.reset()
    with pytest.warns(FallbackWarning, match="without being compiled"):
        torch.testing.assert_close(torch.compile(model, backend=_compile.backend)(x), model(x))
