"""Reads record files into runs, and verifies their digests."""

from __future__ import annotations

import dataclasses
from pathlib import Path
from typing import Any

from convfuse._files import InputError, shortened
from convfuse._records import catalogue
from convfuse._records.documents import read_documents
from convfuse._records.fields import Field
from convfuse._records.manifests import API_VERSION, HARNESS, confidence95, digest
from convfuse._records.results import OURS, PASSED, Results, is_results, parse_results
from convfuse._records.submission import FLOOR_METRIC, submission

_LISTS = {
    "projects": "SoftwareProject",
    "operations": "OperationSpec",
    "workloads": "WorkloadCase",
    "implementations": "ImplementationRevision",
}
_CATALOGUED = {"workloads": set(catalogue.OPERATIONS), "operations": set(catalogue.OPERATIONS.values())}


@dataclasses.dataclass(frozen=True)
class Identity:
    """A manifest's digest, and what to call it."""

    digest: str
    title: str = dataclasses.field(compare=False)
    details: str = dataclasses.field(compare=False, default="")


@dataclasses.dataclass(frozen=True)
class Timing:
    """In nanoseconds."""

    value: int
    statistic: str
    minimum: int | None
    maximum: int | None
    interval: tuple[int, int] | None
    samples: int | None


@dataclasses.dataclass(frozen=True)
class Run:
    digest: str
    implementation: Identity
    workload: Identity
    protocol: Identity
    environment: Identity
    ours: bool
    status: str
    timing: Timing | None
    floor_ns: float | None
    warning: str | None


def read_runs(path: str | Path) -> list[Run]:
    """The runs of a submission, a published record or raw results. Raises `InputError` for a fault in any."""
    runs: list[Run] = []
    for document in _documents(path):
        if is_results(document):
            document = Field(_submission_of(document), f"{path}, as a record")
        if isinstance(document.value, dict) and document["runs"]:
            runs += _submitted_runs(document)
        elif isinstance(document.value, dict) and document.value.keys() & {"run", "protocol", "environment"}:
            runs.append(_run(document, {}))
        else:
            if isinstance(document.value, dict) and document["apiVersion"]:
                _check_version(document)
            document.fail("holds no record: it has neither `runs`, nor `run`, `protocol` and `environment`")
    if not runs:
        raise InputError(f"{path}: the file holds no run; it may be truncated")
    return runs


def read_results(path: str | Path) -> list[Results]:
    documents = _documents(path)
    if not documents or not all(map(is_results, documents)):
        raise InputError(f"{path}: these are not raw results, which `convfuse bench --results` saves")
    return [parse_results(document) for document in documents]


def _documents(path: str | Path) -> list[Field]:
    fields = [Field(value, str(path)) for value in read_documents(path)]
    return [item for field in fields for item in (field.entries() if isinstance(field.value, list) else [field])]


def _submission_of(document: Field) -> dict[str, Any]:
    results = parse_results(document)
    try:
        return submission([results])
    except ValueError as error:
        document.fail(f"has no canonical JSON form: {error}")


def _submitted_runs(document: Field) -> list[Run]:
    manifests: dict[str, dict[str, Field]] = {name: {} for name in _LISTS}
    for name, kind in _LISTS.items():
        for entry in document[name].entries():
            manifest = entry["manifest"] if name == "implementations" else entry
            suite = name == "workloads" and manifest["kind"].value == "WorkloadSuite"
            manifests[name][_digest(manifest, "WorkloadSuite" if suite else kind)] = manifest
    items = document["runs"].entries()
    named = manifests["workloads"] | manifests["implementations"]
    runs = [_run(item, named) for item in items]
    specs = [item["run"]["spec"] for item in items]
    references = {
        "operations": [workload["spec"]["operationSpecDigest"] for workload in manifests["workloads"].values()]
        + [built["spec"]["operation"]["specDigest"] for built in manifests["implementations"].values()],
        "workloads": [spec["workloadDigest"] for spec in specs],
        "implementations": [spec["implementationDigest"] for spec in specs],
    }
    self_contained = all(item["protocol"]["spec"]["harness"]["name"].value == HARNESS for item in items)
    for name, fields in references.items():
        _resolve(fields, name, manifests[name], self_contained)
    return runs


def _resolve(references: list[Field], name: str, manifests: dict[str, Field], self_contained: bool) -> None:
    """Others' submissions may point into the catalogue, so in them only a manifest left unused shows a change."""
    used = {reference.text() for reference in references}
    unused = [manifest.path for identity, manifest in manifests.items() if identity not in used]
    known = {*manifests, *_CATALOGUED.get(name, ())}
    for reference in references:
        if reference.value not in known and (unused or self_contained):
            suspect = f"; {unused[0]} may have been changed" if unused else ""
            reference.fail(f"does not match the digest of any entry of `{name}`{suspect}")


def _check_version(manifest: Field) -> None:
    version = manifest["apiVersion"]
    if version.text() != API_VERSION:
        version.fail(f"is {version.text()[:80]!r}, an unknown version; this release reads {API_VERSION}")


