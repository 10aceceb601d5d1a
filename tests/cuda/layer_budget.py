"""Prints a table of docs/gpu.md: each layer's estimated microseconds on an H100, its floor, and a published time.

make simulator && PYTHONPATH=python:tests python tests/cuda/layer_budget.py [--dtype float16] [CASES]

Of the options, those that choose cases, types and kernels have an effect. `--counters` adds each launch's units.
"""

import math
import statistics
import sys
from pathlib import Path

import unit_times
from convfuse._bench.cases import read_cases
from gpusim import cases, run
from gpusim.setup import Setup

LAYERS = Path(__file__).parents[2] / "benchmarks/gpu_layers.json"
# cuDNN's times. docs/gpu.md gives their sources.
PUBLISHED = {
    "float32": {"small_3x3": 13.6, "strided_3x3": 16.8, "yolo_stem": 30.9, "yolo_p5": 68.6},
    "float16": {
        "whisper_large_conv1": 69.3,
        "wav2vec2_conv0": 25.3,
        "resnet_3x3_batch2": 18.3,
        "high_resolution_3x3": 114.6,
        "aspp_d12": 119.0,
        "resnext_grouped": 19.0,
        "r3d_stem": 154.5,
        "resnext_grouped_3d": 281.4,
    },
}


def aim(floor):
    return 1.4 * floor + 5


def limits(estimate):
    """What the longest launch waits for, and each other launch that takes a fifth of the time."""
    longest, *others = sorted(estimate.stages, key=lambda stage: -stage.time)
    names = {"pack_weights": "packing", "convolve": "combining" if "-split" in estimate.algorithm else "edge"}
    large = [names.get(each.launch.name, each.launch.name) for each in others if each.time > estimate.time / 5]
    first = longest.limit if longest.launch.name == "convolve" else names.get(longest.launch.name, longest.launch.name)
    return ", ".join([first, *large])


def describe(stage):
    launch, units = stage.launch, ", ".join(f"{unit} {time:.1f}" for unit, time in stage.units.items())
    shape = f"{launch.blocks} blocks of {math.prod(launch.block)}, {stage.occupancy} at once"
    return f"    {launch.name}: {shape}, {stage.registers} registers, {launch.shared_bytes} shared bytes; {units}"


def main(arguments):
    options = run.parse_arguments(["--arch", "sm_90a", *arguments])
    setup, ratios = Setup(**run.settings_of(options)), []
    published = PUBLISHED.get(options.dtype, {}) if options.tf32 and not (options.autocast or options.layout) else {}
    print("| Layer | Kernel | Floor | Aim | Estimate | cuDNN | Limit |\n|" + " --- |" * 7)
    for case in (case for path in options.files or [LAYERS] for case in read_cases(path) if options.only in case.name):
        estimate = unit_times.estimate(cases.in_layout(case, options.layout), setup)
        ratios.append(estimate.time / aim(estimate.floor))
        time = f"{estimate.time:.1f}" + " (miss)" * (ratios[-1] > 1)
        figures = (f"{estimate.floor:.1f}", f"{aim(estimate.floor):.1f}", time, published.get(case.name, ""))
        print(f"| {case.name}", f"`{estimate.algorithm}`", *figures, f"{limits(estimate)} |", sep=" | ", flush=True)
        for stage in estimate.stages if options.counters else ():
            print(describe(stage))
    met = sum(ratio <= 1 for ratio in ratios)
    print(
        f"{met} of {len(ratios)} meet the aim; the geometric mean is {statistics.geometric_mean(ratios):.2f} times it"
    )


if __name__ == "__main__":
    main(sys.argv[1:])
