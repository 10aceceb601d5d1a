"""Exports a model to ONNX, for the peers that are not PyTorch."""

from __future__ import annotations

import contextlib
import importlib.util
import io
import logging
import warnings
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from convfuse._bench.accuracy import tensors


class _OfTensors(nn.Module):
    """Takes only the model's tensor arguments, and returns a tuple of tensors."""

    def __init__(self, model: nn.Module, inputs: Sequence[Any]) -> None:
        super().__init__()
        self.model, self.inputs = model, inputs
        self.training = any(module.training for module in model.modules())

    def forward(self, *given: Tensor) -> tuple[Tensor, ...]:
        rest = iter(given)
        return tuple(tensors(self.model(*[next(rest) if isinstance(x, Tensor) else x for x in self.inputs])))


def export(model: nn.Module, inputs: Sequence[Any]) -> tuple[bytes, dict[str, Any]]:
    """The graph, and the model's tensor arguments as arrays under their names in it.

    The exporter that traces takes about a second for a network, so the one that compiles only gets what it refuses.
    """
    given = {f"argument_{index}": x for index, x in enumerate(inputs) if isinstance(x, Tensor)}
    arguments, names = (_OfTensors(model, inputs), tuple(given.values())), list(given)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(), contextlib.redirect_stdout(io.StringIO()):
        warnings.simplefilter("ignore")
        try:
            graph = _traced(*arguments, names)
        except Exception:
            if not importlib.util.find_spec("onnxscript"):
                raise
            program = torch.onnx.export(*arguments, input_names=names, dynamo=True, verbose=False)
            assert program is not None
            graph = program.model_proto.SerializeToString()
    return graph, {name: x.contiguous().numpy() for name, x in given.items()}


def _traced(model: nn.Module, inputs: tuple[Tensor, ...], names: list[str]) -> bytes:
    file: Any = io.BytesIO()
    mode = torch.onnx.TrainingMode.PRESERVE if model.training else torch.onnx.TrainingMode.EVAL
    torch.onnx.export(model, inputs, file, input_names=names, dynamo=False, opset_version=18, training=mode)
    return bytes(file.getvalue())
