"""The plan of one native graph, and all that running it on PyTorch's tensors takes."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from convfuse import _internals, _native, _settings
from convfuse._launch import dtypes, launch, layout, packing
from convfuse._settings import Settings
from convfuse._vocabulary.convolution import Convolution

_address = Tensor.data_ptr
_empty_on_cpu = _internals.empty_on_cpu


class Argument(NamedTuple):
    """Where one of a graph's inputs is found among a call's values."""

    slot: int
    offset: int | None  # in elements from the start of a tensor; None for a number


def picker(slots: Sequence[int]) -> Callable[[Sequence[Any]], Sequence[Any]]:
    return operator.itemgetter(*slots) if len(slots) > 1 else lambda values: [values[slot] for slot in slots]


class _Form:
    """One of the packed weights of a graph's plan, with the face of a Plan."""

    def __init__(self, plan: _native.GraphPlan, which: int, weight: _native.PackedWeight) -> None:
        self._plan, self._which = plan, which
        self.packed_bytes, self.packed_format = weight.bytes, weight.format

    def pack(self, weight: int, packed: int, stream: int, /) -> None:
        self._plan.pack(self._which, weight, packed, stream)


class GraphLaunch:
    """A call has no effect but to return new tensors. On a GPU it only enqueues work, on PyTorch's current stream."""

    def __init__(
        self,
        graph: _native.Graph,
        arguments: Sequence[Argument],
        outputs: Sequence[layout.Strided],
        convolutions: Mapping[int, Convolution],
        device: torch.device,
        settings: Settings,
        output_dtypes: Sequence[torch.dtype] = (),
    ) -> None:
        """Without `output_dtypes`, all outputs are float32."""
        self.graph, self.device, self.settings = graph, device, settings
        self.options = _native.Options(direct_only=settings.direct_only, algorithm=_settings.choice[0])
        self.autocast = dtypes.autocast_dtype(device.type)
        self.on_cpu = not (sample := torch.empty(0, device=device)).is_cuda
        if self.on_cpu:
            self.options.threads, self.options.instruction_set = torch.get_num_threads(), _settings.choice[1]
        else:
            self.options.device, self.options.device_index = _native.Device.cuda, sample.get_device()
            self.options.allow_tf32 = launch.cuda().allow_tf32()
        self.plan: _native.GraphPlan | None = None
        self.arguments, self.outputs, self._convolutions = arguments, outputs, convolutions
        kinds = output_dtypes or [dtypes.FLOAT] * len(outputs)
        self.made = [(tuple(x.shape), tuple(x.strides), dtype) for x, dtype in zip(outputs, kinds, strict=True)]
        self._tensors = picker([slot for slot, offset in arguments if offset is not None])
        self._unusual = [(place, *argument) for place, argument in enumerate(arguments) if argument.offset != 0]

    def adopt(self, plan: _native.GraphPlan) -> _native.GraphPlan:
        weights = plan.packed_weights
        self._weights = picker([self.arguments[weight.input].slot for weight in weights])
        forms = [(_Form(plan, *each), self._convolutions[each[1].convolution]) for each in enumerate(weights)]
        self._packings = packing.Packings(forms)
        self._workspace_bytes = plan.workspace_bytes
        self.plan = plan
        return plan

    def prepare(self) -> _native.GraphPlan:
        return self.plan or self.adopt(_native.GraphPlan(self.graph, self.options))

    def __call__(self, values: Sequence[Any]) -> list[Tensor]:
        plan = self.plan or self.prepare()
        inputs: list[Any] = [*map(_address, self._tensors(values))]
        for place, slot, offset in self._unusual:
            if offset is None:
                inputs.insert(place, float(values[slot]))
            elif inputs[place]:  # the plan refuses memory that has been freed
                inputs[place] += values[slot].element_size() * offset
        if self.on_cpu:
            outputs = [_empty_on_cpu(*each) for each in self.made]
            stream, workspace = 0, _native.kept_workspace(self._workspace_bytes)
        else:
            outputs = [torch.empty_strided(*each[:2], dtype=each[2], device=self.device) for each in self.made]
            stream, workspace = launch.current_stream(self.options.device_index), 0
        if not workspace and self._workspace_bytes:
            scratch = outputs[0].new_empty(self._workspace_bytes, dtype=torch.uint8)
            workspace = scratch.data_ptr()
        packed = self._packings.find(self._weights(values), stream)
        plan.run(inputs, [*map(_address, outputs)], workspace, packed.addresses, stream)
        return outputs
