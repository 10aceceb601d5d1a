import functools
import os

import pytest

from gpusim.launcher import Simulator


@pytest.fixture(scope="session")
def simulator():
    """The simulator of an architecture. It keeps the modules that it has loaded."""
    return functools.cache(Simulator)


@pytest.fixture(scope="module", autouse=True)
def private_caches(tmp_path_factory):
    """Keeps compiled kernels out of the user's home folder."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("CONVFUSE_CACHE_DIR", "TRITON_CACHE_DIR"):
            patch.setenv(name, os.environ.get(name) or str(tmp_path_factory.getbasetemp() / name.lower()))
        yield
