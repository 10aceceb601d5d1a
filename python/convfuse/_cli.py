"""The `convfuse` command: its arguments and its exit status (docs/cli.md)."""

from __future__ import annotations

import argparse
import contextlib
import errno
import os
import platform
import re
import sys
from collections.abc import Sequence
from typing import TextIO

from convfuse._files import InputError, cause_of, printable, shortened
from convfuse._version import __version__

_STATISTICS = ("mean", "least")
_DTYPES = ("float32", "bfloat16", "float16")
_WRITE_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.EBADF, errno.EAGAIN)


def _count(text: str) -> int:
    if not re.fullmatch("[1-9][0-9]{0,8}", text):
        raise argparse.ArgumentTypeError(f"{text!r} must be a whole number, 1 or more")
    return int(text)


def _threads(text: str) -> int:
    if (count := _count(text)) > 1024:
        raise argparse.ArgumentTypeError(f"{count} must be at most 1024")
    return count


def _seconds(text: str) -> float:
    if not re.fullmatch(r"[0-9]{1,6}(\.[0-9]{1,6})?|\.[0-9]{1,6}", text) or not float(text):
        raise argparse.ArgumentTypeError(f"{text!r} must be a number of seconds, more than 0")
    return float(text)


def _device(text: str) -> str:
    if not re.fullmatch("cpu|cuda(:[0-9]{1,3})?", text):
        raise argparse.ArgumentTypeError(f"{text!r} must be cpu, cuda or cuda:N")
    return text


def parser() -> argparse.ArgumentParser:
    # Abbreviated flags are off: a later flag would break the scripts that used one.
    top = argparse.ArgumentParser("convfuse", description="Fused convolutions for PyTorch.", allow_abbrev=False)
    top.add_argument("--version", action="version", version=f"convfuse {__version__}")
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)

    add = command("bench", "check convfuse's results, then time it beside PyTorch").add_argument
    add(
        "workloads",
        nargs="*",
        metavar="WORKLOAD",
        help="a name such as level1/81, a case file (.json) or a file of models (.py); default: the five workloads",
    )
    add("--device", type=_device, help="cpu, cuda or cuda:N; default: cuda where there is a GPU")
    add("--batch", type=_count, metavar="N", help="at most N samples in a batch")
    add("--exact-batch", type=_count, metavar="N", help="N samples in a batch, even if the workload has fewer")
    add("--train", action="store_true", help="time a forward and a backward pass, and measure their peak memory")
    add("--dtype", choices=_DTYPES, default="float32", help="of the model and its inputs; default: float32")
    add("--autocast", choices=_DTYPES[1:], help="run the float32 model under torch.autocast to this dtype")
    add("--only", default="", metavar="TEXT", help="only the workloads with TEXT in their name")
    add("--threads", type=_threads, metavar="N", help="CPU threads, for everyone; default: PyTorch's")
    add(
        "--peers",
        default="eager,channels_last,compile",
        metavar="LIST",
        help="none, or some of eager,channels_last,compile,onnxruntime,openvino; default: the first three",
    )
    add("--samples", type=_count, metavar="N", help="timed calls; default: 100, or on a CPU what fits in --seconds")
    add("--seconds", type=_seconds, default=5, metavar="S", help="for each workload's samples on a CPU; default: 5")
    add("--statistic", choices=_STATISTICS, default="mean", help="of the samples, in the last table; default: mean")
    add("--algorithms", action="store_true", help="time every algorithm that applies beside the planner's choice")
    add("--frozen", action="store_true", help="let convfuse pack the weights once")
    add("--direct-only", action="store_true", help="keep convfuse to direct algorithms")
    add("--eval", action="store_true", help="put a problem file's model in eval mode")
    add("--record", metavar="FILE", help="write a KernelIndex submission (YAML)")
    add("--results", metavar="FILE", help="write the raw samples (JSON)")

    add = command("report", "verify KernelIndex records and rank their runs").add_argument
    add("files", nargs="+", metavar="RECORD", help="a submission, a published record or its page, or raw results")
    add("--statistic", choices=_STATISTICS, default="mean", help="rank and draw by this time; default: mean")
    add("--html", metavar="FILE", help="write a self-contained page with a chart for each workload")
    add("--chart", metavar="FILE", help="write one chart of the speed-ups (.svg, .png or .pdf)")
    add("--record", metavar="FILE", help="turn raw results into a KernelIndex submission (YAML)")

    add = command("refit", "fit the planner's cost models to this machine").add_argument
    add("--device", type=_device, help="cpu, cuda or cuda:N; default: cpu")
    add("--threads", type=_threads, metavar="N", help="CPU threads; default: PyTorch's")
    add("--layers", type=_count, metavar="N", help="how many layers to time; default: 360, or 72 on a GPU")
    add("--rates", default="convfuse-rates.txt", metavar="FILE", help="where to write the rates; default: %(default)s")
    add("--timings", metavar="FILE", help="where to write the timings; default: convfuse-timings.json")
    add("--from", dest="source", metavar="FILE", help="fit these saved timings, and time nothing")

    commands.add_parser("selftest", help="test the GPU kernels on this machine", add_help=False)
    return top


