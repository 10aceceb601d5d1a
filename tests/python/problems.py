"""A Hypothesis strategy for small convolutions of every kind, with layouts and epilogues."""

import dataclasses
import math

import convfuse
import hypothesis
import hypothesis.strategies as st
import torch
import torch.nn.functional as F
from models import Net

STEPS = {
    "add": lambda y, operand: y + operand,
    "mul": lambda y, operand: y * operand,
    "max": torch.max,
    "group_norm": lambda y, groups: F.group_norm(y, groups, eps=0.1),
    "mean": torch.mean,
    **{name: getattr(F, name) for name in ("relu", "gelu", "silu", "tanh", "mish", "elu", "leaky_relu")},
}


@dataclasses.dataclass(repr=False)
class Problem:
    name: str
    tensors: list  # the input, the weight, and the bias if there is one
    options: dict
    epilogue: list

    def __repr__(self):
        def brief(value):
            return (tuple(value.shape), value.stride()) if isinstance(value, torch.Tensor) else value

        return f"{self.name} {[*map(brief, self.tensors)]} {self.options} {[[*map(brief, s)] for s in self.epilogue]}"

    @property
    def leaves(self):
        return self.tensors + [arg for step in self.epilogue for arg in step if isinstance(arg, torch.Tensor)]

    def ours(self):
        epilogue = [(*step, None, None, 0.1) if step[0] == "group_norm" else step for step in self.epilogue]
        return getattr(convfuse.functional, self.name)(*self.tensors, **self.options, epilogue=epilogue, strict=True)

    def reference(self):
        def exact(value):
            return value.double().contiguous() if isinstance(value, torch.Tensor) else value

        y = getattr(F, self.name)(*map(exact, self.tensors), **self.options)
        for name, *args in self.epilogue:
            y = STEPS[name](y, *map(exact, args))
        return y

    def as_module(self):
        def forward(m, x):
            y = getattr(F, m.name)(x, m.weight, *m.others, **m.options)
            for name, *args in m.epilogue:
                y = STEPS[name](y, *args)
            return y

        fields = {"name": self.name, "options": self.options, "epilogue": self.epilogue, "others": self.tensors[2:]}
        return Net(forward, weight=torch.nn.Parameter(self.tensors[1]), **fields)


def _tensor(draw, shape, scale=1.0):
    layout = draw(st.sampled_from(["dense", "dense", "channels_last", "sliced"]))
    if layout == "sliced":
        return (torch.randn(*shape[:-1], 2 * shape[-1] + 1) * scale)[..., 1::2]
    values = torch.randn(shape) * scale
    return values.movedim(1, -1).contiguous().movedim(-1, 1) if layout == "channels_last" else values


@st.composite
def problems(draw, largest=(70, 22, 8), channels=(1, 2, 3, 8, 17)):
    torch.manual_seed(draw(st.integers(0, 3)))
    rank, transposed = draw(st.sampled_from([2, 1, 3, 2])), draw(st.booleans())

    def per_axis(values):
        return tuple(draw(st.sampled_from(values)) for _ in range(rank))

    groups = draw(st.sampled_from([1, 1, 1, 2, 5]))
    inputs, outputs = (draw(st.sampled_from(channels if groups == 1 else channels[:3])) for _ in range(2))
    kernel, sizes = per_axis([3, 1, 2, 3, 4, 5][: 7 - rank]), per_axis(range(largest[rank - 1], 0, -1))
    options = {"stride": per_axis([1, 1, 2, 3]), "padding": per_axis([1, 0, 2]), "dilation": per_axis([1, 1, 2])}
    if transposed:
        limits = map(max, options["stride"], options["dilation"])
        options["output_padding"] = tuple(draw(st.integers(0, limit - 1)) for limit in limits)
    elif draw(st.integers(0, 5)) == 5:
        options.update(stride=(1,) * rank, padding="same")
    batch = draw(st.sampled_from([(2,), (1,), (3,), (2,), ()]))
    first, second = (inputs, outputs) if transposed else (outputs, inputs)
    tensors = [_tensor(draw, (*batch, inputs * groups, *sizes))]
    tensors.append(_tensor(draw, (first * groups, second, *kernel), (inputs * math.prod(kernel)) ** -0.5))
    tensors += [torch.randn(outputs * groups)] * draw(st.booleans())
    problem = Problem(f"conv{'_transpose' * transposed}{rank}d", tensors, options | {"groups": groups}, [])
    try:
        shape = problem.reference().shape
    except RuntimeError:
        hypothesis.reject()
    hypothesis.assume(shape.numel() > 0)
    for name in draw(st.lists(st.sampled_from([name for name in STEPS if name != "mean"]), max_size=3)):
        if name in ("add", "mul", "max"):
            problem.epilogue.append((name, _tensor(draw, [size if draw(st.booleans()) else 1 for size in shape])))
        elif name != "group_norm":
            problem.epilogue.append((name,))
        elif batch and math.prod(shape[2:]) > 1:
            problem.epilogue.append((name, draw(st.sampled_from([1, groups, shape[1]]))))
    if draw(st.integers(0, 4)) == 4:
        problem.epilogue.append(("mean", tuple(range(-rank - draw(st.integers(0, 1)), 0))))
    return problem
