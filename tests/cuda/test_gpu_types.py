"""Tensors of 16 bits in the code that all kernel families share."""

import math

import pytest
from typed_layers import Layer


@pytest.mark.parametrize(
    ("types", "layouts", "then"),
    [
        ("bbbb", ("first", "first"), "bias residual relu"),
        ("hhfh", ("last odd", "last odd"), "scale residual mask"),
        ("fbhb", ("spaced", "last"), "bias norm residual"),
        ("hfbh", ("first", "first odd"), "norm scale relu"),
        ("bhhb", ("last", "first"), "norm relu mean"),
    ],
)
def test_any_mix_of_types_is_rounded_once(types, layouts, then):
    Layer([2, 9, 5, 7], 5, [3, 3], types, layouts, then, lists={"padding": [1, 1]}).check("plain")


@pytest.mark.parametrize("layout", ["first", "last"])
def test_tf32_products_with_other_tensors_of_16_bits(layout):
    Layer([1, 8, 6, 16], 8, [3, 3], "fbhb", ("first", layout), "bias residual", lists={"padding": [1, 1]}).check("mma")


def test_fp16_overflows_to_infinity_and_only_at_the_end():
    layer = Layer([1, 2, 4], 1, [1], "hhfh", then="bias")
    layer.input[0], layer.weight[:] = layer.input.new_tensor([[4e4, -4e4, 16384, math.nan], [0, 0, 16384, 0]]), 2
    layer.operands["bias"][:] = -1024
    output, _ = layer.run("plain")
    assert output.flatten()[:3].tolist() == [math.inf, -math.inf, 64512]
    assert output[0, 0, 3].isnan()
