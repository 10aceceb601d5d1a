"""Names that lead nowhere and streams that take nothing, for every argument that names a file."""

import os
import sys
from pathlib import Path

import pytest

NAMES = {
    "loop": "Too many levels of symbolic links",
    "loop/inside": "Too many levels of symbolic links",
    "n" * 300: "File name too long",
    "deep/" * 20_000 + "file": "File name too long",
    "cases.json/inside": "Not a directory",
    "zero\0byte": "null",
    "absent\nfolder/file": "absent\\nfolder",
}
USES = [
    ("report", "{}.json"),
    ("report", "record.json", "--html", "{}.html"),
    ("report", "record.json", "--chart", "{}.svg"),
    ("report", "record.json", "--record", "{}.yaml"),
    ("bench", "{}.json"),
    ("bench", "{}.py"),
    ("bench", "cases.json", "--results", "{}.json"),
    ("bench", "cases.json", "--record", "{}.yaml"),
]


@pytest.fixture(autouse=True)
def _files(cli, case_file, results):
    case_file()
    Path("record.json").write_text(results.to_json())
    for ending in ("", ".json", ".html", ".svg", ".yaml", ".py"):
        Path(f"loop{ending}").symlink_to(f"loop{ending}")


@pytest.fixture
def full():
    if not os.path.exists("/dev/full"):
        pytest.skip("needs /dev/full")
    with open("/dev/full", "w") as file:  # closing it raises if anything is left to write
        yield file


@pytest.mark.parametrize("use", USES, ids=" ".join)
def test_a_name_that_leads_nowhere_gets_one_line(cli, use):
    for name, cause in NAMES.items():
        outcome = cli(*(argument.format(name) for argument in use))
        assert (outcome.status, outcome.out, outcome.err.count("\n")) == (2, "", 1), name[:20]
        assert cause in outcome.err and len(outcome.err) < 1100


def test_a_long_word_is_no_workload(bench):
    assert "neither a file nor a workload" in bench("n" * 300).err


@pytest.mark.parametrize("name", [".", "new/"])
def test_a_folder_is_no_output(cli, name):
    assert "this is a folder" in cli("report", "record.json", "--html", name).err


def test_a_working_folder_that_is_gone(cli, monkeypatch, tmp_path):
    Path("gone").mkdir()
    monkeypatch.chdir("gone")
    (tmp_path / "gone").rmdir()
    outcome = cli("report", tmp_path / "record.json", "--html", "page.html")
    assert outcome.status == 2 and "page.html: cannot write the file: No such file" in outcome.err


def test_the_longest_name_can_be_replaced(bench):
    Path(name := "n" * 255).write_text("older")
    assert bench("cases.json", "--results", name).status == 0
    assert [path.name for path in Path().glob("nnn*")] == [name] and "samples_ns" in Path(name).read_text()


@pytest.mark.parametrize("arguments", [("report", "record.json"), ("bench", "cases.json"), ("--help",)])
def test_a_full_standard_output_gets_one_line(cli, bench, full, monkeypatch, arguments):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", full)
        outcome = bench(*arguments[1:]) if arguments[0] == "bench" else cli(*arguments)
    assert outcome.status == 2
    assert outcome.err == "convfuse: error: cannot write to standard output: No space left on device\n"


def test_a_full_standard_error_leaves_the_status(cli, full, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", full)
        assert cli("report", "absent.json").status == 2


def test_a_full_disk_names_the_file(cli, full):
    assert "/dev/full: cannot write the file: No space" in cli("report", "record.json", "--html", "/dev/full").err
