"""The planner as a black box: rates go in, and each candidate's estimate comes out."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Iterator, Mapping

from convfuse import _native
from convfuse._refit.layers import Layer

Seconds = dict[str, float]  # by the candidate's name


@dataclasses.dataclass(frozen=True)
class Machine:
    """What timings and rates hold for."""

    device: str  # "cpu" or "cuda"
    product: str
    threads: int = 1
    instruction_set: str = ""

    def __str__(self) -> str:
        threads = f"{self.threads} thread{'s' * (self.threads > 1)}"
        return f"{self.product}, {self.instruction_set}, {threads}" if self.device == "cpu" else self.product


class Planner:
    def __init__(self, machine: Machine, device_index: int = 0) -> None:
        self.machine, self.device_index = machine, device_index
        self._device = _native.Device[machine.device]
        self.rates = {rate.name: rate for rate in _native.rates.table(self._device)}

    def values(self) -> dict[str, float]:
        return {name: rate.value for name, rate in self.rates.items()}

    @contextlib.contextmanager
    def using(self, values: Mapping[str, float]) -> Iterator[None]:
        """Changes rates for the whole process, so no other thread may plan meanwhile."""
        before = {name: self.rates[name].value for name in values}
        try:
            for name, value in values.items():
                self.rates[name].value = value
            yield
        finally:
            for name, value in before.items():
                self.rates[name].value = value

    def estimates(self, layer: Layer) -> Seconds:
        """Of the candidates that apply, cheapest first. The rates have a say in which are listed."""
        candidates = _native.candidates(layer.problem(), self._options(layer))
        return {each.name: each.seconds for each in candidates if not each.refusal}

    def plan(self, layer: Layer, name: str) -> _native.Plan:
        return _native.Plan(layer.problem(), self._options(layer, name))

    def _options(self, layer: Layer, algorithm: str = "") -> _native.Options:
        return _native.Options(
            device=self._device,
            device_index=self.device_index,
            threads=self.machine.threads,
            allow_tf32=True,
            prepacked=layer.prepacked,
            algorithm=algorithm,
            instruction_set=self.machine.instruction_set,
        )
