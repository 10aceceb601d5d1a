"""Case files, good and bad."""

import json
from pathlib import Path

import pytest
from convfuse._bench import layers, shapes
from convfuse._bench.cases import read_cases

STEPS = Path(__file__).with_name("data") / "steps.json"


@pytest.mark.parametrize("case", read_cases(STEPS), ids=lambda case: case.name)
def test_the_shapes_are_pytorchs(case):
    assert layers.build_layer(case)(*layers.build_inputs(case)).shape == shapes.after(case)[-1]


def test_every_kind_of_step_passes_the_check(bench):
    outcome = bench(STEPS, "--samples", 1, "--peers", "none")
    assert outcome.status == 0 and outcome.out.count("against float64") == len(read_cases(STEPS)), outcome.out


def test_a_case_keeps_the_definition_that_older_records_have(case_file):
    (case,) = read_cases(case_file({"then": [{"op": "batch_norm"}]}))
    assert case.definition.endswith('"then": [{"op": "batch_norm", "value": 0.0, "groups": 1}], "layout": null}')
    changes = {"then": [{"op": "batch_norm", "training": True}]}, {"before": [{"op": "batch_norm"}]}, {}
    assert len({other.definition for other in (case, *read_cases(case_file(*changes)))}) == 4


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-32"])
def test_encodings_and_windows_line_ends(case_file, encoding):
    path = case_file({"name": "größe", "stride": 2, "then": [{"op": "mul", "value": 2}]})
    plain = read_cases(path)
    text = json.dumps(json.loads(path.read_text()), indent=1, ensure_ascii=False, sort_keys=True)
    path.write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert read_cases(path) == plain and (plain[0].name, plain[0].stride) == ("größe", (2, 2))


def test_a_file_pasted_with_its_code_fence(case_file):
    plain = read_cases(path := case_file())
    path.write_text(f"```json\n{path.read_text()}\n```\n")
    assert read_cases(path) == plain


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"strides": 2}, "unknown key 'strides'; did you mean 'stride'?"),
        ({"kernel": None}, "kernel is None, but must be a list"),
        ({"x": [3, 4]}, "x is [3, 4], but must be a list of 3 or 4 whole numbers"),
        ({"x": [3, 4, 9.5, 9]}, "x[2] is 9.5, but must be a whole number"),
        ({"out_channels": "6"}, "out_channels is '6', but must be a whole number"),
        ({"bias": 1}, "bias is 1, but must be true or false"),
        ({"then": [{"op": "swish"}]}, "then[0].op is 'swish', but must be one of"),
        ({"then": [{"op": "add"}]}, "then[0].value is missing"),
        ({"then": [{"op": "mean"}, {"op": "relu"}]}, "must be the last step"),
        ({"then": [{"op": "group_norm", "groups": 4}]}, "then[0].groups is 4, but must divide out_channels"),
        ({"before": [{"op": "mean"}]}, "before[0] is a mean without a dim"),
        ({"before": [{"op": "cat", "channels": 1}], "groups": 2}, "divide in_channels (5)"),
        ({"before": [{"op": "pad", "pad": [10, 0, 0, 0], "mode": "reflect"}]}, "before[0].pad is [10, 0, 0, 0], but"),
        ({"then": [{"op": "softmax", "dim": 0}]}, "then[0].dim is 0, but must be among the axes 1 to 3"),
        ({"then": [{"op": "layer_norm", "dim": 2}]}, "must be 1, the channels, or -1"),
        ({"then": [{"op": "max_pool", "kernel": 8}]}, "then[0].kernel is [8, 8], but must fit"),
        ({"then": [{"op": "avg_pool", "kernel": 2, "dilation": 2}]}, "unknown key 'then[0].dilation'"),
        ({"then": [{"op": "glu"}, {"op": "glu"}]}, "then[1].op is glu, but must get an even number of channels"),
        ({"then": [{"op": "pixel_shuffle", "factor": 2}]}, "then[0].factor is 2, but must divide"),
        ({"then": [{"op": "narrow", "dim": 2, "start": 3, "length": 5}]}, "must end within 7 values"),
        ({"stride": [1, 0]}, "stride[1] is 0, but must"),
        ({"padding": -1}, "padding[0] is -1, but must"),
        ({"padding": "same", "stride": 2}, 'must be 1 if padding is "same"'),
        ({"groups": 3}, "groups is 3, but must be positive and divide in_channels (4)"),
        ({"groups": 0}, "groups is 0"),
        ({"kernel": [11, 3]}, "kernel"),
        ({"transposed": True, "output_padding": 1}, "output_padding[0] is 1, but must"),
        ({"x": [2**40, 4, 2**40, 9]}, "overflow"),
        ({"x": [2**70, 4, 9, 9]}, "less than 2^63"),
    ],
)
def test_a_bad_case_stops_the_run_before_it_starts(bench, case_file, change, message):
    outcome = bench(case_file({}, change))
    assert (outcome.status, outcome.out) == (2, "")
    assert "cases.json: case " in outcome.err and "'case1'" in outcome.err and message in outcome.err


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"[]", "a JSON list of one or more cases"),
        (b'[{"name": "a", "x": [1, 2', "truncated"),
        (b'[{"name": "a",}]', "comma"),
        (b"[ // five\n]", "no comments"),
        (b"[3]", "must be a JSON object"),
        (b'[{"name": "a"}] []', "more text after"),
        (b'[{"name": "\xe9t\xe9"}]', "save it as UTF-8"),
        (b"[" * 99, "32 levels"),
    ],
)
def test_a_malformed_file(bench, tmp_path, content, message):
    (tmp_path / "bad.json").write_bytes(content)
    outcome = bench("bad.json")
    assert outcome.status == 2 and "bad.json: " in outcome.err and message in outcome.err


def test_a_pasted_name_may_have_no_break_spaces_and_joiners(case_file):
    (case,) = read_cases(case_file({"name": "my\xa0layer \U0001f468\u200d\U0001f52c"}))
    assert case.name == "my layer \U0001f468\u200d\U0001f52c"
