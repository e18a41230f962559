"""The command for one formula: its text and options in, its code out."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Mapping

from translator.command import records, terminal
from translator.command.arguments import UsageError
from translator.diagnostics import Diagnostic
from translator.encoding import decode, read_text
from translator.formula import Formula
from translator.limits import MAX_CHARACTERS
from translator.meaning import Options

_DOCUMENT_SUFFIXES = (".tex", ".md", ".ipynb", ".txt", ".gz", ".tgz", ".zip", ".pdf")
_MACRO_MEGABYTES = 5


def code_of(formula: Formula, options: Namespace) -> tuple[str, tuple[Diagnostic, ...]]:
    """With what the code assumes beyond the formula's own assumptions."""
    if options.optimizer:
        return formula._optimizer_source(options.optimize)
    return formula.code(
        options.backend, module=options.module, checks=options.checks, optimize=options.optimize
    ), ()


def reading(options: Namespace) -> Options:
    shapes, roles, readings = (dict(pairs or ()) for pairs in (options.shape, options.role, options.reading))
    return Options(
        shapes,
        roles,
        readings,
        options.outputs or (),
        options.name,
        options.strict,
        dict(options.example or ()),
        options.batch_axes,
        options.scan,
        options.log or (),
    )


def macros(options: Namespace) -> str:
    return "\n".join(read_text(path, "macros", _MACRO_MEGABYTES) for path in options.macros or ())


def formula_text(options: Namespace) -> str:
    text: str | None = options.formula
    if text is None or text == "-":
        if sys.stdin is None or (text is None and sys.stdin.isatty()):
            raise UsageError(r"give a formula, as in: tex2tensor 'y = W^\top x + b'")
        # Four bytes a character at most: enough to see that a longer text is over the limit.
        return decode(sys.stdin.buffer.read(4 * MAX_CHARACTERS + 8)).text.rstrip("\n")
    if text.lower().endswith(_DOCUMENT_SUFFIXES) and "\\" not in text:
        raise UsageError(f"{text} looks like a file: read it with --file {text}")
    return text


def print_formula(formula: Formula, options: Namespace, place: Mapping[str, object] | None = None) -> int:
    """The exit status."""
    if options.check:
        from translator.command.checks import print_check

        return print_check(formula, options, place or {})
    if options.json:
        fields = records.formula(formula, *(code_of(formula, options) if formula.outputs else (None, ())))
        text = records.dump(**(place or {}), backend=options.backend, **fields)
    elif options.explain:
        text = formula.explain() + "\n"
    else:
        text, further = code_of(formula, options)
        terminal.show_assumptions(formula.assumptions + further, formula._latex)
    terminal.write(text, options.output)
    return 0
