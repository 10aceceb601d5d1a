"""PyTorch's rules for a result's dtype, with and without autocast.

A convolution's rule is written here. For any other operation the rules differ among devices and releases, so PyTorch
is asked, once, with tiny tensors. That also tells which mixtures of dtypes it refuses.
"""

from __future__ import annotations

import contextlib
import dataclasses
import functools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import torch
from torch import Tensor

from convfuse import _internals, _native
from convfuse._vocabulary.steps import MEANINGS, Slot, Step

FLOAT = torch.float32
NATIVE = {getattr(torch, kind.name): kind for kind in _native.Type}
REFUSED = "PyTorch refuses these arguments in these dtypes"

_may_autocast = _internals.may_autocast


def name_of(dtype: torch.dtype | None) -> str:
    return "" if dtype is None else str(dtype).removeprefix("torch.")


def named(name: str) -> torch.dtype | None:
    return getattr(torch, name) if name else None


def autocast_dtype(device: str) -> torch.dtype | None:
    """For a type of device; None while autocast is off there."""
    on = _may_autocast() and torch.amp.is_autocast_available(device) and torch.is_autocast_enabled(device)
    return torch.get_autocast_dtype(device) if on else None


def autocast_state() -> Any:
    """All of it that a decision may depend on. Every call asks."""
    return _may_autocast() and (
        torch.is_autocast_enabled("cpu") and torch.get_autocast_dtype("cpu"),
        torch.is_autocast_enabled("cuda") and torch.get_autocast_dtype("cuda"),
    )


def autocast_as(device: str, dtype: torch.dtype | None) -> contextlib.AbstractContextManager[None]:
    """Within it, `autocast_dtype` gives this."""
    return contextlib.nullcontext() if autocast_dtype(device) is dtype else _switched(device, dtype)


@contextlib.contextmanager
def _switched(device: str, dtype: torch.dtype | None) -> Iterator[None]:
    def switch(on: bool, dtype: torch.dtype, caches: bool) -> None:
        torch.set_autocast_enabled(device, on)
        torch.set_autocast_dtype(device, dtype)
        torch.set_autocast_cache_enabled(caches)

    before = torch.is_autocast_enabled(device), torch.get_autocast_dtype(device), torch.is_autocast_cache_enabled()
    switch(dtype is not None, dtype or before[1], False)  # nobody would clear its cache of cast weights
    try:
        yield
    finally:
        switch(*before)


def factor_dtype(dtype: torch.dtype, autocast: torch.dtype | None) -> torch.dtype:
    """The one in which PyTorch convolves a tensor of this dtype, and gives the result."""
    return autocast if autocast is not None and dtype.is_floating_point and dtype is not torch.float64 else dtype


def of_convolution(input: Tensor) -> torch.dtype:
    return factor_dtype(input.dtype, autocast_dtype(input.device.type))


def as_autocast_holds(chain: Iterable[Step], values: Sequence[Any]) -> Sequence[Any]:
    """A site's values for its backward pass, or `values` itself if they are so already.

    Under autocast PyTorch keeps rounded copies of what it multiplies, so a model is free to overwrite the originals.
    """
    dtype = autocast_dtype(values[0].device.type)
    slopes = [arg.index for step in chain if step.op == "prelu" for arg in step.args if isinstance(arg, Slot)]
    cast = {index for index in (0, 1, *slopes) if dtype is not None and values[index].dtype is not dtype}
    return [value.to(dtype) if index in cast else value for index, value in enumerate(values)] if cast else values


@dataclasses.dataclass(frozen=True)
class Example:
    """Stands for a tensor in a question."""

    dtype: torch.dtype
    shape: tuple[int, ...]


def example(dtype: torch.dtype, shape: Iterable[Any]) -> Example:
    """Its sizes are 1 or 2, so tensors that fitted each other still do."""
    return Example(dtype, tuple([1 if type(size) is int and size == 1 else 2 for size in shape]))


Keywords = tuple[tuple[str, Any], ...]


def of_call(target: Any, args: tuple[Any, ...], keywords: Keywords, device: torch.device) -> torch.dtype | None:
    """That of the first result of a function, or of a method given by its name. None if PyTorch raises an error.

    The arguments are constants, examples, and tuples of them.
    """
    return _remembered(target, args, keywords, device, autocast_dtype(device.type))


@functools.lru_cache(maxsize=4096)
def _remembered(target: Any, args: Any, keywords: Keywords, device: torch.device, _: Any) -> torch.dtype | None:
    with _internals.without_dispatch_modes():
        return _ask(target, args, keywords, lambda shape, dtype: torch.ones(shape, dtype=dtype, device=device))


def _ask(target: Any, args: Any, keywords: Keywords, ones: Callable[..., Tensor]) -> torch.dtype | None:
    def made(value: Any) -> Any:
        if isinstance(value, Example):
            return ones(value.shape, dtype=value.dtype)
        return tuple(map(made, value)) if type(value) is tuple else value

    with torch.no_grad(), _internals.without_torch_function():
        function = getattr(Tensor, target) if isinstance(target, str) else target
        try:
            result = function(*made(args), **{name: made(value) for name, value in keywords})
        except (RuntimeError, TypeError, ValueError, IndexError):
            return None
    dtype: torch.dtype = (result[0] if isinstance(result, tuple) else result).dtype
    return dtype


def of_step(step: Step, y: Example, args: Sequence[Any], place: torch.device | Tensor) -> torch.dtype | None:
    """`args` stand for the step's. `place` is a device, or a symbolic tensor on one that may not be there."""
    given = (y, 1, *args[1:]) if step.op == "group_norm" else (y, *args)
    if isinstance(place, Tensor):
        dtype = _ask(MEANINGS[step.op], given, (), place.new_ones)
    else:
        dtype = of_call(MEANINGS[step.op], given, (), place)
    return y.dtype if dtype is not None and step.in_place else dtype
