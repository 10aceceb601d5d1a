"""Checks one kernel family on small cases, against float64, on a stream of its own and replayed from a graph."""

import argparse
import copy
import functools
import sys

import convfuse
import torch
from convfuse import _settings
from convfuse._bench import layers, machine
from convfuse._bench.accuracy import EPILOGUE_FLOOR, Reference
from convfuse._bench.cases import read_cases
from gpusim.backend import Setup, simulated

from gpu_check import candidates, items
from gpu_check.suites import SMALL_CASES


def on_a_stream(fast, inputs):
    """The input is written late on the stream, so a kernel that went to another stream would read zeros."""
    late = [x.clone() for x in inputs]
    for x in inputs:
        x.zero_()
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(50_000_000)
        for x, values in zip(inputs, late, strict=True):
            x.copy_(values)
        result = fast(*inputs)
    torch.cuda.synchronize()
    return result


def from_a_graph(fast, inputs):
    """The graph is captured with other values in the input than it is replayed with."""
    graph = torch.cuda.CUDAGraph()
    inputs[0].neg_()
    with torch.cuda.graph(graph):
        result = fast(*inputs)
    inputs[0].neg_()
    graph.replay()
    torch.cuda.synchronize()
    return result.clone()


def again(fast, inputs):
    return fast(*inputs)


REPEATS = (again, on_a_stream, from_a_graph)


def judged(error, bound, differing):
    other_bits = f"; other bits {', '.join(differing)}".replace("_", " ") if differing else ""
    return error <= bound and not differing, f"error {error:.1e}, bound {bound:.1e}{other_bits}"


@torch.no_grad()
def check(case, forced, device, repeats, tf32=False):
    """Whether the case is right, or None if the `forced` family does not take it; and a line about it."""
    torch.manual_seed(0)
    model, inputs = layers.build_layer(case), layers.build_inputs(case, device)
    floor = EPILOGUE_FLOOR if case.then else 0
    reference = Reference.of(model, [x.cpu() for x in inputs], tf32=tf32, floor=floor)
    fast = convfuse.optimize(copy.deepcopy(model).to(device), strict=True)
    with forced():
        try:
            result = fast(*inputs)
        except ValueError as refusal:
            if not str(refusal).startswith("algorithm"):
                raise
            return None, str(refusal)
        error = reference.error(result.cpu())
        differing = [repeat.__name__ for repeat in repeats if not torch.equal(repeat(fast, inputs), result)]
    return judged(error, reference.bound, differing)


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("family")
    parser.add_argument("--rehearse", action="store_true", help="run in the simulator, without a stream or a graph")
    parser.add_argument("--once", action="store_true", help="no second call, stream or graph: for compute-sanitizer")
    options = parser.parse_args(arguments)
    tf32, verdicts = options.family != "plain", []
    repeats = [] if options.once or options.rehearse else REPEATS
    device, forced = torch.device("cuda"), functools.partial(_settings.forced, algorithm=options.family)
    if options.rehearse:
        device, forced = torch.device("cpu"), functools.partial(simulated, Setup("sm_90a", tf32, options.family))
    with machine.convolving_in("tf32" if tf32 else "ieee", torch.device("cuda")):
        for case in read_cases(SMALL_CASES):
            if items.pending(name := f"{case.name}: {options.family}"):
                with items.item(name) as report:
                    for candidate in candidates.of_family(case, options.family, options.rehearse)[:1]:
                        print(f"{case.name}: running {candidate.name}")
                    right, remark = check(case, forced, device, repeats, tf32)
                    verdicts.append(right)
                    report.failure = remark * (right is False)
                    print(f"{name}: {'not taken: ' * (right is None)}{remark}")
    print(f"{verdicts.count(True)} passed, {verdicts.count(False)} failed, {verdicts.count(None)} not taken")
    return items.NOT_APPLICABLE if set(verdicts) == {None} else int(False in verdicts)


if __name__ == "__main__":
    sys.exit(main())
