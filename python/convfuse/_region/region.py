"""Consecutive nodes as one callable, which runs them in as few native calls as its arguments allow."""

from __future__ import annotations

import collections
from collections.abc import Sequence
from typing import Any

import torch
from torch.fx import Node

from convfuse._launch import checks
from convfuse._launch.graphs import picker
from convfuse._region import lowering
from convfuse._region.outline import Outline
from convfuse._region.pieces import Fused, Stretch
from convfuse._region.signatures import Signatures
from convfuse._settings import Settings

_grad_enabled = torch.is_grad_enabled
_inference = torch.is_inference_mode_enabled


class Region:
    def __init__(self, nodes: Sequence[Node], settings: Settings) -> None:
        self._outline = outline = Outline(nodes)
        self.nodes, self.inputs, self.outputs = outline.nodes, outline.inputs, outline.outputs
        self._settings = settings
        self._blanks = [None] * len(nodes)
        self._results = picker([outline.slots[node] for node in outline.outputs])
        self._whole = Stretch(outline, 0, len(nodes))
        # By the first node, and by the modes of autograd.
        self._pieces: dict[tuple[int, bool, bool], Signatures[Fused | Stretch]] = collections.defaultdict(Signatures)

    def __call__(self, values: list[Any]) -> Sequence[Any]:
        """Takes over the list of its inputs' values, and drops each from it once it is spent. Returns its outputs'."""
        values += self._blanks
        if checks.is_observed():
            self._whole.run(values, "autocast, a transform, a tracer or a dispatch mode is active")
            return self._results(values)
        start, count, gradients, inference = 0, len(self._blanks), _grad_enabled(), _inference()
        while start < count:
            known = self._pieces[start, gradients, inference]
            if (piece := known.find(values)) is None:
                piece, features = lowering.lower(self._outline, start, values, self._settings)
                known.add(values, features, piece)
            piece.run(values)
            start = piece.stop
        return self._results(values)
