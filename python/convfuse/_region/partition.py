"""Finds the regions of a graph, and writes the graph out with them. It needs no shapes."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch
from torch.fx import Graph, Node

from convfuse._autograd import needs
from convfuse._match import effects, spellings
from convfuse._region import code, questions
from convfuse._region.accounts import site_of
from convfuse._region.region import Region
from convfuse._region.rules import spatial
from convfuse._region.rules.table import rule_of
from convfuse._region.training import draws
from convfuse._settings import Settings

_AT_HAND = ("placeholder", "get_attr")
# With one of these, a site's own epilogue may have to leave steps to PyTorch.
_BEYOND_AN_EPILOGUE = ("mean", "sum")
_NORMS = ("group_norm", "instance_norm")
_MOST_SURE_STEPS = 8


def regions(graph: Graph, settings: Settings) -> list[Region]:
    """The nodes stay in the graph. Those that may run early are moved out of the regions' way."""
    return [Region(run, settings) for run in _runs(graph) if _may_repay(run)]


def _runs(graph: Graph) -> Iterator[list[Node]]:
    run: list[Node] = []
    harmless = 0  # this many of its nodes are known to change no parameter
    for node in [node for node in graph.nodes if node.op not in _AT_HAND]:
        if site_of(node) or rule_of(node) or questions.is_question(node) or draws.may_draw(node):
            run.append(node)
        elif run and effects.EARLY in node.meta and all(map(effects.is_harmless, run[harmless:])):
            run[0].prepend(node)
            harmless = len(run)
        else:
            yield run
            run, harmless = [], 0


def _may_repay(run: list[Node]) -> bool:
    if any(spellings.name_of(node).removeprefix("_") in spatial.POOLS for node in run):
        return True
    sites = list(filter(None, map(site_of, run)))
    if len(sites) != 1:
        return bool(sites)
    names = [step.op for step in sites[0].steps]
    if len(names) > _MOST_SURE_STEPS or sum(map(names.count, _NORMS)) > 1 or set(names) & set(_BEYOND_AN_EPILOGUE):
        return True
    return any(map(rule_of, run))


def _would_convolve_again(node: Node) -> bool:
    """Whether this is a site that would do so in its backward pass. As a region it does not."""
    site = site_of(node)
    return site is not None and bool(node.users and needs.find(site.steps, False, (True,) * len(node.args)).replayed)


def lines(graph: Graph, settings: Settings, names: code.Names, variable: Callable[[Node], str]) -> list[str]:
    """The body of a function that runs the graph. `variable` spells a node's value; it must fetch an attribute's."""
    owners = {node: region for region in regions(graph, settings) for node in region.nodes}
    steps = list({owners.get(node, node): None for node in graph.nodes if node.op not in _AT_HAND})
    inputs: list[Sequence[Node]] = [x.inputs if isinstance(x, Region) else x.all_input_nodes for x in steps]
    last = {node: index for index, nodes in enumerate(inputs) for node in nodes}
    result = []
    for index, step in enumerate(steps):
        done = [variable(node) for node in inputs[index] if last[node] == index and node.op != "get_attr"]
        drop = [f"del {', '.join(done)}"] * bool(done)
        if isinstance(step, Region):
            targets = "".join(f"{variable(node)}, " for node in step.outputs)
            result += [f"given = {names.gathered([*map(variable, step.inputs)])}", *drop]
            result += [f"({targets}) = {names.name(step)}(given)", "del given"]
        elif step.op == "output":
            result.append(f"return {code.expression(step.args[0], names, variable)}")
        elif _would_convolve_again(step):
            region = Region([step], settings)
            call = f"({variable(step)},) = {names.name(region)}({names.gathered([*map(variable, region.inputs)])})"
            result += [f"if {names.name(torch.is_grad_enabled)}(): {call}"]
            result += [f"else: {code.statement(step, names, variable)}", *drop]
        else:
            result += [code.statement(step, names, variable), *drop]
    return result


def function(graph: Graph, settings: Settings) -> Callable[..., Any]:
    """Runs a graph that calls no modules, on the values of its placeholders."""
    names, places = code.Names(), {node: f"v{index}" for index, node in enumerate(graph.nodes)}

    def variable(node: Node) -> str:
        if node.op != "get_attr":
            return places[node]
        return f"{names.name(operator.attrgetter(str(node.target)))}({names.name(graph.owning_module)})"

    parameters = ", ".join(places[node] for node in graph.nodes if node.op == "placeholder")
    return names.compile("forward", parameters, lines(graph, settings, names, variable))
