"""Python that is easy to misread, as source text, and the surroundings that it runs in.

Each program is the body of `f(m, x, y)`, where `y` is the result of a convolution of `x`, and returns what it found.
Those in TRACED must be traced. Those in OTHERS may be refused, and must give the right answer either way.
"""

# ruff: noqa: F401  (the programs use them)
import abc
import collections
import copy
import dataclasses
import enum
import functools
import itertools
import math
import operator
import random
import threading
import types
import typing
import weakref

import numpy
import torch
import torch.nn.functional as F
from torch import nn


class Mode(enum.Enum):
    UP, DOWN = 1, 2

    def sign(self):
        return 1 if self is Mode.UP else -1

    def noise(self):
        return random.random()


class Word(str, enum.Enum):
    A, B = "a", "b"


class Level(enum.IntEnum):
    LOW, HIGH = 1, 3


class Span(typing.NamedTuple):
    low: float
    high: float = 2.0

    def width(self):
        return self.high - self.low

    @property
    def sample(self):
        return random.uniform(self.low, self.high)


class Backwards(typing.NamedTuple):
    first: int
    second: int

    def __getitem__(self, index):
        return tuple.__getitem__(self, -1 - index)


class Loose(float):
    def __mul__(self, other):
        return random.random()

    __rmul__ = __mul__


@dataclasses.dataclass(frozen=True)
class Frozen:
    gain: float = 2.0


class Slotted:
    __slots__ = ("empty", "full")

    def __init__(self):
        self.full = 3


class Twice:
    def __get__(self, instance, owner):
        return 2 * instance.base


class Odd:
    base, twice, kind = 4, Twice(), "odd"

    def __getattr__(self, name):
        if name.startswith("auto"):
            return len(name)
        raise AttributeError(f"{type(self).__name__} has no {name}")

    def __len__(self):
        return 0

    def __contains__(self, item):
        return item == 3

    def __iter__(self):
        yield from (1, 2)

    def __getitem__(self, index):
        return index * 2

    @property
    def broken(self):
        return self.nothing

    @functools.cached_property
    def drawn(self):
        return random.random()

    @staticmethod
    def static(value):
        return value + 1

    @classmethod
    def named(cls):
        return cls.kind


class Agreeable:
    __hash__ = None

    def __eq__(self, other):
        return True


class Impostor:
    __class__ = property(lambda self: int)


class Everything(type):
    def __instancecheck__(cls, instance):
        return True


class Anything(metaclass=Everything):
    pass


class Abstract(abc.ABC):  # noqa: B024
    pass


Abstract.register(Slotted)


def attributes():
    local, shared, odd = threading.local(), [1, 2], Odd()
    local.on = True
    return {
        **{"mode": Mode.DOWN, "word": Word.A, "level": Level.HIGH, "span": Span(0.5), "backwards": Backwards(1, 2)},
        **{"loose": Loose(2), "frozen": Frozen(), "slotted": Slotted(), "odd": odd, "agreeable": Agreeable()},
        **{"impostor": Impostor(), "local": local, "proxy": weakref.proxy(odd), "key": numpy.str_("a")},
        **{"one": shared, "same": shared, "equal": [1, 2], "table": {"a": 1, 2: [3], Mode.UP: 4}, "names": {"a", "b"}},
        **{"defaults": collections.defaultdict(lambda: 5), "queue": collections.deque([1, 2]), "big": 10**6},
        **{"array": numpy.arange(3.0), "half": numpy.float32(0.5), "nan": math.nan, "numbers": itertools.count()},
        **{"space": types.SimpleNamespace(gain=3), "view": types.MappingProxyType({"a": 1}), "count": torch.tensor(3)},
        "halved": functools.wraps(F.relu)(lambda y: F.relu(y) / 2),
        "doubled": functools.wraps(torch.tanh)(lambda y: torch.tanh(y) * 2),
        "cached": functools.cache(lambda n: random.random()),
        "act": F.gelu,
        "scales": nn.ParameterList([torch.randn(1)]),
        "named": nn.ModuleDict({"a": nn.Tanh()}),
        "state": nn.ReLU().state_dict(),
        "layers": nn.ModuleList([nn.Tanh(), nn.ReLU(), nn.Identity()]),
        "gain": nn.Parameter(torch.randn(4, 1, 1)),
    }


