"""Finds how cuDNN rounds its operands, and whether convfuse would pass KernelBench's test against it."""

import argparse
import copy

import convfuse
import torch
from convfuse._bench import layers
from convfuse._bench.accuracy import error, round_to_tf32
from convfuse._bench.cases import headline, read_cases

from gpu_check.suites import SMALL_CASES

ROUNDINGS = {
    "exact fp32": lambda values: values,
    "TF32 to nearest": round_to_tf32,
    "TF32 truncated": lambda values: (values.view(torch.int32) & ~0x1FFF).view(torch.float32),
}


def outside(result, wanted):
    """The share of the elements that miss KernelBench's tolerance."""
    return float((~torch.isclose(result.double(), wanted.double(), rtol=1e-4, atol=1e-4)).double().mean())


@torch.no_grad()
def closest_rounding(conv, x, result):
    """The rounding that explains `result` best, and a line about each."""
    errors, lines = {}, []
    for name, rounded in ROUNDINGS.items():
        exact = copy.deepcopy(conv)
        exact.weight.data = rounded(exact.weight.data)
        wanted = exact.double()(rounded(x).double())
        errors[name] = error(result, wanted)
        lines.append(f"  against {name}: error {errors[name]:.1e}, {outside(result, wanted):.2%} outside 1e-4")
    return min(errors, key=errors.get), lines


@torch.no_grad()
def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--small", action="store_true")
    options = parser.parse_args(arguments)
    found, agreeing = [], 0
    # cuDNN picks its kernel by size, so it gets the whole batch, of which the first sample is compared.
    for case in read_cases(SMALL_CASES)[:5] if options.small else headline():
        torch.manual_seed(0)
        conv = layers.Layer(case).conv.to(options.device)
        x = torch.rand(case.x, device=options.device)  # with default weights, as KernelBench has it
        theirs = conv(x)[:1].clone()
        name, lines = closest_rounding(conv, x[:1], theirs)
        missed = outside(convfuse.optimize(copy.deepcopy(conv), strict=True)(x[:1]), theirs)
        print(f"{case.name}: PyTorch is closest to {name}", *lines, f"  convfuse: {missed:.2%} outside 1e-4", sep="\n")
        found.append(name)
        agreeing += missed == 0
    tally = ", ".join(f"{name} on {found.count(name)}" for name in dict.fromkeys(found))
    print(f"PyTorch: {tally}; convfuse within 1e-4 of it on {agreeing} of {len(found)}")


if __name__ == "__main__":
    main()
