"""A document as the command shows it: its list of equations, their explanations, and a summary."""

from __future__ import annotations

from difflib import get_close_matches

from translator.diagnostics import error
from translator.documents.document import Document, Equation
from translator.formula import Formula

_MAX_RESULT = 200


def choose(document: Document, wanted: str) -> Equation:
    """The equation with this label, this number in the list, or this function name."""
    backwards = document.equations[::-1]
    known = {e.formula.name: e for e in backwards if e.formula and e.formula.outputs}
    known |= {str(e._number): e for e in backwards}
    known |= {label: e for e in backwards for label in e._math.labels}
    if wanted in known:
        return known[wanted]
    close = [] if wanted.isdigit() else get_close_matches(wanted, known, n=1)
    advice = (
        f"did you mean {close[0]}?" if close else f"--list shows the {len(document.equations)} that it has"
    )
    raise error("unknown-key", f"{document._name} has no equation {wanted}", help=advice)


def listing(document: Document) -> str:
    rows = [("#", "place", "label", "result")]
    rows += [(str(e._number), str(e._math.place), e.label or "-", _result(e)) for e in document.equations]
    widths = [min(max(len(row[column]) for row in rows), 40) for column in range(3)]
    lines = ["  ".join([*map(str.ljust, row, widths), row[3]]) for row in rows]
    return "".join(_printable(line) + "\n" for line in lines)


def _result(equation: Equation) -> str:
    if equation.error:
        text = f"[{equation.error.diagnostic.code}] {equation.error.diagnostic.message}"
    elif equation.formula and equation.formula.outputs:
        formula = equation.formula
        text = signature(formula)
        text += f"  [{counted(len(formula.assumptions), 'assumption')}]" * bool(formula.assumptions)
    else:
        text = "declarations only"
    return text if len(text) <= _MAX_RESULT else text[:_MAX_RESULT] + "…"


def signature(formula: Formula) -> str:
    return f"{formula.name}({', '.join(symbol.name for symbol in formula.inputs)})"


def explanations(document: Document) -> str:
    return "\n".join(
        f"{_printable(e._heading)}\n{e.formula.explain() if e.formula else e.error}\n"
        for e in document.equations
    )


def summary(document: Document) -> str:
    formulas = [e.formula for e in document.equations if e.formula and e.formula.outputs]
    guessed = sum(bool(formula.assumptions) for formula in formulas)
    text = f"{len(formulas)} of {counted(len(document.equations), 'equation')} translated"
    return f"{text}, {guessed} with assumptions" if guessed else text


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def _printable(text: str) -> str:
    return "".join(c if c.isprintable() else " " for c in text)
