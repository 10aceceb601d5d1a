"""Each matrix and copy instruction gives what the PTX ISA says, and the hardware check would notice if it did not."""

import json

import pytest
import torch

from gpusim import hardware
from gpusim.launcher import Out, Simulator
from gpusim.probes import PROBES


@pytest.mark.parametrize("name", PROBES)
def test_instruction(simulator, name):
    probe = PROBES[name]
    result, expected = probe.run(simulator("sm_90a" if probe.hopper else "sm_80"))
    torch.testing.assert_close(result, expected, rtol=0, atol=probe.tolerance, equal_nan=True)


def test_rehearsal_of_the_hardware_check(tmp_path, capsys):
    assert hardware.main(["--rehearse", "--results", str(tmp_path)]) == 0
    assert capsys.readouterr().out.endswith(f"{len(PROBES)} passed, 0 failed\n")
    assert list(json.loads((tmp_path / "instructions.json").read_text())["instructions"]) == list(PROBES)


def test_hardware_check_reports_one_differing_value():
    class Faulty(Simulator):
        def run(self, *arguments, **shape):
            super().run(*arguments, **shape)
            next(argument for argument in arguments if isinstance(argument, Out)).tensor[3, 1] += 1

    result = hardware.compare("mma.sync, exact", Faulty("sm_80"))
    assert (result["status"], result["detail"]) == ("failed", "1 of 128 values differ, the first at [3, 1]")
    assert hardware.compare("stmatrix", Faulty("sm_80"))["status"] == "skipped"
