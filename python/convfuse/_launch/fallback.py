"""Runs a convolution and its steps in PyTorch, and tells the user where that may come as a surprise."""

from __future__ import annotations

import threading
import warnings
from collections.abc import Hashable, Sequence
from typing import Any

from convfuse import _settings
from convfuse._errors import FallbackWarning
from convfuse._vocabulary import steps
from convfuse._vocabulary.convolution import Convolution
from convfuse._vocabulary.operations import OPERATIONS
from convfuse._vocabulary.steps import Step

# These reasons hold for a whole model, which then gains nothing.
_SWEEPING = ("the dtype is", "the device is", "this processor has")
_IN_PLACE = {name: operation.overwrite for name, operation in OPERATIONS.items() if operation.overwrite}
_FORGET_RESULT = {"convolution", *(name for name, operation in OPERATIONS.items() if operation.forgets_result)}

_warned: dict[Hashable, object] = {}


class _Thread(threading.local):
    falling_back = False  # a site is calling PyTorch's convolution, which must not be sent back to us


thread = _Thread()


def run(convolution: Convolution, chain: Sequence[Step], values: Sequence[Any]) -> Any:
    before, thread.falling_back = thread.falling_back, True
    try:
        y, last = convolution.in_pytorch(*values[:3]), "convolution"
        for step in chain:
            # The value is ours alone, so a step that the model wrote in place needs no copy of it.
            in_place = step.op in _IN_PLACE and (last in _FORGET_RESULT or not y.requires_grad)
            y = _IN_PLACE[step.op](y, *step.resolved(values)) if in_place else steps.apply([step], y, values)
            last = step.op
        return y
    finally:
        thread.falling_back = before


def without_pad(convolution: Convolution, kernel: Sequence[int]) -> Convolution:
    """The same convolution with an even pad as its own padding, which spares PyTorch a pass."""
    before, after = convolution.margins(kernel)
    return convolution._replace(padding=before, pad=()) if before == after and min(before) >= 0 else convolution


def announce(reason: str) -> None:
    """Warns of a fallback for the dtype or the device. `explain` gives the reason itself."""
    if reason not in _warned and reason.startswith(_SWEEPING) and threading.get_ident() not in _settings.recorders:
        warn_once(reason, f"convolutions run in PyTorch, because {reason}")


def warn_once(subject: Hashable, text: str) -> None:
    """One warning for each subject in a process, whatever Python's filters would repeat."""
    if _warned.setdefault(subject, token := object()) is token:
        warnings.warn(f"convfuse: {text}", FallbackWarning, stacklevel=2)
