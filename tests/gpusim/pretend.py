"""Makes CPU tensors pass for CUDA ones, so that all of convfuse's CUDA path runs, with the simulator as the driver.

Time is injected: a clock advances by a set amount for each run of a plan and each convolution of PyTorch's.
"""

from __future__ import annotations

import collections
import contextlib
import os
import threading
import types
import weakref
from collections.abc import Callable, Iterator
from unittest import mock

import torch
from convfuse import _native
from convfuse._contest import decision, findings
from convfuse._cuda import jobs, switches
from convfuse._launch import fallback, graphs, launch
from convfuse._vocabulary.convolution import Convolution
from torch import Tensor

from gpusim import library

PYTORCH, GRAPH = "pytorch", "graph"


class PretendGpu:
    def __init__(self) -> None:
        self.microseconds: Callable[[str], float] = lambda name: 50 if name == PYTORCH else 10
        # Called with the input and the output after each run of a plan, to plant a fault.
        self.tamper: Callable[[Tensor, Tensor], object] = lambda input, output: None
        self.tamper_with_graph: Callable[[list[Tensor]], object] = lambda outputs: None
        self.runs: list[str] = []  # each plan's algorithm, GRAPH or PYTORCH
        self.launches: list[library.Launch] = []
        self.events = 0
        self._capturing = False
        self._milliseconds = 0.0
        self._tensors: dict[int, list[weakref.ref[Tensor]]] = collections.defaultdict(list)
        self._lock = threading.RLock()

    def restart(self) -> None:
        """Forgets what a new process would not know, apart from compiled kernels."""
        for memory in (findings._known, decision.abandoned, fallback._warned, self.runs):
            memory.clear()
        self.events = 0
        switches.reconsider()

    @contextlib.contextmanager
    def capture(self) -> Iterator[None]:
        library.load().gpusim_set_capturing(True)
        self._capturing = True
        try:
            yield
        finally:
            self._capturing = False
            library.load().gpusim_set_capturing(False)

    def synchronize(self) -> None:
        assert not self._capturing, "waiting for a stream ends its capture"

    def record_event(self) -> None:
        """This object is the only stream, so there is nothing to wait for."""

    def wait_stream(self, other: object) -> None:
        assert other is self and not self._capturing

    def _tick(self, name: str) -> None:
        self.runs.append(name)
        self._milliseconds += self.microseconds(name) / 1000

    def _event(self, enable_timing: bool) -> types.SimpleNamespace:
        self.events += 1
        event = types.SimpleNamespace(synchronize=self.synchronize, elapsed_time=lambda end: end.time - event.time)
        event.record = lambda stream: setattr(event, "time", self._milliseconds)
        return event

    def _at(self, addresses: list) -> list[Tensor]:
        """The living tensors whose `data_ptr` gave these addresses."""
        found = (each() for address in addresses if type(address) is int for each in self._tensors[address][::-1])
        return list({id(tensor): tensor for tensor in found if tensor is not None}.values())

    @contextlib.contextmanager
    def _lending(self, read: list, written: list) -> Iterator[None]:
        with self._lock, torch._C.DisableTorchFunction():
            with library.session(self._at(read), self._at(written)) as session:
                yield
            self.launches += session.launches

    def _patches(self) -> list[tuple[object, str, object]]:
        data_ptr, run, pack, convolve = Tensor.data_ptr, _native.Plan.run, _native.Plan.pack, Convolution.in_pytorch

        def noted_data_ptr(tensor):
            address = data_ptr(tensor)
            with self._lock:
                others = [each for each in self._tensors[address] if each() is not None and each() is not tensor]
                self._tensors[address] = [*others, weakref.ref(tensor)]
            return address

        def simulated_run(plan, input, weight, bias, operands, output, workspace, packed, stream):
            with self._lending([input, weight, bias, *operands, packed], [output, workspace]):
                run(plan, input, weight, bias, operands, output, workspace, packed, stream)
            self._tick(plan.algorithm)
            self.tamper(self._at([input])[0], self._at([output])[0])

        def simulated_pack(plan, weight, packed, stream):
            with self._lending([weight], [packed]):
                pack(plan, weight, packed, stream)

        run_graph, pack_graph = _native.GraphPlan.run, _native.GraphPlan.pack

        def simulated_graph_run(plan, inputs, outputs, workspace, packed, stream):
            with self._lending([*inputs, *packed], [*outputs, workspace]):
                run_graph(plan, inputs, outputs, workspace, packed, stream)
            self._tick(GRAPH)
            self.tamper_with_graph(self._at(outputs))

        def simulated_graph_pack(plan, which, weight, packed, stream):
            with self._lending([weight], [packed]):
                pack_graph(plan, which, weight, packed, stream)

        return [
            (graphs, "_address", noted_data_ptr),
            (_native.GraphPlan, "run", simulated_graph_run),
            (_native.GraphPlan, "pack", simulated_graph_pack),
            (Tensor, "is_cuda", property(lambda tensor: True)),
            (Tensor, "get_device", lambda tensor: 0),
            (Tensor, "data_ptr", noted_data_ptr),
            (torch.cuda, "get_rng_state", lambda device: None),
            (torch.cuda, "set_rng_state", lambda state, device: None),
            (torch.cuda, "Event", self._event),
            (torch.cuda, "device", contextlib.nullcontext),
            (torch.cuda, "current_stream", lambda device=None: self),
            (torch.cuda, "default_stream", lambda device=None: self),
            (Tensor, "record_stream", lambda tensor, stream: None),
            (torch.cuda, "is_current_stream_capturing", lambda: self._capturing),
            (launch, "current_stream", lambda index: 0),
            (_native.Plan, "run", simulated_run),
            (_native.Plan, "pack", simulated_pack),
            (Convolution, "in_pytorch", lambda *args: self._tick(PYTORCH) or convolve(*args)),
        ]


@contextlib.contextmanager
def pretending(cache: os.PathLike[str], arch: str = "sm_80", multiprocessors: int = 2) -> Iterator[PretendGpu]:
    torch.overrides.get_overridable_functions()  # PyTorch keeps this table, which must list the real methods
    gpu = PretendGpu()
    with contextlib.ExitStack() as stack:
        stack.enter_context(mock.patch.dict(os.environ, CONVFUSE_CACHE_DIR=os.fspath(cache)))
        library.install(arch, multiprocessors)
        for patch in gpu._patches():
            stack.enter_context(mock.patch.object(*patch))
        stack.callback(gpu.restart)
        stack.callback(jobs.wait)
        gpu.restart()
        yield gpu
