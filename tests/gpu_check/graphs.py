"""Checks the generated kernels and the drains that graphs use, as `kernels` checks a family's convolutions."""

import argparse
import functools
import os
import sys

import torch
from convfuse import _native
from gpusim import graphs, sample_graphs
from gpusim.random_graphs import random_graph
from gpusim.setup import Setup

from gpu_check import items, kernels

_RANDOM_GRAPHS = 6  # for each family


def on_the_gpu(tensor):
    """With the same strides and the same alignment."""
    memory = torch.empty(0).set_(tensor.untyped_storage()).cuda()
    return memory.as_strided(tensor.shape, tensor.stride(), tensor.storage_offset())


def run_on_the_gpu(twin, setup, repeats):
    """The results, and the names of the `repeats` that give other bits."""
    plan = _native.GraphPlan(twin.graph, setup.options())
    given = [on_the_gpu(x) if isinstance(x, torch.Tensor) else x for x in twin.inputs]
    addresses = [x.data_ptr() if isinstance(x, torch.Tensor) else x for x in given]
    outputs = [on_the_gpu(output).fill_(torch.nan) for output in twin.outputs]
    buffer = functools.partial(torch.empty, dtype=torch.uint8, device="cuda")
    workspace, packed = buffer(plan.workspace_bytes), [buffer(each.bytes) for each in plan.packed_weights]

    def run(first):
        stream = torch.cuda.current_stream().cuda_stream
        for which, each in enumerate(plan.packed_weights):
            plan.pack(which, addresses[each.input], packed[which].data_ptr(), stream)
        results, weights = ([tensor.data_ptr() for tensor in group] for group in (outputs, packed))
        plan.run([first.data_ptr(), *addresses[1:]], results, workspace.data_ptr(), weights, stream)
        return torch.cat([output.flatten() for output in outputs])

    bits = run(given[0])
    results = [output.cpu() for output in outputs]
    return results, [repeat.__name__ for repeat in repeats if not torch.equal(repeat(run, given[:1]), bits)]


def check(twin, setup, rehearse, repeats):
    """Whether the graph is right, and a line about it."""
    if rehearse:
        graphs.run_graph(twin.graph, twin.inputs, twin.outputs, setup)
    results, differing = (twin.outputs, []) if rehearse else run_on_the_gpu(twin, setup, repeats)
    return kernels.judged(twin.error(results), twin.bound(setup.tf32), differing)


def chosen(family, rehearse):
    """By name, each with the function that builds it."""
    samples = sample_graphs.PASSES if family == "plain" else sample_graphs.LAYERS
    found = {sample.__name__: functools.partial(sample_graphs.built, sample) for sample in samples}
    found |= {f"graph/{seed}": functools.partial(random_graph, seed) for seed in range(_RANDOM_GRAPHS)}
    return dict(list(found.items())[: 1 if rehearse else None])


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rehearse", action="store_true", help="run a few in the simulator")
    parser.add_argument("--once", action="store_true", help="no second call, stream or graph: for compute-sanitizer")
    options = parser.parse_args(arguments)
    repeats, verdicts = [] if options.once else kernels.REPEATS, []
    for family in ("plain", "mma", *["wgmma"] * (os.environ.get("CONVFUSE_WGMMA") == "1")):
        for title, build in chosen(family, options.rehearse).items():
            if items.pending(name := f"{title}: {family}"):
                with items.item(name) as report:
                    setup = Setup("sm_90a", family != "plain", family)
                    right, remark = check(build(), setup, options.rehearse, repeats)
                    verdicts.append(right)
                    report.failure = remark * (not right)
                    print(f"{name}: {remark}")
    print(f"{verdicts.count(True)} passed, {verdicts.count(False)} failed")
    return int(False in verdicts)


if __name__ == "__main__":
    sys.exit(main())
