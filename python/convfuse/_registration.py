"""Makes `backend="convfuse"` known to `torch.compile` when convfuse runs from a checkout that was never installed."""

from __future__ import annotations

import importlib.metadata

from convfuse import _internals


def ensure_backend() -> None:
    """An installed package has an entry point for this, which spares everyone the seconds that Dynamo takes to load."""
    for distribution in importlib.metadata.distributions(name="convfuse"):
        if distribution.entry_points.select(group="torch_dynamo_backends"):
            return
    from convfuse._compile import backend

    _internals.register_backend(backend, name="convfuse")
