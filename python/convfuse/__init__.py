"""Fused convolutions that make a PyTorch model faster with one line: `model = convfuse.optimize(model)`."""

import torch  # noqa: F401  (before our extension, which then shares its OpenMP threads)

from convfuse import _registration, functional
from convfuse._explain import explain
from convfuse._optimize import optimize, restore
from convfuse._version import __version__

__all__ = ["__version__", "explain", "functional", "optimize", "restore"]

_registration.ensure_backend()