TRACED = """
return y.device.type == "cpu", y.device == x.device, y.is_cuda, str(y.device), y.device.index is None
return y.dtype is torch.float32, y.dtype == x.dtype, y.dtype.is_complex, y.dtype in (torch.half, torch.float)
return y.dtype is x.dtype, y.layout is torch.strided, y.is_floating_point() is True, torch.is_complex(y)
return {torch.float32: 1}.get(y.dtype), y.dtype in {torch.float32}, torch.finfo(y.dtype).eps, y.element_size()
return x.to(torch.float32) is x, x.double() is x, x.contiguous() is x, y is x, y.float() is y, y is None
z = x.to(torch.float32); return (z.clone() if z is x else z).mul_(2)
z = y.relu_(); return z is y, y + 0 is y, F.dropout(y, 0.5, False) is y, m.layers[2](y) is y
return x.shape is None, x.shape[0] is None, (x.shape[0] > 1) is True, (y.shape[0] > 9) is False, y.ndim is not None
return m.one is m.same, m.one is m.equal, m.one == m.equal, m.one is m.one, m.one is list(m.one), [] is []
return m.act is F.gelu, m.act == F.relu, m.act in (F.silu, F.gelu), m.conv is m.conv, {m.conv: 1}[m.conv]
return m.key in {"a", "b"}, {"a": 1}[m.key], m.key == "a", m.key + "b", isinstance(m.key, str), type(m.key) is str
return m.word == "a", m.word in ("a", "b"), {"a": 1}.get(m.word), m.word is Word.A, m.word.value, Word("b") is Word.B
return m.mode is Mode.DOWN, m.mode == Mode.UP, m.mode.sign(), m.mode.name, m.mode.value, m.mode == 2, m.table[Mode.UP]
return y * m.level, m.level > 2, m.level + 1, [0, 1, 2, 3][m.level], bool(m.level), m.mode
return m.span.width(), m.span.low, m.span[1], tuple(m.span), Span(1).high, Span(y, x).low, type(m.span) is Span
return m.halved(y), m.doubled(y)
parts = [x]; parts += y.chunk(2, 1); return torch.cat(parts, 1)
parts = alias = [x]; parts += [y]; parts *= 2; return len(alias), alias
parts = alias = (x,); parts += y.chunk(2, 1); return len(alias), parts
parts = [1]; parts += y.shape; parts += x.shape[1:]; return parts
a = {}; b = a; a |= {"y": y}; s = {1}; t = s; s |= {2}; return b, len(t)
return x.shape + (1,), (1,) + x.shape, y.shape[1:] + x.shape[:1], y.shape * 2, x.shape[::-1], y.shape.numel()
z = y.flatten(1); return z.shape + (1,), (1,) + z.shape, z.shape[:1], z.shape == (2, 168), [*z.shape], z.numel()
return x.shape == y.shape, x.shape[2:] == y.shape[2:], x.shape == list(x.shape), y.size() != (1,), y.size(dim=-1)
return isinstance(x.shape, torch.Size), isinstance(y.shape[:2], tuple), type(y.shape[0]) is int, x.new(x.shape).shape
return isinstance(y, torch.Tensor), isinstance(y, (list, tuple)), isinstance(y.chunk(2), tuple), torch.is_tensor(y)
return type(y) is torch.Tensor, isinstance(m.gain, nn.Parameter), isinstance(x, nn.Parameter), y.__class__ is type(x)
return isinstance(y.shape[0], int), isinstance(x.shape[0] / 1, int | None), isinstance(y.max(1), tuple)
return isinstance(m.slotted, Abstract), isinstance(m.one, collections.abc.Sequence), issubclass(Level, int)
return getattr(m, "nothing", 7), getattr(m.slotted, "full", 7), getattr(m.odd, "broken", 7), getattr(m.odd, "auto", 7)
return getattr(x, "nothing", 7), getattr(y, "nothing", 7), hasattr(y, "shape"), hasattr(x.shape[0], "shape")
return hasattr(m.one, "append"), hasattr(m.span, "nothing"), hasattr(None, "shape"), hasattr(F, "nothing")
return m.odd.twice, m.odd.static(1), m.odd.named(), Odd.kind, bool(m.odd), 3 in m.odd, list(m.odd), m.odd[4]
return m.frozen.gain, m.space.gain, vars(m.space)["gain"], "gain" in m.space.__dict__, type(m.odd).__name__
return callable(m.conv), callable(y), callable(m.odd), callable(lambda: 0), callable(y.relu), callable(None)
return m.nan == m.nan, m.nan != m.nan, math.isnan(m.nan), m.half * 3, y * m.half, m.half * y, numpy.sqrt(x.shape[1])
h = x.shape[2]; return h // 4, -h % 4, h / 4, h**2, h << 1, ~h, divmod(h, 4), round(h / 4), int(h * 0.7), abs(3 - h)
h = y.shape[3]; h += 1; h //= 2; return h, max(h, 4), min([h, 2.5]), math.ceil(h / 3), math.log2(h), sum(y.shape)
h = x.shape[3]; return h in (7, 8), h in {7}, h in range(8), [0, 1][h % 2], "ab" * (h % 3), [y] * (h % 2), 1 < h < 8
return sorted(y.shape), sorted([3, 1], key=lambda n: -n * x.shape[0]), list(reversed(y.shape)), x.shape.index(3)
return f"{x.shape[0]:03}|{y.shape}|{y.dtype!r:>20}", "%d-%s" % (y.shape[1], "a"), "{}".format(x.ndim), "a b".split()
a, *b, c = y.shape; (d, e), f = y.chunk(2, 1), 3; g, h = y.max(1); return a, b, c, d, e, f, g, h
return y.max(1).values, y.sort(1)[0], y.chunk(4, 1)[1:3], len(y), len(y.split(3, 1)), list(y), y.split(1, 1)[-1]
return 0 or y, 1 and y, None or 0, not x.shape[0], y.shape[0] and 5, [] or (), not y.chunk(2)
def f(a, /, b=2, *c, d, e=5, **g): return a, b, c, d, e, g ;; return f(1, d=y), f(*(1, 2, 3), **{"d": 4, "a": 6})
n = 0 ;; def more(): nonlocal n; n += 1 ;; more(); more(); return n, [f() for f in [lambda: k for k in range(3)]]
def g(): a = yield from range(2); yield a; yield y ;; return list(g()), next(g()), next(iter(()), 4)
k = 9; z = [k for k in range(3) if k]; return k, z, {k: y for k in "ab"}, sorted({k % 2 for k in range(5)})
t = 0 ;; while True: ;;; t += 1 ;;; if t % 2: continue ;;; if t > 4: break ;; return t
for k in range(3): y = y + k ;; else: y = -y ;; return y
match m.word.value: ;;; case "b" | "c": return 1 ;;; case other: return other
z = [1, 2, 3, 4]; z[1:3] = [y]; del z[0]; z[-1] += 1; z.insert(0, z.pop()); z.reverse(); return z, z[::2]
z = {"a": y, **m.table.get("b", {"c": 1})}; z.setdefault("d", x); z.pop("c"); return list(z.items()), dict(z, e=1)
z = [y]; return z, z, collections.OrderedDict(a=z)
return sum([y, y, 1]), math.prod([y, y]), functools.reduce(operator.mul, [y, 2]), sum([[1], [2]], []), y in [y]
return list(map(torch.tanh, [x, y])), list(zip(m.layers[:2], "ab"))[1][1], [*itertools.chain.from_iterable([[y]])]
return functools.partial(F.softmax, dim=1)(y), torch.Tensor.relu(y), getattr(y, "tanh")(), getattr(F, "relu")(y)
return next(m.parameters()).dtype, len(list(m.children())), [name for name, _ in m.layers.named_children()]
return y[..., : m.count], max(m.count, m.count * 2), 1 if m.count > x.shape[0] else 0, list(range(m.count))
y[0] = 1; y[:, 1:] *= 2; y.data.add_(1); x[0, 0] += 1; return y
return y.is_contiguous(), y.mT.is_contiguous(), x.stride(), y.stride(1), x.requires_grad, y.sum().item()
return F.relu(y, inplace=x.shape[0] > 1), y
return nn.Sequential(nn.Tanh(), nn.Softmax(x.ndim - 3))(y), m.layers[-2](y), F.max_pool2d(y, 2, return_indices=True)
return F.conv2d(F.pad(y, (x.shape[3] % 3 - 1, 1)), m.gain[:, None], padding=m.gain.shape[1] // 2, groups=4).relu()
return m.scales[0] * y, [p.ndim for p in m.scales], "a" in m.named, [layer(y) for layer in m.named.values()]
z = torch.max(y, divmod(y.shape[1], 3)[1]); return isinstance(z, tuple), z[0], str([y.shape]), f"{(x.shape, 1)}"
"""

