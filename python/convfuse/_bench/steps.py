"""The steps that a case may have before and after its convolution, and their keys."""

from __future__ import annotations

import dataclasses
from typing import Any

from convfuse._bench.entries import check_keys, choice, flag, integer, integers, number, per_axis, require
from convfuse._vocabulary.operations import ACTIVATIONS, FUNCTIONS

WITH_VALUE = ("add", "sub", "mul", "div", "min", "max", "pow")
REDUCTIONS = ("sum", "mean", "amin", "amax", "logsumexp")
POOLS = ("max_pool", "avg_pool")
WITH_INPUT = ("residual", "scale", "cat")
_BORDERS = ("constant", "reflect", "replicate", "circular")

# Each operation, the keys that it needs beside "op", and those that it may have.
_KEYS: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    **dict.fromkeys(WITH_VALUE, (("value",), ())),
    **dict.fromkeys((*ACTIVATIONS, *FUNCTIONS, "snake", "glu", "gate", "residual", "scale", "instance_norm"), ((), ())),
    **dict.fromkeys((*REDUCTIONS, "softmax", "log_softmax", "layer_norm", "rms_norm"), (("dim",), ())),
    **dict.fromkeys(("pixel_shuffle", "interpolate"), (("factor",), ())),
    "mean": ((), ("dim",)),
    "batch_norm": ((), ("training",)),
    "group_norm": (("groups",), ()),
    "max_pool": (("kernel",), ("stride", "padding", "ceil_mode", "dilation")),
    "avg_pool": (("kernel",), ("stride", "padding", "ceil_mode", "count_include_pad")),
    "narrow": (("dim", "start", "length"), ()),
    "cat": (("channels",), ()),
    "pad": (("pad",), ("mode",)),
}
# They need a batch axis, as does every step with a `dim`.
BATCHED = (*POOLS, "batch_norm", "group_norm", "glu", "gate", "scale", "cat", "pixel_shuffle", "interpolate", "pad")


@dataclasses.dataclass(frozen=True)
class Step:
    op: str
    value: float = 0.0
    groups: int = 1
    dim: tuple[int, ...] = ()  # from 1, the channels
    training: bool = False
    kernel: tuple[int, ...] = ()  # this and the next three have one entry for each spatial axis of a pool
    stride: tuple[int, ...] = ()
    padding: tuple[int, ...] = ()
    dilation: tuple[int, ...] = ()
    ceil_mode: bool = False
    count_include_pad: bool = True
    start: int = 0
    length: int = 1
    factor: int = 1
    channels: int = 1
    pad: tuple[int, ...] = ()  # in the order of `torch.nn.functional.pad`
    mode: str = "constant"

    def definition(self) -> dict[str, Any]:
        """As in `Case.definition`."""
        fields = [(field.name, getattr(self, field.name), field.default) for field in dataclasses.fields(self)]
        return {key: value for key, value, default in fields if value != default or key in ("value", "groups")}


def parse_step(entry: Any, where: str, rank: int) -> Step:
    """A step from its JSON object. Whether it suits the value that it gets is for `shapes` to say."""
    require(isinstance(entry, dict), where, entry, 'an object such as {"op": "relu"}')
    op = choice(entry.get("op"), f"{where}.op", _KEYS)
    required, optional = _KEYS[op]
    check_keys(entry, required, ("op", *required, *optional), f"{where}.")
    given = {"stride": entry["kernel"], "padding": 0, "dilation": 1} | entry if op in POOLS else entry
    keys = sorted(given.keys() - {"op"}, key=lambda key: (key not in required, key))
    step = Step(op, **{key: _read(key, given[key], f"{where}.{key}", rank) for key in keys})
    if op not in REDUCTIONS and step.dim:
        require(len(step.dim) == 1, f"{where}.dim", entry["dim"], "one axis")
    if op in ("layer_norm", "rms_norm"):
        require(step.dim[0] in (1, rank + 1), f"{where}.dim", entry["dim"], "1, the channels, or -1, the last axis")
    return step


def _read(key: str, value: Any, name: str, rank: int) -> Any:
    if key == "value":
        return number(value, name)
    if key == "mode":
        return choice(value, name, _BORDERS)
    if key in ("training", "ceil_mode", "count_include_pad"):
        return flag(value, name)
    if key in ("kernel", "stride", "dilation", "padding"):
        return per_axis(value, name, rank, least=int(key != "padding"))
    if key == "pad":
        return integers(value, name, (2 * rank,), least=0)
    if key != "dim":
        return integer(value, name, least=int(key != "start"))
    listed = integers(value, name, tuple(range(1, rank + 2))) if isinstance(value, list) else (integer(value, name),)
    axes = {axis % (rank + 2) for axis in listed if 0 < abs(axis) <= rank + 1}
    require(len(axes) == len(listed), name, value, f"among the axes 1 to {rank + 1} or -1 to -{rank + 1}, each once")
    return tuple(sorted(axes))
