"""Imports point one way, and every kernel is compiled for one signature."""

import ast
import re
import sys
from graphlib import TopologicalSorter

from helpers import ROOT, mixed_table

import weakestlink as wl

PACKAGE = ROOT / "src" / "weakestlink"
LAYERS = [
    {"numerics", "wording", "threads", "bulk"},
    {"_engine"},
    {"data"},
    {"measures"},
    {"tasks"},
    {"tree"},
    {"growth"},
    {"editing"},
    {"pruning"},
    {"selection"},
    {"scoring"},
    {"rules"},
    {"export"},
    {"lazy"},
    {"display"},
    {"fitting"},
    {"storage"},
    {"reading", "interop", "laws", "plot", "report", "sklearn", "strategies"},
    {"cli"},
    {"__init__", "__main__"},
]
LEVEL = {name: level for level, names in enumerate(LAYERS) for name in names}


def module_of(file):
    return ".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(
        ".__init__"
    )


FILES = {module_of(file): file for file in PACKAGE.rglob("*.py")}


def imports(file):
    """The package's modules that a file imports, but for display hooks and annotations."""
    waiting = [ast.parse(file.read_text(encoding="utf-8"))]
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.FunctionDef) and node.name.startswith(("__str__", "_repr_")):
            continue
        if isinstance(node, ast.If) and getattr(node.test, "id", "") == "TYPE_CHECKING":
            continue
        waiting.extend(ast.iter_child_nodes(node))
        if isinstance(node, ast.ImportFrom) and node.module in FILES:
            inner = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in FILES else node.module for name in inner)


def level(module):
    return LEVEL[[*module.split("."), "__init__"][1]]


def test_imports_point_down():
    pairs = [(name, other) for name, file in FILES.items() for other in imports(file)]
    assert [(name, other) for name, other in pairs if level(other) > level(name)] == []


def test_no_files_import_each_other():
    order = TopologicalSorter({name: set(imports(file)) for name, file in FILES.items()})
    assert len(list(order.static_order())) == len(FILES)


def test_only_the_engine_has_kernels_and_only_its_compiler_has_numbas_internals():
    sources = {name: file.read_text(encoding="utf-8") for name, file in FILES.items()}
    assert [n for n, text in sources.items() if "@kernel" in text and "_engine" not in n] == []
    inside = [name for name, text in sources.items() if re.search("numba.core|llvmlite", text)]
    assert {".".join(name.split(".")[1:3]) for name in inside} == {
        "_engine.jit",
        "_engine.compiler",
    }


def test_no_kernel_is_compiled_twice():
    for classes in (0, 2, 3):
        table = mixed_table(0, classes=classes)
        options = {"class_weights": "balanced"} if classes else {"criterion": wl.poisson}
        for result in (wl.fit(table, "y", weights="w"), wl.fit(table, "y", **options)):
            wl.predict(result.tree, table)
            wl.validate(wl.pruning_path(result.tree), table)
    modules = [module for name, module in sys.modules.items() if name.startswith("weakestlink")]
    kernels = {
        name: value.signatures
        for module in modules
        for name, value in vars(module).items()
        if hasattr(value, "py_func") and not value.targetoptions.get("no_cpython_wrapper")
    }
    assert "advance" in kernels
    assert {name: found for name, found in kernels.items() if len(found) > 1} == {}
