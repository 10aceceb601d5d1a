"""Reading and writing KernelIndex records."""

import dataclasses
import json
import re
import tracemalloc

import pytest
import yaml
from convfuse._files import InputError
from convfuse._records import catalogue
from convfuse._records.documents import read_documents, to_yaml
from convfuse._records.manifests import API_VERSION, digest
from convfuse._records.reader import read_runs
from convfuse._records.submission import submission
from hypothesis import given, settings
from hypothesis import strategies as st

PCIE = "sha256:89f9b28b06758f22a1df331fea58bfde2c9cc0f3627d1829509743ea538f0011"
SXM = "sha256:2750ae381d6de582f1eb6b9008e0987463d19ede8af127d97d76c5ae09121393"


@pytest.fixture
def read(tmp_path):
    def run(content):
        content = content if isinstance(content, (str, bytes)) else json.dumps(content)
        (tmp_path / "record").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_runs(tmp_path / "record")

    return run


@pytest.fixture
def record(published):
    return json.loads((published / "level1-57.json").read_text())


@pytest.mark.parametrize(
    ("name", "environment", "interval"),
    [
        ("level1/57", PCIE, (9038248, 9101752)),
        ("level1/80", PCIE, (5483932, 5536068)),
        ("level1/81", SXM, (1838338, 1841662)),
        ("level2/23", SXM, (2648069, 2651931)),
        ("level2/93", PCIE, (8776080, 8783920)),
    ],
)
def test_published_digests_and_intervals_are_reproduced(published, read, name, environment, interval):
    record = json.loads((published / f"{name.replace('/', '-')}.json").read_text())
    del record["run"]["spec"]["timing"]["latencyNs"]["confidence95"]
    (run,) = read(record)
    assert (run.workload.title, run.environment.digest, run.timing.interval) == (name, environment, interval)
    assert run.protocol.digest == "sha256:547725b033a9911eae0c5ac362344a85aed824894ed4ab476af945b9bb491ea6"


def reversed_keys(value):
    return {key: reversed_keys(value[key]) for key in reversed(value)} if isinstance(value, dict) else value


def page(manifest):
    return (
        f'[Skip to content](#main)\nA run {{of note}}: 9.07 ms, "mean"\nShow manifest\n{manifest}\nCite {{this}}: it\n'
    )


FORMS = {
    "byte-order mark": lambda record: json.dumps(record).encode("utf-8-sig"),
    "windows": lambda record: json.dumps(record, indent=2).replace("\n", "\r\n"),
    "utf-16": lambda record: json.dumps(record, ensure_ascii=False).encode("utf-16"),
    "utf-16 unmarked": lambda record: json.dumps(record).encode("utf-16-be"),
    "reordered": reversed_keys,
    "list": lambda record: [record],
    "submission": lambda record: {"runs": [record]},
    "yaml": yaml.safe_dump,
    "yaml with a bare date": lambda record: "# note\n---\n" + re.sub("'(2026.*)'", r"\1", yaml.safe_dump(record)),
    "yaml in flow style": lambda record: yaml.safe_dump(record, default_flow_style=True),
    "yaml with an alias": lambda record: re.sub(
        "apiVersion: k.*", "apiVersion: *v", yaml.safe_dump(record).replace("apiVersion:", "apiVersion: &v", 1)
    ),
    "page": lambda record: page(json.dumps(record, indent=2)),
    "page on one line": lambda record: "Canonical manifest: " + json.dumps(reversed_keys(record)) + " Cite this",
    "page with no-break spaces": lambda record: page(json.dumps(record, indent="\xa0\xa0", separators=(",", ":\xa0"))),
    "page that is yaml by chance": lambda record: "Manifest: " + json.dumps(record),
    "page with colour codes": lambda record: "\x1b[1mTitle\x1b[0m\n" + page(json.dumps(record)),
    "page with yaml": lambda record: page(f"```yaml\n{yaml.safe_dump(record)}```"),
    "page with a line like a key": lambda record: "environment:\nH100\n" + page(json.dumps(record, indent=2)),
    "duration as text": lambda record: json.dumps(record).replace("9070000", '"9.07 ms"'),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_alike(read, record, form):
    (plain,), (run,) = read(record), read(FORMS[form](record))
    assert dataclasses.replace(run, digest=plain.digest) == plain


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"PCIe"', '"SXM"', r"run\.spec\.environmentDigest is sha256:89f9.*environment\.spec has the digest"),
        ("cuda_events", "wall_clock", r"run\.spec\.protocolDigest is sha256:5477"),
        ("v1alpha1", "v2", "run.apiVersion is 'kernelindex.dev/v2', an unknown version"),
        ('"BenchmarkProtocol"', '"Other"', "protocol.kind is 'Other', but must be BenchmarkProtocol"),
        ("9070000", "-1", "latencyNs.mean is -1, but must be a whole number"),
        ("9070000", '"0.5 ns"', "must be whole nanoseconds"),
        ("162000", "NaN", "run.spec has no canonical JSON form"),
        ('"samples": 100', '"samples": 100, "samples": 5', "the key 'samples' appears twice"),
    ],
)
def test_a_changed_record_is_refused_by_file_and_field(read, record, old, new, message):
    with pytest.raises(InputError, match=f"record: .*{message}"):
        read(json.dumps(record).replace(old, new))


