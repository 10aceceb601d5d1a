"""Keeps the CUDA tests' kernels and verdicts out of the user's cache."""

import pytest


@pytest.fixture(scope="session")
def kernel_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("kernels")


@pytest.fixture(autouse=True)
def _private_cache(request, kernel_cache, monkeypatch):
    # On real hardware the kernels that earlier checks compiled save minutes.
    if not request.node.get_closest_marker("gpu"):
        monkeypatch.setenv("CONVFUSE_CACHE_DIR", str(kernel_cache))
