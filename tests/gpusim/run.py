"""Runs case files on convfuse's CUDA back end in the simulator, against float64. This is `make sim`."""

from __future__ import annotations

import argparse
import collections
import itertools
import math
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence

import torch
from convfuse._bench.cases import Case, headline, read_cases
from convfuse._files import InputError

from gpusim import cases, sampling
from gpusim.backend import Setup
from gpusim.library import DEVICES, Fault, Launch
from gpusim.random_cases import random_cases

# A case beyond either of these is too large to run whole unless that is asked for.
_MOST_MULTIPLICATIONS = 5_000_000_000
_MOST_ELEMENTS = 1 << 24


def parse_arguments(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m gpusim.run", description=__doc__)
    add = parser.add_argument
    add("files", nargs="*", metavar="CASES", help="case files (default: the five headline workloads)")
    add("--arch", choices=DEVICES, default="sm_80")
    add("--only", default="", metavar="TEXT", help="only the cases whose names contain this")
    add("--random", type=int, default=0, metavar="N", help="add N random cases")
    add("--seed", type=int, default=0, help="the first scheduling seed, and the seed of the random cases")
    add("--seeds", type=int, default=1, metavar="N", help="run under N seeds, which must give the same bits")
    add("--no-tf32", dest="tf32", action="store_false", help="as with PyTorch's TF32 switch off")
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
    if sampling.is_pointwise(case):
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


def check(case: Case, options: argparse.Namespace) -> tuple[bool, str]:
    """Whether the case passed, and what to print after its name."""
    settings = {name: getattr(options, name) for name in ("arch", "tf32", "algorithm", "frozen")}
    if options.multiprocessors:
        settings["multiprocessors"] = options.multiprocessors
    if case.expect == "error":
        try:
            _, call = cases.run_layer(*cases.build(case), Setup(**settings))
        except (ValueError, RuntimeError) as refusal:
            return True, f"refused, as expected: {str(refusal).splitlines()[0]}"
        return False, f"{call.algorithm.partition('/')[0]} FAILED: the case should have been refused"
    passed, family, parts, details = True, "", [], []
    for function, shown in trials(case, options):
        first, *others = (function(shown, seed=options.seed + i, **settings) for i in range(options.seeds))
        same = all(torch.equal(first.output.view(torch.int32), other.output.view(torch.int32)) for other in others)
        passed &= first.passed and same
        family = family or first.family
        parts.append(
            f"error {first.error:.1e} (bound {first.bound:.1e}){describe_size(case, shown, first)} by {first.algorithm}"
            + ("" if same else ", and other bits under another seed")
        )
        details += map(describe_counters, first.launches if options.counters else [])
    return passed, "\n".join([f"{family} {'ok' if passed else 'FAILED'}, {'; '.join(parts)}", *details])


def selected_cases(options: argparse.Namespace) -> Iterator[Case]:
    listed = [case for path in options.files for case in read_cases(path)]
    drawn = itertools.islice(random_cases(options.seed), max(options.random, 0))
    every = itertools.chain(listed if options.files or options.random else headline(), drawn)
    return (case for case in every if options.only in case.name)


def main(argv: Sequence[str] | None = None) -> int:
    options = parse_arguments(argv)
    warnings.filterwarnings("ignore", "Using padding='same'")
    try:
        selected = selected_cases(options)
    except InputError as error:
        print(error, file=sys.stderr)
        return 2
    results: collections.Counter[bool] = collections.Counter()
    for case in selected:
        try:
            passed, text = check(case, options)
        except Fault as fault:
            family = fault.algorithm.partition("/")[0]
            passed, text = False, f"{family} FAILED: {fault}; by {fault.algorithm}" if family else f"FAILED: {fault}"
        except Exception as error:  # one case must not end the run
            passed, text = False, f"FAILED: {error!r}"
        results[passed] += 1
        print(f"{case.name}: {text}", flush=True)
    print(f"{results[True]} passed, {results[False]} failed")
    return 0 if results[True] and not results[False] else 1


if __name__ == "__main__":
    sys.exit(main())
