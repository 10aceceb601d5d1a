"""Fits rates to timings by damped Gauss-Newton steps, with derivatives from the planner's own estimates.

The unknowns are the logarithms of the factors by which the rates change, so every rate stays positive. The residuals
are the logarithms of estimate over time. A prior pulls each factor towards 1, where an undetermined rate stays.
"""

from __future__ import annotations

import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from convfuse import _native
from convfuse._refit.planner import Planner
from convfuse._refit.timing import Timing

Array = NDArray[np.float64]

_STEPS = 6
_PROBE = 0.01  # the step of a finite difference
_NOISE = 0.1  # of a residual. One beyond it counts in proportion to its size, and not to its square
_MOST_CHANGE = math.log(30)
# An error that all candidates of a layer share changes no choice, so this part of it is forgiven.
_FORGIVEN = 0.6
# How far each kind of rate is expected to be off. The clock scales every estimate, and may be anything.
_SPREADS = {"fitted": 0.3, "assumed": 0.3, "counted": 0.15, "published": 0.15}
_CLOCK, _CLOCK_SPREAD = "cycles_per_second", 3.0


class _Objective:
    def __init__(self, planner: Planner, timings: Sequence[Timing]) -> None:
        self._planner, self._timings = planner, timings
        free = [rate for rate in planner.rates.values() if rate.source != _native.rates.Source.policy]
        self._start = {rate.name: rate.value for rate in free}
        self.spreads = np.array([_CLOCK_SPREAD if rate.name == _CLOCK else _SPREADS[rate.source.name] for rate in free])
        self._layer_starts = np.cumsum([len(timing.seconds) for timing in timings])[:-1]

    def values(self, change: Array) -> dict[str, float]:
        return {name: value * math.exp(by) for (name, value), by in zip(self._start.items(), change, strict=True)}

    def residuals(self, change: Array, otherwise: Array | float) -> Array:
        """One for each timed candidate; from `otherwise` if these rates no longer list it."""
        ratios: list[float] = []
        with self._planner.using(self.values(change)):
            for layer, seconds in self._timings:
                estimates = self._planner.estimates(layer)
                ratios += (estimates.get(name, math.nan) / time for name, time in seconds.items())
        return np.where(np.isnan(ratios), otherwise, np.log(ratios))

    def slopes(self, change: Array, otherwise: Array) -> Array:
        """A row for each residual, and a column for each rate."""
        here = self.residuals(change, math.nan)
        moved = [self.residuals(change + probe, math.nan) for probe in _PROBE * np.eye(len(change))]
        slopes = (np.array(moved) - here).T / _PROBE
        # No estimate grows much faster than a rate, unless the probe has crossed a jump. NaN fails this test too.
        return np.where(np.abs(slopes) < 2, slopes, otherwise)

    def scaled(self, rows: Array) -> Array:
        """Residuals, or their slopes, as the loss counts them."""
        layers = np.split(rows, self._layer_starts)
        forgiven: Array = np.concatenate([layer - _FORGIVEN * layer.mean(axis=0) for layer in layers])
        return forgiven / _NOISE

    def loss(self, change: Array, residuals: Array) -> float:
        sizes = np.abs(self.scaled(residuals))
        return float(np.where(sizes < 1, sizes**2, 2 * sizes - 1).sum() + np.square(change / self.spreads).sum())

    def step(self, change: Array, residuals: Array, slopes: Array) -> Array:
        """To the least loss of the linear model, by reweighted least squares."""
        errors, design, stiffness = self.scaled(residuals), self.scaled(slopes), self.spreads**-2
        step = np.zeros_like(change)
        for _ in range(10):
            weighted = design.T / np.maximum(np.abs(errors + design @ step), 1)
            step[:] = np.linalg.solve(weighted @ design + np.diag(stiffness), -weighted @ errors - stiffness * change)
        return np.clip(change + step, -_MOST_CHANGE, _MOST_CHANGE) - change


def fit(planner: Planner, timings: Sequence[Timing]) -> dict[str, float]:
    """Every rate's new value. The planner keeps its present ones, which must list every timed candidate."""
    objective = _Objective(planner, timings)
    change = np.zeros_like(objective.spreads)
    residuals = objective.residuals(change, math.nan)
    slopes = np.zeros((len(residuals), len(change)))
    for _ in range(_STEPS):
        slopes = objective.slopes(change, slopes)
        step, before = objective.step(change, residuals, slopes), objective.loss(change, residuals)
        for part in (step, step / 2, step / 4):
            tried = objective.residuals(change + part, residuals + slopes @ part)
            if objective.loss(change + part, tried) < before:
                change, residuals = change + part, tried
                break
        if objective.loss(change, residuals) > 0.99 * before:
            break
    return planner.values() | {name: float(f"{value:.4g}") for name, value in objective.values(change).items()}


def still_listed(planner: Planner, timings: Sequence[Timing]) -> list[Timing]:
    """The timings without the candidates that the planner does not list now, as after a change of its code."""
    kept = []
    for layer, seconds in timings:
        estimates = planner.estimates(layer)
        if known := {name: time for name, time in seconds.items() if name in estimates}:
            kept.append(Timing(layer, known))
    return kept


class Score(NamedTuple):
    """As fractions. The error is the larger of estimate and time over the smaller, less 1. Regret is the chosen
    candidate's time over the fastest one's, less 1."""

    median_error: float
    mean_regret: float
    worst_regret: float
    untimed_choices: int  # layers where the planner prefers a candidate that has no time, and so is passed over


def score(planner: Planner, timings: Sequence[Timing]) -> Score:
    errors: list[float] = []
    regrets, untimed = [], 0
    for layer, seconds in timings:
        estimates = planner.estimates(layer)
        timed = [name for name in estimates if name in seconds]
        untimed += next(iter(estimates)) not in seconds
        errors += (math.expm1(abs(math.log(estimates[name] / seconds[name]))) for name in timed)
        if timed:
            regrets.append(seconds[timed[0]] / min(seconds.values()) - 1)
    if not regrets:
        return Score(math.nan, math.nan, math.nan, untimed)
    return Score(statistics.median(errors), statistics.fmean(regrets), max(regrets), untimed)
