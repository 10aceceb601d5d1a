"""Runs every check that needs a real GPU, carries on after a failure, and prints a short table last."""

import argparse
import functools
import os
import signal
import sys
import time
from pathlib import Path

import torch
from convfuse._files import InputError, cause_of

from gpu_check import items
from gpu_check.folder import Folder, facts
from gpu_check.runner import Log
from gpu_check.schedule import Schedule
from gpu_check.session import Session, say
from gpu_check.table import table

_WITH_THE_BUILD, _AT_LEAST = 570, 300  # seconds; a borrowed machine often allows a command ten minutes
_PATIENCE = 40  # seconds
_REHEARSAL, _REHEARSAL_PATIENCE = 3600, 120  # a few cores compile and simulate every kernel


def _injection(text):
    mishap, _, name = text.partition("=")
    if mishap not in items.MISHAPS or not name:
        raise argparse.ArgumentTypeError(f"{text!r} must be one of {', '.join(items.MISHAPS)}, then = and a text")
    return mishap, name


def _parser():
    parser = argparse.ArgumentParser("make gpu-check", description=__doc__)
    add = parser.add_argument
    add("--results", type=Path, required=True, help="the folder for the log and the raw samples")
    add("--seconds", type=float, help=f"for all steps together; default: what the build has left of {_WITH_THE_BUILD}")
    add("--patience", type=float, help=f"the seconds of silence that count as a hang; default: {_PATIENCE}")
    add("--more", action="store_true", help="run only what otherwise gets the time left: model layers, and the CPU")
    add("--rehearse", action="store_true", help="run what can run without a GPU, at small sizes")
    add(
        "--inject",
        type=_injection,
        action="append",
        default=[],
        metavar="MISHAP=TEXT",
        help="a fault, crash or hang in each check or timing that has TEXT in its name, such as hang=wgmma/",
    )
    add("--identify", action="store_true", help="run nothing, but enter the commit in results made without git")
    add("--started", type=float, default=time.time(), help=argparse.SUPPRESS)  # when make did
    return parser


def _check(options, folder):
    folder.clear(options.more)
    known, rehearse = facts(options.rehearse), options.rehearse
    left = max(_AT_LEAST, options.started + _WITH_THE_BUILD - time.time())
    sm_90 = rehearse or torch.cuda.get_device_capability(0) == (9, 0)
    hopper = sm_90 and os.environ.get("CONVFUSE_WGMMA") != "0"
    save = functools.partial(folder.save_summary, known)
    seconds = options.seconds or (_REHEARSAL if rehearse else left)
    session = Session(seconds, Log(folder.log), hopper=hopper, injected=options.inject, changed=save)
    patience = options.patience or (_REHEARSAL_PATIENCE if rehearse else _PATIENCE)
    schedule = Schedule(session, folder, rehearse=rehearse, patience=patience, sm_90=sm_90)
    save(session)
    try:
        if not options.more:
            schedule.main()
        schedule.more(alone=options.more)
        save(session, finished=True)
    finally:
        say("\n" + table(session, folder, known))
    return int(any(verdict.bad for verdict in session.verdicts))


def main(arguments=None):
    parser = _parser()
    options = parser.parse_args(arguments)
    folder = Folder(options.results)
    try:
        if options.identify:
            say(f"The results in {folder.path} are those of commit {folder.identify()}.")
            return 0
        if not options.rehearse and not torch.cuda.is_available():
            parser.exit(2, "PyTorch finds no GPU. `make gpu-check ARGS=--rehearse` runs what can run without one.\n")
        return _check(options, folder)
    except InputError as error:
        parser.exit(2, f"{error}\n")
    except OSError as error:
        parser.exit(2, f"{error.filename or folder.path}: {cause_of(error)}\n")
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # the table is then still printed
    sys.exit(main())
