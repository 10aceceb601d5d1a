"""Layers of small integers in any type and layout, through the C++ API. Only their last rounding is not exact."""

import dataclasses
from collections.abc import Callable

import convfuse._cuda  # noqa: F401  (finds NVRTC)
import gpusim
import torch
import torch.nn.functional as F
from convfuse import _native
from cuda_plans import gpu, options

STEPS = {
    "scale": (_native.Op.multiply, torch.mul),
    "sample_shift": (_native.Op.add, torch.add),
    "residual": (_native.Op.add, torch.add),
    "mask": (_native.Op.multiply, torch.mul),
    "relu": (_native.Op.relu, torch.relu),
    "norm": (_native.Op.normalize, F.instance_norm),
}


def integers(shape, dtype, channels_last=False):
    values = torch.randint(-3, 4, shape).to(dtype)
    return values.movedim(1, -1).contiguous().movedim(-1, 1) if channels_last else values


def shifted(tensor):
    """The same values and strides, one element past an aligned address."""
    return tensor.new_empty(tensor.numel() + 1).as_strided(tensor.shape, tensor.stride(), 1).copy_(tensor)


def type_of(dtype):
    return getattr(_native.Type, str(dtype).removeprefix("torch."))


@dataclasses.dataclass
class ExactLayer:
    x: tuple[int, ...]
    out_channels: int
    kernel: tuple[int, ...]
    geometry: dict = dataclasses.field(default_factory=dict)  # stride, padding and so on, a list for each
    groups: int = 1
    transposed: bool = False
    channels_last: bool = False
    dtype: torch.dtype = torch.bfloat16
    autocast: bool = False  # the input and the weight are fp32
    then: tuple[str, ...] = ()  # of STEPS, and last perhaps "sum"
    change_input: Callable = lambda x: x

    def __post_init__(self):
        given = torch.float32 if self.autocast else self.dtype
        outer, inner = (self.x[1], self.out_channels)[:: 1 if self.transposed else -1]
        self.input = self.change_input(integers(self.x, given, self.channels_last))
        self.weight = integers((outer, inner // self.groups, *self.kernel), given, self.channels_last)
        convolve = getattr(F, f"conv{'_transpose' * self.transposed}{len(self.kernel)}d")
        self.expected = convolve(self.input.double(), self.weight.double(), groups=self.groups, **self.geometry)
        self.steps, self.operands = [], []
        for name in self.then:
            self._add_step(name)

    def _add_step(self, name):
        if name == "sum":
            self.expected = self.expected.flatten(2).sum(2)
            return
        shape, ones = self.expected.shape, [1] * len(self.kernel)
        sizes = {
            "scale": (1, shape[1], *ones),
            "sample_shift": (*shape[:2], *ones),
            "residual": shape,
            "mask": (shape[0], 1, *shape[2:]),
        }
        operands = [integers(sizes[name], self.dtype, self.channels_last).expand(shape)] if name in sizes else []
        op, function = STEPS[name]
        self.expected = function(self.expected, *operands)
        strides = operands[0].stride() if operands else []
        groups, epsilon = (shape[1], 1e-5) if name == "norm" else (1, 0)
        self.steps.append(_native.Step(op, strides, groups, epsilon, type_of(self.dtype)))
        self.operands.append(operands[0] if operands else None)

    @property
    def problem(self):
        return _native.Problem(
            self.input.shape,
            self.weight.shape,
            self.transposed,
            **self.geometry,
            groups=self.groups,
            epilogue=self.steps,
            reduction=_native.Reduction(False, False) if "sum" in self.then else None,
            input_strides=self.input.stride(),
            weight_strides=self.weight.stride(),
            output_layout=_native.Layout.channels_last if self.channels_last else _native.Layout.channels_first,
            input_type=type_of(self.input.dtype),
            weight_type=type_of(self.weight.dtype),
            output_type=type_of(self.dtype),
            factor_type=type_of(self.dtype),
        )

    def drafts(self, arch, multiprocessors):
        """The candidates that apply, cheapest first."""
        with gpu(arch, multiprocessors):
            found = _native.cuda.drafts(self.problem, _native.cuda.Gpu(0), options())
        return sorted(found, key=lambda draft: draft.seconds)

    def check(self, name, arch, multiprocessors, seed=0):
        """Runs one candidate in the simulator, and returns its launches."""
        last = self.channels_last and "sum" not in self.then
        output = integers(self.expected.shape, self.dtype, last)
        inputs = [self.input, self.weight, *(each for each in self.operands if each is not None)]
        with gpu(arch, multiprocessors):
            plan = _native.Plan(self.problem, options(algorithm=name))
            workspace = torch.empty(plan.workspace_bytes, dtype=torch.uint8)
            operands = [0.0 if each is None else each.data_ptr() for each in self.operands]
            with gpusim.session(inputs, [output, workspace], seed=seed) as session:
                addresses = (self.input.data_ptr(), self.weight.data_ptr(), 0)
                plan.run(*addresses, operands, output.data_ptr(), workspace.data_ptr(), 0, 0)
        assert session.written(output).all()
        bound = max(torch.finfo(self.dtype).eps, 1e-5) if "norm" in self.then else 0
        torch.testing.assert_close(output, self.expected.to(self.dtype), rtol=bound, atol=bound, equal_nan=True)
        return session.launches
