"""Writes a site as a call of `convfuse::fused`, the operator that `operators` defines."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any, Protocol

import torch
from torch import Tensor

from convfuse._launch import dtypes, lowering
from convfuse._settings import Settings
from convfuse._version import __version__
from convfuse._vocabulary.convolution import Convolution
from convfuse._vocabulary.steps import Slot, Step


class Site(Protocol):
    convolution: Convolution
    settings: Settings


def encode(
    convolution: Convolution, chain: Sequence[Step], settings: Settings, autocast: torch.dtype | None = None
) -> str:
    """A site as text, which is part of the compiler's cache keys. The version keeps other releases' entries apart."""
    parts = [convolution, chain, settings, dtypes.name_of(autocast), __version__]
    return json.dumps(parts, default=_encode_argument, separators=(",", ":"))


def _encode_argument(value: Any) -> Any:
    if isinstance(value, Slot):
        return {"slot": value.index}
    return int(value) if hasattr(value, "__index__") else float(value)


def arguments(
    site: Site, epilogue: lowering.Epilogue, values: Sequence[Any], stand_ins: Sequence[Any]
) -> tuple[Any, ...]:
    """Those of `convfuse::fused`, with each tensor among `values` replaced by its entry in `stand_ins`."""
    operands: list[Any] = []

    def place(arg: Any) -> Any:
        if not isinstance(arg, Slot):
            return arg
        if not isinstance(values[arg.index], Tensor):
            return values[arg.index]
        operands.append(stand_ins[arg.index])
        return Slot(len(operands) + 2)

    chain = [step._replace(args=tuple(map(place, step.args))) for step in epilogue.fused]
    return (
        *stand_ins[:3],
        operands,
        encode(site.convolution, chain, site.settings, epilogue.autocast),
        epilogue.channels_last,
    )


def call(site: Site, epilogue: lowering.Epilogue, values: Sequence[Any]) -> Any:
    return torch.ops.convfuse.fused(*arguments(site, epilogue, values, values))
