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
from convfuse._native.threads import Region as Section
from convfuse._native.threads import Times, rehearse

MOST_FIRST_CALLS = 8


def section_end(threads: int) -> float:
    """The seconds that it takes to start a section's workers and to wait for them."""
    rates = {rate.name: rate.value for rate in _native.rates.table(_native.Device.cpu)}
    return math.log2(threads) * rates["region_end_cycles"] / rates["cycles_per_second"]


def shares(times: Times, threads: int) -> dict[str, float]:
    """A call's computed seconds, by what they go to."""
    shared = [section for section in times.regions if section.workers > 1]
    alone = [section for section in times.regions if section.workers == 1]
    work = sum(sum(section.units) for section in shared) / threads
    return {
        "work": work,
        "waiting": sum(section.span for section in shared) - work,
        "ends": len(shared) * section_end(threads),
        "serial": times.after
        + sum(section.before for section in times.regions)
        + sum(section.span for section in alone),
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


def describe(section: Section, threads: int) -> str:
    work = sum(section.units)
    return (
        f"{len(section.units):6} units {section.workers:3} workers  work {1e6 * work / threads:8.1f} us"
        f"  span {1e6 * section.span:8.1f} us  serial before {1e6 * section.before:6.1f} us"
    )


def report(name: str, times: dict[int, Times], *, sections: bool) -> None:
    alone = sum(shares(times[1], 1).values())
    for threads, each in times.items():
        parts = shares(each, threads)
        total = sum(parts.values())
        line = f"{name:12} {threads:3} threads {1e3 * total:9.3f} ms"
        if threads > 1:
            causes = ", ".join(f"{cause} {seconds / total:.0%}" for cause, seconds in parts.items())
            line += f"  computed: {alone / threads / total:4.0%} of a perfect split ({causes})"
        print(line, flush=True)
        for index, section in enumerate(each.regions if sections else ()):
            print(f"{index:8} {describe(section, threads)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", help="as for `convfuse bench`; default: the five workloads")
    parser.add_argument("--threads", type=int, nargs="+", default=[16, 64], metavar="N")
    parser.add_argument("--batch", type=int, metavar="N", help="at most N samples in a batch")
    parser.add_argument("--only", default="", metavar="TEXT", help="only the workloads with TEXT in their name")
    parser.add_argument("--rounds", type=int, default=5, metavar="N", help="calls to take each unit's least time from")
    parser.add_argument("--frozen", action="store_true", help="let convfuse pack the weights once")
    parser.add_argument("--sections", "--regions", action="store_true", help="list every parallel section")
    options = parser.parse_args()
    if min(*options.threads, options.rounds, 1 if options.batch is None else options.batch) < 1:
        parser.error("--threads, --rounds and --batch must be 1 or more")
    try:
        with torch.no_grad(), memory.keeping_freed_memory():
            for workload in resolve(options.workloads, batch=options.batch, evaluate=True):
                if options.only in workload.name:
                    times = rehearsed(workload, [1, *options.threads], frozen=options.frozen, rounds=options.rounds)
                    report(workload.name, times, sections=options.sections)
    except InputError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
