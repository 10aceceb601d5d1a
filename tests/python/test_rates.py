"""What the planner learns from outside: the rates of $CONVFUSE_RATES, and the sizes of the caches."""

import os
import sys

import pytest
from convfuse import _native
from convfuse._refit import files
from convfuse._refit.planner import Machine, Planner

# The variable is read once in a process. This one has the C++ API alone, and asks it twice.
CHILD = """
import importlib.util, sys
spec = importlib.util.spec_from_file_location("_native", sys.argv[1])
native = importlib.util.module_from_spec(spec)
spec.loader.exec_module(native)
for _ in range(2):
    try:
        print(native.candidates(native.Problem([1, 8, 20], [8, 8, 3]), native.Options(threads=1))[0].seconds)
    except RuntimeError as error:
        print(error)
"""
KIB, MIB = 1 << 10, 1 << 20


@pytest.fixture
def estimate_with(run):
    def estimate(path):
        printed = run(sys.executable, "-S", "-c", CHILD, _native.__file__, env=os.environ | {"CONVFUSE_RATES": path})
        first, second = printed.splitlines()
        assert first == second
        return first

    return estimate


def test_written_rates_take_effect_and_files_can_be_joined(estimate_with, tmp_path):
    parts = []
    for device in ("cuda", "cpu"):
        machine = Machine(device, "any")
        files.write_rates(tmp_path / device, machine, Planner(machine).values() | {"cycles_per_second": 1.5e9})
        parts.append((tmp_path / device).read_text())
    (tmp_path / "both").write_text("".join(parts), encoding="utf-8-sig", newline="\r\n")
    assert float(estimate_with(tmp_path / "both")) == 2 * float(estimate_with(""))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "No such file or directory"),
        ("", "it must begin with the line 'convfuse-rates 1'"),
        ('{"convfuse_timings": 1}', "it must begin with the line 'convfuse-rates 1'"),
        ("convfuse-rates 2", "line 1: the format is '2', but this release reads 1"),
        ("convfuse-rates 1\ncpu.speed 1", "line 2: this release has no rate named 'cpu.speed'"),
        ("convfuse-rates 1\n\ncpu.staging_cycles", "line 3: a line must hold a name and a number"),
        ("convfuse-rates 1" + "\ncpu.staging_cycles 4" * 2, "line 3: cpu.staging_cycles appears twice"),
        *(
            (
                f"convfuse-rates 1\ncpu.staging_cycles {value}  # why not",
                f"line 2: cpu.staging_cycles is '{value}', but must be a number within a factor of 1000 of 4.3",
            )
            for value in ("0", "-4", "nan", "4,5", "1e9")
        ),
    ],
)
def test_a_bad_file_fails_every_plan(estimate_with, tmp_path, text, message):
    path = tmp_path / "rates.txt"
    if text is not None:
        path.write_text(text)
    assert estimate_with(path) == f"CONVFUSE_RATES: {path}: {message}"


@pytest.mark.parametrize(
    ("caches", "threads", "core", "shared"),
    [
        pytest.param([("32K", "1"), ("512K", "1"), ("32768K", "3")], 1, 512 * KIB, 16 * MIB, id="desktop"),
        pytest.param([("48K", "3"), ("1280K", "3"), ("8192K", "ff")], 8, 1280 * KIB, 4 * MIB, id="laptop with SMT"),
        pytest.param([("48K", "3"), ("2048K", "3"), ("300M", "f")], 64, 2 * MIB, 16 * MIB, id="virtual machine"),
        pytest.param([("48K", "1"), ("2M", "1"), ("300M", "ff,ffffffff")], 4, 2 * MIB, 16 * MIB, id="container"),
        pytest.param([("48K", "1"), ("2M", "1"), ("300M", "ff,ffffffff")], 64, 2 * MIB, 40 * MIB, id="whole server"),
        pytest.param([("64K", "1"), ("4096K", "f")], 4, MIB, 16 * MIB, id="Arm cluster"),
        pytest.param([("", ""), ("", "1"), ("lots", "?")], 4, 512 * KIB, 16 * MIB, id="no sizes"),
        pytest.param([], 4, 512 * KIB, 16 * MIB, id="nothing"),
    ],
)
def test_cache_sizes(tmp_path, caches, threads, core, shared):
    listed = [(level, "Unified", *cache) for level, cache in enumerate(caches, 1)]
    listed[1:1] = [(1, "Instruction", "32K", "ff")] * bool(caches)
    for index, cache in enumerate(listed):
        (tmp_path / f"index{index}").mkdir()
        for name, value in zip(("level", "type", "size", "shared_cpu_map"), cache, strict=True):
            (tmp_path / f"index{index}" / name).write_text(f"{value}\n")
    found = _native.rates.read_caches(str(tmp_path))
    assert (found.core_bytes, found.shared_bytes(threads)) == (core, shared)
