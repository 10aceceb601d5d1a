"""Times a layer, or the whole call, on convfuse and in PyTorch. They take turns, and each gets its least time."""

from __future__ import annotations

import contextlib
import functools
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.fx import Node, map_arg

from convfuse import _internals
from convfuse._explain.subject import Subject, copy_of
from convfuse._launch import fallback, outermost
from convfuse._region.accounts import Account, site_of
from convfuse._region.pieces import Fused
from convfuse._region.region import Region
from convfuse._run.site import Site

Times = tuple[float, float]  # ours and PyTorch's, in seconds

_ROUNDS = (3, 20)  # at least and at most, with the one that warms up
_LAYER_SECONDS, _WHOLE_SECONDS = 0.02, 1.0  # for the rounds between those


def _seconds(call: Callable[[], Any]) -> float:
    wait = torch.cuda.synchronize if torch.cuda.is_initialized() else lambda: None
    wait()
    start = time.perf_counter()
    call()
    wait()
    return time.perf_counter() - start


def _least(one_round: Callable[[], Times], seconds: float) -> Times:
    rounds = [one_round()]
    while len(rounds) < _ROUNDS[0] or (len(rounds) < _ROUNDS[1] and sum(map(sum, rounds[1:])) < seconds):
        rounds.append(one_round())
    ours, theirs = zip(*rounds[1:], strict=True)
    return min(ours), min(theirs)


@contextlib.contextmanager
def _unheard() -> Iterator[None]:
    with outermost.suspended(), _internals.without_torch_function():
        yield


def of_whole(subject: Subject) -> Times:
    def one_round() -> Times:
        ours = _seconds(subject.call())
        with subject.stock():
            return ours, _seconds(subject.call())

    return _least(one_round, _WHOLE_SECONDS)


def of_site(site: Site, values: Sequence[Any]) -> Times:
    ours, theirs = (
        functools.partial(site, *values),
        functools.partial(fallback.run, site.convolution, site.steps, values),
    )
    with _unheard():
        return _least(lambda: (_seconds(ours), _seconds(theirs)), _LAYER_SECONDS)


def of_piece(piece: Fused, accounts: Sequence[Account], values: Sequence[Any]) -> list[Times]:
    """Each convolution with its fused steps, alone, on the tensors that PyTorch would give it."""
    outline, inside = piece.stretch.outline, set(piece.stretch.nodes)
    sources = {source for node in inside for source in node.all_input_nodes} - inside
    layers = {account.nodes[-1]: Region(account.nodes, piece.launch.settings) for account in accounts}
    # For each value, the last node before which it is needed.
    needed = {source: node for node in piece.stretch.nodes for source in node.all_input_nodes}
    for last, layer in layers.items():
        needed |= {source: max(needed[source], last) for source in layer.inputs}
    times = {}
    with _unheard():
        known = {node: _own(values[outline.slots[node]]) for node in sources}
        for node in piece.stretch.nodes:
            if node in layers:
                times[node] = _of_layer(layers[node], [known[source] for source in layers[node].inputs])
            known[node] = _in_pytorch(node, known)
            known = {each: value for each, value in known.items() if needed.get(each, node) > node}
    return [times[account.nodes[-1]] for account in accounts]


def _own(value: Any) -> Any:
    """Nodes may write to it. A parameter stays itself, or its packed form would not be found."""
    return copy_of(value) if isinstance(value, Tensor) and not isinstance(value, nn.Parameter) else value


def _of_layer(layer: Region, given: Sequence[Any]) -> Times:
    def theirs(known: dict[Node, Any]) -> None:
        for node in layer.nodes:
            known[node] = _in_pytorch(node, known)

    def one_round() -> Times:
        ours = _seconds(functools.partial(layer, list(map(_own, given))))
        return ours, _seconds(functools.partial(theirs, dict(zip(layer.inputs, map(_own, given), strict=True))))

    return _least(one_round, _LAYER_SECONDS)


def _in_pytorch(node: Node, known: dict[Node, Any]) -> Any:
    args: Any
    args, kwargs = map_arg((node.args, node.kwargs), known.__getitem__)
    if site := site_of(node):
        if site is not node.target:
            args = (torch.nn.functional.pad(args[1], args[0]), *args[2:])
        return fallback.run(site.convolution, site.steps, args)
    if isinstance(node.target, str):
        return getattr(args[0], node.target)(*args[1:], **kwargs)
    return node.target(*args, **kwargs)
