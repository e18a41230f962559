"""One run of the command: code on standard output, everything else on standard error."""

from __future__ import annotations

import io
import sys
from argparse import Namespace
from collections.abc import Sequence

from translator.command import formulas, records, terminal
from translator.command.arguments import UsageError, parse_arguments
from translator.command.outputs import refuse_overwriting
from translator.diagnostics import TranslationError, internal
from translator.formula import Formula, translate_in_context
from translator.syntax import read_macros


def run(arguments: Sequence[str] | None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Python source and JSON are UTF-8, whatever the locale.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        return _translate(parse_arguments(sys.argv[1:] if arguments is None else arguments))
    except UsageError as misuse:
        terminal.say(f"tex2tensor: {misuse}\nrun tex2tensor --help for the options")
        return 2
    except BrokenPipeError:
        terminal.discard(sys.stdout)  # the reader has all it wants
        return 0
    except OSError as failure:
        terminal.say(f"tex2tensor: cannot write {failure.filename or 'the output'}: {failure.strerror}")
        return 1


def _translate(options: Namespace) -> int:
    try:
        if options.serve is not None:
            from translator.command.serving import run_server

            return run_server(options)
        if options.file is None or options.formula is not None:
            return formulas.print_formula(translate_with(formulas.formula_text(options), options), options)
        from translator.command.papers import run_paper

        return run_paper(options)
    except (UsageError, OSError):
        raise
    except Exception as fault:
        failure = fault if isinstance(fault, TranslationError) else internal(fault)
        terminal.show_error(failure)
        if options.json:
            terminal.write(records.dump(error=records.diagnostic(failure.diagnostic)), None)
        return 1


def translate_with(latex: str, options: Namespace) -> Formula:
    if options.file is not None:
        from translator.command.papers import translate_in_paper

        return translate_in_paper(latex, options)
    refuse_overwriting(options)
    macros = formulas.macros(options)
    return translate_in_context(latex, formulas.reading(options), read_macros(macros) if macros else None, ())
