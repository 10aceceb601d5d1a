"""Thins out a build's compile_commands.json for clang-tidy. Usage: tidy_commands.py BUILD_FOLDER

The kernels are compiled for each instruction set, and their templates take clang-tidy a long time. So each source is
checked once, and only the files that test for an instruction set are checked for the others too.
"""

import json
import re
import sys
from pathlib import Path

CONDITIONAL = re.compile(r"^\s*#\s*(el)?if.*\b(__AVX|__FMA|__F16C|CONVFUSE_ISA)", re.MULTILINE)
SOURCES = Path(__file__).resolve().parents[1] / "src"


def thinned(commands: list[dict[str, str]]) -> list[dict[str, str]]:
    headers = [str(path) for path in sorted(SOURCES.rglob("*.h")) if CONDITIONAL.search(path.read_text())]
    kept = {}
    for entry in commands:
        source = entry["file"]
        if not (found := re.search(r"-DCONVFUSE_ISA=(\w+)", entry["command"])):
            kept[source, entry["command"]] = entry
            continue
        kept.setdefault((source, found[1] if CONDITIONAL.search(Path(source).read_text()) else ""), entry)
        for header in headers:
            command = entry["command"].replace(f"-c {source}", f"-x c++-header -c {header}")
            kept.setdefault((header, found[1]), {**entry, "file": header, "command": command})
    return list(kept.values())


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    (folder / "tidy").mkdir(exist_ok=True)
    commands = json.loads((folder / "compile_commands.json").read_text())
    (folder / "tidy/compile_commands.json").write_text(json.dumps(thinned(commands), indent=1))
