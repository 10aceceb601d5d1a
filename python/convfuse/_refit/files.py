"""The files of timings and of rates. The library itself reads the rates, in src/core/rates.cpp."""

from __future__ import annotations

import dataclasses
import json
from collections.abc import Mapping, Sequence

from convfuse import _files, _native
from convfuse._records.fields import Field
from convfuse._refit.layers import Layer
from convfuse._refit.planner import Machine
from convfuse._refit.timing import Timing

_FORMAT_KEY, _FORMAT = "convfuse_timings", 1
_MOST_THREADS = 1024


def write_rates(path: str, machine: Machine, values: Mapping[str, float]) -> None:
    lines = [f"{_native.rates.HEADING} {_native.rates.FORMAT}", f"# Fitted on {_files.printable(str(machine))}"]
    lines += (f"{machine.device}.{name} {value:g}" for name, value in values.items())
    _files.replace(path, "\n".join(lines) + "\n")


def write_timings(path: str, machine: Machine, timings: Sequence[Timing]) -> None:
    """JSON, with a line for each layer."""
    lines = []
    for layer, seconds in timings:
        nanoseconds = {name: max(1, round(time * 1e9)) for name, time in seconds.items()}
        lines.append(json.dumps(dataclasses.asdict(layer) | {"nanoseconds": nanoseconds}))
    head = f'"{_FORMAT_KEY}": {_FORMAT}, "machine": {json.dumps(dataclasses.asdict(machine))}'
    _files.replace(path, f'{{{head}, "layers": [\n' + ",\n".join(lines) + "\n]}\n")


def read_timings(path: str) -> tuple[Machine, list[Timing]]:
    content = Field(_files.read_json(path), path)
    version = content[_FORMAT_KEY]
    if not version:
        content.fail("is not timings that `convfuse refit` wrote")
    version.require(version.value == _FORMAT, f"{_FORMAT}, the format that this release reads")
    return _machine(content["machine"]), [_timing(entry) for entry in content["layers"].entries()]


def _machine(field: Field) -> Machine:
    field["device"].require(field["device"].value in ("cpu", "cuda"), "cpu or cuda")
    field["threads"].require(field["threads"].integer(1) <= _MOST_THREADS, f"at most {_MOST_THREADS}")
    return Machine(
        device=field["device"].text(),
        product=field["product"].label(),
        threads=field["threads"].integer(),
        instruction_set=field["instruction_set"].label(),
    )


def _flag(field: Field) -> bool:
    field.require(isinstance(field.value, bool), "true or false")
    return bool(field.value)


def _timing(field: Field) -> Timing:
    layer = Layer(
        input_shape=field["input_shape"].integers(),
        weight_shape=field["weight_shape"].integers(),
        transposed=_flag(field["transposed"]),
        stride=field["stride"].integer(1),
        padding=field["padding"].integer(),
        dilation=field["dilation"].integer(1),
        groups=field["groups"].integer(1),
        channels_last=_flag(field["channels_last"]),
        prepacked=_flag(field["prepacked"]),
    )
    shape = layer.input_shape
    field["input_shape"].require(3 <= len(shape) <= 5 and all(shape), "3 to 5 sizes, each 1 or more")
    try:
        dataclasses.replace(layer, channels_last=False).output_shape()  # before any stride can overflow
    except ValueError as error:
        field.fail(f"is no valid layer: {error}")
    times = field["nanoseconds"]
    return Timing(layer, {name: times[name].integer(1) / 1e9 for name in times.mapping()})
