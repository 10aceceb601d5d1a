"""The report for a terminal."""

from __future__ import annotations

from rich.console import Console

from convfuse._report.ranking import Machine
from convfuse._terminal import table


def print_report(machines: list[Machine], console: Console) -> None:
    for machine in machines:
        console.print(machine.environment.title, style="bold")
        console.print(f"  {machine.details}; protocol: {machine.protocol.title}")
        console.print(f"  environment {machine.environment.digest} (verified)", style="dim")
        console.print(f"  protocol    {machine.protocol.digest} (verified)\n", style="dim")
        rows = table(("workload", "#", "implementation", "time", "95% interval", "samples", "vs first"), left=3)
        for group in machine.groups:
            for index, row in enumerate(group.rows):
                cells = row.rank, row.name, row.time, row.interval, row.samples, row.relative
                rows.add_row("" if index else group.workload.title, *cells, style="bold" if row.run.ours else "")
        console.print(rows)
        verdicts = [f"{group.workload.title}: {group.verdict}" for group in machine.groups if group.verdict]
        console.print()
        if verdicts:
            console.print("\n".join([*verdicts, machine.verdict]).strip(), end="\n\n")
    if len(machines) > 1:
        console.print(
            "Each table has its own machine or protocol. Runs are ranked only within one workload of one table."
        )
