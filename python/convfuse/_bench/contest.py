"""Runs one workload: prepares convfuse and its peers, checks each one's result, and times those that are right."""

from __future__ import annotations

import contextlib
import copy
import dataclasses
import datetime
import functools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch
from torch import Tensor, nn

import convfuse
from convfuse import _settings
from convfuse._bench import machine, memory
from convfuse._bench.accuracy import Reference, call_seeded, tensors
from convfuse._bench.peers import Peer
from convfuse._bench.timing import Turn, take_turns
from convfuse._bench.workloads import Workload
from convfuse._explain import PYTORCH, Row
from convfuse._files import InputError, first_line
from convfuse._records.results import OURS, PASSED, Array, Attempt, Outcome

PEER_SLACK = 5  # Peers make no promise of our bound, and to drop one that just misses it would flatter us.
MODEL_SLACK = 8  # The bound is about one convolution. A model may magnify errors, as PyTorch's own fp32 result shows.

Progress = Callable[[str, float], None]
Entry = tuple[Attempt, Turn | None]


@dataclasses.dataclass(frozen=True)
class Settings:
    device: torch.device
    peers: Sequence[Peer] = ()
    samples: int | None = None
    algorithms: bool = False
    frozen: bool = False
    direct_only: bool = False

    @property
    def switches(self) -> dict[str, bool]:
        return {name: True for name in ("frozen", "direct_only") if getattr(self, name)}


class _Judge:
    """Compares results with the stock model's."""

    @torch.no_grad()
    def __init__(
        self, workload: Workload, model: nn.Module, inputs: list[Any], device: torch.device, exact: bool
    ) -> None:
        # Dropout draws the same numbers only in the same precision, layout and implementation.
        self.random, tf32 = workload.random, machine.uses_tf32(device)
        exact = exact and not self.random
        with machine.convolving_in("ieee", device), machine.switched(torch.backends.cudnn, benchmark=False):
            self.reference = Reference.of(model, inputs, tf32=tf32, floor=workload.floor, exact=exact)
            if exact and workload.whole_model:
                own = self.reference.error(call_seeded(copy.deepcopy(model), inputs))
                self.reference = self.reference.widened(MODEL_SLACK * own if math.isfinite(own) else 0)
        self.name = "float64" if exact else "PyTorch's fp32"
        self.inputs = inputs
        if not self.reference.outputs:
            raise InputError("the model returns no tensor")

    def check(self, attempt: Attempt, turn: Turn) -> None:
        ours = attempt.revision.project == OURS
        with turn.setting():
            outputs = tensors(call_seeded(lambda *_: turn.call(), self.inputs))
        shapes, wanted = ([list(y.shape) for y in ys] for ys in (outputs, self.reference.outputs))
        if shapes != wanted:
            attempt.status, attempt.note = "incorrect_shape", f"the output's shape is {shapes}, not {wanted}"
        elif self.random and not ours:
            attempt.note = "only its shape was checked, since the model draws random numbers"
        else:
            error, bound = self.reference.error(outputs), self.reference.bound * (1 if ours else PEER_SLACK)
            attempt.error = error if math.isfinite(error) else None
            if error > bound:
                attempt.status, attempt.note = "incorrect_numerical", f"its error is {error:.1e}, over {bound:.1e}"


@contextlib.contextmanager
def _our_setting(device: torch.device, algorithm: str | None = None) -> Iterator[None]:
    forced = _settings.forced(algorithm=algorithm) if algorithm else contextlib.nullcontext()
    with forced, torch.set_grad_enabled(device.type == "cuda"):  # KernelBench times a candidate with gradients on
        yield


@contextlib.contextmanager
def _failure_noted(attempt: Attempt, status: str = "runtime_error") -> Iterator[None]:
    """One contestant's failure does not stop the others."""
    try:
        yield
    except Exception as error:
        if memory.ran_out(error):
            raise
        attempt.status, attempt.note = status, f"{type(error).__name__}: {first_line(error)}"


