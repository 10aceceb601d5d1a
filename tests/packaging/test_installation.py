"""What users install: the source archive, the wheel made from it, and the CMake package."""

import json
import os
import re
import sys
import tarfile
import zipfile

import pytest
from convfuse._version import __version__


def test_the_cpp_example_builds_against_the_installed_package(root, run, build_against_install):
    assert run(build_against_install(root / "examples/cpp")).startswith("4.5 4.5 0.0 0.0 by ")


def test_the_version_is_the_same_everywhere(root):
    assert f'\nversion = "{__version__}"' in (root / "pyproject.toml").read_text()
    assert f"project(convfuse VERSION {__version__} " in (root / "CMakeLists.txt").read_text()


@pytest.fixture(scope="module")
def wheel(root, run, tmp_path_factory):
    pytest.importorskip("build.env")
    folder = tmp_path_factory.mktemp("dist")
    build = (sys.executable, "-m", "build", "--no-isolation", "--outdir", folder)
    run(*build, "--sdist", root, cwd=folder)
    with tarfile.open(next(folder.glob("*.tar.gz"))) as archive:
        assert not [name for name in archive.getnames() if re.search(r"\.so$|^[^/]+/(build|\.venv)/", name)]
        archive.extractall(folder, filter="data")
    source = folder / f"convfuse-{__version__}"
    # With the compiler's name and the relative paths of `make build`, ccache spares compiling the kernels again.
    environment = {"CXX": "c++", **os.environ, "CCACHE_BASEDIR": str(source)}
    run(*build, "--wheel", "-Cbuild-dir=build/release", source, cwd=folder, env=environment)
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_the_package_and_nothing_else(root, wheel):
    names = zipfile.ZipFile(wheel).namelist()
    package = [path for path in (root / "python/convfuse").rglob("*") if path.is_file() and path.suffix != ".pyc"]
    expected = {str(path.relative_to(root / "python")) for path in package if path.suffix != ".so"}
    (extension,) = {name for name in names if ".dist-info/" not in name and not name.endswith("/")} - expected
    assert expected <= set(names) and extension.startswith("convfuse/_native.")


def test_the_installed_command_runs_outside_the_checkout(root, run, wheel, tmp_path):
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--target", tmp_path / "site", wheel)
    case = {"name": "small", "x": [2, 3, 9], "out_channels": 4, "kernel": [3], "then": [{"op": "relu"}]}
    (tmp_path / "cases.json").write_text(json.dumps([case]))
    # -S keeps an editable install of the checkout out of it.
    libraries = [path for path in sys.path if path.endswith("-packages")]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join([str(tmp_path / "site"), *libraries])}
    command = (sys.executable, "-S", tmp_path / "site/bin/convfuse", "bench", "cases.json", "--device", "cpu")
    output = run(*command, "--peers", "eager", "--record", "record.yaml", cwd=tmp_path, env=environment)
    assert "fully fused" in output and "status: passed" in (tmp_path / "record.yaml").read_text()
