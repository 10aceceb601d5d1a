"""Compares each matrix and copy instruction on a GPU with the simulator. This is a step of `make gpu-check`."""

from __future__ import annotations

import argparse
import functools
import json
import multiprocessing
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import torch

from gpusim.launcher import Driver, Gpu, Simulator, Understudy
from gpusim.probes import PROBES

_SECONDS_PER_PROBE = 45  # the first includes the child's start
_MOST_VALUES = 1 << 13  # kept of a failed probe; of a larger one, only those that differ


@functools.cache
def _device(rehearse: bool) -> Driver:
    if rehearse:
        return Understudy("sm_90a")
    major, minor = torch.cuda.get_device_capability(0)
    return Gpu(f"sm_{major}{minor}{'a' * (major == 9)}")


def compare(name: str, device: Driver) -> dict[str, Any]:
    probe = PROBES[name]
    if probe.hopper and device.arch != "sm_90a":
        return {"status": "skipped", "detail": "needs sm_90"}
    simulated, measured = (probe.run(on)[0] for on in (Simulator("sm_90a" if probe.hopper else "sm_80"), device))
    close = torch.isclose(measured, simulated, rtol=0, atol=probe.tolerance, equal_nan=True)
    if close.all():
        return {
            "status": "passed",
            "detail": f"largest difference {(measured - simulated).nan_to_num().abs().max():.1e}",
        }
    detail = f"{int((~close).sum())} of {close.numel()} values differ, the first at {(~close).nonzero()[0].tolist()}"
    shown = ~close if close.numel() > _MOST_VALUES else torch.ones_like(close)
    values = {name: x[shown][:_MOST_VALUES].tolist() for name, x in {"gpu": measured, "simulator": simulated}.items()}
    return {"status": "failed", "detail": detail, **values}


def _compare_in_child(name: str, rehearse: bool) -> dict[str, Any]:
    return compare(name, _device(rehearse))


def _results(rehearse: bool) -> Iterator[tuple[str, dict[str, Any]]]:
    """A fault or a hang ruins a CUDA context, so the probes run in a child, and after one in a new child."""
    remaining = list(PROBES)
    while remaining:
        with multiprocessing.get_context("spawn").Pool(1) as child:
            while remaining:
                name = remaining.pop(0)
                try:
                    yield name, child.apply_async(_compare_in_child, (name, rehearse)).get(_SECONDS_PER_PROBE)
                except Exception as error:
                    yield name, {"status": "failed", "detail": str(error) or "no answer in time"}
                    break


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m gpusim.hardware", description=__doc__)
    parser.add_argument("--results", type=Path, metavar="FOLDER", help="write instructions.json here")
    parser.add_argument("--rehearse", action="store_true", help="let the simulator play the GPU")
    options = parser.parse_args(argv)
    if not options.rehearse and not torch.cuda.is_available():
        print("PyTorch sees no GPU; --rehearse runs without one", file=sys.stderr)
        return 2
    results: dict[str, dict[str, Any]] = {}
    for name, result in _results(options.rehearse):
        results[name] = result
        print(f"{name}: {result['status']}, {result['detail']}", flush=True)
        if options.results:
            options.results.mkdir(parents=True, exist_ok=True)
            saved = {"rehearsal": options.rehearse, "instructions": results}
            (options.results / "instructions.json").write_text(json.dumps(saved))
    statuses = [result["status"] for result in results.values()]
    print(f"{statuses.count('passed')} passed, {statuses.count('failed')} failed")
    return int("failed" in statuses)


if __name__ == "__main__":
    sys.exit(main())
