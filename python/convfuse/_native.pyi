"""The C++ API of include/convfuse, as python/native.cpp binds it."""

from typing import Any

def __getattr__(name: str) -> Any: ...
