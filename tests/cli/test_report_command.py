"""`convfuse report`."""

import copy
import html.parser
import json
import re
from pathlib import Path

import pytest
import yaml
from convfuse._records.reader import read_runs
from convfuse._report.ranking import by_machine, duration

DATA = Path(__file__).with_name("data")


class Page(html.parser.HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(Path(path).read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def all(self, name):
        return [attributes for tag, attributes in self.tags if tag == name]


@pytest.fixture
def raw(results, tmp_path):
    (tmp_path / "raw.json").write_text(results.to_json())
    return tmp_path / "raw.json"


def test_published_records_are_shown_with_digests_and_intervals(cli, published):
    outcome = cli("report", *sorted(published.glob("*.json")))
    assert (outcome.status, outcome.err) == (0, "")
    assert re.search(r"level1/57 +torch.compile \(inductor\) +9.070 ms +9.038 to 9.102 ms +100", outcome.out)
    assert outcome.out.count("sha256:547725b033a9911eae0c5ac362344a85aed824894ed4ab476af945b9bb491ea6") == 2


def test_a_changed_environment_fails_and_writes_nothing(cli, published, tmp_path):
    (tmp_path / "copy.json").write_text((published / "level1-81.json").read_text().replace("sm_90", "sm_80"))
    outcome = cli("report", published / "level1-57.json", "--html", "page.html", "copy.json")
    assert (outcome.status, outcome.out) == (2, "")
    assert "copy.json: run.spec.environmentDigest" in outcome.err
    assert not (tmp_path / "page.html").exists()


def test_only_runs_that_passed_are_ranked(cli, raw):
    out = cli("report", raw, raw).out
    assert re.search(
        r"small +1 +convfuse +2.000 ms.*\n +2 +PyTorch eager +6.000 ms.*3.00x\n.*failed: incorrect_num", out
    )
    assert "convfuse runs at 3.00x the speed of the fastest peer and takes 2.00x this machine's floor" in out


def test_least_times_may_rank_and_be_drawn(cli, raw):
    outcome = cli("report", raw, "--statistic", "least", "--chart", "chart.svg")
    assert "1.900 ms (least)" in outcome.out and "runs at 3.16x" in outcome.out
    assert "3.16x" in Path("chart.svg").read_text()


@pytest.mark.parametrize(
    "change",
    [
        lambda other: other.environment["hardware"].update(count=2),
        lambda other: other.protocol["measurement"].update(timer="other"),
        lambda other: setattr(other.outcomes[0], "definition", "another convolution of the same name"),
    ],
)
def test_runs_are_never_ranked_across_settings(results, raw, tmp_path, change):
    other = copy.deepcopy(results)
    other.outcomes[0].peers[0].samples_ns = [1000]
    change(other)
    (tmp_path / "other.json").write_text(other.to_json())
    machines = by_machine(read_runs(raw) + read_runs(tmp_path / "other.json"))
    assert [group.speedup for machine in machines for group in machine.groups] == [3, 0.0005]


def test_the_page_has_a_chart_to_scale_for_each_group(cli, raw, published):
    assert cli("report", *published.glob("*.json"), raw, "--html", "page.html").status == 0
    page = Page("page.html")
    assert len(page.all("svg")) == 6
    assert page.text.index("Some CPU") < page.text.index("H100")
    ours, eager = (float(bar["width"].rstrip("%")) for bar in page.all("rect")[:2])
    (floor,) = {float(line["x1"].rstrip("%")) for line in page.all("line") if line.get("class") == "floor"}
    assert (eager / ours, ours / floor) == pytest.approx((3, 2), rel=1e-3)
    whisker = next(line for line in page.all("line") if line["x1"] != line["x2"])
    assert float(whisker["x2"].rstrip("%")) / ours == pytest.approx(2.098 / 2, rel=1e-3)
    assert not any({"src", "href"} & attributes.keys() for _, attributes in page.tags)


def test_text_from_a_record_stays_text(cli, published, tmp_path):
    text = '"><script>alert(1)</script></svg><img src=x> {{ 7 * 7 }} [bold]$\\x$[/] \x1b[2J'
    record = json.loads((published / "level1-57.json").read_text())
    for manifest in record.values():
        manifest["metadata"]["title"] = text
    record["run"]["spec"]["workloadDigest"] = "sha256:" + "0" * 64
    (tmp_path / "record.json").write_text(json.dumps(record))
    outcome = cli("report", "record.json", "--html", "page.html", "--chart", "chart.svg")
    shown, page = text.replace("\x1b", "\\x1b"), Page("page.html")
    assert shown in outcome.out and "\x1b" not in outcome.out
    assert shown in page.text and page.all("svg")[0]["aria-label"].count(shown) == 1
    assert not page.all("script") + page.all("img") + Page("chart.svg").all("script")


def test_charts_are_reproducible_pictures(cli, raw):
    for name in ("a.svg", "b.svg", "c.PNG"):
        assert cli("report", raw, "--chart", name).status == 0
    assert Path("a.svg").read_bytes() == Path("b.svg").read_bytes()
    assert "3.00x" in Path("a.svg").read_text()
    assert Path("c.PNG").read_bytes().startswith(b"\x89PNG")


def test_stored_files_of_the_first_release_still_open(cli):
    assert cli("report", DATA / "results-v1.json", "--record", "record.yaml").status == 0
    stored = read_runs(DATA / "submission-v1.yaml")
    assert read_runs("record.yaml") == stored
    assert [run.implementation.title for run in stored] == ["convfuse", "PyTorch eager"]
    assert yaml.safe_load(Path("record.yaml").read_text()).keys() == {
        *("projects", "operations", "workloads", "implementations", "runs")
    }


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.json"], "missing.json: No such file"),
        (["raw.json", "--html", "raw.json"], "also an input"),
        (["raw.json", "--html", "nowhere/page.html"], "missing or read-only"),
        (["raw.json", "--chart", "chart.gif"], "must end in .svg, .png or .pdf"),
        ([DATA / "submission-v1.yaml", "--record", "again.yaml"], "not raw results"),
    ],
)
def test_unusable_arguments(cli, raw, arguments, message):
    outcome = cli("report", *arguments)
    assert outcome.status == 2 and message in outcome.err


def test_later_raw_results_are_refused(cli, raw):
    raw.write_text(raw.read_text().replace('"version": 1,', '"version": 2,'))
    assert "version is 2, but must be 1" in cli("report", raw).err


def test_durations():
    assert [duration(n) for n in (850, 12_345, 9_070_000, 3.74e9)] == ["0.850 µs", "12.35 µs", "9.070 ms", "3.740 s"]
