"""Runs a piece's nodes again one by one, to get PyTorch's own graph of them with our convolutions in it.

That graph can be differentiated again, and takes any kind of gradient. Running averages and generators are left alone.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.fx import Node, map_arg

from convfuse import _internals
from convfuse._autograd import engine
from convfuse._match import spellings
from convfuse._region import signatures
from convfuse._region.accounts import site_of
from convfuse._region.pieces import Stretch
from convfuse._region.training.draws import Draws
from convfuse._region.training.inputs import Form, Inputs, Kept
from convfuse._vocabulary import steps


class Replay:
    def __init__(
        self,
        stretch: Stretch,
        results: Sequence[tuple[Node, int]],
        draws: Draws,
        written: Sequence[int],
        values: Sequence[Any],
    ) -> None:
        """`values` are those of one call, before its draws."""
        self._nodes, self._slots, self._results = stretch.nodes, stretch.outline.slots, results
        self._makers = {node for node, _ in results}
        self._draws, self._written = draws.replays, written
        self._last = {each: node for node in self._nodes for each in node.all_input_nodes}
        inside = set(self._nodes)
        self._given = [node for node in self._last if node not in inside]
        given = {self._slots[node]: values[self._slots[node]] for node in self._given}
        self.numbers = [slot for slot, value in given.items() if type(value) in (int, float)]
        self._constants = {slot: value for slot, value in given.items() if signatures.is_constant(value)}
        self._constants |= {slot: x.clone() for slot, x in given.items() if _is_count(x)}
        self._forms = {slot: Form.of(x) for slot, x in given.items() if signatures.is_readable(x)}
        self._forms |= draws.forms
        self._autocast = torch.get_autocast_dtype("cpu"), torch.is_autocast_enabled("cpu")

    def gradients(
        self,
        inputs: Inputs,
        kept: Kept,
        numbers: Mapping[int, Any],
        leaves: Mapping[int, Tensor],
        asked: Sequence[int],
        gradients: Sequence[Tensor | None],
    ) -> dict[int, Tensor | None]:
        """`leaves` are the parameters that want gradients. Mappings and `asked` go by slot."""
        again = torch.is_grad_enabled()
        # Only the gradient can be batched by `vmap`.
        with _internals.without_transforms(), torch.inference_mode(False), torch.enable_grad():
            then, sources = inputs.split(kept.joined), {}
            for slot, form in inputs.forms.items():
                value = form.conform((then[slot].clone() if slot in then else kept.saved[slot]).detach())
                place = leaves.get(slot, kept.saved.get(slot, value))
                sources[slot] = engine.Substitute.apply(place, value) if place.requires_grad else value
            with torch.autocast("cpu", *self._autocast):
                results = self._run({**self._constants, **numbers, **sources})
            # The copy of a view that splits an axis is stored with that axis whole.
            results = [y if x is None else y.view(x.shape) for y, x in zip(results, gradients, strict=True)]
            for position, result in kept.results.items():
                _overwrite(results[position], result.view_as(results[position]))
            for slot in then.keys() & set(inputs.held):  # as it would have happened to the first graph
                _overwrite(sources[slot], kept.saved[slot])
        with torch.autocast("cpu", enabled=False):
            wanted = [sources[slot] for slot in asked]
            pairs = [pair for pair in zip(results, gradients, strict=True) if pair[1] is not None]
            outputs, arriving = zip(*pairs, strict=True)
            found = torch.autograd.grad(outputs, wanted, arriving, create_graph=again, allow_unused=True)
        return dict(zip(asked, found, strict=True))

    def _run(self, values: dict[int, Any]) -> list[Any]:
        """A tensor that the native graph does not read counts only with its shape."""
        values |= {slot: form.empty() for slot, form in self._forms.items() if slot not in values}
        values |= {slot: values[slot].clone() for slot in self._written}
        known: dict[Node, Any] = {node: values.get(self._slots[node]) for node in self._given}
        for node in self._nodes:
            if node in self._draws:
                first = spellings.first_argument(node)
                given = known[first] if isinstance(first, Node) else None
                known[node] = self._draws[node](values.get(self._slots[node]), given)
            else:
                known[node] = _call(node, *map_arg((node.args, node.kwargs), known.__getitem__))
            for each in node.all_input_nodes:
                if self._last[each] is node and each not in self._makers:
                    del known[each]
        return [known[node][at] if isinstance(known[node], tuple) else known[node] for node, at in self._results]


def _is_count(value: Any) -> bool:
    return signatures.integer(value) is not None and isinstance(value, Tensor)


def _overwrite(tensor: Tensor, values: Tensor) -> None:
    if 0 not in tensor.stride():
        tensor.data.copy_(values.detach())


def _call(node: Node, args: Any, kwargs: Any) -> Any:
    """A site's steps run apart from it, or each further derivative would convolve again."""
    if site := site_of(node):
        if site is not node.target:
            args = (torch.nn.functional.pad(args[1], args[0]), *args[2:])
        return steps.apply(site.steps, site.variant(site.convolution)(*args[:3]), args)
    if isinstance(node.target, str):
        return getattr(args[0], node.target)(*args[1:], **kwargs)
    return node.target(*args, **kwargs)
