"""Writes nodes out as straight-line Python, which drops each value after its last use as the model's own would."""

from __future__ import annotations

import keyword
from collections.abc import Callable, Sequence
from typing import Any

from torch.fx import Node


class Names:
    """The objects that generated code refers to."""

    def __init__(self, **fixed: Any) -> None:
        self._namespace = fixed
        self._names: dict[int, str] = {}

    def name(self, value: Any) -> str:
        """What generated code calls this object."""
        if id(value) not in self._names:
            self._names[id(value)] = f"c{len(self._names)}"
            self._namespace[self._names[id(value)]] = value
        return self._names[id(value)]

    def gathered(self, sources: Sequence[str]) -> str:
        """The expression for a list of these."""
        return f"[{', '.join(sources)}]"

    def compile(self, name: str, parameters: str, lines: Sequence[str]) -> Callable[..., Any]:
        source = f"def {name}({parameters}):\n" + "".join(f"    {line}\n" for line in lines)
        defined: dict[str, Callable[..., Any]] = {}
        exec(compile(source, "<convfuse>", "exec"), self._namespace, defined)
        return defined[name]


def expression(value: Any, names: Names, variable: Callable[[Node], str]) -> str:
    def text(value: Any) -> str:
        if isinstance(value, Node):
            return variable(value)
        if isinstance(value, (tuple, list)):
            items = "".join(f"{text(item)}, " for item in value)
            return f"[{items}]" if isinstance(value, list) else f"({items})"
        if isinstance(value, dict):
            return f"{{{', '.join(f'{text(key)}: {text(item)}' for key, item in value.items())}}}"
        if isinstance(value, slice):
            return f"slice({text(value.start)}, {text(value.stop)}, {text(value.step)})"
        return names.name(value)

    return text(value)


def statement(node: Node, names: Names, variable: Callable[[Node], str]) -> str:
    """That of a node that calls a function or a method."""
    args = [expression(value, names, variable) for value in node.args]
    for name, value in node.kwargs.items():
        text = expression(value, names, variable)
        args.append(
            f"{name}={text}" if name.isidentifier() and not keyword.iskeyword(name) else f"**{{{name!r}: {text}}}"
        )
    function = f"{args.pop(0)}.{node.target}" if node.op == "call_method" else names.name(node.target)
    return f"{f'{variable(node)} = ' if node.users else ''}{function}({', '.join(args)})"
