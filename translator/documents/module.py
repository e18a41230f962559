"""A document as one Python module."""

from __future__ import annotations

import ast
import re
import textwrap
from collections.abc import Mapping, Sequence
from contextlib import suppress

from translator.backends import generate, generate_many
from translator.diagnostics import TranslationError, contained
from translator.documents.equation import Equation
from translator.formula import BACKENDS
from translator.ir.nodes import Program
from translator.limits import stack_room
from translator.linking import linked
from translator.python_trees import module_tree

_DERIVATIONS = "Derivations: steps of the paper's arguments that happen to compute something."


def module_of(title: str, equations: Sequence[Equation], backend: str, checks: bool, optimize: bool) -> str:
    """Definitions first, then derivations under a heading, then the reason for each equation left out."""
    if backend not in BACKENDS:
        raise ValueError(f"unknown back end {backend!r}: choose from {', '.join(BACKENDS)}")
    translated, remarks = [], []
    with stack_room():
        for equation in equations:
            try:
                equation._code(backend, checks, optimize)
                translated.append(equation)
            except TranslationError as failure:
                reason = failure.diagnostic
                remarks.append(f"{equation._heading}: {reason.message} [{reason.code}]")
        derivations = [equation for equation in translated if equation.kind == "derivation"]
        ordered = [equation for equation in translated if equation.kind != "derivation"] + derivations
        functions = _functions_by_origin(ordered)
        programs = [(_program(e, functions, backend, optimize), _docstring_title(e)) for e in ordered]
        source = generate_many(programs, backend, checks=checks, optimize=optimize) if programs else ""
        if derivations:
            source = _with_heading(source, derivations[0]._formula.name)
    head = _comment(f"The equations of {title}, translated by tex2tensor.")
    tail = "\n\n# Not translated:\n" + "".join(_comment(remark, "- ") for remark in remarks)
    return head + source + (tail if remarks else "")


def _functions_by_origin(equations: Sequence[Equation]) -> dict[str, list[Program]]:
    """Those that others may call, by the place that an explanation cites."""
    functions: dict[str, list[Program]] = {}
    for equation in equations:
        origin = str(equation._source.math.place)
        functions.setdefault(origin, []).append(equation._formula._analysis.program)
    return functions


def _program(
    equation: Equation, functions: Mapping[str, list[Program]], backend: str, optimize: bool
) -> Program:
    formula = equation._formula
    used = [program for origin in sorted(formula._analysis.lenders) for program in functions.get(origin, ())]
    # Written out it is just as right, so a call that cannot be printed must not cost the whole module.
    with suppress(TranslationError), contained():
        if with_calls := linked(formula._analysis.program, used, backend, optimize):
            generate(with_calls, backend, optimize=optimize)
            return with_calls
    return formula._program(backend, optimize)


def _docstring_title(equation: Equation) -> str:
    guesses = (f"Assumed: {guess.message}." for guess in equation._formula.assumptions)
    return "\n".join([equation._heading, *guesses])


def _with_heading(source: str, function: str) -> str:
    """Above this function, and above the class of its results if it has one."""
    nodes = module_tree(source).body
    at = next(at for at, node in enumerate(nodes) if getattr(node, "name", "") == function)
    before = nodes[at - 1]
    first = before if isinstance(before, ast.ClassDef) and not before.name.startswith("_") else nodes[at]
    lines = source.split("\n")
    lines.insert(first.lineno - 1, _comment(_DERIVATIONS) + "\n")
    return "\n".join(lines)


def _comment(text: str, indent: str = "") -> str:
    printable = "".join(c if c.isprintable() else " " for c in text[:600])
    # Python reads "coding:" in a first comment as the file's encoding.
    safe = re.sub("coding(?=[:=])", "coding ", printable)
    lines = textwrap.wrap(indent + safe, 98, subsequent_indent=" " * len(indent), break_on_hyphens=False)
    return "".join(f"# {line}\n" for line in lines)
