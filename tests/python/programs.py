"""Draws forward passes from all that a region can hold, by running each statement as it is drawn."""

import copy
import dataclasses
import math
import random
import warnings

import torch
import torch.nn.functional as F
from models import Net
from torch import nn

# {a} is a recent value, {b} any that broadcasts against it, and {p} a parameter that does. {d} and {e} are axes of {a},
# {ds} several, and {k} a truth value. {r} is its number of spatial axes, {c} of channels, and {n} a small integer.
POINTWISE = """
{a} + {b}; {b} - {a}; {a} * {b}; {a} / ({b}.abs() + 1); {p} * {a}; {a} + {p}; {a} - {p}.exp(); 1 - {a}; {a} * t
{a} * ({p}.abs() + 0.5).reciprocal(); 2 / ({a}.square() + 1); torch.add({a}, {b}, alpha=2); torch.rsub({a}, 2); -{a}
torch.max({a}, {b}); {a}.minimum({p}); torch.min({a}, torch.tensor(0.5)); {a}.clamp(-1, 1); {a}.clamp(min={b})
{a}.clamp_max(t); {a}.relu(); F.relu6({a}); F.hardtanh({a}); F.gelu({a}); F.silu({a}); F.mish({a}); F.elu({a}, 0.5)
F.leaky_relu({a}, 0.2); F.celu({a}, 2.0); F.softsign({a}); F.logsigmoid({a}); F.softplus({a}); {a}.tanh(); {a}.sin()
torch.cos({a}); {a}.tanh().exp(); ({a}.abs() + 1).log(); ({a} * {a} + 1).sqrt(); ({a} ** 2 + 1).rsqrt(); {a} ** 1
{a}.tanh().pow(3); ({a}.abs() + 1) ** {b}.tanh(); 2 ** {a}.tanh(); torch.addcmul({a}, {b}, {p}); F.glu({a}, {d})
{a} * {a}.sigmoid(); F.prelu({a}, {w}); {a} / {a}.shape[{d}]; {a} + {b}.expand_as({a}); F.dropout({a}, 0.5, False)
{a}.add_({b}); {a}.mul_({p}); {a}.tanh_(); F.relu({a}, True); {a}.clamp_(-1, 1); {a}.sub_(1); {a}.add_({a})
"""
VIEWS = """
{a}.transpose({d}, {e}); {a}.movedim(1, -1); {a}.movedim(-1, 1); {a}.permute({order}); {a}.mT; {a}.squeeze({d})
{a}.squeeze(); {a}.unsqueeze({d}); {a}[..., None]; {a}[:, None]; {a}.flatten(2); {a}.flatten(1); {a}.flatten({d})
{a}.reshape({a}.shape[0], {a}.size(1), -1); {a}.view({a}.size(0), -1); {a}.reshape({b}.shape); {a}.view_as({a})
{a}.unflatten({d}, (2, -1)); {a}[..., 1:]; {a}[..., :-1]; {a}[:, ::2]; {a}[:, :, 1::2]; {a}[0]; {a}[:, -1]; {a}[:]
{a}.narrow({d}, 1, 1); {a}.chunk(2, 1)[1]; {a}.split({n}, {d})[-1]; {a}.unbind({d})[0]; {a}.contiguous(); {a}.clone()
{a}.detach(); {a}.float(); {a}.to({b}.device, {b}.dtype); {a}.contiguous(memory_format={f}); {a}.to(memory_format={f})
{a}.mean({d}, keepdim=True).expand_as({a})
"""
REDUCTIONS = """
{a}.sum({ds}, {k}); torch.mean({a}, dim={ds}, keepdim={k}); {a}.mean(); {a}.amax({ds}, {k}); {a}.amin({d}); {a}.max()
{a}.min({d}, {k})[0]; torch.max({a}, dim={d}, keepdim={k}).values; {a}.logsumexp({ds}, {k}); {a}.softmax({d})
F.log_softmax({a}, dim={d}); {a}.var({ds}, False, {k}); ({a} + {z}).std({ds}, keepdim={k}); {a}.norm(2, {ds}, {k})
torch.var_mean({a}, {ds}, correction=0)[{n} % 2]; torch.linalg.vector_norm({a}, 1, {ds}); {a} - {a}.mean({ds}, True)
F.normalize({a} + {z}, dim={d}); {a} * {a}.argmax({d}, True).clamp(1, 1); {a}.max({d})[1].clamp(0, 0) + {a}.amin({d})
"""
# A large eps keeps the norm of equal values from magnifying their rounding.
NORMS = """
F.layer_norm({a}, {a}.shape[-1:], {l}, {l}, 0.1); F.layer_norm({a}, {a}.shape[{d}:], eps=0.1); {bn}({a}); {bn}({a})
F.rms_norm({a}, {a}.shape[-1:], {l}, 0.1); F.rms_norm({a}, {a}.shape[{d}:], eps=0.1); F.instance_norm({a}, eps=0.1)
F.group_norm({a}, {n}, {w}, {w}, 0.1); F.group_norm({a}, {c}, eps=0.1)
"""
SPATIAL = """
F.max_pool{r}d({a}, {n}); F.max_pool{r}d({a}, 3, {n}, 1, ceil_mode={k}); F.max_pool{r}d({a}, 2, 1, dilation=2)
F.avg_pool{r}d({a}, {n}); F.avg_pool{r}d({a}, 3, {n}, 1, {k}, {k}); F.adaptive_avg_pool{r}d({a}, {n})
F.adaptive_max_pool{r}d({a}, {n}); F.pad({a}, {margins}); F.pad({a}, {margins}, {mode}); F.pad({a}, (-1, {n} - 2))
F.interpolate({a}, scale_factor={n}); F.interpolate({a}, [2 * n for n in {a}.shape[2:]], mode='nearest-exact')
F.interpolate({a}, size={n} + 3); F.interpolate({a}, {n} + 2, mode=('linear', 'bilinear', 'trilinear')[{a}.dim() - 3])
F.avg_pool{r}d({a}, [{n} - 1, 1, 2][:{r}], 5); F.channel_shuffle({a}, 2)
{a}.unflatten(1, (2, -1)).transpose(1, 2).flatten(1, 2)
F.pixel_shuffle({a}, 2); torch.cat([{a}, {b}], 1); torch.cat(({b}, {a}, {a}), dim={d}); torch.cat([{a}], 1)
"""
LAYERS = "{conv}({a}); {conv}({a}); {conv}({a}); {linear}({a}); {linear}({a}.movedim(1, -1)).movedim(-1, 1)"
KINDS = [
    [each.strip() for each in text.replace("\n", ";").split(";") if each.strip()]
    for text in (POINTWISE, POINTWISE, VIEWS, REDUCTIONS, NORMS, SPATIAL, LAYERS)
]


