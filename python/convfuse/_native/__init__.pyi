# Written by python/stubs.py. Do not edit.
# mypy: disable-error-code="type-arg"
# ruff: noqa
# fmt: off
from collections.abc import Sequence
import enum
from typing import overload

from convfuse._native import (
    cuda as cuda,
    rates as rates,
    threads as threads
)


class Op(enum.Enum):
    add = 0

    subtract = 1

    multiply = 2

    divide = 3

    minimum = 4

    maximum = 5

    leaky_relu = 6

    elu = 7

    divide_by_deviation = 8

    relu = 9

    gelu = 10

    gelu_tanh = 11

    silu = 12

    sigmoid = 13

    tanh = 14

    mish = 15

    hardswish = 16

    hardsigmoid = 17

    normalize = 18

    softplus = 19

    sin = 20

    cos = 21

    exp = 22

    log = 23

    sqrt = 24

    rsqrt = 25

    abs = 26

    reciprocal = 27

    square = 28

    power = 29

class Type(enum.Enum):
    float32 = 0

    bfloat16 = 1

    float16 = 2

class Layout(enum.Enum):
    channels_first = 0

    channels_last = 1

class Step:
    def __init__(self, op: Op, strides: Sequence[int] = [], groups: int = 1, epsilon: float = 0.0, type: Type = Type.float32) -> None: ...

class Reduction:
    def __init__(self, mean: bool, over_channels: bool) -> None: ...

class Problem:
    def __init__(self, input_shape: Sequence[int], weight_shape: Sequence[int], transposed: bool = False, stride: Sequence[int] = [], padding: Sequence[int] = [], padding_after: Sequence[int] = [], dilation: Sequence[int] = [], output_padding: Sequence[int] = [], groups: int = 1, bias: bool = False, epilogue: Sequence[Step] = [], reduction: Reduction | None = None, input_strides: Sequence[int] = [], weight_strides: Sequence[int] = [], output_layout: Layout = Layout.channels_first, input_type: Type = Type.float32, weight_type: Type = Type.float32, bias_type: Type = Type.float32, output_type: Type = Type.float32, factor_type: Type = Type.float32) -> None: ...

def output_shape(arg: Problem, /) -> list[int]: ...

MAX_STEPS: int = 24

class Device(enum.Enum):
    cpu = 0

    cuda = 1

class Options:
    def __init__(self, device: Device = Device.cpu, device_index: int = 0, threads: int = 0, allow_tf32: bool = False, direct_only: bool = False, prepacked: bool = False, algorithm: str = '', instruction_set: str = '', intermediate_type: Type = Type.float32) -> None: ...

    @property
    def device(self) -> Device: ...

    @device.setter
    def device(self, arg: Device, /) -> None: ...

    @property
    def device_index(self) -> int: ...

    @device_index.setter
    def device_index(self, arg: int, /) -> None: ...

    @property
    def threads(self) -> int: ...

    @threads.setter
    def threads(self, arg: int, /) -> None: ...

    @property
    def allow_tf32(self) -> bool: ...

    @allow_tf32.setter
    def allow_tf32(self, arg: bool, /) -> None: ...

    @property
    def direct_only(self) -> bool: ...

    @direct_only.setter
    def direct_only(self, arg: bool, /) -> None: ...

    @property
    def prepacked(self) -> bool: ...

    @prepacked.setter
    def prepacked(self, arg: bool, /) -> None: ...

    @property
    def algorithm(self) -> str: ...

    @algorithm.setter
    def algorithm(self, arg: str, /) -> None: ...

    @property
    def instruction_set(self) -> str: ...

    @instruction_set.setter
    def instruction_set(self, arg: str, /) -> None: ...

    @property
    def intermediate_type(self) -> Type: ...

    @intermediate_type.setter
    def intermediate_type(self, arg: Type, /) -> None: ...

class Candidate:
    @property
    def name(self) -> str: ...

    @property
    def refusal(self) -> str: ...

    @property
    def seconds(self) -> float: ...

class Plan:
    def __init__(self, arg0: Problem, arg1: Options, /) -> None: ...

    @property
    def output_shape(self) -> list[int]: ...

    @property
    def algorithm(self) -> str: ...

    @property
    def workspace_bytes(self) -> int: ...

    @property
    def packed_bytes(self) -> int: ...

    @property
    def packed_format(self) -> str: ...

    def pack(self, arg0: int, arg1: int, arg2: int, /) -> None: ...

    def run(self, arg0: int, arg1: int, arg2: int, arg3: list, arg4: int, arg5: int, arg6: int, arg7: int, /) -> None: ...

    def run_on_cpu(self, arg0: int, arg1: int, arg2: int, arg3: list, arg4: int, arg5: int, /) -> None: ...

def kept_workspace(bytes: int) -> int: ...

def candidates(arg0: Problem, arg1: Options, /) -> list[Candidate]: ...

def instruction_sets() -> list[str]: ...

def has_products_in(type: Type) -> bool: ...

def peak_flops(threads: int) -> float: ...

class WeightGradientPlan:
    def __init__(self, problem: Problem, gradient_strides: Sequence[int], options: Options) -> None: ...

    @property
    def algorithm(self) -> str: ...

    @property
    def workspace_bytes(self) -> int: ...

    def run_on_cpu(self, input: int, gradient: int, weight: int, bias: int) -> None: ...

def weight_gradient_candidates(problem: Problem, gradient_strides: Sequence[int], options: Options) -> list[Candidate]: ...

class Fold(enum.Enum):
    sum = 0

    mean = 1

    minimum = 2

    maximum = 3

    variance = 4

    log_sum_exp = 5

class Border(enum.Enum):
    zeros = 0

    reflect = 1

    replicate = 2

    circular = 3

