"""Small graphs, one for each way in which the CUDA back end computes something."""

from __future__ import annotations

from collections.abc import Callable

import torch

from gpusim.twin import Twin


def pool_then_group_norm(t: Twin) -> None:
    """The drain pools, applies steps on both sides, and measures what it stores."""
    y = t.convolve(t.input([2, 8, 22, 38]), 12, 3)
    y = t.apply("tanh", t.apply("add", y, t.input(y.shape)))
    y = t.pool(y, [2, 2])
    t.output(t.normalize(t.apply("multiply", y, t.per_channel(y)), [1, 2, 3], groups=4))


def transposed_pool_then_mean(t: Twin) -> None:
    """The windows straddle the positions of a cropped axis, and nothing large is stored."""
    y = t.convolve(t.input([2, 3, 4, 7, 9]), 8, 3, transposed=True, stride=2, padding=1)
    t.output(t.reduce("mean", t.pool(y, [2, 2, 2]), [2, 3, 4]))


def deep_average_pool(t: Twin) -> None:
    """A tile has one depth, so a pass pools along that."""
    y = t.convolve(t.input([1, 8, 6, 10, 18], "last"), 8, 3)
    t.output(t.pool(t.apply("sigmoid", y), [2, 4, 4], maximum=False), "last")


def softmax_in_the_drain(t: Twin) -> None:
    y = t.convolve(t.input([2, 8, 9, 13]), 42, 3, frozen=True)
    y = t.softmax(t.apply("add", y, t.per_channel(y)), 1)
    t.output(t.apply("sigmoid", t.apply("subtract", t.per_channel(y), y)), "last")


def log_sum_exp_of_phases(t: Twin) -> None:
    y = t.convolve(t.input([2, 8, 5, 9]), 14, 3, transposed=True, stride=2, padding=1)
    y = t.reduce("log_sum_exp", y, [1])
    t.output(t.apply("multiply", y, t.apply("sigmoid", t.apply("add", y, t.input([1, 1, 1, 1])))))


def snake(t: Twin) -> None:
    """A formula in the drain, and the same in a pass."""

    def activated(x):
        wave = t.apply("square", t.apply("sin", t.apply("multiply", x, t.per_channel(x))))
        return t.apply("add", x, t.apply("multiply", wave, t.apply("exp", t.per_channel(x))))

    x = t.input([2, 8, 200])
    t.output(t.apply("add", activated(t.convolve(x, 8, 3, padding=1)), x))
    t.output(activated(x))


def slices_of_a_join(t: Twin) -> None:
    """Both convolutions write in place, the second at an odd address, and one reads in place."""
    x = t.input([2, 12, 5, 7], "last")
    first, second = t.convolve(x, 5, 1), t.convolve(t.slice(x, 1, 4, 8), 8, 3, padding=1)
    t.output(t.join(first, second, t.apply("relu", x)), "last")


def batch_norm_and_overlapping_pool(t: Twin) -> None:
    y = t.convolve(t.input([3, 3, 20, 28]), 8, 3, stride=2, padding=1)
    y = t.apply("relu", t.normalize(y, [0, 2, 3]))
    t.output(t.pool(y, [3, 3], stride=[2, 2], padding=[1, 1], ceil_mode=True))


def rows(t: Twin) -> None:
    """Reductions that no drain takes: short and long, along and across memory, and between the layouts."""
    first, last = t.input([2, 24, 3, 20]), t.input([2, 24, 3, 20], "last")
    t.output(t.normalize(first, [1]), "last")
    t.output(t.softmax(first, 3))
    t.output(t.reduce("minimum", last, [2]), "last")
    t.output(t.softmax(t.input([1, 2, 2, 1500], "odd"), 3))


def gathers(t: Twin) -> None:
    x = t.input([2, 8, 5, 6])
    y = t.join(t.shuffle(x, [2, 2]), t.upsample(t.slice(x, 1, 1, 2), [2, 2]))
    for border in ("reflect", "circular", "replicate", "zeros"):
        y = t.pad(t.apply("sigmoid", y), [1, 2], [2, 0], border)
    t.output(t.pool(y, [3, 2], maximum=False, stride=[2, 1], padding=[1, 1], count_padding=False), "last")


def statistics(t: Twin) -> None:
    """Of a tensor with a large mean, in both layouts, by a warp and by a block."""
    for layout in ("first", "last"):
        x = t.given(t.random([3, 8, 36, 40], layout).add_(100))
        t.output(t.reduce("variance", x, [0, 1, 2, 3]))
        t.output(t.reduce("maximum", x, [2, 3]))


DRAINS = (
    pool_then_group_norm,
    transposed_pool_then_mean,
    deep_average_pool,
    softmax_in_the_drain,
    log_sum_exp_of_phases,
)
LAYERS = (*DRAINS, snake, slices_of_a_join, batch_norm_and_overlapping_pool)
PASSES = (rows, gathers, statistics)


def built(
    sample: Callable[[Twin], None], dtype: torch.dtype = torch.float32, autocast: torch.dtype | None = None
) -> Twin:
    sample(twin := Twin(0, dtype, autocast))
    return twin
