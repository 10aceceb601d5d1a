"""Sends convfuse's calls on CPU tensors to its CUDA back end, with the simulator as the driver."""

from __future__ import annotations

import contextlib
import dataclasses
import os
from collections.abc import Iterator, Sequence
from typing import Any
from unittest import mock

import numpy
import torch
from convfuse import _native
from convfuse._cuda.planning import Planner
from convfuse._launch.graphs import GraphLaunch
from convfuse._launch.launch import CpuLaunch
from torch import Tensor

from gpusim import graphs, library, spills
from gpusim.setup import Call, Setup


def _run(launch: CpuLaunch, setup: Setup, values: Sequence[Any], addresses: list[Any]) -> tuple[Tensor, Call]:
    kernels = Planner(launch.problem, setup.options()).shortlist() if setup.spills else []
    complaints = spills.complaints_on_device(code for kernel in kernels for code in kernel.codes)
    with setup.session() as session:
        plan = _native.Plan(launch.problem, setup.options())
        session.algorithm = plan.algorithm
        output = torch.empty_strided(launch.shape, launch.strides, dtype=launch.dtype)
        workspace = torch.empty(plan.workspace_bytes + 4, dtype=torch.uint8)[4:]  # any alignment must do
        packed = torch.empty(plan.packed_bytes, dtype=torch.uint8)
        for index, value in enumerate(values):
            if isinstance(value, Tensor):
                session.lend(("the input", "the weight", "the bias")[index] if index < 3 else "an operand", value)
        for name, tensor in {"the output": output, "the workspace": workspace, "the packed weights": packed}.items():
            session.lend(name, tensor, writable=True)
        if plan.packed_bytes:
            plan.pack(addresses[1], packed.data_ptr(), 0)
        operands = [(addresses + launch.constants)[index] for index in launch.order]
        plan.run(*addresses[:3], operands, output.data_ptr(), workspace.data_ptr(), packed.data_ptr(), 0)
    written = session.written(output)
    whole = setup.blocks is None or all(launch.blocks_run == launch.blocks for launch in session.launches)
    if whole and not written.all():
        missing = numpy.flatnonzero(~written)
        text = f"unwritten: {len(missing)} of the output's elements, from offset {missing[0]} on"
        raise library.Fault(text, plan.algorithm)
    drafts = _native.cuda.drafts(launch.problem, _native.cuda.Gpu(0), setup.options())
    draft = next((draft for draft in drafts if draft.name == plan.algorithm), None)  # an empty batch has none
    codes, sources = (draft.codes(True), draft.sources()) if draft else ([], [])
    return output, Call(plan.algorithm, session.launches, codes, written, [plan.algorithm], sources, complaints)


def _run_graph(launch: GraphLaunch, setup: Setup, values: Sequence[Any]) -> tuple[list[Tensor], Call]:
    inputs = [float(values[slot]) if offset is None else values[slot] for slot, offset in launch.arguments]
    outputs = [torch.empty_strided(shape, strides, dtype=dtype) for shape, strides, dtype in launch.made]
    setup = dataclasses.replace(setup, intermediate=getattr(torch, launch.options.intermediate_type.name))
    return outputs, graphs.run_graph(launch.graph, inputs, outputs, setup, [each.offset for each in launch.arguments])


@contextlib.contextmanager
def simulated(setup: Setup) -> Iterator[list[Call]]:
    """Within this, all that convfuse would run on the CPU runs in the simulator. Yields the record of its calls."""
    calls: list[Call] = []

    def call(launch: CpuLaunch, values: Sequence[Any], addresses: list[Any]) -> Tensor:
        output, record = _run(launch, setup, values, addresses)
        calls.append(record)
        return output

    def graph_call(launch: GraphLaunch, values: Sequence[Any]) -> list[Tensor]:
        outputs, record = _run_graph(launch, setup, values)
        calls.append(record)
        return outputs

    with (
        mock.patch.dict(os.environ),
        mock.patch.object(CpuLaunch, "__call__", call),
        mock.patch.object(GraphLaunch, "__call__", graph_call),
    ):
        library.install(setup.arch, setup.multiprocessors)
        yield calls
