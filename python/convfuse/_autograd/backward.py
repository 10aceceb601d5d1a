"""The backward pass of a site's node: finds the gradients that are asked for, from what the forward pass kept."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

from convfuse import _internals
from convfuse._autograd import derivatives, engine, needs
from convfuse._autograd.derivatives import Site
from convfuse._autograd.keeping import JOINED, RESULT, Keeping
from convfuse._launch import layout, packing
from convfuse._vocabulary import steps
from convfuse._vocabulary.convolution import Sizes
from convfuse._vocabulary.operations import OPERATIONS

# Gives a site's result, which is known already, its place in the graph after the site's values.
Attach = Callable[[Site, Tensor, Sequence[Any]], Tensor]


class BackwardPass:
    """One backward pass of a node. It is made of differentiable calls, so derivatives of any order follow."""

    def __init__(self, ctx: Any, site: Site, way: Keeping, addresses: list[Any], attach: Attach) -> None:
        self.site, self.way, self.attach = site, way, attach
        self.nodes = {index: edge[0] for index, edge in zip(way.shapes, ctx.next_functions, strict=True)}
        self.asked = tuple(wanted and engine.will_run(self.nodes[index]) for index, wanted in enumerate(way.wanted))
        self.needs = needs.find(self.site.steps, way.padded, self.asked)
        self.again = torch.is_grad_enabled()  # the gradients will themselves be differentiated
        self.saved = dict(zip(way.saved, engine.saved_tensors(ctx, self._unread), strict=True))
        self.copies = {index: copy.float() for index, copy in way.joined.split(self.saved.get(JOINED)).items()}
        self.numbers = {index: addresses[index] for index in way.numbers}
        if self.needs.replayed and way.samples.all and way.samples.warn_if_overwritten(self.saved, ctx.marks):
            site.recipe.copy_all()
        if self.asked[1]:
            packing.expect_change(self.saved[1])
        self.saved = {index: tensor.float() for index, tensor in self.saved.items()}

    def _unread(self) -> set[int]:
        read = self.needs.referenced | (self.needs.unchanged - self.way.joined.parts.keys()) | {JOINED, RESULT}
        return {position for position, index in enumerate(self.way.saved) if index not in read}

    def current(self, index: int) -> Any:
        """A value as PyTorch's backward pass would read it, and in its place in the graph. None if it was not kept."""
        if index in self.saved:
            return self.saved[index]
        copy = self.copies.get(index)
        if copy is not None and self.again and self.way.wanted[index]:
            return engine.Substitute.apply(self.nodes[index].variable, copy)
        return self.numbers.get(index, copy)

    def run(self, gradient: Tensor) -> list[Tensor | None]:
        """A gradient, or None, for each of the site's values."""
        site, shapes = self.site, self.way.shapes
        if self.needs.from_result and (derivative := OPERATIONS[site.steps[-1].op].from_result):
            gradient = derivative(gradient, self.saved[RESULT])
        if all(step.op in ("add", "radd", "add_") or OPERATIONS[step.op].aliases for step in self.needs.inner):
            operands = [gradient.sum_to_size(shapes[i]) if asked else None for i, asked in enumerate(self.asked[3:], 3)]
        else:
            gradient, *operands = self._through_steps(gradient)
        found: list[Tensor | None] = [None, None, None, *operands]
        if self.asked[0]:
            found[0] = derivatives.of_input(
                site.convolution, shapes[0], self.way.channels_last, self.saved[1], gradient, site.variant
            )
        if self.asked[1]:
            given = (self.current(0), self.saved[1], gradient, self._weight_strides(), self.asked[2])
            for index, each in enumerate(derivatives.of_weight(site, *given), 1):
                found[index] = each
        if self.asked[2] and found[2] is None:
            found[2] = derivatives.of_bias(site.convolution, gradient)
        return found

    def _weight_strides(self) -> Sizes:
        """PyTorch's, unless a leaf would have to copy such a gradient."""
        weight = self.saved[1]
        if not self.way.traced and engine.accumulates(self.nodes[1]):
            return layout.preserved_strides(layout.of(weight))
        return layout.dense_strides(weight.shape, self.way.channels_last and weight.dim() > 3)

    def _through_steps(self, gradient: Tensor) -> list[Any]:
        """The gradients of the convolution's own output and of each operand."""
        asked = (any(self.asked[:3]), *self.asked[3:])
        # Only the gradient can be batched by `vmap`.
        with _internals.without_transforms(), torch.inference_mode(False), torch.enable_grad():
            result, sources = self._replay(gradient.device, asked)
        inputs = list(itertools.compress(sources, asked))
        found = iter(torch.autograd.grad(result, inputs, gradient, create_graph=self.again, allow_unused=True))
        return [next(found) if each else None for each in asked]

    def _replay(self, device: torch.device, asked: Sequence[bool]) -> tuple[Tensor, list[Any]]:
        """Builds PyTorch's own graph of the steps: intermediate values as they were, and operands as they are now."""

        def unread(shape: Sequence[int]) -> Tensor:
            return torch.ones((), dtype=torch.float32, device=device).expand(shape)

        def source(value: Any, asked: bool) -> Any:
            if not isinstance(value, Tensor):
                return value
            if self.again and value.requires_grad:  # a node of its own, even where one tensor fills two places
                return value.view_as(value)
            return value.detach().requires_grad_(asked)

        shapes, replayed = self.way.shapes, self.needs.replayed
        now = [self.current(index) for index in range(len(self.asked))]
        now = [unread(shapes[index]) if value is None and index in shapes else value for index, value in enumerate(now)]
        then = [self.copies.get(index, value) for index, value in enumerate(now)]
        if replayed:
            plain = self.site.variant(self.site.convolution)
            with torch.no_grad():
                output = plain(*then[:3])
            y = self.attach(plain, output, now[:3]) if self.again else output
        else:
            y = unread(self.site.convolution.output_shape(shapes[0], shapes[1]))
        sources = list(map(source, [y, *now[3:]], asked))
        y, now[3:] = sources[0], sources[1:]
        for count, step in enumerate(self.needs.inner, 1):
            before, y = y, steps.apply([step], y, now)
            if count < replayed and any(index in self.saved and index in self.copies for index in needs.slots(step)):
                with torch.no_grad():
                    was = steps.apply([step], before, then)
                y = engine.Substitute.apply(y, was)
        return y, sources
