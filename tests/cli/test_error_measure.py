"""The error measure that the benchmark and the tests share."""

import math

import pytest
import torch
from convfuse._bench.accuracy import error, round_to_tf32


@pytest.mark.parametrize("layout", [torch.contiguous_format, torch.channels_last])
def test_one_wrong_element_shows_in_a_tensor_of_many_pieces(layout):
    exact = torch.ones(3, 5, 301, 299, dtype=torch.float64)
    result = exact.float().contiguous(memory_format=layout)
    assert error(result, exact) == 0
    result[2, 4, 300, 298] = 1.5
    assert error(result, exact) == 0.25


def test_non_finite_values_must_match():
    exact = torch.tensor([1.0, math.nan, math.inf])
    assert error(exact.clone(), exact) == 0
    for wrong in ([math.nan, math.nan, math.inf], [1, 0, math.inf], [1, math.nan, -math.inf], [1, math.nan]):
        assert error(torch.tensor(wrong), exact) == math.inf


def test_tf32_rounds_to_the_nearest_even():
    steps = torch.tensor([0.49, 0.5, 0.51, 1.5])
    assert ((round_to_tf32(1 + steps / 1024) - 1) * 1024).tolist() == [0, 0, 1, 2]
