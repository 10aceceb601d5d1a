"""Makes the piece that starts at a node of a region, for the values of one call."""

from __future__ import annotations

import math
import statistics
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from torch.fx import Node

from convfuse._autograd import needs
from convfuse._launch import dtypes, lowering
from convfuse._launch.graphs import GraphLaunch
from convfuse._region.accounts import site_of
from convfuse._region.builder import Refusal
from convfuse._region.exports import Exports
from convfuse._region.outline import Outline
from convfuse._region.pieces import Fused, Place, Stretch
from convfuse._region.signatures import Feature
from convfuse._region.tensors import Tensor
from convfuse._region.training.flow import SHARED
from convfuse._region.training.node import Training
from convfuse._region.training.passes import Passes
from convfuse._region.training.replay import Replay
from convfuse._region.walk import Walk
from convfuse._run.entry import Padded
from convfuse._settings import Settings

_ALONE = "no convolution is next to it"
_LEAST_POOLED = 1 << 13  # elements, from which a pool without a convolution repays a native call


class Lowered(NamedTuple):
    piece: Fused | Stretch
    features: Iterable[Feature]  # all that it depends on
    mean_size: float  # of the results that it computes


def lower(outline: Outline, start: int, values: Sequence[Any], settings: Settings) -> Lowered:
    walk = Walk(outline, values, settings)
    piece = _piece(walk, outline, start, values)
    results = [walk.results[node] for node in walk.working]
    sizes = [math.prod(result.shape) for result in results if type(result) is Tensor]
    return Lowered(piece, walk.features, statistics.fmean(sizes) if isinstance(piece, Fused) and sizes else 0)


def _piece(walk: Walk, outline: Outline, start: int, values: Sequence[Any]) -> Fused | Stretch:
    stop, refusal = _advance(walk, outline.nodes, start)
    hopeless = walk.hopeless and stop < len(outline.nodes)
    if walk.spoiled:
        walk = _again(walk, outline, start, stop)
    while stop > start and _repays(walk, outline, values):
        if (end := _as_one_node(walk, outline, start, stop)) < stop:
            stop, refusal, hopeless = end, SHARED, False
            walk = _again(walk, outline, start, stop)
            continue
        exports = Exports(walk.scope.builder)
        results: list[tuple[int, Place]] = []
        try:
            for node in outline.results(start, stop):
                results.append((outline.slots[node], exports.place(walk.results[node])))
        except Refusal as error:  # the node that gives this result must run in PyTorch
            stop, refusal, hopeless = outline.nodes.index(node), str(error), False
            walk = _again(walk, outline, start, stop)
        else:
            return _fused(walk, Stretch(outline, start, stop, refusal=refusal), exports, results)
    if hopeless or stop == start:
        return Stretch(outline, start, len(outline.nodes) if hopeless else start + 1, refusal)
    return Stretch(outline, start, stop, _ALONE, refusal)


def _advance(walk: Walk, nodes: Sequence[Node], start: int) -> tuple[int, str]:
    for index in range(start, len(nodes)):
        try:
            walk.step(nodes[index])
        except Refusal as refusal:
            return index, str(refusal)
    return len(nodes), ""


def _again(walk: Walk, outline: Outline, start: int, stop: int) -> Walk:
    """A walk that ends sooner. The first one has looked at all that this one does."""
    shorter = Walk(outline, walk.scope.examples, walk.scope.settings)
    _advance(shorter, outline.nodes[:stop], start)
    return shorter


def _as_one_node(walk: Walk, outline: Outline, start: int, stop: int) -> int:
    """The last place at which the piece can end, if it has gradients."""
    flow = walk.flow
    while flow is not None and flow.active and not flow.can_give(outline.results(start, stop), outline.nodes[stop - 1]):
        stop -= 1
    return stop


def _repays(walk: Walk, outline: Outline, values: Sequence[Any]) -> bool:
    """A site that stands alone needs no graph, if its own epilogue holds all of its steps, and it need not
    convolve again for their derivatives."""
    if not walk.layers:
        return walk.scope.pooled >= _LEAST_POOLED
    if len(walk.working) > 1:
        return True
    (node,) = walk.layers
    site = site_of(node)
    assert site is not None
    if walk.flow is not None and walk.flow.active:
        wanted = [isinstance(arg, Node) and walk.flow.is_tracked(walk.results[arg]) for arg in node.args]
        if needs.find(site.steps, False, tuple(wanted[site is not node.target :])).replayed:
            return True
    if isinstance(node.target, Padded) or any(each in walk.labels for each in node.all_input_nodes):
        return bool(site.steps)
    given = [values[outline.slots[arg]] if isinstance(arg, Node) else arg for arg in node.args]
    return bool(lowering.lower(site.convolution, site.steps, given).rest)


def _fused(walk: Walk, stretch: Stretch, exports: Exports, results: list[tuple[int, Place]]) -> Fused | Stretch:
    scope = walk.scope
    averages = list(map(exports.average, walk.updates))
    if not exports.outputs:
        return stretch
    convolutions = {layer.value: layer.convolution for layer in scope.layers}
    graph = GraphLaunch(
        scope.builder.graph,
        scope.builder.arguments,
        exports.outputs,
        convolutions,
        scope.device,
        scope.settings,
        exports.dtypes,
    )
    if len(scope.dtypes) == 1:
        graph.options.intermediate_type = dtypes.NATIVE[next(iter(scope.dtypes))]
    written, read_later = sorted(walk.written), sorted(walk.read_later)
    chores = (walk.draws.steps, walk.counts, averages)
    fused = Fused(stretch, graph, exports.makers, results, *chores, written, read_later, walk.labels, walk.layers)
    if not graph.on_cpu:
        from convfuse._contest.regions import RegionContest  # as in `launch.cuda`, only for a CUDA tensor

        fused.judge = RegionContest(graph, stretch.nodes)
        return fused
    try:
        fused.training = _training(walk, fused, exports)
        if fused.training is None:
            graph.prepare()
    except ValueError as error:
        stretch.reason = str(error)
        return stretch
    return fused


def _training(walk: Walk, fused: Fused, exports: Exports) -> Training | None:
    """None unless a result that the native call computes has a gradient."""
    flow, stretch = walk.flow, fused.stretch
    if flow is None:
        return None
    given = flow.gives(stretch.outline.results(stretch.start, stretch.stop)).values()
    memories = [each.memory for tensors in given for each in tensors if not each.is_given and flow.is_tracked(each)]
    if not (results := {exports.output_of(memory): memory for memory in memories}):
        return None
    passes = Passes(flow.builder, fused.launch, results, flow.sources(memories))
    makers = [flow.makers[memory] for memory in results.values()]
    return Training(passes, Replay(stretch, makers, walk.draws, fused.written, walk.scope.examples), flow)
