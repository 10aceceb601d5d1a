"""Plays a child of the check in the tests, without PyTorch: `python -m gpu_check.stand_in CONTESTANT`."""

import json
import os
import sys
from pathlib import Path

from gpu_check import items

CASES = ("first", "second")
PEERS = {"pytorch": "PyTorch eager", "compile": "torch.compile"}


def data(case, name):
    results = json.loads((Path(__file__).parents[1] / "cli/data/results-v1.json").read_text())
    (outcome,) = results["outcomes"]
    attempt = outcome["attempts"][name in PEERS.values()]
    attempt |= {"name": name, "algorithm": name if "/" in name else None, "note": os.environ["CONVFUSE_WGMMA"]}
    outcome |= {"name": case, "definition": case, "attempts": [attempt]}
    return results


def main(contestant):
    names = [PEERS.get(contestant, contestant)]
    if contestant in ("plain", "mma", "wgmma"):
        names = [f"{contestant}/a", f"{contestant}/b"]
    for case in CASES:
        for name in names:
            with_wgmma = " with Hopper" * (name == "convfuse" and os.environ["CONVFUSE_WGMMA"] == "1")
            if items.pending(f"{case}: {name}"):
                with items.item(f"{case}: {name}", data(case, name)):
                    if f"{case}{with_wgmma}" == os.environ.get("STAND_IN_FAILS"):
                        raise RuntimeError("CUDA error: an illegal instruction")


if __name__ == "__main__":
    main(sys.argv[1])
