"""The formula's side of a check: our own code for it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from translator.backends import generate
from translator.checking.inputs.needs import Needs
from translator.checking.libraries import NUMPY, Array, Library, Values, widened
from translator.ir.nodes import Program
from translator.meaning import Analysis
from translator.optimize import optimize
from translator.runtime import load_function

Results = dict[str, Array]


def compiled(program: Program, library: Library, *, as_written: bool = False) -> Callable[[Values], Values]:
    """From the inputs by name to the outputs by name."""
    rewritten = program if as_written else optimize(program, library.name)
    source = generate(rewritten, library.name, checks=not as_written, optimize=not as_written)
    function = load_function(source, program.name, library.name)
    names = [output.name for output in program.outputs]

    def call(values: Values) -> Values:
        with np.errstate(all="ignore"):
            result: Any = function(**values)
        return dict(zip(names, result if len(names) > 1 else (result,), strict=True))

    return call


class Oracle:
    def __init__(self, analysis: Analysis) -> None:
        self.analysis, self.program = analysis, analysis.program
        self.inputs = {given.name: given for given in self.program.inputs}
        self.data = [given.name for given in self.program.inputs if given.batched]
        self.needs = Needs(self.program)
        self._function = compiled(self.program, NUMPY)

    def results(self, values: Values) -> Results:
        # The exponent of a matrix must arrive as a Python integer.
        wholes = {name: int(value) for name, value in values.items() if _is_whole_number(value)}
        return {name: widened(value) for name, value in self._function(values | wholes).items()}


def _is_whole_number(value: object) -> bool:
    return isinstance(value, np.ndarray) and not value.ndim and value.dtype.kind == "i"
