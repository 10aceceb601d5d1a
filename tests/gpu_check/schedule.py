"""What runs, and in which order: what is worth most and risks least comes first, so wgmma waits for the other times."""

import os
import sys

from gpu_check.runner import Step
from gpu_check.suites import FAMILIES, ROOT, SMALL_CASES

_PYTHON = [sys.executable, "-m"]
_PYTEST = [*_PYTHON, "pytest", "-v", "--tb=short", "-p", "no:cacheprovider", "--continue-on-collection-errors"]
_NO_TESTS = 5  # pytest's exit status


def _use_of_wgmma(contestant):
    return {"wgmma": "needed", "convfuse": "if allowed"}.get(contestant, "never")


class Schedule:
    def __init__(self, session, folder, *, rehearse, patience, sm_90):
        self._session, self._folder, self._rehearse, self._patience = session, folder, rehearse, patience
        self._sm_90 = sm_90

    def _module(self, name, *arguments):
        return [*_PYTHON, name, *arguments, *["--rehearse"] * self._rehearse]

    def main(self):
        run = self._session.run
        warm_up = self._module("gpu_check.contestants", "workloads", "compile", "--samples", "1")
        rounding = [*_PYTHON, "gpu_check.rounding", *["--device", "cpu", "--small"] * self._rehearse]
        run(
            self._compile("workloads"),
            *(self._check(family, share=0.22) for family in ("plain", "mma")),
            Step("cuDNN's rounding", rounding, share=0.22),
            Step("fill torch.compile's cache", warm_up, share=0.22, optional=True),
        )
        for contestant in ("pytorch", "mma", "plain", "compile"):
            run(self._time("workloads", contestant))
        instructions = self._module("gpusim.hardware", "--results", str(self._folder.path))
        run(self._check("wgmma"), Step("instructions", instructions))
        for contestant in ("wgmma", "convfuse"):
            run(self._time("workloads", contestant))
        run(self._selftest(), self._graphs(), self._tests_marked_gpu(), *([] if self._rehearse else self._sanitizers()))
        self._session.catch_up()

    def more(self, alone):
        """With `alone`, this is the whole run."""
        run = self._session.run
        run(self._compile("layers"), *self._cpu_tests(), *[self._check("wgmma", share=0.22)] * alone)
        for contestant in ("pytorch", "mma", "plain", "wgmma", "convfuse"):
            run(self._time("layers", contestant))
        self._session.catch_up()
        run(self._cpu_times())

    def _compile(self, suite):
        return Step(f"{suite}: compile", self._module("gpu_check.candidates", suite), share=0.22, optional=True)

    def _check(self, family, **more):
        command, use = self._module("gpu_check.kernels", family), _use_of_wgmma(family)
        name = f"{family}: float64" + ", stream, graph" * (not self._rehearse)
        return Step(name, command, patience=self._patience, wgmma=use, resumable=True, **more)

    def _graphs(self):
        command = self._module("gpu_check.graphs")
        return Step("graphs: float64", command, share=0.2, patience=self._patience, wgmma="if allowed", resumable=True)

    def _time(self, suite, contestant):
        return Step(
            f"{suite}: time {'torch.compile' if contestant == 'compile' else contestant}",
            self._module("gpu_check.contestants", suite, contestant),
            patience=self._patience * (3 if contestant == "compile" else 1),
            wgmma=_use_of_wgmma(contestant),
            timed=True,
            optional=suite == "layers",
            resumable=True,
            save=self._folder.samples[suite].save,
        )

    def _selftest(self):
        name = "selftest" + ": only its --help" * self._rehearse
        command = [*_PYTHON, "convfuse", "selftest", *["--help"] * self._rehearse]
        return Step(name, command, share=0.2, wgmma="needed" if self._sm_90 else "never")

    def _tests_marked_gpu(self):
        """Only their files are collected, since others may import what this machine lacks."""
        files = [str(path) for path in sorted(ROOT.glob("tests/**/test_*.py")) if "mark.gpu" in path.read_text()]
        command, more = [*_PYTEST, "-m", "gpu", *files], {"wgmma": "if allowed", "not_applicable": _NO_TESTS}
        return Step("tests marked gpu", command, share=0.2, patience=2 * self._patience, **more)

    def _sanitizers(self):
        for tool in ("memcheck", "racecheck"):
            sanitizer = ["compute-sanitizer", "--tool", tool, "--error-exitcode", "1", "--report-api-errors", "no"]
            for family in (*FAMILIES, "graphs"):
                module = ["gpu_check.graphs"] if family == "graphs" else ["gpu_check.kernels", family]
                yield Step(
                    f"{family}: {tool}",
                    [*sanitizer, *self._module(*module, "--once")],
                    {"PYTORCH_NO_CUDA_MEMORY_CACHING": "1"},  # or an overrun would stay inside PyTorch's pool
                    share=0.2,
                    wgmma=_use_of_wgmma(family),
                    cannot_run="Device not supported",
                )

    def _cpu_tests(self):
        """These are the Python tests that reach every kernel of every instruction set. They need no GoogleTest."""
        variables = {"CUDA_VISIBLE_DEVICES": "", "OMP_NUM_THREADS": str(min(4, len(os.sched_getaffinity(0))))}
        variables["OMP_WAIT_POLICY"] = "passive"  # the compilers have the other cores
        files = [str(ROOT / "tests/python" / name) for name in ("test_functional.py", "test_spellings.py")]
        name = "CPU: tests" + ", only collected" * self._rehearse
        tests = [*_PYTEST, *["--collect-only", "-qq"] * self._rehearse, *files]
        yield Step(name, tests, variables, share=0.22, optional=True)
        cases = [*self._cpu_bench(ROOT / "tests/edge_cases.json"), "--peers", "none", "--samples", "1"]
        yield Step("CPU: edge cases", cases, variables, share=0.22, optional=True)

    def _cpu_times(self):
        sources = [ROOT / "python/convfuse/_bench/headline.json", ROOT / "benchmarks/real_layers.json"]
        command = self._cpu_bench(*[SMALL_CASES] if self._rehearse else sources)
        command += ["--peers", "eager,channels_last", "--samples", "5", "--results", str(self._folder.cpu)]
        return Step("CPU: times", command, {"CUDA_VISIBLE_DEVICES": ""}, share=1, timed=True, optional=True)

    def _cpu_bench(self, *sources):
        return [*_PYTHON, "convfuse", "bench", *map(str, sources), "--device", "cpu", "--algorithms"]
