"""Runs a Problem of any types and layouts in the simulator, on small integers, beside its result in float64."""

import dataclasses
import math
from collections.abc import Sequence

import convfuse._cuda  # noqa: F401  (finds NVRTC)
import torch
import torch.nn.functional as F
from convfuse import _native
from cuda_plans import gpu, options
from gpusim import library

DTYPES = {"f": torch.float32, "b": torch.bfloat16, "h": torch.float16}


def type_of(tensor):
    return getattr(_native.Type, str(tensor.dtype).removeprefix("torch."))


def laid_out(shape, layout, dtype):
    """Channels "first" or "last", or "spaced" with a gap after each value; "odd" also moves it off its alignment."""
    odd, gap = "odd" in layout, 1 + ("spaced" in layout)
    flat = torch.zeros(gap * math.prod(shape) + odd, dtype=dtype)[odd::gap]
    return flat.view(shape[0], *shape[2:], shape[1]).movedim(-1, 1) if "last" in layout else flat.view(shape)


@dataclasses.dataclass
class Layer:
    """`then` has the words bias, scale (by sample and channel), residual, mask (no channels), relu, norm and mean."""

    x: Sequence[int]
    out_channels: int
    kernel: Sequence[int]
    types: str = "ffff"  # of the input, the weight, the operands and the output
    layouts: Sequence[str] = ("first", "first")  # of the input and weight, and of the output and a residual
    then: str = ""
    transposed: bool = False
    groups: int = 1
    lists: dict = dataclasses.field(default_factory=dict)  # the stride and so on

    def __post_init__(self):
        self._generator = torch.Generator().manual_seed(0)
        pair = (self.x[1], self.out_channels) if self.transposed else (self.out_channels, self.x[1])
        self.input = self._integers(self.x, self.layouts[0], 0)
        self.weight = self._integers([pair[0], pair[1] // self.groups, *self.kernel], self.layouts[0], 1)
        self.shape = self._convolved().shape
        ones = [1] * len(self.kernel)
        shapes = {"bias": [1, self.shape[1], *ones], "scale": [*self.shape[:2], *ones], "residual": self.shape}
        shapes["mask"] = [self.shape[0], 1, *self.shape[2:]]
        self.words = self.then.split()
        self.operands = {
            word: self._integers(shapes[word], self.layouts[1], 2) for word in self.words if word in shapes
        }

    def _integers(self, shape, layout, role):
        values = torch.randint(-3, 4, tuple(shape), generator=self._generator)
        return laid_out(shape, layout, DTYPES[self.types[role]]).copy_(values)

    def _convolved(self):
        function = getattr(F, f"conv{'_transpose' * self.transposed}{len(self.kernel)}d")
        return function(self.input.double(), self.weight.double(), groups=self.groups, **self.lists)

    def exact(self):
        y = self._convolved()
        for word in self.words:
            if word in self.operands:
                y = (torch.mul if word in ("scale", "mask") else torch.add)(y, self.operands[word].double())
            else:
                y = {"relu": F.relu, "norm": lambda y: F.group_norm(y, 1), "mean": lambda y: y.flatten(2).mean(2)}[
                    word
                ](y)
        return y

    def _step(self, word):
        if word not in self.operands:
            return _native.Step(_native.Op.normalize, epsilon=1e-5) if word == "norm" else _native.Step(_native.Op.relu)
        operand, op = self.operands[word], _native.Op.multiply if word in ("scale", "mask") else _native.Op.add
        strides = [stride * (size > 1) for size, stride in zip(operand.shape, operand.stride(), strict=True)]
        return _native.Step(op, strides, type=type_of(operand))

    def problem(self):
        return _native.Problem(
            self.x,
            self.weight.shape,
            self.transposed,
            groups=self.groups,
            epilogue=[self._step(word) for word in self.words if word != "mean"],
            reduction=_native.Reduction(True, False) if "mean" in self.words else None,
            input_strides=self.input.stride(),
            weight_strides=self.weight.stride(),
            output_layout=_native.Layout.channels_last if "last" in self.layouts[1] else _native.Layout.channels_first,
            input_type=type_of(self.input),
            weight_type=type_of(self.weight),
            output_type=type_of(torch.empty(0, dtype=DTYPES[self.types[3]])),
            **self.lists,
        )

    def drafts(self, multiprocessors=1, **settings):
        """The candidates that apply, cheapest first."""
        with gpu("sm_80", multiprocessors):
            found = _native.cuda.drafts(self.problem(), _native.cuda.Gpu(0), options(**settings))
        return sorted(found, key=lambda draft: draft.seconds)

    def run(self, algorithm, multiprocessors=1):
        """The output, and the name of the candidate that made it."""
        with gpu("sm_80", multiprocessors), library.session([self.input, self.weight, *self.operands.values()]) as lent:
            plan = _native.Plan(self.problem(), options(algorithm=algorithm))
            lent.algorithm = plan.algorithm
            output = laid_out(plan.output_shape, self.layouts[1], DTYPES[self.types[3]])
            workspace = torch.empty(plan.workspace_bytes, dtype=torch.uint8)
            lent.lend("the output", output, writable=True)
            lent.lend("the workspace", workspace, writable=True)
            addresses = {word: operand.data_ptr() for word, operand in self.operands.items()}
            operands = [addresses.get(word, 0.0) for word in self.words if word != "mean"]
            plan.run(
                self.input.data_ptr(),
                self.weight.data_ptr(),
                0,
                operands,
                output.data_ptr(),
                workspace.data_ptr(),
                0,
                0,
            )
        assert lent.written(output).all()
        return output, plan.algorithm

    def check(self, algorithm, multiprocessors=1):
        """The result must be the exact one, rounded once. A norm or a mean may be off by fp32's error before that."""
        output, name = self.run(algorithm, multiprocessors)
        exact = self.exact()
        slack = 1e-5 * (1 + exact.abs()) if {"norm", "mean"} & {*self.words} else 0
        lowest, highest = ((exact + sign * slack).to(output.dtype) for sign in (-1, 1))
        assert ((lowest <= output) & (output <= highest) | (output.isnan() & exact.isnan())).all(), name
        return name
