"""`read`, and the `Document` and `Equation`s that it returns."""

from __future__ import annotations

import os
import re
import textwrap
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from translator.backends import generate_many
from translator.diagnostics import Span, TranslationError, error, located
from translator.documents.context import Setting, Surroundings
from translator.documents.files import open_document
from translator.documents.latex import read_latex
from translator.documents.main_file import LATEX_SUFFIXES
from translator.documents.markdown import read_markdown, read_notebook
from translator.documents.names import function_name
from translator.documents.pieces import Math, Scope, Text
from translator.formula import BACKENDS, Formula, translate_in_context
from translator.limits import stack_room
from translator.meaning import Options
from translator.syntax import Macros, parse, read_macros

Progress = Callable[[int, int], None]

_LATEX_START = re.compile(r"^[ \t]*\\(?:documentclass|begin\{document\})", re.M)
_NAMED_FUNCTION = re.compile(r"[a-z]{2}")


@dataclass(frozen=True, eq=False, repr=False)
class Equation:
    """A display of a document, with either its `formula` or the `error` that says why it has none."""

    file: str
    line: int
    label: str | None
    latex: str
    formula: Formula | None
    error: TranslationError | None
    _number: int = field(kw_only=True)
    _math: Math = field(kw_only=True)
    _macros: Macros = field(kw_only=True)
    _setting: Setting = field(kw_only=True)

    @property
    def _heading(self) -> str:
        return f"Equation {self._number}{f' ({self.label})' if self.label else ''}, {self._math.place}"

    @property
    def _formula(self) -> Formula:
        if self.error:
            raise TranslationError(self.error.diagnostic, self.latex)
        assert self.formula
        return self.formula

    def _code(self, backend: str, checks: bool, optimize: bool) -> str:
        with _contained(self.latex):
            return self._formula.code(backend, checks=checks, optimize=optimize)

    def _translate(self, options: Options) -> Formula:
        """The equation again, with the user's options."""
        if not self._math.closed:
            return self._formula
        name = options.name or (self.formula.name if self.formula else None)
        return _translate(self.latex, replace(options, name=name), self._macros, self._setting)

    def __repr__(self) -> str:
        outcome = self.error.diagnostic.code if self.error else repr(self.formula)[1:-1]
        return f"<{self._heading}: {outcome}>"


class Document:
    """The display equations of a paper, each translated in its context. Made by `read`."""

    def __init__(
        self, name: str, text: Text, macros: str | None, strict: bool, progress: Progress | None
    ) -> None:
        @cache
        def macros_in(scope: Scope) -> Macros:
            return read_macros(macros, scope.macros()) if macros else scope.macros()

        self._name = name
        self._title = text.title
        self._warnings = tuple(text.warnings)
        self._macros = macros_in(text.scope)
        self._surroundings = Surroundings(text.math, macros_in)
        total = sum(math.display for math in text.math)
        names: set[str] = set()
        equations = []
        for number, (math, setting) in enumerate(self._surroundings.displays(), 1):
            if progress:
                progress(number, total)
            equations.append(_equation(number, math, macros_in(math.scope), setting, strict, names))
        self._equations = tuple(equations)

    @property
    def equations(self) -> tuple[Equation, ...]:
        """Every display equation, in reading order."""
        return self._equations

    def code(self, backend: str = "numpy", *, checks: bool = True, optimize: bool = True) -> str:
        """One module: a function for each equation that computes something, and the reason for each other."""
        if backend not in BACKENDS:
            raise ValueError(f"unknown back end {backend!r}: choose from {', '.join(BACKENDS)}")
        programs, remarks = [], []
        with stack_room():
            for equation in self.equations:
                try:
                    equation._code(backend, checks, optimize)
                    guesses = (f"Assumed: {guess.message}." for guess in equation._formula.assumptions)
                    title = "\n".join([equation._heading, *guesses])
                    programs.append((equation._formula._program(backend, optimize), title))
                except TranslationError as failure:
                    reason = failure.diagnostic
                    remarks.append(f"{equation._heading}: {reason.message} [{reason.code}]")
            source = generate_many(programs, backend, checks=checks, optimize=optimize) if programs else ""
        head = _comment(f"The equations of {self._title or self._name}, translated by tex2tensor.")
        tail = "\n\n# Not translated:\n" + "".join(_comment(remark, "- ") for remark in remarks)
        return head + source + tail * bool(remarks)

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
    ) -> Formula:
        """Translate in this document's context: an equation's own for its `latex`, else that at the end."""
        options = Options(shapes or {}, roles or {}, readings or {}, outputs or (), name, strict)
        return self._translate(latex, options, macros)

    def _translate(self, latex: str, options: Options, macros: str | None) -> Formula:
        # An equation's own string comes first, as two equations may have the same text.
        same = sorted((e for e in self.equations if e.latex == latex), key=lambda e: e.latex is not latex)
        known = same[0]._macros if same else self._macros
        known = read_macros(macros, known) if macros else known
        if same:
            return replace(same[0], _macros=known)._translate(options)
        with stack_room():
            setting = self._surroundings.at_end(latex, known) if isinstance(latex, str) else Setting((), ())
        return _translate(latex, options, known, setting)

    def __repr__(self) -> str:
        done = sum(bool(e.formula and e.formula.outputs) for e in self.equations)
        return f"<Document {self._name}: {done} of {len(self.equations)} equations become code>"


