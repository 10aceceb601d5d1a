"""One plan, and all that running it on PyTorch's tensors takes: the output, the workspace, the stream."""

from __future__ import annotations

import functools
import importlib
import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from convfuse import _internals, _native, _settings
from convfuse._errors import ArgumentError
from convfuse._launch import dtypes, layout, packing
from convfuse._launch.lowering import Epilogue, NativeStep
from convfuse._settings import Settings
from convfuse._vocabulary.convolution import Convolution
from convfuse._vocabulary.steps import Slot

_empty_on_cpu = _internals.empty_on_cpu
current_stream = _internals.current_stream


def _type_of(value: Any) -> _native.Type:
    return dtypes.NATIVE[value.dtype] if isinstance(value, Tensor) else _native.Type.float32


def _step(step: NativeStep, values: Sequence[Any]) -> _native.Step:
    operand = values[step.operand.index] if isinstance(step.operand, Slot) else None
    return _native.Step(step.op, step.strides, step.groups, step.epsilon, _type_of(operand))


def describe(convolution: Convolution, values: Sequence[Any], epilogue: Epilogue | None = None) -> _native.Problem:
    """The library's Problem. Raises if the convolution is not valid for these shapes."""
    input, weight, bias = values[:3]
    unbatched = input.dim() == convolution.rank + 1
    before, after = convolution.margins(weight.shape[2:])
    fused: dict[str, Any] = {}
    if epilogue is not None:
        fused["epilogue"] = [_step(operation, values) for operation in epilogue.operations]
        fused["output_type"] = dtypes.NATIVE[epilogue.dtype]
        fused["reduction"] = epilogue.reduction and _native.Reduction(*epilogue.reduction)
        if epilogue.channels_last:
            fused["output_layout"] = _native.Layout.channels_last
    if max(map(abs, before + after)) > 1 << 56:
        raise ArgumentError(f"padding comes to {before} and {after}, but must be at most 2^56")
    problem = _native.Problem(
        input_shape=(1,) * unbatched + tuple(input.shape),
        input_strides=(input.shape[0] * input.stride(0),) * unbatched + input.stride(),
        weight_shape=tuple(weight.shape),
        weight_strides=weight.stride(),
        transposed=convolution.transposed,
        stride=convolution.stride,
        padding=before,
        padding_after=after,
        dilation=convolution.dilation,
        output_padding=convolution.output_padding,
        groups=convolution.groups,
        bias=bias is not None,
        input_type=_type_of(input),
        weight_type=_type_of(weight),
        bias_type=_type_of(bias),
        factor_type=dtypes.NATIVE[dtypes.of_convolution(input)],
        **fused,
    )
    try:
        _native.output_shape(problem)
    except ValueError as error:
        raise ArgumentError(str(error)) from None
    return problem


def result_strides(convolution: Convolution, epilogue: Epilogue) -> tuple[int, ...]:
    shape = epilogue.shape
    if epilogue.strides:
        return epilogue.strides
    if epilogue.channels_last and len(shape) == convolution.rank + 1:
        return layout.dense_strides((1, *shape), True)[1:]
    return layout.dense_strides(shape, epilogue.channels_last)