def test_metadata_is_no_part_of_a_digest(read, record):
    record["environment"]["metadata"]["title"] = "Renamed"
    assert read(record)[0].environment.digest == PCIE


def test_a_stated_interval_that_does_not_follow_is_pointed_out(read, record):
    record["run"]["spec"]["timing"]["latencyNs"]["confidence95"] = [9069999, 9070001]
    (run,) = read(record)
    assert run.timing.interval == (9038248, 9101752)
    assert "confidence95 is [9069999, 9070001]" in run.warning


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [{f'*a{i}, ' * 9}]\n" for i in range(12))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        pytest.param(BOMB, "aliases written out.*250,000 values", id="aliases"),
        pytest.param(BOMB + "runs: []", "aliases written out", id="aliases before a known key"),
        pytest.param(f"a: &a {'x' * 50_000}\nb: [{'*a, ' * 200}]", "aliases written out.*8 MiB", id="long alias"),
        pytest.param(
            "a0: &a0 []\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}]\n" for i in range(40)), "32 levels", id="chain"
        ),
        pytest.param("runs: &a [*a]", "contains itself", id="cycle"),
        pytest.param("[" * 100_000, "32 levels", id="deep json"),
        pytest.param("runs: " + "[" * 100_000, "32 levels", id="deep yaml"),
        pytest.param(" " * (8 << 20) + "{}", "limit of 8 MiB", id="large"),
        pytest.param("[" + "[]," * 250_000 + "0]", "more lists and mappings than", id="many lists"),
        pytest.param('{"runs": [' + "0," * 10_000 + "0]}", "runs has more items than", id="many runs"),
        pytest.param("a: b: c\n" + '{"run": []}' * 10_001, "more records than", id="many records"),
        pytest.param("%TAG !a! b\n" * 1001 + "---\na: 1", "%TAG directives", id="many directives"),
        pytest.param("runs: !!float " + "1:" * 500 + "1", "too large", id="base 60"),
        ("runs:\n- a: 1\n  a: 2", "appears twice"),
        ("runs:\n- !!python/name:os.getcwd ''", "could not determine a constructor"),
        ("runs:\n- !!bool maybe", "record: "),
        ("", "empty"),
        ("Just some words.", "holds no record"),
        ("runs: []", "holds no run"),
        ("apiVersion: other/v9\nkind: BenchmarkRun", "unknown version"),
    ],
)
def test_unreadable_input_names_its_cause(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        pytest.param(json.dumps(["a" * (1 << 20)]), "line 1: a string is longer", id="json"),
        pytest.param(json.dumps(['"\\' * (1 << 18)]), "line 1: a string is longer", id="escapes"),
        pytest.param("runs:\n- " + "a " * (1 << 19), "line 2: a string is longer", id="yaml"),
        pytest.param(page('{"run": ["' + "\xa0a" * (1 << 19) + '"]}'), "line 4: a string is longer", id="page"),
        pytest.param(page("run:" + "\n" * (1 << 20)), "run is missing", id="lines"),
    ],
)
def test_a_long_text_takes_memory_in_proportion(read, text, message):
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=message):
            read(text)
        assert tracemalloc.get_traced_memory()[1] < 20 * len(text)
    finally:
        tracemalloc.stop()


