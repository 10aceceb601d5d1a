"""Checks and times one kind of contestant on a suite, and sends each result to the parent as soon as it has it."""

import argparse
import contextlib
import dataclasses
import functools
import json
import os
import sys

import torch
from convfuse._bench import machine, memory
from convfuse._bench.contest import Contest, Settings
from convfuse._bench.peers import PEERS
from convfuse._bench.timing import take_turns
from convfuse._bench.workloads import CaseWorkload
from convfuse._records.results import OURS, PASSED, Attempt, Results
from convfuse._report.ranking import duration
from gpusim.backend import Setup, simulated

from gpu_check import candidates, items
from gpu_check.suites import FAMILIES, SUITES, cases_of

_PEER_GROUPS = {"pytorch": ("eager", "channels_last"), "compile": ("compile",)}


class Bench:
    def __init__(self, contestant, rehearse, samples):
        self._contestant, self._rehearse, self._samples = contestant, rehearse, samples
        self._device = torch.device("cpu") if rehearse else torch.device("cuda", 0)
        protocol = machine.protocol(self._device, samples, apart=True)
        self._results = Results(machine.environment(self._device), protocol, 0, 0, [])

    def _data(self, **changes):
        return json.loads(dataclasses.replace(self._results, **changes).to_json())

    def measure_ceilings(self):
        if items.pending("ceilings"):
            with items.item("ceilings") as report:
                flops, bandwidth = machine.ceilings(self._device)
                report.data = self._data(flops_per_second=flops, bytes_per_second=bandwidth)

    def entrants(self, case):
        """By name: peers, candidates, or None for the planner's choice."""
        if self._contestant in FAMILIES:
            return {each.name: each for each in candidates.of_family(case, self._contestant, self._rehearse)}
        if self._contestant == OURS:
            return {OURS: None}
        return {PEERS[key].name: PEERS[key] for key in _PEER_GROUPS[self._contestant]}

    def run(self, case):
        """Returns how many of the case's contestants were left to run."""
        prepared = f"{case.name}: reference"
        if not items.pending(prepared):
            return 0
        with items.item(prepared, repeatable=True):
            entrants = {name: one for name, one in self.entrants(case).items() if items.pending(f"{case.name}: {name}")}
            if entrants:
                memory.release(self._device)
                workload, simulating = CaseWorkload(case), self._rehearse and self._contestant in FAMILIES
                exact = workload.footprint().suits_float64
                contest = Contest(workload, Settings(self._device), exact=exact, tf32=simulating or None)
        for entrant in entrants.values():
            self._attempt(case, contest, entrant)
        return len(entrants)

    def _attempt(self, case, contest, entrant):
        if self._contestant in _PEER_GROUPS:
            attempt = Attempt(entrant.name, entrant.revision, entrant.call)
            enter = functools.partial(contest.enter_peer, peer=entrant)
        else:
            attempt, enter = contest.our_attempt(entrant), contest.enter_ours
        name, simulator = f"{case.name}: {attempt.name}", contextlib.nullcontext()
        if self._rehearse and attempt.algorithm:
            simulator = simulated(Setup("sm_90a", algorithm=attempt.algorithm))
        with items.item(name, self._data(outcomes=[contest.outcome([attempt])])) as report, simulator:
            if (turn := enter(attempt)) is None:
                report.data = None
                return
            if attempt.status == PASSED:
                (attempt.samples_ns,) = take_turns([turn], self._device, self._samples, lambda *_: None)
                print(f"{name}: {duration(attempt.mean_ns)}, error {attempt.error:.1e}")
            else:
                report.failure = attempt.note
            if self._contestant == OURS and attempt.status == PASSED:
                held = " wgmma was off." * (os.environ.get("CONVFUSE_WGMMA") == "0")
                attempt.note = f"Kernel: {contest.rows[0].kernel}.{held}"
            report.data = self._data(outcomes=[contest.outcome([attempt])])


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", choices=SUITES)
    parser.add_argument("contestant", choices=[*_PEER_GROUPS, *FAMILIES, OURS])
    parser.add_argument("--samples", type=int)
    parser.add_argument("--rehearse", action="store_true", help="kernel families in the simulator, the rest on the CPU")
    options = parser.parse_args(arguments)
    bench = Bench(options.contestant, options.rehearse, options.samples or (2 if options.rehearse else None))
    with machine.switched(torch.backends.cudnn, benchmark=True):
        count = sum(bench.run(case) for case in items.untouched_first(cases_of(options.suite, options.rehearse)))
        if options.contestant == "pytorch":
            bench.measure_ceilings()
    print(f"{count} timed")
    return 0 if count else items.NOT_APPLICABLE


if __name__ == "__main__":
    sys.exit(main())
