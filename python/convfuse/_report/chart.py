"""The report as one picture: each implementation's speed, relative to the fastest peer on the same workload."""

from __future__ import annotations

import io
import itertools
import math
import textwrap
import warnings
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from convfuse._files import InputError
from convfuse._report.ranking import Group, Machine, duration

_PER_ROW = 6  # workloads
_MAX_ROWS = 24
_MAX_BARS = 2000
_OURS = ("#2f7de1", "#174a8b", "#8ab8f2")
_PEERS = ("#c9cfd6", "#98a2ae", "#636d79", "#e3bf8a", "#a3c9a8", "#c5a8d1")
_METADATA: dict[str, dict[str, Any]] = {"svg": {"Date": None}, "png": {}, "pdf": {"CreationDate": None}}
# The same record gives the same bytes, and a dollar sign in a name is no formula.
_STYLE: Any = {"svg.hashsalt": "convfuse", "text.parse_math": False, "text.usetex": False, "font.size": 9}


def render_chart(machines: list[Machine], path: str | Path) -> bytes:
    """The picture, in the format that the path's ending names. It leaves out other machines if one has runs of ours."""
    kind = Path(path).suffix.lower().lstrip(".")
    if kind not in _METADATA:
        raise InputError(f"{path}: a chart's name must end in .svg, .png or .pdf")
    rows = []
    for machine in [machine for machine in machines if machine.ours] or machines:
        groups = [group for group in machine.groups if group.ranked]
        count = math.ceil(len(groups) / _PER_ROW)
        ends = [math.ceil(len(groups) * row / count) for row in range(1, count + 1)]
        rows += [(machine, groups[start:end]) for start, end in itertools.pairwise([0, *ends])]
    if not 0 < len(rows) <= _MAX_ROWS:
        raise InputError(f"{path}: a chart needs 1 to {_MAX_ROWS * _PER_ROW} workloads with a run that passed")
    if sum(len(group.ranked) for _, groups in rows for group in groups) > _MAX_BARS:
        raise InputError(f"{path}: a chart has room for {_MAX_BARS:,} runs; give it fewer, or use --html")
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(figsize=(9, 0.8 + 2.8 * len(rows)), layout="constrained", facecolor="white")
        first_rows: dict[int, Axes] = {}  # a machine's rows have one scale, and one heading
        for axes, (machine, groups) in zip(figure.subplots(len(rows), squeeze=False)[:, 0], rows, strict=True):
            if (first := first_rows.setdefault(id(machine), axes)) is not axes:
                axes.sharey(first)
            _draw(axes, machine, groups, headed=first is axes)
        picture = io.BytesIO()
        figure.savefig(picture, format=kind, dpi=160, metadata=_METADATA[kind])
    return picture.getvalue()


def _draw(axes: Axes, machine: Machine, groups: list[Group], *, headed: bool) -> None:
    runs = [(group.name(run), run.ours) for group in machine.groups for run in group.runs if run.timing]
    ours = list(dict.fromkeys(name for name, is_ours in runs if is_ours))
    peers = list(dict.fromkeys(name for name, is_ours in runs if not is_ours))
    colours = {name: _OURS[index % len(_OURS)] for index, name in enumerate(ours)}
    colours |= {name: _PEERS[index % len(_PEERS)] for index, name in enumerate(peers)}
    names, width = list(colours), 0.82 / max(len(colours), 3)
    for position, group in enumerate(groups):
        baseline = group.fastest(ours=False) or group.ranked[0][1]
        for run, time in reversed(group.ranked):
            name, speed = group.name(run), baseline / time
            low, high = run.timing.interval if run.timing and run.timing.interval else (time, time)
            top = max(speed, baseline / max(low, time / 10))
            x = position + (names.index(name) - (len(names) - 1) / 2) * width
            axes.bar(x, speed, width * 0.92, color=colours[name])
            axes.plot([x, x], [min(speed, baseline / max(high, 1)), top], color="#1b1f24", linewidth=0.9)
            if run.ours:
                axes.annotate(f"{speed:.2f}x", (x, top), (0, 3), textcoords="offset points", ha="center", weight="bold")
    axes.axhline(1, color="#59636e", linewidth=0.7, linestyle="--", zorder=0)
    axes.set_xticks(range(len(groups)), [_label(group) for group in groups])
    axes.set_xlim(-0.55, max(len(groups), 3) - 0.45)
    axes.margins(y=0.1)
    axes.set_ylabel("Speed relative to the fastest peer")
    axes.spines[["top", "right"]].set_visible(False)
    axes.tick_params(axis="x", length=0)
    if headed:
        title = textwrap.shorten(machine.environment.details, 110 - len(machine.mode[:50])) + machine.mode[:50]
        axes.set_title(title, loc="left", fontsize=10, pad=24)
        keys, labels = [Patch(color=colour) for colour in colours.values()], [name[:40] for name in names]
        options = {"ncols": 6, "frameon": False, "borderpad": 0, "borderaxespad": 0.4, "handlelength": 1}
        axes.legend(keys, labels, loc="lower left", bbox_to_anchor=(0, 1), **options)


def _label(group: Group) -> str:
    ours, peer = group.fastest(ours=True), group.fastest(ours=False)
    times = " vs ".join(duration(time) for time in (ours, peer) if time)
    return f"{textwrap.fill(group.workload.title[:60], 22)}\n{times}"
