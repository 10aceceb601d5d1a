"""The result of `explain`, and how it is printed."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Callable, Sequence

from convfuse import _native
from convfuse._explain.advice import advice_for

PYTORCH = "pytorch"
_FEW_ROWS = 2  # so short a table is its own summary
_MOST_NAMED = 5


@dataclasses.dataclass(frozen=True)
class Row:
    """One call of one convolution."""

    name: str  # of its module
    kernel: str  # "pytorch" if it ran there
    fused: tuple[str, ...]
    left: tuple[str, ...]  # the operations next to it that stayed in PyTorch
    reason: str
    flops: int  # of the direct method
    candidates: Sequence[_native.Candidate] = dataclasses.field(default=(), repr=False, compare=False)
    # The measured times of our kernel and of PyTorch, each with the fused steps. None if they were not timed.
    seconds: float | None = dataclasses.field(default=None, compare=False)
    pytorch_seconds: float | None = dataclasses.field(default=None, compare=False)
    # The place in the model's code that ended the fusion, if there is one.
    file: str | None = dataclasses.field(default=None, compare=False)
    line: int | None = dataclasses.field(default=None, compare=False)
    # What computes its gradients. Empty if none is wanted, or if the convolution ran in PyTorch.
    backward: str = dataclasses.field(default="", compare=False)

    @property
    def advice(self) -> str:
        """What can be done about the reason; empty if nothing is known."""
        return advice_for(self.reason) if self.left else ""


@dataclasses.dataclass(frozen=True, repr=False)
class Explanation:
    rows: tuple[Row, ...]
    # Of the whole call, optimized and stock. None unless they were asked for.
    seconds: float | None = dataclasses.field(default=None, compare=False)
    pytorch_seconds: float | None = dataclasses.field(default=None, compare=False)
    _timed: Callable[[], Explanation] | None = dataclasses.field(default=None, compare=False)

    def timed(self) -> Explanation:
        """Calls the model again, several times, and adds its time and each layer's beside PyTorch's."""
        if self._timed is None:
            raise RuntimeError("a copy of an explanation no longer has its model; call explain again")
        return self._timed()

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_timed": None}

    @property
    def summary(self) -> str:
        """How much is fused, each place that ended a fusion with what to do about it, and where the time goes."""
        return "\n".join([_counts(self.rows), *_stops(self.rows), *self._times()])

    def __repr__(self) -> str:
        if not self.rows:
            return "The model ran no convolution that convfuse can see."
        if len(self.rows) > _FEW_ROWS:
            hint = "\nexplain(...).timed() adds each layer's time beside PyTorch's." * (self.seconds is None)
            return f"{_table(self.rows, advise=False)}\n\n{self.summary}{hint}"
        return "\n".join([_table(self.rows, advise=True), *self._times()[:1]])

    def _times(self) -> list[str]:
        if self.seconds is None or self.pytorch_seconds is None:
            return []
        whole = f"{_time(self.seconds)}, and {_time(self.pytorch_seconds)} in PyTorch"
        lines = [f"The whole call takes {whole}: a speed-up of {self.pytorch_seconds / self.seconds:.2f}."]
        timed = [
            (row.seconds, row.pytorch_seconds, row.name) for row in self.rows if row.seconds and row.pytorch_seconds
        ]
        if timed:
            timed.sort(reverse=True)
            total, longest = sum(each[0] for each in timed), timed[:_MOST_NAMED]
            shares = ", ".join(f"{name} {ours / total:.0%}" for ours, _, name in longest)
            lines.append(f"Timed one by one, the layers take {_time(total)}. The longest: {shares}.")
        if slower := [name for ours, theirs, name in timed if ours > 1.1 * theirs]:
            more = f" and {len(slower) - _MOST_NAMED} more" * (len(slower) > _MOST_NAMED)
            lines.append(f"Alone, these are slower than PyTorch: {', '.join(slower[:_MOST_NAMED])}{more}.")
        return lines


def _time(seconds: float | None) -> str:
    if seconds is None:
        return "-"
    return f"{seconds * 1e3:,.3f} ms" if seconds >= 1e-3 else f"{seconds * 1e6:,.1f} us"


def _table(rows: Sequence[Row], *, advise: bool) -> str:
    timed = any(row.seconds is not None for row in rows)
    trains = any(row.backward for row in rows)
    optional = ("backward",) * trains + ("convfuse", "PyTorch") * timed
    table = [("convolution", "kernel", "fused", "left to PyTorch", *optional, "why")]
    for row in rows:
        operations = (", ".join(names) or "-" for names in (row.fused, row.left))
        why = (
            f"{row.reason} ({row.file if advise else os.path.basename(row.file)}:{row.line})"
            if row.file
            else row.reason
        )
        why += f". {row.advice}" if advise and row.advice else ""
        optional = (row.backward or "-",) * trains + (_time(row.seconds), _time(row.pytorch_seconds)) * timed
        table.append((row.name, row.kernel, *operations, *optional, why))
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in table)


def _counts(rows: Sequence[Row]) -> str:
    whole, stock = sum(not row.left for row in rows), sum(row.kernel == PYTORCH for row in rows)
    return (
        f"{len(rows)} convolution{'s' * (len(rows) != 1)}, {sum(row.flops for row in rows) / 1e9:,.2f} GFLOP:"
        f" {whole} fully fused, {len(rows) - whole - stock} next to an operation in PyTorch, {stock} in PyTorch."
    )


def _stops(rows: Sequence[Row]) -> list[str]:
    """Each reason with its advice and its places, the commonest first."""
    lines = []
    for alike in _groups([row for row in rows if row.left], lambda row: row.reason):
        lines.append(f"- {len(alike)} of them: {alike[0].reason}. {alike[0].advice}".rstrip())
        places = _groups(alike, lambda row: (row.file, row.line, row.kernel == PYTORCH or row.left))
        for first, *others in places[:_MOST_NAMED]:
            what = "the convolution" if first.kernel == PYTORCH else ", ".join(first.left)
            which = first.name + f" and {len(others)} more" * bool(others)
            lines.append(f"    {f'{first.file}:{first.line}: ' * bool(first.file)}{what}, at {which}")
        lines += [f"    and {len(places) - _MOST_NAMED} more"] * (len(places) > _MOST_NAMED)
    return lines


def _groups(rows: Sequence[Row], key: Callable[[Row], object]) -> list[list[Row]]:
    groups: dict[object, list[Row]] = {}
    for row in rows:
        groups.setdefault(key(row), []).append(row)
    return sorted(groups.values(), key=len, reverse=True)
