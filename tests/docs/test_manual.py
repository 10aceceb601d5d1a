"""Runs the examples of README.md and docs/*.md, and follows their links.

python   runs, in one namespace and one scratch folder for each page
cpp      is built against the installed library and run if it has a main(); if not, it must stand in a source file
sh       each `convfuse` line must parse, and each `make` line must name targets

A comment on the line before a fence changes that: <!-- test: run --> runs a shell fence, <!-- test: file NAME --> saves
the fence, <!-- test: needs MODULE... --> (or `gpu`) runs it only where those are, and <!-- test: skip REASON --> never.
"""

import importlib.util
import re
import shlex
import shutil
import sys
import textwrap
import types
from pathlib import Path

import pytest
import torch
from convfuse import _cli

ROOT = Path(__file__).resolve().parents[2]
PAGES = sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/*.md")])
FENCE = re.compile(r"(?:<!-- test: (\w+) ?([^\n]*?) -->\s*)?^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def available(name):
    return torch.cuda.is_available() if name == "gpu" else importlib.util.find_spec(name) is not None


def commands(code, program):
    """The arguments of each line that runs the program."""
    pattern = rf"^(?:\$ )?(?:\w+=\S+ )*(?:python3? -m |\.venv/bin/)?{program} (.*)"
    lines = re.findall(pattern, code.replace("\\\n", " "), re.MULTILINE)
    return [shlex.split(re.split(r" [|>&]", line)[0], comments=True) for line in lines]


def check_shell(code):
    for arguments in commands(code, "convfuse"):
        if arguments[0] not in ("selftest", "--version", "--help"):
            _cli.parser().parse_args(arguments)
    targets = re.search(r"^\.PHONY:(.*)", (ROOT / "Makefile").read_text().replace("\\\n", ""), re.MULTILINE)[1].split()
    for arguments in commands(code, "make"):
        assert {word for word in arguments if "=" not in word and word[0] != "-"} <= set(targets)


def check_excerpt(code):
    files = [path for top in ("include", "src", "python", "examples", "tests") for path in (ROOT / top).rglob("*")]
    sources = ["".join(path.read_text().split()) for path in files if path.suffix in (".h", ".cpp", ".cuh", ".cu")]
    pieces = ["".join(piece.split()) for piece in re.split(r"(?m)^\s*// \.\.\.$", code)]
    assert any(all(piece in source for piece in pieces) for source in sources), f"no source file has:\n{code}"


@each_page
def test_examples(page, tmp_path, monkeypatch, request, run):
    monkeypatch.chdir(tmp_path)
    for name in ("examples", "benchmarks"):
        shutil.copytree(ROOT / name, name)
    Path("docs").mkdir()
    module = types.ModuleType("example")  # a real one, so that an example can pickle its classes
    monkeypatch.setitem(sys.modules, "example", module)
    text = page.read_text(encoding="utf-8")
    for fence in FENCE.finditer(text):
        directive, argument, language, code = *fence.groups()[:3], textwrap.dedent(fence[4])
        assert directive in (None, "run", "file", "needs", "skip")
        code = "\n" * text.count("\n", 0, fence.start(4)) * (language == "python") + code  # for tracebacks
        if directive == "file":
            Path(argument).write_text(code, encoding="utf-8")
        elif directive == "skip" or (directive == "needs" and not all(map(available, argument.split()))):
            if language == "python":
                compile(code, page, "exec")
        elif language == "python":
            exec(compile(code, page, "exec"), vars(module))
        elif language in ("sh", "bash", "console"):
            check_shell(code)
            if directive == "run":
                prelude = f'convfuse() {{ {shlex.quote(sys.executable)} -m convfuse "$@"; }}\n'
                run("bash", "-euo", "pipefail", "-c", prelude + code)
        elif language == "cpp" and "int main" in code:
            Path("examples/cpp/main.cpp").write_text(code)
            run(request.getfixturevalue("build_against_install")(tmp_path / "examples/cpp"))
        elif language in ("cpp", "cuda"):
            check_excerpt(code)


@each_page
def test_links(page):
    for target in re.findall(
        r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", FENCE.sub("", page.read_text(encoding="utf-8")))
    ):
        if "://" not in target:
            name, _, anchor = target.partition("#")
            path = page.parent / name if name else page
            assert path.exists(), target
            if anchor and path.suffix == ".md":
                headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings], target


def test_every_flag_is_in_the_manual():
    (subcommands,) = _cli.parser()._subparsers._group_actions
    flags = {
        flag for command in subcommands.choices.values() for flag in re.findall(r"\[(--[\w-]+)", command.format_usage())
    }
    manual = (ROOT / "docs/cli.md").read_text(encoding="utf-8")
    assert len(flags) > 10 and not [flag for flag in flags if f"`{flag}" not in manual]
