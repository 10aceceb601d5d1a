"""One decision between our code and its rival: recalled from an earlier one, or found by a check and a race."""

from __future__ import annotations

import abc
import contextlib
import functools
import threading
from collections.abc import Iterator
from typing import Any

import torch

from convfuse import _internals
from convfuse._contest import findings
from convfuse._cuda import jobs, switches, timing
from convfuse._launch import fallback, outermost
from convfuse._launch.launch import Outcome

_DETERMINISTIC = Outcome(None, "nothing is timed while deterministic algorithms are on")
_CAPTURING = Outcome(None, "nothing is timed while a CUDA graph is captured, and no call came before")
_COMPILING = Outcome(None, "its kernel is being compiled")

abandoned: dict[str, str] = {}  # why a layer could not be compared; the next process tries again
_track = threading.RLock()


@contextlib.contextmanager
def racing() -> Iterator[None]:
    """Races run one at a time. They are no part of the model, so nothing that watches or changes it sees them."""
    with (
        _track,
        outermost.suspended(),
        _internals.without_torch_function(),
        _internals.without_autocast(),
        _internals.without_dispatch_modes(),
        torch.no_grad(),
    ):
        yield


class Decision(abc.ABC):
    """Until it is settled, the rival runs."""

    RIVAL = "PyTorch"
    LOSS = "a convolution runs in PyTorch"

    def __init__(self, device_index: int, size: str) -> None:
        self.outcome, self.settled = _COMPILING, False
        self.size = size
        self._index = device_index
        self._switches = switches.state()

    @abc.abstractmethod
    def layer(self) -> str:
        """Names all that a verdict depends on, and is the same for similar sizes."""

    @abc.abstractmethod
    def expect(self) -> None:
        """Starts to compile what it is likely to need."""

    @abc.abstractmethod
    def _recalled(self, layer: str) -> Outcome | None:
        """The outcome, if it takes neither compiling nor running."""

    @abc.abstractmethod
    def _raced(self, layer: str) -> Outcome:
        """Checks our code, and times it unless a similar size has a verdict."""

    def advance(self, may_put_off: bool = True) -> None:
        """Settles it, unless that cannot be done now or, with `may_put_off`, is better done later."""
        if self.settled or switches.state() != self._switches:
            return
        outcome = self._decide(may_put_off)
        if not self.settled:
            self.outcome = outcome
            self.settled = outcome is not _CAPTURING and outcome is not _COMPILING

    def _decide(self, may_put_off: bool) -> Outcome:
        try:
            layer = self.layer()
        except (RuntimeError, ValueError) as error:
            fallback.warn_once(str(error), f"convolutions on this GPU run in PyTorch, because {error}")
            return Outcome(None, str(error))
        if switches.deterministic():  # a verdict from the cache would make the bits depend on an earlier timing
            return _DETERMINISTIC
        try:
            if outcome := self._recalled(layer):
                return outcome
            if timing.capturing(self._index):
                return _CAPTURING
            self.expect()
            if may_put_off and jobs.busy() and outermost.put_off(functools.partial(self.advance, may_put_off=False)):
                return _COMPILING
            jobs.wait()
            with racing():
                return self._recalled(layer := self.layer()) or self._raced(layer)
        except (RuntimeError, ValueError) as error:
            short = isinstance(error, torch.OutOfMemoryError)
            cause = "the GPU has too little free memory" if short else str(error).partition("\n")[0]
            abandoned[layer] = f"its kernel could not be tried: {cause}"
            details = cause if short else str(error)[:1000]
        fallback.warn_once(("untried", short), f"{self.LOSS}, as ours could not be tried: {details}")
        return Outcome(None, abandoned[layer])

    def judged(self, verdict: findings.Verdict, launch: Any, scope: str = "") -> Outcome:
        reason = f"it was faster than {self.RIVAL}" if verdict.won else f"{self.RIVAL} was faster"
        reason += scope + " at a similar size" * (verdict.size != self.size)
        return Outcome(launch if verdict.won else None, reason, verdict.seconds, verdict.pytorch_seconds)

    @contextlib.contextmanager
    def _blaming(self, name: str) -> Iterator[None]:
        """Waits for the work within it. An error on the GPU is that code's fault."""
        timing.synchronize(self._index)
        try:
            yield
        finally:
            try:
                timing.synchronize(self._index)
            except RuntimeError as error:  # this process has lost its context, but the next one need not
                findings.record_fault(name, "it ended with " + str(error).partition("\n")[0])
                raise
