"""Replaces consecutive nodes of a graph of Dynamo's by one call of `convfuse::region`.

An operator must return fresh tensors, change nothing and draw no random number, and this one has no gradient. A node
that would break one of these rules stays in the graph, and the nodes on each side of it are tried by themselves.
"""

from __future__ import annotations

import inspect
import operator
from collections.abc import Iterator, Sequence

import torch
import torch.nn.functional as F
from torch import Tensor
from torch.fx import Graph, Node

from convfuse import _internals
from convfuse._compile import autocast, examples, programs
from convfuse._compile.examples import example
from convfuse._compile.running import REGION
from convfuse._launch import dtypes, subclasses
from convfuse._match import effects, spellings
from convfuse._region import partition
from convfuse._region.outline import Outline
from convfuse._region.rules.spatial import POOLS
from convfuse._region.training import draws
from convfuse._run.site import Site
from convfuse._settings import Settings

# After one of these, a tensor's example no longer shows what it was when it was made.
_CHANGING_SIZES = frozenset(
    f"{name}_"
    for name in ("squeeze", "unsqueeze", "t", "transpose", "swapaxes", "swapdims", "resize", "resize_as", "as_strided")
) | {"set_", "detach_"}
_UPDATE = "convfuse_update"  # in the meta of a node that copies a running average back
# With the argument that makes each of them update its running averages.
_AVERAGING = {F.batch_norm: "training", F.instance_norm: "use_input_stats"}


def place(graph: Graph, settings: Settings) -> None:
    names = [spellings.name_of(node) for node in graph.nodes]
    if _CHANGING_SIZES.intersection(names) or any("dual_level" in str(node.target) for node in graph.nodes):
        return
    for node in reversed(graph.nodes):
        if not node.users and node.op != "output" and (node.target is operator.getitem or effects.question(node)):
            graph.erase_node(node)
    for region in partition.regions(graph, settings):
        for nodes in list(_operators(region.nodes)):
            _replace(Outline(nodes), settings)


def are_all(graph: Graph) -> bool:
    """Whether the regions leave Inductor nothing to compile, nor a CUDA graph to record."""
    calls = [node for node in graph.nodes if node.op.startswith("call")]
    regions = [node for node in calls if node.target is REGION]
    results = [user for region in regions for user in region.users]
    copies = [node for result in results for node in result.users if _UPDATE in node.meta]
    on_cpu = all(tensor.is_cpu for region in regions for tensor in examples.tensors(region))
    return bool(regions) and on_cpu and len(calls) == len(regions) + len(results) + len(copies)


def _operators(nodes: Sequence[Node]) -> Iterator[Sequence[Node]]:
    """The runs of these nodes that can each be an operator, and gain by it."""
    pending = [list(nodes)]
    while pending:
        run = pending.pop()
        if not _gains(run):
            continue
        outline = Outline(run)
        if not (apart := _unfit(outline) or _unfit_results(outline)):
            yield run
            continue
        cuts = [-1, *(index for index, node in enumerate(run) if node in apart), len(run)]
        pending += [run[cuts[index] + 1 : cuts[index + 1]] for index in reversed(range(len(cuts) - 1))]


def _gains(run: Sequence[Node]) -> bool:
    """Inductor fuses what has no convolution or pool, and a site alone has an operator of its own."""
    if any(spellings.name_of(node) in POOLS for node in run):
        return True
    return any(isinstance(node.target, Site) for node in run) and sum(bool(examples.tensors(x)) for x in run) > 1


def _memories(node: Node) -> set[torch.UntypedStorage]:
    return {tensor.untyped_storage() for tensor in examples.tensors(node) if _is_ordinary(tensor)}


def _is_ordinary(tensor: Tensor) -> bool:
    known = not tensor.is_nested and tensor.layout is torch.strided and None not in examples.hints(tensor.shape)
    return known and subclasses.is_symbolic(tensor) and not _internals.is_transformed(tensor)


def _updated(node: Node) -> list[Node]:
    """The running averages and the count that a normalisation writes to."""
    if node.op == "call_function" and node.target in _AVERAGING:
        bound = inspect.signature(node.target).bind(*node.args, **node.kwargs)
        bound.apply_defaults()
        averages = [bound.arguments[name] for name in ("running_mean", "running_var")]
        return [each for each in averages if each is not None and bound.arguments[_AVERAGING[node.target]]]
    counts = node.target == "add_" and [x.dtype for x in examples.tensors(node) if not x.dim()] == [torch.int64]
    return [spellings.first_argument(node)] if counts and not node.users else []


