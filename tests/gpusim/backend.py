"""Sends convfuse's calls on CPU tensors to its CUDA back end, with the simulator as the driver."""

from __future__ import annotations

import contextlib
import dataclasses
import os
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple
from unittest import mock

import convfuse._cuda  # noqa: F401  (finds NVRTC)
import numpy
import torch
from convfuse import _native
from convfuse._launch.launch import CpuLaunch
from torch import Tensor

from gpusim import library


@dataclasses.dataclass(frozen=True)
class Setup:
    arch: str = "sm_80"
    tf32: bool = True
    algorithm: str = ""  # a family or a candidate; empty leaves it to the planner
    seed: int = 0
    # With only a few, persistent blocks go round their loops even on a small problem. None is the real GPU's number.
    multiprocessors: int | None = 3
    frozen: bool = False
    blocks: library.Blocks = None


class Call(NamedTuple):
    """One run of one plan."""

    algorithm: str
    launches: list[library.Launch]
    written: numpy.ndarray  # a flag for each element of the output, in the order of memory


def _run(launch: CpuLaunch, setup: Setup, values: Sequence[Any], addresses: list[Any]) -> tuple[Tensor, Call]:
    options = {"allow_tf32": setup.tf32, "prepacked": setup.frozen, "algorithm": setup.algorithm}
    with library.session(seed=setup.seed, blocks=setup.blocks) as session:
        plan = _native.Plan(launch.problem, _native.Options(device=_native.Device.cuda, **options))
        session.algorithm = plan.algorithm
        output = torch.empty_strided(launch.shape, launch.strides)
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
    return output, Call(plan.algorithm, session.launches, written)


@contextlib.contextmanager
def simulated(setup: Setup) -> Iterator[list[Call]]:
    """Within this, every convolution that convfuse would run on the CPU runs in the simulator. Yields their record."""
    calls: list[Call] = []

    def call(launch: CpuLaunch, values: Sequence[Any], addresses: list[Any]) -> Tensor:
        output, record = _run(launch, setup, values, addresses)
        calls.append(record)
        return output

    with mock.patch.dict(os.environ), mock.patch.object(CpuLaunch, "__call__", call):
        library.install(setup.arch, setup.multiprocessors)
        yield calls
