"""A program as SymPy expressions, to simplify and differentiate. Only `to_sympy()` imports this."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from translator.diagnostics import error
from translator.ir.nodes import Program
from translator.symbolic.elements import Elements
from translator.symbolic.matrices import Matrices, NoMatrixForm


def to_sympy(program: Program) -> Any:
    """Each output in matrix form, with vectors as columns, or else as its element at indices from 0."""
    try:
        results = [_output(program, output.source) for output in program.outputs]
    except RecursionError:
        raise error("limit", "with its definitions written out, this is too deep for SymPy") from None
    return results[0] if len(results) == 1 else tuple(results)


def _output(program: Program, name: str) -> Any:
    matrices = Matrices(program)
    # A sum of two factors is the same node as a matrix product, so only the text tells which was meant.
    if not any(sign in program.latex for sign in ("\\sum", "∑")):
        with suppress(NoMatrixForm):
            return matrices.statement(name)
    return (matrices if matrices.needed_for(name) else Elements(program)).general_element(name)
