"""What one timed call is: a forward pass or a training step, in some dtype or under autocast."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from convfuse import _internals
from convfuse._bench.accuracy import tensors
from convfuse._files import InputError
from convfuse._records.submission import DTYPES, SEED

Call = Callable[[], Any]


def name_of(dtype: torch.dtype) -> str:
    return str(dtype).removeprefix("torch.")


@dataclasses.dataclass(frozen=True)
class Mode:
    train: bool = False
    dtype: torch.dtype = torch.float32  # of the model and its inputs
    autocast: torch.dtype | None = None

    @property
    def narrowest(self) -> torch.dtype:
        return self.autocast or self.dtype

    @property
    def title(self) -> str:
        """Empty for a forward pass in float32."""
        kind = f"autocast to {name_of(self.autocast)}" if self.autocast else name_of(self.dtype)
        return ", ".join(["training step"] * self.train + [kind] * (self.narrowest is not torch.float32))

    def family(self, precision: str) -> str:
        """The end of a protocol's family. `precision` is that of convolutions in float32."""
        kind = precision if self.narrowest is torch.float32 else DTYPES[name_of(self.narrowest)]
        return "_".join(["autocast"] * bool(self.autocast) + [kind] + ["training"] * self.train)

    def converted(self, model: nn.Module, inputs: Sequence[Any]) -> tuple[nn.Module, list[Any]]:
        """In this mode's dtype, with the same strides. The model is changed in place."""
        if self.dtype is torch.float32:
            return model, list(inputs)

        def convert(x: Tensor) -> Tensor:
            return x.new_empty_strided(x.shape, x.stride(), dtype=self.dtype).copy_(x) if x.is_floating_point() else x

        return model.to(self.dtype), _internals.tree_map_only(Tensor, convert, list(inputs))

    @contextlib.contextmanager
    def forward_pass(self, device: torch.device) -> Iterator[None]:
        with contextlib.ExitStack() as stack:
            if self.train:
                stack.enter_context(torch.enable_grad())
            if self.autocast:
                stack.enter_context(torch.autocast(device.type, self.autocast))
            yield

    def call(self, function: Callable[..., Any], inputs: Sequence[Any], parameters: Iterable[Tensor]) -> Call:
        """It returns what the function does, or a `Step` in training."""
        if not (self.train or self.autocast):
            return functools.partial(function, *inputs)
        device = tensors(list(inputs))[0].device

        def forward() -> Any:
            with self.forward_pass(device):
                return function(*inputs)

        return _Training(forward, tensors(list(inputs)), parameters) if self.train else forward


INFERENCE = Mode()


class Step(NamedTuple):
    """The results of a training step. A gradient is None if nothing reached it."""

    outputs: list[Tensor]
    of_inputs: list[Tensor | None]
    of_parameters: list[Tensor | None]


class _Training:
    """A forward pass, and a backward pass from random gradients that are the same for every contestant."""

    def __init__(self, forward: Call, inputs: Iterable[Tensor], parameters: Iterable[Tensor]) -> None:
        self._forward = forward
        self._leaves = [[x for x in group if x.requires_grad] for group in (inputs, parameters)]
        self._arriving: list[Tensor] = []

    def __call__(self) -> Step:
        outputs = tensors(self._forward())
        roots = [y for y in outputs if y.requires_grad]
        if not roots:
            raise InputError("--train needs an output that depends on something which requires a gradient")
        self._arriving = self._arriving or _arriving(roots)
        torch.autograd.backward(roots, self._arriving)
        return Step([y.detach() for y in outputs], *([_taken(x) for x in group] for group in self._leaves))


def _arriving(outputs: list[Tensor]) -> list[Tensor]:
    """Each is laid out as its output is. Their values are bfloat16's, so that no dtype rounds them."""
    generator = torch.Generator().manual_seed(SEED)
    values = (torch.randn(y.shape, generator=generator).bfloat16() for y in outputs)
    return [torch.empty_like(y).copy_(each) for y, each in zip(outputs, values, strict=True)]


def _taken(leaf: Tensor) -> Tensor | None:
    """So that the next step starts without gradients, as after `zero_grad`."""
    gradient, leaf.grad = leaf.grad, None
    return gradient
