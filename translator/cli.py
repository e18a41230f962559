"""The tex2tensor command: code on standard output, everything else on standard error."""

from __future__ import annotations

import io
import os
import sys
from argparse import Namespace
from collections.abc import Sequence
from typing import TYPE_CHECKING

from translator.command import records, terminal
from translator.command.arguments import UsageError, parse_arguments
from translator.diagnostics import TranslationError, error
from translator.encoding import decode
from translator.formula import Formula, translate_in_context
from translator.limits import MAX_CHARACTERS
from translator.meaning import Options
from translator.syntax import read_macros

if TYPE_CHECKING:
    from translator.documents import Document, Equation

_DOCUMENT_SUFFIXES = (".tex", ".md", ".ipynb", ".txt", ".gz", ".tgz", ".zip", ".pdf")
_MAX_MACRO_BYTES = 5_000_000


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Python source and JSON are UTF-8, whatever the locale.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        return _run(parse_arguments(sys.argv[1:] if arguments is None else arguments))
    except UsageError as misuse:
        terminal.say(f"tex2tensor: {misuse}\nrun tex2tensor --help for the options")
        return 2
    except BrokenPipeError:
        # The reader has all it wants. Python would fail again on flushing at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as failure:
        terminal.say(f"tex2tensor: cannot write {failure.filename or 'the output'}: {failure.strerror}")
        return 1
    except KeyboardInterrupt:
        return 130
    except Exception as fault:
        terminal.say(f"tex2tensor: internal error ({type(fault).__name__}: {fault}); please report it")
        return 1


def _run(options: Namespace) -> int:
    for target in filter(None, (options.output, options.html)):
        for source in filter(None, (options.file, *(options.macros or ()))):
            if os.path.isfile(target) and os.path.exists(source) and os.path.samefile(target, source):
                raise UsageError(f"{target} is an input, and would be overwritten")
    try:
        if options.file is None or options.formula is not None:
            print_formula(translate_with(_formula_text(options), options), options)
        else:
            _run_document(options)
    except TranslationError as failure:
        terminal.show_error(failure)
        if options.json:
            terminal.write(records.dump(error=records.diagnostic(failure.diagnostic)), None)
        return 1
    return 0


def translate_with(latex: str, options: Namespace) -> Formula:
    macros = _macros(options)
    if options.file is not None:
        return _load(options)._translate(latex, _reading(options), None)
    return translate_in_context(latex, _reading(options), read_macros(macros) if macros else None, ())


def code_of(formula: Formula, options: Namespace) -> str:
    return formula.code(
        options.backend, module=options.module, checks=options.checks, optimize=options.optimize
    )


def _reading(options: Namespace) -> Options:
    shapes, roles, readings = (dict(pairs or ()) for pairs in (options.shape, options.role, options.reading))
    return Options(shapes, roles, readings, options.outputs or (), options.name, options.strict)


def _macros(options: Namespace) -> str:
    texts = []
    for path in options.macros or ():
        try:
            with open(path, "rb") as file:
                data = file.read(_MAX_MACRO_BYTES + 1)
        except OSError as failure:
            raise error("bad-document", f"cannot read the macros in {path}: {failure.strerror}") from None
        if len(data) > _MAX_MACRO_BYTES:
            raise error("limit", f"{path} holds more than {_MAX_MACRO_BYTES // 1_000_000} MB of macros")
        texts.append(decode(data))
    return "\n".join(texts)


def _formula_text(options: Namespace) -> str:
    text: str | None = options.formula
    if text is None or text == "-":
        if sys.stdin is None or (text is None and sys.stdin.isatty()):
            raise UsageError(r"give a formula, as in: tex2tensor 'y = W^\top x + b'")
        # Four bytes a character at most: enough to see that a longer text is over the limit.
        return decode(sys.stdin.buffer.read(4 * MAX_CHARACTERS + 8)).rstrip("\n")
    if text.lower().endswith(_DOCUMENT_SUFFIXES) and "\\" not in text:
        raise UsageError(f"{text} looks like a file: read it with --file {text}")
    return text


def print_formula(formula: Formula, options: Namespace, equation: Equation | None = None) -> None:
    if options.json:
        code = code_of(formula, options) if formula.outputs else None
        place = records.place(equation) if equation else {}
        text = records.dump(**place, backend=options.backend, **records.formula(formula, code))
    elif options.explain:
        text = formula.explain() + "\n"
    else:
        text = code_of(formula, options)
        terminal.show_assumptions(formula.assumptions, formula._latex)
    terminal.write(text, options.output)


def _load(options: Namespace) -> Document:
    from translator.documents.document import load

    whole = options.equation is None and options.formula is None
    with terminal.progress() as progress:
        document = load(options.file, _macros(options), options.strict and whole, progress)
    for warning in document._warnings:
        terminal.warn(warning)
    return document


def _run_document(options: Namespace) -> None:
    from translator.documents import overview

    document = _load(options)
    if options.html and document.equations:
        from translator.documents.report import report

        terminal.write(report(document, options.backend, options.checks, options.optimize), options.html)
    if options.equation is not None:
        equation = overview.choose(document, options.equation)
        try:
            print_formula(equation._translate(_reading(options)), options, equation)
        except TranslationError:
            terminal.say(f"{equation._heading}:")
            raise
    elif not document.equations:
        advice = r"a display stands in $$...$$, \[...\], an equation environment, or a paragraph of its own"
        raise error("empty", f"{options.file} has no display equations", help=advice)
    else:
        _print_document(document, options)


def _print_document(document: Document, options: Namespace) -> None:
    from translator.documents import overview

    if options.json:
        equations = [_equation_record(equation, options) for equation in document.equations]
        code = None if options.list else _module(document, options)
        text = records.dump(
            backend=options.backend, equations=equations, warnings=document._warnings, code=code
        )
    elif options.list:
        text = overview.listing(document)
    elif options.explain:
        text = overview.explanations(document)
    else:
        text = _module(document, options) if options.output or not options.html else ""
    if text:
        terminal.write(text, options.output)
    if not options.json:
        terminal.say(overview.summary(document))


def _module(document: Document, options: Namespace) -> str:
    if not any(equation.formula and equation.formula.outputs for equation in document.equations):
        advice = "--list and --html give the reason for each"
        raise error("nothing-to-compute", f"no equation of {options.file} could be translated", help=advice)
    return document.code(options.backend, checks=options.checks, optimize=options.optimize)


def _equation_record(equation: Equation, options: Namespace) -> dict[str, object]:
    try:
        formula = equation._formula
        code = equation._code(options.backend, options.checks, options.optimize) if formula.outputs else None
    except TranslationError as failure:
        return records.place(equation) | {"error": records.diagnostic(failure.diagnostic)}
    return records.place(equation) | records.formula(formula, code)
