"""The passes that a program needs to be right, before any rewrite: they run with `optimize=False` too.

Each is imported only for a program that needs it, since most need none and start-up time counts.
"""

from __future__ import annotations

from translator.ir.complexes import has_complex_values, with_real_inputs
from translator.ir.nodes import Derivative, Program, Read
from translator.ir.steps import all_nodes


def worked_out(program: Program, backend: str) -> Program:
    nodes = [node for node in all_nodes(program.statements) if type(node) is not Read]
    if has_complex_values(program, nodes):
        from translator.calculus.complexes import with_complex_values

        program = with_complex_values(program, backend)
    if Derivative in map(type, nodes):
        from translator.calculus.derivatives import differentiated

        # The slopes are those of real numbers.
        program = with_real_inputs(differentiated(program), [given.name for given in program.inputs])
    if any(given.logarithm for given in program.inputs):
        from translator.calculus.logarithms import in_the_log_domain

        program = in_the_log_domain(program)
    return program
