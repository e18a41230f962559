"""The command with --file."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Sequence

from translator.command import formulas, records, terminal
from translator.command.outputs import refuse_overwriting
from translator.diagnostics import TranslationError, error
from translator.documents import Document, Equation, overview
from translator.documents.document import again, load
from translator.documents.module import module_of
from translator.formula import Formula


def translate_in_paper(latex: str, options: Namespace) -> Formula:
    return _load(options)._translate(latex, formulas.reading(options), None)


def run_paper(options: Namespace) -> int:
    """The exit status."""
    document = _load(options)
    shown = [e for e in document._all if e.kind != "derivation" or not options.definitions]
    if options.html and document._all:
        from translator.documents.report import report

        terminal.write(
            report(document, options.backend, options.checks, options.optimize, shown), options.html
        )
    if options.chosen is not None:
        equation = overview.choose(document, options.chosen, box=options.algorithm is not None)
        try:
            return formulas.print_formula(
                again(equation, formulas.reading(options)), options, records.place(equation)
            )
        except TranslationError:
            terminal.say(f"{equation._heading}:")
            raise
    if not document._all:
        advice = r"a display stands in $$...$$, \[...\], an equation environment, or a paragraph of its own"
        raise error("empty", f"{options.file} has no display equations", help=advice)
    _print_document(document, shown, options)
    return 0


def _load(options: Namespace) -> Document:
    whole = options.chosen is None and options.formula is None
    with terminal.progress() as progress:
        document = load(
            options.file, formulas.macros(options), options.strict and whole, progress, options.settings
        )
    refuse_overwriting(options, document._files)
    for warning in document._warnings:
        terminal.warn(warning)
    return document


def _print_document(document: Document, shown: Sequence[Equation], options: Namespace) -> None:
    if options.json:
        text = records.dump(
            backend=options.backend,
            equations=[_record(equation, options) for equation in shown if not equation._source.is_box],
            algorithms=[_record(equation, options) for equation in shown if equation._source.is_box],
            warnings=document._warnings,
            code=None if options.list else _module(document, shown, options),
        )
    elif options.list:
        text = overview.listing(shown)
    elif options.explain:
        text = overview.explanations(shown)
    else:
        text = _module(document, shown, options) if options.output or not options.html else ""
    if text:
        terminal.write(text, options.output)
    if not options.json:
        left_out = len(document._all) - len(shown)
        remark = f"; {overview.counted(left_out, 'derivation')} left out" if left_out else ""
        terminal.say(overview.summary(document, options.backend) + remark)


def _module(document: Document, shown: Sequence[Equation], options: Namespace) -> str:
    if not any(equation._computes for equation in shown):
        noun = "definition" if options.definitions else "equation"
        advice = "--list and --html give the reason for each"
        raise error("nothing-to-compute", f"no {noun} of {options.file} could be translated", help=advice)
    return module_of(
        document._title or document._name, shown, options.backend, options.checks, options.optimize
    )


def _record(equation: Equation, options: Namespace) -> dict[str, object]:
    try:
        formula = equation._formula
        code = equation._code(options.backend, options.checks, options.optimize) if formula.outputs else None
    except TranslationError as failure:
        return records.place(equation) | {"error": records.diagnostic(failure.diagnostic)}
    return records.place(equation) | records.formula(formula, code)
