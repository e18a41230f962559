"""What complex numbers ask of generated code: operands of one dtype, and a guard where they must be real."""

from __future__ import annotations

from translator.backends.code import ATOM
from translator.backends.scope import Line, Scope
from translator.backends.values import Value
from translator.ir.complexes import NORMS, PARTS, sources_of, taken_for_real
from translator.ir.nodes import Program
from translator.ir.steps import is_straight
from translator.ir.variables import dataflow
from translator.ir.walk import head


def alike(scope: Scope, values: list[Value]) -> list[Value]:
    """PyTorch multiplies no real matrix by a complex one, and a complex symbol may be given a real array."""
    if not scope.library.has_devices or len(values) < 2 or not scope.has_complex:
        return values
    names = [scope.names.fresh(stem) for stem in ["left", *["right"] * (len(values) - 1)]]
    code = f"{scope.module.respell('_alike')}({', '.join(value.text for value in values)})"
    scope.lines.append(Line(", ".join(names), code))
    return [
        v._replace(text=name, precedence=ATOM, linear=None) for v, name in zip(values, names, strict=True)
    ]


def real_only(program: Program, scope: Scope) -> set[str]:
    """The inputs that were read as real, and for which a complex value would give a wrong number."""
    reals = {given.name for given in program.inputs if given.dtype == "real"}
    if not is_straight(program.statements):  # the rewrites of a loop leave no record of what they assume
        return reals
    statements = {statement.name: statement for statement in dataflow(program)}
    operands = [operand for node in scope.usage.nodes for operand in taken_for_real(node)]
    if not scope.library.is_literal:  # the others widen a real value by a cast
        operands += [n for n in scope.usage.nodes if head(n) == "widen" and not scope.dataflow.is_complex(n)]
    names = sources_of(operands, statements, PARTS | NORMS)
    # What is cast to the inputs' dtype would lose its imaginary part, unless that dtype is its own.
    cast = sources_of(scope.wide_nodes, statements, PARTS | NORMS) | scope.precision.cast_scalars()
    names |= cast - scope.precision.dtype_sources()
    return reals & (names | {given.name for given in program.inputs if given.real_only})
