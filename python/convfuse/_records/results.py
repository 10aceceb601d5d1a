"""A benchmark's raw results: every sample, and all that a record needs to be written on another machine.

These classes are a stored format. A new field needs a default, and any other change a new VERSION.
"""

from __future__ import annotations

import dataclasses
import functools
import json
import statistics
import types
import typing
from typing import Any

from convfuse._records.fields import MAX_ITEMS, Field

FORMAT = "convfuse-results"
VERSION = 1
OURS = "convfuse"
PASSED = "passed"
_STATUSES = (PASSED, "incorrect_shape", "incorrect_dtype", "incorrect_numerical", "runtime_error", "policy_violation")
_MAX_SPEC = 10_000
_hints: Any = functools.cache(typing.get_type_hints)


@dataclasses.dataclass
class Revision:
    """The build of a project that ran."""

    project: str
    version: str
    commit: str | None = None
    tree_digest: str | None = None


@dataclasses.dataclass
class Attempt:
    """One implementation on one workload. Only one that passed the check has samples."""

    name: str
    revision: Revision
    call: str
    status: str = PASSED  # one of KernelIndex's
    error: float | None = None  # None if it is beyond measure, or was not compared
    note: str = ""
    samples_ns: list[int] = dataclasses.field(default_factory=list)
    algorithm: str | None = None  # if one was forced
    estimate_ns: float | None = None  # the planner's, for that algorithm
    gradient_error: float | None = None  # of a training step, as is the next
    peak_bytes: int | None = None

    @property
    def mean_ns(self) -> float:
        return statistics.fmean(self.samples_ns)

    @property
    def deviation_ns(self) -> float:
        return statistics.pstdev(self.samples_ns)


@dataclasses.dataclass
class Array:
    shape: list[int]
    dtype: str
    strides: list[int]


@dataclasses.dataclass
class Outcome:
    """All attempts at one workload."""

    name: str
    definition: str  # with the inputs, this is the workload's identity
    catalogued: str | None  # its workloadDigest in KernelIndex
    inputs: list[Array]
    outputs: list[Array]
    observed_at: str
    reference: str
    bound: float
    attempts: list[Attempt]
    kernels: list[str]  # one for each convolution
    fusion: str
    flops: float  # of a direct method
    bytes: int  # inputs, parameters and outputs, once each
    floor_ns: float | None
    gradient_bound: float | None = None  # of a training step

    @property
    def ours(self) -> Attempt:
        return self.attempts[0]

    @property
    def peers(self) -> list[Attempt]:
        return [attempt for attempt in self.attempts if attempt.revision.project != OURS]

    @property
    def forced(self) -> list[Attempt]:
        return [attempt for attempt in self.attempts if attempt.algorithm]

    @property
    def speedup(self) -> float | None:
        """The fastest peer's mean time divided by ours."""
        times = [peer.mean_ns for peer in self.peers if peer.samples_ns]
        return min(times) / self.ours.mean_ns if times and self.ours.samples_ns else None


@dataclasses.dataclass
class Results:
    environment: dict[str, Any]  # an ExecutionEnvironment's spec
    protocol: dict[str, Any]  # a BenchmarkProtocol's spec
    flops_per_second: float  # the machine's measured ceilings
    bytes_per_second: float
    outcomes: list[Outcome]
    mode: str = ""  # in words, unless it is a forward pass in float32. The protocol has it too.

    def floor_ns(self, outcome: Outcome) -> float | None:
        """The time of a direct method at this machine's ceilings, if both they and the convolutions are known."""
        if not (outcome.kernels and self.flops_per_second and self.bytes_per_second):
            return None
        return 1e9 * max(outcome.flops / self.flops_per_second, outcome.bytes / self.bytes_per_second)

    def to_json(self) -> str:
        return json.dumps({"format": FORMAT, "version": VERSION, **dataclasses.asdict(self)}, allow_nan=False) + "\n"


def is_results(document: Field) -> bool:
    return isinstance(document.value, dict) and document.value.get("format") == FORMAT


def parse_results(document: Field) -> Results:
    document["version"].require(document["version"].value == VERSION, f"{VERSION}; a later release may read it")
    for key in ("vendor", "product", "architecture"):
        document["environment"]["hardware"][key].text()
    for key in ("environment", "protocol"):  # each run of a record repeats them
        if len(repr(document[key].value)) > _MAX_SPEC:
            document[key].fail(f"is longer than the limit of {_MAX_SPEC:,} characters")
    attempts = (attempt for outcome in document["outcomes"].entries() for attempt in outcome["attempts"].entries())
    for count, attempt in enumerate(attempts, 1):
        attempt["status"].require(attempt["status"].value in _STATUSES, f"one of {', '.join(_STATUSES)}")
        if count > MAX_ITEMS:
            document["outcomes"].fail(f"has more attempts than the limit of {MAX_ITEMS:,}")
    results: Results = _parse(Results, document)
    return results


def _parse(kind: Any, field: Field) -> Any:
    """The field as a value of the annotated type."""
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if origin in (types.UnionType, typing.Union):
        return _parse(arguments[0], field) if field else None
    if field.path.endswith(".samples_ns"):  # the one list that can be long
        return field.integers()
    if origin is list:
        field.require(True, "")
        return [_parse(arguments[0], item) for item in field.entries()]
    if not dataclasses.is_dataclass(kind):
        readers: dict[Any, Any] = {str: field.text, int: field.integer, float: field.number, dict: field.mapping}
        return readers[origin or kind]()
    hints, given = _hints(kind), field.mapping()
    needed = [
        member.name
        for member in dataclasses.fields(kind)
        if member.name in given or member.default is member.default_factory is dataclasses.MISSING
    ]
    return typing.cast(Any, kind)(**{name: _parse(hints[name], field[name]) for name in needed})