OTHERS = """
return getattr(m.local, "on", False), hasattr(m.local, "on")
return getattr(m.proxy, "base", 0), isinstance(m.proxy, Odd)
return getattr(m.slotted, "empty", 7)
return getattr(m.array, "ndim", 0), hasattr(m.array, "T"), getattr(m.queue, "maxlen", 1)
return getattr(m.conv.forward, "__name__", None), hasattr(m.act, "__call__"), hasattr(lambda: 0, "__code__")
return getattr(y, "grad_fn", None) is None, getattr(x, "grad", 1), hasattr(y, "_version")
return hasattr(Odd, "auto"), getattr(nn.Conv2d, "weight", 3), hasattr(torch, "nothing")
return y.requires_grad, y.is_leaf
x.add_(m.gain[:3]); return x.requires_grad
return m.span.sample
return getattr(m.state, "_metadata", None) is None
return vars(m.local).get("on"), str(Span(y.shape[0]))
return m.mode.noise()
return m.backwards[0], list(m.backwards)
return m.span._replace(low=y), m.span._asdict()
return m.loose * 2, 2 * m.loose
return y * m.loose
return m.odd.drawn
return m.cached(1)
return m.agreeable == 1, 1 != m.agreeable, m.agreeable in [2]
return m.frozen == Frozen(), m.frozen in {Frozen(): 1}
return isinstance(m.impostor, int)
return isinstance(y, Anything), isinstance(1, typing.SupportsInt)
return isinstance(y, torch.FloatTensor), isinstance(y, nn.Parameter), isinstance(m.gain.mul(1), nn.Parameter)
return id(x.float()) == id(x), len({x, x.float(), y})
return {y: 1}.get(y.float()), hash(x) == hash(x.contiguous())
return m.big is m.big, m.big + 1 is m.big + 1, m.odd.named is m.odd.named, m.odd.static is m.odd.static
return m.odd.named == m.odd.named, y.relu == y.relu
return m.nan in [m.nan], m.nan in [float("nan")]
return m.defaults["new"], len(m.defaults)
return m.view["a"], m.queue[0], list(m.queue), m.array[1], float(m.array.sum())
return next(m.numbers)
m.one.append(1); return len(m.same)
m.one += [1]; return len(m.same)
z = m.table[2]; z *= 2; return m.table[2]
m.one.append(1); m.same.pop(); return m.one
list(map(m.names.add, "c")); return sorted(m.names)
operator.setitem(m.table, "a", m.table["a"] + 1); return m.table["a"]
list.append(m.one, 1); return len(m.one)
setattr(m.space, "gain", m.space.gain + 1); return m.space.gain
vars(m.space)["gain"] += 1; return m.space.gain
m.count += 1; return int(m.count)
m.count.add_(1); return y * 2 if m.count % 2 else y
m.gain.data = m.gain.data * 2; return y * m.gain
return m.one
return str(m.mode), f"{m.level}", "%s" % m.word, repr(m.span)
return "{0.shape}".format(y), f"{y.sum():.1f}"[:1]
return y * 2 if y.mean() > 0 else y
return y.nonzero().shape[0] > 3, y[y > 0].numel() % 2 == 0
return y[0, 0, 0].tolist() + [1]
return y == None, y != "a", y.shape == y, x in [None]
return torch.rand(()) + (1 if y.flatten().shape[0] % 2 else 2), 1 if y.flatten(1).shape[1] % 8 else 2
x.mul_(2); return 1 if y.flatten(2).shape[2] % 5 else 2
x.unsqueeze_(0); return x.ndim, x.shape
y.transpose_(1, 3); return y.shape, y.is_contiguous()
z = x.new_empty(0); torch.add(x.detach(), 1, out=z); return z.shape
z = y.detach().requires_grad_(); return z.requires_grad
torch.manual_seed(x.shape[0]); return torch.rand(2)
torch.set_grad_enabled(was := torch.is_grad_enabled()); return was
with torch.no_grad(): return y * 2
try: return y.view(5, -1) ;; except RuntimeError: return y
try: z = m.nothing ;; except AttributeError: z = 1 ;; finally: y = -y ;; return y, z
def g(): ;;; try: yield 1 ;;; finally: m.one.append(1) ;; return next(g()), len(m.one)
def g(): yield (yield 1) ;; z = g(); next(z); return z.send(5)
return sorted(locals()), eval("y"), type("T", (), {"a": 1}).a
return copy.copy(y), copy.deepcopy(m.one), dataclasses.replace(m.frozen, gain=y).gain
match y.shape: ;;; case (_, 4, *rest): return rest
return torch.Tensor([1, 2]), torch.Tensor(x.shape[:1]).shape, torch.from_numpy(m.array), torch.tensor(m.array)
return numpy.prod(y.shape), numpy.float32(2) * x.shape[0], numpy.array(x.shape).tolist()
return operator.attrgetter("ndim")(y), operator.methodcaller("relu")(y), y.__add__(1), y.__len__()
return list(reversed(y)), 1.0 in y, max(y.flatten()[:3])
return y.shape[9]
return m.table["nothing"]
a, b = y.shape
return y + z ;; z = 1
assert y.shape[1] == 5, "channels"
return (lambda a: a)(1, a=2)
"""


def define(program):
    """`;;` begins a line, and `;;;` an indented one."""
    lines = program.replace(" ;;; ", "\n        ").replace(" ;; ", "\n    ")
    scope = dict(globals())
    exec(f"def f(m, x, y):\n    {lines}", scope)
    return scope["f"]
