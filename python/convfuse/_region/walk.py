"""Lowers one node after another, on stand-ins for the values of one call."""

from __future__ import annotations

import functools
import operator
from collections.abc import Sequence
from typing import Any

import torch
from torch.fx import Node

from convfuse._launch import checks, launch
from convfuse._match import effects, spellings
from convfuse._region import questions, signatures, splits
from convfuse._region.accounts import site_of
from convfuse._region.builder import Refusal, require
from convfuse._region.outline import Outline
from convfuse._region.pieces import Chore
from convfuse._region.rules import layers, precision
from convfuse._region.rules.table import rule_of
from convfuse._region.scope import Layer, Scope, Update, tensor
from convfuse._region.tensors import Absent, Later, Memory, Tensor, Variable
from convfuse._region.training import draws
from convfuse._region.training.flow import Flow
from convfuse._settings import Settings

GRADIENTS = "gradients are wanted; under torch.no_grad() more is fused"


def _cuda_state(value: Any) -> Any:
    return launch.cuda().cache_key(value.get_device()) if isinstance(value, torch.Tensor) and value.is_cuda else None


class Walk:
    def __init__(self, outline: Outline, values: Sequence[Any], settings: Settings) -> None:
        self.scope = Scope(settings, values)
        self.results: dict[Node, Any] = {}
        self.features: dict[signatures.Feature, None] = {}  # all that it has looked at
        self.labels: dict[Node, str] = {}  # of the nodes that give tensors
        self.layers: dict[Node, Layer] = {}
        self.working: list[Node] = []  # those that would cost PyTorch a pass
        self.counts: list[Chore] = []
        self.updates: list[Update] = []
        self.written: set[int] = set()
        self.read_later: set[int] = set()
        self.hopeless = False  # the last refusal will hold for all that follows
        self.spoiled = False  # the last refusal came after its node had been lowered
        differentiates = torch.is_grad_enabled() and not torch.is_inference_mode_enabled()
        self.flow = Flow(self.scope, self.results) if differentiates else None
        self.draws = draws.Draws(self.scope)
        self._slots, self._values = outline.slots, values
        self._has_device = False
        self._read: list[Any] = []  # the stand-ins that the node at hand is given

    def step(self, node: Node) -> None:
        """After a refusal, the results so far are as they were, unless it is `spoiled`."""
        scope, writes = self.scope, self.scope.writes
        scope.target, scope.updates, self._read = node.target, [], []
        try:
            self.results[node] = result = self._lower(node) if self.flow is None else self._follow(self.flow, node)
        except Refusal:
            raise
        except Exception as error:  # PyTorch will have its own say
            raise Refusal(str(error) if type(error) is ValueError else "its arguments are unusual") from error
        if type(splits.whole_of(result)) is Tensor or (isinstance(result, tuple) and Tensor in map(type, result)):
            rule = rule_of(node)
            self.labels[node] = rule.label if rule else ""
            if scope.writes > writes:
                self.working.append(node)
            if rule and not rule.label:
                work = "dropout" if node in self.draws.replays else "copy"
                self.labels[node] = work if scope.writes > writes else _slicing(node, result, self._read)
        if self.written:
            own = {update.average.memory.slot for update in scope.updates}
            self.read_later |= self._given_slots() - own - self.draws.forms.keys()
        self.updates += scope.updates
        self.written.update(update.average.memory.slot for update in scope.updates)

    def _given_slots(self) -> set[int]:
        return {each.memory.slot for each in self._read if type(each) is Tensor and each.is_given}

    def _follow(self, flow: Flow, node: Node) -> Any:
        for each in node.all_input_nodes:
            self._resolve(each, False)
        self._read = []
        flow.admit(node)
        result = self._lower(node)
        self.spoiled = True
        flow.note(node, result)
        self.spoiled = False
        return result

    def _lower(self, node: Node) -> Any:
        scope = self.scope
        if site := site_of(node):
            padded = site is not node.target
            values = [self._resolve(arg, False) for arg in node.args[padded:]]
            self.hopeless = Absent in map(type, values[:2]) or bool(layers.product_reason(scope, values[0]))
            result = layers.site(scope, site, self._sizes(node.args[0]) if padded else (), values)
            self.layers[node] = scope.layers[-1]
            return result
        rule = rule_of(node)
        on_numbers = getattr(node.target, "__module__", "") == "_operator"
        fixed = rule is None or not rule.elementwise
        args = tuple([self._resolve(arg, fixed) for arg in node.args])
        kwargs = {name: self._resolve(arg, fixed) for name, arg in node.kwargs.items()}
        if rule is not None and rule.label == "pad" and len(args) > 1:
            args = (args[0], self._sizes(node.args[1]), *args[2:])
        if self.flow is not None and self.flow.active:
            if draws.takes_defaults(node, kwargs):
                self.features[self._slots[node], draws.defaults] = None
            if (drawn := self.draws.lower(node, self._slots[node], args, kwargs)) is not None:
                return drawn
        require(not draws.may_draw(node), draws.RANDOM)
        kinds = set(map(type, self._read))
        if Later in kinds and kinds <= {Later, Variable, int, float}:
            return self._put_off(node, args, kwargs, on_numbers)
        if rule is None or (on_numbers and all(type(x) is Variable or signatures.is_constant(x) for x in self._read)):
            return questions.answer(scope, self._resolve(node.args, True), kwargs)
        scope.dtype = precision.of_node(scope, node, rule, args, kwargs)
        if not spellings.is_in_place(node):
            return rule.lower(scope, *args, **kwargs)
        require(rule.elementwise, "it changes a tensor's sizes in place")
        target = tensor(args[0] if args else kwargs["input"])
        overlapping = [each for each in self._read if type(each) is Tensor and each.memory is target.memory]
        require(all(each is target for each in overlapping), "it reads another view of the tensor that it changes")
        result = rule.lower(scope, *args, **kwargs)
        return target if result is target else scope.overwrite(target, result)

    def _put_off(self, node: Node, args: tuple[Any, ...], kwargs: dict[str, Any], on_numbers: bool) -> Later:
        """As BatchNorm counts its batches, and may take its momentum from that count."""
        counts = node.target == "add_" and type(args[0]) is Later and type(args[1]) is int
        flat = not kwargs and all(type(arg) in (Later, Variable, int, float) for arg in args)
        pure = effects.PURE in node.meta or (on_numbers and not spellings.is_in_place(node))
        require(flat and (counts or pure), "it is not given a tensor of floats")
        function, slot = operator.iadd if counts else node.target, self._slots[node]
        self.counts.append(functools.partial(_run_later, function, args, slot))
        if counts:
            self.written.add(args[0].slot)
        return Later(slot)

    def _resolve(self, arg: Any, fixed: bool) -> Any:
        """With `fixed`, an integer that arrives with each call becomes a part of the signature."""
        if isinstance(arg, Node):
            if arg not in self.results:
                self.results[arg] = self._given(self._slots[arg])
            value = self.results[arg]
            if type(value) is Variable and fixed and type(value.example) is int:
                self.features[value.slot, signatures.integer] = None
                value = value.example
            self._read.append(value)
            return value
        if isinstance(arg, (tuple, list)):
            return (list if isinstance(arg, list) else tuple)([self._resolve(item, True) for item in arg])
        if isinstance(arg, slice):
            return slice(*self._sizes((arg.start, arg.stop, arg.step)))
        return arg

    def _sizes(self, arg: Any) -> list[Any]:
        """Where PyTorch takes a count for its value, as in EnCodec's margins, that value joins the signature."""
        sizes = list(self._resolve(arg, True))
        for index, size in enumerate(sizes):
            if type(size) is Later and not self.written and (size.slot, signatures.kind) in self.features:
                self.features[size.slot, signatures.integer] = None
                sizes[index] = signatures.integer(self._values[size.slot])
                require(sizes[index] is not None, "a size is in a tensor on the GPU")
        return sizes

    def _given(self, slot: int) -> Any:
        value = self._values[slot]
        self.features[slot, signatures.kind] = None
        if type(value) in (int, float):
            return Variable(slot, value)
        if not signatures.is_readable(value):
            return value if signatures.is_constant(value) else Absent(f"it is given a {type(value).__name__}", slot)
        if value.dtype is torch.int64 and value.dim() == 0:
            return Later(slot)
        if reason := self._refusal(value):
            return Absent(reason, slot)
        if not self._has_device:
            self.scope.device, self._has_device = value.device, True
            if value.is_cuda:
                self.features[slot, _cuda_state] = None
        shape, strides = tuple(value.shape), value.stride()
        given = Tensor(Memory(shape, strides, slot, dtype=value.dtype), shape, strides)
        if self.flow is not None and value.requires_grad:
            self.flow.enter(given)
        return given

    def _refusal(self, value: torch.Tensor) -> str:
        if reason := checks.kind_reason(value):
            return reason
        if value.requires_grad and torch.is_grad_enabled() and (self.flow is None or value.is_cuda):
            return GRADIENTS
        if self._has_device and value.device != self.scope.device:
            return "the devices differ"
        return "" if value.numel() else "a tensor is empty"


def _run_later(function: Any, args: tuple[Any, ...], slot: int, values: list[Any]) -> None:
    values[slot] = function(*[values[arg.slot] if type(arg) in (Later, Variable) else arg for arg in args])


def _slicing(node: Node, result: Any, read: list[Any]) -> str:
    """What `explain` calls a view that leaves out a part of a computed tensor."""
    part, whole = result[0] if isinstance(result, tuple) else result, read[0] if read else None
    if type(whole) is not Tensor or type(part) is not Tensor or part.slices == whole.slices:
        return ""
    return "slice" if node.target is operator.getitem else spellings.name_of(node)
