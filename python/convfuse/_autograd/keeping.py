"""Keeps what `needs` asks for from the forward pass to the backward pass, at the least cost to the forward pass."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from convfuse._autograd import copies, needs
from convfuse._launch import layout
from convfuse._launch.graphs import picker
from convfuse._vocabulary.convolution import Convolution
from convfuse._vocabulary.steps import Step

JOINED, RESULT = -2, -1  # indices after the values'


class Keeping:
    """For one set of shapes, strides and wanted gradients. A value that is needed as it was is:

    - Joined: copied with others into one tensor, which is the cheapest way for parameters and for anything small.
    - Cloned before the call, if PyTorch does not hold it. The clone keeps its place in the graph too.
    - Not copied, if it is large and PyTorch holds it, so that only an unrecorded write can change it. On the CPU a
      sample of it is compared.
    """

    def __init__(
        self, convolution: Convolution, chain: tuple[Step, ...], values: Sequence[Any], traced: bool, copies_all: bool
    ) -> None:
        """`traced` says that the call goes through PyTorch's dispatcher, where tensors may have no memory."""
        input, weight = values[:2]
        tensors = {index: value for index, value in enumerate(values) if isinstance(value, Tensor)}
        self.traced = traced
        self.shapes = {index: value.shape for index, value in tensors.items()}
        self.numbers = [index for index, value in enumerate(values) if value is not None and index not in tensors]
        self.wanted = tuple(index in tensors and value.requires_grad for index, value in enumerate(values))
        self.padded = needs.is_padded(convolution, weight.shape[2:])
        self.needs = needs.find(chain, self.padded, self.wanted)
        self.channels_last = layout.convolution_is_channels_last(convolution, input, weight)
        self.cloned: list[int] = []
        joined, sampled = {}, {}
        for index in sorted(self.needs.unchanged & tensors.keys()):
            value, held = tensors[index], index in self.needs.referenced
            joins = value.device == input.device and _joins(index, value, held, copies_all)
            if joins:
                joined[index] = value
            elif not held:
                self.cloned.append(index)
            elif not traced:
                sampled[index] = value
        self.joined, self.samples = copies.Joined(joined, traced), copies.Samples(sampled)
        self.viewed = needs.viewed(chain, input.dim() < weight.dim()) & self.needs.referenced
        self.prepares = bool(self.cloned or self.viewed)
        self.saved = sorted({*self.needs.referenced, *self.cloned} & tensors.keys())
        self.saved += [JOINED] * bool(joined) + [RESULT] * self.needs.from_result
        self.pick = picker(self.saved)

    def prepared(self, values: Sequence[Any]) -> list[Any]:
        """The node's inputs."""
        copy = copies.opaque_clone if self.traced else torch.clone
        inputs = list(values)
        for index in self.cloned:
            inputs[index] = copy(values[index])
        for index in self.viewed:
            inputs[index] = values[index].view_as(values[index])
        return inputs


def _joins(index: int, value: Tensor, held: bool, copies_all: bool) -> bool:
    if isinstance(value, torch.nn.Parameter) and value.is_leaf:
        return True
    if held:
        return index == 1 or value.dim() < 2 or copies.is_small(value) or copies_all
    return copies.is_small(value) and not value.requires_grad


def output_is_cheaper(convolution: Convolution, input: Tensor, weight: Tensor) -> bool:
    """Whether storing the convolution's own output, in a second launch, costs less than a copy of the weights.

    A GPU copies any weights in about the time of a launch.
    """
    weights, outputs = weight.numel(), math.prod(convolution.output_shape(input.shape, weight.shape))
    return input.is_cpu and copies.estimate(weights) > copies.estimate(outputs) + 8 * copies.SMALL
