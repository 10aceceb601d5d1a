"""The nodes of a region, and the list in which a call keeps their values."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

from torch.fx import Node

from convfuse._region import code


class Outline:
    """The inputs have the first slots of that list, and each node has one after them."""

    def __init__(self, nodes: Sequence[Node]) -> None:
        inside = set(nodes)
        self.nodes = list(nodes)
        self.inputs = list({each: None for node in nodes for each in node.all_input_nodes if each not in inside})
        self.outputs = [node for node in nodes if not inside.issuperset(node.users)]
        self.slots = {node: slot for slot, node in enumerate([*self.inputs, *nodes])}
        # For each value, the index of the last node that reads it.
        self._last = {each: index for index, node in enumerate(nodes) for each in node.all_input_nodes}
        self._last |= dict.fromkeys(self.outputs, len(nodes))
        self.function = functools.cache(self._function)

    def results(self, start: int, stop: int) -> list[Node]:
        """Those of these nodes whose values are needed after them."""
        return [node for node in self.nodes[start:stop] if self._last.get(node, -1) >= stop]

    def spent(self, start: int, stop: int) -> list[int]:
        """The slots that no later node reads, but for those of attributes, which live on anyway."""
        return [self.slots[node] for node, last in self._last.items() if start <= last < stop and node.op != "get_attr"]

    def _function(self, start: int, stop: int) -> Callable[[list[Any]], None]:
        """Runs these nodes one by one."""
        names, lines = code.Names(), []

        def variable(node: Node) -> str:
            return f"values[{self.slots[node]}]"

        for index, node in enumerate(self.nodes[start:stop], start):
            lines.append(code.statement(node, names, variable))
            done = [
                variable(each) for each in node.all_input_nodes if self._last[each] == index and each.op != "get_attr"
            ]
            if done:
                lines.append(" = ".join([*done, "None"]))
        return names.compile("nodes", "values", lines)
