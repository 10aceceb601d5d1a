"""The revision that results name, with git and without."""

import json
import shutil

import pytest
from convfuse._bench import revision
from convfuse._files import InputError
from convfuse._records.reader import read_results
from convfuse._version import __version__

from gpu_check.folder import Folder


@pytest.fixture
def clone(tmp_path, run):
    """A repository whose HEAD has moved on, the commit before that, and a built copy of that commit without git."""
    if not shutil.which("git"):
        pytest.skip("needs git")
    tree, copy = tmp_path / "clone", tmp_path / "copy"
    git = ["git", "-C", tree, "-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]

    def commit(text):
        for name in ("CMakeLists.txt", "src/a b.cpp", "python/convfuse/a.py"):
            (tree / name).parent.mkdir(parents=True, exist_ok=True)
            (tree / name).write_text(text)
        for command in (["init"], ["add", "."], ["commit", "-m", text]):
            run(*git, *command)
        return run(*git, "rev-parse", "HEAD").strip()

    older = commit("older")
    shutil.copytree(tree, copy, ignore=shutil.ignore_patterns(".git"))
    (copy / "python/convfuse/_native.so").write_text("built")
    return tree, older, commit("newer"), copy


def test_a_commit_is_named_only_for_its_own_sources(clone):
    tree, _, head, copy = clone
    assert revision.of_tree(tree) == (__version__, head)
    assert revision.of_tree(copy) == (f"{__version__}+sources.{revision.sources_digest(copy)}", None)
    (tree / "src/new.h").write_text("untracked")
    assert revision.of_tree(tree)[1] is None and revision.commit_with(tree, revision.sources_digest(tree)) is None


def test_results_made_without_git_get_their_commit_later(clone, root, tmp_path):
    tree, older, _, copy = clone
    (results,) = read_results(root / "tests/cli/data/results-v1.json")
    ours, peer = (attempt.revision for attempt in results.outcomes[0].attempts[:2])
    ours.version, ours.commit = revision.of_tree(copy)
    (tmp_path / "results.json").write_text(results.to_json())
    (folder := Folder(tmp_path)).summary.write_text(json.dumps({"sources": revision.sources_digest(copy)}))
    assert folder.identify(tree) == older == json.loads(folder.summary.read_text())["commit"]
    ours.version, ours.commit = __version__, older
    assert read_results(tmp_path / "results.json") == [results] and peer.commit != older
    folder.summary.write_text(json.dumps({"sources": "0" * 16}))
    with pytest.raises(InputError, match="no commit"):
        folder.identify(tree)
