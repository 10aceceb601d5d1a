"""Our operators in PyTorch's dispatcher, through which its compiler and its dispatch modes see a site.

`convfuse::fused` is one launch. `convfuse::convolution` takes PyTorch's arguments and decomposes into it, or into
PyTorch's own convolution; Dynamo can record that call without tracing any of the decision.
"""

from __future__ import annotations

import functools
import json
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from convfuse._run import gradients, launch, lowering
from convfuse._run import site as sites
from convfuse._run.convolution import Convolution, parse
from convfuse._run.steps import Slot, Step
from convfuse._settings import Settings
from convfuse._version import __version__

_library = torch.library.Library("convfuse", "DEF")
_library.define("fused(Tensor input, Tensor weight, Tensor? bias, Tensor[] operands, str site, bool last) -> Tensor")
_library.define(
    "convolution(Tensor input, Tensor weight, Tensor? bias, int rank, bool transposed, SymInt[] stride, "
    "SymInt[] padding, str? named_padding, SymInt[] dilation, SymInt[] output_padding, SymInt groups, "
    "bool[] settings) -> Tensor"
)


def encode(convolution: Convolution, chain: Sequence[Step], settings: Settings) -> str:
    """A site as text, which is part of the compiler's cache keys. The version keeps other releases' entries apart."""
    return json.dumps([convolution, chain, settings, __version__], default=_encode_argument, separators=(",", ":"))


def _encode_argument(value: Any) -> Any:
    if isinstance(value, Slot):
        return {"slot": value.index}
    return int(value) if hasattr(value, "__index__") else float(value)


def _decode_argument(value: Any) -> Any:
    if isinstance(value, dict):
        return Slot(value["slot"])
    return tuple(map(_decode_argument, value)) if isinstance(value, list) else value


@functools.lru_cache(maxsize=1024)
def decode(text: str) -> sites.Site:
    convolution, chain, settings, _ = _decode_argument(json.loads(text))
    return sites.Site(Convolution(*convolution), tuple(Step(*step) for step in chain), Settings(*settings))


def arguments(
    site: sites.Site, epilogue: lowering.Epilogue, values: Sequence[Any], stand_ins: Sequence[Any]
) -> tuple[Any, ...]:
    """Those of `convfuse::fused`, with each tensor among `values` replaced by its entry in `stand_ins`."""
    operands: list[Any] = []

    def place(arg: Any) -> Any:
        if not isinstance(arg, Slot):
            return arg
        if not isinstance(values[arg.index], Tensor):
            return values[arg.index]
        operands.append(stand_ins[arg.index])
        return Slot(len(operands) + 2)

    chain = [Step(step.op, tuple(map(place, step.args))) for step in epilogue.fused]
    return *stand_ins[:3], operands, encode(site.convolution, chain, site.settings), epilogue.channels_last


def call(site: sites.Site, epilogue: lowering.Epilogue, values: Sequence[Any]) -> Any:
    if torch.is_grad_enabled() and any(isinstance(value, Tensor) and value.requires_grad for value in values):
        values = gradients.protected(site, values)
    return torch.ops.convfuse.fused(*arguments(site, epilogue, values, values))


def _fused(input: Tensor, weight: Tensor, bias: Tensor | None, operands: list[Tensor], site: str, last: bool) -> Any:
    runner = decode(site)
    result = runner.run((input, weight, bias, *operands), False)
    # The compiler may pass other strides than it traced with, and counts on the layout that it was promised.
    if not last:
        return result.contiguous()
    strides = launch.result_strides(runner.convolution, lowering.Epilogue(result.shape, last))
    return result if result.stride() == strides else result.new_empty_strided(result.shape, strides).copy_(result)


def _fake(input: Tensor, weight: Tensor, bias: Tensor | None, operands: list[Tensor], site: str, last: bool) -> Tensor:
    runner = decode(site)
    shape = lowering.lower(runner.convolution, runner.steps, (input, weight, bias, *operands)).shape
    return input.new_empty_strided(shape, launch.result_strides(runner.convolution, lowering.Epilogue(shape, last)))


def _save(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    values = (*inputs[:3], *inputs[3])
    ctx.needed = [value is not None and value.requires_grad for value in values]
    gradients.save(ctx, decode(inputs[4]), values, output)


def _backward(ctx: Any, gradient: Tensor) -> tuple[Any, ...]:
    found = gradients.backward(ctx, ctx.needed, gradient)
    return *found[:3], found[3:], None, None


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
_library._register_fake("fused", _fake)
torch.library.register_autograd("convfuse::fused", _backward, setup_context=_save, lib=_library)