def test_long_prose_and_quotes_in_strings_do_not_hide_a_record(read, record):
    record["environment"]["metadata"]["title"] = title = 'a \\" [[[ \xa0 \\'
    (run,) = read("word " * 20_000 + "\n" + json.dumps(record, indent="\xa0", ensure_ascii=False))
    assert run.environment.title == title.replace("\xa0", " ")


def test_a_long_title_is_shown_by_its_ends(read, record):
    record["environment"]["metadata"]["title"] = "a" * 5000 + "z"
    assert read(record)[0].environment.title == "a" * 98 + "..." + "a" * 97 + "z"


def test_raw_results_may_have_any_number_of_samples(read, results):
    results.outcomes[0].ours.samples_ns = [5] * 20_000
    assert read(results.to_json())[0].timing.samples == 20_000


def test_truncation_anywhere_is_noticed(read, record, results):
    for text in (json.dumps(record, indent=1), page(json.dumps(record))[:-20], to_yaml(submission([results]))):
        for end in range(120, len(text) - 3, 61):
            with pytest.raises(InputError, match="truncated"):
                read(text[:end])


def leaves(value):
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        if isinstance(item, (dict, list)):
            yield from leaves(item)


@settings(max_examples=150)
@given(
    data=st.data(),
    raw=st.booleans(),
    value=st.sampled_from([None, "", "\ud800", -1, 0, 1e400, 2**70, [], [1], {}, True]),
)
def test_any_wrong_value_is_read_or_refused_cleanly(cli, tmp_path, results, data, raw, value):
    document = json.loads(results.to_json() if raw else json.dumps(submission([results])))
    owner, key = data.draw(st.sampled_from(list(leaves(document))))
    owner[key] = value
    (tmp_path / "record.json").write_text(json.dumps(document))
    outcome = cli("report", "record.json")
    assert outcome.status == 0 or outcome.err.startswith("convfuse: error: record.json")


def test_a_submission_holds_the_statistics_and_the_failure(results):
    ours, _, failed = (item["run"]["spec"] for item in submission([results])["runs"])
    latency = {"mean": 2_000_000, "minimum": 1_900_000, "maximum": 2_100_000, "confidence95": [1_902_000, 2_098_000]}
    assert ours["timing"] == {"primaryStatistic": "mean", "samples": 4, "latencyNs": latency}
    assert {"metric": "latency", "unit": "ns", "statistic": "std", "value": 100_000} in ours["measurements"]
    assert failed["status"] == "incorrect_numerical" and "timing" not in failed


def test_an_interval_starts_no_lower_than_the_minimum(results):
    results.outcomes[0].ours.samples_ns = [100, 100, 1000]
    assert submission([results])["runs"][0]["run"]["spec"]["timing"]["latencyNs"]["confidence95"] == [100, 880]


def test_yaml_means_the_same_in_both_of_its_versions(results, tmp_path):
    document = submission([results])
    (tmp_path / "record.yaml").write_text(to_yaml(document))
    assert read_documents(tmp_path / "record.yaml") == [document] == [yaml.safe_load(to_yaml(document))]


