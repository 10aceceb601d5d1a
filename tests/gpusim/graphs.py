"""Runs a graph on the CUDA back end in the simulator."""

from __future__ import annotations

import os
from collections.abc import Sequence
from unittest import mock

import convfuse._cuda  # noqa: F401  (finds NVRTC)
import torch
from convfuse import _native
from torch import Tensor

from gpusim import library, spills
from gpusim.setup import Call, Setup, uses_tensor_cores


def itinerary(graph: _native.Graph, setup: Setup) -> _native.cuda.Itinerary:
    with mock.patch.dict(os.environ):
        library.install(setup.arch, setup.multiprocessors)
        return _native.cuda.itinerary(graph, _native.cuda.Gpu(0), setup.options())


def run_graph(
    graph: _native.Graph,
    inputs: Sequence[Tensor | float],
    outputs: Sequence[Tensor],
    setup: Setup,
    offsets: Sequence[int | None] = (),
) -> Call:
    """`offsets` say how far into each of the `inputs` the graph's own begins."""
    planned = itinerary(graph, setup)
    with mock.patch.dict(os.environ):
        library.install(setup.arch, setup.multiprocessors)
        complaints = spills.complaints_on_device(planned.codes(True) if setup.spills else ())
        tensors = [value for value in inputs if isinstance(value, Tensor)]
        with setup.session(tensors, outputs) as session:
            session.algorithm = ", ".join(planned.legs)
            plan = _native.GraphPlan(graph, setup.options())
            workspace = torch.empty(plan.workspace_bytes + 4, dtype=torch.uint8)[4:]  # any alignment must do
            session.lend("the workspace", workspace, writable=True)
            addresses = [value.data_ptr() if isinstance(value, Tensor) else value for value in inputs]
            for index, offset in enumerate(offsets):
                addresses[index] += offset * inputs[index].element_size() if offset else 0
            packed = [torch.empty(each.bytes, dtype=torch.uint8) for each in plan.packed_weights]
            for which, each in enumerate(plan.packed_weights):
                session.lend("packed weights", packed[which], writable=True)
                plan.pack(which, addresses[each.input], packed[which].data_ptr(), 0)
            results, weights = ([tensor.data_ptr() for tensor in group] for group in (outputs, packed))
            plan.run(addresses, results, workspace.data_ptr(), weights, 0)
    for index, output in enumerate(outputs if setup.blocks is None else ()):
        if (count := int(session.written(output).sum())) != output.numel():
            raise library.Fault(
                f"unwritten: output {index} has {output.numel()} values, but got {count}", session.algorithm
            )
    kernels = [choice.algorithm for choice in plan.choices()]
    algorithm = max(kernels, key=uses_tensor_cores, default="generated")
    return Call(algorithm, session.launches, planned.codes(True), legs=planned.legs, complaints=complaints)
