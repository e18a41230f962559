"""The formula's side of a check: our own code for it."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import Any

import numpy as np

from translator.backends import generate
from translator.calculus import worked_out
from translator.checking.inputs.bounds import Bounds
from translator.checking.inputs.needs import Needs
from translator.checking.libraries import NUMPY, Array, Library, Values, widened
from translator.ir.blocks import While
from translator.ir.nodes import Program
from translator.ir.steps import all_steps
from translator.meaning import Analysis
from translator.optimize import optimize
from translator.python_trees import module_tree
from translator.runtime import load_function

Results = dict[str, Array]

# A loop need not end on inputs outside its domain. Those then count as having no value.
_COUNTING = """
if (_steps_left := _steps_left - 1) < 0:
    raise OverflowError("the formula's loop does not end")
"""
_MOST_STEPS = 5000


def compiled(program: Program, library: Library, *, as_written: bool = False) -> Callable[[Values], Values]:
    """From the inputs by name to the outputs by name."""
    program = worked_out(program, library.name)
    rewritten = program if as_written else optimize(program, library.name)
    source = generate(rewritten, library.name, checks=not as_written, optimize=not as_written)
    if any(isinstance(step, While) for step in all_steps(program.statements)):
        source = _with_bounded_loops(source, program.name)
    function = load_function(source, program.name, library.name)
    names = [output.name for output in program.outputs]

    def call(values: Values) -> Values:
        with np.errstate(all="ignore"):
            result: Any = function(**values)
        return dict(zip(names, result if len(names) > 1 else (result,), strict=True))

    return call


def _with_bounded_loops(source: str, name: str) -> str:
    module = module_tree(source)
    (function,) = [node for node in module.body if isinstance(node, ast.FunctionDef) and node.name == name]
    for loop in [node for node in ast.walk(function) if isinstance(node, ast.While)]:
        loop.body[:0] = module_tree(_COUNTING).body
    function.body[:0] = module_tree(f"_steps_left = {_MOST_STEPS}").body
    return ast.unparse(module)


class Oracle:
    def __init__(self, analysis: Analysis) -> None:
        self.analysis, self.program = analysis, analysis.program
        self.inputs = {given.name: given for given in self.program.inputs}
        self.data = [given.name for given in self.program.inputs if given.batched]
        self.needs = Needs(self.program)
        self.bounds = Bounds(self.program)
        self._function = compiled(self.program, NUMPY)

    def results(self, values: Values) -> Results:
        # The exponent of a matrix must arrive as a Python integer.
        wholes = {name: int(value) for name, value in values.items() if _is_whole_number(value)}
        return {name: widened(value) for name, value in self._function(values | wholes).items()}


def _is_whole_number(value: object) -> bool:
    return isinstance(value, np.ndarray) and not value.ndim and value.dtype.kind == "i"
