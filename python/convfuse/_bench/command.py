"""Runs `convfuse bench`."""

from __future__ import annotations

import contextlib
import functools
import importlib.util
import time
from argparse import Namespace
from collections.abc import Callable, Iterator

import torch
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

import convfuse
from convfuse import _files
from convfuse._bench import contest, machine, memory, peers, tables
from convfuse._bench.modes import Mode
from convfuse._bench.workloads import CaseWorkload, Workload, resolve
from convfuse._files import InputError, first_line
from convfuse._records.documents import to_yaml
from convfuse._records.results import PASSED, Results
from convfuse._records.submission import submission
from convfuse._terminal import console


def bench(options: Namespace) -> int:
    _files.check_outputs([options.record, options.results], options.workloads)
    if options.record and not importlib.util.find_spec("rfc8785"):
        raise InputError("--record needs rfc8785; save --results here, and give them to `convfuse report --record`")
    device = _device(options.device)
    if options.threads:
        torch.set_num_threads(options.threads)
    mode = _mode(options)
    chosen = peers.choose(options.peers, device, mode)
    settings = contest.Settings(
        device, chosen, options.samples, options.algorithms, options.frozen, options.direct_only, options.seconds, mode
    )
    batch, exactly = options.exact_batch or options.batch, bool(options.exact_batch)
    named = resolve(options.workloads, batch=batch, exactly=exactly, evaluate=options.eval, train=options.train)
    workloads = [workload for workload in named if options.only in workload.name]
    if not workloads:
        raise InputError(
            f"--only is {options.only!r}, but must be part of a workload's name, such as {named[0].name!r}"
        )

    output = console()
    with contextlib.ExitStack() as stack:
        if device.type == "cuda":
            stack.enter_context(torch.cuda.device(device))
            stack.enter_context(machine.switched(torch.backends.cudnn, benchmark=True))
            _admit_hopper_kernels(device)
        ceilings = machine.ceilings(device)
        protocol = machine.protocol(device, options.samples, seconds=options.seconds, mode=mode)
        results = Results(machine.environment(device), protocol, *ceilings, [], mode.title)
        output.print(tables.heading(results), end="\n\n")
        stack.callback(_print_tables, results, options, output)  # after an interruption too
        writers = [
            (stack.enter_context(_files.replacing_in_stages(path)), render)
            for path, render in (
                (options.results, results.to_json),
                (options.record, lambda: to_yaml(submission([results]))),
            )
            if path
        ]
        all_passed = True
        show = stack.enter_context(_progress_bar(output, len(workloads)))
        for index, workload in enumerate(workloads):
            finished = len(results.outcomes)
            passed, message = _attempt(workload, settings, results, functools.partial(show, index, workload.name))
            all_passed &= passed
            if len(results.outcomes) > finished:
                for save, render in writers:
                    save(render())
            output.print(message, style="" if passed else "red")
    return 0 if all_passed else 1


def _mode(options: Namespace) -> Mode:
    """Raises `InputError` for flags that do not go together."""
    if options.batch and options.exact_batch:
        raise InputError("--batch and --exact-batch exclude each other")
    if options.autocast and options.dtype != "float32":
        raise InputError(f"--autocast converts a float32 model as it runs, but --dtype is {options.dtype}")
    if options.train and options.frozen:
        raise InputError("--frozen does not go with --train, whose weights would change in every step")
    if options.train and options.algorithms:
        raise InputError("--algorithms compares forward passes, and does not go with --train")
    return Mode(options.train, getattr(torch, options.dtype), options.autocast and getattr(torch, options.autocast))


def _device(name: str | None) -> torch.device:
    if name == "cpu" or (name is None and not torch.cuda.is_available()):
        return torch.device("cpu")
    if not torch.cuda.is_available():
        cause = "finds no GPU or no driver" if torch.version.cuda else "was built without CUDA"
        raise InputError(f"--device is {name}, but this PyTorch {cause}")
    index = int((name or "").partition(":")[2] or torch.cuda.current_device())
    if index >= torch.cuda.device_count():
        raise InputError(f"--device is {name}, but the last GPU is cuda:{torch.cuda.device_count() - 1}")
    return torch.device("cuda", index)


