"""A program that imports and uses convfuse once for each private name of PyTorch, with that name hidden.

Each trial is a fork of one process that has imported PyTorch. It prints a JSON object of what each came to.
"""

import contextlib
import copy
import functools
import gc
import importlib.metadata
import inspect
import json
import os
import pkgutil
import sys
import traceback
import warnings
from importlib.machinery import SourceFileLoader
from unittest import mock

import torch
from torch import nn

ATTRIBUTES = [(nn.Module, "_replicate_for_data_parallel"), (torch.autograd.forward_ad, "_current_level")]


@contextlib.contextmanager
def hidden(name, asked):
    """From convfuse's import alone, since PyTorch itself needs the name."""
    resolve = pkgutil.resolve_name

    def resolve_others(path):
        asked.append(path)
        if path == name:
            raise AttributeError(path)
        return resolve(path)

    with contextlib.ExitStack() as stack:
        stack.enter_context(mock.patch.object(pkgutil, "resolve_name", resolve_others))
        # It passes for installed, so that Dynamo is not loaded.
        stack.enter_context(mock.patch.object(importlib.metadata, "distributions", lambda name: [mock.Mock()]))
        for owner, attribute in ATTRIBUTES:
            if attribute == name:
                stack.callback(setattr, owner, name, getattr(owner, name))
                delattr(owner, name)
        yield


def use(convfuse):
    """Whether our kernels ran."""
    stock = nn.Sequential(nn.Conv2d(2, 4, 3), nn.BatchNorm2d(4), nn.SiLU(), nn.MaxPool2d(2)).eval()
    fast, x = convfuse.optimize(copy.deepcopy(stock), frozen=True), torch.randn(2, 2, 8, 8)
    for _ in range(3):
        results = [model(x) for model in (fast, stock)]
        torch.testing.assert_close(*results)
        for model, result in zip((fast, stock), results, strict=True):
            result.sum().backward()
            with torch.no_grad():
                model[0].weight.neg_()
        torch.testing.assert_close(fast[0].weight.grad, stock[0].weight.grad, rtol=1e-4, atol=1e-4)
    fused = convfuse.functional.conv2d(x, stock[0].weight, stock[0].bias, epilogue="relu")
    torch.testing.assert_close(fused, stock[0](x).relu())
    (row,) = convfuse.explain(fast, x).rows
    assert row.kernel != "pytorch" or "lacks" in row.reason, row
    return row.kernel != "pytorch"


def trial(name):
    asked, before = [], set(sys.modules)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        with hidden(name, asked):
            import convfuse
        ours = use(convfuse)
    modules = {name: getattr(module, "__file__", "") for name, module in sys.modules.items() if name not in before}
    said = [str(each.message) for each in caught if "convfuse" in str(each.message)]
    return {"ours": ours, "asked": asked, "warnings": said, "modules": modules}


def preload(modules):
    """Spares each fork the imports of other packages, and the compiling of ours."""
    get_code = SourceFileLoader.get_code = functools.cache(SourceFileLoader.get_code)
    for name, path in modules.items():
        if not name.startswith("convfuse"):
            importlib.import_module(name)
        elif path.endswith(".py"):
            get_code(SourceFileLoader(name, path), name)
    inspect.getmodule(inspect.currentframe())  # it lists every module's file the first time


def forked(name):
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        try:
            outcome = trial(name)
        except BaseException:
            outcome = {"error": traceback.format_exc()}
        with os.fdopen(writing, "w") as pipe:
            json.dump(outcome, pipe)
        os._exit(0)
    os.close(writing)
    with os.fdopen(reading) as pipe:
        outcome = json.load(pipe)
    os.waitpid(child, 0)
    return outcome


if __name__ == "__main__":
    torch.set_num_threads(1)
    gc.freeze()
    whole = forked(None)
    preload(whole.get("modules", {}))
    names = [*whole.get("asked", ()), *(name for _, name in ATTRIBUTES)]
    json.dump({"": whole} | {name: forked(name) for name in names}, sys.stdout)
