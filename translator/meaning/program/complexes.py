r"""Which inputs are complex, and which must be real because a term was read for real numbers.

z \in \mathbb{C}   ->   z is complex
\langle a, b \rangle, with no conjugate   ->   a and b must be real
"""

from __future__ import annotations

from dataclasses import replace

from translator.diagnostics import error
from translator.ir.complexes import NORMS, PARTS, sources_of, with_real_inputs
from translator.ir.nodes import Read
from translator.ir.variables import dataflow
from translator.meaning.program.assembly import Assembly
from translator.meaning.vocabulary.definitions import Assignment, all_terms
from translator.meaning.vocabulary.givens import Givens
from translator.meaning.vocabulary.terms import Bars, Builtin, Conjugate, FunctionCall, Norm, Ref, Term, parts

# Of complex numbers, each of these would need a conjugate.
_OF_REALS = frozenset({"inner", "cosine", "rms", "gaussian"})


def type_inputs(assembly: Assembly, givens: Givens, assignments: list[Assignment]) -> None:
    program = assembly.program
    stated = {s.name for name, s in assembly.symbols.items() if name.original in givens.complexes}
    inputs = tuple(
        replace(given, dtype="complex") if given.name in stated and given.dtype == "real" else given
        for given in program.inputs
    )
    program = replace(program, inputs=inputs) if stated else program
    complexes = {given.name for given in inputs if given.dtype == "complex"}
    terms = all_terms(assignments)
    of_reals = [term for term in terms if _is_read_for_reals(term)]
    statements = {statement.name: statement for statement in dataflow(program)} if of_reals else {}
    for term in of_reals:
        symbols = filter(None, (assembly.symbols.get(found.name) for found in _symbols_in(term)))
        names = sources_of([Read(symbol.name) for symbol in symbols], statements, PARTS | NORMS)
        if names & complexes:
            help = r"write it out with a conjugate, as in x^{\mathsf{H}} y"
            raise error("not-supported", "this is only known for real numbers", term.span, help)
        program = with_real_inputs(program, names)
    assembly.program = program


def _is_read_for_reals(term: Term) -> bool:
    if type(term) is not Builtin or term.function not in _OF_REALS:
        return False
    return term.function != "inner" or not any(type(operand) is Conjugate for operand in term.args)


def _symbols_in(term: Term) -> list[Ref | FunctionCall]:
    """Those that could make it complex."""
    if isinstance(term, Ref | FunctionCall):
        return [term]
    return (
        []
        if isinstance(term, Bars | Norm)
        else [found for part in parts(term) for found in _symbols_in(part)]
    )
