"""`read`, and the `Document` that it returns."""

from __future__ import annotations

import os
import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from translator.diagnostics import TranslationError, contained
from translator.documents.context import Surroundings
from translator.documents.corrections import Corrections
from translator.documents.equation import Equation, Source, translate_text
from translator.documents.files import open_document
from translator.documents.kinds import Kind, is_derivation
from translator.documents.latex import read_latex
from translator.documents.main_file import LATEX_SUFFIXES
from translator.documents.markdown import read_markdown, read_notebook
from translator.documents.module import module_of
from translator.documents.names import with_names
from translator.documents.pieces import Math, Scope, Text
from translator.documents.settings import Settings, macros_in, overlaid, read_settings
from translator.formula import BACKENDS, Formula
from translator.limits import stack_room
from translator.meaning import Options
from translator.syntax import Macros, parse, read_macros
from translator.syntax.boxes import parse_box
from translator.syntax.tree import Run

Progress = Callable[[int, int], None]

NOT_COMPUTATIONS = ("not-a-computation", "nothing-to-compute", "empty")
_LATEX_START = re.compile(r"^[ \t]*\\(?:documentclass|begin\{(?:document|algorithm\w*)\})", re.M)


class Document:
    """The displays and algorithm boxes of a paper, each translated in its context. Made by `read`."""

    def __init__(
        self,
        name: str,
        text: Text,
        macros: str | None,
        strict: bool,
        progress: Progress | None,
        settings: Settings,
    ) -> None:
        overrides = "\n".join(filter(None, (macros_in(settings.general), macros)))

        @cache
        def macros_at(scope: Scope) -> Macros:
            return read_macros(overrides, scope.macros()) if overrides else scope.macros()

        self._name = name
        self._title = text.title
        self._warnings = tuple(text.warnings)
        self._files = text.files
        self._scope = text.scope
        self._macros = macros_at(text.scope)
        self._surroundings = Surroundings(text, macros_at)
        sources = [
            Source(number, math, macros_at(math.scope), setting)
            for number, (math, setting) in enumerate(self._surroundings.displays(), 1)
        ]
        sources += [
            Source(
                number, _labelled(math, macros_at(math.scope)), macros_at(math.scope), setting, is_box=True
            )
            for number, (math, setting) in enumerate(self._surroundings.boxes(), 1)
        ]
        self._corrections = Corrections(settings, sources)
        found = []
        for done, source in enumerate(sources, 1):
            if progress:
                progress(done, len(sources))
            found.append(self._equation(source, strict))
        self._corrections.refuse_unused()
        self._all = with_names(found)

    @property
    def equations(self) -> tuple[Equation, ...]:
        """Every display equation, in reading order."""
        return tuple(equation for equation in self._all if not equation._source.is_box)

    @property
    def algorithms(self) -> tuple[Equation, ...]:
        """Every algorithm box, in reading order."""
        return tuple(equation for equation in self._all if equation._source.is_box)

    def code(self, backend: str = "numpy", *, checks: bool = True, optimize: bool = True) -> str:
        """One module: a function for each equation that computes something, and the reason for each other."""
        return module_of(self._title or self._name, self._all, backend, checks, optimize)

    def translate(
        self,
        latex: str,
        *,
        shapes: Mapping[str, Sequence[int | str] | str] | None = None,
        roles: Mapping[str, str] | None = None,
        readings: Mapping[str, str] | None = None,
        outputs: Sequence[str] | None = None,
        macros: str | None = None,
        name: str | None = None,
        strict: bool = False,
        examples: Mapping[str, object] | None = None,
        batch_axes: int | None = None,
        scan: str | None = None,
        logs: Sequence[str] | None = None,
    ) -> Formula:
        """Translate in this document's context: an equation's own for its `latex`, else that at the end."""
        options = Options(
            shapes or {},
            roles or {},
            readings or {},
            outputs or (),
            name,
            strict,
            examples or {},
            batch_axes,
            scan,
            logs or (),
        )
        return self._translate(latex, options, macros)

    def _translate(self, latex: str, options: Options, macros: str | None) -> Formula:
        if not isinstance(latex, str):
            raise TypeError(f"the formula must be a str, not {type(latex).__name__}")
        # An equation's own string comes first, as two equations may have the same text.
        same = sorted((e for e in self._all if e.latex == latex), key=lambda e: e.latex is not latex)
        if same:
            return again(same[0], options, macros)
        known = read_macros(macros, self._macros) if macros else self._macros
        with stack_room():
            setting = self._surroundings.at_end(latex, known)

            def translate(given: Options) -> Formula:
                return translate_text(latex, given, known, setting, self._scope.rivals)

            return translate(overlaid(self._corrections.options(latex, known, translate, []), options))

    def _equation(self, source: Source, strict: bool) -> Equation:
        own = self._corrections.own(source)
        if macros := macros_in(own):
            source = replace(source, macros=read_macros(macros, source.macros))
        math = source.math
        options = self._corrections.options(math.latex, source.macros, source.translate, own)
        formula, failure = None, None
        try:
            found = source.translate(replace(options, strict=True) if strict else options)
            _try_out(found, math.latex)
            formula = found
        except TranslationError as refusal:
            failure = refusal.with_traceback(None)
        states = failure.diagnostic.code in NOT_COMPUTATIONS if failure else not found.outputs
        kind = "statement" if states else _kind(source)
        label = math.labels[0] if math.labels else None
        file, line, _ = math.place
        return Equation(
            file, line, label, math.latex, formula, failure, kind=kind, _source=source, _options=options
        )

    def __repr__(self) -> str:
        done = sum(equation._computes for equation in self.equations)
        return f"<Document {self._name}: {done} of {len(self.equations)} equations become code>"


