"""A document as the command shows it: its list of equations, their explanations, and a summary."""

from __future__ import annotations

from collections.abc import Sequence
from difflib import get_close_matches

from translator.diagnostics import error
from translator.documents.document import Document
from translator.documents.equation import Equation
from translator.formula import Formula

_MAX_RESULT = 200


def choose(document: Document, wanted: str, *, box: bool = False) -> Equation:
    """The equation, or the box, with this label, this number in the list, or this function name."""
    candidates = document.algorithms if box else document.equations
    backwards = candidates[::-1]
    known = {e._formula.name: e for e in backwards if e._computes}
    known |= {str(e._source.number): e for e in backwards}
    known |= {short_name(e): e for e in backwards}
    known |= {label: e for e in backwards for label in e._source.math.labels}
    if wanted in known:
        return known[wanted]
    noun, other = ("algorithm", "equation") if box else ("equation", "algorithm")
    close = [] if wanted.isdigit() else get_close_matches(wanted, known, n=1)
    advice = f"did you mean {close[0]}?" if close else f"--list shows the {len(candidates)} that it has"
    if any(wanted in equation._source.math.labels for equation in document._all):
        advice = f"that is an {other}: choose it with --{other}"
    raise error("unknown-key", f"{document._name} has no {noun} {wanted}", help=advice)


def short_name(equation: Equation) -> str:
    return f"A{equation._source.number}" if equation._source.is_box else str(equation._source.number)


def listing(equations: Sequence[Equation]) -> str:
    rows = [("#", "place", "label", "kind", "result")]
    rows += [
        (short_name(e), str(e._source.math.place), e.label or "-", e.kind, _result(e)) for e in equations
    ]
    widths = [min(max(len(row[column]) for row in rows), 40) for column in range(4)]
    lines = ["  ".join([*map(str.ljust, row, widths), row[-1]]) for row in rows]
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


def explanations(equations: Sequence[Equation]) -> str:
    return "\n".join(
        f"{_printable(e._heading)}\n{e.formula.explain() if e.formula else e.error}\n" for e in equations
    )


def summary(document: Document, backend: str | None = None) -> str:
    """With a back end, only what has code for it counts."""
    done = {e for e in document._all if (e._has_code(backend) if backend else e._computes)}
    parts = [
        f"{len(done.intersection(group))} of {counted(len(group), noun)}"
        for group, noun in ((document.equations, "equation"), (document.algorithms, "algorithm"))
        if group
    ]
    guessed = sum(bool(e._formula.assumptions) for e in done)
    text = f"{' and '.join(parts)} translated"
    return f"{text}, {guessed} with assumptions" if guessed else text


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def _printable(text: str) -> str:
    return "".join(c if c.isprintable() else " " for c in text)
