"""The command behind `make sim`: that it passes what is right, and that it notices what is wrong."""

import itertools
import json
import re

import pytest
import torch
from convfuse._bench.cases import headline, parse_case
from convfuse._bench.layers import Layer, build_inputs

from gpusim import backend, cases, library, run, sampling, spills
from gpusim.random_cases import random_cases

SMALL = {"name": "small", "x": [2, 8, 9, 12], "out_channels": 8, "kernel": [3, 3], "bias": True}
REFUSED = {**SMALL, "name": "refused", "stride": [0, 1], "expect": "error"}


@pytest.fixture
def sim(tmp_path, capsys):
    def call(entries, *options):
        (tmp_path / "cases.json").write_text(json.dumps(entries))
        status = run.main([*options, str(tmp_path / "cases.json")])
        return status, capsys.readouterr().out.splitlines()

    return call


def spoil(monkeypatch, change):
    """Lets `change(output, call, setup)` tamper with each result."""
    real = backend._run

    def spoiled(launch, setup, *arguments):
        output, call = real(launch, setup, *arguments)
        change(output, call, setup)
        return output, call

    monkeypatch.setattr(backend, "_run", spoiled)


def test_lines_name_the_case_and_the_family(sim):
    status, lines = sim([SMALL, REFUSED], "--algorithm", "mma", "--seeds", "2")
    assert (status, len(lines), lines[2]) == (0, 3, "2 passed, 0 failed")
    assert re.fullmatch(r"small: mma ok, error \S+ \(bound 4.0e-03\) by mma/\S+", lines[0])
    assert lines[1].startswith("refused: refused, as expected: stride[0] is 0")


def test_without_tf32_the_fp32_bound_holds(sim):
    status, lines = sim([SMALL], "--no-tf32", "--frozen", "--counters")
    assert status == 0
    assert re.match(r"small: fma ok, error \S+ \(bound 1.0e-04\)", lines[0])
    assert f"store_bytes {4 * 2 * 8 * 7 * 10}," in lines[-2]


@pytest.mark.parametrize("entry", [{**SMALL, "expect": "error"}, {**REFUSED, "expect": None}, {**SMALL, "groups": 0}])
def test_a_missing_or_unexpected_refusal_fails(sim, entry):
    status, lines = sim([entry], "--no-tf32")
    assert (status, lines[1]) == (1, "0 passed, 1 failed")
    assert "FAILED" in lines[0]


@pytest.mark.parametrize("options", [[], ["--sample-blocks"]])
def test_one_wrong_value_fails(sim, monkeypatch, options):
    spoil(monkeypatch, lambda output, *_: output[0, 0, 0, 0].add_(0.01))
    status, lines = sim([SMALL], "--no-tf32", *options)
    assert status == 1
    assert lines[0].startswith("small: fma FAILED")


def test_an_output_left_partly_unwritten_fails(sim, monkeypatch):
    session = library.session
    monkeypatch.setattr(library, "session", lambda *_, **__: session(blocks=sampling.ends(1)))
    status, lines = sim([{**SMALL, "x": [3, 8, 60, 70]}], "--no-tf32")
    assert status == 1
    assert re.match(r"small: plain FAILED: unwritten: \d+ of the output's elements", lines[0])


def test_bits_that_depend_on_the_seed_fail(sim, monkeypatch):
    spoil(monkeypatch, lambda output, _, setup: output.view(torch.int32)[0, 0, 0, 0].add_(setup.seed))
    status, lines = sim([SMALL], "--no-tf32", "--seeds", "2")
    assert status == 1
    assert lines[0].endswith("other bits under another seed")


def test_a_result_without_axes(sim):
    assert sim([{**SMALL, "x": [8, 9, 12], "then": [{"op": "softsign"}, {"op": "mean"}]}], "--no-tf32")[0] == 0


def test_a_malformed_file_or_an_empty_choice_is_an_error(sim):
    assert sim([{"name": "no shape"}]) == (2, [])
    assert sim([SMALL], "--only", "absent") == (1, ["0 passed, 0 failed"])