def again(equation: Equation, options: Options, macros: str | None = None) -> Formula:
    """An equation once more, with the options of one call on top of its settings."""
    source = equation._source
    if macros:
        source = replace(source, macros=read_macros(macros, source.macros))
    stored = replace(equation._options, name=equation.formula.name) if equation.formula else equation._options
    with stack_room():
        return source.translate(overlaid(stored, options))


def read(
    path: str | os.PathLike[str], *, macros: str | None = None, settings: str | os.PathLike[str] | None = None
) -> Document:
    """Read a LaTeX, Markdown, notebook or text file, a folder or an archive. docs/papers.md has the rules."""
    document = load(path, macros, settings=settings)
    for warning in document._warnings:
        warnings.warn(warning, stacklevel=2)
    return document


def load(
    path: str | os.PathLike[str],
    macros: str | None,
    strict: bool = False,
    progress: Progress | None = None,
    settings: str | os.PathLike[str] | Settings | None = None,
) -> Document:
    corrections = read_settings(settings) if isinstance(settings, str | os.PathLike) else settings
    files, main, source = open_document(Path(path))
    suffix = os.path.splitext(main)[1].lower()
    with stack_room():
        if suffix == ".ipynb":
            text = read_notebook(main, source)
        elif suffix in LATEX_SUFFIXES or (suffix in ("", ".txt") and _LATEX_START.search(source)):
            text = read_latex(files, main, source)
        else:
            text = read_markdown(main, source)
        text.files = frozenset(files.on_disk)
        text.warnings[:0] = dict.fromkeys(files.warnings)
        return Document(main, text, macros, strict, progress, corrections or Settings())


def _try_out(formula: Formula, latex: str) -> None:
    """Assumptions and code come lazily, and can fail too. One back end that has code for it is enough."""
    with contained(latex):
        _ = formula.assumptions
    failures = []
    for backend in BACKENDS if formula.outputs else ():
        try:
            with contained(latex):
                formula.code(backend)
            return
        except TranslationError as failure:
            failures.append(failure)
    if failures:
        raise failures[0]


def _labelled(box: Math, macros: Macros) -> Math:
    """The box with its own label first, before those of its lines."""
    try:
        with contained(box.latex):
            label = parse_box(box.latex, macros).label
    except TranslationError:
        return box
    return replace(box, labels=tuple(dict.fromkeys((label, *box.labels)))) if label else box


def _kind(source: Source) -> Kind:
    if source.is_box:
        return "definition"
    mended = source.repair
    try:
        items: Run = parse(mended.text if mended else source.math.latex, source.macros).items
    except TranslationError:
        items = ()
    return "derivation" if is_derivation(source.math, source.setting.lead, items) else "definition"
