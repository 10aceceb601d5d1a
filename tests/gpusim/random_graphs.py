"""Seeded graphs of every kind of node, in one to three dimensions and in several layouts."""

from __future__ import annotations

import math
import random

import torch

from gpusim.twin import BORDERS, FOLDS, LAYOUTS, Twin, Value

_MOST_VALUES = 12_000  # of a tensor that may still grow


class _Draw:
    """Each public method takes a value and returns another, or the same if it does not suit."""

    def __init__(self, seed: int, twin: Twin) -> None:
        self._random = random.Random(seed)
        self._pick = self._random.choice
        self._twin = twin
        self._values: list[Value] = []
        self._convolutions = 0

    def _layout(self) -> str:
        return self._random.choices(LAYOUTS, (5, 4, 1, 1))[0]

    def _each_axis(self, x: Value, *options: int) -> list[int]:
        return [min(self._pick(options), size) for size in x.shape[2:]]

    def _graph(self) -> Twin:
        sizes = self._pick(([(12, 37, 64, 130)], [(5, 8, 12), (7, 16, 18)], [(2, 4, 5), (4, 6), (4, 9)]))
        x = self._twin.input(
            [self._pick((1, 2, 3)), self._pick((1, 3, 8, 12)), *map(self._pick, sizes)], self._layout()
        )
        moves = [getattr(self, name) for name in vars(_Draw) if not name.startswith("_")]
        drawn = [self._pick(moves) for _ in range(self._random.randint(3, 7))]
        drawn.insert(self._pick((0, 0, 1, 2)), self.convolve)
        for move in drawn:
            self._values.append(x)
            x = move(x)
        for value in [x, *self._random.sample(self._values, self._pick((0, 0, 1, 2)))]:
            self._twin.output(value, self._layout())
        return self._twin

    def convolve(self, x: Value) -> Value:
        self._convolutions += 1
        if self._convolutions > 2:
            return x
        kernel, stride = self._pick((1, 2, 3)), self._pick((1, 1, 2))
        transposed = self._random.random() < 0.3 and math.prod(x.shape) * 2 ** len(x.shape) < 4 * _MOST_VALUES
        fields = {"stride": stride, "padding": (kernel - 1) // 2 if transposed else kernel // 2}
        fields |= {"groups": 2 if x.shape[1] % 2 == 0 and self._random.random() < 0.2 else 1}
        fields |= {"transposed": transposed, "frozen": self._random.random() < 0.3}
        return self._twin.convolve(x, self._pick((4, 6, 8, 20)), kernel, **fields)

    def activate(self, x: Value) -> Value:
        return self._twin.apply(self._pick(("relu", "gelu", "silu", "tanh", "sigmoid", "sin", "abs", "mish")), x)

    def combine(self, x: Value) -> Value:
        shape = [self._pick((1, size, size)) for size in x.shape]
        earlier = [value for value in self._values if value.shape == x.shape]
        makers = [lambda: self._twin.input(shape, self._layout()), lambda: self._twin.per_channel(x)]
        makers += [lambda: self._twin.number(0.75), lambda: self._pick(earlier)]
        operands = self._random.sample([x, self._pick(makers)()], 2)
        return self._twin.apply(self._pick(("add", "subtract", "multiply", "maximum")), *operands)

    def gate(self, x: Value) -> Value:
        return self._twin.apply("multiply", x, self.activate(self._twin.apply("add", x, self._twin.per_channel(x))))

    def tile(self, x: Value) -> Value:
        return self._twin.pool(x, self._each_axis(x, 1, 2, 2, 3, 4), self._pick((True, False)))

    def pool(self, x: Value) -> Value:
        window = self._each_axis(x, 1, 2, 3)
        more = {"stride": [self._pick((1, 2, 3)) for _ in window], "ceil_mode": self._pick((True, False))}
        more["padding"] = [self._random.randint(0, size // 2) for size in window]
        if self._pick((True, False)):
            return self._twin.pool(x, window, False, count_padding=self._pick((True, False)), **more)
        more["dilation"] = [1 + (size > 4 and self._pick((0, 1))) for size in x.shape[2:]]
        return self._twin.pool(x, window, **more)

    def _scope(self, x: Value) -> tuple[list[int], int]:
        space = list(range(2, len(x.shape)))
        scopes = [([1], 1), ([1], 1), ([self._pick(space)], 1), (space, 1), ([0, *space], 1), ([1, *space], 1)]
        return self._pick([*scopes, ([1, *space], math.gcd(x.shape[1], 2))])

    def reduce(self, x: Value) -> Value:
        fold = self._pick(list(FOLDS))
        result = self._twin.reduce(fold, x, *self._scope(x))
        return result if fold == "sum" or self._pick((True, False)) else self._twin.apply("subtract", x, result)

    def softmax(self, x: Value) -> Value:
        return self._twin.softmax(x, self._pick((1, 1, *range(2, len(x.shape)))))

    def normalize(self, x: Value) -> Value:
        return self._twin.normalize(x, *self._scope(x), epsilon=0.1)

    def join(self, x: Value) -> Value:
        fresh = self._twin.input([x.shape[0], self._pick((1, 4)), *x.shape[2:]], self._layout())
        alike = [value for value in self._values if value.shape[2:] == x.shape[2:] and value.shape[0] == x.shape[0]]
        return self._twin.join(*self._random.sample([x, self._pick(alike), fresh], self._pick((2, 3))), x)

    def slice(self, x: Value) -> Value:
        axis, step = self._random.randrange(len(x.shape)), self._pick((1, 1, 2))
        first = self._pick((0, 1, 4)) % x.shape[axis]
        return self._twin.slice(x, axis, first, max((x.shape[axis] - first) // step - self._pick((0, 4)), 1), step)

    def pad(self, x: Value) -> Value:
        before, after = ([margin - 1 for margin in self._each_axis(x, 1, 2, 3)] for _ in range(2))
        return self._twin.pad(x, before, after, self._pick(list(BORDERS)))

    def upsample(self, x: Value) -> Value:
        return self._twin.upsample(x, self._each_axis(x, 1, 2, 3)) if math.prod(x.shape) < _MOST_VALUES // 4 else x

    def shuffle(self, x: Value) -> Value:
        factors = self._each_axis(x, 1, 2, 2)
        return self._twin.shuffle(x, factors) if x.shape[1] % math.prod(factors) == 0 else x


def random_graph(seed: int, dtype: torch.dtype = torch.float32, autocast: torch.dtype | None = None) -> Twin:
    return _Draw(seed, Twin(seed, dtype, autocast))._graph()
