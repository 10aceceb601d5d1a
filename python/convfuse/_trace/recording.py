"""The graph of one trace, and the proxies that add to it."""

from __future__ import annotations

import dis
import itertools
import math
import operator
import sys
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

import torch
from torch import Tensor
from torch.fx import Graph, Node

from convfuse._match.effects import HARMLESS
from convfuse._trace.constants import is_constant
from convfuse._trace.guards import Guards

SOURCE = "convfuse_source"  # in a get_attr node's meta: the expression that fetches its value
MODULE = "convfuse_module"  # in every node's meta: the module whose forward pass added it

_FACTS = frozenset({"ndim", "dtype", "device", "layout", "is_cuda", "is_cpu", "is_meta", "is_sparse", "is_nested"})
_FACT_METHODS = frozenset({"dim", "ndimension", "is_floating_point", "is_complex", "is_contiguous", "element_size"})
_ATTRIBUTES = _FACTS | {"shape", "T", "mT", "H", "mH", "data", "real", "imag"}
# They change what a guard has seen, run other code, or give something that is no tensor and no number.
_REFUSED_METHODS = frozenset(
    {"squeeze_", "unsqueeze_", "t_", "transpose_", "swapaxes_", "swapdims_", "resize_", "resize_as_", "as_strided_"}
    | {"set_", "backward", "register_hook", "apply_", "map_", "numpy", "storage", "untyped_storage"}
)
_LONGEST_SOURCE = 1000
_marks = itertools.count()


class Untraceable(BaseException):
    """Not an Exception, so that neither `hasattr` nor library code takes it for an answer."""


class Shape(tuple[Any, ...]):
    """Stands for a `torch.Size`."""

    def numel(self) -> Any:
        return math.prod(self)


class Recording:
    def __init__(self, root: torch.nn.Module) -> None:
        self.graph = Graph()
        self.guards = Guards()
        self.module = root
        self.function = "forward"  # the name of the innermost one that is running
        # What was put into f-strings, by the mark that stands for it there. Only an assertion's message may hold one.
        self.formatted: dict[str, tuple[Proxy, str]] = {}

    def refuse(self, what: str) -> NoReturn:
        raise Untraceable(f"{self.function} {what}")

    def fetch(self, source: str) -> Node:
        node = self.graph.create_node("get_attr", "value")
        node.meta[SOURCE] = source
        return node

    def argument(self, value: Any) -> Any:
        """`value` as the graph holds it."""
        kind = type(value)
        if kind is Proxy:
            return value._node or self.fetch(value._source)
        if kind in (tuple, Shape, list):
            return (list if kind is list else tuple)(map(self.argument, value))
        if kind is slice:
            return slice(*map(self.argument, (value.start, value.stop, value.step)))
        if not is_constant(value):
            self.refuse("gives PyTorch something that is neither a tensor nor a constant")
        return value

    def call(self, target: Any, args: tuple[Any, ...], kwargs: dict[str, Any] | None = None, **meta: Any) -> Proxy:
        """`target` is a function, or the name of a method of the first argument."""
        named = {name: self.argument(value) for name, value in (kwargs or {}).items()}
        op = "call_method" if isinstance(target, str) else "call_function"
        node = self.graph.create_node(op, target, self.argument(args), named, name="value")
        node.meta.update({MODULE: self.module, **meta})
        return Proxy(self, node)

    def assertion(self, condition: Any, message: str) -> None:
        """`torch._assert`, whose message is put together only if it fails."""
        parts = [self.formatted.pop(part, (part, "")) for part in message.split("\0")]
        self.call(_assert, (condition, parts), None, **{HARMLESS: True})

    def operate(self, function: Callable[..., Any], *args: Any) -> Proxy:
        """Arithmetic on known numbers gives a known number, on which the code may branch."""
        if not all(arg._is_known_number() if type(arg) is Proxy else type(arg) in (int, float) for arg in args):
            return self.call(function, args)
        sources = [arg._source if type(arg) is Proxy else self.guards.name(arg) for arg in args]
        source = f"{self.guards.name(function)}({', '.join(sources)})"
        if len(source) > _LONGEST_SOURCE:
            return self.call(function, args)
        return Proxy(self, None, source, function(*(arg._example if type(arg) is Proxy else arg for arg in args)))


def _assert(condition: Any, parts: list[tuple[Any, str]]) -> None:
    if not condition:
        raise AssertionError("".join(format(*part) for part in parts))


def _unpack(sequence: Any, count: int) -> tuple[Any, ...]:
    items = tuple(sequence)
    if len(items) != count:
        raise ValueError(f"{'too many' if len(items) > count else 'not enough'} values to unpack (expected {count})")
    return items


