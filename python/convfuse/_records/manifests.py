"""KernelIndex's rules that reader and writer share: identity, and the interval of a mean."""

from __future__ import annotations

import hashlib
import math
from typing import Any

API_VERSION = "kernelindex.dev/v1alpha1"
HARNESS = "convfuse bench"


def sha256(data: bytes) -> str:
    return "sha256:" + hashlib.sha256(data).hexdigest()


def digest(manifest: dict[str, Any]) -> str:
    """The manifest's identity, in which its metadata has no part. Raises ValueError for what JSON cannot hold."""
    import rfc8785  # only here, so that a machine without it can still measure and save raw results

    return sha256(rfc8785.dumps({key: manifest[key] for key in ("apiVersion", "kind", "spec")}))


def confidence95(mean: float, deviation: float, samples: int, minimum: int) -> tuple[int, int]:
    half = 1.96 * deviation / math.sqrt(samples)
    return max(minimum, round(mean - half)), round(mean + half)
