"""Turns raw results into one KernelIndex submission."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Iterable
from typing import Any

from convfuse._records import catalogue
from convfuse._records.manifests import API_VERSION, HARNESS, confidence95, digest
from convfuse._records.results import Array, Attempt, Outcome, Results

Manifest = dict[str, Any]

COMPARATOR = "error_over_magnitude_plus_rms"
FLOOR_METRIC = "direct_floor"
SEED = 42

# Name, licence and repository.
_PROJECTS = {
    "convfuse": ("convfuse", "Apache-2.0", None),
    "pytorch": ("PyTorch", "BSD-3-Clause", "https://github.com/pytorch/pytorch"),
    "onnxruntime": ("ONNX Runtime", "MIT", "https://github.com/microsoft/onnxruntime"),
    "openvino": ("OpenVINO", "Apache-2.0", "https://github.com/openvinotoolkit/openvino"),
}
DTYPES = {"float32": "fp32", "float64": "fp64", "float16": "fp16", "bfloat16": "bf16"}


def submission(all_results: Iterable[Results]) -> dict[str, list[Any]]:
    """Our run and each peer's for every workload. Forced algorithms are a diagnostic, and stay in the raw results."""
    lists: dict[str, dict[str, Any]] = {"projects": {}, "operations": {}, "workloads": {}, "implementations": {}}
    runs = []

    def add(name: str, manifest: Manifest, entry: Any = None) -> str:
        lists[name].setdefault(identity := digest(manifest), entry or manifest)
        return identity

    for results in all_results:
        hardware = results.environment["hardware"]
        machine = ", ".join(str(hardware[key]) for key in ("product", "formFactor") if key in hardware)
        method = ", ".join(filter(None, [HARNESS, results.mode]))
        protocol = _manifest("BenchmarkProtocol", method, method, results.protocol)
        environment = _manifest("ExecutionEnvironment", machine, machine, results.environment)
        shared = {"protocolDigest": digest(protocol), "environmentDigest": digest(environment)}
        for outcome in map(_told_from_the_catalogue, results.outcomes):
            if outcome.catalogued in catalogue.OPERATIONS:
                workload, operation = outcome.catalogued, catalogue.OPERATIONS[outcome.catalogued]
            else:
                operation = add("operations", _operation(outcome))
                workload = add("workloads", _workload(outcome, operation))
            for attempt in outcome.attempts:
                if attempt.algorithm:
                    continue
                project = attempt.revision.project
                add("projects", _project(project))
                built = _implementation(attempt, outcome, operation, hardware)
                identity = add("implementations", built, {"projectSlug": project, "manifest": built})
                run = _run(attempt, outcome, {"implementationDigest": identity, "workloadDigest": workload, **shared})
                runs.append({"run": run, "protocol": protocol, "environment": environment})
    return {**{name: list(entries.values()) for name, entries in lists.items()}, "runs": runs}


def _told_from_the_catalogue(outcome: Outcome) -> Outcome:
    """A smaller batch of a catalogued workload must not stand under the same title as its published times."""
    if outcome.catalogued in catalogue.NAMES or outcome.name not in catalogue.NAMES.values():
        return outcome
    shapes = ", ".join("x".join(map(str, array.shape)) for array in outcome.inputs)
    return dataclasses.replace(outcome, name=f"{outcome.name} on {shapes}")


def _manifest(kind: str, name: str, title: str, spec: dict[str, Any], **metadata: Any) -> Manifest:
    slug = re.sub("[^a-z0-9]+", "-", name.lower()).strip("-")[:150] or "unnamed"
    metadata = _present(name=slug, title=title[:200], **metadata)
    return {"apiVersion": API_VERSION, "kind": kind, "metadata": metadata, "spec": spec}


def _present(**values: Any) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}


def _named(kind: str, name: str, title: str, spec: dict[str, Any], **metadata: Any) -> Manifest:
    """A manifest whose name ends in the start of its digest, because the catalogue needs names to be unique."""
    manifest = _manifest(kind, name, title, spec, **metadata)
    manifest["metadata"]["name"] += "-" + digest(manifest).removeprefix("sha256:")[:8]
    return manifest


def _project(slug: str) -> Manifest:
    name, _, repository = _PROJECTS.get(slug, (slug, None, None))
    return _manifest("SoftwareProject", slug, name, _present(name=name, kind="library", repository=repository))


