"""The steps of a prologue or an epilogue: a site's operations, and those that only a region fuses."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import torch
import torch.nn.functional as F

from convfuse._vocabulary.operations import OPERATIONS
from convfuse._vocabulary.schema import (
    AXES,
    CONSTANT,
    INTEGER,
    OPTIONAL_TENSOR,
    Accepts,
    Operation,
    Parameter,
    one_of,
)
from convfuse._vocabulary.steps import Slot, Step

SIZES = Accepts("an integer or a list of them", axes=True)
FACTORS = Accepts("a number, a list of them or None", constant=True, none=True)
PARTS = Accepts("a tensor or a list of tensors, with at most one ... for the value")
_OPTIONAL_CONSTANT = Accepts("a number or None", constant=True, none=True)
_FLAG = one_of(True, False)


@dataclasses.dataclass(frozen=True)
class Branch:
    """An operand that these steps compute from the value."""

    steps: tuple[Step, ...]


def _needed(name: str, accepts: Accepts) -> Parameter:
    return Parameter(name, accepts, required=True)


def _entry(name: str, *parameters: Parameter, meaning: Callable[..., Any] | None = None) -> Operation:
    return Operation(name, meaning or getattr(F, name, None) or getattr(torch, name), parameters=parameters)


def _join(y: Any, parts: Sequence[Any], dim: int) -> Any:
    return torch.cat([y if part is None else part for part in parts], dim)


def _batch_norm(
    y: Any, mean: Any, var: Any, weight: Any, bias: Any, eps: float, training: bool, momentum: float
) -> Any:
    return F.batch_norm(y, mean, var, weight, bias, training, momentum, eps)


_WINDOW = (_needed("kernel_size", SIZES), Parameter("stride", AXES), Parameter("padding", SIZES, 0))
_CEIL_MODE = Parameter("ceil_mode", _FLAG, False)
_AVERAGING = (_CEIL_MODE, Parameter("count_include_pad", _FLAG, True))
_AFFINE = OPERATIONS["batch_norm"].parameters[2:]
_DIM, _KEEPDIM = _needed("dim", INTEGER), Parameter("keepdim", _FLAG, False)

_FOR_REGIONS = (
    *(_entry(f"max_pool{rank}d", *_WINDOW, Parameter("dilation", SIZES, 1), _CEIL_MODE) for rank in (1, 2, 3)),
    *(_entry(f"avg_pool{rank}d", *_WINDOW, *_AVERAGING) for rank in (1, 2, 3)),
    *(
        _entry(f"{name}{rank}d", _needed("output_size", SIZES))
        for name in ("adaptive_avg_pool", "adaptive_max_pool")
        for rank in (1, 2, 3)
    ),
    *(_entry(name, _DIM) for name in ("softmax", "log_softmax")),
    *(_entry(name, _needed("dim", SIZES), _KEEPDIM) for name in ("amin", "amax", "logsumexp")),
    _entry("layer_norm", _needed("normalized_shape", SIZES), *_AFFINE),
    _entry("rms_norm", _needed("normalized_shape", SIZES), _AFFINE[0], Parameter("eps", _OPTIONAL_CONSTANT)),
    _entry("normalize", Parameter("p", CONSTANT, 2), Parameter("dim", INTEGER, 1), Parameter("eps", CONSTANT, 1e-12)),
    _entry("permute", _needed("dims", SIZES)),
    _entry("glu", Parameter("dim", INTEGER, -1)),
    _entry("narrow", _DIM, _needed("start", INTEGER), _needed("length", INTEGER)),
    _entry("pixel_shuffle", _needed("upscale_factor", INTEGER)),
    _entry("cat", _needed("tensors", PARTS), _DIM, meaning=_join),
    _entry(
        "interpolate",
        Parameter("size", AXES),
        Parameter("scale_factor", FACTORS),
        Parameter("mode", one_of("nearest", "nearest-exact", "linear", "bilinear", "bicubic", "trilinear"), "nearest"),
    ),
    _entry(
        "pad",
        _needed("pad", SIZES),
        Parameter("mode", one_of("constant", "reflect", "replicate", "circular"), "constant"),
        Parameter("value", _OPTIONAL_CONSTANT),
    ),
)

# In eval mode it is the site's operation, which has the first five of these.
BATCH_NORM = _entry(
    "batch_norm",
    *(_needed(name, OPTIONAL_TENSOR) for name in ("running_mean", "running_var")),
    *_AFFINE,
    Parameter("training", _FLAG, False),
    Parameter("momentum", CONSTANT, 0.1),
    meaning=_batch_norm,
)
TRAINING_NORM = "batch_norm in training"

_OF_SITES = {name: operation for name, operation in OPERATIONS.items() if operation.functional}
_ENTRIES = _OF_SITES | {operation.name: operation for operation in _FOR_REGIONS}
SIGNATURES = {name: operation.parameters for name, operation in (_ENTRIES | {"batch_norm": BATCH_NORM}).items()}
MEANINGS = {name: operation.meaning for name, operation in (_ENTRIES | {TRAINING_NORM: BATCH_NORM}).items()}


def suits_a_site(step: Step) -> bool:
    return step.op in _OF_SITES and not any(isinstance(arg, Branch) for arg in step.args)


def apply(steps: Iterable[Step], y: Any, values: Sequence[Any], meanings: dict[str, Any] = MEANINGS) -> Any:
    """Runs the steps in PyTorch. A step with two branches has the first in the value's place."""
    for step in steps:
        args = [_resolved(arg, y, values, meanings) for arg in step.args]
        both = len(args) == 2 and isinstance(step.args[0], Branch)
        y = meanings[step.op](*args) if both else meanings[step.op](y, *args)
    return y


def _resolved(arg: Any, y: Any, values: Sequence[Any], meanings: dict[str, Any]) -> Any:
    if isinstance(arg, Slot):
        return values[arg.index]
    if isinstance(arg, Branch):
        return apply(arg.steps, y, values, meanings)
    return tuple([_resolved(item, y, values, meanings) for item in arg]) if isinstance(arg, tuple) else arg
