"""Consecutive nodes as one callable, which runs them in as few native calls as its arguments allow."""

from __future__ import annotations

import collections
import dataclasses
from collections.abc import Sequence
from typing import Any

import torch
from torch.fx import Node

from convfuse._launch import checks, dtypes
from convfuse._launch.graphs import picker
from convfuse._region import lowering
from convfuse._region.outline import Outline
from convfuse._region.pieces import Fused, Stretch
from convfuse._region.signatures import Signatures
from convfuse._settings import Settings

_grad_enabled = torch.is_grad_enabled
_inference = torch.is_inference_mode_enabled
# Lowering costs about twice what planning the sites for a new size does. So once sizes keep changing, a new signature
# runs node by node, unless its nodes' results have so many elements that one call repays it. It stays that way, because
# the two ways round differently.
_FREE_LOWERINGS = 32
_CALLS_PER_LOWERING = 32
_RESTLESS = "the sizes of its input keep changing"
_LEAST_MEAN_SIZE = 1 << 18


@dataclasses.dataclass
class _Start:
    """What is known of the pieces that start at one node."""

    pieces: Signatures[Fused | Stretch] = dataclasses.field(default_factory=Signatures)
    calls: int = 0
    paid: int = 0  # the calls by which the lowerings so far will have been paid for
    growth: float = 0  # in the last one, the mean size of the nodes' results over that of the varying inputs


class Region:
    def __init__(self, nodes: Sequence[Node], settings: Settings) -> None:
        self._outline = outline = Outline(nodes)
        self.nodes, self.inputs, self.outputs = outline.nodes, outline.inputs, outline.outputs
        self._settings = settings
        self._blanks = [None] * len(nodes)
        self._results = picker([outline.slots[node] for node in outline.outputs])
        self._whole = Stretch(outline, 0, len(nodes))
        # By the first node, and by the modes of autograd and autocast.
        self._starts: dict[tuple[int, bool, bool, Any], _Start] = collections.defaultdict(_Start)

    def __call__(self, values: list[Any]) -> Sequence[Any]:
        """Takes over the list of its inputs' values, and drops each from it once it is spent. Returns its outputs'."""
        values += self._blanks
        if checks.is_observed():
            self._whole.run(values, "a transform, a tracer or a dispatch mode is active")
            return self._results(values)
        start, count, gradients, inference = 0, len(self._blanks), _grad_enabled(), _inference()
        autocast = dtypes.autocast_state()
        while start < count:
            known = self._starts[start, gradients, inference, autocast]
            known.calls += 1
            piece = known.pieces.find(values) or self._decide(known, start, values)
            piece.run(values)
            start = piece.stop
        return self._results(values)

    def _decide(self, known: _Start, start: int, values: list[Any]) -> Fused | Stretch:
        piece: Fused | Stretch
        in_debt = known.paid - known.calls >= _FREE_LOWERINGS * _CALLS_PER_LOWERING
        if in_debt and known.pieces.varying_size(values) * known.growth < _LEAST_MEAN_SIZE:
            known.pieces.add(values, (), piece := Stretch(self._outline, start, len(self.nodes), _RESTLESS))
            return piece
        piece, features, mean_size = lowering.lower(self._outline, start, values, self._settings)
        known.pieces.add(values, features, piece)
        known.paid = max(known.paid, known.calls) + _CALLS_PER_LOWERING
        known.growth = mean_size / max(known.pieces.varying_size(values), 1)
        return piece
