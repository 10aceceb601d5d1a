"""`explain`: runs a model once, and reports what happened to each convolution.

`subject` makes the call and undoes its effects, `recorder` hears from it, and `timing` repeats its parts. `rows` has
the result and how it is printed, with what `advice` knows to do about each reason.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from convfuse._explain import timing
from convfuse._explain.recorder import Recorder
from convfuse._explain.rows import PYTORCH, Explanation, Row
from convfuse._explain.subject import Subject

__all__ = ["PYTORCH", "Row", "explain"]


def explain(model: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Explanation:
    """A table with a row for each convolution: its kernel, what was fused, what stayed in PyTorch, where and why.

    `model` is a module, a method such as `vae.decode`, a pipeline or a function. It is called once with these
    arguments, optimized if it is not already. Its buffers, the arguments and the random generators are as before
    afterwards. `explain(...).timed()` adds each layer's time beside PyTorch's.
    """
    subject = Subject(model, args, kwargs)
    with subject.prepared():
        return Explanation(Recorder(subject, timed=False).listen(), _timed=functools.partial(_timed, subject))


def _timed(subject: Subject) -> Explanation:
    with subject.prepared():
        rows = Recorder(subject, timed=True).listen()
        return Explanation(rows, *timing.of_whole(subject), functools.partial(_timed, subject))
