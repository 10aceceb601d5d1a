"""Prints the cost model's time on an H100 for the models of Python files, at full size, and the kernels that it plans.

make simulator && PYTHONPATH=python:tests python tests/cuda/estimates.py [--eval] [--spills] FILE...

No tensor is touched, so a model must be fused whole. With a `--published` folder, which is KernelBench's
results/timing, each line also has the least of the H100 means there.
"""

import argparse
import json
import math
from pathlib import Path
from unittest import mock

import convfuse
import torch
from convfuse import _native
from convfuse._launch.graphs import GraphLaunch
from convfuse._launch.launch import CpuLaunch
from cuda_plans import gpu, options
from gpusim import graphs, models, spills
from gpusim.setup import Setup
from unit_times import DRAM_COPY


@torch.no_grad()
def planned(model, arch):
    """The seconds, the names and the code of all that it would launch."""
    seconds, names, codes = [], [], []

    def site(launch, values, addresses):
        with gpu(arch):
            best = min(
                _native.cuda.drafts(launch.problem, _native.cuda.Gpu(0), options()), key=lambda each: each.seconds
            )
        seconds.append(best.seconds), names.append(best.name), codes.extend(best.codes(True))
        if "revisit_config" in codes[-1].source:  # a candidate's cost leaves out what all of them have in common
            seconds.append(2 * 4 * math.prod(launch.shape) / DRAM_COPY / 1e6), names.append("revisit")
        return torch.empty_strided(launch.shape, launch.strides)

    def graph(launch, values):
        itinerary = graphs.itinerary(launch.graph, Setup(arch, multiprocessors=None))
        seconds.extend(itinerary.seconds), names.extend(itinerary.legs), codes.extend(itinerary.codes(True))
        return [torch.empty_strided(*each) for each in launch.outputs]

    module, shapes = model.build()
    fast = convfuse.optimize(module, strict=True)
    rows = convfuse.explain(fast, *map(torch.zeros, models.shrunk(module, shapes))).rows
    if left := [name for row in rows for name in row.left]:
        return math.nan, [f"{name} in PyTorch" for name in left], []
    with (
        mock.patch.object(CpuLaunch, "__call__", site),
        mock.patch.object(GraphLaunch, "__call__", graph),
        mock.patch.object(GraphLaunch, "prepare", lambda launch: None),
    ):
        fast(*map(torch.empty, shapes))
    return sum(seconds), names, codes


def published(folder):
    """In milliseconds, by a name such as level2/23."""
    means = {}
    for path in Path(folder).glob("H100*/*.json") if folder else ():
        for level, problems in json.loads(path.read_text()).items():
            for file, times in problems.items():
                if times and times.get("mean"):
                    means.setdefault(f"{level}/{file.partition('_')[0]}", []).append(times["mean"])
    return {name: min(times) for name, times in means.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+")
    parser.add_argument("--arch", default="sm_90a")
    parser.add_argument("--eval", action="store_true")
    parser.add_argument("--spills", action="store_true", help="compile the kernels, and print what ptxas complains of")
    parser.add_argument("--published", metavar="FOLDER")
    arguments = parser.parse_args()
    theirs = published(arguments.published)
    for model in (model for path in arguments.files for model in models.read_models(path, arguments.eval)):
        seconds, names, codes = planned(model, arguments.arch)
        faults = [
            line for code in codes if arguments.spills for line in spills.complaints_of(code.source, arguments.arch)
        ]
        cells = (model.name, f"{1000 * seconds:.3f}", theirs.get(model.name, "-"), ", ".join(names), *faults)
        print(*cells, sep=" | ", flush=True)


if __name__ == "__main__":
    main()
