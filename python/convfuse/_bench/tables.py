"""The benchmark's results for a terminal."""

from __future__ import annotations

import statistics
from collections.abc import Callable

from rich.console import Console

from convfuse._bench.peers import PEERS
from convfuse._records.results import PASSED, Attempt, Outcome, Results
from convfuse._report.ranking import duration
from convfuse._terminal import table


def heading(results: Results) -> str:
    hardware, version = results.environment["hardware"], results.environment["software"]["framework"]["version"]
    return (
        f"{hardware['product']}, {hardware.get('formFactor', hardware['architecture'])}, PyTorch {version}"
        f"{f'; {results.mode}' * bool(results.mode)}\n"
        f"Measured ceilings: {results.flops_per_second / 1e9:,.0f} GFLOP/s, {results.bytes_per_second / 1e9:,.1f} GB/s"
    )


def summary(outcome: Outcome) -> str:
    """One line on our run, and one for each attempt that has something to add."""
    ours = outcome.ours
    lines = [f"{outcome.name}: FAILED, {ours.note}"]
    if ours.status == PASSED:
        kernel = f"{outcome.kernels[0]}, " if len(outcome.kernels) == 1 else ""
        accuracy = f"error {ours.error:.1e} against {outcome.reference} (bound {outcome.bound:.1e})"
        if outcome.gradient_bound:
            accuracy += f", in the gradients {ours.gradient_error:.1e} (bound {outcome.gradient_bound:.1e})"
        lines = [f"{outcome.name}: {kernel}{outcome.fusion}, {accuracy}"]
    for attempt in outcome.attempts[1:]:
        if attempt.note:
            lines.append(f"  {attempt.name}{'' if attempt.status == PASSED else ' failed'}: {attempt.note}")
    return "\n".join(lines)


def print_times(outcomes: list[Outcome], console: Console) -> None:
    weighed = any(attempt.peak_bytes for outcome in outcomes for attempt in outcome.attempts)
    columns = ("workload", "implementation", "time", "spread", "speed-up", "GFLOP/s", "GB/s", *["peak MB"] * weighed)
    rows = table(columns, left=2)
    for outcome in outcomes:
        fastest = min((peer.mean_ns for peer in outcome.peers if peer.samples_ns), default=None)
        rows.add_row(outcome.name, *_figures(outcome.ours, outcome, fastest), style="bold")
        for peer in outcome.peers:
            rows.add_row("", *_figures(peer, outcome, fastest))
    console.print()
    console.print(rows)
    console.print("\nTime is the mean, spread its samples' standard deviation; speed-up is over the fastest peer.")


def print_comparison(outcomes: list[Outcome], statistic: str, console: Console) -> None:
    """A line for each workload, in Markdown: the tables of docs/performance.md."""
    measure: Callable[[list[int]], float] = min if statistic == "least" else statistics.fmean
    names = list(dict.fromkeys(attempt.name for outcome in outcomes for attempt in (outcome.ours, *outcome.peers)))
    single = max(len(outcome.kernels) for outcome in outcomes) == 1
    compared = any(outcome.speedup for outcome in outcomes)
    shares = [share for outcome in outcomes if (share := _memory_share(outcome))]
    lines = [["Workload", *names, *["Speed-up"] * compared, *["Memory"] * bool(shares), *["Algorithm"] * single]]
    lines.append(["---"] * len(lines[0]))
    ratios = []
    for outcome in outcomes:
        entered = {attempt.name: attempt.samples_ns for attempt in (outcome.ours, *outcome.peers)}
        cells = {name: duration(measure(samples)) if samples else "failed" for name, samples in entered.items()}
        peers, speedup = [measure(peer.samples_ns) for peer in outcome.peers if peer.samples_ns], "-"
        if peers and outcome.ours.samples_ns:
            ratios.append((min(peers) / measure(outcome.ours.samples_ns), outcome.name))
            speedup = f"{ratios[-1][0]:.2f}"
        kernels = [f"`{kernel}`" for kernel in outcome.kernels] or ["-"]
        memory = f"{share:.2f}" if (share := _memory_share(outcome)) else "-"
        figures = [*(cells.get(name, "-") for name in names), *[speedup] * compared, *[memory] * bool(shares)]
        lines.append([outcome.name, *figures, *kernels * single])
    console.print()
    for line in lines:
        console.print("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |")
    console.print(f"\nThese are {'least times' if statistic == 'least' else 'means'}.")
    if ratios:
        mean, (least, name) = statistics.geometric_mean(ratio for ratio, _ in ratios), min(ratios)
        console.print(f"Speed-up: geometric mean {mean:.2f}x, least {least:.2f}x ({name})", style="bold")
    if shares:
        mean = statistics.geometric_mean(shares)
        console.print(f"Memory, our peak over eager's: geometric mean {mean:.2f}, most {max(shares):.2f}", style="bold")


def _memory_share(outcome: Outcome) -> float | None:
    ours, eager = outcome.ours, next((peer for peer in outcome.peers if peer.name == PEERS["eager"].name), None)
    return (
        ours.peak_bytes / eager.peak_bytes
        if ours.samples_ns and ours.peak_bytes and eager and eager.peak_bytes
        else None
    )


def _figures(attempt: Attempt, outcome: Outcome, fastest: float | None) -> list[str]:
    if not attempt.samples_ns:
        return [attempt.name, "failed"]
    time = attempt.mean_ns
    spread = f"±{attempt.deviation_ns / time:.1%}" if len(attempt.samples_ns) > 1 else ""
    speedup = f"{fastest / time:.2f}x" if fastest else ""
    return [
        attempt.name,
        duration(time),
        spread,
        speedup,
        f"{outcome.flops / time:,.1f}",
        f"{outcome.bytes / time:,.1f}",
        *([f"{attempt.peak_bytes / 1e6:,.1f}"] if attempt.peak_bytes else []),
    ]


def regret(outcome: Outcome) -> float | None:
    """The least time of the planner's choice, divided by the least of any algorithm; both as forced."""
    best = {attempt.name: min(attempt.samples_ns) for attempt in outcome.forced if attempt.samples_ns}
    return best[outcome.kernels[0]] / min(best.values()) if best and outcome.kernels[0] in best else None


def print_algorithms(outcomes: list[Outcome], console: Console) -> None:
    rows = table(("workload", "algorithm (* chosen)", "least time", "estimate", "vs best", "error"), left=2)
    for outcome in outcomes:
        timed = sorted((one for one in outcome.forced if one.samples_ns), key=lambda one: min(one.samples_ns))
        for index, attempt in enumerate(timed):
            chosen, time = attempt.name == outcome.kernels[0], min(attempt.samples_ns)
            ratio = time / min(timed[0].samples_ns)
            cells = duration(time), duration(attempt.estimate_ns or 0), f"{ratio:.2f}x", f"{attempt.error:.1e}"
            rows.add_row("" if index else outcome.name, attempt.name + " *" * chosen, *cells, style="bold" * chosen)
        for attempt in outcome.forced:
            if not attempt.samples_ns:
                rows.add_row("" if timed else outcome.name, attempt.name, "failed")
        if len(outcome.kernels) > 1:
            rows.add_row(outcome.name, "(several convolutions)")
    console.print()
    console.print(rows)
    if ratios := {outcome.name: loss for outcome in outcomes if (loss := regret(outcome))}:
        worst = max(ratios, key=ratios.__getitem__)
        mean = statistics.geometric_mean(ratios.values())
        verdict = f"geometric mean {mean:.2f}x, worst {ratios[worst]:.2f}x ({worst})"
        console.print(f"\nThe planner's choice against the best algorithm: {verdict}", style="bold")
