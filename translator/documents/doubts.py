"""The guesses that reading a document adds to those of a formula. Each is an assumption like any other."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from translator.diagnostics import ASSUMPTION, NOWHERE, Diagnostic, Span, TranslationError, error
from translator.documents.pieces import Rivals
from translator.formula import Formula
from translator.meaning.analysis import Analysis, Doubts
from translator.syntax import Macros, Repair, parse, read_macros, to_latex
from translator.syntax.colours import is_colour
from translator.syntax.tree import Run, walk

_NO_COLOURS = r"\renewcommand\color[2][]{} \renewcommand\textcolor[3][]{#3} \let\mathcolor\textcolor"


class Doubt(NamedTuple):
    """`choices` gives the macros that each answer defines. The first is the one taken."""

    question: str
    choices: Mapping[str, str]
    span: Span = NOWHERE

    def answered(self, answer: str, macros: Macros) -> Macros:
        if answer not in self.choices:
            message = f"{answer!r} does not answer {self.question!r}"
            raise error("bad-option", message, self.span, f"choose from: {', '.join(self.choices)}")
        return read_macros(self.choices[answer], macros)

    def assumption(self) -> Diagnostic:
        taken, *others = self.choices
        message = f"{self.question}: taken as {taken}" + (f", not {' or '.join(others)}" if others else "")
        advice = f"settle it with readings={{{self.question!r}: {(others or [taken])[0]!r}}}"
        return Diagnostic(ASSUMPTION, message, advice, *self.span, self.question, tuple(self.choices))


@dataclass(frozen=True)
class _InDocument:
    """The doubts of a formula, after those that its document raised."""

    own: Doubts
    assumed: tuple[Diagnostic, ...]
    answers: Mapping[str, str]
    amend: Callable[[Analysis], Analysis]

    @property
    def assumptions(self) -> tuple[Diagnostic, ...]:
        return (*self.assumed, *self.own.assumptions)

    @property
    def readings(self) -> dict[str, str]:
        return {**self.answers, **self.own.readings}

    def alternatives(self) -> Iterator[tuple[dict[str, str], Analysis]]:
        return ((answers, self.amend(analysis)) for answers, analysis in self.own.alternatives())

    def table(self) -> str:
        return self.own.table()


def amended(
    formula: Formula,
    *,
    name: str | None = None,
    notes: Sequence[str] = (),
    assumed: tuple[Diagnostic, ...] = (),
    answers: Mapping[str, str] | None = None,
) -> Formula:
    """The formula with what its document adds to it, and to each of its alternatives."""

    def amend(analysis: Analysis) -> Analysis:
        program = replace(analysis.program, name=name) if name else analysis.program
        doubts = _InDocument(analysis.doubts, assumed, answers or {}, amend)
        return replace(analysis, program=program, notes=(*analysis.notes, *notes), doubts=doubts)

    return Formula(formula._latex, amend(formula._analysis), formula._macros)


def of_repair(repair: Repair) -> Doubt:
    first = repair.edits[0].span
    answer = " and ".join(dict.fromkeys(edit.description for edit in repair.edits))
    return Doubt("the misprint", {answer: ""}, Span(max(first.start - 1, 0), first.start + 1))


def before_repair(diagnostic: Diagnostic, repair: Repair) -> Diagnostic:
    """The diagnostic of a repaired text, with the offsets of the text as it was printed."""
    start, end = diagnostic.start, diagnostic.end
    for edit in reversed(repair.edits):
        grown = len(edit.applied("")) - (edit.span.end - edit.span.start)
        start, end = (
            at if at <= edit.span.start else max(at - grown, edit.span.start) for at in (start, end)
        )
    return replace(diagnostic, start=start, end=end, _notes=())


def of_notation(latex: str, macros: Macros, rivals: Mapping[str, Rivals]) -> Iterator[Doubt]:
    items = _items(latex, macros)
    if coloured := next((item for item in walk(items or ()) if is_colour(item)), None):
        choices = {"different symbols": "", "the same symbol": _NO_COLOURS}
        yield Doubt("symbols that differ only in colour", choices, coloured.span)
    everything_else = "\n".join(text for rival in rivals.values() for text in rival.others[:1])
    if not rivals or items is None or _same(items, latex, read_macros(everything_else, macros)):
        return
    for name, (taken, others) in rivals.items():
        differing = [text for text in others if not _same(items, latex, read_macros(text, macros))]
        # The caller's own definition of it settles the matter.
        if differing and _same(items, latex, read_macros(taken, macros)):
            at = latex.find(name)
            choices = {_body(name, text, macros): text for text in (taken, *differing)}
            yield Doubt(
                f"the definition of {name}", choices, Span(at, at + len(name)) if at >= 0 else NOWHERE
            )


def _items(latex: str, macros: Macros) -> Run | None:
    try:
        return parse(latex, macros).items
    except TranslationError:
        return None


def _same(items: Run, latex: str, macros: Macros) -> bool:
    other = _items(latex, macros)
    return other is not None and to_latex(other) == to_latex(items)


def _body(name: str, definition: str, macros: Macros) -> str:
    macro = read_macros(definition, macros).get(name)
    return (
        " ".join("".join(token.text for token in macro.body).split()) if macro and macro.body else "nothing"
    )
