"""Sorts runs into the groups within which they can be compared, and words their figures."""

from __future__ import annotations

import collections
import dataclasses
import functools
import math
import statistics
from collections.abc import Iterable

from convfuse._files import InputError
from convfuse._records.manifests import HARNESS
from convfuse._records.reader import Identity, Run


def duration(*nanoseconds: float) -> str:
    """One time, or a range of two, in the unit that suits the last, to four digits."""
    last = nanoseconds[-1]
    unit, size = ("s", 1e9) if last >= 1e9 else ("ms", 1e6) if last >= 1e6 else ("µs", 1e3)
    decimals = max(0, 3 - math.floor(math.log10(max(last / size, 1))))
    return " to ".join(f"{value / size:.{decimals}f}" for value in nanoseconds) + f" {unit}"


@dataclasses.dataclass(frozen=True)
class Row:
    """A run as it is shown."""

    run: Run
    rank: str
    name: str
    time: str
    interval: str = ""
    extremes: str = ""
    samples: str = ""
    relative: str = ""


@dataclasses.dataclass
class Group:
    """The runs of one workload under one protocol in one environment."""

    workload: Identity
    runs: list[Run]

    @functools.cached_property
    def ranked(self) -> list[tuple[Run, int]]:
        """The runs that passed and their times, fastest first."""
        return sorted(((run, run.timing.value) for run in self.runs if run.timing), key=lambda pair: pair[1])

    def fastest(self, *, ours: bool) -> int | None:
        return next((time for run, time in self.ranked if run.ours == ours), None)

    @property
    def speedup(self) -> float | None:
        ours, peer = self.fastest(ours=True), self.fastest(ours=False)
        return peer / ours if ours and peer else None

    @property
    def floor_ns(self) -> float | None:
        return next((run.floor_ns for run, _ in self.ranked if run.ours and run.floor_ns), None)

    @property
    def verdict(self) -> str:
        parts = []
        if self.speedup:
            parts.append(f"runs at {self.speedup:.2f}x the speed of the fastest peer")
        if self.floor_ns and (ours := self.fastest(ours=True)):
            floor = f"this machine's floor for a direct method ({duration(self.floor_ns)})"
            parts.append(f"takes {ours / self.floor_ns:.2f}x {floor}")
        return f"convfuse {' and '.join(parts)}." if parts else ""

    @functools.cached_property
    def _namesakes(self) -> collections.Counter[str]:
        builds = {(run.implementation.title, run.implementation.digest) for run in self.runs}
        return collections.Counter(title for title, _ in builds)

    def name(self, run: Run) -> str:
        """The implementation's name, and its revision if another one here has the same name."""
        built = run.implementation
        twin = self._namesakes[built.title] > 1
        return f"{built.title} ({built.details} {built.digest[7:13]})".replace("( ", "(") if twin else built.title

    @property
    def rows(self) -> list[Row]:
        ranked, rows = self.ranked, []
        for rank, (run, time) in enumerate(ranked, 1):
            timing = run.timing
            assert timing is not None
            known = timing.minimum is not None and timing.maximum is not None
            row = Row(
                run,
                rank=str(rank) if len(ranked) > 1 else "",
                name=self.name(run),
                time=duration(time) + ("" if timing.statistic == "mean" else f" ({timing.statistic})"),
                interval=duration(*timing.interval) if timing.interval else "",
                extremes=duration(timing.minimum or 0, timing.maximum or 0) if known else "",
                samples=str(timing.samples or ""),
                relative=f"{time / ranked[0][1]:.2f}x" if len(ranked) > 1 else "",
            )
            rows.append(row)
        failed = [run for run in self.runs if not run.timing]
        return rows + [
            Row(run, "", self.name(run), "not timed" if run.status == "passed" else f"failed: {run.status}")
            for run in failed
        ]


@dataclasses.dataclass
class Machine:
    """The groups that share an environment and a protocol."""

    environment: Identity
    protocol: Identity
    groups: list[Group]

    @property
    def ours(self) -> bool:
        return any(run.ours for group in self.groups for run in group.runs)

    @property
    def mode(self) -> str:
        """What follows a title if these are not forward passes in float32, such as ": training step"."""
        _, found, mode = self.protocol.title.partition(f"{HARNESS}, ")
        return f": {mode}" if found else ""

    @property
    def details(self) -> str:
        """What the environment's title does not say already."""
        return self.environment.details.removeprefix(self.environment.title).strip(", ")

    @property
    def verdict(self) -> str:
        ratios = [group.speedup for group in self.groups if group.speedup]
        if len(ratios) < 2:
            return ""
        mean = statistics.geometric_mean(ratios)
        return (
            f"Over {len(ratios)} workloads, convfuse runs at {mean:.2f}x the speed of the fastest peer"
            f" (geometric mean; {min(ratios):.2f}x to {max(ratios):.2f}x)."
        )


def at_least_time(run: Run) -> Run:
    """The run with its least time as its time. Raises `InputError` if its record has none."""
    if run.timing is None:
        return run
    if not run.timing.minimum:
        raise InputError(f"--statistic is least, but {run.implementation.title} on {run.workload.title} has no minimum")
    timing = dataclasses.replace(run.timing, value=run.timing.minimum, statistic="least", interval=None)
    return dataclasses.replace(run, timing=timing)


def by_machine(runs: Iterable[Run]) -> list[Machine]:
    """Machines with runs of ours come first. A run that is given twice counts once."""
    tree: dict[tuple[Identity, Identity], dict[Identity, dict[str, Run]]] = {}
    for run in runs:
        tree.setdefault((run.environment, run.protocol), {}).setdefault(run.workload, {})[run.digest] = run
    machines = [
        Machine(*setting, [Group(workload, list(runs.values())) for workload, runs in groups.items()])
        for setting, groups in tree.items()
    ]
    return sorted(machines, key=lambda machine: not machine.ours)