def _is_passable(node: Node) -> bool:
    value = example(node)
    if isinstance(value, Tensor):
        return _is_ordinary(value)
    return type(value) in (int, torch.SymInt) or (type(value) is torch.SymFloat and value.node.has_hint())


def _unfit(outline: Outline) -> set[Node]:
    """The nodes that cannot be inside an operator with these inputs."""
    inputs, memories = set(outline.inputs), [memory for node in outline.inputs for memory in _memories(node)]
    given, places = set(memories), dict.fromkeys(outline.slots, 0)
    settings = [node.target.settings for node in outline.nodes if isinstance(node.target, Site)]

    def fits(node: Node) -> bool:
        name, value = spellings.name_of(node), example(node)
        if not all(map(_is_passable, inputs.intersection(node.all_input_nodes))) or value is None:
            return False
        if not all(map(_is_ordinary, examples.tensors(node))):
            return False
        # A view of a parameter says that it requires a gradient even where nothing else does.
        if any(tensor.requires_grad for tensor in examples.tensors(node)) and not _memories(node) & given:
            return False
        try:
            programs.write_node(node, places)
        except programs.Unwritable:
            return False
        if updated := _updated(node):
            return all(each in inputs and memories.count(*_memories(each)) == 1 for each in updated)
        if isinstance(value, Tensor) and value.dtype not in dtypes.NATIVE:
            return False
        if isinstance(node.target, Site):
            return node.target.settings == settings[0]
        if draws.may_draw(node):
            return False
        if "dropout" in name and not spellings.read(node, spellings.first_argument(node)):
            return False
        if name.endswith(("batch_norm", "instance_norm")) and node.target not in _AVERAGING:
            return False
        return not (spellings.is_in_place(node) and _memories(node) & given)

    return {node for node in outline.nodes if not fits(node)}


def _unfit_results(outline: Outline) -> set[Node]:
    """The last result that is not a dense tensor with memory of its own. Without it, the others may be."""
    seen = {memory for node in outline.inputs for memory in _memories(node)}
    unfit = []
    for node in outline.outputs:
        value = example(node)
        if not isinstance(value, Tensor) or examples.dense_order(value) is None or _memories(node) & seen:
            unfit.append(node)
        seen |= _memories(node)
    return set(unfit[-1:]) if outline.outputs else set(outline.nodes)


def _promise(value: Tensor) -> programs.Promise:
    static = all(type(size) is int for size in (*value.shape, *value.stride()))
    shape, strides = (value.shape, value.stride()) if static else (None, None)
    return programs.Promise(examples.dense_order(value) or (), shape, strides, dtypes.name_of(value.dtype))


def _replace(outline: Outline, settings: Settings) -> None:
    tensors = [node for node in outline.inputs if isinstance(example(node), Tensor)]
    integers = [node for node in outline.inputs if type(example(node)) in (int, torch.SymInt)]
    places = {node: index for index, node in enumerate([*tensors, *integers, *outline.nodes])}
    places |= {x: examples.constant(example(x), (torch.SymFloat,)) for x in outline.inputs if x not in places}
    updated = list({each: None for node in outline.nodes for each in _updated(node)})
    text = programs.write(
        len(tensors) + len(integers),
        [programs.write_node(node, places) for node in outline.nodes],
        [places[node] for node in outline.outputs],
        [places[node] for node in updated],
        [_promise(example(node)) for node in outline.outputs],
        next((node.target.settings for node in outline.nodes if isinstance(node.target, Site)), settings),
        autocast.among(outline.nodes),
    )
    graph = outline.nodes[0].graph
    with graph.inserting_before(outline.nodes[0]):
        call = graph.call_function(REGION, (tensors, integers, text))
        call.meta["example_value"] = list(map(example, [*outline.outputs, *updated]))
        for index, node in enumerate([*outline.outputs, *updated]):
            result = graph.call_function(operator.getitem, (call, index))
            result.meta = dict(node.meta)
            if index < len(outline.outputs):
                node.replace_all_uses_with(result)
            else:
                result.meta = {"example_value": example(node)}
                graph.call_method("copy_", (node, result)).meta = {**result.meta, _UPDATE: True}
    for node in reversed(outline.nodes):
        graph.erase_node(node)
