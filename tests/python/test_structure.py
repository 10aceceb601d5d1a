"""Rules for the package's source as a whole."""

import ast
import collections
import graphlib
import re
import runpy
from pathlib import Path

import pytest

PYTHON = Path(__file__).resolve().parents[2] / "python"
SOURCES = {
    ".".join(path.relative_to(PYTHON).with_suffix("").parts).removesuffix(".__init__"): ast.parse(path.read_text())
    for path in (PYTHON / "convfuse").rglob("*.py")
}
# Of Python's own named tuples and enums, and the name of its module of operators.
PYTHONS = {"_replace", "_asdict", "_fields", "_tuple_new", "_member_map_", "_value2member_map_", "_operator"}
ENDINGS = {"_norm", "_transpose"}  # of public names


def imported(tree):
    """Every dotted name that an import mentions, inside a function too."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, "imports are absolute"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def room(module):
    return ".".join(module.split(".")[:2])


@pytest.mark.parametrize("unit", [str, room], ids=["modules", "packages"])
def test_there_is_no_import_cycle(unit):
    graph = collections.defaultdict(set)
    for module, tree in SOURCES.items():
        for name in imported(tree):
            target = name if name in SOURCES else name.rpartition(".")[0]
            if target in SOURCES and name != "convfuse._native" and unit(target) != unit(module):
                graph[unit(module)].add(unit(target))
    assert unit("convfuse._vocabulary.steps") in graph[unit("convfuse._run.site")]
    graphlib.TopologicalSorter(graph).prepare()


def defined(tree):
    for node in ast.walk(tree):
        if isinstance(node, (ast.FunctionDef, ast.ClassDef)):
            yield node.name
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store) and ast.unparse(node.value) == "self":
            yield node.attr


OURS = {name for tree in SOURCES.values() for name in defined(tree)}
OURS |= {"_native", *(part for module in SOURCES for part in module.split("."))}


def foreign_private_names(tree):
    """Whatever hangs from `torch`, and any other attribute, or string that could be one, that we do not define."""
    dotted = [name for name in imported(tree) if name.startswith("torch")]
    others = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute):
            text = ast.unparse(node)
            (dotted if re.fullmatch(r"(torch|nn|F|Tensor)[\w.]*", text) else others).append(node.attr)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            if re.fullmatch(r"torch[.:][\w.:]+", node.value):
                dotted.append(node.value)
            elif re.fullmatch(r"_[a-z]\w*", node.value) and node.value not in ENDINGS:
                others.append(node.value)
    names = {part for name in dotted for part in re.split("[.:]", name)} | (set(others) - OURS - PYTHONS)
    return {name for name in names if re.match("_[A-Za-z]", name)}


def test_one_module_has_all_of_pytorchs_private_names():
    found = {module: names for module, tree in SOURCES.items() if (names := foreign_private_names(tree))}
    assert {"_C", "_is_zerotensor", "_forward_hooks"} <= found.pop("convfuse._internals")
    assert found == {}


@pytest.mark.parametrize("code", ["torch._C.f()", "from torch.a import _b", "x._is_view()", "vars(m)['_modules']"])
def test_a_private_name_is_noticed(code):
    assert foreign_private_names(ast.parse(code))


def outline(text):
    """Each name with its parameters, but not the spelling of types, which differs between releases of nanobind."""

    def members(node, prefix):
        for child in node.body:
            if isinstance(child, ast.ClassDef):
                yield from members(child, f"{prefix}{child.name}.")
            elif isinstance(child, ast.FunctionDef):
                yield prefix + child.name, *(arg.arg for arg in ast.walk(child.args) if isinstance(arg, ast.arg))
            else:
                yield from ((prefix + name,) for name in defined(child))

    return set(members(ast.parse(text), ""))


def test_the_stubs_are_those_of_the_extension():
    pytest.importorskip("nanobind")
    script = runpy.run_path(str(PYTHON / "stubs.py"))
    expected = {path.name: outline(text) for path, text in script["generate"]().items()}
    assert ("Op.relu",) in expected["__init__.pyi"]
    found = {path.name: outline(path.read_text()) for path in script["FOLDER"].glob("*.pyi")}
    assert found == expected, "run `python python/stubs.py`"
