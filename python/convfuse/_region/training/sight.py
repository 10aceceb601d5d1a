"""Whether a model's own code could tell that several tensors come from a single node of the autograd graph.

Autograd runs a node as a whole and cannot look into it. So a hook on one result would miss what flows to it through
another, and a backward pass from one would free the other's graph. Neither can happen if the results meet again in
PyTorch's operations before any other code gets hold of them, as the queries, keys and values of attention do.
"""

from __future__ import annotations

import functools
import operator
from collections.abc import Mapping

from torch.fx import Node

from convfuse._match import effects, spellings
from convfuse._region import questions
from convfuse._region.accounts import site_of

_OF_AUTOGRAD = ("backward", "register_hook", "retain_grad", "requires_grad_", "detach_")
_VIEWS = ("T", "mT", "H", "mH", "real", "values")


def _is_question(node: Node) -> bool:
    if node.target is getattr:
        return bool(effects.question(node))
    return questions.is_question(node) and node.target is not effects.unpack and spellings.name_of(node) != "getitem"


def shows(node: Node) -> bool:
    """Whether it may hand its arguments to code that is not in the graph."""
    if site_of(node) or _is_question(node) or node.target is effects.unpack:
        return False
    if node.target is getattr:
        return node.args[1] not in _VIEWS
    return spellings.name_of(node) in ("", *_OF_AUTOGRAD)


def sees_only_all(bits: Mapping[Node, int], last: Node) -> bool:
    """Whether each value that is shown after the node `last` depends on all of the bits, or on none."""
    every, node = functools.reduce(operator.or_, bits.values()), last
    partial = dict(bits)  # the values that are still to be read, and have only some
    whole: set[Node] = set()
    while partial and (node := node.next).op != "root":
        read = [partial[each] for each in node.all_input_nodes if each in partial]
        reached = every if whole.intersection(node.all_input_nodes) else functools.reduce(operator.or_, read, 0)
        first = node.kwargs.get("out", spellings.first_argument(node))
        keeps = spellings.is_in_place(node) and first not in partial and first not in whole
        if read and (shows(node) or keeps):
            return False
        if reached and not _is_question(node) and spellings.name_of(node) != "detach":
            if reached == every:
                whole.add(node)
            else:
                partial[node] = reached
        for each in [each for each in (node, *node.all_input_nodes) if each in partial]:
            if all(user <= node for user in each.users):
                del partial[each]
    return True
