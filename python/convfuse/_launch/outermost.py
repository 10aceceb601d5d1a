"""Knows the outermost call of an optimized module on each thread, so that work can wait until that call ends."""

from __future__ import annotations

import contextlib
import itertools
import threading
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch import nn

from convfuse import _internals, _settings


class _Call(threading.local):
    model: nn.Module | None = None
    chores: tuple[Callable[[], Any], ...] = ()  # for the end of the call; an exception drops them


call = _Call()


def run(model: nn.Module, forward: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    call.model = model
    try:
        result = forward(*args, **kwargs)
    finally:
        call.model = None
        if chores := call.chores:
            call.chores = ()
    for chore in chores:
        chore()
    return result


def may_be_repeated() -> bool:
    """Whether a checkpoint may run this code again, and count on the same tensors being saved."""
    return torch.is_grad_enabled() and _internals.saved_tensors_hooks(True) is not None


def put_off(chore: Callable[[], None]) -> bool:
    """Leaves the chore to the end of the model's call or of its backward pass, by when all of its convolutions have
    been met. False where there is no other to meet, or where a layer must not change its way from call to call."""
    if may_be_repeated():
        return False
    if call.model is not None:
        weights = (weight for weight in call.model.parameters() if weight.dim() > 2)
        if len(list(itertools.islice(weights, 2))) < 2:
            return False
        call.chores += (chore,)
    elif _internals.backward_pass_id() != -1:
        _internals.after_backward_pass(chore)
    else:
        return False
    return True


@contextlib.contextmanager
def suspended() -> Iterator[None]:
    """What runs within this is no part of the model's call, nor of what `explain` reports."""
    model, call.model = call.model, None
    recorder = _settings.recorders.pop(threading.get_ident(), None)
    try:
        yield
    finally:
        call.model = model
        if recorder is not None:
            _settings.recorders[threading.get_ident()] = recorder