def test_another_size_of_a_catalogued_workload_says_so(results, read):
    results.outcomes[0].name = "level1/57"
    assert {run.workload.title for run in read(submission([results]))} == {"level1/57 on 1x2x8"}


def operations_of(document):
    return {entry["manifest"]["spec"]["operation"]["specDigest"] for entry in document["implementations"]}


def test_a_catalogued_workload_and_its_operation_are_pointed_to(results, read):
    results.outcomes[0].catalogued = catalogue.CATALOGUE[0].workload
    document = submission([results])
    assert document["workloads"] == document["operations"] == []
    assert operations_of(document) == {catalogue.CATALOGUE[0].operation}
    assert {run.workload.title for run in read(document)} == {"level1/81"}


@pytest.mark.parametrize(
    ("index", "interface", "size"),
    [
        (0, "eager", 1887),
        (1, "compile_inductor", 2047),
        (2, "eager", 1102),
        (3, "eager", 1888),
        (4, "compile_inductor", 1078),
    ],
)
def test_the_catalogues_operations_are_those_of_the_published_runs(published, index, interface, size):
    """A published run has the digest of its implementation, which in turn holds that of the operation."""
    entry = catalogue.CATALOGUE[index]
    run = json.loads((published / f"{entry.name.replace('/', '-')}.json").read_text())["run"]["spec"]
    problem = run["sourceNative"]["externalId"].rpartition("/")[2]
    spec = {
        "projectRevision": {},
        "operation": {"specDigest": entry.operation},
        "callable": {"language": "python", "symbol": "Model.forward", "interface": f"torch_{interface}"},
        "support": {"hardwareArchitectures": [], "dtypes": []},
        "source": {"contentDigest": entry.source, "fileName": problem, "sizeBytes": size},
        "licensing": {"declared": "MIT", "concluded": "MIT"},
    }
    implementation = digest({"apiVersion": API_VERSION, "kind": "ImplementationRevision", "spec": spec})
    assert (implementation, entry.workload) == (run["implementationDigest"], run["workloadDigest"])


def test_the_committed_record_adds_no_operation_to_the_catalogue(root):
    (document,) = read_documents(root / "benchmarks/zen3.yaml")
    assert document["operations"] == [] and operations_of(document) == set(catalogue.OPERATIONS.values())
    runs = read_runs(root / "benchmarks/zen3.yaml")
    assert len(runs) == len(document["runs"]) and all(run.timing for run in runs)
    for ours in (True, False):
        assert {run.workload.digest for run in runs if run.ours == ours} == set(catalogue.OPERATIONS)


def test_a_first_release_record_with_an_operation_of_its_own_still_opens(results, read):
    document = submission([results]) | {"workloads": []}
    for item in document["runs"]:
        item["run"]["spec"]["workloadDigest"] = catalogue.CATALOGUE[0].workload
    assert [(run.workload.title, run.warning) for run in read(document)] == [("level1/81", None)] * 3


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            lambda d: d["implementations"][1]["manifest"]["spec"]["projectRevision"].clear(),
            r"runs\[1\].*implementationD",
        ),
        (lambda d: d["workloads"][0]["spec"]["tensors"].clear(), r"workloadDigest does not match.*workloads\[0\]"),
        (lambda d: d["operations"][0]["spec"].update(family="other"), "operationSpecDigest does not match"),
        (lambda d: d["implementations"].pop(), r"runs\[2\].run.spec.implementationDigest"),
    ],
)
def test_digests_of_a_submission_must_resolve(read, results, change, message):
    document = submission([results])
    change(document)
    with pytest.raises(InputError, match=message):
        read(document)


def test_support_lists_are_sets(read, results):
    document = submission([results])
    document["implementations"][0]["manifest"]["spec"]["support"]["dtypes"] *= 2
    assert len(read(document)) == 3


def test_a_failed_run_and_odd_names_meet_the_schemas(results, validate):
    results.outcomes[0].name = "卷积 / " * 100
    validate(submission([results]))