class Proxy:
    """A value of the graph. It is known if it is there before the call: an argument, a parameter, or a size of one.

    Python may ask about a known value, and the answer becomes a guard. It may not ask about any other.
    """

    __slots__ = ("_example", "_node", "_recording", "_source")
    __array_ufunc__ = None  # NumPy's scalars leave their operators to ours
    _recording: Recording
    _node: Node | None
    _source: str
    _example: Any

    def __init__(self, recording: Recording, node: Node | None, source: str = "", example: Any = None) -> None:
        for name, value in (("_recording", recording), ("_node", node), ("_source", source), ("_example", example)):
            object.__setattr__(self, name, value)

    def _is_known_number(self) -> bool:
        return self._node is None

    def _fact(self, source: str, value: Any) -> Any:
        self._recording.guards.require(f"{source} == {self._recording.guards.name(value)}")
        return value

    def _force(self, convert: Callable[[Any], Any]) -> Any:
        if not self._is_known_number():
            self._recording.refuse("needs the value or the size of a tensor that it computed")
        return self._fact(f"{self._recording.guards.name(convert)}({self._source})", convert(self._example))

    def _shape(self) -> Shape:
        self._fact(f"{self._source}.ndim", self._example.ndim)
        if not all(type(size) is int for size in self._example.shape):
            self._recording.refuse("reads sizes that are being traced")
        sizes = enumerate(self._example.shape)
        return Shape(Proxy(self._recording, None, f"{self._source}.shape[{axis}]", size) for axis, size in sizes)

    def __getattr__(self, name: str) -> Any:
        recording = self._recording
        if isinstance(self._example, Tensor):
            if name in _FACTS:
                return self._fact(f"{self._source}.{name}", getattr(self._example, name))
            if name == "shape":
                return self._shape()
        if self._is_known_number():
            recording.refuse(f"uses a number's {name}")
        if name in _ATTRIBUTES or (name in ("values", "indices") and not self._source):
            return recording.call(getattr, (self, name))
        if name in _REFUSED_METHODS or not callable(getattr(Tensor, name, None)):
            recording.refuse(f"uses a tensor's {name}")
        return lambda *args, **kwargs: self._method(name, args, kwargs)

    def _method(self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if self._source and name in _FACT_METHODS and not args and not kwargs:
            return self._fact(f"{self._source}.{name}()", getattr(self._example, name)())
        if self._source and name == "size":
            (axis,) = (*args, *kwargs.values()) or (None,)
            return self._shape() if axis is None else self._shape()[axis]
        if self._source and name == "numel":
            return self._shape().numel()
        return self._recording.call(name, (self, *args), kwargs)

    def __setattr__(self, name: str, value: Any) -> None:
        self._recording.refuse(f"sets a tensor's {name}")

    def __iter__(self) -> Iterator[Any]:
        frame = sys._getframe(1)
        opcode, count = frame.f_code.co_code[frame.f_lasti : frame.f_lasti + 2]
        if dis.opname[opcode] != "UNPACK_SEQUENCE" or frame.f_builtins:  # only the sandbox has no builtins
            self._recording.refuse("loops over a value that it computed")
        items = self._recording.call(_unpack, (self, count), None, **{HARMLESS: True})
        return iter([items[index] for index in range(count)])

    def __getitem__(self, index: Any) -> Proxy:
        return self._recording.call(operator.getitem, (self, index))

    def __setitem__(self, index: Any, value: Any) -> None:
        self._recording.call(operator.setitem, (self, index, value))

    def __len__(self) -> int:
        return int(self._shape()[0] if isinstance(self._example, Tensor) else self._force(len))

    def __hash__(self) -> int:
        return hash(self._force(operator.pos))

    def __bool__(self) -> bool:
        return bool(self._force(bool))

    def __int__(self) -> int:
        return int(self._force(int))

    def __index__(self) -> int:
        return int(self._force(operator.index))

    def __float__(self) -> float:
        return float(self._force(float))

    def __format__(self, specification: str) -> str:
        mark = f"value {next(_marks)}"
        self._recording.formatted[mark] = (self, specification)
        return f"\0{mark}\0"

    def __repr__(self) -> str:
        self._recording.refuse("turns a tensor or a size into text")


def _define(name: str, function: Callable[..., Any], reflected: bool = False) -> None:
    def method(self: Proxy, *others: Any) -> Proxy:
        return self._recording.operate(function, *((*others, self) if reflected else (self, *others)))

    setattr(Proxy, f"__{name}__", method)


for _name in ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "matmul", "and", "or", "xor"):
    _define(_name, getattr(operator, f"__{_name}__"))
    _define(f"r{_name}", getattr(operator, f"__{_name}__"), reflected=True)
    _define(f"i{_name}", getattr(operator, f"i{_name}"))
for _name in ("eq", "ne", "lt", "le", "gt", "ge", "neg", "pos", "abs", "invert"):
    _define(_name, getattr(operator, _name))
for _function in (math.ceil, math.floor, round):
    _define(_function.__name__, _function)
