"""Reads case files: JSON lists that each describe a convolution and the steps around it (format: docs/cli.md).

The reader checks form only. Whether a stride or a padding makes sense is the library's decision, which the cases
marked `"expect": "error"` exist to test.
"""

from __future__ import annotations

import dataclasses
import json
from pathlib import Path
from typing import Any

from convfuse._bench.entries import check_keys, choice, flag, integer, integers, number, per_axis, require
from convfuse._bench.steps import BATCHED, Step, parse_step
from convfuse._files import InputError, brief, printable, read_json

_LAYOUTS = ("channels_last", "sliced", "permuted")
_REQUIRED = ("name", "x", "out_channels", "kernel")


@dataclasses.dataclass(frozen=True)
class Case:
    """One entry of a case file, with every default filled in and one number per spatial axis."""

    name: str
    x: tuple[int, ...]
    out_channels: int
    kernel: tuple[int, ...]
    transposed: bool
    stride: tuple[int, ...]
    padding: tuple[int, ...] | str
    dilation: tuple[int, ...]
    output_padding: tuple[int, ...]
    groups: int
    bias: bool
    bias_offset: float
    then: tuple[Step, ...]
    layout: str | None
    expect: str | None
    before: tuple[Step, ...] = ()

    @property
    def rank(self) -> int:
        return len(self.kernel)

    @property
    def batched(self) -> bool:
        return len(self.x) == self.rank + 2

    @property
    def in_channels(self) -> int:
        """Of `x`. The steps `before` may change what the convolution gets: see `shapes.convolution_of`."""
        return self.x[-self.rank - 1]

    @property
    def definition(self) -> str:
        """What is computed, as JSON. Records identify a workload by it, so newer keys appear only where used."""
        fields = {key: value for key, value in vars(self).items() if key not in ("name", "expect", "before")}
        fields |= {"before": self.before} if self.before else {}
        return json.dumps(fields, default=Step.definition)

    def with_batch(self, limit: int | None, *, exactly: bool = False) -> Case:
        """This case with at most `limit` samples, or with just so many."""
        if limit is None or not self.batched:
            return self
        return dataclasses.replace(self, x=(limit if exactly else min(self.x[0], limit), *self.x[1:]))


def headline() -> list[Case]:
    """The five KernelBench workloads."""
    return read_cases(Path(__file__).with_name("headline.json"))


def read_cases(path: str | Path) -> list[Case]:
    """Raises `InputError`, naming the file, the case and the key, for a malformed file."""
    entries = read_json(path)
    if isinstance(entries, dict):
        entries = [entries]
    if not isinstance(entries, list) or not entries:
        raise InputError(f"{path}: a case file must be a JSON list of one or more cases, but holds {brief(entries)}")
    cases = []
    for count, entry in enumerate(entries, 1):
        try:
            cases.append(parse_case(entry))
        except InputError as error:
            name = f" ({brief(entry['name'])})" if isinstance(entry, dict) and "name" in entry else ""
            raise InputError(f"{path}: case {count}{name}: {error}") from None
    return cases


def parse_case(entry: Any) -> Case:
    """A case from its JSON object."""
    require(isinstance(entry, dict), "the case", entry, "a JSON object")
    check_keys(entry, _REQUIRED, [field.name for field in dataclasses.fields(Case)], "")
    given = {key: value for key, value in entry.items() if value is not None or key in _REQUIRED}
    name = given["name"]
    require(
        isinstance(name, str) and name.strip() and len(printable(name)) == len(name), "name", name, "a line of text"
    )
    kernel = integers(given["kernel"], "kernel", (1, 2, 3), least=1)
    rank = len(kernel)

    def sizes(key: str, default: int) -> tuple[int, ...]:
        return per_axis(given.get(key, default), key, rank)

    def steps(key: str) -> tuple[Step, ...]:
        listed = given.get(key, [])
        require(isinstance(listed, list), key, listed, "a list of steps")
        return tuple(parse_step(step, f"{key}[{index}]", rank) for index, step in enumerate(listed))

    padding = given.get("padding")
    case = Case(
        name=printable(name),
        x=integers(given["x"], "x", (rank + 1, rank + 2), least=0),
        out_channels=integer(given["out_channels"], "out_channels", least=1),
        kernel=kernel,
        transposed=flag(given.get("transposed", False), "transposed"),
        stride=sizes("stride", 1),
        padding=choice(padding, "padding", ("same", "valid")) if isinstance(padding, str) else sizes("padding", 0),
        dilation=sizes("dilation", 1),
        output_padding=sizes("output_padding", 0),
        groups=integer(given.get("groups", 1), "groups"),
        bias=flag(given.get("bias", False), "bias"),
        bias_offset=number(given.get("bias_offset", 0), "bias_offset"),
        then=steps("then"),
        before=steps("before"),
        layout=choice(given["layout"], "layout", _LAYOUTS) if "layout" in given else None,
        expect=choice(given["expect"], "expect", ("error",)) if "expect" in given else None,
    )
    _check_combination(case)
    return case


def _check_combination(case: Case) -> None:
    if case.transposed:
        require(not isinstance(case.padding, str), "padding", case.padding, "numbers in a transposed case")
    else:
        require(not any(case.output_padding), "output_padding", case.output_padding, "0 unless transposed is true")
    if case.layout == "channels_last":
        require(case.batched and case.rank > 1, "x", case.x, "a batch of 2D or 3D images for channels_last")
    for step in (*case.before, *case.then):
        if step.op in BATCHED or step.dim:
            require(case.batched, "x", case.x, f"a shape with a batch axis for {step.op}")
    for key, steps in (("before", case.before), ("then", case.then[:-1])):
        for index, step in enumerate(steps):
            if step.op == "mean" and not step.dim:
                raise InputError(f"{key}[{index}] is a mean without a dim, which must be the last step")
