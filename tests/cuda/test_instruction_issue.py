"""Counts of machine instructions, which do not depend on the machine that takes them."""

import instruction_issue
import machine_code
import pytest
from cuda_plans import case_of, convolutions, ranking
from gpusim import cases
from gpusim.backend import Setup

pytestmark = pytest.mark.skipif(not machine_code.disassembler(), reason="needs nvdisasm")

CONSUMER, PRODUCER = 0, 8  # warps of a wgmma block


def profile(case, family="wgmma"):
    """The runs of machine code of the family's best kernel, on one multiprocessor."""
    name = next(name for name in ranking(case, "sm_90a", 1) if name.startswith(family))
    _, call = cases.run_layer(*cases.build(case), Setup("sm_90a", algorithm=name, multiprocessors=1))
    (launch,) = (each for each in call.launches if each.name == "convolve")
    return instruction_issue.runs(convolutions(case, "sm_90a", name, 1)[0].source, "sm_90a", launch)


def test_code_after_the_last_branch_is_counted():
    runs = profile(case_of([1, 3, 8, 32], 8, [3, 3], then=[{"op": "mean"}]), "mma")
    assert instruction_issue.issued(runs, CONSUMER, "STG") >= 2


def test_the_drain_spends_few_instructions_on_an_output():
    case = case_of([2, 32, 32, 64], 64, [3, 3], padding=[1, 1], bias=True, then=[{"op": "batch_norm"}, {"op": "relu"}])
    runs = profile(case)
    loop = instruction_issue.multiplying(runs)
    rest = instruction_issue.issued(runs, CONSUMER) - instruction_issue.issued(loop, CONSUMER)
    assert 3 < rest / (cases.convolution_shape(case).numel() / 256) < 13  # three of them are the steps


@pytest.mark.parametrize(("width", "layout"), [(64, "channels_last"), (63, None)])
def test_a_producer_spends_few_cycles_on_a_copy_of_four_bytes(width, layout):
    runs = profile(case_of([1, 32, 16, width], 64, [3, 3], padding=[1, 1], layout=layout))
    assert instruction_issue.stalled(runs, PRODUCER) / instruction_issue.issued(runs, PRODUCER, "LDGSTS") < 25