def _admit_hopper_kernels(device: torch.device) -> None:
    """A failed selftest says so itself, and leaves the other kernel families to be timed."""
    from convfuse._cuda import selftest

    try:
        selftest.ensure(device.index)
    except RuntimeError as error:
        raise InputError(f"{device} cannot be used, but --device cpu can: {error}") from None


def _attempt(
    workload: Workload, settings: contest.Settings, results: Results, progress: contest.Progress
) -> tuple[bool, str]:
    """Adds the workload's outcome to the results, if it gets that far. Returns whether all was well, and a message."""
    try:
        if isinstance(workload, CaseWorkload) and workload.case.expect:
            return _refusal(workload, settings.device)
        progress("estimating its memory", 0)
        memory.release(settings.device)
        footprint, room = workload.footprint(), memory.available(settings.device)
        crowd = 1 + len(settings.peers), sum(bool(peer.package) for peer in settings.peers)
        needs = functools.partial(footprint.needed, *crowd, train=settings.mode.train)
        if (needed := needs(exact=False)) > room:
            batch = int(0.9 * footprint.batch * room / needed)
            advice = f"try --batch {batch}" if batch else "one sample is too much, so --batch will not help"
            sizes = f"it needs about {needed / 1e9:,.1f} GB, and {room / 1e9:,.1f} GB are free"
            return False, f"{workload.name}: does not fit in memory: {sizes}; {advice}"
        exact = footprint.suits_float64 and needs(exact=True) <= room
        outcome = contest.run(workload, settings, exact=exact, progress=progress)
    except Exception as error:  # the other workloads still run
        if memory.ran_out(error):
            return False, f"{workload.name}: does not fit in memory; try a smaller --batch"
        kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
        return False, f"{workload.name}: FAILED, {kind}{first_line(error)}"
    outcome.floor_ns = results.floor_ns(outcome)
    results.outcomes.append(outcome)
    message = "\n  ".join(filter(None, [tables.summary(outcome), workload.advice]))
    return all(attempt.status == PASSED for attempt in (outcome.ours, *outcome.forced)), message


def _refusal(workload: CaseWorkload, device: torch.device) -> tuple[bool, str]:
    """Runs a case that is marked as an error."""
    try:
        workload.validate()
        model, inputs = workload.build(device)
        convfuse.optimize(model, strict=True)(*inputs)
    except (ValueError, RuntimeError) as error:
        return True, f"{workload.name}: refused, as expected: {first_line(error)}"
    return False, f"{workload.name}: FAILED, it was accepted, but the case expects an error"


def _print_tables(results: Results, options: Namespace, output: Console) -> None:
    if results.outcomes:
        if options.algorithms:
            tables.print_algorithms(results.outcomes, output)
        tables.print_times(results.outcomes, output)
        tables.print_comparison(results.outcomes, options.statistic, output)


@contextlib.contextmanager
def _progress_bar(output: Console, total: int) -> Iterator[Callable[[int, str, str, float], None]]:
    """The bar is drawn between samples, and has no thread that would run during one."""
    terminal = output if output.is_terminal else console(stderr=True)
    columns = BarColumn(20), MofNCompleteColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    options = {"auto_refresh": False, "transient": True, "redirect_stdout": False, "disable": not terminal.is_terminal}
    with Progress(*columns, console=terminal, **options) as bar:  # type: ignore[arg-type]
        task, drawn = bar.add_task("", total=total), 0.0

        def show(index: int, name: str, stage: str, part: float) -> None:
            nonlocal drawn
            if not part or time.monotonic() - drawn > 0.2:
                bar.update(task, completed=index + part, description=f"{name}: {stage}", refresh=True)
                drawn = time.monotonic()

        yield show
