"""Runs every check that needs a real GPU, carries on after a failure, and prints a short table last."""

import argparse
import dataclasses
import json
import os
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import torch
from convfuse._bench.cases import headline, read_cases
from convfuse._files import replace
from convfuse._records.reader import read_results
from convfuse._report.ranking import duration

from gpu_check.kernels import CASES
from gpu_check.runner import Step, run_step

PYTHON = [sys.executable, "-m"]
FAMILIES = ("plain", "mma", "wgmma")
OPEN_GATE = {"CONVFUSE_WGMMA": "1"}
CHECKING_SHARE = 0.4  # of the time; the rest is for the workloads


def checks(folder, rehearse):
    """Steps 1 to 3. Nothing in them is timed, so they run side by side."""
    device = ["--device", "cpu" if rehearse else "cuda"]
    yield Step("1 instructions", [*PYTHON, "gpusim.hardware", "--results", str(folder), *["--rehearse"] * rehearse])
    kernels = {family: [*PYTHON, "gpu_check.kernels", family, *["--rehearse"] * rehearse] for family in FAMILIES}
    for family, command in kernels.items():
        yield Step(f"2 {family}: float64, stream, graph", command, OPEN_GATE)
    yield Step("3 cuDNN's rounding", [*PYTHON, "gpu_check.rounding", *device, *["--small"] * rehearse])
    yield Step("2 selftest" + ": only its --help" * rehearse, [*PYTHON, "convfuse", "selftest", *["--help"] * rehearse])
    tests = [*PYTHON, "pytest", "-q", "-m", "gpu", "-p", "no:cacheprovider", "--continue-on-collection-errors"]
    yield Step("2 tests marked gpu", tests, not_applicable=5)
    if rehearse:
        return
    # These also fill the kernel cache, so that step 4 spends its time on timing.
    for case in headline():
        once = ["--batch", "1", "--samples", "1", "--peers", "none", "--algorithms"]
        yield Step(
            f"2 {case.name}: every candidate", [*PYTHON, "convfuse", "bench", case.name, *device, *once], OPEN_GATE
        )
    uncached = {**OPEN_GATE, "PYTORCH_NO_CUDA_MEMORY_CACHING": "1"}  # or an overrun would stay inside PyTorch's pool
    for tool in ("memcheck", "racecheck"):
        sanitizer = ["compute-sanitizer", "--tool", tool, "--error-exitcode", "1", "--report-api-errors", "no"]
        for family, command in kernels.items():
            yield Step(f"2 {family}: {tool}", [*sanitizer, *command, "--once"], uncached)


def time_workloads(folder, rehearse, environment, deadline):
    """Step 4, one workload at a time. Yields the verdicts, and keeps results.json current."""
    cases, merged = read_cases(CASES)[:2] if rehearse else headline(), None
    for index, case in enumerate(cases):
        source = [str(CASES), "--device", "cpu", "--samples", "3"] if rehearse else ["--device", "cuda"]
        with tempfile.TemporaryDirectory() as scratch:
            raw = Path(scratch, "results.json")
            command = [*PYTHON, "convfuse", "bench", *source, "--only", case.name, "--results", str(raw)]
            # A candidate that faults takes the process with it, but the planner's choice may still be measurable.
            for suffix, flags in (("", ["--algorithms"]), (", planner's choice only", [])):
                limit = (deadline - time.monotonic()) * min(1, 1.6 / (len(cases) - index))
                verdict = run_step(
                    Step(f"4 {case.name}{suffix}", command + flags, environment), limit, folder / "log.txt"
                )
                if raw.exists():
                    (results,) = read_results(raw)
                    verdict.detail = describe(results.outcomes[0])
                    merged = (
                        dataclasses.replace(merged, outcomes=merged.outcomes + results.outcomes) if merged else results
                    )
                    replace(folder / "results.json", merged.to_json())
                yield verdict
                if raw.exists():
                    break


def describe(outcome):
    if not outcome.ours.samples_ns:
        return outcome.ours.note
    best = {}
    for attempt in sorted((one for one in outcome.forced if one.samples_ns), key=lambda one: one.mean_ns):
        best.setdefault(attempt.name.partition("/")[0], attempt)
    speedup = f", {outcome.speedup:.2f}x" if outcome.speedup else ""
    families = "".join(f"; best {family} {duration(attempt.mean_ns)}" for family, attempt in best.items())
    return f"{duration(outcome.ours.mean_ns)}{speedup}{families}"


def print_table(verdicts, folder):
    width = max(len(verdict.name) for verdict in verdicts)
    print()
    for verdict in sorted(verdicts, key=lambda verdict: verdict.name):
        print(f"{verdict.name:{width}}  {verdict.status:7} {verdict.seconds:4.0f} s  {verdict.detail[:100]}")
    if (folder / "results.json").exists():
        (results,) = read_results(folder / "results.json")
        rates = f"{results.bytes_per_second / 1e12:.2f} TB/s, {results.flops_per_second / 1e12:.1f} TFLOP/s"
        print(f"Ceilings of {results.environment['hardware']['product']}: {rates}")
    failed, skipped = sum(verdict.bad for verdict in verdicts), sum(v.status == "skipped" for v in verdicts)
    print(f"{len(verdicts) - failed - skipped} passed, {failed} failed, {skipped} skipped; details are in {folder}")


def main(arguments=None):
    parser = argparse.ArgumentParser("make gpu-check", description=__doc__)
    parser.add_argument("--results", type=Path, required=True, help="the folder for the log and the raw samples")
    parser.add_argument("--seconds", type=float, default=400, help="the limit for all steps together")
    parser.add_argument("--rehearse", action="store_true", help="run what can run without a GPU, at small sizes")
    options = parser.parse_args(arguments)
    if not options.rehearse and not torch.cuda.is_available():
        parser.exit(2, "PyTorch finds no GPU. `make gpu-check ARGS=--rehearse` runs what can run without one.\n")
    start, folder = time.monotonic(), options.results
    folder.mkdir(parents=True, exist_ok=True)
    for name in ("log.txt", "summary.json", "results.json", "instructions.json"):  # none may pass for this run's
        if (folder / name).exists():
            (folder / name).replace(folder / f"previous-{name}")

    def check(step):
        return run_step(step, start + CHECKING_SHARE * options.seconds - time.monotonic(), folder / "log.txt")

    with ThreadPoolExecutor(min(12, len(os.sched_getaffinity(0)))) as pool:
        verdicts = list(pool.map(check, checks(folder, options.rehearse)))
    hopper_failed = any(verdict.bad and verdict.name.startswith("2 wgmma: float64") for verdict in verdicts)
    gate = {"CONVFUSE_WGMMA": "0"} if hopper_failed else OPEN_GATE
    verdicts += time_workloads(folder, options.rehearse, gate, start + options.seconds)
    replace(folder / "summary.json", json.dumps([dataclasses.asdict(verdict) for verdict in verdicts], indent=1))
    if options.rehearse:
        print("\nA rehearsal: nothing below ran on a GPU.")
    print_table(verdicts, folder)
    return int(any(verdict.bad for verdict in verdicts))


if __name__ == "__main__":
    sys.exit(main())
