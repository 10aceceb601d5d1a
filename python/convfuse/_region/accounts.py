"""What `explain` hears of regions: what was fused with each convolution, and what stayed in PyTorch next to it."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from torch.fx import Node

from convfuse import _native
from convfuse._match import effects, spellings
from convfuse._region.rules.table import rule_of
from convfuse._region.scope import Layer
from convfuse._run.entry import Padded
from convfuse._run.site import Site
from convfuse._vocabulary import steps
from convfuse._vocabulary.convolution import Convolution, Sizes


@dataclasses.dataclass
class Account:
    """One convolution of a native graph."""

    module: Any
    line: effects.Line | None
    convolution: Convolution
    input_shape: Sizes
    weight_shape: Sizes
    choice: _native.Choice | None  # None if nothing depends on its result
    before: tuple[str, ...]  # the names of what is fused in front of it, and after it
    after: tuple[str, ...]
    nodes: list[Node]  # its own, and theirs
    backward: str = ""  # what runs in its backward pass, if it has one


class Left(NamedTuple):
    label: str
    reason: str
    line: effects.Line | None


def site_of(node: Node) -> Site | None:
    target = node.target
    return target if isinstance(target, Site) else target.site if isinstance(target, Padded) else None


def accounts(
    labels: Mapping[Node, str],
    layers: Mapping[Node, Layer],
    plan: _native.GraphPlan,
    backward: Mapping[int, Sequence[str]] | None,
) -> list[Account]:
    """`labels` has the nodes of a native graph that give tensors, in order. `backward` has each layer's kernels.

    Each goes with the last convolution that it depends on, or else with the first that depends on it.
    """
    owners: dict[Node, Node] = {}
    for node in labels:
        found = [node] if node in layers else [owners[each] for each in node.all_input_nodes if each in owners]
        if found:
            owners[node] = max(found)
    for node in reversed([node for node in labels if node not in owners]):
        if found := [owners[user] for user in node.users if user in owners]:
            owners[node] = min(found)
    choices = {choice.convolution: choice for choice in plan.choices(True)}
    result = []
    for node, layer in layers.items():
        site = site_of(node)
        assert site is not None
        nodes = [each for each in labels if owners.get(each) is node]
        before = [labels[each] for each in nodes if each < node] + ["pad"] * any(layer.convolution.pad)
        after = [*steps.labels(site.steps), *(labels[each] for each in nodes if each > node)]
        fused = (tuple(filter(None, before)), tuple(filter(None, after)))
        result.append(
            Account(site.origin.module, site.origin.line, *layer[1:], choices.get(layer.value), *fused, nodes)
        )
        if backward is not None:
            result[-1].backward = ", ".join(["fused", *backward.get(layer.value, ())])
    return result


def _label(node: Node) -> str:
    target: Any = node.target
    if isinstance(target, functools.partial):
        return type(target.args[0] if target.args else target.func).__name__
    name = (spellings.name_of(node) or getattr(target, "__name__", "")).strip("_")
    mode = spellings.pad_arguments(*node.args, **node.kwargs)[2] if name == "pad" else "constant"
    return name if mode == "constant" else f"{mode} pad"


def _sources(node: Node) -> list[Any]:
    """Of a site, only its input counts."""
    return [node.args[isinstance(node.target, Padded)]] if site_of(node) else node.all_input_nodes


def _is_free(node: Node) -> bool:
    """Whether it costs PyTorch no pass over a tensor, and hands that tensor on."""
    rule = rule_of(node)
    if rule is not None:
        return not rule.label and _label(node) != "contiguous" and "dropout" not in _label(node)
    return node.target is effects.unpack or (node.target is getattr and node.args[1] in ("T", "mT", "values"))


def _returns(node: Node) -> bool:
    return node.op == "output" or effects.RESULT in node.meta


class Ledger:
    """The fates of nodes in one call of a model."""

    def __init__(self) -> None:
        self._lowered: set[Node] = set()
        self._reasons: dict[Node, str] = {}
        self._told: set[Node] = set()

    def lowered(self, nodes: Iterable[Node]) -> None:
        self._lowered.update(nodes)

    def stayed(self, nodes: Iterable[Node], reason: str) -> None:
        """The first reason stands."""
        for node in nodes if reason else ():
            self._reasons.setdefault(node, reason)

    def _readers(self, node: Node, reason: str) -> Iterator[tuple[Node, str]]:
        for user in sorted(node.users):
            if user in self._lowered and not _is_free(user):
                continue
            if _is_free(user):
                yield from self._readers(user, reason or self._reasons.get(user, ""))
            elif not (
                effects.question(user) or effects.PURE in user.meta or effects.FRESH in user.meta or site_of(user)
            ):
                yield user, reason or self._reasons.get(user, "")

    def returns(self, nodes: Sequence[Node]) -> bool:
        """Whether a result of these nodes leaves the traced code."""
        return any(_returns(user) for node in nodes for user, _ in self._readers(node, ""))

    def left(self, nodes: Sequence[Node], usual: str = "") -> list[Left]:
        """What stayed in PyTorch in front of these nodes and after them. Ask in the order of the convolutions.

        `usual` is the reason for what follows them, unless a region gave one.
        """
        found: dict[Node, str] = {}
        for source in [source for node in nodes for source in _sources(node)]:
            stayed = source in self._reasons and source not in self._lowered and effects.PURE not in source.meta
            if stayed and source not in self._told and rule_of(source) and not _is_free(source):
                found[source] = self._reasons[source]
        for user, reason in [each for node in nodes for each in self._readers(node, "")]:
            if not _returns(user):
                found[user] = reason or usual or _why_not(user)
        self._told.update(found)
        return [Left(_label(node), reason, node.meta.get(effects.LINE)) for node, reason in found.items()]


def _why_not(node: Node) -> str:
    if "InstanceNorm" in _label(node):
        return "it keeps running statistics"
    return "an operation that is not fused comes in between" if rule_of(node) else "convfuse has no fused form of it"
