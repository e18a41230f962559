"""An `Equation`, and how one is translated in its document."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

from translator.diagnostics import Span, TranslationError, contained, error, located
from translator.documents import doubts
from translator.documents.context import Setting
from translator.documents.kinds import Kind
from translator.documents.pieces import Math, Rivals
from translator.formula import Formula, translate_in_context
from translator.meaning import Options, as_an_input
from translator.syntax import Macros, Repair, parse, read_macros, repair

_UNUSUAL_ROLES = {"I": "data", r"\sigma": "function"}


@dataclass(frozen=True, eq=False)
class Source:
    """A display or an algorithm box, with all that its document gives it. Each sort is numbered apart."""

    number: int
    math: Math
    macros: Macros
    setting: Setting
    is_box: bool = False

    @property
    def noun(self) -> str:
        return "Algorithm" if self.is_box else "Equation"

    @cached_property
    def repair(self) -> Repair | None:
        return None if self.is_box else repair(self.math.latex, self.macros)

    def translate(self, options: Options) -> Formula:
        latex = self.math.latex
        if not self.math.closed:
            raise located(error("malformed", "this display is never closed", Span(0, 1)), latex)
        with contained(latex):
            mended = self.repair
            try:
                return translate_text(
                    latex, options, self.macros, self.setting, self.math.scope.rivals, mended
                )
            except TranslationError as failure:
                if not mended:
                    raise
                raise TranslationError(doubts.before_repair(failure.diagnostic, mended), latex) from None


@dataclass(frozen=True, eq=False, repr=False)
class Equation:
    """A display or an algorithm box, with either its `formula` or the `error` that says why it has none.

    `kind` is "definition", "derivation" (a step of an argument) or "statement" (it computes nothing).
    """

    file: str
    line: int
    label: str | None
    latex: str
    formula: Formula | None
    error: TranslationError | None
    kind: Kind = field(kw_only=True)
    _source: Source = field(kw_only=True)
    _options: Options = field(kw_only=True)  # from the settings

    @property
    def _heading(self) -> str:
        source = self._source
        return f"{source.noun} {source.number}{f' ({self.label})' if self.label else ''}, {source.math.place}"

    @property
    def _computes(self) -> bool:
        return bool(self.formula and self.formula.outputs)

    @property
    def _formula(self) -> Formula:
        if self.error:
            raise TranslationError(self.error.diagnostic, self.latex)
        assert self.formula
        return self.formula

    def _code(self, backend: str, checks: bool, optimize: bool) -> str:
        with contained(self.latex):
            return self._formula.code(backend, checks=checks, optimize=optimize)

    def _has_code(self, backend: str) -> bool:
        try:
            return self._computes and bool(self._code(backend, checks=False, optimize=True))
        except TranslationError:
            return False

    def __repr__(self) -> str:
        outcome = self.error.diagnostic.code if self.error else repr(self.formula)[1:-1]
        return f"<{self._heading}: {outcome}>"


def translate_text(
    latex: str,
    options: Options,
    macros: Macros,
    setting: Setting,
    rivals: Mapping[str, Rivals],
    mended: Repair | None = None,
) -> Formula:
    latex = mended.text if mended else latex
    asked = [*([doubts.of_repair(mended)] if mended else []), *doubts.of_notation(latex, macros, rivals)]
    readings = dict(options.readings)
    assumed = tuple(doubt.assumption() for doubt in asked if doubt.question not in readings)
    answers = {doubt.question: readings.get(doubt.question, next(iter(doubt.choices))) for doubt in asked}
    try:
        for doubt in asked:
            if doubt.question in readings:
                macros = doubt.answered(readings.pop(doubt.question), macros)
    except TranslationError as failure:
        raise located(failure, latex) from None
    macros, notes = _with_signs_of_the_prose(latex, macros, setting)
    options = replace(options, readings=readings)
    formula = translate_in_context(latex, options, macros, setting.context)
    for variable in setting.variables:
        if not has_symbol(formula, variable.latex):
            with suppress(TranslationError):  # as when the letter stands only in a label
                role = _UNUSUAL_ROLES.get(variable.latex, "constant")
                wider = replace(options, roles={variable.latex: role, **options.roles})
                formula, options = translate_in_context(latex, wider, macros, setting.context), wider
                notes.append(f"{variable.latex} is an argument, as the prose at {variable.origin} explains")
    for image in (image for image in setting.images if not has_symbol(formula, image.latex)):
        with suppress(TranslationError):  # as when no I was taken for the identity
            wider = replace(options, readings={**as_an_input(image.latex, macros), **options.readings})
            formula, options = translate_in_context(latex, wider, macros, setting.context), wider
            notes.append(f"{image.latex} is an argument, as the prose at {image.origin} explains")
    if options.strict and assumed:
        raise TranslationError(assumed[0], latex)
    return doubts.amended(formula, notes=notes, assumed=assumed, answers=answers)


def has_symbol(formula: Formula, key: str) -> bool:
    try:
        formula.symbol(key)
    except (KeyError, TranslationError):
        return False
    return True


def _with_signs_of_the_prose(latex: str, macros: Macros, setting: Setting) -> tuple[Macros, list[str]]:
    notes = []
    for operator in setting.operators:
        changed = read_macros(operator.latex, macros)
        if parse(latex, changed).items != parse(latex, macros).items:
            macros = changed
            notes.append(f"read a sign as the prose at {operator.origin} explains it")
    return macros, notes
