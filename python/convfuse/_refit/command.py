"""The `refit` command: measure or read, fit, report and save."""

from __future__ import annotations

import argparse
import os
import shlex
from collections.abc import Sequence

import torch
from rich.table import Table

from convfuse import _files, _native, _terminal
from convfuse._bench.machine import environment
from convfuse._files import InputError
from convfuse._refit import files, fitting, layers, timing
from convfuse._refit.planner import Machine, Planner

_DEFAULT_LAYERS = {"cpu": 360, "cuda": 72}  # on a GPU most candidates must be compiled
_HELD_OUT_OF = 4  # one layer in so many is not fitted
_MOST_LAYERS = 10_000  # that a file of timings may hold
_MOST_CHANGES_SHOWN = 10


def refit(options: argparse.Namespace) -> int:
    try:
        planner, timings = _recall(options) if options.source else _measure(options)
    except RuntimeError as error:  # an unusable GPU, or file of rates
        raise InputError(str(error)) from None
    held_out = timings[_HELD_OUT_OF - 1 :: _HELD_OUT_OF]
    fitted = [each for index, each in enumerate(timings, 1) if index % _HELD_OUT_OF]
    output = _terminal.console()
    output.print(f"{planner.machine}: {sum(len(each.seconds) for each in timings)} times of {len(timings)} layers\n")

    values = fitting.fit(planner, fitted)
    files.write_rates(options.rates, planner.machine, values)
    output.print(_changes(planner.values(), values), "", sep="\n")
    output.print(_scores(planner, values, fitted, held_out), "", sep="\n")
    setting = f"CONVFUSE_RATES={shlex.quote(os.path.abspath(options.rates))}"
    output.print(f"If the held-out regret fell, use these rates with {_files.printable(setting)}")
    return 0


def _measure(options: argparse.Namespace) -> tuple[Planner, list[timing.Timing]]:
    path = options.timings or "convfuse-timings.json"
    _files.check_outputs([options.rates, path], [])
    device, _, index = (options.device or "cpu").partition(":")
    count = options.layers or _DEFAULT_LAYERS[device]
    if not _HELD_OUT_OF <= count <= _MOST_LAYERS:
        raise InputError(f"--layers is {count}, but must be from {_HELD_OUT_OF} to {_MOST_LAYERS:,}")
    machine = _this_gpu(int(index or 0)) if device == "cuda" else _this_cpu(options.threads)
    planner = Planner(machine, int(index or 0))
    timings = timing.measure(planner, layers.draw(device, count))
    files.write_timings(path, machine, timings)
    return planner, timings


def _recall(options: argparse.Namespace) -> tuple[Planner, list[timing.Timing]]:
    path = options.source
    for flag in ("threads", "layers", "timings"):
        if getattr(options, flag):
            raise InputError(f"--{flag} has no use with --from, which times nothing")
    _files.check_outputs([options.rates], [path])
    machine, timings = files.read_timings(path)
    device, _, index = (options.device or machine.device).partition(":")
    if device != machine.device:
        raise InputError(f"{path}: these are timings of {machine.device}, but --device is {options.device}")
    if device == "cuda" and (gpu := _this_gpu(int(index or 0))) != machine:
        raise InputError(f"{path}: these are timings of {machine}, but the estimates would be for {gpu}")
    if device == "cpu" and machine.instruction_set not in _native.instruction_sets():
        raise InputError(f"{path}: these are timings with {machine.instruction_set}, which this machine lacks")
    planner = Planner(machine, int(index or 0))
    timings = fitting.still_listed(planner, timings)
    if len(timings) < _HELD_OUT_OF:
        raise InputError(f"{path}: {len(timings)} layers have times of known candidates, but {_HELD_OUT_OF} must")
    return planner, timings


def _this_cpu(threads: int | None) -> Machine:
    instruction_set = os.environ.get("CONVFUSE_ISA") or _native.instruction_sets()[0]
    if instruction_set not in (known := _native.instruction_sets()):
        raise InputError(f"CONVFUSE_ISA is {instruction_set!r}, but this machine has only {', '.join(known)}")
    product = environment(torch.device("cpu"))["hardware"]["product"]
    return Machine("cpu", product, threads or torch.get_num_threads(), instruction_set)


def _this_gpu(index: int) -> Machine:
    from convfuse import _cuda  # noqa: F401  (finds NVRTC)

    return Machine("cuda", _native.cuda.Gpu(index).name)


def _changes(before: dict[str, float], after: dict[str, float]) -> Table:
    table = _terminal.table(["Largest changes", "Before", "After"], left=1)
    names = sorted(before, key=lambda name: min(before[name] / after[name], after[name] / before[name]))
    for name in names[:_MOST_CHANGES_SHOWN]:
        table.add_row(name, f"{before[name]:g}", f"{after[name]:g}")
    return table


def _scores(
    planner: Planner, values: dict[str, float], fitted: Sequence[timing.Timing], held_out: Sequence[timing.Timing]
) -> Table:
    table = _terminal.table(["Layers", "Rates", "Median error", "Mean regret", "Worst regret", "Untimed choices"], 2)
    for label, timings in (("fitted", fitted), ("held out", held_out)):
        for when, rates in (("before", {}), ("after", values)):
            with planner.using(rates):
                score = fitting.score(planner, timings)
            fractions = (f"{each:.1%}" for each in (score.median_error, score.mean_regret, score.worst_regret))
            table.add_row(f"{len(timings)} {label}", when, *fractions, str(score.untimed_choices))
    return table
