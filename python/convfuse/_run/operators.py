"""Our operators in PyTorch's dispatcher, through which its compiler and its dispatch modes see a site.

`convfuse::fused` is one launch. `convfuse::convolution` takes PyTorch's arguments and decomposes into it, or into
PyTorch's own convolution; Dynamo can record that call without tracing any of the decision.
"""

from __future__ import annotations

import contextlib
import functools
import json
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from convfuse import _internals
from convfuse._autograd import gradients
from convfuse._launch import dtypes, launch, lowering, packing
from convfuse._run import site as sites
from convfuse._settings import Settings
from convfuse._vocabulary.convolution import Convolution, parse
from convfuse._vocabulary.steps import Slot, Step

_AS_USUAL = contextlib.nullcontext()

_library = torch.library.Library("convfuse", "DEF")
_library.define("fused(Tensor input, Tensor weight, Tensor? bias, Tensor[] operands, str site, bool last) -> Tensor")
_library.define(
    "convolution(Tensor input, Tensor weight, Tensor? bias, int rank, bool transposed, SymInt[] stride, "
    "SymInt[] padding, str? named_padding, SymInt[] dilation, SymInt[] output_padding, SymInt groups, "
    "bool[] settings) -> Tensor"
)


def _decode_argument(value: Any) -> Any:
    if isinstance(value, dict):
        return Slot(value["slot"])
    return tuple(map(_decode_argument, value)) if isinstance(value, list) else value


@functools.lru_cache(maxsize=1024)
def decode(text: str) -> sites.Site:
    convolution, chain, settings, *_ = _decode_argument(json.loads(text))
    return sites.Site(Convolution(*convolution), tuple(Step(*step) for step in chain), Settings(*settings))


@functools.lru_cache(maxsize=1024)
def _autocast_of(text: str) -> torch.dtype | None:
    return dtypes.named(json.loads(text)[3])


def _as_written(input: Tensor, site: str) -> contextlib.AbstractContextManager[None]:
    """Autocast as it was where the operator was written. Compiled code runs without it, or under another."""
    return dtypes.autocast_as(input.device.type, _autocast_of(site))


def _fused(input: Tensor, weight: Tensor, bias: Tensor | None, operands: list[Tensor], site: str, last: bool) -> Any:
    runner = decode(site)
    # Inductor replays its CUDA graphs without us, and nobody would capture them again after a change to the weights.
    captured = runner.settings.frozen and input.is_cuda and torch.cuda.is_current_stream_capturing()
    with packing.anew() if captured else _AS_USUAL, _as_written(input, site):
        result = runner.run((input, weight, bias, *operands), False)
    return _as_promised(runner, result, last)


def _as_promised(runner: sites.Site, result: Tensor, last: bool) -> Tensor:
    """The compiler may pass other strides than it traced with, and counts on the layout that it was promised."""
    if not last:
        return result.contiguous()
    strides = launch.result_strides(runner.convolution, lowering.Epilogue(result.shape, last))
    return gradients.with_strides(result, strides)


def _fake(input: Tensor, weight: Tensor, bias: Tensor | None, operands: list[Tensor], site: str, last: bool) -> Tensor:
    runner = decode(site)
    with _as_written(input, site):
        epilogue = lowering.lower(runner.convolution, runner.steps, (input, weight, bias, *operands))
    strides = launch.result_strides(runner.convolution, lowering.Epilogue(epilogue.shape, last))
    return input.new_empty_strided(epilogue.shape, strides, dtype=epilogue.dtype)


def _tracked(input: Tensor, weight: Tensor, bias: Tensor | None, operands: list[Tensor], site: str, last: bool) -> Any:
    def untracked(values: Sequence[Any]) -> Any:
        with _internals.below_autograd():
            return torch.ops.convfuse.fused.default(*values[:3], list(values[3:]), site, last)

    values = (input, weight, bias, *operands)
    if torch.is_grad_enabled() and any(value is not None and value.requires_grad for value in values):
        runner = decode(site)
        with _as_written(input, site):
            result = gradients.track_operator(runner, untracked, dtypes.as_autocast_holds(runner.steps, values))
        return _as_promised(runner, result, last)
    return untracked(values)


def bind(*args: Any) -> tuple[tuple[Any, ...], tuple[Any, ...], Settings]:
    """Sorts the arguments of `convfuse::convolution` into its tensors, the arguments of `parse`, and the settings."""
    rank, transposed, stride, padding, named_padding, *others, settings = args[3:]
    return args[:3], (rank, transposed, stride, named_padding or padding, *others), Settings(*settings)


def _convolution(*args: Any) -> Any:
    tensors, parameters, settings = bind(*args)
    return sites.shared_site(parse(*parameters), (), settings).observed(tensors)


def convolution(tensors: Sequence[Any], parameters: Sequence[Any], settings: Settings) -> Any:
    """The inverse of `bind`, for Dynamo to trace."""
    rank, transposed, stride, padding, dilation, output_padding, groups = parameters
    named = padding if isinstance(padding, str) else None
    stride, padding, dilation, output_padding = [
        list(value) if isinstance(value, (tuple, list)) else [value]
        for value in (stride, 0 if named else padding, dilation, output_padding)
    ]
    geometry = (stride, padding, named, dilation, output_padding, groups)
    return torch.ops.convfuse.convolution.default(*tensors, rank, transposed, *geometry, list(settings))


_library.impl("convolution", _convolution, "CompositeImplicitAutograd")
_library.impl("fused", _fused, "CompositeExplicitAutograd")
torch.library.register_fake("convfuse::fused", _fake, lib=_library)
_library.impl("fused", _tracked, "Autograd")
