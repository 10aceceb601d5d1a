"""The implementations that convfuse is timed beside. Each is prepared from its own copy of the stock model."""

from __future__ import annotations

import functools
import importlib.metadata
import os
import sys
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from convfuse._bench.exporting import export
from convfuse._bench.layers import CHANNELS_LAST
from convfuse._bench.modes import INFERENCE, Mode
from convfuse._files import InputError
from convfuse._records.results import Revision

Prepared = tuple[Callable[..., Any], Sequence[Any]]  # a function, and its arguments


def _eager(model: nn.Module, inputs: Sequence[Any]) -> Prepared:
    return model, inputs


def _channels_last(model: nn.Module, inputs: Sequence[Any]) -> Prepared | None:
    """Conversions in and out are not charged."""
    ranks = {weight.dim() for weight in model.parameters()} & CHANNELS_LAST.keys()
    if not ranks:
        return None

    def convert(x: Any) -> Any:
        if not isinstance(x, Tensor) or x.dim() not in ranks:
            return x
        return x.detach().contiguous(memory_format=CHANNELS_LAST[x.dim()]).requires_grad_(x.requires_grad)

    for weight in model.parameters():
        weight.data = convert(weight.data)
    return model, [convert(x) for x in inputs]


def _compile(model: nn.Module, inputs: Sequence[Any]) -> Prepared:
    torch.compiler.reset()
    return torch.compile(model), inputs


def _onnxruntime(model: nn.Module, inputs: Sequence[Any]) -> Prepared:
    import onnxruntime

    exported, arrays = export(model, inputs)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    options.enable_cpu_mem_arena = False  # malloc, like everyone else
    options.add_session_config_entry("session.force_spinning_stop", "1")  # or its workers spin in the next one's turn
    session = onnxruntime.InferenceSession(exported, options, providers=["CPUExecutionProvider"])
    feed = {argument.name: arrays[argument.name] for argument in session.get_inputs()}
    return lambda: [torch.from_numpy(array) for array in session.run(None, feed)], ()


def _openvino(model: nn.Module, inputs: Sequence[Any]) -> Prepared:
    import openvino

    exported, arrays = export(model, inputs)
    settings = {
        "INFERENCE_PRECISION_HINT": "f32",  # its default is bf16 where the processor has that
        "INFERENCE_NUM_THREADS": torch.get_num_threads(),
        "PERFORMANCE_HINT": "LATENCY",
        "ENABLE_CPU_PINNING": False,  # or it pins the thread that the others run on
        "ENABLE_HYPER_THREADING": True,  # or it may take fewer threads than the others
    }
    core = openvino.Core()
    compiled = core.compile_model(core.read_model(exported), "CPU", settings)
    feed = [arrays[name] for argument in compiled.inputs for name in argument.names & arrays.keys()]
    infer = functools.partial(compiled, feed, share_inputs=True, share_outputs=True)
    return lambda: [torch.from_numpy(y) for y in infer().to_tuple()], ()


class Peer(NamedTuple):
    name: str
    call: str
    prepare: Callable[[nn.Module, Sequence[Any]], Prepared | None]  # None if it does not apply
    package: str | None = None  # if it is not PyTorch

    @property
    def revision(self) -> Revision:
        if self.package:
            return Revision(self.package, importlib.metadata.version(self.package))
        commit = torch.version.git_version
        return Revision("pytorch", str(torch.__version__), commit if commit and len(commit) == 40 else None)


PEERS = {
    "eager": Peer("PyTorch eager", "model", _eager),
    "channels_last": Peer("channels_last", "model.to(memory_format=torch.channels_last)", _channels_last),
    "compile": Peer("torch.compile", "torch.compile(model)", _compile),
    "onnxruntime": Peer("ONNX Runtime", "onnxruntime.InferenceSession.run", _onnxruntime, "onnxruntime"),
    "openvino": Peer("OpenVINO", "openvino.CompiledModel", _openvino, "openvino"),
}


def choose(names: str, device: torch.device, mode: Mode = INFERENCE) -> list[Peer]:
    """The peers in a comma-separated list, or none for 'none'."""
    chosen = []
    for name in dict.fromkeys(filter(None, names.lower().replace(" ", "").split(","))):
        if name == "none":
            continue
        if name not in PEERS:
            raise InputError(f"--peers has {name!r}, but must be 'none' or a list of {', '.join(PEERS)}")
        if package := PEERS[name].package:
            if device.type != "cpu":
                raise InputError(f"--peers has {name}, which is timed only with --device cpu")
            if mode != INFERENCE:
                raise InputError(f"--peers has {name}, which is timed only in a forward pass in float32")
            _require_installed(package)
        chosen.append(PEERS[name])
    return chosen


def _require_installed(package: str) -> None:
    try:
        for needed in (package, "onnx"):
            importlib.metadata.version(needed)
    except importlib.metadata.PackageNotFoundError:
        raise InputError(f"--peers has {package}, which needs `pip install {package} onnxscript`") from None
    # Both runtimes report their use over the network when they are imported, unless told otherwise.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    sys.modules.setdefault("openvino_telemetry", None)  # type: ignore[arg-type]
