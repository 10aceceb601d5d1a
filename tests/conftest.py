"""Settings and fixtures for every Python test."""

import os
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