def _tensor(array: Array) -> dict[str, Any]:
    return {"shape": array.shape or [1], "dtype": DTYPES.get(array.dtype, array.dtype)}


def _operation(outcome: Outcome) -> Manifest:
    spec = {
        "family": "convolution",
        "axes": {},
        "inputs": [{"name": f"input_{i}", "tensor": _tensor(array)} for i, array in enumerate(outcome.inputs)],
        "outputs": [{"name": f"output_{i}", "tensor": _tensor(array)} for i, array in enumerate(outcome.outputs)],
        "semantics": {"expression": outcome.definition, "mutation": "none", "determinism": "unspecified"},
        "reference": {"language": "python"},
    }
    return _named("OperationSpec", outcome.name, outcome.name, spec)


def _workload(outcome: Outcome, operation: str) -> Manifest:
    tensors = {
        f"input_{index}": {
            **_tensor(array),
            "strides": array.strides or [1],
            "data": {"generator": "signed_normal" if "float" in array.dtype else "problem_file", "seed": SEED},
        }
        for index, array in enumerate(outcome.inputs)
    }
    correctness = {"comparator": COMPARATOR, "nanPolicy": "exact_match", "infinityPolicy": "exact_match"}
    spec = {"operationSpecDigest": operation, "axes": {}, "tensors": tensors, "correctness": correctness}
    return _named("WorkloadCase", outcome.name, outcome.name, spec)


def _implementation(attempt: Attempt, outcome: Outcome, operation: str, hardware: dict[str, Any]) -> Manifest:
    revision = attempt.revision
    _, licence, repository = _PROJECTS.get(revision.project, (None, None, None))
    dtypes = sorted({DTYPES[array.dtype] for array in outcome.outputs if array.dtype in DTYPES})
    spec = {
        "projectRevision": _present(
            repository=repository, version=revision.version, commit=revision.commit, treeDigest=revision.tree_digest
        ),
        "operation": {"specDigest": operation},
        "callable": {"language": "python", "symbol": attempt.call},
        "support": {"hardwareArchitectures": [hardware["architecture"]], "dtypes": dtypes or ["fp32"]},
        "licensing": _present(declared=licence),
    }
    return _named("ImplementationRevision", f"{attempt.name}-{outcome.name}", attempt.name, spec)


def _run(attempt: Attempt, outcome: Outcome, digests: dict[str, str]) -> Manifest:
    spec: dict[str, Any] = {**digests, "status": attempt.status, "observedAt": outcome.observed_at}
    if attempt.error is not None:
        spec["correctness"] = {"comparator": COMPARATOR, "maximumRelativeError": attempt.error}
    if samples := attempt.samples_ns:
        mean, deviation = round(attempt.mean_ns), round(attempt.deviation_ns)
        interval = list(confidence95(mean, deviation, len(samples), min(samples)))
        latency = {"mean": mean, "minimum": min(samples), "maximum": max(samples), "confidence95": interval}
        spec["timing"] = {"primaryStatistic": "mean", "samples": len(samples), "latencyNs": latency}
        spec["measurements"] = [{"metric": "latency", "unit": "ns", "statistic": "std", "value": deviation}]
        if outcome.floor_ns:
            floor = {"metric": FLOOR_METRIC, "unit": "ns", "statistic": "estimate", "value": round(outcome.floor_ns)}
            spec["measurements"].append(floor)
        if attempt.peak_bytes:
            peak = {"metric": "peak_memory", "unit": "bytes", "statistic": "maximum", "value": attempt.peak_bytes}
            spec["measurements"].append(peak)
    labels = {"workload": outcome.name[:200], "implementation": attempt.name[:200], "project": attempt.revision.project}
    description = f"Reference: {outcome.reference}; convfuse's bound: {outcome.bound:.1e}."
    if outcome.gradient_bound and attempt.gradient_error is not None:
        description += f" The gradients' error: {attempt.gradient_error:.1e}; its bound: {outcome.gradient_bound:.1e}."
    description = f"{description} {attempt.note}".strip()
    title = f"{outcome.name} · {attempt.name}"
    return _named("BenchmarkRun", title, title, spec, description=description[:2000], labels=labels)
