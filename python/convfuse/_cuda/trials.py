"""The selftest's child process: `python -m convfuse._cuda.trials DEVICE_INDEX`."""

from __future__ import annotations

import copy
import sys
from typing import Any

import torch

import convfuse
from convfuse import _native, _settings
from convfuse._bench import accuracy
from convfuse._bench.cases import Case, parse_case
from convfuse._bench.layers import build_inputs, build_layer


def _case(name: str, x: list[int], out_channels: int, kernel: list[int], **more: Any) -> Case:
    return parse_case({"name": name, "x": x, "out_channels": out_channels, "kernel": kernel, "bias": True, **more})


_GROUP_NORM = {"op": "group_norm", "groups": 4}

# Between them they use each loader, ring and drain. They have enough tiles for persistent blocks to go round.
CASES = (
    _case("resident weights", [4, 64, 256, 256], 64, [3, 3], padding=[1, 1], then=[{"op": "relu"}]),
    _case("streamed weights", [2, 40, 256, 256], 64, [7, 5], padding=[6, 4], dilation=[2, 2]),
    _case("unaligned rows", [4, 36, 201, 203], 72, [3, 3], then=[_GROUP_NORM, {"op": "silu"}]),
    _case("merged phases", [16, 64, 40, 36], 96, [4, 4], transposed=True, stride=[2, 2], then=[{"op": "gelu"}]),
    _case("sparse phases", [8, 24, 40, 128], 24, [3, 2], transposed=True, stride=[4, 3], padding=[0, 1]),
    _case("channels last", [8, 32, 96, 96], 48, [3, 3], stride=[2, 2], layout="channels_last"),
    _case("reduction in 3D", [8, 6, 12, 32, 32], 16, [3, 3, 3], then=[_GROUP_NORM, {"op": "mean"}]),
)


@torch.no_grad()
def fault(case: Case, family: str, device: torch.device) -> str:
    """What is wrong with the family's result; empty if nothing is."""
    torch.manual_seed(0)
    layer, inputs = build_layer(case).to(device), build_inputs(case, device)
    reference = accuracy.Reference.of(layer, inputs, tf32=family != "plain", floor=accuracy.EPILOGUE_FLOOR)
    with _settings.forced(algorithm=family):
        fast = convfuse.optimize(copy.deepcopy(layer), strict=True)
        first, second = fast(*inputs), fast(*inputs)
    if not (error := reference.error(first)) <= reference.bound:
        return f"the error is {error:.1e}, but must be at most {reference.bound:.1e}"
    return "" if torch.equal(first, second) else "a second call gave other bits"


def main(device_index: int) -> int:
    if not torch.cuda.is_available():
        print("convfuse: this build of PyTorch cannot use the GPU", file=sys.stderr)
        return 1
    torch.backends.cudnn.allow_tf32 = True
    failures = 0
    for family in ("plain", "mma", *["wgmma"] * (_native.cuda.Gpu(device_index).capability == 90)):
        for case in CASES:
            if problem := fault(case, family, torch.device("cuda", device_index)):
                failures += 1
                print(f"{family}, {case.name}: FAILED: {problem}", file=sys.stderr, flush=True)
            else:
                print(f"{family}, {case.name}: ok", flush=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1])))