class Graph:
    def __init__(self) -> None: ...

    def input(self, shape: Sequence[int], strides: Sequence[int] = [], frozen: bool = False, type: Type = Type.float32) -> int: ...

    def number(self) -> int: ...

    def constant(self, value: float) -> int: ...

    def convolve(self, input: int, weight: int, transposed: bool = False, stride: Sequence[int] = [], padding: Sequence[int] = [], padding_after: Sequence[int] = [], dilation: Sequence[int] = [], output_padding: Sequence[int] = [], groups: int = 1, factor_type: Type = Type.float32) -> int: ...

    @overload
    def apply(self, op: Op, y: int) -> int: ...

    @overload
    def apply(self, op: Op, y: int, operand: int, epsilon: float = 0.0) -> int: ...

    def pool(self, input: int, maximum: bool, window: Sequence[int], stride: Sequence[int] = [], padding: Sequence[int] = [], dilation: Sequence[int] = [], ceil_mode: bool = False, count_padding: bool = True, divisor: int = 0) -> int: ...

    def reduce(self, fold: Fold, input: int, axes: Sequence[int], groups: int = 1) -> int: ...

    def softmax(self, input: int, axes: Sequence[int]) -> int: ...

    def log_softmax(self, input: int, axes: Sequence[int]) -> int: ...

    def normalize(self, input: int, mean: int, variance: int, epsilon: float, weight: int = -1, bias: int = -1) -> int: ...

    def join(self, parts: Sequence[int]) -> int: ...

    def slice(self, input: int, axis: int, first: int, count: int, step: int = 1) -> int: ...

    def pad(self, input: int, before: Sequence[int], after: Sequence[int], border: Border = Border.zeros) -> int: ...

    def upsample(self, input: int, factors: Sequence[int]) -> int: ...

    def shuffle(self, input: int, factors: Sequence[int]) -> int: ...

    def output(self, value: int, strides: Sequence[int] = [], type: Type = Type.float32) -> None: ...

    def shape(self, value: int) -> list[int]: ...

class PackedWeight:
    @property
    def input(self) -> int: ...

    @property
    def convolution(self) -> int: ...

    @property
    def bytes(self) -> int: ...

    @property
    def format(self) -> str: ...

class Choice:
    @property
    def convolution(self) -> int: ...

    @property
    def algorithm(self) -> str: ...

    @property
    def candidates(self) -> list[Candidate]: ...

class GraphPlan:
    def __init__(self, arg0: Graph, arg1: Options, /) -> None: ...

    @property
    def workspace_bytes(self) -> int: ...

    @property
    def packed_weights(self) -> list[PackedWeight]: ...

    def choices(self, with_candidates: bool = False) -> list[Choice]: ...

    def pack(self, arg0: int, arg1: int, arg2: int, arg3: int, /) -> None: ...

    def run(self, arg0: list, arg1: list, arg2: int, arg3: list, arg4: int, /) -> None: ...

class Corner(enum.Enum):
    usual = 0

    passes = 1

    stops = 2

def detach(graph: Graph, value: int) -> int: ...

def copy(graph: Graph, value: int) -> int: ...

def apply_at_corner(graph: Graph, corner: Corner, op: Op, y: int, operand: int = -1) -> int: ...

def blend(graph: Graph, value: int, axis: int, starts: Sequence[int], sources: Sequence[int], weights: Sequence[float]) -> int: ...

class Routine:
    @property
    def workspace_bytes(self) -> int: ...

    def choices(self, with_candidates: bool = False) -> list[Choice]: ...

    def run(self, arg0: list, arg1: list, arg2: int, /) -> None: ...

class BackwardPart:
    @property
    def plan(self) -> Routine: ...

    @property
    def inputs(self) -> list[int]: ...

    @property
    def outputs(self) -> list[int]: ...

    @property
    def spent(self) -> list[int]: ...

class Backward:
    @property
    def parts(self) -> list[BackwardPart]: ...

    @property
    def found(self) -> list[bool]: ...

    @property
    def carried(self) -> list[int]: ...

class Derivative:
    def __init__(self, arg0: Graph, arg1: Sequence[int], arg2: Options, /) -> None: ...

    @property
    def forward(self) -> Routine: ...

    @property
    def saved(self) -> list[int]: ...

    @property
    def differentiable(self) -> list[bool]: ...

    @property
    def held_inputs(self) -> list[int]: ...

    @property
    def held_outputs(self) -> list[int]: ...

    def backward(self, gradients: Sequence[Sequence[int] | None], asked: Sequence[tuple[int, Sequence[int]]]) -> Backward: ...

class Test(enum.Enum):
    identical = 0

    equal = 1

    type = 2

    attributes = 3

    present = 4

    absent = 5

    empty = 6

    keys = 7

class Conditions:
    def __init__(self, entries: list) -> None: ...

    def hold(self, decide: object) -> bool: ...

class Gatherer:
    def __init__(self, entries: list) -> None: ...

    def gather(self, arg: tuple, /) -> list: ...

class Sample:
    def __init__(self, shape: Sequence[int], strides: Sequence[int], lines: int, element_bytes: int = 4) -> None: ...

    def hash(self, arg: int, /) -> int: ...

class Watch:
    def __init__(self, address: int, shape: Sequence[int], strides: Sequence[int], whole: bool, element_bytes: int = 4) -> None: ...

    def changed(self) -> bool: ...

class Watches:
    def __init__(self, watches: Sequence[Watch]) -> None: ...

    def changed(self, threads: int) -> bool: ...

class Joiner:
    def __init__(self, arg: Sequence[tuple[int, int]], /) -> None: ...

    def join(self, arg0: list, arg1: int, /) -> None: ...
