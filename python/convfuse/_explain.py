"""`explain`: runs a model once, and reports what happened to each convolution."""

from __future__ import annotations

import contextlib
import dataclasses
import math
import threading
from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode
from torch.utils import _pytree

from convfuse import _forward, _native, _optimize, _settings
from convfuse._run import site as sites
from convfuse._run import steps
from convfuse._run.convolution import KINDS, Convolution, bind, parse
from convfuse._run.launch import CpuLaunch

PYTORCH = "pytorch"


@dataclasses.dataclass(frozen=True)
class Row:
    """One call of one convolution."""

    name: str  # of its module
    kernel: str  # "pytorch" if it ran there
    fused: tuple[str, ...]
    left: tuple[str, ...]  # the operations next to it that stayed in PyTorch
    reason: str
    flops: int  # of the direct method
    candidates: Sequence[Any] = dataclasses.field(default=(), repr=False, compare=False)


@dataclasses.dataclass(frozen=True, repr=False)
class Explanation:
    rows: tuple[Row, ...]

    def __repr__(self) -> str:
        if not self.rows:
            return "The model ran no convolution that convfuse can see."
        table = [("convolution", "kernel", "fused", "left to PyTorch", "why")]
        table += [(r.name, r.kernel, ", ".join(r.fused) or "-", ", ".join(r.left) or "-", r.reason) for r in self.rows]
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in table)


def explain(model: nn.Module, /, *args: Any, **kwargs: Any) -> Explanation:
    """A table with a row for each convolution: its kernel, what was fused, what stayed in PyTorch and why.

    Calls the model once with these arguments, optimized if it is not already. Its buffers, the arguments and the
    random generators are as before afterwards.
    """
    _optimize.require_module(model)
    recorder = _Recorder(model)
    args, kwargs = _pytree.tree_map_only(Tensor, _copy, (args, kwargs))
    devices = {tensor.device for tensor in model.parameters() if tensor.is_cuda}
    with _optimized(model), _buffers_kept(model), torch.random.fork_rng(devices), recorder:
        _settings.recorders[threading.get_ident()] = recorder
        try:
            model(*args, **kwargs)
        finally:
            del _settings.recorders[threading.get_ident()]
    return Explanation(tuple(recorder.rows))


def _copy(tensor: Tensor) -> Tensor:
    """With the same strides, on which the choice of kernel depends."""
    if type(tensor) is not Tensor or tensor.layout != torch.strided or tensor.is_nested or 0 in tensor.stride():
        return tensor.clone()
    return tensor.new_empty_strided(tensor.shape, tensor.stride()).copy_(tensor)


@contextlib.contextmanager
def _optimized(model: nn.Module) -> Iterator[None]:
    if any(isinstance(vars(module).get("forward"), _forward.Forward) for module in model.modules()):
        yield
        return
    try:
        _optimize.optimize(model)
        yield
    finally:
        _optimize.restore(model)


@contextlib.contextmanager
def _buffers_kept(model: nn.Module) -> Iterator[None]:
    """The model runs on copies of its buffers."""
    buffers = [
        (module._buffers, name, buffer) for module in model.modules() for name, buffer in module._buffers.items()
    ]
    kept = [entry for entry in buffers if entry[2] is not None and not nn.parameter.is_lazy(entry[2])]
    try:
        for table, name, buffer in kept:
            table[name] = buffer.clone()  # type: ignore[union-attr]
        yield
    finally:
        for table, name, buffer in kept:
            table[name] = buffer


class _Recorder(TorchFunctionMode):
    """Hears from each site, and as a mode sees the convolutions that go to PyTorch without passing one."""

    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.rows: list[Row] = []
        self._names = {id(module): name or type(module).__name__ for name, module in model.named_modules()}
        self._owners = {id(weight): name.rpartition(".")[0] for name, weight in model.named_parameters()}
        self._untraced: list[tuple[nn.Module, str]] = []

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = function(*args, **(kwargs or {}))
        if function in KINDS and not sites.thread.falling_back:
            tensors, parameters = bind(function, args, kwargs)
            reason = "`optimize` has not seen the code that calls it"
            self.rows.append(self._row(None, parse(*parameters), tensors, PYTORCH, (), ("convolution",), reason))
        return result

    @contextlib.contextmanager
    def untraced(self, module: nn.Module, reason: str) -> Iterator[None]:
        self._untraced.append((module, reason))
        try:
            yield
        finally:
            self._untraced.pop()

    def add(self, site: sites.Site, values: Sequence[Any], launch: CpuLaunch | None, reason: str) -> None:
        origin, convolution = site.origin, site.convolution
        fused = ("pad",) * any(convolution.pad) + steps.labels(site.steps)
        if launch is None:
            self.rows.append(
                self._row(origin.module, convolution, values, PYTORCH, (), ("convolution", *fused), reason)
            )
            return
        left, reasons = origin.left, [origin.reason]
        if origin.last and self._untraced and not left:
            left, reasons = ("whatever follows",), [f"not traced: {self._untraced[-1][1]}"]
        if origin.padding:
            left, reasons = (f"{origin.padding} pad", *left), ["only a fixed padding with zeros is fused", *reasons]
        why = "; ".join(filter(None, [*reasons, launch.held_back()]))
        row = self._row(origin.module, convolution, values, launch.plan.algorithm, fused, left, why)
        self.rows.append(dataclasses.replace(row, candidates=_native.candidates(launch.problem, launch.options)))

    def _row(self, module: Any, convolution: Convolution, values: Sequence[Any], *fields: Any) -> Row:
        input, weight = values[:2]
        if module is None and self._untraced and not self._owners.get(id(weight)):
            module = self._untraced[-1][0]
        name = self._names.get(id(module)) or self._owners.get(id(weight)) or "(function)"
        dense = input.shape if convolution.transposed else convolution.output_shape(input.shape, weight.shape)
        kernel, fused, left, reason = fields
        return Row(name, kernel, fused, left, reason, 2 * math.prod(dense) * math.prod(weight.shape[1:]))
