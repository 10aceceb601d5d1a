"""The files that a run leaves. There are at most seven, and each is whole at every moment."""

import dataclasses
import json
import time
import zipfile

import torch
from convfuse import _native
from convfuse._bench import machine, revision
from convfuse._files import InputError, read_json, replace
from convfuse._records.reader import read_results
from convfuse._records.results import OURS
from convfuse._version import __version__

from gpu_check.samples import Samples
from gpu_check.suites import ROOT


class Folder:
    def __init__(self, path):
        self.path, self.log, self.summary, self.cpu = path, path / "log.txt", path / "summary.json", path / "cpu.json"
        self.samples = {"workloads": Samples(path / "results.json"), "layers": Samples(path / "layers.json")}

    def clear(self, only_more):
        """Moves what this run would replace into previous.zip, so that it is neither lost nor taken for this run's."""
        self.path.mkdir(parents=True, exist_ok=True)
        files = [self.log, self.summary, self.cpu, self.samples["layers"].path]
        files += [] if only_more else [self.samples["workloads"].path, self.path / "instructions.json"]
        if files := [file for file in files if file.exists()]:
            with zipfile.ZipFile(self.path / "previous.zip", "a", zipfile.ZIP_DEFLATED) as archive:
                run = len({name.partition("/")[0] for name in archive.namelist()}) + 1
                for file in files:
                    archive.write(file, f"{run}/{file.name}")
            for file in files:
                file.unlink()

    def save_summary(self, facts, session, finished=False):
        state = {
            "finished": finished,
            "families": ["plain", "mma", *["wgmma"] * session.wgmma_allowed],
            "wgmma_failure": session.wgmma_failure,
            "steps": [dataclasses.asdict(verdict) for verdict in session.verdicts],
        }
        replace(self.summary, json.dumps(facts | state, indent=1) + "\n")

    def identify(self, root=ROOT):
        """Finds the commit that has the sources which ran, and enters it in the summary and the raw results."""
        summary = read_json(self.summary)
        if not (commit := revision.commit_with(root, summary["sources"])):
            raise InputError(f"{self.summary}: no commit of {root} has the sources {summary['sources']}")
        unnamed = f"+sources.{summary['sources']}"
        for path in filter(lambda path: path.exists(), [self.cpu, *(each.path for each in self.samples.values())]):
            (results,) = read_results(path)
            for built in (attempt.revision for outcome in results.outcomes for attempt in outcome.attempts):
                if built.project == OURS and built.version.endswith(unnamed):
                    built.version, built.commit = built.version.removesuffix(unnamed), commit
            replace(path, results.to_json())
        replace(self.summary, json.dumps(summary | {"commit": commit}, indent=1) + "\n")
        return commit


def facts(rehearse):
    """What a summary says of the run before its first step."""
    return {
        "rehearsal": rehearse,
        "started": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
        "version": __version__,
        "commit": revision.revision().commit,
        "sources": revision.sources_digest(ROOT),
        "toolchain": machine.toolchain(),
        "pytorch": str(torch.__version__),
        "gpu": "none: a rehearsal" if rehearse else torch.cuda.get_device_name(0),
        "instruction_sets": _native.instruction_sets(),
    }
