"""The shape of the value at each step of a case. A step that does not suit its value raises ValueError."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence

from convfuse._bench.cases import Case
from convfuse._bench.steps import POOLS, REDUCTIONS, Step
from convfuse._vocabulary.convolution import Convolution, Sizes


def before(case: Case) -> list[Sizes]:
    """What each of the steps `before` gets, and then what the convolution does."""
    return _along(case.before, case.x, case.rank, "before")


def after(case: Case) -> list[Sizes]:
    """What each of the steps `then` gets, and then the result. It does not validate the convolution."""
    padding = (0,) * case.rank if case.padding == "valid" else case.padding
    stride = tuple(max(step, 1) for step in case.stride)
    convolution = Convolution(case.transposed, stride, padding, case.dilation, case.output_padding, 1)
    shape = convolution.output_shape(before(case)[-1], (case.out_channels, case.out_channels, *case.kernel))
    return _along(case.then, shape, case.rank, "then")


def convolution_of(case: Case) -> Case:
    """The case's convolution alone."""
    return dataclasses.replace(case, x=before(case)[-1], before=(), then=())


def of_operand(step: Step, shape: Sizes, rank: int) -> Sizes | None:
    """Of the other input that the step reads, if it reads one."""
    return {
        "residual": shape,
        "scale": (*shape[:2], *(1,) * rank),
        "cat": (shape[0], step.channels, *shape[2:]),
    }.get(step.op)


def _along(steps: Sequence[Step], shape: Sizes, rank: int, key: str) -> list[Sizes]:
    found = [shape]
    for index, step in enumerate(steps):
        try:
            found.append(_result(step, found[-1], rank))
        except ValueError as error:
            raise ValueError(f"{key}[{index}].{error}") from None
    return found


def _require(condition: bool, key: str, value: object, rule: str) -> None:
    if not condition:
        raise ValueError(f"{key} is {list(value) if isinstance(value, tuple) else value}, but must {rule}")


def _result(step: Step, shape: Sizes, rank: int) -> Sizes:
    batch, channels, sizes = shape[: -rank - 1], shape[-rank - 1], shape[-rank:]
    if step.op in REDUCTIONS:
        return tuple(1 if axis in step.dim else size for axis, size in enumerate(shape)) if step.dim else batch
    if step.op == "narrow":
        (axis,) = step.dim
        _require(step.start + step.length <= shape[axis], "length", step.length, f"end within {shape[axis]} values")
        return (*shape[:axis], step.length, *shape[axis + 1 :])
    if step.op == "group_norm":
        rule = f"divide out_channels or whatever channels the step gets, here {channels}"
        _require(channels % step.groups == 0, "groups", step.groups, rule)
    elif step.op in ("glu", "gate"):
        _require(channels % 2 == 0, "op", step.op, f"get an even number of channels, not {channels}")
        channels //= 2
    elif step.op == "cat":
        channels += step.channels
    elif step.op in ("pixel_shuffle", "interpolate"):
        sizes = tuple(size * step.factor for size in sizes)
        if step.op == "pixel_shuffle":
            _require(rank == 2, "op", step.op, "get a 2D image")
            _require(channels % step.factor**2 == 0, "factor", step.factor, f"divide the channels ({channels}) twice")
            channels //= step.factor**2
    elif step.op == "pad":
        sizes = _padded(step, sizes)
    elif step.op in POOLS:
        sizes = tuple(_pooled(step, axis, size) for axis, size in enumerate(sizes))
    return (*batch, channels, *sizes)


def _padded(step: Step, sizes: Sizes) -> Sizes:
    margins = [step.pad[2 * axis : 2 * axis + 2] for axis in reversed(range(len(sizes)))]
    if step.mode in ("reflect", "circular"):
        fits = all(max(pair) <= size - (step.mode == "reflect") for pair, size in zip(margins, sizes, strict=True))
        _require(fits, "pad", step.pad, f"stay within the image, {list(sizes)}, for the mode {step.mode}")
    return tuple(size + sum(pair) for pair, size in zip(margins, sizes, strict=True))


def _pooled(step: Step, axis: int, size: int) -> int:
    window, stride, padding = step.kernel[axis], step.stride[axis], step.padding[axis]
    _require(2 * padding <= window, "padding", step.padding, "be at most half of the kernel")
    room = size + 2 * padding - step.dilation[axis] * (window - 1) - 1
    _require(room >= 0, "kernel", step.kernel, f"fit in the padded value, which has {size} along axis {axis + 2}")
    count = (room + (stride - 1) * step.ceil_mode) // stride + 1
    return count - ((count - 1) * stride >= size + padding)  # no window starts in the far padding
