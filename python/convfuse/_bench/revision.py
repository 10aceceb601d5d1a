"""Which build of convfuse this is, in terms that lead back to a commit even from a copy without git's history."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import importlib.metadata
import json
import subprocess
from collections.abc import Iterable
from pathlib import Path, PurePath

from convfuse._records.manifests import sha256
from convfuse._records.results import OURS, Revision
from convfuse._version import __version__

_PACKAGE = Path(__file__).resolve().parents[1]
_SOURCES = ("CMakeLists.txt", "include", "python", "src")
_ENDINGS = (".py", ".pyi", ".json", ".html", ".cpp", ".h", ".cuh", ".in", ".cmake")


def output_of(*command: str | Path) -> str:
    """What a program prints, or nothing if it is missing or fails."""
    with contextlib.suppress(OSError, subprocess.SubprocessError):
        return subprocess.run(command, capture_output=True, text=True, check=True, timeout=20).stdout.strip()
    return ""


def _is_source(path: PurePath) -> bool:
    return not path.name.startswith(".") and (path.suffix in _ENDINGS or path.name == "CMakeLists.txt")


def _digest(blobs: Iterable[tuple[str, str]]) -> str:
    """Of each file's path and git's name for its content, which git can list for a commit without reading it."""
    return hashlib.sha256("".join(f"{path} {blob}\n" for path, blob in sorted(blobs)).encode()).hexdigest()[:16]


def sources_digest(root: Path) -> str:
    """Of the library's sources in a tree, as they are on disk."""
    paths = [path for top in _SOURCES for path in (root / top, *(root / top).rglob("*"))]
    files = {
        path.relative_to(root).as_posix(): path.read_bytes() for path in filter(_is_source, paths) if path.is_file()
    }
    return _digest((path, hashlib.sha1(b"blob %d\0%b" % (len(data), data)).hexdigest()) for path, data in files.items())


def _sources_digest_at(root: Path, commit: str) -> str:
    listing = output_of("git", "-C", root, "ls-tree", "-rz", commit, "--", *_SOURCES)
    entries = (entry.partition("\t") for entry in listing.split("\0"))
    return _digest((path, fields.split()[2]) for fields, _, path in entries if _is_source(PurePath(path)))


def commit_with(root: Path, digest: str) -> str | None:
    """A commit of the repository at `root` that has these sources: its HEAD, or else one that made them."""
    commits = output_of("git", "-C", root, "rev-parse", "HEAD").split()
    commits += output_of("git", "-C", root, "rev-list", "--all", "--full-history", "--", *_SOURCES).split()
    return next((commit for commit in commits if _sources_digest_at(root, commit) == digest), None)


def of_tree(root: Path) -> tuple[str, str | None]:
    """The version and the commit. Sources that are not HEAD's have their digest in the version, and no commit."""
    digest, head = sources_digest(root), output_of("git", "-C", root, "rev-parse", "HEAD")
    if len(head) == 40 and _sources_digest_at(root, head) == digest:
        return __version__, head
    return f"{__version__}+sources.{digest}", None


def _of_installation() -> tuple[str, str | None]:
    commit = ""
    with contextlib.suppress(importlib.metadata.PackageNotFoundError):
        origin = json.loads(importlib.metadata.distribution("convfuse").read_text("direct_url.json") or "{}")
        commit = origin.get("vcs_info", {}).get("commit_id", "")
    return __version__, commit if len(commit) == 40 else None


@functools.cache
def revision() -> Revision:
    """This build. Its tree digest covers the files that ran, the compiled extension among them."""
    files = sorted(path for path in _PACKAGE.rglob("*") if path.suffix in (".py", ".so"))
    listing = "".join(f"{path.relative_to(_PACKAGE)} {sha256(path.read_bytes())}\n" for path in files)
    root = _PACKAGE.parents[1]
    in_tree = _PACKAGE.parent.name == "python" and (root / "include/convfuse").is_dir()
    return Revision(OURS, *(of_tree(root) if in_tree else _of_installation()), sha256(listing.encode()))
