r"""A step that names an equation of the paper is that equation, written out in its place.

Compute $\delta_t$ by Eq. \eqref{td}   ->   δ_t = r_t + γ V_{t+1} - V_t
"""

from __future__ import annotations

from contextlib import suppress

from translator.diagnostics import TranslationError, error
from translator.meaning.boxes.phrases import in_words
from translator.meaning.boxes.talk import symbols_in
from translator.meaning.choices.questions import Choices
from translator.meaning.snippets import Context, Snippet
from translator.meaning.statements.clauses import Equation, split_clauses
from translator.meaning.statements.tidy import tidy
from translator.meaning.vocabulary.names import Name, stem_of
from translator.meaning.vocabulary.outline import Cue, Line, Outline
from translator.meaning.vocabulary.surface import at, bracket, core, shifted, sign
from translator.syntax import parse
from translator.syntax.boxes.tree import Box
from translator.syntax.tree import Item, Run, Sign


def write_out_citations(outline: Outline, box: Box, context: Context) -> None:
    lines: list[Line] = []
    for line in outline.lines:
        lines += _Citation(line, outline, box).lines(context) if line.cue is Cue.CITE else [line]
    outline.lines = lines


def _letter(item: Item | None) -> Name | None:
    stem = stem_of(item)
    return stem and stem._replace(font="")


class _Citation:
    def __init__(self, line: Line, outline: Outline, box: Box) -> None:
        self._line, self._outline, self._box = line, outline, box
        self._wanted = {_letter(item) for run in line.runs for item in symbols_in(tidy(run, [], Choices()))}

    def lines(self, context: Context) -> list[Line]:
        line = self._line
        snippets = dict.fromkeys(snippet for snippet, offer in context if offer != "declarations")
        cited = [snippet for snippet in snippets if not set(line.labels).isdisjoint(snippet.labels)]
        is_call = all(bracket(at(run, 1)) or sign(core(run[0])) == "nabla" for run in line.runs)
        if line.runs and is_call:  # a function is evaluated wherever its value is used
            self._outline.passed_over.append(line.span)
            return []
        found: list[Line] = []
        for snippet in cited if line.labels else snippets:
            found += self._from(snippet)
        if found and not self._wanted:
            return found
        if line.labels:
            help = "read the box with its paper, or write the equation out in the box"
            raise error("not-supported", "cannot find the equation that this step names", line.span, help)
        raise in_words(line.span)

    def _from(self, snippet: Snippet) -> list[Line]:
        """Takes what it finds off the names that are wanted."""
        outline, equations = self._outline, []
        with suppress(TranslationError):
            items = shifted(
                parse(snippet.latex, self._box.macros).items, self._box.span.end + len(outline.cited) + 1
            )
            equations = [
                e for e in split_clauses(tidy(items, [], Choices()), Choices()).equations if e.relations
            ]
        if self._line.runs:
            taken = [equation for equation in equations if _letter(equation.members[0][0]) in self._wanted]
        else:  # nothing says which row of a display has which label
            taken = equations if set(snippet.labels) <= set(self._line.labels) else []
        if not taken:
            return []
        self._wanted -= {_letter(equation.members[0][0]) for equation in taken}
        outline.cited += f"\n{snippet.latex}"
        outline.origins.append((snippet.origin, self._line.span))
        helpers = [equation for equation in equations if equation.explains]
        return [
            Line(Cue.STEP, self._line.span, (_written(one),)) for one in dict.fromkeys((*helpers, *taken))
        ]


def _written(equation: Equation) -> Run:
    run = equation.members[0]
    for relation, member in zip(equation.relations, equation.members[1:], strict=True):
        run += (Sign(equation.span, relation), *member)
    return (*run, *(item for stated in equation.ranges for item in (Sign(equation.span, "for"), *stated)))
