"""Compares each contestant's results with the stock model's. docs/cli.md gives the bounds."""

from __future__ import annotations

import copy
import dataclasses
import math
import statistics
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from convfuse import _internals
from convfuse._bench import machine
from convfuse._bench.accuracy import FP32_BOUND, TF32_BOUND, Reference, call_seeded, norm_of_difference, tensors
from convfuse._bench.modes import INFERENCE, Mode, Step, name_of
from convfuse._bench.timing import Turn
from convfuse._bench.workloads import Workload
from convfuse._files import InputError
from convfuse._records.fields import MAX_NUMBER
from convfuse._records.results import OURS, Attempt

PEER_SLACK = 5  # Peers make no promise of our bound, and to drop one that just misses it would flatter us.
MODEL_SLACK = 8  # The bound is about one convolution. A model may magnify errors, as PyTorch's own fp32 result shows.
COARSE_SLACK = 2  # In TF32 and in 16 bits the error is the type's, whatever the algorithm.

_NUDGE = 1 + 2**-22  # after which every layer rounds differently
_PARAMETER_FLOOR = 0.1  # of the median rms. The gradient of a bias in front of a norm is nothing but rounding.


class Gradients:
    """The stock model's. They are compared in the 2-norm, since a rounding that tips a ReLU or a pool changes single
    elements by any amount."""

    def __init__(self, exact: Step) -> None:
        self._exact = _gradients(exact)
        present = [each for each in exact.of_parameters if each is not None]
        sizes = [_norm(each) / math.sqrt(each.numel()) for each in present if each.numel()]
        floor = _PARAMETER_FLOOR * statistics.median_high(sizes or [0.0])
        floors = [0.0] * len(exact.of_inputs) + [floor] * len(exact.of_parameters)
        self._scales = [
            _norm(each) + floor * math.sqrt(each.numel()) if each is not None else 0.0
            for each, floor in zip(self._exact, floors, strict=True)
        ]

    def error(self, step: Step) -> float:
        """That of the worst gradient. Infinite if one is missing or has another shape."""
        found = _gradients(step)
        if list(map(_shape, found)) != list(map(_shape, self._exact)):
            return math.inf
        worst = 0.0
        for got, wanted, scale in zip(found, self._exact, self._scales, strict=True):
            if got is not None and wanted is not None and (distance := norm_of_difference(got, wanted)):
                worst = max(worst, distance / scale if math.isfinite(distance) and scale else math.inf)
        return worst


