"""Seeded random cases: half of them dense layers as models have them, half anything that PyTorch accepts."""

from __future__ import annotations

import itertools
import random
from collections.abc import Iterator

from convfuse._bench.cases import Case, parse_case

from gpusim.cases import convolution_shape, multiplications

_MOST_MULTIPLICATIONS = 200_000_000
_ACTIVATIONS = ("relu", "relu6", "leaky_relu", "elu", "gelu", "silu", "sigmoid", "tanh", "mish", "hardswish")


def _steps(draw: random.Random, out_channels: int) -> list[dict]:
    steps: list[dict] = []
    for _ in range(draw.choice((0, 0, 1, 2, 3))):
        step = {"op": draw.choice(("add", "mul", "min", "batch_norm", "residual", *draw.sample(_ACTIVATIONS, 4)))}
        if step["op"] in ("add", "mul", "min"):
            step["value"] = round(draw.uniform(0.25, 2), 2)
        steps.append(step)
    if draw.random() < 0.2:
        groups = draw.choice([count for count in (1, 2, 3, 4, 8) if out_channels % count == 0])
        steps.insert(0, draw.choice(({"op": "group_norm", "groups": groups}, {"op": "instance_norm"})))
    return steps + [{"op": "mean"}] * (draw.random() < 0.1)


def _entry(draw: random.Random, name: str) -> dict:
    rank, dense, transposed = draw.choice((1, 2, 2, 2, 3)), draw.random() < 0.5, draw.random() < 0.4

    def per_axis(*choices: int) -> list[int]:
        return [draw.choice(choices) for _ in range(rank)]

    groups = 1 if dense else draw.choice((1, 1, 2, 3, 8))
    channels = [
        groups * (draw.choice((8, 16, 24, 32, 40, 64, 72, 128)) if dense else draw.randint(1, 12)) for _ in "io"
    ]
    sizes = [draw.randint(1, (300, 24, 7)[rank - 1]) for _ in range(rank - 1)] + [
        draw.randint(1, (400, 140, 40)[rank - 1])
    ]
    if draw.random() < 0.5:
        sizes[-1] += -sizes[-1] % 4
    stride, dilation = per_axis(1, 1, 1, 2, *(() if dense else (3, 5))), per_axis(1, 1, 1, 2, 3)
    return {
        "name": name,
        "x": [draw.randint(1, 3), channels[0], *sizes],
        "out_channels": channels[1],
        "kernel": per_axis(1, 2, 3, 3, 4, *(() if rank == 3 else (5, 7))),
        "transposed": transposed,
        "stride": stride,
        "dilation": dilation,
        "padding": per_axis(0, 0, 1, 1, 2, 4),
        "output_padding": [draw.randrange(max(pair)) * transposed for pair in zip(stride, dilation, strict=True)],
        "groups": groups,
        "bias": draw.random() < 0.5,
        "layout": draw.choice((None, None, None, "sliced", "channels_last" if rank > 1 else None)),
        "then": _steps(draw, channels[1]),
    }


def random_cases(seed: int) -> Iterator[Case]:
    """An endless run of valid cases. A case's name, `random/SEED/NUMBER`, is enough to draw it again."""
    for number in itertools.count():
        name = f"random/{seed}/{number}"
        draw = random.Random(name)
        while True:
            case = parse_case(_entry(draw, name))
            shape = convolution_shape(case)
            if min(shape) > 0 and shape[2:].numel() >= 8 and multiplications(case) <= _MOST_MULTIPLICATIONS:
                yield case
                break