def read(path: str | os.PathLike[str], *, macros: str | None = None) -> Document:
    """Read a LaTeX, Markdown, notebook or text file, a folder or an archive. docs/papers.md has the rules."""
    document = load(path, macros)
    for warning in document._warnings:
        warnings.warn(warning, stacklevel=2)
    return document


def load(
    path: str | os.PathLike[str], macros: str | None, strict: bool = False, progress: Progress | None = None
) -> Document:
    files, main, source = open_document(Path(path))
    suffix = os.path.splitext(main)[1].lower()
    with stack_room():
        if suffix == ".ipynb":
            text = read_notebook(main, source)
        elif suffix in LATEX_SUFFIXES or (suffix in ("", ".txt") and _LATEX_START.search(source)):
            text = read_latex(files, main, source)
        else:
            text = read_markdown(main, source)
        return Document(main, text, macros, strict, progress)


@contextmanager
def _contained(latex: str) -> Iterator[None]:
    """Turn a fault of ours into one equation's error, so that it does not stop the rest."""
    try:
        yield
    except TranslationError:
        raise
    except Exception as fault:
        message = f"tex2tensor failed on this equation ({type(fault).__name__}: {fault})"
        raise located(
            error("not-supported", message, help="this is a bug: please report it"), latex
        ) from fault


def _translate(latex: str, options: Options, macros: Macros, setting: Setting) -> Formula:
    notes = []
    for operator in setting.operators:
        changed = read_macros(operator.latex, macros)
        if parse(latex, changed).items != parse(latex, macros).items:
            macros = changed
            notes.append(f"read a sign as the prose at {operator.origin} explains it")
    formula = translate_in_context(latex, options, macros, setting.context)
    analysis = formula._analysis
    return Formula(latex, replace(analysis, notes=(*analysis.notes, *notes)), macros) if notes else formula


def _equation(
    number: int, math: Math, macros: Macros, setting: Setting, strict: bool, names: set[str]
) -> Equation:
    label = math.labels[0] if math.labels else None
    formula, failure = None, None
    try:
        if not math.closed:
            raise located(error("malformed", "this display is never closed", Span(0, 1)), math.latex)
        with _contained(math.latex):
            found = _translate(math.latex, Options(strict=strict), macros, setting)
            # These come lazily and can fail too. An equation that has a formula must be safe to use.
            _ = found.assumptions, found.outputs and found.code()
            formula = found
    except TranslationError as refusal:
        failure = refusal.with_traceback(None)
    if formula and formula.outputs:
        analysis = formula._analysis
        name = function_name(formula.name, _names_a_function(formula), label, number, names)
        formula = Formula(
            math.latex, replace(analysis, program=replace(analysis.program, name=name)), formula._macros
        )
    file, line, _ = math.place
    return Equation(
        file,
        line,
        label,
        math.latex,
        formula,
        failure,
        _number=number,
        _math=math,
        _macros=macros,
        _setting=setting,
    )


def _names_a_function(formula: Formula) -> bool:
    """Whether the left side is a word, as in "Attention", and not a letter, as in "h_t" or "alpha"."""
    greek = formula.outputs[0].latex.lstrip("{").startswith("\\" + formula.name.split("_")[0])
    return bool(_NAMED_FUNCTION.match(formula.name)) and not greek


def _comment(text: str, indent: str = "") -> str:
    printable = "".join(c if c.isprintable() else " " for c in text[:600])
    # Python reads "coding:" in a first comment as the file's encoding.
    safe = re.sub("coding(?=[:=])", "coding ", printable)
    lines = textwrap.wrap(indent + safe, 98, subsequent_indent=" " * len(indent), break_on_hyphens=False)
    return "".join(f"# {line}\n" for line in lines)
