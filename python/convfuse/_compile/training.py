"""Trains a graph of Dynamo's on regions, each of which is one node of the autograd graph.

AOTAutograd cannot hold such a node: what it saves is planned for the sizes of each call. So the graph runs as it is,
and that pays only where it leaves Inductor little to fuse.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch
from torch.fx import GraphModule

from convfuse._compile import examples, sites
from convfuse._match import spellings
from convfuse._region import partition
from convfuse._region.rules.table import rule_of
from convfuse._region.training import draws
from convfuse._settings import Settings
from convfuse._vocabulary.convolution import KINDS

_CONVOLUTIONS_PER_OTHER = 2  # for each operation that no region holds


def is_best_uncompiled(module: GraphModule) -> bool:
    """Whether gradients are wanted on the CPU, and regions can hold nearly all of the graph."""
    calls = [node for node in module.graph.nodes if node.op.startswith("call") and examples.tensors(node)]
    results = [tensor for node in calls for tensor in examples.tensors(node)]
    if any(module.children()) or not all(tensor.is_cpu for tensor in results):
        return False
    layers = [node for node in calls if node.target in KINDS or node.target is torch.ops.convfuse.convolution.default]
    if not any(tensor.requires_grad for node in layers for tensor in examples.tensors(node)):
        return False
    unknown = [node for node in calls if not (node in layers or rule_of(node) or draws.may_draw(node))]
    losses = sum(spellings.name_of(node).endswith(("loss", "entropy")) for node in unknown)
    return _CONVOLUTIONS_PER_OTHER * (len(unknown) - losses) <= len(layers)


def as_regions(module: GraphModule, settings: Settings) -> Callable[..., Any]:
    sites.place(module.graph, settings)
    return partition.function(module.graph, settings)