def _run(arguments: Sequence[str]) -> int:
    top = parser()
    options, rest = top.parse_known_args(arguments)
    if options.command == "selftest":
        from convfuse._cuda import selftest

        return selftest.main(rest)
    if any(argument.startswith("-") or options.command == "refit" for argument in rest):
        top.error(f"unrecognized arguments: {' '.join(rest)}")
    if options.command == "refit":
        from convfuse._refit.command import refit

        return refit(options)
    if options.command == "report":  # argparse leaves over the files that follow a flag
        from convfuse._report.command import report

        options.files += rest
        return report(options)
    from convfuse._bench.command import bench

    options.workloads += rest
    return bench(options)


def _restart_without_malloc_caches() -> None:
    """The benchmark keeps freed memory. glibc's caches of small blocks would hold the slivers around each aligned
    tensor, so that its place is never used again and the heap grows by gigabytes. Only a new process can drop them."""
    tunables = os.environ.get("GLIBC_TUNABLES", "")
    if platform.libc_ver()[0] == "glibc" and "glibc.malloc.tcache_count" not in tunables:
        tunables = f"{tunables}:glibc.malloc.tcache_count=0:glibc.malloc.mxfast=0".lstrip(":")
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], os.environ | {"GLIBC_TUNABLES": tunables})


def _flush(stream: TextIO | None) -> None:
    """What cannot be written is dropped, or Python would complain of it again as it exits."""
    if stream is None:
        return
    try:
        stream.flush()
    except OSError:
        with contextlib.suppress(OSError), open(os.devnull, "w") as nowhere:
            os.dup2(nowhere.fileno(), stream.fileno())
        raise


def _stop(status: int, message: str) -> int:
    """Says why in one line, whatever names the message holds."""
    with contextlib.suppress(OSError):
        try:
            if sys.stderr:
                print(f"convfuse: {printable(shortened(message, 1000))}", file=sys.stderr)
        finally:
            _flush(sys.stderr)
    return status


def main(arguments: Sequence[str] | None = None) -> int:
    """Returns 0 on success, 1 if a workload or test failed, 2 for an unusable file and 130 after an interruption."""
    if arguments is None and sys.argv[1:2] == ["bench"]:
        _restart_without_malloc_caches()
    try:
        try:
            return _run(sys.argv[1:] if arguments is None else arguments)
        finally:
            _flush(sys.stdout)
    except InputError as error:
        return _stop(2, f"error: {error}")
    except KeyboardInterrupt:
        return _stop(130, "interrupted")
    except BrokenPipeError:
        return 141
    except OSError as error:  # a user's files raise InputError, so one without a name is a stream's
        subject = error.filename or ("cannot write to standard output" if error.errno in _WRITE_ERRORS else "")
        return _stop(2, f"error: {subject}{': ' * bool(subject)}{cause_of(error)}")
    except MemoryError:
        return _stop(1, "error: out of memory")
