"""The report as one web page, with no script and no outside resource. The template escapes all that it is given."""

from __future__ import annotations

import math
from pathlib import Path

import jinja2

from convfuse._report.ranking import Group, Machine, duration


def _axis(group: Group) -> list[float]:
    """Round ticks from 0 to at least the longest bar, interval or floor."""
    ends = [run.timing.interval[1] for run in group.runs if run.timing and run.timing.interval]
    longest = max(1, group.floor_ns or 0, *ends, *(time for _, time in group.ranked))
    power = 10 ** math.floor(math.log10(longest / 4))
    step = next(power * factor for factor in (1, 2, 2.5, 5, 10) if 4 * power * factor >= longest)
    return [step * index for index in range(math.ceil(longest / step) + 1)]


def _tick(nanoseconds: float) -> str:
    number, unit = duration(nanoseconds).split()
    return f"{float(number):g} {unit}" if nanoseconds else "0"


def render_page(machines: list[Machine]) -> str:
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    template = environment.from_string(Path(__file__).with_name("page.html").read_text(encoding="utf-8"))
    return template.render(machines=machines, axis=_axis, tick=_tick)
