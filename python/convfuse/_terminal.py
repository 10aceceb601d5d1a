"""The terminal output that the commands share."""

from __future__ import annotations

from collections.abc import Sequence

from rich import box
from rich.console import Console
from rich.table import Table


def console(*, stderr: bool = False) -> Console:
    """Prints text as it is, since much of it comes from files. Lines that go to a pipe are never folded."""
    output = Console(stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=True)
    if not output.is_terminal:
        output.width = 250
    if not output.encoding.startswith("utf") and hasattr(output.file, "reconfigure"):
        output.file.reconfigure(errors="replace")
    return output


def table(headings: Sequence[str], left: int) -> Table:
    """A table whose first `left` columns hold names, and the rest figures."""
    result = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index, heading in enumerate(headings):
        result.add_column(heading, justify="left" if index < left else "right", overflow="fold")
    return result
