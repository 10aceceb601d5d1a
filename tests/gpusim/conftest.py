import functools

import pytest

from gpusim.launcher import Simulator


@pytest.fixture(scope="session")
def simulator():
    """The simulator of an architecture. It keeps the modules that it has loaded."""
    return functools.cache(Simulator)
