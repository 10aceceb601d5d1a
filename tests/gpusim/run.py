"""Runs cases, models and graphs on the CUDA back end in the simulator, against float64. This is `make sim`."""

from __future__ import annotations

import argparse
import collections
import functools
import itertools
import math
import sys
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
from convfuse._bench.cases import Case, headline, read_cases
from convfuse._files import InputError

from gpusim import cases, models, precision, sampling
from gpusim.library import DEVICES, Fault, Launch
from gpusim.random_cases import random_cases
from gpusim.setup import Setup

Check = Callable[[argparse.Namespace], tuple[bool, str]]

# A case beyond either of these is too large to run whole unless that is asked for.
_MOST_MULTIPLICATIONS = 5_000_000_000
_MOST_ELEMENTS = 1 << 24


def parse_arguments(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m gpusim.run", description=__doc__)
    add = parser.add_argument
    add(
        "files",
        nargs="*",
        metavar="CASES",
        help="case files and Python files of models (default: the five headline workloads)",
    )
    add("--arch", choices=DEVICES, default="sm_80")
    add("--only", default="", metavar="TEXT", help="only the cases whose names contain this")
    add("--random", type=int, default=0, metavar="N", help="add N random cases")
    add("--graphs", type=int, default=0, metavar="N", help="add N random graphs")
    add("--eval", action="store_true", help="put the models of Python files in eval mode")
    add("--spills", action="store_true", help="also compile to machine code, and fail if ptxas spills or complains")
    add("--seed", type=int, default=0, help="the first scheduling seed, and the seed of the random cases")
    add("--seeds", type=int, default=1, metavar="N", help="run under N seeds, which must give the same bits")
    add("--no-tf32", dest="tf32", action="store_false", help="as with PyTorch's TF32 switch off")
    kind = parser.add_mutually_exclusive_group().add_argument
    kind("--dtype", choices=precision.DTYPES, default="float32", help="of the parameters and the inputs")
    kind("--autocast", choices=precision.HALVES, help="keep those in fp32, and run under autocast to this type")
    add("--layout", choices=("channels_first", "channels_last"), help="for the cases of two or three spatial axes")
    add("--algorithm", default="", metavar="NAME", help="force a family or a candidate")
    add("--frozen", action="store_true", help="pack the weights ahead of the call")
    add("--multiprocessors", type=int, metavar="N", help="default: 3, or the real GPU's for sampled blocks")
    add("--counters", action="store_true", help="print each launch's counters")
    size = parser.add_mutually_exclusive_group().add_argument
    size("--whole", action="store_true", help="run every block, however large the case")
    size("--reduce", action="store_true", help="run two samples of small images, with the case's channels and kernel")
    size("--extent", type=int, metavar="N", help="the same, with about N pixels along each axis")
    size("--sample-blocks", action="store_true", help="run the first, last and edge blocks at full size")
    return parser.parse_args(argv)


def is_large(case: Case) -> bool:
    elements = max(math.prod(case.x), cases.convolution_shape(case).numel())
    return elements > _MOST_ELEMENTS or cases.multiplications(case) > _MOST_MULTIPLICATIONS


def trials(case: Case, options: argparse.Namespace) -> list[tuple[Callable[..., cases.Outcome], Case]]:
    """The functions to run, each with its form of the case. A large case gets both checks that it can have."""
    sample, small = (sampling.simulate_sample, case), (cases.simulate, cases.reduced(case, options.extent))
    if options.sample_blocks:
        return [sample]
    if options.reduce or options.extent:
        return [small]
    if options.whole or not is_large(case):
        return [(cases.simulate, case)]
    if cases.is_pointwise(case):
        return [sample, small]
    return [sample if cases.multiplications(case) <= _MOST_MULTIPLICATIONS else small]


def describe_counters(launch: Launch) -> str:
    counters = launch.counters
    counters["main_loop_conflicts"] = launch.main_loop_conflicts
    figures = ", ".join(f"{name} {value}" for name, value in counters.items())
    shape = f"{launch.blocks_run} of {launch.blocks} blocks, {math.prod(launch.block)} threads"
    return f"    {launch.name}: {shape}, {launch.shared_bytes} shared bytes; {figures}"


def describe_size(case: Case, shown: Case, outcome: cases.Outcome) -> str:
    partial = [launch for launch in outcome.launches if launch.blocks_run < launch.blocks]
    if partial:
        return f" in {partial[0].blocks_run} of {partial[0].blocks} blocks ({outcome.output.numel()} values)"
    return f" at {'x'.join(map(str, shown.x))}" if shown.x != case.x else ""


def settings_of(options: argparse.Namespace) -> dict[str, Any]:
    settings = {name: getattr(options, name) for name in ("arch", "tf32", "algorithm", "frozen", "spills")}
    settings |= {"dtype": precision.DTYPES[options.dtype], "autocast": precision.HALVES.get(options.autocast)}
    return settings | ({"multiprocessors": options.multiprocessors} if options.multiprocessors else {})


def remarks(same_bits: bool, complaints: Sequence[str]) -> str:
    """What else is wrong; empty if nothing."""
    return "".join(f", and {text}" for text in [*["other bits under another seed"] * (not same_bits), *complaints])


def have_same_bits(runs: Sequence[Sequence[torch.Tensor]]) -> bool:
    bits = [[tensor.double().numpy().tobytes() for tensor in results] for results in runs]
    return all(each == bits[0] for each in bits)


def check_whole(simulate: Callable[[Setup], models.Result], options: argparse.Namespace) -> tuple[bool, str]:
    """As `check`, for a model or a graph."""
    runs = [simulate(Setup(seed=options.seed + i, **settings_of(options))) for i in range(options.seeds)]
    error, bound, calls, _, size, left = runs[0]
    complaints = [line for call in calls for line in call.complaints]
    faults = remarks(have_same_bits([run.outputs for run in runs]), complaints)
    faults += f", and PyTorch ran {', '.join(left)}" * bool(left) + ", and nothing ran in the simulator" * (not calls)
    passed, legs = error <= bound and not faults, "; ".join(", ".join(call.legs) for call in calls)
    details = [describe_counters(launch) for call in calls if options.counters for launch in call.launches]
    text = f"{'ok' if passed else 'FAILED'}, error {error:.1e} (bound {bound:.1e}) at {size} by {legs}{faults}"
    return passed, "\n".join([text, *details])


def check(case: Case, options: argparse.Namespace) -> tuple[bool, str]:
    """Whether the case passed, and what to print after its name."""
    settings, case = settings_of(options), cases.in_layout(case, options.layout)
    if case.expect == "error":
        try:
            _, call = cases.run_layer(*cases.build(case, dtype=settings["dtype"]), Setup(**settings))
        except (ValueError, RuntimeError) as refusal:
            return True, f"refused, as expected: {str(refusal).splitlines()[0]}"
        return False, f"{call.algorithm.partition('/')[0]} FAILED: the case should have been refused"
    passed, family, parts, details = True, "", [], []
    for function, shown in trials(case, options):
        first, *others = (function(shown, seed=options.seed + i, **settings) for i in range(options.seeds))
        faults = remarks(have_same_bits([[each.output] for each in (first, *others)]), first.complaints)
        passed &= first.passed and not faults
        family = family or first.family
        parts.append(
            f"error {first.error:.1e} (bound {first.bound:.1e}){describe_size(case, shown, first)} by {first.algorithm}"
            + faults
        )
        details += map(describe_counters, first.launches if options.counters else [])
    return passed, "\n".join([f"{family} {'ok' if passed else 'FAILED'}, {'; '.join(parts)}", *details])


def checks_of(path: str, options: argparse.Namespace) -> list[tuple[str, Check]]:
    if Path(path).suffix.lower() != ".py":
        return [(case.name, functools.partial(check, case)) for case in read_cases(path)]
    size = {"whole": options.whole, "extent": options.extent}
    found = models.read_models(path, options.eval)
    return [(each.name, functools.partial(check_whole, functools.partial(each.simulate, **size))) for each in found]


def selected_checks(options: argparse.Namespace) -> list[tuple[str, Check]]:
    every = [each for path in options.files for each in checks_of(path, options)]
    drawn = itertools.islice(random_cases(options.seed), max(options.random, 0))
    asked = options.files or options.random or options.graphs
    every += [(case.name, functools.partial(check, case)) for case in (drawn if asked else headline())]
    for seed in range(options.seed, options.seed + options.graphs):
        every.append((f"graph/{seed}", functools.partial(check_whole, functools.partial(models.simulate_random, seed))))
    return [(name, each) for name, each in every if options.only in name]


def main(argv: Sequence[str] | None = None) -> int:
    options = parse_arguments(argv)
    warnings.filterwarnings("ignore", "Using padding='same'")
    try:
        selected = selected_checks(options)
    except InputError as error:
        print(error, file=sys.stderr)
        return 2
    results: collections.Counter[bool] = collections.Counter()
    for name, run_check in selected:
        try:
            passed, text = run_check(options)
        except Fault as fault:
            family = fault.algorithm.partition("/")[0]
            passed, text = False, f"{family} FAILED: {fault}; by {fault.algorithm}" if family else f"FAILED: {fault}"
        except Exception as error:  # one case must not end the run
            passed, text = False, f"FAILED: {error!r}"
        results[passed] += 1
        print(f"{name}: {text}", flush=True)
    print(f"{results[True]} passed, {results[False]} failed")
    return 0 if results[True] and not results[False] else 1


if __name__ == "__main__":
    sys.exit(main())