def _ours(
    model: nn.Module, inputs: list[Any], settings: Settings, judge: _Judge, progress: Progress
) -> tuple[list[Entry], list[Row]]:
    """The planner's choice, then each algorithm if those are wanted; and `explain`'s rows."""
    name = OURS + (f" ({', '.join(settings.switches)})" if settings.switches else "")
    call = f"convfuse.optimize(model{''.join(f', {switch}=True' for switch in settings.switches)})"
    attempt, turn, rows = Attempt(name, machine.revision(), call), None, []
    progress(f"checking {name}", 0)
    with _failure_noted(attempt):
        fast = convfuse.optimize(copy.deepcopy(model), strict=True, **settings.switches)
        turn = Turn(name, functools.partial(fast, *inputs), functools.partial(_our_setting, settings.device))
        judge.check(attempt, turn)
        with turn.setting():
            rows = list(convfuse.explain(fast, *inputs).rows)
    if unseen := [row for row in rows if row.kernel == PYTORCH]:
        attempt.status, attempt.note = "policy_violation", f"{unseen[0].name} ran in PyTorch: {unseen[0].reason}"
    if attempt.status == PASSED and not rows:
        raise InputError("the model runs no convolution, so convfuse would have nothing to do")
    entries: list[Entry] = [(attempt, turn)]
    for candidate in rows[0].candidates if turn and settings.algorithms and len(rows) == 1 else ():
        if candidate.refusal:
            continue
        forced = Attempt(candidate.name, attempt.revision, call, algorithm=candidate.name)
        forced.estimate_ns = candidate.seconds * 1e9
        setting = functools.partial(_our_setting, settings.device, candidate.name)
        entries.append((forced, own := Turn(candidate.name, functools.partial(fast, *inputs), setting)))
        progress(f"checking {candidate.name}", 0)
        with _failure_noted(forced):
            judge.check(forced, own)
    return entries, rows


def _peer(peer: Peer, model: nn.Module, inputs: list[Any], judge: _Judge) -> list[Entry]:
    attempt, turn = Attempt(peer.name, peer.revision, peer.call), None
    with _failure_noted(attempt), torch.no_grad():
        call = peer.prepare(copy.deepcopy(model), inputs)
        if call is None:
            return []
        judge.check(attempt, turn := Turn(peer.name, call))
    return [(attempt, turn)]


def run(workload: Workload, settings: Settings, *, exact: bool, progress: Progress) -> Outcome:
    """The reference is float64 if `exact`. The outcome's floor is left for the caller, who knows the machine."""
    progress("making the input", 0)
    model, inputs = workload.build(settings.device)
    progress("computing the reference", 0)
    judge = _Judge(workload, model, inputs, settings.device, exact)
    entries, rows = _ours(model, inputs, settings, judge, progress)
    for peer in settings.peers:
        progress(f"checking {peer.name}", 0)
        entries += _peer(peer, model, inputs, judge)

    given, outputs = tensors(inputs), [_array(y, torch.float32) for y in judge.reference.outputs]
    outcome = Outcome(
        name=workload.name,
        definition=workload.definition,
        catalogued=workload.catalogued,
        inputs=[_array(x, x.dtype) for x in given],
        outputs=outputs,
        observed_at=datetime.datetime.now(datetime.timezone.utc).isoformat(timespec="milliseconds")[:-6] + "Z",
        reference=judge.name,
        bound=judge.reference.bound,
        attempts=[attempt for attempt, _ in entries],
        kernels=[row.kernel for row in rows],
        fusion=_fusion(rows),
        flops=sum(row.flops for row in rows),
        bytes=memory.size_of([*given, *model.parameters()]) + 4 * sum(math.prod(y.shape) for y in outputs),
        floor_ns=None,
    )
    del judge  # its reference is as large as the output
    right = [(attempt, turn) for attempt, turn in entries if turn and attempt.status == PASSED]
    samples = take_turns([turn for _, turn in right], settings.device, settings.samples, progress)
    for (attempt, _), column in zip(right, samples, strict=True):
        attempt.samples_ns = column
    return outcome


def _array(values: Tensor, float_type: torch.dtype) -> Array:
    dtype = float_type if values.is_floating_point() else values.dtype
    return Array(list(values.shape), str(dtype).removeprefix("torch."), list(values.stride()))


def _fusion(rows: list[Row]) -> str:
    unfinished = [row for row in rows if row.left]
    if len(rows) != 1:
        return f"{len(rows) - len(unfinished)} of {len(rows)} convolutions fully fused"
    return f"left to PyTorch: {', '.join(rows[0].left)}" if unfinished else "fully fused"
