"""Follows, from node to node, which values need gradients and which tensors PyTorch would hold for them."""

from __future__ import annotations

import functools
import operator
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from torch.fx import Node

from convfuse._autograd import needs
from convfuse._launch import dtypes, layout
from convfuse._match import spellings
from convfuse._native import Corner, Op
from convfuse._region import splits
from convfuse._region.accounts import site_of
from convfuse._region.builder import require
from convfuse._region.rules.reductions import Extremes
from convfuse._region.rules.table import rule_of
from convfuse._region.scope import Layer, Scope
from convfuse._region.tensors import Memory, Tensor
from convfuse._region.training import sight
from convfuse._region.training.builder import DifferentiableBuilder
from convfuse._run.site import Site
from convfuse._vocabulary.convolution import Sizes
from convfuse._vocabulary.operations import OPERATIONS

SHARED = "its input is also needed later, and has a gradient of its own"
_UNTRAINED = "its convolution needs no gradient"

# By the name of a step, or the label of a rule.
_BOUNDS = {
    **dict.fromkeys(("hardtanh", "relu6"), Corner.stops),
    **dict.fromkeys(("clamp", "normalize"), Corner.passes),
    **dict.fromkeys(("min", "max", "rmin", "rmax"), Corner.usual),
}
_NORMS = ("norm", "normalize", "std", "std_mean", "weight_norm")  # their root has no slope at 0
_FROM_RESULT = {"softmax", "log_softmax", *(name for name, each in OPERATIONS.items() if each.from_result)}
_HOLD_NOTHING = {"", "clone", "pad", "cat", "add", "sub", *_FROM_RESULT}
_LIKE_ANOTHER = ("view_as", "reshape_as", "expand_as", "type_as", "to")  # they do not read its values
_MAKE_CONTIGUOUS = ("linear", "layer_norm", "group_norm", "instance_norm")  # they hold that copy of their input


def _tensors(value: Any) -> list[Tensor]:
    if isinstance(value, (tuple, list)):
        return [each for item in value for each in _tensors(item)]
    return [whole] if type(whole := splits.whole_of(value)) is Tensor else []


def _overlaps(memory: Memory) -> bool:
    """Or its axes are interleaved."""
    reach = 0
    for stride, size in sorted(zip(memory.strides, memory.shape, strict=True)):
        if size > 1 and stride <= reach:
            return True
        reach += (size - 1) * stride
    return False


