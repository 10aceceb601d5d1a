"""Lists a case's kernels without running any, and as a program compiles them into the disk cache on every core."""

import argparse
import contextlib
import functools
import os
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import convfuse
import gpusim
import torch
from convfuse import _cuda, _native
from convfuse._bench.cases import read_cases
from convfuse._bench.layers import build_inputs, build_layer
from convfuse._cuda.planning import Planner
from convfuse._launch.launch import CpuLaunch, CudaLaunch

from gpu_check.suites import FAMILIES, SMALL_CASES, SUITES, cases_of, family_of

_REHEARSED = 2  # candidates of each family


class _Launched(BaseException):
    pass


@functools.cache
def _problem(case, rehearse):
    """The one that a call on the device itself poses, since the layout of a result can depend on the device."""
    device, kind = ("cpu", CpuLaunch) if rehearse else ("cuda", CudaLaunch)
    fast = convfuse.optimize(build_layer(case).to(device), strict=True)
    stop = mock.patch.object(kind, "__call__", autospec=True, side_effect=_Launched)
    with torch.no_grad(), stop as call, contextlib.suppress(_Launched):
        fast(*build_inputs(case, device))
    return call.call_args.args[0].problem


def _options(algorithm=""):
    return _native.Options(device=_native.Device.cuda, allow_tf32=_cuda.allow_tf32(), algorithm=algorithm)


def of_family(case, family, rehearse=False):
    """Those that apply, cheapest first."""
    if rehearse:
        gpusim.install("sm_90a", 3)
    found = [each for each in _native.candidates(_problem(case, rehearse), _options()) if not each.refusal]
    return [each for each in found if family_of(each.name) == family][: _REHEARSED if rehearse else None]


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", choices=SUITES)
    parser.add_argument("--rehearse", action="store_true")
    given = parser.parse_args(arguments)
    os.environ["CONVFUSE_WGMMA"] = "1"  # nothing runs
    wanted = [
        (case, candidate)
        for family in FAMILIES
        for case in cases_of(given.suite, given.rehearse)
        for candidate in of_family(case, family, given.rehearse)
    ]
    if given.suite == "workloads":  # the other families' checks run meanwhile, and compile for themselves
        small = read_cases(SMALL_CASES)
        wanted += [(case, first) for case in small for first in of_family(case, "wgmma", given.rehearse)[:1]]
    codes, gpu = {}, _native.cuda.Gpu(0)
    for case, candidate in wanted:
        (kernel,) = Planner(_problem(case, given.rehearse), _options(candidate.name)).shortlist()
        codes |= {code.source: code for code in kernel.codes}
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        jobs = [pool.submit(gpu.precompile, code) for code in codes.values()]
    for job in jobs:  # a failure has not stopped the others
        job.result()
    print(f"{len(codes)} kernels for {len(wanted)} candidates")


if __name__ == "__main__":
    main()
