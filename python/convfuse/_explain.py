"""`explain`: runs a model once, and reports what happened to each convolution."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import math
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from convfuse import _forward, _internals, _native, _optimize, _settings
from convfuse._launch import fallback
from convfuse._launch.launch import Outcome
from convfuse._region.accounts import Account, Ledger
from convfuse._run import site as sites
from convfuse._vocabulary import steps
from convfuse._vocabulary.convolution import KINDS, Convolution, bind, parse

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
    candidates: Sequence[_native.Candidate] = dataclasses.field(default=(), repr=False, compare=False)
    # On a GPU, the measured times of our kernel and of PyTorch, each with the epilogue. None if they were not timed.
    seconds: float | None = dataclasses.field(default=None, compare=False)
    pytorch_seconds: float | None = dataclasses.field(default=None, compare=False)


@dataclasses.dataclass(frozen=True, repr=False)
class Explanation:
    rows: tuple[Row, ...]

    def __repr__(self) -> str:
        if not self.rows:
            return "The model ran no convolution that convfuse can see."
        timed = any(row.seconds is not None for row in self.rows)
        table = [("convolution", "kernel", "fused", "left to PyTorch", *("convfuse", "PyTorch") * timed, "why")]
        for row in self.rows:
            operations = (", ".join(names) or "-" for names in (row.fused, row.left))
            times = ("-" if time is None else f"{time * 1e6:,.1f} us" for time in (row.seconds, row.pytorch_seconds))
            table.append((row.name, row.kernel, *operations, *tuple(times) * timed, row.reason))
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in table)


def explain(model: nn.Module, /, *args: Any, **kwargs: Any) -> Explanation:
    """A table with a row for each convolution: its kernel, what was fused, what stayed in PyTorch and why.

    Calls the model once with these arguments, optimized if it is not already. Its buffers, the arguments and the
    random generators are as before afterwards.
    """
    _optimize.require_module(model)
    recorder = _Recorder(model)
    args, kwargs = _internals.tree_map_only(Tensor, _copy, (args, kwargs))
    devices = {tensor.device for tensor in model.parameters() if tensor.device.type == "cuda"}
    with _optimized(model), _buffers_kept(model), torch.random.fork_rng(devices), recorder:
        _settings.recorders[threading.get_ident()] = recorder
        try:
            model(*args, **kwargs)
        finally:
            del _settings.recorders[threading.get_ident()]
    return Explanation(tuple(row() for row in recorder.rows))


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
    kept = [
        (module, name, buffer)
        for module in model.modules()
        for name, buffer in nn.Module.named_buffers(module, recurse=False, remove_duplicate=False)
        if not nn.parameter.is_lazy(buffer)
    ]
    try:
        for module, name, buffer in kept:
            _internals.set_buffer(module, name, buffer.clone())
        yield
    finally:
        for module, name, buffer in kept:
            _internals.set_buffer(module, name, buffer)


class _Recorder(TorchFunctionMode):
    """Hears from each site, and as a mode sees the convolutions that go to PyTorch without passing one."""

    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.rows: list[Callable[[], Row]] = []  # on a GPU, the end of the call may still decide what runs
        self.ledger = Ledger()
        self._names = {id(module): name or type(module).__name__ for name, module in model.named_modules()}
        self._owners = {id(weight): name.rpartition(".")[0] for name, weight in model.named_parameters()}
        self._untraced: list[tuple[nn.Module, str]] = []

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = function(*args, **(kwargs or {}))
        if function in KINDS and not fallback.thread.falling_back:
            tensors, parameters = bind(function, args, kwargs)
            reason = _internals.REFUSAL or "`optimize` has not seen the code that calls it"
            row = self._stock_row(None, parse(*parameters), tensors, ())
            self.rows.append(lambda: dataclasses.replace(row, reason=reason))
        return result

    @contextlib.contextmanager
    def untraced(self, module: nn.Module, reason: str, line: Any) -> Iterator[None]:
        self._untraced.append((module, reason))
        try:
            yield
        finally:
            self._untraced.pop()

    def add(self, site: sites.Site, values: Sequence[Any], outcome: Callable[[], Outcome]) -> None:
        origin, convolution = site.origin, site.convolution
        fused = ("pad",) * any(convolution.pad) + steps.labels(site.steps)
        untraced = self._untraced[-1][1] if self._untraced else ""
        stock = self._stock_row(origin.module, convolution, values, fused)

        def row() -> Row:
            launch, reason, seconds, pytorch_seconds = outcome()
            timed = dataclasses.replace(stock, reason=reason, seconds=seconds, pytorch_seconds=pytorch_seconds)
            if launch is None:
                return timed
            assert launch.plan is not None
            left, reasons = origin.left, [origin.reason]
            if not left:
                left, reasons = self._left([origin.node] if origin.node else [], origin.reason, untraced)
            why = "; ".join(filter(None, [*reasons, reason, launch.held_back()]))
            kernel, candidates = launch.plan.algorithm, _native.candidates(launch.problem, launch.options)
            return dataclasses.replace(timed, kernel=kernel, fused=fused, left=left, reason=why, candidates=candidates)

        self.rows.append(row)

    def add_graph(self, accounts: Sequence[Account], piece: Any, values: Sequence[Any]) -> None:
        untraced = self._untraced[-1][1] if self._untraced else ""

        def row(account: Account, name: str) -> Row:
            left, reasons = self._left(account.nodes, "", untraced)
            choice, flops = account.choice, _flops(account.convolution, account.input_shape, account.weight_shape)
            kernel, candidates = (choice.algorithm, choice.candidates) if choice else ("unused", [])
            return Row(name, kernel, account.before + account.after, left, "; ".join(reasons), flops, candidates)

        self.rows += [functools.partial(row, each, self._names.get(id(each.module), "(function)")) for each in accounts]

    def _left(self, nodes: Sequence[Any], usual: str, untraced: str) -> tuple[tuple[str, ...], list[str]]:
        """What stayed in PyTorch next to these nodes, and why."""
        left = self.ledger.left(nodes, usual)
        if untraced and not left and (not nodes or self.ledger.returns(nodes)):
            return ("whatever follows",), [f"not traced: {untraced}"]
        return tuple({each.label: None for each in left}), list({each.reason: None for each in left})

    def _stock_row(self, module: Any, convolution: Convolution, values: Sequence[Any], labels: tuple[str, ...]) -> Row:
        """That of a convolution in PyTorch, with these steps and without its reason."""
        input, weight = values[:2]
        if module is None and self._untraced and not self._owners.get(id(weight)):
            module = self._untraced[-1][0]
        name = self._names.get(id(module)) or self._owners.get(id(weight)) or "(function)"
        return Row(name, PYTORCH, (), ("convolution", *labels), "", _flops(convolution, input.shape, weight.shape))


def _flops(convolution: Convolution, input: Sequence[int], weight: Sequence[int]) -> int:
    dense = input if convolution.transposed else convolution.output_shape(input, weight)
    return 2 * math.prod(dense) * math.prod(weight[1:])
