"""The selftest's child process: `python -m convfuse._trials DEVICE_INDEX FAMILY...`."""

from __future__ import annotations

import functools
import math
import sys
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from convfuse import _settings
from convfuse._contest import comparison
from convfuse._cuda import selftest
from convfuse._run.site import Site
from convfuse._vocabulary import steps
from convfuse._vocabulary.convolution import Sizes, parse
from convfuse._vocabulary.steps import Slot, Step

_FP32_BOUND, _TF32_BOUND = 1e-4, 4e-3


class Trial(NamedTuple):
    name: str
    input: Sizes
    channels: int  # of the output
    kernel: Sizes
    chain: tuple[Step, ...] = ()
    transposed: bool = False
    stride: Sizes | int = 1
    padding: Sizes | int = 0
    dilation: int = 1
    channels_last: bool = False
    groups: int = 1
    dtype: torch.dtype = torch.float32
    algorithms: tuple[str, ...] = ("plain", "mma", "wgmma")  # each begins with its family

    def site(self) -> Site:
        convolution = parse(len(self.kernel), self.transposed, self.stride, self.padding, self.dilation, 0, self.groups)
        return Site(convolution, self.chain, _settings.Settings(strict=True))

    def values(self, device: torch.device) -> list[Tensor]:
        """The input, weight and bias, a normalisation's scale and shift, and the input as a residual."""
        torch.manual_seed(0)
        outer, inner = (self.input[1], self.channels) if self.transposed else (self.channels, self.input[1])
        input = torch.randn(self.input, device=device)
        weight = torch.randn(outer, inner // self.groups, *self.kernel, device=device)
        input += torch.rand(self.input[0], *[1] * (input.dim() - 1), device=device) - 0.5
        weight /= math.sqrt(self.input[1] // self.groups * math.prod(self.kernel))
        if self.channels_last:
            input, weight = (each.contiguous(memory_format=torch.channels_last) for each in (input, weight))
        bias, scale, shift = (torch.rand(self.channels, device=device) - 0.5 for _ in range(3))
        return [each.to(self.dtype) for each in (input, weight, bias, scale + 1, shift, input)]


_NORM = Step("group_norm", (4, Slot(3), Slot(4), 1e-5))
_RESIDUAL = (Step("add", (Slot(5),)), Step("relu"))
_gemm = functools.partial(Trial, algorithms=("mma/gemm", "wgmma/gemm"), dtype=torch.bfloat16)
_depthwise = functools.partial(Trial, algorithms=("depthwise",))

# Between them they use each loader, ring and drain. They have enough tiles for persistent blocks to go round.
TRIALS = (
    Trial("resident weights", (4, 64, 256, 256), 64, (3, 3), (Step("relu"),), padding=1),
    Trial("streamed weights", (2, 40, 256, 256), 64, (7, 5), padding=(6, 4), dilation=2),
    Trial("unaligned rows", (4, 36, 201, 203), 72, (3, 3), (_NORM, Step("silu"))),
    Trial("merged phases", (16, 64, 40, 36), 96, (4, 4), (Step("gelu", ("none",)),), transposed=True, stride=2),
    Trial("sparse phases", (8, 24, 40, 128), 24, (3, 2), transposed=True, stride=(4, 3), padding=(0, 1)),
    Trial("channels last", (8, 32, 96, 96), 48, (3, 3), stride=2, channels_last=True),
    Trial("residual", (8, 48, 56, 56), 48, (3, 3), _RESIDUAL, padding=1),
    Trial("reduction in 3D", (8, 3, 12, 32, 32), 16, (3, 3, 3), (_NORM, Step("mean", ((1, 2, 3, 4), False)))),
    _gemm("wide copies", (32, 64, 56, 56), 64, (3, 3), _RESIDUAL, padding=1, channels_last=True),
    _gemm("transposition", (4, 200, 96, 96), 192, (3, 3), (_NORM, Step("silu")), padding=1, dtype=torch.float16),
    _gemm("a split sum", (2, 4096, 2, 2), 32, (1, 1)),
    _gemm("TF32 across samples", (512, 72, 7, 7), 48, (3, 3), padding=1, channels_last=True, dtype=torch.float32),
    _depthwise("vectors of channels", (4, 48, 40, 40), 48, (5, 5), channels_last=True, groups=48, dtype=torch.float16),
    _depthwise("small groups", (4, 32, 40, 40), 64, (3, 3), (_NORM,), stride=2, padding=1, groups=16),
    Trial("exact tiles", (4, 40, 30, 32), 40, (3, 3), _RESIDUAL, padding=1, algorithms=("fma",)),
)


def _in_tf32(values: Tensor) -> Tensor:
    return ((values.view(torch.int32) + 0x1000) & ~0x1FFF).view(torch.float32)


def fault(trial: Trial, algorithm: str, device: torch.device) -> str:
    """What is wrong with the algorithm's result; empty if nothing is."""
    site, values = trial.site(), trial.values(device)

    def pytorch(given: Sequence[Tensor]) -> Tensor:
        result: Tensor = steps.apply(site.steps, site.convolution.in_pytorch(*given[:3]), given)
        return result

    exact, bound = (
        comparison.computed_in(torch.float64, pytorch, values),
        _FP32_BOUND + comparison.rounding(trial.dtype),
    )
    if "mma" in algorithm and trial.dtype is torch.float32:  # an epilogue may magnify the rounding of the operands
        rounded = comparison.computed_in(torch.float64, pytorch, [*map(_in_tf32, values[:2]), *values[2:]])
        bound = max(_TF32_BOUND, 2 * comparison.error(rounded, exact, comparison.REDUCTION_FLOOR))
    with _settings.forced(algorithm=algorithm):
        first, second = site(*values), site(*values)
    if (error := comparison.error(first, exact, comparison.REDUCTION_FLOOR)) > bound:
        return f"the error is {error:.1e}, but must be at most {bound:.1e}"
    return "" if torch.equal(first, second) else "a second call gave other bits"


def failures(families: Sequence[str], device: torch.device) -> int:
    chosen = [(name, trial) for trial in TRIALS for name in trial.algorithms if name.partition("/")[0] in families]
    for algorithm, trial in chosen:
        with _settings.forced(algorithm=algorithm):
            trial.site().expect(trial.values(device))
    count = 0
    for algorithm, trial in chosen:
        if problem := fault(trial, algorithm, device):
            count += 1
            print(f"{algorithm}, {trial.name}: FAILED: {problem}", file=sys.stderr, flush=True)
        else:
            print(f"{algorithm}, {trial.name}: ok", flush=True)
    return count


def main(device_index: int, families: Sequence[str]) -> int:
    device = torch.device("cuda", device_index)
    try:
        torch.zeros(1, device=device)
    except (AssertionError, RuntimeError) as error:  # the first is that of a build without CUDA
        print(f"convfuse: PyTorch cannot use the GPU: {error}", file=sys.stderr)
        return selftest.UNTRIED
    torch.backends.cudnn.allow_tf32 = True
    try:
        return 1 if failures(families, device) else 0
    except torch.OutOfMemoryError:
        print("convfuse: the GPU has too little free memory for the selftest", file=sys.stderr)
        return selftest.UNTRIED


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]), sys.argv[2:]))
