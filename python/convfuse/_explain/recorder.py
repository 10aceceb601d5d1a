"""Hears what becomes of each convolution during one call, and makes the rows."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import math
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from torch import nn
from torch.overrides import TorchFunctionMode

from convfuse import _internals, _native, _settings
from convfuse._autograd import gradients
from convfuse._explain import timing
from convfuse._explain.rows import PYTORCH, Row
from convfuse._explain.subject import Subject
from convfuse._launch import fallback
from convfuse._launch.launch import Outcome
from convfuse._match.effects import Line
from convfuse._region.accounts import Account, Ledger, Left
from convfuse._region.pieces import Fused
from convfuse._run.site import Site
from convfuse._vocabulary import steps
from convfuse._vocabulary.convolution import KINDS, Convolution, bind, parse


class _Untraced(NamedTuple):
    """Code that runs as it is written."""

    module: nn.Module | None
    reason: str
    line: Line | None


class Recorder(TorchFunctionMode):
    """Hears from each site and region, and as a mode sees the convolutions that go to PyTorch without passing one."""

    def __init__(self, subject: Subject, *, timed: bool) -> None:
        super().__init__()
        self.rows: list[Callable[[], Row]] = []  # on a GPU, the end of the call may still decide what runs
        self.ledger = Ledger()
        self._subject, self._timed = subject, timed
        self._names: dict[int, str] = {}
        self._owners: dict[int, str] = {}
        for prefix, root in reversed(subject.roots.items()):
            self._names |= {id(part): name or type(part).__name__ for name, part in root.named_modules(prefix=prefix)}
            self._owners |= {id(weight): name.rpartition(".")[0] for name, weight in root.named_parameters(prefix)}
        self._untraced: list[_Untraced] = []

    def listen(self) -> tuple[Row, ...]:
        """Makes the call."""
        call = self._subject.call()
        _settings.recorders[threading.get_ident()] = self
        try:
            with self:
                call()
        finally:
            del _settings.recorders[threading.get_ident()]
        return tuple(row() for row in self.rows)

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = function(*args, **(kwargs or {}))
        if function in KINDS and not fallback.thread.falling_back:
            tensors, parameters = bind(function, args, kwargs)
            reason = _internals.REFUSAL or "`optimize` has not seen the code that calls it"
            row = self._stock_row(None, parse(*parameters), tensors, ())
            self.rows.append(lambda: dataclasses.replace(row, reason=reason))
        return result

    @contextlib.contextmanager
    def untraced(self, module: nn.Module, reason: str, line: Line | None) -> Iterator[None]:
        self._untraced.append(_Untraced(module, reason, line))
        try:
            yield
        finally:
            self._untraced.pop()

    def add(self, site: Site, values: Sequence[Any], outcome: Callable[[], Outcome]) -> None:
        origin, convolution, caller = site.origin, site.convolution, self._caller(site.origin.module)
        fused = ("pad",) * any(convolution.pad) + steps.labels(site.steps)
        stock = self._stock_row(origin.module, convolution, values, fused)
        measured = timing.of_site(site, values) if self._timed and outcome().launch else (None, None)
        backward = gradients.describe(site, values) if outcome().launch else ""

        def row() -> Row:
            launch, reason, seconds, pytorch_seconds = outcome()
            timed = _with_times(stock, measured if seconds is None else (seconds, pytorch_seconds))
            if launch is None:
                return dataclasses.replace(timed, reason=reason)
            assert launch.plan is not None
            left = [Left(label, origin.reason, origin.line) for label in origin.left]
            left = left or self._left([origin.node] if origin.node else [], origin.reason, caller)
            kernel, candidates = launch.plan.algorithm, _native.candidates(launch.problem, launch.options)
            ours = dataclasses.replace(timed, kernel=kernel, fused=fused, candidates=candidates, backward=backward)
            told = _with_left(ours, left, reason, launch.held_back())
            return dataclasses.replace(told, left=origin.left or told.left)  # a site's own steps count one by one

        self.rows.append(row)

    def add_graph(self, accounts: Sequence[Account], piece: Fused, values: Sequence[Any]) -> None:
        def row(account: Account, caller: _Untraced | None, times: Sequence[float | None]) -> Row:
            choice, flops = account.choice, _flops(account.convolution, account.input_shape, account.weight_shape)
            kernel, candidates = (choice.algorithm, choice.candidates) if choice else ("unused", [])
            name = self._names.get(id(account.module), "(function)")
            ours = Row(
                name, kernel, account.before + account.after, (), "", flops, candidates, backward=account.backward
            )
            return _with_left(_with_times(ours, times), self._left(account.nodes, "", caller))

        measured = timing.of_piece(piece, accounts, values) if self._timed else [(None, None)] * len(accounts)
        for account, times in zip(accounts, measured, strict=True):
            self.rows.append(functools.partial(row, account, self._caller(account.module), times))

    def _caller(self, module: nn.Module | None) -> _Untraced | None:
        """The code that gets the result of the traced pass which is running."""
        if self._untraced:
            return self._untraced[-1]
        reason, line = self._subject.outside
        return _Untraced(None, reason, line) if reason and module is not None else None

    def _left(self, nodes: Sequence[Any], usual: str, caller: _Untraced | None) -> list[Left]:
        """What stayed in PyTorch next to these nodes."""
        left = self.ledger.left(nodes, usual)
        if caller and not left and (not nodes or self.ledger.returns(nodes)):
            return [Left("whatever follows", f"not traced: {caller.reason}", caller.line)]
        return left

    def _stock_row(self, module: Any, convolution: Convolution, values: Sequence[Any], labels: tuple[str, ...]) -> Row:
        """That of a convolution in PyTorch, with these steps and without its reason."""
        input, weight = values[:2]
        if module is None and self._untraced and not self._owners.get(id(weight)):
            module = self._untraced[-1].module
        name = self._names.get(id(module)) or self._owners.get(id(weight)) or "(function)"
        return Row(name, PYTORCH, (), ("convolution", *labels), "", _flops(convolution, input.shape, weight.shape))


def _with_times(row: Row, times: Sequence[float | None]) -> Row:
    return dataclasses.replace(row, seconds=times[0], pytorch_seconds=times[1])


def _with_left(row: Row, left: Sequence[Left], *remarks: str) -> Row:
    labels = tuple(dict.fromkeys(each.label for each in left))
    reason = "; ".join(filter(None, dict.fromkeys([*(each.reason for each in left), *remarks])))
    file, line = next((each.line for each in left if each.line), (None, None))
    return dataclasses.replace(row, left=labels, reason=reason, file=file, line=line)


def _flops(convolution: Convolution, input: Sequence[int], weight: Sequence[int]) -> int:
    dense = input if convolution.transposed else convolution.output_shape(input, weight)
    return 2 * math.prod(dense) * math.prod(weight[1:])