@dataclasses.dataclass
class Program:
    source: str
    model: nn.Module
    input: torch.Tensor
    raises: bool


class _Fields(dict):
    """Draws each field of a template when it is first needed."""

    def __init__(self, draw, model, values):
        self.draw, self.model = draw, model
        self.values = values
        self["a"] = f"v{max(0, len(values) - draw.choice([1, 1, 1, 1, 2, 3]))}"
        self.shape = values[self["a"]].shape
        self.count = len(self.shape)
        self.rank = min(3, max(1, self.count - 2))
        self.channels = self.shape[1] if self.count > 1 else 1

    def add(self, part):
        setattr(self.model, name := f"part{len(dir(self.model))}", part)
        return f"m.{name}"

    def parameter(self, *shape):
        return self.add(nn.Parameter(torch.randn(shape)))

    def fits(self, value):
        return all(
            one == other or 1 in (one, other) for one, other in zip(value.shape[::-1], self.shape[::-1], strict=False)
        )

    def convolution(self):
        draw, outputs = self.draw, self.draw.choice([1, 2, 4, 4])
        options = {"stride": draw.choice([1, 1, 2]), "bias": draw.random() < 0.7}
        options["groups"] = draw.choice([1, math.gcd(self.channels, outputs)])
        if not (transposed := draw.random() < 0.2):
            options["padding_mode"] = draw.choice(["zeros"] * 5 + ["reflect", "replicate", "circular"])
        kind, size = getattr(nn, f"Conv{'Transpose' * transposed}{self.rank}d"), draw.choice([1, 3])
        return self.add(kind(self.channels, outputs, size, padding=size // 2, **options))

    def batch_norm(self):
        options = {"momentum": self.draw.choice([0.1, None]), "track_running_stats": self.draw.random() < 0.8}
        norm = getattr(nn, f"BatchNorm{self.rank}d")(self.channels, 0.1, affine=self.draw.random() < 0.7, **options)
        return self.add(norm.train(self.draw.random() < 0.5))

    def __missing__(self, name):
        draw, count = self.draw, max(self.count, 1)
        fields = {
            "b": lambda: draw.choice([name for name, value in self.values.items() if self.fits(value)]),
            "p": lambda: self.parameter(*[draw.choice([1, size]) for size in self.shape][draw.randrange(count) :]),
            "z": lambda: self.parameter(*self.shape),
            "w": lambda: self.parameter(self.channels),
            "l": lambda: self.parameter(*self.shape[-1:]),
            "d": lambda: draw.choice([1, -1, draw.randrange(-count, count)]),
            "e": lambda: draw.randrange(count),
            "ds": lambda: draw.choice(
                [(1,), (-1,), (*range(2, count),) or 0, draw.sample(range(count), draw.randint(1, count))]
            ),
            "order": lambda: draw.sample(range(count), count),
            "k": lambda: draw.random() < 0.6,
            "r": lambda: self.rank,
            "c": lambda: self.channels,
            "n": lambda: draw.choice([1, 2, 2, 3]),
            "f": lambda: "torch.channels_last" + "_3d" * (count == 5),
            "margins": lambda: [draw.randrange(3) for _ in range(2 * self.rank)],
            "mode": lambda: repr(draw.choice(["reflect", "replicate", "circular"])),
            "conv": self.convolution,
            "bn": self.batch_norm,
            "linear": lambda: self.add(nn.Linear(draw.choice([*self.shape[-1:], self.channels]), draw.choice([1, 4]))),
        }
        return self.setdefault(name, fields[name]())


def _input(draw):
    rank = draw.choice([1, 2, 2, 2, 3])
    shape = [draw.choice([1, 2]), draw.choice([1, 2, 4, 4]), *[draw.choice([1, 2, 4, 4, 5, 6]) for _ in range(rank)]]
    order = draw.choice(
        [range(rank + 2), range(rank + 2), *[[0, *range(2, rank + 2), 1]] * 2, draw.sample(range(rank + 2), rank + 2)]
    )
    return torch.randn([shape[axis] for axis in order]).permute([order.index(axis) for axis in range(rank + 2)])


@torch.no_grad()
def generate(seed):
    """One in ten ends with a statement that PyTorch refuses."""
    draw = random.Random(seed)
    torch.manual_seed(seed)
    model, input, lines, raises = Net(None), _input(draw), [], False
    values, length, may_raise = {"v0": input.clone()}, draw.randint(3, 9), draw.random() < 0.1
    first = draw.choice([0, 0, 1, 2])
    while len(lines) < length and not raises:
        fields = _Fields(draw, model, values)
        forced = len(lines) == first and 3 <= fields.count <= 5 and draw.random() < 0.9
        text = ("{conv}({a})" if forced else draw.choice(draw.choice(KINDS))).format_map(fields)
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("error")
                value = eval(text, {"torch": torch, "F": F, "m": copy.deepcopy(model), "t": 0.5, **values})
            if not 0 < value.numel() < 20_000 or not value.isfinite().all():
                continue
        except Warning:
            continue
        except Exception:
            if not (raises := may_raise and len(lines) > first):
                continue
        lines.append(f"v{len(values)} = {text}")
        values[f"v{len(values)}"] = None if raises else value
    results = [f"v{len(values) - 1}", *draw.sample(list(values), draw.choice([0, 1, 2]))]
    source = "def forward(m, v0, t):\n" + "".join(
        f"    {line}\n" for line in [*lines, f"return [{', '.join(results)}]"]
    )
    exec(source, scope := {"torch": torch, "F": F})
    model.function = scope["forward"]
    return Program(source, model, input, raises)
