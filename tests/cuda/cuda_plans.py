"""Asks the planner about a case on a simulated GPU, without running it."""

import contextlib
import os
import shutil
import sys
from pathlib import Path
from unittest import mock

import convfuse
import gpusim
import torch
from convfuse import _native
from convfuse._bench.cases import headline, parse_case
from convfuse._bench.layers import build_inputs, build_layer
from convfuse._launch.launch import CpuLaunch
from gpusim import cases

WORKLOADS = {case.name: case for case in headline()}
ARITHMETIC_BOUND = ("level1/57", "level2/93", "level1/80")
FAMILIES = ("plain", "mma", "wgmma")
EXACT_FAMILIES = ("plain", "depthwise", "fma")
OTHER_NVRTCS = {
    "the CUDA toolkit's": Path(shutil.which("nvcc") or "/").resolve().parent.parent / "lib64/libnvrtc.so",
    "the oldest that is accepted": Path(sys.prefix, "oldest-nvrtc/nvidia/cuda_nvrtc/lib/libnvrtc.so.12"),
}


# Begins a child process that has the extension, whose path is its first argument, without PyTorch's slow import.
LOAD_EXTENSION = """
import importlib.util, sys
spec = importlib.util.spec_from_file_location("_native", sys.argv[1])
native = importlib.util.module_from_spec(spec)
spec.loader.exec_module(native)
"""


def case_of(x, out_channels, kernel, **more):
    return parse_case({"name": "case", "x": x, "out_channels": out_channels, "kernel": kernel, **more})


def problem_of(case):
    """The library's Problem. Contiguous tensors are never touched, so a large case costs no memory."""
    problems = []

    def record(launch, values, addresses):
        problems.append(launch.problem)
        return torch.empty_strided(launch.shape, launch.strides)

    residual = [torch.empty(cases.convolution_shape(case))] * any(step.op == "residual" for step in case.then)
    inputs = build_inputs(case) if case.layout else [torch.empty(case.x), *residual]
    with torch.no_grad(), mock.patch.object(CpuLaunch, "__call__", record):
        convfuse.optimize(build_layer(case), strict=True)(*inputs)
    return problems[0]


def options(**changes):
    return _native.Options(**{"device": _native.Device.cuda, "allow_tf32": True, **changes})


@contextlib.contextmanager
def gpu(arch, multiprocessors=None):
    with mock.patch.dict(os.environ):
        gpusim.install(arch, multiprocessors)
        yield


def ranking(case, arch, multiprocessors=None):
    """The names of the candidates that apply, cheapest first."""
    with gpu(arch, multiprocessors):
        return [each.name for each in _native.candidates(problem_of(case), options()) if not each.refusal]


def convolutions(case, arch, prefix="", multiprocessors=None):
    """The launches of the planner's choice among the candidates whose names begin with `prefix`."""
    names = ranking(case, arch, multiprocessors)
    name = prefix if prefix in names else next(name for name in names if name.startswith(prefix))
    with gpu(arch, multiprocessors):
        return _native.cuda.convolutions(problem_of(case), name)
