"""Imports point one way, and printing code loads no array library."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LAYERS = [
    *("version", "diagnostics", "encoding", "frozen", "limits", "python_trees", "syntax", "ir"),
    *("meaning.analysis", "meaning.snippets", "meaning.choices", "meaning.vocabulary"),
    *("meaning.ranks", "meaning.shapes", "meaning.operators"),
    *("meaning.statements", "meaning.boxes", "meaning.symbols", "meaning.terms", "meaning.flow"),
    *("meaning.program",),
    *("meaning.borrowing", "meaning.attempt", "meaning.settling", "meaning.rivals"),
    *("meaning.analysing", "meaning"),
    *("optimize", "calculus", "backends", "optimizers", "runtime", "symbolic", "display", "checking"),
    *("formula", "linking", "documents"),
    *("command.records", "command.terminal", "web"),
    *("command", "cli", "notebook", "__main__", ""),
]


def layer_of(module):
    parts = module.split(".")[1:]
    return next(
        LAYERS.index(name)
        for size in (2, 1, 0)
        if (name := ".".join(parts[:size])) in LAYERS and (size or not parts)
    )


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module == "translator":
            yield from (f"translator.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, "imports are absolute"
            yield node.module
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_imports_point_down_the_pipeline():
    upward = []
    for path in sorted((ROOT / "translator").rglob("*.py")):
        module = ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
        ours = (name for name in imports_of(path) if name.split(".")[0] == "translator")
        upward += [(module, name) for name in ours if layer_of(name) > layer_of(module)]
    assert upward == []


@pytest.mark.parametrize("backend", ["numpy", "torch", "jax"])
def test_printing_code_loads_no_array_library(backend):
    script = (
        f"import sys, translator; translator.translate('y = Wx + b').code({backend!r}); print(*sys.modules)"
    )
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout.split()
    assert {"numpy", "torch", "jax", "scipy", "sympy", "lark"}.isdisjoint(loaded)
