"""benchmarks/threads.py, which computes schedules for more cores."""

import json
import re
import runpy
import sys
from pathlib import Path

import pytest
import torch

SCRIPT = Path(__file__).parents[2] / "benchmarks" / "threads.py"


@pytest.mark.parametrize("flag", ["--sections", "--regions"])
def test_it_lists_the_sections_of_a_plan_for_more_threads(tmp_path, monkeypatch, capsys, flag):
    cases = tmp_path / "cases.json"
    cases.write_text(json.dumps([{"name": "layer", "x": [8, 16, 40, 40], "out_channels": 32, "kernel": [3, 3]}]))
    monkeypatch.setattr(sys, "argv", ["threads.py", str(cases), "--threads", "4", "--rounds", "2", flag])
    threads = torch.get_num_threads()
    try:
        runpy.run_path(str(SCRIPT), run_name="__main__")
    finally:
        torch.set_num_threads(threads)
    output = capsys.readouterr().out
    assert re.search(r"layer +4 threads .* computed: +\d+% of a perfect split", output)
    assert re.search(r"\d+ units +4 workers", output)
