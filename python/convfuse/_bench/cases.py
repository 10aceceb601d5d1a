"""Reads case files: JSON lists that each describe a convolution and the steps after it (format: docs/cli.md).

The reader checks form only. Whether a stride or a padding makes sense is the library's decision, which the cases
marked `"expect": "error"` exist to test.
"""

from __future__ import annotations

import dataclasses
import difflib
import math
from collections.abc import Collection
from pathlib import Path
from typing import Any

from convfuse._files import InputError, brief, printable, read_json
from convfuse._vocabulary.operations import ACTIVATIONS

# Each step's operation, and the key that it needs beside "op".
_STEP_ARGUMENT = {
    **dict.fromkeys(("add", "sub", "mul", "div", "min", "max"), "value"),
    **dict.fromkeys((*ACTIVATIONS, "residual", "batch_norm", "instance_norm", "mean")),
    "group_norm": "groups",
}
_LAYOUTS = ("channels_last", "sliced", "permuted")
_REQUIRED = ("name", "x", "out_channels", "kernel")


@dataclasses.dataclass(frozen=True)
class Step:
    op: str
    value: float = 0.0
    groups: int = 1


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

    @property
    def rank(self) -> int:
        return len(self.kernel)

    @property
    def batched(self) -> bool:
        return len(self.x) == self.rank + 2

    @property
    def in_channels(self) -> int:
        return self.x[-self.rank - 1]

    def with_batch(self, limit: int | None) -> Case:
        """This case with at most `limit` samples."""
        if limit is None or not self.batched:
            return self
        return dataclasses.replace(self, x=(min(self.x[0], limit), *self.x[1:]))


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
    for number, entry in enumerate(entries, 1):
        try:
            cases.append(parse_case(entry))
        except InputError as error:
            name = f" ({brief(entry['name'])})" if isinstance(entry, dict) and "name" in entry else ""
            raise InputError(f"{path}: case {number}{name}: {error}") from None
    return cases


def parse_case(entry: Any) -> Case:
    """A case from its JSON object."""
    _require(isinstance(entry, dict), "the case", entry, "a JSON object")
    _check_keys(entry, _REQUIRED, [field.name for field in dataclasses.fields(Case)], "")
    given = {key: value for key, value in entry.items() if value is not None or key in _REQUIRED}
    name, steps = given["name"], given.get("then", [])
    _require(
        isinstance(name, str) and name.strip() and len(printable(name)) == len(name), "name", name, "a line of text"
    )
    kernel = _integers(given["kernel"], "kernel", (1, 2, 3), least=1)
    rank = len(kernel)

    def per_axis(key: str, default: int) -> tuple[int, ...]:
        value = given.get(key, default)
        return _integers(value, key, (rank,)) if isinstance(value, list) else (_integer(value, key),) * rank

    padding = given.get("padding")
    _require(isinstance(steps, list), "then", steps, "a list of steps")
    case = Case(
        name=printable(name),
        x=_integers(given["x"], "x", (rank + 1, rank + 2), least=0),
        out_channels=_integer(given["out_channels"], "out_channels", least=1),
        kernel=kernel,
        transposed=_flag(given.get("transposed", False), "transposed"),
        stride=per_axis("stride", 1),
        padding=_choice(padding, "padding", ("same", "valid")) if isinstance(padding, str) else per_axis("padding", 0),
        dilation=per_axis("dilation", 1),
        output_padding=per_axis("output_padding", 0),
        groups=_integer(given.get("groups", 1), "groups"),
        bias=_flag(given.get("bias", False), "bias"),
        bias_offset=_number(given.get("bias_offset", 0), "bias_offset"),
        then=tuple(_step(step, f"then[{index}]") for index, step in enumerate(steps)),
        layout=_choice(given["layout"], "layout", _LAYOUTS) if "layout" in given else None,
        expect=_choice(given["expect"], "expect", ("error",)) if "expect" in given else None,
    )
    _check_combination(case)
    return case


def _check_combination(case: Case) -> None:
    if case.transposed:
        _require(not isinstance(case.padding, str), "padding", case.padding, "numbers in a transposed case")
    else:
        _require(not any(case.output_padding), "output_padding", case.output_padding, "0 unless transposed is true")
    if case.layout == "channels_last":
        _require(case.batched and case.rank > 1, "x", case.x, "a batch of 2D or 3D images for channels_last")
    for index, step in enumerate(case.then):
        if step.op in ("batch_norm", "group_norm"):
            _require(case.batched, "x", case.x, f"a shape with a batch axis for {step.op}")
        if step.op == "mean" and index + 1 < len(case.then):
            raise InputError(f"then[{index}] is a mean, which must be the last step")


def _step(entry: Any, where: str) -> Step:
    _require(isinstance(entry, dict), where, entry, 'an object such as {"op": "relu"}')
    op = _choice(entry.get("op"), f"{where}.op", _STEP_ARGUMENT)
    keys = ["op", *filter(None, [_STEP_ARGUMENT[op]])]
    _check_keys(entry, keys, keys, f"{where}.")
    value, groups = entry.get("value", 0), entry.get("groups", 1)
    return Step(op, _number(value, f"{where}.value"), _integer(groups, f"{where}.groups", least=1))


def _check_keys(entry: dict[str, Any], required: Collection[str], known: Collection[str], prefix: str) -> None:
    for key in entry:
        if key not in known:
            close = difflib.get_close_matches(key[:40].lower(), known, 1)
            hint = f"did you mean {close[0]!r}?" if close else f"the keys are {', '.join(known)}"
            raise InputError(f"unknown key {brief(prefix + key)}; {hint}")
    for key in required:
        if key not in entry:
            raise InputError(f"{prefix}{key} is missing")


def _require(condition: object, key: str, value: object, rule: str) -> None:
    if not condition:
        raise InputError(f"{key} is {brief(value)}, but must be {rule}")


def _number(value: Any, key: str) -> float:
    _require(type(value) in (int, float) and abs(value) < 1e38, key, value, "a finite fp32 number")
    return float(value)


def _integer(value: Any, key: str, least: float = -math.inf) -> int:
    _require(type(value) is int or (type(value) is float and value.is_integer()), key, value, "a whole number")
    _require(value >= least, key, value, f"at least {least}")
    _require(abs(value) < 1 << 63, key, value, "less than 2^63 in size")
    return int(value)


def _integers(value: Any, key: str, lengths: tuple[int, ...], least: float = -math.inf) -> tuple[int, ...]:
    rule = f"a list of {' or '.join(map(str, lengths))} whole numbers"
    _require(isinstance(value, list) and len(value) in lengths, key, value, rule)
    return tuple(_integer(item, f"{key}[{index}]", least) for index, item in enumerate(value))


def _flag(value: Any, key: str) -> bool:
    _require(isinstance(value, bool), key, value, "true or false")
    return bool(value)


def _choice(value: Any, key: str, choices: Collection[str]) -> str:
    _require(isinstance(value, str) and value in choices, key, value, f"one of {', '.join(choices)}")
    return str(value)
