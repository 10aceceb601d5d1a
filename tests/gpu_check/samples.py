"""Joins the attempts that the children send into one file of raw results."""

import dataclasses

from convfuse._files import replace
from convfuse._records.fields import Field
from convfuse._records.results import OURS, PASSED, parse_results


class Samples:
    def __init__(self, path):
        self.path, self.results = path, None

    def save(self, data, failure):
        """`data` is raw results with the ceilings, or with one attempt. That replaces an earlier one of its name."""
        new = parse_results(Field(data, "a child's message"))
        results = self.results = self.results or dataclasses.replace(new, outcomes=[])
        if new.flops_per_second:
            results.flops_per_second, results.bytes_per_second = new.flops_per_second, new.bytes_per_second
        outcomes = {outcome.name: outcome for outcome in results.outcomes}
        for outcome in new.outcomes:
            (attempt,) = outcome.attempts
            if failure and attempt.status == PASSED:
                attempt.status, attempt.note, attempt.samples_ns = "runtime_error", failure, []
            known = outcomes.get(outcome.name, outcome)
            attempts = [*(other for other in known.attempts if other.name != attempt.name), attempt]
            attempts.sort(key=lambda one: one.name != OURS)
            # Only the planner's choice comes with the kernel's name and the count of operations.
            outcomes[outcome.name] = dataclasses.replace(outcome if outcome.kernels else known, attempts=attempts)
        results.outcomes = [dataclasses.replace(one, floor_ns=results.floor_ns(one)) for one in outcomes.values()]
        replace(self.path, results.to_json())
