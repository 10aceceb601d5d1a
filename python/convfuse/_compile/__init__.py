"""The back end of `torch.compile(model, backend="convfuse")`: fuses, and hands the rest of the graph to Inductor.

`sites` puts a site in the place of each convolution. `regions` makes one operator of as many nodes around them as it
can: `programs` writes those out as its argument, and `running` runs that. Each site that is left becomes an operator.
Where gradients are wanted, `training` may run the whole graph on regions instead.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from torch.fx import GraphModule

from convfuse import _internals
from convfuse._compile import regions, running, sites, training
from convfuse._settings import Settings


def backend(module: GraphModule, inputs: Sequence[Any], mode: str | None = None, options: Any = None, **_: Any) -> Any:
    """`options` may hold the keywords of `optimize`. The others, and `mode`, are Inductor's."""
    options = dict(options or {})
    settings = Settings(**{name: bool(options.pop(name)) for name in Settings._fields if name in options})
    by_default = mode in (None, "default") and not options
    if by_default and training.is_best_uncompiled(module):
        return training.as_regions(module, settings)
    fuse(module, settings)
    if by_default and regions.are_all(module.graph):
        return running.without_dispatcher(module)
    return _internals.compile_with_inductor(module, inputs, mode, {k.replace("-", "_"): v for k, v in options.items()})


def fuse(module: GraphModule, settings: Settings) -> None:
    """Rewrites a graph of Dynamo's in place, with the graphs inside it such as a checkpoint's."""
    for part in module.modules():
        if isinstance(part, GraphModule):
            sites.place(part.graph, settings)
            if part is module:  # an inner graph may be traced again, with gradients or under a transform
                regions.place(part.graph, settings)
            sites.make_operators(part.graph)
            part.recompile()
