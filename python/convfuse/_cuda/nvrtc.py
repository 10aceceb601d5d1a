"""Finds the NVRTC that came with PyTorch. It is off the loader's path, and it suits the driver that PyTorch runs on."""

from __future__ import annotations

import contextlib
import ctypes
import sys
from pathlib import Path

import torch

from convfuse import _native


def find() -> Path | None:
    major = torch.version.cuda.partition(".")[0] if torch.version.cuda else "[0-9][0-9]"
    sites = [Path(torch.__file__).parents[1], *map(Path, filter(None, sys.path))]
    folders = [folder for site in sites for folder in sorted(site.glob("nvidia/*/lib"))] + [Path(sys.prefix, "lib")]
    return next((path for folder in folders for path in sorted(folder.glob(f"libnvrtc.so.{major}"))), None)


def offer_to_library() -> None:
    """Without a find, the library looks on the loader's path and in the CUDA toolkit."""
    if (path := find()) is None:
        return
    for builtins in path.parent.glob("libnvrtc-builtins.so.*"):  # NVRTC asks the loader for these by name
        with contextlib.suppress(OSError):
            ctypes.CDLL(str(builtins))
    _native.cuda.suggest_nvrtc(str(path))