@pytest.mark.parametrize(
    "changes",
    [
        {"padding": "same", "kernel": [2, 3], "dilation": [1, 2], "layout": "sliced"},
        {"transposed": True, "stride": [2, 3], "padding": [1, 2], "groups": 2, "then": [{"op": "residual"}]},
        {"x": [3, 8, 5, 40, 40], "kernel": [1, 2, 2], "stride": 2, "layout": "channels_last"},
    ],
)
def test_sampled_blocks_have_the_right_reference(sim, changes):
    status, lines = sim([{**SMALL, "x": [3, 8, 60, 70], **changes}], "--no-tf32", "--sample-blocks")
    chosen, blocks = map(int, re.search(r" in (\d+) of (\d+) blocks", lines[0]).groups())
    assert status == 0
    assert chosen < blocks


def test_reduced_cases_keep_their_channels_kernel_and_alignment():
    for case in headline():
        small = cases.reduced(case)
        assert run.is_large(case)
        assert not run.is_large(small)
        assert (small.in_channels, small.kernel, small.x[-1] % 4) == (case.in_channels, case.kernel, case.x[-1] % 4)
    wide = parse_case({**SMALL, "x": [5, 8, 99, 102], "dilation": [9, 1]})
    assert cases.reduced(wide, 8).x == (2, 8, 19, 10)


def test_random_cases_are_valid_varied_and_repeatable():
    drawn = list(itertools.islice(random_cases(1), 30))
    assert drawn == list(itertools.islice(random_cases(1), 30))
    assert len({(case.rank, case.transposed) for case in drawn}) == 6
    with torch.no_grad():
        for case in drawn:
            assert Layer(case).conv(build_inputs(case)[0]).shape == cases.convolution_shape(case)


def test_a_file_of_models_is_shrunk_as_far_as_each_allows(tmp_path, capsys):
    layers = "nn.Conv2d(4, 8, 1), nn.LayerNorm(40), nn.MaxPool2d(2)"
    text = f"from torch import nn\nMODELS = {{'m': lambda: (nn.Sequential({layers}), [(64, 4, 4096, 40)])}}"
    (tmp_path / "models.py").write_text(text)
    assert run.main([str(tmp_path / "models.py"), "--no-tf32", "--extent", "4"]) == 0
    assert re.match(r"m: ok, .* at 2x4x4x40 by plain/\S+, rows, points\n", capsys.readouterr().out)


def test_a_graph_of_a_16_bit_model_runs_in_that_type(tmp_path, capsys):
    layers = "nn.Conv2d(4, 8, 1), nn.GroupNorm(2, 8), nn.SiLU(), nn.Conv2d(8, 8, 3)"
    text = f"from torch import nn\nMODELS = {{'m': lambda: (nn.Sequential({layers}), [(1, 4, 8, 8)])}}"
    (tmp_path / "models.py").write_text(text)
    assert run.main([str(tmp_path / "models.py"), "--eval", "--dtype", "bfloat16"]) == 0
    assert capsys.readouterr().out.startswith("m: ok")


def test_a_complaint_of_ptxas_fails(sim, monkeypatch):
    assert sim([SMALL], "--algorithm", "plain", "--spills")[0] == 0
    monkeypatch.setattr(spills, "complaints", lambda log: re.findall(r"Used \d+ registers", log))
    status, lines = sim([SMALL], "--algorithm", "plain", "--spills")
    assert status == 1
    assert re.search(r", and Used \d+ registers$", lines[0])


@pytest.mark.parametrize("options", [["--dtype", "bfloat16"], ["--dtype", "float16", "--sample-blocks"]])
def test_16_bits_may_be_off_by_one_rounding_only(sim, monkeypatch, options):
    entry, dtypes = {**SMALL, "layout": "sliced"}, []
    assert sim([entry], "--algorithm", "plain", *options)[0] == 0
    spoil(monkeypatch, lambda output, *_: dtypes.append(output.dtype) or output.view(torch.int16).bitwise_xor_(1))
    assert sim([entry], "--algorithm", "plain", *options)[0] == 1
    assert set(dtypes) == {getattr(torch, options[1])}


def test_autocast_reads_fp32_and_writes_its_own_type():
    outcome = cases.simulate(cases.in_layout(parse_case(SMALL), "channels_last"), autocast=torch.float16)
    assert outcome.passed
    assert (outcome.output.dtype, outcome.output.stride(1)) == (torch.float16, 1)
    assert ["the input", 4 * 2 * 8 * 9 * 12] in [tensor[:2] for tensor in outcome.launches[-1].tensors]
