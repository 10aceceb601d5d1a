"""Runs one workload: prepares convfuse and its peers, checks each one's result, and times those that are right."""

from __future__ import annotations

import collections
import contextlib
import copy
import dataclasses
import datetime
import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch
from torch import Tensor, nn

import convfuse
from convfuse import _settings
from convfuse._bench import machine, memory
from convfuse._bench.accuracy import tensors
from convfuse._bench.audit import audit
from convfuse._bench.judge import Judge
from convfuse._bench.modes import INFERENCE, Mode, name_of
from convfuse._bench.peers import Peer
from convfuse._bench.revision import revision
from convfuse._bench.timing import CPU_SECONDS, Turn, take_turns
from convfuse._bench.workloads import Workload
from convfuse._explain import PYTORCH, Row
from convfuse._files import InputError, first_line
from convfuse._records.results import OURS, PASSED, Array, Attempt, Outcome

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
    mode: Mode = INFERENCE

    @property
    def switches(self) -> dict[str, bool]:
        return {name: True for name in ("frozen", "direct_only") if getattr(self, name)}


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
        self._model, self._inputs = settings.mode.converted(*workload.build(settings.device))
        if settings.mode.train and not workload.whole_model:  # a layer passes gradients on to those before it
            self._inputs = [x.detach().requires_grad_() for x in self._inputs]
        tf32 = machine.uses_tf32(settings.device) if tf32 is None else tf32
        self._judge = Judge(workload, self._model, self._inputs, settings.mode, exact=exact, tf32=tf32)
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
        device, mode = self._settings.device, self._settings.mode
        setting = functools.partial(_our_setting, device, attempt.algorithm)
        turn = Turn(attempt.name, mode.call(self._fast, self._inputs, self._fast.parameters()), setting)
        self._judge.check(attempt, turn)
        if mode.train:
            attempt.peak_bytes, left = audit(turn, device)
            if left:
                attempt.status, attempt.note = "policy_violation", f"a part of the step ran in PyTorch, as {left[0]}"
        if not attempt.algorithm:
            with turn.setting(), mode.forward_pass(device):
                self.rows = list(convfuse.explain(self._fast, *self._inputs).rows)
            for row in [row for row in self.rows if row.kernel == PYTORCH][:1]:
                attempt.status, attempt.note = "policy_violation", f"{row.name} ran in PyTorch: {row.reason}"
        return turn

    @torch.no_grad()
    def enter_peer(self, attempt: Attempt, peer: Peer) -> Turn | None:
        """None if the peer does not apply."""
        model, mode = copy.deepcopy(self._model), self._settings.mode
        if (prepared := peer.prepare(model, self._inputs)) is None:
            return None
        self._judge.check(attempt, turn := Turn(peer.name, mode.call(*prepared, model.parameters())))
        if mode.train:
            attempt.peak_bytes = audit(turn, self._settings.device).peak_bytes
        return turn

    def outcome(self, attempts: list[Attempt]) -> Outcome:
        """Its floor is left for the caller, who knows the machine."""
        judge, mode, given = self._judge, self._settings.mode, tensors(self._inputs)
        results = judge.reference.outputs
        dtypes = judge.dtypes or [torch.float32 if y.is_floating_point() else y.dtype for y in results]
        moved = memory.size_of([*given, *self._model.parameters()])
        moved += sum(y.numel() * dtype.itemsize for y, dtype in zip(results, dtypes, strict=True))
        flops = sum(row.flops for row in self.rows)
        if mode.train:  # each tensor has a gradient, and each convolution two, but a model's input needs none
            moved, flops = 2 * moved, 3 * flops - sum(row.flops for row in self.rows[: self._workload.whole_model])
        return Outcome(
            name=self._workload.name,
            definition="; ".join(filter(None, [self._workload.definition, mode.title])),
            catalogued=self._workload.catalogued if mode == INFERENCE else None,
            inputs=[_array(x, x.dtype) for x in given],
            outputs=list(map(_array, results, dtypes)),
            observed_at=datetime.datetime.now(datetime.timezone.utc).isoformat(timespec="milliseconds")[:-6] + "Z",
            reference=judge.name,
            bound=judge.reference.bound,
            attempts=attempts,
            kernels=[row.kernel for row in self.rows],
            fusion=_fusion(self.rows),
            flops=flops,
            bytes=moved,
            floor_ns=None,
            gradient_bound=judge.gradient_bound,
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


def _array(values: Tensor, dtype: torch.dtype) -> Array:
    return Array(list(values.shape), name_of(dtype), list(values.stride()))


def _fusion(rows: list[Row]) -> str:
    unfinished = [row for row in rows if row.left]
    if len(rows) == 1:
        return f"left to PyTorch: {', '.join(rows[0].left)} ({rows[0].reason})" if unfinished else "fully fused"
    stops = collections.Counter((", ".join(row.left), row.reason) for row in unfinished).most_common(1)
    why = "".join(f" (left to PyTorch at {count}: {left}; {reason})" for (left, reason), count in stops)
    return f"{len(rows) - len(unfinished)} of {len(rows)} convolutions fully fused{why}"
