"""The exceptions that the PyTorch front end raises."""

from __future__ import annotations


class ArgumentError(ValueError, RuntimeError):
    """A bad argument. PyTorch raises RuntimeError for these, so code written to catch that keeps working."""


class ArgumentTypeError(ArgumentError, TypeError):
    """An argument of the wrong type."""


class FallbackError(RuntimeError):
    """Under `strict=True`, a convolution that would have run in PyTorch."""


class FallbackWarning(UserWarning):
    """Convolutions run in PyTorch where the user is likely to expect our kernels."""
