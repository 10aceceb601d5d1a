"""The last thing that a run prints, short enough to be read where only the end of the output is kept."""

from convfuse._records.results import OURS
from convfuse._report.ranking import duration

from gpu_check.suites import FAMILIES, family_of


def _aligned(rows):
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def _best(attempts):
    return min((attempt.mean_ns for attempt in attempts if attempt.samples_ns), default=None)


def _times(outcome):
    chosen = [attempt for attempt in outcome.attempts if attempt.name == OURS]
    families = [[one for one in outcome.forced if family_of(one.name) == family] for family in FAMILIES]
    cells = [
        duration(_best(group)) if _best(group) else "failed" if group else "-"
        for group in (outcome.peers, chosen, *families)
    ]
    peer, ours = _best(outcome.peers), _best(chosen)
    return [outcome.name, *cells, f"{peer / ours:.2f}x" if peer and ours else "-"]


def table(session, folder, facts):
    verdicts = session.verdicts
    lines = _aligned([[one.name, one.status, f"{one.seconds:4.0f} s", one.detail[:90]] for one in verdicts])
    for suite, samples in folder.samples.items():
        if results := samples.results:
            heading = [suite, "best peer", OURS, *(f"best {family}" for family in FAMILIES), "speed-up"]
            lines += ["", *_aligned([heading, *map(_times, results.outcomes)])]
            if suite == "workloads" and results.flops_per_second:
                rates = f"{results.bytes_per_second / 1e12:.2f} TB/s, {results.flops_per_second / 1e12:.1f} TFLOP/s"
                lines.append(f"Ceilings of {results.environment['hardware']['product']}: {rates}")
    revision = f"Commit {facts['commit']}" if facts["commit"] else f"Sources {facts['sources']}"
    lines += ["", f"{revision}; {facts['toolchain'] or 'no NVRTC'}"]
    if session.wgmma_failure:
        lines.append(f"wgmma was turned off after {session.wgmma_failure[:200]}")
    if facts["rehearsal"]:
        lines.append("A rehearsal: nothing ran on a GPU, and the families' times are the simulator's.")
    statuses = [verdict.status for verdict in verdicts]
    counts = ", ".join(f"{statuses.count(status)} {status}" for status in ("passed", "skipped", "unfinished"))
    lines.append(f"{counts}, {sum(verdict.bad for verdict in verdicts)} failed; details are in {folder.path}")
    return "\n".join(lines)
