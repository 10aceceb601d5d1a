"""Loading the driver and NVRTC, and the disk cache. Each needs a process of its own, which skips PyTorch's import."""

import os
import subprocess
import sys

import gpusim
import pytest
from convfuse import _native
from convfuse._cuda import nvrtc
from cuda_plans import LOAD_EXTENSION, WORKLOADS, case_of, convolutions, gpu, options, problem_of, ranking

CHILD = f"""{LOAD_EXTENSION}
if sys.argv[2]:
    native.cuda.suggest_nvrtc(sys.argv[2])
try:
    print(native.Plan(native.Problem([1, 2, 8], [2, 2, 3]), native.Options(device=native.Device.cuda)).algorithm)
except RuntimeError as error:
    print(error)
"""


@pytest.fixture
def start(tmp_path):
    """Starts a process that makes one plan on the simulator. None as a value removes a variable."""

    def start(**changes):
        found = nvrtc.find()
        environment = {
            **os.environ,
            "CONVFUSE_CUDA_DRIVER": gpusim.LIBRARY,
            "CONVFUSE_CUDA_PTX": 1,
            "CONVFUSE_CACHE_DIR": tmp_path,
            **changes,
        }
        command = [sys.executable, "-S", "-c", CHILD, _native.__file__, str(found or "")]
        kept = {name: str(value) for name, value in environment.items() if value is not None}
        return subprocess.Popen(command, env=kept, stdout=subprocess.PIPE, text=True)

    return start


def answer(process):
    text = process.communicate(timeout=300)[0]
    assert process.returncode == 0
    return text


def test_a_missing_driver_is_named(start, tmp_path):
    assert answer(start(CONVFUSE_CUDA_DRIVER=tmp_path / "absent.so")).startswith("the CUDA driver was not found")
    assert answer(start(CONVFUSE_CUDA_DRIVER="libm.so.6")).startswith("the CUDA driver is too old: it lacks cuInit")


def test_a_missing_nvrtc_is_named(start, tmp_path):
    assert answer(start(CONVFUSE_NVRTC=tmp_path / "absent.so")).startswith("NVRTC was not found")


def test_an_old_or_absent_gpu_is_named(monkeypatch):
    problem = problem_of(case_of([1, 2, 8], 2, [3]))
    monkeypatch.setitem(gpusim.DEVICES, "sm_75", gpusim.DEVICES["sm_86"]._replace(capability=75))
    with gpu("sm_75"), pytest.raises(RuntimeError, match=r"too old: .* is sm_75, but convfuse needs sm_80"):
        _native.Plan(problem, options())
    with gpu("sm_80"), pytest.raises(ValueError, match="device_index is 3, but must be from 0 to 0"):
        _native.Plan(problem, options(device_index=3))


def test_racing_processes_leave_one_entry_that_the_next_one_uses(start, tmp_path):
    assert all(answer(process).startswith("plain/") for process in [start(), start(), start()])
    (entry,) = tmp_path.iterdir()
    os.utime(entry, (0, 0))
    inode = entry.stat().st_ino
    assert answer(start()).startswith("plain/")
    assert entry.stat().st_ino == inode, "it was written again"
    assert entry.stat().st_mtime > 0, "its use must protect it from eviction"


def test_a_damaged_entry_is_a_miss(start, tmp_path):
    answer(start())
    (entry,) = tmp_path.iterdir()
    good = entry.read_bytes()
    for damaged in (b"", good[:-100], good[:-100] + b"#" + good[-99:], good.replace(b"cache 1", b"cache 2")):
        entry.write_bytes(damaged)
        assert answer(start()).startswith("plain/")
        assert entry.read_bytes() == good


def test_a_cache_that_cannot_be_written_does_no_harm(start, tmp_path):
    (tmp_path / "file").touch()  # unlike a read-only folder, this stops root too
    for home in (tmp_path / "file", None):
        assert answer(start(CONVFUSE_CACHE_DIR=None, XDG_CACHE_HOME=None, HOME=home)).startswith("plain/")
    assert [path.name for path in tmp_path.iterdir()] == ["file"]


def test_the_cache_drops_its_oldest_entries_and_nothing_else(start, tmp_path):
    folder = tmp_path / "convfuse"
    folder.mkdir()
    names = ["notes.txt", f"{1:016x}.convfuse.draft", *(f"{number:016x}.convfuse" for number in (2, 3, 4))]
    for age, name in enumerate(names):
        with open(folder / name, "wb") as file:
            file.truncate(100 << 20)  # sparse
        os.utime(folder / name, (age, age))
    answer(start(CONVFUSE_CACHE_DIR=None, XDG_CACHE_HOME=tmp_path))
    assert [(folder / name).exists() for name in names] == [True, False, False, True, True]


def test_a_new_batch_or_image_size_needs_no_new_kernel():
    first, second = (
        case_of([batch, 64, height, 1024], 64, [3, 3], padding=[1, 1]) for batch, height in ((8, 1024), (5, 600))
    )
    for arch in ("sm_80", "sm_90a"):
        assert [convolution.source for convolution in convolutions(first, arch)] == [
            convolution.source for convolution in convolutions(second, arch)
        ]


def test_each_workload_has_several_candidates_of_each_family():
    for case in WORKLOADS.values():
        names = ranking(case, "sm_90a")
        assert sum(name.startswith("mma/") for name in names) >= 3
        assert len(set(names)) == len(names)
