"""What the benchmark can run: a case, or a model from a Python file."""

from __future__ import annotations

import abc
import contextlib
import dataclasses
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from convfuse import _internals, _native
from convfuse._bench import layers, memory, shapes
from convfuse._bench.accuracy import EPILOGUE_FLOOR, tensors
from convfuse._bench.cases import Case, headline, read_cases
from convfuse._bench.model_files import ModelFile, Problem
from convfuse._files import InputError, brief
from convfuse._records.catalogue import CATALOGUE
from convfuse._records.manifests import sha256
from convfuse._records.submission import SEED


class Batch(NamedTuple):
    """At most so many samples, or just so many."""

    size: int | None = None
    exactly: bool = False

    def of(self, x: Tensor) -> Tensor:
        if self.exactly and self.size and 0 < len(x) < self.size:
            x = torch.cat([x] * -(-self.size // len(x)))
        return x[: self.size]


class Workload(abc.ABC):
    name: str
    definition: str  # what is computed, in words that are the same on every machine
    catalogued: str | None  # KernelIndex's digest, if this is one of its workloads at full size
    floor = EPILOGUE_FLOOR  # of the error measure
    whole_model = False
    has_steps = True  # besides one convolution
    random = False  # whether a call draws random numbers; known after `build`
    advice = ""  # for the user; known after `build`

    @abc.abstractmethod
    def footprint(self) -> memory.Footprint:
        """Allocates no tensor of the input's size, if the workload allows that."""

    @abc.abstractmethod
    def build(self, device: torch.device) -> tuple[nn.Module, list[Any]]:
        """The stock model and its arguments, the same on every call."""


class CaseWorkload(Workload):
    def __init__(self, case: Case) -> None:
        self.case, self.name = case, case.name
        self.has_steps = bool(case.then or case.before)
        self.floor = EPILOGUE_FLOOR if self.has_steps else 0.0
        text = case.definition
        self.definition = f"The convfuse case {text if len(text) < 1900 else sha256(text.encode())}"
        twins = {known.name for known in headline() if known == dataclasses.replace(case, name=known.name)}
        self.catalogued = next((entry.workload for entry in CATALOGUE if entry.name in twins), None)

    def validate(self) -> None:
        """Raises ValueError with the library's own words for a case that it would refuse."""
        case = shapes.convolution_of(self.case)
        for name, channels in (("in_channels", case.in_channels), ("out_channels", case.out_channels)):
            if case.groups < 1 or channels % case.groups:
                raise ValueError(f"groups is {case.groups}, but must be positive and divide {name} ({channels})")
        if case.padding == "same" and set(case.stride) != {1}:
            raise ValueError(f'stride is {list(case.stride)}, but must be 1 if padding is "same"')
        padding = [0] * case.rank if isinstance(case.padding, str) else case.padding
        extents = [min(abs(d) * (k - 1), 2**62) for k, d in zip(case.kernel, case.dilation, strict=True)]
        first, second = (case.in_channels, case.out_channels)[:: 1 if case.transposed else -1]
        problem = _native.Problem(
            input_shape=case.x if case.batched else (1, *case.x),
            weight_shape=(first, second // case.groups, *case.kernel),
            transposed=case.transposed,
            stride=case.stride,
            padding=padding,
            padding_after=extents if case.padding == "same" else padding,
            dilation=case.dilation,
            output_padding=case.output_padding,
            groups=case.groups,
        )
        _native.output_shape(problem)
        shapes.after(self.case)

    def footprint(self) -> memory.Footprint:
        with torch.device("meta"):
            return memory.survey(layers.build_layer(self.case), layers.build_inputs(self.case, "meta"))

    def build(self, device: torch.device) -> tuple[nn.Module, list[Any]]:
        torch.manual_seed(SEED)
        return layers.build_layer(self.case).to(device), layers.build_inputs(self.case, device)


class ProblemWorkload(Workload):
    """One of a Python file's models."""

    whole_model = True

    def __init__(self, file: ModelFile, problem: Problem, batch: Batch, training: bool | None) -> None:
        """`training` is the model's mode, unless it stays as the file made it."""
        self.path, self.problem, self.batch, self.training = file.path, problem, batch, training
        self._blame = file.blame
        mode = "" if training is None else f", in {'training' if training else 'eval'} mode"
        self.definition = f"{problem.title} of the problem file with the digest {file.digest}{mode}"
        entry = next((entry for entry in CATALOGUE if entry.source == file.digest), None)
        self.name = entry.name if entry else problem.name
        whole = entry and len(self._sketch(batch)[0]) == len(self._sketch(Batch())[0])
        self.catalogued = entry.workload if entry and whole else None

    def _model(self) -> nn.Module:
        torch.manual_seed(SEED)
        with self._blame():
            model = self.problem.model()
        if not isinstance(model, nn.Module):
            raise InputError(f"{self.path}: {self.problem.title} gives {brief(model)}, but must give an nn.Module")
        layers.randomize_default_norms(model)
        return model if self.training is None else model.train() if self.training else model.eval()

    def _sketch(self, batch: Batch) -> list[Any]:
        """The arguments. Floating-point ones are replaced later, so they may be meta."""
        inputs = None
        with contextlib.suppress(Exception), torch.device("meta"):
            inputs = self.problem.inputs()
        if not isinstance(inputs, (list, tuple)) or any(tensors(x) and not _is_float(x) for x in inputs):
            torch.manual_seed(SEED)
            with self._blame():
                inputs = self.problem.inputs()
        if not isinstance(inputs, (list, tuple)) or not any(isinstance(x, Tensor) for x in inputs):
            raise InputError(f"{self.path}: get_inputs() must return a list of arguments, one or more of them tensors")
        first = next(x.shape[:1] for x in inputs if isinstance(x, Tensor))
        return [batch.of(x) if first and isinstance(x, Tensor) and x.shape[:1] == first else x for x in inputs]

    def footprint(self) -> memory.Footprint:
        return memory.survey(self._model(), self._sketch(self.batch))

    def build(self, device: torch.device) -> tuple[nn.Module, list[Any]]:
        model, inputs = self._model().to(device), self._sketch(self.batch)
        torch.manual_seed(SEED)
        inputs = [layers.fill_signed(torch.empty_like(x, device=device)) if _is_float(x) else x for x in inputs]
        inputs = _internals.tree_map_only(Tensor, lambda x: x.to(device), inputs)
        # A first call shows the file's own faults, and leaves lazy and weight-normed modules fit to be copied.
        versions = [_internals.version(x) for x in inputs if isinstance(x, Tensor)]
        generator = torch.cuda.default_generators[device.index] if device.type == "cuda" else torch.default_generator
        state = generator.get_state()
        with self._blame(), torch.no_grad():
            model(*inputs)
        self.random = not torch.equal(state, generator.get_state())
        if _internals.COUNTS_CHANGES and versions != [_internals.version(x) for x in inputs if isinstance(x, Tensor)]:
            raise InputError(f"{self.path}: the model changes its input in place, so no two calls would be alike")
        self.advice = _training_advice(model) if self.training is None else ""
        return model, inputs


def _training_advice(model: nn.Module) -> str:
    """Empty unless the mode changes what the model computes."""
    training = [module for module in model.modules() if module.training]
    effects = {
        "BatchNorm takes its statistics from the batch, and cannot be folded into a convolution": any(
            getattr(module, "running_mean", None) is not None for module in training
        ),
        "dropout draws random numbers, which ends a fusion": any(
            "Dropout" in type(module).__name__ and getattr(module, "p", 1) for module in training
        ),
    }
    found = "; ".join(effect for effect, applies in effects.items() if applies)
    return found and f"The model is in training mode: {found}. Add --eval to time inference."


def _is_float(value: object) -> bool:
    return isinstance(value, Tensor) and value.is_floating_point()


def resolve(
    names: Sequence[str],
    *,
    batch: int | None = None,
    exactly: bool = False,
    evaluate: bool = False,
    train: bool = False,
) -> list[Workload]:
    """The workloads that the command line names. Every file is read, and every case validated, before any runs."""
    known = {case.name: case for case in headline()}
    training = False if evaluate else train or None
    workloads: list[Workload] = []
    for name in names or known:
        path, spelled = Path(name), re.sub(r"[-_\\]", "/", name.lower())
        if spelled in known and not os.path.isfile(path):
            workloads.append(CaseWorkload(known[spelled].with_batch(batch, exactly=exactly)))
        elif path.suffix.lower() == ".py":
            file = ModelFile(path)
            workloads += [
                ProblemWorkload(file, problem, Batch(batch, exactly), training) for problem in file.problems()
            ]
        elif path.suffix or os.path.lexists(path):
            workloads += [_checked(case.with_batch(batch, exactly=exactly), name) for case in read_cases(path)]
        else:
            raise InputError(f"{brief(name)} is neither a file nor a workload; the workloads are {', '.join(known)}")
    return workloads


def _checked(case: Case, source: str) -> CaseWorkload:
    workload = CaseWorkload(case)
    if not case.expect:
        try:
            workload.validate()
        except ValueError as error:
            raise InputError(f"{source}: case {brief(case.name)}: {error}") from None
    return workload
