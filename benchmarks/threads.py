"""Computes how well workloads would split over more cores than this machine has. docs/threads.md has the method."""

from __future__ import annotations

import argparse
import copy
import math
from collections.abc import Callable, Sequence

import convfuse
import torch
from convfuse import _native
from convfuse._bench import memory
from convfuse._bench.workloads import Workload, resolve
from convfuse._files import InputError
from convfuse._native.threads import Region, Times, rehearse

MOST_FIRST_CALLS = 8


def region_end(threads: int) -> float:
    """The seconds that it takes to start a region's workers and to wait for them."""
    rates = {rate.name: rate.value for rate in _native.rates.table(_native.Device.cpu)}
    return math.log2(threads) * rates["region_end_cycles"] / rates["cycles_per_second"]


def shares(times: Times, threads: int) -> dict[str, float]:
    """A call's computed seconds, by what they go to."""
    shared = [region for region in times.regions if region.workers > 1]
    alone = [region for region in times.regions if region.workers == 1]
    work = sum(sum(region.units) for region in shared) / threads
    return {
        "work": work,
        "waiting": sum(region.span for region in shared) - work,
        "ends": len(shared) * region_end(threads),
        "serial": times.after + sum(region.before for region in times.regions) + sum(region.span for region in alone),
    }


def rehearsed(workload: Workload, counts: Sequence[int], *, frozen: bool, rounds: int) -> dict[int, Times]:
    """The least time of each unit, with plans made for each count of threads. The counts take turns."""
    model, inputs = workload.build(torch.device("cpu"))

    def optimized() -> Callable[[], object]:
        fast = convfuse.optimize(copy.deepcopy(model), frozen=frozen)
        return lambda: fast(*inputs)

    calls = {threads: optimized() for threads in counts}
    least: dict[int, Times] = {}
    alike = dict.fromkeys(counts, 0)  # the first calls trace, plan and pack, and so have other units
    for _ in range(rounds + MOST_FIRST_CALLS):
        for threads, call in calls.items():
            torch.set_num_threads(threads)
            times = rehearse(call)
            try:
                least.setdefault(threads, times).keep_least(times)
                alike[threads] += 1
            except RuntimeError:
                least[threads], alike[threads] = times, 1
        if min(alike.values()) >= rounds:
            return least
    raise InputError(f"{workload.name} does not do the same work in {rounds} calls in a row")


def describe(region: Region, threads: int) -> str:
    work = sum(region.units)
    return (
        f"{len(region.units):6} units {region.workers:3} workers  work {1e6 * work / threads:8.1f} us"
        f"  span {1e6 * region.span:8.1f} us  serial before {1e6 * region.before:6.1f} us"
    )


def report(name: str, times: dict[int, Times], *, regions: bool) -> None:
    alone = sum(shares(times[1], 1).values())
    for threads, each in times.items():
        parts = shares(each, threads)
        total = sum(parts.values())
        line = f"{name:12} {threads:3} threads {1e3 * total:9.3f} ms"
        if threads > 1:
            causes = ", ".join(f"{cause} {seconds / total:.0%}" for cause, seconds in parts.items())
            line += f"  computed: {alone / threads / total:4.0%} of a perfect split ({causes})"
        print(line, flush=True)
        for index, region in enumerate(each.regions if regions else ()):
            print(f"{index:8} {describe(region, threads)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", help="as for `convfuse bench`; default: the five workloads")
    parser.add_argument("--threads", type=int, nargs="+", default=[16, 64], metavar="N")
    parser.add_argument("--batch", type=int, metavar="N", help="at most N samples in a batch")
    parser.add_argument("--only", default="", metavar="TEXT", help="only the workloads with TEXT in their name")
    parser.add_argument("--rounds", type=int, default=5, metavar="N", help="calls to take each unit's least time from")
    parser.add_argument("--frozen", action="store_true", help="let convfuse pack the weights once")
    parser.add_argument("--regions", action="store_true", help="list every parallel region")
    options = parser.parse_args()
    if min(*options.threads, options.rounds, 1 if options.batch is None else options.batch) < 1:
        parser.error("--threads, --rounds and --batch must be 1 or more")
    try:
        with torch.no_grad(), memory.keeping_freed_memory():
            for workload in resolve(options.workloads, batch=options.batch, evaluate=True):
                if options.only in workload.name:
                    times = rehearsed(workload, [1, *options.threads], frozen=options.frozen, rounds=options.rounds)
                    report(workload.name, times, regions=options.regions)
    except InputError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
