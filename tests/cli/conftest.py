import json
import os
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
from convfuse._cli import main
from convfuse._records.results import Array, Attempt, Outcome, Results, Revision


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs the command in this process, in a scratch folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return SimpleNamespace(status=status, **capsys.readouterr()._asdict())

    threads = torch.get_num_threads()
    yield run
    torch.set_num_threads(threads)


@pytest.fixture
def bench(cli, monkeypatch):
    """`convfuse bench` on the CPU, beside eager alone unless told otherwise, without the seconds that ceilings take."""
    monkeypatch.setattr("convfuse._bench.machine.ceilings", lambda device: (1e11, 1e10))
    return lambda *arguments: cli("bench", "--device", "cpu", "--samples", 3, "--peers", "eager", *arguments)


@pytest.fixture
def case_file(tmp_path):
    """Writes a file of small cases, each with the given changes."""

    def write(*changes):
        small = {"x": [3, 4, 9, 10], "out_channels": 6, "kernel": [3, 3]}
        cases = [{"name": f"case{index}", **small, **change} for index, change in enumerate(changes or [{}])]
        (tmp_path / "cases.json").write_text(json.dumps(cases))
        return tmp_path / "cases.json"

    return write


@pytest.fixture
def published(root):
    return root / "benchmarks/published"


@pytest.fixture
def results():
    """Made-up results with round numbers: convfuse takes 2 ms, eager 6 ms, and torch.compile is wrong."""
    torch_build = Revision("pytorch", "2.11.0", "1e" + "0" * 38)
    attempts = [
        Attempt(
            "convfuse", Revision("convfuse", "0.1.0"), "optimize", error=1e-6, samples_ns=[1_900_000, 2_100_000] * 2
        ),
        Attempt("PyTorch eager", torch_build, "model", error=2e-7, samples_ns=[6_000_000] * 4),
        Attempt("torch.compile", torch_build, "compile", status="incorrect_numerical", error=0.5),
    ]
    x = Array([1, 2, 8], "float32", [16, 8, 1])
    outcome = Outcome(
        *("small", "a convolution", None, [x], [x], "2026-01-02T03:04:05.000Z", "float64", 1e-4, attempts),
        *(["direct"], "fully fused", 1e8, 1000, 1e6),
    )
    environment = {"hardware": {"vendor": "amd", "product": "Some CPU", "architecture": "x86_64"}, "software": {}}
    protocol = {"harness": {"name": "convfuse bench"}, "measurement": {"timer": "clock", "primaryStatistic": "mean"}}
    return Results(environment, protocol, 1e11, 1e10, [outcome])


@pytest.fixture
def validate(root):
    """Holds a submission to KernelIndex's JSON Schemas, from the folder that $KERNELINDEX_SCHEMAS names."""
    folder = Path(os.environ.get("KERNELINDEX_SCHEMAS", root.parent / "shared/kernelindex-schemas"))
    if not folder.is_dir():
        pytest.skip("set KERNELINDEX_SCHEMAS to KernelIndex's registry/schemas")
    jsonschema = pytest.importorskip("jsonschema")
    schemas = {schema["title"]: schema for schema in (json.loads(path.read_text()) for path in folder.glob("*.json"))}

    def check(document):
        manifests = [*document["projects"], *document["operations"], *document["workloads"]]
        manifests += [entry["manifest"] for entry in document["implementations"]]
        for manifest in manifests + [manifest for item in document["runs"] for manifest in item.values()]:
            jsonschema.Draft202012Validator(schemas[manifest["kind"]]).validate(manifest)

    return check
