"""The lists of cases, and the few small ones that stand for each in a rehearsal."""

from pathlib import Path

from convfuse._bench.cases import headline, read_cases

ROOT = Path(__file__).resolve().parents[2]
SMALL_CASES = Path(__file__).with_name("cases.json")
FAMILIES = ("plain", "mma", "wgmma")
SUITES = ("workloads", "layers")


def family_of(kernel):
    """In the check, `plain` stands for all the kernels that run on the ordinary cores."""
    name = kernel.partition("/")[0]
    return "plain" if name in ("depthwise", "fma") else name


def cases_of(suite, rehearse):
    if suite == "workloads":
        return read_cases(SMALL_CASES)[:2] if rehearse else headline()
    layers = read_cases(ROOT / "benchmarks/gpu_layers.json")
    return [layers[0].with_batch(1)] if rehearse else layers