def _digest(manifest: Field, kind: str) -> str:
    """The digest of a manifest of this kind, after the normalisations that KernelIndex applies first."""
    manifest.mapping()
    _check_version(manifest)
    manifest["kind"].require(manifest["kind"].value == kind, kind)
    spec = dict(manifest["spec"].mapping())
    if kind == "ImplementationRevision" and (support := manifest["spec"]["support"]):
        lists = {key: support[str(key)].entries() for key in support.mapping()}
        spec["support"] = {key: sorted({item.text() for item in items}) for key, items in lists.items()}
    if kind == "BenchmarkProtocol" and (warmup := manifest["spec"]["measurement"]["warmupDuration"]):
        spec["measurement"] = {**spec["measurement"], "warmupDuration": warmup.nanoseconds()}
    try:
        return digest({**manifest.value, "spec": spec})
    except ValueError as error:
        manifest["spec"].fail(f"has no canonical JSON form: {str(error)[:200]!a}")


def _verified(item: Field, name: str, kind: str, details: str) -> Identity:
    actual, stated = _digest(item[name], kind), item["run"]["spec"][f"{name}Digest"]
    if stated.text() != actual:
        stated.fail(f"is {stated.text()[:80]}, but {item[name]['spec'].path} has the digest {actual}")
    return Identity(actual, _title(item[name]) or actual[:19], details)


def _title(manifest: Field | None) -> str:
    return "" if manifest is None else manifest["metadata"]["title"].label() or manifest["metadata"]["name"].label()


def _run(item: Field, manifests: dict[str, Field]) -> Run:
    identity, spec = _digest(item["run"], "BenchmarkRun"), item["run"]["spec"]
    notes = item["protocol"]["spec"]["comparability"]["notes"].text("")
    protocol = _verified(item, "protocol", "BenchmarkProtocol", notes)
    environment = _verified(item, "environment", "ExecutionEnvironment", _machine(item["environment"]["spec"]))

    # A published record carries neither manifest, but its title reads "workload · implementation · host".
    labels, title = item["run"]["metadata"]["labels"], _title(item["run"]).split(" · ")
    workload, built = spec["workloadDigest"].text(), spec["implementationDigest"].text()
    workload_name = catalogue.NAMES.get(workload) or labels["workload"].label() or _title(manifests.get(workload))
    name = labels["implementation"].label() or _title(manifests.get(built)) or title[min(1, len(title) - 1)]
    measured = {
        (entry["metric"].text(), entry["statistic"].text()): entry["value"]
        for entry in spec["measurements"].entries()
        if entry["unit"].value == "ns"
    }
    timing, warning = _timing(spec["timing"], measured.get(("latency", "std"))) if spec["timing"] else (None, None)
    floor = measured.get((FLOOR_METRIC, "estimate"))
    return Run(
        digest=identity,
        implementation=Identity(built, name or built[:19], _revision(manifests.get(built))),
        workload=Identity(workload, workload_name or title[0] or workload[:19]),
        protocol=protocol,
        environment=environment,
        ours=labels["project"].value == OURS,
        status=shortened(spec["status"].text(), 200),
        timing=timing if spec["status"].value == PASSED else None,
        floor_ns=floor.number() if floor else None,
        warning=warning,
    )


def _machine(spec: Field) -> str:
    hardware, software = spec["hardware"], spec["software"]
    parts = [hardware[key].label() for key in ("product", "formFactor", "architecture")]
    parts.append(" ".join(software["framework"][key].label() for key in ("name", "version")).strip())
    return ", ".join(filter(None, parts))


def _revision(implementation: Field | None) -> str:
    if implementation is None:
        return ""
    revision = implementation["spec"]["projectRevision"]
    return f"{revision['version'].label()} {revision['commit'].label()[:7]}".strip()


def _timing(timing: Field, deviation: Field | None) -> tuple[Timing, str | None]:
    """The timing, its interval worked out afresh where that is possible, and a warning if the file has another."""
    latency = timing["latencyNs"]
    preferred = ("mean", "median") if timing["primaryStatistic"].text() == "mean" else ("median", "mean")
    statistic = next((name for name in preferred if latency[name]), preferred[0])
    value = latency[statistic].nanoseconds()
    latency[statistic].require(value > 0, "more than 0")
    minimum, maximum = (latency[key].nanoseconds() if latency[key] else None for key in ("minimum", "maximum"))
    samples = timing["samples"].integer(1) if timing["samples"] else None
    stated, interval, warning = latency["confidence95"], None, None
    if stated:
        ends = [end.nanoseconds() for end in stated.entries()]
        stated.require(len(ends) == 2 and ends[0] <= ends[1], "a lower and an upper end")
        interval = ends[0], ends[1]
    if statistic == "mean" and deviation and samples:
        actual = confidence95(value, deviation.number(), samples, minimum or 0)
        if interval and any(abs(a - b) > 2 for a, b in zip(actual, interval, strict=True)):  # beyond rounding
            warning = f"{stated.source}: {stated.path} is {list(interval)}, but mean and deviation give {list(actual)}"
        interval = actual
    return Timing(value, statistic, minimum, maximum, interval, samples), warning
