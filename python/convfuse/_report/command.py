"""Runs `convfuse report`."""

from __future__ import annotations

from argparse import Namespace

from convfuse import _files
from convfuse._records.documents import to_yaml
from convfuse._records.reader import read_results, read_runs
from convfuse._records.submission import submission
from convfuse._report.page import render_page
from convfuse._report.ranking import at_least_time, by_machine
from convfuse._report.text import print_report
from convfuse._terminal import console


def report(options: Namespace) -> int:
    _files.check_outputs([options.html, options.chart, options.record], options.files)
    runs = [run for path in options.files for run in read_runs(path)]
    machines = by_machine(map(at_least_time, runs) if options.statistic == "least" else runs)
    outputs: dict[str, str | bytes] = {}  # all are made before any is written
    if options.html:
        outputs[options.html] = render_page(machines)
    if options.chart:
        from convfuse._report.chart import render_chart  # matplotlib is slow to import

        outputs[options.chart] = render_chart(machines, options.chart)
    if options.record:
        outputs[options.record] = to_yaml(submission(item for path in options.files for item in read_results(path)))
    for path, content in outputs.items():
        _files.replace(path, content)
    print_report(machines, console())
    for warning in dict.fromkeys(run.warning for run in runs if run.warning):
        console(stderr=True).print(f"convfuse: warning: {warning}")
    return 0