class CpuLaunch:
    def __init__(self, convolution: Convolution, epilogue: Epilogue, values: Sequence[Any], settings: Settings) -> None:
        input, weight = values[:2]
        self.convolution = convolution
        self.problem = describe(convolution, values, epilogue)
        self.shape, self.strides = epilogue.shape, result_strides(convolution, epilogue)
        self.dtype, self.autocast = epilogue.dtype, epilogue.autocast
        self.reduces = epilogue.reduction is not None
        self.options = _native.Options(
            direct_only=settings.direct_only,
            # Any other weight is computed anew for each call, as weight_norm's is.
            prepacked=settings.frozen and isinstance(weight, torch.nn.Parameter),
            algorithm=_settings.choice[0],
            **self.device_options(input),
        )
        # Each operand is found by its index among the call's addresses and numbers, followed by these constants.
        self.constants = [o.operand for o in epilogue.operations if not isinstance(o.operand, Slot)]
        places = iter(range(len(values), len(values) + len(self.constants)))
        self.order = [o.operand.index if isinstance(o.operand, Slot) else next(places) for o in epilogue.operations]
        if (size := self.dtype.itemsize * math.prod(self.shape)) > 1 << 47:
            raise ArgumentError(f"the output's shape {list(self.shape)} takes {size} bytes, more than can be addressed")
        self.plan: _native.Plan | None = None
        self.packs = False

    def device_options(self, input: Tensor) -> dict[str, Any]:
        return {"threads": torch.get_num_threads(), "instruction_set": _settings.choice[1]}

    def held_back(self) -> str:
        """What keeps a faster kernel from being used, if anything does."""
        return ""

    def adopt(self, plan: _native.Plan) -> _native.Plan:
        self.packs = plan.packed_bytes != 0
        self.plan = plan
        return plan

    def __call__(self, values: Sequence[Any], addresses: list[Any]) -> Tensor:
        """`addresses` has the address of each tensor among `values`, each number as a float, and 0 for None."""
        plan = self.plan or self.adopt(_native.Plan(self.problem, self.options))
        output: Tensor = _empty_on_cpu(self.shape, self.strides, self.dtype)
        pool = addresses + self.constants
        operands = self.order and [pool[index] for index in self.order]
        if self.packs:
            packed = packing.packed(plan, self.convolution, values[1], 0)
            plan.run_on_cpu(pool[0], pool[1], pool[2], operands, output.data_ptr(), packed.address)
        else:
            plan.run_on_cpu(pool[0], pool[1], pool[2], operands, output.data_ptr(), 0)
        return output


class CudaLaunch(CpuLaunch):
    """Only enqueues work, on PyTorch's current stream and with its allocator, so a CUDA graph can capture it."""

    def device_options(self, input: Tensor) -> dict[str, Any]:
        self.device_index = input.get_device()
        return {"device": _native.Device.cuda, "device_index": self.device_index, "allow_tf32": cuda().allow_tf32()}

    def __call__(self, values: Sequence[Any], addresses: list[Any]) -> Tensor:
        plan = self.plan
        if plan is None:
            plan = self.adopt(cuda().plan(self.problem, self.options, functools.partial(self.trial, values, addresses)))
        stream = current_stream(self.device_index)
        packed = packing.packed(plan, self.convolution, values[1], stream) if self.packs else None
        return self._enqueue(plan, addresses, packed, stream, self.new_output(values[0]))

    def new_output(self, like: Tensor) -> Tensor:
        return like.new_empty_strided(self.shape, self.strides, dtype=self.dtype)

    def trial(self, values: Sequence[Any], addresses: list[Any], plan: _native.Plan) -> Callable[..., Tensor]:
        """A call that runs the plan on these values, into a given output or a new one. It packs for itself."""
        stream = current_stream(self.device_index)
        packed = packing.pack(plan, values[1], stream) if plan.packed_bytes else None

        def run(output: Tensor | None = None) -> Tensor:
            output = self.new_output(values[0]) if output is None else output
            return self._enqueue(plan, addresses, packed, stream, output)

        return run

    def _enqueue(
        self, plan: _native.Plan, addresses: list[Any], packed: packing.Packed | None, stream: int, output: Tensor
    ) -> Tensor:
        # The allocator lends this block again only to work that comes later on the same stream.
        workspace = output.new_empty(plan.workspace_bytes, dtype=torch.uint8) if plan.workspace_bytes else None
        scratch = (0 if workspace is None else workspace.data_ptr(), packed.address if packed else 0)
        pool = addresses + self.constants
        operands = [pool[index] for index in self.order]
        plan.run(pool[0], pool[1], pool[2], operands, output.data_ptr(), *scratch, stream)
        return output

    def held_back(self) -> str:
        return str(cuda().held_back(self.problem, self.options))


class Outcome(NamedTuple):
    """What runs a convolution, and why."""

    launch: CpuLaunch | None  # None for PyTorch
    reason: str = ""
    seconds: float | None = None  # as measured on a GPU
    pytorch_seconds: float | None = None


@functools.cache
def cuda() -> Any:
    """The CUDA side looks for NVRTC when it is imported, so it waits for the first CUDA tensor."""
    return importlib.import_module("convfuse._cuda")