class Judge:
    @torch.no_grad()
    def __init__(
        self, workload: Workload, model: nn.Module, inputs: list[Any], mode: Mode, *, exact: bool, tf32: bool
    ) -> None:
        """The reference is float64 if `exact`, and `tf32` says whether to allow for that."""
        self._workload, self._model, self._inputs, self._mode = workload, model, inputs, mode
        self._device = tensors(inputs)[0].device
        self.gradients: Gradients | None = None
        self.gradient_bound: float | None = None
        self.dtypes: list[torch.dtype] | None = None  # of the outputs, unless they follow from float32 inputs
        # Dropout draws the same numbers only in the same precision, layout and implementation.
        exact = exact and not workload.random
        self.name = "float64" if exact else "PyTorch's fp32"
        with machine.switched(torch.backends.cudnn, benchmark=False):
            self.reference = self._for_inference(exact, tf32) if mode == INFERENCE else self._for_mode(exact, tf32)
        if not self.reference.outputs:
            raise InputError("the model returns no tensor")

    def _for_inference(self, exact: bool, tf32: bool) -> Reference:
        with machine.convolving_in("ieee", self._device):
            reference = Reference.of(self._model, self._inputs, tf32=tf32, floor=self._workload.floor, exact=exact)
            if exact and self._workload.whole_model:
                return reference.widened(MODEL_SLACK * _finite(reference.error(self._stock(INFERENCE))))
        return reference

    def _for_mode(self, exact: bool, tf32: bool) -> Reference:
        """The bounds follow from the error of the stock model in this very mode."""
        mode, wide = self._mode, torch.float64 if exact else torch.float32
        with machine.convolving_in("ieee", self._device):
            wanted = self._stock(Mode(mode.train, wide), lambda x: x.to(wide), wide)
        narrow = mode.narrowest is not torch.float32
        is_reference = not (exact or narrow or tf32)  # then only other roundings show what the model magnifies
        own = self._stock(mode, (lambda x: x * _NUDGE) if is_reference else None)
        least = torch.finfo(mode.narrowest).eps if narrow else TF32_BOUND if tf32 else FP32_BOUND
        slack = COARSE_SLACK if narrow or tf32 else MODEL_SLACK
        if mode.train:
            self.gradients = Gradients(wanted)
            # Errors of relative size e tip about a share e of the kinks, which moves a gradient by the root of e.
            tipped = math.sqrt(least) if self._workload.has_steps else least
            self.gradient_bound = max(tipped, slack * _finite(self.gradients.error(own)))
        self.dtypes = [y.dtype for y in _outputs(own)]
        reference = Reference(_outputs(wanted), self._workload.floor)
        allowed = slack * _finite(reference.error(_outputs(own)))
        return dataclasses.replace(reference, bound=least + allowed if narrow else max(least, allowed))

    def _stock(
        self, mode: Mode, change: Callable[[Tensor], Tensor] | None = None, dtype: torch.dtype | None = None
    ) -> Any:
        """Runs a copy of the model, converted to `dtype`, on floating-point inputs with this change."""

        def changed(x: Tensor) -> Tensor:
            return change(x).detach().requires_grad_(x.requires_grad) if change and x.is_floating_point() else x

        model, inputs = copy.deepcopy(self._model).to(dtype), _internals.tree_map_only(Tensor, changed, self._inputs)
        call = mode.call(model, inputs, model.parameters())
        return call_seeded(lambda *_: call(), inputs)

    def check(self, attempt: Attempt, turn: Turn) -> None:
        """Calls the turn once, and enters its errors and its status."""
        ours = attempt.revision.project == OURS
        with turn.setting():
            result = call_seeded(lambda *_: turn.call(), self._inputs)
        outputs = _outputs(result)
        shapes, wanted = ([list(y.shape) for y in ys] for ys in (outputs, self.reference.outputs))
        if shapes != wanted:
            attempt.status, attempt.note = "incorrect_shape", f"the output's shape is {shapes}, not {wanted}"
        elif ours and self.dtypes not in (None, dtypes := [y.dtype for y in outputs]):
            note = f"the output's dtype is {_names(dtypes)}, not {_names(self.dtypes or ())}"
            attempt.status, attempt.note = "incorrect_dtype", note
        elif self._workload.random and not ours:
            attempt.note = "only its shape was checked, since the model draws random numbers"
        else:
            slack = 1 if ours else PEER_SLACK
            if self.gradients and self.gradient_bound:
                error = self.gradients.error(result)
                attempt.gradient_error = _held(attempt, "a gradient's error", error, slack * self.gradient_bound)
            attempt.error = _held(attempt, "its error", self.reference.error(outputs), slack * self.reference.bound)


def _held(attempt: Attempt, subject: str, error: float, bound: float) -> float | None:
    """Fails the attempt if the error is over the bound. Returns the error as a record can hold it."""
    if error > bound:
        attempt.status, attempt.note = "incorrect_numerical", f"{subject} is {error:.1e}, over {bound:.1e}"
    return error if error < MAX_NUMBER else None


def _outputs(result: Any) -> list[Tensor]:
    return result.outputs if isinstance(result, Step) else tensors(result)


def _gradients(step: Step) -> list[Tensor | None]:
    """An embedding's may be sparse."""
    return [each if each is None else each.to_dense() for each in (*step.of_inputs, *step.of_parameters)]


def _shape(gradient: Tensor | None) -> torch.Size | None:
    return None if gradient is None else gradient.shape


def _norm(gradient: Tensor) -> float:
    return float(torch.linalg.vector_norm(gradient.to_dense(), dtype=torch.float64))


def _finite(error: float) -> float:
    return error if math.isfinite(error) else 0.0


def _names(dtypes: Sequence[torch.dtype]) -> str:
    return ", ".join(map(name_of, dtypes))
