"""Settings and fixtures for every Python test."""

import os
import subprocess
from pathlib import Path

import hypothesis
import pytest
import torch

ROOT = Path(__file__).resolve().parents[1]

# Property-based tests draw the same examples on every run, and a busy machine does not fail them.
hypothesis.settings.register_profile(
    "convfuse", derandomize=True, deadline=None, database=None, suppress_health_check=list(hypothesis.HealthCheck)
)
hypothesis.settings.load_profile("convfuse")


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not torch.cuda.is_available():
        pytest.skip("needs a GPU")
    torch.manual_seed(0)


@pytest.fixture(scope="session")
def root():
    """The checkout."""
    return ROOT


@pytest.fixture(scope="session")
def kernelbench():
    """KernelBench's folder of problems (level1, level2, ...), in the checkout that $KERNELBENCH names."""
    folder = Path(os.environ.get("KERNELBENCH", ""), "KernelBench")
    if not (folder / "level1").is_dir():
        pytest.skip("set KERNELBENCH to a checkout of KernelBench")
    return folder


@pytest.fixture(scope="session")
def run():
    """Runs a program that must succeed, and returns what it printed."""

    def run(*command, **options):
        done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
        assert done.returncode == 0, done.stdout[-4000:] + done.stderr[-4000:]
        return done.stdout

    return run


@pytest.fixture(scope="session")
def build_against_install(run, tmp_path_factory):
    """Builds a folder like examples/cpp against an installed copy of `make build`'s library; returns the program."""
    if not (ROOT / "build/release/libconvfuse.a").exists():
        pytest.skip("needs `make build`")
    prefix = tmp_path_factory.mktemp("prefix")
    run("cmake", "--install", ROOT / "build/release", "--prefix", prefix / "first")
    (prefix / "first").rename(prefix / "moved")  # an installation must not depend on where it is

    def build(source):
        folder = tmp_path_factory.mktemp("build")
        run("cmake", "-S", source, "-B", folder, f"-DCMAKE_PREFIX_PATH={prefix / 'moved'}")
        run("cmake", "--build", folder)
        return folder / "example"

    return build
