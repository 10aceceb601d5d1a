"""Runs one workload: prepares convfuse and its peers, checks each one's result, and times those that are right."""

from __future__ import annotations

import collections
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
from convfuse._bench.revision import revision
from convfuse._bench.timing import CPU_SECONDS, Turn, take_turns
from convfuse._bench.workloads import Workload
from convfuse._explain import PYTORCH, Row
from convfuse._files import InputError, first_line
from convfuse._records.fields import MAX_NUMBER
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
    seconds: float = CPU_SECONDS

    @property
    def switches(self) -> dict[str, bool]:
        return {name: True for name in ("frozen", "direct_only") if getattr(self, name)}


class _Judge:
    """Compares results with the stock model's."""

    @torch.no_grad()
    def __init__(
        self, workload: Workload, model: nn.Module, inputs: list[Any], device: torch.device, exact: bool, tf32: bool
    ) -> None:
        # Dropout draws the same numbers only in the same precision, layout and implementation.
        self.random = workload.random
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
            attempt.error = error if error < MAX_NUMBER else None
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


class Contest:
    """One workload's model, inputs and reference. Entering a contestant checks its result, and gives its turn."""

    def __init__(self, workload: Workload, settings: Settings, *, exact: bool, tf32: bool | None = None) -> None:
        """The reference is float64 if `exact`. `tf32` says whether to allow for it, if not as the device does."""
        self._workload, self._settings = workload, settings
        self._model, self._inputs = workload.build(settings.device)
        tf32 = machine.uses_tf32(settings.device) if tf32 is None else tf32
        self._judge = _Judge(workload, self._model, self._inputs, settings.device, exact, tf32)
        self.rows: list[Row] = []  # of `explain`, once the planner's choice has been entered

    @functools.cached_property
    def _fast(self) -> nn.Module:
        return convfuse.optimize(copy.deepcopy(self._model), strict=True, **self._settings.switches)

    def our_attempt(self, candidate: Any = None) -> Attempt:
        """The planner's choice, or one of its candidates."""
        switches = self._settings.switches
        call = f"convfuse.optimize(model{''.join(f', {switch}=True' for switch in switches)})"
        if candidate is None:
            return Attempt(OURS + (f" ({', '.join(switches)})" if switches else ""), revision(), call)
        estimate = candidate.seconds * 1e9
        return Attempt(candidate.name, revision(), call, algorithm=candidate.name, estimate_ns=estimate)

    def enter_ours(self, attempt: Attempt) -> Turn:
        setting = functools.partial(_our_setting, self._settings.device, attempt.algorithm)
        turn = Turn(attempt.name, functools.partial(self._fast, *self._inputs), setting)
        self._judge.check(attempt, turn)
        if not attempt.algorithm:
            with turn.setting():
                self.rows = list(convfuse.explain(self._fast, *self._inputs).rows)
            for row in [row for row in self.rows if row.kernel == PYTORCH][:1]:
                attempt.status, attempt.note = "policy_violation", f"{row.name} ran in PyTorch: {row.reason}"
        return turn

    @torch.no_grad()
    def enter_peer(self, attempt: Attempt, peer: Peer) -> Turn | None:
        """None if the peer does not apply."""
        call = peer.prepare(copy.deepcopy(self._model), self._inputs)
        if call is None:
            return None
        self._judge.check(attempt, turn := Turn(peer.name, call))
        return turn

    def outcome(self, attempts: list[Attempt]) -> Outcome:
        """Its floor is left for the caller, who knows the machine."""
        reference, given = self._judge.reference, tensors(self._inputs)
        outputs = [_array(y, torch.float32) for y in reference.outputs]
        return Outcome(
            name=self._workload.name,
            definition=self._workload.definition,
            catalogued=self._workload.catalogued,
            inputs=[_array(x, x.dtype) for x in given],
            outputs=outputs,
            observed_at=datetime.datetime.now(datetime.timezone.utc).isoformat(timespec="milliseconds")[:-6] + "Z",
            reference=self._judge.name,
            bound=reference.bound,
            attempts=attempts,
            kernels=[row.kernel for row in self.rows],
            fusion=_fusion(self.rows),
            flops=sum(row.flops for row in self.rows),
            bytes=memory.size_of([*given, *self._model.parameters()]) + 4 * sum(math.prod(y.shape) for y in outputs),
            floor_ns=None,
        )


def run(workload: Workload, settings: Settings, *, exact: bool, progress: Progress) -> Outcome:
    """Everyone takes turns in this process: the planner's choice, each algorithm if those are wanted, and the peers."""
    progress("computing the reference", 0)
    contest = Contest(workload, settings, exact=exact)
    entries = _enter_everyone(contest, settings, progress)
    outcome = contest.outcome([attempt for attempt, _ in entries])
    del contest  # its reference is as large as the output
    right = [(attempt, turn) for attempt, turn in entries if turn and attempt.status == PASSED]
    samples = take_turns([turn for _, turn in right], settings.device, settings.samples, progress, settings.seconds)
    for (attempt, _), column in zip(right, samples, strict=True):
        attempt.samples_ns = column
    return outcome


def _enter_everyone(contest: Contest, settings: Settings, progress: Progress) -> list[Entry]:
    entries: list[Entry] = []

    def add(attempt: Attempt, enter: Callable[[Attempt], Turn | None]) -> None:
        progress(f"checking {attempt.name}", 0)
        turn = None
        with _failure_noted(attempt):
            turn = enter(attempt)
        if turn or attempt.status != PASSED:
            entries.append((attempt, turn))

    add(ours := contest.our_attempt(), contest.enter_ours)
    if ours.status == PASSED and not contest.rows:
        raise InputError("the model runs no convolution, so convfuse would have nothing to do")
    for candidate in contest.rows[0].candidates if settings.algorithms and len(contest.rows) == 1 else ():
        if not candidate.refusal:
            add(contest.our_attempt(candidate), contest.enter_ours)
    for peer in settings.peers:
        add(Attempt(peer.name, peer.revision, peer.call), functools.partial(contest.enter_peer, peer=peer))
    return entries


def _array(values: Tensor, float_type: torch.dtype) -> Array:
    dtype = float_type if values.is_floating_point() else values.dtype
    return Array(list(values.shape), str(dtype).removeprefix("torch."), list(values.stride()))


def _fusion(rows: list[Row]) -> str:
    unfinished = [row for row in rows if row.left]
    if len(rows) == 1:
        return f"left to PyTorch: {', '.join(rows[0].left)} ({rows[0].reason})" if unfinished else "fully fused"
    stops = collections.Counter((", ".join(row.left), row.reason) for row in unfinished).most_common(1)
    why = "".join(f" (left to PyTorch at {count}: {left}; {reason})" for (left, reason), count in stops)
    return f"{len(rows) - len(unfinished)} of {len(rows)} convolutions fully fused{why}"
