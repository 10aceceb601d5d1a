"""Knows the outermost call of an optimized module on each thread, so that work can wait until that call ends."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import Any

from torch import nn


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
