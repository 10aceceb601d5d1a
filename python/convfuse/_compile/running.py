"""`convfuse::region`: the nodes of a program as one operator, which has no gradient and changes no argument."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

from convfuse._compile import programs
from convfuse._compile.programs import Program, Promise
from convfuse._launch import dtypes, packing
from convfuse._region import partition

_AS_USUAL = contextlib.nullcontext()

_library = torch.library.Library("convfuse", "FRAGMENT")
_library.define("region(Tensor[] tensors, SymInt[] integers, str program) -> Tensor[]")


@functools.lru_cache(maxsize=256)
def _prepared(text: str) -> tuple[Program, Callable[..., Any]]:
    program = programs.read(text)
    return program, partition.function(program.graph, program.settings)


def _with_copies(program: Program, tensors: list[Tensor]) -> list[Tensor]:
    """Of those that the nodes write to. The graph around the operator copies them back."""
    for index in program.updated:
        tensors[index] = tensors[index].clone()
    return tensors


def _strides(promise: Promise, shape: Sequence[int]) -> tuple[int, ...]:
    if promise.strides is not None:
        return tuple(promise.strides)
    strides, reach = [0] * len(shape), 1
    for axis in reversed(promise.order):
        strides[axis], reach = reach, reach * shape[axis]
    return tuple(strides)


def _as_promised(result: Tensor, promise: Promise) -> Tensor:
    strides, dtype = _strides(promise, result.shape), dtypes.named(promise.dtype)
    if result.stride() == strides and result.dtype is dtype and not result.storage_offset():
        return result
    return result.new_empty_strided(result.shape, strides, dtype=dtype).copy_(result)


def _on_the_device(tensors: list[Tensor]) -> Tensor:
    """Only a tensor without axes may be on another."""
    return next((tensor for tensor in tensors if tensor.dim()), tensors[0])


def _as_written(program: Program, tensors: list[Tensor]) -> contextlib.AbstractContextManager[None]:
    return dtypes.autocast_as(_on_the_device(tensors).device.type, program.autocast)


def _run(tensors: list[Tensor], integers: list[int], text: str) -> list[Tensor]:
    program, function = _prepared(text)
    # Inductor replays its CUDA graphs without us, and nobody would capture them again after a change to the weights.
    captured = program.settings.frozen and tensors[0].is_cuda and torch.cuda.is_current_stream_capturing()
    with packing.anew() if captured else _AS_USUAL, torch.no_grad(), _as_written(program, tensors):
        results = function(*_with_copies(program, tensors), *integers)
        return [*map(_as_promised, results, program.promises), *results[len(program.promises) :]]


def _fake(tensors: list[Tensor], integers: list[int], text: str) -> list[Tensor]:
    program = programs.read(text)
    shapes: list[Any] = [promise.shape for promise in program.promises]
    if None in shapes:
        with torch.no_grad(), _as_written(program, tensors):
            interpreter = torch.fx.Interpreter(torch.nn.Module(), graph=program.graph)
            shapes = [result.shape for result in interpreter.run(*_with_copies(program, list(tensors)), *integers)]
    like = _on_the_device(tensors)
    results = [
        like.new_empty_strided(shape, _strides(promise, shape), dtype=dtypes.named(promise.dtype))
        for shape, promise in zip(shapes, program.promises, strict=False)
    ]
    return results + [tensors[index].clone() for index in program.updated]


_library.impl("region", _run, "CompositeExplicitAutograd")
torch.library.register_fake("convfuse::region", _fake, lib=_library)
REGION = torch.ops.convfuse.region.default


def without_dispatcher(module: torch.fx.GraphModule) -> Callable[..., Any]:
    """Runs a graph as it is. The dispatcher and Inductor's code would each look at a network's every tensor."""
    for node in module.graph.find_nodes(op="call_function", target=REGION):
        node.target = _run
    module.recompile()
    return module.forward