class Flow:
    def __init__(self, scope: Scope, results: Mapping[Node, Any]) -> None:
        """`results` are those of the walk."""
        self.builder = scope.builder = DifferentiableBuilder()
        self.active = False  # a node has read a tensor that needs a gradient
        # The first node whose result is all of that memory, and the position among its results.
        self.makers: dict[Memory, tuple[Node, int]] = {}
        self.convolved: set[int] = set()  # the slots of the tensors that convolutions hold
        self.holdable: dict[int, bool] = {}  # slots that a node may hold, and whether as more than a view
        self.formats: dict[int, Sizes] = {}  # PyTorch's strides for the gradients of a convolution's own tensors
        self._scope, self._results = scope, results
        self._sources: dict[Memory, int] = {}  # with a bit for the slot of each given tensor that it depends on
        self._held: dict[Memory, bool] = {}
        self._shown: set[Tensor] = set()  # results that the model's own code gets
        self._detaches = False

    def enter(self, given: Tensor) -> None:
        """One that requires a gradient."""
        self._sources[given.memory] = 1 << given.memory.slot

    def is_tracked(self, value: Any) -> bool:
        return any(self._sources.get(each.memory) for each in _tensors(value))

    def sources(self, memories: Iterable[Memory]) -> list[int]:
        """The slots of the tensors that get a gradient through these."""
        bits = functools.reduce(operator.or_, [self._sources.get(memory, 0) for memory in memories], 0)
        return [slot for slot in range(bits.bit_length()) if bits >> slot & 1]

    def is_held(self, memory: Memory) -> bool:
        """Whether PyTorch's backward pass would read this result."""
        return self._held.get(memory, False)

    def gives(self, nodes: Iterable[Node]) -> dict[Node, tuple[Tensor, ...]]:
        """These nodes' new results that get gradients."""
        return {node: tensors for node in nodes if (tensors := self._new_tracked(self._results[node]))}

    def _new_tracked(self, result: Any) -> tuple[Tensor, ...]:
        tensors = tuple(each for each in _tensors(result) if each.is_view or not each.is_given)
        return tensors if self.is_tracked(tensors) else ()

    def can_give(self, nodes: Iterable[Node], last: Node) -> bool:
        """Whether one node of the autograd graph can give these results of a piece that ends with `last`."""
        given = self.gives(nodes)
        kinds = list(dict.fromkeys(given.values()))
        if len(kinds) <= 1:
            return len({each.memory for tensors in kinds for each in tensors}) <= 1
        return sight.sees_only_all({node: 1 << kinds.index(tensors) for node, tensors in given.items()}, last)

    def _values(self, nodes: Iterable[Any]) -> tuple[Any, ...]:
        return tuple(self._results[each] if isinstance(each, Node) else each for each in nodes)

    def admit(self, node: Node) -> None:
        """Before the node is lowered. Layers that need no gradient get pieces of their own, which keep nothing."""
        site, rule, read = site_of(node), rule_of(node), self._values(node.all_input_nodes)
        if site is None and rule is None:
            return
        tracked, label = self.is_tracked(read), rule.label if rule else ""
        self._detaches |= spellings.name_of(node) == "detach"
        if not (tracked or self.active):
            return
        require(self.active or not self._scope.layers, "")
        require(not self._detaches, "it stops a gradient")
        require(len(self._shown) < 2, SHARED)
        if site or label == "linear":
            require(
                self.is_tracked(self._values(node.args[site is not node.target :][:3]) if site else read), _UNTRAINED
            )
        for each in _tensors(read):
            given = each.is_given and self.is_tracked(each)
            require(not (given and _overlaps(each.memory)), "its input needs a gradient, and is expanded")
        names = [step.op for step in site.steps] if site else [label]
        bounds = {_BOUNDS[name] for name in names if name in _BOUNDS}
        require(len(bounds) <= 1, "its bounds differ in their derivatives")
        corners = {op: corner for op in (Op.minimum, Op.maximum) for corner in bounds}
        self.builder.corners = corners | ({Op.sqrt: Corner.stops} if label in _NORMS else {})
        self.active = True

    def note(self, node: Node, result: Any) -> None:
        """After it has been lowered."""
        site, rule = site_of(node), rule_of(node)
        read = _tensors(self._values(node.all_input_nodes))
        if spellings.name_of(node) in _LIKE_ANOTHER:
            read = read[:1]
        bits = 0
        for each in read:
            bits |= self._sources.get(each.memory, 0)
        require(not bits or type(result) is not Extremes, "its gradient follows its indices")
        last = (site.steps[-1].op if site.steps else "") if site else rule.label if rule else ""
        for position, each in enumerate(_tensors(result)):
            if not each.is_given and (each.memory not in self.makers or spellings.is_in_place(node)):
                require(not each.is_view or each.memory in self.makers or not bits, "its result is a view")
                self.makers.setdefault(each.memory, (node, position))
                self._sources[each.memory] = bits
                self._held[each.memory] = last in _FROM_RESULT
        if any(map(sight.shows, node.users)) and (given := self._new_tracked(result)):
            self._shown.add(given[0])
        if bits and site:
            self._note_site(site, self._scope.layers[-1], self._values(node.args[site is not node.target :]))
        elif bits and last not in _HOLD_NOTHING:
            self._note_operation(last, read)

    def _hold(self, value: Any, whole: bool = True) -> None:
        if type(value) is Tensor and value.is_given:
            slot = value.memory.slot
            self.holdable[slot] = self.holdable.get(slot, False) or (whole and not value.is_view)

    def _is_converted(self, factor: Tensor) -> bool:
        """Whether autocast gives a product a copy of it, which PyTorch then holds in its place."""
        return dtypes.factor_dtype(factor.dtype, self._scope.autocast) is not factor.dtype

    def _note_operation(self, label: str, read: Sequence[Tensor]) -> None:
        for index, each in enumerate(read):
            if index == 0:
                copied = label in _MAKE_CONTIGUOUS and not layout.is_contiguous(each.layout)
            else:
                copied = label == "instance_norm"
            if not copied and not (label == "linear" and self._is_converted(each)):
                self._hold(each, index == 0 or label not in ("linear", "prelu"))

    def _note_site(self, site: Site, layer: Layer, values: Sequence[Any]) -> None:
        input, weight = factors = values[:2]
        padded = needs.is_padded(layer.convolution, layer.weight_shape[2:]) or layer.input_shape != input.shape
        viewed = needs.viewed(site.steps, len(input.shape) < len(weight.shape))
        referenced = needs.find(site.steps, padded, tuple(map(self.is_tracked, values))).referenced
        for index in referenced - {index for index, each in enumerate(factors) if self._is_converted(each)}:
            self._hold(values[index], index not in viewed)
            if index < len(factors) and values[index].is_given:
                self.convolved.add(values[index].memory.slot)
            elif index < len(factors):
                self._held[values[index].memory] = True
        last = layout.suggests_channels_last(layer.convolution, input.layout, weight.layout)
        for each in factors:
            if each.is_given and not each.is_view and len(each.shape) == len(weight.shape):
                strides = layout.dense_strides(each.shape, last and layer.convolution.rank > 1)
                self.formats.setdefault(each.memory.slot, strides)
