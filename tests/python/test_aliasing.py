"""Values that are used twice, or changed in place, stay right although fusing moves the convolution."""

import hypothesis
import hypothesis.strategies as st
import pytest
import torch
import torch.nn.functional as F
from models import Net, assert_agree, fused, image, pair
from torch import nn


def returned_too(m, x):
    y = m.conv(x)
    return y, y.relu()


def used_twice_in_the_middle(m, x):
    y = m.conv(x).tanh()
    return y.relu() + y


def read_before_an_in_place_step(m, x):
    y = m.conv(x)
    total = y.sum()
    return y.relu_(), total


def viewed_before_an_in_place_step(m, x):
    y = m.conv(x)
    row = y[0]
    y.relu_()
    return row


def alias_sees_the_in_place_step(m, x):
    y = alias = m.conv(x)
    y += 1
    return y, alias


def input_overwritten(m, x):
    y = m.conv(x)
    x.zero_()
    return y.relu()


def input_overwritten_through_a_view(m, x):
    y = m.conv(x)
    F.relu(x[0], True)
    return y.relu()


def input_overwritten_by_out(m, x):
    y = m.conv(x)
    torch.neg(x, out=x)
    return y.relu()


def padded_input_overwritten(m, x):
    padded = F.pad(x, (1, 0))
    x[0] = 5
    return m.conv(padded)


def operand_overwritten(m, x):
    skip = m.other(x)
    y = m.conv(x) + skip
    skip.mul_(2)
    return y.relu(), skip


def accumulates_into_its_argument(m, x):
    x[:, :3] += m.conv(x)[:, :3]
    return x


def accumulates_into_a_kept_value(m, x):
    kept = total = m.other(x).atan()
    total += m.conv(x)
    return kept


def two_branches(m, x):
    a, b = m.conv(x), m.other(x)
    a, b = a.relu_(), b.tanh_()
    return a * b


def one_module_twice(m, x):
    return m.conv(m.conv(x).relu()[:, :3]).tanh()


def size_of_an_intermediate(m, x):
    y = m.conv(x).relu()
    batch, channels, _, _ = y.shape
    return y.tanh().view(batch, channels, -1)


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (returned_too, ["relu"]),
        (used_twice_in_the_middle, ["tanh relu add"]),
        (read_before_an_in_place_step, ["sum relu"]),
        (viewed_before_an_in_place_step, ["slice relu"]),
        (alias_sees_the_in_place_step, ["add"]),
        (input_overwritten, [""]),
        (input_overwritten_through_a_view, [""]),
        (input_overwritten_by_out, [""]),
        (padded_input_overwritten, [""]),
        (operand_overwritten, ["mul", "add relu"]),
        (accumulates_into_its_argument, [""]),
        (accumulates_into_a_kept_value, ["", ""]),
        (two_branches, ["tanh", "relu mul"]),
        (one_module_twice, ["relu slice", "tanh"]),
        (size_of_an_intermediate, ["relu tanh"]),
    ],
)
@torch.no_grad()
def test_example(function, expected):
    stock, fast = pair(Net(function, other=nn.Conv2d(3, 4, 1)), strict=True)
    assert_agree(stock, fast, image())
    assert fused(fast, image()) == expected


OPERATIONS = [
    *[lambda m, a, b: m.conv(a), lambda m, a, b: m.other(a), lambda m, a, b: m.conv(F.pad(a, (0, 0)))] * 2,
    *(lambda m, a, b: a + b, lambda m, a, b: a * b, lambda m, a, b: b - a, lambda m, a, b: torch.max(a, b)),
    *(lambda m, a, b: a.add_(b), lambda m, a, b: a.mul_(0.5), lambda m, a, b: a.copy_(b), lambda m, a, b: a.tanh_()),
    *(
        lambda m, a, b: a.relu(),
        lambda m, a, b: F.relu(a, True),
        lambda m, a, b: a.sigmoid(),
        lambda m, a, b: m.norm(a),
    ),
    *(lambda m, a, b: a[:], lambda m, a, b: a.contiguous(), lambda m, a, b: F.dropout(a, 0.0)),
]


def interpret(m, x):
    values = [x]
    for operation, first, second in m.program:
        values.append(OPERATIONS[operation](m, values[-1 - first % len(values)], values[-1 - second % len(values)]))
    return [values[-1], values[-1 - m.also % len(values)]]


_NEAR = st.sampled_from([0, 0, 0, 1, 1, 2, 3, 5])


@hypothesis.settings(max_examples=400)
@hypothesis.given(
    st.lists(st.tuples(st.integers(0, len(OPERATIONS) - 1), _NEAR, _NEAR), min_size=3, max_size=10), st.integers(0, 9)
)
@torch.no_grad()
def test_random_programs(program, also):
    torch.manual_seed(0)
    modules = {"conv": nn.Conv2d(2, 2, 3, padding=1), "other": nn.Conv2d(2, 2, 1), "norm": nn.BatchNorm2d(2)}
    stock, fast = pair(Net(interpret, program=[(0, 0, 0), *program], also=also, **modules).eval())
    assert_agree(stock, fast, image(1, 2, 3, 4))
    assert all(traced.run for traced in fast.forward._programs._programs)
