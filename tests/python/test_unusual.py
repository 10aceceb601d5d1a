"""The tracer never guesses: each unusual program gives what it gives without `optimize`, call after call."""

import random
import warnings

import convfuse
import pytest
import torch
import unusual
from models import Net, assert_same, image, is_traced

SHAPES = [(2, 3, 6, 7), (2, 3, 6, 7), (1, 3, 5, 8), (2, 3, 6, 7)]


def outcomes(program, prepare):
    """The model, and for each call its result or its error, and its input afterwards."""
    torch.manual_seed(0)
    random.seed(0)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        function = unusual.define(program)
        model, found = prepare(Net(lambda m, x: function(m, x, m.conv(x)), **unusual.attributes())), []
        for shape in SHAPES:
            try:
                found.append((model(x := image(*shape)), x))
            except Exception as error:
                found.append((type(error), x))
    return model, found


@pytest.mark.parametrize("program", unusual.TRACED.strip().splitlines(), ids=lambda program: program[:60])
def test_traced(program):
    _, expected = outcomes(program, lambda model: model)
    fast, results = outcomes(program, convfuse.optimize)
    assert not any(isinstance(result, type) for result, _ in expected[:1])
    assert_same(results, expected)
    assert is_traced(fast), [program.reason for program in fast.forward._programs._programs]


@pytest.mark.parametrize("program", unusual.OTHERS.strip().splitlines(), ids=lambda program: program[:60])
def test_traced_or_left_alone(program):
    assert_same(outcomes(program, convfuse.optimize)[1], outcomes(program, lambda model: model)[1])
